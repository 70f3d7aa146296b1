"""What groups of rows look like on each attribute. Missing cells are left out of everything."""

import numpy as np

from rock._data.counts import ratio
from rock._projected.table import Table


def level_shares(codes: np.ndarray, n_levels: int, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """(groups, levels): each level's share of a group's cells; NaN if it has none. Group -1 is left out."""
    counted = (codes >= 0) & (groups >= 0)
    cells = groups[counted] * n_levels + codes[counted].astype(np.intp)
    counts = np.bincount(cells, minlength=n_groups * n_levels).reshape(n_groups, n_levels)
    return ratio(counts, counts.sum(axis=1, keepdims=True))


def spreads(table: Table, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """(groups, attributes): the variance of numbers; for categories, the chance that two cells differ."""
    result = np.empty((n_groups, len(table.encoding)))
    for j, (column, n_levels) in enumerate(zip(table.columns, table.encoding.level_counts, strict=True)):
        if n_levels:
            result[:, j] = 1 - np.square(level_shares(column, n_levels, groups, n_groups)).sum(axis=1)
            continue
        counted = ~np.isnan(column) & (groups >= 0)
        values, owners = column[counted], groups[counted]
        counts = np.bincount(owners, minlength=n_groups)
        means = ratio(np.bincount(owners, values, n_groups), counts)
        result[:, j] = ratio(np.bincount(owners, np.square(values - means[owners]), n_groups), counts)
    return result


def total_spreads(table: Table) -> np.ndarray:
    return spreads(table, np.zeros(len(table), np.intp), 1)[0]


def relevance(table: Table, groups: np.ndarray, n_groups: int) -> np.ndarray:
    """(groups, attributes): 1 where a group is constant, about 0 where it is as varied as all the rows."""
    return 1 - spreads(table, groups, n_groups) / total_spreads(table)


def medians(values: np.ndarray) -> np.ndarray:
    """The median of each row, or NaN. Many times faster than `np.nanmedian`, and silent on empty rows."""
    if not values.shape[1]:
        return np.full(len(values), np.nan)
    ordered = np.sort(values, axis=1)
    counts, rows = (~np.isnan(values)).sum(axis=1), np.arange(len(values))
    return (ordered[rows, (counts - 1) // 2] + ordered[rows, counts // 2]) / 2


def strongest_first(strength: np.ndarray, chosen: np.ndarray) -> np.ndarray:
    """The positions where `chosen` is true, by falling strength."""
    positions = np.flatnonzero(chosen)
    return positions[np.argsort(-strength[positions], kind="stable")]
