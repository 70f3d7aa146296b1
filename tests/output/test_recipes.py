import shlex
import subprocess
import sys
import warnings

import numpy as np
import pandas as pd
import pytest

import rock
from rock._analysis.naming import names_of
from rock._cli import main
from rock._export.recipes import command_recipe, output_name, python_recipe
from rock._export.rows import csv_bytes
from rock._io import editing
from tests.explain.runs import bundled, run_of, shop

ODD = ['it\'s "$(touch x)"', "-h", "a=b; `c` \\", "größe %s"]


def survey(names=("kind", "a", "b", "c"), separator=","):
    table, classes = rock.datasets.make_table(90, 3, n_attributes=4, n_values=3, noise=0.2)
    table.iloc[:, 0] = classes.astype(str)
    table = table.set_axis(list(names), axis=1).assign(age=np.arange(90) * 0.7 + 18, same="x")
    table.iloc[::7, 2] = "V1"
    return table.to_csv(index=False, sep=separator).encode()


def repeat(run, bundled, folder, monkeypatch):
    """Runs both recipes, each in a folder with only what it asks for. Returns their code."""
    recipes = python_recipe(run.solution, bundled), command_recipe(run.solution, bundled)
    for language, recipe in zip(("python", "command"), recipes, strict=True):
        (place := folder / language).mkdir()
        monkeypatch.chdir(place)
        for name, content in (
            recipe.files | ({} if bundled else {run.dataset.name: run.dataset.files[0].content})
        ).items():
            (place / name).write_bytes(content)
        if language == "python":
            with warnings.catch_warnings(action="ignore", category=rock.RockWarning):
                exec(recipe.code, found := {})
            assert found["data"].digest == run.dataset.digest
            np.testing.assert_array_equal(found["labels"], run.labels)
        else:
            assert main(shlex.split(recipe.code)[1:]) == 0
            expected = csv_bytes(run.dataset, run.labels, names_of(run.solution)).removeprefix(
                b"\xef\xbb\xbf"
            )
            assert (place / output_name(run.dataset.name, "clusters.csv")).read_bytes() == expected
    return [recipe.code for recipe in recipes]


@pytest.fixture
def check(tmp_path, monkeypatch):
    return lambda run, bundled=None: repeat(run, bundled, tmp_path, monkeypatch)


def test_bands_are_repeated(check):
    run = run_of(rock.read(survey(), name="s.csv"), "auto", n_clusters=3).with_bands({"age": [30, 45.5]})
    python, command = check(run)
    assert "--bands age=30,45.5 " in command and ".with_bands({'age': [30.0, 45.5]})" in python


def test_the_common_case_is_short(check):
    content = survey()
    first = rock.read(content, name="survey.csv")
    data = rock.read(content, editing.with_class(first.settings, "kind"), name="survey.csv")
    python, command = check(run_of(data, "auto", n_clusters=3, refine=True))
    assert "rock.read('survey.csv', class_column='kind', layout='table')\n" in python
    assert "rock.cluster(data, 'auto', n_clusters=3)\n" in python
    assert command == "rock cluster survey.csv --class kind --layout table -k 3 -o survey-clusters.csv"


@pytest.mark.parametrize(
    ("choices", "words"),
    [
        ({"layout": "table"}, "s.csv --layout table -k"),
        ({"ignore": ["a", "age"]}, "--settings"),
        ({"weight": "age", "hold_back": ["a"], "use": ["same"]}, "--settings"),
        ({"layout": "baskets", "header": False}, "--settings"),
        ({"columns": {"same": "category", "b": "held back"}}, "--settings"),
        ({"missing": ["--", "v1", "-1"], "missing_cells": "pairwise"}, "--settings"),
        ({"bins": 2, "binning": "width", "keep_case": True, "stray_missing": False}, "--settings"),
        ({"columns": {"age": {"edges": [20, 70]}, "b": {"keep_case": True}}}, "--settings"),
        ({"columns": {"a": {"order": ["v2", "v0", "v1"]}, "b": {"missing": ["v2"]}}}, "--settings"),
        ({"columns": {"a": {"rename": {"v2": "v1"}}}}, "--settings"),
        ({"footer_rows": 4, "header": False, "skip_rows": 3, "separator": ";"}, "--settings"),
    ],
)
@pytest.mark.slow
def test_reading_choices_are_repeated(check, choices, words):
    content = survey(separator=";")
    run = run_of(rock.read(content, name="s.csv", **choices), n_clusters=3, theta=0.4)
    python, command = check(run)
    assert words in command
    assert "from_json" not in python


def test_whole_settings_serve_where_no_few_choices_do(check):
    content = survey()
    earlier = rock.read(content[: content.index(b"\n", 600)]).settings
    run = run_of(rock.read(content, earlier, name="s.csv"), "ward")
    python, command = check(run)
    assert "from_json" in python
    assert "--settings s-settings.json" in command


@pytest.mark.parametrize("name", ["-o it's $HOME.csv", "données; rm *.csv"])
def test_awkward_names_are_quoted(check, name):
    content = survey(ODD)
    data = rock.read(content, name=name, class_column=ODD[1])
    _, command = check(run_of(data, n_clusters=3, theta=0.4))
    assert "--settings" not in command


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX shell")
def test_a_real_shell_passes_the_same_words(tmp_path):
    content = survey(ODD)
    data = rock.read(content, name="$(touch x) 'a'.csv", class_column=ODD[0])
    command = command_recipe(run_of(data, "ward").solution).code
    echoed = subprocess.run(
        ["sh", "-c", f"printf '%s\\n' {command}"], cwd=tmp_path, capture_output=True, text=True
    )
    assert echoed.stdout.splitlines()[2:5] == [data.name, "--class", ODD[0]]
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "method", "parameters"),
    [
        ("votes", "rock", {"theta": 0.73, "sample_size": 200, "random_state": 3, "min_cluster_size": 3}),
        ("zoo", "rock", {"theta": 0.6, "f": 1.0, "similarity": "matching", "sample_size": None}),
        (
            "zoo",
            "rock",
            {"n_clusters": np.int64(4), "goodness": "balanced", "refine": True, "merge_size": 60},
        ),
        ("zoo", "auto", {"n_clusters": 3, "refine": False}),
        ("zoo", "centroid", {"n_clusters": 5, "drop_outliers": True}),
        ("figure-1", "rock", {"theta": np.float32(0.5)}),
        ("example-1-1", "single", {}),
        ("mix1", "proclus", {"n_clusters": 5, "n_dims": 6, "scale": None, "missing": "category"}),
    ],
)
@pytest.mark.slow
def test_bundled_and_generated_data_by_any_method(check, name, method, parameters):
    python, _ = check(run_of(bundled(name), method, **parameters), name)
    assert f"rock.datasets.load({name!r})\n" in python


def test_bundled_data_read_in_another_way(check):
    data = rock.datasets.load("zoo", class_column=None, ignore=["legs"])
    python, _ = check(run_of(data, "ward", n_clusters=4), "zoo")
    assert "load('zoo', class_column=None, ignore=['legs'])" in python


def test_an_experts_table_and_a_file_of_classes(check):
    content, values = survey(ODD), ["v0", "v1", "v2"]
    classes = ("row,size,colour\n" + "".join(f"{i},{i % 2},{'rgb'[i % 3]}\n" for i in range(1, 91))).encode()
    alike = pd.DataFrame([[1, 0.8, 0], [0.8, 1, 0.25], [0, 0.25, 1]], index=values, columns=values)
    data = rock.read(content, name="s.csv", classes=classes, classes_column="colour")
    run = run_of(data, n_clusters=3, theta=0.7, similarity={ODD[1]: alike, ODD[3]: alike})
    assert (run.labels != run_of(data, n_clusters=3, theta=0.7).labels).any()
    _, command = check(run)
    assert "--classes s-classes.csv --expert s-expert.csv" in command


def test_a_function_cannot_be_written_down():
    with pytest.raises(rock.RockError, match="function of your own"):
        python_recipe(shop(similarity=lambda first, second: len(first & second) / 3).solution)
