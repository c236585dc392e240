"""Why a gate failed: the findings, groups and rows that got worse, with the likeliest cause first."""

from collections.abc import Iterable, Sequence
from statistics import fmean, median

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.findings import Finding
from shadowcheck.gate.baseline import CROWDED, DEFAULT_TOLERANCE, ENOUGH_RUNS, GROUP_RECALL, Judged, growth
from shadowcheck.gate.runs import Run, StoredCheck, group_recall
from shadowcheck.gate.shifts import shifted_block
from shadowcheck.gate.verdicts import Cause, Verdict
from shadowcheck.validation import Array

LISTED = 20
# Each of these upsets everything after it, so that other findings are likely to be its symptoms.
UPSTREAM = ("repeated_rows", "zero_variance", "collapsed", "dominated")
OVERLAPS = ("merged", "folded")
RANK_SCORES = ("trustworthiness", "continuity")  # a row placed at random costs each about its own share
NEIGHBOUR_SCORES = (*RANK_SCORES, *CROWDED, GROUP_RECALL, "class_trustworthiness", "class_continuity")
GROWN, STRAY_ROWS = 1.1, 2  # a finding is worth naming once it is this many times, and rows, larger
LOCAL = 3  # times the typical group's loss of recall, from which a loss is one group's own
LOST_RECALL = 0.2  # of its own; seeds move a group's recall by about a twentieth
LOST_SEPARATION = 0.12  # where 0.5 is all there is to lose
ONE_PAIR = 10  # times the typical pair's loss of separation


class Diagnosis:
    """Explains one embedding's `failures`. Without a baseline, `runs` and `judged` are empty."""

    def __init__(
        self, audit: Audit, failures: Sequence[Verdict], runs: Sequence[Run], judged: Sequence[Judged]
    ) -> None:
        self.audit, self.failures, self.runs, self.judged = audit, failures, runs, judged
        self.crowded = [
            each.change.subject
            for each in judged
            if len(each.change.accepted) == 1
            and not each.passed
            and each.change.loss <= each.allowance + each.change.crowding
        ]
        self.broken = [verdict.subject for verdict in failures]
        for subject in self.crowded:
            self.broken.remove(subject)

    def causes(self) -> tuple[Cause, ...]:
        if not self.broken:
            return (self._more_rows(),)
        worse = {f.code: self._of_finding(f) for f in self.audit.findings if self._is_worse(f)}
        ruled = [verdict.subject for verdict in self.failures if verdict.before is None]
        ranked = [
            *(worse.get(code) for code in (*ruled, *UPSTREAM)),
            self._shifted_rows(),
            self._mixed_groups(),
            worse.get("misplaced") if self._misplacement_explains() else None,
            *(worse.get(code) for code in OVERLAPS if code in self.broken),
        ]
        crowding = [self._more_rows()] if self.crowded else []
        if any(ranked):
            ranked += crowding
        else:
            general = [self._lost_neighbours(), *map(worse.get, self.broken)]
            ranked = [*crowding, *(general if any(general) else [self._other_scores()]), self._few_runs()]
        return tuple(dict.fromkeys(filter(None, [*ranked, *worse.values()])))

    def _searches(self, code: str) -> list[StoredCheck]:
        return [run.searches[code] for run in self.runs if code in run.searches]

    def _extents(self, code: str) -> list[float]:
        return [search.extent.value for search in self._searches(code)]

    def _is_worse(self, finding: Finding) -> bool:
        if finding.code in self.broken:
            return True
        if searches := self._searches(finding.code):
            furthest = max(max(search.suspect, GROWN * search.extent.value) for search in searches)
            return finding.extent > furthest + STRAY_ROWS / self.audit.scores.n
        return finding.code in ("repeated_rows", "collapsed", "misplaced", *OVERLAPS)

    def _of_finding(self, finding: Finding) -> Cause:
        """The groups and rows that no accepted run had come first."""
        searches = self._searches(finding.code)
        extents, message = self._extents(finding.code), finding.message
        if any(extents):
            message += f" Its extent was {fmean(extents):.2%} and is {finding.extent:.2%}."
        elif extents:
            message += " This is new."
        elif self.runs:
            message += " The baseline cannot say whether this is new."
        known_groups = frozenset().union(*(search.groups for search in searches))
        known_rows = frozenset().union(*(search.rows for search in searches))
        ids = self.audit.ids
        keys = finding.rows.tolist() if ids is None else map(str, ids[finding.rows])
        order = np.argsort([key in known_rows for key in keys], kind="stable")
        groups = sorted(finding.groups, key=lambda names: frozenset(names) in known_groups)
        return self._cause(finding.code, message, finding.advice, groups, finding.rows[order])

    def _misplacement_explains(self) -> bool:
        """Whether the rows that are newly misplaced account for half of what the rank scores lost."""
        now = next((finding.extent for finding in self.audit.findings if finding.code == "misplaced"), 0)
        losses = [each.change.loss for each in self.judged if each.change.subject in RANK_SCORES]
        loss = max([*losses, 0 if "misplaced" in self.broken else DEFAULT_TOLERANCE])
        return 2 * (now - fmean(self._extents("misplaced") or [0])) >= loss

    def _shifted_rows(self) -> Cause | None:
        if not (shift := shifted_block(self.audit)):
            return None
        return self._cause(
            "shifted_rows",
            f"From about row {shift.rows[0]:,} to row {shift.rows[-1]:,}, each row belongs where the row "
            f"{'after' if shift.step > 0 else 'before'} it is drawn: the map is off by one there.",
            "Look for a row that was dropped or repeated where that block starts, as at a batch's edge.",
            (),
            shift.rows,
        )

    def _recalls(self) -> dict[str, tuple[float, float]]:
        """Each group's recall in the accepted runs, and now."""
        recalls = {}
        for group, now in group_recall(self.audit).items():
            if accepted := [run.recalls[group].value for run in self.runs if group in run.recalls]:
                recalls[group] = fmean(accepted), now["recall"]
        return recalls

    def _sunken_groups(self) -> list[str]:
        """The groups that lost a far larger share of their recall than is typical, worst first."""
        losses = {group: 1 - now / before for group, (before, now) in self._recalls().items() if before}
        if len(losses) < 3:
            return []
        least = max(LOCAL * median(losses.values()), LOST_RECALL)
        return sorted((group for group in losses if losses[group] > least), key=lambda group: -losses[group])

    def _mixed_groups(self) -> Cause | None:
        """Two groups that the accepted runs kept apart. Unlike in `merged`, X need not part them wholly."""
        pairs, changes = self.audit.pair_columns, []
        for first, second, now in zip(pairs["first"], pairs["second"], pairs["separation_map"], strict=True):
            if accepted := [
                run.separations[first, second] for run in self.runs if (first, second) in run.separations
            ]:
                changes.append((fmean(accepted) - now, now, str(first), str(second)))
        if not changes:
            return None
        *others, (lost, now, first, second) = sorted(changes)
        if lost < max(LOST_SEPARATION, ONE_PAIR * median([other[0] for other in others] or [0])):
            return None
        return self._cause(
            "merged_groups",
            f"{first!r} and {second!r} are now drawn on each other: neighbours in the map told them apart "
            f"{now + lost:.0%} of the time, and now {now:.0%}.",
            "Check that the reducer still gets the columns in which they differ.",
            [(first, second)],
            self._least_reliable([first, second]),
        )

    def _lost_neighbours(self) -> Cause | None:
        fallen = [each for each in self.judged if each.change.subject in RANK_SCORES]
        if not (
            set(self.broken) & set(NEIGHBOUR_SCORES)
            or any(each.change.loss > DEFAULT_TOLERANCE for each in fallen)
        ):
            return None
        if sunken := self._sunken_groups():
            before, now = self._recalls()[sunken[0]]
            message = (
                "Neighbours are lost in some groups far more than in others. "
                f"The neighbor_recall of {sunken[0]!r} was {before:.3f} and is {now:.3f}."
            )
            advice = "Check the order of those groups' rows, and what the reducer was given for them."
            groups = [(group,) for group in sunken]
            return self._cause("lost_in_groups", message, advice, groups, self._least_reliable(sunken))
        return Cause(
            "lost_neighbours",
            "Neighbours are lost across the map, and no few rows or groups account for it.",
            f"Check that the reducer got the metric {self.audit.scores.metric} and this X, scaled as it is "
            "here. Then check its number of neighbours and of iterations.",
        )

    def _other_scores(self) -> Cause:
        names = ", ".join(dict.fromkeys(self.broken))
        return Cause(
            "other_scores",
            f"Neither lost neighbours nor a finding accounts for {names}.",
            "Scores of distances and of classes follow the layout as a whole: check the reducer's "
            "initialisation and the scaling of X.",
        )

    def _more_rows(self) -> Cause:
        return Cause(
            "more_rows",
            f"The data grew by {growth(self.audit, self.runs) - 1:.0%}, to {self.audit.scores.n:,} rows. "
            f"At a fixed k, {' and '.join(self.crowded)} can fall this far for that reason alone.",
            "Store a new baseline. One of several runs allows for growth by itself.",
        )

    def _few_runs(self) -> Cause | None:
        if not (0 < len(self.runs) < ENOUGH_RUNS and any(not each.passed for each in self.judged)):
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

    def _cause(
        self, code: str, message: str, advice: str, groups: Iterable[Iterable[str]], rows: Array
    ) -> Cause:
        listed, ids = rows[:LISTED], self.audit.ids
        return Cause(
            code,
            message,
            advice,
            tuple(tuple(map(str, names)) for names in groups)[:LISTED],
            len(rows),
            tuple(listed.tolist()),
            None if ids is None else tuple(map(str, ids[listed])),
        )
