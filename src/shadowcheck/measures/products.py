"""|a - b|² as |a|² + |b|² - 2 a·b, which one matrix product gives for a whole block."""

from typing import Any

import numpy as np

from shadowcheck.measures.sources import Columns
from shadowcheck.measures.storage import chunks
from shadowcheck.validation import Array

CENTRE_ROWS = 33


class Factors:
    """Rows (b, 1, |b|²), about a centre that no far row can move. `norms` are the squared ones."""

    def __init__(self, points: Array, dtype: Any, more_norms: Any = 0.0) -> None:
        n, features = points.shape
        some = np.sort(points[:: -(-n // CENTRE_ROWS)], axis=0)
        centre = some[len(some) // 2].astype(np.float64)
        self.table, self.norms = np.empty((n, features + 2), dtype), np.zeros(n) + more_norms
        with np.errstate(over="ignore"):
            for part in chunks(n, features):
                centred = points[part] - centre
                self.table[part, :-2] = centred
                self.norms[part] += np.einsum("ij,ij->i", centred, centred)
            self.table[:, -2], self.table[:, -1] = 1, self.norms

    def queries(self, rows: Columns) -> Array:
        """Rows (-2a, |a|², 1)."""
        table = self.table[rows]
        return np.hstack([-2 * table[:, :-2], table[:, -1:], table[:, -2:-1]])

    def multiply(self, rows: Array, columns: Columns) -> Array:
        return self.queries(rows) @ self.table[columns].T
