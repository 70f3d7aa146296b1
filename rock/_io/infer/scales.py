"""Finds the order of answers from their wording, their numbers or the rows."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from rock._base import errors
from rock._base.messages import Setting
from rock._base.wording import named
from rock._data.notes import Note
from rock._data.settings import CATEGORY, ITEM, LEFT_OUT, NUMBER, Column, Reason, amended
from rock._data.spelling import folded
from rock._io.infer.batteries import MOST_ANSWERS, Question, answer_key, battery_name, find_batteries
from rock._io.infer.cross_counts import CrossCounts, rises_with
from rock._io.infer.scale_words import (
    FEWEST_STEPS,
    has_degrees,
    in_rising_order,
    mirrored_scale,
    ordered_like,
    worded_scale,
)
from rock._io.infer.stated import Stated
from rock._io.lines import Lines
from rock._io.recoding import recoded, span_of

_USUAL_STEPS, _MOST_STEPS = 5, 11
_UNKNOWN_WORDS, _WORDS_AMONG_NUMBERS = 0.05, 0.25
"""A scale may leave this share of the answers off it. Beside numbers, such words mostly decline to say."""
_WHOLE_NUMBER = re.compile(r"\(?(\d{1,2})\b(?![.,]\d)")

_JUDGED_QUESTIONS, _FEWEST_JUDGED_ROWS = 30, 100
_FEWEST_QUESTIONS = 3
_FEWEST_CELLS = 5
"""The rows cannot place an answer that is rarer."""
_GATHERED = 0.7
_UNCLEAR, _MANY_ZEROS = 0.55, 0.05
"""Zeros of this `CrossCounts.depth` may be a mixture. In this share of the cells, they sway the clusters."""


def with_scales(
    columns: Mapping[str, Column], lines: Lines, notes: list[Note], stated: Stated
) -> dict[str, Column]:
    """With a battery and an order wherever one shows, and neither was stated or declared."""
    columns = dict(columns)
    questions = {
        name: _question(column, lines) for name, column in columns.items() if column.role != LEFT_OUT
    }
    given: dict[str, list[Question]] = {}
    for name, question in questions.items():
        if question is not None and (title := columns[name].battery):
            given.setdefault(title, []).append(question)
    taken = {*columns, *given}
    for battery in find_batteries([q if columns[n].battery is None else None for n, q in questions.items()]):
        taken.add(title := battery_name(battery, taken))
        given[title] = battery
        columns |= {q.name: amended(columns[q.name], battery=title) for q in battery}
    orders: dict[str, list[str]] = {}
    for battery in _with_strayed_parts(list(given.values()), questions):
        found = _battery_orders(battery, columns, lines, notes)
        orders |= _without_strays(battery, found, columns, lines, stated) if found else {}
    unordered = {
        name: question
        for name, question in questions.items()
        if question and name not in orders and columns[name].order is None and columns[name].role == CATEGORY
    }
    orders |= {n: order for n, q in unordered.items() if (order := _anchored_order(q) or _worded_order([q]))}
    distinct = dict.fromkeys(map(tuple, orders.values()))
    directed = [order for order in distinct if not any(map(str.isdecimal, order))][:_JUDGED_QUESTIONS]
    columns |= _ordered(orders, columns, lines)
    rest = [question for name, question in unordered.items() if name not in orders]
    found = _orders_by_form(rest, directed, columns, lines)
    for name, column in _ordered(found, columns, lines).items():
        is_open = unordered[name].is_worded and not ordered_like(found[name], directed)
        columns[name] = amended(column, undirected=is_open)
    return columns


def _ordered(
    orders: Mapping[str, list[str]], columns: Mapping[str, Column], lines: Lines
) -> dict[str, Column]:
    """With the steps as some column spells them."""
    texts = {text for name in orders for text in recoded(columns[name], lines).texts}
    spelled = {folded(text): text for text in sorted(texts, reverse=True) if not folded(text).isdecimal()}
    return {
        name: amended(columns[name], order=tuple(spelled.get(answer, answer) for answer in order))
        for name, order in orders.items()
        if order and columns[name].order is None and columns[name].role == CATEGORY
    }


def _question(column: Column, lines: Lines) -> Question | None:
    if column.role not in (CATEGORY, ITEM) or len((values := recoded(column, lines)).distinct) > MOST_ANSWERS:
        return None
    question = Question.of(column, values)
    return question if question.counts else None


def _battery_orders(
    battery: list[Question], columns: Mapping[str, Column], lines: Lines, notes: list[Note]
) -> dict[str, list[str]]:
    names = [question.name for question in battery]
    if order := _worded_order(battery):
        return dict.fromkeys(names, order)
    run = sorted({number for question in battery for number in question.numbers.values()})
    declared = [lines.declared.get(name) for name in names]
    declared_nominal = all(
        c is not None and c.role == CATEGORY and c.reason != Reason.LABELLED for c in declared
    )
    if declared_nominal or not all(question.numbers for question in battery) or not _is_scale_run(run):
        return {}
    if _are_judged(battery, lines) and _counts(battery, run, columns, lines).denies_order():
        notes.append(Note("nominal codes", names=names))
        return {}
    answers = {} if battery[0].is_worded else {number: str(number) for number in range(run[0], run[-1])}
    answers |= {number: answer for question in battery for answer, number in question.numbers.items()}
    own = {q.name: answers | {number: answer for answer, number in q.numbers.items()} for q in battery}
    return {name: [own[name][number] for number in sorted(answers)] for name in names}


def _worded_order(questions: list[Question]) -> list[str]:
    if all(
        len(question.numbers) == len(question.counts) and not question.is_worded for question in questions
    ):
        return []
    counts: Counter[str] = Counter()
    for question in questions:
        counts.update(question.counts)

    def left_off(order: list[str]) -> float:
        return 1 - sum(map(counts.__getitem__, order)) / counts.total()

    words, bands = worded_scale(counts), in_rising_order(counts)
    is_whole = left_off(words) <= _UNKNOWN_WORDS or len(words) >= max(_USUAL_STEPS, len(counts) - 2)
    return max(words if is_whole else [], bands if left_off(bands) <= _WORDS_AMONG_NUMBERS else [], key=len)


def _anchored_order(question: Question) -> list[str]:
    """Numbers with words at the ends only, as in ``1 - Not at all``, 2, 3, 4, ``5 - Very``."""
    numbers = question.numbers or {a: int(m[1]) for a in question.counts if (m := _WHOLE_NUMBER.match(a))}
    order = sorted(numbers, key=numbers.__getitem__)
    worded = [any(map(str.isalpha, answer)) for answer in order]
    if (
        not _is_scale_run([numbers[answer] for answer in order])
        or all(worded)
        or not (worded[0] and worded[-1])
    ):
        return []
    return order if len(order) >= len(question.counts) - 1 else []


def _orders_by_form(
    questions: list[Question], directed: list[tuple[str, ...]], columns: Mapping[str, Column], lines: Lines
) -> dict[str, list[str]]:
    """For unknown words. Their form is surer than the rows, and each scale teaches the next questions."""
    by_rows, known = _orders_by_rows(questions, columns, lines), list(directed)
    worded = [q for q in questions if q.is_worded and len(q.counts) >= FEWEST_STEPS]
    orders: dict[str, list[str]] = {}
    for question in sorted(worded, key=lambda q: (q.name not in by_rows, -len(q.counts))):
        answers, found = question.counts, by_rows.get(question.name, [])
        order = ordered_like(answers, known) or mirrored_scale(answers, known)
        # What looks like the middle may be "don't know", and that the rows can tell.
        order = [a for a in order if not found or a in (*found, order[0], order[-1])] or found
        if order := order or _coded_order(question, columns, lines):
            is_falling = question.numbers.get(order[0], 0) > question.numbers.get(order[-1], math.inf)
            orders[question.name] = order[::-1] if is_falling and not ordered_like(order, directed) else order
            known += [tuple(order)] * (tuple(order) not in known and len(known) < 2 * _JUDGED_QUESTIONS)
    return by_rows | orders


def _coded_order(question: Question, columns: Mapping[str, Column], lines: Lines) -> list[str]:
    """That of the answers' codes, if their words or the numbers and scales around them bear it out."""
    order = sorted(question.numbers, key=question.numbers.__getitem__)
    if not _is_scale_run(sorted(question.numbers.values())):
        return []
    order = order[:-1] if question.numbers[order[-1]] > question.numbers[order[-2]] + 1 else order
    if has_degrees(order):
        return order
    if len(order) == FEWEST_STEPS or not _may_rise([question], lines, 1):
        return []
    at, scores = lines.positions[question.name], []
    for column in map(
        columns.__getitem__, lines.names[max(0, at - _JUDGED_QUESTIONS) : at + _JUDGED_QUESTIONS]
    ):
        values = recoded(column, lines.head)
        if column.order:
            places = {step: place for place, step in enumerate(map(folded, column.order))}
            scores.append(
                values.spread(np.array([places.get(folded(t), np.nan) for t in values.texts], float), np.nan)
            )
        elif column.role == NUMBER:
            scores.append(values.spread(values.numbers, np.nan))
    steps = _answers([question], order, columns, lines)[:, 0]
    return order if scores and rises_with(steps, np.column_stack(scores)) else []


def _is_scale_run(run: list[int]) -> bool:
    """From 0 or 1, or around 0. One step may never have been chosen."""
    if len(run) < FEWEST_STEPS:
        return False
    steps = run[-1] - run[0] + 1
    is_full = len(run) == steps or FEWEST_STEPS < len(run) == steps - 1
    return run[0] in (0, 1, -run[-1]) and steps <= _MOST_STEPS and is_full


def _with_strayed_parts(
    batteries: list[list[Question]], questions: Mapping[str, Question | None]
) -> list[list[Question]]:
    """With the parts of one question together, if they have the same answers but are not side by side."""
    by_stem: dict[object, list[Question]] = defaultdict(list)
    inside = {question.name for battery in batteries for question in battery}
    lone = [[q] for name, q in questions.items() if q and name not in inside]
    for part in (*batteries, *lone):
        stem, answers = part[0].stem, frozenset(answer for q in part for answer in q.counts)
        is_part = stem is not None and all(q.stem == stem for q in part)
        by_stem[(stem, answers) if is_part else part[0]] += part
    return [part for part in by_stem.values() if len(part) > 1 or part[0].name in inside]


def _without_strays(
    battery: list[Question],
    orders: dict[str, list[str]],
    columns: dict[str, Column],
    lines: Lines,
    stated: Stated,
) -> dict[str, list[str]]:
    """A number at an end that is no more like its neighbour than like the other end becomes a stray code."""
    run = sorted({number for question in battery for number in question.numbers.values()})
    is_bare = all(q.numbers and all(a == str(n) for a, n in q.numbers.items()) for q in battery)
    if not is_bare or len(run) <= FEWEST_STEPS + 1 or not _are_judged(battery, lines, _FEWEST_QUESTIONS):
        return orders
    answers = _answers(battery, run, columns, lines)
    counts, names = CrossCounts.of(answers, len(run)), [question.name for question in battery]
    given = next((stated.orders[name] for name in names if name in stated.orders), None)
    for end, beside in ((0, 1), (len(run) - 1, len(run) - 2)):
        rest, code = counts.without(end), str(run[end])
        if run[end] in (1, -run[-1], -run[0] or None) or (given is not None and code in given):
            continue
        if run[-1] == 10 or not _is_left_by_some(answers == end):  # From 0 to 10 is a usual scale.
            continue
        depth, error = rest.depth(end, beside)
        if not (depth > max(_UNCLEAR, 4 * error) and rest.shows_order()):
            continue
        if given is None and not rest.is_off_end(end, beside):
            zeros = sum(q.counts.get("0", 0) for q in battery) / (len(battery) * len(lines))
            is_open = all(columns[n].is_clustered and stated.uses.get(n, "form") == "form" for n in names)
            is_open &= all(columns[n].missing is None and columns[n].order is None for n in names)
            if code == "0" and zeros >= _MANY_ZEROS and is_open:
                raise _about_zero(names, orders[names[0]])
            continue
        for name in names:
            column = columns[name]
            if column.missing != () and code not in (column.not_missing or ()):
                orders[name] = [answer for answer in orders[name] if answer != code]
                span = span_of(np.array(orders[name], float))
                columns[name] = amended(column, stray_codes=(*(column.stray_codes or ()), code), span=span)
    return orders


def _is_left_by_some(cells: np.ndarray) -> bool:
    """Gaps gather in a few people's rows. An answer that anybody gives, or some throughout, is an answer."""
    by_chance = 1 - np.prod(1 - cells.mean(axis=0))
    return bool(
        cells.any(axis=1).mean() < _GATHERED * by_chance and np.mean(cells.mean(axis=1) > 2 / 3) < _MANY_ZEROS
    )


def _about_zero(names: list[str], order: list[str]) -> errors.Question:
    whole, rest = ({names[0]: {"order": steps}} for steps in (order, order[1:]))
    return errors.Question(
        f"In {named(names, 3)}, some who have a 0 answer like those with a 1, and some like anybody. "
        "Say that 0 is the lowest point",
        Setting("columns", whole),
        ", or that the scale starts at 1",
        Setting("columns", rest),
        ".",
        answers={"0 is the lowest point": {"columns": whole}, "0 means no answer": {"columns": rest}},
    )


def _orders_by_rows(
    questions: list[Question], columns: Mapping[str, Column], lines: Lines
) -> dict[str, list[str]]:
    """For questions with the same answers, wherever they stand, the order that their rows show."""
    groups: dict[frozenset[str], list[Question]] = {}
    for question in sorted(questions, key=lambda question: -len(question.counts)):
        offer = frozenset(question.counts)
        if len(offer) >= FEWEST_STEPS:
            recent = list(groups)[-_JUDGED_QUESTIONS:] if offer not in groups and question.is_worded else ()
            fuller = (other for other in recent if offer < other and 2 * len(offer) > len(other))
            groups.setdefault(next(fuller, offer), []).append(question)
    orders: dict[str, list[str]] = {}
    for group in (group for group in groups.values() if len(group) >= _FEWEST_QUESTIONS):
        cells = sum((Counter(question.counts) for question in group), Counter[str]())
        answers = sorted(answer for answer in cells if cells[answer] >= _FEWEST_CELLS)
        if not FEWEST_STEPS <= len(answers) <= _MOST_STEPS:
            continue
        numbers = group[0].numbers
        if not group[0].is_worded:
            # Numbers have their order. What is open is which of these columns are on a scale.
            if (
                _is_scale_run(run := sorted(numbers.values()))
                and len(run) > FEWEST_STEPS
                and _may_rise(group, lines)
            ):
                counts, order = _counts(group, run, columns, lines), sorted(numbers, key=numbers.__getitem__)
                steady = counts.steady() & counts.shows_order()
                orders |= {q.name: order for q, is_steady in zip(group, steady, strict=False) if is_steady}
            continue
        counts = _counts(group, answers, columns, lines)
        if numbers:
            counts = counts.on(sorted(counts.order, key=lambda at: numbers[answers[at]]))
        if not (numbers and counts.shows_order()):
            # Letters are mostly names, and among a few questions some order fits those by chance.
            are_letters = all(len(answer.rstrip("0123456789")) < 2 and answer.isascii() for answer in answers)
            is_thin = len(answers) == FEWEST_STEPS or len(group) < 2 * _FEWEST_QUESTIONS
            texts = [t for t in recoded(columns[group[0].name], lines).texts if folded(t) in answers]
            if (are_letters and is_thin) or _are_names(texts):
                continue
            if not (counts := counts.best_scale()).shows_order():
                continue
        order = [answers[at] for at in counts.order]
        if not numbers and cells[order[0]] > cells[order[-1]]:  # The same way round in every language.
            order.reverse()
        orders |= {question.name: order for question in group}
    return orders


def _are_names(texts: list[str]) -> bool:
    """Brands that segments prefer can correlate just as a scale does. But a scale's steps share wording."""
    if any(text[0].islower() or len(text.split()) > 2 for text in texts):
        return False
    size = 4 if any(text[0].isupper() or text.isascii() for text in texts) else 2
    parts = Counter(
        p for t in map(folded, texts) for p in {t[at : at + size] for at in range(len(t) - size + 1)}
    )
    return max(parts.values(), default=0) < 2


def _may_rise(group: list[Question], lines: Lines, fewest: int = 2) -> bool:
    """Not if the file calls them nominal."""
    declared = (lines.declared.get(question.name) for question in group)
    is_nominal = any(c and c.role == CATEGORY and c.reason != Reason.LABELLED for c in declared)
    return _are_judged(group, lines, fewest) and not is_nominal


def _are_judged(battery: list[Question], lines: Lines, fewest: int = 2) -> bool:
    return len(lines.head) >= _FEWEST_JUDGED_ROWS and len(battery) >= fewest


def _counts(
    battery: list[Question], steps: Sequence[int | str], columns: Mapping[str, Column], lines: Lines
) -> CrossCounts:
    return CrossCounts.of(_answers(battery, steps, columns, lines), len(steps))


def _answers(
    battery: list[Question], steps: Sequence[int | str], columns: Mapping[str, Column], lines: Lines
) -> np.ndarray:
    """(rows, questions): the place among `steps`, which are the answers or their numbers, or -1."""
    places, given = {step: place for place, step in enumerate(steps)}, []
    for question in battery[:_JUDGED_QUESTIONS]:
        values = recoded(columns[question.name], lines.head)
        answers = map(answer_key, values.texts, values.numbers.tolist())
        own = [places.get(answer, places.get(question.numbers.get(answer, ""), -1)) for answer in answers]
        given.append(values.spread(np.array(own, int), -1))
    return np.column_stack(given)
