"""The results of a law, and the ways in which one example can end early."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Literal

from shadowcheck.laws.recipes import Recipe


@dataclass(frozen=True, eq=False)
class Counterexample:
    """The smallest failing `inputs` found, by name, and Python source that fails on them again.

    `observed` and `allowed` are None when the reducer raised an exception or returned no usable table.
    `recipe` makes the inputs of a large example, and is None for a small one.
    """

    inputs: dict[str, Any]
    observed: float | None
    allowed: float | None
    reproduce: str
    recipe: Recipe | None = None


@dataclass(frozen=True)
class Outcome:
    """One law on one reducer. `reason` says what was tried, what went wrong, or why it does not apply."""

    reducer: str
    family: str
    law: str
    statement: str
    status: Literal["passed", "failed", "skipped"]
    reason: str
    examples: int = 0
    counterexample: Counterexample | None = None
    expected_failure: str | None = None

    def __str__(self) -> str:
        lines = [f"{self.law} {self.status} for {self.reducer}", self.statement, self.reason]
        if self.counterexample:
            lines += ["Reproduce with:", "", self.counterexample.reproduce]
        return "\n".join(lines)


class Violation(AssertionError):
    """The reducer broke a law on this example."""

    def __init__(self, message: str, observed: float | None = None, allowed: float | None = None) -> None:
        super().__init__(message)
        self.observed, self.allowed = observed, allowed


class Refusal(Violation):
    """The reducer raised an error on purpose. Where a law asks for something optional, that is no fault."""


class Undecided(Exception):
    """This example counts neither way, as when eigenvalues tie. The message says why."""


class Unstable(Undecided):
    """Rounding alone moves this example's map. A deterministic reducer cannot plead that every time."""


@contextmanager
def may_refuse() -> Iterator[None]:
    """Let a `Refusal` leave the example undecided."""
    try:
        yield
    except Refusal as refusal:
        raise Undecided(str(refusal)) from None


def require(quantity: str, observed: float, allowed: float) -> None:
    """Raise a `Violation` unless `observed` is at most `allowed`. NaN is a violation."""
    if not observed <= allowed:
        message = f"{quantity}: observed {observed:.3g}, allowed {allowed:.3g}."
        raise Violation(message, float(observed), float(allowed))
