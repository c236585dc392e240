"""The pipe tables of a Markdown file, with their captions as pandoc, Quarto or a person writes them."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from shadowcheck.claims.manuscripts.found import Cell, FoundTable, cell_at, manuscript_text
from shadowcheck.claims.manuscripts.latex_text import latex_text

CAPTION = re.compile(r"(?:Table|Tab\.)\s*(?P<number>[A-Z]?\d+(?:\.\d+)*[a-z]?)?\s*(?:[:.|–—-]|$)|:\s", re.I)  # noqa: RUF001
LABEL = re.compile(r"\{\s*#([^\s}]+)[^}]*\}")
MATH = re.compile(r"\$[^$]+\$")
PARSER = MarkdownIt().enable("table")
TAGS = {"<sup>": "^", "<br>": " ", "<br/>": " ", "<br />": " "}


def find_tables(file: Path) -> list[FoundTable]:
    tables, heading = [], ""
    captions: set[SyntaxTreeNode] = set()  # each serves one table
    for node in SyntaxTreeNode(PARSER.parse(manuscript_text(file))).walk():
        if node.type == "heading":
            heading = _text(node)
        elif node.type == "table":
            tables.append(_table(node, file, heading, captions))
    if any(table.number for table in tables):
        return tables
    # As pandoc does, count the tables with a caption, if there are any.
    counted = [table for table in tables if table.caption] or tables
    return [
        replace(table, number=str(counted.index(table) + 1)) if table in counted else table
        for table in tables
    ]


def _table(node: SyntaxTreeNode, file: Path, heading: str, captions: set[SyntaxTreeNode]) -> FoundTable:
    header, *rows = (_cells(row, file) for row in node.walk() if row.type == "tr")
    before, after = node.previous_sibling, node.next_sibling
    above = "" if before in captions else _words_of(before, "paragraph", "heading")
    caption = ""
    if CAPTION.match(above):
        caption = above
    elif after and CAPTION.match(_words_of(after, "paragraph")) and not _leads_to_table(after):
        caption = _text(after)
        captions.add(after)
    elif rows and CAPTION.match(rows[-1][0]):  # with no empty line above it
        caption = rows[-1][0]
    start = CAPTION.match(caption)
    return FoundTable(
        header[0].where,
        list(map(str, header)),
        rows,
        number=(start and start["number"]) or "",
        caption=LABEL.sub("", caption[start.end() :]).strip() if start else "",
        labels=tuple(LABEL.findall(caption)),
        context=heading if above == heading else f"{heading} {above}".strip(),
    )


def _cells(row: Any, file: Path) -> list[Cell]:
    return [cell_at(_text(cell), f"{file}:{row.map[0] + 1}") for cell in row.children]


def _words_of(node: SyntaxTreeNode | None, *types: str) -> str:
    return _text(node) if node and node.type in types else ""


def _leads_to_table(side: SyntaxTreeNode) -> bool:
    """Whether a caption between two tables is the second one's: it is, unless that has one below."""
    following = side.next_sibling
    if not following or following.type != "table":
        return False
    return not CAPTION.match(_words_of(following.next_sibling, "paragraph"))


def _text(node: SyntaxTreeNode) -> str:
    """A block's words. Mathematics is LaTeX, and is taken out before Markdown can read its * and \\."""
    pieces = []
    for inline in (child for child in node.walk() if child.type == "inline"):
        source = MATH.sub(lambda math: re.sub(r"[*_<\\]", r"\\\g<0>", latex_text(math[0])), inline.content)
        for token in PARSER.parseInline(source)[0].children or []:
            if token.type in ("text", "code_inline"):
                pieces.append(token.content)
            else:
                pieces.append(" " if token.type.endswith("break") else TAGS.get(token.content.lower(), ""))
    return " ".join("".join(pieces).split())
