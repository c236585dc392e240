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
def list_roots(squared: Array, starts: Array, stops: Array, out: Array) -> None:
    """The square roots of each row from its start to its stop, end to end."""
    done = 0
    for i in range(len(squared)):
        line = squared[i, starts[i] : stops[i]]
        np.sqrt(line, out[done : done + len(line)])
        done += len(line)


@kernel
def count_windows(squared: Array, row: Array, lows: Array, highs: Array, below: Array, upto: Array) -> None:
    """For each window, count its row's entries below it and up to its end.

    Counting is in float32, twice as many to an instruction. Rounding keeps order, so it can only pull
    more entries into a window.
    """
    buffer = np.empty(squared.shape[1] + 16, np.float32)
    rounded = buffer[-np.int64(buffer.ctypes.data) % 64 // 4 :][: squared.shape[1]]  # starts on a cache line
    first = 0
    while first < len(row):
        if first == 0 or row[first] != row[first - 1]:
            line = squared[row[first]]
            for j in range(len(line)):
                rounded[j] = line[j]
        # Two windows of one row share each load.
        second = first + (first + 1 < len(row) and row[first + 1] == row[first])
        low, high = np.float32(lows[first]), np.float32(highs[first])
        next_low, next_high = np.float32(lows[second]), np.float32(highs[second])
        a = b = c = d = np.int32(0)
        for j in range(len(rounded)):
            a, b = np.int32(a + (rounded[j] < low)), np.int32(b + (rounded[j] <= high))
            c, d = np.int32(c + (rounded[j] < next_low)), np.int32(d + (rounded[j] <= next_high))
        below[first], upto[first], below[second], upto[second] = a, b, c, d
        first = second + 1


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
