"""A study as one file, which is a ZIP archive, or as the folder that the dashboard keeps."""

import io
import zipfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from rock._base.checks import check_choice, check_integer
from rock._base.errors import RockError
from rock._base.files import PathLike, write_whole
from rock._base.memory import fits
from rock._data.limits import MOST_BYTES
from rock._io.failures import damage_refused
from rock._io.source import load
from rock._solution.solution import Solution
from rock._store.study import FORMAT
from rock._study.actions import put_waves
from rock._study.cache import Cache
from rock._study.packing import MANIFEST, MOST_MANIFEST_BYTES, Packed
from rock._study.study import Study
from rock._tracking.wave import Wave

SUFFIX = ".rock"

_FIRST_HEADER, _NAME_OFFSET = b"PK\x03\x04", 30
_DIRECTORY_ENTRY = b"PK\x01\x02"
_MOST_ENTRIES = 10_000
_FAST = 1


class Opened(NamedTuple):
    """`solution` is the one that the study shows, or the pinned one that was asked for."""

    study: Study
    cache: Cache
    title: str
    solution: Solution

    def with_waves(self, waves: Sequence[Wave]) -> bytes:
        """The study's file with all else as it was."""
        return study_bytes(Packed.of(put_waves(self.study, waves), self.cache.shown(self.study), self.title))


def study_bytes(packed: Packed) -> bytes:
    """The manifest comes first, so that the file's first bytes tell what it is."""
    _check_size(sum(map(len, packed.parts.values())))
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in {MANIFEST: packed.manifest(), **packed.parts}.items():
            archive.writestr(zipfile.ZipInfo(name), part, zipfile.ZIP_DEFLATED, _FAST)
    return content.getvalue()


def is_study(content: bytes) -> bool:
    return content.startswith(_FIRST_HEADER) and content.startswith(MANIFEST.encode(), _NAME_OFFSET)


def from_bytes(content: bytes) -> Packed:
    if not content.startswith(_FIRST_HEADER):
        raise _not_a_study()
    # Listing an archive's members takes memory and time for each, so they are counted first.
    if content.count(_DIRECTORY_ENTRY) > _MOST_ENTRIES:
        raise FORMAT.damaged("it lists more parts than a study can hold")
    with damage_refused("study"), zipfile.ZipFile(io.BytesIO(content)) as archive:
        if MANIFEST not in archive.namelist():
            raise _not_a_study()
        _check_size(sum(member.file_size for member in archive.infolist()))

        def read(name: str, most: int = MOST_BYTES) -> bytes:
            member = archive.getinfo(name)
            # With any other method, zipfile unpacks more than it is asked for.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise FORMAT.damaged("it was packed again in another way")
            with archive.open(member) as file:
                return file.read(min(member.file_size, most))

        return Packed.gathered(read(MANIFEST, MOST_MANIFEST_BYTES + 1), read)


def from_folder(folder: Path) -> Packed:
    if not (folder / MANIFEST).is_file():
        raise _not_a_study()
    try:
        _check_size(sum(path.stat().st_size for path in folder.iterdir()))
        return Packed.gathered((folder / MANIFEST).read_bytes(), lambda name: (folder / name).read_bytes())
    except OSError as error:
        raise FORMAT.damaged(f"a part cannot be read ({error.strerror})") from error


def save_study(
    solution: Solution,
    path: PathLike,
    pins: Sequence[tuple[Solution, str]] = (),
    like: Study | None = None,
    **fields: Any,
) -> None:
    write_whole(path, lambda: study_bytes(Packed.showing(solution, pins, like, **fields)))


def open_study(path: PathLike | bytes, pin: int | str | None = None) -> Opened:
    if not isinstance(path, bytes) and Path(path).is_dir():
        packed = from_folder(Path(path))
    else:
        packed = from_bytes(load(path)[0])
    study, shown = packed.unpacked(cache := Cache())
    opened = partial(Opened, study, cache, packed.body.title)
    if pin is not None:
        if not study.kept:
            raise RockError("This study has no pinned runs. Leave pin out.")
        by_name = {title: id_ for id_, title in study.titles.items()}
        if isinstance(pin, str) and by_name:
            check_choice("pin", pin, by_name)
            kept_id = by_name[pin]
        else:
            kept_id = list(study.kept)[check_integer("pin", pin, 1, len(study.kept)) - 1]
        return opened(cache.pins(study).get(kept_id) or cache.kept(study, study.kept[kept_id]))
    if study.focus not in shown:
        raise RockError("This study was saved before it had a result. Open it in the dashboard to get one.")
    return opened(cache.edited(study, cache.restored(study, shown[study.focus])))


def _check_size(size: int) -> None:
    # Unpacking holds a part twice for a moment.
    if size > MOST_BYTES or not fits(2 * size):
        raise RockError(
            f"The study holds {size / 1e6:,.0f} MB, more than the limit of {MOST_BYTES / 1e6:,.0f} MB "
            "or than the free memory can take. Make a study of a part of the data, or save a model."
        )


def _not_a_study() -> RockError:
    return RockError(
        "This is not a ROCK study. Save one with Run.save, rock cluster --study or the dashboard's sidebar."
    )
