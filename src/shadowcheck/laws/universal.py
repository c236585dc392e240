"""Laws that hold for any reducer."""

from copy import deepcopy
from numbers import Integral

import numpy as np

from shadowcheck.laws import cases
from shadowcheck.laws.gaps import position_gap
from shadowcheck.laws.law import law
from shadowcheck.laws.outcomes import Undecided, Violation, require
from shadowcheck.laws.subject import Subject
from shadowcheck.validation import Array

MOVE = "Largest move, over the map's extent"


def _may_overwrite(subject: Subject) -> str | None:
    return "copy=False lets the reducer overwrite its input." if subject.parameter("copy") is False else None


def _no_transform(subject: Subject) -> str | None:
    return None if hasattr(subject.reducer, "transform") else "The reducer has no transform method."


def _one_way_only(subject: Subject) -> str | None:
    compared = hasattr(subject.reducer, "fit_transform")
    return _no_transform(subject) or (None if compared else "The reducer has no fit_transform to compare.")


@law(cases.awkward)
def output_is_finite_and_of_the_right_shape(subject: Subject, X: Array, y: Array | None = None) -> None:
    """The output is finite and real, with one row per point and `n_components` columns."""
    width, wanted = subject.fit(X, y).embedding.shape[1], subject.parameter("n_components")
    if isinstance(wanted, Integral) and width != wanted:
        raise Violation(
            f"The output has {width} column(s), but n_components is {wanted}.", width, int(wanted)
        )


@law(cases.generic, unless=_may_overwrite)
def input_is_left_unchanged(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Neither fitting nor `transform` writes to the caller's arrays."""
    lent_X, lent_y = deepcopy((X, y))
    model = subject.fit(lent_X, lent_y, copy=False).model
    if hasattr(model, "transform"):
        subject.transform(model, lent_X, lent_y, copy=False)
    require("Entries overwritten", np.sum(lent_X != X) + np.sum(lent_y != y), 0)


@law(cases.generic)
def same_seed_gives_the_same_result(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Two fits with the same data and seed put every point in the same place."""
    first, second = subject.fit(X, y), subject.fit(X, y)
    gap = position_gap(first.embedding, second.embedding, whole=first.embedding)
    require(MOVE, gap, subject.slack(first.epsilon))


@law(cases.generic, unless=_one_way_only)
def transform_agrees_with_the_fit(subject: Subject, X: Array, y: Array | None = None) -> None:
    """`transform` puts the training rows where `fit_transform` put them."""
    fit = subject.fit(X, y)
    gap = position_gap(fit.embedding, subject.transform(fit.model, X, y), whole=fit.embedding)
    require(MOVE, gap, subject.slack(fit.epsilon))


@law(cases.generic, unless=_no_transform)
def transform_does_not_depend_on_its_batch(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A new row lands in the same place alone, among a few rows and among many."""
    fit, new = subject.fit(X, y), _new_rows(X)
    together = subject.transform(fit.model, new, y)
    for count in (5, 1):
        apart = subject.transform(fit.model, new[:count], None if y is None else y[:count])
        require(MOVE, position_gap(together[:count], apart, whole=fit.embedding), subject.slack(fit.epsilon))


@law(cases.generic, unless=_no_transform)
def transform_does_not_alter_the_model(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Rows land in the same place whether or not other rows were transformed before them."""
    # Two fits, since not every fitted model survives being copied.
    fresh, used, new = subject.fit(X, y), subject.fit(X, y), _new_rows(X)
    slack = subject.slack(used.epsilon)
    if position_gap(fresh.embedding, used.embedding, whole=used.embedding) > slack:
        raise Undecided
    subject.transform(used.model, 2 * X, y)
    first, second = (subject.transform(fit.model, new, y) for fit in (fresh, used))
    require(MOVE, position_gap(first, second, whole=used.embedding), slack)


def _new_rows(X: Array) -> Array:
    """Points between the training rows, so that they are valid wherever those are."""
    return 0.8 * X + 0.2 * np.roll(X, 1, axis=0)
