"""The Shepard diagram and the neighbourhood curve, as plain dicts for plotly."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.report.page import plot_text

Figure = dict[str, Any]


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
    kept = _axis("neighbours kept", rangemode="tozero", autorangeoptions={"include": 1})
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
