"""Audits as one offline page, for a file, a notebook or the pytest report."""

from collections.abc import Mapping
from typing import Any

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from shadowcheck.auditing import Audit
from shadowcheck.report import audit_figures, audit_words
from shadowcheck.report.audit_data import audit_document
from shadowcheck.report.audit_points import points_data
from shadowcheck.report.page import render

MAX_POINTS = 100_000
SVG_POINTS = 3_000  # more need WebGL
MAX_WEBGL_MAPS = 6  # a browser drops the oldest WebGL drawings past a small number


def audit_html(audits: Mapping[str, Audit], document: audit_words.Entry | None = None) -> str:
    """The page. Pass the audits' `document` to show the files and the gate as well."""
    return _page(audits, document or audit_document(audits), framed=False)


def figures_html(audits: Mapping[str, Audit], most: int = SVG_POINTS) -> Markup:
    """The maps, of at most `most` points each, the Shepard diagrams and the curves."""
    return Markup(render("audit_figures.html", **_drawing(audits, most)))


def notebook_html(audits: Mapping[str, Audit]) -> str:
    """The answers as a plain table, which shows where scripts do not run, and the rest in a frame.

    The frame keeps the page's styles and scripts apart from the notebook's.
    """
    document = audit_document(audits)
    page = _page(audits, document, framed=True)
    return render("audit_notebook.html", document=document, words=audit_words, page=page)


def _page(audits: Mapping[str, Audit], document: audit_words.Entry, *, framed: bool) -> str:
    most = MAX_POINTS if len(audits) <= MAX_WEBGL_MAPS else SVG_POINTS
    return render("audit.html", document=document, words=audit_words, framed=framed, **_drawing(audits, most))


def _drawing(audits: Mapping[str, Audit], most: int) -> dict[str, Any]:
    points = points_data(list(audits.values()), most)
    points["webgl"] = points["drawn"] > SVG_POINTS
    as_json = htmlsafe_json_dumps(points, separators=(",", ":"))
    return {"audits": audits, "points": points, "points_json": as_json, "draw": audit_figures}
