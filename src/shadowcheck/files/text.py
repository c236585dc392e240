"""Delimited text. Its first rows settle the separator and the header, and pandas reads the rest."""

import csv
import gzip
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice, takewhile
from typing import IO, Any
from warnings import catch_warnings

import pandas as pd

from shadowcheck.errors import InputError, check_name
from shadowcheck.files.binary import read_matrix_market
from shadowcheck.files.header import Head, find_header
from shadowcheck.files.sources import FileSource, Sheet
from shadowcheck.inputs import InputTable
from shadowcheck.inputs.cells import role_of, to_number
from shadowcheck.inputs.delimited import HEAD_ROWS, MAX_LINE, Row, find_separator, split_rows
from shadowcheck.validation import check_size

SEPARATORS = {",": ",", ";": ";", "|": "|", "tab": "\t", "space": " "}
QUICK_CELLS = 1_000_000  # from here on, the time that exact parsing takes is felt
PARSES_EXACTLY = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)  # and deprecates being asked to
VECTOR = re.compile(r"\[\s*[-+]?\.?\d[-+\d.,e\s]*\]")
NUMBER = re.compile(r"[-+\N{MINUS SIGN}]?\d*+[.,]?\d*+(?<=\d)([eE][-+]?\d+)?")


def read_text(source: FileSource) -> Sheet | InputTable:
    top = _first_lines(source)
    if top and top[0].startswith("%%MatrixMarket"):
        return read_matrix_market(source)
    comments = list(takewhile(lambda line: line.startswith(("# ", "#\n")), top))
    separator = _separator(source, top[len(comments) :])
    read_rows = partial(_rows, source, separator, len(comments))
    first = list(islice(read_rows(), len(top)))
    if not first:
        raise InputError(f"{source.path} has no rows of data. Export it again.")
    comment = next(csv.reader([line[1:].strip() for line in comments[-1:]], delimiter=separator), [])
    # A vector stands for a number, since it too shows that a row is data.
    rows = [["0.5" if VECTOR.fullmatch(cell) else cell.strip() for cell in row] for _, row in first]
    head = Head.of(rows, [line for line, _ in first], [name.strip() for name in comment])
    header, start = find_header(head, source, lambda: sum(1 for _ in read_rows()))
    if start == len(rows) or not (head.numeric or source.purpose == "labels"):
        raise InputError(
            f"{source.path} has no rows of numbers: line {head.lines[-1]} reads {str(rows[-1])[:60]}. "
            f"Pass a table of numbers, or name its separator, as in {source.flag('separator', ';')}."
        )
    _check_fields(source, first[start:], head.width)
    names = _column_names(header, head.width)
    decimal = _decimal_mark(source, [cell for row in rows[start:] for cell in head.cells(row)])
    texts = _text_columns(source, names, head.numeric)
    numeric = [[row[j] for row in rows[start:]] for j in head.numeric if j not in texts]
    frame = _parse(
        source,
        skip=head.lines[start - 1] if start else len(comments),
        check_fields=lambda: _check_fields(source, islice(read_rows(), start, None), head.width),
        sep=r"\s+" if separator == " " else separator,
        decimal=decimal,
        names=range(head.width),
        dtype=dict.fromkeys(texts, object),
        **_precision(_count_lines(source, head.width) * head.width, numeric, decimal),
    )
    for j in texts:
        frame[j] = frame[j].str.strip() if frame[j].notna().any() else frame[j]
    filled = [j for j in frame.columns if (header and header[j]) or frame[j].notna().any()]
    frame = frame if len(filled) == head.width else frame[filled]
    frame.columns = [names[j] for j in filled]

    def place(row: int) -> str:
        return f"line {next(islice(read_rows(), start + row, None))[0]} (data row {row + 1})"

    return Sheet(frame, has_index=False, place=place, decimal=decimal)


def _parse(source: FileSource, skip: int, check_fields: Callable[[], None], **options: Any) -> pd.DataFrame:
    """pandas pads a short row and miscounts lines, so `check_fields` is asked whenever a row is in doubt."""
    with _open(source) as file, catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
        for _ in range(skip):
            file.readline()
        try:
            frame = pd.read_csv(file, skipinitialspace=True, keep_default_na=False, na_values=[""], **options)
        except pd.errors.ParserError:
            check_fields()
            raise
    if frame.iloc[:, -1].isna().any():
        check_fields()
        return frame.dropna(how="all").reset_index(drop=True)
    return frame


def _column_names(header: Row, width: int) -> Row:
    """Without a header, columns are numbered. Unnamed ones at the start are an index."""
    if not header:
        return [str(j + 1) for j in range(width)]
    index = len(list(takewhile(lambda name: not name, header)))
    return [name or f"({'unnamed' if j < index else 'column'} {j + 1})" for j, name in enumerate(header)]


def _text_columns(source: FileSource, names: Row, numeric: list[int]) -> set[int]:
    """What may be ids or labels is kept as written, so that 007 stays 007 and cluster 1.10 is not 1.1."""
    given = {name.lower() for name in (*source.flags.id_column, *source.flags.drop)}
    plain = {j for j in numeric if not role_of(names[j]) and names[j].lower() not in given}
    return set(range(len(names))) - (set() if source.purpose == "labels" else plain)


def _precision(cells: int, columns: list[Row], decimal: str) -> dict[str, str]:
    """pandas' quick parser stops after 17 digits, leading zeros included, so it is poor on small numbers.

    From 0.001 it errs by under 1e-13 of the column's size, about what a distance's own sums may.
    """
    sizes = (max(abs(to_number(cell, decimal)) for cell in column) for column in columns)
    is_quick = cells > QUICK_CELLS and all(size >= 0.001 for size in sizes)
    return {} if is_quick or PARSES_EXACTLY else {"float_precision": "round_trip"}


def _open(source: FileSource) -> IO[str]:
    opener = gzip.open if source.path.suffix.lower() == ".gz" else open
    return opener(source.path, "rt", encoding="utf-8-sig")


def _lines(source: FileSource) -> Iterator[str]:
    with _open(source) as file:
        while line := file.readline(MAX_LINE):
            if len(line) == MAX_LINE or "\0" in line:
                raise ValueError(f"it is binary, or a line is past the limit of {MAX_LINE:,} characters")
            yield line


def _first_lines(source: FileSource) -> list[str]:
    lines, size = [], 0
    for line in _lines(source):
        lines.append(line)
        size += len(line) if line.startswith("# ") else max(len(line), 1000)
        if size > 1000 * HEAD_ROWS and len(lines) > 20:
            break
    return lines


def _rows(source: FileSource, separator: str, skip: int) -> Iterator[tuple[int, Row]]:
    return split_rows(islice(_lines(source), skip, None), separator, skip=skip)


def _check_fields(source: FileSource, rows: Iterable[tuple[int, Row]], width: int) -> None:
    for line, row in rows:
        if len(row) != width:
            raise InputError(
                f"{source.path}, line {line}: {len(row)} field(s) where other rows have {width}. "
                "Mend or remove that line; if it is the last, the file may be cut short."
            )


def _count_lines(source: FileSource, width: int) -> int:
    """Counting lines is far quicker than parsing them, so a table past the limits is refused early."""
    count = 0
    for count, _ in enumerate(_lines(source), 1):
        if count % 1024 == 0:
            check_size((count - 1, width), f"The start of {source.path}")
    return count


def _separator(source: FileSource, top: list[str]) -> str:
    if source.flags.separator:
        check_name("separator", source.flags.separator[-1], SEPARATORS)
        return SEPARATORS[source.flags.separator[-1]]
    lines = [VECTOR.sub("0.5", line) for line in top]
    filled = [line.strip() for line in lines if re.search(r"\w", line)]
    lower = filled[len(filled) // 2 :]  # below any title
    if all(re.fullmatch(r"-?\d+(,\d+)?", line) for line in lower) and any("," in line for line in lower):
        _check_two_columns(source, filled)
        return ","
    spaces_are_text = source.purpose == "labels" and not source.part and '" ' not in "".join(lower)
    return find_separator(lines, NUMBER.fullmatch, spaces=not spaces_are_text)


def _check_two_columns(source: FileSource, lines: list[str]) -> None:
    """Lines like 3,14 are two whole numbers, unless something in them suggests one."""
    if re.fullmatch(r".*,.*[^\d,].*|,.*", lines[0]):  # a header with two names
        return
    odd_as_two = any(re.search(r"^-0,|,0\d|,\d{6}|^[^,]*$", line) for line in lines)
    decimals = {len(line.partition(",")[2]) for line in lines}
    fixed_decimals = len(decimals) == 1 and len(lines) >= 10 and source.purpose != "labels"
    if odd_as_two or fixed_decimals:
        raise InputError(
            f"{source.path}: {lines[-1]!r} could be one number with a decimal comma, or two. "
            f"Pass {source.flag('separator', ';')} for one or {source.flag('separator', ',')} for two."
        )


def _decimal_mark(source: FileSource, cells: Sequence[str]) -> str:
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
