"""Claims, and the functions that compute their verdicts. Each of them can give `failed`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.validation import Array

Verdict = Literal["reproduced", "consistent", "fragile", "corrected", "failed"]
Value = float | str

VERDICTS: dict[Verdict, str] = {
    "reproduced": "We compute the printed digits, or the statement holds.",
    "consistent": "The figure rests on an arbitrary choice, and lies in the prediction interval shown.",
    "fragile": "It holds at the article's seed, but not at most others.",
    "corrected": "It is mistaken or an artefact; the right statement is asserted instead.",
    "failed": "None of these.",
}
# A full run judges some twenty figures by an interval, so one at 95% would fail a true figure.
LEVEL = 0.99
MANY_DRAWS = 1000
EXACT = 1e-9


@dataclass(frozen=True)
class Claim:
    """A statement with the article's value, ours and a verdict.

    `printed` is the article's figure as text, with its precision. `note` gives further evidence.
    A claim with `may_be` depends on the solver or processor: snapshots hold those verdicts in
    place of its own, and leave out its value, tolerance and note.
    """

    id: str
    statement: str
    verdict: Verdict
    computed: Value
    printed: str = ""
    tolerance: str = "exact"
    note: str = ""
    correction: str = ""
    may_be: tuple[Verdict, ...] = ()

    @property
    def published(self) -> Value | None:
        """The article's figure, as a number where it is one."""
        try:
            return read_figure(self.printed)[0]
        except ArithmeticError:
            return self.printed or None

    def varying(self, *verdicts: Verdict) -> "Claim":
        """Mark the value as one that moves between machines, and name the verdicts it may take."""
        return replace(self, may_be=verdicts, verdict=self.verdict if self.verdict in verdicts else "failed")


def read_figure(printed: str) -> tuple[float, float]:
    """A printed figure's value, and half a unit in its last place.

    >>> read_figure("27.4%")
    (0.274, 0.0005)
    """
    number = Decimal(printed.removesuffix("%")).scaleb(-2 * printed.endswith("%"))
    return float(number), float(Decimal(5).scaleb(int(number.as_tuple().exponent) - 1))


def matches(
    id: str, statement: str, printed: str, computed: float, *, tolerance: float | None = None, note: str = ""
) -> Claim:
    """`reproduced` if we compute the printed digits (or come within a stated `tolerance` of them).

    >>> [matches("pi", "Pi", printed, np.pi).verdict for printed in ("3.14", "3.15")]
    ['reproduced', 'failed']
    """
    published, half_unit = read_figure(printed)
    allowed = half_unit if tolerance is None else tolerance
    close = abs(computed - published) <= allowed * (1 + EXACT)
    return Claim(id, statement, _if(close, "reproduced"), float(computed), printed, f"±{allowed:g}", note)


def within(id: str, statement: str, printed: str, computed: float, draws: ArrayLike) -> Claim:
    """As `matches`, or else `consistent` if the figure could be one more of `draws`.

    `draws` repeat the computation over its arbitrary choice. The interval allows for the printed precision.
    """
    published, half_unit = read_figure(printed)
    low, high = _prediction_interval(np.asarray(draws, dtype=float)) + np.array([-half_unit, half_unit])
    claim = matches(id, statement, printed, computed)
    if claim.verdict == "failed":
        likely = low <= published <= high and np.isfinite(computed)
        claim = replace(claim, verdict=_if(likely, "consistent"))
    interval = f"{low:.4f} to {high:.4f} ({LEVEL:.0%} prediction interval, {np.size(draws)} draws)"
    return replace(claim, tolerance=interval).varying("reproduced", "consistent")


def _prediction_interval(sample: Array) -> Array:
    """The sample's own quantiles if its tails are well filled; else Student's, for a bell curve."""
    from scipy.stats import t

    tails = [(1 - LEVEL) / 2, (1 + LEVEL) / 2]
    if sample.size >= MANY_DRAWS:
        return np.quantile(sample, tails)
    return sample.mean() + t.ppf(tails, sample.size - 1) * sample.std(ddof=1) * np.sqrt(1 + 1 / sample.size)


def holds(
    id: str, statement: str, condition: ArrayLike, computed: Value, *, printed: str = "", note: str = ""
) -> Claim:
    """`reproduced` if every entry of `condition` is true. `computed` is the evidence to show."""
    true = np.size(condition) > 0 and np.all(condition)
    return Claim(id, statement, _if(true, "reproduced"), computed, printed, "as stated", note)


def equals(
    id: str, statement: str, computed: ArrayLike, expected: ArrayLike, *, tolerance: float = EXACT
) -> Claim:
    """`reproduced` if an identity holds in every entry. A single value is shown; of many, the worst gap."""
    gap = float(np.max(np.abs(np.subtract(computed, expected))))
    shown: Value = "equal" if gap <= tolerance else f"off by {gap:.3g}"
    if np.size(computed) == 1:
        shown = float(np.ravel(computed)[0])
    return Claim(id, statement, _if(gap <= tolerance, "reproduced"), shown, tolerance=f"±{tolerance:g}")


def across_seeds(id: str, statement: str, outcomes: Sequence[bool] | ArrayLike, *, note: str = "") -> Claim:
    """Judge a conclusion by whether it held at the article's seed (the first outcome) and at others.

    >>> across_seeds("steady", "The score is steady", [True, False, False, True]).verdict
    'fragile'
    """
    first, *others = np.asarray(outcomes, dtype=bool)
    verdict = _if(first, "fragile" if 2 * sum(others) < len(others) else "reproduced")
    start = "true at the article's seed and" if first else "false at the article's seed, true at"
    share = f"{start} {sum(others)} of {len(others)} others"
    return Claim(id, statement, verdict, share, tolerance="half of the other seeds", note=note)


def corrects(
    id: str, statement: str, correction: str, evidence: ArrayLike, computed: Value, *, printed: str = ""
) -> Claim:
    """`corrected` if `evidence` is all true: it must both refute `statement` and show `correction`."""
    claim = holds(id, statement, evidence, computed, printed=printed)
    return replace(claim, verdict=_if(claim.verdict != "failed", "corrected"), correction=correction)


def _if(condition: object, verdict: Verdict) -> Verdict:
    return verdict if condition else "failed"
