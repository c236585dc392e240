"""Laws for deterministic, distance-based reducers: what must make no difference.

Maps are compared by their distances, so sign, rotation and shift are free. LDA and CCA fix only a
subspace, so for them any invertible map is free.
"""

from typing import Any

import numpy as np
from hypothesis import strategies as st
from scipy.sparse import csr_array

from shadowcheck import strategies
from shadowcheck.laws import cases
from shadowcheck.laws.gaps import column_space, distance_gap, position_gap
from shadowcheck.laws.law import law
from shadowcheck.laws.outcomes import Undecided, Violation, require
from shadowcheck.laws.subject import Subject
from shadowcheck.validation import Array

DETERMINISTIC = {"distance", "kernel", "graph", "svd", "pca", "lda", "cca", "mds", "isomap"}
NUDGES = 8
MARGIN = 10  # times the largest effect of a nudge
MEANINGLESS = 0.25  # an allowance this wide would let a wrong map pass


def _same_map(
    subject: Subject,
    X: Array,
    y: Array | None,
    changed: Any,
    *,
    order: Any = slice(None),
    reach: float = 0,
    rescale: bool = False,
) -> None:
    """Require that fitting `changed`, whose rows are X's in `order`, gives the map that X gives.

    How much rounding may move the map depends on the reducer's conditioning here, so that is measured:
    X is nudged by the rounding of numbers as large as `reach`, and fitted again under other seeds.
    """
    base = subject.fit(X, y)
    other = subject.fit(changed, None if y is None else y[order])

    def gap(first: Array, second: Array) -> float:
        if subject.family in ("lda", "cca"):
            first, second = column_space(first), column_space(second)
        return distance_gap(first, second, rescale=rescale)

    epsilon = max(base.epsilon, other.epsilon, float(np.finfo(changed.dtype).eps))
    observed, slack = gap(base.embedding[order], other.embedding), subject.slack(epsilon)
    allowed, rounding = slack, 2 * epsilon * max(abs(X).max(), reach)
    for seed in range(1, NUDGES + 1):
        if not observed <= allowed:
            nudged = subject.fit(X + np.random.default_rng(seed).normal(0, rounding, X.shape), y, seed=seed)
            allowed = max(allowed, slack + MARGIN * gap(base.embedding, nudged.embedding))
    require("Largest change in a distance, over the largest distance", observed, allowed)
    if allowed > MEANINGLESS:
        raise Undecided


def _offsets(*lengths: float) -> Any:
    # A ladder rather than a range, or shrinking would end at an offset that only just fails.
    return lambda X: st.one_of([strategies.offsets(X.shape[1], min_offset=n, max_offset=n) for n in lengths])


def _orders(X: Array) -> st.SearchStrategy[Array]:
    keys = strategies.clouds(min_rows=len(X), max_rows=len(X), max_dim=1)
    return keys.map(lambda column: column.ravel().argsort())


def _with_zeros(X: Array) -> st.SearchStrategy[Array]:
    # One zero a row: more would tie some distances, and a neighbour graph may break ties either way.
    return st.just(X * (np.arange(len(X))[:, None] % X.shape[1] != np.arange(X.shape[1])))


def _refuses_sparse(subject: Subject) -> str | None:
    X, y = subject.trial_data(subject.domain)
    try:
        subject.fit(csr_array(X), y)
    except Violation as violation:
        return f"Sparse input is not accepted. {violation}"
    return None


@law(cases.generic_with(order=_orders), DETERMINISTIC)
def row_order_changes_nothing(subject: Subject, X: Array, order: Array, y: Array | None = None) -> None:
    """Shuffling the rows gives the same map, shuffled."""
    _same_map(subject, X, y, X[order], order=order)


@law(cases.generic_with(offset=_offsets(1, 1e3, 1e8)), DETERMINISTIC - {"svd"})
def shift_changes_nothing(subject: Subject, X: Array, offset: Array, y: Array | None = None) -> None:
    """Adding one vector to every row, even one of length 1e8, gives the same map."""
    # Shifting there and back leaves both fits with the same rounded points.
    _same_map(subject, (X + offset) - offset, y, X + offset, reach=abs(offset).max())


@law(cases.generic_with(rotation=lambda X: strategies.rotations(X.shape[1])), DETERMINISTIC)
def rotation_changes_nothing(subject: Subject, X: Array, rotation: Array, y: Array | None = None) -> None:
    """Rotating the data gives the same map."""
    _same_map(subject, X, y, X @ rotation.T)


@law(cases.generic_with(factor=lambda _: st.sampled_from([3.0, 1e-6, 1e6])), DETERMINISTIC - {"kernel"})
def scale_changes_only_the_size(subject: Subject, X: Array, factor: float, y: Array | None = None) -> None:
    """Changing the unit of the data, by up to a million, gives the same map up to its size."""
    _same_map(subject, X, y, X * factor, rescale=True)


@law(cases.generic_with(value=lambda _: st.sampled_from([0.0, 7.0])), DETERMINISTIC - {"svd"})
def constant_column_changes_nothing(subject: Subject, X: Array, value: float, y: Array | None = None) -> None:
    """Adding a column that never varies gives the same map."""
    _same_map(subject, X, y, np.insert(X, 1, value, axis=1))


@law(cases.generic, DETERMINISTIC - {"graph"})
def duplicates_land_together(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A repeated row lands on its twin.

    Not so in a graph method, where a third point may have room for only one twin among its neighbours.
    """
    rows = np.r_[: len(X), :2]
    fit = subject.fit(X[rows], None if y is None else y[rows])
    gap = position_gap(fit.embedding[:2], fit.embedding[-2:], whole=fit.embedding)
    require("Gap between twins, over the map's extent", gap, subject.slack(fit.epsilon))


@law(cases.generic_with(offset=_offsets(1, 1e4)), DETERMINISTIC)
def float32_agrees_with_float64(subject: Subject, X: Array, offset: Array, y: Array | None = None) -> None:
    """The same numbers give the same map in single and in double precision, even 1e4 from the origin."""
    single = (X + offset).astype(np.float32)
    _same_map(subject, single.astype(np.float64), y, single)


@law(cases.generic_with(X=_with_zeros), DETERMINISTIC, unless=_refuses_sparse)
def sparse_agrees_with_dense(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A sparse matrix gives the same map as its dense form."""
    _same_map(subject, X, y, csr_array(X))
