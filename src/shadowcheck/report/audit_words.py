"""The sentences about an audit and its gate, for the terminal, the page, Markdown and a failed assertion.

All are made from the audit's JSON document.
"""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from shadowcheck.gate.rules import FINDINGS
from shadowcheck.report.audit_data import Entry
from shadowcheck.report.terminal import printable

QUESTIONS = {
    "neighbours": "Are points drawn together alike?",
    "gaps": "Are the gaps real?",
    "overlaps": "Are the overlaps real?",
    "distances": "Are nearer groups more alike?",
    "sizes": "Are wider groups more varied?",
    "outliers": "Are the strays real, and all shown?",
}
STATUSES = {"clear": "clear", "not_applicable": "not applicable", "not_run": "not run"}
NAMED_ROWS, NAMED_CASES = 5, 3


class Line(NamedTuple):
    """One line of a failure. Causes stand under their rule, and details under their cause."""

    kind: Literal["rule", "cause", "detail"]
    text: str

    @property
    def indent(self) -> str:
        return {"rule": "", "cause": "  ", "detail": "    "}[self.kind]


def setting(document: Entry) -> str:
    text = f"{document['n']:,} rows, k = {document['k']}, metric {document['metric']}."
    return f"{text} The data is {document['use_rep']}." if document["use_rep"] else text


def file_line(file: Entry) -> str:
    """Which columns of a file were used, and how its rows were matched."""
    parts = [" x ".join(f"{size:,}" for size in file["shape"])]
    parts += [f"used {_some(file['columns'])}"] if file["columns"] else []
    parts += [f"ids from {file['id_column']}"] if file["id_column"] else []
    parts += [f"left out {_some(file['left_out'], 20)}"] if file["left_out"] else []
    parts += [f"rows matched by {file['matched_by']}"] if file["matched_by"] else []
    return f"{file['file']}: {'; '.join(parts)}"


def map_findings(entry: Entry) -> list[Entry]:
    return [finding for finding in entry["findings"] if finding["about"] == "map"]


def data_findings(document: Entry) -> list[tuple[Entry, Entry]]:
    """Each finding about the data once, with the first embedding that lists it."""
    firsts: dict[tuple[str, str], tuple[Entry, Entry]] = {}
    for entry in document["embeddings"]:
        for finding in entry["findings"]:
            if finding["about"] == "data":
                firsts.setdefault((finding["code"], finding["message"]), (entry, finding))
    return list(firsts.values())


def extent(finding: Entry) -> str:
    return "<0.1%" if 0 < finding["extent"] < 0.001 else f"{finding['extent']:.1%}"


def concerns(finding: Entry) -> str:
    """The worst few of a finding's cases and rows."""
    sentences = []
    if cases := [" | ".join(names) for names in finding["groups"]]:
        title = "Worst groups" if len(cases) > NAMED_CASES else "Groups"
        sentences.append(f"{title}: {'; '.join(cases[:NAMED_CASES])}.")
    if count := finding["row_count"]:
        title, rows = ("Ids", finding["ids"]) if finding["ids"] else ("Rows (from 0)", finding["rows"])
        more = f" and {count - NAMED_ROWS:,} more" if count > NAMED_ROWS else ""
        sentences.append(f"{title}: {', '.join(map(str, rows[:NAMED_ROWS]))}{more}.")
    return " ".join(sentences)


def other_checks(entry: Entry) -> list[tuple[str, str]]:
    """The checks that found nothing, as (status, text), with those that share a reason together."""
    codes: dict[tuple[str, str], list[str]] = {}
    for status, word in STATUSES.items():
        for check in entry["checks"]:
            if check["status"] == status:
                codes.setdefault((word, _qualifier(check)), []).append(check["code"])
    return [(word, ", ".join(alike) + qualifier) for (word, qualifier), alike in codes.items()]


def outcome(document: Entry) -> str:
    rules, broken = len(document["gate"]), sum(not ruling["passed"] for ruling in document["gate"])
    if broken:
        return f"The gate failed: {broken} of {rules} rules broke."
    return f"The gate passed: {rules} of {rules} rules held."


def failure_lines(document: Entry) -> list[Line]:
    """For each embedding: the broken rule that holds the causes, those causes, and its other broken rules."""
    lines = []
    failures = [ruling for ruling in document["gate"] if not ruling["passed"]]
    for entry in document["embeddings"]:
        own = [ruling for ruling in failures if ruling["embedding"] == entry["name"]]
        for ruling in sorted(own, key=lambda ruling: not ruling["causes"]):
            lines += [Line("rule", f"FAIL {_rule(ruling)}"), *_causes(ruling)]
    return [Line(kind, one_line(text)) for kind, text in lines]


def held_rules(document: Entry) -> list[str]:
    """The rules that held, but for findings that neither the baseline nor the run has."""
    return [
        one_line(_rule(ruling))
        for ruling in document["gate"]
        if ruling["passed"] and not (ruling["subject"] in FINDINGS and ruling["before"] == ruling["now"] == 0)
    ]


def one_line(text: str) -> str:
    """A label's line break could otherwise pass for a line of the gate's own."""
    return printable(text).replace("\n", "\\n")


def _rule(ruling: Entry) -> str:
    return "{embedding}: {rule}: {detail}".format_map(ruling)


def _causes(ruling: Entry) -> Iterator[Line]:
    told, untold = ruling["causes"][:NAMED_CASES], ruling["causes"][NAMED_CASES:]
    for place, cause in enumerate(told):
        title = f"{'Also' if place else 'Cause'} ({cause['code']})"
        repeated = cause["message"] == ruling["detail"]  # as for a forbidden finding
        yield Line("cause", f"{title}: {'as above.' if repeated else cause['message']}")
        yield from (Line("detail", text) for text in (concerns(cause), cause["advice"]) if text)
    if untold:
        yield Line("cause", f"Worse too: {', '.join(cause['code'] for cause in untold)}.")


def _qualifier(check: Entry) -> str:
    if check["status"] != "clear":
        return f" ({check['reason']})"
    return f" (in a sample of {check['sample']:,} rows)" if check["sample"] else ""


def _some(names: Sequence[str], most: int = 8) -> str:
    if len(names) <= most:
        return ", ".join(names)
    return f"{', '.join(names[:3])}, ..., {', '.join(names[-2:])} ({len(names):,} columns)"
