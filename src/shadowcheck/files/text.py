"""Delimited text. CleverCSV finds the separator and the csv module splits the rows."""

import csv
import gzip
import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, islice, takewhile
from typing import IO

import numpy as np
from clevercsv import Detector

from shadowcheck.errors import InputError, check_name
from shadowcheck.files.cells import to_numbers
from shadowcheck.files.columns import Column, plan_columns, to_table
from shadowcheck.files.header import Head, Row, find_header
from shadowcheck.files.sources import Source, Table
from shadowcheck.validation import Array, check_size

SEPARATORS = {",": ",", ";": ";", "|": "|", "tab": "\t", "space": " "}
MAX_LINE = 50_000_000
HEAD_ROWS = 200
BLOCK_CELLS = 50_000


def read_text(source: Source) -> Table:
    top = _first_lines(source)
    comments = list(takewhile(lambda line: line.startswith(("# ", "#\n")), top))
    separator = _separator(source, top[len(comments) :])
    read_rows = partial(_rows, source, separator, len(comments))
    first = list(islice(read_rows(), len(top)))
    if not first:
        raise InputError(f"{source.path} has no rows of data. Export it again.")
    comment = next(csv.reader([line[1:].strip() for line in comments[-1:]], delimiter=separator), [])
    rows = [[cell.strip() for cell in row] for _, row in first]
    head = Head.of(rows, [line for line, _ in first], [name.strip() for name in comment])
    names, start = find_header(head, source, lambda: sum(1 for _ in read_rows()))
    if start == len(rows) or not (head.numeric or source.purpose == "labels"):
        raise InputError(
            f"{source.path} has no rows of numbers: line {head.lines[-1]} reads {str(rows[-1])[:60]}. "
            f"Pass a table of numbers, or name its separator, as in {source.flag('separator', ';')}."
        )
    _check_length(source, head.width)
    columns = plan_columns(names or [""] * head.width, source, named=bool(names))
    decimal = _decimal_mark(source, [cell for row in rows[start:] for cell in head.cells(row)])
    lines = _fill(columns, head.numeric, islice(read_rows(), start, None), source, decimal)
    return to_table(columns, source, partial(_place, lines, 0), decimal)


def _open(source: Source) -> IO[str]:
    opener = gzip.open if source.path.suffix.lower() == ".gz" else open
    return opener(source.path, "rt", encoding="utf-8-sig")


def _lines(source: Source) -> Iterator[str]:
    with _open(source) as file:
        while line := file.readline(MAX_LINE):
            if len(line) == MAX_LINE or "\0" in line:
                raise ValueError(f"it is binary, or a line is past the limit of {MAX_LINE:,} characters")
            yield line


def _first_lines(source: Source) -> list[str]:
    lines, size = [], 0
    for line in _lines(source):
        lines.append(line)
        size += len(line) if line.startswith("# ") else max(len(line), 1000)
        if size > 1000 * HEAD_ROWS and len(lines) > 20:
            break
    return lines


def _rows(source: Source, separator: str, skip: int) -> Iterator[tuple[int, Row]]:
    """The rows that are not empty, each with its line number."""
    lines = (line.rstrip(" \n") + "\n" for line in islice(_lines(source), skip, None))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from ((skip + reader.line_num, row) for row in reader if any(map(str.strip, row)))
    except csv.Error as error:
        raise ValueError(f"line {skip + reader.line_num}: {error}; check its quotes") from None


def _check_length(source: Source, width: int) -> None:
    """Counting lines is far quicker than reading them, so a table past the limits is refused early."""
    with _open(source) as file:
        lines = 0
        while block := file.read(1 << 22):
            lines += block.count("\n")
            check_size((lines - 1, width), f"The start of {source.path}")


def _separator(source: Source, top: list[str]) -> str:
    if source.flags.separator:
        check_name("separator", source.flags.separator[-1], SEPARATORS)
        return SEPARATORS[source.flags.separator[-1]]
    filled = [line.strip(" \n") for line in top if re.search(r"\w", line)]
    lines = filled[len(filled) // 2 :]  # below any title
    if all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lines) and any("," in line for line in lines):
        _check_two_columns(source, filled)
        return ","
    sample = "\n".join(lines[-max(2, 20_000 // len(lines[-1])) :][-30:]) if lines else ""
    spaces_are_text = source.purpose == "labels" and not source.part and '" ' not in sample
    others = ";|\t" if spaces_are_text else ";|\t "
    # A comma inside a number that other separators bound would mislead the detector.
    sample = re.sub(rf"(?<![^{others}\n])(-?\d+),(?=\d+([eE][+-]?\d+)?(?![^{others}\n]))", r"\1.", sample)
    dialect = Detector().detect(sample, delimiters=f",{others}")
    return (dialect and dialect.delimiter) or "\t"


def _check_two_columns(source: Source, lines: list[str]) -> None:
    """Lines like 3,14 are two whole numbers, unless something in them suggests one."""
    two_names = re.fullmatch(r".*,.*[^\d,].*|,.*", lines[0])
    if not two_names and any(re.search(r"^-0,|,0\d|,\d{6}|^[^,]*$", line) for line in lines):
        raise InputError(
            f"{source.path}: {lines[-1]!r} could be one number with a decimal comma, or two. "
            f"Pass {source.flag('separator', ';')} for one or {source.flag('separator', ',')} for two."
        )


def _decimal_mark(source: Source, cells: Sequence[str]) -> str:
    if source.flags.decimal:
        check_name("decimal mark", source.flags.decimal[-1], [".", ","])
        return source.flags.decimal[-1]
    commas = [cell for cell in cells if "," in cell]
    if not commas or sum("." in cell for cell in cells) >= len(commas):
        return "."
    if all(re.fullmatch(r"[+-]?[1-9]\d{0,2}(,\d{3})+", cell) for cell in commas):
        raise InputError(
            f"{source.path}: the comma in {commas[0]!r} could mark decimals or thousands. "
            f"Pass {source.flag('decimal', ',')}, or save the file without thousands separators."
        )
    return ","


def _fill(
    columns: list[Column], numeric: list[int], rows: Iterator[tuple[int, Row]], source: Source, decimal: str
) -> Array:
    """Give each column its values, in blocks so that numbers never pile up as text. Returns line numbers."""
    wanted = [j for j in numeric if columns[j].role in ("open", "keep") and source.purpose != "labels"]
    unused = (j for j in numeric if columns[j].role == "unused")
    textual = sorted(set(range(len(columns))).difference(wanted, unused))
    names = [columns[j].name for j in wanted]
    numbers, texts, lines, done = [], [], [], 0
    while block := list(islice(rows, 1 + BLOCK_CELLS // len(columns))):
        for line, row in block:
            if len(row) != len(columns):
                raise InputError(
                    f"{source.path}, line {line}: {len(row)} field(s) where other rows have {len(columns)}. "
                    "Mend or remove that line; if it is the last, the file may be cut short."
                )
        cells = np.array([row for _, row in block], dtype=object)
        lines.append(np.array([line for line, _ in block]))
        numbers.append(to_numbers(cells[:, wanted], names, source, partial(_place, lines[-1], done), decimal))
        texts.append(np.frompyfunc(str.strip, 1, 1)(cells[:, textual]))
        done += len(block)
    filled = chain(np.concatenate(numbers).T, np.concatenate(texts).T)
    for j, values in zip(wanted + textual, filled, strict=True):
        columns[j].values = values
    return np.concatenate(lines)


def _place(lines: Array, before: int, row: int) -> str:
    return f"line {lines[row]} (data row {before + row + 1})"
