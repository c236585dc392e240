"""Word of long work: a bar in a terminal or notebook, and one line wherever it will take minutes."""

import sys
from collections.abc import Iterable, Iterator
from time import monotonic
from typing import TypeVar

Item = TypeVar("Item")

QUIET_SECONDS = 2.0
LONG_SECONDS = 60.0


def track(
    items: Iterable[Item], total: int, description: str = "Measuring", advice: str = ""
) -> Iterator[Item]:
    """Yield `items`, which take about equally long. `advice` says how to make long work shorter."""
    remaining = iter(items)
    for done, item in enumerate(remaining, 1):
        yield item
        if done == 1:  # the first item may have waited for a compiler
            start = monotonic()
        elif done < total and (elapsed := monotonic() - start) > QUIET_SECONDS:
            from rich import console, progress

            if advice and (left := elapsed * (total - done) / (done - 1)) > LONG_SECONDS:
                message = f"{description} will take about {left / 60:.0f} more minute(s). {advice}"
                print(message, file=sys.stderr)
            screen = console.Console(stderr=True)
            watched = screen.is_terminal or screen.is_jupyter
            yield from progress.track(
                remaining, description, total, done, console=screen, transient=True, disable=not watched
            )
