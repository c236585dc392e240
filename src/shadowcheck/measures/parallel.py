"""Cutting query rows into blocks and tasks, and running tasks through joblib."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from numbers import Integral
from threading import Lock
from typing import Any

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.measures import products
from shadowcheck.measures.euclidean import Dense
from shadowcheck.measures.spaces import Space
from shadowcheck.progress import track
from shadowcheck.validation import Array

BLOCK_DISTANCES = 640_000  # stays in the processor's cache, yet dwarfs the cost of a NumPy call
MOST_BLOCK_DISTANCES = 16_000_000
TASK_COSTS = (2_000_000, 100_000_000)  # in distances: worth a thread, yet over soon after Ctrl-C
TASKS = 12  # between those limits


def check_jobs(n_jobs: Any) -> None:
    if n_jobs is not None and (not isinstance(n_jobs, Integral) or n_jobs == 0):
        raise InputError(f"n_jobs must be None, a count of workers or -1 for every core, but is {n_jobs!r}.")


def block_rows(space: Space) -> int:
    """How many rows' distances to all points are held at once."""
    features = space.source.points.shape[1] if isinstance(space.source, Dense) else 1
    if features > products.SLAB and products.TILE * space.n <= MOST_BLOCK_DISTANCES:
        return products.TILE
    # A product rereads all the points for each block, which takes longer the wider they are.
    wanted = max(BLOCK_DISTANCES // space.n, min(8 * features, products.TILE), 16)
    return max(min(wanted, MOST_BLOCK_DISTANCES // space.n), 1)


def split_tasks(rows: Array, step: int, costs: Any) -> list[list[Array]]:
    """The blocks of `step` rows that one worker takes at once, in about equal shares of the rows' `costs`."""
    blocks = np.split(rows, range(step, len(rows), step))
    spent = np.append(0, np.cumsum(np.broadcast_to(costs, len(rows)), dtype=float))
    count = -(-spent[-1] // np.clip(spent[-1] / TASKS, *TASK_COSTS))
    tasks: dict[int, list[Array]] = {}
    for block, before in zip(blocks, spent[::step], strict=False):
        tasks.setdefault(int(before * count / max(spent[-1], 1)), []).append(block)
    return list(tasks.values())


def run(
    work: Callable[..., Any], tasks: Sequence[Any], *shared: Any, n_jobs: int | None, advice: str = ""
) -> Iterator[Any]:
    """`work(task, *shared)` for each task, in order. `advice` is given if that will take minutes."""
    # Freeing one large buffer makes glibc keep smaller ones for reuse (mallopt(3), M_MMAP_THRESHOLD).
    # Otherwise every block faults its pages in afresh, which doubles the time.
    np.empty(30 << 20, np.uint8)
    if len(tasks) == 1:
        return iter([_alone(work, tasks[0], *shared)])
    from joblib import Parallel, delayed
    from joblib.parallel import get_active_backend

    backend, workers = get_active_backend()
    # Holding every task's result at once could take n² memory, so such a back end gives way to threads.
    require = None if backend.supports_return_generator else "sharedmem"
    pool = Parallel(n_jobs or workers or -1, prefer="threads", require=require, return_as="generator")
    # Dask sends an object once only if it is a direct argument.
    return track(pool(delayed(_alone)(work, task, *shared) for task in tasks), len(tasks), advice=advice)


def _alone(work: Callable[..., Any], *arguments: Any) -> Any:
    with ONE_BLAS_THREAD:
        return work(*arguments)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


class _OneBlasThread:
    """BLAS's own threads spin for a while after any product, which halves the speed of ours.

    The limit is the whole process's, so the first to enter sets it and the last to leave lifts it.
    """

    def __init__(self) -> None:
        self.lock, self.users = Lock(), 0

    def __enter__(self) -> None:
        with self.lock:
            if not self.users:
                self.limit = _blas().limit(limits=1)
            self.users += 1

    def __exit__(self, *error: Any) -> None:
        with self.lock:
            self.users -= 1
            if not self.users:
                self.limit.restore_original_limits()


ONE_BLAS_THREAD = _OneBlasThread()
