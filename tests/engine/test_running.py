"""Threads, progress, cancellation, memory and output files."""

import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import rock
from rock._base import memory
from rock._base.files import whole_file
from rock._base.parallel import run_tasks
from rock._base.progress import part_of, report
from rock._estimators import methods


class Stop(BaseException):
    """Like Streamlit's signal to stop a script, this is no Exception."""


@pytest.fixture
def four_threads(monkeypatch):
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 4)


def models():
    return [rock.Rock(5, 0.5), rock.Rock(5, 0.1, "balanced"), rock.Centroid(5), rock.Rock(5, sample_size=200)]


def test_labels_depend_neither_on_threads_nor_on_other_fits(planted, monkeypatch):
    def fit(model):
        return model.fit_predict(planted[0]).tolist(), model.history_.pairs.tolist()

    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    alone = list(map(fit, models()))
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 4)
    with ThreadPoolExecutor(8) as tabs:
        assert list(tabs.map(fit, models() + models())) == alone + alone


def test_progress_comes_in_the_calling_thread(planted, four_threads):
    seen = []
    with rock.watch_progress(lambda *step: seen.append((*step, threading.get_ident()))):
        rock.Rock(5, 0.1, sample_size=1200).fit(planted[0])
    stages, shares, threads = zip(*seen, strict=True)
    expected = ["Finding neighbours", "Counting links", "Merging clusters", "Labelling rows"]
    assert list(dict.fromkeys(stages)) == expected
    assert 0 == min(shares) < max(shares) <= 1 and set(threads) == {threading.get_ident()}


@pytest.mark.parametrize("stage", ["Finding neighbours", "Counting links", "Merging clusters"])
def test_a_watcher_can_stop_a_fit_at_any_stage(planted, four_threads, stage):
    def stop_there(reached, _share):
        if reached == stage:
            raise Stop

    threads, model = threading.active_count(), rock.Rock(5, 0.1)
    with pytest.raises(Stop), rock.watch_progress(stop_there):
        model.fit(planted[0])
    assert threading.active_count() <= threads and not hasattr(model, "labels_")


def test_stopping_reaches_running_tasks_and_drops_waiting_ones(four_threads):
    started, never = [], threading.Event()

    def endless(task):
        started.append(task)
        while not never.wait(0.005):
            report("Inside", 0)

    def stop_once_running(_stage, _share):
        if started:
            raise Stop

    with pytest.raises(Stop), rock.watch_progress(stop_once_running):
        run_tasks(endless, range(100), "Waiting")
    assert 1 <= len(started) < 100


def test_tasks_keep_their_order_and_their_errors(four_threads):
    assert run_tasks(lambda task: task * 2, range(50), "") == list(range(0, 100, 2))
    with pytest.raises(ZeroDivisionError):
        run_tasks(lambda task: 1 / (task - 30), range(50), "")


def test_a_part_hides_the_stages_inside_it():
    seen = set()
    with rock.watch_progress(lambda *step: seen.add(step)), part_of("Sweeping", 1, 4):
        report("Merging clusters", 0.9)
    assert seen == {("Sweeping", 0.25)}


@pytest.mark.parametrize("method", [rock.Rock, rock.Centroid, methods.Ward])
def test_too_little_memory_is_refused_before_allocating_and_the_remedy_works(method, monkeypatch):
    monkeypatch.setattr(memory, "usable_bytes", lambda: 1_000_000)
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    rows = [{"a", "b"}] * 6000
    method(1).fit(rows[:3])  # Compiling allocates too.
    tracemalloc.start()
    try:
        with pytest.raises(rock.RockError, match=r"6,000 rows needs .* sample size of \d+") as refusal:
            method(1).fit(rows)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 6000**2 / 4
    assert set(method(1, sample_size=int(str(refusal.value).split()[-3])).fit_predict(rows)) == {0}


def test_memory_follows_the_largest_component(monkeypatch):
    monkeypatch.setattr(memory, "usable_bytes", lambda: 2_000_000)
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    labels = rock.Rock(20).fit_predict([{group} for group in range(20)] * 100)
    assert np.bincount(labels).tolist() == [100] * 20


def test_a_file_appears_whole_or_not_at_all(tmp_path):
    target = tmp_path / "out.csv"
    with whole_file(target) as draft:
        draft.write_text("first")
    with pytest.raises(Stop), whole_file(target) as draft:
        draft.write_text("half")
        raise Stop
    assert list(tmp_path.iterdir()) == [target] and target.read_text() == "first"


@pytest.mark.parametrize(
    ("name", "message"), [("in.csv", "is an input"), (".", "is a folder"), ("no/out.csv", "does not exist")]
)
def test_an_output_that_cannot_be_is_refused(tmp_path, name, message):
    (tmp_path / "in.csv").write_text("rows")
    with pytest.raises(rock.RockError, match=message), whole_file(tmp_path / name, [tmp_path / "in.csv"]):
        pass
