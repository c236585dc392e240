"""What the user asked to read, and what comes back."""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from shlex import quote
from typing import Any, Literal

from shadowcheck.inputs import ColumnRules

Purpose = Literal["points", "distances", "map", "labels"]


@dataclass(frozen=True)
class Flags:
    """The flags that settle an ambiguous table. Each value may be limited to one file, as FILE:VALUE."""

    header: Sequence[str] = ()
    separator: Sequence[str] = ()
    decimal: Sequence[str] = ()
    id_column: Sequence[str] = ()
    keep: Sequence[str] = ()
    drop: Sequence[str] = ()


@dataclass(frozen=True)
class FileSource:
    """A file, the part of it that is wanted, and the flags that apply to it. `rows` is expected of labels."""

    path: Path
    part: str
    flags: Flags
    purpose: Purpose
    rows: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.part}" if self.part else str(self.path)

    def flag(self, name: str, value: object) -> str:
        """A flag for this file alone, ready to paste."""
        return f"--{name} {quote(f'{self.path}:{value}')}"

    def column_rules(self) -> ColumnRules:
        flags = self.flags
        return ColumnRules(
            str(self),
            keep=flags.keep,
            drop=flags.drop,
            id_columns=flags.id_column,
            conventions=True,
            flag=self.flag,
        )


@dataclass(frozen=True, eq=False)
class Sheet:
    """A file's columns as a DataFrame. `place` words the position of a row, for a message."""

    frame: Any
    has_index: bool
    place: Callable[[int], str] = lambda row: f"data row {row + 1}"
    decimal: str = "."


def split_file(text: str) -> tuple[Path | None, str]:
    """Split FILE:REST after the longest start that is a file, since both sides may hold colons."""
    for end in range(len(text), 0, -1):
        if text[end : end + 1] in (":", "") and _is_input(text[:end]):
            return Path(text[:end]), text[end + 1 :]
    return None, text


def _is_input(path: str) -> bool:
    return os.path.isfile(path) or (Path(path).suffix.lower() == ".zarr" and os.path.isdir(path))
