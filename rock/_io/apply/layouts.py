"""A plan and any chunk of its file to a `Dataset`, whatever the layout."""

from dataclasses import replace

import numpy as np

from rock._data.dataset import Dataset
from rock._data.notes import Note
from rock._io.apply import baskets, orders, series, table
from rock._io.lines import Lines
from rock._io.options import ReadPlan

_BUILDERS = {
    "table": table.build,
    "matrix": table.build,
    "baskets": baskets.build,
    "long": orders.build,
    "series": series.build,
}


def apply(plan: ReadPlan, lines: Lines, name: str = "data") -> Dataset:
    """`lines` are `plan.lines`, or those of another chunk. The digest is left empty."""
    dataset = _BUILDERS[str(plan.settings.layout)](plan, lines)
    empty = np.count_nonzero(dataset.items.sizes == 0)
    notes = (*dataset.notes, Note("no items", count=empty)) if empty else dataset.notes
    return replace(dataset, name=name, notes=notes)
