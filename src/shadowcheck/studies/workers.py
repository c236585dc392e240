"""The processes that the five studies share for their fits."""

from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config

Result = TypeVar("Result")

MAX_WORKERS = 4  # each holds its own copy of scikit-learn in memory


def in_workers(function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> list[Result]:
    """`function(*task)` for each task, in worker processes with one thread each so that results repeat."""
    calls = [delayed(_attempt)(function, task) for task in tasks]
    # With one job, joblib would fit in the studies' threads, whose warning filters are shared.
    with parallel_config("loky", n_jobs=max(2, min(cpu_count(), MAX_WORKERS)), inner_max_num_threads=1):
        results = Parallel(max_nbytes=None, pre_dispatch="all")(calls)
    for result in results:
        if isinstance(result, Exception):
            raise result
    return results


def _attempt(function: Callable[..., Result], task: tuple[Any, ...]) -> Result | Exception:
    """An error is handed back, since joblib would stop the workers, and with them the other studies."""
    try:
        return function(*task)
    except Exception as error:
        return error
