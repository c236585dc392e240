"""Intervals for estimates from a sample of query rows, by the delete-a-group jackknife."""

from itertools import accumulate
from typing import Any

import numpy as np
from scipy.special import stdtrit

from shadowcheck.validation import Array

GROUPS = 32
CONFIDENCE = 0.95


def leave_one_out(totals: list[Any]) -> list[Any]:
    """For each group, the sum of the other groups' totals."""
    before, after = list(accumulate(totals[:-1])), list(accumulate(totals[:0:-1]))[::-1]
    return [after[0], *(a + b for a, b in zip(before[:-1], after[1:], strict=True)), before[-1]]


def sampling_interval(
    value: float, replicates: Array, sample: int, n: int, limits: tuple[float, float]
) -> tuple[float, float]:
    """Student's interval, stretched on the side to which the groups are skewed (Johnson, 1978)."""
    groups = len(replicates)
    influence = (groups - 1) * (replicates.mean() - replicates)
    deviation = influence.std(ddof=1)
    if not deviation > 1e-12:
        # Rows that all agree rule out only what more than 3 in `sample` of the others would show.
        unseen = min(3 / sample, 1 - sample / n)
        return value - unseen * (value - limits[0]), value + unseen * (min(limits[1], value + 1) - value)
    t = stdtrit(groups - 1, (1 + CONFIDENCE) / 2)
    lean = np.mean((influence / deviation) ** 3) * (2 * t * t + 1) / (6 * groups**0.5)
    error = deviation * np.sqrt((1 - sample / n) / groups)
    return value - error * (t - min(lean, 0)), value + error * (t + max(lean, 0))
