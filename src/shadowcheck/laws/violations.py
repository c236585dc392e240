"""The ways in which an example fails or counts for nothing, and how a reducer's errors become them."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dis import opmap
from pathlib import Path
from threading import get_ident
from traceback import walk_tb
from types import FrameType

# An error from inside these is about the reducer's arithmetic, such as a NaN that it made itself.
NUMERICAL_LIBRARIES = ("numpy.", "scipy.", "pandas.", "numba.", "sklearn.utils.")


class Violation(AssertionError):
    """The reducer broke a law on this example. If it raised an error, that is the `__cause__`."""

    def __init__(self, message: str, observed: float | None = None, allowed: float | None = None) -> None:
        super().__init__(message)
        self.observed, self.allowed = observed, allowed


class Unsupported(Violation):
    """The reducer lacks something optional. That skips the law, unless it has held on another example."""


class Undecided(Exception):
    """This example counts neither way, as when eigenvalues tie. The message says why."""


class Unstable(Undecided):
    """Rounding alone moves this example's map. A deterministic reducer cannot plead that every time."""


def require(quantity: str, observed: float, allowed: float) -> None:
    """Raise a `Violation` unless `observed` is at most `allowed`. NaN is a violation."""
    if not observed <= allowed:
        message = f"{quantity}: observed {observed:.3g}, allowed {allowed:.3g}."
        raise Violation(message, float(observed), float(allowed))


@contextmanager
def calling_reducer() -> Iterator[None]:
    """Silence warnings, and turn an exception or an attempt to end the process into a `Violation`."""
    with warnings.catch_warnings(action="ignore"), _exit_raises():
        try:
            yield
        except (Exception, SystemExit) as error:
            text = " ".join(str(error).split())
            message = f"The reducer raised {type(error).__name__}: {text:.400}{_place(error)}"
            raise Violation(message) from error


@contextmanager
def trying(what: str, *, optional: bool = False) -> Iterator[None]:
    """Name the input in a `Violation`. An error, but not a bad output, rejects one that is `optional`."""
    try:
        yield
    except Violation as violation:
        kind = Unsupported if optional and violation.__cause__ else Violation
        raise kind(f"Given {what}: {violation}") from violation.__cause__


@contextmanager
def may_refuse() -> Iterator[None]:
    """Let a refusal leave the example undecided."""
    try:
        yield
    except Violation as violation:
        if is_refusal(violation):
            raise Undecided(str(violation)) from None
        raise


def is_refusal(violation: Violation) -> bool:
    """Whether the reducer said no with a `raise` of its own. NumPy's shape errors are ValueErrors too."""
    error = violation.__cause__
    if not isinstance(error, ValueError | TypeError | NotImplementedError) or not error.__traceback__:
        return False
    last = error.__traceback__
    while last.tb_next:
        last = last.tb_next
    by_raise = last.tb_frame.f_code.co_code[last.tb_lasti] == opmap["RAISE_VARARGS"]
    return by_raise and not _is_in(last.tb_frame, NUMERICAL_LIBRARIES)


def _place(error: BaseException) -> str:
    """The last line of the reducer's own code that the error passed through, if there is one."""
    others = (*NUMERICAL_LIBRARIES, "shadowcheck.", "contextlib.")
    places = [
        f" (at {Path(frame.f_code.co_filename).name}:{line})"
        for frame, line in walk_tb(error.__traceback__)
        if not _is_in(frame, others)
    ]
    return places[-1] if places else ""


def _is_in(frame: FrameType, packages: tuple[str, ...]) -> bool:
    return f"{frame.f_globals.get('__name__')}.".startswith(packages)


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
