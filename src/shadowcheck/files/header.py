"""Which of a text table's first rows names the columns, and where the data starts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import mode

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.files.sources import FileSource
from shadowcheck.inputs.cells import NUMBER_LIKE, WHOLE, holds_numbers, is_missing, role_of, to_number
from shadowcheck.inputs.delimited import Row


@dataclass(frozen=True)
class Head:
    """The first rows that are not empty, with their line numbers and the comment above them."""

    rows: list[Row]
    lines: Sequence[int]
    comment: Row
    width: int
    numeric: list[int]
    row_names: bool

    @classmethod
    def of(cls, rows: list[Row], lines: Sequence[int], comment: Row) -> "Head":
        lower = rows[len(rows) // 2 :]
        width = mode(len(row) for row in lower)
        columns = list(zip(*(row for row in lower if len(row) == width), strict=True))
        numeric = [j for j, column in enumerate(columns) if holds_numbers(column)]
        row_names = numeric[:1] != [0] or all(WHOLE.fullmatch(cell) for cell in columns[0])
        return cls(rows, lines, comment, width, numeric, row_names and width > 1)

    def padded(self, row: Row) -> Row:
        """R writes no name above its row names."""
        return ["", *row] if self.row_names and len(row) == self.width - 1 else row

    def numbers(self, row: Row) -> Row:
        return [cell for cell in self.cells(row) if NUMBER_LIKE.fullmatch(cell)]

    def cells(self, row: Row) -> Row:
        return [row[j] for j in self.numeric if j < len(row)]

    def names_every_feature(self, row: Row) -> bool:
        return bool(self.numeric) and len(row) == self.width and all(self.cells(row))

    def is_complete(self, row: Row) -> bool:
        return len(row) == self.width and len(self.numbers(row)) == len(self.numeric) and self.is_data(row)

    def is_data(self, row: Row) -> bool:
        """Damaged rows count, so that they are refused rather than skipped as a title."""
        if not self.numeric:
            return len(row) == self.width and row[-1] != ""
        return bool(self.numbers(row)) or (len(row) == self.width and all(map(is_missing, self.cells(row))))


def find_header(head: Head, source: FileSource, count_rows: Callable[[], int]) -> tuple[Row, int]:
    """The column names (none if there is no header) and the position in `head.rows` of the first data."""
    rows, start = head.rows, _start_of_data(head)
    if source.flags.header:
        return _given_header(head, source, start)
    if not head.numeric and _has_known_name(head, start):
        return rows[start], start + 1
    if start and len(names := head.padded(rows[start - 1])) == head.width:
        if start > 1 and head.names_every_feature(rows[start - 2]):
            raise _ambiguous(source, "or the line after it could name the columns", head.lines[start - 2])
        return names, start
    if len(head.comment) == head.width:
        return head.comment, start
    first, is_header = head.padded(rows[start]), _names_columns(head, start)
    expected = head.width if source.purpose == "distances" and head.width > 1 else source.rows
    could_be_either = is_header is not False and all(first) and not _has_known_name(head, start)
    if expected and could_be_either:
        is_header = count_rows() - start != expected
    if is_header is None:
        raise _ambiguous(source, "could be data or column names", head.lines[start])
    return (first, start + 1) if is_header else ([], start)


def _start_of_data(head: Head) -> int:
    """The first row that has all its numbers, or the first of the damaged rows just above it."""
    start = next((i for i, row in enumerate(head.rows) if head.is_complete(row)), len(head.rows) // 2)
    while start and head.is_data(head.rows[start - 1]):
        start -= 1
    return start


def _names_columns(head: Head, start: int) -> bool | None:
    """Whether a first row with numbers in it, such as pandas' 0,1,2, is a header. None if unclear."""
    first, body = head.padded(head.rows[start]), head.rows[start + 1 :]
    numbers = head.numbers(first)
    if len(first) != head.width or not body:
        return False
    traits = _traits(numbers)
    unusual = traits.difference(*(_traits(head.numbers(row)) for row in body))
    counts = numbers == [str(j) for j in range(len(numbers))]
    if traits and ((first[0] == "" and head.row_names) or _has_known_name(head, start)):
        return True
    if not head.numeric:
        return False if first != ["0"] and any(row[-1] == first[-1] for row in body) else None
    if counts and numbers:
        return True if unusual & {"whole", "long run"} else None
    words = [cell for cell in head.cells(first) if not (is_missing(cell) or cell in numbers)]
    could_be_names = words and (traits or len(words) >= len(numbers))  # as in true,predicted
    stands_out = len(set(numbers)) > 1 and ("whole" in unusual or (unusual and len(body) >= 10))
    return None if could_be_names or stands_out else False


def _traits(numbers: Row) -> set[str]:
    """What rows of years, wavelengths or column numbers have, and rows of data seldom do."""
    steps = np.diff([to_number(cell.replace(",", ".")) for cell in numbers])
    traits = {
        "whole": all(WHOLE.fullmatch(cell) for cell in numbers),
        "consecutive": len(steps) >= 1 and (steps == 1).all(),
        "long run": len(steps) >= 7 and ((steps > 0).all() or (steps < 0).all()),
    }
    return {name for name, present in traits.items() if present}


def _has_known_name(head: Head, start: int) -> bool:
    known = {cell for cell in head.rows[start] if role_of(cell)}
    return bool(known.difference(*head.rows[start + 1 :]))


def _given_header(head: Head, source: FileSource, start: int) -> tuple[Row, int]:
    given = source.flags.header[-1]
    if given == "none":
        return [], start
    for i, line in enumerate(head.lines):
        if given == str(line) and len(names := head.padded(head.rows[i])) == head.width:
            return names, max(start, i + 1)
    raise InputError(
        f"--header must be 'none' or the number of a line near the top of {source.path} "
        f"that has {head.width} names, but is {given!r}."
    )


def _ambiguous(source: FileSource, doubt: str, line: int) -> InputError:
    return InputError(
        f"{source.path}: line {line} {doubt}. Give the header's line, as in {source.flag('header', line)}, "
        f"or pass {source.flag('header', 'none')}."
    )
