"""A new kind of column is one class, and everything else follows from it."""

import re

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest

import rock
from rock._cli import main
from rock._data.kinds import KINDS, Numeric


@pytest.fixture(scope="module", autouse=True)
def duration():
    class Duration(Numeric, role="duration"):
        """Minutes and seconds, as in 1:30."""

        def numbers(self, values):
            found = (re.fullmatch(r"(\d+):(\d\d)", text) for text in values.texts)
            return np.array([60 * int(own[1]) + int(own[2]) if own else np.nan for own in found], float)

    yield
    del KINDS["duration"]


GROUPS = np.arange(120) % 2
SECONDS = pd.DataFrame(
    {name: 40 + 400 * GROUPS + np.arange(120) * step % 90 for name, step in (("wait", 7), ("call", 11))}
)
CALLS = SECONDS.map(lambda seconds: f"{seconds // 60}:{seconds % 60:02}").to_csv(index=False).encode()


@pytest.fixture(scope="module")
def run():
    data = rock.read(CALLS, layout="table", columns={"wait": "duration", "call": "duration"}, bins=2)
    return rock.cluster(data, n_clusters=2)


def test_it_is_read_and_clustered(run):
    assert run.dataset.table.to_numpy().tolist() == SECONDS.to_numpy().tolist()
    assert [column.role for column in run.dataset.columns] == ["duration"] * 2
    assert (run.labels == run.labels[0]).tolist() == (GROUPS == 0).tolist()


def test_it_is_profiled_and_names_the_clusters(run):
    [means] = run.profile().query("Column == 'wait' and Statistic == 'mean'")[run.names].to_numpy()
    assert means == pytest.approx(SECONDS["wait"].groupby(run.labels).mean())
    assert " up to " in run.names[run.labels[0]]


def test_it_is_exported_as_numbers(run, tmp_path):
    run.export(tmp_path / "rows.xlsx")
    run.export(tmp_path / "rows.sav")
    _, *lines = openpyxl.load_workbook(tmp_path / "rows.xlsx")["Rows"].values
    spss, about = pyreadstat.read_sav(tmp_path / "rows.sav")
    assert [list(line[:2]) for line in lines] == spss[["wait", "call"]].to_numpy().tolist()
    assert spss["wait"].tolist() == SECONDS["wait"].tolist()
    assert about.variable_measure["wait"] == "scale"


def test_its_saved_settings_and_model_read_new_rows(run, tmp_path):
    settings = rock.Settings.from_json(run.dataset.settings.to_json())
    assert rock.read(CALLS, settings).digest == run.dataset.digest
    rock.save_model(run, tmp_path / "model.json")
    new = pd.DataFrame({"wait": ["0:59", "8:01"], "call": ["1:01", "7:59"]})
    assert rock.load_model(tmp_path / "model.json").predict(new).tolist() == run.labels[:2].tolist()


def test_a_typing_tool_asks_for_its_bin(run, tmp_path):
    tool = run.typing_tool(tmp_path / "tool.xlsx", questions=1)
    [name] = tool.questions
    bins = pd.DataFrame({name: run.dataset.schema[name].order})
    assert tool.predict(bins).tolist() == run.labels[:2].tolist()


def test_it_describes_the_clusters_when_held_back():
    data = rock.read(CALLS, layout="table", columns=dict.fromkeys(SECONDS, "duration"), hold_back=["call"])
    table = rock.cluster(data, n_clusters=2).profile().query("Column == 'call' and Statistic == 'mean'")
    assert table["Everyone"].tolist() == pytest.approx([SECONDS["call"].mean()])


@pytest.mark.parametrize("stream", ["--stream", "--no-stream"])
def test_the_command_line_names_it_as_a_role(stream, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "calls.csv").write_bytes(CALLS)
    options = f"--layout table --role wait=duration --role call=duration -k 2 -o rows.csv {stream}"
    assert main(["cluster", "calls.csv", *options.split()]) == 0
    labels = pd.read_csv("rows.csv")["cluster"]
    assert (labels == labels[0]).tolist() == (GROUPS == 0).tolist()
