"""Audits through templates: one offline page, for a file, a notebook or the pytest report, and Markdown."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from jinja2.utils import htmlsafe_json_dumps

from shadowcheck.auditing import Audit
from shadowcheck.report import audit_tables, audit_words
from shadowcheck.report.audit_data import Entry, audit_document
from shadowcheck.report.audit_points import points_data
from shadowcheck.report.page import plot_text, render
from shadowcheck.studies.figures import MAP, TEMPLATE

MAX_POINTS = 100_000
SVG_POINTS = 3_000  # more need WebGL
MAX_WEBGL_MAPS = 6  # a browser drops the oldest WebGL drawings past a small number
WORDING = {"words": audit_words, "tables": audit_tables}  # what the templates know these modules as


def audit_html(audits: Mapping[str, Audit], document: Entry | None = None, *, framed: bool = False) -> str:
    """The page. Pass the audits' `document` to show the gate as well. One that is `framed` has no heading."""
    most = MAX_POINTS if len(audits) <= MAX_WEBGL_MAPS else SVG_POINTS
    document = document or audit_document(audits)
    return render("audit.html", document=document, framed=framed, **WORDING, **_plots(audits, most))


def notebook_html(audits: Mapping[str, Audit]) -> str:
    """The answers as a plain table, which shows where scripts do not run, and the rest in a frame.

    The frame keeps the page's styles and scripts apart from the notebook's.
    """
    document = audit_document(audits)
    page = audit_html(audits, document, framed=True)
    return render("audit_notebook.html", document=document, page=page, **WORDING)


def figures_html(audits: Mapping[str, Audit], most: int = SVG_POINTS) -> str:
    """The maps, of at most `most` points each, the Shepard diagrams and the curves."""
    return render("audit_figures.html", **_plots(audits, most))


def audit_markdown(document: Entry) -> str:
    """A short summary of an audit and its gate, for a pull request or a CI job's page."""
    return render("audit.md", document=document, **WORDING)


def curve_figure(audits: Mapping[str, Audit]) -> dict[str, Any]:
    style = {"type": "scatter", "mode": "lines", "line": {"width": 2}}
    curves = [
        style | {"name": plot_text(name), "x": audit.curve.k, "y": audit.curve.r_nx.round(4)}
        for name, audit in audits.items()
    ]
    sizes = _axis("neighbourhood size K", type="log", dtick=1)
    kept = _axis("neighbours kept", rangemode="tozero", autorangeoptions={"include": 1})
    return _figure(curves, xaxis=sizes, yaxis=kept, showlegend=True)


def _shepard_figure(audit: Audit) -> dict[str, Any]:
    shepard, counts = audit.shepard, audit.shepard.counts.T
    heat = {
        "type": "heatmap",
        "x": shepard.x_edges,
        "y": shepard.y_edges,
        "z": np.log10(np.where(counts, counts, np.nan)).round(2),
        "customdata": counts,
        "colorscale": [[0, "#dbe7f6"], [1, "#08306b"]],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{customdata} pairs<extra></extra>",
    }
    in_data, in_map = (_axis(f"distance in the {space}", exponentformat="e") for space in ("data", "map"))
    return _figure([heat], xaxis=in_data, yaxis=in_map)


def _figure(traces: list[dict[str, Any]], **layout: Any) -> dict[str, Any]:
    return {"data": traces, "layout": {"template": TEMPLATE, "margin": {"t": 12}, **layout}}


def _axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def _plots(audits: Mapping[str, Audit], most: int) -> dict[str, Any]:
    """What audit_plots.html draws. Its script puts the points on each empty map, and answers the pointer."""
    points = points_data(list(audits.values()), most)
    points["webgl"] = points["drawn"] > SVG_POINTS
    return {
        "audits": audits,
        "points": points,
        "points_json": htmlsafe_json_dumps(points, separators=(",", ":")),
        "empty_map": _figure([{"type": "scatter"}], showlegend=False, hovermode=False, **MAP),
        "shepards": {name: _shepard_figure(audit) for name, audit in audits.items()},
        "curves": curve_figure(audits),
    }
