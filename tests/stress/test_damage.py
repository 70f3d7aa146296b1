"""Any damage to a file, a model or settings ends in a result or in ROCK's own error."""

import copy
import hashlib
import json
import os
import random
from contextlib import suppress

import pyreadstat
import pytest

import rock
from rock import RockError, Settings, read
from rock._base.untrusted_json import NotJson, load_json
from tests.reading.samples import csv, survey, workbook
from tests.reading.test_formats import ARFF, parquet
from tests.reading.test_labelled import PETS, VOTE, dta, rds, sav, written

ROUNDS = int(os.environ.get("ROCK_DAMAGE_ROUNDS", 1))
ROWS = csv(survey(30))
VOTES = PETS.assign(vote=[1, 2, 9] * 4)
# How to make each file, and how often to damage it. A parser's process is started anew after each failure.
FILES = {
    "sav": (lambda: sav(VOTES, variable_value_labels=VOTE, missing_ranges={"vote": [9]}), 6),
    "dta": (lambda: dta(VOTES, variable_value_labels=VOTE), 3),
    "xpt": (lambda: written(pyreadstat.write_xport, VOTES), 3),
    "rds": (lambda: rds(VOTES), 1),
    "xlsx": (lambda: workbook(Data=survey(8)), 15),
    "parquet": (lambda: parquet(VOTES.assign(tags=[["a"], []] * 6)), 50),
    "json": (lambda: VOTES.to_json(orient="records").encode(), 40),
    "json lines": (lambda: VOTES.to_json(orient="records", lines=True).encode(), 40),
    "arff": (lambda: (ARFF + "{0 cat, 3 b}, {2}\n").encode(), 80),
    "orange": (
        lambda: csv([["a", "b"], ["d", "x y"], ["", "class"], *[["1", "x"], ["2", "y"]] * 2], "\t"),
        60,
    ),
}
ODD_VALUES = [
    None,
    True,
    -1,
    0,
    1,
    2**31,
    10**30,
    1e308,
    0.5,
    "",
    "x",
    "inf",
    [],
    [[]],
    [-1],
    ["x"],
    {},
    {"a": 1},
]


def damaged_bytes(data, rng):
    data = bytearray(data)
    for _ in range(rng.randint(1, 3)):
        data[rng.randrange(len(data))] = rng.choice([0, 127, 255, rng.randrange(256), rng.choice(data)])
    return bytes(data[: rng.randrange(len(data))] if rng.random() < 0.15 else data)


def damaged_json(top, rng):
    """One value, at any depth, is replaced or removed."""
    top = holder = copy.deepcopy(top)
    while True:
        key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        if not (isinstance(holder[key], dict | list) and holder[key]) or rng.random() < 0.15:
            break
        holder = holder[key]
    if rng.random() < 0.2:
        del holder[key]
    else:
        holder[key] = rng.choice(ODD_VALUES)
    return top


@pytest.mark.parametrize("name", FILES)
@pytest.mark.slow
def test_a_damaged_file(name):
    (make, times), rng = FILES[name], random.Random(0)
    whole = make()
    for _ in range(times * ROUNDS):
        with suppress(RockError):
            assert len(read(damaged_bytes(whole, rng))) > 0
    assert len(read(whole)) > 3


@pytest.mark.slow
def test_damaged_settings():
    saved, rng, refused = json.loads(read(ROWS, class_column="owner").settings.to_json()), random.Random(0), 0
    for _ in range(150 * ROUNDS):
        try:
            assert len(read(ROWS, Settings.from_json(json.dumps(damaged_json(saved, rng))))) > 0
        except RockError:
            refused += 1
    assert 0 < refused < 150 * ROUNDS


@pytest.mark.parametrize(
    "choices",
    [
        {"method": "harp"},
        {"method": "proclus"},
        {"method": "clique"},
        {"method": "rock", "theta": 0.3},
        {"method": "rock", "theta": 0.3, "refine": True},
        {"method": "ward"},
    ],
)
@pytest.mark.slow
def test_a_damaged_model(tmp_path, choices):
    """The checksum is mended, or it would refuse everything."""
    rock.save_model(rock.cluster(read(ROWS), n_clusters=2, **choices), path := tmp_path / "model")
    (rows := tmp_path / "rows.csv").write_bytes(ROWS)
    saved, rng, labelled = json.loads(path.read_bytes()), random.Random(0), 0
    for _ in range(100 * ROUNDS):
        body = damaged_json(saved["model"], rng)
        checksum = hashlib.sha256(
            json.dumps(body, sort_keys=True, separators=(",", ":")).encode()
        ).hexdigest()
        path.write_text(json.dumps(saved | {"model": body, "sha256": checksum}))
        with suppress(RockError):
            labelled += len(rock.load_model(path).predict(rows)) > 0
    assert 0 < labelled < 100 * ROUNDS


@pytest.mark.parametrize(
    "text", ["[" * 100_000, "[" * 60 + "]" * 60, '"\\ud800"', "1" * 5_000, b"\xff{}", ""]
)
def test_json_that_nothing_could_use(text):
    with pytest.raises(NotJson):
        load_json(text, "It")
