"""Audits for programs: JSON, and a table with a row for each point."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.findings import Finding
from shadowcheck.gate import Verdict
from shadowcheck.measures import MEASURES
from shadowcheck.validation import Array

LISTED_ROWS = 1_000


def audit_document(
    audits: Mapping[str, Audit], verdicts: Sequence[Verdict] = (), files: Sequence[Mapping[str, Any]] = ()
) -> dict[str, Any]:
    """What `shadowcheck audit --json` prints. Later releases may add keys, but change none."""
    any_audit = next(iter(audits.values()))
    first = any_audit.scores
    return {
        "schema": 1,
        "n": first.n,
        "k": first.k,
        "metric": first.metric,
        "sample": max(audit.scores.sample or 0 for audit in audits.values()) or None,
        "rng": int(first.rng) if isinstance(first.rng, int | np.integer) else None,
        "use_rep": any_audit.use_rep,
        "files": list(files),
        "better": {name: "higher" if MEASURES[name].higher_is_better else "lower" for name in first},
        "embeddings": [_embedding(audit) for audit in audits.values()],
        "gate": [asdict(verdict) for verdict in verdicts],
        "passed": all(verdict.passed for verdict in verdicts),
    }


def _embedding(audit: Audit) -> dict[str, Any]:
    scores = audit.scores
    return {
        "name": audit.name,
        "dimension": audit.embedding.shape[1],
        "scores": _numbers(scores),
        "intervals": {name: [_number(end) for end in scores.interval[name]] for name in scores},
        "estimated": [name for name in scores if name in scores.estimated],
        "chance": _numbers(audit.chance),
        "pca": _numbers(audit.pca),
        "findings": [_finding(finding, audit.ids) for finding in audit.findings],
        "checks": [asdict(check) for check in audit.checks],
    }


def _finding(finding: Finding, ids: Array | None) -> dict[str, Any]:
    rows = finding.rows[:LISTED_ROWS]
    return {
        **{key: getattr(finding, key) for key in ("code", "message", "advice", "extent", "sample")},
        "row_count": len(finding.rows),
        "rows": rows.tolist(),
        "ids": None if ids is None else [str(name) for name in ids[rows]],
    }


def _numbers(values: Mapping[str, float]) -> dict[str, float | None]:
    return {name: _number(value) for name, value in values.items()}


def _number(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def points_table(audits: Mapping[str, Audit]) -> str:
    """CSV with a row for each embedding and point. A score is empty where the row was not queried."""
    names = list(dict.fromkeys(name for audit in audits.values() for name in audit.scores.pointwise))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["embedding", "row", "id", "reliability", *names, "findings"])
    for audit in audits.values():
        scores, n = audit.scores, audit.scores.n
        values = np.full((1 + len(names), n), "", dtype=object)
        for column, known in zip(
            values, [audit.reliability[scores.rows], *map(scores.pointwise.get, names)], strict=True
        ):
            column[scores.rows] = "" if known is None else np.where(np.isnan(known), "", known.astype(object))
        flags = np.full(n, "", dtype=object)
        for finding in audit.findings:
            flags[finding.rows] += f" {finding.code}"
        ids = [""] * n if audit.ids is None else map(_as_text, audit.ids)
        writer.writerows(
            zip([_as_text(audit.name)] * n, range(n), ids, *values, map(str.strip, flags), strict=True)
        )
    return text.getvalue()


def _as_text(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    text = str(value)
    return f"'{text}" if re.match(r"\s*(?!-\d+\Z)[=+@-]", text) else text
