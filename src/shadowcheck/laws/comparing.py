"""When two fits, or two calls of `transform`, count as the same."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np

from shadowcheck.laws.families import DETERMINISTIC
from shadowcheck.laws.gaps import column_space, distance_gap, position_gap, trustworthiness
from shadowcheck.laws.outcomes import Undecided, Unstable, Violation, require
from shadowcheck.laws.subject import Fit, Subject
from shadowcheck.validation import Array

MOVE = "Largest move, over the map's extent"
NUDGES = 8
MARGIN = 10  # times the largest effect of a nudge
MEANINGLESS = 0.25  # an excuse this wide would let a wrong map pass
# A sound neighbour map of these examples scores 0.8 or more, and one of other data 0.5. This is halfway.
TRUST_LOST = 0.15


class Loan:
    """Hands out copies of arrays, and later counts the entries that were written to."""

    def __init__(self) -> None:
        self.pairs: list[tuple[Array, Array]] = []

    def __call__(self, array: Array) -> Array:
        lent = array.copy()
        self.pairs.append((array, lent))
        return lent

    def overwritten(self) -> int:
        return sum(int(np.sum(lent != original)) for original, lent in self.pairs)


def require_same_map(
    subject: Subject,
    base: Fit,
    other: Fit,
    change: str = "",
    *,
    order: Any = slice(None),
    reach: float = 0,
    rescale: bool = False,
    same_sums: bool = False,
) -> None:
    """Require that `other`, whose rows are those of `base` in `order`, is the same map.

    Maps are compared by their distances. LDA and CCA fix only a subspace, so for them any invertible map
    is free. Rounding can send a neighbour embedding anywhere, so it need only be as good. `same_sums`
    says that the reducer got the same numbers, which leaves it no room to approximate differently.

    How far rounding may move a map depends on the reducer's conditioning, so that is measured: X is
    nudged by the rounding of numbers as large as `reach`, and fitted again with the same seed.
    """
    if subject.family == "neighbors":
        before, after = (trustworthiness(base.X, fit.embedding) for fit in (base, other))
        require(f"Fall in trustworthiness{change}", before - after, TRUST_LOST)
        return

    def gap(first: Array, second: Array) -> float:
        if subject.family in ("lda", "cca"):
            first, second = column_space(first), column_space(second)
        return distance_gap(first, second, rescale=rescale)

    observed = gap(base.embedding[order], other.embedding)
    allowed = max(base.rounding, other.rounding)
    if not same_sums:  # each of two approximate maps may be off by the tolerance
        allowed = max(allowed, base.allowance, other.allowance, 2 * (subject.tolerance or 0))
    noise = 2 * max(base.epsilon, other.epsilon) * max(abs(base.X).max(), reach)
    excuse = 0.0
    for seed in range(NUDGES):
        if observed <= allowed + excuse or not subject.repeatable:  # randomness is not conditioning
            break
        nudged = subject.fit(nudge(base.X, noise, seed), base.y)
        excuse = max(excuse, MARGIN * gap(base.embedding, nudged.embedding))
    require(f"Largest change in a distance{change}, over the largest distance", observed, allowed + excuse)
    if excuse > MEANINGLESS:
        kind = Unstable if subject.family in DETERMINISTIC else Undecided
        raise kind("Noise the size of the input's rounding changes the map.")


def require_same_places(
    fit: Fit, usual: Callable[[], Array], changed: Array, change: str, allowed: float
) -> None:
    """Require that `changed` is what `usual()` gives, unless that differs from one call to the next."""
    expected = usual()
    observed = position_gap(expected, changed, whole=fit.embedding)
    if not observed <= allowed and position_gap(expected, usual(), whole=fit.embedding) > allowed:
        raise Undecided("Two equal calls put the same rows in different places.")
    require(f"Largest move{change}, over the map's extent", observed, allowed)


def require_same_transform(subject: Subject, usual: Fit, other: Fit, change: str, allowed: float) -> None:
    """Require that two models of the same data put new rows in the same places, if they can place any."""
    if subject.transforms:
        new = between_rows(usual.X)
        placed = subject.transform(other, new, usual.y)
        expected = partial(subject.transform, usual, new, usual.y)
        require_same_places(usual, expected, placed, f" in transform{change}", allowed)


def require_width(subject: Subject, fit: Fit) -> None:
    """Require `n_components` columns, where that is a whole number."""
    width, wanted = fit.embedding.shape[1], subject.parameter("n_components")
    if isinstance(wanted, Integral) and width != wanted:
        message = f"The output has {width} column(s), but n_components is {wanted}."
        raise Violation(message, width, int(wanted))


def coincide(first: Fit, second: Fit) -> bool:
    """Whether two fits put every row in the same place, with no axis flipped or added."""
    if first.embedding.shape != second.embedding.shape:
        return False
    gap = position_gap(first.embedding, second.embedding, whole=first.embedding)
    return gap <= max(first.rounding, second.rounding)


def nudge(X: Array, noise: float, seed: int = 0) -> Array:
    """X with normal noise of this deviation. Non-negative data stays so."""
    nudged = X + np.random.default_rng(seed).normal(0, noise, X.shape)
    return abs(nudged) if X.min() >= 0 else nudged


def between_rows(X: Array) -> Array:
    """New points between the training rows, so that they are valid wherever those are."""
    return 0.8 * X + 0.2 * np.roll(X, 1, axis=0)
