"""The one table of a CSV or TSV file."""

from pathlib import Path
from unicodedata import normalize

from shadowcheck.claims.manuscripts.found import FoundTable, cell_at, manuscript_text
from shadowcheck.claims.printed import find_figure
from shadowcheck.errors import InputError
from shadowcheck.inputs.delimited import HEAD_ROWS, find_separator, split_rows


def find_tables(file: Path) -> list[FoundTable]:
    lines = normalize("NFC", manuscript_text(file)).split("\n")
    try:
        numbered = list(split_rows(lines, find_separator(lines[:HEAD_ROWS], find_figure)))
    except ValueError as error:
        raise InputError(f"Cannot read {file}, {error}.") from None
    rows = [[cell_at(" ".join(text.split()), f"{file}:{line}") for text in row] for line, row in numbered]
    filled = [sum(map(bool, row)) for row in rows]
    # A header may leave its corner empty. Shorter lines above it are its title.
    start = next((i for i, row in enumerate(rows) if any(row[1:]) and filled[i] >= max(filled) / 2), None)
    if start is None:
        return []
    header, *body = rows[start:]
    for row in body:
        if any(row[len(header) :]):
            raise InputError(
                f"{row[0].where} has {len(row)} cells, but the header has {len(header)}. "
                "Put quotes round a cell that holds the separator."
            )
    title = " ".join(cell for row in rows[:start] for cell in row if cell)
    return [FoundTable(header[0].where, list(map(str, header)), body, "1", title, context=file.stem)]
