"""The error that bad input raises."""

from collections.abc import Collection


class InputError(ValueError):
    """Bad input. The message names the argument, the rule, the actual value and the way out.

    Examples
    --------
    >>> check_name("metric", "cosin", ["cosine", "yule"])
    Traceback (most recent call last):
    shadowcheck.errors.InputError: Unknown metric 'cosin'. Did you mean 'cosine'? Choose from: cosine, yule.
    """


def check_name(kind: str, name: object, known: Collection[str]) -> None:
    """Refuse a name that is not in `known`, offering the nearest one."""
    if isinstance(name, str) and name in known:
        return
    from difflib import get_close_matches

    guesses = get_close_matches(str(name).lower(), known, n=1)
    hint = f" Did you mean {guesses[0]!r}?" if guesses else ""
    raise InputError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(known)}.")
