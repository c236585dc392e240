"""Sending a small input down the routes that large ones take."""

from contextlib import contextmanager

import pytest

from shadowcheck.measures import (
    bins,
    blocks,
    euclidean,
    order_sorted,
    parallel,
    products,
    sizes,
    storage,
    sweep,
)


@contextmanager
def as_if_large(block_rows=3, n=30, binned=False, narrow=2):
    """Kernels on, and blocks, tasks and chunks so small that a few dozen rows fill several.

    Points of more than `narrow` columns go through the float32 screen, past four in slabs and tiles.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sizes, "COMPILE_FROM_ROWS", 0)
        patch.setattr(parallel, "MOST_BLOCK_DISTANCES", block_rows * n)
        patch.setattr(parallel, "TASK_COSTS", (20 * n, 20 * n))
        patch.setattr(sweep, "TREE_ROWS", 1)
        patch.setattr(blocks, "LISTED_PAIRS", 20)
        patch.setattr(blocks, "LANE_GROUP", 1)
        patch.setattr(blocks, "TREE_SHARE", 1)
        patch.setattr(euclidean, "NARROW", narrow)
        patch.setattr(euclidean, "FEW_TERMS", 0)
        patch.setattr(products, "SLAB", 4)
        patch.setattr(products, "TILE", block_rows)
        patch.setattr(storage, "CHUNK_CELLS", 64)
        patch.setattr(order_sorted, "SHORT_RUN", 4)
        if binned:
            patch.setattr(sizes, "SORT_UP_TO_ROWS", 0)
            patch.setattr(bins, "FINE", bins.FINE if binned is True else bins.Resolution(*binned))
        yield
