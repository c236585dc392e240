"""Distinct rows drawn at one position. This check sees every row, at any size."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import pdtrc

from shadowcheck.findings.catalogue import detector
from shadowcheck.findings.evidence import MapEvidence
from shadowcheck.findings.graphs import adjacency, components, firsts
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array

SURROUNDINGS = np.array([16, 1000])  # areas in which near misses are counted, in units of one position's


@detector()
def collapsed(evidence: MapEvidence) -> Finding | Check:
    """Rows that differ in X are drawn at one position."""
    x, y = evidence.data.x, evidence.y
    points = np.zeros((y.n, 1)) if y.is_point else evidence.points / y.unit
    # Exact repeats go first, since a tree cannot split them. Adding zero makes -0.0 a repeat of 0.0.
    keys = np.ascontiguousarray(points + 0.0).view(f"V{8 * points.shape[1]}").ravel()
    _, distinct, repeat_of = np.unique(keys, return_index=True, return_inverse=True)
    tree, resolutions = KDTree(points[distinct], balanced_tree=False), evidence.resolutions[distinct]
    gaps, closest = tree.query(tree.data, [2], distance_upper_bound=resolutions.max())
    position = components(adjacency(closest, gaps <= resolutions[:, None]))[repeat_of]

    leader = firsts(position)[position]
    followers = np.flatnonzero(leader != np.arange(x.n))
    smallest = np.maximum(x.tie_tolerance(rows=followers), _blur(evidence, followers))
    differing = followers[x.paired(followers, leader[followers]) > smallest]
    if len(differing) == 0:
        return Check("collapsed", "clear", "no two distinct rows share a position")
    if pdtrc(len(differing) - 1, _accidents(tree, resolutions, y.rounding.precision)) > 0.002:
        return Check("collapsed", "clear", "no more rows share a position than rounding explains")
    rows = np.flatnonzero(np.isin(position, position[differing]))
    return Finding(
        "collapsed",
        f"All {x.n:,} rows are drawn at one point, so no score is defined."
        if y.is_point
        else f"{len(rows):,} of {x.n:,} rows share a position with a row that differs from them in X.",
        "One dot stands for several different points. Check for a dropped axis, rounded output, "
        "or a neighbour graph in several pieces; try one more dimension.",
        len(rows) / x.n,
        rows,
    )


def _blur(evidence: MapEvidence, rows: Array) -> Array | float:
    """The least distance in X that a copy at the map's size and precision would be sure to show."""
    before, after = np.median(evidence.data.examined.among_probes), np.median(evidence.examined.among_probes)
    return np.minimum(4 * evidence.resolutions[rows] / after, 0.01) * before if after else 0.0


def _accidents(tree: KDTree, resolutions: Array, precision: float) -> float:
    """How many rows are expected to meet another by rounding alone.

    Among very many float32 positions some do. Then far more only just miss, which gives the estimate.
    """
    steps = np.maximum(resolutions, precision * np.abs(tree.data).max(axis=1))

    def pairs_within(reach: float) -> float:
        return tree.query_ball_point(tree.data, steps * reach, return_length=True).sum() / 2

    # A wide search is slow in many dimensions, where chance meetings are rare anyway.
    areas, met = SURROUNDINGS if tree.m <= 3 else SURROUNDINGS[:1], pairs_within(0.5)
    return max((pairs_within(area ** (1 / min(tree.m, 2))) - met) / (area - 1) for area in areas)
