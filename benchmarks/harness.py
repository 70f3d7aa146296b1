"""Timing, memory and page writing, shared by the benchmarks."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SCRATCH = ROOT / ".benchmarks"
"""Generated files and peers that a benchmark installs. Git ignores it."""

RETAIL = Path(os.environ.get("ROCK_DATA", ROOT.parent / "shared" / "data")) / "files" / "retail.dat.gz"

# Linux starts a child's peak memory at its parent's size, so a small go-between starts the command.
_GO_BETWEEN = """
import pathlib, resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[2:], check=True)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
busy = usage.ru_utime + usage.ru_stime
pathlib.Path(sys.argv[1]).write_text(f"{time.perf_counter() - start} {peak} {busy}")
"""


@dataclass(frozen=True)
class Figure:
    """One row of the performance page."""

    work: str
    measured: str


NO_RETAIL = Figure("retail.dat.gz", "skipped: the file is not in the folder that ROCK_DATA names")


@dataclass(frozen=True)
class Process:
    seconds: float
    megabytes: float
    output: str
    processor_seconds: float


def best_time(work: Callable[[], object], repeats: int = 3) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def run_process(command: Sequence[str | Path], **environment: str) -> Process:
    """The wall time, peak resident memory and standard output of a fresh process."""
    with tempfile.TemporaryDirectory() as folder:
        usage = Path(folder) / "usage"
        output = subprocess.check_output(
            [sys.executable, "-c", _GO_BETWEEN, usage, *command],
            cwd=ROOT,
            env=os.environ | environment,
            text=True,
        )
        seconds, peak, busy = map(float, usage.read_text().split())
    return Process(seconds, peak / 1e6, output, busy)


def run_python(code: str, **environment: str) -> Process:
    return run_process([sys.executable, "-c", code], **environment)


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"


def faster_than(work: str, ours: float, peer: str, theirs: float) -> Figure:
    ratio = theirs / ours
    times = f"{ratio:.0f}" if ratio >= 20 else f"{ratio:.1f}"
    return Figure(work, f"**{times} ×** as fast as {peer}: {duration(ours)} against {duration(theirs)}")


def share_of(work: str, ours: float, peer: str, theirs: float) -> Figure:
    """For work that does more than its peer, and may take longer."""
    times = f"{duration(ours)} against {duration(theirs)}"
    return Figure(work, f"**{ours / theirs:.2f} ×** the time of {peer}: {times}")


def peak_memory(work: str, megabytes: float) -> Figure:
    return Figure(work, f"**{megabytes:,.0f} MB** at its peak")


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(map(str, line)) + " |" for line in lines)


def figure_table(figures: Iterable[Figure]) -> str:
    return markdown_table(["Work", "Measured"], ((figure.work, figure.measured) for figure in figures))


def write_section(page: str, name: str, text: str) -> None:
    """Replace what stands between ``<!-- name -->`` and ``<!-- /name -->`` in a page of the docs."""
    path = ROOT / "docs" / page
    before, rest = path.read_text(encoding="utf-8").split(f"<!-- {name} -->")
    _, after = rest.split(f"<!-- /{name} -->")
    path.write_text(f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}", encoding="utf-8")
    print(text)
