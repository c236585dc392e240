"""An audit for the terminal: its gate, answers, findings, groups, scores and files."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Column
from rich.table import Table as TerminalTable
from rich.text import Text

from shadowcheck.auditing import Audit
from shadowcheck.report import audit_tables as tables
from shadowcheck.report import audit_words as words
from shadowcheck.report.audit_data import Entry, audit_document
from shadowcheck.report.terminal import printable

ANSWER_STYLES = {"yes": "bold green", "no": "bold red", "cannot tell": "bold blue"}
LINE_STYLES = {"rule": "red", "cause": "bold", "detail": ""}
TEXT_WIDTH = 100

Parts = Iterator[RenderableType]


def print_audit(document: Entry) -> None:
    console = Console() if sys.stdout.isatty() else Console(width=10_000)  # a log keeps lines whole
    sections = _answers, _findings, _groups, _scores, _inputs
    print(_rendered(console, (part for section in sections for part in section(document))))


def print_failures(document: Entry, stderr: bool) -> None:
    """These go before the audit's long output."""
    if document["passed"]:
        return
    console = Console(stderr=stderr, soft_wrap=True)
    console.print(Text(words.outcome(document), "bold red"))
    for line in words.failure_lines(document):
        console.print(Text(line.indent + line.text, LINE_STYLES[line.kind]))
    console.print()


def print_outcome(document: Entry, stderr: bool) -> None:
    if not document["gate"]:
        return
    console = Console(stderr=stderr, soft_wrap=True)
    if not stderr:
        console.print()
    for rule in words.held_rules(document):
        console.print(Text("pass", "green"), Text(rule))
    console.print(Text(words.outcome(document), "bold"))


def audit_text(audits: Mapping[str, Audit]) -> str:
    """The answers and findings as plain text, for `print(result)`."""
    document = audit_document(audits)
    console = Console(width=TEXT_WIDTH, color_system=None, force_jupyter=False)
    return _rendered(console, [*_answers(document), *_findings(document)])


def _rendered(console: Console, parts: Iterable[RenderableType]) -> str:
    """Without the spaces that pad each row of a table to the longest."""
    with console.capture() as captured:
        for part in parts:
            console.print(part)
    return "\n".join(line.rstrip() for line in captured.get().splitlines())


def _answers(document: Entry) -> Parts:
    entries = document["embeddings"]
    yield _text("What a reader may trust", "bold")
    if len(entries) > 1:
        rows = ([entry["name"], *map(_answer, entry["answers"])] for entry in entries)
        yield _table(["", *words.QUESTIONS], rows)
    for entry in entries:
        yield _heading(entry["name"])
        rows = ([answer["topic"], _answer(answer), answer["reason"]] for answer in entry["answers"])
        yield _table(None, rows)


def _answer(answer: Entry) -> Text:
    return _text(answer["answer"], ANSWER_STYLES[answer["answer"]])


def _findings(document: Entry) -> Parts:
    for entry in document["embeddings"]:
        findings = words.map_findings(entry)
        noun = "finding" if len(findings) == 1 else "findings"
        yield _heading(f"{entry['name']}: {len(findings) or 'no'} {noun}")
        for finding in findings:
            yield from _finding(finding)
        for status, text in words.other_checks(entry):
            yield _indented(_text(f"{status}: {text}", "dim"))
    if about_data := words.data_findings(document):
        yield _heading("About the data, whatever the map")
        for _, finding in about_data:
            yield from _finding(finding)


def _finding(finding: Entry) -> Parts:
    heading = _text(f"{finding['code']} ({words.extent(finding)}) ", "bold yellow")
    yield _indented(Text.assemble(heading, _text(finding["message"])))
    for line in filter(None, [words.concerns(finding), finding["advice"]]):
        yield _indented(_text(line), 4)


def _groups(document: Entry) -> Parts:
    by_map = {entry["name"]: tables.group_rows(entry) for entry in document["embeddings"]}
    for name, groups in by_map.items():
        if groups:
            shown = groups[: tables.SHOWN_GROUPS]
            some = f" ({len(shown)} of {len(groups):,}; --html has all)" if shown != groups else ""
            yield _heading(f"{name}: groups, in X -> in the map{some}")
            yield _table(["group", "rows", "spread", "purity", "nearest"], map(_group, shown))
    if any(by_map.values()):
        yield _text(tables.GROUP_NOTE, "dim")


def _group(group: tables.GroupRow) -> list[str]:
    spread = [tables.number(value, 2) for value in group.spread]
    changes = spread, group.purity, dict.fromkeys(group.nearest)
    return [group.name, f"{group.rows:,}", *map(" -> ".join, changes)]


def _scores(document: Entry) -> Parts:
    names = [entry["name"] for entry in document["embeddings"]]
    rows: list[list[Text | str]] = []
    for family, members in groupby(tables.score_rows(document), lambda row: row.family):
        rows.append([_text(family, "italic")])
        for row in members:
            scores = (_text(f"{score}*", "bold") if best else score for score, best in row.scores)
            rows.append([row.measure, row.better, *scores, *(_text(cell, "dim") for cell in row.references)])
    yield _heading("Scores")
    yield _table(["measure", "better", *names, *tables.references(document)], rows)
    yield _text(tables.score_note(document), "dim")


def _inputs(document: Entry) -> Parts:
    yield _text(f"\n{words.setting(document)}")
    for file in document["files"]:
        yield _text(words.file_line(file), "dim")


def _table(header: list[str] | None, rows: Iterable[Iterable[Text | str]]) -> Padding:
    cells = [[cell if isinstance(cell, Text) else _text(cell) for cell in row] for row in rows]
    columns = (Column(_text(name), overflow="fold") for name in header or [""] * len(cells[0]))
    table = TerminalTable(*columns, box=None, pad_edge=False, show_header=header is not None)
    for row in cells:
        table.add_row(*row)
    return _indented(table)


def _heading(text: str) -> Text:
    return _text(f"\n{text}", "bold")


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _indented(part: RenderableType, depth: int = 2) -> Padding:
    return Padding(part, (0, 0, 0, depth), expand=False)
