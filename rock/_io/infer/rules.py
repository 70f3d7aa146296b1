"""Makes every choice that settings leave open. What is applied afterwards guesses nothing."""

from dataclasses import dataclass, replace
from functools import cached_property

from rock._base.errors import RockError
from rock._base.messages import Setting
from rock._base.wording import quoted
from rock._data.notes import Note
from rock._data.settings import Settings, answering
from rock._io.formats.parsed import Parsed
from rock._io.infer import layouts
from rock._io.infer.column_notes import without_blanked
from rock._io.infer.known_columns import known_columns
from rock._io.infer.stated import followed
from rock._io.infer.tidying import tidy
from rock._io.infer.weights import with_mean_weight
from rock._io.lines import Lines
from rock._io.names import position_of
from rock._io.sales.proposal import customers_in_table
from rock._io.streaming.chunks import Chunks
from rock._io.streaming.sources import CannotStream
from rock._io.streaming.tallies import Tallies
from rock._io.summary import LAYOUT_NAMES

_ORIGIN_LETTERS = 16
_JUDGED_LINES = 5_000


@dataclass(frozen=True)
class Request:
    """The settings that were `given` for a file with this `digest` of its bytes."""

    given: Settings
    digest: str = ""
    has_class_file: bool = False

    @property
    def origin(self) -> str | None:
        return self.digest[:_ORIGIN_LETTERS] or None

    @property
    def is_same_file(self) -> bool:
        return self.origin is not None and self.origin == self.given.origin

    @cached_property
    def settings(self) -> Settings:
        """What was assumed of this very file still holds, as if it had been stated."""
        return replace(self.given, assumed=()) if self.is_same_file else self.given


@dataclass(frozen=True)
class Inferred:
    """Complete settings for the `lines`, and any further chunks. `starts` has each chunk's first row."""

    lines: Lines
    settings: Settings
    notes: list[Note]
    starts: list[int]


def infer(parsed: Parsed, request: Request, chunks: Chunks | None = None) -> Inferred:
    """`parsed` has the cells of a file in one chunk, or a sketch of those in all its `chunks`."""
    given, notes = request.settings, list(parsed.notes)
    lines, settings = tidy(parsed, given, notes)
    if given.complete and given.layout == "baskets" and not request.is_same_file:
        _check_are_baskets(parsed if chunks is None else replace(parsed, grid=chunks.start()), given)
    tallies = None if chunks is None else Tallies(lines, chunks)
    if chunks is not None:
        lines = replace(lines.of(chunks.start()), totals=tallies)
    settings = followed(replace(settings, request=None), lines.names, notes)
    if request.has_class_file:
        settings = _with_class_elsewhere(settings, lines)
    layout = settings.layout or layouts.recognise(lines, settings)
    if chunks is not None:
        check_streamable(layout)
    if not settings.complete and layout != "baskets":
        lines.declared.update(known_columns(lines, notes))
    if not settings.complete and given.stated("layout") is None and layout in ("table", "matrix"):
        notes += [*layouts.orders.hint(lines, settings), *customers_in_table(lines, settings)]
    settings = layouts.BY_NAME[layout](lines, settings, notes)
    if tallies is not None:
        settings = tallies.with_all_numbers(settings, given, notes)
    parts = [lines] if chunks is None else (lines.of(chunks[n]) for n in range(len(chunks)))
    lines = with_mean_weight(lines, replace(settings, layout=layout), parts, notes)
    assumed = settings.assumed + (("layout",) if given.stated("layout") is None else ())
    settings = replace(
        settings,
        layout=layout,
        complete=True,
        origin=request.origin,
        assumed=request.given.assumed if request.is_same_file and request.given.assumed else assumed,
    )
    starts = [0, len(lines)] if tallies is None else tallies.starts
    return Inferred(lines, answering(settings, request.given), without_blanked(notes + lines.notes()), starts)


def check_streamable(layout: str | None) -> None:
    if layout in ("long", "series"):
        raise CannotStream(f"a row of {LAYOUT_NAMES[layout]} is spread over the file")


def _with_class_elsewhere(settings: Settings, lines: Lines) -> Settings:
    """Beside a file of classes, a class column that the data does not name is that file's."""
    wanted = settings.class_column
    if wanted is None or any(column.name == wanted for column in settings.columns):
        return settings
    if position_of(wanted, lines.names) is not None and not str(wanted).isdigit():
        return settings
    return replace(settings, class_column=None, classes_column=wanted)


def _check_are_baskets(parsed: Parsed, settings: Settings) -> None:
    """Any file can be read as baskets, so settings for them would make items of an order's id."""
    try:
        lines, own = tidy(replace(parsed, grid=parsed.grid.between(0, _JUDGED_LINES)), Settings(), [])
    except RockError:
        return
    # Whoever stated the layout is believed, unless a header says otherwise.
    is_in_doubt = own.header or settings.stated("layout") is None
    if own.layout is None and is_in_doubt and (found := layouts.orders.recognised(lines, own)):
        raise RockError(
            f"The settings are for baskets, one on each line, but this file holds order lines: "
            f"{quoted(found[1])} by {quoted(found[0])}. Read it without these settings, or as order lines",
            Setting("layout", "long"),
            ".",
        )
