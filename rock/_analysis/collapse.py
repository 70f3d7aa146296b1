"""Why a traditional hierarchical method has given one large cluster, or hardly any."""

from rock._solution.contingency import trouble
from rock._solution.solution import Solution

_CAUSES = {
    "centroid": "a growing cluster's average row lies near every row, so it takes them in one by one",
    "single": "one similar pair of rows is enough to chain two clusters together",
    "average": "it sets a few unusual rows apart before it divides the rest",
}


def why_collapsed(solution: Solution) -> str | None:
    """One sentence, or None if it has not."""
    scores = solution.contingency
    if solution.method not in _CAUSES or not trouble(scores, solution.parameters.get("n_clusters")):
        return None
    # Counts, since the shares beside this may be weighted.
    if (largest := scores.sizes.max(initial=0)) > scores.outliers:
        outcome = f"one cluster holds {largest:,} of the {scores.rows:,} rows"
    else:
        outcome = f"{scores.outliers:,} of the {scores.rows:,} rows are in no cluster"
    return f"It collapsed, and {outcome}: {_CAUSES[solution.method]}."
