"""The pipe tables of a Markdown file, with their captions as pandoc, Quarto or a person writes them."""

import re
from dataclasses import replace
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

from shadowcheck.claims.manuscripts.found import FoundTable, manuscript_text
from shadowcheck.claims.manuscripts.latex_text import latex_text

CAPTION = re.compile(r"(?:Table|Tab\.)\s*(?P<number>[A-Z]?\d+(?:\.\d+)*[a-z]?)?\s*(?:[:.|–—-]|$)|:\s", re.I)  # noqa: RUF001
LABEL = re.compile(r"\{\s*#([^\s}]+)[^}]*\}")
MATH = re.compile(r"\$[^$]+\$")
PARSER = MarkdownIt().enable("table")
TAGS = {"<sup>": "^", "<br>": " ", "<br/>": " ", "<br />": " "}


def find_tables(file: Path) -> list[FoundTable]:
    tree = SyntaxTreeNode(PARSER.parse(manuscript_text(file)))
    tables, heading = [], ""
    taken: set[SyntaxTreeNode] = set()
    for node in tree.walk():
        if node.type == "heading":
            heading = _text(node)
        if node.type != "table":
            continue
        header, *rows = ([_text(cell) for cell in row.children] for row in node.walk() if row.type == "tr")
        before = _free(node.previous_sibling, ("paragraph", "heading"), taken)
        after = _free(node.next_sibling, ("paragraph",), taken)
        caption = ""
        for side in filter(None, [before, after]):
            if CAPTION.match(_text(side)) and (side is before or not _leads_to_table(side)):
                caption = _text(side)
                taken.add(side)
                break
        if not caption and rows and CAPTION.match(rows[-1][0]):  # with no empty line above it
            caption = rows[-1][0]
        start = CAPTION.match(caption)
        tables.append(
            FoundTable(
                file,
                node.map[0] + 1 if node.map else 0,
                header,
                rows,
                number=(start and start["number"]) or "",
                caption=LABEL.sub("", caption[start.end() if start else 0 :]).strip(),
                labels=tuple(LABEL.findall(caption)),
                context=f"{heading} {_text(before) if before and before.type == 'paragraph' else ''}".strip(),
            )
        )
    if any(table.number for table in tables):
        return tables
    # As pandoc does, count the tables with a caption, if there are any.
    counted = [table for table in tables if table.caption] or tables
    return [
        replace(table, number=str(counted.index(table) + 1)) if table in counted else table
        for table in tables
    ]


def _free(
    node: SyntaxTreeNode | None, types: tuple[str, ...], taken: set[SyntaxTreeNode]
) -> SyntaxTreeNode | None:
    """The node, if it is of one of these types and not yet another table's caption."""
    return node if node and node.type in types and node not in taken else None


def _leads_to_table(side: SyntaxTreeNode) -> bool:
    """Whether a caption between two tables is the second one's: it is, unless that has one below."""
    following = side.next_sibling
    if not following or following.type != "table":
        return False
    below = following.next_sibling
    return not (below and below.type == "paragraph" and CAPTION.match(_text(below)))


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
