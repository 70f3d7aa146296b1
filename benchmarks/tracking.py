"""False alarms and power of tracking, on simulated waves of 2,000 people.

python -m benchmarks.tracking [STUDIES]
"""

import sys
import warnings
from collections import defaultdict

import numpy as np
import pandas as pd
from scipy.stats import norm

import rock

PEOPLE, QUESTIONS, K, LEVEL = 2_000, [f"q{j}" for j in range(1, 22)], 4, 0.05
SCALE = np.array(["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"])
SHARES, CHANGED = [0.35, 0.25, 0.2, 0.2], [0.3, 0.25, 0.2, 0.25]
SOLUTIONS = ("latent-class", "kmeans", "ward", "given")


def wave(rng: np.random.Generator, means: np.ndarray, groups: np.ndarray, first_id: int) -> pd.DataFrame:
    """Answers follow the segment, a person's own level and chance. Weights depend on the segment too."""
    level = rng.normal(0, 0.3, (PEOPLE, 1))
    points = (2 + means[groups] + level + rng.normal(0, 1, (PEOPLE, len(QUESTIONS)))).round().clip(0, 4)
    table = pd.DataFrame(SCALE[points.astype(int)], columns=QUESTIONS)
    weights = rng.lognormal(0, 0.4, PEOPLE) * np.where(groups == 1, 1.3, 1)
    return table.assign(weight=weights.round(4), respondent_id=np.arange(PEOPLE) + first_id)


def dropped(rng: np.random.Generator, table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns=rng.choice(QUESTIONS, 7, replace=False))


def reworded(rng: np.random.Generator, table: pd.DataFrame) -> pd.DataFrame:
    """Seven questions, each changed in another way."""
    ways = [
        {"Neither": "In between"},
        {"Strongly agree": "Completely agree", "Strongly disagree": "Completely disagree"},
        {"Agree": "Sounds like me", "Disagree": "Not me"},
        {"Strongly agree": "Agree", "Strongly disagree": "Disagree"},
        dict(zip(SCALE, "12345", strict=True)),
        dict(zip(SCALE, "54321", strict=True)),
        dict(zip(SCALE, "13457", strict=True)),
    ]
    return table.replace(dict(zip(rng.choice(QUESTIONS, 7, replace=False), ways, strict=True)))


def plain_test(old: np.ndarray, new: np.ndarray, tables: tuple[pd.DataFrame, pd.DataFrame]) -> bool:
    """The z test of two shares on Kish's bases, with Bonferroni's correction, which Holm's starts with."""
    a, b = (table["weight"].sum() ** 2 / (table["weight"] ** 2).sum() for table in tables)
    pooled = (a * old + b * new) / (a + b)
    z = np.abs(new - old) / np.sqrt(pooled * (1 - pooled) * (1 / a + 1 / b))
    return bool(2 * norm.sf(z.max()) * K <= LEVEL)


def one_study(seed: int, found: dict[str, list[bool]]) -> None:
    rng, kind = np.random.default_rng(seed), SOLUTIONS[seed % len(SOLUTIONS)]
    means, groups = rng.normal(0.2, 0.5, (K, len(QUESTIONS))), rng.choice(K, PEOPLE, p=SHARES)
    data = rock.read(first := wave(rng, means, groups, 1), weight="weight", id_column="respondent_id")
    run = rock.from_labels(data, groups) if kind == "given" else rock.cluster(data, kind, n_clusters=K)

    def fresh(shares: list[float]) -> pd.DataFrame:
        return wave(rng, means, rng.choice(K, PEOPLE, p=shares), 10_000)

    own = run.track({"own": first}).waves[0]
    found["Own file: gives the study's shares"].append(
        np.allclose(own.shares, run.solution.contingency.shares[:-1])
    )
    for title, table in {
        "the same questions": fresh(SHARES),
        "a third dropped": dropped(rng, fresh(SHARES)),
        "a third reworded": reworded(rng, fresh(SHARES)),
        "the same people, a third dropped": dropped(rng, wave(rng, means, groups, 1)),
    }.items():
        tracking = run.track({"next": table})
        is_marked = min(tracking.waves[0].p_values) <= LEVEL
        found[f"No change, {title}: any share marked"].append(is_marked)
        found[f"No change, all four cases, by {kind}: any share marked"].append(is_marked)
        if title == "the same questions":
            found["No change, the same questions: any question set aside"].append(
                bool(tracking.waves[0].unmatched)
            )
        if title == "a third reworded":
            told = tracking.to_dict()["waves"][0]
            found["No change, a third reworded: any move within a segment"].append(bool(told["changes"]))
            found["No change, a third reworded: a worse fit"].append(told["poor_fit"]["p_value"] <= LEVEL)
    for title, table in {
        "the same questions": fresh(CHANGED),
        "a third dropped": dropped(rng, fresh(CHANGED)),
    }.items():
        result = run.track({"next": table}).waves[0]
        found[f"Five points, {title}: found"].append(min(result.p_values) <= LEVEL)
        shares = np.array(result.reference_shares), np.array(result.shares)
        found[f"Five points, {title}: found by a z test on the same labels"].append(
            plain_test(*shares, (first, table))
        )


def main(studies: int = 200) -> None:
    warnings.simplefilter("ignore", rock.RockWarning)
    found: dict[str, list[bool]] = defaultdict(list)
    for seed in range(studies):
        one_study(seed, found)
    for title, outcomes in sorted(found.items()):
        print(f"| {title} | {np.mean(outcomes):.1%} | {len(outcomes):,} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
