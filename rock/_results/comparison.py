"""Second opinions on a result: other methods, and other samples of the rows."""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
import pandas as pd

from rock._base.wording import counted, fixed, percent
from rock._data.counts import ratio
from rock._results.likelihood_score import fit_score
from rock._results.run import Run, derived
from rock._results.scores import agreement, cluster_label
from rock._results.stability import RESAMPLES as RESAMPLES
from rock._results.stability import by_refitting

VARIANCE_HELP = (
    "The share of the variance in the answers that lies between the clusters, with scales and numbers "
    "as scores. k-means and Ward aim at this, as ROCK's refinement aims at Fit."
)

# Hennig's bounds for a cluster's mean Jaccard overlap with its best match.
_STABLE, _DISSOLVED = 0.75, 0.5
_CLEAR_LEAD = 0.02
_AGREEING = 0.6


@derived
def fit_of(run: Run) -> float:
    return fit_score(run.dataset.items, run.labels)


@derived
def variance_explained(run: Run) -> float:
    """Of standardised scores and 0/1 items together, weighted. Outliers explain none."""
    counts, vocabulary = run.counts, run.dataset.items.vocabulary
    held, totals = counts.weighted.holders[:-1], counts.totals[:-1]
    ordered, overall = np.isfinite(vocabulary.scores), counts.mean_row()
    squares = ratio(np.ones(1), totals, 0) @ held.power(2, float)
    between = squares - 2 * overall * held.sum(axis=0) + totals.sum() * overall**2
    explained = between[~ordered].sum() / counts.totals.sum()
    variance = (overall * (1 - overall))[~ordered].sum()
    for attribute in np.unique(vocabulary.attribute_of[ordered]):
        own = np.flatnonzero(ordered & (vocabulary.attribute_of == attribute))
        cells = counts.weighted.holders[:, own].toarray()
        scores = vocabulary.scores[own] - cells.sum(axis=0) @ vocabulary.scores[own] / (cells.sum() or 1)
        if spread := cells.sum(axis=0) @ scores**2:
            explained += ((cells @ scores) ** 2 / np.maximum(cells.sum(axis=1), 1e-300))[:-1].sum() / spread
            variance += 1
    return float(explained / variance) if variance else 0.0


def scoreboard(runs: Sequence[Run]) -> pd.DataFrame:
    """A line for each run. Agreement is with the first."""
    lines = [
        {
            "Method": run.title,
            "Clusters": run.n_clusters,
            "Rows clustered": run.scores.share_clustered,
            "Largest cluster": run.scores.largest_share,
            "Fit": fit_of(run),
            "Variance explained": variance_explained(run),
            "Purity": run.scores.purity,
            "Adjusted Rand index": run.scores.ari,
            "Agreement with ROCK": agreement(runs[0].labels, run.labels, run.dataset.items),
        }
        for run in runs
    ]
    return pd.DataFrame(lines).dropna(axis=1, how="all")


def distinct_titles(runs: Sequence[Run]) -> list[str]:
    """A numbered name for each run, which starts with whatever tells it from the others."""
    settings = [_settings_in_words(run) for run in runs]
    differing = [
        name
        for name in dict.fromkeys(chain(*settings))
        if len({own[name] for own in settings if name in own}) > 1
    ]
    titles = []
    for number, (run, own) in enumerate(zip(runs, settings, strict=True), start=1):
        parts = [run.subtitle, *(own[name] for name in differing if name in own)]
        titles.append(f"{number}. {', '.join(filter(None, parts))} ({run.title})")
    return titles


def _settings_in_words(run: Run) -> dict[str, str]:
    """All but those that the run's title and subtitle give."""
    declared, words = run.estimator.declared(), {}
    told = {"n_clusters", "theta", "f", "goodness"} | ({"refine"} if run.method == "rock" else set())
    for name, value in run.estimator.get_params().items():
        if name not in told:
            words[name] = f"{declared[name].label.lower()} {_value_in_words(value)}"
    vocabulary = run.dataset.items.vocabulary
    words["columns"] = counted(len(vocabulary.attributes), "column")
    words["values"] = counted(len(vocabulary), "value")
    words["weights"] = "unweighted" if run.dataset.weights is None else "weighted"
    return words


def _value_in_words(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return "by default" if value is None else "by an expert" if isinstance(value, Mapping) else str(value)


def who_does_better(rock: Run, rivals: Sequence[Run]) -> str:
    """By the classes, if any. Otherwise each side aims at a score of its own, so a lead needs both."""
    if rock.scores.ari is not None:
        own = rock.scores.ari
        best, title = max((run.scores.ari or 0.0, run.title) for run in rivals)
        if not _lead(own, best):
            figures = f"adjusted Rand index {fixed(best, 2)} and {fixed(own, 2)}"
            return f"{title} and ROCK match the classes about equally well ({figures})."
        (high, winner), (low, loser) = sorted([(own, "ROCK"), (best, title)], reverse=True)
        figures = f"adjusted Rand index {fixed(high, 2)} against {fixed(low, 2)}"
        return f"{winner} matches the classes better than {loser} here ({figures})."
    rival = max(rivals, key=variance_explained)
    leads = {_lead(score(rock), score(rival)) for score in (fit_of, variance_explained)}
    first, second = (rival, rock) if leads == {-1} else (rock, rival)
    names = ["ROCK" if run is rock else run.title for run in (first, second)]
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


def how_far_others_agree(rock: Run, rivals: Sequence[Run]) -> str:
    agreements = [agreement(rock.labels, run.labels, rock.dataset.items) for run in rivals]
    low, high = min(agreements), max(agreements)
    span = f"Other methods agree with ROCK at an adjusted Rand index of {fixed(low, 2)} to {fixed(high, 2)}."
    if high >= _AGREEING:
        reading = f"{rivals[int(np.argmax(agreements))].title} finds much the same clusters."
    else:
        reading = "Treat the clusters as tendencies: other methods draw the borders differently."
    return f"{span} {reading}"


def second_opinions(rock: Run, rivals: Sequence[Run]) -> list[str]:
    """What other methods and resampling found, to pass on with the clusters."""
    stable = (stability(rock)["Reading"] == "stable").sum()
    resampled = f"Stable under resampling: {stable:,} of {counted(rock.n_clusters, 'cluster')}."
    return [how_far_others_agree(rock, rivals), resampled]


@derived
def _overlaps(run: Run) -> np.ndarray:
    return by_refitting(run.model, run.dataset.items)


def stability(run: Run) -> pd.DataFrame:
    """How well each cluster comes back when the same settings are run on parts of the rows."""
    mean = _overlaps(run)
    return pd.DataFrame(
        {
            "Cluster": [cluster_label(number, run.given_names) for number in range(run.n_clusters)],
            "Rows": run.scores.sizes,
            "Stability": mean,
            "Reading": np.select([mean >= _STABLE, mean > _DISSOLVED], ["stable", "a tendency"], "dissolves"),
        }
    )
