"""Counting the inversions of a long list with NumPy's vectorised sort."""

from functools import partial

import numpy as np

from shadowcheck.measures.pair_sort import CHUNK, even_cuts, over_chunks
from shadowcheck.measures.parallel import run
from shadowcheck.validation import Array

SHORT = 64  # runs up to this long are compared directly


def count_inversions(values: Array, n_jobs: int | None) -> int:
    """How many i < j have values[i] > values[j]. The values are uint32 below 2**31, and are destroyed."""

    def count_chunk(start: int, stop: int) -> int:
        chunk = values[start:stop]
        chunk <<= 1  # room for a mark
        runs = np.pad(chunk, (0, -len(chunk) % SHORT), "maximum").reshape(-1, SHORT).T.copy()
        direct = sum(int(np.count_nonzero(runs[:-step] > runs[step:])) for step in range(1, SHORT))
        return direct + sum(_merge(chunk, half) for half in _doublings(SHORT, len(chunk)))

    total = sum(over_chunks(count_chunk, even_cuts(len(values), CHUNK), n_jobs))
    for half in _doublings(CHUNK, len(values)):
        pieces = np.split(values, range(2 * half, len(values), 2 * half))
        total += sum(run(partial(_merge, half=half), pieces, n_jobs=n_jobs, local=True))
    return total


def _merge(values: Array, half: int) -> int:
    """Inversions between the halves of each run: how far sorting moves the right halves to the left."""
    whole, rest = np.split(values, [len(values) - len(values) % (2 * half)])
    moved = 0
    for runs in (whole.reshape(-1, 2 * half), rest[None]):
        count, length = runs.shape
        right = max(length - half, 0)
        runs[:, half:] |= 1
        runs.sort(axis=1)
        moved += count * right * ((count - 1) * length + 2 * half + right - 1) // 2  # their positions before
        flat = runs.reshape(-1)
        for start in range(0, len(flat), CHUNK):
            marks = flat[start : start + CHUNK] & 1
            flat[start : start + CHUNK] -= marks
            marked = np.flatnonzero(marks != 0)
            moved -= int(marked.sum()) + start * len(marked)
    return moved


def _doublings(start: int, stop: int) -> list[int]:
    return [start << level for level in range(((stop - 1) // start).bit_length())]
