"""Tables from the manuscript that prints them."""

import re
from collections.abc import Sequence
from importlib import import_module
from itertools import zip_longest
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from shadowcheck.claims.manuscripts.found import FoundTable, cell_at
from shadowcheck.claims.printed import uses_decimal_commas
from shadowcheck.errors import InputError, check_name

if TYPE_CHECKING:
    from pandas import DataFrame

READERS = {
    **dict.fromkeys([".md", ".markdown", ".qmd", ".rmd"], "markdown"),
    ".tex": "latex",
    **dict.fromkeys([".csv", ".tsv"], "delimited"),
}
LISTED_TABLES = 20


def read_table(path: str | PathLike[str], which: str | int | None = None) -> "DataFrame":
    """A table's printed text, without markup, indexed by its first column.

    Several header rows are joined into one name for each column. An empty first cell repeats the one
    above, and a row that has nothing after its first cell is left out.

    Parameters
    ----------
    path
        A Markdown, LaTeX, CSV or TSV file in UTF-8.
    which
        The table's label, its number, or words of its caption or, failing that, of the heading above it.
        A file with one table needs none.

    Examples
    --------
    >>> paper = getfixture("tmp_path") / "paper.md"
    >>> _ = paper.write_text("Table: Scores\\n\\n| Method | Recall |\\n|---|---|\\n| PCA | **0.90** |")
    >>> read_table(paper, "scores").loc["PCA", "Recall"]
    '0.90'
    """
    file = Path(path)
    check_name(f"kind of manuscript ({file})", file.suffix.lower(), READERS)
    reader = import_module(f"{__name__}.{READERS[file.suffix.lower()]}")
    return _as_frame(_chosen(reader.find_tables(file), which, file))


def _as_frame(table: FoundTable) -> "DataFrame":
    import pandas as pd

    number = table.number and f", table {table.number}"
    rows = [[cell_at(cell, cell.where + number) for cell in row] for row in table.rows]
    columns = [column for column in zip_longest(table.header, *rows, fillvalue="") if any(column)]
    if not any(cell for column in columns[1:] for cell in column[1:]):
        raise InputError(f"The table at {table.where} has no values: it needs a header, and rows under it.")
    (corner, *header), *body = zip(*columns, strict=True)
    names = [str(row[0]) for row in body]
    for i in range(1, len(names)):
        names[i] = names[i] or names[i - 1]
    index = pd.Index(names, name=corner or None)
    frame = pd.DataFrame([row[1:] for row in body], index, header, dtype=object)
    frame = frame.loc[[any(row[1:]) for row in body]]
    frame.attrs = {"where": table.where + number, "decimal_comma": uses_decimal_commas(frame.to_numpy().flat)}
    return frame


def _chosen(tables: Sequence[FoundTable], which: str | int | None, file: Path) -> FoundTable:
    if not tables:
        raise InputError(f"{file} has no table. Pipe tables, LaTeX's tabular and its kin, and CSV are read.")
    found = list(tables) if which is None else _matching(tables, str(which))
    if len(found) == 1:
        return found[0]
    listing = "; ".join(map(_described, (found or tables)[:LISTED_TABLES]))
    count, verb = (f"{len(found)} tables", "match") if found else ("no table", "matches")
    asked = "" if which is None else f" that {verb} {which!r}"
    raise InputError(f"{file} has {count}{asked}. Choose by caption, label or number from: {listing}.")


def _matching(tables: Sequence[FoundTable], which: str) -> list[FoundTable]:
    """The tables that match in the most exact way in which any does."""
    words = _words(which)
    number = re.fullmatch(r"(?:table )?([a-z]?\d[\d.]*[a-z]?)", which.strip().casefold())
    if labelled := [table for table in tables if which in table.labels]:
        return labelled
    if number:  # 2 finds the parts 2a and 2b, so that the message can offer them
        parts = re.compile(f"{re.escape(number[1])}[a-z]?")
        return [table for table in tables if parts.fullmatch(table.number.casefold())]
    ways = (
        lambda table: words == _words(table.caption),
        lambda table: words in _words(table.caption),
        lambda table: words in _words(table.context),
        lambda table: set(words.split()) <= set(_words(table.caption).split()),
    )
    for way in ways:
        if found := list(filter(way, tables)):
            return found
    return []


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def _described(table: FoundTable) -> str:
    title = table.caption or table.context or ", ".join(table.header)
    return " ".join(filter(None, [table.number, *table.labels, repr(title[:60]), f"({table.where})"]))
