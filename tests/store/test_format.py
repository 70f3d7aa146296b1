"""What settings, models and studies share."""

import json
from dataclasses import replace

import pytest

from rock import RockError
from rock._store.format import Format, Stored


class Shelf(Stored, frozen=True):
    label: str
    counts: dict[int, float]


def renamed(body):
    return {"label": body["name"]}


SHELF = Format("shelf", Shelf, [renamed, lambda body: body | {"counts": {}}], "Save it again.")
OPEN_SHELF = replace(SHELF, sealed=False)
FULL = Shelf("é", {10: 0.5, 9: 1.0})


@pytest.mark.parametrize("stored", [SHELF, OPEN_SHELF])
def test_a_document_survives_another_indent(stored):
    assert stored.read(json.dumps(json.loads(stored.write(FULL)), indent=4)) == FULL


@pytest.mark.parametrize("old", [{"rock_shelf": 1, "name": "a"}, {"rock_shelf": 2, "label": "a"}])
def test_each_version_takes_the_migrations_after_it(old):
    assert OPEN_SHELF.read(json.dumps(old)) == Shelf("a", {})


@pytest.mark.parametrize(
    ("stored", "data", "cause"),
    [
        (SHELF, SHELF.write(FULL)[:-9], "cut off"),
        (SHELF, SHELF.write(FULL).replace(b"0.5", b"0.6"), "checksum"),
        (SHELF, b"a,b\n1,2", "not a saved"),
        (SHELF, b'{"rock_shelf": true}', "not a saved"),
        (SHELF, b'{"rock_shelf": 4}', "Upgrade"),
        (OPEN_SHELF, b'{"rock_shelf": 1}', "lacks 'name'"),
        (OPEN_SHELF, b'{"rock_shelf": 2, "label": 1}', "`label`"),
        (OPEN_SHELF, b'{"rock_shelf": 2, "label": "a", "lable": 1}', "lable"),
    ],
)
def test_a_refusal_names_its_cause(stored, data, cause):
    with pytest.raises(RockError, match=cause):
        stored.read(data)
