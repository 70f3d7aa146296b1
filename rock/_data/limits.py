"""How large a file may be. Each limit is checked before the memory is spent."""

from rock._base.errors import RockError
from rock._base.memory import fits, usable_bytes
from rock._base.messages import Setting
from rock._base.wording import quoted

MOST_UPLOAD_MEGABYTES = 200
MOST_BYTES = 1_000_000_000
MOST_CELLS = 200_000_000
MOST_COLUMNS = 100_000
LONGEST_CELL = 100_000
LONGEST_LINE = 50_000_000
LONGEST_NAME = 10_000
PLAINLY_FEW_CHARACTERS = 200_000_000

_BYTES_PER_CELL = 30


def check_bytes(size: int, *, unpacked: bool = False, copies: int = 1) -> None:
    """`copies` is how many times its size the next step needs."""
    verb = "unpacks to" if unpacked else "holds"
    remedy = "Save a part of it, or stream it with the command rock cluster."
    if size > MOST_BYTES:
        raise RockError(
            f"The file {verb} more than {MOST_BYTES / 1e6:,.0f} MB, the most that is read at once. {remedy}"
        )
    if not fits(size * copies):
        raise RockError(
            f"The file {verb} at least {size / 1e6:,.0f} MB, too much for the free memory. {remedy}"
        )


def check_characters(characters: int) -> None:
    """Of all cells, however few bytes the file stores them in."""
    if characters > MOST_BYTES or not fits(characters):
        raise repeated_text(characters)


def repeated_text(characters: int) -> RockError:
    return RockError(
        f"The file unpacks to about {characters / 1e6:,.0f} MB of text, which is too much to read. "
        "Save it without its columns of long texts."
    )


def check_cells(cells: int) -> None:
    # Asking the system takes time, which small files need not spend.
    most = MOST_CELLS if cells < 1_000_000 else min(MOST_CELLS, usable_bytes() // _BYTES_PER_CELL)
    if cells > most:
        raise RockError(
            f"The data has at least {cells:,} cells, and at most {most:,} can be read at once here. "
            "Save fewer rows or columns. Mostly empty data is much smaller as one basket per line."
        )


def check_shape(lines: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        raise RockError(
            f"The data has {columns:,} columns, and the limit is {MOST_COLUMNS:,}. Check the separator",
            Setting("separator"),
            ", or save it as one basket per line.",
        )
    check_cells(lines * columns)


def long_cell(line: int) -> RockError:
    return RockError(
        f"A cell on line {line:,} is longer than {LONGEST_CELL:,} characters, which is the limit. "
        "Check the separator",
        Setting("separator"),
        ", and that every quotation mark is closed.",
    )


def long_line(line: int) -> RockError:
    return RockError(
        f"Line {line:,} is longer than {LONGEST_LINE:,} characters, which is the limit. "
        "Check that the file holds rows of data, each on a line of its own."
    )


def long_name(name: str) -> RockError:
    return RockError(f"The name {quoted(name)} is longer than {LONGEST_NAME:,} characters. Shorten it.")
