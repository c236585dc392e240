"""Finding and shrinking a failing example with Hypothesis.

The examples that decide the outcome come from seeded bytes, through Hypothesis's fuzzing entry point.
Its usual generator mixes in constants from whatever source files are imported, so an outcome could change
with unrelated code. That generator only looks for a smaller failure once one is known. A large example
comes from a recipe, and shrinks by halving its sizes.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.configuration import set_hypothesis_home_dir, storage_directory
from hypothesis.errors import Flaky
from hypothesis.strategies import SearchStrategy

from shadowcheck.laws.examples import Example
from shadowcheck.laws.recipes import Recipe
from shadowcheck.laws.violations import Undecided, Violation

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


class Failure(NamedTuple):
    example: Example
    violation: Violation
    recipe: Recipe | None


@dataclass
class Search:
    """Tries `check` on examples. `held` lists the shapes of those that held before any failure."""

    check: Callable[[Example], None]
    strategy: SearchStrategy[Example]
    shrinks_left: int
    held: list[tuple[int, int]] = field(default_factory=list)
    undecided: list[Undecided] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)

    @property
    def smallest(self) -> Failure:
        return min(reversed(self.failures), key=lambda failure: failure.example["X"].size)

    def explore(self, count: int, recipes: Iterable[Recipe], rng: np.random.Generator) -> None:
        """Try small examples until this many have held, and then the large ones. Stop at a failure."""
        test = self._as_test(lambda example: self._attempt(example))
        for _ in range(ATTEMPTS_PER_EXAMPLE * count):
            if len(self.held) < count and not self.failures:
                test.hypothesis.fuzz_one_input(rng.bytes(BYTES_PER_EXAMPLE))
        for recipe in recipes:
            # Where no small example could be judged, a large one would only take longer to say so.
            if self.held and not self.failures:
                self._attempt(recipe.inputs(), recipe)

    def shrink(self, least: Callable[[Recipe], Mapping[str, int]]) -> None:
        """Look for smaller failures. A recipe keeps the `least` columns and rows."""
        with suppress(_OutOfShrinks):
            if self.smallest.recipe:
                self._bisect("columns", least)
                self._bisect("rows", least)
            else:
                self._shrink_drawn()

    def _bisect(self, size: str, least: Callable[[Recipe], Mapping[str, int]]) -> None:
        """Many a fault does not depend on this size, so the least value is tried first."""
        recipe: Any = self.smallest.recipe

        def fails(value: int) -> bool:
            smaller = replace(recipe, **{size: value})
            return self._still_fails(smaller.inputs(), smaller)

        values = range(least(recipe)[size], getattr(recipe, size))
        if values and not fails(values[0]):
            bisect_left(values[1:], True, key=fails)

    def _shrink_drawn(self) -> None:
        limit = self.smallest.example["X"].size

        def attempt(example: Example) -> None:
            if example["X"].size <= limit and self._still_fails(example):
                raise Violation("A smaller failure")

        with _temporary_storage(), suppress(Violation, Flaky):
            self._as_test(attempt)()

    def _still_fails(self, example: Example, recipe: Recipe | None = None) -> bool:
        if not self.shrinks_left:
            raise _OutOfShrinks
        self.shrinks_left -= 1
        known = len(self.failures)
        self._attempt(example, recipe)
        return len(self.failures) > known

    def _attempt(self, example: Example, recipe: Recipe | None = None) -> None:
        try:
            self.check(example)
        except Undecided as undecided:
            self.undecided.append(undecided.with_traceback(None))
        except Violation as violation:
            self.failures.append(Failure(example, violation, recipe))
        else:
            if not self.failures:
                self.held.append(example["X"].shape)

    def _as_test(self, attempt: Callable[[Example], None]) -> Any:
        # Hypothesis refuses `given` on a thread that is inside a test of its own, as the user's may be.
        with ThreadPoolExecutor(1) as pool:
            decorate = pool.submit(given, self.strategy).result()
        return seed(0)(SETTINGS(decorate(attempt)))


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
