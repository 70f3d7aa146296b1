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
    return rated(stretched), groups, extreme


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


def themed_baskets(n_rows: int, size: int, seed: int) -> tuple[list[set[int]], np.ndarray]:
    """Three overlapping groups and about `size` + 2 of 150 items. Everyone also likes some aisles."""
    rng = np.random.default_rng(seed)
    groups, tastes = rng.integers(3, size=n_rows), rng.normal(0, 0.8, 150) + rng.normal(0, 0.9, (3, 150))
    liking = (
        tastes[groups] + rng.normal(0, 1.5, (n_rows, 30)).repeat(5, axis=1) + rng.gumbel(size=(n_rows, 150))
    )
    chosen = zip(np.argsort(-liking, axis=1), 2 + rng.poisson(size, n_rows), strict=True)
    return [set(items[:count].tolist()) for items, count in chosen], groups


def rated(opinions: np.ndarray) -> pd.DataFrame:
    """Opinions about 0 as answers on five points."""
    codes = np.rint(opinions + 2).clip(0, 4).astype(int)
    columns = (pd.Categorical.from_codes(column, ANSWERS, ordered=True) for column in codes.T)
    return pd.DataFrame({f"q{j + 1}": column for j, column in enumerate(columns)})


def leaning(n_rows: int, lean: float, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Three patterns over 18 questions, under a level of each person's own with the deviation `lean`."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=n_rows)
    patterns = np.array([rng.permutation(np.resize([-0.6, 0, 0.6], 18)) for _ in range(3)])
    return rated(
        patterns[groups] + rng.normal(0, lean, (n_rows, 1)) + rng.normal(0, 0.6, (n_rows, 18))
    ), groups


def themes(n_rows: int, n_themes: int, questions: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Three overlapping groups. Each theme is asked about in several near synonyms."""
    rng = np.random.default_rng(seed)
    groups, centres = rng.integers(3, size=n_rows), np.resize(np.eye(3), (n_themes, 3)).T * 1.3 - 0.5
    views = centres[groups] + rng.normal(0, 0.75, (n_rows, n_themes))
    return rated(
        views.repeat(questions, axis=1) + rng.normal(0, 0.55, (n_rows, n_themes * questions))
    ), groups


def shapes(n_rows: int, seed: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Six measurements of three shapes. All grow with a size, which varies more than the shapes do."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(3, size=n_rows)
    sizes = 4 * np.tile(np.eye(3), 2)[groups] + rng.normal(0, 3, (n_rows, 1)) + rng.normal(size=(n_rows, 6))
    return pd.DataFrame(sizes.round(3)).add_prefix("x"), groups
