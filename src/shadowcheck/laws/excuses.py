"""Reasons to skip a law that several laws share. Each gives None where the law applies."""

from collections.abc import Callable

from shadowcheck.laws.families import DETERMINISTIC
from shadowcheck.laws.subject import Subject

Excuse = Callable[[Subject], str | None]


def lacks(method: str) -> Excuse:
    reason = f"The reducer has no {method} method."
    return lambda subject: None if hasattr(subject.reducer, method) else reason


def may_overwrite(subject: Subject) -> str | None:
    # Only among estimators does `copy` have this meaning. In scanpy it says whether to return a result.
    allowed = subject.estimators and any(value is False for value in subject.values("copy"))
    return "copy=False lets the reducer overwrite its input." if allowed else None


def no_transform(subject: Subject) -> str | None:
    return subject.why_no_transform


def takes_distances(subject: Subject) -> str | None:
    return "The reducer takes distances, not points." if subject.precomputed else None


def unrepeatable(subject: Subject) -> str | None:
    """Deterministic families have no such excuse, and neighbour embeddings are compared by quality."""
    if subject.family in DETERMINISTIC | {"neighbors"} or subject.repeatable:
        return None
    return "Two fits of the same data differ, so a difference would prove nothing."
