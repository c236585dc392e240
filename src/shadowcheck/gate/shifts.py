"""Finds a block of rows that each hold the place of the next row, or of the one before."""

from itertools import product
from typing import NamedTuple

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.validation import Array

NEARER = 0.9  # how much nearer to its true neighbours the other row's place must be
# A row scores WIN if it is, else LOSS. Were that a coin's toss, the best run of n rows would pass
# (log(n) + SURPRISE) / RATE about once in exp(SURPRISE): RATE solves exp(RATE WIN) + exp(RATE LOSS) = 2.
WIN, LOSS, RATE, SURPRISE = 0.7, -1.3, 0.64, 5


class Shift(NamedTuple):
    """Each of `rows` belongs at the place of the row `step` further on."""

    rows: Array
    step: int


def shifted_block(audit: Audit) -> Shift | None:
    points, n = audit.embedding, len(audit.embedding)
    if not audit.neighbors.size or not len(rows := np.flatnonzero(audit.neighbors[:, 0] >= 0)):
        return None
    neighbours = audit.neighbors[rows]

    def distance(step: int, neighbours_step: int) -> Array:
        own, theirs = points[(rows + step) % n], (neighbours + neighbours_step) % n
        return np.median([np.linalg.norm(points[column] - own, axis=1) for column in theirs.T], axis=0)

    drawn, shift = distance(0, 0), None
    best = (np.log(len(rows)) + SURPRISE) / RATE
    # In a block that fills most of the map, a row's neighbours are shifted with it.
    for step, together in product((-1, 1), (0, 1)):
        scores = np.where(distance(step, step * together) < NEARER * drawn, WIN, LOSS)
        totals = np.concatenate([[0], np.cumsum(scores)])
        gains = totals - np.minimum.accumulate(totals)
        if gains.max() > best:
            best, end = gains.max(), gains.argmax()
            shift = Shift(np.arange(rows[totals[:end].argmin()], rows[end - 1] + 1), step)
    return shift
