"""Laws of the input's type: the same numbers give the same map, however they are stored."""

from collections.abc import Mapping
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from shadowcheck.laws import estimators, examples
from shadowcheck.laws.comparisons import (
    Loan,
    coincide,
    require_same_map,
    require_same_places,
    skip_graph_in_pieces,
)
from shadowcheck.laws.families import DETERMINISTIC
from shadowcheck.laws.law import law, takes_distances
from shadowcheck.laws.subject import METRICS, Form, Subject
from shadowcheck.laws.violations import Undecided, Unsupported, Violation, may_refuse, require, trying
from shadowcheck.validation import Array

SPARSE_FORMS = {
    "a CSR array": sparse.csr_array,
    "a CSR matrix": sparse.csr_matrix,
    "a CSC matrix": sparse.csc_matrix,
}


def _strided(X: Array) -> Array:
    return np.repeat(np.repeat(X, 2, axis=0), 2, axis=1)[::2, ::2]


def _read_only(X: Array) -> Array:
    copy = X.copy()
    copy.flags.writeable = False
    return copy


def _frame(X: Array) -> Any:
    """Neither the index nor the columns are in order, in case something sorts them."""
    import pandas as pd

    names = [f"x{number}" for number in range(X.shape[1], 0, -1)]
    return pd.DataFrame(X, index=np.arange(len(X))[::-1], columns=names, copy=True)


def _same_in_every_form(
    subject: Subject,
    X: Array,
    y: Array | None,
    forms: Mapping[str, Form],
    *,
    optional: bool = False,
    same_sums: bool = True,
) -> None:
    """Require that fitting and `transform` treat each form of X as they treat a plain float64 array.

    The reducer may reject forms that are `optional`, and is judged on the rest.
    """
    skip_graph_in_pieces(subject, X)  # rounded or thinned, it has another graph than the example's
    try:
        base = subject.fit(X, y)
    except Violation as violation:  # not the fault of a form, and so left to the other laws
        raise Undecided(f"On a plain array: {violation}") from None
    rows, targets = X[1:], None if y is None else y[1:]
    rejections = []
    for name, form in forms.items():
        placed = None
        try:
            with trying(name, optional=optional):
                other = subject.fit(X, y, form=form)
                with suppress(Unsupported):
                    placed = subject.transform(other, rows, targets, form=form)
        except Unsupported as rejection:
            rejections.append(rejection)
            continue
        require_same_map(subject, base, other, f" with {name}", same_sums=same_sums)
        if placed is None or subject.family == "neighbors":
            continue
        # Where an axis flipped, only the model's own placing of plain rows compares, if it takes them.
        place_plain = partial(subject.transform, base if coincide(base, other) else other, rows, targets)
        try:
            expected = place_plain()
        except Violation:
            continue
        change = f" in transform with {name}"
        require_same_places(other, expected, placed, change, other.allowance, again=place_plain)
    if len(rejections) == len(forms):
        raise rejections[0]


def _metric_parameter(subject: Subject) -> str:
    """The name of the parameter that says, for now, that distances are Euclidean."""
    euclidean = ["euclidean", "l2"]
    if subject.parameter("p") in (2, None):
        euclidean.append("minkowski")
    names = [name for name in METRICS if str(subject.parameter(name)) in euclidean]
    if not names or len(subject.estimators) > 1:
        raise Unsupported("The reducer has no Euclidean metric parameter of its own to set to 'precomputed'.")
    return names[0]


@law(examples.generic, unless=[takes_distances], cost=4)
def integers_agree_with_floats(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Whole numbers from 0 to 255 give the same map as uint8, as int64 and as floats."""
    # A bandwidth suits only the data's own scale.
    stretch = min(1, 255 / np.ptp(X)) if subject.family == "kernel" else 255 / np.ptp(X)
    whole = 255 - np.round(stretch * (X.max() - X))
    forms = {"uint8": lambda X: X.astype(np.uint8), "int64": lambda X: X.astype(np.int64)}
    with may_refuse():
        _same_in_every_form(subject, whole, y, forms)


@law(examples.generic, cost=4)
def memory_layout_changes_nothing(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Column-major, strided and read-only arrays give the same map."""
    forms: dict[str, Form] = {"a column-major array": lambda X: X.copy("F"), "a strided view": _strided}
    if not subject.may_overwrite:
        forms["a read-only array"] = _read_only
    with may_refuse():
        _same_in_every_form(subject, X, y, forms)


@law(examples.generic, cost=4)
def dataframe_agrees_with_array(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A DataFrame gives the map of its values, row for row, whatever its index."""
    _same_in_every_form(subject, X, y, {"a DataFrame": _frame}, optional=True)


@law(examples.generic, DETERMINISTIC | {"neighbors"}, unless=[takes_distances], cost=4)
def sparse_agrees_with_dense(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A sparse matrix gives the same map as its dense form."""
    # One zero a row: more would tie some distances, and a neighbour graph may break ties either way.
    rows, thinned = np.arange(len(X)), X.copy()
    thinned[rows, rows % X.shape[1]] = 0
    declared = estimators.tag(subject.reducer, "input_tags.sparse")
    with may_refuse() if declared else nullcontext():
        _same_in_every_form(subject, thinned, y, SPARSE_FORMS, optional=not declared, same_sums=False)


@law(examples.generic, DETERMINISTIC | {"smacof", "neighbors"}, cost=4)
def precomputed_distances_give_the_same_map(subject: Subject, X: Array, y: Array | None = None) -> None:
    """With `metric="precomputed"`, the points' distances give the points' map, and are left unchanged."""
    changes, loan = {_metric_parameter(subject): "precomputed"}, Loan()
    with trying("a matrix of distances", optional=True):
        other = subject.fit(X, y, changes, form=loan)
    require_same_map(subject, subject.fit(X, y), other, " with precomputed distances")
    if not subject.may_overwrite:
        require("Distances overwritten", loan.overwritten(), 0)
