"""Numbers and names as messages give them."""

from typing import Any


def times(ratio: float) -> str:
    """A ratio to two digits, as in "2.1 times"."""
    if ratio > 1000:
        return "over 1,000 times"
    if ratio < 0.001:
        return "under 0.001 times"
    return f"{ratio:,.0f} times" if ratio >= 9.95 else f"{ratio:#.2g} times"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def are(count: int) -> str:
    return "is" if count == 1 else "are"


def listed(items: Any, most: int = 8) -> str:
    """The first few, and how many more there are."""
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(map(str, items[:most])) + more
