"""The look that the project's plots share, as plotly's own template and layouts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.validation import Array

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#444444", "#d55e00", "#56b4e9"]
TEMPLATE = {
    "layout": {
        "colorway": COLOURS,
        "font": {"family": "system-ui, sans-serif"},
        "title": {"font": {"size": 14}},
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "itemsizing": "constant"},
        "xaxis": {"automargin": True, "zeroline": False},
        "yaxis": {"automargin": True, "zeroline": False},
        "coloraxis": {"colorbar": {"title": {"side": "right"}, "thickness": 12}},
    },
    "data": {
        # Each line is thinner than the last, so that none hides another.
        "scatter": [{"line": {"width": width}} for width in (4.5, 3.5, 2.5, 1.5)],
        "scatter3d": [{"marker": {"size": 2}}],
    },
}
# A map and a solid have no ticks, and the same scale on every axis.
MAP = {"xaxis": {"visible": False}, "yaxis": {"visible": False, "scaleanchor": "x"}}
SCENE = {
    "xaxis": {"visible": False},
    "yaxis": {"visible": False},
    "zaxis": {"visible": False},
    "aspectmode": "data",
    # plotly's own camera looks along a diagonal, where a cube's corners hide one another.
    "camera": {"eye": {"x": 0.7, "y": 1.7, "z": 0.6}},
}

Plotly = dict[str, Any]


def line(positions: ArrayLike, name: str = "") -> Plotly:
    return _trace(positions, name) | {"mode": "lines", "line": {"width": 2}}


def chart(title: str, traces: Sequence[Plotly], x: str, y: str = "", **axes: Plotly) -> Plotly:
    layout = {
        name: {"title": {"text": text}, "automargin": True, "zeroline": False, **axes.get(name, {})}
        for name, text in [("xaxis", x), ("yaxis", y)]
    }
    return _plot(title, traces, layout)


def drawing(title: str, traces: Sequence[Plotly]) -> Plotly:
    return _plot(title, traces, MAP)


def _plot(title: str, traces: Sequence[Plotly], layout: Plotly) -> Plotly:
    shared = {
        "title": {"text": title, "font": {"size": 14}},
        "margin": {"l": 8, "r": 8, "t": 36 if title else 12, "b": 8},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "itemsizing": "constant"},
        "showlegend": any(trace.get("showlegend") for trace in traces),
        "font": {"family": "system-ui, sans-serif"},
        "colorway": COLOURS,
    }
    return {"data": list(traces), "layout": shared | layout}


def _trace(positions: ArrayLike, name: str) -> Plotly:
    columns = [_rounded(column) for column in np.transpose(positions)]
    kind = "scatter3d" if len(columns) == 3 else "scatter"
    return dict(zip("xyz", columns, strict=False), type=kind, name=name, showlegend=bool(name))


def _rounded(values: ArrayLike) -> Array:
    """Four digits of the largest value, which a screen can show and which keeps the page small."""
    array = np.asarray(values, dtype=float)
    largest = np.nanmax(np.abs(array), initial=1e-9)
    return array.round(3 - int(np.floor(np.log10(largest))))
