"""Writing files so that a failure or Ctrl-C leaves earlier output whole."""

import json
import os
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from stat import S_ISREG
from typing import Any
from uuid import uuid4

from shadowcheck.errors import InputError


def to_json(document: Any) -> str:
    """Strict JSON: a NaN is an error here rather than in the reader. NumPy values become plain ones."""
    return json.dumps(document, indent=2, allow_nan=False, default=lambda value: value.tolist()) + "\n"


def check_outputs(outputs: Iterable[Path], inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that cannot be written or that would overwrite another."""
    taken = {_target(path): "an input" for path in inputs}
    for path in outputs:
        target = _target(path)
        if target in taken:
            raise InputError(f"Cannot write {path}: it is also {taken[target]}. Choose another path.")
        if any(taken.get(folder) == "an input" for folder in target.parents if os.path.isdir(folder)):
            raise InputError(f"Cannot write {path}: it is inside an input. Choose another path.")
        taken[target] = "another output"
        if not _is_writable(target):
            raise InputError(f"Cannot write {path}: it is not a writable file path. Choose another.")


def write_files(texts: Mapping[Path, str]) -> None:
    """Write every file under a temporary name, and only then move them into place."""
    check_outputs(texts)
    drafts: dict[Path, Path] = {}
    try:
        for path, text in texts.items():
            target = _target(path)
            target.parent.mkdir(parents=True, exist_ok=True)
            drafts[target] = target.with_name(f".{uuid4().hex}.tmp")
            # A file name that is not UTF-8 reaches the text as lone surrogates.
            drafts[target].write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
            if target.exists():
                shutil.copymode(target, drafts[target])
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another path.") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def _target(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links


def _is_writable(target: Path) -> bool:
    try:
        if not (S_ISREG(target.stat().st_mode) and os.access(target, os.W_OK)):
            return False
    except FileNotFoundError:
        pass
    except OSError:
        return False
    return os.access(next(filter(Path.exists, target.parents)), os.W_OK)
