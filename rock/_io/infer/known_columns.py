"""Columns that hold no answers of their own: a tool's paradata, and a question that is given twice."""

import re
from collections import defaultdict

import numpy as np

from rock._data.notes import Note
from rock._data.settings import LEFT_OUT, MULTI_SELECT, Column, Reason, overlay
from rock._data.spelling import folded
from rock._data.values import Values
from rock._io.exports import CONTACT_DETAILS, WRITE_INS, Export, fits
from rock._io.infer.binary_cells import holds_ticks, ticked
from rock._io.infer.splitting import is_ranking
from rock._io.lines import Lines

_BEFORE_AN_OPTION = re.compile(r"___|[/._\[]| \[| - |: ")
_OLD_QUALTRICS_NAME = re.compile(r"V\d+")
_JUDGED_VALUES = 1_000


def known_columns(lines: Lines, notes: list[Note]) -> dict[str, Column]:
    """What `Lines.declared` says of some columns, with what their names and their tool add."""
    known = {}
    if lines.export is not None:
        notes.append(Note("known export", tool=lines.export.tool))
        known = _of_export(lines, lines.export)
    known |= _given_twice(lines)
    return {name: overlay(lines.declared.get(name, Column(name)), column) for name, column in known.items()}


def _of_export(lines: Lines, export: Export) -> dict[str, Column]:
    known, in_timings, in_paradata = {}, False, False
    for name in lines.names:
        label = lines.declared.get(name, Column(name)).label or ""
        own = label if label and _OLD_QUALTRICS_NAME.fullmatch(name) else name
        in_timings = in_timings or fits(export.timings, own)
        in_paradata = (
            in_timings
            or (in_paradata and fits(export.trailing, own))
            or fits(export.signature, label)
            or (fits(export.signs, label) and fits(export.paradata, label))
            or any(fits(pattern, own) for pattern in (export.signature, export.paradata, CONTACT_DETAILS))
        )
        if in_paradata and fits(export.status, own):
            in_paradata = _is_a_status(name, lines, export)
        if fits(export.id, own):
            known[name] = Column(name, LEFT_OUT, Reason.ID)
        elif export.lists_orders:
            continue
        elif in_paradata:
            known[name] = Column(name, LEFT_OUT, Reason.PARADATA)
        elif (fits(export.write_ins, name) or fits(WRITE_INS, name)) and _is_written_in(name, lines):
            known[name] = Column(name, LEFT_OUT, Reason.FREE_TEXT)
        elif export.separator and _lists_answers(lines.column(name), export.separator):
            known[name] = Column(name, MULTI_SELECT, Reason.SEVERAL_ANSWERS, separator=export.separator)
    return known


def _is_a_status(name: str, lines: Lines, export: Export) -> bool:
    """A form's status is 0, 1 or 2, and closes its fields. Before more fields, 0 and 1 are no and yes."""
    if f"{name.rpartition('_')[0]}_timestamp" in lines.positions:
        return True
    texts, after = set(map(folded, lines.column(name).texts)), lines.names[lines.positions[name] + 1 :]
    if not texts <= {"0", "1", "2", "incomplete", "unverified", "complete"}:
        return False
    return len(texts) < 2 or not after or not (texts <= {"0", "1"} or fits(export.status, after[0]))


def _is_written_in(name: str, lines: Lines) -> bool:
    """Such names also belong to a form's fields, which most fill in, to ticks, and to a grid's last line."""
    values, position = lines.column(name), lines.positions[name]
    if not 0 < values.filled < len(values) / 2 or holds_ticks(values, answers_too=True):
        return False
    if len(values.distinct) == 1:
        return values.texts[0] not in name
    before = set(lines.column(lines.names[position - 1]).texts if position else ())
    return values.share(np.array([text in before for text in values.texts])) < 1 / 2


def _lists_answers(values: Values, separator: str) -> bool:
    """Every cell ends in the separator, or most that hold it are made of answers that also stand alone."""
    texts = values.distinct[:_JUDGED_VALUES].to_pylist()
    alone, several = set(texts), [text.split(separator) for text in texts if separator in text]
    if texts and all(text.endswith(separator) for text in texts):
        return not is_ranking(texts, separator)
    return sum(alone.issuperset(parts) for parts in several) > max(1, len(several) / 2)


def _given_twice(lines: Lines) -> dict[str, Column]:
    """Ticks keep answers apart that one cell may not. Where a row has one answer, its column is plainer."""
    options = defaultdict(list)
    for name in filter(_BEFORE_AN_OPTION.search, lines.names):
        stems = (name[: mark.start()] for mark in _BEFORE_AN_OPTION.finditer(name))
        if parents := [stem for stem in stems if stem in lines.positions]:
            options[parents[-1]].append(name)
    known = {}
    for parent, names in options.items():
        names = [name for name in names if holds_ticks(lines.head.column(name), answers_too=True)]
        if len(names) < 2:
            continue
        ticks = np.array([values.spread(ticked(values), False) for values in map(lines.head.column, names)])
        if not _decides(lines.head.column(parent), ticks):
            continue
        if ticks.sum(axis=0).max() > 1:
            known[parent] = Column(parent, LEFT_OUT, Reason.ALSO_AS_TICKS)
        else:
            known |= {name: Column(name, LEFT_OUT, Reason.ALSO_WHOLE) for name in names}
    return known


def _decides(whole: Values, ticks: np.ndarray) -> bool:
    """Whether the ticks (options, rows) follow from the whole answer, and are there just when it is."""
    _, firsts, groups = np.unique(whole.codes, return_index=True, return_inverse=True)
    follows = (ticks == ticks[:, firsts[groups]]).all()
    return bool(follows and len(whole.distinct) > 1 and (ticks.any(axis=0) == (whole.codes >= 0)).all())
