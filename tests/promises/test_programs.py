"""A program of release 1.1 still works. The record was written by that release, and is never edited."""

import json
from pathlib import Path

import pytest
from streamlit.testing.v1 import AppTest

import rock
from rock._base.paths import APP_ROOT
from tests.promises import inputs, observing
from tests.ui.tour import visit

RECORD = json.loads((Path(__file__).parent / "release-1.1.json").read_text("utf-8"))
POSITIONAL = "POSITIONAL_OR_KEYWORD"
NEW_DEFAULTS = {"stray_missing": "True", "leave_one_out": "True", "use_order": "True"}
"""Each has its upgrade step in CHANGELOG.md."""


@pytest.mark.parametrize(("name", "old"), RECORD["signatures"].items())
def test_a_call_that_worked_still_does(name, old):
    new = observing.signature(observing.public_callables()[name])
    old = [[parameter, kind, NEW_DEFAULTS.get(parameter, default)] for parameter, kind, default in old]
    positional = [parameter for parameter in old if parameter[1] == POSITIONAL]
    assert new[: len(positional)] == positional
    defaults = {parameter: default for parameter, _, default in new}
    assert {parameter: defaults[parameter] for parameter, _, _ in old} == {p: d for p, _, d in old}
    added = [parameter for parameter in new if parameter[0] not in {one[0] for one in old}]
    assert [name for name, kind, default in added if default is None and "VAR" not in kind] == []


def test_results_keep_their_attributes():
    assert set(RECORD["bundled"]) <= set(rock.datasets.names())
    data = rock.read(inputs.survey(0).encode())
    run = rock.cluster(data, "auto", n_clusters=3)
    promised = {
        data: RECORD["dataset fields"],
        run: ["dataset", "method", "parameters", "estimator", "labels", "warnings", "names", "verdict"],
        run.estimator: ["labels_", "n_clusters_", "best_params_", "best_estimator_", "has_structure_"],
        run.estimator.best_estimator_: ["criterion_", "sample_indices_"],
    }
    assert [name for owner, names in promised.items() for name in names if not hasattr(owner, name)] == []
    assert data.notes
    assert all(isinstance(note, str) for note in data.notes)


@pytest.mark.parametrize(("command", "old"), RECORD["flags"].items())
def test_flags_stay(command, old):
    assert set(old) <= set(observing.flags(command))


def test_json_keys_and_export_columns_stay(tmp_path):
    keys, columns = observing.outputs(tmp_path)
    assert {name: set(old) - set(keys[name]) for name, old in RECORD["json keys"].items()} == {
        name: set() for name in RECORD["json keys"]
    }
    old = RECORD["export columns"]
    # The three clusters keep their places in the profile, under whatever names are proposed today.
    columns["sheet Profile"][3:6] = old["sheet Profile"][3:6]
    assert {name: columns[name][: len(old[name])] for name in old} == old


@pytest.mark.parametrize(
    "query",
    [
        {"automatic": "True", "k": "3", "rival": "ward"},
        {"theta": "0.4", "k": "3", "goodness": "balanced", "refine": "True", "f": "0.5", "merge_size": "60"},
        {"theta": "0.6", "k": "4", "similarity": "matching", "min_cluster_size": "3", "sample_size": "80"},
        {"theta": "0.5", "k": "2", "random_state": "7", "drop_outliers": "True"},
    ],
)
def test_an_address_restores_its_settings(query):
    app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300)
    app.query_params.update({"data": "zoo", **query})
    app.run()
    assert not [
        warning.value for warning in app.warning if "link" in warning.value and "not used" in warning.value
    ]
    recorded = {key: value if isinstance(value, str) else value[0] for key, value in app.query_params.items()}
    assert recorded.items() >= {"data": "zoo", **query}.items()


def test_every_page_keeps_its_address():
    app = AppTest.from_file(str(APP_ROOT / "app.py"), default_timeout=300).run()
    for page in ("compare", "data", "clusters", "sweep", "projected", "learn"):
        assert visit(app, page) == []
