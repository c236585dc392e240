"""Sending a small input down the routes that large ones take."""

from contextlib import contextmanager

import pytest

from shadowcheck.measures import (
    deferred,
    inversions,
    order,
    order_exact,
    pair_sort,
    parallel,
    sources,
)


@contextmanager
def as_if_large(block_rows=3, n=30, binned=False):
    """Kernels on, and blocks, tasks and chunks so small that a few dozen rows fill several."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(deferred, "COMPILE_FROM_ROWS", 0)
        patch.setattr(parallel, "BLOCK_DISTANCES", block_rows * n)
        patch.setattr(parallel, "FEWEST_BLOCK_ROWS", 1)
        patch.setattr(parallel, "TASK_DISTANCES", (10 * n, 10 * n))
        patch.setattr(sources, "CHUNK_CELLS", 64)
        patch.setattr(inversions, "SHORT", 4)
        for module in (pair_sort, inversions, order_exact):
            patch.setattr(module, "CHUNK", 16)
        if binned:
            patch.setattr(order, "MAX_EXACT_PAIRS", 0)
        yield
