"""Accepted runs: what an audit stores for the gate, and what the gate reads of one from any release."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from math import isfinite, sqrt
from pathlib import Path
from typing import Any

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.errors import InputError
from shadowcheck.findings import DETECTORS
from shadowcheck.gate.rules import DECIDED
from shadowcheck.gate.shifts import SHIFTED_ROWS, shifted_rows

MAX_BASELINE_BYTES = 100_000_000
FEWEST_QUERIED = 100  # rows of a group, for its recall to be steady from seed to seed
INTERVAL_ERRORS = 2 * 1.96  # standard errors in the width of a 95% interval
GROUP_RECALL = "group_recall"
_MALFORMED = (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError, OverflowError)

Source = Path | Mapping[str, Any]


@dataclass(frozen=True)
class Reading:
    """A value, and its standard error if it comes from a sample of the rows.

    A finding's extent also has its check's `suspect`, and the `groups` and `rows` (ids, or else positions)
    that it named.
    """

    value: float
    error: float = 0.0
    suspect: float = 0.0
    groups: frozenset[frozenset[str]] = frozenset()
    rows: frozenset[str | int] = frozenset()

    @classmethod
    def of_score(cls, value: float, interval: Any, sample: int | None) -> "Reading":
        """Without a sample an interval is a worst-case bound, far wider than the value's real error."""
        if not sample or None in interval or not all(map(isfinite, interval)):
            return cls(value)
        return cls(value, (interval[1] - interval[0]) / INTERVAL_ERRORS)

    @classmethod
    def of_extent(cls, share: float, sample: int | None) -> "Reading":
        return cls(share, sqrt(share * (1 - share) / sample) if sample else 0.0)


@dataclass(frozen=True)
class Run:
    """One embedding of one accepted audit.

    `extents` has only the findings that the run looked for, in the meaning that they have today.
    """

    source: str
    n: int
    k: int
    metric: str
    labelled: bool
    scores: Mapping[str, Reading]
    extents: Mapping[str, Reading]
    recalls: Mapping[str, Reading]
    separations: Mapping[tuple[str, str], float]


def for_baselines(audit: Audit) -> dict[str, Any]:
    """The keys of an embedding's JSON that only the gate computes."""
    shift = shifted_rows(audit)
    return {GROUP_RECALL: group_recall(audit), SHIFTED_ROWS: shift.extent if shift else 0.0}


def group_recall(audit: Audit) -> dict[str, dict[str, float]]:
    """The mean reliability of each label with enough queried rows, and its standard error from sampling."""
    if audit.labels is None:
        return {}
    names, group, sizes = np.unique(audit.labels, return_inverse=True, return_counts=True)
    recalls = {}
    for number in np.flatnonzero(sizes >= FEWEST_QUERIED):
        members = audit.reliability[group == number]
        queried = members[np.isfinite(members)]
        if len(queried) >= FEWEST_QUERIED:
            unseen = 1 - len(queried) / len(members)
            error = sqrt(queried.var(ddof=1) * unseen / len(queried))
            recalls[str(names[number])] = {"recall": queried.mean(), "error": error, "rows": len(members)}
    return recalls


def expand_folders(sources: Iterable[Source]) -> list[Source]:
    """A folder stands for its .json files. A file that is named twice counts once."""
    files, documents = [], []
    for source in sources:
        if not isinstance(source, Path):
            documents.append(source)
        elif not source.is_dir():
            files.append(source)
        elif inside := sorted(source.glob("*.json")):
            files += inside
        else:
            raise InputError(f"Cannot use {source} as a baseline: it is a folder with no .json file.")
    return [*{file.absolute(): file for file in files}.values(), *documents]


def read_runs(source: Source) -> dict[str, Run]:
    """Each embedding of a stored audit, or of its JSON document, by name."""
    label = str(source) if isinstance(source, Path) else "an audit"
    try:
        document = _load(source) if isinstance(source, Path) else source
        if document["schema"] != 1:
            raise ValueError(f"its schema is {document['schema']!r}, and this release reads 1")
        runs = {str(entry["name"]): _run(label, document, entry) for entry in document["embeddings"]}
        if not (runs and all(run.scores for run in runs.values())):
            raise ValueError("an embedding has no scores to compare with")
        return runs
    except _MALFORMED as error:
        raise InputError(
            f"Cannot use {label} as a baseline ({type(error).__name__}: {error}). "
            "Store one with: shadowcheck audit DATA EMBEDDING --json > FILE"
        ) from None


def _load(path: Path) -> Any:
    with path.open("rb") as file:
        stored = file.read(MAX_BASELINE_BYTES + 1)
    if len(stored) > MAX_BASELINE_BYTES:
        raise ValueError(f"it has over {MAX_BASELINE_BYTES:,} bytes")
    return json.loads(stored)


def _run(source: str, document: Any, entry: Any) -> Run:
    if (n := int(document["n"])) < 1:
        raise ValueError(f"it has {n} rows")
    labelled = bool(document.get("labels"))
    scores = {
        name: Reading.of_score(_finite(value), entry["intervals"][name], document["sample"])
        for name, value in entry["scores"].items()
        if value is not None
    }
    recalls = {
        name: Reading(_finite(group["recall"]), _finite(group["error"]))
        for name, group in entry.get(GROUP_RECALL, {}).items()
    }
    separations = {
        (pair["first"], pair["second"]): _finite(pair["separation_map"])
        for pair in entry.get("pairs", ())
        if labelled and pair["separation_map"] is not None  # other groups are islands, each run's own
    }
    k, metric = document["k"], document["metric"]
    return Run(source, n, k, metric, labelled, scores, _extents(entry), recalls, separations)


def _extents(entry: Any) -> dict[str, Reading]:
    found = {finding["code"]: _extent(finding) for finding in entry["findings"]}
    extents = {}
    for check in entry["checks"]:
        code = check["code"]
        same_meaning = code in DETECTORS and check.get("version", 1) == DETECTORS[code].version
        if same_meaning and check["status"] in DECIDED:
            extents[code] = replace(found.get(code, Reading(0.0)), suspect=_finite(check.get("suspect", 0)))
    if SHIFTED_ROWS in entry:
        extents[SHIFTED_ROWS] = Reading(_finite(entry[SHIFTED_ROWS]))
    return extents


def _extent(finding: Any) -> Reading:
    return replace(
        Reading.of_extent(_finite(finding["extent"]), finding["sample"]),
        groups=frozenset(map(frozenset, finding.get("groups", ()))),
        rows=frozenset(finding["ids"] or finding["rows"]),
    )


def _finite(value: Any) -> float:
    if not isfinite(value):
        raise ValueError(f"it holds {value}")
    return float(value)
