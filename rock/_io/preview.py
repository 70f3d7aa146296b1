"""What can be seen of a file that was refused, so that its reading can be corrected."""

from contextlib import suppress
from dataclasses import dataclass, field, replace

import pandas as pd

from rock._base.errors import RockError
from rock._base.wording import listed
from rock._data.settings import Settings
from rock._io import formats
from rock._io.infer.tidying import tidy
from rock._io.reader import read
from rock._io.summary import extent

_LINES, _CELLS = 100, 40
_SHOWN_ROWS, _SHOWN_ITEMS = 3, 4


@dataclass(frozen=True)
class Peek:
    """The first cells by line number, the sheets and the columns' names: each as far as it is known."""

    cells: pd.DataFrame = field(default_factory=pd.DataFrame)
    sheets: tuple[str, ...] = ()
    names: tuple[str, ...] = ()


def peek(data: bytes, settings: Settings) -> Peek:
    seen = Peek()
    with suppress(RockError):
        parsed = formats.parse(data, settings)
        top = parsed.grid.between(0, _LINES)
        cells = pd.DataFrame(
            [dict(enumerate(top.texts_of(line)[:_CELLS])) for line in range(len(top))], index=top.line_numbers
        )
        seen = Peek(cells.fillna("").rename(columns=lambda j: str(j + 1)), parsed.sheets)
        seen = replace(seen, names=tuple(tidy(parsed, settings, [])[0].names))
    return seen


def first_rows(data: bytes, settings: Settings) -> list[str]:
    """How many rows these settings would give, and the items of the first. Empty if they are refused."""
    with suppress(RockError):
        dataset = read(data, settings)
        labels, rows = dataset.items.vocabulary.captions, range(min(len(dataset), _SHOWN_ROWS))
        return [extent(dataset), *(listed([*labels[dataset.items.of_row(n)]], _SHOWN_ITEMS) for n in rows)]
    return []
