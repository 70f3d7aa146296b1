"""The control for each parameter of the projected methods."""

from collections.abc import Callable
from typing import Any, NamedTuple

import streamlit as st


class Field(NamedTuple):
    widget: Callable[..., Any]
    label: str
    options: dict[str, Any]


def _number(label: str, about: str, low: float, high: float | None, step: float, empty: str = "") -> Field:
    """A box of whole numbers if `step` is one. It may be cleared if `empty` says what that means."""
    options = {"min_value": low, "max_value": high, "step": step, "help": about}
    if isinstance(step, float):
        options["format"] = "%g"
    return Field(st.number_input, label, options | ({"value": None, "placeholder": empty} if empty else {}))


def _choice(label: str, about: str, titles: dict[str, str]) -> Field:
    return Field(st.selectbox, label, {"options": list(titles), "format_func": titles.get, "help": about})


def _switch(label: str, about: str) -> Field:
    return Field(st.toggle, label, {"help": about})


_BINS = ("Intervals", "A numeric attribute is cut into this many equal parts.", 2, 1000, 1)
_AUTO = "Automatic"

_FIELDS = {
    "min_relevance": _number(
        "Least relevance", "A cluster selects attributes this relevant.", 0.0, 1.0, 0.05
    ),
    "outlier_cut": _number("Outlier cut", "Higher leaves more rows out.", -1e3, 1e3, 1.0, "No outliers"),
    "n_dims": _number("Attributes per cluster", "On average.", 2, None, 1, "Half of them"),
    "n_init": _number("Starts", "The best of these random starts is kept.", 1, 1000, 1),
    "patience": _number("Patience", "A start ends after this many rounds without gain.", 0, None, 5),
    "variant": _choice(
        "Variant",
        "The improved one reassigns rows until they settle.",
        {"improved": "Improved", "classic": "Classic"},
    ),
    "k0": _number("Starting centres", "They are merged down to k.", 2, None, 5, "15 for each cluster"),
    "outliers": _switch("Leave outliers out", "This can discard most of the rows."),
    "w": _number("Half-width of a box", "As a share of each number's range.", 0.001, None, 0.05),
    "alpha": _number(
        "Least cluster share", "A box with a smaller share of the rows is dropped.", 0.001, 1.0, 0.01
    ),
    "beta": _number("Worth of an attribute", "A box may shrink to this share to gain one.", 0.01, 0.49, 0.05),
    "max_iter": _number("Trials per pivot", "More trials find better boxes.", 1, None, 1000),
    "d0": _number("Enough attributes", "Trials stop once one has this many.", 1, None, 1, "All"),
    "min_size": _number("Minimum cluster size", "A box with fewer rows is dropped.", 1, None, 1, _AUTO),
    "n_bins": _number(*_BINS),
    "density": _number(
        "Density", "A unit of the grid is dense above this share of the rows.", 0.0001, 0.99, 0.01
    ),
    "max_dims": _number("Most attributes in a rule", "The work grows steeply with this.", 1, None, 1),
    "prune": _switch("Prune subspaces", "Drops those that cover few rows. It can lose real clusters."),
    "max_units": _number("Most dense units", "The search stops here, with what it has.", 1, None, 50_000),
    "omega": _number("Entropy ceiling", "In bits. Subspaces above it are dropped.", 0.01, None, 0.5, _AUTO),
    "epsilon": _number(
        "Least interest", "In bits: how much attributes must tell of each other.", 0.0, None, 0.05
    ),
    "mode": _choice(
        "Report subspaces",
        "Interesting ones add to their subsets. Significant ones are the smallest that pass.",
        {"interesting": "Interesting", "significant": "Significant"},
    ),
    "max_subspaces": _number("Subspaces searched", "Those of the highest interest.", 1, None, 5),
    "max_candidates": _number("Most candidates", "The search stops here, with what it has.", 1, None, 50_000),
    "n_windows": _number("Windows", "The steps of each number's histogram.", 2, 1000, 5, _AUTO),
    "bins_per_window": _number(
        "Bins per window", "A window is as high as its tallest bin.", 1, 100, 1, _AUTO
    ),
    "min_support": _number(
        "Least support", "The share of rows that hold a rule.", 0.0001, 1.0, 0.01, "0.5 / k"
    ),
    "max_len": _number("Most items in a rule", "The work grows steeply with this.", 2, 8, 1),
    "min_weight": _number("Least confidence", "Weaker rules are dropped.", 0.0, 1.0, 0.05),
    "imbalance": _number(
        "Imbalance", "How far a cluster may exceed an even share of the items.", 0.0, 10.0, 0.05
    ),
    "max_edges": _number("Most rules", "Only the strongest are kept.", 1, None, 5000),
    "min_score": _number(
        "Least share of items", "A row with no more of any cluster's is left out.", 0.0, 1.0, 0.05
    ),
    "missing": _choice(
        "Missing categories",
        "Missing numbers are always left out.",
        {"ignore": "Left out", "category": "A value"},
    ),
    "sample_size": _number(
        "Sample size", "The other rows are labelled from the sample.", 2, None, 1000, "All rows"
    ),
    "random_state": _number("Seed", "The same seed gives the same result.", 0, 2**32 - 1, 1),
}

# Where a method gives a name another meaning.
_OWN_FIELDS = {
    ("orclus", "n_dims"): _number("Directions per cluster", "Those in which it is thin.", 1, None, 1, "Half"),
    ("orclus", "alpha"): _number("Centres kept per round", "As a share.", 0.05, 0.95, 0.05),
    ("enclus", "n_bins"): _number(*_BINS, _AUTO),
    ("mafia", "alpha"): _number(
        "Density factor", "Times the rows of an even spread.", 0.01, None, 0.1, _AUTO
    ),
    ("mafia", "beta"): _number(
        "Joining tolerance", "Windows this near in height are joined.", 0.0, 1.0, 0.05
    ),
}


def fields_of(method: str, parameters: list[str]) -> dict[str, Field]:
    """The controls for those of a method's parameters that have one, the method's particular ones first."""
    return {name: _OWN_FIELDS.get((method, name), _FIELDS[name]) for name in _FIELDS if name in parameters}
