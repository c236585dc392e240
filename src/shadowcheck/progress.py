"""A progress bar that appears only for long work in a terminal or notebook."""

from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 2.0


def track(items: Iterable[Item], total: int, description: str) -> Iterator[Item]:
    """Yield `items`, with a bar on standard error once they have taken a while."""
    remaining = iter(items)
    start = monotonic()
    for done, item in enumerate(remaining, 1):
        yield item
        if done < total and monotonic() - start > QUIET_SECONDS:
            from rich import console, progress

            screen = console.Console(stderr=True)
            watched = screen.is_terminal or screen.is_jupyter
            yield from progress.track(
                remaining, description, total, done, console=screen, transient=True, disable=not watched
            )
