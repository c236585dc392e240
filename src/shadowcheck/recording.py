"""Hands results to whoever gathers them, without the computing code knowing about pytest."""

from collections.abc import Callable
from typing import Any

listeners: list[Callable[[Any], None]] = []


def record(result: Any) -> None:
    """Announce an audit or a law's outcome. Nothing is kept unless a report is being gathered."""
    for listener in listeners:
        listener(result)
