"""A study's results as a stored record, and how a later run differs from it. See docs/tables.md."""

import json
from collections import Counter
from itertools import zip_longest
from math import inf, isclose, isfinite
from operator import itemgetter
from pathlib import Path
from typing import Any

from shadowcheck.claims.claim import EXACT, Claim, Value
from shadowcheck.claims.parts import Study, Table
from shadowcheck.claims.printed import find_figure
from shadowcheck.errors import InputError

FORMAT, VERSION = "shadowcheck snapshot", 1
# Another BLAS moves a converged solver's result by far less than this.
RELATIVE = 1e-6
Record = dict[str, Any]


def snapshot_of(study: Study, source: str | None) -> Record:
    """The record of a study. `source` is its file as seen from the snapshot, or None for a built-in one."""
    return {
        "format": FORMAT,
        "version": VERSION,
        "study": study.name,
        "source": source,
        "claims": {claim.id: _claim_entry(claim) for claim in study.claims},
        "tables": _table_entries(study),
    }


def read_snapshot(path: Path) -> Record | None:
    """The record in a file, or None if the file is something else."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    try:
        stored = json.loads(content) if FORMAT.encode() in content else None
        if not isinstance(stored, dict) or stored.get("format") != FORMAT:
            return None
        if stored["version"] <= VERSION:
            _check_keys(stored)
            return stored
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError(
            f"The snapshot {path} is damaged ({error!r}). Restore it, or delete it and update the snapshots."
        ) from None
    raise InputError(f"{path} is a snapshot of version {stored['version']}. Upgrade shadowcheck.")


def _check_keys(stored: Record) -> None:
    """Raise KeyError for one that a comparison will need."""
    itemgetter("study", "source")(stored)
    for entry in stored["claims"].values():
        itemgetter("printed", "computed", "verdict", "tolerance")(entry)
    for entry in stored["tables"].values():
        itemgetter("columns", "rows", "varying")(entry)


def differences(stored: Record, current: Record) -> dict[tuple[str, str], str]:
    """What has changed, in words, under ("claims", id) or ("tables", caption)."""
    changes = {}
    for kind, compare in [("claims", _claim_changes), ("tables", _table_changes)]:
        for name in current[kind] | stored[kind]:
            if name not in stored[kind]:
                changes[kind, name] = "new, and not in the snapshot"
            elif name not in current[kind]:
                changes[kind, name] = "in the snapshot, but no longer computed"
            elif found := compare(stored[kind][name], current[kind][name]):
                changes[kind, name] = "; ".join(found)
    return changes


def updated(stored: Record, current: Record) -> Record:
    """The current record, with the stored entries that still hold, so that a diff shows only real changes."""
    record = current | {kind: current[kind] | stored[kind] for kind in ("claims", "tables")}
    for kind, name in differences(stored, current):
        if name in current[kind]:
            record[kind][name] = current[kind][name]
        else:
            del record[kind][name]
    return record


def plain(value: Value) -> Value:
    """JSON has no NaN or infinity, so those become text."""
    return float(value) if not isinstance(value, str) and isfinite(value) else str(value)


def plain_band(claim: Claim) -> list[float | None] | None:
    """The band, with None for an open end."""
    return [float(end) if isfinite(end) else None for end in claim.band] if claim.band else None


def _claim_entry(claim: Claim) -> Record:
    entry: Record = {
        "printed": claim.printed,
        "computed": plain(claim.computed),
        "verdict": claim.verdict,
        "tolerance": claim.tolerance,
    }
    if claim.may_be:
        entry |= {"may_be": list(claim.may_be), "band": plain_band(claim), "note": claim.note}
    return entry


def _table_entries(study: Study) -> Record:
    """The tables with results that are no claims. A claim's cell holds None."""
    entries, uses = {}, Counter[str]()
    for table in (item for item in study.items if isinstance(item, Table)):
        rows = [[None if isinstance(cell, Claim) else plain(cell) for cell in row] for row in table.rows]
        if not table.claims or any(isinstance(cell, float) for row in rows for cell in row):
            uses[table.caption] += 1
            name = table.caption if uses[table.caption] == 1 else f"{table.caption} ({uses[table.caption]})"
            entries[name] = {"columns": list(map(str, table.columns)), "rows": rows, "varying": table.varying}
    return entries


def _claim_changes(old: Record, new: Record) -> list[str]:
    keys = ["printed", "may_be"]
    if not old.get("may_be"):
        keys.append("verdict")
    if not old.get("band"):  # an interval from draws moves between machines, and the band stands for it
        keys.append("tolerance")
    changes = [_change(key, old.get(key), new.get(key)) for key in keys if old.get(key) != new.get(key)]
    was, value = old["computed"], new["computed"]
    if not old.get("may_be"):
        # Rounding leaves a residue where zero is meant, but a printed figure may really be that small.
        residue = 0.0 if _is_small_figure(old["printed"]) else EXACT
        if not _same(was, value, residue):
            changes.append(_change("computed", was, value))
    elif band := old.get("band"):
        low = -inf if band[0] is None else band[0]
        high = inf if band[1] is None else band[1]
        if isinstance(value, str) or not low <= value <= high:
            changes.append(f"{_change('computed', was, value)}, outside its band of {low:.6g} to {high:.6g}")
    return changes


def _is_small_figure(printed: str) -> bool:
    figure = find_figure(printed)
    return bool(figure and figure.scientific and figure.value and not figure.relation)


def _table_changes(old: Record, new: Record) -> list[str]:
    changes = [_change(key, old[key], new[key]) for key in ("columns", "varying") if old[key] != new[key]]
    if changes or new["varying"]:
        return changes
    if len(old["rows"]) != len(new["rows"]):
        return [_change("the number of rows", len(old["rows"]), len(new["rows"]))]
    return [
        _change(f"row {number}, column {column}", was, value)
        for number, rows in enumerate(zip(old["rows"], new["rows"], strict=True), 1)
        for column, was, value in zip_longest(new["columns"], *rows)
        if not _same(was, value, EXACT)
    ]


def _same(was: Any, value: Any, residue: float) -> bool:
    numbers = all(isinstance(each, int | float) for each in (was, value))
    return isclose(was, value, rel_tol=RELATIVE, abs_tol=residue) if numbers else was == value


def _change(what: str, was: Any, value: Any) -> str:
    was, value = (f"{each:.8g}" if isinstance(each, float) else repr(each) for each in (was, value))
    return f"{what} was {was} and is now {value}"
