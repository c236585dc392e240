"""What the five studies add to `shadowcheck.claims`: their printed figures, and one kind of claim."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from shadowcheck.claims import Claim, Table, above, compared, holds, matches, read_table
from shadowcheck.validation import Array

if TYPE_CHECKING:
    from pandas import DataFrame

FOLDER = Path(__file__).with_name("printed")
_read = cache(read_table)


class Printed:
    """An article's tables, and the figures in its text by the ids of their claims."""

    def __init__(self, study: str) -> None:
        self.file = FOLDER / f"{study}.md"

    def table(self, caption: str) -> "DataFrame":
        table = _read(self.file, caption).copy()
        table.attrs["where"] = table.attrs["where"].replace(str(FOLDER), FOLDER.name)
        return table

    def compared(self, id: str, caption: str, computed: Any, **options: Any) -> Table:
        return compared(id, caption, self.table(caption), computed, **options)

    def figure(self, id: str) -> str:
        return _read(self.file, "Figures in the text").loc[id, "Figure"]

    def matches(self, id: str, statement: str, computed: float, *, note: str = "") -> Claim:
        return matches(id, statement, self.figure(id), computed, note=note)


def beats(
    id: str, statement: str, scores: Array, rivals: Array | float, rival: str, *, note: str = ""
) -> Claim:
    """`reproduced` if the score is the higher one on the whole, and in most of the splits."""
    wins = np.greater(scores, rivals)
    mean = above(id, "mean", np.mean(scores), float(np.mean(rivals)), reason=rival)
    shown = f"{mean.shown}; higher in {wins.sum()} of {wins.size} splits"
    return holds(id, statement, [mean, wins.mean() > 0.5], shown, rule="higher in most splits", note=note)
