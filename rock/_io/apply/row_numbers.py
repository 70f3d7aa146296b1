"""A held-back number on the lines of an order or a customer, as one number for the row."""

from dataclasses import replace

import numpy as np

from rock._data.bins import bin_names, coarsened, edges_of_numbers
from rock._data.counts import ratio
from rock._data.notes import Note
from rock._data.settings import Column, Settings
from rock._data.values import Coded, coded

_DIGITS = 6  # Sums in another order differ in the last digit.


def moments(rows: np.ndarray, numbers: np.ndarray, n_rows: int) -> np.ndarray:
    """(4, rows): the sum, count, least and greatest of each row's numbers. NaN and row -1 are left out."""
    known = ~np.isnan(numbers) & (rows >= 0)
    rows, numbers = rows[known], numbers[known]
    least, greatest = np.full((2, n_rows), np.nan)
    np.fmin.at(least, rows, numbers)
    np.fmax.at(greatest, rows, numbers)
    return np.stack([np.bincount(rows, numbers, n_rows), np.bincount(rows, None, n_rows), least, greatest])


def summarised(name: str, of_rows: np.ndarray, settings: Settings, notes: list[Note]) -> np.ndarray:
    """Unless told, a number is summed. One that only repeats on a row's lines, such as an age, is not."""
    sums, counts, least, greatest = of_rows
    repeats = not (least < greatest).any() and counts.max(initial=0) > 1
    is_averaged = name in settings.averaged or (repeats and name not in settings.summed)
    if name not in (*settings.summed, *settings.averaged):
        notes.append(Note("repeated number" if repeats else "summed number", name))
    return np.round(ratio(sums, counts) if is_averaged else np.where(counts > 0, sums, np.nan), _DIGITS)


def binned_rows(column: Column, numbers: np.ndarray, settings: Settings) -> tuple[Column, Coded]:
    """The column with the edges of its bins, and each row's bin."""
    known = numbers[~np.isnan(numbers)]
    distinct, counts, _ = coarsened(known, np.ones(len(known)))
    bins, binning = column.bins or settings.bins, column.binning or settings.binning
    edges = column.edges or edges_of_numbers(distinct, counts, bins, binning)
    codes = np.where(np.isnan(numbers), -1, np.searchsorted(np.array(edges, float), numbers))
    return replace(column, edges=edges), Coded(codes, coded(bin_names(edges)).distinct)
