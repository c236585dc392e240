"""The distances of all pairs in sorted order, at ten bytes a pair."""

import os
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

import numpy as np

from shadowcheck.measures.blocks import Block
from shadowcheck.measures.parallel import run, split_blocks, split_tasks
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.ties import REACH, Ranks, rank_all
from shadowcheck.validation import Array

INDEX_BITS = 26
MAX_PAIRS = 1 << INDEX_BITS  # 11,585 rows
FINE_BITS = 16
CHUNK = 1 << 17  # pairs handled at once, to stay in cache
CHUNKS_PER_TASK = 8


def condensed(space: Space, n_jobs: int | None) -> Array:
    """Every pair's distance, in the order of SciPy's `pdist`."""
    n = space.n
    distances = np.empty(n * (n - 1) // 2)

    def fill(task: Array) -> None:
        for rows in split_blocks(task, n):
            pairs, start = Block(space, rows, first=rows[0]).pairs, rows[0] * (2 * n - rows[0] - 1) // 2
            distances[start : start + len(pairs)] = pairs

    list(run(fill, split_tasks(np.arange(n), n), n_jobs=n_jobs, local=True))
    return distances


def over_chunks(work: Callable[[int, int], Any], cuts: Any, n_jobs: int | None) -> Iterator[Any]:
    """`work(start, stop)` between successive cuts, on this process's threads."""
    spans = list(pairwise(cuts))
    tasks = [spans[first : first + CHUNKS_PER_TASK] for first in range(0, len(spans), CHUNKS_PER_TASK)]
    for results in run(lambda task: [work(*span) for span in task], tasks, n_jobs=n_jobs, local=True):
        yield from results


def even_cuts(count: int, step: int) -> list[int]:
    return [*range(0, count, step), count]


class SortedPairs:
    """Distances as 52-bit integers, far finer than any width.

    A plain sort is several times quicker than an argsort, so each key holds a distance's top 36 bits
    above its pair's index. The other 16 bits are looked up only where two keys nearly agree.
    """

    def __init__(self, space: Space, n_jobs: int | None) -> None:
        distances = condensed(space, n_jobs)
        scale = 1.999 / distances.max()
        self.n_jobs, self.width, self.count = n_jobs, space.width * scale * 2**51, len(distances)
        self.keys, self.fine = distances.view(np.int64), np.empty(self.count, np.uint16)

        def pack(start: int, stop: int) -> None:
            # The mantissa of a float from 2 to 4 is the integer, and its exponent shifts out.
            values, keys = distances[start:stop], self.keys[start:stop]
            values *= scale
            values += 2
            self.fine[start:stop] = keys
            keys >>= FINE_BITS
            keys <<= INDEX_BITS
            keys |= np.arange(start, stop)

        list(over_chunks(pack, even_cuts(self.count, CHUNK), n_jobs))
        pieces = [self.keys]
        while len(pieces[0]) > 16 * CHUNK and len(pieces) < (os.cpu_count() or 1):  # threads share the sort
            pieces = [half for halves in run(_halve, pieces, n_jobs=n_jobs, local=True) for half in halves]
        list(run(np.ndarray.sort, pieces, n_jobs=n_jobs, local=True))

    def visit(self, work: Callable[[Array, Ranks], Any]) -> Iterator[Any]:
        """`work(pair indices, their ranks)` on successive chunks, none of which splits a class."""
        margin = int(REACH * self.width / 2**FINE_BITS) + 3
        coarse = self.keys[::CHUNK] >> INDEX_BITS
        cuts = np.unique(np.append(self._find(coarse - coarse % (4 * margin)), self.count))

        def decode(start: int, stop: int) -> Any:
            low, high = self._find((self.keys[[start, stop - 1]] >> INDEX_BITS) + np.array([-margin, margin]))
            pairs, values = self._exact(self.keys[low:high])
            nearer, tied = rank_all(values, self.width)
            nearer += low
            own = slice(*nearer.searchsorted([start, stop]))  # the classes that begin in this chunk
            return work(pairs[own], Ranks(nearer[own], tied[own]))

        return over_chunks(decode, cuts, self.n_jobs)

    def _find(self, coarse: Array) -> Array:
        return self.keys.searchsorted(coarse.clip(0, 1 << 52 - FINE_BITS) << INDEX_BITS)

    def _exact(self, keys: Array) -> tuple[Array, Array]:
        pairs, values = keys & (MAX_PAIRS - 1), keys >> INDEX_BITS
        close = np.concatenate([[False], np.diff(values) <= 1, [False]])
        unsure = np.flatnonzero(close[1:] | close[:-1])
        values <<= FINE_BITS
        exact = values[unsure] | self.fine[pairs[unsure]]
        if (exact[1:] < exact[:-1]).any():
            order = np.argsort(exact)
            pairs[unsure], exact = pairs[unsure[order]], exact[order]
        values[unsure] = exact
        return pairs, values


def _halve(keys: Array) -> list[Array]:
    keys.partition(len(keys) // 2)
    return np.split(keys, [len(keys) // 2])
