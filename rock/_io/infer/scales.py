"""Puts answers in order: as the user or the file says, by their wording, or by the numbers of a battery."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations

import numpy as np

from rock._base.errors import RockError
from rock._base.wording import named, quoted
from rock._data.notes import Note
from rock._data.settings import CATEGORY, ITEM, LEFT_OUT, Column, Reason, amended
from rock._data.spelling import folded, is_non_answer
from rock._io.infer.batteries import MOST_ANSWERS, Question, answer_key, battery_name, find_batteries
from rock._io.infer.scale_words import FEWEST_STEPS, in_rising_order, worded_scale
from rock._io.lines import Lines
from rock._io.recoding import new_names, recoded

_MOST_STEPS = 11
_UNKNOWN_WORDS = 0.05
"""A worded scale may leave this share of the answers off it, as slips of the pen."""

_JUDGED_QUESTIONS, _FEWEST_JUDGED_ROWS = 30, 100
_STANDARD_ERRORS = 6
_AS_FAR = 0.8
"""Neighbouring codes differ as much as distant ones (1) if they are nominal, and far less on a scale."""
_COPIES = 0.9


def with_scales(columns: Mapping[str, Column], lines: Lines, notes: list[Note]) -> dict[str, Column]:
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
    for battery in given.values():
        orders |= _battery_orders(battery, columns, lines, notes)
    texts = {text for name in orders for text in recoded(columns[name], lines).texts}
    spelled = {folded(text): text for text in sorted(texts, reverse=True) if not folded(text).isdecimal()}
    for name, question in questions.items():
        column = columns[name]
        if question is None or column.order is not None or column.role != CATEGORY:
            continue
        if order := orders.get(name) or _worded_order([question]) or _anchored_order(question):
            columns[name] = amended(column, order=tuple(spelled.get(answer, answer) for answer in order))
    return columns


def declared_order(column: Column) -> Column:
    """Files list "don't know" and missing codes beyond the ends of a scale, where they are no steps."""
    if not column.order:
        return column
    off = {*(column.missing or ()), *(column.stray_codes or ())}
    order = [text for text in column.order if text not in off]
    on_scale = [place for place, text in enumerate(order) if not is_non_answer(text)]
    return amended(column, order=tuple(order[on_scale[0] : on_scale[-1] + 1]) if len(on_scale) > 1 else ())


def with_stated_orders(
    columns: Mapping[str, Column], orders: Mapping[str, tuple[str, ...]], lines: Lines, notes: list[Note]
) -> dict[str, Column]:
    """An order serves the column's whole battery, unless it only turns that one question round."""
    columns = dict(columns)
    for name, order in orders.items():
        column = columns[name]
        battery = [
            n for n in lines.names if n == name or (column.battery and columns[n].battery == column.battery)
        ]
        others = [other for other in battery if other not in orders]
        if _keys(order) == _keys(column.order or ())[::-1] and order:
            others = []
        if others:
            notes.append(Note("order shared", name, names=others))
        _check_order(name, order, [columns[member] for member in battery], lines, notes)
        columns |= {member: amended(columns[member], order=order) for member in (name, *others)}
    return columns


def in_own_spelling(column: Column, lines: Lines) -> Column:
    """With each step of the order written as the column's items are."""
    if not column.order:
        return column
    values = recoded(column, lines)
    if set(column.order).issuperset(values.texts):
        return column
    own = {folded(text): text for text in column.spellings or ()}
    for at in np.argsort(values.counts):
        if not np.isnan(number := values.numbers[at]):
            own[f"{number:.15g}"] = own.get(key := folded(values.texts[at]), key)
    held = set(values.texts) if column.spellings is None else set(column.spellings)
    return amended(column, order=tuple(t if t in held else own.get(folded(t), t) for t in column.order))


def _keys(texts: Collection[str]) -> list[str]:
    return [folded(text) for text in texts]


def _check_order(
    name: str, order: Sequence[str], battery: list[Column], lines: Lines, notes: list[Note]
) -> None:
    if not order:
        return
    known, own = set[str](), list[str]()
    for column in battery:
        values = recoded(column, lines)
        known |= {
            *_keys([*values.texts, *new_names(values.texts, column)]),
            *(f"{n:.15g}" for n in values.numbers),
        }
        own = values.texts if column.name == name else own
    unknown = [text for text in order if folded(text) not in known]
    if len(order) - len(unknown) < 2 <= len(own):
        raise RockError(
            f"An order for {quoted(name)} needs at least two of its values, lowest first. "
            f"It holds {named(own, 8)}, and the order is {named(order, 8)}."
        )
    if unknown:
        notes.append(Note("unknown values", name, names=unknown))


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
    if _behave_as_names(battery, run, columns, lines):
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
    order = max(worded_scale(counts), in_rising_order(counts), key=len)
    return order if sum(counts[answer] for answer in order) >= (1 - _UNKNOWN_WORDS) * counts.total() else []


def _anchored_order(question: Question) -> list[str]:
    """Numbers with words at the ends only, as in ``1 - Not at all``, 2, 3, 4, ``5 - Very``."""
    order = sorted(question.numbers, key=question.numbers.__getitem__)
    if not _is_scale_run([question.numbers[answer] for answer in order]) or question.is_worded:
        return []
    bare = [answer == str(question.numbers[answer]) for answer in order]
    return [] if bare[0] or bare[-1] else order


def _is_scale_run(run: list[int]) -> bool:
    """From 0 or 1, or around 0. One step may never have been chosen."""
    if len(run) < FEWEST_STEPS:
        return False
    steps = run[-1] - run[0] + 1
    is_full = len(run) == steps or FEWEST_STEPS < len(run) == steps - 1
    return run[0] in (0, 1, -run[-1]) and steps <= _MOST_STEPS and is_full


def _behave_as_names(
    battery: list[Question], run: list[int], columns: Mapping[str, Column], lines: Lines
) -> bool:
    """Whether the rows show that the numbers have no order.

    On a scale, those who answer 2 are more like those who answer 3, in their other answers, than like those
    who answer 5. This compares the chi-square distances of neighbouring and of distant codes.
    """
    steps = np.column_stack(
        [_steps(q, run, columns[q.name], lines.head) for q in battery[:_JUDGED_QUESTIONS]]
    )
    if len(steps) < _FEWEST_JUDGED_ROWS or steps.shape[1] < 2:
        return False
    count, width = steps.shape[1], len(run) + 1
    one_hot = np.eye(width, dtype=np.float32)[steps].reshape(len(steps), -1)
    together = (one_hot.T @ one_hot).astype(float).reshape(count, width, count, width)
    rows = np.einsum("jvjv->jv", together).copy()
    together[np.arange(count), :, np.arange(count)] = 0
    # For distant and for neighbouring codes: chi-square, its degrees of freedom, its rows, and its most.
    totals = np.zeros((2, 4))
    for low, high in combinations(range(len(run)), 2):
        held = (rows[:, low] > 0) & (rows[:, high] > 0)
        first, second = together[held, low], together[held, high]
        m, n = rows[held, low, None, None], rows[held, high, None, None]
        chi_square = ((first * n - second * m) ** 2 / (np.maximum(first + second, 1) * m * n)).sum()
        freedom = np.count_nonzero(first + second) - held.sum() * (count - 1)
        totals[int(high == low + 1)] += (
            chi_square,
            freedom,
            (m * n / (m + n)).sum(),
            (m + n).sum() * (count - 1),
        )
    (far, far_freedom, far_rows, _), (near, freedom, near_rows, most) = totals
    # Unrelated columns say nothing about order, and neither do copies of one column.
    if near - freedom <= _STANDARD_ERRORS * np.sqrt(2 * freedom) or near > _COPIES * most or not far_rows:
        return False
    return bool((near - freedom) / near_rows > _AS_FAR * (far - far_freedom) / far_rows)


def _steps(question: Question, run: list[int], column: Column, lines: Lines) -> np.ndarray:
    """Each row's place in the run, or one past its end for no answer."""
    values = recoded(column, lines)
    answers = map(answer_key, values.texts, values.numbers.tolist())
    places = [run.index(question.numbers[a]) if a in question.numbers else len(run) for a in answers]
    return values.spread(np.array(places, int), len(run))
