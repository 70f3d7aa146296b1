"""Until all callers import `contingency`."""

from rock._solution.contingency import EVERYONE_LABEL, OUTLIERS, adjusted_rand, agreement, cluster_label
from rock._solution.contingency import Contingency as Scores

__all__ = ["EVERYONE_LABEL", "OUTLIERS", "Scores", "adjusted_rand", "agreement", "cluster_label"]
