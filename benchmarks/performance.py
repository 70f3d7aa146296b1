"""Measures speed and memory, and writes docs/performance.md. Leave the machine idle meanwhile.

python -m benchmarks.performance [SECTION ...]
"""

import argparse
import os
import platform
import re
import warnings
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

import psutil
from llvmlite import binding

import rock
from benchmarks.harness import SCRATCH, figure_table, write_section

SECTIONS = (
    "engine",
    "automatic",
    "kernels",
    "commands",
    "dashboard",
    "visitors",
    "shaping",
    "reading",
    "streaming",
    "projected_speed",
)
_LIBRARIES = ("numba", "numpy", "pandas", "scipy", "scikit-learn", "streamlit", "fastcluster", "kmodes")


def machine() -> str:
    details = Path("/proc/cpuinfo").read_text() if Path("/proc/cpuinfo").exists() else ""
    name = next(iter(re.findall(r"model name\s*: (.*)", details)), platform.processor())
    popcount = "with" if binding.get_host_cpu_features().get("avx512vpopcntdq") else "without"
    return (
        f"{name} ({binding.get_host_cpu_name()}, {popcount} AVX-512 popcount), {os.cpu_count()} cores, "
        f"{psutil.virtual_memory().total / 2**30:.0f} GiB, {platform.system()}. "
        f"Python {platform.python_version()}, {', '.join(f'{name} {version(name)}' for name in _LIBRARIES)}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"default: {' '.join(SECTIONS)}")
    sections = parser.parse_args().sections or SECTIONS
    if unknown := set(sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()}")
    warnings.simplefilter("ignore", rock.RockWarning)
    SCRATCH.mkdir(exist_ok=True)
    write_section("performance.md", "machine", machine())
    for section in sections:
        write_section(
            "performance.md", section, figure_table(import_module(f"benchmarks.{section}").measure())
        )


if __name__ == "__main__":
    main()
