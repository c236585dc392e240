"""What a detector reports, and what a reader may conclude from all of them."""

from dataclasses import dataclass
from typing import Literal

from shadowcheck.validation import Array

Status = Literal["found", "clear", "not_applicable", "not_run"]
About = Literal["map", "data"]
Trust = Literal["yes", "no", "cannot tell"]


@dataclass(frozen=True, eq=False)
class Finding:
    """One way in which a map misleads.

    Attributes
    ----------
    code, message, advice : str
        The kind of fault, what was seen, and what to do about it.
    extent : float
        The share of the examined rows that it touches. For `zero_variance`, the share of columns.
    rows : array
        Their positions in X, worst first where some are worse than others.
    sample : int or None
        The size of the subsample, if not every row was examined.
    islands : int
        How many islands `torn` left.
    groups : tuple of tuples of str
        The names of the groups that it concerns, worst first. Empty if it concerns none.
    about : {"map", "data"}
        "data" if even a perfect copy of X would have it.
    """

    code: str
    message: str
    advice: str
    extent: float
    rows: Array
    sample: int | None = None
    islands: int = 0
    groups: tuple[tuple[str, ...], ...] = ()
    about: About = "map"


@dataclass(frozen=True)
class Check:
    """How the search for one kind of finding ended, and why. Only `clear` is a pass.

    `suspect` is the extent that the finding would have at half its margin: about as far as another seed
    of the same reducer may take it. `version` rises when the code's meaning changes. `sample` is the size
    of the subsample, if not every row was examined.
    """

    code: str
    status: Status
    reason: str
    suspect: float = 0.0
    version: int = 1
    sample: int | None = None


@dataclass(frozen=True)
class Answer:
    """Whether a reader may trust one aspect of a map.

    `topic` is "neighbours", "gaps", "overlaps", "distances", "sizes" or "outliers".
    """

    topic: str
    answer: Trust
    reason: str
