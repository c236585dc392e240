"""The gate in a terminal: failures before the audit's long output, and the outcome again after it."""

from rich.console import Console
from rich.text import Text

from shadowcheck.report import gate_words as words
from shadowcheck.report.audit_words import Entry

STYLES = {"failure": "red", "cause": "bold", "detail": ""}


def print_failures(document: Entry, stderr: bool) -> None:
    if document["passed"]:
        return
    console = Console(stderr=stderr, soft_wrap=True)
    console.print(Text(words.outcome(document), "bold red"))
    for kind, line in words.failure_lines(document["gate"]):
        console.print(Text(line, STYLES[kind]))
    console.print()


def print_outcome(document: Entry, stderr: bool) -> None:
    if not document["gate"]:
        return
    console = Console(stderr=stderr, soft_wrap=True)
    if not stderr:
        console.print()
    for verdict in words.held(document["gate"]):
        console.print(Text("pass", "green"), Text(words.rule_line(verdict)))
    console.print(Text(words.outcome(document), "bold"))
