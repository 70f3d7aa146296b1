"""The reader's guesses, as named rules in the order in which they are made."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from enum import Flag, auto

from rock._base.memory import collector_paused
from rock._data.settings import LAYOUTS
from rock._io.formats.parsed import Parsed
from rock._io.infer import baskets, cells, columns, layouts, matrix, orders, series
from rock._io.infer.column_notes import without_blanked
from rock._io.infer.draft import Draft
from rock._io.infer.known_columns import known_columns
from rock._io.infer.repeats import ITEM_CODE, ITEM_NAME
from rock._io.infer.sales.lookups import Lookup
from rock._io.infer.stated import followed
from rock._io.infer.tidying import tidy
from rock._io.infer.weights import with_mean_weight
from rock._io.names import position_of
from rock._io.options import ReadOptions, ReadPlan
from rock._io.streaming.chunks import Chunks
from rock._io.streaming.tallies import Tallies


class When(Flag):
    """A reading has no saved plan, or that of this same file, or that of an earlier one."""

    FRESH = auto()
    SAME_FILE = auto()
    LATER_FILE = auto()
    PINNED = SAME_FILE | LATER_FILE
    ALWAYS = FRESH | PINNED


@dataclass(frozen=True)
class Rule:
    """One step towards a plan. It is taken for some `layouts`, or with None for any."""

    name: str
    run: Callable[[Draft], None]
    layouts: Collection[str] | None = None
    when: When = When.ALWAYS


def _follow_renamed_columns(draft: Draft) -> None:
    draft.settings = followed(draft.settings, draft.lines.names, draft.notes)


def _find_class_elsewhere(draft: Draft) -> None:
    """Beside a file of classes, a class column that the data does not name is that file's."""
    settings, wanted = draft.settings, draft.settings.class_column
    if not draft.options.has_class_file or wanted is None or any(c.name == wanted for c in settings.columns):
        return
    if position_of(wanted, draft.lines.names) is None or str(wanted).isdigit():
        draft.settings = replace(settings, class_column=None, classes_column=wanted)


def _find_known_columns(draft: Draft) -> None:
    draft.lines.declared.update(known_columns(draft.lines, draft.notes))


def _bin_all_chunks(draft: Draft) -> None:
    if draft.tallies is not None:
        draft.settings = draft.tallies.with_all_numbers(draft.settings, draft.options, draft.notes)


def _find_mean_weight(draft: Draft) -> None:
    lines, chunks = draft.lines, draft.chunks
    parts = [lines] if chunks is None else (lines.of(chunks[n]) for n in range(len(chunks)))
    draft.lines = with_mean_weight(lines, replace(draft.settings, layout=draft.layout), parts, draft.notes)


_TABLES = ("table", "matrix")

RULES = (
    Rule("order lines for baskets", layouts.refuse_orders_as_baskets, when=When.LATER_FILE),
    Rule("lines on a later sheet", layouts.find_sheet_of_lines, when=When.FRESH),
    Rule("renamed columns", _follow_renamed_columns),
    Rule("class in a second file", _find_class_elsewhere),
    Rule("layout", layouts.recognise),
    Rule("known columns", _find_known_columns, set(LAYOUTS) - {"baskets"}, When.FRESH),
    Rule("lines that belong together", layouts.note_repeats, _TABLES, When.FRESH),
    Rule("ids among items", baskets.find_ids, ["baskets"], When.FRESH),
    Rule("baskets without a class", baskets.drop_lacking_class, ["baskets"], When.PINNED),
    Rule("baskets", baskets.settle, ["baskets"]),
    Rule("order lines", orders.settle, ["long"]),
    Rule("returns", orders.find_returns, ["long"]),
    Rule("series", series.settle, ["series"]),
    Rule("order of steps", series.order_steps, ["series"]),
    Rule("items of a matrix", matrix.find_items, ["matrix"], When.FRESH),
    Rule("saved matrix", matrix.note_saved, ["matrix"], When.PINNED),
    Rule("stated choices", columns.take_stated, _TABLES),
    Rule("codes spread over columns", cells.find_pools, ["table"], When.FRESH),
    Rule("numbers with a unit", cells.find_units, ["table"], When.FRESH),
    Rule("roles", columns.propose_roles, _TABLES, When.FRESH),
    Rule("answers in brackets", cells.find_brackets, ["table"], When.FRESH),
    Rule("saved roles", columns.take_saved_roles, _TABLES, When.PINNED),
    Rule("new weight", columns.find_new_weight, _TABLES, When.LATER_FILE),
    Rule("columns to use", columns.bring_into_use, _TABLES),
    Rule("not asked", columns.find_not_asked, ["table"], When.FRESH),
    Rule("stray codes", columns.find_stray_codes, _TABLES, When.FRESH),
    Rule("new stray codes", columns.find_new_stray_codes, _TABLES, When.LATER_FILE),
    Rule("roles without the codes", columns.propose_again, ["table"], When.FRESH),
    Rule("times taken", columns.find_timings, ["table"], When.FRESH),
    Rule("batteries and scales", columns.find_scales, _TABLES, When.FRESH),
    Rule("stray codes as missing", columns.blank_stray_codes, _TABLES),
    Rule("stated orders", columns.take_stated_orders, _TABLES),
    Rule("tick boxes", columns.find_tick_boxes, _TABLES, When.FRESH),
    Rule("columns set aside", columns.set_aside, _TABLES),
    Rule("recodes", columns.find_recodes, ["table"], When.FRESH),
    Rule("one weight", columns.choose_weight, _TABLES),
    Rule("possible weight", columns.ask_about_weight, _TABLES, When.FRESH),
    Rule("only ids or constants", columns.use_last_resort, _TABLES, When.FRESH),
    Rule("bins and spellings", columns.complete, _TABLES),
    Rule("table", columns.settle, _TABLES),
    Rule("bins of all chunks", _bin_all_chunks),
    Rule("mean weight", _find_mean_weight),
)


@collector_paused()
def infer(
    parsed: Parsed,
    options: ReadOptions,
    chunks: Chunks | None = None,
    *,
    lookup: Lookup | None = None,
    rules: Sequence[Rule] = RULES,
) -> ReadPlan:
    """`parsed` has the cells of a file in one chunk, or a sketch of those in all its `chunks`."""
    draft = _drafted(parsed, options, chunks, rules)
    if lookup is not None and (item := _item_in(lookup, draft)):
        given = replace(options.given, item_column=item, assumed=(*options.given.assumed, "item_column"))
        draft = _drafted(parsed, replace(options, given=given), chunks, rules)
    return ReadPlan(
        options.answered(replace(draft.settings, layout=draft.layout)),
        draft.lines,
        tuple(without_blanked(draft.notes + draft.lines.notes())),
        () if draft.tallies is None else tuple(draft.tallies.starts),
        draft.returns_column,
        draft.step_order,
    )


def _drafted(parsed: Parsed, options: ReadOptions, chunks: Chunks | None, rules: Sequence[Rule]) -> Draft:
    """Every rule needs the rows, so the header, titles and footer are found first."""
    notes = list(parsed.notes)
    lines, settings = tidy(parsed, options.settings, notes)
    draft = Draft(options, parsed, lines, settings, notes, chunks)
    if chunks is not None:
        draft.tallies = Tallies(lines, chunks)
        draft.lines = replace(lines.of(chunks.start()), totals=draft.tallies)
    now = When.FRESH if not options.is_pinned else When.SAME_FILE if options.is_same_file else When.LATER_FILE
    for rule in rules:
        if now in rule.when and (rule.layouts is None or draft.layout in rule.layouts):
            rule.run(draft)
    return draft


def _item_in(lookup: Lookup, draft: Draft) -> str | None:
    """Lines often have an item's name and its code. The item is the one that the lookup has."""
    options, lines, proposed = draft.options, draft.lines.head, draft.settings.item_column
    if proposed is None or options.is_pinned or options.given.stated("item_column") is not None:
        return None
    names = [name for name in lines.names if ITEM_NAME.fullmatch(name) or ITEM_CODE.fullmatch(name)]
    if not (others := [name for name in names if name != proposed]):
        return None
    best = max([str(proposed), *others], key=lambda n: max(lookup.matches(lines.column(n).texts).values()))
    return None if best == proposed else best
