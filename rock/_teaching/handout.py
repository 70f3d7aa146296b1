"""The worked example, to take away: a page that prints, and the merges as a table."""

import html
from typing import Any

import numpy as np
import pandas as pd

from rock._base.wording import rounded
from rock._data.sampling import rank_order
from rock._teaching.baskets import braced
from rock._teaching.walk import Step, Walk, exactly, sizes_text

_STYLE = """
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; }
h2 { margin: 1.6rem 0 0.3rem; break-after: avoid; }
table { border-collapse: collapse; font-size: 0.85rem; break-inside: avoid; }
td, th { padding: 0.2rem 0.45rem; border-bottom: 1px solid #ccc; text-align: left; vertical-align: top; }
@media print { body { font-size: 11px; margin: 0; } table { font-size: 10px; } }
"""


def expected_in_numbers(a: int, b: int, f: float) -> str:
    if f == 0:
        return f"{a + b} ln {a + b} − {a} ln {a} − {b} ln {b}"
    power = f"({power})" if "/" in (power := exactly(1 + 2 * f)) else power
    return f"{a + b}^{power} − {a}^{power} − {b}^{power}"


def rock_merges(walk: Walk) -> pd.DataFrame:
    pairs = [step.merged for step in walk.rock_steps]
    numbers = {
        "Links": [pair.links for pair in pairs],
        "Formula": [expected_in_numbers(len(pair.first), len(pair.second), walk.f) for pair in pairs],
        "Expected links": [rounded(pair.expected, 3) for pair in pairs],
        "Goodness": [rounded(pair.score, 3) for pair in pairs],
    }
    return _merges(walk, walk.rock_steps, numbers)


def centroid_merges(walk: Walk) -> pd.DataFrame:
    distances = [rounded(step.merged.score, 3) for step in walk.centroid_steps]
    return _merges(walk, walk.centroid_steps, {"Distance": distances})


def merges_csv(walk: Walk) -> bytes:
    """Both methods' merges. No cell holds a user's text, as baskets go by their short names."""
    tables = {"ROCK": rock_merges(walk), "Centroid": centroid_merges(walk)}
    table = pd.concat({name: part.astype(object) for name, part in tables.items()}, names=["Method"])
    table = table[[*tables["ROCK"].columns, "Distance"]].droplevel(1)
    return table.to_csv(lineterminator="\n").encode("utf-8-sig")


def handout_html(walk: Walk) -> str:
    """One file that needs nothing else."""
    baskets, names = walk.baskets, walk.baskets.names
    near = [", ".join(names[row] for row in np.flatnonzero(flags)) or "none" for flags in walk.neighbours]
    listed = {"Basket": names, "Items": list(map(braced, baskets.contents)), "Neighbours": near}
    left = len(baskets) - len(walk.rock_steps)
    ending = f" It ends with {left} clusters, as no two of them share a link." if left > 1 else ""
    sections = [
        (
            "Baskets and neighbours",
            f"Two baskets are neighbours when their similarity is at least theta, {walk.theta:g}.",
            pd.DataFrame(listed),
        ),
        (
            "Similarities",
            "The items that two baskets share, over the items in either.",
            _square(np.char.mod("%.2f", rounded(walk.similarities, 2)), names),
        ),
        ("Links", "The number of neighbours that two baskets have in common.", _square(walk.links, names)),
        (
            "ROCK's merges",
            "Each merge takes the pair with the highest goodness: their links over the links expected "
            f"of clusters of their sizes.{ending}",
            rock_merges(walk),
        ),
        (
            "The centroid method's merges",
            "Each merge takes the pair whose centroids are nearest.",
            centroid_merges(walk),
        ),
    ]
    body = "".join(
        f"<h2>{html.escape(title)}</h2><p>{html.escape(lead)}</p>{table.to_html(index=False, border=0)}"
        for title, lead, table in sections
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>ROCK, worked by hand</title><style>{_STYLE}</style><h1>ROCK, worked by hand</h1>"
        f"<p>{len(baskets)} baskets, theta {walk.theta:g}, f {exactly(walk.f)}. "
        f"{html.escape(rule_for_ties(walk))}</p>{body}</html>"
    )


def rule_for_ties(walk: Walk) -> str:
    order = ", ".join(walk.baskets.names[row] for row in rank_order(walk.baskets.items))
    return (
        f"Ties go by the baskets' items in dictionary order, not by their names. That order is {order}, and "
        "a cluster stands where its earliest basket does. Among equal pairs, the one with the earliest "
        "member merges; if several have it, the one whose other member is earliest."
    )


def _merges(walk: Walk, steps: list[Step], numbers: dict[str, Any]) -> pd.DataFrame:
    def named(rows: tuple[int, ...]) -> str:
        # In braces, a spreadsheet takes neither 012 for a number nor (12) for a negative one.
        return "{" + " ".join(walk.baskets.names[row] for row in rows) + "}"

    pairs = {
        "Merge": range(1, len(steps) + 1),
        "First": [named(step.merged.first) for step in steps],
        "Second": [named(step.merged.second) for step in steps],
    }
    after = {
        "Tied pairs": [step.ties for step in steps],
        "Sizes after": [sizes_text(step.clusters) for step in steps],
    }
    return pd.DataFrame(pairs | numbers | after)


def _square(cells: np.ndarray, names: list[str]) -> pd.DataFrame:
    table = pd.DataFrame(np.where(np.eye(len(names), dtype=bool), "", cells.astype(str)), columns=names)
    table.insert(0, "", names)
    return table
