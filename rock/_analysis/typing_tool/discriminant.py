"""Stepwise linear discriminant analysis, with its result as whole points for each answer."""

from typing import NamedTuple

import numpy as np

from rock._analysis.typing_tool.questions import Questionnaire
from rock._base.errors import RockError

_CANDIDATES = 150
_MOST_DUMMIES = 20
_RIDGE = 0.02  # An answer that settles a cluster has no variance within it.
# Whole points add up exactly, so a spreadsheet and the library cannot differ by rounding.
_POINTS_PER_NAT = 100
_NEVER = -1000.0  # In nats, for a cluster that has no row to learn from.


class Points(NamedTuple):
    """`start` is int (clusters,), and each of `by_question` int (answers, clusters)."""

    start: np.ndarray
    by_question: list[np.ndarray]


class Discriminant:
    """`order` has up to `most` questions, each the one that adds most to those before it."""

    def __init__(
        self,
        questionnaire: Questionnaire,
        rows: np.ndarray,
        labels: np.ndarray,
        weights: np.ndarray,
        n_clusters: int,
        most: int,
    ) -> None:
        self.questionnaire = questionnaire
        shares = weights / weights.sum()
        self._priors = np.bincount(labels, shares, n_clusters)
        self._codings, self._spans, features = {}, {}, list[np.ndarray]()
        for number in _candidates(questionnaire, rows, labels, shares, n_clusters):
            codes, start = questionnaire.codes(number, rows), sum(map(len, features))
            coding = self._codings[number] = _coding(questionnaire.scores(number), codes, shares)
            self._spans[number] = np.arange(start, start + coding.shape[1])
            features.append(coding.T.astype(np.float32)[:, codes] * (codes >= 0))
        scaled = np.concatenate(features) * np.sqrt(shares, dtype=np.float32)
        self._scatter = (scaled @ scaled.T).astype(float)
        self._sums = scaled @ (np.eye(n_clusters)[labels] * np.sqrt(shares)[:, None])
        self._noise = float(shares @ shares)
        self.order = self._forward_selection(most)

    def points(self, n_questions: int) -> Points:
        chosen = self.order[:n_questions]
        used = np.concatenate([self._spans[number] for number in chosen])
        means = self._sums[used] / self._priors.clip(1e-12)
        within = self._scatter[np.ix_(used, used)] - means @ self._sums[used].T
        slopes = np.linalg.solve(within + (_RIDGE + len(used) * self._noise) * np.eye(len(used)), means)
        start = np.log(self._priors, out=np.full(len(self._priors), _NEVER), where=self._priors > 0)
        parts = np.split(slopes, np.cumsum([len(self._spans[number]) for number in chosen])[:-1])
        tables = [_whole(self._codings[number] @ part) for number, part in zip(chosen, parts, strict=True)]
        return Points(_whole(start - (means * slopes).sum(axis=0) / 2), tables)

    def _forward_selection(self, most: int) -> list[int]:
        """By the variance of the cluster indicators that a question explains, less what chance would."""
        scatter, sums = self._scatter + _RIDGE * np.eye(len(self._scatter)), self._sums.copy()
        unexplained, left, order = 1 - self._priors @ self._priors, dict(self._spans), list[int]()

        def explained(span: np.ndarray) -> float:
            return float((sums[span] * np.linalg.solve(scatter[np.ix_(span, span)], sums[span])).sum())

        while left and len(order) < most:
            chance = unexplained * self._noise
            order.append(max(left, key=lambda number: explained(left[number]) - chance * len(left[number])))
            span = left.pop(order[-1])
            unexplained -= explained(span)
            regression = np.linalg.solve(scatter[np.ix_(span, span)], scatter[span]).T
            sums, scatter = sums - regression @ sums[span], scatter - regression @ scatter[span]
        return order


def _candidates(
    questionnaire: Questionnaire, rows: np.ndarray, labels: np.ndarray, shares: np.ndarray, n_clusters: int
) -> list[int]:
    """Of very many questions, those that tell the most on their own."""
    held, sizes = questionnaire.items.take(rows).sums_by(labels, n_clusters, shares)
    overall = held.sum(axis=0)
    between = held.power(2).sum(axis=0) - 2 * overall * (sizes @ held) + overall**2 * (sizes @ sizes)
    gains = np.bincount(questionnaire.owner + 1, between / (overall * (1 - overall)).clip(1e-9))[1:]
    if not len(gains):
        raise RockError(
            "No column can be asked: its answers are too many for a list, too rare, or personal. "
            "Merge some, or bin them."
        )
    return np.sort(np.argsort(-gains, kind="stable")[:_CANDIDATES]).tolist()


def _coding(scores: np.ndarray, codes: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """(answers, features), standardised among those who answered, so that no answer scores 0.

    A scale gets its score and the square of that; a common answer off any scale gets an indicator.
    """
    answered = np.bincount(codes + 1, shares, len(scores) + 1)[1:]
    answered = answered / (answered.sum() or 1)
    ordered = ~np.isnan(scores)
    centred = (
        np.where(ordered, scores - np.mean(scores[ordered]), 0) if ordered.any() else np.zeros(len(scores))
    )
    others = np.flatnonzero(~ordered)
    dummies = np.eye(len(scores))[:, others[np.argsort(-answered[others], kind="stable")[:_MOST_DUMMIES]]]
    coding = np.column_stack([centred, centred**2, dummies])
    coding -= answered @ coding
    spread = np.sqrt(answered @ coding**2)
    return coding[:, spread > 1e-9] / spread[spread > 1e-9]


def _whole(nats: np.ndarray) -> np.ndarray:
    return np.rint(nats * _POINTS_PER_NAT).astype(np.int64)
