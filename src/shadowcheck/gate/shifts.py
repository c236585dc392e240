"""The gate's own finding: a block of rows that are each drawn at the place of the next, or the one before.

Where rows are sorted by group, such a block hardly moves a score. Yet each of its points is another row's.
"""

from dataclasses import replace
from itertools import product

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.findings import Check, Finding
from shadowcheck.validation import Array

SHIFTED_ROWS = "shifted_rows"
STEPS = (-1, 0, 1)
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
    rows = np.flatnonzero((audit.neighbors >= 0).any(axis=1))
    # In a block that fills most of the map, a row's neighbours are shifted with it.
    hypotheses = list(product((-1, 1), (False, True)))
    most, finding = np.log(len(hypotheses) * len(audit.embedding) / BY_CHANCE), None
    for step, together in hypotheses:
        totals = np.cumsum(np.r_[0, evidence(audit, rows, step, together)])
        gains = totals - np.minimum.accumulate(totals)
        if gains.max() > most:
            most, end = gains.max(), gains.argmax()
            finding = _finding(rows[totals[:end].argmin()], rows[end - 1], step, len(audit.embedding))
    return finding


def evidence(audit: Audit, rows: Array, step: int, together: bool) -> Array:
    """For each row, the log of a bet that it belongs at the place of the row `step` further on.

    The places of the row before, of its own and of the next share a weight of 3, by how near each is to its
    true neighbours. In a sound map its own does best and the other two alike, so either expects 1 at most.
    """
    points, neighbours = audit.embedding, audit.neighbors[rows]
    distances = np.array([_distance(points, rows + s, neighbours + s * together) for s in STEPS])
    nearness = np.divide(distances.min(axis=0), distances, out=np.ones_like(distances), where=distances > 0)
    weights = nearness**SHARPNESS
    payoff = weights[STEPS.index(step)] / weights.mean(axis=0)
    # Along a sorted path the next row is a true neighbour, whose place may well suit as much as its own.
    payoff[(neighbours == rows[:, None] + step).any(axis=1) & (payoff > 1)] = 1
    return np.log(1 - STAKE + STAKE * payoff)


def _distance(points: Array, rows: Array, neighbours: Array) -> Array:
    """The median distance from each row's point to its neighbours'. Positions wrap around."""
    own = points[rows % len(points)].astype(float)
    lengths = [
        np.hypot.reduce(points[column % len(points)] - own, axis=1, initial=0) for column in neighbours.T
    ]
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
