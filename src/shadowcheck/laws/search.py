"""Finding and shrinking a failing example with Hypothesis.

The examples that decide the outcome come from seeded bytes, through Hypothesis's fuzzing entry point.
Its usual generator mixes in constants from whatever source files are imported, so a verdict could change
with unrelated code. That generator only looks for a smaller failure once one is known. A large example
comes from a recipe, and shrinks by halving its sizes.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Flaky
from hypothesis.strategies import SearchStrategy

from shadowcheck.laws.cases import Case
from shadowcheck.laws.outcomes import Undecided, Violation
from shadowcheck.laws.recipes import Recipe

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


@dataclass(frozen=True)
class Failure:
    case: Case
    violation: Violation
    recipe: Recipe | None


@dataclass
class Search:
    """Tries `check` on cases. `held` lists the shapes of those that held before any failure."""

    check: Callable[[Case], None]
    cases: SearchStrategy[Case]
    held: list[tuple[int, int]] = field(default_factory=list)
    undecided: list[Undecided] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def smallest(self) -> Failure:
        return min(reversed(self.failures), key=lambda failure: failure.case["X"].size)

    def explore(self, examples: int, recipes: Iterable[Recipe], rng: np.random.Generator) -> None:
        """Try small examples until this many have held, and then the large ones. Stop at a failure."""

        def attempt(case: Case) -> None:
            if self._holds(case):
                self.held.append(case["X"].shape)

        test = self._as_test(attempt)
        for _ in range(ATTEMPTS_PER_EXAMPLE * examples):
            if len(self.held) < examples and not self.failures:
                test.hypothesis.fuzz_one_input(rng.bytes(BYTES_PER_EXAMPLE))
        for recipe in recipes:
            # Where no small example could be judged, a large one would only take longer to say so.
            if self.held and not self.failures and self._holds(recipe.inputs(), recipe):
                self.held.append((recipe.rows, recipe.columns))

    def shrink(self, budget: int, least: Mapping[str, int]) -> None:
        """Check at most `budget` smaller cases. A recipe keeps the `least` columns and rows."""
        tries = iter(range(budget))
        with suppress(_OutOfShrinks):
            if recipe := self.failures[0].recipe:
                for size, floor in least.items():
                    recipe = self._bisect(recipe, size, floor, tries)
            else:
                self._shrink_drawn(tries)

    def _bisect(self, recipe: Recipe, size: str, floor: int, tries: Iterator[int]) -> Recipe:
        """A failing recipe with as few rows or columns as halving finds. The `floor` is tried first."""
        low = middle = floor
        while low < getattr(recipe, size):
            _spend(tries)
            changes: dict[str, Any] = {size: middle}
            smaller = replace(recipe, **changes)
            if self._holds(smaller.inputs(), smaller) is False:
                recipe = smaller
            else:
                low = middle + 1
            middle = (low + getattr(recipe, size)) // 2
        return recipe

    def _shrink_drawn(self, tries: Iterator[int]) -> None:
        limit = self.failures[0].case["X"].size

        def attempt(case: Case) -> None:
            if case["X"].size <= limit:
                _spend(tries)
                if self._holds(case) is False:
                    raise Violation("A smaller failure")

        with _temporary_storage(), suppress(Violation, Flaky):
            self._as_test(attempt)()

    def _holds(self, case: Case, recipe: Recipe | None = None) -> bool | None:
        try:
            self.check(case)
        except Undecided as undecided:
            self.undecided.append(undecided.with_traceback(None))
            return None
        except Violation as violation:
            self.failures.append(Failure(case, violation, recipe))
            return False
        return True

    def _as_test(self, attempt: Callable[[Case], None]) -> Any:
        # Hypothesis refuses `given` on a thread that is inside a test of its own, as the user's may be.
        with ThreadPoolExecutor(1) as pool:
            decorate = pool.submit(given, self.cases).result()
        return seed(0)(SETTINGS(decorate(attempt)))


def _spend(tries: Iterator[int]) -> None:
    if next(tries, None) is None:
        raise _OutOfShrinks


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
