"""An item matrix: a table whose columns are items, ticked with 1 or true."""

from dataclasses import replace

from rock._data.notes import Note
from rock._data.settings import CATEGORY, HELD_BACK, ITEM, LEFT_OUT, WEIGHT, Column, Reason, Settings
from rock._io.infer import roles
from rock._io.infer.binary_cells import holds_ticks, ticked
from rock._io.infer.draft import Draft
from rock._io.infer.stated import free_columns
from rock._io.infer.tick_boxes import own_tick
from rock._io.lines import Lines

_MOST_OTHERS = 20
_ITEMS_FOR_A_LABEL, _ITEMS_FOR_ANOTHER = 10, 50
_SPARSE = 1 / 3


def fits(lines: Lines, settings: Settings) -> bool:
    """All columns hold ticks, but for ids and a label at the sides."""
    names = free_columns(lines, settings)
    # Too many others among the first few settle it for a wide table.
    if sum(not _is_box(name, lines) for name in names[: 2 * _MOST_OTHERS]) > _MOST_OTHERS:
        return False
    places = [j for j, name in enumerate(names) if _is_box(name, lines)]
    if sum(lines.column(names[j]).filled > 0 for j in places) < 3 or places[-1] - places[0] >= len(places):
        return False
    others = names[: places[0]] + names[places[-1] + 1 :]
    labels = [
        name for name in others[:_MOST_OTHERS] if roles.proposed(name, lines).role not in (LEFT_OUT, WEIGHT)
    ]
    most_labels = (1 if len(places) >= _ITEMS_FOR_A_LABEL else 0) + len(places) // _ITEMS_FOR_ANOTHER
    return len(others) <= _MOST_OTHERS and len(labels) <= most_labels


def note_saved(draft: Draft) -> None:
    draft.notes.append(Note("item matrix", share=None, presence_only=draft.settings.presence_only))


def find_items(draft: Draft) -> None:
    """An unnamed layout was recognised, not asked for; then zeros count unless ones are rare."""
    lines, settings, notes = draft.lines, draft.settings, draft.notes
    names = free_columns(lines, settings)
    items = [name for name in names if _is_item(name, lines, counts_too=settings.layout is not None)]
    presence_only = settings.presence_only
    if presence_only is None:
        ones = sum(_ticks_in(name, lines) for name in items)
        presence_only = bool(settings.layout or ones < _SPARSE * len(lines) * len(items))
        share = ones / max(1, len(lines) * len(items))
        notes.append(Note("item matrix", share=share, presence_only=presence_only))
    proposals = {name: Column(name, ITEM) for name in items if presence_only}
    for name in set(names).difference(items):
        found = roles.proposed(name, lines)
        proposals[name] = (
            found if found.role in (LEFT_OUT, WEIGHT) else Column(name, HELD_BACK, Reason.NO_TICKS)
        )
    draft.settings, draft.proposals = replace(settings, presence_only=presence_only), proposals


def _is_box(name: str, lines: Lines) -> bool:
    return holds_ticks(lines.column(name)) or own_tick(name, lines) is not None


def _ticks_in(name: str, lines: Lines) -> int:
    values = lines.column(name)
    return values.filled if own_tick(name, lines) else int(values.counts[ticked(values)].sum())


def _is_item(name: str, lines: Lines, *, counts_too: bool) -> bool:
    values = lines.column(name)
    if holds_ticks(values, answers_too=True) or own_tick(name, lines):
        return name not in lines.declared or lines.declared[name].role in (None, CATEGORY)
    if not counts_too:
        return False
    if len(values.distinct) == 1:
        return values.filled < len(values)
    has_absences = values.filled < len(values) or bool((values.numbers == 0).any())
    return values.numeric_share == 1 and has_absences and roles.proposed(name, lines).reason != Reason.ID
