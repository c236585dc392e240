"""Audits as one offline page, for a file, a notebook or the pytest report."""

from collections.abc import Mapping

from markupsafe import Markup

from shadowcheck.auditing import Audit
from shadowcheck.report import audit_figures, audit_words
from shadowcheck.report.audit_data import audit_document
from shadowcheck.report.page import render

MAX_POINTS = 100_000
MAX_WEBGL_MAPS = 6  # a browser drops the oldest WebGL drawings past a small number


def audit_html(audits: Mapping[str, Audit], document: audit_words.Entry | None = None) -> str:
    """The page. Pass the audits' `document` to show the files and the gate as well."""
    most = MAX_POINTS if len(audits) <= MAX_WEBGL_MAPS else audit_figures.SVG_POINTS
    document = document or audit_document(audits)
    return render("audit.html", document=document, words=audit_words, figures=figures_html(audits, most))


def figures_html(audits: Mapping[str, Audit], most: int = audit_figures.SVG_POINTS) -> Markup:
    """The maps, of at most `most` points each, the Shepard diagrams and the curves."""
    return Markup(render("audit_figures.html", audits=audits, most=most, draw=audit_figures))


def notebook_html(audits: Mapping[str, Audit]) -> str:
    """The page in a frame, so that its styles and scripts stay apart from the notebook's."""
    frame = (
        '<iframe sandbox="allow-scripts" style="width: 100%; height: 800px; border: 0" srcdoc="{}"></iframe>'
    )
    return str(Markup(frame).format(audit_html(audits)))
