"""Say how much a projection throws away, and where."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from shadowcheck.errors import InputError

if TYPE_CHECKING:
    from shadowcheck.auditing import Audit, audit, compare
    from shadowcheck.measures import Scores, measure, scorer

__all__ = ["Audit", "InputError", "Scores", "audit", "compare", "measure", "scorer"]

# Loaded on first use, so that `--help` and the pytest plugin import no NumPy.
_HOMES = {
    **dict.fromkeys(["Audit", "audit", "compare"], "auditing"),
    **dict.fromkeys(["Scores", "measure", "scorer"], "measures"),
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'shadowcheck' has no attribute {name!r}")
    return getattr(import_module(f"shadowcheck.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
