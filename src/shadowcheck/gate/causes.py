"""Why a gate failed: the findings, groups and rows that got worse, with the likeliest cause first."""

from collections.abc import Iterable, Sequence
from statistics import fmean, median

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.findings import Finding
from shadowcheck.gate.baseline import CROWDED, DEFAULT_TOLERANCE
from shadowcheck.gate.changes import ENOUGH_RUNS, Change
from shadowcheck.gate.rules import Cause, Ruling, extent
from shadowcheck.gate.runs import GROUP_RECALL, Run
from shadowcheck.gate.shifts import SHIFTED_ROWS
from shadowcheck.validation import Array

LISTED = 20
# Each of these upsets everything after it, so that other findings are likely to be its symptoms.
UPSTREAM = ("repeated_rows", "zero_variance", "collapsed", "dominated", SHIFTED_ROWS)
OVERLAPS = ("merged", "folded")
# Sound pipelines seldom have these, so they are named even if no accepted run looked for them.
UNUSUAL = ("repeated_rows", "collapsed", SHIFTED_ROWS, "misplaced", *OVERLAPS)
RANK_SCORES = ("trustworthiness", "continuity")  # a row placed at random costs each about its own share
NEIGHBOR_SCORES = (*RANK_SCORES, *CROWDED, GROUP_RECALL, "class_trustworthiness", "class_continuity")
GROWN, STRAY_ROWS = 1.1, 2  # a finding is worth naming once it is this many times, and rows, larger
# A loss is one group's or one pair's own from this much, and this many times the typical loss.
LOST_RECALL, ONE_GROUP = 0.2, 3  # of its own recall, which seeds move by about a twentieth
LOST_SEPARATION, ONE_PAIR = 0.12, 10  # where 0.5 is all there is to lose


class Diagnosis:
    """Explains one embedding's `failures`. Without a baseline, `runs` and `changes` are empty."""

    def __init__(
        self, audit: Audit, failures: Sequence[Ruling], runs: Sequence[Run], changes: Sequence[Change]
    ) -> None:
        self.audit, self.failures, self.runs = audit, failures, runs
        self.broken = [failure.subject for failure in failures]
        self.groups = [change for change in changes if change.subject == GROUP_RECALL]
        self.changes = {change.subject: change for change in changes}
        self.rank_loss = max((change.loss for change in changes if change.subject in RANK_SCORES), default=0)

    def causes(self) -> tuple[Cause, ...]:
        """Those that point at some rows or groups. Failing those, what can be said of the whole map."""
        findings = filter(self._is_worse, self.audit.findings)
        worse = {finding.code: self._of_finding(finding) for finding in findings}
        ruled_out = [failure.subject for failure in self.failures if failure.before is None]
        ranked = [
            *map(worse.get, [*ruled_out, *UPSTREAM]),
            self._merged_groups(),
            worse.get("misplaced") if self._misplacement_explains() else None,
            *(worse.get(code) for code in OVERLAPS if code in self.broken),
        ]
        if not any(ranked):
            ranked = [self._lost_neighbors(), *map(worse.get, self.broken)]
            if not any(ranked):
                ranked = [self._other_scores()]
            ranked.append(self._few_runs())
        return tuple(dict.fromkeys(filter(None, [*ranked, *worse.values()])))

    def _is_worse(self, finding: Finding) -> bool:
        if finding.code in self.broken:
            return True
        if change := self.changes.get(finding.code):
            furthest = max(max(reading.suspect, GROWN * reading.value) for reading in change.accepted)
            return finding.extent > furthest + STRAY_ROWS / self.audit.scores.n
        return finding.code in UNUSUAL

    def _of_finding(self, finding: Finding) -> Cause:
        """The groups and rows that no accepted run had come first."""
        change, message = self.changes.get(finding.code), finding.message
        if change and change.before:
            message += f" Its extent was {change.before:.2%} and is {finding.extent:.2%}."
        elif change:
            message += " This is new."
        elif self.runs:
            message += " The baseline cannot say whether this is new."
        accepted = change.accepted if change else ()
        known_groups = {names for reading in accepted for names in reading.groups}
        known_rows = {row for reading in accepted for row in reading.rows}
        ids = self.audit.ids
        keys = finding.rows.tolist() if ids is None else map(str, ids[finding.rows])
        order = np.argsort([key in known_rows for key in keys], kind="stable")
        groups = sorted(finding.groups, key=lambda names: frozenset(names) in known_groups)
        return self._located(finding.code, message, finding.advice, groups, finding.rows[order])

    def _misplacement_explains(self) -> bool:
        """Whether the rows that are newly misplaced account for half of what the rank scores lost."""
        change = self.changes.get("misplaced")
        growth = change.loss if change else extent(self.audit, "misplaced")
        return 2 * growth >= max(self.rank_loss, 0 if "misplaced" in self.broken else DEFAULT_TOLERANCE)

    def _merged_groups(self) -> Cause | None:
        """Two groups that the accepted runs kept apart. Unlike in `merged`, X need not part them wholly."""
        columns, losses = self.audit.pair_columns, []
        pairs = zip(columns["first"], columns["second"], strict=True)
        for pair, now in zip(pairs, columns["separation_map"], strict=True):
            if accepted := [run.separations[pair] for run in self.runs if pair in run.separations]:
                losses.append((fmean(accepted) - now, now, pair))
        if not losses:
            return None
        *others, (lost, now, (first, second)) = sorted(losses)
        typical = median([loss for loss, *_ in others] or [0])
        if lost < max(LOST_SEPARATION, ONE_PAIR * typical):
            return None
        return self._located(
            "merged_groups",
            f"{str(first)!r} and {str(second)!r} are now drawn on each other: neighbours in the map told "
            f"them apart {now + lost:.0%} of the time, and now {now:.0%}.",
            "Check that the reducer still gets the columns in which they differ.",
            [(first, second)],
            self._least_reliable([first, second]),
        )

    def _lost_neighbors(self) -> Cause | None:
        if set(self.broken).isdisjoint(NEIGHBOR_SCORES) and self.rank_loss <= DEFAULT_TOLERANCE:
            return None
        return self._lost_in_groups() or Cause(
            "lost_neighbours",
            "Neighbours are lost across the map, and no few rows or groups account for it.",
            f"Check that the reducer got the metric {self.audit.scores.metric} and this X, scaled as it is "
            "here. Then check its number of neighbours and of iterations.",
        )

    def _lost_in_groups(self) -> Cause | None:
        """The groups that lost more recall than a seed takes, and far more than most groups moved."""
        groups = sorted((change for change in self.groups if change.before), key=_share_lost, reverse=True)
        typical = median([abs(_share_lost(change)) for change in groups] or [0])
        fallen = [change for change in groups if not change.passed or _share_lost(change) > LOST_RECALL]
        if not (sunken := [change for change in fallen if _share_lost(change) > ONE_GROUP * typical]):
            return None
        worst, names = sunken[0], [change.group for change in sunken]
        return self._located(
            "lost_in_groups",
            "Neighbours are lost in some groups far more than in others. "
            f"The neighbor_recall of {worst.group!r} was {worst.before:.3f} and is {worst.now.value:.3f}.",
            "Check the order of those groups' rows, and what the reducer was given for them.",
            [(name,) for name in names],
            self._least_reliable(names),
        )

    def _other_scores(self) -> Cause:
        return Cause(
            "other_scores",
            f"Neither lost neighbours nor a finding accounts for {', '.join(dict.fromkeys(self.broken))}.",
            "Scores of distances and of classes follow the layout as a whole: check the reducer's "
            "initialisation and the scaling of X.",
        )

    def _few_runs(self) -> Cause | None:
        if len(self.runs) >= ENOUGH_RUNS or all(failure.before is None for failure in self.failures):
            return None
        held = "one run" if len(self.runs) == 1 else f"{len(self.runs)} runs"
        return Cause(
            "few_runs",
            f"This may be only another seed: a baseline of {held} cannot show how far seeds move the scores.",
            "If the reducer is random, store four or five runs with different seeds, and pass them all.",
        )

    def _least_reliable(self, groups: Sequence[str]) -> Array:
        rows = np.flatnonzero(np.isin(self.audit.membership, groups))
        return rows[np.argsort(self.audit.reliability[rows], kind="stable")]

    def _located(
        self, code: str, message: str, advice: str, groups: Sequence[Iterable[str]], rows: Array
    ) -> Cause:
        listed, ids = rows[:LISTED], self.audit.ids
        return Cause(
            code,
            message,
            advice,
            groups=tuple(tuple(map(str, names)) for names in groups[:LISTED]),
            row_count=len(rows),
            rows=tuple(listed.tolist()),
            ids=None if ids is None else tuple(map(str, ids[listed])),
        )


def _share_lost(change: Change) -> float:
    return change.loss / change.before
