"""Audits for programs: JSON, and a table with a row for each point."""

import csv
import io
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from math import isfinite
from typing import Any

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.findings import Finding
from shadowcheck.gate.rules import Ruling
from shadowcheck.gate.runs import for_baselines
from shadowcheck.measures import MEASURES
from shadowcheck.validation import Array

LISTED = 1_000  # of a finding's rows and groups, and of a map's pairs of groups

Entry = Mapping[str, Any]  # the document, or a part of it


def audit_document(audits: Mapping[str, Audit], rulings: Sequence[Ruling] = ()) -> dict[str, Any]:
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
        "labels": None if any_audit.labels is None else dict(Counter(any_audit.labels).most_common()),
        "files": list(any_audit.inputs),
        "better": {name: "higher" if MEASURES[name].higher_is_better else "lower" for name in first},
        "embeddings": [_embedding(audit) for audit in audits.values()],
        "gate": [ruling_entry(ruling) for ruling in rulings],
        "passed": all(ruling.passed for ruling in rulings),
    }


def ruling_entry(ruling: Ruling) -> dict[str, Any]:
    return asdict(ruling) | {"now": _number(ruling.now), "limit": _number(ruling.limit)}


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
        "in_data": _numbers(audit.in_data),
        "answers": [asdict(answer) for answer in audit.answers],
        "findings": [_finding(finding, audit) for finding in audit.findings],
        "checks": [asdict(check) for check in audit.checks],
        "groups": _records(audit.group_columns, slice(None)),
        "pair_count": len(audit.pair_columns["first"]),
        "pairs": _records(audit.pair_columns, _worst_pairs(audit.pair_columns)),
        **for_baselines(audit),
    }


def _finding(finding: Finding, audit: Audit) -> dict[str, Any]:
    rows = finding.rows[:LISTED]
    return {
        **{key: getattr(finding, key) for key in ("code", "about", "message", "advice", "extent", "sample")},
        "row_count": len(finding.rows),
        "rows": rows.tolist(),
        "ids": None if audit.ids is None else [str(name) for name in audit.ids[rows]],
        "labels": None if audit.labels is None else audit.labels[rows].tolist(),
        "groups": [list(names) for names in finding.groups[:LISTED]],
    }


def _worst_pairs(pairs: Mapping[str, Array]) -> Array:
    """Those that lose the most separation, and then those that are drawn nearest."""
    gained = pairs["separation_map"] - pairs["separation_data"]
    return np.lexsort([pairs["distance_map"], gained])[:LISTED]


def _records(columns: Mapping[str, Array], chosen: Array | slice) -> list[dict[str, Any]]:
    rows = zip(*(column[chosen].tolist() for column in columns.values()), strict=True)
    plain = ([_number(value) if isinstance(value, float) else value for value in row] for row in rows)
    return [dict(zip(columns, row, strict=True)) for row in plain]


def _numbers(values: Mapping[str, float]) -> dict[str, float | None]:
    return {name: _number(value) for name, value in values.items()}


def _number(value: float) -> float | None:
    return float(value) if isfinite(value) else None


def points_table(audits: Mapping[str, Audit]) -> str:
    """CSV with a row for each embedding and point. A score is empty where the row was not queried."""
    names = list(dict.fromkeys(name for audit in audits.values() for name in audit.scores.pointwise))
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(["embedding", "row", "id", "reliability", *names, "findings", "label", "group"])
    for audit in audits.values():
        n = audit.scores.n
        ids, labels, groups = (
            [""] * n if texts is None else map(_as_text, texts)
            for texts in (audit.ids, audit.labels, audit.membership)
        )
        scores = [audit.reliability, *map(audit.scores.of_every_row, names)]
        cells = [np.where(np.isnan(score), "", score.astype(object)) for score in scores]
        columns = [_as_text(audit.name)] * n, range(n), ids, *cells, _codes(audit), labels, groups
        writer.writerows(zip(*columns, strict=True))
    return text.getvalue()


def _codes(audit: Audit) -> list[str]:
    """For each row, the findings that name it."""
    codes = np.full(audit.scores.n, "", dtype=object)
    for finding in audit.findings:
        codes[finding.rows] += f" {finding.code}"
    return [text.strip() for text in codes]


def _as_text(value: object) -> str:
    """An apostrophe keeps a spreadsheet from running a cell as a formula."""
    text = str(value)
    return f"'{text}" if re.match(r"\s*(?!-\d+\Z)[=+@-]", text) else text
