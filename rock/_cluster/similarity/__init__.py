"""The measures of similarity that ROCK can use, chosen by its `similarity` parameter."""

from collections.abc import Callable, Mapping
from typing import Any

from rock._base.errors import RockError
from rock._cluster.similarity.base import Similarity
from rock._cluster.similarity.expert import Expert
from rock._cluster.similarity.general import Distance, Function, Precomputed
from rock._cluster.similarity.ordered import Ordered
from rock._cluster.similarity.sets import Jaccard, Matching, PairwiseJaccard
from rock._data.dataset import Dataset
from rock._data.items import Items

_NAMED: dict[str, Callable[[], Similarity]] = {
    "jaccard": Jaccard,
    "pairwise": PairwiseJaccard,
    "matching": Matching,
    "ordered": Ordered,
    "l1": lambda: Distance("l1"),
    "l2": lambda: Distance("l2"),
    "precomputed": Precomputed,
}


def choose_similarity(choice: Any, data: Any) -> Similarity:
    if isinstance(choice, Mapping):
        chosen: Similarity = Expert(choice)
    elif callable(choice):
        chosen = Function(choice)
    elif isinstance(choice, str) and choice in _NAMED:
        chosen = _NAMED[choice]()
    else:
        raise RockError(
            f"similarity must be one of {', '.join(map(repr, _NAMED))}, a function of two rows, "
            f"or a dict of an expert's tables by column name, not {choice!r}."
        )
    items = data.items if isinstance(data, Dataset) else data
    if not (isinstance(items, Items) and items.pairwise):
        return chosen
    if not isinstance(chosen, Jaccard | PairwiseJaccard):
        raise RockError(
            "Comparing rows only on the attributes that both have works with the Jaccard similarity. "
            "Choose that, or treat missing cells in another way."
        )
    return PairwiseJaccard()
