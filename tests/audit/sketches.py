"""Audits and stored runs written out by hand, with only what the gate reads, so that its sums are plain."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from shadowcheck.findings import DETECTORS, Check, Finding
from shadowcheck.gate.judging import Gate

N = 1_000


class Scores(dict):
    def __init__(self, values, *, n=N, sample=None, intervals=None, rows=(0,)):
        super().__init__(values)
        self.n, self.k, self.metric, self.sample, self.rows = n, 20, "cosine", sample, rows
        self.estimated = set(intervals or ())
        self.interval = {name: (value, value) for name, value in values.items()} | (intervals or {})


@dataclass
class Sketch:
    scores: Scores
    findings: tuple
    checks: tuple
    name: str = "map"
    ids: Any = None
    labels: Any = None
    reliability: Any = None
    embedding: Any = field(default_factory=lambda: np.zeros((2, 1)))
    neighbors: Any = field(default_factory=lambda: np.array([[1], [0]]))
    pair_columns: Any = field(default_factory=lambda: {"first": [], "second": [], "separation_map": []})

    @property
    def membership(self):
        return self.labels


def found(code, extent, rows=(), **fields):
    rows = np.array(rows, dtype=int)
    return Finding(code=code, message=f"{code}!", advice="Mend it.", extent=extent, rows=rows, **fields)


def now(*findings, scores=None, statuses=None, **fields):
    """An audit whose every other check is clear."""
    statuses = {finding.code: "found" for finding in findings} | (statuses or {})
    checks = tuple(Check(code, statuses.get(code, "clear"), "the reason") for code in DETECTORS)
    if not isinstance(scores, Scores):
        scores = Scores(scores or {"stress": 0.5})
    return Sketch(scores, findings, checks, **fields)


def looked(code, extent=0, *, rows=(), ids=None, groups=(), sample=None, **check):
    """A stored check, and its finding if it has an extent."""
    version = DETECTORS[code].version if code in DETECTORS else 1
    check = {"code": code, "status": "found" if extent else "clear", "version": version} | check
    finding = {"code": code, "extent": extent, "sample": sample, "rows": rows, "ids": ids, "groups": groups}
    return check, finding


def stored(*searches, scores=None, name="map", n=N, sample=None, labels=None, **keys):
    """An accepted run, as docs/formats.md describes it."""
    scores = scores or {"stress": 0.5}
    entry = {
        "name": name,
        "scores": scores,
        "intervals": {measure: [value, value] for measure, value in scores.items()},
        "checks": [check for check, _ in searches],
        "findings": [finding for _, finding in searches if finding["extent"]],
    }
    setting = {"schema": 1, "n": n, "k": 20, "metric": "cosine", "sample": sample, "labels": labels}
    return setting | {"embeddings": [entry | keys]}


def in_groups(recalls):
    """The fields of an audit with 100 rows to a label, each row with its label's recall."""
    return {"labels": np.repeat(list(recalls), 100), "reliability": np.repeat(list(recalls.values()), 100)}


def stored_recalls(recalls, error=0):
    return {name: {"recall": recall, "error": error} for name, recall in recalls.items()}


def rulings(audit, *runs, **rules):
    """By subject."""
    return {ruling.subject: ruling for ruling in Gate(baseline=runs, **rules).judge({audit.name: audit})}
