"""Laws of fitting and `transform` that hold for any reducer."""

from contextlib import suppress

import numpy as np

from shadowcheck.laws import examples, recipes
from shadowcheck.laws.comparisons import (
    NOT_REPEATABLE,
    Loan,
    between_rows,
    coincide,
    position_gap,
    require_same_embedding,
    require_width,
)
from shadowcheck.laws.law import lacks, law
from shadowcheck.laws.recipes import Recipe
from shadowcheck.laws.subject import Subject
from shadowcheck.laws.violations import Undecided, Unsupported, may_refuse, require, trying
from shadowcheck.validation import Array

# A few rows, one row, and batches that fill a usual chunk exactly or leave one row over.
BATCHES = (5, 1, 1000, 1001, 1024, 1025)
MOVE = "Largest move, over the map's extent"


def _may_overwrite(subject: Subject) -> str | None:
    return "copy=False lets the reducer overwrite its input." if subject.may_overwrite else None


def _promises_no_repeat(subject: Subject) -> str | None:
    tagged = subject.tagged("non_deterministic")
    return "The reducer's tags say that it is not deterministic." if tagged else None


def _sizes_not_tried_elsewhere(subject: Subject) -> list[Recipe]:
    """A tall neighbour embedding is dear, and `far_clusters_stay_apart` checks the shape of one."""
    return recipes.medium(subject) if subject.family == "neighbors" else recipes.every_size(subject)


@law(examples.awkward, large=_sizes_not_tried_elsewhere)
def output_is_finite_and_of_the_right_shape(subject: Subject, X: Array, y: Array | None = None) -> None:
    """The output is finite and real, with one row per point and `n_components` columns."""
    require_width(subject, subject.fit(X, y))


@law(examples.degenerate, large=None, graph_in_pieces=True)
def degenerate_data_is_mapped_or_refused(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Constant columns, repeated rows, wide data and graphs in pieces give a finite map or a clear error."""
    with may_refuse():
        fit = subject.fit(X, y)
        require_width(subject, fit)
        with suppress(Unsupported):
            subject.transform(fit, X, y)


@law(examples.generic, unless=[_may_overwrite])
def input_is_left_unchanged(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Neither fitting nor `transform` writes to the caller's arrays."""
    loan = Loan()
    fit = subject.fit(X, y, form=loan, y_form=loan)
    with suppress(Unsupported):
        subject.transform(fit, X, y, form=loan)
    require("Entries overwritten", loan.overwritten(), 0)


@law(examples.generic, unless=[_promises_no_repeat])
def same_seed_gives_the_same_result(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Two fits with the same data and seed put every point in the same place."""
    first, second = subject.fit(X, y), subject.fit(X, y)
    if subject.family == "neighbors" and not subject.seeded and not coincide(first, second):
        raise Unsupported("The reducer is stochastic, and has no random_state, seed or rng to set.")
    require(MOVE, position_gap(first.embedding, second.embedding), first.rounding)


@law(examples.generic, unless=[lacks("transform"), lacks("fit_transform")], large=recipes.every_size)
def transform_agrees_with_the_fit(subject: Subject, X: Array, y: Array | None = None) -> None:
    """`transform` puts the training rows where `fit_transform` put them, after `fit` as well."""
    fit = subject.fit(X, y)
    require(MOVE, position_gap(fit.embedding, subject.transform(fit, X, y)), fit.allowance)
    if hasattr(subject.reducer, "fit"):
        stepwise = subject.fit(X, y, in_two_steps=True)
        require_same_embedding(subject, fit, stepwise, " after fit", fit.allowance)


@law(examples.generic, unless=[lacks("transform")], large=recipes.every_size)
def transform_does_not_depend_on_its_batch(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A new row lands in the same place alone, among a few rows and among many, in any order."""
    fit, new = subject.fit(X, y), between_rows(X)
    together = subject.transform(fit, new, y)
    every = np.arange(len(X))
    batches = {f"first {count}": every[:count] for count in BATCHES if count < len(X)}
    batches["reversed"] = every[::-1]
    if len(X) <= recipes.WIDE[0]:  # where it is cheap, a batch larger than the training set
        batches["repeated"] = np.tile(every, 2)
    for name, rows in batches.items():
        with trying(f"the {name} row(s)"):
            apart = subject.transform(fit, new[rows], None if y is None else y[rows])
        gap = position_gap(together[rows], apart, whole=fit.embedding)
        require(f"Largest move of the {name} row(s), over the map's extent", gap, fit.allowance)


@law(examples.generic, unless=[lacks("transform")], large=None)
def transform_does_not_alter_the_model(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Rows land in the same place whether or not other rows were transformed before them."""
    # Two fits, since not every fitted model survives being copied.
    fresh, new = subject.fit(X, y), between_rows(X)
    first = subject.transform(fresh, new, y)
    used = subject.fit(X, y)
    if not coincide(fresh, used):
        raise Undecided(NOT_REPEATABLE)
    subject.transform(used, 2 * X, y)
    with trying("rows after other rows"):
        later = subject.transform(used, new, y)
    require(MOVE, position_gap(first, later, whole=used.embedding), used.allowance)
