"""The Monte Carlo trials of DOC and FastDOC.

`masks` is uint64 (rows, words): one bit for each attribute on which a row is near the pivot.
"""

import numpy as np

from rock._kernels.jit import kernel


@kernel
def _count_bits(bits: np.uint64) -> np.int64:
    """The compiler knows this idiom, and makes one instruction of it."""
    pairs, nibbles = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    bits -= (bits >> np.uint64(1)) & pairs
    bits = (bits & nibbles) + ((bits >> np.uint64(2)) & nibbles)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56))


@kernel
def draw_trials(masks: np.ndarray, n_drawn: int, n_trials: int, seed: np.uint64, to_beat: int) -> np.ndarray:
    """uint64 (kept trials, words): the attributes on which `n_drawn` random rows are all near.

    Rows are drawn with replacement.

    With `to_beat` at -1, every trial with any attribute is kept. Otherwise a trial is kept only if
    it has more attributes than that and than every trial before it, and is given up once it cannot.
    """
    n_rows, n_words = masks.shape
    kept = np.empty((n_trials if to_beat < 0 else 64 * n_words + 1, n_words), np.uint64)
    n_kept, floor, state = 0, max(0, to_beat), seed
    for _ in range(n_trials):
        width = np.int64(0)
        for draw in range(n_drawn):
            # The high half of a 64-bit linear congruential generator, with Knuth's constants.
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            row = np.int64(state >> np.uint64(32)) * n_rows >> 32
            width = np.int64(0)
            for word in range(n_words):
                bits = masks[row, word] & kept[n_kept, word] if draw else masks[row, word]
                kept[n_kept, word] = bits
                width += _count_bits(bits)
            if width <= floor:
                break
        if width > floor:
            n_kept += 1
            if to_beat >= 0:
                floor = int(width)
    return kept[:n_kept]


@kernel
def box_sizes(words: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """How many rows have every bit of each box. `words` is the transpose of `masks`, contiguous."""
    n_words, n_rows = words.shape
    sizes = np.empty(len(boxes), np.int64)
    lacking = np.empty(n_rows, np.uint64)
    for box in range(len(boxes)):
        for word in range(n_words):
            wanted = boxes[box, word]
            for row in range(n_rows):
                lacking[row] = (wanted & ~words[word, row]) | (lacking[row] if word else np.uint64(0))
        size = 0
        for row in range(n_rows):
            size += lacking[row] == 0
        sizes[box] = size
    return sizes
