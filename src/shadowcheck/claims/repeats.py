"""Claims that rest on a seed or another arbitrary choice, judged by repeating it."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice
from math import inf, sqrt
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.claims.claim import Claim, verdict_if
from shadowcheck.claims.judging import is_true, matches
from shadowcheck.claims.printed import PrintedFigure, read_figure
from shadowcheck.errors import InputError
from shadowcheck.validation import Array

# An article has some twenty figures to judge by an interval, so one at 95% would fail a true figure.
LEVEL = 0.99
# The computed value is drawn afresh on every kind of machine, so it must fail by chance more rarely still.
OWN_LEVEL = 0.999
FEWEST_DRAWS = 3
MANY_DRAWS = 1000
WIDEST_SHARE = 0.25  # of a quantity's whole range


def within(
    id: str,
    statement: str,
    printed: str | PrintedFigure,
    computed: float,
    draws: ArrayLike,
    *,
    limits: tuple[float, float] = (-inf, inf),
    note: str = "",
) -> Claim:
    """As `matches`, or else `consistent` if both figures could be one more of the draws.

    The printed figure must lie in their 99% prediction interval, and the computed one in that at 99.9%,
    which is the band that a snapshot holds. The interval is Student's, mean ± t s sqrt(1 + 1/n), or from
    1,000 draws on, their own quantiles. It is no evidence, and the claim fails, if it is wider than a
    quarter of the `limits` or, without limits, than the figure itself.

    Parameters
    ----------
    id, statement, printed, computed, note
        As in `matches`.
    draws
        At least 3 repeats of the computation at other seeds.
    limits
        The least and greatest value that the quantity can have, such as (-1, 1) for a correlation.

    References
    ----------
    Hahn and Meeker (1991), Statistical Intervals, Wiley.

    Examples
    --------
    >>> draws = [0.48, 0.49, 0.50, 0.51, 0.52]
    >>> [within("score", "The score", "0.500", ours, draws).verdict for ours in (0.5, 0.53, 99)]
    ['reproduced', 'consistent', 'failed']
    """
    figure = read_figure(printed)
    claim = matches(id, statement, figure, computed, note=note)
    if figure.relation:
        return claim.varying()
    value, sample = float(claim.computed), np.asarray(draws, dtype=float)
    if sample.size < FEWEST_DRAWS:
        raise InputError(f"{id!r} needs at least {FEWEST_DRAWS} draws, but has {sample.size}. Add seeds.")
    low, high = np.clip(_interval(sample, LEVEL), *limits)
    least, most = np.clip(_interval(sample, OWN_LEVEL), *limits)
    span = limits[1] - limits[0]
    widest = WIDEST_SHARE * span if span < inf else max(abs(figure.value), abs(low + high) / 2)
    wide = high - low > widest

    objection = ""
    if not low - figure.half_unit <= figure.value <= high + figure.half_unit:
        objection = "The printed figure is outside the interval."
    elif not least - figure.half_unit <= value <= most + figure.half_unit:
        objection = "The computed value is unlike its own repeats."
    elif wide:
        objection = "The interval is too wide to refute anything. Add draws, or state the quantity's limits."
    if wide:  # and a snapshot could not notice a change either
        least, most = sample.min(initial=value), sample.max(initial=value)
    source = f"{LEVEL:.0%} prediction interval, {sample.size:,} draws"
    return replace(
        claim,
        verdict=verdict_if(not objection, "consistent") if claim.failed else "reproduced",
        tolerance=f"{figure.alike(low)} to {figure.alike(high)} ({source})",
        band=(float(min(least, value) - figure.half_unit), float(max(most, value) + figure.half_unit)),
        note=f"{claim.note} {objection}".strip() if claim.failed else note,
        may_be=("reproduced", "consistent"),
    )


def _interval(sample: Array, level: float) -> Array:
    from scipy.special import stdtrit

    tails = np.array([1 - level, 1 + level]) / 2
    if sample.size >= MANY_DRAWS:
        return np.quantile(sample, tails, method="weibull")  # the ranks that cover a further draw
    deviation = sample.std(ddof=1) * sqrt(1 + 1 / sample.size)
    return sample.mean() + stdtrit(sample.size - 1, tails) * deviation


def across_seeds(
    id: str,
    statement: str,
    outcomes: Iterable[Any],
    *,
    others: int | None = None,
    rule: str = "",
    note: str = "",
) -> Claim:
    """Judge a conclusion by whether it held at the article's seed and at half of the others.

    It is `fragile` if it holds at the article's seed but at fewer than half. With no other seed it fails.

    Parameters
    ----------
    id, statement, note
        As in `matches`.
    outcomes
        Whether it held at each seed, the article's first.
    others
        How many other seeds there are. If given, `outcomes` may be a generator, and is read only until
        the rest could not change the verdict.
    rule
        What was required at each seed, in words, for the report.

    Examples
    --------
    >>> across_seeds("steady", "The score is steady", [True, False, False, True]).verdict
    'fragile'
    """
    if others is None:
        outcomes = list(outcomes)
        others = len(outcomes) - 1
    remaining = map(is_true, outcomes)
    first = next(remaining, False)
    held = tried = 0
    robust = fragile = False
    for outcome in islice(remaining, max(others, 0)):
        held += outcome
        tried += 1
        robust, fragile = 2 * held >= others, 2 * (tried - held) > others
        if (robust or fragile) and not isinstance(outcomes, list):
            break
    verdict = verdict_if(first and (robust or fragile), "fragile" if fragile else "reproduced")
    start = "true at the article's seed and" if first else "false at the article's seed, true at"
    share = f"{start} {held} of {tried} others"
    if 0 < tried < others:
        share += f", which settles it for {others}"
    required = "; ".join(filter(None, [rule, "at half of the other seeds"]))
    return Claim(id, statement, verdict, share, tolerance=required, note=note)
