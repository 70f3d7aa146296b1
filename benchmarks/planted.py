"""Generated data with known groups, of the kinds that mislead a clustering. The tests use it too."""

import numpy as np
import pandas as pd

ANSWERS = ("Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree")


def survey(
    n_rows: int = 900, n_groups: int = 3, *, extremity: float = 1, separation: float = 0.7, seed: int = 0
) -> tuple[pd.DataFrame, np.ndarray, np.ndarray]:
    """Twenty ordered questions, each row's group, and whether it answers `extremity` times as strongly."""
    rng = np.random.default_rng(seed)
    groups, extreme = rng.integers(n_groups, size=n_rows), rng.random(n_rows) < 0.5
    opinions = rng.normal(0, separation, (n_groups, 20))[groups] + rng.normal(0, 0.8, (n_rows, 20))
    stretched = opinions * extremity ** np.where(extreme, 0.5, -0.5)[:, None]
    codes = np.rint(stretched + 2).clip(0, 4).astype(int)
    answers = {f"q{j + 1}": pd.Categorical.from_codes(codes[:, j], ANSWERS, ordered=True) for j in range(20)}
    return pd.DataFrame(answers), groups, extreme


def one_off_baskets(n_rows: int, n_groups: int, seed: int) -> tuple[list[set[int]], np.ndarray]:
    """Baskets of 4 to 8 draws: 60% from their group's 12 items, and 40% items that hardly recur."""
    rng = np.random.default_rng(seed)
    groups, baskets = rng.integers(n_groups, size=n_rows), []
    for group, size in zip(groups, rng.integers(4, 9, n_rows), strict=True):
        own, rare = 12 * group + rng.integers(12, size=size), rng.integers(1000, 400_000, size)
        baskets.append(set(np.where(rng.random(size) < 0.4, rare, own).tolist()))
    return baskets, groups


def zipf_baskets(n_rows: int, n_groups: int, seed: int) -> tuple[list[set[int]], np.ndarray]:
    """About 9 draws from 3,000 items by Zipf's law: 60% by the group's ranking, and 40% by a common one."""
    rng = np.random.default_rng(seed)
    groups, baskets = rng.integers(n_groups, size=n_rows), []
    rankings, chances = [rng.permutation(3000) for _ in range(n_groups)], 1 / np.arange(1, 3001)
    for group, size in zip(groups, 3 + rng.poisson(6, n_rows), strict=True):
        ranks = rng.choice(3000, size, p=chances / chances.sum())
        baskets.append(set(np.where(rng.random(size) < 0.4, ranks, rankings[group][ranks]).tolist()))
    return baskets, groups
