"""Every law by name, and the plain call that runs them."""

from collections.abc import Iterable
from typing import Any

from shadowcheck.errors import InputError, check_name
from shadowcheck.laws import attributes, input_types, lifecycle, optima, symmetries, universal
from shadowcheck.laws.law import Effort, Law, Outcome
from shadowcheck.laws.subject import Subject
from shadowcheck.progress import track
from shadowcheck.recording import record

LAWS = {
    name: law
    for module in (universal, input_types, lifecycle, symmetries, optima, attributes)
    for name, law in vars(module).items()
    if isinstance(law, Law)
}
NOTHING_JUDGED = "Every law was skipped, so nothing was judged. Choose other laws or another family."


def select_laws(names: Iterable[str] | None) -> list[Law]:
    """The laws of these names, or all of them."""
    chosen = [names] if isinstance(names, str) else list(LAWS if names is None else names)
    if not chosen:
        raise InputError("laws is empty, so nothing could fail. Name some laws, or leave it out for all.")
    for name in chosen:
        check_name("law", name, LAWS)
    return [LAWS[name] for name in chosen]


def check_laws(
    reducer: Any,
    *,
    family: str | None = None,
    tolerance: float | None = None,
    max_rows: int | None = None,
    laws: Iterable[str] | None = None,
    profile: str = "quick",
    examples: int | None = None,
    shrink: bool = True,
) -> list[Outcome]:
    """Run the laws on an estimator or a plain function of X, and give one outcome for each.

    Parameters
    ----------
    reducer : estimator or callable
        An instance with `fit_transform`, or with `fit` and `transform`, or a function of X.
    family : str, optional
        What the reducer promises, one of `FAMILIES`. By default that of a well-known class, or else "any".
    tolerance : float, optional
        How near an approximate reducer promises to come, as a share of the map's size.
    max_rows : int, optional
        Bounds the large examples. By default 5,000, or 1,200 in families that hold an n by n matrix.
    laws : iterable of str, optional
        Run only the laws of these names.
    profile : {"quick", "long"}
        "quick" is repeatable, and "long" tries ten times as many random examples.
    examples : int, optional
        The number of small examples for each law, in place of the profile's.
    shrink : bool
        Whether to look for a smaller example once a law has failed.

    Returns
    -------
    list of Outcome
        A failure is returned, not raised.

    Raises
    ------
    InputError
        If an option is bad, or the reducer raises an error on every trial input.

    Examples
    --------
    >>> def first_two_columns(X):
    ...     return X[:, :2]
    >>> [outcome] = check_laws(first_two_columns, family="pca", laws=["rotation_changes_nothing"])
    >>> outcome.status, outcome.counterexample.inputs["X"].shape
    ('failed', (8, 3))
    """
    subject = Subject(reducer, family, tolerance, max_rows)
    chosen, effort = select_laws(laws), Effort(profile, examples, shrink)
    outcomes = list(track((law.run(subject, effort) for law in chosen), len(chosen), "Checking laws"))
    for outcome in outcomes:
        record(outcome)
    return outcomes
