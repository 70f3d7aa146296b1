"""The values that a typing tool or a model must work with, but may not spell out."""

import numpy as np

from rock._analysis.pooling import rare_items
from rock._data.dataset import Dataset


def private_items(dataset: Dataset) -> np.ndarray:
    """bool (items,): the rare answers, and all of a personal column that the user chose to cluster.

    A number's bins are nobody's own words, however few they hold.
    """
    vocabulary = dataset.items.vocabulary
    personal = np.isin(vocabulary.item_attributes, [c.name for c in dataset.columns if c.is_personal])
    return personal | (rare_items(dataset.items) & np.isnan(vocabulary.scores))
