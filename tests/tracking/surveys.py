"""Waves of one survey, with three planted segments."""

import numpy as np
import pandas as pd

SCALE = ["Strongly disagree", "Disagree", "Neither", "Agree", "Strongly agree"]
QUESTIONS = [f"q{j}" for j in range(1, 13)]
MEANS = np.array([np.roll([1.0, 1, 0.6, -1, -1, -0.2] * 2, turn) + 0.45 for turn in (0, 2, 4)])


def survey(rows, seed, shares=(0.5, 0.3, 0.2), *, words=True, groups=None, first_id=0):
    rng = np.random.default_rng(seed)
    groups = rng.choice(3, rows, p=shares) if groups is None else groups
    points = (2 + MEANS[groups] + rng.normal(0, 0.8, (rows, 12))).round().clip(0, 4).astype(int)
    table = pd.DataFrame(np.array(SCALE)[points] if words else points + 1, columns=QUESTIONS)
    table.insert(0, "respondent_id", np.arange(rows) + 1 + first_id)
    table = table.assign(
        region=rng.choice(["North", "South", "West"], rows),
        age=rng.integers(16, 80, rows),
        weight=rng.lognormal(0, 0.4, rows).round(3),
    )
    table.attrs["groups"] = groups.tolist()
    return table
