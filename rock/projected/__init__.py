"""Projected clustering: the clusters, and for each the attributes that hold it together.

Numbers are treated as numbers here, and text, booleans and categories as categories.
Each name is imported on first use, because scikit-learn is slow to load.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Harp": "_harp",
    "Proclus": "_proclus",
    "Orclus": "_orclus",
    "Doc": "_doc",
    "FastDoc": "_fastdoc",
    "Clique": "_clique",
    "Enclus": "_enclus",
    "Mafia": "_mafia",
    "Hypergraph": "_hypergraph",
    "make_projected": "_generator",
    "REVIEW_SETS": "_generator",
    "error_rate": "_rates",
    "outlier_rate": "_rates",
    "attribute_scores": "_rates",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
