"""Lines of text as rows of fields, for a file of data and for a manuscript's table alike."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from statistics import mode
from typing import Any, NamedTuple

MAX_LINE = 50_000_000

Row = list[str]


class _Fit(NamedTuple):
    """The characters that a separator leaves in numbers, and the rows to which it gives one width."""

    digits: int
    rows: int


def find_separator(lines: Sequence[str], is_number: Callable[[str], object], *, spaces: bool = False) -> str:
    """The separator that leaves the most numbers intact.

    A steady width alone would not do: decimal commas, and ids such as gi|7|ref, stand in every row too.
    """
    fits = {separator: _fit(lines, separator, is_number) for separator in "\t;|,"}
    best = max(fits, key=fits.__getitem__)
    if not spaces:
        return best
    # Any text may hold numbers between spaces, so these win over others only where those mark decimals.
    spaced = _fit(lines, " ", is_number)
    last_line = "".join(lines).strip().rpartition("\n")[2]
    marks_decimals = all(is_number(word) for word in last_line.split(" ") if best in word)
    if fits[best].digits and not (marks_decimals and spaced.rows >= fits[best].rows):
        return best
    return " " if spaced > fits[best] else best


def split_rows(lines: Iterable[str], separator: str, *, skip: int = 0) -> Iterator[tuple[int, Row]]:
    """The rows that are not empty, each with its line number. `skip` lines came before these."""
    reader = _reader(lines, separator, strict=True)
    try:
        yield from ((skip + reader.line_num, row) for row in reader if any(map(str.strip, row)))
    except csv.Error as error:
        raise ValueError(f"line {skip + reader.line_num}: {error}; check its quotes") from None


def _fit(lines: Sequence[str], separator: str, is_number: Callable[[str], object]) -> _Fit:
    rows = [row for row in _reader(lines, separator, strict=False) if any(row[1:])]
    width = mode(map(len, rows)) if rows else 0
    cells = (cell.strip() for row in rows if len(row) == width for cell in row[:100])
    return _Fit(sum(map(len, filter(is_number, cells))), sum(len(row) == width for row in rows))


def _reader(lines: Iterable[str], separator: str, *, strict: bool) -> Any:
    csv.field_size_limit(MAX_LINE)
    trimmed = (line.rstrip(" \n") + "\n" for line in lines)
    return csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=strict)
