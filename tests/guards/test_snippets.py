"""The code and the command that are shown beside a result give its labels when they are run."""

import shlex

import numpy as np
import pandas as pd
import pytest

import rock
from rock._cli import main
from rock._export.recipes import command_recipe, python_recipe
from tests.guards import generated

METHODS = [
    ("auto", {}),
    ("auto", {"sample_size": 50, "random_state": None}),
    ("rock", {"theta": 0.3, "goodness": "balanced", "refine": True, "leave_one_out": False}),
    ("kmeans", {"use_order": False}),
    ("ward", {}),
    ("centroid", {"drop_outliers": True}),
]
CHANGES = {
    generated.survey: [
        {"bins": 3},
        {"stray_missing": False},
        {"missing_cells": "value"},
        {"ignore": ["weight"]},
        {"missing": ["West"]},
        {"columns": {"view_1": {"order": []}, "budget": {"bins": 6, "binning": "width"}}},
    ],
    generated.sales: [{"measure": "trips"}, {"netting": False}, {"day_first": True}, {"measure": "presence"}],
}


@pytest.mark.parametrize("seed", range(12))
def test_a_snippet_gives_the_labels_shown(seed, tmp_path, monkeypatch):
    rng, make = np.random.default_rng(seed), list(CHANGES)[seed % 2]
    monkeypatch.chdir(tmp_path)
    case = make(seed)
    data = case.read(tmp_path)
    beside = {role: f"{role}.csv" for role in case.beside}
    for change in rng.choice(CHANGES[make], rng.integers(3), replace=False):
        data = rock.read(case.name, data.settings, **change, **beside)
    method, parameters = METHODS[seed // 2]
    run = rock.cluster(data, method, n_clusters=3, **parameters)

    code, command = python_recipe(run.solution), command_recipe(run.solution)
    for path in beside.values():
        (tmp_path / path).unlink()
    for name, content in (code.files | command.files).items():
        (tmp_path / name).write_bytes(content)
    exec(code.code, found := {})
    assert found["labels"].tolist() == run.labels.tolist()
    assert main((words := shlex.split(command.code))[1:]) == 0
    assert pd.read_csv(words[-1])["cluster"].tolist() == run.labels.tolist()
