"""Refinement: from a cut of the merge history to the most likely clusters."""

import numpy as np

from rock._data.items import Items
from rock._methods.history import cluster_sizes
from rock._methods.rules import LikelihoodRule


def refine(
    items: Items, rows: np.ndarray, cut: np.ndarray, n_clusters: int
) -> tuple[np.ndarray, LikelihoodRule]:
    items = items.without_unused()
    labels = np.full(len(items), -1)
    labels[rows] = cut if cut.max() >= 0 else 0
    owner = items.vocabulary.attribute_of
    same = owner[:, None] == np.unique(owner)
    while True:
        sizes = cluster_sizes(labels)
        counts = items.counts_by(labels, len(sizes))[sizes > 0] + 0.5
        weights = np.log(counts / (counts @ same @ same.T)).T
        rule = LikelihoodRule(np.arange(len(counts)), items.vocabulary, weights, np.log(sizes[sizes > 0]))
        labels, before = rule.label_points(items), labels
        if np.array_equal(labels, before):
            return labels, rule
