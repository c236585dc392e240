"""Laws of a model's later life. Each applies only where the reducer has the method or the parameter."""

import pickle
from contextlib import suppress
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from shadowcheck import linear
from shadowcheck.laws import estimators, examples, recipes
from shadowcheck.laws.comparisons import (
    NOT_REPEATABLE,
    between_rows,
    coincide,
    position_gap,
    require_same_embedding,
    require_same_map,
    require_same_transform,
    skip_graph_in_pieces,
)
from shadowcheck.laws.families import FAMILIES
from shadowcheck.laws.law import lacks, law, takes_distances
from shadowcheck.laws.subject import Fit, Subject, read_output
from shadowcheck.laws.violations import (
    Undecided,
    Unsupported,
    Violation,
    calling_reducer,
    may_refuse,
    require,
)
from shadowcheck.validation import Array


def _is_a_function(subject: Subject) -> str | None:
    return None if subject.estimators else "The reducer is a function, and has no model."


def _remembers_on_purpose(subject: Subject) -> str | None:
    if any(subject.values("warm_start")):
        return "warm_start=True makes a fit go on from the last one."
    parts = estimators.estimators_in(subject.build({}))
    seeds = [getattr(part, name, None) for part in parts for name in estimators.SEEDS]
    if any(isinstance(seed, np.random.Generator | np.random.RandomState) for seed in seeds):
        return "The seed is a generator, which moves on with each fit."
    return None


def _cannot_be_named(subject: Subject) -> str | None:
    """A local class, or a lambda among the arguments, is the test's doing and not the reducer's."""
    for part in subject.estimators:
        arguments = estimators.stored_arguments(part).values()
        try:
            pickle.dumps([type(part), *filter(callable, arguments)])
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            return f"Pickle cannot name the reducer's class or one of its arguments. {error}"
    return None


def _has_no_jobs(subject: Subject) -> str | None:
    return None if subject.values("n_jobs") else "The reducer has no n_jobs parameter."


def _inverse(fit: Fit, Y: Array) -> Array:
    with may_refuse(), calling_reducer():
        output = fit.model.inverse_transform(Y.copy())
    points = read_output(output, len(Y))[0]
    if points.shape != fit.X.shape:
        raise Violation(f"inverse_transform gave shape {points.shape} for data of shape {fit.X.shape}.")
    return points


def _reconstruction(X: Array, scores: Array, *, intercept: bool = True) -> Array:
    """The least-squares estimate of X from the scores."""
    basis = np.column_stack([scores, np.ones(len(X))]) if intercept else scores
    return basis @ np.linalg.lstsq(basis, X)[0]


def _in_batches(subject: Subject, fit: Fit, X: Array, batches: list[Array]) -> Array:
    """Where a model that was given these batches of X, through `partial_fit`, puts the rows of `fit`."""
    model = subject.build({})
    for rows in batches:
        with may_refuse():
            subject.call(model.partial_fit, X[rows], None if fit.y is None else fit.y[rows])
    return subject.transform(replace(fit, model=model), fit.X, fit.y)


@law(examples.generic, unless=[_is_a_function, _remembers_on_purpose], cost=4)
def second_fit_equals_a_fresh_one(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A model that was fitted to other data before, of the same shape or not, gives the same map."""
    fresh = subject.fit(X, y)
    same_shape: dict[str, Any] = {"X": 2 * X[::-1, ::-1] + 1, "y": None if y is None else y[::-1]}
    for earlier in (same_shape, subject.smallest.inputs()):
        skip_graph_in_pieces(subject, earlier["X"])
        used = subject.fit(**earlier)
        with suppress(Unsupported):
            subject.transform(used, **earlier)  # which may fill a cache
        second = subject.fit(X, y, model=used.model)
        if subject.family == "neighbors":
            require_same_map(subject, fresh, second, " in a second fit")
            continue
        require_same_embedding(subject, fresh, second, " in a second fit", fresh.rounding)
        require_same_transform(subject, fresh, second, " after a second fit", fresh.rounding)


@law(examples.generic, unless=[_is_a_function, _cannot_be_named], cost=4)
def pickling_changes_nothing(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A fitted model can be pickled, and its restored copy puts new rows in the same places."""
    fit = subject.fit(X, y)
    with calling_reducer():
        restored = replace(fit, model=pickle.loads(pickle.dumps(fit.model)))
    require_same_transform(subject, fit, restored, " after pickling", fit.rounding)


@law(
    examples.generic,
    set(FAMILIES) - {"neighbors"},
    unless=[lacks("inverse_transform"), lacks("transform"), takes_distances],
    large=recipes.every_size,
    cost=2,
)
def inverse_transform_undoes_transform(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Where `transform` is linear, `inverse_transform` gives points that land on their scores again.

    For PCA and SVD they are also the best reconstruction of the data that those scores allow.
    """
    fit = subject.fit(X, y)
    Y = subject.transform(fit, X, y)
    if position_gap(between_rows(Y), subject.transform(fit, between_rows(X), y), whole=Y) > fit.rounding:
        raise Undecided("transform is not linear, so its inverse can only be an estimate.")
    points = _inverse(fit, Y)
    with may_refuse():
        returned = subject.transform(fit, points, y)
    require("Largest move in a round trip, over the map's extent", position_gap(Y, returned), fit.allowance)
    if subject.family in ("pca", "svd"):
        best = _reconstruction(X, Y, intercept=subject.family == "pca")
        gap = position_gap(best, points, whole=X)
        require("Largest error in a reconstruction, over the data's extent", gap, fit.allowance)


@law(
    examples.three_batches,
    unless=[lacks("partial_fit"), lacks("transform"), takes_distances],
    large=recipes.every_size,
    cost=4,
)
def partial_fit_sees_all_its_batches(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Each batch bears on the model, and for PCA batches of flat data give the scores of one fit.

    The data is flat so that nothing is lost by keeping only `n_components` axes between batches.
    """
    if len(X) < 4 * subject.smallest.rows:
        raise Undecided("There are too few rows for three batches.")
    batches = np.split(np.arange(len(X)), [len(X) // 4, 3 * len(X) // 4])
    fit = subject.fit(X, y)
    usual = _in_batches(subject, fit, X, batches)
    if position_gap(usual, _in_batches(subject, fit, X, batches)) > fit.rounding:
        raise Undecided(NOT_REPEATABLE)
    ignored = []
    for name, rows in zip(("first", "second", "third"), batches, strict=True):
        altered = X.copy()
        altered[rows] = 2 * X[rows, ::-1]
        if np.array_equal(usual, _in_batches(subject, fit, altered, batches)):
            ignored.append(name)
    if len(ignored) == len(batches):
        raise Undecided("The model does not depend on the data's values.")
    require(f"Batches that have no effect on the model ({', '.join(ignored)})", len(ignored), 0)
    if subject.family == "pca" and isinstance(subject.parameter("n_components"), Integral):
        flat = _reconstruction(X, linear.pca(X, subject.components).scores)
        whole = subject.fit(flat, y)
        scores = _in_batches(subject, whole, flat, batches)
        gap = position_gap(abs(whole.embedding), abs(scores), whole=whole.embedding)  # signs are free
        require("Largest difference from one fit, over the map's extent", gap, whole.allowance)


@law(
    examples.generic,
    set(FAMILIES) - {"smacof", "neighbors"},
    unless=[_has_no_jobs],
    large=recipes.every_size,
    cost=10,
)
def n_jobs_changes_nothing(subject: Subject, X: Array, y: Array | None = None) -> None:
    """One job and two give the same map, and put new rows in the same places."""
    one, two = (subject.fit(X, y, {"n_jobs": jobs}) for jobs in (1, 2))
    require_same_map(subject, one, two, " with n_jobs=2")
    if coincide(one, two):
        require_same_transform(subject, one, two, " with n_jobs=2", one.allowance)
