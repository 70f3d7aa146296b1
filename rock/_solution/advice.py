"""Says in plain words when a result is of little use, and what to try."""

from collections.abc import Mapping
from typing import Any

from rock._base.wording import percent
from rock._solution.scores import Scores

BLOB, DUST = "one blob", "dust"
_BLOB_SHARE = 0.9


def trouble(scores: Scores, n_clusters: int | None) -> str | None:
    """DUST if most rows are in no cluster, BLOB if nearly all clustered rows are in one."""
    if scores.share_clustered < 0.5:
        return DUST
    one_holds_all = scores.largest_share >= _BLOB_SHARE * scores.share_clustered - 1e-12
    return BLOB if one_holds_all and (n_clusters or len(scores.sizes)) > 1 else None


def advice(scores: Scores, parameters: Mapping[str, Any]) -> list[str]:
    """`parameters` are all of the estimator's own."""
    found, by_hand = trouble(scores, parameters.get("n_clusters")), "theta" in parameters
    if found == DUST:
        share = percent(scores.share_clustered)
        return [f"Most rows are outliers: only {share} are in a cluster. {_for_fewer_outliers(parameters)}"]
    if found == BLOB:
        if parameters.get("refine"):
            remedy = "Try a higher k."  # Refinement comes to much the same from any theta.
        elif parameters.get("goodness") == "paper":
            remedy = "Try automatic settings, balanced goodness or a higher theta."
        else:
            remedy = "Try another theta or a higher k." if by_hand else "Try a higher k, or another method."
        share = percent(scores.largest_share / scores.share_clustered)
        return [f"This is one blob: the largest cluster holds {share} of the clustered rows. {remedy}"]
    return []


def _for_fewer_outliers(parameters: Mapping[str, Any]) -> str:
    if parameters.get("refine"):
        return "Refinement found them random or empty. Try a higher k, or other columns."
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
