"""Moved to `rock._analysis.pooling`. This goes when nothing imports it."""

from dataclasses import replace

import numpy as np

from rock._analysis import pooling
from rock._data.dataset import Dataset


def private_items(dataset: Dataset) -> np.ndarray:
    return pooling.private_items(replace(dataset, original=dataset.original.iloc[:, :0]))
