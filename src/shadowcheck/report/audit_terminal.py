"""An audit for the terminal: the files, the findings, the scores and the gate."""

import sys

from rich.console import Console
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from shadowcheck.report import audit_words as words
from shadowcheck.report.terminal import printable


def print_audit(document: words.Entry) -> None:
    console = Console() if sys.stdout.isatty() else Console(width=10_000)  # a log keeps lines whole
    for file in document["files"]:
        console.print(_text(words.file_line(file), "dim"), soft_wrap=True)
    for entry in document["embeddings"]:
        count = len(entry["findings"])
        console.print(_text(f"\n{entry['name']}: {count or 'no'} finding{'s' * (count != 1)}", "bold"))
        for finding in entry["findings"]:
            heading = _text(f"{finding['code']} ({finding['extent']:.1%}) ", "bold yellow")
            console.print(_indented(Text.assemble(heading, _text(finding["message"])), 2))
            console.print(_indented(_text(f"{words.rows_line(finding)} {finding['advice']}".strip()), 4))
        for status, text in words.other_checks(entry):
            console.print(_indented(_text(f"{status}: {text}", "dim"), 2))
    console.print(_text(f"\n{words.setting(document)}"), soft_wrap=True)
    header, *rows = words.score_table(document)
    table = Table(*(Column(_text(name), overflow="fold") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(_text, row))
    console.print(table)
    console.print(_text(words.REFERENCES, "dim"))
    print_gate(document, console)


def print_gate(document: words.Entry, console: Console) -> None:
    if not (verdicts := document["gate"]):
        return
    console.print()
    for verdict in sorted(verdicts, key=lambda verdict: not verdict["passed"]):
        mark = _text("pass", "green") if verdict["passed"] else _text("FAIL", "bold red")
        console.print(mark, _text("{embedding}: {rule}: {detail}".format_map(verdict)), soft_wrap=True)
    held = sum(verdict["passed"] for verdict in verdicts)
    outcome = "passed" if document["passed"] else "failed"
    console.print(_text(f"The gate {outcome}: {held} of {len(verdicts)} rules held.", "bold"))


def _text(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


def _indented(text: Text, depth: int) -> Padding:
    return Padding(text, (0, 0, 0, depth), expand=False)
