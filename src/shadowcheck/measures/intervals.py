"""Intervals for estimates from a sample of query rows, by the delete-a-group jackknife."""

from itertools import accumulate
from typing import Any

import numpy as np
from scipy.special import stdtrit

from shadowcheck.measures.definition import Measure
from shadowcheck.validation import Array

CONFIDENCE = 0.95


def leave_one_out(totals: list[Any]) -> list[Any]:
    """For each group, the sum of the other groups' totals."""
    before, after = list(accumulate(totals[:-1])), list(accumulate(totals[:0:-1]))[::-1]
    return [after[0], *(a + b for a, b in zip(before[:-1], after[1:], strict=True)), before[-1]]


def sampling_interval(
    value: float, replicates: Array, sample: int, n: int, measure: Measure
) -> tuple[float, float]:
    """Student's interval, stretched on the side to which the groups are skewed (by Edgeworth's first term).

    A few bad rows can carry a whole score and still be missed, so it allows for one more at its worst.
    """
    groups = len(replicates)
    influence = (groups - 1) * (replicates.mean() - replicates)
    deviation = influence.std(ddof=1)
    room = np.array([value - measure.limits[0], min(measure.limits[1] - value, 1)])
    if deviation > 1e-12:
        t = stdtrit(groups - 1, (1 + CONFIDENCE) / 2)
        lean = np.mean((influence / deviation) ** 3) * (2 * t * t + 1) / (6 * groups**0.5)
        seen = (t + np.maximum([-lean, lean], 0)) * deviation / groups**0.5
        unseen = room * [measure.higher_is_better, not measure.higher_is_better] / sample
        below, above = np.hypot(seen, unseen) * np.sqrt(1 - sample / n)
    else:  # rows that all agree rule out only what more than 3 in `sample` of the others would show
        below, above = room * min(3 / sample, 1 - sample / n)
    return value - below, value + above
