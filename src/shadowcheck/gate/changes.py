"""One quantity against its accepted runs: how far it may move, and whether it moved further."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import hypot, inf, sqrt
from statistics import fmean, stdev

from scipy.special import ndtri, stdtrit

from shadowcheck.auditing import Audit
from shadowcheck.gate.rules import FINDINGS, ROUNDING, Ruling
from shadowcheck.gate.runs import GROUP_RECALL, Reading

FALSE_ALARMS = 0.01  # the share of good runs that may fail, over all of a gate's comparisons
ENOUGH_RUNS = 4  # fewer get the same multiple of their spread: at their own, nothing could fail


@dataclass(frozen=True)
class Change:
    """A score, a finding's extent or a `group`'s recall. `sign` is 1 if it is worse for it to rise, else -1.

    `floor` is the least allowance, and infinite for what only helps to explain a failure. `crowding` is the
    most that added rows could take from it. `level` is the share of good runs that may fail on it.
    """

    subject: str
    accepted: Sequence[Reading]
    now: Reading
    sign: int
    floor: float
    crowding: float = 0.0
    group: str = ""
    level: float = FALSE_ALARMS

    @property
    def values(self) -> list[float]:
        return [reading.value for reading in self.accepted]

    @property
    def before(self) -> float:
        return fmean(self.values)

    @property
    def loss(self) -> float:
        return self.sign * (self.now.value - self.before)

    @property
    def sampling_error(self) -> float:
        of_the_mean = fmean(reading.error for reading in self.accepted) / sqrt(len(self.accepted))
        return hypot(self.now.error, of_the_mean)

    @cached_property
    def allowance(self) -> float:
        """Student's one-sided prediction bound for one more run. A single run shows no spread."""
        if (runs := len(self.accepted)) == 1:
            return self.floor + self.crowding
        spread = stdev(self.values) * sqrt(1 + 1 / runs)
        by_seed = stdtrit(max(runs, ENOUGH_RUNS) - 1, 1 - self.level) * spread
        by_sample = ndtri(1 - self.level) * self.sampling_error
        return max(self.floor, hypot(by_seed, by_sample)) + self.crowding

    @property
    def limit(self) -> float:
        return self.before + self.sign * self.allowance

    @property
    def can_fail(self) -> bool:
        """Not so for an extent that the accepted runs leave free up to every row."""
        return self.limit < 1 if self.subject in FINDINGS else self.allowance < inf

    @property
    def excess(self) -> float:
        """The loss as a multiple of the allowance."""
        return self.loss / (self.allowance + ROUNDING)

    @property
    def passed(self) -> bool:
        return self.excess <= 1

    def judge(self, audit: Audit) -> Ruling:
        name, form, runs = self.subject, ".4g", len(self.accepted)
        if self.subject == GROUP_RECALL:
            name = f"neighbor_recall in {self.group!r}, the worst group,"
        elif self.subject in FINDINGS:
            name, form = f"extent of {name}", ".2%"
        if not self.passed and format(self.limit, form) == format(self.now.value, form):
            form = ".12g"
        rule = f"{name} at {'most' if self.sign > 0 else 'least'} {self.limit:{form}}"
        rule += ", going by one run" if runs == 1 else f", going by {runs} runs"

        low, high = min(self.values), max(self.values)
        span = f" ({low:{form}} to {high:{form}})" if low < high else ""
        about = "about " if self.now.error or self.subject in audit.scores.estimated else ""
        detail = f"it was {self.before:{form}}{span} and is {about}{self.now.value:{form}}"
        if not self.passed and self.loss < 2 * self.sampling_error:
            detail += ", which sampling alone may explain; use a larger sample, or all rows"
        now = self.now.value
        return Ruling(audit.name, rule, self.passed, detail, self.subject, now, self.limit, self.before)
