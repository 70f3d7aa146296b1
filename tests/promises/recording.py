"""Prints the record of the installed release. Run it once, when that release is made.

python -m tests.promises.recording > tests/promises/release-N.json
"""

import base64
import json
import tempfile
import warnings
from dataclasses import fields
from pathlib import Path

import pandas as pd

import rock
from rock._study import actions
from rock._study.file import study_bytes
from rock._study.packing import Packed
from rock._study.study import Reading, Source, Study
from tests.promises import inputs, observing
from tests.promises.observing import as_text, items_of

PROJECTED = {
    "harp": {},
    "proclus": {"n_dims": 3},
    "proclus-classic": {"n_dims": 3},
    "traditional": {},
    "orclus": {"n_dims": 2},
    "doc": {},
    "fastdoc": {},
    "clique": {},
    "enclus": {},
    "mafia": {},
    "hypergraph": {},
}
CATEGORICAL = [
    ("rock", {"theta": 0.5}),
    ("rock", {"theta": 0.4, "goodness": "balanced"}),
    ("rock", {"theta": 0.4, "goodness": "balanced", "refine": True}),
    ("rock", {"theta": 0.7, "similarity": "matching", "f": 1, "min_cluster_size": 1}),
    ("centroid", {}),
    ("centroid", {"drop_outliers": True}),
    ("single", {}),
    ("average", {}),
    ("ward", {}),
    ("kmeans", {}),
]
FIXED = [
    *(
        (data, method, {"n_clusters": k, **parameters})
        for data, k in (("votes", 2), ("zoo", 7), ("figure-1", 2))
        for method, parameters in CATEGORICAL
    ),
    ("soybean", "rock", {"n_clusters": 19, "theta": 0.6}),
    ("soybean", "rock", {"n_clusters": 8, "theta": 0.5, "sample_size": 300, "random_state": 3}),
    ("votes", "rock", {"theta": 0.5, "goodness": "balanced", "refine": True, "sample_size": 200}),
    ("votes", "rock", {"theta": 0.5, "goodness": "balanced", "refine": True, "leave_one_out": True}),
    ("breast-cancer", "rock", {"theta": 0.6, "similarity": "ordered", "refine": True, "leave_one_out": True}),
    ("breast-cancer", "kmeans", {"use_order": True}),
    ("breast-cancer", "ward", {"use_order": True}),
    ("breast-cancer", "rock", {"theta": 0.3}),
    ("breast-cancer", "kmeans", {}),
    ("breast-cancer", "ward", {}),
    *(("projected", method, parameters) for method, parameters in PROJECTED.items()),
]
CUSTOMERS = {"customer_column": "Customer"}
READINGS = [
    ("survey", {"class_column": "town"}, {}),
    ("survey", {"missing_cells": "value", "keep_case": True, "bins": 3, "binning": "width"}, {}),
    ("survey", {"missing_cells": "pairwise", "columns": {"age": "held back"}, "missing": ["fish"]}, {}),
    ("questionnaire", {"hold_back": ["region"]}, {}),
    ("questionnaire", {"weight": "weight", "stray_missing": True, "ignore": ["name"]}, {}),
    ("baskets", {"layout": "baskets"}, {}),
    ("order_lines", {"layout": "long"}, {}),
    ("matrix", {"layout": "matrix"}, {}),
    ("prices", {"layout": "series"}, {"classes": "sectors"}),
    ("sales", {}, {}),
    ("sales", CUSTOMERS, {}),
    ("sales", CUSTOMERS | {"measure": "trips"}, {"join": "members"}),
    ("sales", CUSTOMERS | {"item_level": "Aisle"}, {"items": "products"}),
]
"""A file, the choices that it is read by, and the files beside it."""
EXPERT = {"pet": pd.DataFrame([[1, 0.5], [0.5, 1]], ["Cat", "dog"], ["Cat", "dog"])}
RUNS = [
    *((reading, "auto", {"n_clusters": 3}) for reading in READINGS),
    *((READINGS[0], method, given | {"n_clusters": 3}) for method, given in CATEGORICAL[4:]),
    *((READINGS[3], method, {"n_clusters": 3}) for method in ("ward", "kmeans", "harp")),
    (READINGS[0], "rock", {"n_clusters": 3, "theta": 0.2}),
    (READINGS[0], "rock", {"n_clusters": 3, "theta": 0.2, "goodness": "balanced", "refine": True}),
    (READINGS[0], "rock", {"n_clusters": 3, "theta": 0.2, "sample_size": 40}),
    (READINGS[0], "rock", {"theta": 0.25, "similarity": EXPERT}),
    (READINGS[3], "auto", {"sample_size": 50}),
    (READINGS[3], "ward", {"n_clusters": 3, "use_order": True}),
    *((("measurements", {}, {}), method, given) for method, given in PROJECTED.items()),
    (READINGS[5], "harp", {"n_clusters": 2}),
]


def _file(name, seed):
    return getattr(inputs, name)(seed).encode()


def _read(reading):
    name, choices, beside = reading
    return rock.read(_file(name, 0), **choices, **{role: _file(other, 0) for role, other in beside.items()})


def _settings(reading):
    (name, _, beside), saved = reading, _read(reading).settings
    again = rock.read(_file(name, 1), saved, **{role: _file(other, 1) for role, other in beside.items()})
    return {"settings": saved.to_json(), "file": name, "beside": beside, "items": items_of(again)}


def _model(run, name, folder):
    rock.save_model(run, folder / "model")
    (folder / "new.csv").write_bytes(_file(name, 1))
    labels = as_text(rock.load_model(folder / "model").predict(folder / "new.csv"))
    return {"model": (folder / "model").read_text("utf-8"), "file": name, "labels": labels}


def _study(run, name, pins=()):
    study = Study.showing(shown := run.with_names({0: "Größte <b>Gruppe</b>"}).solution)
    first = study.reading
    for pin in pins:
        study = actions.read_as(study, Reading.of(Source.of(pin.dataset.files), pin.dataset))
        study = actions.name_cluster(actions.keep(study, pin.solution), pin.solution, 1, "Second")
    content = study_bytes(Packed.of(actions.read_as(study, first), {study.focus: shown}))
    return {
        "study": base64.b64encode(content).decode(),
        "file": name,
        "shown": observing.shown(rock.load_study(content)),
        "pins": [observing.shown(rock.load_study(content, pin=n + 1)) for n in range(len(pins))],
    }


def _record(folder):
    keys, columns = observing.outputs(folder)
    runs = [(rock.cluster(_read(reading), method, **given), reading[0]) for reading, method, given in RUNS]
    pins = [run for run, name in runs if name == "survey" and run.method in ("auto", "rock")][1:]
    names = {
        name
        for reading in (*READINGS, ("measurements", {}, {}))
        for name in (reading[0], *reading[2].values())
    }
    return {
        "signatures": {
            name: observing.signature(each) for name, each in observing.public_callables().items()
        },
        "dataset fields": [field.name for field in fields(rock.Dataset)],
        "bundled": rock.datasets.names(),
        "flags": {
            command: observing.flags(command) for command in ("", "cluster", "inspect", "sweep", "label")
        },
        "json keys": keys,
        "export columns": columns,
        "labels": [
            [data, method, given, as_text(rock.cluster(observing.load(data), method, **given).labels)]
            for data, method, given in FIXED
        ],
        "files": {name: _file(name, 1).decode() for name in sorted(names)},
        "settings": [_settings(reading) for reading in READINGS],
        "models": [_model(run, name, folder) for run, name in runs],
        "studies": [_study(*runs[0], pins), *(_study(run, name) for run, name in runs[1:])],
    }


if __name__ == "__main__":
    warnings.simplefilter("ignore", rock.RockWarning)
    with tempfile.TemporaryDirectory() as name:
        record = _record(Path(name))
    lines = (f"{json.dumps(key)}: {json.dumps(part)}" for key, part in record.items())
    print("{\n" + ",\n".join(lines) + "\n}")
