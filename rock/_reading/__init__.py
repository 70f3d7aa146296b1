"""Files to `Dataset`."""

import csv
import hashlib
import io
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rock._data.dataset import Dataset
from rock._data.encoding import basket_items, table_items
from rock._data.settings import DEFAULT_MISSING, Settings


def read(
    source: Any,
    settings: Settings | None = None,
    *,
    name: str | None = None,
    classes: Any = None,
    **choices: Any,
) -> Dataset:
    """Read a delimited table or a file of baskets."""
    settings = (settings or Settings()).changed(**choices)
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    name = name or ("data" if isinstance(source, bytes) else Path(source).name)
    lines = [
        line for line in csv.reader(io.StringIO(data.decode()), delimiter=settings.separator or ",") if line
    ]
    layout = settings.layout or ("table" if len(set(map(len, lines))) == 1 else "baskets")
    header = layout == "table" and settings.header is not False
    original = pd.DataFrame(lines[header:], dtype="str")
    original.columns = lines[0] if header else [f"column {j + 1}" for j in range(original.shape[1])]
    cells = original.mask(original.isin(["", *(settings.missing or DEFAULT_MISSING)]))

    def named(column: Any) -> str:
        return column if column in cells else cells.columns[int(column) - 1]

    held = [] if settings.class_column is None else [named(settings.class_column)]
    used = cells.drop(columns=held + [named(column) for column in settings.ignore])
    rows = np.arange(len(used))
    if layout == "table":
        items = table_items(used)
    else:
        items = basket_items(np.repeat(rows, used.shape[1]), used.to_numpy().ravel(), len(used))
    settings = settings.changed(layout=layout, header=header)
    digest = hashlib.sha256(data + settings.to_json().encode()).hexdigest()
    table = used if layout == "table" else None
    labels = cells[held[0]] if held else None
    names = pd.Index((rows + 1).astype(str))
    return Dataset(name, layout, settings, digest, items, table, labels, cells[held], names, original, rows)
