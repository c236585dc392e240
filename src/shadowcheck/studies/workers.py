"""The processes that the five studies share for their fits, and the threads that keep those busy.

A task hands back its error, and so too a Ctrl-C. If one were raised, joblib would kill the workers under
the other studies, and its own threads would print tracebacks.
"""

import signal
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import product
from multiprocessing import parent_process, resource_tracker
from multiprocessing.pool import ThreadPool
from threading import Event, current_thread, main_thread
from typing import Any, TypeVar

from joblib import Parallel, cpu_count, delayed, parallel_config
from threadpoolctl import threadpool_limits

Result = TypeVar("Result")

MAX_WORKERS = 4  # each holds its own copy of scikit-learn in memory
CAN_HOLD_SIGNALS = hasattr(signal, "pthread_sigmask")  # Windows cannot

_stopping = Event()  # in the main process: while it is set, no new work is taken
_in_task, _interrupted_at = False, 0.0  # in a worker


def in_workers(function: Callable[..., Result], *choices: Iterable[Any]) -> list[Result]:
    """The function's result for each combination of its arguments' choices, in the order of `product`.

    Each worker process has one thread, so that results repeat.
    """
    asked_at = time.time()
    if _stopping.is_set():
        raise KeyboardInterrupt
    calls = [delayed(_attempt)(function, task, asked_at) for task in product(*choices)]
    # With one job, joblib would fit in the studies' threads, whose warning filters are shared.
    with parallel_config("loky", n_jobs=max(2, min(cpu_count(), MAX_WORKERS)), inner_max_num_threads=1):
        results = Parallel(max_nbytes=None, pre_dispatch="all")(calls)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results


def side_by_side(run: Callable[[str], Result], names: Sequence[str]) -> list[Result]:
    """Run each study in a thread, so that one's fits keep the workers busy while another's are judged."""

    def in_thread(name: str) -> Result:
        try:
            return run(name)
        except KeyboardInterrupt:  # from a worker; a pool passes on only an Exception
            raise InterruptedError from None

    _stopping.clear()
    # On matrices this small, more BLAS threads only spin.
    with threadpool_limits(1), ThreadPool(len(names), _hold_interrupts) as threads:
        pending = threads.map_async(in_thread, names, chunksize=1)
        try:
            return pending.get()
        except KeyboardInterrupt:
            _stopping.set()
            pending.wait(2)  # the workers are handing back their tasks
            raise


def _hold_interrupts() -> None:
    """Keep Ctrl-C from the workers that this thread starts, until their first task lets it in."""
    if CAN_HOLD_SIGNALS:
        resource_tracker.ensure_running()  # starting it later would lift the block
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def _attempt(
    function: Callable[..., Result], task: tuple[Any, ...], asked_at: float
) -> Result | BaseException:
    global _in_task
    if current_thread() is main_thread() and parent_process():  # else joblib could start no workers
        signal.signal(signal.SIGINT, _on_interrupt)
        if CAN_HOLD_SIGNALS:
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])
    try:
        _in_task = True
        return KeyboardInterrupt() if _interrupted_at >= asked_at else function(*task)
    except (Exception, KeyboardInterrupt) as error:
        return error
    finally:
        _in_task = False


def _on_interrupt(*_: object) -> None:
    global _interrupted_at
    _interrupted_at = time.time()
    if _in_task:
        raise KeyboardInterrupt
