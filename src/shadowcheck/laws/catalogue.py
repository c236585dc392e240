"""Every law by name, and the plain call that runs them."""

from collections.abc import Iterable
from typing import Any

from shadowcheck.errors import check_name
from shadowcheck.laws import optima, symmetries, universal
from shadowcheck.laws.law import Effort, Law
from shadowcheck.laws.outcomes import Outcome
from shadowcheck.laws.subject import Subject
from shadowcheck.progress import track
from shadowcheck.recording import record

LAWS = {
    name: law
    for module in (universal, symmetries, optima)
    for name, law in vars(module).items()
    if isinstance(law, Law)
}


def select_laws(names: Iterable[str] | None) -> list[Law]:
    """The laws of these names, or all of them."""
    chosen = [names] if isinstance(names, str) else list(LAWS if names is None else names)
    for name in chosen:
        check_name("law", name, LAWS)
    return [LAWS[name] for name in chosen]


def check_laws(
    reducer: Any,
    *,
    family: str | None = None,
    laws: Iterable[str] | None = None,
    profile: str = "quick",
    examples: int | None = None,
    shrink: bool = True,
) -> list[Outcome]:
    """Run the laws on an estimator or a plain function of X, and give one outcome for each.

    `family` (see `FAMILIES`) is inferred for well-known classes, and is otherwise "any". `laws` picks
    laws by name. The "quick" profile is repeatable; "long" tries ten times as many random examples,
    and `examples` sets their number. A failure is returned, not raised.

    >>> def first_two_columns(X):
    ...     return X[:, :2]
    >>> [outcome] = check_laws(first_two_columns, family="pca", laws=["rotation_changes_nothing"])
    >>> outcome.status, outcome.counterexample.inputs["X"].shape
    ('failed', (8, 3))
    """
    subject, chosen, effort = Subject(reducer, family), select_laws(laws), Effort(profile, examples, shrink)
    outcomes = list(track((law.run(subject, effort) for law in chosen), len(chosen), "Checking laws"))
    for outcome in outcomes:
        record(outcome)
    return outcomes
