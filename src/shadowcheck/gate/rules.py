"""What the gate says of a rule, and the rules that need no baseline: requirements and forbidden findings."""

import re
from dataclasses import dataclass
from math import isclose, isnan

from shadowcheck.auditing import Audit
from shadowcheck.errors import InputError, check_name
from shadowcheck.findings import CODES, Check, Finding
from shadowcheck.gate.shifts import SHIFTED_ROWS
from shadowcheck.measures import MEASURES

FINDINGS = (*CODES, SHIFTED_ROWS)
DECIDED = ("found", "clear")  # the statuses of a check that ran
ROUNDING = 1e-12
_REQUIREMENT = re.compile(r"\s*(\w+)\s*([<>]=?)\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*")


@dataclass(frozen=True)
class Cause:
    """One thing that went wrong in a map, and where.

    `code` is a finding's, or one of those in `causes.py`. `groups` and `rows` are worst first, and
    `rows` are only the first of `row_count`.
    """

    code: str
    message: str
    advice: str
    groups: tuple[tuple[str, ...], ...] = ()
    row_count: int = 0
    rows: tuple[int, ...] = ()
    ids: tuple[str, ...] | None = None


@dataclass(frozen=True)
class Ruling:
    """How one embedding fared under one rule.

    `subject` is the measure or finding that the rule is about, and `detail` words its values: `now`, the
    mean of the accepted runs (`before`), and the worst that would pass (`limit`). Of an embedding's
    failures, the one to read first holds the `causes` of them all, likeliest first.
    """

    embedding: str
    rule: str
    passed: bool
    detail: str
    subject: str
    now: float
    limit: float
    before: float | None = None
    causes: tuple[Cause, ...] = ()


@dataclass(frozen=True)
class Requirement:
    """A bound on a score or an extent. An estimated score meets it only if its whole interval does."""

    name: str
    operator: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        if not (match := _REQUIREMENT.fullmatch(str(text))):
            raise InputError(
                f"A requirement is a measure or a finding, one of >= <= > < and a number, but this is "
                f"{text!r}. Write it like 'trustworthiness>=0.9', with quotes in a shell."
            )
        name, operator, bound = match[1], match[2], float(match[3])
        check_subject(name)
        if name in FINDINGS and not ("<" in operator and 0 <= bound < 1):
            raise InputError(
                f"A finding's extent is a share, and takes an upper bound from 0 to below 1, but this is "
                f"{text!r}. For 2% of the rows, write '{name}<=0.02'."
            )
        return cls(name, operator, bound)

    def holds(self, value: float) -> bool:
        if isclose(value, self.bound, rel_tol=0, abs_tol=ROUNDING):
            return "=" in self.operator
        return (value > self.bound) == (">" in self.operator)

    def judge(self, audit: Audit) -> Ruling:
        if self.name in FINDINGS:
            decided_check(audit, self.name, "is bounded")
            value = low = high = extent(audit, self.name)
            detail = f"its extent is {value:.6g}"
        else:
            value, (low, high) = score(audit, self.name), audit.scores.interval[self.name]
            detail = f"it is {value:.6g}"
        if self.name in audit.scores.estimated:
            detail = f"it is estimated between {low:.6g} and {high:.6g}"
        if self.holds(low) != self.holds(high):
            detail += ", which leaves it undecided; use a larger sample, or all rows"
        rule, passed = f"{self.name}{self.operator}{self.bound:.15g}", self.holds(low) and self.holds(high)
        return Ruling(audit.name, rule, passed, detail, self.name, value, self.bound)


def judge_forbidden(audit: Audit, code: str) -> Ruling:
    check = decided_check(audit, code, "is forbidden")
    passed = check.status == "clear"
    return Ruling(audit.name, f"no {code}", passed, check.reason, code, extent(audit, code), limit=0)


def check_subject(name: object) -> None:
    check_name("measure or finding", name, [*MEASURES, *FINDINGS])


def finding_of(audit: Audit, code: str) -> Finding | None:
    return next((finding for finding in audit.findings if finding.code == code), None)


def extent(audit: Audit, code: str) -> float:
    finding = finding_of(audit, code)
    return float(finding.extent) if finding else 0.0


def score(audit: Audit, name: str) -> float:
    if isnan(value := audit.scores[name]):
        cause = "" if len(audit.scores.rows) else " (the map is one point)"
        raise InputError(
            f"{name} is undefined for {audit.name!r}{cause}, so its rule cannot be judged. "
            "Check the embedding, or gate on another measure."
        )
    return float(value)


def decided_check(audit: Audit, code: str, rule: str) -> Check:
    """The check of a finding that a rule names. One that did not run can neither pass nor fail it."""
    check = next(check for check in audit.checks if check.code == code)
    if check.status not in DECIDED:
        state = "does not apply to" if check.status == "not_applicable" else "could not run on"
        raise InputError(
            f"{code} {rule}, but its check {state} {audit.name!r}: {check.reason}. Drop that rule."
        )
    return check
