"""How well each method finds known classes, given the true k.

    python -m benchmarks.quality FOLDER [--write SECTION]

FOLDER holds CSV tables with a `class` column; `?` and empty cells are missing.
--write puts the table into that section of docs/quality.md.
"""

import argparse
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from kmodes.kmodes import KModes
from scipy.cluster import hierarchy
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from stepmix.stepmix import StepMix

import rock
from benchmarks.harness import markdown_table, write_section

SEEDS = range(3)

Method = Callable[[pd.DataFrame, int, int], np.ndarray]
"""A table, k and a seed -> labels."""


def _one_hot(table: pd.DataFrame) -> np.ndarray:
    return pd.get_dummies(table).to_numpy(float)


def _codes(table: pd.DataFrame) -> pd.DataFrame:
    return table.apply(lambda column: pd.factorize(column, sort=True)[0])


def _ward(table: pd.DataFrame, k: int, _seed: int) -> np.ndarray:
    return hierarchy.fcluster(hierarchy.linkage(_one_hot(table), "ward"), k, "maxclust")


def _stepmix(table: pd.DataFrame, k: int, seed: int) -> np.ndarray:
    codes = _codes(table).replace(-1, np.nan)
    model = StepMix(k, measurement="categorical_nan", n_init=3, random_state=seed, progress_bar=0)
    return model.fit(codes).predict(codes)


METHODS: dict[str, Method] = {
    "ROCK, automatic": lambda table, k, seed: rock.AutoRock(k, random_state=seed).fit_predict(table),
    "Without refinement": lambda table, k, seed: rock.AutoRock(k, False, random_state=seed).fit_predict(
        table
    ),
    "Ward": _ward,
    "k-means": lambda table, k, seed: KMeans(k, n_init=10, random_state=seed).fit_predict(_one_hot(table)),
    "StepMix": _stepmix,
    "k-modes": lambda table, k, _seed: KModes(k, init="Cao", n_init=1).fit_predict(_codes(table)),
    "Centroid": lambda table, k, _seed: rock.Centroid(k).fit_predict(table),
}
_UNSEEDED = ("Ward", "k-modes", "Centroid")


def read_labelled(path: Path) -> tuple[pd.DataFrame, pd.Series]:
    table = pd.read_csv(path, dtype=str, keep_default_na=False, na_values=["", "?"])
    return table.drop(columns="class"), table["class"]


def score_table(scores: pd.DataFrame) -> str:
    """A line for each set and one for the mean, with the best of each in bold."""
    scores = pd.concat([scores, scores.mean().to_frame("**Mean**").T]).round(2) + 0.0
    lines = (
        [name, *(f"**{score:.2f}**" if score == line.max() else f"{score:.2f}" for score in line)]
        for name, line in scores.iterrows()
    )
    return markdown_table(["Set", *scores.columns], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--write", metavar="SECTION")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    scores = {}
    for path in sorted(arguments.folder.glob("*.csv")):
        table, classes = read_labelled(path)
        k = classes.nunique()
        scores[f"{path.stem} (k {k})"] = {
            name: np.mean(
                [
                    adjusted_rand_score(classes, method(table, k, seed))
                    for seed in SEEDS[: 1 if name in _UNSEEDED else None]
                ]
            )
            for name, method in METHODS.items()
        }
    if not scores:
        parser.error(f"{arguments.folder} holds no CSV file")
    text = score_table(pd.DataFrame(scores).T)
    if arguments.write:
        write_section("quality.md", arguments.write, text)
    else:
        print(text)


if __name__ == "__main__":
    main()
