"""R's cba, the reference implementation of ROCK, as a peer."""

import os
import shutil
import subprocess
from dataclasses import dataclass

from benchmarks.harness import ROOT, SCRATCH, run_process

_PREFIX = SCRATCH / "r-cba"
_SCRIPT = """
suppressMessages(library(cba))
table <- read.csv(commandArgs(TRUE)[1], stringsAsFactors = TRUE, na.strings = "")[-1]
noise <- capture.output(seconds <- system.time(found <- rockCluster(as.dummy(table), n = 20, theta = 0.8)))
cat(seconds[["elapsed"]], as.character(packageVersion("cba")), found$cl)
"""


@dataclass(frozen=True)
class Result:
    seconds: float
    version: str
    labels: list[int]


def rscript() -> str:
    """An Rscript that has cba: RSCRIPT, the one on the PATH, or one installed here from conda-forge."""
    own = str(_PREFIX / "bin" / "Rscript")
    for program in filter(None, map(shutil.which, (os.environ.get("RSCRIPT", own), own, "Rscript"))):
        if subprocess.run([program, "-e", "library(cba)"], capture_output=True).returncode == 0:
            return program
    if not (conda := next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)):
        raise SystemExit("This needs R with cba. Install it, or micromamba, with which it is fetched.")
    subprocess.run([conda, "create", "-y", "-q", "-p", _PREFIX, "-c", "conda-forge", "r-cba"], check=True)
    return own


def on_mushroom() -> Result:
    """Theta 0.8 and k 20, from a data frame to labels."""
    output = run_process([rscript(), "-e", _SCRIPT, ROOT / "datasets" / "mushroom.csv"]).output
    seconds, version, *labels = output.split()
    return Result(float(seconds), version, [int(label) for label in labels])
