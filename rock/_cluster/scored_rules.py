"""Rules that read scales and numbers as scores, and all other values as items."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rock._cluster.factors import Covariance
from rock._cluster.gaussian import feature_count, likelihoods
from rock._cluster.rules import CentroidRule, LikelihoodRule, Scorer, masses
from rock._cluster.scores import Scoring
from rock._data.items import Items


@dataclass(frozen=True, eq=False)
class _WithScores(LikelihoodRule):
    """The most likely cluster. A row whose only answers are off their scales is an outlier.

    So is a straight-liner.
    """

    scoring: Scoring

    @abstractmethod
    def _likelihoods(self) -> Callable[[np.ndarray], np.ndarray]:
        """From scores to (rows, groups). Not by a matrix product, whose rounding depends on other rows."""

    def _scorer(self, points: Items) -> Scorer:
        of_items, values_of = super()._scorer(points), self.scoring.scorer(points)
        unordered = (~self.scoring.covers(points.vocabulary)) & (
            self.vocabulary.positions_of(points.vocabulary) >= 0
        )
        goes_by_items, straight = points.sizes == 0, self.scoring.straight_lining.rows(points)
        if unordered.any():
            goes_by_items |= points.matrix @ unordered.astype(np.int32) > 0
        of_values = self._likelihoods()

        def score(block: slice) -> np.ndarray:
            scores = of_items(block)
            for part in self.scoring.in_blocks(block):
                values, own = values_of(part), scores[part.start - block.start : part.stop - block.start]
                own += of_values(values)
                own[straight[part] | (~goes_by_items[part] & np.isnan(values).all(axis=1))] = -np.inf
            return scores

        return score


@dataclass(frozen=True, eq=False)
class FactorRule(_WithScores):
    """Scores share one covariance. A row is judged on the part of it that its own answers span."""

    means: np.ndarray
    loadings: np.ndarray
    uniquenesses: np.ndarray

    def _likelihoods(self) -> Callable[[np.ndarray], np.ndarray]:
        return self._of_values

    def _of_values(self, values: np.ndarray) -> np.ndarray:
        known = ~np.isnan(values)
        _, firsts, patterns = np.unique(np.packbits(known, axis=1), True, True, axis=0)
        slopes = Covariance(self.loadings, self.uniquenesses).solve(self.means, known[firsts])
        constants = -0.5 * (slopes * self.means).sum(axis=1)
        return np.einsum("rs,rsg->rg", np.nan_to_num(values), slopes[patterns]) + constants[patterns]

    def check(self) -> None:
        super().check()
        if not (self.uniquenesses > 0).all():
            raise ValueError("a variance is not positive")


@dataclass(frozen=True, eq=False)
class ScoredLikelihoodRule(_WithScores):
    """Scores are independent within a cluster."""

    coefficients: np.ndarray

    def _likelihoods(self) -> Callable[[np.ndarray], np.ndarray]:
        return likelihoods(self.scoring, self.coefficients)

    def check(self) -> None:
        super().check()
        if len(self.coefficients) != feature_count(self.scoring):
            raise ValueError("the coefficients do not match the scales")


@dataclass(frozen=True, eq=False)
class ScoredCentroidRule(CentroidRule):
    """The nearest centroid of standardised scores and 0/1 items. A missing score is the mean."""

    scoring: Scoring
    centres: np.ndarray

    @classmethod
    def of_scored(cls, items: Items, labels: np.ndarray, scoring: Scoring) -> Self:
        plain, weights = CentroidRule.of_clusters(items, labels), masses(items)
        members = (labels[:, None] == plain.numbers) * (1 if weights is None else weights[:, None])
        scored = scoring.covers(plain.vocabulary)[:, None]
        centres = np.nan_to_num(scoring.values(items)).T @ members / members.sum(axis=0)
        say = np.where(scored, 0, plain.vocabulary.importance[:, None])
        offsets = -(say * (plain.weights / 2) ** 2).sum(axis=0) - (centres**2).sum(axis=0)
        # A weight of 1 keeps a score at the row's size less its squared distance.
        return cls(
            plain.numbers,
            plain.vocabulary,
            np.where(scored, 1, say * plain.weights),
            offsets,
            scoring,
            centres,
        )

    def refitted(self, points: Items, labels: np.ndarray) -> Self:
        return self.of_scored(points, labels, self.scoring)

    def _scorer(self, points: Items) -> Scorer:
        of_items, values_of = super()._scorer(points), self.scoring.scorer(points)

        def score(block: slice) -> np.ndarray:
            values = np.nan_to_num(values_of(block))
            nearness = 2 * np.einsum("rs,sg->rg", values, self.centres) - (values**2).sum(axis=1)[:, None]
            return of_items(block) + nearness

        return score
