"""A baseline: which of an audit's quantities are compared with accepted runs, and the least each may move."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from math import inf
from numbers import Real
from pathlib import Path
from statistics import fmean

from shadowcheck.auditing import Audit
from shadowcheck.errors import InputError, check_name
from shadowcheck.gate.changes import FALSE_ALARMS, Change
from shadowcheck.gate.rules import DECIDED, check_subject, decided_check, finding_of, score
from shadowcheck.gate.runs import GROUP_RECALL, Reading, Run, Source, expand_folders, group_recall, read_runs
from shadowcheck.gate.shifts import SHIFTED_ROWS
from shadowcheck.measures import MEASURES

DEFAULT_TOLERANCE = 0.01
EVERYTHING = ""  # the key of the tolerance that names nothing
# These count neighbours kept at a fixed k, so they fall as rows are added, at worst in proportion.
CROWDED = ("neighbor_recall", "lcmc", "q_local", "rnx_auc")
GROUP_FINDINGS = ("misleading_size", "misleading_distance")  # of labels if there are any, else of islands
# A seed switches these on or off for a whole seam or group, which a few runs may not have shown.
LAYOUT_FINDINGS = ("torn", *GROUP_FINDINGS, "hole_lost", "hole_invented")
LAYOUT_TOLERANCE = 0.1


class Baseline:
    """Accepted runs, each a stored audit of the same embeddings.

    A source is a file, a folder of .json files, or an audit's JSON document. `tolerances` has the least
    allowance by measure or finding, and for EVERYTHING else. With `only`, no other measure is compared.
    """

    def __init__(
        self, sources: Iterable[Source], tolerances: Mapping[str, float], only: Collection[str]
    ) -> None:
        for name, value in tolerances.items():
            if name != EVERYTHING:
                check_subject(name)
            if not (isinstance(value, Real) and 0 <= value < inf):
                raise InputError(f"A tolerance must be a number from 0 up, but is {value!r}.")
        self.tolerances = tolerances

        sources = expand_folders(sources)
        self.paths = [source for source in sources if isinstance(source, Path)]
        self.stored = [read_runs(source) for source in sources]
        known = dict.fromkeys(name for runs in self.stored for run in runs.values() for name in run.scores)
        self.measures = [name for name in known if not only or name in only]
        if not self.measures:
            raise InputError(f"The baseline has none of {', '.join(only)}. It has: {', '.join(known)}.")
        for name in tolerances:
            if name in MEASURES and name not in self.measures:
                raise InputError(
                    f"There is a tolerance for {name}, but the gate compares: {', '.join(self.measures)}."
                )

    def runs(self, names: Collection[str]) -> dict[str, list[Run]]:
        """The accepted runs of each of these embeddings. One meets a baseline of one whatever their names."""
        paired: dict[str, list[Run]] = {name: [] for name in names}
        for stored in self.stored:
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

    def changes(self, audits: Mapping[str, Audit]) -> dict[str, list[Change]]:
        """By embedding. All that are judged share the false alarms equally, as in Bonferroni's rule."""
        changes = {name: self._changes(audits[name], runs) for name, runs in self.runs(audits).items()}
        judged = sum(change.floor < inf for listed in changes.values() for change in listed)
        return {
            name: [replace(change, level=FALSE_ALARMS / max(judged, 1)) for change in listed]
            for name, listed in changes.items()
        }

    def _changes(self, audit: Audit, runs: Sequence[Run]) -> list[Change]:
        k, metric = audit.scores.k, audit.scores.metric
        for run in runs:
            if (k, metric) != (run.k, run.metric):
                raise InputError(
                    f"The baseline {run.source} has k = {run.k} and metric {run.metric}, but this run has "
                    f"k = {k} and metric {metric}. Pass -k {run.k} --metric {run.metric}, or store a new one."
                )
        return [*self._of_scores(audit, runs), *self._of_findings(audit, runs), *self._of_groups(audit, runs)]

    def _tolerance(self, name: str, default: float = DEFAULT_TOLERANCE) -> float:
        return self.tolerances.get(name, self.tolerances.get(EVERYTHING, default))

    def _of_scores(self, audit: Audit, runs: Sequence[Run]) -> Iterator[Change]:
        for name in self.measures:
            if accepted := [run.scores[name] for run in runs if name in run.scores]:
                now = Reading.of_score(score(audit, name), audit.scores.interval[name], audit.scores.sample)
                sign = -1 if MEASURES[name].higher_is_better else 1
                crowding = _crowding(audit, runs, accepted) if name in CROWDED else 0
                yield Change(name, accepted, now, sign, self._tolerance(name), crowding)

    def _of_groups(self, audit: Audit, runs: Sequence[Run]) -> Iterator[Change]:
        """A group's recall is less steady than a score, so it is judged only where its spread is known."""
        for name, group in group_recall(audit).items():
            if accepted := [run.recalls[name] for run in runs if name in run.recalls]:
                judged = len(accepted) > 1 and "neighbor_recall" in self.measures
                floor = self._tolerance("neighbor_recall") if judged else inf
                now = Reading(group["recall"], group["error"])
                yield Change(GROUP_RECALL, accepted, now, -1, floor, _crowding(audit, runs, accepted), name)

    def _of_findings(self, audit: Audit, runs: Sequence[Run]) -> Iterator[Change]:
        labelled = audit.labels is not None
        for check in audit.checks:
            code = check.code
            alike = [run for run in runs if run.labelled == labelled or code not in GROUP_FINDINGS]
            accepted = [run.extents[code] for run in alike if code in run.extents]
            if code in self.tolerances:
                decided_check(audit, code, "has a tolerance")
                if not accepted:
                    raise InputError(f"{code} has a tolerance, but the baseline lacks it. Drop that rule.")
            if accepted and check.status in DECIDED:
                finding = finding_of(audit, code)
                now = Reading.of_extent(finding.extent, finding.sample) if finding else Reading(0.0)
                seedless = code == SHIFTED_ROWS or bool(finding and finding.about == "data")
                yield Change(code, accepted, now, 1, self._finding_floor(code, seedless, accepted, runs))

    def _finding_floor(
        self, code: str, seedless: bool, accepted: Sequence[Reading], runs: Sequence[Run]
    ) -> float:
        """A finding is `seedless` if no seed of the reducer could bring it about."""
        if seedless and not any(reading.value or reading.suspect for reading in accepted):
            return self._tolerance(code, default=0)
        floor = self._tolerance(code)
        repeatable = len(runs) > 1 and all(run.scores == runs[0].scores for run in runs)
        if code in LAYOUT_FINDINGS and code not in self.tolerances and not repeatable:
            floor = max(floor, LAYOUT_TOLERANCE)
        before = fmean(reading.value for reading in accepted)
        borderline = max(reading.suspect for reading in accepted) - before
        return floor + max(borderline, 0)


def _crowding(audit: Audit, runs: Sequence[Run], accepted: Sequence[Reading]) -> float:
    """The accepted value times the share of the rows that is new."""
    new = 1 - fmean(run.n for run in runs) / audit.scores.n
    return max(fmean(reading.value for reading in accepted), 0) * max(new, 0)
