"""The question that ends each of the first lessons, about whichever baskets are on screen."""

from typing import NamedTuple

import numpy as np

from rock._base.wording import counted, fixed
from rock._teaching.baskets import figure_1
from rock._teaching.settings import figure_1_walk
from rock._teaching.walk import Step, Walk


class Exercise(NamedTuple):
    """Both name baskets only by their short names, so they hold no text of the user's."""

    question: str
    answer: str


def on_similarity(walk: Walk) -> Exercise:
    if walk.baskets is figure_1():
        own, other = (_cell(walk.similarities, "123", name) for name in ("345", "127"))
        return Exercise(
            "Figure 1 has a group with items 1 to 5, and one with 1, 2, 6 and 7. "
            "Is 123 more like 345 or 127?",
            f"More like 127, of the other group: {other:g} against {own:g}. "
            "The similarity of two baskets alone cannot tell these groups apart.",
        )
    pair, highest = _highest_pair(walk, walk.similarities)
    answer = f"{pair}, at {fixed(highest, 2)}." if highest else "None: no two of them share an item."
    return Exercise("Which two baskets are most alike?", answer)


def on_neighbours(walk: Walk) -> Exercise:
    nearest = _off_diagonal(walk.similarities).max(axis=1)
    if walk.baskets is figure_1():
        paper, groups = figure_1_walk(None), np.asarray(walk.baskets.groups)
        crossing = (paper.neighbours & (groups[:, None] != groups)).sum() // 2
        return Exercise(
            "Is there a theta that keeps lines inside the two groups, and none between them?",
            f"No. At theta {paper.theta:g}, {crossing} lines still cross, and above {nearest.max():g} no "
            "line is left at all. So ROCK looks further than single lines.",
        )
    name, limit = walk.baskets.names[nearest.argmin()], nearest.min()
    return Exercise(
        "How high can theta go before some basket has no neighbour?",
        f"To {fixed(limit, 2)}. No basket is more similar than that to {name}."
        if limit
        else f"No higher than 0, since {name} shares no item with any other basket.",
    )


def on_links(walk: Walk) -> Exercise:
    if walk.baskets is figure_1():
        own, other = (_cell(figure_1_walk(None).links, "126", name) for name in ("127", "123"))
        return Exercise(
            "At theta 0.5, 126 is as similar to 123 as to 127. Do the links tell them apart?",
            f"Yes. 126 has {own} links with 127, in its own group, and {other} with 123. "
            "A link asks the other baskets too, which a distance never does.",
        )
    pair, most = _highest_pair(walk, walk.links)
    return Exercise(
        f"Which two baskets have the most links at theta {walk.theta:g}?",
        f"{pair}, with {counted(int(most), 'link')}."
        if most
        else "No two have any. A link needs a third basket that is a neighbour of both.",
    )


def on_merges(walk: Walk) -> Exercise:
    if walk.baskets is figure_1():
        paper = figure_1_walk(None)
        return Exercise(
            "At which merge does each method first mix the two groups?",
            f"The centroid method at merge {_first_mixed(paper.centroid_steps)}. ROCK, at theta 0.5 and "
            f"the paper's f, holds out until merge {_first_mixed(paper.rock_steps)}, and so just misses the "
            "two groups. With a higher f it finds them.",
        )
    made, left = len(walk.rock_steps), len(walk.baskets) - len(walk.rock_steps)
    return Exercise(
        f"The centroid method goes on until one cluster is left. Does ROCK, at theta {walk.theta:g}?",
        f"No. It stops after {counted(made, 'merge')}, with {left} clusters of which no two share a link."
        if left > 1
        else "Yes, since links run through all of these baskets. A higher theta breaks them.",
    )


def _cell(table: np.ndarray, first: str, second: str) -> float:
    position = figure_1().names.index
    return table[position(first), position(second)]


def _off_diagonal(table: np.ndarray) -> np.ndarray:
    return table * (1 - np.eye(len(table)))


def _highest_pair(walk: Walk, table: np.ndarray) -> tuple[str, float]:
    cells = np.triu(table, 1)
    (first, second), *tied = np.argwhere(np.isclose(cells, cells.max()))
    others = f" (tied with {counted(len(tied), 'other pair')})" if tied else ""
    return f"{walk.baskets.names[first]} and {walk.baskets.names[second]}{others}", cells.max()


def _first_mixed(steps: list[Step]) -> int:
    groups = np.asarray(figure_1().groups)
    mixed = (len(set(groups[list(step.merged.first + step.merged.second)])) > 1 for step in steps)
    return list(mixed).index(True) + 1
