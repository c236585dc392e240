"""The tabulars of a LaTeX file and of those that it inputs."""

import re
from bisect import bisect
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import Any

from shadowcheck.claims.manuscripts.found import Cell, FoundTable, cell_at, manuscript_text
from shadowcheck.claims.manuscripts.latex_text import TABULARS, Typesetter
from shadowcheck.errors import InputError

FLOATS = ("table", "table*", "sidewaystable", "sidewaystable*", "wraptable")
# Only these environments are parsed, so that nothing odd elsewhere in a manuscript can get in the way.
ENVIRONMENT = re.compile(
    rf"\\begin\{{({'|'.join(map(re.escape, [*FLOATS, *TABULARS]))})\}}|\\(?:sub)*section\*?\{{(.*)\}}"
)
INPUT = re.compile(r"\\(?:input|include|subfile)\s*\{([^}]+)\}")
COMMENT = re.compile(r"(\\.)|%.*")
UNPRINTED = re.compile(
    r"\\iffalse\b.*?\\fi\b|\\begin\{(comment|verbatim|lstlisting)\}.*?\\end\{\1\}"
    r"|(?<=\\cmidrule)\s*\([^)]*\)|[<>]\{\$\}"  # and three spellings that pylatexenc cannot parse
    r"|\\[hv]rule(\s*(width|height|depth)\s*[-\d.]+\w\w)*",
    re.DOTALL,
)
ROW_ENDS = ("\\", "tabularnewline")
RULES = ("hline", "midrule", "Xhline", "specialrule")


@dataclass
class _Row:
    """Its cells, how many columns each spans, and whether a full rule lies above it."""

    cells: list[Cell] = field(default_factory=list)
    spans: list[int] = field(default_factory=list)
    ruled: bool = False


class _Source:
    """A manuscript with its input files in their places, less what is not printed."""

    def __init__(self, file: Path) -> None:
        self.places, lines = zip(*_lines(file, file.parent), strict=True)
        self.text = UNPRINTED.sub(lambda gone: "\n" * gone[0].count("\n"), "\n".join(lines))
        self.line_ends = list(accumulate(len(line) + 1 for line in self.text.split("\n")))
        self.typesetter = Typesetter(self.text)

    def where(self, position: int) -> str:
        return self.places[bisect(self.line_ends, position)]

    def cell(self, nodes: list[Any], end: int) -> Cell:
        """A cell is where its last character is, since rules and empty lines may come first."""
        while self.text[end - 1].isspace():
            end -= 1
        return cell_at(self.typesetter.text(nodes), self.where(end))


def find_tables(file: Path) -> list[FoundTable]:
    try:
        return list(_tables(_Source(file)))
    except RecursionError:
        raise InputError(f"Cannot read {file}: a macro or an input file includes itself.") from None


def _tables(source: _Source) -> Iterator[FoundTable]:
    typesetter, done, count, heading = source.typesetter, 0, 0, ""
    for start in ENVIRONMENT.finditer(source.text):
        if start.start() < done:
            continue
        if start[2]:
            heading = typesetter.text(typesetter.parse(start[2]))
            continue
        done = _end(source.text, start)
        nodes = list(_walk(typesetter.parse(source.text[:done], start.start())))
        for tabulars, caption, labels in _captioned(nodes):
            numbered = caption is not None and not caption.latex_verbatim().startswith(r"\caption*")
            count += numbered
            title = typesetter.text([caption])
            for place, tabular in enumerate(tabulars):
                part = chr(ord("a") + place) if len(tabulars) > 1 else ""
                header, rows = _header_and_rows(_rows(tabular, source))
                number = f"{count}{part}" if numbered else ""
                yield FoundTable(source.where(tabular.pos), header, rows, number, title, labels, heading)


def _lines(file: Path, root: Path) -> Iterator[tuple[str, str]]:
    """Each line's place, and its text without a comment. Input files of TeX itself are not here."""
    for number, line in enumerate(manuscript_text(file).split("\n"), 1):
        for place, piece in enumerate(INPUT.split(COMMENT.sub(r"\1", line))):
            if place % 2 == 0:
                yield f"{file}:{number}", piece
            elif found := next(filter(Path.is_file, [root / f"{piece}.tex", root / piece]), None):
                yield from _lines(found, root)


def _end(source: str, start: re.Match[str]) -> int:
    depth = 0
    for mark in re.compile(rf"\\(begin|end)\{{{re.escape(start[1])}\}}").finditer(source, start.start()):
        depth += 1 if mark[1] == "begin" else -1
        if depth == 0:
            return mark.end()
    return start.start()  # never closed, so there is nothing to read


def _walk(nodes: list[Any]) -> Iterator[Any]:
    """The outermost tabulars, captions and labels, in order. A subtable's caption is not the table's."""
    for node in filter(None, nodes):
        environment = getattr(node, "environmentname", "")
        if environment in TABULARS or _name(node) in ("caption", "captionof", "label"):
            yield node
        arguments = getattr(getattr(node, "nodeargd", None), "argnlist", [])
        for inner in _walk([*arguments, *(getattr(node, "nodelist", None) or [])]):
            nested = environment in TABULARS and not _name(inner)
            if not nested and not (environment == "subtable" and _name(inner) == "caption"):
                yield inner


def _captioned(nodes: list[Any]) -> Iterator[tuple[list[Any], Any, tuple[str, ...]]]:
    """A float's tabulars by caption. One with several captions has one for each tabular, in order."""
    tabulars = [node for node in nodes if not _name(node)]
    captions = [node for node in nodes if _name(node).startswith("caption")]
    labels = [
        node.latex_verbatim()[len(r"\label") :].strip("{ }") for node in nodes if _name(node) == "label"
    ]
    if len(captions) > 1 and len(captions) == len(tabulars):
        for place, (tabular, caption) in enumerate(zip(tabulars, captions, strict=True)):
            own_labels = [labels[place]] if len(labels) == len(captions) else labels
            yield [tabular], caption, tuple(own_labels)
    else:
        yield tabulars, next(iter(captions), None), tuple(labels)


def _rows(tabular: Any, source: _Source) -> list[_Row]:
    """The rows that print something."""
    rows = [_Row()]
    first_head: list[_Row] = []
    cell: list[Any] = []
    for node in tabular.nodelist:
        name = _name(node)
        if name in ROW_ENDS or getattr(node, "specials_chars", None) == "&":
            rows[-1].cells.append(source.cell(cell, node.pos))
            rows[-1].spans.append(_span(cell))
            rows += [_Row()] if name else []
            cell = []
        elif name in ("endfirsthead", "endhead", "endfoot", "endlastfoot"):  # longtable repeats these
            first_head = first_head or rows[:-1]
            rows, cell = [*first_head, _Row(ruled=True)], []
        elif name in RULES:
            rows[-1].ruled = True
        elif name != "caption":
            cell.append(node)
    if cell:  # the last row needs no end
        rows[-1].cells.append(source.cell(cell, cell[-1].pos + cell[-1].len))
        rows[-1].spans.append(1)
    return [row for row in rows if any(row.cells)]


def _header_and_rows(rows: list[_Row]) -> tuple[list[str], list[list[Cell]]]:
    """A spanning name belongs to all its columns, and a spanning value to the first."""
    depth = 1
    while depth < len(rows) - 1 and _continues_header(rows[depth - 1], rows[depth]):
        depth += 1
    # A title across the table names no column.
    levels = [_by_column(row, repeat=True) for row in rows[:depth] if len(row.cells) > 1]
    header = [" ".join(dict.fromkeys(filter(None, names))) for names in zip_longest(*levels)]
    return header, [_by_column(row, repeat=False) for row in rows[depth:]]


def _continues_header(above: _Row, row: _Row) -> bool:
    """Under a cell that spans columns or rows come more names, as far as a rule or a named row."""
    unnamed, grouped = not row.cells[0], max(above.spans) > 1
    if not row.ruled:
        fills_gaps = not any(map(all, zip_longest(above.cells, row.cells)))  # as pandas names an index
        return grouped or unnamed or fills_gaps
    lacks_corner = len(above.cells) == 1 or not above.cells[0]
    return grouped and (unnamed or lacks_corner)


def _by_column(row: _Row, *, repeat: bool) -> list[Cell]:
    cells = []
    for cell, span in zip(row.cells, row.spans, strict=True):
        cells += [cell] + [cell if repeat else cell_at("", cell.where)] * (span - 1)
    return cells


def _span(cell: list[Any]) -> int:
    spans = (re.match(r"\\multicolumn\s*\{?\s*(\d{1,3})", node.latex_verbatim()) for node in cell)
    return next((int(span[1]) for span in spans if span), 1)


def _name(node: Any) -> str:
    return getattr(node, "macroname", "")
