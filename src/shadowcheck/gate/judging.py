"""The rules of one run, applied to each of its embeddings."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from shadowcheck.auditing import Audit
from shadowcheck.errors import check_name
from shadowcheck.findings import CODES
from shadowcheck.gate.baseline import Baseline, Judged
from shadowcheck.gate.causes import Diagnosis
from shadowcheck.gate.rules import Requirement, forbid
from shadowcheck.gate.runs import Run
from shadowcheck.gate.verdicts import Verdict
from shadowcheck.measures import MEASURES
from shadowcheck.validation import as_list


class Gate:
    """The rules of one run. Misspelt ones are refused here, before any long work."""

    def __init__(
        self, require: str | Iterable[str], forbid: str | Iterable[str], baseline: Baseline | None = None
    ) -> None:
        self.requirements = [Requirement.parse(text) for text in as_list(require)]
        self.forbidden = as_list(forbid)
        self.baseline = baseline
        for code in self.forbidden:
            check_name("finding", code, CODES)

    def measures(self, chosen: Iterable[str]) -> list[str]:
        """The chosen measures, and those that the rules need."""
        required = [rule.name for rule in self.requirements if rule.name in MEASURES]
        return list(dict.fromkeys([*chosen, *required, *(self.baseline.measures if self.baseline else ())]))

    def judge(self, audits: Mapping[str, Audit]) -> list[Verdict]:
        """A verdict for each rule and embedding. A rule that cannot be judged is an InputError."""
        runs = self.baseline.runs(audits) if self.baseline else {}
        judged = self.baseline.judge(audits) if self.baseline else {}
        return [
            verdict
            for name, audit in audits.items()
            for verdict in self._judge(audit, runs.get(name, []), judged.get(name, []))
        ]

    def _judge(self, audit: Audit, runs: Sequence[Run], judged: Sequence[Judged]) -> list[Verdict]:
        groups = [each for each in judged if each.change.group is not None]
        judged = [each for each in judged if each.change.group is None]
        if groups:
            judged.append(max(groups, key=lambda each: each.excess))
        verdicts = [rule.judge(audit) for rule in self.requirements]
        verdicts += [forbid(audit, code) for code in self.forbidden]
        verdicts += [each.verdict(audit) for each in judged if each.can_fail]
        if not (failures := [verdict for verdict in verdicts if not verdict.passed]):
            return verdicts
        causes = Diagnosis(audit, failures, runs, judged).causes()
        excess = {each.change.subject: each.excess for each in judged}
        lead = max(
            failures,
            key=lambda verdict: (
                verdict.subject == causes[0].code,
                verdict.before is None,
                verdict.subject not in CODES,
                excess.get(verdict.subject, 0),
            ),
        )
        return [replace(lead, causes=causes) if verdict is lead else verdict for verdict in verdicts]
