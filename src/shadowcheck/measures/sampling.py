"""Drawing query rows in a way that their order cannot change, and intervals for what they estimate."""

from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np
from scipy.special import stdtrit

from shadowcheck.measures.spaces import Space
from shadowcheck.validation import Array

PROBES = 15
CONFIDENCE = 0.95


def canonical_order(x: Space, maps: Iterable[Space], labels: Array | None) -> Array:
    """The rows from X's centre outwards. Their contents settle ties, so any shuffle gives the same list."""
    order = np.argsort(x.radii)
    if np.diff(x.radii[order]).all():
        return order
    contents = [x.hashes, *(y.hashes for y in maps), *([] if labels is None else [labels])]
    return np.lexsort([*reversed(contents), x.radii])


def weighted_sample(
    x: Space, y: Space, order: Array, uniform: Array, rng: np.random.Generator
) -> tuple[Array, Array, Array]:
    """For sums over pairs, which a few rows can carry: the rows always taken, those drawn, and all weights.

    It is as large as the `uniform` sample. Half of the chances are even. The other half follow each row's
    share of the squared distances in X, of those in Y and of their misfit, as seen from a few probes.
    """
    n, size = x.n, len(uniform)
    d, e = x.distances(uniform[:PROBES]) ** x.power, y.distances(uniform[:PROBES])
    # Medians, since a probe may itself be far out.
    typical_d, typical_e = np.median(d, axis=0), np.median(e, axis=0)
    misfit = np.median(np.abs(d * np.median(typical_e) - e * np.median(typical_d)), axis=0)
    shares = [_shares(values[order]) for values in (typical_d, typical_e, misfit)]
    chances = _capped(1 / n + np.mean(shares, axis=0), size)
    if np.count_nonzero(chances == 1) > size - 2:  # an interval needs two drawn rows
        chances = np.full(n, size / n)

    # Madow's systematic sampling, along a random order.
    open_rows = rng.permutation(np.flatnonzero(chances < 1))
    marks = rng.random() + np.arange(size - (n - len(open_rows)))
    drawn = open_rows[np.searchsorted(np.cumsum(chances[open_rows])[:-1], marks)]
    weights = np.empty(n)
    weights[order] = size / n / chances
    return order[chances == 1], order[drawn], weights


def _shares(sizes: Array) -> Array:
    squares = (sizes / sizes.max()) ** 2 if sizes.any() else np.ones(len(sizes))
    return squares / squares.sum()


def _capped(sizes: Array, total: int) -> Array:
    """Chances in proportion to the sizes that sum to `total`, with none over 1."""
    certain = np.zeros(len(sizes), bool)
    while True:
        chances = np.where(certain, 1, sizes * (total - certain.sum()) / sizes[~certain].sum())
        if (chances <= 1).all():
            return chances
        certain |= chances > 1


def leave_one_out(totals: list[Any]) -> list[Any]:
    """For each group, the sum of the other groups' totals."""
    before, after = list(accumulate(totals[:-1])), list(accumulate(totals[:0:-1]))[::-1]
    return [after[0], *(a + b for a, b in zip(before[:-1], after[1:], strict=True)), before[-1]]


def sampling_interval(
    value: float, replicates: Array, sample: int, n: int, limits: tuple[float, float], higher_is_better: bool
) -> tuple[float, float]:
    """The delete-a-group jackknife's interval.

    It is Student's, stretched on the side to which the groups are skewed (by Edgeworth's first term).
    A few bad rows can carry a whole score and still be missed, so it allows for one more at its worst.
    """
    groups = len(replicates)
    influence = (groups - 1) * (replicates.mean() - replicates)
    deviation = influence.std(ddof=1)
    room = np.array([value - limits[0], min(limits[1] - value, 1)])
    if deviation > 1e-12:
        t = stdtrit(groups - 1, (1 + CONFIDENCE) / 2)
        lean = np.mean((influence / deviation) ** 3) * (2 * t * t + 1) / (6 * groups**0.5)
        seen = (t + np.maximum([-lean, lean], 0)) * deviation / groups**0.5
        unseen = room * [higher_is_better, not higher_is_better] / sample
        below, above = np.hypot(seen, unseen) * np.sqrt(1 - sample / n)
    else:  # rows that all agree rule out only what more than 3 in `sample` of the others would show
        below, above = room * min(3 / sample, 1 - sample / n)
    return value - below, value + above
