"""The values of a column or a battery as the file has them, for the user to order, rename or blank."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from rock._data.dataset import Dataset
from rock._data.settings import Column, Settings, keeps_case
from rock._io.grid import TEXT, grid_of_columns
from rock._io.infer.tick_boxes import as_ones_and_zeros
from rock._io.lines import Lines
from rock._io.recoding import is_set, new_names, recoded
from rock._io.spelling import folded, respelled
from rock._io.splitting import answers_of
from rock._io.values import Coded


@dataclass(frozen=True)
class Answers:
    """All in the file's own words, the scale first.

    Attributes
    ----------
    counts : the cells that hold each value, those that count as missing included.
    order : the scale, lowest first; empty if there is none.
    rename : the name under which each value is shown.
    missing : the values that count as missing.
    """

    counts: dict[str, int]
    order: tuple[str, ...]
    rename: dict[str, str]
    missing: tuple[str, ...]


def answers(dataset: Dataset, names: Sequence[str]) -> Answers:
    """Where the columns differ in a choice, the first one's is given. For a table or a matrix."""
    columns = {column.name: column for column in dataset.settings.columns}
    first, spelled = columns[names[0]], dict[str, str]()
    counts = Counter(dict.fromkeys(first.order or (), 0))
    spelled |= {folded(text): text for text in counts}
    missing = set()
    for column in map(columns.__getitem__, names):
        values = _as_in_the_file(dataset, column)
        for text, count in zip(values.texts, values.counts.tolist(), strict=True):
            counts[text if column is first else spelled.get(folded(text), text)] += count
            spelled.setdefault(folded(text), text)
        missing |= set(map(folded, column.missing or ()))
    texts = list(dict.fromkeys([*(first.order or ()), *(text for text, _ in counts.most_common())]))
    return Answers(
        {text: counts[text] for text in texts},
        first.order or (),
        dict(zip(texts, new_names(texts, first), strict=True)),
        tuple(text for text in texts if folded(text) in missing),
    )


def _as_in_the_file(dataset: Dataset, column: Column) -> Coded:
    name, settings = str(column.name), dataset.settings
    lines = _lines_of(dataset, name, settings)
    plain = Column(name, separator=column.separator, codes=column.codes, options=column.options)
    if column.tick is not None:
        return as_ones_and_zeros(replace(plain, tick=column.tick, unticked=column.unticked), lines)
    values: Coded = recoded(plain, lines)
    if is_set(column):
        _, values = answers_of(values, plain, lines.missing)
    return values.renamed(respelled(values.texts, column.spellings or (), keeps_case(column, settings)))


def _lines_of(dataset: Dataset, name: str, settings: Settings) -> Lines:
    grid = grid_of_columns([pa.array(dataset.original[name], TEXT)])
    return Lines(grid, [name], settings.missing or (), settings.decimal or ".")
