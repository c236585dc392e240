"""A law: a check of one example, the examples to try, and the reducers to which it applies."""

from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from inspect import getdoc
from threading import RLock
from typing import Any

import numpy as np

from shadowcheck.errors import check_name
from shadowcheck.laws.cases import Case, Cases
from shadowcheck.laws.families import FAMILIES
from shadowcheck.laws.gaps import geodesics
from shadowcheck.laws.outcomes import Counterexample, Outcome, Undecided
from shadowcheck.laws.search import Search
from shadowcheck.laws.source import reproduction
from shadowcheck.laws.subject import Subject
from shadowcheck.validation import check_integer

PROFILES = {"quick": 100, "long": 1000}
SHRINKS = 100
SLOW_SHARE = 10  # a neighbour embedding gets one in this many of the examples and shrinks

# Warning filters and the global random state, which a run sets and restores, belong to the whole process.
_ONE_AT_A_TIME = RLock()


@dataclass(frozen=True)
class Effort:
    """How hard to try. The quick profile repeats the same examples, and the long one draws new ones."""

    profile: str = "quick"
    examples: int | None = None
    shrink: bool = True

    def __post_init__(self) -> None:
        check_name("profile", self.profile, PROFILES)
        if self.examples is not None:
            check_integer(self.examples, "examples", 1)


@dataclass(frozen=True)
class Law:
    """`check(subject, **case)` raises a Violation. `unless(subject)` gives a reason to skip, if any."""

    check: Callable[..., None]
    cases: Cases
    families: Collection[str]
    unless: Callable[[Subject], str | None]

    @property
    def name(self) -> str:
        return self.check.__name__

    @property
    def statement(self) -> str:
        return (getdoc(self.check) or self.name).splitlines()[0]

    def replay(self, reducer: Any, *, family: str | None = None, **inputs: Any) -> None:
        """Check one example, such as a counterexample's inputs. Raise AssertionError if it fails."""
        case = {name: np.asarray(value) for name, value in inputs.items()}
        with _ONE_AT_A_TIME, suppress(Undecided):
            self._judge(Subject(reducer, family), case)

    def run(self, subject: Subject, effort: Effort) -> Outcome:
        """Search for a counterexample, if the law applies."""
        outcome = partial(Outcome, subject.name, subject.family, self.name, self.statement)
        if subject.family not in self.families:
            names = ", ".join(name for name in FAMILIES if name in self.families)
            return outcome("skipped", f"The family is {subject.family}, and the law is for {names}.")
        with _ONE_AT_A_TIME:
            if reason := self.unless(subject):
                return outcome("skipped", reason)
            search = self._search(subject, effort)
        count = len(search.held)
        if search.failures:
            case, violation = search.smallest
            script = reproduction(subject.reducer, subject.family, self.name, case)
            example = Counterexample(case, violation.observed, violation.allowed, script)
            return outcome("failed", f"On X of shape {case['X'].shape}: {violation}", count + 1, example)
        if not count:
            return outcome("skipped", "No example could be judged: the right answer was never determined.")
        rows = f"{min(search.held)} to {max(search.held)}{' non-negative' * subject.domain.non_negative} rows"
        return outcome("passed", f"Held on {count} examples of {rows}.", count)

    def _search(self, subject: Subject, effort: Effort) -> Search:
        share = SLOW_SHARE if subject.family == "neighbors" else 1
        search = Search(partial(self._judge, subject), self.cases(subject))
        examples = effort.examples or PROFILES[effort.profile] // share
        search.explore(examples, rng=0 if effort.profile == "quick" else None)
        if search.failures and effort.shrink:
            search.shrink(SHRINKS // share)
        return search

    def _judge(self, subject: Subject, case: Case) -> None:
        if subject.family in ("graph", "isomap"):
            geodesics(subject, case["X"])  # a graph in pieces leaves the example undecided
        with np.errstate(all="ignore"):  # an absurd map gives NaN or infinity, which fails
            self.check(subject, **case)


def law(
    cases: Cases,
    families: Collection[str] = FAMILIES,
    unless: Callable[[Subject], str | None] = lambda _: None,
) -> Callable[[Callable[..., None]], Law]:
    """Turn a function into a law. Its name is the law's, and its docstring's first line the statement."""
    return lambda check: Law(check, cases, families, unless)
