"""The file's own lines with their clusters, and those as CSV that is safe to open in a spreadsheet."""

import codecs
import io
from collections.abc import Iterable, Sequence
from typing import BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from rock._base.parallel import blocks
from rock._base.progress import report
from rock._base.wording import counted, quoted, rounded
from rock._data.dataset import Dataset
from rock._solution.contingency import OUTLIERS

CLUSTER, CLUSTER_NAME, EXCLUDED = "cluster", "cluster name", "excluded because"

_TEXT = pa.large_string()
_BLOCK_LINES = 100_000
# Spreadsheets also take the full-width signs. A sign on its own starts no formula.
_FORMULA = r"^(?:[\t\r]|\s*[=@\x{FF1D}\x{FF20}]|\s*[-+\x{FF0B}\x{FF0D}]\s*\S)"
_NUMBER = r"^ *[-+](?:\d[\d.,]*|[.,]\d+)(?:[eE][-+]?\d+)?%? *$"
# Semicolons and tabs too: some spreadsheets split on them, which would start a cell that has no guard.
_NEEDS_QUOTES = r'[,;"\t\r\n]'


def labelled_lines(
    dataset: Dataset, labels: np.ndarray, names: Sequence[str], probabilities: np.ndarray | None = None
) -> pd.DataFrame:
    """All lines, in their order and as typed, followed by the columns ``cluster`` and ``cluster name``.

    Outliers are cluster -1. Both cells are missing on a line that belongs to no row, such as an
    order line without an order. So they are on one that a filter excluded, and a last
    column then gives the reason. A column of the file that has one of our names is renamed.
    """
    added = added_columns(dataset, labels, names, probabilities)
    return pd.concat([dataset.original.rename(columns=_renamings(dataset, added.columns)), added], axis=1)


def added_columns(
    dataset: Dataset, labels: np.ndarray, names: Sequence[str], probabilities: np.ndarray | None
) -> pd.DataFrame:
    """For each line: its cluster, that one's name, and with `probabilities` (rows, clusters) one for each."""
    in_no_row = dataset.row_of_line < 0
    numbers = np.append(labels, -1).astype(np.int64)[dataset.row_of_line]
    titles = pa.array([*names, OUTLIERS], _TEXT).take(pa.array(numbers % (len(names) + 1), mask=in_no_row))
    added = {CLUSTER: pd.arrays.IntegerArray(numbers, in_no_row), CLUSTER_NAME: pd.array(titles, dtype="str")}
    for number, column in enumerate(() if probabilities is None else probabilities.T):
        added[f"probability of cluster {number}"] = np.append(rounded(column, 4), np.nan)[dataset.row_of_line]
    if base := dataset.base:
        reasons = np.array([*(each.reason() for each in base.filters), None], object)
        added[EXCLUDED] = pd.array(reasons[np.append(base.excluded_by, -1)[base.whole.row_of_line]], "str")
    return pd.DataFrame(added, index=dataset.original.index)


def write_csv(
    file: BinaryIO,
    dataset: Dataset,
    labels: np.ndarray,
    names: Sequence[str],
    *,
    header: bool = True,
    raw: bool = False,
    probabilities: np.ndarray | None = None,
) -> int:
    """Write the labelled lines in UTF-8, and return how many cells were guarded by an apostrophe.

    For a file read in chunks, call this on each, with `header` for the first alone.
    """
    table, guarded = labelled_lines(dataset, labels, names, probabilities), 0
    if header:
        guarded += _write_lines(file, [pa.array([str(name)], _TEXT) for name in table.columns], raw)
    columns = [text_cells(column) for _, column in table.items()]
    for block in blocks(len(table), _BLOCK_LINES):
        report("Writing rows", block.start / len(table))
        guarded += _write_lines(file, [column[block] for column in columns], raw)
    return guarded


def csv_bytes(
    dataset: Dataset,
    labels: np.ndarray,
    names: Sequence[str],
    *,
    raw: bool = False,
    probabilities: np.ndarray | None = None,
) -> bytes:
    """For a download. Unless `raw`, text beyond ASCII gets the byte order mark that Excel needs."""
    write_csv(file := io.BytesIO(), dataset, labels, names, raw=raw, probabilities=probabilities)
    content = file.getvalue()
    return content if raw or content.isascii() else codecs.BOM_UTF8 + content


def count_formulas(dataset: Dataset, labels: np.ndarray, names: Sequence[str]) -> int:
    """How many cells `write_csv` would guard."""
    table = labelled_lines(dataset, labels, names)
    columns = [pa.array(map(str, table.columns), _TEXT), *(text_cells(cells) for _, cells in table.items())]
    return sum(_formulas(column).true_count for column in columns)


def guard_note(count: int) -> str:
    """The caller adds how to switch the guard off."""
    return (
        f"{counted(count, 'cell looks like a formula, and gets', 'cells look like formulas, and get')} "
        "a leading apostrophe in CSV so that spreadsheets show text."
    )


def renaming_notes(dataset: Dataset) -> list[str]:
    return [
        f"The file's own column {quoted(old)} is exported as {quoted(new)}."
        for old, new in _renamings(dataset, (CLUSTER, CLUSTER_NAME)).items()
    ]


def text_cells(column: pd.Series) -> pa.Array:
    """A column as text, with missing cells empty."""
    cells = pa.array(column, from_pandas=True).cast(_TEXT)
    return pc.fill_null(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells, "")


def _renamings(dataset: Dataset, ours: Iterable[str]) -> dict[str, str]:
    taken, renamings = set(dataset.original.columns), {}
    for name in ours:
        if name in taken:
            candidates = (f"{name} (original{f' {n}' if n > 1 else ''})" for n in range(1, len(taken) + 1))
            renamings[name] = next(new for new in candidates if new not in taken)
    return renamings


def _formulas(cells: pa.Array) -> pa.BooleanArray:
    signed = pc.match_substring_regex(cells, _FORMULA)
    return pc.and_not(signed, pc.match_substring_regex(cells, _NUMBER)) if signed.true_count else signed


def _write_lines(file: BinaryIO, columns: list[pa.Array], raw: bool) -> int:
    guarded, written = 0, []
    for cells in columns:
        if not raw and (formulas := _formulas(cells)).true_count:
            guarded += formulas.true_count
            cells = pc.if_else(formulas, _joined("'", cells), cells)
        if (awkward := pc.match_substring_regex(cells, _NEEDS_QUOTES)).true_count:
            cells = pc.if_else(awkward, _joined('"', pc.replace_substring(cells, '"', '""'), '"'), cells)
        written.append(cells)
    lines = _joined(*written[:-1], _joined(written[-1], "\n"), between=",")
    whole = pc.binary_join(pa.LargeListArray.from_arrays([0, len(lines)], lines), pa.scalar("", _TEXT))
    file.write(whole[0].as_buffer())
    return guarded


def _joined(*parts: pa.Array | str, between: str = "") -> pa.Array:
    typed = (pa.scalar(part, _TEXT) if isinstance(part, str) else part for part in (*parts, between))
    return pc.binary_join_element_wise(*typed)
