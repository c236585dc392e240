"""The small examples that Hypothesis draws: a law's keyword arguments, sized to suit the reducer."""

from collections.abc import Callable
from math import pi
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from shadowcheck import strategies
from shadowcheck.laws.recipes import FAR, MOST_NEEDED_ROWS, SPARE_COLUMNS
from shadowcheck.laws.subject import Subject
from shadowcheck.validation import Array

Example = dict[str, Any]
Examples = Callable[[Subject], SearchStrategy[Example]]

SPOILERS: list[Callable[[Array], Array]] = [
    lambda X: np.insert(X, 1, 7, axis=1),  # a constant column
    lambda X: np.insert(X, 1, 0, axis=1),  # a column of zeros
    lambda X: np.vstack([X[:-1], np.zeros(X.shape[1])]),  # a row of zeros
    lambda X: np.column_stack([X, X[:, 0]]),  # a repeated column
    lambda X: X[np.maximum(np.arange(len(X)), len(X) // 3)],  # one row many times
]


def generic(subject: Subject, **bounds: int) -> SearchStrategy[Example]:
    """X in general position, with labels or a second view as y for a reducer that needs them."""
    limits = _bounds(subject) | bounds
    if subject.smallest.companion == "view":
        return strategies.paired_views(**limits).map(lambda views: _example(subject, *views))
    if subject.smallest.companion == "labels":
        classes = subject.components + 1
        clusters = strategies.labelled_clusters(
            min_clusters=classes, max_clusters=classes + 2, min_separation=1, max_separation=5, **limits
        )
        return clusters.map(lambda pair: _example(subject, _uneven(pair[0]), pair[1]))
    if subject.tolerance:
        return _with_leading_axes(subject, **limits)
    return strategies.clouds(**limits).map(lambda X: _example(subject, _uneven(X)))


def awkward(subject: Subject) -> SearchStrategy[Example]:
    """`generic`, and for an unsupervised reducer also lattices, duplicates and ill-conditioned clouds."""
    if subject.smallest.companion:
        return generic(subject)
    kinds: list[Any] = [
        strategies.tied_clouds,
        strategies.clouds_with_duplicates,
        strategies.ill_conditioned_clouds,
    ]
    clouds = [kind(**_bounds(subject)).map(lambda X: _example(subject, X)) for kind in kinds]
    return st.one_of(generic(subject), *clouds)


def spectral(subject: Subject) -> SearchStrategy[Example]:
    """`awkward`, and also clouds whose eigenvalues all tie and clouds with more columns than rows."""
    if subject.tolerance:
        return generic(subject)
    bounds = _bounds(subject)
    rows = bounds["min_rows"]
    tied = strategies.clouds_with_spectrum([1] * bounds["max_dim"], min_rows=rows, max_rows=rows + 8)
    return st.one_of(awkward(subject), tied.map(lambda X: _example(subject, X)), *_wide(subject))


def degenerate(subject: Subject) -> SearchStrategy[Example]:
    """Data on which a formula divides by zero, a matrix loses rank or a graph falls into pieces."""
    spoiled = st.builds(_spoil, generic(subject), st.sampled_from(SPOILERS))
    if subject.smallest.companion == "view":
        return spoiled | generic(subject).map(_with_a_view_of_rank_one)
    if subject.smallest.companion == "labels":
        return spoiled
    pieces = far_clusters(subject).map(lambda example: _example(subject, example["X"]))
    return st.one_of(spoiled, pieces, *_wide(subject))


def far_clusters(subject: Subject) -> SearchStrategy[Example]:
    """Two clusters, each with more rows than the reducer takes neighbours."""
    clusters = strategies.labelled_clusters(
        max_clusters=2, min_separation=FAR / 2, max_separation=FAR, **_bounds(subject)
    )
    return clusters.map(lambda pair: {"X": pair[0], "clusters": pair[1]})


def generic_with(**extras: Callable[[Array], SearchStrategy[Any]]) -> Examples:
    """`generic`, with further inputs drawn to suit X. A large example leaves them to the law's defaults."""

    def extend(example: Example) -> SearchStrategy[Example]:
        drawn = st.fixed_dictionaries({name: make(example["X"]) for name, make in extras.items()})
        return drawn.map(lambda values: example | values)

    return lambda subject: generic(subject).flatmap(extend)


def three_batches(subject: Subject) -> SearchStrategy[Example]:
    """`generic`, with so many rows that a quarter of them can be fitted."""
    rows = 4 * subject.smallest.rows
    return generic(subject, min_rows=rows, max_rows=rows + 20)


def flat_sheets(subject: Subject) -> SearchStrategy[Example]:
    bounds = _bounds(subject)
    if subject.family == "isomap":  # with one row more than its neighbours, the graph is full
        bounds["min_rows"] = bounds["max_rows"] = int(subject.largest("n_neighbors")) + 1
    return strategies.sheets(sheet_dim=subject.components, **bounds).map(lambda sheet: {"X": sheet[0]})


def bent_sheets(subject: Subject) -> SearchStrategy[Example]:
    sheets = strategies.sheets(sheet_dim=min(2, subject.components), max_bend=pi, **_bounds(subject))
    return sheets.map(lambda sheet: {"X": sheet[0]})


def _bounds(subject: Subject) -> dict[str, Any]:
    """Sizes that reach past ten rows a column, where libraries switch to a covariance solver."""
    smallest = subject.smallest
    max_dim = smallest.columns + SPARE_COLUMNS - 1
    max_rows = max(smallest.rows + 20, min(14 * max_dim, MOST_NEEDED_ROWS))
    return {
        "min_rows": smallest.rows,
        "max_rows": max(smallest.rows, min(max_rows, subject.max_rows)),
        "min_dim": smallest.columns,
        "max_dim": max_dim,
    }


def _wide(subject: Subject) -> list[SearchStrategy[Example]]:
    rows = subject.smallest.rows
    clouds = strategies.clouds(min_rows=rows, max_rows=rows, min_dim=rows + 1, max_dim=rows + 8)
    return [clouds.map(lambda X: _example(subject, X))] if subject.takes_wide_data else []


def _with_leading_axes(
    subject: Subject, *, min_dim: int, max_dim: int, **rows: int
) -> SearchStrategy[Example]:
    """No approximate method can promise which of two nearly equal axes it keeps, so the kept ones lead."""

    def clouds(dim: int) -> SearchStrategy[Array]:
        spreads = 1 / np.arange(1, dim + 1)
        spreads[: subject.components] *= 4
        return strategies.clouds_with_spectrum(spreads**2, **rows).map(lambda X: X + np.arange(dim))

    widths = strategies.dimensions(min_dim=min_dim, max_dim=max_dim)
    return widths.flatmap(clouds).map(lambda X: _example(subject, X))


def _with_a_view_of_rank_one(example: Example) -> Example:
    return example | {"y": np.outer(example["X"][:, 0], np.arange(1, example["y"].shape[1] + 1))}


def _spoil(example: Example, spoiler: Callable[[Array], Array]) -> Example:
    return example | {"X": spoiler(example["X"])}


def _uneven(X: Array) -> Array:
    """Columns that differ in spread and in mean, as real ones do."""
    columns = X.shape[1]
    return X * np.geomspace(3, 1, columns) + np.arange(columns)


def _example(subject: Subject, X: Array, y: Array | None = None) -> Example:
    return {"X": abs(X) if subject.smallest.non_negative else X} | ({} if y is None else {"y": y})
