"""The plotly figures of an audit, as plain dicts."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.report.page import plot_text
from shadowcheck.validation import Array

Figure = dict[str, Any]

SVG_POINTS = 3_000
MARKED_AT_FIRST = 0.25  # marks on a larger share of the rows would hide the colours
MARK_COLOURS = ("#e4002b", "#ff7f0e", "#d000d0", "#000000", "#8c564b")


def drawn_rows(audit: Audit, most: int) -> Array:
    """At most `most` rows. The scored ones, and some of each finding, go before the rest."""
    n, generator = audit.scores.n, np.random.default_rng(0)
    turn = generator.random(n) + np.isnan(audit.reliability)
    for finding in audit.findings:
        turn[generator.permutation(finding.rows)[: most // 20]] = 0
    return np.sort(np.argsort(turn)[:most])


def map_figure(audit: Audit, rows: Array) -> Figure:
    """The map coloured by reliability, with a trace for each finding that the legend turns on and off."""
    x, y = _positions(audit.embedding)
    kind, size = ("scatter", 6) if len(rows) <= SVG_POINTS else ("scattergl", 3)

    def trace(part: Array, **options: Any) -> Figure:
        return {"type": kind, "mode": "markers", "x": x[part], "y": y[part], **options}

    def labelled(part: Array, hover: str, **marker: Any) -> Figure:
        names = [f"row {i}" for i in part] if audit.ids is None else list(map(plot_text, audit.ids[part]))
        hover = "%{text}<br>" + hover + "<extra></extra>"
        return trace(part, text=names, hovertemplate=hover, marker=marker, showlegend=False)

    scored = ~np.isnan(audit.reliability[rows])
    bar = {"title": {"text": "reliability", "side": "right"}, "thickness": 12}
    colours = {"color": audit.reliability[rows[scored]].round(3), "cmin": 0, "cmax": 1, "colorbar": bar}
    data = [
        labelled(rows[~scored], "not queried", color="#c8ccd4", size=size),
        labelled(rows[scored], "reliability %{marker.color:.2f}", colorscale="Viridis", size=5, **colours),
    ]
    for turn, finding in enumerate(finding for finding in audit.findings if len(finding.rows)):
        marker = {"symbol": "circle-open", "size": 10, "color": MARK_COLOURS[turn % len(MARK_COLOURS)]}
        visible = True if finding.extent <= MARKED_AT_FIRST else "legendonly"
        part = np.intersect1d(finding.rows, rows)
        data.append(trace(part, name=finding.code, marker=marker, visible=visible, hoverinfo="skip"))
    hidden = {"showticklabels": False, "showgrid": False, "zeroline": False}
    layout = _layout(hidden, {**hidden, "scaleanchor": "x"}, hovermode="closest", showlegend=True)
    return {"data": data, "layout": {**layout, "margin": {"t": 30, "r": 10, "b": 10, "l": 10}}}


def _positions(embedding: Array) -> Array:
    """Two coordinates from 0 to 1, which a browser draws well at any offset and scale."""
    plane = embedding[:, :2] / (np.abs(embedding[:, :2]).max() or 1)
    plane = plane - plane.min(axis=0)
    plane /= plane.max() or 1
    return np.vstack([plane.T, np.linspace(1, 0, len(plane))])[:2].round(6)


def shepard_figure(audit: Audit) -> Figure:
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
    axes = (_axis(f"distance in the {space}", exponentformat="e") for space in ("data", "map"))
    return {"data": [heat], "layout": _layout(*axes)}


def curve_figure(audits: Mapping[str, Audit]) -> Figure:
    data = [
        {"type": "scatter", "x": audit.curve.k, "y": audit.curve.r_nx.round(4), "name": plot_text(name)}
        for name, audit in audits.items()
    ]
    sizes = _axis("neighbourhood size K", type="log", dtick=1)
    kept = _axis("neighbours kept, above chance", rangemode="tozero", autorangeoptions={"include": 1})
    return {"data": data, "layout": _layout(sizes, kept, showlegend=True)}


def _axis(title: str, **options: Any) -> Figure:
    return {"title": {"text": title}, **options}


def _layout(x: Figure, y: Figure, **options: Any) -> Figure:
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"}
    return {
        "xaxis": x,
        "yaxis": y,
        "legend": legend,
        "margin": {"t": 30, "r": 10, "b": 50, "l": 60},
        **options,
    }
