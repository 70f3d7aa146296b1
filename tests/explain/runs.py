"""Small runs of every kind, made once."""

import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

import rock

SHOP = (
    b"milk,bread,jam\nmilk,bread\nmilk,bread,jam\nmilk,bread,tea\nmilk,jam\n"
    b"beer,crisps\nbeer,crisps,nuts\nbeer,nuts\nbeer,crisps\nsoap\n"
)


def slow(*cases):
    return [pytest.param(case, marks=pytest.mark.slow) for case in cases]


def run_of(data, method="rock", **parameters):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", rock.RockWarning)
        return rock.cluster(data, method, **parameters)


def with_labels(data, labels):
    """A run on the data whose clusters are these, whatever a method would find."""
    labels = np.asarray(labels)
    run = run_of(data, "kmeans", n_clusters=int(labels.max()) + 1)
    return rock.Run(replace(run.solution, labels=labels))


@cache
def bundled(name):
    return rock.datasets.load(name)


def votes(**parameters):
    return run_of(bundled("votes"), **{"n_clusters": 2, "theta": 0.73} | parameters)


def shop(**parameters):
    data = rock.read(SHOP, layout="baskets", header=False)
    return run_of(data, **{"n_clusters": 2, "theta": 0.3, "min_cluster_size": 2} | parameters)


def _orders():
    lines = [
        f"order {number},{item}"
        for number, basket in enumerate(SHOP.decode().split())
        for item in basket.split(",")
    ]
    text = "\n".join(["order,item", *lines[:4], ",lost", *lines[4:]])
    return run_of(rock.read(text.encode(), layout="long"), n_clusters=2, theta=0.3, min_cluster_size=2)


def _series():
    days = [
        f"2024-01-0{day},{day},{2 * day},{day + 5},{9 - day},{20 - day},{30 - 2 * day}" for day in range(1, 7)
    ]
    data = rock.read("\n".join(["date,A,B,C,D,E,F", *days]).encode(), layout="series")
    return run_of(data, n_clusters=2, theta=0.5)


def _identical():
    return run_of(rock.read(b"a,b\n" + b"x,y\n" * 1500, layout="table", header=True), n_clusters=1, theta=0.5)


def _numbers():
    return run_of(bundled("num1"), n_clusters=5, theta=0.75, similarity="l2")


KINDS = {
    "paper": votes,
    "refined": lambda: votes(theta=0.5, goodness="balanced", refine=True, merge_size=200),
    "automatic": lambda: run_of(bundled("zoo"), "auto", n_clusters=4),
    "sampled": lambda: votes(sample_size=150),
    "no clusters": lambda: votes(theta=1.0, min_cluster_size=50),
    "one cluster": lambda: votes(n_clusters=1, theta=0.1),
    "many clusters": lambda: run_of(bundled("zoo"), n_clusters=2, theta=0.95, min_cluster_size=1),
    "centroid": lambda: run_of(bundled("zoo"), "centroid", n_clusters=4, drop_outliers=True),
    "k-means": lambda: run_of(bundled("zoo"), "kmeans", n_clusters=3),
    "projected": lambda: run_of(bundled("mix1"), "proclus", n_clusters=5),
    "numbers": _numbers,
    "baskets": shop,
    "order lines": _orders,
    "series": _series,
    "identical rows": _identical,
}


@cache
def of_kind(kind):
    return KINDS[kind]()
