"""A law: a check of one example, the examples to try, and the reducers to which it applies."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from inspect import getdoc
from threading import RLock
from typing import Any

import numpy as np

from shadowcheck.errors import check_name
from shadowcheck.laws.building import restoring_global_generators
from shadowcheck.laws.cases import Case, Cases, LargeCases, least_sizes
from shadowcheck.laws.excuses import Excuse
from shadowcheck.laws.families import FAMILIES
from shadowcheck.laws.graphs import skip_graph_in_pieces
from shadowcheck.laws.outcomes import Counterexample, Outcome, Undecided, Unstable
from shadowcheck.laws.recipes import Recipe
from shadowcheck.laws.search import Search
from shadowcheck.laws.source import reproduction
from shadowcheck.laws.subject import Subject
from shadowcheck.validation import check_integer

PROFILES = {"quick": 100, "long": 1000}
FEWEST = 3
SHRINKS = 100
SLOW_SHARE = 10  # a neighbour embedding gets one in this many of the examples and shrinks
TOO_MANY_TIES = 30  # random examples, none of them stable, are no accident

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
    """`check(subject, **case)` raises a Violation. Each of `unless` may give a reason to skip.

    `cases` draws the small examples and `large` lists the large ones. A law that fits many times for
    each example gets only one in `share` of the usual number. A neighbour graph in pieces has no single
    right map, so only a law with `graph_in_pieces` judges such an example.
    """

    check: Callable[..., None]
    cases: Cases
    families: Collection[str]
    unless: Collection[Excuse]
    large: LargeCases | None
    share: int
    graph_in_pieces: bool

    @property
    def name(self) -> str:
        return self.check.__name__

    @property
    def statement(self) -> str:
        return (getdoc(self.check) or self.name).splitlines()[0]

    def replay(
        self,
        reducer: Any,
        *,
        family: str | None = None,
        tolerance: float | None = None,
        recipe: Mapping[str, Any] | None = None,
        **inputs: Any,
    ) -> None:
        """Check one example, and raise AssertionError if the law fails on it.

        Parameters
        ----------
        reducer, family, tolerance
            As in `check_laws`.
        recipe : mapping, optional
            The arguments of a `Recipe`, as JSON gives them for a large counterexample.
        **inputs
            X and the law's other inputs, such as a counterexample's.

        Examples
        --------
        >>> from shadowcheck.laws import LAWS
        >>> LAWS["input_is_left_unchanged"].replay(abs, X=[[1.0, -2.0], [3.0, 4.0]])
        """
        case = Recipe(**recipe).inputs() if recipe else {}
        case |= {name: np.asarray(value) for name, value in inputs.items()}
        with _borrowing_the_process(), suppress(Undecided):
            self._judge(Subject(reducer, family, tolerance), case)

    def outcome(self, subject: Subject, status: Any, reason: str, *details: Any) -> Outcome:
        return Outcome(subject.name, subject.family, self.name, self.statement, status, reason, *details)

    def run(self, subject: Subject, effort: Effort) -> Outcome:
        """Search for a counterexample, if the law applies. A reducer that cannot run is an InputError."""
        outcome = partial(self.outcome, subject)
        if subject.family not in self.families:
            names = ", ".join(name for name in FAMILIES if name in self.families)
            return outcome("skipped", f"The family is {subject.family}, and the law is for {names}.")
        with _borrowing_the_process():
            domain = subject.domain  # first, so that a reducer which cannot run is refused and not skipped
            if reason := next(filter(None, (excuse(subject) for excuse in self.unless)), None):
                return outcome("skipped", reason)
            search = self._search(subject, effort)
        if search.failures:
            return self._failure(subject, search)
        if search.held:
            rows, columns = zip(*search.held, strict=True)
            kind = "non-negative rows" if domain.non_negative else "rows"
            sizes = f"{min(rows)} to {max(rows)} {kind}, up to {max(columns)} columns"
            return outcome("passed", f"Held on {len(rows)} examples of {sizes}.", len(rows))
        why = search.undecided[-1] if search.undecided else ""
        if sum(isinstance(each, Unstable) for each in search.undecided) >= TOO_MANY_TIES:
            return outcome("failed", f"On every example, unlike a deterministic method: {why}")
        return outcome("skipped", f"No example could be judged. {why}".strip())

    def _judge(self, subject: Subject, case: Case) -> None:
        if not self.graph_in_pieces:
            skip_graph_in_pieces(subject, case["X"])
        self.check(subject, **case)

    def _failure(self, subject: Subject, search: Search) -> Outcome:
        failure = search.smallest
        case, violation = failure.case, failure.violation
        promise = {"family": subject.family, "tolerance": subject.tolerance}
        script = reproduction(subject.reducer, self.name, promise, case, failure.recipe)
        example = Counterexample(case, violation.observed, violation.allowed, script, failure.recipe)
        reason = f"On X of shape {case['X'].shape}: {violation}"
        return self.outcome(subject, "failed", reason, len(search.held) + 1, example)

    def _search(self, subject: Subject, effort: Effort) -> Search:
        slowness = SLOW_SHARE if subject.family == "neighbors" else 1
        examples = effort.examples or max(FEWEST, PROFILES[effort.profile] // self.share // slowness)
        rng = np.random.default_rng(0 if effort.profile == "quick" else None)
        recipes = self.large(subject) if self.large else []
        if effort.profile == "long":
            recipes = [replace(recipe, seed=int(rng.integers(2**32))) for recipe in recipes]
        search = Search(partial(self._judge, subject), self.cases(subject))
        search.explore(examples, recipes, rng)
        if search.failures and effort.shrink:
            first = search.failures[0].recipe
            search.shrink(SHRINKS // slowness, least_sizes(subject, first) if first else {})
        return search


def law(
    cases: Cases,
    families: Collection[str] = FAMILIES,
    *,
    unless: Collection[Excuse] = (),
    large: LargeCases | None = None,
    share: int = 1,
    graph_in_pieces: bool = False,
) -> Callable[[Callable[..., None]], Law]:
    """Turn a function into a law. Its name is the law's, and its docstring's first line the statement."""
    return lambda check: Law(check, cases, families, unless, large, share, graph_in_pieces)


@contextmanager
def _borrowing_the_process() -> Iterator[None]:
    """Warning filters and the global seeds, which a run sets and restores, belong to every thread."""
    # An absurd map gives NaN or infinity, which fails.
    with _ONE_AT_A_TIME, restoring_global_generators(), np.errstate(all="ignore"):
        yield
