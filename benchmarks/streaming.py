"""Files to labelled files by the `rock` command, here and on Dask."""

import filecmp
import json
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.harness import (
    NO_RETAIL,
    RETAIL,
    SCRATCH,
    Figure,
    Process,
    duration,
    peak_memory,
    run_process,
    run_python,
)
from rock._solution.contingency import agreement
from rock.datasets import make_baskets

MILLION = 1_000_000
ROCK = ("--theta", "0.5", "-k", "10")
REPEATS = 2
LABELLED_FILES = 6

# Of the ways to read the cells, those that write fastest. Without a dtype, pandas takes about twice as long.
_PANDAS = (
    "import pandas as pd; pd.read_csv({source!r}, header=None, names=range(20), dtype={dtype!r})"
    ".to_csv({target!r}, header=False, index=False)"
)


def measure() -> list[Figure]:
    """Times are those of whole processes, start-up included."""
    SCRATCH.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        folder = Path(name)
        million, figures = _one_million(folder)
        return [*figures, *_ten_million(folder, million), *_retail(folder), *_labelling(folder)]


def _rock(*words: str | Path) -> Process:
    return run_process([sys.executable, "-m", "rock", *words])


def _baskets(rows: int) -> Path:
    """The planted clusters are kept beside the file, and not in it."""
    path = SCRATCH / f"baskets-{rows}.csv"
    if not path.exists():
        baskets, classes = make_baskets(rows)
        np.save(path.with_suffix(".npy"), classes.astype(np.int8))
        with (draft := path.with_suffix(".draft")).open("w") as file:
            file.writelines(",".join(map(str, basket)) + "\n" for basket in baskets)
        draft.replace(path)
    return path


def _accuracy(work: str, source: Path, labelled: Path) -> Figure:
    labels = pd.read_csv(labelled, usecols=["cluster"])["cluster"].to_numpy()
    index = agreement(labels, np.load(source.with_suffix(".npy")).astype(np.int64))
    return Figure(work, f"adjusted Rand index **{index:.4f}**")


def _one_million(folder: Path) -> tuple[Process, list[Figure]]:
    source, out = _baskets(MILLION), folder / "out.csv"
    _rock("cluster", source, *ROCK, "--save", folder / "model.json")  # This also compiles the kernels.
    ours, theirs = [], []
    for _ in range(REPEATS):
        ours.append(_rock("cluster", source, *ROCK, "-o", out))
        for dtype in ("category", "str"):
            code = _PANDAS.format(source=str(source), dtype=dtype, target=str(folder / "pandas.csv"))
            theirs.append(run_python(code).seconds)
    best, work = min(ours, key=lambda run: run.seconds), "1,000,000 generated baskets, file to labelled file"
    ratio = best.seconds / min(theirs)
    measured = (
        f"**{ratio:.1f} ×** what pandas takes to read and write the file: "
        f"{duration(best.seconds)} against {duration(min(theirs))}"
    )
    return best, [Figure(work, measured), _accuracy(work, source, out)]


def _ten_million(folder: Path, million: Process) -> list[Figure]:
    source, out, work = _baskets(10 * MILLION), folder / "out.csv", "10,000,000 generated baskets"
    run = _rock("cluster", source, *ROCK, "-o", out)
    time, memory = run.seconds / million.seconds, run.megabytes / million.megabytes
    return [
        Figure(
            work,
            f"**{time:.1f} ×** the time of 1,000,000: {duration(run.seconds)}",
        ),
        Figure(
            work,
            f"**{memory:.2f} ×** the memory of 1,000,000: "
            f"{run.megabytes:,.0f} MB against {million.megabytes:,.0f} MB",
        ),
        _accuracy(work, source, out),
    ]


def _retail(folder: Path) -> list[Figure]:
    if not RETAIL.exists():
        return [NO_RETAIL]
    figures = []
    for name, options in (("automatic settings", ()), ("theta 0.3, k 10", ("--theta", "0.3", "-k", "10"))):
        run = _rock("cluster", RETAIL, *options, "-o", folder / "out.csv", "--json")
        rows = json.loads(run.output)["rows"]
        work = f"retail.dat.gz, {rows:,} baskets, {name}: clustered and labelled in {duration(run.seconds)}"
        figures.append(peak_memory(work, run.megabytes))
    return figures


def _labelling(folder: Path) -> list[Figure]:
    (parts := folder / "parts").mkdir()
    for number in range(LABELLED_FILES):
        shutil.copyfile(_baskets(MILLION), parts / f"{number}.csv")
    rows, model, out = LABELLED_FILES * MILLION, folder / "model.json", folder / "out.csv"
    work = f"`rock label` on {LABELLED_FILES} files of 1,000,000 baskets"
    local = _rock("label", model, parts, "-o", out)
    busy = f"which keeps **{local.processor_seconds / local.seconds:.2f} cores** busy"
    figures = [Figure(f"{work}, without Dask", f"**{rows / local.seconds:,.0f} rows a second**, {busy}")]
    try:
        import distributed  # noqa: F401
    except ImportError:
        return [*figures, Figure(f"{work}, on Dask", "not measured: the dask extra is not installed")]
    from tests.scale.workers import dask_cluster

    with dask_cluster(2) as (address, _):
        remote = _rock("label", model, parts, "-o", folder / "dask.csv", "--scheduler", address)
    same = filecmp.cmp(out, folder / "dask.csv", shallow=False)
    measured = f"**{rows / remote.seconds:,.0f} rows a second**; {'the same' if same else 'another'} output"
    return [*figures, Figure(f"{work}, on two Dask workers of one thread", measured)]
