"""The studies of one browser or of the account, on the server's disk. Nothing is removed unasked."""

import hashlib
import os
import re
import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import Self

from filelock import FileLock

from rock._base.errors import RockError
from rock._store.study import StoredStudy
from rock._study import file
from rock._study.keys import OWNER_ONLY_FILE, OWNER_ONLY_FOLDER
from rock._study.packing import MANIFEST, Packed, read_manifest, revision, title_in

BROWSER_QUOTA = 2_000_000_000
SERVER_QUOTA = 20_000_000_000
LONGEST_TITLE = 100

_ID = re.compile(r"[0-9a-f]{16}")
_ACCOUNT = "account"
_BROWSERS = "[0-9a-f]" * 32
_LOCK_SECONDS = 60


@dataclass(frozen=True)
class Entry:
    """A study in the list. `used` is when it was last saved or opened."""

    id: str
    title: str
    used: float


@dataclass(frozen=True)
class Place:
    """Where a tab's study is kept, and the `revision` that the tab last read or wrote there."""

    id: str
    revision: str


class Shelf:
    def __init__(self, folder: Path) -> None:
        self.root, self.name, self._folder = folder.parent, folder.name, folder

    @classmethod
    def of_browser(cls, root: Path, key: str) -> Self:
        """Its folder is named by a digest of the key, so the disk holds no browser's key."""
        return cls(root / hashlib.sha256(key.encode()).hexdigest()[:32])

    @classmethod
    def of_account(cls, root: Path) -> Self:
        return cls(root / _ACCOUNT)

    @classmethod
    def of_all_browsers(cls, root: Path) -> list[Self]:
        """Those that hold a study. Nothing tells a visitor's from one whose cookie was lost."""
        return [shelf for shelf in map(cls, sorted(root.glob(_BROWSERS))) if shelf._ids()]

    @property
    def is_of_account(self) -> bool:
        return self.name == _ACCOUNT

    def entries(self) -> list[Entry]:
        """The last used comes first. A damaged one is listed too, so that it can be deleted."""
        if not self._ids():
            return []
        # Windows refuses to replace a manifest while it is being read.
        with suppress(RockError), self._locked("list the studies"):
            return self._entries()
        return self._entries()  # A folder that cannot be written is still listed.

    def take_all(self, other: "Shelf") -> None:
        """Each study moves in one step and keeps its id, so its open tabs and its address go on working."""
        if not other._ids():
            return
        action = "move this browser's studies to your account"
        with other._locked(action), self._locked(action):
            for old_id in other._ids():
                study_id = _new_id() if (self._folder / old_id).exists() else old_id
                body = other._body(old_id)
                if body and (title := self._distinct(body.title)) != body.title:
                    other._retitle(old_id, title)
                (other._folder / old_id).rename(self._folder / study_id)

    def has(self, study_id: str) -> bool:
        return _ID.fullmatch(study_id) is not None and os.path.exists(self._folder / study_id / MANIFEST)  # noqa: PTH110

    def bytes_used(self) -> int:
        return _size(self._folder)

    def load(self, study_id: str) -> Packed:
        with self._locked("open the study"):
            return file.from_folder(self._existing(study_id))

    def mark_used(self, study_id: str) -> None:
        with suppress(RockError), self._locked("open the study"):
            os.utime(self._existing(study_id) / MANIFEST)

    def save(self, packed: Packed, place: Place | None) -> Place:
        """Whole or not at all. If another tab has changed the study since, this is kept beside it."""
        with self._locked("save the study"):
            if place and not self.has(place.id):
                raise RockError(
                    "This study was deleted in another tab or browser, so nothing more is saved. It lasts "
                    "until you close this tab. To keep it, save it again or download it in the sidebar."
                )
            title, own = packed.body.title, revision(packed.body)
            study_id, stored = (place.id, self._body(place.id)) if place else (_new_id(), None)
            if place and stored and revision(stored) not in (place.revision, own):
                if own == place.revision:  # This tab has decided nothing that could be lost.
                    return place
                study_id, title, stored = _new_id(), stored.title, None
            title = stored.title if stored else self._distinct(title)
            self._write(self._folder / study_id, packed.titled(title))
            return Place(study_id, own)

    def rename(self, study_id: str, title: str) -> None:
        if not (title := " ".join(title.split())[:LONGEST_TITLE]):
            raise RockError("A study needs a name. Type one.")
        with self._locked("rename the study"):
            self._retitle(study_id, title)

    def delete(self, study_id: str) -> None:
        with self._locked("delete the study"):
            if self.has(study_id):
                (self._folder / study_id / MANIFEST).unlink()
                shutil.rmtree(self._folder / study_id)

    def _ids(self) -> list[str]:
        with suppress(OSError):
            return [folder.name for folder in self._folder.iterdir() if self.has(folder.name)]
        return []

    def _entries(self) -> list[Entry]:
        found = []
        for study_id in self._ids():
            with suppress(OSError):
                manifest, title = self._folder / study_id / MANIFEST, "A damaged study"
                with suppress(RockError):
                    title = title_in(manifest.read_bytes())
                found.append(Entry(study_id, title, manifest.stat().st_mtime))
        return sorted(found, key=lambda entry: -entry.used)

    def _retitle(self, study_id: str, title: str) -> None:
        folder = self._existing(study_id)
        _replace(folder / MANIFEST, Packed(_body_in(folder), {}).titled(title).manifest())

    def _existing(self, study_id: str) -> Path:
        if not self.has(study_id):
            raise RockError("There is no such study. It may have been deleted in another tab.")
        return self._folder / study_id

    def _body(self, study_id: str) -> StoredStudy | None:
        try:
            return _body_in(self._folder / study_id)
        except (FileNotFoundError, RockError):
            return None

    def _distinct(self, title: str) -> str:
        taken = {entry.title for entry in self._entries()}
        numbered = (f"{title} ({number})" for number in count(2))
        return next(each for each in chain([title], numbered) if each not in taken)

    def _write(self, folder: Path, packed: Packed) -> None:
        """The parts come first, and the manifest replaces the old one in a single step."""
        is_new = not (folder / MANIFEST).exists()
        if is_new:
            self._remove_unfinished()
        manifest = packed.manifest()
        self._check_quota(len(manifest) + sum(map(len, packed.parts.values())) - _size(folder), is_new=is_new)
        folder.mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
        keep = {path.name for path in folder.iterdir()}
        try:
            for name in packed.parts.keys() - keep:
                _replace(folder / name, packed.parts[name])
            _replace(folder / MANIFEST, manifest)
            keep = {MANIFEST, *packed.parts}
        finally:
            for path in folder.iterdir():
                if path.name not in keep:
                    path.unlink()

    def _remove_unfinished(self) -> None:
        """What a server left when it was killed during a study's first save."""
        for folder in self._folder.iterdir():
            if _ID.fullmatch(folder.name) and not (folder / MANIFEST).exists():
                shutil.rmtree(folder)

    def _check_quota(self, growth: int, *, is_new: bool) -> None:
        if growth > 0 and not self.is_of_account and self.bytes_used() + growth > BROWSER_QUOTA:
            whose, quota = "This browser's studies", BROWSER_QUOTA
        elif is_new and _size(self.root) + growth > SERVER_QUOTA:
            whose, quota = "All the studies on this computer", SERVER_QUOTA
        else:
            return
        raise RockError(
            f"Could not save the study. {whose} may take {quota / 1e9:g} GB, and it does not fit. "
            "Nothing was removed. Delete a study that you no longer need, or download this one."
        )

    @contextmanager
    def _locked(self, action: str) -> Iterator[None]:
        """The lock is a file, since two servers may share the folder."""
        try:
            self.root.mkdir(OWNER_ONLY_FOLDER, parents=True, exist_ok=True)
            self._folder.mkdir(OWNER_ONLY_FOLDER, exist_ok=True)
            with FileLock(self._folder / "lock", timeout=_LOCK_SECONDS, mode=OWNER_ONLY_FILE):
                yield
        except OSError as error:
            raise RockError(
                f"Could not {action}: {error.strerror or 'another tab is busy with it'}. "
                "What was saved before is as it was. Check the disk's free space and the folder's "
                "permissions, or download the study."
            ) from error


def _body_in(folder: Path) -> StoredStudy:
    return read_manifest((folder / MANIFEST).read_bytes(), lambda name: (folder / name).read_bytes())


def _new_id() -> str:
    return secrets.token_hex(8)


def _replace(path: Path, content: bytes) -> None:
    """A temporary file is readable only by its owner, and stays so under its new name."""
    descriptor, draft = tempfile.mkstemp(prefix=".unfinished-", dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as opened:
            opened.write(content)
            opened.flush()
            os.fsync(descriptor)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _size(folder: Path) -> int:
    total = 0
    for path in folder.rglob("*"):
        with suppress(FileNotFoundError):  # Another browser's save may have removed it.
            total += path.stat().st_size if path.is_file() else 0
    return total
