"""A few baskets to work through by hand: the paper's two examples, or typed ones."""

import re
import string
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from rock._base.errors import RockError
from rock._data.dataset import Dataset
from rock._data.items import Items
from rock._io import read
from rock.datasets import load

MOST_BASKETS = 20
MOST_ITEMS = 60
SHOPPING = """\
bread, butter, jam
bread, butter, milk
bread, jam, milk
butter, jam, milk
beer, crisps, nuts
beer, crisps, milk
beer, nuts, milk
crisps, nuts, cola
batteries"""

_BRACKETED = re.compile(r"(?:(\w[\w ]{0,30}?)\s*[=:]\s*)?(\{[^{}]*\}|\[[^{}\[\]]*\]|\([^{}()]*\))")
_NAMED = re.compile(r"(\w[\w ]{0,30}?)\s*[=:]([^=:]*)")
_LIST_MARK = re.compile(r"(?:\d+[.)]|[-*•])\s+")
_PLAIN_MARKS = str.maketrans("\xa0\u3000\uff0c\u3001\u060c\uff1b\uff1a", "  ,,,;:")
_BETWEEN = " ,;\t\r\n"
_ROOM_IN_A_NAME = 4
_MOST_CHARACTERS = 20_000


@dataclass(frozen=True, eq=False)
class Baskets:
    """`groups` has each basket's true group from 0, where that is known. `typed_names` are alphanumeric."""

    items: Items
    groups: np.ndarray | None = None
    notes: tuple[str, ...] = ()
    typed_names: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.items)

    @cached_property
    def contents(self) -> list[list[str]]:
        values = self.items.vocabulary.values
        return [sorted(values[self.items.of_row(row)], key=_numbers_in_order) for row in range(len(self))]

    @cached_property
    def lettered(self) -> bool:
        """False if every basket can be named by its items, as 126 for {1, 2, 6}."""
        spelt = ["".join(content) for content in self.contents]
        short = all(name.isalnum() and len(name) <= _ROOM_IN_A_NAME for name in spelt)
        one_each = all(len(value) == 1 for value in self.items.vocabulary.values)
        return bool(self.typed_names) or not (short and one_each and len(set(spelt)) == len(self))

    @cached_property
    def names(self) -> list[str]:
        """Letters and digits only, so they are safe in any markup."""
        if self.lettered:
            return list(self.typed_names or string.ascii_uppercase[: len(self)])
        return ["".join(content) for content in self.contents]

    def describe(self, row: int) -> str:
        """This holds the user's own text."""
        return f"{self.names[row]} = {braced(self.contents[row])}"

    def in_braces(self, rows: tuple[int, ...]) -> str:
        """A basket by its items, or a cluster by its centroid. This holds the user's own text."""
        return braced(self.contents[rows[0]]) if len(rows) == 1 else "the centroid"

    def name_of(self, rows: tuple[int, ...]) -> str:
        """A basket's name, or a cluster's as the list of its baskets."""
        return self.names[rows[0]] if len(rows) == 1 else f"({' '.join(self.names[row] for row in rows)})"


def braced(items: list[str]) -> str:
    return "{" + ", ".join(items) + "}"


@cache
def bundled(name: str) -> Dataset:
    return load(name)


@cache
def figure_1() -> Baskets:
    data = bundled("figure-1")
    return Baskets(data.items, np.unique(np.asarray(data.classes), return_inverse=True)[1])


@cache
def example_1_1() -> Baskets:
    return Baskets(bundled("example-1-1").items)


def typed(text: str) -> Baskets:
    """One basket a line, read as a file of baskets is; or as the page writes them, ``A = {a, b}``."""
    if len(text) > _MOST_CHARACTERS:
        raise RockError(
            f"Type at most {_MOST_CHARACTERS:,} characters. Larger data belongs on the Compare page."
        )
    written = _written(text.translate(_PLAIN_MARKS))
    if not any(items.strip(_BETWEEN) for _, items in written):
        raise RockError("Type some baskets: one a line, with commas between the items.")
    if not all(items.strip(_BETWEEN) for _, items in written):
        raise RockError("One of the baskets is empty. Give it an item, or take it out.")
    names, lines = zip(*written, strict=True)
    if not re.search(r"[,;\t|]", "".join(lines)):
        lines = tuple(",".join(line.split()) for line in lines)
    data = read("\n".join(lines).encode(), name="baskets.txt", layout="baskets", header=False, missing=[""])
    notes = tuple(note for note in data.notes if note.kind != "single items")  # Its remedy is for files.
    rows, items = len(data), len(data.items.vocabulary)
    if not 2 <= rows <= MOST_BASKETS:
        raise RockError(
            f"Type from 2 to {MOST_BASKETS} baskets, one a line; here there {'is' if rows == 1 else 'are'} "
            f"{rows:,}. Larger data belongs on the Compare page."
        )
    if items > MOST_ITEMS:
        raise RockError(f"These baskets hold {items:,} different items. Use at most {MOST_ITEMS}.")
    if len(set(names)) == rows and all(name.isalnum() and len(name) <= _ROOM_IN_A_NAME for name in names):
        return Baskets(data.items, notes=notes, typed_names=names)
    renamed = (
        f"The baskets are named anew: names must differ, with up to {_ROOM_IN_A_NAME} letters or digits."
    )
    return Baskets(data.items, notes=(*notes, renamed) if any(names) else notes)


def _written(text: str) -> list[tuple[str, str]]:
    """Each basket's name, which may be empty, and its items as a line."""
    if found := _in_brackets(text):
        return found
    lines = {number: line.strip() for number, line in enumerate(text.splitlines(), 1) if line.strip(_BETWEEN)}
    for number, line in lines.items():
        stray = "{" in line or "}" in line or line.count("[") != line.count("]")
        if stray and not _in_brackets(line):
            raise RockError(
                f"Line {number} has a bracket that does not enclose a basket. "
                "Write A = {a, b}, or only the items with commas between them."
            )
    # An item may look like a list's mark or a name, so those count only if every line has one of its own.
    texts = list(lines.values())
    if all(map(_LIST_MARK.match, texts)):
        texts = [_LIST_MARK.sub("", line, count=1) for line in texts]
    named = {match[1]: match[2] for line in texts if (match := _NAMED.fullmatch(line))}
    plain = named.items() if len(named) == len(texts) else [("", line) for line in texts]
    return [
        each for line, basket in zip(texts, plain, strict=True) for each in _in_brackets(line) or [basket]
    ]


def _in_brackets(text: str) -> list[tuple[str, str]]:
    """The baskets of a text that holds nothing but baskets in brackets."""
    if _BRACKETED.sub("", text).strip(_BETWEEN):
        return []
    return [(name, " ".join(items[1:-1].splitlines())) for name, items in _BRACKETED.findall(text)]


def _numbers_in_order(item: str) -> tuple[int, str]:
    return (len(item), item) if item.isdecimal() else (2**31, item.casefold())
