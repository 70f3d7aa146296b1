"""Output files appear whole or not at all, and never replace an input."""

import errno
import os
import shutil
import tempfile
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path

from rock._base.errors import RockError

PathLike = str | os.PathLike[str]

_CLOSE_IT = "If it is open, close it in the other program; otherwise check its permissions."
_IN_USE = (errno.EACCES, errno.EPERM, errno.EBUSY)


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Call this before long work, so that a wrong name costs nothing."""
    target = Path(path)
    try:
        is_input = target.exists() and any(Path(each).exists() and target.samefile(each) for each in inputs)
    except OSError as error:
        raise RockError(
            f"Could not use the name {error.filename}: {error.strerror}. Choose another."
        ) from error
    if is_input:
        raise RockError(f"{target} is an input, and would be overwritten. Choose another output name.")
    if target.exists() and not target.is_file():
        raise RockError(f"{target} is a folder or a device. Give the name of a file to write.")
    if not target.parent.is_dir():
        raise RockError(f"The folder {target.parent} does not exist. Create it, or choose another.")
    try:
        if target.exists():
            target.open("r+b").close()  # Windows refuses this while Excel or PowerPoint has the file.
    except OSError as error:
        raise _not_written(target, error, is_replacing=True) from error


def check_writable(path: PathLike) -> None:
    with _draft_of(Path(path)):
        pass


@contextmanager
def whole_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[Path]:
    """Yield a draft path to write to; it becomes `path` only if the block succeeds."""
    check_output(path, inputs)
    with _draft_of(Path(path)) as draft:
        yield draft
        _put_in_place({Path(path): draft})


def write_all(writers: Mapping[PathLike, Callable[[Path], object]]) -> None:
    """Each writer gets a draft to fill. No file appears until all are written."""
    with ExitStack() as stack:
        drafts = {}
        for path, write in writers.items():
            drafts[Path(path)] = draft = stack.enter_context(_draft_of(Path(path)))
            write(draft)
        for target in drafts:  # One may have been opened during the work.
            check_output(target)
        _put_in_place(drafts)


def write_whole(path: PathLike, make: Callable[[], bytes]) -> None:
    """A wrong name is refused before `make` does its work."""
    with whole_file(path) as draft:
        draft.write_bytes(make())


@contextmanager
def scratch_folder() -> Iterator[str]:
    """For a library's temporary files, which it would leave behind on a full disk or an interrupt."""
    try:
        with tempfile.TemporaryDirectory(prefix="rock-") as folder:
            yield folder
    except Exception as error:
        # Libraries wrap the system's error in their own.
        cause = error if isinstance(error, OSError) else error.__context__
        if isinstance(error, RockError) or not isinstance(cause, OSError):
            raise
        raise RockError(
            f"Could not write temporary files: {cause.strerror or cause}. Nothing was saved. "
            "Free some space, or set TMPDIR to a folder that has more."
        ) from error


@contextmanager
def _draft_of(target: Path) -> Iterator[Path]:
    # Not `mkdtemp`. On Windows, a file from its folder stays private, and it retries a refusal for hours.
    folder = target.parent / f".unfinished-{uuid.uuid4().hex[:12]}"
    try:
        folder.mkdir()
        try:
            yield folder / "draft"
        finally:
            shutil.rmtree(folder, ignore_errors=True)
    except OSError as error:
        raise _not_written(target, error) from error


def _put_in_place(drafts: Mapping[Path, Path]) -> None:
    written: list[Path] = []
    for target, draft in drafts.items():
        try:
            draft.replace(target)
        except OSError as error:
            raise _not_written(target, error, written, is_replacing=True) from error
        written.append(target)


def _not_written(
    target: Path, error: OSError, written: Iterable[Path] = (), *, is_replacing: bool = False
) -> RockError:
    saved = ", ".join(map(str, written))
    is_in_use = is_replacing and error.errno in _IN_USE
    return RockError(
        f"Could not write {target}: {error.strerror or error}. "
        f"{f'Saved so far: {saved}.' if saved else 'Nothing was saved.'} "
        f"{_CLOSE_IT if is_in_use else 'Check the free space and the permissions of its folder.'}"
    )
