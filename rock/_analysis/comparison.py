"""Second opinions on a result: other methods, and other samples of the rows."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from rock._analysis.likelihood_score import fit_score
from rock._analysis.stability import RESAMPLES as RESAMPLES
from rock._analysis.stability import by_refitting
from rock._base.wording import counted, fixed, percent
from rock._data.counts import ratio
from rock._solution.contingency import agreement, cluster_label
from rock._solution.methods import METHODS
from rock._solution.solution import Solution, derived
from rock._solution.wording import column_weights_of, subtitle_of, title_of

VARIANCE_HELP = (
    "The share of the variance in the answers that lies between the clusters, with scales and numbers "
    "as scores. k-means and Ward aim at this, as ROCK's refinement aims at Fit."
)

# Hennig's bounds for a cluster's mean Jaccard overlap with its best match.
_STABLE, _DISSOLVED = 0.75, 0.5
_CLEAR_LEAD = 0.02
_AGREEING = 0.6


@derived
def fit_of(solution: Solution) -> float:
    return fit_score(solution.dataset.items, solution.labels)


@derived
def variance_explained(solution: Solution) -> float:
    """Of standardised scores and 0/1 items together, weighted. Outliers explain none."""
    counts, vocabulary = solution.counts, solution.dataset.items.vocabulary
    held, totals = counts.weighted.holders[:-1], counts.totals[:-1]
    ordered, overall = np.isfinite(vocabulary.scores), counts.mean_row()
    squares = ratio(np.ones(1), totals, 0) @ held.power(2, float)
    between = squares - 2 * overall * held.sum(axis=0) + totals.sum() * overall**2
    explained = (vocabulary.importance * between)[~ordered].sum() / counts.totals.sum()
    variance = (vocabulary.importance * overall * (1 - overall))[~ordered].sum()
    for attribute in np.unique(vocabulary.attribute_of[ordered]):
        own = np.flatnonzero(ordered & (vocabulary.attribute_of == attribute))
        cells = counts.weighted.holders[:, own].toarray()
        scores = vocabulary.scores[own] - cells.sum(axis=0) @ vocabulary.scores[own] / (cells.sum() or 1)
        if spread := cells.sum(axis=0) @ scores**2:
            share = ((cells @ scores) ** 2 / np.maximum(cells.sum(axis=1), 1e-300))[:-1].sum() / spread
            explained += vocabulary.importance[own[0]] * share
            variance += vocabulary.importance[own[0]]
    return float(explained / variance) if variance else 0.0


def scoreboard(solutions: Sequence[Solution]) -> pd.DataFrame:
    """A line for each solution. Agreement is with the first."""
    lines = [
        {
            "Method": title_of(solution),
            "Clusters": solution.n_clusters,
            "Rows clustered": solution.contingency.share_clustered,
            "Largest cluster": solution.contingency.largest_share,
            "Fit": fit_of(solution),
            "Variance explained": variance_explained(solution),
            "Purity": solution.contingency.purity,
            "Adjusted Rand index": solution.contingency.ari,
            "Agreement with ROCK": agreement(solutions[0].labels, solution.labels, solution.dataset.items),
        }
        for solution in solutions
    ]
    return pd.DataFrame(lines).dropna(axis=1, how="all")


def distinct_titles(solutions: Sequence[Solution]) -> list[str]:
    """A numbered name for each solution, which starts with whatever tells it from the others."""
    settings = [_settings_in_words(solution) for solution in solutions]
    differing = [
        name
        for name in dict.fromkeys(chain(*settings))
        if len({own[name] for own in settings if name in own}) > 1
    ]
    titles = []
    for number, (solution, own) in enumerate(zip(solutions, settings, strict=True), start=1):
        parts = [subtitle_of(solution), *(own[name] for name in differing if name in own)]
        titles.append(f"{number}. {', '.join(filter(None, parts))} ({title_of(solution)})")
    return titles


def _settings_in_words(solution: Solution) -> dict[str, str]:
    """All but those that the solution's title and subtitle give."""
    declared, words = solution.origin.requested._declared(), {}
    told = {"n_clusters", "theta", "f", "goodness"} | ({"refine"} if solution.method == "rock" else set())
    for name, value in solution.origin.requested._as_dict().items():
        if name not in told and name != "init":
            words[name] = f"{(declared[name].label or name).lower()} {_value_in_words(value)}"
    vocabulary = solution.dataset.items.vocabulary
    words["columns"] = counted(len(vocabulary.attributes), "column")
    words["values"] = counted(len(vocabulary), "value")
    words["weights"] = "unweighted" if solution.dataset.weights is None else "weighted"
    words["column weights"] = column_weights_of(solution.dataset).removesuffix(".") or "equal column weights"
    return words


def _value_in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "by default" if value is None else "by an expert" if isinstance(value, Mapping) else str(value)


def who_does_better(rock: Solution, rivals: Sequence[Solution]) -> str:
    """By the classes, if any. Otherwise each side aims at a score of its own, so a lead needs both."""
    if rock.contingency.ari is not None:
        own = rock.contingency.ari
        best, title = max((solution.contingency.ari or 0.0, title_of(solution)) for solution in rivals)
        if not _lead(own, best):
            figures = f"adjusted Rand index {fixed(best, 2)} and {fixed(own, 2)}"
            return f"{title} and ROCK match the classes about equally well ({figures})."
        (high, winner), (low, loser) = sorted([(own, "ROCK"), (best, title)], reverse=True)
        figures = f"adjusted Rand index {fixed(high, 2)} against {fixed(low, 2)}"
        return f"{winner} matches the classes better than {loser} here ({figures})."
    rival = max(rivals, key=variance_explained)
    leads = {_lead(score(rock), score(rival)) for score in (fit_of, variance_explained)}
    first, second = (rival, rock) if leads == {-1} else (rock, rival)
    names = ["ROCK" if solution is rock else title_of(solution) for solution in (first, second)]
    figures = (
        f"fit {fixed(fit_of(first), 2)} against {fixed(fit_of(second), 2)}; variance explained "
        f"{percent(variance_explained(first), 0)} against {percent(variance_explained(second), 0)}"
    )
    if leads in ({1}, {-1}):
        return f"{names[0]} leads {names[1]} on both measures here ({figures})."
    return f"Neither {names[0]} nor {names[1]} clearly leads on both measures ({figures})."


def _lead(own: float, other: float) -> int:
    """1 if `own` is clearly higher, -1 if it is clearly lower, and else 0."""
    return int(np.sign(own - other)) if abs(own - other) >= _CLEAR_LEAD * max(1, abs(own)) else 0


def how_far_others_agree(rock: Solution, rivals: Sequence[Solution]) -> str:
    """Latent classes are no second opinion on refined clusters, which come from the same model."""
    rivals = [rival for rival in rivals if not (rival.refined and rock.refined)] or rivals
    agreements = [agreement(rock.labels, solution.labels, rock.dataset.items) for solution in rivals]
    low, high = min(agreements), max(agreements)
    span = f"Other methods agree with ROCK at an adjusted Rand index of {fixed(low, 2)} to {fixed(high, 2)}."
    if high >= _AGREEING:
        reading = f"{title_of(rivals[int(np.argmax(agreements))])} finds much the same clusters."
    else:
        reading = "Treat the clusters as tendencies: other methods draw the borders differently."
    return f"{span} {reading}"


def second_opinions(rock: Solution, rivals: Sequence[Solution]) -> list[str]:
    """What other methods and resampling found, to pass on with the clusters."""
    stable = (stability(rock)["Reading"] == "stable").sum()
    resampled = f"Stable under resampling: {stable:,} of {counted(rock.n_clusters, 'cluster')}."
    return [how_far_others_agree(rock, rivals), resampled]


@derived
def overlaps_of(solution: Solution, resamples: int) -> np.ndarray:
    """Each cluster's stability, when the solution's own settings are run on so many parts of the rows."""
    function = METHODS["rock" if solution.method == "auto" else solution.method].function
    items, parameters = solution.dataset.items, solution.clustering.parameters
    return by_refitting(solution.labels, items, function, parameters, resamples)


def stability(solution: Solution) -> pd.DataFrame:
    """How well each cluster comes back when the same settings are run on parts of the rows."""
    mean = overlaps_of(solution, RESAMPLES)
    return pd.DataFrame(
        {
            "Cluster": [cluster_label(number, solution.given_names) for number in range(solution.n_clusters)],
            "Rows": solution.contingency.sizes,
            "Stability": mean,
            "Reading": np.select([mean >= _STABLE, mean > _DISSOLVED], ["stable", "a tendency"], "dissolves"),
        }
    )
