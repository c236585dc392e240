"""The one table of a CSV or TSV file."""

import csv
import io
import unicodedata
from collections import Counter
from pathlib import Path

from shadowcheck.claims.manuscripts.found import FoundTable, manuscript_text
from shadowcheck.errors import InputError

SEPARATORS = "\t;|,"  # the comma is last, since it is also found inside numbers


def find_tables(file: Path) -> list[FoundTable]:
    text = manuscript_text(file)
    try:
        rows = max((_split(text, separator) for separator in SEPARATORS), key=_rows_of_one_width)
    except csv.Error as error:
        raise InputError(f"Cannot read {file} as CSV: {error}.") from None
    filled = [sum(map(bool, row)) for row in rows]
    # A header may leave its corner empty. Shorter lines above it are its title.
    start = next((i for i, row in enumerate(rows) if any(row[1:]) and filled[i] >= max(filled) / 2), None)
    if start is None:
        return []
    header, body = rows[start], rows[start + 1 :]
    for line, row in enumerate(body, start + 2):
        if any(row[len(header) :]):
            raise InputError(
                f"{file}:{line} has {len(row)} cells, but the header has {len(header)}. "
                "Put quotes round a cell that holds the separator."
            )
    title = " ".join(cell for row in rows[:start] for cell in row if cell)
    return [FoundTable(file, start + 1, header, body, "1", title, context=file.stem)]


def _split(text: str, separator: str) -> list[list[str]]:
    rows = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    return [[unicodedata.normalize("NFC", " ".join(cell.split())) for cell in row] for row in rows]


def _rows_of_one_width(rows: list[list[str]]) -> int:
    return max(Counter(len(row) for row in rows if any(row[1:])).values(), default=0)
