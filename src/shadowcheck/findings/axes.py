"""Directions with no variance, and axes that the variance does not single out."""

import numpy as np

from shadowcheck.findings.catalogue import detector
from shadowcheck.findings.columns import Columns
from shadowcheck.findings.evidence import TOO_WIDE, MapEvidence
from shadowcheck.findings.results import Check, Finding
from shadowcheck.findings.wording import identified
from shadowcheck.validation import Array

TIED = 9.21  # the 99% point of chi-square with 2 degrees of freedom
ADVICE = {
    "X": "In X, drop such columns before standardising or inverting a covariance.",
    "Y": "In Y, an axis shows nothing new: ask the reducer for fewer, or check its input.",
}


@detector()
def arbitrary_axes(evidence: MapEvidence) -> Finding | Check:
    """The map keeps some principal axes and drops others of the same variance."""
    columns, kept, reason = evidence.data.columns, evidence.dimension, evidence.why_not_linear
    if columns is None or reason:
        return Check("arbitrary_axes", "not_run" if reason == TOO_WIDE else "not_applicable", reason)
    axes = "axis" if kept == 1 else "axes"
    if kept >= columns.axes:
        reason = f"the map has {kept} {axes} and X has rank {columns.axes}, so none need be dropped"
        return Check("arbitrary_axes", "not_applicable", reason)
    distinct = np.flatnonzero(_gaps(columns) > TIED) + 1
    if kept in distinct:
        return Check("arbitrary_axes", "clear", f"X's eigenvalues {kept} and {kept + 1} differ clearly")
    first = int(distinct[distinct < kept].max(initial=0)) + 1
    last = distinct[distinct > kept].min(initial=columns.axes)
    if columns.unexplained(evidence.coordinates, last) > 0.01:
        return Check("arbitrary_axes", "clear", "the map's axes were not chosen by variance")
    sampled = f" from {columns.sample:,} sampled rows" if columns.sample else ""
    return Finding(
        "arbitrary_axes",
        f"The map keeps {kept} principal {axes}, but X's eigenvalues {first} to {last} are too alike "
        f"to rank{sampled}, so another solver or sample would draw a different picture.",
        f"Do not interpret axis {first}{' or later ones' if first < kept else ''}. "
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
    deviations = columns.pca.spreads[: columns.axes]
    squares = (columns.pca.scores[:, : columns.axes] / deviations) ** 2
    radii = squares[:, :-1] + squares[:, 1:]
    tails = np.minimum((radii**2).mean(axis=0) / (2 * radii.mean(axis=0) ** 2), 1)
    ratios = deviations[1:] / deviations[:-1]
    return (len(squares) - 2) * 2 * np.log((ratios + 1 / ratios) / 2) / tails


@detector()
def zero_variance(evidence: MapEvidence) -> Finding | Check:
    """X or the map has constant or linearly dependent columns."""
    # A reducer's dead axis holds rounding noise, which looks like signal when judged by its own size.
    alive = np.ptp(evidence.coordinates, axis=0) > np.median(evidence.resolutions)
    tables = {"Y": Columns(evidence.points * alive, evidence.data.shuffled)}
    if evidence.data.columns is not None:
        tables["X"] = evidence.data.columns
    faulty = {name: columns for name, columns in tables.items() if columns.independent < columns.count}
    if faulty:
        # A map cannot have more directions than X has.
        forced = len(faulty) == 2 and faulty["Y"].independent >= faulty["X"].independent
        return Finding(
            "zero_variance",
            " ".join(f"{name} has {_dead_directions(columns)}." for name, columns in faulty.items()),
            " ".join(ADVICE[name] for name in faulty),
            max(1 - columns.independent / columns.count for columns in faulty.values()),
            np.arange(0),
            about="map" if "Y" in faulty and not forced else "data",
        )
    if not all(columns.solvable for columns in tables.values()):
        return Check("zero_variance", "not_run", f"no column is constant, but rank is unknown: {TOO_WIDE}")
    return Check("zero_variance", "clear", f"no constant or dependent column in {' or '.join(tables)}")


def _dead_directions(columns: Columns) -> str:
    faults = []
    if len(columns.constant):
        which = identified(columns.constant, columns.names)
        faults.append(f"{len(columns.constant):,} constant of its {columns.count:,} columns ({which})")
    if len(columns.dependent):
        which, rank = identified(columns.dependent, columns.names), columns.independent
        faults.append(f"rank {rank:,} of {columns.count:,}, as columns depend on one another ({which})")
    return " and ".join(faults)
