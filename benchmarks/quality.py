"""How well each method finds known classes, with the true k and without.

    python -m benchmarks.quality FOLDER [--write SECTION] [--mean-only] [--halves] [--skip METHOD]

FOLDER holds CSV files with a `class` column. ROCK reads each unaided, and the peers get the types found.
--write puts the table into that section of docs/quality.md.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import rock
from benchmarks import peers
from benchmarks.harness import markdown_table, write_section

OPEN = "ROCK, k open"


METHODS: dict[str, Callable[[rock.Dataset, int], np.ndarray]] = {
    "ROCK": lambda data, k: rock.AutoRock(k).fit_predict(data),
    "Latent classes alone": lambda data, k: rock.LatentClass(k).fit_predict(data),
    "ROCK alone": lambda data, k: rock.AutoRock(k, refine=False).fit_predict(data),
    "k-means": lambda data, k: peers.k_means(peers.Typed.of(data), k),
    "Ward": lambda data, k: peers.ward(peers.Typed.of(data), k),
    "StepMix": lambda data, k: peers.stepmix(peers.Typed.of(data), k),
}


def read(path: Path) -> rock.Dataset:
    """These sets have no survey weights, so a column named like one is an answer."""
    weights = [name for name in pd.read_csv(path, nrows=0) if name.lower() == "weight"]
    return rock.read(path, class_column="class", use=weights)


def agreement_of_halves(data: rock.Dataset, k: int) -> dict[str, float]:
    """Each half is clustered on its own, and both results label all rows."""
    order = np.random.default_rng(0).permutation(len(data))
    halves, points = (np.sort(order[::2]), np.sort(order[1::2])), peers.Typed.of(data).points()
    ours = (rock.AutoRock(k).fit(data.items.take(rows)).predict(data.items) for rows in halves)
    theirs = (KMeans(k, n_init=10, random_state=0).fit(points[rows]).predict(points) for rows in halves)
    return {"Halves, ROCK": adjusted_rand_score(*ours), "Halves, k-means": adjusted_rand_score(*theirs)}


def measured(path: Path, skipped: list[str], *, halves: bool = False) -> dict[str, float]:
    data = read(path)
    classes = pd.factorize(np.asarray(data.classes))[0]
    k, unaided = int(classes.max()) + 1, rock.AutoRock().fit(data)
    labels = {name: method(data, k) for name, method in METHODS.items() if name not in skipped}
    scores = {
        name: adjusted_rand_score(classes, own) for name, own in {**labels, OPEN: unaided.labels_}.items()
    }
    return {
        "k": k,
        **scores,
        "k chosen": unaided.n_clusters_,
        **(agreement_of_halves(data, k) if halves else {}),
    }


def score_table(results: pd.DataFrame, *, mean_only: bool) -> str:
    """A line for each set and one for the mean."""
    counts = ["k", "k chosen"]
    lines = [
        [name, *(f"{value:.0f}" if column in counts else f"{value:z.2f}" for column, value in line.items())]
        for name, line in results.iterrows()
    ]
    means = ("" if column in counts else f"**{mean:.3f}**" for column, mean in results.mean().items())
    mean = [f"**Mean of {len(results)}**", *means]
    return markdown_table(["Set", *results.columns], [mean] if mean_only else [*lines, mean])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", metavar="SECTION")
    parser.add_argument("--mean-only", action="store_true")
    parser.add_argument("--halves", action="store_true", help="add the agreement between halves of each set")
    parser.add_argument("--skip", action="append", default=[], choices=METHODS, metavar="METHOD")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    if not (paths := sorted(arguments.folder.glob("*.csv"))):
        parser.error(f"{arguments.folder} holds no CSV file")
    results = pd.DataFrame(
        {path.stem: measured(path, arguments.skip, halves=arguments.halves) for path in paths}
    ).T
    text = score_table(results, mean_only=arguments.mean_only)
    if arguments.write:
        write_section("quality.md", arguments.write, text)
    else:
        print(text)


if __name__ == "__main__":
    main()
