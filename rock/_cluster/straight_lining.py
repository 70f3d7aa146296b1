"""Straight-liners: people who give one answer to every scale, whatever it asks."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rock._base.wording import percent
from rock._data.items import Items

_FEWEST_ANSWERS = 8  # On fewer, people who mean it often give one answer throughout.
_FEWEST_ROWS = 5
_NEARLY_ALL = 0.75
_SPIKE = 3
_MOST_SHARE = 1 / 3


@dataclass(frozen=True)
class StraightLining:
    """The scales that are looked at, and the answers that mark a row if it gives no other on them."""

    columns: tuple[str, ...] = ()
    answers: tuple[str, ...] = ()

    @classmethod
    def of(cls, items: Items) -> Self:
        """Among the most questions that share one scale, in any number of batteries.

        A real floor or ceiling has many people just short of it, who differ in an answer or two.
        Straight-lining is a spike without them. Where a large part of everyone does it, it is the finding.
        """
        by_order: dict[tuple[str, ...], list[str]] = {}
        for attribute in items.vocabulary.described:
            if attribute.is_scale and len(attribute.order) > 2:
                by_order.setdefault(attribute.order, []).append(attribute.name)
        order, columns = max(by_order.items(), key=lambda pair: len(pair[1]), default=((), []))
        if len(columns) < _FEWEST_ANSWERS:
            return cls()
        shares = cls(tuple(columns), order)._shares(items)
        exactly, nearly = (shares == 1).sum(axis=0), ((shares >= _NEARLY_ALL) & (shares < 1)).sum(axis=0)
        spikes = exactly > _SPIKE * nearly
        if not _FEWEST_ROWS <= exactly[spikes].sum() <= _MOST_SHARE * len(items):
            return cls()
        return cls(tuple(columns), tuple(order[place] for place in np.flatnonzero(spikes)))

    def rows(self, items: Items) -> np.ndarray:
        """bool (rows,). A row's mark depends on that row alone."""
        return (self._shares(items) == 1).any(axis=1) if self.answers else np.zeros(len(items), bool)

    def notes(self, items: Items) -> list[str]:
        """That they were set aside, if any were."""
        if not (share := self.rows(items).mean()):
            return []
        return [
            f"Straight-liners, who give one answer to every question on the scale, are {percent(share)} of "
            "the rows. They shape no cluster, and are set aside as outliers."
        ]

    def _shares(self, items: Items) -> np.ndarray:
        """(rows, answers): each one's share of a row's answers, or 0 if those are too few to tell."""
        vocabulary, columns = items.vocabulary, set(self.columns)
        asked = np.array([name in columns for name in vocabulary.attributes], bool)[vocabulary.attribute_of]
        same = asked[:, None] & (vocabulary.values[:, None] == np.array(self.answers, object))
        given = (items.matrix @ asked.astype(np.int32))[:, None]
        return items.matrix @ same.astype(np.int32) / np.where(given < _FEWEST_ANSWERS, np.inf, given)
