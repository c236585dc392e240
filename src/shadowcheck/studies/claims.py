"""What the five studies add to `shadowcheck.claims`: their printed figures, and one kind of claim."""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shadowcheck.claims import Claim, Table, above, compared, holds, matches, read_table

FOLDER = Path(__file__).with_name("printed")


class Printed:
    """An article's tables, and the figures in its text by the ids of their claims."""

    def __init__(self, study: str) -> None:
        self.file = FOLDER / f"{study}.md"

    def compared(self, id: str, caption: str, computed: Any, **options: Any) -> Table:
        table = compared(id, caption, read_table(self.file, caption), computed, **options)
        # The committed reports must not say where the package is installed.
        moved = [replace(cell, where=cell.where.replace(str(FOLDER), FOLDER.name)) for cell in table.claims]
        return table.revised(*moved)

    @cached_property
    def figures(self) -> dict[str, str]:
        return read_table(self.file, "Figures in the text")["Figure"].to_dict()

    def matches(self, id: str, statement: str, computed: float, *, note: str = "") -> Claim:
        return matches(id, statement, self.figures[id], computed, note=note)


def beats(
    id: str, statement: str, scores: NDArray, rivals: NDArray | float, rival: str, *, note: str = ""
) -> Claim:
    """`reproduced` if the score is the higher one on the whole, and in most of the splits."""
    wins = np.greater(scores, rivals)
    mean = above(id, "mean", np.mean(scores), float(np.mean(rivals)), reason=rival)
    shown = f"{mean.shown}; higher in {wins.sum()} of {wins.size} splits"
    return holds(id, statement, [mean, wins.mean() > 0.5], shown, rule="higher in most splits", note=note)
