"""The rules of one run, applied to each of its embeddings."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter

from shadowcheck.auditing import Audit
from shadowcheck.errors import InputError, check_name
from shadowcheck.gate.baseline import Baseline
from shadowcheck.gate.causes import Diagnosis
from shadowcheck.gate.changes import Change
from shadowcheck.gate.rules import FINDINGS, Requirement, Ruling, judge_forbidden
from shadowcheck.gate.runs import GROUP_RECALL, Run, Source
from shadowcheck.gate.shifts import with_shifted_rows
from shadowcheck.measures import MEASURES
from shadowcheck.validation import as_list


class Gate:
    """The rules of one run. Misspelt ones are refused here, before any long work.

    `chosen` are the measures that the user named, if any. `Baseline` explains its sources and `tolerances`.
    """

    def __init__(
        self,
        require: str | Iterable[str] = (),
        forbid: str | Iterable[str] = (),
        baseline: Sequence[Source] = (),
        tolerances: Mapping[str, float] | None = None,
        chosen: Collection[str] = (),
    ) -> None:
        if tolerances and not baseline:
            raise InputError(
                "A tolerance applies to a baseline, but there is none. Add --baseline FILE, or baseline=."
            )
        self.requirements = [Requirement.parse(text) for text in as_list(require)]
        self.forbidden = as_list(forbid)
        for code in self.forbidden:
            check_name("finding", code, FINDINGS)
        self.baseline = Baseline(baseline, tolerances or {}, chosen) if baseline else None
        self.chosen = chosen

    @property
    def has_rules(self) -> bool:
        return bool(self.requirements or self.forbidden or self.baseline)

    def measures(self, default: Iterable[str]) -> list[str]:
        """The chosen measures or else the default ones, and those that the rules need."""
        required = [rule.name for rule in self.requirements if rule.name in MEASURES]
        compared = self.baseline.measures if self.baseline else []
        return list(dict.fromkeys([*(self.chosen or default), *required, *compared]))

    def judge(self, audits: Mapping[str, Audit]) -> list[Ruling]:
        """A ruling for each rule and embedding. A rule that cannot be judged is an InputError."""
        if not self.has_rules:
            return []
        audits = {name: with_shifted_rows(audit) for name, audit in audits.items()}
        runs = self.baseline.runs(audits) if self.baseline else {}
        changes = self.baseline.changes(audits) if self.baseline else {}
        return [
            ruling
            for name, audit in audits.items()
            for ruling in self._judge(audit, runs.get(name, []), changes.get(name, []))
        ]

    def _judge(self, audit: Audit, runs: Sequence[Run], changes: Sequence[Change]) -> list[Ruling]:
        judged = _with_the_worst_group([change for change in changes if change.can_fail])
        rulings = [rule.judge(audit) for rule in self.requirements]
        rulings += [judge_forbidden(audit, code) for code in self.forbidden]
        rulings += [change.judge(audit) for change in judged]
        if not (failures := [ruling for ruling in rulings if not ruling.passed]):
            return rulings

        causes = Diagnosis(audit, failures, runs, changes).causes()
        excess = {change.subject: change.excess for change in judged}

        def relevance(failure: Ruling) -> tuple[bool, bool, float]:
            """The first cause's own rule leads, or else a fixed rule, or else the one most overstepped."""
            return failure.subject == causes[0].code, failure.before is None, excess.get(failure.subject, 0)

        lead = max(failures, key=relevance)
        return [replace(lead, causes=causes) if ruling is lead else ruling for ruling in rulings]


def _with_the_worst_group(changes: Sequence[Change]) -> list[Change]:
    """One rule speaks for all the groups."""
    groups = [change for change in changes if change.subject == GROUP_RECALL]
    others = [change for change in changes if change.subject != GROUP_RECALL]
    return [*others, max(groups, key=attrgetter("excess"))] if groups else others
