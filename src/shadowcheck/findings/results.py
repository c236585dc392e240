"""What a detector reports."""

from dataclasses import dataclass
from typing import Literal

from shadowcheck.validation import Array

CODES = (
    "collapsed",
    "arbitrary_axes",
    "no_better_than_chance",
    "zero_variance",
    "concentrated",
    "torn",
    "squashed",
    "folded",
    "hole_lost",
    "hole_invented",
)

Status = Literal["found", "clear", "not_applicable", "not_run"]


@dataclass(frozen=True, eq=False)
class Finding:
    """One way in which a map misleads.

    `extent` is the share of the examined rows that it touches, and `rows` are their positions in X.
    `zero_variance` concerns columns: its extent is their share, and it has no rows.
    Where a subsample was examined, `sample` is its size. `islands` counts the pieces that `torn` left.
    """

    code: str
    message: str
    advice: str
    extent: float
    rows: Array
    sample: int | None = None
    islands: int = 0


@dataclass(frozen=True)
class Check:
    """How the search for one kind of finding ended, and why. Only `clear` is a pass."""

    code: str
    status: Status
    reason: str
