"""Laws of a model's later life. Each applies only where the reducer has the method or the parameter."""

import pickle
from dataclasses import replace
from numbers import Integral

import numpy as np
from hypothesis.strategies import SearchStrategy

from shadowcheck import linear
from shadowcheck.laws import building, cases
from shadowcheck.laws.blame import blaming_reducer
from shadowcheck.laws.comparing import between_rows, coincide, require_same_map, require_same_transform
from shadowcheck.laws.excuses import lacks, no_transform, takes_distances, unrepeatable
from shadowcheck.laws.families import FAMILIES
from shadowcheck.laws.gaps import position_gap
from shadowcheck.laws.graphs import skip_graph_in_pieces
from shadowcheck.laws.law import law
from shadowcheck.laws.outcomes import Undecided, Violation, may_refuse, require
from shadowcheck.laws.subject import Fit, Subject, read_output
from shadowcheck.validation import Array

BATCH_NAMES = ("first", "second", "third")


def _is_a_function(subject: Subject) -> str | None:
    return None if subject.estimators else "The reducer is a function, and has no model."


def _remembers_on_purpose(subject: Subject) -> str | None:
    if any(subject.values("warm_start")):
        return "warm_start=True makes a fit go on from the last one."
    parts = building.estimators_in(subject.build())
    seeds = [getattr(part, name, None) for part in parts for name in building.SEEDS]
    if any(isinstance(seed, np.random.Generator | np.random.RandomState) for seed in seeds):
        return "The seed is a generator, which moves on with each fit."
    return None


def _cannot_be_named(subject: Subject) -> str | None:
    """A local class, or a lambda among the arguments, is the test's doing and not the reducer's."""
    for part in subject.estimators:
        arguments = building.stored_arguments(part).values()
        try:
            pickle.dumps([type(part), *filter(callable, arguments)])
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            return f"Pickle cannot name the reducer's class or one of its arguments. {error}"
    return None


def _has_no_jobs(subject: Subject) -> str | None:
    return None if subject.values("n_jobs") else "The reducer has no n_jobs parameter."


def _three_batches(subject: Subject) -> SearchStrategy[cases.Case]:
    rows = 4 * subject.domain.min_rows
    return cases.generic(subject, min_rows=rows, max_rows=rows + 20)


def _inverse(fit: Fit, Y: Array) -> Array:
    with may_refuse(), blaming_reducer():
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
    model = subject.build()
    for rows in batches:
        with may_refuse():
            subject.call(model.partial_fit, X[rows], None if fit.y is None else fit.y[rows])
    return subject.transform(replace(fit, model=model), fit.X, fit.y)


@law(cases.generic, unless=[_is_a_function, _remembers_on_purpose, unrepeatable], large=cases.medium, share=4)
def second_fit_equals_a_fresh_one(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A model that was fitted to other data before, of the same shape or not, gives the same map."""
    fresh = subject.fit(X, y)
    same_shape = (2 * X[::-1, ::-1] + 1, None if y is None else y[::-1])
    for earlier in (same_shape, subject.domain.example()):
        skip_graph_in_pieces(subject, earlier[0])
        used = subject.fit(*earlier)
        if subject.transforms:  # which may fill a cache
            subject.transform(used, *earlier)
        again = subject.fit(X, y, model=used.model)
        if subject.family == "neighbors":
            require_same_map(subject, fresh, again, " in a second fit")
            continue
        gap = position_gap(fresh.embedding, again.embedding, whole=fresh.embedding)
        require("Largest move in a second fit, over the map's extent", gap, fresh.rounding)
        require_same_transform(subject, fresh, again, " after a second fit", fresh.rounding)


@law(cases.generic, unless=[_is_a_function, _cannot_be_named], large=cases.medium, share=4)
def pickling_changes_nothing(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A fitted model can be pickled, and its restored copy puts new rows in the same places."""
    fit = subject.fit(X, y)
    with blaming_reducer():
        restored = replace(fit, model=pickle.loads(pickle.dumps(fit.model)))
    require_same_transform(subject, fit, restored, " after pickling", fit.rounding)


@law(
    cases.generic,
    set(FAMILIES) - {"neighbors"},
    unless=[lacks("inverse_transform"), no_transform, takes_distances],
    large=cases.medium,
    share=2,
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
    gap = position_gap(Y, returned, whole=Y)
    require("Largest move in a round trip, over the map's extent", gap, fit.allowance)
    if subject.family in ("pca", "svd"):
        best = _reconstruction(X, Y, intercept=subject.family == "pca")
        gap = position_gap(best, points, whole=X)
        require("Largest error in a reconstruction, over the data's extent", gap, fit.allowance)


@law(
    _three_batches,
    unless=[lacks("partial_fit"), no_transform, takes_distances, unrepeatable],
    large=cases.medium,
    share=4,
)
def partial_fit_sees_all_its_batches(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Each batch bears on the model, and for PCA batches of flat data give the scores of one fit.

    The data is flat so that nothing is lost by keeping only `n_components` axes between batches.
    """
    if len(X) < 4 * subject.domain.min_rows:
        raise Undecided("There are too few rows for three batches.")
    batches = np.split(np.arange(len(X)), [len(X) // 4, 3 * len(X) // 4])
    fit = subject.fit(X, y)
    usual, effects = _in_batches(subject, fit, X, batches), {}
    for name, rows in zip(BATCH_NAMES, batches, strict=True):
        altered = X.copy()
        altered[rows] = 2 * X[rows, ::-1]
        effects[name] = position_gap(usual, _in_batches(subject, fit, altered, batches), whole=usual)
    ignored = [name for name, effect in effects.items() if effect == 0]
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
    cases.generic,
    set(FAMILIES) - {"smacof", "neighbors"},
    unless=[_has_no_jobs, unrepeatable],
    large=cases.medium,
    share=10,
)
def n_jobs_changes_nothing(subject: Subject, X: Array, y: Array | None = None) -> None:
    """One job and two give the same map, and put new rows in the same places."""
    one, two = (subject.fit(X, y, model=subject.build({"n_jobs": jobs})) for jobs in (1, 2))
    require_same_map(subject, one, two, " with n_jobs=2")
    if coincide(one, two):
        require_same_transform(subject, one, two, " with n_jobs=2", one.allowance)
