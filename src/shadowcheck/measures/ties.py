"""The tie rule: which distances count as equal, and the ranks that follow."""

from typing import Any, NamedTuple

import numpy as np

from shadowcheck.validation import Array

SPAN = 4  # a class spans at most this many tolerances
REACH = SPAN + 2  # so distances further than this many tolerances away cannot affect a distance's class


class Ranks(NamedTuple):
    """For each distance, how many are strictly nearer and how many tie with it, itself included."""

    nearer: Array
    tied: Array

    def weight(self, k: int) -> Array:
        """How much of each point belongs to the k-neighbourhood."""
        return np.clip((k - self.nearer) / self.tied, 0, 1)


def tie_classes(ordered: Array, tolerances: Any) -> tuple[Array, Array]:
    """The starts and stops of the classes of two or more, in sorted lists that infinities keep apart.

    A run whose gaps are within the tolerance is a class if it is short. A longer run is merely dense:
    there only equal values tie.
    """
    tolerances = np.broadcast_to(tolerances, ordered.shape)
    with np.errstate(invalid="ignore"):
        gaps = np.diff(ordered)
    starts, stops = _runs((gaps >= 0) & (gaps <= tolerances[:-1]))
    short = ordered[stops - 1] - ordered[starts] <= SPAN * tolerances[starts]
    if short.all():
        return starts, stops
    joined = gaps == 0
    joined[ranges(starts[short], (stops - starts - 1)[short])] = True
    return _runs(joined)


def rank_all(ordered: Array, tolerances: Any) -> Ranks:
    """The ranks of every entry of `ordered`, counted from its start."""
    starts, stops = tie_classes(ordered, tolerances)
    # Stretches of untied entries alternate with the classes.
    lengths = np.diff(np.column_stack([starts, stops]).ravel(), prepend=0, append=len(ordered))
    sizes, firsts = np.ones_like(lengths), np.full_like(lengths, len(ordered))
    sizes[1::2], firsts[1::2] = stops - starts, starts
    nearer = np.repeat(firsts, lengths)
    return Ranks(np.minimum(nearer, np.arange(len(ordered)), out=nearer), np.repeat(sizes, lengths))


def rank_at(ordered: Array, tolerances: Any, positions: Array) -> Ranks:
    """`rank_all` for a few positions."""
    starts, stops = (np.append(ends, len(ordered)) for ends in tie_classes(ordered, tolerances))
    following = np.searchsorted(stops, positions, "right")
    inside = starts[following] <= positions
    sizes = stops[following] - starts[following]
    return Ranks(np.where(inside, starts[following], positions), np.where(inside, sizes, 1))


def ranges(starts: Any, sizes: Array) -> Array:
    """The ranges of the given starts and sizes, end to end."""
    return np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)


def _runs(joined: Array) -> tuple[Array, Array]:
    padded = np.concatenate([[False], joined, [False]])
    changes = np.flatnonzero(padded[1:] != padded[:-1])
    return changes[::2], changes[1::2] + 1
