"""Rows choose their clusters, and clusters their attributes, until neither changes."""

from typing import NamedTuple

import numpy as np

from rock._base.progress import report
from rock._projected.rules import HISTOGRAM_BINS, LikelihoodRatioRule, histogram_bins, slot_starts
from rock._projected.statistics import level_shares, medians, spreads
from rock._projected.table import Table

_ROUNDS = 10
_ROUNDS_WITH_SPARES = 2
_MAD_TO_SD = 1.4826


class Assignment(NamedTuple):
    """`relevance` is (groups, attributes) and `scores` (groups, rows)."""

    rule: LikelihoodRatioRule
    relevance: np.ndarray
    scores: np.ndarray
    groups: np.ndarray


class Assigner:
    """Holds what all rows look like, against which any of them are scored."""

    def __init__(self, table: Table, totals: np.ndarray, min_relevance: float, cut: float | None) -> None:
        self._totals, self._min_relevance, self._cut = totals, min_relevance, cut
        self._background = _background(table)
        self._ranges = np.column_stack([np.nanmin(table.columns, axis=1), np.nanmax(table.columns, axis=1)])

    def settle(self, table: Table, groups: np.ndarray, rounds: int = _ROUNDS) -> Assignment:
        empty = np.isnan(table.columns).all(axis=0)
        for done in range(rounds):
            report("Assigning rows", done / rounds)
            rule, relevance = self._describe(table, groups)
            scores = rule.scores(table.columns)
            previous, groups = groups, np.where(empty, -1, rule.best(scores))
            if np.array_equal(previous, groups) or groups.max() < 0:
                break
        return Assignment(rule, relevance, scores, groups)

    def thin_out(self, table: Table, groups: np.ndarray, k: int) -> Assignment:
        """Settle more than k groups, and dissolve the one that is missed least until k remain."""
        found = self.settle(table, groups)
        while len(found.scores) > k:
            without = (np.delete(found.scores, group, axis=0) for group in range(len(found.scores)))
            scores = max(without, key=self.likelihood)
            groups = found.rule.best(scores)
            groups = groups if groups.max() >= 0 else scores.argmax(axis=0)
            found = self.settle(table, groups, _ROUNDS if len(scores) == k else _ROUNDS_WITH_SPARES)
        return found

    def likelihood(self, scores: np.ndarray) -> float:
        """The rows' best scores, summed. An outlier counts as the cut."""
        return round(float(np.fmax(scores.max(axis=0), np.nan if self._cut is None else self._cut).sum()), 6)

    def _describe(self, table: Table, groups: np.ndarray) -> tuple[LikelihoodRatioRule, np.ndarray]:
        """The rule that describes the groups that have members, and their relevance."""
        alive = np.unique(groups[groups >= 0])
        groups, k = np.where(groups >= 0, np.searchsorted(alive, groups), -1), len(alive)
        spread = spreads(table, groups, k)
        relevance = 1 - spread / self._totals
        selected = relevance >= self._min_relevance
        selected[np.arange(k), np.nanargmax(relevance, axis=1)] = True

        centres, deviations = np.zeros((2, *selected.shape))
        for group in range(k):
            numeric = selected[group] & ~table.encoding.categorical
            values = table.columns[np.ix_(numeric, groups == group)]
            centres[group, numeric] = medians(values)
            deviations[group, numeric] = _MAD_TO_SD * medians(np.abs(values - centres[group, numeric, None]))
        deviations = np.fmax(
            deviations, np.fmax(0.25 * np.sqrt(spread.clip(0)), 0.05 * np.sqrt(self._totals))
        )

        shares, starts = np.zeros((k, len(self._background))), slot_starts(table.encoding)
        for j in np.flatnonzero(table.encoding.categorical & selected.any(axis=0)):
            shares[:, starts[j] : starts[j + 1]] = level_shares(
                table.columns[j], starts[j + 1] - starts[j], groups, k
            )
        parts = selected, centres, deviations, self._ranges, shares, self._background, self._cut
        return LikelihoodRatioRule(np.arange(k), table.encoding, *parts), relevance


def _background(table: Table) -> np.ndarray:
    """For all rows: the share of each level, and the density in each bin of a histogram."""
    slots = []
    for column, n_levels in zip(table.columns, table.encoding.level_counts, strict=True):
        values = column[~np.isnan(column)]
        if n_levels:
            slots.append(np.bincount(values.astype(np.intp), minlength=n_levels) / len(values))
        else:
            counts = (
                np.bincount(histogram_bins(values, values.min(), values.max()), minlength=HISTOGRAM_BINS) + 1
            )
            slots.append(counts / counts.sum() * HISTOGRAM_BINS / np.ptp(values))
    return np.concatenate(slots)
