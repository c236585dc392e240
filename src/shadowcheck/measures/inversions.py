"""Counting the inversions of a long list with NumPy's vectorised sort."""

import numpy as np

from shadowcheck.validation import Array

SHORT = 64  # runs up to this long are compared directly


def count_inversions(values: Array) -> int:
    """How many i < j have values[i] > values[j], for whole numbers from 0 to below 2**31."""
    marked = values.astype(np.uint32) << 1  # room for a mark
    runs = np.pad(marked, (0, -len(marked) % SHORT), "maximum").reshape(-1, SHORT).T.copy()
    total = sum(int(np.count_nonzero(runs[:-step] > runs[step:])) for step in range(1, SHORT))
    half = SHORT
    while half < len(marked):
        whole, rest = np.split(marked, [len(marked) - len(marked) % (2 * half)])
        total += _merge(whole.reshape(-1, 2 * half), half) + _merge(rest[None], half)
        half *= 2
    return total


def _merge(runs: Array, half: int) -> int:
    """Inversions between the halves of each run: how far sorting moves the right halves to the left."""
    places = np.arange(runs.shape[1])
    runs[:, half:] |= 1
    runs.sort(axis=1)
    marks = runs & 1
    runs -= marks
    return int(len(runs) * places[half:].sum() - marks.sum(axis=0, dtype=np.uint32) @ places)
