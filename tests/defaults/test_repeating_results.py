"""The code and the command under "Repeat this result" give the clusters shown, after any edit."""

import shlex
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rock
from rock._cli import main
from rock._export.recipes import command_recipe, python_recipe
from rock._io import editing
from rock._solution.methods import METHODS

pytestmark = pytest.mark.filterwarnings("ignore::rock.RockWarning")


def assert_repeats(run, folder, monkeypatch):
    monkeypatch.chdir(folder)
    python, command = python_recipe(run.solution), command_recipe(run.solution)
    for name, content in {
        run.dataset.name: run.dataset.files[0].content,
        **python.files,
        **command.files,
    }.items():
        Path(name).write_bytes(content)
    with warnings.catch_warnings(action="ignore"):
        exec(python.code, found := {})
    assert found["labels"].tolist() == run.labels.tolist()
    assert main(words := shlex.split(command.code)[1:]) == 0
    assert pd.read_csv(words[-1])["cluster"].tolist() == run.labels[run.dataset.row_of_line].tolist()


def sales():
    """Two products share each name, so clustering by name gives other clusters than by code."""
    rng = np.random.default_rng(1)
    customers = rng.integers(60, size=900)
    codes = (3 * (customers % 4) + rng.integers(4, size=900)) % 12
    lines = {
        "InvoiceNo": [
            f"{customer}{trip}0"
            for customer, trip in zip(customers + 100, rng.integers(4, size=900), strict=True)
        ],
        "StockCode": [f"P{code}00" for code in codes],
        "Description": [f"thing {'abcdef'[code % 6]}" for code in codes],
        "Quantity": rng.integers(1, 5, 900),
        "UnitPrice": 1.5 + codes,
        "CustomerID": 7000 + customers,
    }
    return pd.DataFrame(lines).sort_values("InvoiceNo").to_csv(index=False).encode()


LOOKUP = ("StockCode,Aisle\n" + "".join(f"P{code}00,aisle {code // 3}\n" for code in range(12))).encode()
MEMBERS = ("CustomerID,Tier\n" + "".join(f"{7000 + n},{'xy'[n % 2]}\n" for n in range(60))).encode()


@pytest.mark.parametrize("choices", [{}, {"measure": "presence"}, {"customer_column": None}])
def test_a_lookup_by_code_that_was_added_after_an_edit(choices, tmp_path, monkeypatch):
    first = rock.read(sales(), name="sales.csv", layout="long")
    settings = editing.with_choices(first.settings, **{"customer_column": "CustomerID"} | choices)
    join = MEMBERS if settings.customer_column else None
    data = rock.read(sales(), settings, name="sales.csv", items=LOOKUP, join=join)
    assert (first.settings.item_column, data.settings.item_column) == ("Description", "StockCode")
    run = rock.cluster(data, n_clusters=4)
    assert "item_column='StockCode'" in python_recipe(run.solution).code
    assert_repeats(run, tmp_path, monkeypatch)


def survey(rows=90, seed=0, shift=0):
    rng, groups = np.random.default_rng(seed), np.arange(rows) % 3
    table = pd.DataFrame(
        {f"x{j}": (shift + 10 * groups + rng.normal(50, 3, rows)).round(1) for j in range(3)}
    )
    return table.assign(drink=np.array(["tea", "milk", "cola"])[groups])


@pytest.mark.parametrize("method", METHODS)
def test_every_method(method, tmp_path, monkeypatch):
    needs = {"n_clusters": 3, "n_dims": 2, "random_state": None, "min_support": 0.05}
    parameters = {name: value for name, value in needs.items() if name in METHODS[method].defaults()}
    data = rock.read(survey().to_csv(index=False).encode(), name="s.csv", hold_back=["drink"])
    assert_repeats(rock.cluster(data, method, **parameters), tmp_path, monkeypatch)


def test_a_missing_marker_changes_only_the_columns_that_hold_it():
    saved = rock.read(survey().to_csv(index=False).encode()).settings
    table = survey(seed=1, shift=7)
    table.loc[::5, "drink"], table.loc[::5, "x0"] = "skipped", 77
    content = table.to_csv(index=False).replace("77.0,", "77,").encode()
    wave = rock.read(content, rock.Settings.from_json(saved.to_json()))

    def changed(marker):
        data = rock.read(content, editing.with_markers(wave.settings, [*wave.settings.missing, marker], wave))
        assert data.missing_markers[marker] >= 18
        return {new.name for old, new in zip(wave.columns, data.columns, strict=True) if old != new}

    assert changed("skipped") == {"drink"}
    assert changed("77") <= {name for name in table if (table[name] == 77).any()}


def test_edits_of_the_weight_and_of_a_personal_column(tmp_path, monkeypatch):
    rows = np.arange(90)
    table = survey().assign(
        n=rows % 3 + 1, m=rows % 4 + 1, email=[f"p{row % 30}@example.org" for row in rows]
    )
    content = table.to_csv(index=False).encode()
    data = rock.read(content, weight="n", weight_is_count=True)
    data = rock.read(content, editing.with_weight(data.settings, "m"))
    data = rock.read(content, editing.with_roles(data.settings, {"email": "held back"}), name="s.csv")
    assert not data.items.weights_are_counts and "email" in data.held_back
    assert_repeats(rock.cluster(data, n_clusters=3), tmp_path, monkeypatch)
