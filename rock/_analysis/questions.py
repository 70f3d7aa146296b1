"""One question by every cluster and everyone: the lines of the profile table.

Every array of figures has a place for each cluster, then one for the outliers if there are any, and
last one for everyone. So a cluster's number indexes it, and `EVERYONE` too.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from string import ascii_uppercase
from typing import Literal

import numpy as np

from rock._analysis import significance
from rock._analysis.pooling import POOLED
from rock._base.wording import fixed, percent
from rock._data.schema import Attribute

EVERYONE = -1

Statistic = Literal["share", "top", "bottom", "net", "mean", "median", "sum", "index"]
"""`top` and `bottom` are the shares at the ends of a scale, and a `net` is that of some answers which say the
same more or less strongly. An index is 100 for everyone."""

SHARES = ("share", "top", "bottom", "net")
LETTERS = ascii_uppercase
"""Of the first groups, in tests between them."""


@dataclass(frozen=True, eq=False)
class Line:
    """One figure for every group.

    Attributes
    ----------
    label : an answer, or the name of a summary such as "Mean".
    figures : weighted; NaN where nobody answered. Shares run from 0 to 1.
    rows : the unweighted rows behind each figure: those who gave the answer, or those in the mean.
    contrast : the gap from everyone, on one footing for shading and ranking. It is the difference
        for shares, and half of it in standard deviations for means, which is as much at a share of 50%.
    detail : whether summary lines speak for this one, so that a short table can leave it out.
    p_values : against all other rows, NaN where no test was made; None if the line is not tested.
        In a `Profile` they are corrected for their number.
    places : the decimals to show, where they are fixed, as for money.
    counted : the people in a mean or median, or who bought a category, where they may not be its `rows`.
    answers : the values that a share counts.
    effective, variances : for tests between groups, their effective bases and, for a mean, their variances.
    is_year : whether it is written without a mark between thousands.
    """

    label: str
    statistic: Statistic
    figures: np.ndarray
    rows: np.ndarray
    contrast: np.ndarray
    detail: bool = False
    p_values: np.ndarray | None = None
    places: int | None = None
    counted: np.ndarray | None = None
    answers: tuple[str, ...] = ()
    effective: np.ndarray | None = None
    variances: np.ndarray | None = None
    is_year: bool = False

    @property
    def people(self) -> np.ndarray:
        return self.rows if self.counted is None else self.counted

    @property
    def is_share(self) -> bool:
        return self.statistic in SHARES

    @property
    def marks(self) -> np.ndarray:
        """1 where a group is significantly higher than the other rows, -1 where lower, else 0."""
        if self.p_values is None:
            return np.zeros(len(self.figures), int)
        signs = np.sign(np.nan_to_num(self.contrast))
        return np.where(self.p_values <= significance.LEVEL, signs, 0).astype(int)

    @cached_property
    def letters(self) -> list[str]:
        """For each group, the letters of those that are significantly lower."""
        found = [""] * len(self.figures)
        if self.effective is not None:
            part = slice(min(len(LETTERS), len(found) - 1))
            variances = None if self.variances is None else self.variances[part]
            higher = significance.higher_than(self.figures[part], self.effective[part], variances)
            for group, lower in np.argwhere(higher):
                found[group] += LETTERS[lower]
        return found

    @property
    def decimals(self) -> int:
        """For a figure that is no share: enough for three digits of the line's largest."""
        if self.places is not None:
            return self.places
        largest = np.fmax.reduce(np.abs(self.figures), initial=0)
        return min(max(2 - int(np.floor(np.log10(largest))), 0), 12) if 0 < largest < np.inf else 0

    def text(self, group: int) -> str:
        """A figure as every table and sentence writes it."""
        if np.isnan(figure := float(self.figures[group])):
            return "–"
        if self.is_share:
            return percent(figure, self.places)
        return fixed(figure, self.decimals).replace(",", "" if self.is_year else ",")

    def without(self, groups: np.ndarray) -> "Line":
        """With no figure for the groups that are marked."""
        if not np.count_nonzero(groups):
            return self
        figures, contrast = (np.where(groups, np.nan, each) for each in (self.figures, self.contrast))
        return replace(self, figures=figures, contrast=contrast)


@dataclass(frozen=True, eq=False)
class Question:
    """A column, or the items of baskets.

    Attributes
    ----------
    attribute : its name, kind, order and battery.
    title : its wording or name, which no other question shares.
    lines : summaries first. A scale has its mean, top, bottom and nets; a number its mean and median.
    bases : the unweighted rows that answered.
    held_back : whether it had no part in the clustering.
    separation : from 0 to 1, how well it alone tells the clusters apart.
    unlisted : how many rare values have no line.
    effective : Kish's effective bases, if they are known to differ from `bases`.
    """

    attribute: Attribute
    title: str
    lines: tuple[Line, ...]
    bases: np.ndarray
    held_back: bool = False
    separation: float = 0.0
    unlisted: int = 0
    effective: np.ndarray | None = None

    @property
    def is_small(self) -> np.ndarray:
        """bool (groups,): where the figures rest on too few to be relied on."""
        bases = self.bases if self.effective is None else self.effective
        return (self.bases > 0) & (bases.round(9) < significance.SMALL_BASE)

    @property
    def main_lines(self) -> list[Line]:
        return [line for line in self.lines if not line.detail]

    @property
    def told_lines(self) -> list[Line]:
        """The main lines but that of the pooled values, which says nothing of a cluster."""
        return [line for line in self.main_lines if line.label != POOLED]

    def line(self, statistic: Statistic) -> Line | None:
        """The first of that kind."""
        return next((line for line in self.lines if line.statistic == statistic), None)
