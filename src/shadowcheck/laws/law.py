"""A law, how it is run on a reducer, and what comes of that."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from inspect import getdoc
from threading import RLock
from typing import Any, Literal

import numpy as np

from shadowcheck.errors import check_name
from shadowcheck.laws import recipes
from shadowcheck.laws.comparisons import skip_graph_in_pieces
from shadowcheck.laws.estimators import restoring_global_generators
from shadowcheck.laws.examples import Example, Examples
from shadowcheck.laws.families import FAMILIES
from shadowcheck.laws.recipes import Recipe
from shadowcheck.laws.reproduction import reproduction
from shadowcheck.laws.search import Search
from shadowcheck.laws.subject import Subject
from shadowcheck.laws.violations import Undecided, Unstable, Unsupported
from shadowcheck.validation import check_integer

PROFILES = {"quick": 100, "long": 1000}
FEWEST = 3
SHRINKS = 100
NEIGHBORS_COST = 10  # divides the examples and shrinks of a neighbour embedding
TOO_MANY_TIES = 30  # random examples, none of them stable, are no accident

_ONE_AT_A_TIME = RLock()

Recipes = Callable[[Subject], list[Recipe]]
ReasonToSkip = Callable[[Subject], str | None]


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


@dataclass(frozen=True, eq=False)
class Counterexample:
    """The smallest example that was found to break a law.

    Attributes
    ----------
    inputs : dict
        X and the law's other inputs by name, as `Law.replay` takes them.
    observed, allowed : float or None
        The error and its bound. None if the reducer raised an exception or returned no usable table.
    reproduce : str
        Python source that fails on these inputs again.
    recipe : Recipe or None
        What makes the inputs of a large example.

    Examples
    --------
    >>> from shadowcheck.laws import check_laws
    >>> [outcome] = check_laws(abs, family="pca", laws=["shift_changes_nothing"], shrink=False)
    >>> sorted(outcome.counterexample.inputs)
    ['X', 'offset']
    """

    inputs: dict[str, Any]
    observed: float | None
    allowed: float | None
    reproduce: str
    recipe: Recipe | None = None


@dataclass(frozen=True)
class Outcome:
    """One law on one reducer. Printed, a failure comes with the source that reproduces it.

    Attributes
    ----------
    reducer, family, law, statement : str
        What was tested.
    status : {"passed", "failed", "skipped"}
        What came of it.
    reason : str
        What was tried, what went wrong, or why the law does not apply.
    examples : int
        How many were judged.
    counterexample : Counterexample or None
        The smallest that failed.
    expected_failure : str or None
        The reason that a pytest test gave for expecting a failure.

    Examples
    --------
    >>> from shadowcheck.laws import check_laws
    >>> [outcome] = check_laws(abs, laws=["pickling_changes_nothing"])
    >>> outcome.status, outcome.reason
    ('skipped', 'The reducer is a function, and has no model.')
    """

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


@dataclass(frozen=True)
class Law:
    """A check of one example, the examples to try, and the reducers to which it applies.

    Parameters
    ----------
    check : callable
        `check(subject, **example)` raises a `Violation` if the law is broken.
    small : callable
        Gives the Hypothesis strategy of small examples that suit a subject.
    families : collection of str
        The families that promise this.
    unless : collection of callable
        Each may give a reason, from what a subject declares, to skip the law.
    large : callable or None
        Gives the recipes of the large examples.
    cost : int
        Divides the usual number of examples, for a law that fits many times on each.
    graph_in_pieces : bool
        Whether to judge an example whose neighbour graph is in pieces, and so has no single right map.

    Examples
    --------
    >>> from shadowcheck.laws import LAWS
    >>> LAWS["duplicates_land_together"].statement
    'A repeated row lands on its twin.'
    """

    check: Callable[..., None]
    small: Examples
    families: Collection[str] = FAMILIES
    unless: Collection[ReasonToSkip] = ()
    large: Recipes | None = recipes.medium
    cost: int = 1
    graph_in_pieces: bool = False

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
        example = Recipe(**recipe).inputs() if recipe else {}
        example |= {name: np.asarray(value) for name, value in inputs.items()}
        with _borrowing_the_process(), suppress(Undecided):
            self._judge(Subject(reducer, family, tolerance), example)

    def outcome(self, subject: Subject, status: Any, reason: str, *details: Any) -> Outcome:
        return Outcome(subject.name, subject.family, self.name, self.statement, status, reason, *details)

    def run(self, subject: Subject, effort: Effort) -> Outcome:
        """Search for a counterexample, if the law applies. A reducer that cannot run is an InputError."""
        outcome = partial(self.outcome, subject)
        if subject.family not in self.families:
            names = ", ".join(name for name in FAMILIES if name in self.families)
            return outcome("skipped", f"The family is {subject.family}, and the law is for {names}.")
        with _borrowing_the_process():
            smallest = subject.smallest  # first, so that a reducer which cannot run is refused, not skipped
            for reason_to_skip in self.unless:
                if reason := reason_to_skip(subject):
                    return outcome("skipped", reason)
            search = self._explore(subject, effort)
            if search.failures:
                return self._failure(subject, search, effort)
        if search.held:
            rows, columns = zip(*search.held, strict=True)
            kind = "non-negative rows" if smallest.non_negative else "rows"
            sizes = f"{min(rows)} to {max(rows)} {kind}, up to {max(columns)} columns"
            return outcome("passed", f"Held on {len(rows)} examples of {sizes}.", len(rows))
        why = search.undecided[-1] if search.undecided else ""
        if sum(isinstance(each, Unstable) for each in search.undecided) >= TOO_MANY_TIES:
            return outcome("failed", f"On every example, unlike a deterministic method: {why}")
        return outcome("skipped", f"No example could be judged. {why}".strip())

    def _judge(self, subject: Subject, example: Example) -> None:
        if not self.graph_in_pieces:
            skip_graph_in_pieces(subject, example["X"])
        self.check(subject, **example)

    def _explore(self, subject: Subject, effort: Effort) -> Search:
        slowness = NEIGHBORS_COST if subject.family == "neighbors" else 1
        count = effort.examples or max(FEWEST, PROFILES[effort.profile] // self.cost // slowness)
        rng = np.random.default_rng(0 if effort.profile == "quick" else None)
        large = self.large(subject) if self.large else []
        if effort.profile == "long":
            large = [replace(recipe, seed=int(rng.integers(2**32))) for recipe in large]
        search = Search(partial(self._judge, subject), self.small(subject), SHRINKS // slowness)
        search.explore(count, large, rng)
        return search

    def _failure(self, subject: Subject, search: Search, effort: Effort) -> Outcome:
        if isinstance(search.smallest.violation, Unsupported) and not search.held:
            return self.outcome(subject, "skipped", f"Not supported. {search.smallest.violation}")
        if effort.shrink:
            search.shrink(partial(recipes.least_sizes, subject))
        inputs, violation, recipe = search.smallest
        promise = {"family": subject.family, "tolerance": subject.tolerance}
        script = reproduction(subject.reducer, self.name, promise, inputs, recipe)
        counterexample = Counterexample(inputs, violation.observed, violation.allowed, script, recipe)
        reason = f"On X of shape {inputs['X'].shape}: {violation}"
        return self.outcome(subject, "failed", reason, len(search.held) + 1, counterexample)


def law(*arguments: Any, **options: Any) -> Callable[[Callable[..., None]], Law]:
    """Make a `Law` of a function. Its name is the law's, and its docstring's first line the statement."""
    return lambda check: Law(check, *arguments, **options)


def lacks(method: str) -> ReasonToSkip:
    reason = f"The reducer has no {method} method."
    return lambda subject: None if hasattr(subject.reducer, method) else reason


def takes_distances(subject: Subject) -> str | None:
    return "The reducer takes distances, not points." if subject.takes_distances else None


@contextmanager
def _borrowing_the_process() -> Iterator[None]:
    """Warning filters and the global seeds, which a run sets and restores, belong to every thread."""
    # An absurd map gives NaN or infinity, which fails.
    with _ONE_AT_A_TIME, restoring_global_generators(), np.errstate(all="ignore"):
        yield
