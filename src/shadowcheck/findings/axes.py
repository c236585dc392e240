"""Directions with no variance, and axes that the variance does not single out."""

import numpy as np

from shadowcheck.findings.columns import MOST_AXES, Columns
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array

LINEAR = 1e-4  # of the map's variance may be left by a linear fit, which allows for rounded files
TIED = 9.21  # the 99% point of chi-square with 2 degrees of freedom
TOO_WIDE = f"decomposing over {MOST_AXES:,} columns would take too long"


def why_not_linear(view: Map) -> Check | None:
    """None if the map is a linear reduction of X, and that says something."""
    columns = view.data.columns
    if columns is None:
        reason = "X is given as distances, which have no axes"
    elif not columns.solvable:
        return Check("arbitrary_axes", "not_run", TOO_WIDE)
    elif view.dimension >= (rank := columns.axes):
        reason = f"the map has {view.dimension} axes and X has rank {rank}, so none need be dropped"
    elif 2 * rank > len(columns.rows):
        reason = f"with rank {rank} and only {len(columns.rows)} rows, almost any map is close to linear"
    elif view.y.is_point or _outside(view, columns, rank) > LINEAR:
        reason = "the map is not a linear projection of X"
    else:
        return None
    return Check("arbitrary_axes", "not_applicable", reason)


def _outside(view: Map, columns: Columns, axes: int) -> float:
    """The share of the map's variance that X's leading principal components do not explain."""
    points = view.coordinates(columns.rows)
    points -= points.mean(axis=0)
    basis = columns.pca.scores[:, :axes] / columns.pca.spreads[:axes] / np.sqrt(len(points) - 1)
    return float(1 - ((basis.T @ points) ** 2).sum() / ((points**2).sum() or 1))


def arbitrary_axes(view: Map) -> Finding | Check:
    if (refusal := why_not_linear(view)) is not None:
        return refusal
    columns, cut = view.data.columns, view.dimension
    assert columns is not None
    distinct = np.flatnonzero(_gaps(columns) > TIED) + 1
    if cut in distinct:
        return Check("arbitrary_axes", "clear", f"X's eigenvalues {cut} and {cut + 1} differ clearly")
    first = distinct[distinct < cut].max(initial=0) + 1
    last = distinct[distinct > cut].min(initial=columns.axes)
    if _outside(view, columns, last) > 0.01:
        return Check("arbitrary_axes", "clear", "the map's axes were not chosen by variance")
    return Finding(
        "arbitrary_axes",
        f"The map keeps {cut} principal axes, but X's eigenvalues {first} to {last} are too alike to rank"
        f"{f' from {columns.sample:,} sampled rows' if columns.sample else ''}, "
        "so another solver or sample would draw a different picture.",
        f"Do not interpret axis {first}{' or later ones' * (int(first) < cut)}. "
        f"Keep {last} axes, or use a method that does not choose by variance.",
        1.0,
        np.arange(columns.n),
        columns.sample,
    )


def _gaps(columns: Columns) -> Array:
    """For each two neighbouring eigenvalues a and b, the statistic of the test that they are equal.

    It is (n - 2) log((a + b)^2 / 4ab), chi-square for Gaussian data, and is raised where the tails in their
    plane are lighter. It is never lowered, or a few outliers would tie any two axes.
    """
    spreads = columns.pca.spreads[: columns.axes]
    squares = (columns.pca.scores[:, : len(spreads)] / spreads) ** 2
    radii = squares[:, :-1] + squares[:, 1:]
    tails = np.minimum((radii**2).mean(axis=0) / (2 * radii.mean(axis=0) ** 2), 1)
    ratios = spreads[1:] / spreads[:-1]
    return (len(squares) - 2) * 2 * np.log((ratios + 1 / ratios) / 2) / tails


def zero_variance(view: Map) -> Finding | Check:
    # A reducer's dead axis holds rounding noise, which looks like signal when judged by its own size.
    alive = np.ptp(view.coordinates(slice(None)), axis=0) > np.median(view.resolutions)
    tables = {"Y": Columns(view.points * alive, view.data.seed)}
    if view.data.columns is not None:
        tables["X"] = view.data.columns
    faults = [fault for name, columns in tables.items() if (fault := _dead_directions(name, columns))]
    if faults:
        return Finding(
            "zero_variance",
            " ".join(message for message, _ in faults),
            "In X, drop such columns before standardising or inverting a covariance. "
            "In Y, an axis shows nothing new: ask the reducer for fewer, or check its input.",
            max(share for _, share in faults),
            np.arange(0),
        )
    if not all(columns.solvable for columns in tables.values()):
        return Check("zero_variance", "not_run", f"no column is constant, but rank is unknown: {TOO_WIDE}")
    return Check("zero_variance", "clear", f"no constant or dependent column in {' or '.join(tables)}")


def _dead_directions(name: str, columns: Columns) -> tuple[str, float] | None:
    """What is wrong with this table, and with what share of its columns."""
    dead, faults, names = len(columns.constant), [], columns.names
    if dead:
        faults.append(
            f"{dead:,} constant of its {columns.count:,} columns ({_list(columns.constant, names)})"
        )
    if columns.solvable and (rank := columns.span.rank) < min(columns.n - 1, columns.count - dead):
        weights = np.abs(columns.span.null_directions * columns.span.cloud.units[:, None])
        involved = np.flatnonzero((weights > 1e-4 * weights.max(axis=0)).any(axis=1))
        dependent = _list(np.setdiff1d(involved, columns.constant), names)
        faults.append(f"rank {rank:,} of {columns.count:,}, as columns depend on one another ({dependent})")
        dead = columns.count - rank
    return (f"{name} has {' and '.join(faults)}.", dead / columns.count) if faults else None


def _list(numbers: Array, names: list[str] | None, most: int = 8) -> str:
    listed = ", ".join(repr(names[number]) if names else str(number) for number in numbers[:most])
    more = f" and {len(numbers) - most:,} more" if len(numbers) > most else ""
    return listed + more + ("" if names else ", counting from 0")
