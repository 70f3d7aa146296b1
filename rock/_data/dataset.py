"""A file as it was understood."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from rock._data.items import Items
from rock._data.settings import Settings


@dataclass(frozen=True, eq=False)
class Dataset:
    """What `rock.read` returns. Every estimator accepts it in place of a table.

    A row is what gets clustered: a table's row, a basket, an order or a series.

    Attributes
    ----------
    name : the file's name, without its folder.
    layout : ``table``, ``baskets``, ``long``, ``matrix`` or ``series``.
    settings : every choice, those that were assumed included. Reading by them gives this data again.
    digest : changes whenever the file's bytes or the settings do.
    items : the rows as sets of items.
    table : the attributes in use, with numbers as floats and the rest as text; None for baskets.
    classes : the class of each row, if a class column was named.
    held_back : the columns kept out of clustering to describe the result, the class included.
    row_names : a short name for each row: its id, order or series name, else its number from 1.
    original : the file's lines as typed, for export.
    row_of_line : the row that each line of `original` belongs to, or -1.
    notes : what was assumed, merged or left out, in sentences.
    """

    name: str
    layout: str
    settings: Settings
    digest: str
    items: Items
    table: pd.DataFrame | None
    classes: pd.Series | None
    held_back: pd.DataFrame
    row_names: pd.Index
    original: pd.DataFrame
    row_of_line: np.ndarray
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.items)
