"""Rows that are in memory already, read as a model's own file was."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._base.errors import RockError
from rock._data.dataset import Dataset
from rock._data.encoding import as_items
from rock._data.items import BASKET, Items
from rock._data.kinds import Numeric
from rock._data.lexicon import Lexicon
from rock._data.plans import column_plan
from rock._data.settings import DEFAULT_MISSING, STORAGE, Column, Settings
from rock._io.frames import Frame
from rock._io.grid import TEXT, grid_of_blocks
from rock._io.infer.rules import infer
from rock._io.infer.sales.lookups import Lookup
from rock._io.lines import Lines
from rock._io.options import ReadOptions, ReadPlan
from rock._io.reader import dataset_of, item_lookup, lookup_files, read

if TYPE_CHECKING:
    from rock._model.model import Model


def as_model_reads(model: "Model", data: Any, items: Any = None) -> Dataset:
    """A Dataset, a table or a list of baskets, with the model's bins, spellings and missing markers."""
    lookup = item_lookup(lookup_files(items, None))
    if isinstance(data, Dataset):
        if lookup is None and _meaning(data.settings) == _meaning(model.settings):
            return data
        if data.base is not None:  # Its lines are those of the whole file.
            return as_model_reads(model, data.whole, items).take(data.base.excluded_by < 0)
        if data.purchases is not None and data.files:
            # Its rows are sums, so its lines are read again.
            storage = {name: getattr(data.settings, name) for name in STORAGE}
            return read(data.files[0].content, model.settings, items=items, **storage)
        if data.layout == "baskets":
            return _baskets(model, data.items, lookup)
        return _table(model, data.original, data.settings.decimal, lookup)
    if isinstance(data, pd.DataFrame) or (isinstance(data, np.ndarray) and data.ndim == 2):
        return _table(model, pd.DataFrame(data), model.settings.decimal, lookup)
    return _baskets(model, as_items(data), lookup)


def _meaning(settings: Settings) -> Settings:
    forgotten: dict[str, Any] = dict.fromkeys(STORAGE)
    return replace(settings, **forgotten, assumed=(), origin=None)


def _table(model: "Model", frame: pd.DataFrame, decimal: str | None, lookup: Lookup | None) -> Dataset:
    # With the mark stated, no cell's number depends on the other rows.
    settings = model.settings.changed(decimal=decimal or ".")
    plan = infer(Frame(frame, settings, partial(_as_first_typed, model)).parsed, ReadOptions(settings))
    return dataset_of(plan, plan.lines, lookup=lookup)


def _as_first_typed(model: "Model", column: Column) -> dict[float, str]:
    """pandas reads ``007`` and ``1.50`` as numbers. This leads back, wherever it can only be one value."""
    if isinstance(column_plan(column, model.settings).kind, Numeric):
        return {}
    vocabulary = model.vocabulary
    owner = column.name if column.name in vocabulary.attributes else BASKET
    texts = [*vocabulary.values[vocabulary.item_attributes == owner], *(model.settings.missing or ())]
    lexicon = Lexicon(pa.array(["", *dict.fromkeys(texts)], TEXT))
    numbers = pd.Series(lexicon.numbers(model.settings.decimal or "."), lexicon.words.to_pylist()).dropna()
    return {number: str(text) for text, number in numbers.drop_duplicates(keep=False).items()}


def _baskets(model: "Model", items: Items, lookup: Lookup | None) -> Dataset:
    if model.vocabulary.attributes != (BASKET,):
        raise RockError(
            "The model was made from a table, so it cannot label baskets. "
            "Give it a file or a DataFrame with the same columns."
        )
    if model.settings.usual_shares is not None:
        raise RockError("This model needs each customer's spend, and baskets have none. Give it order lines.")
    texts = pa.array(items.vocabulary.values, TEXT).take(items.matrix.indices)
    lists = pa.LargeListArray.from_arrays(items.matrix.indptr.astype(np.int64), texts)
    spellings = model.settings.spellings
    if spellings is None:  # Order lines and item matrices have their items elsewhere.
        spellings = tuple(model.vocabulary.values)
    keep_case = model.settings.keep_case or any(column.keep_case for column in model.settings.columns)
    settings = Settings(
        layout="baskets",
        missing=model.settings.missing,
        keep_case=keep_case,
        spellings=spellings,
        drop_items=model.settings.drop_items,
        item_level=model.settings.item_level,
        item_groups=model.settings.item_groups,
        complete=True,
    )
    grid = grid_of_blocks([(lists, np.arange(len(items)) + 1)])
    lines = Lines(grid, [], DEFAULT_MISSING if settings.missing is None else settings.missing)
    return dataset_of(ReadPlan(settings, lines), lines, lookup=lookup)
