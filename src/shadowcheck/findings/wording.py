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


def identified(positions: Any, names: Any, most: int = 8) -> str:
    """The first few of some rows or columns, by name if they have names, and how many more there are."""
    more = f" and {len(positions) - most:,} more" if len(positions) > most else ""
    if names is None:
        return f"{', '.join(map(str, positions[:most]))}{more}, counting from 0"
    return ", ".join(f"'{names[position]}'" for position in positions[:most]) + more
