"""The values of a column or a battery as the file has them, for the user to order, rename or blank."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from rock._data.dataset import Dataset
from rock._data.kinds import Cells, Nominal
from rock._data.spelling import folded
from rock._data.values import Coded, values_in
from rock._io.grid import TEXT
from rock._io.recoding import new_names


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
        values = _as_in_the_file(dataset, str(column.name))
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


def _as_in_the_file(dataset: Dataset, name: str) -> Coded:
    """In their usual spellings, but before any is renamed or blanked."""
    settings, kind = dataset.settings, replace(dataset.plans[name].kind, missing=None)
    markers, typed = settings.missing or (), dataset.original[name]
    values = kind.parse(values_in(pa.array(typed, TEXT), markers, settings.decimal or "."), markers)
    if not isinstance(kind, Nominal):
        return values
    are_empty = (typed.str.strip() == "").to_numpy()
    cells = Cells(name, values, markers, lambda: are_empty, lambda: np.zeros(len(typed), bool))
    encoded = replace(kind, rename=()).encode(cells)
    return encoded.several[1] if encoded.several else encoded.single.get(name, values)
