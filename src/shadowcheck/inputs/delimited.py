"""Lines of text as rows of fields, for a file of data and for a manuscript's table alike."""

import csv
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

MAX_LINE = 50_000_000
HEAD_ROWS = 200  # enough to tell the separator and the header

Row = list[str]
NumberTest = Callable[[str], object]


class _Fit(NamedTuple):
    """The characters that a separator leaves in numbers, and the share of rows that it gives one width."""

    digits: int
    share: float


def find_separator(lines: Sequence[str], is_number: NumberTest, *, spaces: bool = False) -> str:
    """The separator that leaves the most numbers intact.

    A steady width alone would not do: decimal commas, and ids such as gi|7|ref, stand in every row too.
    """
    best, best_fit = "\t", _Fit(0, 0)
    for separator in "\t;,| " if spaces else "\t;,|":
        fit = _fit(lines, separator, is_number)
        # The later ones also stand between numbers in text, but then miss some rows, such as the header.
        in_text = fit.share < best_fit.share
        in_text |= separator == " " and not _marks_decimals(lines, best, is_number)
        if fit > best_fit and not (in_text and best_fit.digits):
            best, best_fit = separator, fit
    return best


def split_rows(lines: Iterable[str], separator: str, *, skip: int = 0) -> Iterator[tuple[int, Row]]:
    """The rows that are not empty, each with its line number. `skip` lines came before these."""
    reader = _reader(lines, separator, strict=True)
    try:
        yield from ((skip + reader.line_num, row) for row in reader if any(map(str.strip, row)))
    except csv.Error as error:
        raise ValueError(f"line {skip + reader.line_num}: {error}; check its quotes") from None


def _fit(lines: Sequence[str], separator: str, is_number: NumberTest) -> _Fit:
    rows = [row for row in _reader(lines, separator, strict=False) if any(row)]
    widths = Counter(map(len, rows))
    # The width that holds the most cells, not counting its first row: one long line of text proves nothing.
    width = max(widths, key=lambda width: (width * (widths[width] - 1), width), default=1)
    if width == 1:
        return _Fit(0, 0)
    cells = (cell.strip() for row in rows if len(row) == width for cell in row[:100])
    return _Fit(sum(map(len, filter(is_number, cells))), widths[width] / len(rows))


def _marks_decimals(lines: Sequence[str], mark: str, is_number: NumberTest) -> bool:
    last_line = "".join(lines).strip().rpartition("\n")[2]
    return all(is_number(word) for word in last_line.split(" ") if mark in word)


def _reader(lines: Iterable[str], separator: str, *, strict: bool) -> Any:
    csv.field_size_limit(MAX_LINE)
    trimmed = (line.rstrip(" \n") + "\n" for line in lines)
    return csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=strict)
