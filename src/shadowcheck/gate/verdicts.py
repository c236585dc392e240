"""What the gate reports."""

from dataclasses import dataclass
from math import isfinite


@dataclass(frozen=True)
class Cause:
    """One thing that went wrong in a map, and where.

    `code` is a finding's, or one of those in `causes.py`. `groups` and `rows` are worst first, and
    `rows` are only the first of `row_count`.
    """

    code: str
    message: str
    advice: str = ""
    groups: tuple[tuple[str, ...], ...] = ()
    row_count: int = 0
    rows: tuple[int, ...] = ()
    ids: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Verdict:
    """How one embedding fared under one rule.

    `subject` is the measure or finding that the rule is about, and `detail` words its values: `now`, the
    mean of the accepted runs (`before`), and the worst that would pass (`limit`). Of an embedding's
    failures, the one to read first holds the `causes` of them all, likeliest first.
    """

    embedding: str
    rule: str
    passed: bool
    detail: str
    subject: str
    now: float | None
    limit: float | None
    before: float | None = None
    causes: tuple[Cause, ...] = ()

    def __post_init__(self) -> None:
        for name in ("now", "limit"):
            if (value := getattr(self, name)) is not None and not isfinite(value):  # JSON has no infinity
                object.__setattr__(self, name, None)
