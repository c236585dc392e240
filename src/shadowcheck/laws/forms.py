"""Laws of the input's form: the same numbers give the same map, however they are stored."""

from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from shadowcheck.laws import building, cases
from shadowcheck.laws.comparing import Loan, coincide, require_same_map, require_same_places
from shadowcheck.laws.declaration import METRICS
from shadowcheck.laws.excuses import may_overwrite, takes_distances, unrepeatable
from shadowcheck.laws.families import DETERMINISTIC
from shadowcheck.laws.graphs import skip_graph_in_pieces
from shadowcheck.laws.law import law
from shadowcheck.laws.outcomes import Undecided, Violation, may_refuse, require
from shadowcheck.laws.subject import Form, Subject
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


def _frame(X: Array, index: Any = None) -> Any:
    import pandas as pd

    # Not in alphabetical order, in case something sorts them.
    names = [f"x{number}" for number in range(X.shape[1], 0, -1)]
    return pd.DataFrame(X, index=index, columns=names, copy=True)


def _same_in_every_form(
    subject: Subject, X: Array, y: Array | None, forms: Mapping[str, Form], *, same_sums: bool = True
) -> None:
    """Require that fitting and `transform` treat each form of X as they treat a plain float64 array."""
    skip_graph_in_pieces(subject, X)  # rounded or thinned, it has another graph than the example's
    try:
        base = subject.fit(X, y)
    except Violation as violation:  # not the fault of a form, and so left to the other laws
        raise Undecided(f"On a plain array: {violation}") from None
    rows, targets = X[1:], None if y is None else y[1:]
    for name, form in forms.items():
        try:
            other = subject.fit(X, y, form=form)
            placed = subject.transform(other, rows, targets, form=form) if subject.transforms else None
        except Violation as violation:
            raise type(violation)(f"Given {name}: {violation}") from None
        require_same_map(subject, base, other, f" with {name}", same_sums=same_sums)
        if placed is None or subject.family == "neighbors":
            continue
        # Where an axis flipped, only the model's own placing of plain rows compares, if it takes them.
        expected = partial(subject.transform, base if coincide(base, other) else other, rows, targets)
        try:
            expected()
        except Violation:
            continue
        require_same_places(other, expected, placed, f" in transform with {name}", other.allowance)


def _rejection(subject: Subject, **options: Any) -> Violation | None:
    """What goes wrong when the smallest example is given in a form that a reducer need not accept."""
    X, y = subject.domain.example()
    try:
        fit = subject.fit(X, y, **options)
        if subject.transforms:
            subject.transform(fit, X, y, form=options.get("form", np.copy))
    except Violation as violation:
        return violation if violation.__cause__ else None  # a bad output is no rejection
    return None


def _rejects_frames(subject: Subject) -> str | None:
    rejection = _rejection(subject, form=_frame)
    return f"A DataFrame is not accepted. {rejection}" if rejection else None


def _sparse_forms(subject: Subject) -> dict[str, Form]:
    if building.tag(subject.reducer, "input_tags.sparse"):
        return dict(SPARSE_FORMS)
    return {name: form for name, form in SPARSE_FORMS.items() if not _rejection(subject, form=form)}


def _rejects_sparse(subject: Subject) -> str | None:
    if _sparse_forms(subject):
        return None
    return f"Sparse input is not accepted. {_rejection(subject, form=sparse.csr_array)}"


def _metric_parameter(subject: Subject) -> str | None:
    """The name of the parameter that says, for now, that distances are Euclidean."""
    euclidean = ["euclidean", "l2", *(["minkowski"] if subject.parameter("p") in (2, None) else [])]
    return next((name for name in METRICS if str(subject.parameter(name)) in euclidean), None)


def _rejects_distances(subject: Subject) -> str | None:
    name = _metric_parameter(subject)
    if name is None or len(subject.estimators) > 1:
        return "The reducer has no Euclidean metric parameter of its own to set to 'precomputed'."
    try:
        rejection = _rejection(subject, model=subject.build({name: "precomputed"}), precomputed=True)
    except Violation as violation:
        rejection = violation
    return f"{name}='precomputed' is not accepted. {rejection}" if rejection else None


@law(cases.generic, unless=[takes_distances, unrepeatable], large=cases.medium, share=4)
def integers_agree_with_floats(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Whole numbers from 0 to 255 give the same map as uint8, as int64 and as floats."""
    # A bandwidth suits only the data's own scale.
    stretch = min(1, 255 / np.ptp(X)) if subject.family == "kernel" else 255 / np.ptp(X)
    whole = 255 - np.round(stretch * (X.max() - X))
    forms = {"uint8": lambda X: X.astype(np.uint8), "int64": lambda X: X.astype(np.int64)}
    with may_refuse():
        _same_in_every_form(subject, whole, y, forms)


@law(cases.generic, unless=[unrepeatable], large=cases.medium, share=4)
def memory_layout_changes_nothing(subject: Subject, X: Array, y: Array | None = None) -> None:
    """Column-major, strided and read-only arrays give the same map."""
    forms: dict[str, Form] = {"a column-major array": lambda X: X.copy("F"), "a strided view": _strided}
    if not may_overwrite(subject):
        forms["a read-only array"] = _read_only
    with may_refuse():
        _same_in_every_form(subject, X, y, forms)


@law(cases.generic, unless=[_rejects_frames, unrepeatable], large=cases.medium, share=4)
def dataframe_agrees_with_array(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A DataFrame gives the map of its values, row for row, whatever its index."""
    _same_in_every_form(subject, X, y, {"a DataFrame": lambda X: _frame(X, np.arange(len(X))[::-1])})


@law(
    cases.generic,
    DETERMINISTIC | {"neighbors"},
    unless=[takes_distances, _rejects_sparse],
    large=cases.medium,
    share=4,
)
def sparse_agrees_with_dense(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A sparse matrix gives the same map as its dense form."""
    # One zero a row: more would tie some distances, and a neighbour graph may break ties either way.
    with_zeros = X * (np.arange(len(X))[:, None] % X.shape[1] != np.arange(X.shape[1]))
    with may_refuse():
        _same_in_every_form(subject, with_zeros, y, _sparse_forms(subject), same_sums=False)


@law(
    cases.generic,
    DETERMINISTIC | {"smacof", "neighbors"},
    unless=[_rejects_distances, unrepeatable],
    large=cases.medium,
    share=4,
)
def precomputed_distances_give_the_same_map(subject: Subject, X: Array, y: Array | None = None) -> None:
    """With `metric="precomputed"`, the points' distances give the points' map, and are left unchanged."""
    name = _metric_parameter(subject)
    if name is None:
        raise Undecided
    loan = Loan()
    model = subject.build({name: "precomputed"})
    other = subject.fit(X, y, model=model, form=loan, precomputed=True)
    require_same_map(subject, subject.fit(X, y), other, " with precomputed distances")
    if not may_overwrite(subject):
        require("Distances overwritten", loan.overwritten(), 0)
