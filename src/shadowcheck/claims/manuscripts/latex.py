"""The tabulars of a LaTeX file and of those that it inputs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from string import ascii_lowercase
from typing import Any

from shadowcheck.claims.manuscripts.found import FoundTable, manuscript_text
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
    r"|(?<=\\cmidrule)\s*\([^)]*\)|[<>]\{\$\}",  # and two spellings that pylatexenc cannot parse
    re.DOTALL,
)
RULES = ("hline", "midrule", "Xhline", "specialrule")


@dataclass
class _Row:
    """The nodes of each cell, and whether a full rule lies above it."""

    cells: list[list[Any]] = field(default_factory=lambda: [[]])
    ruled: bool = False


def find_tables(file: Path) -> list[FoundTable]:
    try:
        return list(_tables(file))
    except RecursionError:
        raise InputError(f"Cannot read {file}: a macro or an input file includes itself.") from None


def _tables(file: Path) -> Iterator[FoundTable]:
    lines = list(_lines(file, file.parent))
    source = UNPRINTED.sub(lambda gone: "\n" * gone[0].count("\n"), "\n".join(text for *_, text in lines))
    typesetter, done, count, heading = Typesetter(source), 0, 0, ""
    for start in ENVIRONMENT.finditer(source):
        if start.start() < done:
            continue
        if start[2]:
            heading = typesetter.text(typesetter.parse(start[2]))
            continue
        done = _end(source, start)
        nodes = list(_walk(typesetter.parse(source[start.start() : done])))
        for tabulars, caption, labels in _captioned(nodes):
            numbered = caption is not None and not caption.latex_verbatim().startswith(r"\caption*")
            count += numbered
            for part, tabular in zip(ascii_lowercase, tabulars, strict=False):
                path, line, _ = lines[source.count("\n", 0, start.start() + tabular.pos)]
                table = FoundTable(path, line, *_cells(tabular, typesetter), labels=labels, context=heading)
                number = f"{count}{part if len(tabulars) > 1 else ''}" if numbered else ""
                yield replace(table, number=number, caption=typesetter.text([caption]))


def _lines(file: Path, root: Path) -> Iterator[tuple[Path, int, str]]:
    """Each line without its comment, with input files in their places. Those of TeX itself are not here."""
    for number, line in enumerate(manuscript_text(file).split("\n"), 1):
        for place, piece in enumerate(INPUT.split(COMMENT.sub(r"\1", line))):
            if place % 2 == 0:
                yield file, number, piece
            elif found := next(filter(Path.is_file, [root / f"{piece}.tex", root / piece]), None):
                yield from _lines(found, root)


def _end(source: str, start: re.Match[str]) -> int:
    depth = 0
    for mark in re.compile(rf"\\(begin|end)\{{{re.escape(start[1])}\}}").finditer(source, start.start()):
        depth += 1 if mark[1] == "begin" else -1
        if depth == 0:
            return mark.end()
    return start.end()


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


def _cells(tabular: Any, typesetter: Typesetter) -> tuple[list[str], list[list[str]]]:
    """The header's names and the body's rows."""
    rows = [row for row in _rows(tabular.nodelist) if any(map(typesetter.text, row.cells))]
    if not rows:
        return [], []
    # Under a cell that spans columns or rows come more names, as far as a rule or a named row.
    depth = 1
    while depth < len(rows) - 1 and _continues_header(rows[: depth + 1], typesetter):
        depth += 1
    header = [_by_column(row, typesetter, repeat=True) for row in rows[:depth]]
    columns = ([row[j] for row in header if j < len(row) and row[j]] for j in range(max(map(len, header))))
    names = [" ".join(dict.fromkeys(parts)) for parts in columns]
    return names, [_by_column(row, typesetter, repeat=False) for row in rows[depth:]]


def _rows(nodes: list[Any]) -> list[_Row]:
    rows = [_Row()]
    first_head: list[_Row] | None = None
    for node in nodes:
        name = _name(node)
        if name in ("\\", "tabularnewline"):
            rows.append(_Row())
        elif name in ("endfirsthead", "endhead", "endfoot", "endlastfoot"):  # longtable repeats these
            first_head = first_head or rows[:-1]
            rows = [*first_head, _Row(ruled=True)]
        elif name in RULES:
            rows[-1].ruled = True
        elif getattr(node, "specials_chars", "") == "&":
            rows[-1].cells.append([])
        elif name != "caption":
            rows[-1].cells[-1].append(node)
    return rows


def _continues_header(rows: list[_Row], typesetter: Typesetter) -> bool:
    *_, above, row = rows
    unnamed = not typesetter.text(row.cells[0])
    grouped = any(_span(cell) > 1 for cell in above.cells)
    if not row.ruled:
        return grouped or unnamed
    lacks_corner = len(above.cells) == 1 or not typesetter.text(above.cells[0])
    return grouped and (unnamed or lacks_corner)


def _by_column(row: _Row, typesetter: Typesetter, *, repeat: bool) -> list[str]:
    """A text for each column. A spanning name belongs to all its columns, a spanning value to the first."""
    if repeat and len(row.cells) == 1:  # a title across the table names no column
        return [""]
    texts = []
    for cell in row.cells:
        text = typesetter.text(cell)
        texts += [text] + [text if repeat else ""] * (_span(cell) - 1)
    return texts


def _span(cell: list[Any]) -> int:
    spans = (re.match(r"\\multicolumn\s*\{?\s*(\d{1,3})", node.latex_verbatim()) for node in cell)
    return next((int(span[1]) for span in spans if span), 1)


def _name(node: Any) -> str:
    return getattr(node, "macroname", "")
