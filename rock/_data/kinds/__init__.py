"""What a column holds, which is its kind, and what it is for, which is its use.

A kind holds its settled choices and never guesses. It parses cells, encodes them as items and numbers,
gives the attribute by which they are profiled, and gives their exported values. A new kind is one subclass,
whose ``role`` is the word by which options and saved settings name it.
"""

from rock._data.kinds.base import KINDS, Cells, Encoded, Exported, Kind, Labels, Numbers, Summary, Text
from rock._data.kinds.column import ColumnPlan, Use
from rock._data.kinds.compound import MultiSelect, Sequence
from rock._data.kinds.single import Item, Nominal, Numeric, Ordinal, Product, TickBox

__all__ = [
    "KINDS",
    "Cells",
    "ColumnPlan",
    "Encoded",
    "Exported",
    "Item",
    "Kind",
    "Labels",
    "MultiSelect",
    "Nominal",
    "Numbers",
    "Numeric",
    "Ordinal",
    "Product",
    "Sequence",
    "Summary",
    "Text",
    "TickBox",
    "Use",
]
