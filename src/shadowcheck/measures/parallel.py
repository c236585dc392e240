"""Cutting query rows into blocks and tasks, and running tasks through joblib."""

from collections.abc import Callable, Iterator, Sequence
from numbers import Integral
from typing import Any

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.progress import track
from shadowcheck.validation import Array

BLOCK_DISTANCES = 640_000  # stays in the processor's cache, yet dwarfs the cost of a NumPy call
FEWEST_BLOCK_ROWS = 32  # fewer would reread all the points too often
TASK_DISTANCES = (1_000_000, 30_000_000)  # worth a thread, yet over soon after Ctrl-C


def check_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be None, a count of workers or -1 for every core, but is {n_jobs!r}.")


def split_blocks(rows: Array, n: int) -> list[Array]:
    """Rows whose distances to all n points are held at once."""
    # Freeing one large buffer makes glibc keep smaller ones for reuse (mallopt(3), M_MMAP_THRESHOLD).
    # Otherwise every block faults its pages in afresh, which doubles the time.
    np.empty(30 << 20, np.uint8)
    step = max(BLOCK_DISTANCES // n, min(FEWEST_BLOCK_ROWS, 25 * BLOCK_DISTANCES // n), 1)
    return np.split(rows, range(step, len(rows), step))


def split_tasks(rows: Array, n: int) -> list[Array]:
    """Rows that one worker takes at once."""
    step = max(int(np.clip(len(rows) * n // 16, *TASK_DISTANCES)) // n, 1)
    return np.split(rows, range(step, len(rows), step))


def run(
    work: Callable[..., Any], tasks: Sequence[Any], *shared: Any, n_jobs: int | None, local: bool = False
) -> Iterator[Any]:
    """`work(task, *shared)` for each task, in order. `local` work writes into this process's memory."""
    if len(tasks) == 1:
        return iter([work(tasks[0], *shared)])
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    workers = n_jobs or get_active_backend()[1] or -1
    require = "sharedmem" if local else None
    pool = Parallel(workers, prefer="threads", require=require, return_as="generator")
    # Dask sends an object once only if it is a direct argument.
    return track(pool(delayed(work)(task, *shared) for task in tasks), len(tasks), "Measuring")
