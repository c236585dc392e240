"""Distinct rows drawn at one position. This check sees every row, at any size."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import pdtrc

from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import links, paired, pieces
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array

SURROUNDINGS = np.array([16, 1000])  # areas in which near misses are counted, in units of one position's


def collapsed(view: Map) -> Finding | Check:
    x = view.data.x
    position, accidents = _positions(view)
    leader = np.unique(position, return_index=True)[1][position]
    followers = np.flatnonzero(leader != np.arange(x.n))
    differing = followers[paired(x, followers, leader[followers]) > _smallest_gap(view)]
    if len(differing) == 0:
        return Check("collapsed", "clear", "no two distinct rows share a position")
    if pdtrc(len(differing) - 1, accidents) > 0.002:
        return Check("collapsed", "clear", "no more rows share a position than rounding explains")
    rows = np.flatnonzero(np.isin(position, position[differing]))
    return Finding(
        "collapsed",
        f"All {x.n:,} rows are drawn at one point, so no score is defined."
        if view.y.is_point
        else f"{len(rows):,} of {x.n:,} rows share a position with a row that differs from them in X.",
        "One dot stands for several different points. Check for a dropped axis, rounded output, "
        "or a neighbour graph in several pieces; try one more dimension.",
        len(rows) / x.n,
        rows,
    )


def _smallest_gap(view: Map) -> float:
    """The least distance in X that a copy at the map's size and precision would be sure to show."""
    before, after = np.median(view.data.probed), np.median(view.probed)
    blur = min(4 * view.resolution / after, 0.01) * before if after > view.resolution else 0
    return max(view.data.x.width, blur)


def _positions(view: Map) -> tuple[Array, float]:
    """A number for each row's position, and how many rows are expected to meet another by accident.

    Among very many float32 positions some do. Then far more only just miss, which gives the estimate.
    """
    points = view.coordinates(slice(None))
    if view.y.is_point:
        return np.zeros(len(points), dtype=int), 0
    # Exact repeats go first, since a tree cannot split them.
    keys = np.ascontiguousarray(points + 0.0).view(f"V{8 * view.dimension}").ravel()
    _, firsts, place = np.unique(keys, return_index=True, return_inverse=True)
    reach = view.resolution * SURROUNDINGS ** (1 / min(view.dimension, 2))
    tree = KDTree(points[firsts], balanced_tree=False)
    gaps, closest = tree.query(tree.data, [2], distance_upper_bound=reach[-1])
    same = gaps <= view.resolution
    near_misses = (gaps[~same, None] < reach).sum(axis=0) / 2
    return pieces(links(closest, same))[place], float((near_misses / (SURROUNDINGS - 1)).max())
