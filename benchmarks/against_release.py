"""Processor time of the main jobs beside that of another checkout, such as the last release.

python -m benchmarks.against_release CHECKOUT [JOB ...]

The two take turns in fresh processes. A job's time is the least of its runs, after one to warm up.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

TURNS, RUNS = 2, 2


def write_inputs(folder: Path) -> None:
    rng = np.random.default_rng(1)
    for name, shape in {"survey": (3000, 50), "long": (100_000, 30), "wide": (500, 2000)}.items():
        centres = rng.normal(0, 0.7, (4, shape[1]))[rng.integers(4, size=shape[0])]
        answers = np.searchsorted([-1.5, -0.5, 0.5, 1.5], centres + rng.normal(size=shape)) + 1
        pd.DataFrame(answers).add_prefix("Q1_").to_csv(folder / f"{name}.csv", index=False)
    orders = np.repeat(np.arange(60_000), 5)
    products = rng.zipf(1.3, len(orders)) % 100 * 3 + orders % 3
    lines = {"Order": orders, "Customer": orders % 3000, "Product": [f"item {n}" for n in products]}
    pd.DataFrame(lines | {"Quantity": 1, "Price": 1.5 + products % 7}).to_csv(
        folder / "sales.csv", index=False
    )
    baskets = pd.Series(lines["Product"]).groupby(orders).agg(lambda items: ",".join(sorted(set(items))))
    (folder / "baskets.csv").write_text("\n".join(baskets))


def jobs(folder: Path) -> dict[str, Callable[[], object]]:
    """Only public names, which every release has."""
    import rock

    mushroom, survey = rock.datasets.load("mushroom"), rock.read(folder / "survey.csv")
    numbers = rock.read(rock.projected.make_projected("numeric", n_rows=2000)[0], class_column="class")
    paper = rock.cluster(mushroom, "rock", theta=0.8, n_clusters=20)
    paper.save(folder / "study.rock")
    rock.save_model(rock.cluster(survey, "kmeans", n_clusters=4), folder / "model.json")

    def segments() -> rock.Run:
        return rock.cluster(survey, "rock", theta=0.2, n_clusters=4, goodness="balanced")

    def command(*words: object) -> None:
        subprocess.run([sys.executable, "-m", "rock", *map(str, words)], check=True, capture_output=True)

    return {
        "ROCK on mushroom": lambda: rock.Rock(20, 0.8).fit(mushroom),
        "A new k": lambda: [paper.recut(k) for k in range(2, 22)],
        "The baseline": lambda: rock.Centroid(20, sample_size=4000).fit(mushroom),
        "Automatic": lambda: rock.cluster(survey),
        "PROCLUS": lambda: rock.cluster(numbers, "proclus", n_clusters=5),
        "Reading a long table": lambda: rock.read(folder / "long.csv"),
        "Reading a wide table": lambda: rock.read(folder / "wide.csv"),
        "Reading baskets": lambda: rock.read(folder / "baskets.csv"),
        "Reading customers": lambda: rock.read(folder / "sales.csv", customer_column="Customer"),
        "Workbook": lambda: segments().export(folder / "rows.xlsx"),
        "Opening a study": lambda: rock.load_study(folder / "study.rock"),
        "Labelling": lambda: rock.load_model(folder / "model.json").predict(folder / "survey.csv"),
        "A whole command": lambda: command("cluster", "datasets/votes.csv", "--class", "party", "-k", 2),
    }


def processor_seconds(job: Callable[[], object]) -> float:
    before = time.process_time() + sum(os.times()[2:4])
    job()
    return time.process_time() + sum(os.times()[2:4]) - before


def measure(folder: Path, names: list[str]) -> dict[str, float]:
    warnings.simplefilter("ignore")
    chosen = {name: job for name, job in jobs(folder).items() if not names or name in names}
    return {name: min([processor_seconds(job) for _ in range(1 + RUNS)][1:]) for name, job in chosen.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("jobs", nargs="*")
    parser.add_argument("--measure", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        print(json.dumps(measure(arguments.checkout, arguments.jobs)))
        return
    sides = {"this": Path(__file__).resolve().parents[1], "other": arguments.checkout.resolve()}
    turns: dict[str, list[dict[str, float]]] = {side: [] for side in sides}
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder))
        for side, root in [*sides.items()] * TURNS:
            command = [sys.executable, "-P", __file__, "--measure", folder, *arguments.jobs]
            environment = os.environ | {"PYTHONPATH": str(root), "OPENBLAS_NUM_THREADS": "1"}
            turns[side].append(json.loads(subprocess.check_output(command, cwd=root, env=environment)))
    table = pd.DataFrame({side: pd.DataFrame(times).min() for side, times in turns.items()})
    print(table.assign(ratio=table["this"] / table["other"]).round(3).to_string())


if __name__ == "__main__":
    main()
