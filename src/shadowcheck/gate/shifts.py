"""The gate's own finding: a block of rows that are each drawn at the place of the next, or the one before.

Where rows are sorted by group, such a block hardly moves a score. Yet each of its points is another row's.
"""

from dataclasses import replace

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.findings import Check, Finding
from shadowcheck.validation import Array

SHIFTED_ROWS = "shifted_rows"
SHARPNESS = 4  # a place half as far from a row's true neighbours gets 2**4 times the weight
STAKE = 0.8  # of the evidence rides on each row, so that one badly drawn row cannot end a block
BY_CHANCE = 0.001  # at most this share of sound maps show a block, if their rows are independent


def with_shifted_rows(audit: Audit) -> Audit:
    """The audit, with this check and any finding of it after the others."""
    if finding := shifted_rows(audit):
        check = Check(SHIFTED_ROWS, "found", finding.message)
        return replace(audit, findings=(*audit.findings, finding), checks=(*audit.checks, check))
    check = Check(SHIFTED_ROWS, "clear", "no block of rows is off by one")
    return replace(audit, checks=(*audit.checks, check))


def shifted_rows(audit: Audit) -> Finding | None:
    """The run of rows with the most evidence, if that is more than chance gives."""
    n, rows = len(audit.embedding), np.flatnonzero((audit.neighbors >= 0).any(axis=1))
    # In a block that fills most of the map, a row's neighbours are shifted together with it.
    bets = [*evidence(audit, rows, together=False).items(), *evidence(audit, rows, together=True).items()]
    most, finding = np.log(len(bets) * n / BY_CHANCE), None
    for step, of_each_row in bets:
        totals = np.cumsum(np.r_[0, of_each_row])
        gains = totals - np.minimum.accumulate(totals)
        if gains.max() > most:
            most, end = gains.max(), gains.argmax()
            finding = _finding(rows[totals[:end].argmin()], rows[end - 1], step, n)
    return finding


def evidence(audit: Audit, rows: Array, together: bool) -> dict[int, Array]:
    """For the steps -1 and 1, the log of each row's bet that it belongs at the place that far further on.

    The places of the row before, of its own and of the next share a weight of 3, by how near each is to its
    true neighbours. In a sound map its own does best and the other two alike, so either expects 1 at most.
    """
    points, near = audit.embedding, audit.neighbors[rows]
    distances = np.array([_distance(points, rows + step, near + step * together) for step in (-1, 0, 1)])
    nearness = np.divide(distances.min(axis=0), distances, out=np.ones_like(distances), where=distances > 0)
    weights = nearness**SHARPNESS
    payoffs = weights / weights.mean(axis=0)
    # Between two of its true neighbours, as along a sorted path, a row's own place need not do best.
    flanked = (np.abs(near - rows[:, None]) == 1).sum(axis=1) == 2
    payoffs[:, flanked] = 1
    before, _, after = np.log(1 - STAKE + STAKE * payoffs)
    return {-1: before, 1: after}


def _distance(points: Array, rows: Array, neighbours: Array) -> Array:
    """The median distance from each row's point to its neighbours'. Positions wrap around."""
    own = points[rows % len(points)].astype(float)
    lengths = [np.hypot.reduce(points[column % len(points)] - own, axis=1) for column in neighbours.T]
    return np.median(lengths, axis=0)


def _finding(first: int, last: int, step: int, n: int) -> Finding:
    rows = np.arange(first, last + 1)
    return Finding(
        code=SHIFTED_ROWS,
        message=f"From about row {first:,} to row {last:,}, each row belongs where the row "
        f"{'after' if step > 0 else 'before'} it is drawn: the map is off by one there.",
        advice="Look for a row that was dropped or repeated where that block starts, as at a batch's edge.",
        extent=len(rows) / n,
        rows=rows,
    )
