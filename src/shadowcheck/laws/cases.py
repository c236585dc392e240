"""A law's inputs, as dicts of its keyword arguments that are sized to suit the reducer."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from shadowcheck import strategies
from shadowcheck.laws.domain import MOST_NEEDED_ROWS, SPARE_COLUMNS
from shadowcheck.laws.recipes import Recipe
from shadowcheck.laws.subject import Subject
from shadowcheck.validation import Array

Case = dict[str, Any]
Cases = Callable[[Subject], SearchStrategy[Case]]
LargeCases = Callable[[Subject], list[Recipe]]

# Past 500 rows or columns, and under ten rows a column, scikit-learn's PCA turns to its randomised solver.
MEDIUM, WIDE = (601, 120), (211, 601)
ROUND = (2000, 2048)  # the last chunk is full, for most sizes of chunk
TALL_COLUMNS = 100
CROWDED_ROWS = 1001


def sizes(subject: Subject) -> dict[str, Any]:
    """Bounds that reach past ten rows a column, where libraries switch to a covariance solver."""
    domain = subject.domain
    max_dim = domain.min_columns + SPARE_COLUMNS - 1
    max_rows = max(domain.min_rows + 20, min(14 * max_dim, MOST_NEEDED_ROWS))
    return {
        "min_rows": domain.min_rows,
        "max_rows": max(domain.min_rows, min(max_rows, subject.max_rows)),
        "min_dim": domain.min_columns,
        "max_dim": max_dim,
    }


def generic(subject: Subject, **bounds: int) -> SearchStrategy[Case]:
    """X in general position, with labels or a second view as y for a reducer that needs them."""
    limits = sizes(subject) | bounds
    if subject.domain.target == "view":
        return strategies.paired_views(**limits).map(lambda views: _case(subject, *views))
    if subject.domain.target == "labels":
        classes = subject.components + 1
        clusters = strategies.labelled_clusters(
            min_clusters=classes, max_clusters=classes + 2, min_separation=1, max_separation=5, **limits
        )
        return clusters.map(lambda pair: _case(subject, _uneven(pair[0]), pair[1]))
    if subject.tolerance:
        return _with_leading_axes(subject, **limits)
    return strategies.clouds(**limits).map(lambda X: _case(subject, _uneven(X)))


def awkward(subject: Subject) -> SearchStrategy[Case]:
    """`generic`, and for an unsupervised reducer also lattices, duplicates and ill-conditioned clouds."""
    if subject.domain.target:
        return generic(subject)
    kinds = [strategies.tied_clouds, strategies.clouds_with_duplicates, strategies.ill_conditioned_clouds]
    return st.one_of(generic(subject), *(_unsupervised(subject, kind) for kind in kinds))


def spectral(subject: Subject) -> SearchStrategy[Case]:
    """`awkward`, and also clouds whose eigenvalues all tie and clouds with more columns than rows."""
    if subject.tolerance:
        return generic(subject)
    bounds = sizes(subject)
    rows = bounds["min_rows"]
    tied = strategies.clouds_with_spectrum([1] * bounds["max_dim"], min_rows=rows, max_rows=rows + 8)
    return st.one_of(awkward(subject), tied.map(lambda X: _case(subject, X)), *_wide(subject))


def degenerate(subject: Subject) -> SearchStrategy[Case]:
    """Data on which a formula divides by zero, a matrix loses rank or a graph falls into pieces."""
    spoilers = [_constant_column, _zero_column, _zero_row, _repeated_column, _one_row_many_times]
    spoiled = st.builds(
        lambda case, spoil: case | {"X": spoil(case["X"])}, generic(subject), st.sampled_from(spoilers)
    )
    if subject.domain.target == "view":
        return spoiled | generic(subject).map(_with_a_view_of_rank_one)
    if subject.domain.target == "labels":
        return spoiled
    pieces = far_clusters(subject).map(lambda case: _case(subject, case["X"]))
    return st.one_of(spoiled, pieces, *_wide(subject))


def far_clusters(subject: Subject) -> SearchStrategy[Case]:
    """Two clusters, each with more rows than the reducer takes neighbours."""
    bounds = {"min_separation": 50, "max_separation": 100} | sizes(subject)
    clusters = strategies.labelled_clusters(max_clusters=2, **bounds)
    return clusters.map(lambda pair: {"X": pair[0], "clusters": pair[1]})


def generic_with(**extras: Callable[[Array], SearchStrategy[Any]]) -> Cases:
    """`generic`, with further inputs drawn to suit X. A large example leaves them to the law's defaults."""

    def extend(case: Case) -> SearchStrategy[Case]:
        drawn = st.fixed_dictionaries({name: make(case["X"]) for name, make in extras.items()})
        return drawn.map(lambda values: case | values)

    return lambda subject: generic(subject).flatmap(extend)


def medium(subject: Subject) -> list[Recipe]:
    """One example at which a library changes its solver. A neighbour embedding pays by the row."""
    return _recipes(subject, [WIDE if subject.family == "neighbors" else MEDIUM])


def every_size(subject: Subject) -> list[Recipe]:
    """A medium and a wide example, and tall ones that do and do not fill their last chunk."""
    tall = [] if subject.family == "neighbors" else [rows for rows in ROUND if rows <= subject.max_rows]
    if subject.max_rows - 1 > MEDIUM[0]:
        tall.append(subject.max_rows - 1)  # 4,999 is prime
    return _recipes(subject, [MEDIUM, WIDE, *((rows, TALL_COLUMNS) for rows in tall)])


def crowded(subject: Subject) -> list[Recipe]:
    """Many rows in few columns, so that a row's neighbours are a small part of the map."""
    return _recipes(subject, [(CROWDED_ROWS, subject.domain.min_columns)])


def large_clusters(subject: Subject) -> list[Recipe]:
    return [replace(recipe, companion="clusters") for recipe in every_size(subject)]


def least_sizes(subject: Subject, recipe: Recipe) -> dict[str, int]:
    """How far a failing recipe may shrink, columns first. It stays as narrow as the reducer needs."""
    rows = 0 if _may_be_wide(subject) else 2 * recipe.columns
    return {"columns": subject.domain.min_columns, "rows": max(rows, subject.domain.min_rows)}


def _recipes(subject: Subject, shapes: list[tuple[int, int]]) -> list[Recipe]:
    domain, recipes = subject.domain, []
    for wanted_rows, wanted_columns in shapes:
        rows = min(wanted_rows, subject.max_rows)
        columns = min(wanted_columns, 2 * subject.max_rows if _may_be_wide(subject) else rows // 4)
        if rows >= domain.min_rows:
            recipes.append(domain.recipe(rows, max(columns, domain.min_columns)))
    return list(dict.fromkeys(recipes))


def _may_be_wide(subject: Subject) -> bool:
    """With more columns than rows any labels fit perfectly, and a rule such as "mle" has no answer."""
    return not subject.domain.target and not isinstance(subject.parameter("n_components"), str)


def _wide(subject: Subject) -> list[SearchStrategy[Case]]:
    rows = subject.domain.min_rows
    clouds = strategies.clouds(min_rows=rows, max_rows=rows, min_dim=rows + 1, max_dim=rows + 8)
    return [clouds.map(lambda X: _case(subject, X))] if _may_be_wide(subject) else []


def _with_leading_axes(subject: Subject, *, min_dim: int, max_dim: int, **rows: int) -> SearchStrategy[Case]:
    """No approximate method can promise which of two nearly equal axes it keeps, so the kept ones lead."""

    def clouds(dim: int) -> SearchStrategy[Array]:
        spreads = 1 / np.arange(1, dim + 1)
        spreads[: subject.components] *= 4
        return strategies.clouds_with_spectrum(spreads**2, **rows).map(lambda X: X + np.arange(dim))

    widths = strategies.dimensions(min_dim=min_dim, max_dim=max_dim)
    return widths.flatmap(clouds).map(lambda X: _case(subject, X))


def _unsupervised(subject: Subject, kind: Callable[..., SearchStrategy[Array]]) -> SearchStrategy[Case]:
    return kind(**sizes(subject)).map(lambda X: _case(subject, X))


def _with_a_view_of_rank_one(case: Case) -> Case:
    return case | {"y": np.outer(case["X"][:, 0], np.arange(1, case["y"].shape[1] + 1))}


def _constant_column(X: Array) -> Array:
    return np.insert(X, 1, 7, axis=1)


def _zero_column(X: Array) -> Array:
    return np.insert(X, 1, 0, axis=1)


def _zero_row(X: Array) -> Array:
    return np.vstack([X[:-1], np.zeros(X.shape[1])])


def _repeated_column(X: Array) -> Array:
    return np.column_stack([X, X[:, 0]])


def _one_row_many_times(X: Array) -> Array:
    return X[np.maximum(np.arange(len(X)), len(X) // 3)]


def _uneven(X: Array) -> Array:
    """Columns that differ in spread and in mean, as real ones do."""
    columns = X.shape[1]
    return X * np.geomspace(3, 1, columns) + np.arange(columns)


def _case(subject: Subject, X: Array, y: Array | None = None) -> Case:
    return {"X": abs(X) if subject.domain.non_negative else X} | ({} if y is None else {"y": y})
