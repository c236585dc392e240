"""Work put off until first use: attributes, and the compiling of kernels."""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")

# Smaller inputs take NumPy and SciPy routes, which finish before a compiler would have loaded.
COMPILE_FROM_ROWS = 800


class lazy(Generic[Value]):
    """`functools.cached_property` without Python 3.11's lock, which lets one thread work at a time."""

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self.compute = compute

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        if instance is None:
            return self  # type: ignore[return-value]
        return instance.__dict__.setdefault(self.name, self.compute(instance))


class kernel:
    """A serial loop that Numba compiles at its first call, and that releases the GIL."""

    def __init__(self, plain: Callable[..., Any]) -> None:
        self.plain = plain

    @lazy
    def compiled(self) -> Callable[..., Any]:
        import numba

        options: dict[str, Any] = {"nogil": True, "fastmath": {"contract", "reassoc"}}
        try:
            return numba.njit(cache=True, **options)(self.plain)
        except RuntimeError:  # no cache folder is writable
            return numba.njit(**options)(self.plain)

    def __call__(self, *arguments: Any) -> Any:
        return self.compiled(*arguments)
