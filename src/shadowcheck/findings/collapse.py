"""Distinct rows drawn at one position. This check sees every row, at any size."""

import numpy as np
from scipy.spatial import KDTree
from scipy.special import pdtrc

from shadowcheck.findings.definition import detector
from shadowcheck.findings.evidence import Map
from shadowcheck.findings.graphs import links, pieces
from shadowcheck.findings.results import Check, Finding
from shadowcheck.validation import Array

SURROUNDINGS = np.array([16, 1000])  # areas in which near misses are counted, in units of one position's


@detector()
def collapsed(view: Map) -> Finding | Check:
    """Rows that differ in X are drawn at one position."""
    x, every_row = view.data.x, np.arange(view.data.x.n)
    positions = _Positions(view)
    position = positions.of_rows
    leader = np.unique(position, return_index=True)[1][position]
    followers = np.flatnonzero(leader != every_row)
    smallest = np.maximum(x.width(rows=followers), _blur(view, view.resolutions[followers]))
    differing = followers[x.paired(followers, leader[followers]) > smallest]
    if len(differing) == 0:
        return Check("collapsed", "clear", "no two distinct rows share a position")
    if pdtrc(len(differing) - 1, positions.accidents()) > 0.002:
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


def _blur(view: Map, resolutions: Array) -> Array:
    """The least distance in X that a copy at the map's size and precision would be sure to show."""
    before, after = np.median(view.data.probed), np.median(view.probed)
    if after == 0:
        return np.zeros(len(resolutions))
    return np.minimum(4 * resolutions / after, 0.01) * before


class _Positions:
    """The places of the map. `of_rows` has a number for each row's."""

    def __init__(self, view: Map) -> None:
        points = np.zeros((view.y.n, 1)) if view.y.is_point else view.points / view.y.unit
        # Exact repeats go first, since a tree cannot split them.
        keys = np.ascontiguousarray(points + 0.0).view(f"V{8 * points.shape[1]}").ravel()
        _, firsts, place = np.unique(keys, return_index=True, return_inverse=True)
        self.tree, self.resolutions = KDTree(points[firsts], balanced_tree=False), view.resolutions[firsts]
        self.precision = view.y.rounding.precision
        gaps, closest = self.tree.query(self.tree.data, [2], distance_upper_bound=self.resolutions.max())
        self.of_rows = pieces(links(closest, gaps <= self.resolutions[:, None]))[place]

    def accidents(self) -> float:
        """How many rows are expected to meet another by rounding alone.

        Among very many float32 positions some do. Then far more only just miss, which gives the estimate.
        """
        steps = np.maximum(self.resolutions, self.precision * np.abs(self.tree.data).max(axis=1))
        # A wide search is slow in many dimensions, where chance meetings are rare anyway.
        areas = SURROUNDINGS if self.tree.m <= 3 else SURROUNDINGS[:1]
        counts = [
            self.tree.query_ball_point(self.tree.data, steps * reach, return_length=True).sum()
            for reach in (0.5, *areas ** (1 / min(self.tree.m, 2)))
        ]
        return float(((np.array(counts[1:]) - counts[0]) / 2 / (areas - 1)).max())
