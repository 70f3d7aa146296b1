"""A small weighted survey with every kind of question, and three groups that are known."""

import numpy as np
import pandas as pd

import rock
from rock._data.settings import Column
from tests.explain.runs import with_labels

AGREEMENT = ("Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree")
WORDING = {"Q1": "I enjoy shopping", "Q2": "Prices matter", "Q3": "Prices matter"}


def survey(rows=300):
    random = np.random.default_rng(0)
    group = np.arange(rows) % 3

    def answers(*centres):
        points = np.clip(np.round(random.normal(np.array(centres)[group], 0.7)), 0, 4).astype(int)
        return np.array(AGREEMENT, object)[points]

    def some(values, share):
        return pd.Series(values).where(random.random(rows) < share)

    return pd.DataFrame(
        {
            "age": some(random.normal(30 + 10 * group, 8).round(), 0.9),
            "Q1": some(np.where(random.random(rows) < 0.1, "Don't know", answers(3.6, 0.4, 2)), 0.8),
            "Q3": answers(2, 2, 3.7),
            "Q2": answers(2, 2, 2.5),
            "region": random.choice(["north", "south", "west"], rows),
            "pet": some(np.where(random.random(rows) < np.array([0.2, 0.9, 0.2])[group], "cat", "dog"), 0.9),
            "drinks": some(random.choice(["tea;milk", "tea", "beer;milk", "beer;tea"], rows), 0.7),
            "newsletter": some(["Newsletter"] * rows, 0.3),
            "group": group,
            "weight": random.integers(1, 5, rows),
        }
    )


def run_with(people, **settings):
    """A run whose clusters are the column `group`."""
    scale = {"order": AGREEMENT, "battery": "Attitudes"}
    roles = {"region": "held back", "drinks": "multi-select", "newsletter": "category", "group": "left out"}
    columns = [
        *(Column(name, "category", label=wording, **scale) for name, wording in WORDING.items()),
        *(Column(name, role) for name, role in (roles | {"weight": "weight"}).items() if name in people),
        Column("age", "held back", edges=(25.0, 35.0, 100.0)),
    ]
    data = rock.read(people.to_csv(index=False).encode(), columns=columns, **settings)
    return with_labels(data, people["group"])
