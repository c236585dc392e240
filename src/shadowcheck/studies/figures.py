"""Shorthand for the plotly traces and layouts that the five studies use. Each gives plotly's own dict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.validation import Array

Plotly = dict[str, Any]

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#444444", "#d55e00", "#56b4e9"]
SYMBOLS = ["circle-open", "square-open", "diamond-open", "x-thin-open"]


def points(positions: ArrayLike, name: str = "", *, colour: ArrayLike | None = None, key: str = "") -> Plotly:
    """Rows of 2-D or 3-D positions. A `colour` is a number for each, with a bar if it has a `key`."""
    rows, columns = np.shape(positions)
    marker: Plotly = {"size": (7 if rows < 100 else 4) / (2 if columns == 3 else 1)}
    if colour is not None:
        bar = {"title": {"text": key, "side": "right"}, "thickness": 12}
        marker |= {
            "color": _rounded(colour),
            "colorscale": "Viridis",
            "showscale": bool(key),
            "colorbar": bar,
        }
    return _trace(positions, name) | {"mode": "markers", "marker": marker}


def line(positions: ArrayLike, name: str = "", **style: Any) -> Plotly:
    """A path through rows of 2-D or 3-D positions. A row of NaN lifts the pen."""
    width = 5 if np.shape(positions)[1] == 3 else 2
    return _trace(positions, name) | {"mode": "lines", "line": {"width": width, **style}}


def wires(positions: Array, edges: Array, name: str = "") -> Plotly:
    """A separate stroke for each pair of row numbers."""
    strokes = np.pad(positions[edges], [(0, 0), (0, 1), (0, 0)], constant_values=np.nan)
    return line(strokes.reshape(-1, positions.shape[1]), name)


def curves(x: ArrayLike, series: dict[str, Any]) -> list[Plotly]:
    """Each series against x, thinner than the last and with its own symbols or dashes, so that none hides."""
    traces = []
    for place, (name, y) in enumerate(series.items()):
        left = len(series) - place
        trace = line(np.column_stack([x, y]), name, width=0.5 + 1.5 * left)
        marker = {"symbol": SYMBOLS[place % len(SYMBOLS)], "size": 5 + 2 * left}
        if np.size(x) <= 30:
            trace |= {"mode": "lines+markers", "marker": marker}
        elif place:
            trace["line"]["dash"] = f"{24 // place}px,12px"
        traces.append(trace)
    return traces


def chart(title: str, traces: Sequence[Plotly], x: str, y: str = "", **axes: Plotly) -> Plotly:
    """A plot with titled axes. `xaxis` and `yaxis` add plotly's options to them."""
    layout = {
        name: {"title": {"text": text}, "automargin": True, "zeroline": False, **axes.get(name, {})}
        for name, text in [("xaxis", x), ("yaxis", y)]
    }
    return _plot(title, traces, layout)


def drawing(title: str, traces: Sequence[Plotly], *, reach: float | None = None) -> Plotly:
    """A map or a solid: no ticks, and the same scale on every axis. A solid's box can be fixed to ±reach."""
    if traces[0]["type"] != "scatter3d":
        return _plot(
            title, traces, {"xaxis": {"visible": False}, "yaxis": {"visible": False, "scaleanchor": "x"}}
        )
    axis = {"visible": False} | ({"range": [-reach, reach]} if reach else {})
    # plotly's own camera looks along a diagonal, where a cube's corners hide one another.
    camera = {"eye": {"x": 0.7, "y": 1.7, "z": 0.6}}
    scene = {"aspectmode": "cube" if reach else "data", "camera": camera}
    return _plot(title, traces, {"scene": scene | {f"{name}axis": axis for name in "xyz"}})


def image(title: str, values: ArrayLike, *, grey: bool = False) -> Plotly:
    """A matrix with its first row on top: a heat map with a colour bar, or a grey picture."""
    scale = [[0, "black"], [1, "white"]] if grey else "Viridis"
    plot = drawing(
        title, [{"type": "heatmap", "z": _rounded(values), "colorscale": scale, "showscale": not grey}]
    )
    plot["layout"]["yaxis"]["autorange"] = "reversed"
    return plot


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
