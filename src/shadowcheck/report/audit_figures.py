"""An audit's plotly figures, in the layout that the studies use."""

from collections.abc import Mapping

import numpy as np

from shadowcheck.auditing import Audit
from shadowcheck.report.page import plot_text
from shadowcheck.studies.figures import Plotly, chart, drawing, line


def empty_map() -> Plotly:
    """The page's script adds the points, and answers the pointer itself."""
    figure = drawing("", [{"type": "scatter"}])
    figure["layout"]["hovermode"] = False
    return figure


def shepard_figure(audit: Audit) -> Plotly:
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
    axis = {"exponentformat": "e"}
    return chart("", [heat], "distance in the data", "distance in the map", xaxis=axis, yaxis=axis)


def curve_figure(audits: Mapping[str, Audit]) -> Plotly:
    curves = []
    for name, audit in audits.items():
        trace = line(np.c_[audit.curve.k, audit.curve.r_nx], plot_text(name))
        curves.append(trace | {"x": audit.curve.k})  # unrounded, or small sizes would fall off the log axis
    sizes = {"type": "log", "dtick": 1}
    kept = {"rangemode": "tozero", "autorangeoptions": {"include": 1}}
    return chart("", curves, "neighbourhood size K", "neighbours kept", xaxis=sizes, yaxis=kept)
