"""Projected clustering: the clusters, and for each the attributes that hold it together.

Numbers are treated as numbers here, and text, booleans and categories as categories.
`REVIEW_SETS` has the arguments of `make_projected` for each of the review's six sets, Cat1 to Num2.
"""

from rock._estimators.projected import Clique, Doc, Enclus, FastDoc, Harp, Hypergraph, Mafia, Orclus, Proclus
from rock._projected.simulation import REVIEW_SETS, attribute_scores, error_rate, make_projected, outlier_rate

__all__ = [
    "REVIEW_SETS",
    "Clique",
    "Doc",
    "Enclus",
    "FastDoc",
    "Harp",
    "Hypergraph",
    "Mafia",
    "Orclus",
    "Proclus",
    "attribute_scores",
    "error_rate",
    "make_projected",
    "outlier_rate",
]
