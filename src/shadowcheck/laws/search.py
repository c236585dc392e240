"""Finding and shrinking a failing example with Hypothesis.

The examples that decide the outcome come from seeded bytes, through Hypothesis's fuzzing entry point.
Its usual generator mixes in constants from whatever source files are imported, so a verdict could change
with unrelated code. That generator only looks for a smaller failure once one is known.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Flaky
from hypothesis.strategies import SearchStrategy

from shadowcheck.laws.cases import Case
from shadowcheck.laws.outcomes import Undecided, Violation

BYTES_PER_EXAMPLE = 1024
ATTEMPTS_PER_EXAMPLE = 3
SETTINGS = settings(
    max_examples=500,
    phases=[Phase.generate, Phase.shrink],
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    suppress_health_check=list(HealthCheck),
    verbosity=Verbosity.quiet,
)


class _OutOfShrinks(BaseException):
    """Not an Exception, so that Hypothesis lets it through rather than shrinking it."""


@dataclass
class Search:
    """Tries `check` on cases. `held` lists the row counts of those that held before any failure."""

    check: Callable[[Case], None]
    cases: SearchStrategy[Case]
    held: list[int] = field(default_factory=list)
    failures: list[tuple[Case, Violation]] = field(default_factory=list)

    @property
    def smallest(self) -> tuple[Case, Violation]:
        return min(reversed(self.failures), key=lambda failure: failure[0]["X"].size)

    def explore(self, examples: int, rng: int | None) -> None:
        """Go on until this many examples have held, or one has failed."""

        def attempt(case: Case) -> None:
            if self._holds(case):
                self.held.append(len(case["X"]))

        test, generator = self._as_test(attempt), np.random.default_rng(rng)
        for _ in range(ATTEMPTS_PER_EXAMPLE * examples):
            if len(self.held) < examples and not self.failures:
                test.hypothesis.fuzz_one_input(generator.bytes(BYTES_PER_EXAMPLE))

    def shrink(self, budget: int) -> None:
        """Check at most `budget` more cases, none larger than the first failure."""
        tries, limit = iter(range(budget)), self.failures[0][0]["X"].size

        def attempt(case: Case) -> None:
            if case["X"].size > limit:
                return
            if next(tries, None) is None:
                raise _OutOfShrinks
            if self._holds(case) is False:
                raise Violation("A smaller failure")

        with _temporary_storage(), suppress(Violation, Flaky, _OutOfShrinks):
            self._as_test(attempt)()

    def _holds(self, case: Case) -> bool | None:
        try:
            self.check(case)
        except Undecided:
            return None
        except Violation as violation:
            self.failures.append((case, violation))
            return False
        return True

    def _as_test(self, attempt: Callable[[Case], None]) -> Any:
        return seed(0)(SETTINGS(given(self.cases)(attempt)))


@contextmanager
def _temporary_storage() -> Iterator[None]:
    """Keep Hypothesis's caches out of the user's folder."""
    home = storage_directory(intent_to_write=False)
    with TemporaryDirectory() as scratch:
        set_hypothesis_home_dir(scratch)
        try:
            yield
        finally:
            set_hypothesis_home_dir(getattr(home, "path", str(home)))  # a plain path in older releases
