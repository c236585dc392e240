"""Hands results to whoever gathers them, without the computing code knowing about pytest."""

from collections.abc import Callable
from typing import Any

listeners: list[Callable[[Any], None]] = []


def record(result: Any) -> None:
    """Announce an audit, a law's outcome or an asserted claim. Only a report being gathered keeps it."""
    for listener in listeners:
        listener(result)
