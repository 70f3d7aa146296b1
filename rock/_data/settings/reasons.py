"""Why the reader gave a column its role: a code for programs, and its words for people."""

from enum import StrEnum, auto


class Reason(StrEnum):
    """Saved settings hold these values, so they must not change."""

    ID = auto()
    TIMESTAMP = auto()
    SERIAL_DATE = auto()
    CONSTANT = auto()
    EMPTY = auto()
    UNIQUE_VALUES = auto()
    PARADATA = auto()
    DURATION = auto()
    RECODE = auto()
    CODES = auto()
    ALSO_AS_TICKS = auto()
    ALSO_WHOLE = auto()
    NOT_SAVED = auto()

    NAMES = auto()
    EMAIL = auto()
    TELEPHONE = auto()
    POSTAL = auto()
    FREE_TEXT = auto()
    OF_A_PERSON = auto()

    SEQUENCE = auto()
    SEVERAL_ANSWERS = auto()
    PARTLY_TEXT = auto()
    WITH_UNIT = auto()
    POOLED = auto()

    WEIGHT_NAME = auto()
    WEIGHT_SHAPE = auto()
    POSSIBLE_WEIGHT = auto()
    WEIGHT_WITH_GAPS = auto()
    SPARE_WEIGHT = auto()

    DECLARED_WEIGHT = auto()
    DECLARED_CLASS = auto()
    DECLARED_OTHER = auto()
    LABELLED = auto()
    LIST = auto()
    NESTED = auto()
    INDEX = auto()

    ITEM_COUNT = auto()
    NO_TICKS = auto()
    NO_PRICES = auto()
    STEP_NAMES = auto()
    NOT_OF_ORDER = auto()
    NOT_OF_SALE = auto()
    NETTING = auto()


UNINFORMATIVE = (Reason.ID, Reason.CONSTANT, Reason.EMPTY, Reason.NAMES, Reason.EMAIL, Reason.TELEPHONE)
"""Columns left out for these reasons could not make any rows more alike than others."""

_WORDS: dict[str, str] = {
    Reason.ID: "an id or name",
    Reason.TIMESTAMP: "a date or time",
    Reason.SERIAL_DATE: "dates written as numbers",
    Reason.CONSTANT: "the same in every row",
    Reason.EMPTY: "empty",
    Reason.UNIQUE_VALUES: "most values occur only once",
    Reason.PARADATA: "recorded by the tool, not answered",
    Reason.DURATION: "the time taken",
    Reason.RECODE: "says what another column says",
    Reason.CODES: "numbers that are codes",
    Reason.ALSO_AS_TICKS: "also given as one column for each answer",
    Reason.ALSO_WHOLE: "also given as one column",
    Reason.NOT_SAVED: "not in the settings",
    Reason.NAMES: "people's names",
    Reason.EMAIL: "e-mail or network addresses",
    Reason.TELEPHONE: "telephone or personal numbers",
    Reason.POSTAL: "postal addresses",
    Reason.FREE_TEXT: "free text",
    Reason.OF_A_PERSON: "another text for each person",
    Reason.SEQUENCE: "always {length:,} symbols long",
    Reason.SEVERAL_ANSWERS: "several answers, with {between}",
    Reason.PARTLY_TEXT: "cells that are no number keep their text",
    Reason.WITH_UNIT: "numbers with a unit",
    Reason.POOLED: "one set of codes with its neighbours",
    Reason.WEIGHT_NAME: "named like a weight",
    Reason.WEIGHT_SHAPE: "adds up to the rows, as a weight does",
    Reason.POSSIBLE_WEIGHT: "perhaps a weight",
    Reason.WEIGHT_WITH_GAPS: "named like a weight, but has gaps",
    Reason.SPARE_WEIGHT: "another weight",
    Reason.DECLARED_WEIGHT: "the weight in the file",
    Reason.DECLARED_CLASS: "a class in the file",
    Reason.DECLARED_OTHER: "no attribute in the file",
    Reason.LABELLED: "every value has a label",
    Reason.LIST: "a list in the file",
    Reason.NESTED: "not text, numbers or a list of them",
    Reason.INDEX: "the index of a DataFrame",
    Reason.ITEM_COUNT: "the number of items",
    Reason.NO_TICKS: "does not hold ticks",
    Reason.NO_PRICES: "does not hold prices",
    Reason.STEP_NAMES: "names the steps",
    Reason.NOT_OF_ORDER: "neither the order nor the item",
    Reason.NOT_OF_SALE: "no part of a sale",
    Reason.NETTING: "says what was earned",
}


def in_words(reason: str, length: int | None = None, separator: str | None = None) -> str:
    """A text that is no code, as in settings that were edited by hand, stands for itself."""
    if reason not in _WORDS:
        return reason
    marks = {" ": "spaces", "\n": "line breaks", "none": "a letter for each"}
    return _WORDS[reason].format(length=length or 1, between=marks.get(str(separator), f"“{separator}”"))
