"""The inner loops. None calls another, and none knows the tie rule."""

from typing import Any

import numpy as np

from shadowcheck.measures.deferred import kernel
from shadowcheck.validation import Array

TILE = 128


@kernel
def fill_squared(queries: Array, tiles: Array, skip: int, out: Array) -> None:
    """Squared distances by direct differences, which do not cancel as a matrix product does.

    A tile holds TILE points, feature by feature. Queries and features are padded to multiples of four,
    so that sixteen terms share each load. The first `skip` points are left out.
    """
    sums = np.empty(4 * TILE)
    for tile in range(len(tiles)):
        first = tile * TILE - skip
        low, high = max(first, 0), min(first + TILE, out.shape[1])
        for i in range(0, len(out), 4):
            for j in range(4 * TILE):
                sums[j] = 0.0
            for f in range(0, queries.shape[1], 4):
                points = tiles[tile, f * TILE :]
                a = (queries[i, f], queries[i, f + 1], queries[i, f + 2], queries[i, f + 3])
                b = (queries[i + 1, f], queries[i + 1, f + 1], queries[i + 1, f + 2], queries[i + 1, f + 3])
                c = (queries[i + 2, f], queries[i + 2, f + 1], queries[i + 2, f + 2], queries[i + 2, f + 3])
                d = (queries[i + 3, f], queries[i + 3, f + 1], queries[i + 3, f + 2], queries[i + 3, f + 3])
                for j in range(TILE):
                    to_a, to_b, to_c, to_d = sums[j], sums[TILE + j], sums[2 * TILE + j], sums[3 * TILE + j]
                    for g in range(4):
                        value = points[g * TILE + j]
                        to_a += (value - a[g]) ** 2
                        to_b += (value - b[g]) ** 2
                        to_c += (value - c[g]) ** 2
                        to_d += (value - d[g]) ** 2
                    sums[j], sums[TILE + j], sums[2 * TILE + j], sums[3 * TILE + j] = to_a, to_b, to_c, to_d
            for r in range(min(4, len(out) - i)):
                source, target = sums[r * TILE + low - first :], out[i + r, low:]
                for j in range(high - low):
                    target[j] = source[j]


@kernel
def count_windows(squared: Array, row: Array, lows: Array, highs: Array, below: Array, upto: Array) -> None:
    """For each window, count its row's entries below it and up to its end.

    Counting is in float32, twice as many to an instruction. Rounding keeps order, so it can only pull
    more entries into a window.
    """
    rounded = np.empty(squared.shape[1], np.float32)
    for window in range(len(row)):
        if window == 0 or row[window] != row[window - 1]:
            for j in range(len(rounded)):
                rounded[j] = squared[row[window], j]
        low, high = np.float32(lows[window]), np.float32(highs[window])
        under = within = np.int32(0)
        for j in range(len(rounded)):
            under = np.int32(under + (rounded[j] < low))
            within = np.int32(within + (rounded[j] <= high))
        below[window], upto[window] = under, within


@kernel
def sum_products(d: Array, e: Array, d0: float, e0: float, slope: float) -> tuple[Any, ...]:
    """Sums for stress and Pearson, about a guess at the means and the slope so that little cancels."""
    su = sv = suu = svv = suv = srr = sre = 0.0
    for i in range(len(d)):
        u, v, r = d[i] - d0, e[i] - e0, d[i] - slope * e[i]
        su, sv, suu, svv, suv = su + u, sv + v, suu + u * u, svv + v * v, suv + u * v
        srr, sre = srr + r * r, sre + r * e[i]
    return su, sv, suu, svv, suv, srr, sre


@kernel
def locate(values: Array, edges: Array, hints: Array, bins: Array, extremes: Array) -> None:
    """Each value's bin, and each bin's least and greatest value.

    `hints` gives the bins at evenly spaced values up to the last edge, so that the search is short.
    """
    last = len(hints) - 2
    scale = last / edges[-1]
    for i in range(len(values)):
        value = values[i]
        cell = int(min(value * scale, last))
        low, high = hints[cell, 0], hints[cell, 1]
        while low < high:
            middle = (low + high) >> 1
            if value >= edges[middle]:
                low = middle + 1
            else:
                high = middle
        bins[i] = low
        if value < extremes[low, 0]:
            extremes[low, 0] = value
        if value > extremes[low, 1]:
            extremes[low, 1] = value


@kernel
def tally(x_bins: Array, y_bins: Array, counts: Array) -> None:
    """Add pairs to a joint histogram."""
    for i in range(len(x_bins)):
        counts[x_bins[i], y_bins[i]] += 1
