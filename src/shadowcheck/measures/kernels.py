"""The inner loops. None calls another, and none knows the tie rule."""

from typing import Any

import numpy as np

from shadowcheck.measures.deferred import kernel
from shadowcheck.validation import Array

STRETCH = 1024  # points that stay in the first cache
# The place of a 32-bit word's only set bit, by the top five bits of its product with a de Bruijn sequence.
DE_BRUIJN = 0x077CB531
PLACES = np.argsort([(DE_BRUIJN << place) % 2**32 >> 27 for place in range(32)]).astype(np.uint32)


@kernel
def fill_squared(queries: Array, by_column: Array, skip: int, out: Array) -> None:
    """Squared distances by direct differences, to the points from `skip` on. `out` may be float32."""
    sums = np.empty(STRETCH)
    for start in range(0, out.shape[1], STRETCH):
        for i in range(len(queries)):
            line = out[i, start : start + STRETCH]
            sums[:] = 0
            for feature in range(len(by_column) - 1):
                own, others = queries[i, feature], by_column[feature, skip + start :]
                for j in range(len(line)):
                    sums[j] += (others[j] - own) ** 2
            own, others = queries[i, -1], by_column[-1, skip + start :]
            for j in range(len(line)):
                line[j] = sums[j] + (others[j] - own) ** 2


@kernel
def fill_paired(points: Array, first: Array, second: Array, out: Array) -> None:
    """The squared distance of each pair, by direct differences."""
    for pair in range(len(out)):
        i, j, total = first[pair], second[pair], 0.0
        for feature in range(points.shape[1]):
            total += (np.float64(points[i, feature]) - np.float64(points[j, feature])) ** 2
        out[pair] = total


@kernel
def fill_sparse_paired(
    starts: Array, features: Array, values: Array, first: Array, second: Array, gaps: Array, out: Array
) -> None:
    """`fill_paired` for points stored by row. `gaps` has a zero for each feature, and is left so."""
    for pair in range(len(out)):
        total = 0.0
        for row, sign in ((first[pair], 1.0), (second[pair], -1.0)):
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                gaps[np.uint64(features[entry])] += sign * values[entry]
        for row in (first[pair], second[pair]):
            for entry in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
                total += gaps[np.uint64(features[entry])] ** 2
                gaps[np.uint64(features[entry])] = 0
        out[pair] = total


@kernel
def add_sparse_products(
    starts: Array,
    features: Array,
    values: Array,
    heads: Array,
    rows: Array,
    others: Array,
    skip: int,
    out: Array,
) -> None:
    """Add the products of queries, stored by row, with the points from `skip` on, stored by column."""
    for i in range(len(out)):
        line = out[i]
        for entry in range(starts[i], starts[i + 1]):
            head, end, value = heads[features[entry]], heads[features[entry] + 1], values[entry]
            if skip:
                head += np.searchsorted(rows[head:end], skip)
            for other in range(np.uint64(head), np.uint64(end)):
                line[np.uint64(rows[other] - skip)] += value * others[other]


@kernel
def sort_short_lines(values: Array, starts: Array, row: Array, targets: Array, positions: Array) -> None:
    """Sort the values between each two `starts`, and find each target in the line of its `row`.

    By insertion, since Numba takes several seconds to compile its own sort.
    """
    for line in range(len(starts) - 1):
        for i in range(starts[line] + 1, starts[line + 1]):
            while i > starts[line] and values[i - 1] > values[i]:
                values[i - 1], values[i], i = values[i], values[i - 1], i - 1
    for target in range(len(targets)):
        positions[target] = 0
        while values[starts[row[target]] + positions[target]] < targets[target]:
            positions[target] += 1


@kernel
def fill_lane_minima(values: Array, out: Array) -> None:
    """For each row, the least of the entries whose positions agree modulo the width of `out`."""
    lanes = out.shape[1]
    for i in range(len(values)):
        least = out[i]
        least[:] = np.inf
        for start in range(0, values.shape[1], lanes):
            part = values[i, start : start + lanes]
            for lane in range(len(part)):
                least[lane] = part[lane] if part[lane] < least[lane] else least[lane]


@kernel
def count_windows(
    squared: Array, starts: Array, lows: Array, highs: Array, below: Array, crowded: Array, listed: Array
) -> int:
    """Row i has the windows from `starts[i]` to `starts[i + 1]`. Count its entries `below` each.

    A window with several entries, or no lower end, is `crowded`. Its entries are `listed` by flat position,
    and left out of the crowded windows' counts. Returns how many there are. Counting is in float32, twice
    as many to an instruction: rounding keeps order, so it can only pull more entries into a window.
    """
    n, total = squared.shape[1], 0
    values, columns, marks = np.empty(n, np.float32), np.empty(n, np.uint32), np.empty(n, np.uint32)
    words = np.empty(n // 32, np.uint32)
    for i in range(len(squared)):
        line, windows = squared[i], range(starts[i], starts[i + 1])
        top = np.float32(0)
        for window in windows:
            top = max(top, highs[window])

        # Set aside the entries up to the last window. Bits mark them first, since that has no branch.
        words[:] = 0
        for bit in range(32):
            part, flag = line[bit * len(words) :], np.uint32(1 << bit)
            for word in range(len(words)):
                words[word] |= flag if np.float32(part[word]) <= top else np.uint32(0)
        kept = 0
        for word in range(len(words)):
            rest = np.int64(words[word])
            while rest:
                lowest = rest & -rest
                columns[np.uint64(kept)] = word + len(words) * PLACES[lowest * DE_BRUIJN >> 27 & 31]
                kept, rest = kept + 1, rest ^ lowest
        for j in range(32 * len(words), n):
            columns[kept], kept = j, kept + 1
        for j in range(kept):
            values[j], marks[j] = line[columns[j]], 0

        any_crowded = False
        for window in windows:
            low, high, under, upto = lows[window], highs[window], np.int32(0), np.int32(0)
            for j in range(kept):
                under, upto = np.int32(under + (values[j] < low)), np.int32(upto + (values[j] <= high))
            below[window], crowded[window] = under, upto - under > 1 or low == -np.inf
            if crowded[window]:
                any_crowded = True
                for j in range(kept):
                    marks[j] |= (values[j] >= low) & (values[j] <= high)
        if not any_crowded:
            continue

        marked = 0
        for j in range(kept):
            if marks[j]:
                values[marked], listed[total + marked] = values[j], i * n + columns[j]
                marked += 1
        total += marked
        for window in windows:
            low, under = lows[window], np.int32(0)
            for j in range(marked if crowded[window] else 0):
                under = np.int32(under + (values[j] < low))
            below[window] -= under
    return total


@kernel
def sum_products(
    dd: Array, ee: Array, squared_metric: bool, d0: float, e0: float, slope: float
) -> tuple[Any, ...]:
    """Sums for stress and Pearson, about a guess at the means and the slope so that little cancels."""
    su = sv = suu = svv = suv = srr = sre = 0.0
    for i in range(len(dd)):
        d, e = dd[i] if squared_metric else np.sqrt(dd[i]), np.sqrt(ee[i])
        u, v, r = d - d0, e - e0, d - slope * e
        su, sv, suu, svv, suv = su + u, sv + v, suu + u * u, svv + v * v, suv + u * v
        srr, sre = srr + r * r, sre + r * e
    return su, sv, suu, svv, suv, srr, sre


@kernel
def locate(
    values: Array, edges: Array, slopes: Array, hints: Array, base: int, shift: int, depth: int, bins: Array
) -> None:
    """Each value's cell among the `edges`, times 2**depth, plus its even part of that cell.

    `hints` has the cells at values evenly spaced in their bits from `base`, so that the search is short.
    """
    bits, last, parts = values.view(np.int64), len(hints) - 2, (1 << depth) - 1
    for i in range(len(values)):
        value, hint = values[i], np.uint64(min(max((bits[i] - base) >> shift, 0), last))
        low, high = np.uint64(hints[hint]), np.uint64(hints[hint + np.uint64(1)])
        while high - low > np.uint64(1):
            middle = (low + high + np.uint64(1)) >> np.uint64(1)
            low, high = (middle, high) if value >= edges[middle] else (low, middle - np.uint64(1))
        cell = high - np.uint64(value < edges[high])
        bins[i] = (np.int64(cell) << depth) + np.int64(min((value - edges[cell]) * slopes[cell], parts))


@kernel
def tally(values: Array, bins: Array, weight: float, terms: Array, table: Array) -> None:
    """Add to each bin's weight and weighted sum of `terms`, and widen its least and greatest value."""
    for i in range(len(values)):
        own, value = bins[i], values[i]
        table[own, 0] += weight
        table[own, 1] += weight * terms[i]
        table[own, 2] = value if value < table[own, 2] else table[own, 2]
        table[own, 3] = value if value > table[own, 3] else table[own, 3]


@kernel
def tally_jointly(
    x_bins: Array,
    y_bins: Array,
    depth: int,
    weight: float,
    x_ranks: Array,
    y_ranks: Array,
    gaps: Array,
    joint: Array,
) -> float:
    """Add pairs to the joint histogram of cells. Fills the `gaps` between ranks, and sums their squares."""
    squares, shift = 0.0, np.uint32(depth)
    for i in range(len(gaps)):
        joint[x_bins[i] >> shift, y_bins[i] >> shift] += weight
    for i in range(len(gaps)):
        gaps[i] = np.float64(x_ranks[x_bins[i]]) - np.float64(y_ranks[y_bins[i]])
        squares += gaps[i] ** 2
    return weight * squares
