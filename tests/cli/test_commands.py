import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import rock
from rock._base.paths import DATASETS
from rock._cli import main
from rock._cli.terminal import printable
from rock._solution.methods import METHODS

VOTES = [str(DATASETS / "votes.csv"), "--class", "party"]


@pytest.fixture
def run(capsys):
    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_json_holds_the_known_answer(run):
    status, out, _ = run("cluster", *VOTES, "--theta", 0.73, "-k", 2, "--json")
    result = json.loads(out)
    assert (status, result["rows"], result["method"], result["parameters"]["theta"]) == (0, 435, "rock", 0.73)
    assert (result["sizes"], result["outliers"], result["warnings"]) == ([206, 166], 63, [])
    assert result["classes"] == [{"democrat": 201, "republican": 5}, {"democrat": 22, "republican": 144}]
    assert (round(result["purity"], 3), round(result["ari"], 2)) == (0.927, 0.52)


def test_mushroom_prints_21_clusters_and_warns_apart(run, shared):
    file = shared / "files" / "agaricus-lepiota.data"
    status, out, err = run("cluster", file, "--no-header", "--class", 1, "--theta", 0.8, "-k", 20)
    assert (status, out.count("\nCluster ")) == (0, 21)
    assert ["Cluster", "11", "32", "72", "104"] in [line.split() for line in out.splitlines()]
    assert "Found 21 clusters, not 20" in err
    assert "Found" not in out


def test_without_theta_the_settings_are_automatic_and_reported(run):
    result = json.loads(run("cluster", DATASETS / "votes.csv", "--ignore", "party", "--json")[1])
    assert (result["method"], result["parameters"]["goodness"]) == ("auto", "balanced")
    assert result["parameters"]["n_clusters"] == len(result["sizes"])
    assert "purity" not in result


@pytest.mark.parametrize("method", [name for name, method in METHODS.items() if method.family != "projected"])
def test_each_method_gives_what_the_library_does(run, method):
    result = json.loads(
        run("cluster", *VOTES, "--method", method, "-k", 3, "--sample-size", 200, "--json")[1]
    )
    expected = rock.cluster(rock.datasets.load("votes"), method, n_clusters=3, sample_size=200)
    assert result["sizes"] == np.bincount(expected.labels[expected.labels >= 0]).tolist()


def test_every_setting_reaches_rock(run):
    flags = "--theta 0.3 --goodness balanced --refine --f 0.5 --min-cluster-size 3 --similarity matching"
    out = run(
        "cluster",
        *VOTES,
        *flags.split(),
        "--sample-size",
        "all",
        "--seed",
        4,
        "--set",
        "merge_size=99",
        "--json",
    )[1]
    expected = rock.Rock(2, 0.3, "balanced", 0.5, 3, "matching", True, None, 4, merge_size=99)
    assert json.loads(out)["parameters"] == expected.get_params()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["cluster", *VOTES, "--theta", "1.5"], "theta must be a number from 0 to 1"),
        (["cluster", *VOTES, "--theta", "nan"], "theta must be a number from 0 to 1"),
        (["cluster", *VOTES, "--theta", "high"], "--theta"),
        (["cluster", *VOTES, "-k", "0"], "at least 1"),
        (["cluster", *VOTES, "-k", "500"], "only 435 rows"),
        (["cluster", *VOTES, "--goodness", "paper"], "Add --theta"),
        (["cluster", *VOTES, "--method", "ward", "--theta", "0.5"], "no parameter 'theta'"),
        (["cluster", *VOTES, "--set", "theta"], "NAME=VALUE"),
        (["cluster", *VOTES, "--theta", "0.5", "--similarity", "precomputed"], "invalid choice"),
        (["cluster", "absent.csv"], "absent.csv"),
        (["sweep", *VOTES, "--theta", "0.9:0.1"], "0.1:0.9:0.05"),
        (["sweep", *VOTES, "--theta", "2"], "from 0 to 1"),
        (["sweep", *VOTES, "-k", "999"], "only 435 rows"),
        (["sweep", *VOTES, "-o", VOTES[0]], "would be overwritten"),
        (["--port", "99999"], "--port"),
    ],
)
def test_a_mistake_exits_with_2_and_one_message(run, arguments, words):
    status, out, err = run(*arguments)
    [message] = [line for line in err.splitlines() if line.startswith("rock: ")]
    assert (status, out) == (2, "")
    assert words in message


@pytest.mark.parametrize("content", ["", "a,b\nx,y\n", "a,b\n?,?\n?,?\n"])
def test_a_file_with_nothing_to_cluster_gets_a_message(run, tmp_path, content):
    (tmp_path / "few.csv").write_text(content)
    status, out, err = run("cluster", tmp_path / "few.csv", "--header", "--theta", 0.5)
    assert (status, out, err.count("rock: ")) == (2, "", 1)


def test_sweep_prints_and_writes_the_same_grid(run, tmp_path):
    status, out, _ = run(
        "sweep", *VOTES, "--theta", "0.63:0.73:0.1", "-k", "2,3", "-o", tmp_path / "s.csv", "--json"
    )
    printed, written = pd.DataFrame(json.loads(out)["runs"]), pd.read_csv(tmp_path / "s.csv")
    assert status == 0
    assert printed[["theta", "k"]].to_numpy().tolist() == [[0.63, 2], [0.63, 3], [0.73, 2], [0.73, 3]]
    assert written["purity"].tolist() == pytest.approx(printed["purity"].tolist())
    assert "0.927" in run("sweep", *VOTES, "--theta", 0.73, "-k", 2)[1]


def test_control_characters_in_a_class_do_not_reach_the_terminal(run, tmp_path):
    (tmp_path / "odd.csv").write_text("c,a\n" + "x\x1b[2Jx,p\ny,q\n" * 30)
    status, out, err = run("cluster", tmp_path / "odd.csv", "--header", "--class", "c", "--theta", 0.5)
    assert status == 0
    assert "\x1b" not in out + err


def test_help_loads_no_heavy_library():
    code = "import sys, rock._cli as cli; cli._parser().format_help(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "pandas", "numba", "sklearn", "streamlit"} & set(loaded)


def test_only_control_characters_are_escaped_on_the_terminal():
    ordinary = "כן\u200e, می\u200cشود, 10\u00a0kg"
    assert printable(ordinary) == ordinary
    assert printable("\x1b[2J\u202e") == r"\x1b[2J\u202e"


@pytest.mark.slow
@pytest.mark.parametrize(
    "start", ["import rock._cli; rock._cli.main(['inspect', 'datasets/votes.csv'])", "import rock._ui.shell"]
)
def test_the_programs_limit_blas_before_it_is_loaded(start, monkeypatch):
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        monkeypatch.delenv(name, raising=False)
    code = f"""{start}
import numpy, threadpoolctl
pools = threadpoolctl.ThreadpoolController().select(internal_api="openblas").info()
assert all(pool["num_threads"] == 1 for pool in pools), pools"""
    subprocess.run([sys.executable, "-c", code], check=True, cwd=DATASETS.parent, stdout=subprocess.DEVNULL)
