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
    Where a subsample was examined, `sample` is its size, and `rows` come from it alone.
    """

    code: str
    message: str
    advice: str
    extent: float
    rows: Array
    sample: int | None = None


@dataclass(frozen=True)
class Check:
    """How the search for one kind of finding ended, and why. Only `clear` is a pass."""

    code: str
    status: Status
    reason: str
