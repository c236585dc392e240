"""How verdicts are told, in the terminal, in Markdown and in a failed assertion."""

from collections.abc import Iterator, Sequence

from shadowcheck.findings import CODES
from shadowcheck.report.audit_words import Entry, concerns
from shadowcheck.report.terminal import printable

TOLD_CAUSES = 3


def outcome(document: Entry) -> str:
    verdicts = document["gate"]
    if document["passed"]:
        return f"The gate passed: {len(verdicts)} of {len(verdicts)} rules held."
    broken = sum(not verdict["passed"] for verdict in verdicts)
    return f"The gate failed: {broken} of {len(verdicts)} rules broke."


def failures(verdicts: Sequence[Entry]) -> list[tuple[Entry, list[Entry]]]:
    """For each embedding that failed: the failure that holds the causes, and its others."""
    failed = [verdict for verdict in verdicts if not verdict["passed"]]
    return [
        (lead, [other for other in failed if other["embedding"] == lead["embedding"] and other is not lead])
        for lead in failed
        if lead["causes"]
    ]


def held(verdicts: Sequence[Entry]) -> list[Entry]:
    """The rules that held, but for findings that neither the baseline nor the run has."""
    return [
        verdict
        for verdict in verdicts
        if verdict["passed"]
        and not (verdict["subject"] in CODES and verdict["before"] == verdict["now"] == 0)
    ]


def rule_line(verdict: Entry) -> str:
    return one_line("{embedding}: {rule}: {detail}".format_map(verdict))


def failure_lines(verdicts: Sequence[Entry]) -> Iterator[tuple[str, str]]:
    """Each line with its kind: "failure", "cause" or "detail"."""
    for lead, others in failures(verdicts):
        yield "failure", f"FAIL {rule_line(lead)}"
        for place, cause in enumerate(lead["causes"][:TOLD_CAUSES]):
            if cause["message"] != lead["detail"]:  # as it is for a forbidden finding
                title = f"{'Also' if place else 'Cause'} ({cause['code']})"
                yield "cause", one_line(f"  {title}: {cause['message']}")
            for text in filter(None, [concerns(cause), cause["advice"]]):
                yield "detail", one_line(f"    {text}")
        if untold := untold_causes(lead):
            yield "detail", f"  {untold}"
        for other in others:
            yield "failure", f"FAIL {rule_line(other)}"


def untold_causes(verdict: Entry) -> str:
    codes = [cause["code"] for cause in verdict["causes"][TOLD_CAUSES:]]
    return f"Worse too: {', '.join(codes)}." if codes else ""


def one_line(text: str) -> str:
    """A label's line break could otherwise pass for a line of the gate's own."""
    return printable(text).replace("\n", "\\n")
