"""What a cell of text, or a column's name, says about itself."""

import re
from collections.abc import Iterable
from itertools import islice
from math import nan

from shadowcheck.validation import MISSING_TEXTS

MISSING = {text.lower() for text in MISSING_TEXTS} | {"?", "inf", "-inf"}
TRUTHS = {"true": 1.0, "false": 0.0}

# Wider than what float() takes: a column of "12%" or "1 234,5" must be refused, not passed over as text.
NUMBER_LIKE = re.compile(r"[^\w#\[]*+\d[\d.,'\s]*+(e[+-]?\d+)?\W*+|true|false", re.IGNORECASE)
WHOLE = re.compile(r"[+-]?\d+")

_CLASSES = "label|class|target|cluster|category|species|type|group|batch|digit|leiden|louvain"
_ROLES = {
    "index": re.compile(r"index|idx|level \d+|unnamed \d+( \d+)?|index level \d+|row ?(names?|number)"),
    "id": re.compile(r"(.* )?(id|barcode|name|uuid)s?|sample|cell|subject|patient|rowid|obs names"),
    "label": re.compile(rf"(.* )?({_CLASSES})(e?s)?|(leiden|louvain) .*"),
}


def role_of(name: object) -> str | None:
    """What a column of this name holds by convention: an "index", an "id" or a "label"."""
    words = re.sub(r"[\W_]+|(?<=[a-z])(?=[A-Z])", " ", str(name)).strip().lower()
    return next((role for role, pattern in _ROLES.items() if pattern.fullmatch(words)), None)


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def holds_numbers(cells: Iterable[str]) -> bool:
    """Whether half or more of the different values are numbers, so that the rest are faults."""
    values = list(islice((cell for cell in dict.fromkeys(cells) if not is_missing(cell)), 1000))
    return 2 * sum(bool(NUMBER_LIKE.fullmatch(value)) for value in values) >= max(len(values), 1)


def to_number(cell: object, decimal: str = ".") -> float:
    """NaN for what is no number. Beside decimal commas a point may group thousands, so it is none."""
    text = str(cell).replace("\N{MINUS SIGN}", "-")
    if decimal == "," and isinstance(cell, str):
        text = text.replace(".", "?").replace(",", ".")
    try:
        return nan if "_" in text else float(text)  # float() would read the id 1_2 as 12
    except ValueError:
        return TRUTHS.get(text.strip().lower(), nan)
