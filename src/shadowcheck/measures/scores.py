"""The result of measuring one embedding."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from shadowcheck.validation import Array


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Mapping[str, float]):
    """A mapping from each measure's name to its value, which is NaN where the measure is undefined.

    `interval[name]` is (value, value) unless the name is in `estimated`. `pointwise[name]` has one value
    for each of `rows`, the query rows. `curves` holds `q_nx`, `r_nx` and `lcmc` for K = 1 .. n - 2 when
    `rnx_auc`, `q_local` or `q_global` was asked for. `sample` is None when every row was a query.
    `use_rep` is the part of an AnnData that was the data.
    """

    by_name: Mapping[str, float]
    interval: Mapping[str, tuple[float, float]]
    estimated: frozenset[str]
    pointwise: Mapping[str, Array]
    curves: Mapping[str, Array]
    rows: Array
    n: int
    k: int
    metric: str
    sample: int | None
    rng: Any
    use_rep: str | None = None

    def of_every_row(self, name: str) -> Array:
        """`pointwise[name]` at its place among all n rows, with NaN for those that have no value."""
        values = np.full(self.n, np.nan)
        values[self.rows] = self.pointwise.get(name, np.nan)
        return values

    def __getitem__(self, name: str) -> float:
        return self.by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.by_name)

    def __len__(self) -> int:
        return len(self.by_name)

    def __repr__(self) -> str:
        shown = [
            f"{name}~{value:.4f} [{self.interval[name][0]:.4f}, {self.interval[name][1]:.4f}]"
            if name in self.estimated
            else f"{name}={value:.4f}"
            for name, value in self.items()
        ]
        part = f", use_rep={self.use_rep!r}" if self.use_rep else ""
        return f"Scores({', '.join(shown)}; n={self.n}, k={self.k}, sample={self.sample}{part})"
