"""Accepted runs: what the gate keeps of a stored audit, whichever release wrote it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from math import isfinite, sqrt
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.errors import InputError
from shadowcheck.findings import DETECTORS

MAX_BASELINE_BYTES = 100_000_000
FEWEST_QUERIED = 100  # rows of a group, for its recall to be steady from seed to seed
INTERVAL_ERRORS = 2 * 1.96  # standard errors in the width of a 95% interval


class Reading(NamedTuple):
    """A value, and its standard error if it comes from a sample of the rows."""

    value: float
    error: float = 0.0

    @classmethod
    def of_score(cls, value: float, interval: Any, sample: int | None) -> "Reading":
        """Without a sample an interval is a worst-case bound, far wider than the value's real error."""
        if not sample or None in interval or not all(map(isfinite, interval)):
            return cls(value)
        return cls(value, (interval[1] - interval[0]) / INTERVAL_ERRORS)

    @classmethod
    def of_extent(cls, share: float, sample: int | None) -> "Reading":
        return cls(_finite(share), sqrt(share * (1 - share) / sample) if sample else 0.0)


@dataclass(frozen=True)
class StoredCheck:
    """What an accepted run's search for one finding came to. `rows` are ids, or else positions."""

    extent: Reading
    suspect: float
    groups: frozenset[frozenset[str]]
    rows: frozenset[str | int]


@dataclass(frozen=True)
class Run:
    """One embedding of one accepted audit.

    `searches` has only the findings that the run looked for, in the meaning that they have today.
    """

    source: str
    n: int
    k: int
    metric: str
    scores: Mapping[str, Reading]
    searches: Mapping[str, StoredCheck]
    labelled: bool
    recalls: Mapping[str, Reading]
    separations: Mapping[tuple[str, str], float]


def read_runs(source: Path | Mapping[str, Any]) -> dict[str, Run]:
    """Each embedding of a stored audit, or of its JSON document, by name."""
    label = str(source) if isinstance(source, Path) else "an audit"
    try:
        document = _document(source) if isinstance(source, Path) else source
        if document["schema"] != 1:
            raise ValueError(f"its schema is {document['schema']!r}, and this release reads 1")
        runs = {str(entry["name"]): _run(label, document, entry) for entry in document["embeddings"]}
        if not (runs and all(run.scores for run in runs.values())):
            raise ValueError("an embedding has no scores to compare with")
        return runs
    except (
        OSError,
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        RecursionError,
        OverflowError,
    ) as error:
        raise InputError(
            f"Cannot use {label} as a baseline ({type(error).__name__}: {error}). "
            "Store one with: shadowcheck audit DATA EMBEDDING --json > FILE"
        ) from None


def _document(path: Path) -> Any:
    with path.open("rb") as file:
        stored = file.read(MAX_BASELINE_BYTES + 1)
    if len(stored) > MAX_BASELINE_BYTES:
        raise ValueError(f"it has over {MAX_BASELINE_BYTES:,} bytes")
    return json.loads(stored)


def _run(source: str, document: Any, entry: Any) -> Run:
    if (n := int(document["n"])) < 1:
        raise ValueError(f"it has {n} rows")
    scores = {
        name: Reading.of_score(_finite(value), entry["intervals"][name], document["sample"])
        for name, value in entry["scores"].items()
        if value is not None
    }
    findings = {finding["code"]: finding for finding in entry["findings"]}
    searches = {
        check["code"]: _search(check, findings.get(check["code"]))
        for check in entry["checks"]
        if check["status"] in ("found", "clear")
        and check["code"] in DETECTORS
        and check.get("version", 1) == DETECTORS[check["code"]].version
    }
    recalls = recall_readings(entry.get("group_recall", {}))
    labelled = bool(document.get("labels"))  # without labels, groups are islands, which no two runs share
    pairs = [pair for pair in entry.get("pairs", ()) if labelled and pair["separation_map"] is not None]
    separations = {(pair["first"], pair["second"]): _finite(pair["separation_map"]) for pair in pairs}
    return Run(source, n, document["k"], document["metric"], scores, searches, labelled, recalls, separations)


def _search(check: Any, finding: Any) -> StoredCheck:
    suspect = _finite(check.get("suspect", 0))
    if finding is None:
        return StoredCheck(Reading(0.0), suspect, frozenset(), frozenset())
    return StoredCheck(
        Reading.of_extent(finding["extent"], finding["sample"]),
        suspect,
        frozenset(map(frozenset, finding.get("groups", ()))),
        frozenset(finding["ids"] or finding["rows"]),
    )


def _finite(value: Any) -> float:
    if not isfinite(value):
        raise ValueError(f"it holds {value}")
    return float(value)


def recall_readings(recalls: Mapping[str, Mapping[str, float]]) -> dict[str, Reading]:
    return {
        name: Reading(_finite(group["recall"]), _finite(group["error"])) for name, group in recalls.items()
    }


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
