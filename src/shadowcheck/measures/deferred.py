"""Work put off until first use: attributes, and the compiling of kernels."""

from collections.abc import Callable
from contextlib import suppress
from pickle import UnpicklingError
from threading import Lock
from typing import Any, Generic, TypeVar

from shadowcheck.measures import sizes

Value = TypeVar("Value")


class lazy(Generic[Value]):
    """`functools.cached_property`, worked out once however many threads ask.

    Python 3.11's makes all instances take turns, and later ones let each thread build its own copy.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute
        self.locks: dict[int, Lock] = {}  # not on the instances, which must pickle

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        try:
            with self.locks.setdefault(id(instance), Lock()):
                if self.name not in vars(instance):
                    vars(instance)[self.name] = self.compute(instance)
        finally:
            self.locks.pop(id(instance), None)
        return vars(instance)[self.name]


def compiles(n: int) -> bool:
    """Whether so many rows are worth loading the compiler for."""
    return n >= sizes.COMPILE_FROM_ROWS


class kernel:
    """A serial loop that Numba compiles at its first call, and that releases the GIL."""

    def __init__(self, plain: Callable[..., Any]) -> None:
        self.plain = plain

    def _compile(self, cache: bool) -> Any:
        import numba

        return numba.njit(self.plain, cache=cache, nogil=True, fastmath={"contract", "reassoc"})

    @lazy
    def compiled(self) -> Any:
        try:
            return self._compile(cache=True)
        except RuntimeError:  # no cache folder is writable
            return self._compile(cache=False)

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self.compiled(*arguments)
        except (OSError, EOFError, UnpicklingError):  # the cache is damaged or full, and nothing has run yet
            with suppress(OSError):
                self._compile(cache=True).recompile()  # empties it, for the next process
            self.compiled = self._compile(cache=False)
            return self.compiled(*arguments)
