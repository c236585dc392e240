"""A folder of snapshots, one file a study. Whatever differs from it becomes a failed claim."""

import json
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from shadowcheck.claims import Claim, Section, Study
from shadowcheck.claims.snapshots import Record, differences, read_snapshot, snapshot_of, updated
from shadowcheck.errors import InputError
from shadowcheck.report.output import write_files
from shadowcheck.studies import STUDIES
from shadowcheck.studies.running import FINISHES

PREFIX = "snapshot/"
ADVICE = (
    "If the changes are intended, update the snapshots: `verify --update`, or `pytest --shadowcheck-update`."
)


def snapshot_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.json"


def stored_snapshot(folder: Path, name: str, file: Path | None) -> Record | None:
    """A study's snapshot, if it has one. A file of that name that belongs to something else is refused."""
    path = snapshot_path(folder, name)
    if not path.exists():
        return None
    stored = read_snapshot(path)
    if stored is None:
        raise InputError(
            f"{path} is not a snapshot. Move it, or keep the snapshots in a folder of their own."
        )
    if stored["source"] != _source(folder, file) and not _is_orphan(path, stored):
        raise InputError(
            f"{path} is the snapshot of another study of that name ({stored['source'] or 'built in'}). "
            "Rename this one, or choose another folder."
        )
    return stored


def with_differences(studies: Sequence[Study], folder: Path) -> list[Study]:
    """The studies, each with a last section of its differences from its snapshot, if there are any."""
    orphans = [
        _failure(f"orphan/{path.stem}", "Each snapshot has a study.", "its study no longer exists", path)
        for path in _orphans(studies, folder)
    ]
    checked = []
    for study in studies:
        changes = _changes(study, folder) + (orphans if study is studies[0] else [])
        section = Section("Differences from the snapshots", ADVICE, changes, beyond=True)
        checked.append(replace(study, sections=[*study.sections, section]) if changes else study)
    return checked


def update_snapshots(studies: Sequence[Study], folder: Path) -> list[Path] | None:
    """Rewrite what has changed and delete the orphans, and give those paths. After a failed claim, None."""
    if any(claim.failed for study in studies for claim in study.claims):
        return None
    texts = {}
    for study in studies:
        stored = stored_snapshot(folder, study.name, study.file)
        current = snapshot_of(study, _source(folder, study.file))
        record = updated(stored, current) if stored else current
        if record != stored:
            texts[snapshot_path(folder, study.name)] = json.dumps(record, indent=2, ensure_ascii=False) + "\n"
    orphans = _orphans(studies, folder)
    write_files(texts)
    for path in orphans:
        try:
            path.unlink(missing_ok=True)
        except OSError as error:
            raise InputError(f"Cannot delete the orphaned snapshot {path}: {error.strerror}.") from None
    return [*texts, *orphans]


def _changes(study: Study, folder: Path) -> list[Claim]:
    path, stored = snapshot_path(folder, study.name), stored_snapshot(folder, study.name, study.file)
    if stored is None:
        return [_failure("missing", "The study has a snapshot.", "no such file", path)]
    claims = {claim.id: claim for claim in study.claims}
    changes = []
    for (kind, name), change in differences(stored, snapshot_of(study, None)).items():
        claim = claims.get(name) if kind == "claims" else None
        # A failed claim, and whatever a crash left out, is reported once already.
        if claim is not None and not claim.failed:
            where = f"{claim.where}; {path}" if claim.where else path
            changes.append(_failure(f"{kind}/{name}", claim.statement, change, where))
        elif claim is None and FINISHES not in claims:
            statement = f"The {kind.removesuffix('s')} {name!r}"
            changes.append(_failure(f"{kind}/{name}", statement, change, path))
    return changes


def _failure(name: str, statement: str, change: str, where: object) -> Claim:
    return Claim(PREFIX + name, statement, "failed", change, where=str(where))


def _orphans(studies: Sequence[Study], folder: Path) -> list[Path]:
    """Snapshots of no study at all. That of a study which was merely not run is none."""
    ours = {snapshot_path(folder, study.name) for study in studies}
    others = (path for path in sorted(folder.glob("*.json")) if path not in ours and path.is_file())
    return [path for path in others if (stored := read_snapshot(path)) and _is_orphan(path, stored)]


def _is_orphan(path: Path, stored: Record) -> bool:
    source = stored["source"]
    exists = stored["study"] in STUDIES if source is None else (path.parent.resolve() / source).is_file()
    return not exists or path.stem != stored["study"]


def _source(folder: Path, file: Path | None) -> str | None:
    return Path(os.path.relpath(file.resolve(), folder.resolve())).as_posix() if file else None
