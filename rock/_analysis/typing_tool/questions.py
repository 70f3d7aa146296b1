"""The questions that a typing tool may ask, and how an answer as typed is recognised."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa

from rock._analysis.pooling import People, private_items
from rock._data.counts import FEWEST_PEOPLE
from rock._data.dataset import Dataset
from rock._data.encoding import as_text
from rock._data.items import BASKET, incidence
from rock._data.kinds import Numeric, TickBox
from rock._data.lexicon import TEXT
from rock._data.spelling import folded, is_non_answer
from rock._data.values import values_in

UNANSWERED, UNKNOWN = -1, -2
ANY_OTHER = "(any other answer)"

PLACES = 12
"""A number that was multiplied or divided by 100 is rounded to these, or 27% would lie above 27."""

_YES_OR_NO = ("No", "Yes")
_TICKS = {"0": 0, "1": 1, "false": 0, "true": 1, "x": 1}
_MOST_ANSWERS = 200  # More would not fit a drop-down list.


@dataclass(frozen=True)
class ToolQuestion:
    """An answer's code is its position in `answers`.

    Attributes
    ----------
    spellings : the codes of other texts that the file has for an answer, or for none.
    edges : for a number, the upper edge of each bin but the last. The bins are the first answers.
    pools : whether the last answer stands for the rare ones, and so for any that is not listed.
    decimal : the study's decimal mark, which settles the likes of ``1,234``.
    in_per_cent : whether the study's numbers have per cent signs.
    blank : the code of an empty cell, which for a tick box is a no.
    """

    name: str
    wording: str
    answers: tuple[str, ...]
    spellings: Mapping[str, int] = field(default_factory=dict)
    edges: tuple[float, ...] | None = None
    pools: bool = False
    decimal: str = "."
    in_per_cent: bool = False
    blank: int = UNANSWERED

    @property
    def unlisted(self) -> int:
        """The code of an answer that is not recognised."""
        return len(self.answers) - 1 if self.pools else UNKNOWN

    @property
    def holds_fractions(self) -> bool:
        """If so, 62% is 0.62, as where the study came from a spreadsheet. Otherwise it is 62."""
        return not self.in_per_cent and all(abs(edge) <= 1 for edge in self.edges or ())

    @cached_property
    def minds_case(self) -> bool:
        """Case and spaces are ignored, unless they tell two answers apart."""
        texts = [*enumerate(self.answers), *((code, text) for text, code in self.spellings.items())]
        return len({(code, _folded(text)) for code, text in texts}) > len(
            {_folded(text) for _, text in texts}
        )

    @cached_property
    def accepted(self) -> dict[str, int]:
        """Every text that is recognised, once, with the answers first."""
        found: dict[str, tuple[str, int]] = {}
        for text, code in [
            *zip(self.answers, range(len(self.answers)), strict=True),
            *self.spellings.items(),
        ]:
            found.setdefault(self._key(text), (text, code))
        return dict(found.values())

    def codes(self, cells: pd.Series) -> np.ndarray:
        known = {self._key(text): code for text, code in self.accepted.items()}

        places, distinct = pd.factorize(cells)
        texts = [as_text(value) for value in distinct]
        numbers = _numbers(texts, self.decimal).tolist()

        def code(value: object, text: str, number: float) -> int:
            if not _folded(text):
                return self.blank
            if self.edges is None or np.isnan(number):
                return known.get(self._key(text), self.unlisted)
            if not isinstance(value, str):
                number = float(text)  # Its point is a decimal point, whatever the study's mark.
            elif "%" in text and self.holds_fractions:
                number = round(number / 100, PLACES)
            return known.get(_plain(number), int(np.searchsorted(self.edges, number)))

        return np.array([*map(code, distinct, texts, numbers), self.blank])[places]

    def _key(self, text: str) -> str:
        return text if self.minds_case else _folded(text)


class Questionnaire:
    """A column is one question, and an item of a basket or multi-select is a yes-or-no question.

    Attributes
    ----------
    owner : for each item, the number of its question; -1 if it is rare, personal, or one of too many.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.items, self._dataset = dataset.items, dataset
        self._kinds = {name: plan.kind for name, plan in dataset.plans.items()}
        self._by_item = dataset.items.matrix.tocsc()
        vocabulary = dataset.items.vocabulary
        self._ticked = ~vocabulary.exclusive[vocabulary.attribute_of]
        order = vocabulary.display_order
        starts = self._ticked[order] | (np.diff(vocabulary.attribute_of[order], prepend=-1) != 0)
        groups = np.split(order, np.flatnonzero(starts)[1:])
        private = private_items(dataset)
        boxes = {name for name, kind in self._kinds.items() if isinstance(kind, TickBox) and kind.tick}
        for group in groups:  # A box has no other answer to pool a rare one with.
            private[group] |= vocabulary.item_attributes[group[0]] in boxes and private[group].any()
        parts = [(group[~private[group]], group[private[group]]) for group in groups]
        parts = [(told, rare) for told, rare in parts if 0 < len(told) <= _MOST_ANSWERS]
        self._members, self._pooled = [told for told, _ in parts], [rare for _, rare in parts]
        self.owner = np.full(len(vocabulary), -1)
        for number, members in enumerate(self._members):
            self.owner[members] = number

    def scores(self, number: int) -> np.ndarray:
        """Each answer's place on the question's scale, or NaN."""
        members = self._members[number]
        if self._ticked[members[0]]:
            return np.arange(2.0)
        return np.append(self.items.vocabulary.scores[members], [np.nan][: len(self._pooled[number])])

    def codes(self, number: int, rows: np.ndarray | slice) -> np.ndarray:
        members, holders = self._members[number], self._by_item
        ticked = self._ticked[members[0]]
        codes = np.full(len(self.items), 0 if ticked else UNANSWERED, np.int16)
        for code, item in enumerate([*members, *self._pooled[number]]):
            own = holders.indices[holders.indptr[item] : holders.indptr[item + 1]]
            codes[own] = 1 if ticked else min(code, len(members))
        return codes[rows]

    def question(self, number: int) -> ToolQuestion:
        members, vocabulary = self._members[number], self.items.vocabulary
        attribute = vocabulary.described[vocabulary.attribute_of[members[0]]]
        if self._ticked[members[0]]:
            value = vocabulary.values[members[0]]
            wording = f"Has {value}" if attribute.name == BASKET else f"{attribute.title}: {value}"
            return ToolQuestion(vocabulary.labels[members[0]], wording, _YES_OR_NO, _TICKS)
        pools, name = bool(len(self._pooled[number])), attribute.name
        answers = (*vocabulary.values[members], *([ANY_OTHER] if pools else []))
        decimal, typed = self._dataset.settings.decimal or ".", self._typed(number, name)
        plain, kind = (
            ToolQuestion(name, attribute.title, answers, pools=pools, decimal=decimal),
            self._kinds.get(name),
        )
        if isinstance(kind, TickBox) and kind.tick and answers == ("0", "1"):
            spellings = _TICKS | {kind.tick: 1} | self._told(typed, plain)
            blank = 0 if kind.blank_can_be_no else UNANSWERED
            return replace(plain, answers=_YES_OR_NO, spellings=spellings, blank=blank)
        if isinstance(kind, Numeric):
            return self._of_number(plain, kind, typed)
        spellings = self._told(typed, plain)
        return replace(plain, spellings=_as_spreadsheets_store(plain, spellings) | spellings)

    def _of_number(self, plain: ToolQuestion, kind: Numeric, typed: pd.DataFrame) -> ToolQuestion:
        values = values_in(pa.array(typed.index.tolist(), TEXT), (), plain.decimal)
        numbers = values.spread(kind.numbers(values), np.nan)
        if not np.array_equal(kind.numbers(values), values.numbers, equal_nan=True):
            # A spreadsheet's formulas know only plain numbers, so any other quantity is picked by its bin.
            return replace(plain, spellings=self._told(typed, plain))
        # A bin that no row fills joins the next.
        bins = kind.attribute(plain.name).order
        uppers = [edge for own, edge in zip(bins, kind.edges, strict=False) if own in plain.answers]
        edges = tuple(uppers if bins[-1] in plain.answers else uppers[:-1])
        in_per_cent = any("%" in text for text in typed.index[~np.isnan(numbers)])
        plain = replace(plain, edges=edges, in_per_cent=in_per_cent)
        typed.index = pd.Index(
            [text if np.isnan(own) else _plain(own) for text, own in zip(typed.index, numbers, strict=True)]
        )
        is_other = typed["code"].to_numpy() != np.searchsorted(edges, numbers)
        return replace(plain, spellings=self._told(typed[is_other | np.isnan(numbers)], plain))

    @cached_property
    def _people(self) -> People:
        return People.of(self._dataset)

    def _typed(self, number: int, name: str) -> pd.DataFrame:
        """For each text of the column, the code that the reader gave it and how many people typed it."""
        original = self._dataset.original
        if self._dataset.filters:
            original = original[self._dataset.row_of_line >= 0]
        if name not in original or len(original) != len(self.items):
            return pd.DataFrame({"code": [], "people": []}, pd.Index([], dtype="str"))
        places, texts = pd.factorize(original[name].fillna(""))
        people = self._people.in_all(incidence(np.arange(len(places)), places, (len(places), len(texts))))
        firsts = np.unique(places, return_index=True)[1]
        return pd.DataFrame({"code": self.codes(number, firsts), "people": people}, texts)

    def _told(self, typed: pd.DataFrame, question: ToolQuestion) -> dict[str, int]:
        """So that pasted rows are read alike. A rare text that was renamed or blanked is not told."""
        public = {*map(folded, (*question.answers, *self._dataset.missing_markers))}
        texts = typed.index.tolist()
        is_public = np.array([folded(text) in public or is_non_answer(text) for text in texts], bool)
        is_told = (
            is_public | (typed["people"] >= FEWEST_PEOPLE) | ~np.isnan(_numbers(texts, question.decimal))
        )
        codes = typed["code"][is_told & (typed["code"] != question.unlisted)]
        return {str(text): int(code) for text, code in codes.items() if _folded(str(text))}


def _as_spreadsheets_store(question: ToolQuestion, spellings: Mapping[str, int]) -> dict[str, int]:
    """A pasted answer such as ``10%`` or ``$5`` arrives as a bare number. Not where two could be meant."""
    codes = {text: code for code, text in enumerate(question.answers)} | dict(spellings)
    meant: dict[str, set[int]] = defaultdict(set)
    for (text, code), number in zip(codes.items(), _numbers(list(codes), question.decimal), strict=True):
        for stored in () if np.isnan(number) else (number, number / 100)[: 1 + ("%" in text)]:
            meant[_plain(stored)].add(code)
    return {text: min(own) for text, own in meant.items() if len(own) == 1}


def _numbers(texts: list[str], decimal: str) -> np.ndarray:
    """As the reader takes them, or NaN."""
    values = values_in(pa.array(texts, TEXT), (), decimal)
    return values.spread(values.numbers, np.nan)


def _plain(number: float) -> str:
    return f"{number:.15g}"


def _folded(text: str) -> str:
    """As a spreadsheet's LOWER and TRIM have it."""
    return " ".join(filter(None, text.lower().split(" ")))
