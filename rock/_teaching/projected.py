"""The two examples with which the review by Yip, Cheung and Ng motivates projected clustering."""

import numpy as np
import pandas as pd

from rock._projected.statistics import relevance
from rock._projected.table import read_table
from rock._solution.contingency import agreement
from rock._solution.methods import METHODS

DIAGNOSIS = "Disease A"


def medical_table() -> pd.DataFrame:
    """Nine people. The last column is the truth that a method does not see."""
    people = {
        "Age": [35, 64, 27, 18, 42, 53, 37, 28, 65],
        "Virus level": [0.6, 0.9, 1.1, 9.8, 8.6, 11.3, 0.7, 0.4, 0.9],
        "Blood type": ["AB", "AB", "AB", "O", "AB", "B", "O", "A", "B"],
        DIAGNOSIS: np.repeat(["Uninfected", "Infected", "Recovered"], 3),
    }
    return pd.DataFrame(people, index=pd.RangeIndex(1, 10, name="Person"))


def medical_relevance() -> pd.DataFrame:
    """The relevance of each attribute to each true group."""
    people = medical_table()
    groups, names = pd.factorize(people.pop(DIAGNOSIS))
    return pd.DataFrame(relevance(read_table(people), groups, len(names)), names, people.columns)


def medical_clusters(k: int) -> np.ndarray:
    return METHODS["harp"].fit(medical_table().drop(columns=DIAGNOSIS), {"n_clusters": k}).labels


def compactness_table() -> pd.DataFrame:
    """The review's figures for a cluster C1, and how far they put it from the mean of all rows."""
    figures = {
        "Mean of all rows": [5.0, 4.9, 7.3, 7.2],
        "Variance of all rows": [0.2, 0.3, 5.0, 6.5],
        "C1's medoid": [4.9, 5.1, 2.8, 3.1],
        "C1's mean deviation": [0.1, 0.2, 0.5, 0.6],
    }
    mean, variance, medoid, _ = map(np.array, figures.values())
    shift = {"Shift, in standard deviations": np.abs(medoid - mean) / np.sqrt(variance)}
    return pd.DataFrame(figures | shift, index=["A1", "A2", "A3", "A4"]).T


def compact_rows(spread: float) -> tuple[pd.DataFrame, np.ndarray]:
    """Two groups that differ on A3 and A4 alone, and each row's group. A1 and A2 have the sd `spread`."""
    groups = np.repeat([0, 1], [140, 60])
    centres = np.array([[5.0, 4.9, 9.2, 9.0], [5.0, 4.9, 2.8, 3.1]])[groups]
    noise = np.random.default_rng(0).normal(size=centres.shape) * [spread, spread, 0.6, 0.75]
    return pd.DataFrame(centres + noise, columns=["A1", "A2", "A3", "A4"]), groups


def compactness_outcomes(spread: float) -> pd.DataFrame:
    """What each method selects on `compact_rows`, and how well it finds the two groups."""
    rows, groups = compact_rows(spread)
    given = {"n_clusters": 2, "n_dims": 2}
    found = {
        "PROCLUS, classic, unscaled": METHODS["proclus-classic"].fit(rows, given | {"scale": None}),
        "PROCLUS": METHODS["proclus"].fit(rows, given),
        "HARP": METHODS["harp"].fit(rows, {"n_clusters": 2}),
    }
    lines = []
    for title, clustering in found.items():
        chosen = sorted({str(name) for names in clustering.details.selected_attributes for name in names})
        lines.append((title, ", ".join(chosen), agreement(groups, clustering.labels)))
    return pd.DataFrame(lines, columns=["Method", "Selects", "Adjusted Rand index"])
