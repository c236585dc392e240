"""Rules that need no baseline: a bound on a score or on a finding's extent, and a forbidden finding."""

import re
from dataclasses import dataclass
from math import isclose, isnan

from shadowcheck.auditing import Audit
from shadowcheck.errors import InputError, check_name
from shadowcheck.findings import CODES, Check
from shadowcheck.gate.verdicts import Verdict
from shadowcheck.measures import MEASURES

ROUNDING = 1e-12
_REQUIREMENT = re.compile(r"\s*(\w+)\s*([<>]=?)\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*")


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
        if name in CODES and not ("<" in operator and 0 <= bound < 1):
            raise InputError(
                f"A finding's extent is a share, and takes an upper bound from 0 to below 1, but this is "
                f"{text!r}. For 2% of the rows, write '{name}<=0.02'."
            )
        return cls(name, operator, bound)

    def holds(self, value: float) -> bool:
        if isclose(value, self.bound, rel_tol=0, abs_tol=ROUNDING):
            return "=" in self.operator
        return (value > self.bound) == (">" in self.operator)

    def judge(self, audit: Audit) -> Verdict:
        if self.name in CODES:
            _decided(audit, self.name, "bounded")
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
        return Verdict(audit.name, rule, passed, detail, self.name, value, self.bound)


def forbid(audit: Audit, code: str) -> Verdict:
    check = _decided(audit, code, "forbidden")
    return Verdict(
        audit.name, f"no {code}", check.status == "clear", check.reason, code, extent(audit, code), 0
    )


def check_subject(name: object) -> None:
    check_name("measure or finding", name, [*MEASURES, *CODES])


def extent(audit: Audit, code: str) -> float:
    return next((float(finding.extent) for finding in audit.findings if finding.code == code), 0.0)


def score(audit: Audit, name: str) -> float:
    if isnan(value := audit.scores[name]):
        cause = "" if len(audit.scores.rows) else " (the map is one point)"
        raise InputError(
            f"{name} is undefined for {audit.name!r}{cause}, so its rule cannot be judged. "
            "Check the embedding, or gate on another measure."
        )
    return float(value)


def _decided(audit: Audit, code: str, ruled: str) -> Check:
    check = next(check for check in audit.checks if check.code == code)
    if check.status not in ("found", "clear"):
        state = "does not apply to" if check.status == "not_applicable" else "could not run on"
        raise InputError(
            f"{code} is {ruled}, but its check {state} {audit.name!r}: {check.reason}. Drop that rule."
        )
    return check
