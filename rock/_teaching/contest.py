"""Links against centroids, on baskets whose groups are known."""

from dataclasses import dataclass, replace
from functools import lru_cache

import pandas as pd

from rock._base.progress import part_of
from rock._base.wording import fixed
from rock._data.encoding import as_items
from rock._solution.contingency import Contingency
from rock._solution.methods import METHODS
from rock.datasets import make_baskets

ROWS, GROUPS, MENU = 300, 3, 20
OVERLAPS = (0.0, 0.2, 0.4, 0.6, 0.8)
DRAWS = 3
ROCK, CENTROID = "ROCK", "Centroid"
# A smaller gap in the adjusted Rand index is called a draw.
_CLEAR_GAP = 0.05


@dataclass(frozen=True)
class Recipe:
    overlap: float = 0.4
    size_ratio: int = 4
    basket_size: int = 8
    theta: float = 0.3
    seed: int = 0


PRESETS = {
    "Links win": Recipe(),
    "A draw": Recipe(basket_size=15, theta=0.5),
    "Centroids win": Recipe(overlap=0.8, basket_size=15),
}


@lru_cache(maxsize=512)
def contest(recipe: Recipe) -> dict[str, Contingency]:
    """Every method gets the true k and the same rule for outliers."""
    rows, groups = make_baskets(
        ROWS,
        GROUPS,
        cluster_items=MENU,
        basket_size=recipe.basket_size,
        overlap=recipe.overlap,
        size_ratio=recipe.size_ratio,
        outliers=0,
        random_state=recipe.seed,
    )
    items, classes = as_items(rows), pd.Series([f"Group {'ABC'[group]}" for group in groups])
    labels = {}
    for title, name in {
        ROCK: "rock",
        CENTROID: "centroid",
        "Group average": "average",
        "Ward": "ward",
    }.items():
        own = {"theta": recipe.theta} if title == ROCK else {}
        labels[title] = METHODS[name].fit(items, {"n_clusters": GROUPS, **own}).labels
    return {title: Contingency.of(found, classes) for title, found in labels.items()}


def by_overlap(recipe: Recipe) -> pd.DataFrame:
    """Each method's adjusted Rand index at each overlap, as the mean of the same few draws."""
    lines = []
    for done, overlap in enumerate(OVERLAPS):
        with part_of("Clustering at each overlap", done, len(OVERLAPS)):
            draws = [_indices(replace(recipe, overlap=overlap, seed=seed)) for seed in range(DRAWS)]
        lines.append(pd.DataFrame(draws).mean())
    return pd.DataFrame(lines, index=OVERLAPS)


def outcome(recipe: Recipe) -> str:
    index = _indices(recipe)
    lead = index[ROCK] - index[CENTROID]
    return "A draw" if abs(lead) < _CLEAR_GAP else "Links win" if lead > 0 else "Centroids win"


def scores_text(recipe: Recipe) -> str:
    ours, theirs = (fixed(_indices(recipe)[name], 2) for name in (ROCK, CENTROID))
    return f"The adjusted Rand index is {ours} for ROCK, and {theirs} for centroids."


def _indices(recipe: Recipe) -> dict[str, float]:
    return {name: scores.ari or 0.0 for name, scores in contest(recipe).items()}
