"""Strategies for a law's inputs: dicts of its keyword arguments, sized to suit the reducer."""

from collections.abc import Callable
from typing import Any

import numpy as np
from hypothesis import strategies as st
from hypothesis.strategies import SearchStrategy

from shadowcheck import strategies
from shadowcheck.laws.subject import MAX_ROWS, SPARE_COLUMNS, Subject
from shadowcheck.validation import Array

Case = dict[str, Any]
Cases = Callable[[Subject], SearchStrategy[Case]]


def sizes(subject: Subject) -> dict[str, Any]:
    """Bounds that reach past ten rows a column, where libraries switch to a covariance solver."""
    domain = subject.domain
    max_dim = domain.components + SPARE_COLUMNS
    max_rows = max(domain.min_rows + 20, min(14 * max_dim, MAX_ROWS))
    return {
        "min_rows": domain.min_rows,
        "max_rows": max_rows,
        "min_dim": domain.components + 1,
        "max_dim": max_dim,
    }


def generic(subject: Subject) -> SearchStrategy[Case]:
    """X in general position, with labels or a second view as y for a reducer that needs them."""
    bounds = sizes(subject)
    if not subject.supervised:
        return strategies.clouds(**bounds).map(lambda X: _case(subject, _uneven(X)))
    if subject.family == "cca":
        return strategies.paired_views(**bounds).map(lambda views: _case(subject, *views))
    classes = subject.domain.components + 1
    clusters = strategies.labelled_clusters(
        min_clusters=classes, max_clusters=classes + 2, min_separation=1, max_separation=5, **bounds
    )
    return clusters.map(lambda pair: _case(subject, _uneven(pair[0]), pair[1]))


def awkward(subject: Subject) -> SearchStrategy[Case]:
    """`generic`, and for an unsupervised reducer also lattices, duplicates and ill-conditioned clouds."""
    if subject.supervised:
        return generic(subject)
    bounds = sizes(subject)
    kinds: list[Callable[..., SearchStrategy[Array]]] = [
        strategies.tied_clouds,
        strategies.clouds_with_duplicates,
        strategies.ill_conditioned_clouds,
    ]
    return st.one_of(generic(subject), *(kind(**bounds).map(lambda X: _case(subject, X)) for kind in kinds))


def spectral(subject: Subject) -> SearchStrategy[Case]:
    """`awkward`, and also clouds whose eigenvalues all tie and clouds with more columns than rows."""
    bounds = sizes(subject)
    rows = bounds["min_rows"]
    tied = strategies.clouds_with_spectrum([1] * bounds["max_dim"], min_rows=rows, max_rows=rows + 8)
    wide = strategies.clouds(min_rows=rows, max_rows=rows, min_dim=rows + 1, max_dim=rows + 8)
    # A rule that chooses the number of components, such as "mle", may need more rows than columns.
    extra = tied if isinstance(subject.parameter("n_components"), str) else tied | wide
    return awkward(subject) | extra.map(lambda X: _case(subject, X))


def generic_with(**extras: Callable[[Array], SearchStrategy[Any]]) -> Cases:
    """`generic`, with further inputs drawn to suit X. An extra named X replaces it."""

    def extend(case: Case) -> SearchStrategy[Case]:
        drawn = st.fixed_dictionaries({name: make(case["X"]) for name, make in extras.items()})
        return drawn.map(lambda values: case | values)

    return lambda subject: generic(subject).flatmap(extend)


def _uneven(X: Array) -> Array:
    """Columns that differ in spread and in mean, as real ones do."""
    columns = X.shape[1]
    return X * np.geomspace(3, 1, columns) + np.arange(columns)


def _case(subject: Subject, X: Array, y: Array | None = None) -> Case:
    return {"X": abs(X) if subject.domain.non_negative else X} | ({} if y is None else {"y": y})
