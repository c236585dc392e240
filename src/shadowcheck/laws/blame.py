"""Running the reducer's own code: whatever goes wrong there becomes a `Violation`."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dis import opmap
from threading import get_ident
from typing import Any

from shadowcheck.laws.outcomes import Refusal, Violation

# An error from inside these is about the reducer's arithmetic, such as a NaN that it made itself.
NUMERICAL_LIBRARIES = ("numpy.", "scipy.", "pandas.", "numba.", "sklearn.utils.")


@contextmanager
def blaming_reducer() -> Iterator[None]:
    """Silence warnings, and turn an exception or an attempt to end the process into a `Violation`."""
    with warnings.catch_warnings(action="ignore"), _exit_raises():
        try:
            yield
        except (Exception, SystemExit) as error:
            text = " ".join(str(error).split())
            kind = Refusal if _is_deliberate(error) else Violation
            raise kind(f"The reducer raised {type(error).__name__}: {text:.400}") from error


def _is_deliberate(error: BaseException) -> bool:
    """Whether the reducer said no with a `raise` of its own. NumPy's shape errors are ValueErrors too."""
    trace: Any = error.__traceback__
    while trace.tb_next:
        trace = trace.tb_next
    by_raise = trace.tb_frame.f_code.co_code[trace.tb_lasti] == opmap["RAISE_VARARGS"]
    module = trace.tb_frame.f_globals.get("__name__", "")
    in_library = f"{module}.".startswith(NUMERICAL_LIBRARIES)
    return isinstance(error, ValueError | TypeError | NotImplementedError) and by_raise and not in_library


@contextmanager
def _exit_raises() -> Iterator[None]:
    """`os._exit(0)` would end a test run as a success. Workers and watchdog threads still need it."""
    real_exit, caller = os._exit, (os.getpid(), get_ident())

    def guarded_exit(status: int) -> None:
        if (os.getpid(), get_ident()) == caller:
            raise SystemExit(f"os._exit({status})")
        real_exit(status)

    os._exit = guarded_exit  # type: ignore[assignment]
    try:
        yield
    finally:
        os._exit = real_exit
