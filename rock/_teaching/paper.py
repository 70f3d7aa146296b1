"""The ROCK paper's experiments, with what it printed. Nothing here is computed, or used in computing."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd


@dataclass(frozen=True)
class Published:
    """Each cluster's rows by class, with where the figures come from."""

    source: str
    counts: Mapping[str, tuple[int, ...]]

    def table(self) -> pd.DataFrame:
        table = pd.DataFrame(self.counts)
        return table.iloc[(-table.sum(axis=1)).argsort(kind="stable")].reset_index(drop=True)


@dataclass(frozen=True)
class Experiment:
    dataset: str
    title: str
    parameters: Mapping[str, Any]
    rock: Published
    baseline: Published
    differences: str


_VOTES = Experiment(
    "votes",
    "Votes",
    {"n_clusters": 2, "theta": 0.73},
    Published(
        "From R's cba 0.2-25, as our copy of the paper lacks this half of Table 2. "
        "The paper's text says that 12% of the republican cluster are democrats.",
        {"democrat": (201, 22), "republican": (5, 144)},
    ),
    Published("The paper's Table 2.", {"democrat": (215, 52), "republican": (11, 157)}),
    "ROCK's clusters are purer partly because it sets 63 rows aside. The baseline's result depends on "
    "how ties are broken, so one run of it says little about ROCK's lead. The last lesson of Learn "
    "shows how far it varies.",
)
_MUSHROOM = Experiment(
    "mushroom",
    "Mushrooms",
    {"n_clusters": 20, "theta": 0.8},
    Published(
        "From R's cba 0.2-25, as part of Table 3 is illegible in our copy of the paper. "
        "Its text reports 21 clusters of 8 to 1,728 rows, all pure but one.",
        {
            "edible": (1728, 768, 704, 288, 192, 192, 96, 96, 48, 48, 16, 32, *[0] * 9),
            "poisonous": (*[0] * 11, 72, 1728, 1296, 288, 256, 192, 36, 32, 8, 8),
        },
    ),
    Published(
        "The paper's Table 3.",
        {
            "edible": (
                *(666, 283, 201, 164, 194, 207, 233, 181, 135, 172),
                *(120, 128, 144, 198, 131, 201, 151, 190, 175, 168),
            ),
            "poisonous": (
                *(478, 318, 188, 227, 125, 150, 238, 139, 78, 217),
                *(144, 140, 163, 163, 211, 156, 140, 122, 150, 206),
            ),
        },
    ),
    "ROCK's result reproduces. The baseline's does not: the paper reports no pure cluster, while this "
    "program, SciPy and fastcluster all find 18 pure clusters of 20.",
)
_FIGURE_1 = Experiment(
    "figure-1",
    "Figure 1",
    {"n_clusters": 2, "theta": 0.5},
    Published("The paper says that links recover its two groups.", {"big": (10, 0), "small": (0, 4)}),
    Published("The paper gives no figures for the baseline here.", {}),
    "This does not reproduce. With the paper's f, ROCK splits the baskets 12 + 2 in every row order. "
    "With f at 1, under More settings, it gives the 10 + 4.",
)

EXPERIMENTS = {experiment.dataset: experiment for experiment in (_VOTES, _MUSHROOM, _FIGURE_1)}
