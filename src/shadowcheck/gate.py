"""Requirements, forbidden findings and a baseline: what turns an audit into a pass or a failure."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from math import isclose, isfinite, isnan
from pathlib import Path

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.errors import InputError, check_name
from shadowcheck.findings import CODES
from shadowcheck.measures import MEASURES
from shadowcheck.validation import as_list

ROUNDING = 1e-12
FEWEST_QUERIED = 100  # rows of a group, for its recall to be steady from seed to seed
MAX_BASELINE_BYTES = 100_000_000
_REQUIREMENT = re.compile(r"\s*(\w+)\s*([<>]=?)\s*([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?)\s*")


@dataclass(frozen=True)
class Verdict:
    """How one embedding fared under one rule. `detail` gives the observed value."""

    embedding: str
    rule: str
    passed: bool
    detail: str

    def __str__(self) -> str:
        return f"{self.embedding}: {self.rule}: {self.detail}"


@dataclass(frozen=True)
class Requirement:
    """A bound on a score. An estimate meets it only if its whole interval does."""

    name: str
    operator: str
    bound: float

    @classmethod
    def parse(cls, text: str) -> "Requirement":
        if not (match := _REQUIREMENT.fullmatch(str(text))):
            raise InputError(
                f"A requirement is a measure, one of >= <= > < and a number, but this is {text!r}. "
                "Write it like 'trustworthiness>=0.9', with quotes in a shell."
            )
        check_name("measure", match[1], MEASURES)
        return cls(match[1], match[2], float(match[3]))

    def holds(self, value: float) -> bool:
        if isclose(value, self.bound, rel_tol=0, abs_tol=ROUNDING):
            return "=" in self.operator
        return (value > self.bound) == (">" in self.operator)

    def judge(self, audit: Audit) -> Verdict:
        detail = f"it is {_defined(audit, self.name):.6g}"
        low, high = audit.scores.interval[self.name]
        if self.name in audit.scores.estimated:
            detail = f"it is estimated between {low:.6g} and {high:.6g}"
        if self.holds(low) != self.holds(high):
            detail += ", which leaves it undecided; use a larger sample, or all rows"
        rule = f"{self.name}{self.operator}{self.bound:.15g}"
        return Verdict(audit.name, rule, self.holds(low) and self.holds(high), detail)


@dataclass(frozen=True)
class Baseline:
    """The defined scores of an earlier run, by embedding, and how much worse each may now be."""

    k: int
    metric: str
    scores: Mapping[str, Mapping[str, float]]
    tolerance: float

    @classmethod
    def read(cls, path: Path, tolerance: float) -> "Baseline":
        """Only the keys read here are needed, so that a file from any release opens."""
        if not (isfinite(tolerance) and tolerance >= 0):
            raise InputError(f"--tolerance must be a number from 0 up, but is {tolerance}.")
        try:
            with path.open("rb") as file:
                stored = json.loads(file.read(MAX_BASELINE_BYTES))
            if stored["schema"] != 1:
                raise ValueError(f"its schema is {stored['schema']!r}, and this release reads 1")
            scores = {
                entry["name"]: {name: float(v) for name, v in entry["scores"].items() if v is not None}
                for entry in stored["embeddings"]
            }
            if not (scores and all(kept and all(map(isfinite, kept.values())) for kept in scores.values())):
                raise ValueError("an embedding has no scores to compare with")
            return cls(stored["k"], stored["metric"], scores, tolerance)
        except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise InputError(
                f"Cannot use {path} as a baseline ({type(error).__name__}: {error}). "
                "Store one with: shadowcheck audit DATA EMBEDDING --json > FILE"
            ) from None

    def judge(self, audit: Audit, alone: bool) -> Iterator[Verdict]:
        scores = audit.scores
        if (scores.k, scores.metric) != (self.k, self.metric):
            raise InputError(
                f"The baseline has k = {self.k} and metric {self.metric}, but this run has k = {scores.k} "
                f"and metric {scores.metric}. Pass -k {self.k} --metric {self.metric}, or store a new one."
            )
        key = next(iter(self.scores)) if alone and len(self.scores) == 1 else audit.name
        check_name("embedding for this baseline:", key, self.scores)
        for name, before in self.scores[key].items():
            now = _defined(audit, name)
            loss = before - now if MEASURES[name].higher_is_better else now - before
            detail = f"it was {before:.6g} and is {'about ' * (name in scores.estimated)}{now:.6g}"
            rule = f"{name} at most {self.tolerance:g} worse than the baseline"
            yield Verdict(audit.name, rule, loss <= self.tolerance + ROUNDING, detail)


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
        stored = self.baseline.scores.values() if self.baseline else ()
        needed = [rule.name for rule in self.requirements] + [name for scores in stored for name in scores]
        return list(dict.fromkeys([*chosen, *needed]))

    def judge(self, audits: Mapping[str, Audit]) -> list[Verdict]:
        """A verdict for each rule and embedding. A rule that cannot be judged is an InputError."""
        verdicts = []
        for audit in audits.values():
            verdicts += [rule.judge(audit) for rule in self.requirements]
            verdicts += [_forbid(audit, code) for code in self.forbidden]
            verdicts += self.baseline.judge(audit, len(audits) == 1) if self.baseline else []
        return verdicts


def _forbid(audit: Audit, code: str) -> Verdict:
    check = next(check for check in audit.checks if check.code == code)
    if check.status not in ("found", "clear"):
        state = "does not apply to" if check.status == "not_applicable" else "could not run on"
        raise InputError(
            f"{code} is forbidden, but its check {state} {audit.name!r}: {check.reason}. Drop that rule."
        )
    return Verdict(audit.name, f"no {code}", check.status == "clear", check.reason)


def _defined(audit: Audit, name: str) -> float:
    if isnan(value := audit.scores[name]):
        cause = "" if len(audit.scores.rows) else " (the map is one point)"
        raise InputError(
            f"{name} is undefined for {audit.name!r}{cause}, so its rule cannot be judged. "
            "Check the embedding, or gate on another measure."
        )
    return value


def group_recall(audit: Audit) -> dict[str, dict[str, float]]:
    """The mean reliability of each label with enough queried rows, and its standard error from sampling."""
    if audit.labels is None:
        return {}
    names, group, sizes = np.unique(audit.labels, return_inverse=True, return_counts=True)
    queried = np.isfinite(audit.reliability)
    counts, sums, squares = (
        np.bincount(group[queried], audit.reliability[queried] ** power, len(names)) for power in (0, 1, 2)
    )
    recalls = {}
    for at in np.flatnonzero(counts >= FEWEST_QUERIED):
        mean, unseen = sums[at] / counts[at], 1 - counts[at] / sizes[at]
        variance = max(squares[at] / counts[at] - mean**2, 0) * unseen / (counts[at] - 1)
        recalls[str(names[at])] = {
            "recall": float(mean),
            "error": float(variance**0.5),
            "rows": int(sizes[at]),
        }
    return recalls
