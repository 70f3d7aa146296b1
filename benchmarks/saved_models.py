"""How well saved models serve new rows. Each method is fitted on one half of a file, and labels the other.

python -m benchmarks.saved_models gss_spending.csv groceries.csv
"""

import argparse
import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import rock
from benchmarks.harness import markdown_table, write_section
from rock._data.dataset import Dataset
from rock._solution.fitting import fit, held_out_agreement, rule_to_save
from rock._solution.methods import METHODS

MOST_ROWS = 2400


def shares(labels: np.ndarray, n_clusters: int) -> np.ndarray:
    return np.bincount(labels % (n_clusters + 1), minlength=n_clusters + 1) / len(labels)


def measure(data: Dataset, k: int, theta: float) -> Iterator[tuple[str, ...]]:
    rows = np.random.default_rng(0).permutation(len(data))[:MOST_ROWS]
    fitted, new = data.take(rows[::2]), data.items.take(rows[1::2])
    settings: dict[str, tuple[str, dict[str, object]]] = {
        "ROCK, as in the paper": ("rock", {"theta": theta}),
        "ROCK, balanced": ("rock", {"theta": theta, "goodness": "balanced"}),
        **{
            METHODS[name].title: (name, {})
            for name in ("auto", "centroid", "single", "average", "ward", "kmeans", "harp")
        },
    }
    for title, (name, parameters) in settings.items():
        solution = fit(fitted, name, n_clusters=k, **parameters)
        before = shares(solution.labels, solution.n_clusters)
        shifts = (
            np.abs(shares(rule.label(new), solution.n_clusters) - before).max()
            for rule in (solution.clustering.rule, rule_to_save(solution))
        )
        agreement = held_out_agreement(solution)
        yield (
            title,
            *(f"{100 * shift:.0f}" for shift in shifts),
            "–" if agreement is None else f"{agreement:.0%}",
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("survey", type=Path)
    parser.add_argument("baskets", type=Path)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", rock.RockWarning)
    survey = measure(rock.read(arguments.survey, class_column="party"), 3, 0.4)
    baskets = measure(rock.read(arguments.baskets), 5, 0.25)
    figures = ("own rule", "model", "agreement")
    header = ["Method", *(f"{data}: {figure}" for data in ("Survey", "Baskets") for figure in figures)]
    lines = [[*first, *second[1:]] for first, second in zip(survey, baskets, strict=True)]
    write_section("quality.md", "shares", markdown_table(header, lines))


if __name__ == "__main__":
    main()
