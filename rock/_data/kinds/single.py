"""The kinds whose cells hold one thing: a category, a step of a scale, a tick or a number."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
import pyarrow.compute as pc

from rock._data.bins import bin_names, binned, find_edges
from rock._data.kinds.base import Cells, Declared, Encoded, Exported, Kind, Labels, Measure, Pairs, Summary
from rock._data.schema import Attribute
from rock._data.spelling import folded, is_non_answer, numbering, respelled
from rock._data.values import Coded, Values, coded, values_in

UNTICKED = MISSING, EMPTY, BESIDE_TICKS, CODED = ("missing", "empty", "beside ticks", "coded")
WORDS_FOR_NO = frozenset({"false", "f", "no", "n", "-", "unchecked", "falsch", "faux", "falso", "onwaar"})

_MOST_LABELS = 200
_NUMBER = re.compile(r"[-+]?\d+(\.\d+)?")
_AMOUNT = re.compile(r"\d+ [a-z]")


@dataclass(frozen=True, kw_only=True)
class Nominal(Kind, role="category"):
    """One of some values that have no order.

    Attributes
    ----------
    spellings : the spelling that each value is merged into. With None, nothing is merged.
    keep_case : whether ``Aa`` and ``aa`` are different values.
    rename : a new name for some values. Those that get the same name are merged.
    """

    measure: ClassVar[Measure] = "nominal"

    spellings: tuple[str, ...] | None = None
    keep_case: bool = False
    rename: Pairs = ()

    def encode(self, cells: Cells) -> Encoded:
        values, merges = self._answers(cells)
        single = {cells.name: self.renamed(values)}
        return Encoded(Summary.of(single[cells.name], self.steps), single, single, merges=merges)

    def attribute(self, name: str) -> Attribute:
        listed = tuple(dict.fromkeys(self.new_names(label for _, label in self.codes)))
        return Attribute(name, missing_codes=self.missing or (), listed=listed)

    def exported(self, typed: Values, markers: Collection[str]) -> Exported:
        """Answers are named as in the profile. Others follow a scale's points; missing ones are below 0."""
        if (numbers := super().exported(typed, markers)) or len(typed.distinct) > _MOST_LABELS:
            return numbers
        is_missing = self._are_missing(typed, markers)
        spelled, _ = self.spelled(coded(typed.texts))
        names = self.new_names(spelled.texts[code] for code in spelled.codes)
        texts = np.where(is_missing, np.array(typed.texts, object), np.array(names, object))
        points, missing = self._points(), sorted(set(texts[is_missing]))
        lowest, highest = min([0, *points.values()]), max([0, *points.values()])
        others = sorted(set(texts[~is_missing]).difference(points))
        codes = points | {text: highest + place for place, text in enumerate(others, 1)}
        blanks = {text: lowest - place for place, text in enumerate(missing, 1)}
        own = [(blanks if blank else codes)[text] for text, blank in zip(texts, is_missing, strict=True)]
        labels = {code: text for text, code in (*codes.items(), *blanks.items())}
        return Labels(
            typed.spread(np.array(own, float), np.nan), labels, tuple(blanks.values()), self.measure
        )

    def spelled(self, values: Coded) -> tuple[Coded, Pairs]:
        """In their usual spellings, and which were merged into which."""
        if self.spellings is None:
            return values, ()
        texts = respelled(values.texts, self.spellings, self.keep_case, on_a_scale=bool(self.steps))
        pairs = zip(values.texts, texts, strict=True)
        merges = tuple((old, new) for old, new in pairs if old != new and old.split() != new.split())
        return values.renamed(texts), merges

    def renamed(self, values: Coded) -> Coded:
        return values.renamed(self.new_names(values.texts)) if self.rename else values

    def new_names(self, texts: Iterable[str]) -> list[str]:
        """An exact spelling wins over one in another case."""
        if not self.rename:
            return list(texts)
        exact = dict(self.rename)
        loose = {} if self.keep_case else {folded(old): new for old, new in exact.items()}
        return [exact.get(text) or loose.get(folded(text), text) for text in texts]

    def _answers(self, cells: Cells) -> tuple[Coded, Pairs]:
        """Before any is renamed."""
        return self.spelled(cells.values)

    def _points(self) -> dict[str, int]:
        """The exported codes that are fixed beforehand."""
        return {}


@dataclass(frozen=True, kw_only=True)
class Product(Nominal):
    """In order lines, the column whose values are the items of baskets."""

    role: ClassVar[str] = "item"


@dataclass(frozen=True, kw_only=True)
class Ordinal(Nominal):
    """A category with an `order`, lowest first. Any other value is off the scale.

    The order is in the file's own words, so that it outlasts a change of names.
    """

    measure: ClassVar[Measure] = "ordinal"

    order: tuple[str, ...] = ()
    undirected: bool = False

    @cached_property
    def steps(self) -> tuple[str, ...]:
        answers = (step for step in self.order if step not in (self.missing or ()))
        return tuple(dict.fromkeys(self.new_names(answers)))

    def attribute(self, name: str) -> Attribute:
        plain = super().attribute(name)
        if not self.steps:
            return plain
        return replace(
            plain, kind="scale", order=self.steps, codes=self._step_codes(), undirected=self.undirected
        )

    def _points(self) -> dict[str, int]:
        """The scale's own whole numbers, so that its means are those of the profile. Or else its places."""
        points = self.attribute("").points
        is_whole = all(point % 1 == 0 for point in points.values())
        return {step: int(points[step]) if is_whole else place for place, step in enumerate(self.steps, 1)}

    def _step_codes(self) -> tuple[str, ...]:
        """The file's number for each step, or none. What ``0 - Not at all`` says goes before its code."""
        named = zip(self.order, self.new_names(self.order), strict=True)
        steps = [step for step, name in named if name in self.steps]
        if len(steps) != len(self.steps):  # Steps were merged, and have no number of their own.
            return ()
        if all(map(_NUMBER.fullmatch, steps)):
            return tuple(steps)
        stored = {folded(label): code for code, label in self.codes if _NUMBER.fullmatch(code)}
        written = [step if _NUMBER.fullmatch(step) else _numbered(step) for step in steps]
        if _are_amounts(steps, written):
            written = [step if _NUMBER.fullmatch(step) else "" for step in steps]
        own = [stored.get(folded(step)) or number for step, number in zip(steps, written, strict=True)]
        return next((tuple(codes) for codes in (written, own, _continued(written)) if all(codes)), ())


@dataclass(frozen=True, kw_only=True)
class TickBox(Ordinal):
    """A box, read as 1 and 0. Those have an order only if the user gives them one.

    Attributes
    ----------
    tick : the text that ticks it.
    unticked : which cells are 0, besides those that say so: all that are ``missing``, only the ``empty``
        ones, those ``beside ticks`` in its battery, or none, as a no is ``coded``.
    """

    measure: ClassVar[Measure] = "nominal"

    tick: str | None = None
    unticked: str = CODED

    @property
    def blank_can_be_no(self) -> bool:
        return self.unticked != CODED

    def is_ticked(self, values: Values) -> np.ndarray:
        """bool (distinct,). A later file may have 1 and 0 for the same box."""
        if self.tick is None:
            return ticked(values)
        return values.among([self.tick]) | (ticked(values) & ~(values.numbers < 0))

    def ticked_lines(self, values: Values) -> np.ndarray:
        return values.spread(self.is_ticked(values), False)

    def attribute(self, name: str) -> Attribute:
        return replace(super().attribute(name), listed=())

    def _answers(self, cells: Cells) -> tuple[Coded, Pairs]:
        codes = cells.values.spread(self.is_ticked(cells.values).astype(np.int32), -1)
        if self.blank_can_be_no:
            is_no = codes < 0
            if self.unticked != MISSING:
                is_no &= cells.are_empty() if self.unticked == EMPTY else cells.tick_any()
            codes[is_no] = 0
        return Coded(codes, coded(["0", "1"]).distinct), ()


@dataclass(frozen=True, kw_only=True)
class Item(TickBox, role="item"):
    """A box of which only the tick counts: the column is one item of a basket."""

    def encode(self, cells: Cells) -> Encoded:
        holders = np.flatnonzero(self.ticked_lines(cells.values))
        return Encoded(Summary.of(cells.values), {cells.name: cells.values}, holders=holders)


@dataclass(frozen=True, kw_only=True)
class Numeric(Kind, role="number"):
    """A quantity. Its items are bins, each of which includes its upper edge of `edges`.

    A cell that is no number, such as ``refused``, keeps its text as a value. A number may be followed by the
    `unit`. A subclass for another way to write quantities needs only `numbers`.
    """

    edges: tuple[float, ...] = ()
    unit: str = ""

    def numbers(self, values: Values) -> np.ndarray:
        """float (distinct,): each value's number, or NaN."""
        if not self.unit:
            return values.numbers
        bare = pc.replace_substring_regex(values.distinct, f"(?i){re.escape(self.unit)}$", "")
        own = values_in(bare, (), values.decimal)
        return own.spread(own.numbers, np.nan)

    def with_bins(self, values: Values, bins: int, binning: str) -> Self:
        """With the edges that suit these parsed values."""
        return replace(self, edges=find_edges(values, bins, binning, self.numbers(values)))

    def parse(self, values: Values, markers: Collection[str], declared: Declared | None = None) -> Values:
        return self.as_codes(super().parse(values, markers, declared))

    def as_codes(self, values: Values) -> Values:
        """Where a label stands for a quantity, as ``89 or older`` does, the number is its code."""
        codes = {label: code for code, label in self.codes if not is_non_answer(label)}
        return values.rewritten([codes.get(text, text) for text in values.texts]) if codes else values

    def encode(self, cells: Cells) -> Encoded:
        values, distinct = cells.values, self.numbers(cells.values)
        bins, numbers = binned(values, distinct, self.edges), values.spread(distinct, np.nan)
        summary = Summary(len(values.distinct), len(values) - values.filled, bins.in_order(bins.texts))
        return Encoded(summary, {cells.name: numbers}, {cells.name: bins}, numbers=numbers)

    def attribute(self, name: str) -> Attribute:
        return Attribute(name, "number", order=tuple(bin_names(self.edges)), missing_codes=self.missing or ())

    def exported(self, typed: Values, markers: Collection[str]) -> Exported:
        typed = self.as_codes(typed)
        return self._as_numbers(typed, self.numbers(typed), self._are_missing(typed, markers))


def ticked(values: Values) -> np.ndarray:
    """For each distinct value: anything but a zero or a word for no, so counts are ticks too."""
    is_no = np.array([text.casefold() in WORDS_FOR_NO for text in values.texts], bool)
    return (values.numbers != 0) & ~is_no


def _continued(numbers: Sequence[str]) -> list[str]:
    """Ends that have only words, as around 1 to 9, go on where the numbers between them stop."""
    known = {place: float(number) for place, number in enumerate(numbers) if number}
    for step in (1, -1) if len(known) > 1 else ():
        if len(starts := {number - step * place for place, number in known.items()}) == 1:
            return [f"{min(starts) + step * place:g}" for place in range(len(numbers))]
    return [""]


def _are_amounts(steps: Sequence[str], numbers: Sequence[str]) -> bool:
    """Whether the numbers belong to the words, as in ``1 week``, ``2 months`` and ``5 years or more``."""
    known = sorted(float(number) for number in numbers if number)
    runs_on = not known or known[-1] - known[0] <= len(steps)
    return not runs_on and any(_AMOUNT.match(step) for step in steps)


def _numbered(step: str) -> str:
    return "" if (number := numbering(step)) is None else str(number)
