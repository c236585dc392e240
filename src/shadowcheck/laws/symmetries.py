"""Laws for deterministic, distance-based reducers: what must make no difference."""

from typing import Any

import numpy as np
from hypothesis import strategies as st

from shadowcheck import strategies
from shadowcheck.geometry import random_rotation
from shadowcheck.laws import examples, recipes
from shadowcheck.laws.comparisons import position_gap, require_same_map
from shadowcheck.laws.families import DETERMINISTIC
from shadowcheck.laws.law import law
from shadowcheck.laws.subject import Subject
from shadowcheck.laws.violations import require
from shadowcheck.validation import Array


def _same_map(
    subject: Subject, X: Array, y: Array | None, changed: Array, order: Any = slice(None), **options: Any
) -> None:
    """Require that fitting `changed`, whose rows are X's in `order`, gives the map that X gives."""
    base, other = subject.fit(X, y), subject.fit(changed, None if y is None else y[order])
    require_same_map(subject, base, other, order=order, **options)


def _offsets(*lengths: float) -> Any:
    # A ladder rather than a range, or shrinking would end at an offset that only just fails.
    return lambda X: st.one_of([strategies.offsets(X.shape[1], min_offset=n, max_offset=n) for n in lengths])


def _orders(X: Array) -> st.SearchStrategy[Array]:
    keys = strategies.clouds(min_rows=len(X), max_rows=len(X), max_dim=1)
    return keys.map(lambda column: column.ravel().argsort())


@law(examples.generic_with(order=_orders), DETERMINISTIC, large=recipes.every_size)
def row_order_changes_nothing(
    subject: Subject, X: Array, order: Array | None = None, y: Array | None = None
) -> None:
    """Shuffling the rows gives the same map, shuffled."""
    order = np.random.default_rng(0).permutation(len(X)) if order is None else order
    _same_map(subject, X, y, X[order], order)


@law(examples.generic_with(offset=_offsets(1, 1e3, 1e8)), DETERMINISTIC - {"svd"})
def shift_changes_nothing(subject: Subject, X: Array, offset: Any = 100, y: Array | None = None) -> None:
    """Adding one vector to every row, even one of length 1e8, gives the same map."""
    # Shifting there and back leaves both fits with the same rounded points.
    _same_map(subject, (X + offset) - offset, y, X + offset, reach=np.abs(offset).max())


@law(examples.generic_with(rotation=lambda X: strategies.rotations(X.shape[1])), DETERMINISTIC)
def rotation_changes_nothing(
    subject: Subject, X: Array, rotation: Array | None = None, y: Array | None = None
) -> None:
    """Rotating the data gives the same map."""
    rotation = random_rotation(X.shape[1], rng=np.random.default_rng(0)) if rotation is None else rotation
    _same_map(subject, X, y, X @ rotation.T)


@law(examples.generic_with(factor=lambda _: st.sampled_from([3.0, 1e-6, 1e6])), DETERMINISTIC - {"kernel"})
def scale_changes_only_the_size(
    subject: Subject, X: Array, factor: float = 1e6, y: Array | None = None
) -> None:
    """Changing the unit of the data, by up to a million, gives the same map up to its size."""
    _same_map(subject, X, y, X * factor, rescale=True)


@law(examples.generic_with(value=lambda _: st.sampled_from([0.0, 7.0])), DETERMINISTIC - {"svd"}, large=None)
def constant_column_changes_nothing(subject: Subject, X: Array, value: float, y: Array | None = None) -> None:
    """Adding a column that never varies gives the same map."""
    _same_map(subject, X, y, np.insert(X, 1, value, axis=1))


@law(examples.generic, DETERMINISTIC - {"graph"})
def duplicates_land_together(subject: Subject, X: Array, y: Array | None = None) -> None:
    """A repeated row lands on its twin.

    Not so in a graph method, where a third point may have room for only one twin among its neighbours.
    """
    rows = np.r_[: len(X), :2]
    fit = subject.fit(X[rows], None if y is None else y[rows])
    gap = position_gap(fit.embedding[:2], fit.embedding[-2:], whole=fit.embedding)
    require("Gap between twins, over the map's extent", gap, fit.allowance)


@law(examples.generic_with(offset=_offsets(1, 1e4)), DETERMINISTIC)
def float32_agrees_with_float64(subject: Subject, X: Array, offset: Any = 1, y: Array | None = None) -> None:
    """The same numbers give the same map in single and in double precision, even 1e4 from the origin."""
    single = (X + offset).astype(np.float32)
    _same_map(subject, single.astype(np.float64), y, single)
