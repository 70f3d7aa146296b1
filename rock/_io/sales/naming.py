"""The names that order lines give to items which are known by their codes."""

from collections import Counter

import numpy as np
import pandas as pd

from rock._io.values import Coded


class ItemNames:
    """Counts each item's names across batches. A till also writes remarks such as “damaged” there."""

    def __init__(self) -> None:
        self._counts = Counter[tuple[int, str]]()

    def add(self, items: np.ndarray, names: Coded) -> None:
        both = (items >= 0) & (names.codes >= 0)
        pairs = pd.Series(items[both].astype(np.int64) << 32 | names.codes[both]).value_counts(sort=False)
        counts = zip(pairs.index.tolist(), pairs.tolist(), strict=True)
        self._counts.update({(pair >> 32, names.texts[pair & 0xFFFFFFFF]): count for pair, count in counts})

    def commonest(self, texts: list[str]) -> dict[str, str]:
        """By the items' `texts`. Of names that are equally common, the first in the alphabet."""
        ranked = sorted(self._counts, key=lambda pair: (-self._counts[pair], pair[1]), reverse=True)
        return {texts[item]: name for item, name in ranked}
