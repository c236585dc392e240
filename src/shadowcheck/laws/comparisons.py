"""How far apart two maps are, and when two fits or two calls of `transform` count as the same."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from scipy.linalg import orth
from scipy.spatial.distance import cdist

from shadowcheck.geometry import graph_paths
from shadowcheck.laws.families import DETERMINISTIC
from shadowcheck.laws.subject import Fit, Subject
from shadowcheck.laws.violations import Undecided, Unstable, Unsupported, Violation, require, trying
from shadowcheck.validation import Array

ANCHORS = 100  # every row's distance to this many fixes a map, at a cost that grows only with the rows
NEIGHBORS = 5  # scikit-learn's default, for trustworthiness and for a graph
NUDGES = 8
MARGIN = 10  # times the largest effect of a nudge
MEANINGLESS = 0.25  # this much slack would let a wrong map pass
# A sound neighbour map of these examples scores 0.8 or more, and one of other data 0.5. This is halfway.
TRUST_LOST = 0.15
NOT_REPEATABLE = "Two equal calls give different results, so a difference proves nothing."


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


def position_gap(first: Array, second: Array, *, whole: Array | None = None) -> float:
    """The largest difference in any coordinate, over the extent of the `whole` map, or else of the first."""
    require_same_shape(first, second)
    extent = np.ptp(first if whole is None else whole, axis=0).max()
    return float(abs(first - second).max() / (extent or 1))


def distance_gap(first: Array, second: Array, *, rescale: bool = False) -> float:
    """The largest change in a distance, over the largest distance. Sign, rotation and shift are free."""
    step = max(1, len(first) // ANCHORS)
    before, after = cdist(first, first[::step]), cdist(second, second[::step])
    if rescale:
        after *= before.max() / (after.max() or 1)
    return float(abs(before - after).max() / (before.max() or 1))


def column_space(Y: Array) -> Array:
    """Orthonormal coordinates for the centred columns, which every invertible map of Y shares."""
    return orth(Y - Y.mean(axis=0))


def trustworthiness(X: Array, Y: Array) -> float:
    """A map that is one single point gets 0."""
    from shadowcheck.measures import measure

    if not np.ptp(Y, axis=0).any():
        return 0
    return float(measure(X, Y, ["trustworthiness"], k=NEIGHBORS)["trustworthiness"])


def coincide(first: Fit, second: Fit) -> bool:
    """Whether two fits put every row in the same place, with no axis flipped or added."""
    if first.embedding.shape != second.embedding.shape:
        return False
    return position_gap(first.embedding, second.embedding) <= max(first.rounding, second.rounding)


def require_same_shape(first: Array, second: Array) -> None:
    if first.shape != second.shape:
        raise Violation(f"The same rows came out with shapes {first.shape} and {second.shape}.")


def require_width(subject: Subject, fit: Fit) -> None:
    """Require `n_components` columns, where that is a whole number."""
    width, wanted = fit.embedding.shape[1], subject.parameter("n_components")
    if isinstance(wanted, Integral) and width != wanted:
        message = f"The output has {width} column(s), but n_components is {wanted}."
        raise Violation(message, width, int(wanted))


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

    def effect_of(X: Array) -> float:
        return gap(base.embedding, subject.fit(X, base.y, base.changes).embedding)

    is_random = observed > allowed and effect_of(base.X) > base.rounding
    if is_random and subject.family not in DETERMINISTIC:
        raise Undecided(NOT_REPEATABLE)
    slack = 0.0
    for seed in range(NUDGES):
        if observed <= allowed + slack or is_random:  # randomness is not conditioning
            break
        slack = max(slack, MARGIN * effect_of(nudge(base.X, noise, seed)))
    require(f"Largest change in a distance{change}, over the largest distance", observed, allowed + slack)
    if slack > MEANINGLESS:
        kind = Unstable if subject.family in DETERMINISTIC else Undecided
        raise kind("Noise the size of the input's rounding changes the map.")


def require_same_places(
    fit: Fit, expected: Array, placed: Array, change: str, allowed: float, *, again: Callable[[], Array]
) -> None:
    """Require that rows are `placed` as `expected`, unless finding that `again` gives something else."""
    observed = position_gap(expected, placed, whole=fit.embedding)
    if not observed <= allowed and position_gap(expected, again(), whole=fit.embedding) > allowed:
        raise Undecided(NOT_REPEATABLE)
    require(f"Largest move{change}, over the map's extent", observed, allowed)


def require_same_embedding(subject: Subject, usual: Fit, other: Fit, change: str, allowed: float) -> None:
    """Require that two models of the same data put its rows in the same places."""

    def refit() -> Array:
        return subject.fit(usual.X, usual.y).embedding

    require_same_places(usual, usual.embedding, other.embedding, change, allowed, again=refit)


def require_same_transform(subject: Subject, usual: Fit, other: Fit, change: str, allowed: float) -> None:
    """Require that two models of the same data put new rows in the same places, if they can place any."""
    new = between_rows(usual.X)
    place_as_usual = partial(subject.transform, usual, new, usual.y)
    try:
        expected = place_as_usual()
    except Unsupported:
        return
    with trying(f"new rows{change}"):
        placed = subject.transform(other, new, usual.y)
    require_same_places(usual, expected, placed, f" in transform{change}", allowed, again=place_as_usual)


def geodesics(subject: Subject, X: Array, sources: Array) -> Array:
    """Path lengths from the `sources` to all rows in the reducer's graph. Undecided if it is in pieces."""
    count = int(subject.largest("n_neighbors")) or NEIGHBORS
    if subject.family == "graph":  # some such methods count a point as its own neighbour
        count = max(1, count - 1)
    lengths, _ = graph_paths(X, sources, k=count)
    if np.isinf(lengths).any():
        raise Undecided("The neighbour graph is in pieces, so there is no single right map.")
    return lengths


def skip_graph_in_pieces(subject: Subject, X: Array) -> None:
    """Leave the example undecided if the reducer works on a graph that X leaves in pieces."""
    if subject.family in ("graph", "isomap"):
        geodesics(subject, X, np.array([0]))


def nudge(X: Array, noise: float, seed: int = 0) -> Array:
    """X with normal noise of this deviation. Non-negative data stays so."""
    nudged = X + np.random.default_rng(seed).normal(0, noise, X.shape)
    return abs(nudged) if X.min() >= 0 else nudged


def between_rows(X: Array) -> Array:
    """New points between the training rows, so that they are valid wherever those are."""
    return 0.8 * X + 0.2 * np.roll(X, 1, axis=0)
