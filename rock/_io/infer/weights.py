"""Tells a survey weight from what something weighs, and gives rows without a weight the mean."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from rock._base.errors import Question, RockError
from rock._base.messages import Setting
from rock._base.wording import quoted
from rock._data.notes import Note
from rock._data.settings import LEFT_OUT, WEIGHT, Column, Reason, Settings
from rock._data.values import Values
from rock._io.apply.weights import without_markers
from rock._io.infer.personal_words import words_of
from rock._io.infer.repeats import MONEY
from rock._io.infer.stray_codes import stray_weights
from rock._io.lines import Lines
from rock._io.recoding import recoded

_WORD = re.compile(
    r"weights?|wt|wgt|wght|gew|gewicht|poids|peso|pond|vikt|vekt|vægt|waga|paino|вес|weighting|gewichtung"
)
_QUALIFIER = (
    r"survey|sampl(?:e|ing)|design|case|resp(?:ondent)?|pers?(?:on)?|household|hh|pop(?:ulation)?|fin(?:al|l)?"
    r"|fnl|raked?|rim|post|poststrat|strat|calib|norm|scaled|trim(?:med)?|cross|panel|wave|fac?t(?:or)?|fakt(?:or)?"
)
_SURVEY_WEIGHT = re.compile(
    rf"(?:{_QUALIFIER}|dsp|psp|llcp|p|d|an|f)(?:weight|wt|wgt|wght|gewicht)"
    rf"|(?:wt|wgt|weight|weighting|gew|gewichtungs|gewichts)(?:{_QUALIFIER}|ss|ssall|ssnr|ssps|ssnrps|mecyr|intyr)"
    r"|p?wgtp|weighting|gewichtung|personengewicht|hochrechnungsfaktor|weging|weegfactor|pondera[a-z]+|fex[pc]?"
    r"|factor(?:de)?exp(?:ansion)?|peso(?:amostral|muestral|campionario)|权重|權重|ウ[ェエ]イト|가중치"
)
_OF_A_SURVEY = frozenset({"survey", "sample", "sampling", "design", "population", "stratification", "raked"})
"""One of these makes a survey weight of a wording that ends in "weight"."""
_NEUTRAL_WORD = re.compile(rf"{_QUALIFIER}|[a-z]{{1,2}}|main|all|adj|base|var|nat|rep")
_OF_A_THING = re.compile(
    r"over|under|body|birth|baby|net|gross|item|product|parcel|dry|wet|carat|gain|loss|kg|kilos?|g|grams?|lbs?|pounds|oz|tons?"
)
_SIZE = re.compile(
    r"height|ht|bmi|waist|length|width|diameter|(korper)?grosse|taille|altura|estatura|talla|altezza|lengte|рост"
)
_MAY_BE_NAMED = re.compile(r"(?i)w|pes|poi|pond|v[ie]kt|paino|fex|fa[ck]t|[^ -~]")
"""Each name above has one of these. It spares most columns a closer look."""
_SHORT_NAME = re.compile(r"(?i)w_?\d{0,2}")

_NO, _PERHAPS, _YES = range(3)
_MOSTLY, _FEW_GAPS = 0.9, 0.1
_MOST_ANSWERS, _JUDGED_COLUMNS, _FEWEST_MEASURES = 16, 200, 3
_FEWEST_QUESTIONS = 3
_IN_STEP = 0.5
"""A rank correlation. What things weigh goes with their other measurements, and a survey weight does not."""
_RATING_STEPS, _RARE = range(4, 12), 0.05
_USUAL_MEAN = (0.5, 2.0)
_NORMALISED = 1e-3
"""How far rounding to two decimals can take the mean from 1."""
_NEAR_ONE, _PARTS = 0.1, (*range(11, 31), 100)
"""A mean of ratings, or an amount, is whole when it is multiplied by one of these."""
_ADULT_WEIGHT = (40, 250)
"""In kilograms or pounds."""
_LEAST_SPREAD, _WIDEST_ADULT_SPREAD = 0.25, 0.35
"""Standard deviation over mean."""


def proposed_weight(name: str, label: str, values: Values, lines: Lines) -> Column | None:
    """The weight; a column that is left out until the user says what it is; or None for any other."""
    if not _MAY_BE_NAMED.search(name + label) and not (values.numbers % 1 > 0).any():
        return None
    if values.numeric_share < _FEW_GAPS or (values := without_markers(values)).numeric_share < 1 / 2:
        return None
    strays = stray_weights(values)
    verdict = _judged(name, label, values.without(values.among(strays)) if strays else values, lines)
    if verdict == _NO:
        return None
    if verdict == _YES and values.filled * values.numeric_share < (1 - _FEW_GAPS) * len(values):
        return Column(name, LEFT_OUT, Reason.WEIGHT_WITH_GAPS)
    if verdict == _PERHAPS:
        return Column(name, LEFT_OUT, Reason.POSSIBLE_WEIGHT)
    reason = (
        Reason.WEIGHT_NAME if _is_named(name, label) or _SHORT_NAME.fullmatch(name) else Reason.WEIGHT_SHAPE
    )
    return Column(name, WEIGHT, reason, stray_codes=strays or None)


def likeliest(names: Iterable[str], lines: Lines) -> list[str]:
    """The file's own weight, or else the first with more of a name than ``W1``. Empty if there is none."""

    def rank(name: str) -> tuple[bool, bool]:
        declared = lines.declared.get(name, Column(name))
        return declared.role != WEIGHT, not _is_named(name, declared.label or "")

    return sorted(names, key=rank)[:1]


def ask_about_weights(columns: Mapping[str, Column], settings: Settings) -> None:
    """Beside a plain weight, a doubtful one is just left out. Without one, every share depends on it."""
    if any(column.role == WEIGHT for column in columns.values()):
        return
    for name, column in columns.items():
        if column.reason not in (Reason.POSSIBLE_WEIGHT, Reason.WEIGHT_WITH_GAPS):
            continue
        has_gaps = column.reason == Reason.WEIGHT_WITH_GAPS
        raise Question(
            f"{quoted(name)} is named like a weight, but over a tenth of the rows have none. Name it as "
            "the weight, which gives those the mean"
            if has_gaps
            else f"{quoted(name)} may be a survey weight, or an answer such as a body weight. Name it as "
            "the weight",
            Setting("weight", name),
            ", cluster it",
            Setting("use", name),
            ", or leave it out",
            Setting("ignore", name),
            ".",
            answers={
                "It is the weight": {"weight": name},
                "It is an answer": {"use": (*settings.use, name)},
                "Leave it out": {"ignore": (*settings.ignore, name)},
            },
        )


def with_mean_weight(lines: Lines, settings: Settings, parts: Iterable[Lines], notes: list[Note]) -> Lines:
    """`parts` are all the chunks of the file. A line with a bad weight is named when its row is built."""
    column = next((c for c in settings.columns if c.role == WEIGHT and c.name in lines.positions), None)
    if column is None or settings.reads_sales:
        return lines
    total, known, gaps, low, high, are_whole = 0.0, 0, 0, np.inf, 0.0, True
    for part in parts:
        values = without_markers(recoded(column, part))
        is_number = ~np.isnan(values.numbers)
        numbers, counts = values.numbers[is_number], values.counts[is_number]
        total, known, gaps = (
            total + numbers @ counts,
            known + counts.sum(),
            gaps + len(values) - values.filled,
        )
        low, high = numbers.min(initial=low), numbers.max(initial=high)
        are_whole &= not (numbers % 1).any()
    if not known:
        notes.append(Note("lacking weight", column.name))
        return lines
    if low == high == 0:
        raise RockError(
            f"The weight {quoted(str(column.name))} is 0 in every row, so no row would count. "
            "Choose another weight",
            Setting("weight"),
            ", or leave that column out",
            Setting("ignore", column.name),
            ".",
        )
    are_counts = settings.weight_is_count
    notes.append(Note("weight", column.name, low=low, high=high, are_counts=are_counts, are_whole=are_whole))
    # A sum in chunks differs from one at once in its last digits.
    mean = float(f"{total / known:.10g}")
    if gaps and settings.layout != "long":
        notes.append(Note("mean weight", column.name, count=gaps, mean=mean))
    return replace(lines, mean_weight=mean)


def check_has_weight(given: Settings, has_weight: bool) -> None:
    """Saved settings and the Data page keep the choice while the column is gone."""
    if given.weight_is_count and not (has_weight or given.complete) and given.seen_columns is None:
        raise RockError(
            "The weights are to be counts, but no column is the weight. Name it", Setting("weight"), "."
        )


def _words_of(name: str) -> list[str]:
    """``finalWeight_2`` and ``finalweight`` have the words final and weight."""
    return words_of(re.sub(r"(?i)(?<=[^\W\d_]{3})(?=(weight|wgt|gewicht)\b)", " ", name))


def _is_of_a_survey(words: list[str], said: list[str]) -> bool:
    """By the words of its name and of its wording, it can be no other kind of weight."""
    ends_so = said[-1:] == ["weight"] and not _OF_A_SURVEY.isdisjoint(said)
    return ends_so or any(_SURVEY_WEIGHT.fullmatch("".join(each)) for each in (words, said))


def _is_named(name: str, label: str) -> bool:
    words, said = _words_of(name), _words_of(label)
    has_word = any(map(_WORD.fullmatch, words)) or bool(said and all(map(_WORD.fullmatch, said)))
    return has_word or _is_of_a_survey(words, said)


def _judged(name: str, label: str, values: Values, lines: Lines) -> int:
    """By its name, its shape and the company that it keeps."""
    is_usable = values.numbers >= 0
    numbers, counts = values.numbers[is_usable], values.counts[is_usable]
    if values.share(is_usable) < _MOSTLY or ((numbers == 0) | (numbers == 1)).all():
        return _NO
    words, said = _words_of(name), _words_of(label)
    if any(map(_OF_A_THING.fullmatch, [*words, *said[-2:]])):
        return _NO
    if _is_of_a_survey(words, said):
        return _YES
    mean, has_fractions = numbers @ counts / counts.sum(), bool((numbers % 1).any())
    is_short = _SHORT_NAME.fullmatch(name) is not None
    if not (is_short or _is_named(name, label)):
        is_shaped = has_fractions and _is_shaped(numbers, counts) and not MONEY.search(name)
        if not (is_shaped and _stands_alone(name, lines)):
            return _NO
        return _YES if _sums_to_the_rows(numbers, counts) else _PERHAPS
    is_around_one = has_fractions and _USUAL_MEAN[0] <= mean <= _USUAL_MEAN[1]
    if is_around_one and not is_short:
        return _YES
    at = lines.positions[name]
    judged = dict.fromkeys([*lines.names[:_JUDGED_COLUMNS], *lines.names[max(0, at - 2) : at + 3]])
    others = [other for other in judged if other != name]
    spread = np.sqrt(np.average((numbers - mean) ** 2, weights=counts)) / mean
    is_human = _ADULT_WEIGHT[0] <= mean <= _ADULT_WEIGHT[1] and spread < _WIDEST_ADULT_SPREAD
    has_size = any(_SIZE.fullmatch(word) for other in others for word in _words_of(other))
    measures = _measures_beside(name, lines)
    is_among_measures = len(measures) >= max(_FEWEST_MEASURES, len(others) / 3)
    if (has_size or is_among_measures) and (is_human or _goes_with(name, measures, lines)):
        return _NO
    if (is_among_measures and is_short) or (is_human and _goes_with(name, measures, lines)):
        return _NO
    is_few = not has_fractions and len(numbers) <= _MOST_ANSWERS
    if is_short:
        if len(others) < _FEWEST_QUESTIONS:
            return _NO
        if sum(map(bool, map(_SHORT_NAME.fullmatch, others))) > 1 or (len(name) == 1 and is_few):
            return _YES if is_around_one else _NO
        if is_human or (len(name) == 1 and not is_around_one):
            return _PERHAPS
        return _YES if has_fractions or numbers.max() > 100 else _PERHAPS
    if not all(_WORD.fullmatch(word) or _NEUTRAL_WORD.fullmatch(word) for word in said or words):
        return _NO if is_few or is_human else _PERHAPS
    if is_few:
        return _judged_as_rating(name, values, lines)
    # Children, pets and parcels vary as little as adults do.
    may_be_mass = _USUAL_MEAN[1] < mean <= _ADULT_WEIGHT[1] and spread < _WIDEST_ADULT_SPREAD
    return _PERHAPS if may_be_mass or len(measures) > max(_FEWEST_MEASURES, len(others) / 2) else _YES


def _is_shaped(numbers: np.ndarray, counts: np.ndarray) -> bool:
    """Weights are worked out to many digits, yet like people share one, and they add up to about the rows.

    Any two signs will do, of that sharing, that sum, and a wide spread with a tail above.
    """
    mean = numbers @ counts / counts.sum()
    are_long = len(numbers) > 2 and not any(np.allclose(n := numbers * k, n.round(), 0, 0.02) for k in _PARTS)
    if _sums_to_the_rows(numbers, counts):
        return are_long or len(numbers) > _MOST_ANSWERS
    if not (are_long and numbers.min() > 0 and numbers.max() > 1):
        return False
    spread, skew = (np.average((numbers / mean - 1) ** power, weights=counts) for power in (2, 3))
    are_shared, has_tail = 2 * len(numbers) < counts.sum(), spread > _LEAST_SPREAD**2 and skew > 0
    return sum([are_shared, has_tail, abs(mean - 1) < _NEAR_ONE]) > 1


def _sums_to_the_rows(numbers: np.ndarray, counts: np.ndarray) -> bool:
    """Far more closely than a measurement would by chance."""
    return abs(np.nansum(numbers * counts) / counts.sum() - 1) < _NORMALISED


def _stands_alone(name: str, lines: Lines) -> bool:
    """Among answers. Beside further fractions, it is one more measurement or score."""
    others = [
        lines.column(other)
        for other in lines.names[:_JUDGED_COLUMNS]
        if other != name and not _SURVEY_WEIGHT.fullmatch(other)
    ]
    few = [len(values.distinct) <= _MOST_ANSWERS for values in others]
    has_fractions = any(
        values.share(values.numbers % 1 > 0) > 1 / 2 and not _sums_to_the_rows(values.numbers, values.counts)
        for values, is_few in zip(others, few, strict=True)
        if not is_few
    )
    return sum(few) >= max(_FEWEST_QUESTIONS, len(others) / 2) and not has_fractions


def _measures_beside(name: str, lines: Lines) -> list[str]:
    """The other columns that are measurements. Sliders, ids and further weights are none."""
    return [
        other
        for other in lines.names[:_JUDGED_COLUMNS]
        if other != name
        and len(lines.column(other).distinct) > _MOST_ANSWERS
        and lines.column(other).numeric_share > _MOSTLY
        and not re.search(r"(?i)\d$|id$|weight|wt|wgt", other)
    ]


def _goes_with(name: str, measures: list[str], lines: Lines) -> bool:
    columns = {other: lines.head.column(other) for other in (name, *measures)}
    ranks = pd.DataFrame({other: own.spread(own.numbers, np.nan) for other, own in columns.items()}).rank()
    return bool((ranks.corr()[name].drop(name).abs() >= _IN_STEP).any())


def _judged_as_rating(name: str, values: Values, lines: Lines) -> int:
    """For a few whole numbers. Rounded weights thin out towards their highest, and ratings do not."""
    at = lines.positions[name]
    beside = (other for other in lines.names[max(0, at - 1) : at + 2] if other != name)
    alike = [other for other in beside if set(lines.column(other).texts) == set(values.texts)]
    # As Price and Colour are beside Weight.
    if worded := sum(not re.search(r"\d", other) for other in alike):
        return _NO if worded > 1 else _PERHAPS
    steps = np.sort(values.numbers)
    is_scale = len(steps) in _RATING_STEPS and steps[0] <= 1 and (np.diff(steps) == 1).all()
    return _PERHAPS if (alike or is_scale) and values.share(values.numbers == steps[-1]) > _RARE else _YES
