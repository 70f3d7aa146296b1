"""On a real scheduler with two worker processes, all on loopback."""

import sys
import threading
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

import rock
from rock._model import distributed as on_dask
from tests.scale.files import csv, survey, write
from tests.scale.workers import dask_cluster, free_port

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")

FILES = 12


@pytest.fixture(scope="module")
def run():
    data = rock.read(csv(survey()).encode(), class_column="kind")
    return rock.cluster(data, "rock", n_clusters=3, theta=0.4, goodness="balanced", sample_size=200)


@pytest.fixture(scope="module")
def folder(tmp_path_factory, run):
    folder = tmp_path_factory.mktemp("dask")
    rock.save_model(run, folder / "model.json")
    (folder / "parts").mkdir()
    for number in range(FILES):
        write(folder / "parts" / f"{number:02}.csv", csv(survey()[number::FILES]))
    return folder


@pytest.mark.slow
def test_a_dask_frame_is_labelled_lazily(run, folder):
    model, frame = rock.load_model(folder / "model.json"), dd.from_pandas(survey(), npartitions=4)
    labels = model.predict(frame[frame["number"] > 500])
    assert isinstance(labels, dd.Series)
    assert labels.compute().to_dict() == dict(enumerate(model.predict(survey())[500:], 500))

    table = survey().filter(regex=r"a\d")
    for estimator in (rock.Rock(3, 0.4, sample_size=200), rock.projected.Proclus(3, n_dims=3)):
        labels = estimator.fit(table).predict(dd.from_pandas(table, npartitions=3))
        assert labels.compute().tolist() == estimator.predict(table).tolist()


@pytest.mark.slow
def test_workers_give_the_local_labels_even_if_one_is_killed(command, folder, tmp_path, monkeypatch):
    label = ("label", folder / "model.json", folder / "parts", "--json")
    local = command(*label, "-o", "local.csv")
    assert (local[0], len(pd.read_csv("local.csv"))) == (0, len(survey()))
    with dask_cluster(2) as (address, workers):
        sockets = [each for worker in workers for each in psutil.Process(worker.pid).net_connections()]
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
        assert command(*label, "-o", "both.csv", "--scheduler", address) == local
        assert Path("both.csv").read_bytes() == Path("local.csv").read_bytes()

        write(tmp_path / "bad.csv", csv(survey()[:50]) + "1," * 20)
        status, _, err = command(*label[:3], "bad.csv", "-o", "no.csv", "--scheduler", address)
        assert (status, "In bad.csv: Line 52 has 20 cells" in err) == (2, True), err

        with distributed.Client(address, set_as_default=False) as client:
            victim = next(name for name, pid in client.run(_process_id).items() if pid == workers[0].pid)
            client.run(_stall_while_writing, str(tmp_path / "stalled"), workers=[victim])
        killer = threading.Thread(target=_kill_once_there, args=(workers[0], tmp_path / "stalled"))
        killer.start()
        assert command(*label, "-o", "one.csv", "--scheduler", address) == local
        killer.join()
        assert (tmp_path / "stalled").exists()
        assert Path("one.csv").read_bytes() == Path("local.csv").read_bytes()

        workers[1].kill()
        monkeypatch.setattr(on_dask, "PATIENCE_SECONDS", 0.2)
        status, _, err = command(*label, "-o", "no.csv", "--scheduler", address)
        assert (status, "had no worker" in err) == (2, True), err
    assert {path.name for path in tmp_path.iterdir()} == {
        "local.csv",
        "both.csv",
        "one.csv",
        "bad.csv",
        "stalled",
    }


def _process_id():
    import os

    return os.getpid()


def _stall_while_writing(sign):
    """Runs on a worker: its next job leaves half a file, and then waits to be killed."""
    from rock._model import folders

    def stall(_model, _path, _reading, out, **_):
        out.write(b"half a line")
        out.flush()
        Path(sign).touch()
        time.sleep(60)

    folders.label_file = stall


def _kill_once_there(worker, sign):
    for _ in range(3000):
        if sign.exists():
            break
        time.sleep(0.01)
    worker.kill()


@pytest.mark.slow
def test_a_scheduler_that_does_not_answer_is_named(command, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(on_dask, "CONNECT_SECONDS", 0.2)
    for address in (f"tcp://127.0.0.1:{free_port()}", "nonsense://"):
        status, _, err = command(
            "label", folder / "model.json", folder / "parts", "-o", "r.csv", "--scheduler", address
        )
        assert (status, f"No Dask scheduler answers at {address}" in err) == (2, True), err
    assert not list(tmp_path.iterdir())


def test_without_dask_the_message_says_how_to_get_it(command, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, err = command(
        "label", folder / "model.json", folder / "parts", "-o", "r.csv", "--scheduler", "x"
    )
    assert status == 2 and "pip install" in err and '"dask[dataframe,distributed]"' in err
