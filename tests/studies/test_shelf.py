"""The studies on disk: private, whole or not at all, and never removed unasked."""

import errno
import os
import stat
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

import rock
from rock._study import shelf as shelves
from rock._study.file import study_bytes
from rock._study.keys import is_key, new_key
from rock._study.packing import MANIFEST, Packed
from rock._study.shelf import Shelf


@pytest.fixture
def shelf(tmp_path):
    return Shelf.of_browser(tmp_path / "studies", new_key())


def named(run, name):
    return Packed.showing(run.with_names({0: name}).solution)


def name_in(shelf, study_id):
    return rock.load_study(study_bytes(shelf.load(study_id))).names[0]


def files(shelf):
    return {path: path.read_bytes() for path in shelf.root.rglob("*") if path.is_file()}


def test_studies_are_listed_renamed_and_deleted(shelf, run, packed):
    first, second = shelf.save(packed, None), shelf.save(packed, None)
    assert {entry.title for entry in shelf.entries()} == {"survey.csv", "survey.csv (2)"}
    shelf.rename(first.id, " Spring\nwave ")
    assert shelf.save(named(run, "Later"), first).id == first.id
    shelf.delete(second.id)
    assert [(entry.id, entry.title) for entry in shelf.entries()] == [(first.id, "Spring wave")]
    [manifest] = shelf.root.rglob(MANIFEST)
    assert rock.load_study(manifest.parent).names[0] == "Later"
    with pytest.raises(rock.RockError, match="needs a name"):
        shelf.rename(first.id, " ")


def test_another_browser_can_neither_list_nor_open_nor_delete(tmp_path, packed):
    key = new_key()
    own, other = Shelf.of_browser(tmp_path / "s", key), Shelf.of_browser(tmp_path / "s", new_key())
    place = own.save(packed, None)
    [manifest] = own.root.rglob(MANIFEST)
    assert other.entries() == []
    for study_id in (place.id, f"../{manifest.parent.parent.name}/{place.id}"):
        with pytest.raises(rock.RockError, match="no such study"):
            other.load(study_id)
        other.delete(study_id)
    assert own.has(place.id)
    assert not any(key in str(path) or key.encode() in content for path, content in files(own).items())
    assert [is_key(text) for text in (key, "short", None, key + "\n")] == [True, False, False, False]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_only_the_account_can_read_the_files(shelf, packed):
    shelf.save(packed, None)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (shelf.root, *shelf.root.rglob("*"))}
    assert modes == {0o700, 0o600}


def test_two_tabs_lose_nothing(shelf, run, packed):
    start = shelf.save(packed, None)
    with ThreadPoolExecutor() as pool:
        places = list(pool.map(lambda name: shelf.save(named(run, name), start), "ABC"))
    assert [name_in(shelf, place.id) for place in places] == ["A", "B", "C"]
    # A tab that has changed nothing neither overwrites nor copies.
    before = files(shelf)
    assert shelf.save(packed, start) == start
    assert files(shelf) == before


def test_parts_that_are_no_longer_needed_go(shelf, run, packed):
    place = shelf.save(packed, None)
    count = len(files(shelf))
    for k in (3, 4):
        place = shelf.save(Packed.showing(run.recut(k).solution), place)
    assert len(files(shelf)) == count


@pytest.mark.parametrize("writes_that_fit", [0, 1, 2])
def test_a_full_disk_leaves_the_earlier_copy(shelf, run, packed, monkeypatch, writes_that_fit):
    place, later = (
        shelf.save(packed, None),
        Packed.showing(rock.cluster(run.dataset, "ward", n_clusters=4).solution),
    )
    before, room = files(shelf), iter(range(writes_that_fit))

    def sync(_descriptor):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises(rock.RockError, match=r"No space left.*as it was"):
        shelf.save(later, place)
    assert files(shelf) == before


@pytest.mark.parametrize("quota", ["BROWSER_QUOTA", "SERVER_QUOTA"])
def test_a_quota_refuses_and_removes_nothing(shelf, packed, monkeypatch, quota):
    place = shelf.save(packed, None)
    monkeypatch.setattr(shelves, quota, int(1.5 * shelf.bytes_used()))
    with pytest.raises(rock.RockError, match="Nothing was removed"):
        shelf.save(packed, None)
    assert [entry.id for entry in shelf.entries()] == [place.id]
    shelf.delete(place.id)
    assert shelf.has(shelf.save(packed, None).id)


def test_a_damaged_study_harms_no_other_and_can_be_deleted(shelf, packed):
    damaged, sound = shelf.save(packed, None), shelf.save(packed, None)
    next(shelf.root.rglob(f"{damaged.id}/{MANIFEST}")).write_bytes(b"{")
    assert {entry.title for entry in shelf.entries()} == {"A damaged study", "survey.csv (2)"}
    with pytest.raises(rock.RockError, match="another copy"):
        shelf.load(damaged.id)
    shelf.delete(damaged.id)
    assert [entry.id for entry in shelf.entries()] == [sound.id]
