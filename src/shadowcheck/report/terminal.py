"""Text that is safe to print."""


def printable(text: str) -> str:
    """Users' text may hold terminal escapes, which are spelt out instead."""
    return "".join(
        letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text
    )
