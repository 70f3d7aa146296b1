"""Names, addresses, telephone numbers and verbatims, known by their shape however often they repeat."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rock._data.settings import Reason
from rock._data.values import Coded, Values
from rock._io.infer import personal_words as words
from rock._io.infer.splitting import lists_codes, multi_select_mark
from rock._io.lines import Lines

_FEW_ROWS, _FEW_SHARE = 5, 0.05
_MOST_OPTIONS = 12
"""A closed question seldom offers more answers."""
_JUDGED_VALUES, _JUDGED_LETTERS, _JUDGED_COLUMNS = 1_000, 200, 100
_MOSTLY, _NEARLY_EMPTY = 0.8, 0.15
_FEWEST_VERBATIMS, _FEWEST_ROWS, _MOST_STOCK_ANSWERS = 3, 17, 3
_EVEN = 0.25
"""Counts whose variance is below this share of their mean were planned. Chance gives 1 or more."""
_SHORTEST_PHONE, _SHORTEST_BARE_PHONE, _LONGEST_PHONE = 7, 9, 15

_EMAIL = re.compile(r"[^\s@][@\uff20][^\s@]+\.\w\w")
_HANDLE = re.compile(r"[@\uff20][\w.]{3,}|(\d{1,3}\.){3}\d{1,3}|([\da-f]{0,4}:){4,7}[\da-f]{1,4}")
"""An account's name, or a network address."""
_COMPACT_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d(\d{4}|\d{6})?")
_DIALLED = re.compile(r"\(?[+\uff0b]?\d[\d ()./\-–\uff0d\xa0]{5,}\d")
_RANGE = re.compile(r"([1-9][\d .]*[09]) ?[-–] ?([1-9][\d .]*[09])")
_DATE = re.compile(r"(?<!\d)(?:\d{4}([-/.])[0-3]?\d\1[0-3]?\d|[0-3]?\d([-/.])[0-3]?\d\2\d{2,4})(?!\d)")
_HOUSE_NUMBER = re.compile(r"(?<![A-Za-z\d])\d+(?!\d|st|nd|rd|th)")
_IDEOGRAPHS = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30ff\u4e00-\u9fff]")
"""Scripts without spaces between words."""
_LETTERS_PER_WORD = 2


def why_personal(name: str, values: Values, lines: Lines) -> str | None:
    """A `Reason`, or None for an ordinary column."""
    if not values.filled or (values.numeric_share == 1 and not _may_be_dialled(values)):
        return None
    if values.dated_share > _MOSTLY:
        return None
    # The questions of a battery offer the same few answers, and one look at those will do.
    is_closed = len(values.distinct) <= _MOST_OPTIONS and values.counts.min() >= _FEW_ROWS
    if (offer := repr(sorted(values.texts)) if is_closed else None) in lines.found:
        return None
    column = _Judged(name, values, lines)
    if not (reason := column.plain_reason() or column.reason_beside_others()) and offer:
        lines.found[offer] = None
    return reason


def unquotable(values: Coded) -> set[str]:
    """What a few people wrote into an ordinary column in their own words. No note or setting quotes it."""
    rare = np.flatnonzero(values.counts < min(_FEW_ROWS, _FEW_SHARE * values.filled))
    texts = values.distinct.take(rare).to_pylist() if len(rare) else ()
    shapes = (_is_wordy, _is_email, _HANDLE.fullmatch, _is_telephone, _is_postal, _has_known_name)
    return {text for text in texts if any(shape(text[:_JUDGED_LETTERS]) for shape in shapes)}


@dataclass(frozen=True, eq=False)
class _Judged:
    name: str
    values: Values
    lines: Lines

    @cached_property
    def said(self) -> dict[str, int]:
        """The rows for each of the first values, but for the likes of "none"."""
        pairs = zip(self.values.first_texts(_JUDGED_VALUES), self.values.counts.tolist(), strict=False)
        return {
            text: rows for text, rows in pairs if not words.NOTHING_TO_SAY.fullmatch(words.plain(text[:40]))
        }

    @cached_property
    def heading(self) -> str:
        label = self.lines.declared[self.name].label if self.name in self.lines.declared else None
        return words.heading(f"{self.name} {label or ''}")

    @property
    def is_sparse(self) -> bool:
        return sum(self.said.values()) < len(self.values) / 2 and len(self.values.distinct) <= _JUDGED_VALUES

    @property
    def has_many(self) -> bool:
        return len(self.said) > _MOST_OPTIONS

    def hints(self, pattern: re.Pattern[str]) -> bool:
        return pattern.search(self.heading) is not None

    def share(self, shape: Callable[[str], object]) -> float:
        """Of the different values."""
        return sum(bool(shape(text[:_JUDGED_LETTERS])) for text in self.said) / len(self.said)

    def row_share(self, texts: Iterable[str]) -> float:
        return sum(self.said[text] for text in texts) / sum(self.said.values())

    def plain_reason(self) -> str | None:
        """What shows without a look at any other column."""
        if not self.said:
            return None
        for reason, shape in ((Reason.EMAIL, _is_email), (Reason.TELEPHONE, _is_telephone)):
            found = [text for text in self.said if shape(text[:_JUDGED_LETTERS])]
            is_a_code = (
                reason == Reason.TELEPHONE and self.hints(words.THING) and not self.hints(words.TELEPHONE)
            )
            if self.row_share(text for text in found if "+" in text or not is_a_code) >= 1 / 4:
                return reason
        # Brands have handles too, and versions look like addresses, but many people share each of a few.
        if self.share(_HANDLE.fullmatch) > 1 / 2 and self._tell_people_apart and not self.hints(words.THING):
            return Reason.EMAIL
        if self._are_personal_numbers():
            return Reason.TELEPHONE
        if self.values.numeric_share > _MOSTLY:
            return None
        if self._are_postal():
            return Reason.POSTAL
        if self._are_names() and not self._are_lists:
            return Reason.NAMES
        is_nearly_empty = sum(self.said.values()) < _NEARLY_EMPTY * len(self.values)
        most = _FEW_ROWS - 1 if self.has_many or is_nearly_empty else 2
        if self._are_verbatims([text for text, rows in self.said.items() if rows <= most]):
            return Reason.FREE_TEXT
        if self.hints(words.THING) or not self._follow_people or self._are_lists:
            return None
        if self.share(_is_wordy) > 1 / 2 and (self.has_many or self.is_sparse):
            return Reason.FREE_TEXT
        # Everyone answers twice, or three times, whatever it is that tells them apart.
        rows = set(self.said.values())
        return Reason.OF_A_PERSON if self.has_many and len(rows) == 1 and 1 < min(rows) < _FEW_ROWS else None

    def reason_beside_others(self) -> str | None:
        """Where another column tells who answered, values are counted by people and not by rows."""
        if len(self.said) < _FEWEST_VERBATIMS or self.values.numeric_share > _MOSTLY:
            return None
        if not (self.has_many or self.is_sparse or self.share(_is_wordy) > 1 / 2):
            return None
        if (key := _person_column(self.lines)) in (None, self.name):
            return None
        people, own = self.lines.head.column(str(key)), self.lines.head.column(self.name)
        both = (people.codes >= 0) & (own.codes >= 0)
        pairs = np.unique(own.codes[both].astype(np.int64) << 32 | people.codes[both])
        holders = np.bincount(pairs >> 32, minlength=len(own.distinct))
        alone = [
            text for text, n in zip(own.texts, holders.tolist(), strict=True) if n == 1 and text in self.said
        ]
        if self._are_verbatims(alone):
            return Reason.FREE_TEXT
        is_one_each = len(alone) > max(_MOST_OPTIONS, _MOSTLY * len(pairs)) and len(alone) < 2 * len(
            people.distinct
        )
        return (
            Reason.OF_A_PERSON if is_one_each and not (self.hints(words.THING) or self._are_lists) else None
        )

    @cached_property
    def _follow_people(self) -> bool:
        """Whether values repeat as people do in a panel or a diary: equally often, or in one stretch each."""
        rows = np.array(list(self.said.values()))
        if len(rows) < _FEWEST_VERBATIMS:
            return False
        if self.has_many and rows.var() < _EVEN * rows.mean() and np.median(rows) > 1:
            return True
        head = self.lines.head.column(self.name)
        is_said = np.array([text in self.said for text in head.texts], bool)
        held = head.spread(is_said, False)
        stretches = np.count_nonzero(held & (np.diff(head.codes, prepend=-1) != 0))
        return bool(_FEWEST_VERBATIMS <= stretches <= 1.1 * is_said.sum() and held.sum() >= 2 * stretches)

    @property
    def _are_a_panel(self) -> bool:
        """Many values, and none commoner than chance makes it. Jobs and products have favourites."""
        rows = np.array(list(self.said.values()))
        return bool(len(rows) > 2 * _MOST_OPTIONS and rows.var() < 2 * rows.mean())

    @property
    def _are_rare(self) -> bool:
        return self.row_share(text for text, rows in self.said.items() if rows < _FEW_ROWS) > 1 / 2

    @property
    def _tell_people_apart(self) -> bool:
        return self.has_many or self._are_rare or self._follow_people

    @cached_property
    def _are_lists(self) -> bool:
        return lists_codes(self.values) or multi_select_mark(self.values) is not None

    def _are_personal_numbers(self) -> bool:
        """Digits, however they are grouped. Unlike amounts they are all about as long, and not round."""
        if self.hints(words.TELEPHONE) and not self.hints(words.THING):
            return self.share(_has_many_digits) > 1 / 2
        lengths = np.bincount([0, *map(_count_dialled, self.said)], minlength=_LONGEST_PHONE + 1)
        # A shorter number may be an amount, but amounts of that many digits do not repeat.
        is_marked = self.hints(words.TELEPHONE) or np.median(list(self.said.values())) > 1
        alike = lengths[_SHORTEST_BARE_PHONE - int(is_marked) : _LONGEST_PHONE + 1].max()
        if alike <= _MOSTLY * len(self.said) or (self.hints(words.THING) and not self.hints(words.TELEPHONE)):
            return False
        return self.has_many or self._follow_people or (self.is_sparse and self._are_rare)

    def _are_postal(self) -> bool:
        """A chain's few branches have addresses too, but many people share each."""
        if self.hints(words.ADDRESS) and self.share(_has_house_number) > 1 / 2:
            return True
        if self.hints(words.THING) or self.share(_has_house_number) <= 1 / 2:
            return False
        if self.share(_is_postal) > 1 / 2:
            return self._tell_people_apart
        return (self.has_many or self._are_rare) and self.share(_is_full_address) > _MOSTLY

    def _are_names(self) -> bool:
        if self.hints(words.PERSON) and len(self.said) > 2 and self.share(_may_be_name) > _MOSTLY:
            is_shaped = self.share(_has_known_name) > 0 or self.share(_is_full_name) >= _MOSTLY
            return is_shaped or self._tell_people_apart
        if self.hints(words.THING) or self.share(_may_be_name) < _MOSTLY:
            return False
        known, are_full = self.share(_has_known_name), self.share(_is_full_name) >= _MOSTLY
        is_hinted = self.hints(words.ROLE) or self.hints(words.NAME)
        if not self.has_many:
            # A few names that many rows share are a question's options, unless they come as people do.
            is_a_box = self.is_sparse and self._are_rare and len(self.values) >= _FEWEST_ROWS
            if is_a_box or self._follow_people:
                return known >= 1 / 2 or (are_full and (known > 0 or is_hinted))
            if self.hints(words.CHOICE):
                return False
            if known >= 1 / 2:
                # Options are written with capitals. These were typed.
                return is_hinted or self.share(lambda text: text.islower() and " " in text) > 1 / 2
            is_of_people = self.hints(words.ROLE) or (is_hinted and len(self.heading.split()) < 3)
            return are_full and is_of_people and (known > 0 or len(self.said) > _FEW_ROWS)
        if known >= (1 / 5 if are_full else 1 / 3) and not self._start_alike_by_chance(known):
            return True
        if are_full:
            return is_hinted or self._are_rare or self._follow_people or self._are_a_panel
        return is_hinted and (self._are_rare or self._follow_people)

    def _start_alike_by_chance(self, known: float) -> bool:
        """Chinese and Korean towns often start with a family name's one character."""
        return known < 2 / 3 and self.share(words.FAMILY_NAME_FIRST.fullmatch) >= known

    def _are_verbatims(self, rare: list[str]) -> bool:
        """`rare` values could be one person's. A few beside a question's options are only write-ins."""
        if len(self.values) < _FEWEST_ROWS:
            return False
        is_a_box = self.is_sparse and self.hints(words.WRITE_IN)
        if is_a_box and self.has_many and self.share(_is_wordy) > 1 / 2 and not self._are_lists:
            return True
        wordy = [text for text in rare if _is_wordy(text) and text not in self.name]
        if self.is_sparse and len(wordy) > len(self.said) / 2 and self.share(_is_wordy) == 1:
            return not self._are_lists
        if is_a_box and self.row_share(rare) > 1 / 2 and len(self.values.distinct) > 1:
            return True
        if len(wordy) < _FEWEST_VERBATIMS or self._are_lists:
            return False
        has_few_stock_answers = len(self.said) - len(rare) <= _MOST_STOCK_ANSWERS
        if self.is_sparse and has_few_stock_answers and (is_a_box or len(wordy) >= _FEW_ROWS):
            return True
        is_open = self.has_many or self.is_sparse or len(rare) == len(self.said) == self.values.filled
        return (
            is_open and self.row_share(wordy) > 1 / 2 and not (self.hints(words.THING) and self._has_labels)
        )

    @property
    def _has_labels(self) -> bool:
        return self.name in self.lines.declared and bool(self.lines.declared[self.name].codes)


def _person_column(lines: Lines) -> str | None:
    """The column that tells most people apart in the first rows, if they have several rows each."""
    head = lines.head
    if "person" not in head.found:
        people = {}
        for name in head.names[:_JUDGED_COLUMNS]:
            values = head.column(name)
            if len(values) / 2 < values.filled and 2 < len(values.distinct) < _MOSTLY * values.filled:
                column = _Judged(name, values, head)
                is_id = words.PERSON_ID.fullmatch(column.heading) is not None
                if is_id or (
                    values.numeric_share < 1
                    and column.plain_reason() in (Reason.NAMES, Reason.EMAIL, Reason.TELEPHONE)
                ):
                    people[name] = len(values.distinct)
        head.found["person"] = max(people, key=people.__getitem__, default=None)
    return head.found["person"]


def _may_be_dialled(values: Values) -> bool:
    return bool(values.numbers.max() >= 10 ** (_SHORTEST_PHONE - 1))


def _is_email(text: str) -> bool:
    return _EMAIL.search(text) is not None


def _is_telephone(text: str) -> bool:
    """Digits as people group them to dial. Dates, bands and grouped thousands are grouped otherwise."""
    found = _DIALLED.search(text)
    if found is None or _DATE.search(text) or _RANGE.search(text):
        return False
    groups = re.findall(r"\d+", found[0])
    digits = sum(map(len, groups))
    if not _SHORTEST_PHONE <= digits <= _LONGEST_PHONE or re.fullmatch(r"\d+\.\d+", found[0]):
        return False
    are_thousands = len(groups[0]) <= 3 and all(len(group) == 3 for group in groups[1:])
    if found[0].lstrip("(")[0] in "+\uff0b" or (len(groups) > 1 and int(groups[0][0]) == 0):
        return digits >= _SHORTEST_BARE_PHONE and max(map(len, groups)) > 1
    is_alone = len(text) - len(found[0]) < _SHORTEST_PHONE or "(" in found[0]
    return (
        is_alone
        and len(groups) > 2
        and digits >= _SHORTEST_BARE_PHONE
        and len(groups[-1]) > 2
        and not are_thousands
    )


def _has_many_digits(text: str) -> bool:
    return sum(map(str.isdecimal, text)) >= _SHORTEST_PHONE


def _count_dialled(text: str) -> int:
    """The digits of a text that has nothing else, and is no date, band, decimal or round amount."""
    if not _DIALLED.fullmatch(text) or _DATE.search(text) or _RANGE.fullmatch(text) or text.count(".") == 1:
        return 0
    digits = re.sub(r"\D", "", text)
    is_list = len(digits) < 2 * len(re.findall(r"\d+", text)) - 1
    return 0 if is_list or digits.endswith("00") or _COMPACT_DATE.fullmatch(digits) else len(digits)


def _has_house_number(text: str) -> bool:
    return _HOUSE_NUMBER.search(text) is not None and sum(map(str.isalpha, text)) > 3


def _is_postal(text: str) -> bool:
    return _has_house_number(text) and words.STREET.search(words.plain(text)) is not None


def _is_full_address(text: str) -> bool:
    """A house number and a postcode, among words and not in a band or a size."""
    numbers = re.findall(r"\d+", text)
    has_postcode = any(4 <= len(number) <= 6 and not number.endswith("00") for number in numbers)
    return has_postcode and min(map(len, numbers)) < 4 and len(re.findall(r"[^\W\d]{3,}", text)) > 1


def _count_words(text: str) -> int:
    unspaced = 0 if text.isascii() else len(_IDEOGRAPHS.findall(text))
    return max(len(text.split()), unspaced // _LETTERS_PER_WORD)


def _is_wordy(text: str) -> bool:
    return _count_words(text) > 3


def _name_parts(text: str) -> list[str]:
    return [part for part in re.split(r"[\s,・·]+", text) if part and part not in words.PARTICLES]


def _may_be_name(text: str) -> bool:
    parts = _name_parts(text)
    return 0 < len(parts) <= 5 and all(part[0].isalpha() for part in parts)


def _is_full_name(text: str) -> bool:
    """Two words or more, each with a capital if its script has any."""
    parts = _name_parts(text)
    return _may_be_name(text) and len(parts) > 1 and not any(part[0].islower() for part in parts)


def _has_known_name(text: str) -> bool:
    if words.FAMILY_NAME_FIRST.fullmatch(text):
        return True
    return _may_be_name(text) and not words.GIVEN_NAMES.isdisjoint(_name_parts(words.plain(text))[:3])
