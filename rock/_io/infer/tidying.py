"""Finds the header, and the titles, totals and blank lines around the rows."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rock._base.errors import NoRowsError, RockError
from rock._base.messages import Setting
from rock._data.notes import Note
from rock._data.settings import DEFAULT_MISSING, STORAGE, Column, Settings
from rock._io.body import Body, lines_like
from rock._io.exports import Export, export_at_top, export_named
from rock._io.formats.parsed import Parsed
from rock._io.grid import Grid
from rock._io.infer import header, titles_footers
from rock._io.infer.matching import known_names, names_a_column, names_as_known
from rock._io.infer.shape import FEW_LINES, Shape, are_baskets, shape_of
from rock._io.lines import Lines
from rock._io.names import JOINER, distinct_names

_MOST_REPEATS = 1 / 4
_MOSTLY = 0.9


@dataclass(frozen=True)
class _Outline:
    """A file's rows, and what its header says. `labels` has the columns' wording by position."""

    body: Body
    names: list[str]
    labels: dict[int, str] = field(default_factory=dict)
    export: Export | None = None


def tidy(parsed: Parsed, settings: Settings, notes: list[Note]) -> tuple[Lines, Settings]:
    """Also fills in how the file is stored, and the layout if it is baskets.

    The grid may be a sketch of a larger file. Notes that count lines are in `Lines.skipped`.
    """
    found: dict[str, Any] = dict.fromkeys(STORAGE) | parsed.storage
    if parsed.names is None:
        outline = _outline(parsed.grid, settings, found, notes)
    else:
        outline, found["header"] = _declared_outline(parsed.names, parsed.grid), True
    grid, skipped = outline.body.rows_in(parsed.grid)
    names = distinct_names(outline.names)
    made = [new for old, new in zip(outline.names, names, strict=True) if old != new]
    if made and found["header"] and found.get("layout") != "baskets":
        notes.append(Note("renamed columns", names=made))
    found["decimal"] = (
        settings.stated("decimal")
        or found["decimal"]
        or _decimal_mark(grid, settings, found["separator"], notes)
    )
    found["missing"] = DEFAULT_MISSING if settings.missing is None else settings.missing
    assumed = tuple(name for name in STORAGE if settings.stated(name) is None and found[name] is not None)
    names = names_as_known(names, settings, found["header"], notes)
    declared = {j: Column(j + 1, label=label) for j, label in outline.labels.items()} | parsed.declared
    has_class = parsed.class_position is not None and parsed.class_position < len(names)
    lines = Lines(
        grid,
        names,
        found["missing"],
        found["decimal"],
        declared={names[j]: replace(c, name=names[j]) for j, c in declared.items() if j < len(names)},
        declared_class=names[parsed.class_position or 0] if has_class else None,
        export=outline.export,
        body=outline.body,
        skipped=tuple(skipped),
        is_padded=any(outline.names) and len(grid) * len(names) <= 2 * len(grid.cells),
    )
    return lines, replace(settings, **found, assumed=assumed)


def _declared_outline(declared: list[str], grid: Grid) -> _Outline:
    if not (names := header.header_names([declared])):
        raise RockError("The file has no columns. Check that it was saved whole.")
    if not len(grid):
        raise NoRowsError("The file names its columns but has no rows. Check that it was saved whole.")
    return _Outline(Body(width=len(names)), names, export=export_named(names))


def _outline(grid: Grid, settings: Settings, found: dict[str, Any], notes: list[Note]) -> _Outline:
    skipped = settings.stated("skip_rows")
    grid = grid.between(int(np.searchsorted(grid.line_numbers, skipped or 0, side="right")))
    grid = grid.where(grid.reach > 0)
    if not len(grid):
        remedy = "Skip fewer lines" if skipped else "Check the file, or choose a sheet"
        setting = Setting("skip_rows" if skipped else "sheet")
        raise RockError(f"There is no data: every cell is empty. {remedy}", setting, ".")
    shape = _shape(grid, settings)
    grid = grid.between(_titles(grid, shape, settings))
    found["skip_rows"] = int(grid.line_numbers[0]) - 1 if skipped is None else skipped
    found["footer_rows"] = footer = _footer(grid, shape, settings)
    if footer >= len(grid):
        raise RockError("No line is left. Skip fewer lines at the end", Setting("footer_rows"), ".")
    grid = grid.between(0, len(grid) - footer)
    has_known_width = settings.complete and grid.reach.max() <= len(known_names(settings))
    indent = 0 if has_known_width else int(grid.extent[0].min())
    grid = grid.without_first(indent)
    export, depth = (None, 1) if settings.stated("header") is False else export_at_top(grid)
    if settings.layout == "baskets" or (
        _is_layout_open(settings) and not export and are_baskets(grid, settings, shape)
    ):
        found["layout"] = "baskets"
        outline = _baskets(grid, settings, found, notes)
    else:
        outline = _columns(grid, settings, found, notes, export, depth)
    numbers = grid.line_numbers
    top, first, last = int(numbers[0]), int(numbers[found["header_rows"] or 0]), int(numbers[-1])
    body = replace(outline.body, top=top, first=first, last=last, indent=indent, keeps_empty=False)
    return replace(outline, body=body)


def _titles(grid: Grid, shape: Shape, settings: Settings) -> int:
    if settings.stated("skip_rows") is not None or _keeps_all(settings, settings.skip_rows):
        return 0
    known = _known_header(grid, settings)
    titles = titles_footers.title_lines(grid, shape) if known is None else known
    if titles and export_at_top(grid)[1] > titles:
        return 0  # A blank line stands inside a known header.
    if titles and shape.is_baskets:
        # Unless another header follows, the user means the title, and not the first basket.
        is_meant = settings.stated("header") and not header.baskets_have_header(grid.between(titles))
        titles -= 1 if is_meant else 0
    elif titles and (depth := settings.stated("header_rows")):
        titles = titles if known or _stand_apart(grid, titles, depth) else 0
    return titles


def _stand_apart(grid: Grid, titles: int, depth: int) -> bool:
    """A stated header counts from the top. It passes over only such titles as cannot be part of it."""
    below = grid.between(titles)
    export, least = export_at_top(below)
    if export is not None:
        return depth <= least
    if not header.has_header(below):
        return False
    if titles_footers.follows_blank(grid, titles):
        return depth <= header.header_depth(below)
    return depth == 1 and bool((grid.filled[:titles] == 1).all())


def _footer(grid: Grid, shape: Shape, settings: Settings) -> int:
    if (stated := settings.stated("footer_rows")) is not None:
        return int(stated)
    return 0 if _keeps_all(settings, settings.footer_rows) else titles_footers.footer_lines(grid, shape)


def _keeps_all(settings: Settings, skipped_before: int | None) -> bool:
    """Any text can be an item, so saved settings skip lines only at an end where their own file had some."""
    return settings.complete and settings.layout == "baskets" and not skipped_before


def _is_layout_open(settings: Settings) -> bool:
    of_columns = (settings.order_column, settings.item_column, settings.series_in, settings.presence_only)
    return settings.layout is None and all(choice is None for choice in of_columns)


def _shape(grid: Grid, settings: Settings) -> Shape:
    """Of the lines that are least likely to be titles or notes."""
    end = len(grid) - 2 if len(grid) > FEW_LINES else None
    shape = shape_of(grid.between(min(len(grid) // 3, titles_footers.MOST_TITLE_LINES), end))
    if settings.layout is not None:
        return replace(shape, stated_baskets=settings.layout == "baskets")
    if shape.is_baskets and shape.may_be_ragged_table and header.new_share(grid) > 1 / 2:
        # Only its header tells such a table from baskets, and titles may hide that.
        table = replace(shape, stated_baskets=False)
        top = titles_footers.lines_above_header(grid, table)
        if top is not None and not are_baskets(grid.between(top), settings, shape):
            return table
    return shape


def _known_header(grid: Grid, settings: Settings) -> int | None:
    """The line that holds the names which complete settings expect."""
    known = {name.split(JOINER)[0].casefold() for name in known_names(settings)}
    if known and settings.header is not False:
        for line in range(min(len(grid), titles_footers.MOST_TITLE_LINES)):
            texts = {" ".join(text.split()).casefold() for text in grid.texts_of(line) if text}
            is_title = len(texts) == 1 and grid.reach[line] < np.median(grid.reach[line:])
            if len(texts & known) > min(len(texts), len(known)) / 2 and not is_title:
                return line
    return None


def _baskets(grid: Grid, settings: Settings, found: dict[str, Any], notes: list[Note]) -> _Outline:
    found["header"] = settings.stated("header")
    if found["header"] is None:
        by_name_only = settings.complete and not settings.header
        found["header"] = header.baskets_have_header(grid, by_name_only=by_name_only)
        line = [grid.line_numbers[0]]
        if found["header"]:
            notes.append(Note("basket header", lines=line))
        elif not settings.complete and header.new_share(grid) == 1 and grid.uses[1:].max() > 1:
            notes.append(Note("odd first basket", lines=line))
    depth = found["header_rows"] = (settings.stated("header_rows") or 1) if found["header"] else None
    _check_rows_follow(grid, depth or 0)
    names = header.header_names([grid.texts_of(0)])[: grid.reach[0]] if depth and grid.filled[0] > 1 else []
    return _Outline(Body(), names + [""] * (int(grid.reach.max()) - len(names)))


def _columns(
    grid: Grid,
    settings: Settings,
    found: dict[str, Any],
    notes: list[Note],
    export: Export | None,
    depth: int,
) -> _Outline:
    """`depth` is how many lines the header of a known `export` takes at least."""
    lacks_a_name = len(grid) > 2 and (grid.reach[1:] == grid.lengths[0] + 1).mean() > _MOSTLY
    if lacks_a_name and settings.stated("header") is not False and grid.uses[grid.words_of(0)].max() == 1:
        notes.append(Note("row names"))
        found["header"], found["header_rows"] = True, 1
        names = ["", *header.header_names([grid.texts_of(0)])]
        return _Outline(Body(width=len(names)), names)
    found["header"] = export is not None or _has_header(grid, settings, notes)
    if not found["header"]:
        usual = int(np.bincount(grid.lengths).argmax())
        even = np.mean(grid.lengths == usual) >= _MOSTLY
        width = min(int(grid.reach.max()), usual) if even else int(grid.reach.max())
        width = max(width, min(usual, len(known_names(settings))))
        return _Outline(Body(width=width), [""] * width)
    depth = found["header_rows"] = settings.stated("header_rows") or _header_depth(
        grid, settings, depth, notes
    )
    _check_rows_follow(grid, depth)
    rows, reach = [grid.texts_of(line) for line in range(depth)], grid.reach[depth:]
    names = header.header_names(rows)
    used = max([int(reach.max()), *(j for j, name in enumerate(names, 1) if name)])
    names = (names + [""] * (int(np.median(reach)) - len(names)))[:used]
    body = Body(width=len(names), repeats=_repeated_header(grid, depth))
    return _Outline(body, names, header.wordings(rows, are_questions=export is not None), export)


def _check_rows_follow(grid: Grid, depth: int) -> None:
    if len(grid) <= depth:
        raise NoRowsError(
            "The file names its columns but has no rows. If that line is data, say that there is no header",
            Setting("header", False),
            ".",
        )


def _has_header(grid: Grid, settings: Settings, notes: list[Note]) -> bool:
    if (stated := settings.stated("header")) is not None:
        return bool(stated)
    if settings.stated("header_rows") or _known_header(grid, settings) == 0:
        return True
    if known_names(settings):
        votes = header.votes_on_first(grid)
        return votes.names > 2 * votes.data and votes.chance < header.UNLIKELY
    if names_a_column(grid.texts_of(0), settings):
        return True
    if not (verdict := header.has_header(grid)):
        notes.append(Note("uncertain header" if verdict is None else "no header"))
    return verdict is not False


def _header_depth(grid: Grid, settings: Settings, least: int, notes: list[Note]) -> int:
    """Saved settings look for no more lines than their own file's header had."""
    depth, earlier = header.header_depth(grid), settings.header_rows or 1
    if settings.complete:
        depth = min(depth, earlier)
    if depth < earlier < len(grid):
        names = header.header_names([grid.texts_of(line) for line in range(earlier)])
        if any(JOINER in name for name in set(names).intersection(known_names(settings))):
            depth = earlier
    if depth > least:
        notes.append(Note("deep header", count=depth, lines=[grid.line_numbers[depth - 1]]))
    return max(depth, least)


def _repeated_header(grid: Grid, depth: int) -> tuple[tuple[str, ...], ...]:
    """Files that were joined end to end repeat their header."""
    lines = tuple(tuple(grid.texts_of(line)[: grid.reach[line]]) for line in range(depth))
    copies, names = np.count_nonzero(lines_like(grid, lines[:1])), grid.words_of(0)
    # Where ticks are exported as the column's name, or the header is data, such a line is a row.
    are_answers = (grid.uses[names[names > 0]] > depth * copies).mean() > 1 / 2
    if are_answers or copies - 1 > _MOST_REPEATS * (len(grid) - depth):
        return ()
    # Further lines are left alone where they could be rows, as a line of options with all ticked can.
    is_own = (
        grid.uses[grid.words_of(line)][grid.words_of(line) > 0].min() <= copies for line in range(depth)
    )
    return tuple(line for line, own in zip(lines, is_own, strict=True) if own)


def _decimal_mark(grid: Grid, settings: Settings, separator: str | None, notes: list[Note]) -> str:
    """The mark that the file's plain numbers use decides those like ``1,234``."""
    used = grid.uses > 0
    point, comma = (grid.lexicon.by_mark[mark] for mark in ".,")
    only_point = np.count_nonzero(used & ~np.isnan(point) & np.isnan(comma))
    only_comma = np.count_nonzero(used & np.isnan(point) & ~np.isnan(comma))
    if only_point or only_comma:
        if only_comma > only_point:
            notes.append(Note("decimal comma"))
        return "," if only_comma > only_point else "."
    mark = settings.decimal or ("," if separator == ";" else ".")
    if len(unclear := np.flatnonzero(used & (np.abs(point - comma) > 0))):
        example, number = grid.lexicon.texts(unclear[:1])[0], grid.lexicon.numbers(mark)[unclear[0]]
        notes.append(Note("doubtful decimal", text=example, number=number))
    return mark
