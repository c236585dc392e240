"""Compares an audit with accepted runs, allowing for as much as those differ among themselves."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import hypot, isfinite, sqrt
from numbers import Real
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from scipy.special import ndtri, stdtrit

from shadowcheck.auditing import Audit
from shadowcheck.errors import InputError, check_name
from shadowcheck.findings import CODES, Check
from shadowcheck.gate.rules import ROUNDING, check_subject, score
from shadowcheck.gate.runs import Reading, Run, group_recall, read_runs, recall_readings
from shadowcheck.gate.verdicts import Verdict
from shadowcheck.measures import MEASURES

DEFAULT_TOLERANCE = 0.01
FALSE_ALARMS = 0.01  # the share of good runs that may fail, over all of a gate's comparisons
ENOUGH_RUNS = 4  # fewer get the same multiple of their spread: at their own, nothing could fail
GROUP_RECALL = "group_recall"
# These count neighbours kept at a fixed k, so they fall as rows are added, at worst in proportion.
CROWDED = ("neighbor_recall", "lcmc", "q_local", "rnx_auc")
GROUP_FINDINGS = ("misleading_size", "misleading_distance")  # of labels if there are any, else of islands
# A seed switches these on or off for a whole seam or group, which a few runs may not have shown.
LAYOUT_FINDINGS = ("torn", *GROUP_FINDINGS, "hole_lost", "hole_invented")
LAYOUT_TOLERANCE = 0.1


@dataclass(frozen=True)
class Tolerances:
    """The least allowance: one for all, and one for each measure or finding that is named."""

    general: float | None = None
    named: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.named:
            check_subject(name)
        for value in [*self.named.values(), self.general or 0]:
            if not (isinstance(value, Real) and isfinite(value) and value >= 0):
                raise InputError(f"--tolerance must be a number from 0 up, but is {value!r}.")

    @classmethod
    def parse(cls, texts: Iterable[object]) -> "Tolerances":
        """From texts such as "0.02" and "stress=0.05"."""
        values: dict[str, float] = {}
        for text in texts:
            name, _, number = (part.strip() for part in str(text).rpartition("="))
            try:
                values[name] = float(number)
            except ValueError:
                raise InputError(f"--tolerance must be NUMBER or MEASURE=NUMBER, but is {text!r}.") from None
        return cls(values.pop("", None), values)

    def of(self, name: str, default: float = DEFAULT_TOLERANCE) -> float:
        return self.named.get(name, default if self.general is None else self.general)


@dataclass(frozen=True)
class Change:
    """One quantity, in the accepted runs and now. `sign` is 1 if it is worse for it to rise, else -1.

    `floor` is the least allowance, and `crowding` the most that added rows could take from it.
    """

    subject: str
    accepted: Sequence[Reading]
    now: Reading
    sign: int
    floor: float
    crowding: float = 0.0
    group: str | None = None

    @property
    def before(self) -> float:
        return fmean(reading.value for reading in self.accepted)

    @property
    def loss(self) -> float:
        return self.sign * (self.now.value - self.before)

    @property
    def sampling_error(self) -> float:
        return hypot(
            self.now.error, fmean(reading.error for reading in self.accepted) / sqrt(len(self.accepted))
        )

    def allowance(self, level: float) -> float:
        """Student's one-sided prediction bound for one more run, which a good one passes but for `level`."""
        if (runs := len(self.accepted)) == 1:
            return self.floor
        spread = stdev(reading.value for reading in self.accepted) * sqrt(1 + 1 / runs)
        by_seed = stdtrit(max(runs, ENOUGH_RUNS) - 1, 1 - level) * spread
        by_sample = ndtri(1 - level) * self.sampling_error
        return max(self.floor, hypot(by_seed, by_sample)) + self.crowding


@dataclass(frozen=True)
class Judged:
    """A change, and how much of one was allowed."""

    change: Change
    allowance: float

    @property
    def passed(self) -> bool:
        return self.change.loss <= self.allowance + ROUNDING

    @property
    def can_fail(self) -> bool:
        """An extent that the accepted runs leave free up to every row is not judged."""
        return self.change.subject not in CODES or self.change.before + self.allowance < 1

    @property
    def excess(self) -> float:
        return self.change.loss / (self.allowance + ROUNDING)

    def verdict(self, audit: Audit) -> Verdict:
        change, runs = self.change, len(self.change.accepted)
        values = [reading.value for reading in change.accepted]
        limit = change.before + change.sign * self.allowance
        name, form = change.subject, ".6g" if runs == 1 else ".4g"
        if change.group is not None:
            name = f"neighbor_recall in {change.group!r}, the worst group,"
        elif name not in MEASURES:
            name, form = f"extent of {name}", ".2%"
        rule = f"{name} at {'most' if change.sign > 0 else 'least'} {limit:{form}}, going by {runs} runs"
        if runs == 1:
            rule = f"{name} at most {self.allowance:g} worse than the baseline"
        span = f" ({min(values):{form}} to {max(values):{form}})" * (min(values) < max(values))
        about = "about " * bool(change.now.error or change.subject in audit.scores.estimated)
        detail = f"it was {change.before:{form}}{span} and is {about}{change.now.value:{form}}"
        if not self.passed and change.loss < 2 * change.sampling_error:
            detail += ", which sampling alone may explain; use a larger sample, or all rows"
        return Verdict(
            audit.name, rule, self.passed, detail, change.subject, change.now.value, limit, change.before
        )


class Baseline:
    """Accepted runs, each a stored audit of the same embeddings.

    A source is a file, a folder of .json files, or an audit's JSON document. With `only`, no other
    measure is compared.
    """

    def __init__(
        self,
        sources: Iterable[Path | Mapping[str, Any]],
        tolerances: Tolerances | None = None,
        only: Collection[str] = (),
    ) -> None:
        sources = list(sources)
        files = [file for source in sources if isinstance(source, Path) for file in _files(source)]
        self.paths = list({file.absolute(): file for file in files}.values())
        documents = [source for source in sources if not isinstance(source, Path)]
        self.audits = [*map(read_runs, self.paths), *map(read_runs, documents)]
        self.tolerances = tolerances or Tolerances()
        stored = dict.fromkeys(name for runs in self.audits for run in runs.values() for name in run.scores)
        self.measures = [name for name in stored if not only or name in only]
        if not self.measures:
            raise InputError(f"The baseline has none of {', '.join(only)}. It has: {', '.join(stored)}.")
        for name in self.tolerances.named:
            if name in MEASURES and name not in self.measures:
                raise InputError(
                    f"There is a tolerance for {name}, but the gate compares: {', '.join(self.measures)}."
                )

    def runs(self, names: Collection[str]) -> dict[str, list[Run]]:
        """The accepted runs of each of these embeddings. One meets a baseline of one whatever their names."""
        paired: dict[str, list[Run]] = {name: [] for name in names}
        for stored in self.audits:
            if len(stored) == len(names) == 1:
                stored = dict(zip(names, stored.values(), strict=True))
            for name, runs in paired.items():
                check_name("embedding for this baseline:", name, stored)
                runs.append(stored[name])
            if absent := [name for name in stored if name not in names]:
                raise InputError(
                    f"The baseline {stored[absent[0]].source} has {', '.join(map(repr, absent))}, which this "
                    "run lacks. Pass every embedding, or store a new baseline. Several runs of one embedding "
                    "go in a file each."
                )
        return paired

    def judge(self, audits: Mapping[str, Audit]) -> dict[str, list[Judged]]:
        changes = {name: self._changes(audits[name], runs) for name, runs in self.runs(audits).items()}
        level = FALSE_ALARMS / max(sum(map(len, changes.values())), 1)
        return {
            name: [Judged(change, float(change.allowance(level))) for change in listed]
            for name, listed in changes.items()
        }

    def _changes(self, audit: Audit, runs: Sequence[Run]) -> list[Change]:
        scores = audit.scores
        for run in runs:
            if (scores.k, scores.metric) != (run.k, run.metric):
                raise InputError(
                    f"The baseline {run.source} has k = {run.k} and metric {run.metric}, but this run has "
                    f"k = {scores.k} and metric {scores.metric}. Pass -k {run.k} --metric {run.metric}, or "
                    "store a new one."
                )
        changes = [self._of_score(audit, runs, name) for name in self.measures]
        changes += [self._of_finding(audit, runs, check) for check in audit.checks]
        if "neighbor_recall" in self.measures:
            recalls = recall_readings(group_recall(audit))
            changes += [self._of_group(audit, runs, *entry) for entry in recalls.items()]
        return [change for change in changes if change]

    def _of_score(self, audit: Audit, runs: Sequence[Run], name: str) -> Change | None:
        if not (accepted := [run.scores[name] for run in runs if name in run.scores]):
            return None
        now = Reading.of_score(score(audit, name), audit.scores.interval[name], audit.scores.sample)
        sign = -1 if MEASURES[name].higher_is_better else 1
        crowding = _crowding(audit, runs, accepted) if name in CROWDED else 0
        return Change(name, accepted, now, sign, self.tolerances.of(name), crowding)

    def _of_group(self, audit: Audit, runs: Sequence[Run], group: str, now: Reading) -> Change | None:
        accepted = [run.recalls[group] for run in runs if group in run.recalls]
        if len(accepted) < 2:
            return None
        floor = self.tolerances.of("neighbor_recall")
        return Change(GROUP_RECALL, accepted, now, -1, floor, _crowding(audit, runs, accepted), group)

    def _of_finding(self, audit: Audit, runs: Sequence[Run], check: Check) -> Change | None:
        code, named = check.code, check.code in self.tolerances.named
        if code in GROUP_FINDINGS:
            runs = [run for run in runs if run.labelled == (audit.labels is not None)]
        searches = [run.searches[code] for run in runs if code in run.searches]
        if named and not (searches and check.status in ("found", "clear")):
            lacking = (
                f"it cannot be judged now: {check.reason}" if searches else "the baseline does not have it"
            )
            raise InputError(f"There is a tolerance for {code}, but {lacking}. Drop that tolerance.")
        if check.status not in ("found", "clear") or len(searches) < (1 if named else 2):
            return None
        finding = next((finding for finding in audit.findings if finding.code == code), None)
        now = Reading.of_extent(finding.extent, finding.sample) if finding else Reading(0.0)
        accepted = [search.extent for search in searches]
        floor = self.tolerances.of(code)
        if finding and finding.about == "data" and not any(s.suspect or s.extent.value for s in searches):
            floor = self.tolerances.of(code, default=0)  # no seed changes X
        elif code in LAYOUT_FINDINGS and not named and any(run.scores != runs[0].scores for run in runs):
            floor = max(floor, LAYOUT_TOLERANCE)
        borderline = max(search.suspect for search in searches) - fmean(extent.value for extent in accepted)
        return Change(code, accepted, now, 1, floor + max(borderline, 0))


def growth(audit: Audit, runs: Sequence[Run]) -> float:
    """The rows now, as a multiple of those in the accepted runs."""
    return audit.scores.n / fmean(run.n for run in runs)


def _crowding(audit: Audit, runs: Sequence[Run], accepted: Sequence[Reading]) -> float:
    return max(fmean(reading.value for reading in accepted), 0) * max(1 - 1 / growth(audit, runs), 0)


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (files := sorted(path.glob("*.json"))):
        raise InputError(f"Cannot use {path} as a baseline: it is a folder with no .json file.")
    return files
