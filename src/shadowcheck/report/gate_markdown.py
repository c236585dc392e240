"""A short summary of an audit and its gate, for a pull request or a CI job's page."""

from shadowcheck.report import audit_words, gate_words
from shadowcheck.report.page import markdown_text, render


def gate_markdown(document: audit_words.Entry) -> str:
    return render("gate.md", document=document, gate=gate_words, words=audit_words, text=_text)


def _text(text: str) -> str:
    return markdown_text(gate_words.one_line(text))
