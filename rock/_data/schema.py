"""What is known of each attribute besides its values: its kind, order, wording and missing codes."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from rock._data.spelling import plain_number

Level = Literal["category", "scale", "number", "set"]
"""A row holds one unordered value, one of some ordered values, a number, or any number of values."""


@dataclass(frozen=True)
class Attribute:
    """One question, column or kind of item.

    Attributes
    ----------
    name : what files, options and models call it.
    wording : the question as it was asked, if the file has it.
    order : a scale's values, or a number's bins, lowest first. Any other value, such as
        "don't know", is off the scale.
    missing_codes : the values that stand for no answer in this attribute alone.
    battery : a name that it shares with the other questions on the same scale.
    is_share : whether it is a number that is part of one whole with the other shares, as in shares of
        spend. A point of one then counts as much as a point of any other.
    listed : a category's values as the file lists them. Tables follow that, but it makes no scale.
    codes : the number that the file gives to each value of `order`, if it gives one to all.
    undirected : whether it is unknown which end of `order` is the top.
    importance : its column weight. At 2 it has the say of two in forming the clusters.
    """

    name: str
    kind: Level = "category"
    wording: str = ""
    order: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()
    battery: str = ""
    is_share: bool = False
    listed: tuple[str, ...] = ()
    codes: tuple[str, ...] = ()
    undirected: bool = False
    importance: float = 1.0

    @property
    def title(self) -> str:
        """What a person reads."""
        return self.wording or self.name

    @property
    def is_scale(self) -> bool:
        """It is profiled by its mean and by the shares at its ends."""
        return self.kind == "scale" and bool(self.order)

    @property
    def is_number(self) -> bool:
        """It is profiled by the mean and median of the rows' own numbers. Its values are bins."""
        return self.kind == "number"

    @property
    def is_set(self) -> bool:
        """Each value is a yes or no of its own, so shares need not add up and the commonest come first."""
        return self.kind == "set"

    @cached_property
    def scores(self) -> dict[str, float]:
        """For clustering: each ordered value itself on a scale of rising numbers, else its place from 1."""
        numbers = [plain_number(value) for value in self.order]
        if not all(map(math.isfinite, numbers)) or numbers != sorted(set(numbers)):
            numbers = [float(place) for place in range(1, len(self.order) + 1)]
        return dict(zip(self.order, numbers, strict=True))

    @cached_property
    def points(self) -> dict[str, float]:
        """For means: each ordered value's own number or code, if those rise or fall; else its place."""
        for texts in (self.order, self.codes):
            numbers = [plain_number(text) for text in texts]
            rising = sorted(set(filter(math.isfinite, numbers)))
            if len(rising) == len(self.order) and numbers in (rising, rising[::-1]):
                return dict(zip(self.order, numbers, strict=True))
        return self.scores


Schema = Mapping[str, Attribute]
"""Attributes by name, in the order of the file."""
