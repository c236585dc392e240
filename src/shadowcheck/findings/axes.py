"""Directions with no variance, and axes that the variance does not single out."""

from typing import NamedTuple

import numpy as np

from shadowcheck.findings.columns import MOST_AXES, Columns
from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import listed
from shadowcheck.validation import Array

TIED = 9.21  # the 99% point of chi-square with 2 degrees of freedom
TOO_WIDE = f"decomposing over {MOST_AXES:,} columns would take too long"
ADVICE = {
    "X": "In X, drop such columns before standardising or inverting a covariance.",
    "Y": "In Y, an axis shows nothing new: ask the reducer for fewer, or check its input.",
}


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
    elif not view.is_linear:
        reason = "the map is not a linear projection of X"
    else:
        return None
    return Check("arbitrary_axes", "not_applicable", reason)


@detector()
def arbitrary_axes(view: Map) -> Finding | Check:
    """The map keeps some principal axes and drops others of the same variance."""
    if (refusal := why_not_linear(view)) is not None:
        return refusal
    columns, cut = view.data.columns, view.dimension
    assert columns is not None
    distinct = np.flatnonzero(_gaps(columns) > TIED) + 1
    if cut in distinct:
        return Check("arbitrary_axes", "clear", f"X's eigenvalues {cut} and {cut + 1} differ clearly")
    first = distinct[distinct < cut].max(initial=0) + 1
    last = distinct[distinct > cut].min(initial=columns.axes)
    if columns.unexplained(view.coordinates(columns.rows), last) > 0.01:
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


@detector()
def zero_variance(view: Map) -> Finding | Check:
    """X or the map has constant or linearly dependent columns."""
    # A reducer's dead axis holds rounding noise, which looks like signal when judged by its own size.
    alive = np.ptp(view.coordinates(slice(None)), axis=0) > np.median(view.resolutions)
    tables = {"Y": Columns(view.points * alive, view.data.shuffled)}
    if view.data.columns is not None:
        tables["X"] = view.data.columns
    faults = {name: fault for name, columns in tables.items() if (fault := _dead_directions(name, columns))}
    if faults:
        # A map cannot have more directions than X has.
        forced = "X" in faults and "Y" in faults and faults["Y"].left >= faults["X"].left
        return Finding(
            "zero_variance",
            " ".join(fault.message for fault in faults.values()),
            " ".join(ADVICE[name] for name in faults),
            max(1 - fault.left / tables[name].count for name, fault in faults.items()),
            np.arange(0),
            about="map" if "Y" in faults and not forced else "data",
        )
    if not all(columns.solvable for columns in tables.values()):
        return Check("zero_variance", "not_run", f"no column is constant, but rank is unknown: {TOO_WIDE}")
    return Check("zero_variance", "clear", f"no constant or dependent column in {' or '.join(tables)}")


class _Fault(NamedTuple):
    message: str
    left: int  # directions that do vary


def _dead_directions(name: str, columns: Columns) -> _Fault | None:
    left, faults = columns.count - len(columns.constant), []
    if len(columns.constant):
        constant = _list(columns.constant, columns.names)
        faults.append(f"{len(columns.constant):,} constant of its {columns.count:,} columns ({constant})")
    if columns.solvable and (rank := columns.rank) < min(columns.n - 1, left):
        weights = np.abs(columns.span.null_directions * columns.span.cloud.units[:, None])
        involved = np.flatnonzero((weights > 1e-4 * weights.max(axis=0)).any(axis=1))
        dependent = _list(np.setdiff1d(involved, columns.constant), columns.names)
        faults.append(f"rank {rank:,} of {columns.count:,}, as columns depend on one another ({dependent})")
        left = rank
    return _Fault(f"{name} has {' and '.join(faults)}.", left) if faults else None


def _list(numbers: Array, names: list[str] | None) -> str:
    return (
        listed([repr(names[number]) for number in numbers])
        if names
        else f"{listed(numbers)}, counting from 0"
    )
