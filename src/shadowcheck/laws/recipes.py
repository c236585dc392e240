"""Large examples, each made from a few numbers so that a failure can be printed and shrunk."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from shadowcheck.validation import Array

LEAD = 2  # the kept axes stand this far above the rest, so that the right map is well determined
FAR = 100  # between two far clusters, each of which is about 10 across


@dataclass(frozen=True)
class Recipe:
    """Normal points in any pose, with a slowly falling spectrum: axis i has a spread of 1 / sqrt(i).

    Parameters
    ----------
    rows, columns : int
        The shape of X.
    components : int
        This many leading axes have twice that spread.
    companion : {"labels", "view", "clusters"}, optional
        Also make class labels or a second view as `y`, or part the rows into two far `clusters`.
    non_negative : bool
        Drop the signs.
    seed : int
        Fixes the entries.

    Examples
    --------
    >>> Recipe(rows=1001, columns=3).inputs()["X"].shape
    (1001, 3)
    """

    rows: int
    columns: int
    components: int = 2
    companion: Literal["labels", "view", "clusters"] | None = None
    non_negative: bool = False
    seed: int = 0

    def inputs(self) -> dict[str, Array]:
        """X and its companion by name, as a law's `replay` takes them."""
        rng = np.random.default_rng(self.seed)
        others: dict[str, Array] = {}
        scores = rng.normal(size=(self.rows, self.columns))
        extent = self.components + 1
        if self.companion == "labels":
            others["y"] = rng.permutation(self.rows) % extent
            scores[:, :extent] += np.diag(np.linspace(4, 2, extent))[others["y"]]
        if self.companion == "view":
            noise = rng.normal(size=(self.rows, extent))
            others["y"] = scores[:, :extent] * np.geomspace(2, 0.3, extent) + noise
        if self.companion == "clusters":
            others["clusters"] = rng.permutation(self.rows) % 2
            scores[:, 0] += FAR * others["clusters"]
        spreads = np.arange(1, self.columns + 1) ** -0.5
        spreads[: self.components] *= LEAD
        pose = np.linalg.qr(rng.normal(size=(self.columns, self.columns)))[0]
        X = scores * spreads @ pose + rng.normal(size=self.columns)
        return {"X": abs(X) if self.non_negative else X} | others
