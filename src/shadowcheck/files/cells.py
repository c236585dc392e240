"""What a cell of text, or a column's name, says about itself."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from math import isfinite, nan

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.files.sources import Source
from shadowcheck.validation import Array

MISSING = {"", "na", "nan", "n/a", "#n/a", "<na>", "null", "?", "inf", "-inf"}
TRUTHS = {"true": 1.0, "false": 0.0}

# Wider than what float() takes: a column of "12%" or "1 234,5" must be refused, not passed over as text.
NUMBER_LIKE = re.compile(r"[^\w#]*+\d[\d.,'\s]*+(e[+-]?\d+)?\W*+|true|false", re.IGNORECASE)
WHOLE = re.compile(r"[+-]?\d+")

_CLASSES = "label|class|target|cluster|category|species|type|group|batch|digit|leiden|louvain"
_ROLES = {
    "index": r"index|idx|level \d+|unnamed \d+( \d+)?|index level \d+|row ?(names?|number)",
    "id": r"(.* )?(id|barcode|name|uuid)s?|sample|cell|subject|patient|rowid",
    "label": rf"({_CLASSES})(e?s)?",
    "label if whole": rf".* ({_CLASSES})(e?s)?|(leiden|louvain) .*",
}


def role_of(name: str) -> str:
    """What a column of this name holds by convention, or "open"."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", name).strip().lower()
    return next((role for role, pattern in _ROLES.items() if re.fullmatch(pattern, words)), "open")


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def holds_numbers(cells: Iterable[str]) -> bool:
    """Whether half or more of the different values are numbers, so that the rest are faults."""
    values = list(islice((cell for cell in dict.fromkeys(cells) if not is_missing(cell)), 1000))
    return 2 * sum(bool(NUMBER_LIKE.fullmatch(value)) for value in values) >= max(len(values), 1)


def to_number(cell: object, decimal: str = ".") -> float:
    """NaN for what is no number. Beside decimal commas a point may group thousands, so it is none."""
    text = str(cell)
    try:
        return float(text if decimal == "." else text.replace(".", "?").replace(",", "."))
    except ValueError:
        return TRUTHS.get(text.strip().lower(), nan)


def to_numbers(
    cells: Array, names: Sequence[str], source: Source, place: Callable[[int], str], decimal: str = "."
) -> Array:
    """A block of cells as finite numbers. `place` words the position of a row."""
    try:
        numbers = cells if cells.dtype != object else cells.astype(float) if decimal == "." else None
    except ValueError:
        numbers = None
    if numbers is None:
        numbers = np.array(np.frompyfunc(to_number, 2, 1)(cells, decimal), dtype=float)
    for row, column in np.argwhere(~np.isfinite(numbers))[:1]:
        cell = str(cells[row, column]).strip()
        fault = f"{cell[:40]!r} is not a plain finite number"
        if is_missing(cell) and "inf" not in cell.lower():
            fault = f"missing value {cell!r}"
        elif isfinite(to_number(cell, other := ".,".replace(decimal, ""))):
            fault += f" (unless the file needs {source.flag('decimal', other)})"
        raise InputError(
            f"{source.path}, {place(row)}, column {names[column]!r}: {fault}. "
            f"Mend or remove that row, or leave the column out with {source.flag('drop', names[column])}."
        )
    return numbers
