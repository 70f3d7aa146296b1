"""Parquet, a batch of rows at a time, whether it is read whole or streamed."""

import datetime
import io
import json
from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import chain
from pathlib import PurePath
from typing import Any
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rock._base.progress import report
from rock._data import limits
from rock._data.settings import CATEGORY, HELD_BACK, LEFT_OUT, Column, Reason, Settings
from rock._io.failures import ARROW, damage_refused
from rock._io.formats import parsers
from rock._io.formats.cells import LIST_SEPARATOR, list_column, list_item, nested_column
from rock._io.formats.isolation import isolated
from rock._io.formats.parsed import Parsed
from rock._io.grid import LINES, TEXT, Grid, grid_of_columns, grid_of_lines, stacked

_KIND = "Parquet file"
_BATCH_BYTES = 1 << 24
_BYTES_PER_CELL = 4
_MOST_BATCH_TEXT = 200_000_000
"""A batch is cut to a few megabytes as stored, so only a long text that is used over and over gives this."""
_UNPREDICTABLE_BATCH_ROWS = 1_000
_NULL_PARTITION = "__HIVE_DEFAULT_PARTITION__"


def recognises(data: bytes) -> bool:
    # Text may begin with these letters too, but no control character follows them there.
    return data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15")


def parse(data: bytes, settings: Settings, path: PurePath | None = None) -> Parsed:
    file = ParquetFile(pa.BufferReader(data), settings, path)
    limits.check_bytes(file.stored_bytes, unpacked=True)
    limits.check_shape(file.rows, len(file.names))
    limits.check_cells(file.stored_values)
    grids, text = [], 0
    for done, batch in file.batches(_BATCH_BYTES):
        report("Reading the file", done / file.rows)
        limits.check_bytes(text := text + sum(map(_text_bytes, batch.columns)), unpacked=True)
        grids.append(file.grid_of(batch, done + 1))
    return replace(file.parsed, grid=stacked(grids)) if grids else file.parsed


class ParquetFile:
    """`parsed` has what the file says of its columns, without any cells.

    A repeated text is stored once, and stays so here until it is known that its copies would fit.
    """

    def __init__(self, source: Any, settings: Settings, path: PurePath | None = None) -> None:
        import pyarrow.parquet as pq

        with damage_refused(_KIND, ARROW):
            about = pq.read_metadata(source)
            about.write_metadata_file(footer := io.BytesIO())
            self.rows = about.num_rows
            # Arrow cannot keep the texts of a delta encoding as a dictionary.
            self.stored_values, self.stored_bytes, self._expanded = isolated(
                parsers.parquet_extent,
                footer.getvalue(),
                kind=_KIND,
                library=ARROW,
                most_bytes=limits.MOST_BYTES,
            )
            texts = {column.path for column in about.schema if column.physical_type == "BYTE_ARRAY"}
            # Without a buffer size, a whole row group is read at once.
            self._file = pq.ParquetFile(
                source, read_dictionary=sorted(texts - self._expanded), buffer_size=1 << 16, pre_buffer=False
            )
            self._schema = about.schema.to_arrow_schema()
            self._partitions = _partitions(path, settings, self._schema.names)
            self.names = [*self._schema.names, *self._partitions]
            has_fractions = any(pa.types.is_floating(t) or pa.types.is_decimal(t) for t in self._schema.types)
            storage = {"decimal": "."} if has_fractions else {}
            self.parsed = Parsed(grid_of_lines([]), self.names, self._declared(), storage=storage)

    def batches(self, size: int) -> Iterator[tuple[int, pa.RecordBatch]]:
        """Rows of about `size` bytes, each with the number of rows before it."""
        weight = max(1, self.stored_bytes, _BYTES_PER_CELL * self.stored_values)
        rows = max(1, min(size * self.rows // weight, self.rows))
        limits.check_cells(rows * self.stored_values // max(1, self.rows))
        if self._expanded:
            rows = min(rows, _UNPREDICTABLE_BATCH_ROWS)
        # Each row group has dictionaries of its own, and a batch of lists cannot span two.
        batches = chain.from_iterable(
            self._file.iter_batches(rows, row_groups=[group], use_threads=False)
            for group in range(self._file.num_row_groups)
        )
        done = 0
        while done < self.rows:
            with damage_refused(f"{_KIND}, after row {done:,}," if done else _KIND, ARROW):
                batch = next(batches)
                batch.validate(full=True)
            if (text := sum(map(_text_bytes, batch.columns))) > _MOST_BATCH_TEXT:
                raise limits.repeated_text(text * self.rows // len(batch))
            yield done, batch
            done += len(batch)

    def grid_of(self, batch: pa.RecordBatch, first_line: int) -> Grid:
        constants = (pa.repeat(text, len(batch)) for text in self._partitions.values())
        with damage_refused(_KIND, ARROW):
            return grid_of_columns(chain(map(_texts, self._schema, batch.columns), constants), first_line)

    def _declared(self) -> dict[int, Column]:
        declared = {}
        index = (self._schema.pandas_metadata or {}).get("index_columns", ())
        for position, field in enumerate(self._schema):
            if field.name in index:
                only_counts = field.name.startswith("__index_level_") and pa.types.is_integer(field.type)
                role = LEFT_OUT if only_counts else HELD_BACK
                declared[position] = Column(position + 1, role, Reason.INDEX)
            elif _is_list_of_values(field.type):
                declared[position] = list_column(position)
            elif pa.types.is_nested(field.type):
                declared[position] = nested_column(position)
            elif pa.types.is_dictionary(field.type) and field.type.ordered and self.rows > 0:
                first = next(self._file.iter_batches(1, columns=[field.name], use_threads=False)).column(0)
                if pa.types.is_dictionary(first.type):
                    order = tuple(_texts(field, first.dictionary).drop_null().to_pylist())
                    declared[position] = Column(position + 1, CATEGORY, order=order)
        return declared


def _partitions(path: PurePath | None, settings: Settings, names: list[str]) -> Mapping[str, str]:
    """Spark, Dask and Arrow keep a column in the names of folders, as in ``pet=cat``.

    Within one file it is constant, so it matters only to settings that expect it.
    """
    expected = {column.name for column in settings.columns} - set(names)
    pairs = (
        map(unquote, folder.split("=", 1)) for folder in (path.parent.parts if path else ()) if "=" in folder
    )
    return {name: "" if text == _NULL_PARTITION else text for name, text in pairs if name in expected}


def _is_list(kind: pa.DataType) -> bool:
    return pa.types.is_list(kind) or pa.types.is_large_list(kind) or pa.types.is_fixed_size_list(kind)


def _is_list_of_values(kind: pa.DataType) -> bool:
    return _is_list(kind) and not pa.types.is_nested(kind.value_type)


def _text_bytes(column: pa.Array) -> int:
    """Its size with each text written out wherever it is used."""
    if isinstance(column, pa.DictionaryArray):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    if isinstance(column, pa.StructArray):
        return sum(map(_text_bytes, column.flatten()))
    return _text_bytes(column.values) if pa.types.is_nested(column.type) else column.nbytes


def _texts(field: pa.Field, column: pa.Array) -> pa.Array:
    kind = column.type
    if isinstance(column, pa.DictionaryArray):
        return pa.DictionaryArray.from_arrays(column.indices, _texts(field, column.dictionary))
    if _is_list_of_values(kind):
        lists = column.cast(pa.large_list(kind.value_type))
        items = _texts(field, lists.values).cast(TEXT).fill_null("")
        coded = items.dictionary_encode()
        items = pa.array(map(list_item, coded.dictionary.to_pylist()), TEXT).take(coded.indices)
        whole = pa.LargeListArray.from_arrays(lists.offsets, items, type=LINES)
        return pc.binary_join(whole, pa.scalar(LIST_SEPARATOR, TEXT))
    if frequency := _period_frequency(field):
        ordinals = column.storage if isinstance(column, pa.ExtensionArray) else column
        coded = ordinals.dictionary_encode()
        periods = [str(pd.Period(ordinal=each, freq=frequency)) for each in coded.dictionary.to_pylist()]
        return pa.DictionaryArray.from_arrays(coded.indices, pa.array(periods, TEXT))
    if pa.types.is_floating(kind):
        return pc.if_else(pc.is_nan(column), None, column).cast(TEXT)
    if pa.types.is_timestamp(kind):
        return pc.replace_substring_regex(column.cast(TEXT), r"( 00:00:00)?(\.0+)?$", "")
    if not (pa.types.is_duration(kind) or pa.types.is_nested(kind) or isinstance(column, pa.ExtensionArray)):
        try:
            return column.cast(TEXT)
        except (pa.ArrowNotImplementedError, pa.ArrowInvalid):
            pass  # Bytes that are no text.
    return pa.array([_object_text(value)[: limits.LONGEST_CELL] for value in column.to_pylist()], TEXT)


def _period_frequency(field: pa.Field) -> str | None:
    """Arrow knows pandas' periods as a type only once pandas has written some."""
    if isinstance(field.type, pa.ExtensionType) and field.type.extension_name == "pandas.period":
        return str(field.type.freq)
    about = field.metadata or {}
    if about.get(b"ARROW:extension:name") == b"pandas.period":
        return str(json.loads(about[b"ARROW:extension:metadata"])["freq"])
    return None


def _object_text(value: Any) -> str:
    if isinstance(value, datetime.timedelta):
        plain = datetime.timedelta(seconds=value.total_seconds())
        return str(plain).removesuffix(", 0:00:00").replace(",", "")
    if isinstance(value, dict | list):
        return json.dumps(value, ensure_ascii=False, default=_object_text)
    if isinstance(value, bytes):
        return value.hex()
    return "" if value is None else str(value)
