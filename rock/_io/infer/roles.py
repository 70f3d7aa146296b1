"""Proposes what each column is, and fills in what its role needs."""

import re

import numpy as np
import pyarrow.compute as pc

from rock._data.kinds import Numeric
from rock._data.plans import is_set, kind_class
from rock._data.settings import (
    CATEGORY,
    HELD_BACK,
    LEFT_OUT,
    LONGEST_SEQUENCE,
    MULTI_SELECT,
    NUMBER,
    SEQUENCE,
    WEIGHT,
    Column,
    Reason,
    Settings,
    amended,
    keeps_case,
    overlay,
)
from rock._data.spelling import folded, usual_spellings
from rock._data.values import Coded, Values, coded
from rock._io.infer import personal, splitting
from rock._io.infer.batteries import has_few_halves
from rock._io.infer.personal_words import words_of
from rock._io.infer.repeats import MONEY
from rock._io.infer.stray_codes import stray_codes
from rock._io.infer.weights import proposed_weight
from rock._io.lines import Lines
from rock._io.recoding import as_codes, recoded

MOST_CODES = 12
"""Whole numbers with no more values than this are codes, such as a scale from 0 to 10."""

_BLANK = Column(1)
_MOSTLY = 0.9
_MOST_FRACTIONS = 5
_FEWEST_TO_JUDGE = 8
_MOST_SPELLINGS_HELD_BACK = 1_000
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|key|index|idx|no|nr|number|serial|e-?mail)[\W_]*$|^id[\W_]|^#$|^__index"
    r"|^(row|case|record|respondent|participant|subject|customer|user|obs)[\W_]*(id|names?|num)?$|^name$"
    r"|^(u|gu|p|s|r|resp|response|subj|cust|emp|hh|pat|patient|person|member|student|sample|panel)id$)|[^\W\dA-Z]I[Dd]$"
)
_CODE_NAME = re.compile(
    r"(?i)(^|[\W_])(zip|zipcode|postcode|plz|code|c[oó]digo|kode?|id)$|(コード|番号|代码|编号|코드)$"
)
_LISTED = re.compile(
    r"state|county|country|region|province|district|municipality|city|school|teacher|interviewer|store|branch"
)
"""Things that are numbered from a list. Where the numbers show nothing, such a name decides."""
_GENERATED = re.compile(r"[\da-fA-F]{8}(-?[\da-fA-F]{4}){3}-?[\da-fA-F]{12,}")
_LETTERED = re.compile(r"[A-Z]\d[\d.]+")
"""As V58 is among diagnoses that are mostly digits."""
_REDACTED = re.compile(r"<[A-Z _]+>|\[[A-Z _]+\]")
_BROWSER = "Mozilla/"
_FIRST_COLUMNS = 3
_FEWEST_GAPS, _MOST_LISTED = 4, 100
_DATE_WORD = re.compile(
    r"date|datum|fecha|time|timestamp|day|dob|born|joined|created|updated|start|end|at|on"
)
_RECENT_DAYS, _ANY_DAYS = (36_526, 51_136), (7_306, 54_789)
"""A spreadsheet's numbers for the years 2000 to 2040, and 1920 to 2050."""
_FEW_PADDED = 0.05


def is_named_as_id(name: str) -> bool:
    return _ID_NAME.search(name) is not None


def proposed(name: str, lines: Lines, stated: Column | None = None) -> Column:
    """What the format declares, unless the values show that the column cannot tell rows apart.

    Values are judged as `stated` would have them: without its missing codes, for example.
    """
    declared = known = lines.declared.get(name) or amended(_BLANK, name=name)
    if stated and (stated.missing, stated.not_missing, stated.codes) != (None, None, None):
        codes = Column(name, missing=stated.missing, not_missing=stated.not_missing, codes=stated.codes)
        known = overlay(declared, codes)
    values = recoded(known, lines)
    if declared.role == LEFT_OUT:
        return amended(declared, is_personal=why_personal(name, lines) is not None)
    if declared.role == WEIGHT:
        return amended(declared, reason=declared.reason or Reason.DECLARED_WEIGHT)
    if not values.filled:
        return overlay(declared, Column(name, LEFT_OUT, Reason.EMPTY))
    if len(values.distinct) == 1 and (
        values.filled == len(values) > 1
        or _REDACTED.fullmatch(values.texts[0])
        or (values.filled > _FEWEST_TO_JUDGE and values.numbers[0] % 1 > 0)  # A version, and no tick.
    ):
        return overlay(declared, Column(name, LEFT_OUT, Reason.CONSTANT))
    if declared.role not in (None, CATEGORY, HELD_BACK):
        return declared
    found = _by_values(name, values, lines, declared.label or "")
    if reason := _personal_reason(found, values, lines):
        return amended(overlay(declared, Column(name, LEFT_OUT)), reason=reason, is_personal=True)
    if known.codes and values.numeric_share and _is_measurement(as_codes(values, known)):
        found = found if found.role in (LEFT_OUT, WEIGHT) else Column(name, NUMBER)
    if name not in lines.declared:
        return found
    # Programs call a weight, or a few round amounts, nominal unless told otherwise.
    is_amount = found.role == NUMBER and np.mean(values.numbers % 10 == 0) > 1 / 2
    is_weight = found.role == WEIGHT or found.reason in (Reason.POSSIBLE_WEIGHT, Reason.WEIGHT_WITH_GAPS)
    if (is_weight or is_amount) and declared.role == CATEGORY and not (declared.codes or declared.order):
        return overlay(declared, found)
    return overlay(declared, found) if declared.role is None or found.reason == Reason.ID else declared


def why_personal(name: str, lines: Lines) -> str | None:
    """The reason to keep a column out of clusters and their descriptions, or None if it has none."""
    values = lines.column(name)
    return _personal_reason(_by_values(name, values, lines, ""), values, lines) if values.filled else None


def _personal_reason(found: Column, values: Values, lines: Lines) -> str | None:
    if found.reason in (Reason.ID, Reason.FREE_TEXT) and values.numeric_share < 1:
        return found.reason
    if found.role in (SEQUENCE, WEIGHT):
        return None
    reason = personal.why_personal(str(found.name), values, lines)
    return Reason.ID if reason and found.reason == Reason.ID else reason


def forming(column: Column, lines: Lines) -> Column:
    """The role in which a column forms clusters, if the user wants that of one that was set aside."""
    values = recoded(column, lines)
    if mark := _multi_select_mark(values):
        return Column(column.name, MULTI_SELECT, separator=column.separator or mark)
    return Column(column.name, NUMBER if _is_measurement(values) else CATEGORY)


def completed(column: Column, lines: Lines, settings: Settings, *, as_text: bool = False) -> Column:
    """With all that its role needs, so that a cell's items no longer depend on other cells.

    `as_text` keeps numbers that are held back from being binned, as a class needs.
    """
    role = column.role
    values = recoded(column, lines)
    may_be_number = (
        role == HELD_BACK and not (as_text or column.kind or is_set(column)) and column.spellings is None
    )
    is_number = role != WEIGHT and issubclass(kind_class(column), Numeric)
    if column.edges is None and (is_number or (may_be_number and _is_measurement(values))):
        kind = (kind_class(column) if is_number else Numeric).of(column)
        assert isinstance(kind, Numeric)
        bins, binning = column.bins or settings.bins, column.binning or settings.binning
        return amended(column, edges=kind.with_bins(values, bins, binning).edges)
    if column.edges is not None and role == HELD_BACK:
        return column
    if column.spellings is not None or role not in (CATEGORY, HELD_BACK, MULTI_SELECT, SEQUENCE):
        return column
    spelled: Coded = values
    if is_set(column):
        column = amended(column, separator=column.separator or splitting.likeliest_mark(values))
        if column.options is None:
            column = amended(column, options=splitting.options_with_mark(values, str(column.separator)))
            own = personal.unquotable(splitting.answers_of(values, column, lines.missing)[1])
            column = amended(column, options=tuple(o for o in column.options or () if o not in own) or None)
        _, spelled = splitting.answers_of(values, column, lines.missing)
    elif role == SEQUENCE:
        longest = min(max(map(len, values.texts), default=1), LONGEST_SEQUENCE)
        column = amended(column, length=column.length or longest)
        spelled = coded(list("".join(values.texts[:200])))
    elif role == HELD_BACK and len(values.distinct) > _MOST_SPELLINGS_HELD_BACK:
        return column
    usual = usual_spellings(spelled.texts, spelled.counts, keeps_case(column, settings))
    own, steps = personal.unquotable(spelled), set(map(folded, column.order or ()))
    return amended(column, spellings=tuple(t for t in usual if t not in own or folded(t) in steps))


def _by_values(name: str, values: Values, lines: Lines, label: str) -> Column:
    distinct, filled = len(values.distinct), values.filled
    if length := (distinct > 2 and splitting.sequence_length(values)):
        return Column(name, SEQUENCE, Reason.SEQUENCE, length=length)
    if _is_id(name, label, values, first=lines.positions[name] == 0):
        return Column(name, LEFT_OUT, Reason.ID)
    is_serial = distinct > MOST_CODES and lines.positions[name] < _FIRST_COLUMNS and _is_serial(values)
    if is_serial or values.first_texts(1)[0].startswith(_BROWSER):
        return Column(name, LEFT_OUT, Reason.PARADATA)
    is_own = distinct == filled and (filled > 2 or len(values) > 2 * _FEWEST_TO_JUDGE)
    if (distinct > MOST_CODES or is_own) and values.dated_share > _MOSTLY:
        return Column(name, LEFT_OUT, Reason.TIMESTAMP)
    if weight := proposed_weight(name, label, values, lines):
        return weight
    if _are_serial_dates(name, values):
        return Column(name, LEFT_OUT, Reason.SERIAL_DATE)
    if mark := _multi_select_mark(values):
        return Column(name, MULTI_SELECT, Reason.SEVERAL_ANSWERS, separator=mark)
    if (is_number := _is_measurement(values)) and not _are_codes(name, values):
        return Column(name, NUMBER, Reason.PARTLY_TEXT if values.numeric_share < 1 else "")
    # Few people fill in a box for comments, so there three texts must do.
    is_enough = filled >= _FEWEST_TO_JUDGE or (filled > 2 and len(values) > 2 * _FEWEST_TO_JUDGE)
    if is_enough and distinct > filled / 2 and values.numeric_share < 1:
        words = np.mean([len(text.split()) for text in values.first_texts(500)])
        if words > 3 and (distinct > MOST_CODES or distinct == filled):
            return Column(name, LEFT_OUT, Reason.FREE_TEXT)
        if distinct >= 0.9 * filled and (distinct == filled >= _FEWEST_TO_JUDGE or distinct > MOST_CODES):
            return Column(name, LEFT_OUT, Reason.ID if filled > len(values) / 2 else Reason.FREE_TEXT)
    if distinct > max(100, filled / 2):
        return Column(name, LEFT_OUT, Reason.UNIQUE_VALUES)
    if not is_number:
        return amended(_BLANK, name=name, role=CATEGORY)
    is_key = distinct > (_MOST_LISTED if not is_named_as_id(name) else 2 * MOST_CODES)
    return Column(name, LEFT_OUT if is_key else CATEGORY, Reason.CODES)


def _is_id(name: str, label: str, values: Values, *, first: bool) -> bool:
    unique = len(values.distinct) / len(values)
    numbers = values.numbers
    if len(values.distinct) > MOST_CODES and all(map(_GENERATED.fullmatch, values.first_texts(MOST_CODES))):
        return True
    if len(values) < 3 or unique <= 0.5 or (numbers % 1 > 0).any():
        return False
    if is_named_as_id(name) and (unique == 1 or len(values.distinct) > MOST_CODES):
        return True
    if unique == 1 and len(values) > MOST_CODES and label and is_named_as_id(label):
        return True
    if values.numeric_share < 1 or unique < 0.85 or len(values) < _FEWEST_TO_JUDGE:
        return False
    counting = unique == 1 and np.ptp(numbers) < 1.2 * len(numbers) and numbers.min() in (0, 1)
    unnamed = name == "column 1"
    rising = unique == 1 and bool((np.diff(numbers) > 0).all())
    long_codes = numbers.min() >= (10_000 if unnamed else 10**8)
    return bool(
        counting or (first and (long_codes or (rising and (unnamed or np.median(np.diff(numbers)) == 1))))
    )


def _is_serial(values: Values) -> bool:
    """It counts the rows of each class or interviewer, so each number is as common as the one before.

    Chance would give the counts a variance as large as their mean. The hours of a day are all equally common.
    """
    numbers, counts = _rising(values)
    if values.numeric_share < _MOSTLY or numbers[0] != 1 or np.mean(np.diff(numbers) == 1) < _MOSTLY:
        return False
    is_cycle = counts.min() > 2 and np.ptp(counts) <= 1
    return bool(np.mean(np.diff(counts) ** 2) < counts.mean() / 4 and not (is_cycle or (numbers % 1).any()))


def _rising(values: Values) -> tuple[np.ndarray, np.ndarray]:
    """The numbers, and the rows of each."""
    rising = np.argsort(values.numbers)[: np.count_nonzero(~np.isnan(values.numbers))]
    return values.numbers[rising], values.counts[rising]


def _are_codes(name: str, values: Values) -> bool:
    """Amounts thin out towards their ends. Codes come in runs with gaps between, as 101, 102, 201, 202 do."""
    texts = (values.texts[at] for at in np.flatnonzero(np.isnan(values.numbers))[:_MOST_LISTED])
    if _CODE_NAME.search(name) or sum(map(bool, map(_LETTERED.fullmatch, texts))) >= _FEWEST_GAPS:
        return True
    numbers, counts = _rising(values)
    if numbers[0] < 0 or (numbers % 1).any() or np.median(counts) < 3:
        return False
    if (words := words_of(name)) and len(words) < 3 and _LISTED.fullmatch(words[-1]):
        return True
    first, last = np.searchsorted(np.cumsum(counts), np.array([0.1, 0.9]) * counts.sum())
    steps = np.diff(numbers[first : last + 1])
    is_round = counts[numbers % 5 == 0].sum() > counts.sum() / 2
    return bool(np.count_nonzero(steps > 5) >= _FEWEST_GAPS and np.mean(steps <= 2) > 1 / 2 and not is_round)


def _are_serial_dates(name: str, values: Values) -> bool:
    """A date that lost its format is a number of days, or its digits. Amounts are round, or so named."""
    numbers = values.numbers
    if values.numeric_share < 1 or len(numbers) < _FEWEST_TO_JUDGE or numbers.min() < _ANY_DAYS[0]:
        return False
    words = words_of(name)
    is_amount = any(MONEY.fullmatch(word) or word in ("total", "count") for word in words)
    if is_amount or _CODE_NAME.search(name) or np.mean(numbers % 10 == 0) > 0.5:
        return False
    if words[-1:] in (["date"], ["timestamp"]) and words[-2:-1] != ["to"]:
        return True
    first, last = _ANY_DAYS if any(map(_DATE_WORD.fullmatch, words)) else _RECENT_DAYS
    return bool(first <= numbers.min() and numbers.max() <= last)


def _multi_select_mark(values: Values) -> str | None:
    """Commas in a number are no separators, unless all its parts are a few codes that recombine."""
    if splitting.lists_codes(values):
        return ","
    return (
        None if values.numeric_share == 1 or _is_measurement(values) else splitting.multi_select_mark(values)
    )


def _is_measurement(values: Values) -> bool:
    if values.numeric_share < _MOSTLY or len(values.distinct) <= _MOST_FRACTIONS or _are_padded_codes(values):
        return False
    numbers = values.numbers[~np.isnan(values.numbers) & ~stray_codes(values)]
    if has_few_halves(values):
        numbers = numbers[numbers % 1 == 0]
    return len(np.unique(numbers)) > (_MOST_FRACTIONS if (numbers % 1 > 0).any() else MOST_CODES)


def _are_padded_codes(values: Values) -> bool:
    """Codes such as ``007`` are padded to one width. A ``05`` among fives and sixes is a slip."""
    padded = values.lexicon.zero_padded[values.words]
    if not padded.any():
        return False
    widths = pc.utf8_length(values.distinct).to_numpy()
    width = widths[padded].max()
    if width == 2 and values.share(padded) < _FEW_PADDED:
        return False
    return values.share(padded) >= values.share(~padded & (widths != width) & (values.numbers > 0))
