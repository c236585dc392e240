"""One input, and how it is to be read."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from shadowcheck.errors import InputError


@dataclass(frozen=True, eq=False)
class InputTable:
    """Values with the names of their rows and columns. The values are not validated yet.

    `ids` is a pandas Index, and `left_out` a DataFrame of the columns that are neither values nor ids.
    `id_column` names the ids where the index does not. `use_rep` is the values' place in an AnnData.
    Where scanpy's record of its neighbour graph chose that place, `recorded_metric` is the graph's metric.
    """

    name: str
    values: Any
    ids: Any = None
    columns: Sequence[str] = ()
    left_out: Any = None
    id_column: str | None = None
    use_rep: str | None = None
    recorded_metric: str | None = None
    matched_by: str | None = None

    def check_metric(self, metric: str) -> None:
        """The default metric would hold a map against other neighbours than those it was made from."""
        if metric == "euclidean" and self.recorded_metric not in (None, "euclidean", "l2"):
            raise InputError(
                f"The neighbour graph of {self.name} was built with the metric {self.recorded_metric}. "
                f'Pass metric="{self.recorded_metric}" (--metric {self.recorded_metric}), or name the data '
                "with use_rep (FILE:PART) to measure Euclidean distances in it."
            )

    def describe(self) -> dict[str, Any]:
        """Which columns were used, and how the rows were matched."""
        levels = [] if self.ids is None else [str(name) for name in self.ids.names if name is not None]
        return {
            "file": self.name,
            "shape": list(np.shape(self.values)),
            "columns": list(self.columns),
            "id_column": self.id_column or ", ".join(levels) or None,
            "left_out": [] if self.left_out is None else [str(name) for name in self.left_out.columns],
            "matched_by": self.matched_by,
        }


@dataclass(frozen=True)
class ColumnRules:
    """What the user said about a table's columns, and how a message points into it.

    With `conventions`, whole numbers under a name such as `id` or `cluster` are no feature. A caller's own
    DataFrame is read without them, since a reducer that was given it used every column of numbers.
    """

    name: str
    only: Sequence[str] = ()
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()
    id_columns: Sequence[str] = ()
    conventions: bool = False
    decimal: str = "."
    place: Callable[[int], str] = "row {} (counting from 0)".format
    flag: Callable[[str, object], str] | None = None

    def advice(self, words: str, flag: str, value: object) -> str:
        """Words that lead up to a flag of the command. Nothing in Python, which has no flags."""
        return words.format(self.flag(flag, value)) if self.flag else ""
