"""A solution in words: its title, what was sampled, and what is wrong with it."""

from collections.abc import Mapping
from typing import Any

from rock._base.wording import fixed, listed, percent, quoted
from rock._cluster.clustering import PROJECTED, UNWEIGHTED
from rock._cluster.history import default_min_size
from rock._cluster.rock import RockParameters
from rock._cluster.scores import batteries
from rock._data.dataset import Dataset
from rock._data.sampling import smallest_share_seen
from rock._solution.contingency import BLOB, DUST, Contingency, trouble
from rock._solution.fitting import rock_parameters
from rock._solution.methods import METHODS
from rock._solution.solution import Solution

_MOST_WEIGHTS_NAMED = 8
_COLUMNS_UNWEIGHTED = (
    "The column weights do not shape these clusters, since this method counts every column once. "
    "Refinement, latent classes, k-means and Ward use them."
)
_COLLAPSES = {
    "centroid": "a growing cluster's average row lies near every row, so it takes them in one by one",
    "single": "one similar pair of rows is enough to chain two clusters together",
    "average": "it sets a few unusual rows apart before it divides the rest",
}


def title_of(solution: Solution) -> str:
    """The paper's version of ROCK is always called that."""
    if solution.method != "rock":
        return METHODS[solution.method].title
    chosen = rock_parameters(solution)
    applies = {"balanced": chosen.goodness == "balanced", "refined": chosen.refine}
    return f"ROCK, {' and '.join(word for word in applies if applies[word]) or 'as in the paper'}"


def subtitle_of(solution: Solution) -> str:
    """The main settings, in a few words."""
    chosen = solution.clustering.parameters
    parts = [f"k {chosen.n_clusters}"] if chosen.n_clusters else []
    if isinstance(chosen, RockParameters):
        parts = [f"theta {chosen.theta:g}", *parts, *([] if chosen.f is None else [f"f {chosen.f:g}"])]
    return ", ".join(parts)


def sample_note_of(solution: Solution) -> str | None:
    """Says so when only a sample was clustered."""
    chosen, table, notes = solution.clustering.parameters._as_dict(), solution.file_contingency, []
    rows = table.rows
    if table.weights_are_counts and table.totals is not None and solution.family != PROJECTED:
        rows = max(rows, round(table.totals.sum()))
    size, merged = (min(rows, chosen.get(name) or rows) for name in ("sample_size", "merge_size"))
    if size < rows:
        unit = "rows" if rows == table.rows else "counted rows"
        least = chosen.get("min_cluster_size") if merged >= size and solution.family != PROJECTED else None
        share = smallest_share_seen(size, least or default_min_size(size))
        notes.append(
            f"A random sample of {size:,} of the {rows:,} {unit} was clustered, and the rest were "
            f"labelled from it. A cluster of fewer than about {fixed(share * rows)} {unit} "
            f"({percent(share, 2)}) may be missed."
        )
    if merged < size:
        rest = "refinement placed the others" if solution.refined else "the others joined their neighbours"
        notes.append(f"ROCK merged {merged:,} rows drawn at random, and {rest}.")
    return " ".join(notes) or None


def column_weights_of(dataset: Dataset) -> str:
    """Empty if every column that forms the clusters has the same say."""
    if (dataset.items.vocabulary.importance == 1).all():
        return ""
    each = [f"{quoted(str(name))} × {weight:g}" for name, weight in dataset.settings.column_weights]
    return f"Column weights: {listed(each, _MOST_WEIGHTS_NAMED)}."


def is_centred(solution: Solution) -> bool | None:
    """Whether refinement clustered on pattern and not on level. None where there is no such choice."""
    centre = getattr(solution.clustering.parameters, "centre", None)
    return (
        bool(centre)
        if solution.refined and (centre or batteries(solution.dataset.items.vocabulary))
        else None
    )


def level_or_pattern(solution: Solution) -> str:
    """Which of the two the clusters rest on, and who chose it. Empty where there is no such choice."""
    if (centred := is_centred(solution)) is None:
        return ""
    chose = solution.method == "auto" and solution.parameters.get("centre") is None
    lead = "Automatic chose to cluster on" if chose else "The clusters rest on"
    if centred:
        return f"{lead} pattern: what each person rates above or below their own average."
    return f"{lead} level: the ratings as given, so rating high or low throughout counts too."


def warnings_of(solution: Solution) -> list[str]:
    """What is wrong with the result, and what to try."""
    unweighted = solution.family == PROJECTED and solution.dataset.items.relative_weights is not None
    heeds_columns = solution.refined or getattr(solution.clustering.parameters, "use_order", False)
    return [
        *solution.clustering.warnings,
        *([UNWEIGHTED] if unweighted else []),
        *([_COLUMNS_UNWEIGHTED] if column_weights_of(solution.dataset) and not heeds_columns else []),
        *_advice(solution.file_contingency, solution.origin.requested._as_dict()),
        *(note for note in solution.dataset.notes if note.kind == "recodes in use"),
    ]


def why_collapsed(solution: Solution) -> str | None:
    """Why a traditional hierarchical method has given one large cluster, or hardly any. Else None."""
    table = solution.contingency
    if solution.method not in _COLLAPSES or not trouble(table, solution.parameters.get("n_clusters")):
        return None
    # Counts, since the shares beside this may be weighted.
    largest, reason = table.sizes.max(initial=0), _COLLAPSES[solution.method]
    if largest > table.outliers:
        return f"It collapsed, and one cluster holds {largest:,} of the {table.rows:,} rows: {reason}."
    return (
        f"It collapsed: {reason}. It had this many clusters only early in its merging, while "
        f"{table.outliers:,} of the {table.rows:,} rows were still in none."
    )


def _advice(table: Contingency, parameters: Mapping[str, Any]) -> list[str]:
    """`parameters` are all of the method's own."""
    found, by_hand = trouble(table, parameters.get("n_clusters")), "theta" in parameters
    if found == DUST:
        share = percent(table.share_clustered)
        return [f"Most rows are outliers: only {share} are in a cluster. {_for_fewer_outliers(parameters)}"]
    if found == BLOB:
        if parameters.get("refine"):
            remedy = "Try a higher k."  # Refinement comes to much the same from any theta.
        elif parameters.get("goodness") == "paper":
            remedy = "Try automatic settings, balanced goodness or a higher theta."
        else:
            remedy = "Try another theta or a higher k." if by_hand else "Try a higher k, or another method."
        share = percent(table.largest_share / table.share_clustered)
        return [f"This is one blob: the largest cluster holds {share} of the clustered rows. {remedy}"]
    return []


def _for_fewer_outliers(parameters: Mapping[str, Any]) -> str:
    if parameters.get("refine", "init" in parameters):
        return "The latent class model found them random or empty. Try a higher k, or other columns."
    if "refine" in parameters:
        return "Try a lower theta, or refinement." if "theta" in parameters else "Try refinement."
    if "min_cluster_size" in parameters:  # Fewer clusters means more merges, which take in single rows.
        return "Try a lower k, or another method."
    # Each projected cluster is tight on its own attributes, so it takes more of them to cover the rows.
    return (
        "Try a higher k, or a lower outlier cut."
        if "outlier_cut" in parameters
        else "Try a higher k, or another method."
    )
