"""The studies' plain-data figures as plotly figures."""

from base64 import b64encode
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.report.page import plot_text
from shadowcheck.studies.figures import Film, Histogram, Image, Line, Mark, Panel, Points

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#444444", "#d55e00", "#56b4e9"]


def panel_figure(panel: Panel) -> dict[str, Any]:
    """One panel as plotly's `data` and `layout`."""
    data = _traces(panel)
    layout: dict[str, Any] = {
        "title": {"text": plot_text(panel.title), "font": {"size": 14}},
        "margin": {"l": 8, "r": 8, "t": 36, "b": 8},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "itemsizing": "constant"},
        "showlegend": any(trace.get("showlegend") for trace in data),
        "font": {"family": "system-ui, sans-serif"},
        "barmode": "overlay",
    }
    if data[0]["type"] == "scatter3d":
        layout["scene"] = _scene("data")
    elif panel.x or panel.y:
        layout |= {"xaxis": _axis(panel.x, panel.log_x), "yaxis": _axis(panel.y, panel.log_y)}
    else:
        layout |= {"xaxis": {"visible": False}, "yaxis": {"visible": False, "scaleanchor": "x"}}
    if data[0]["type"] == "heatmap":
        layout["yaxis"]["autorange"] = "reversed"
    return {"data": data, "layout": layout}


def film_figures(film: Film) -> list[dict[str, Any]]:
    """Each panel's first frame, with the titles and traces of all its frames under `reels`."""
    figures = []
    for place, first in enumerate(next(iter(film.reels.values()))[0]):
        reels = [[frame[place] for frame in frames] for frames in film.reels.values()]
        figure = panel_figure(first)
        figure["reels"] = [[[plot_text(panel.title), _traces(panel)] for panel in reel] for reel in reels]
        if "scene" in figure["layout"]:
            # A box fitted to each frame would hide the very stretching that the film shows.
            marks = [mark for reel in reels for panel in reel for mark in panel.marks]
            reach = max(
                np.nanmax(np.abs(mark.positions)) for mark in marks if isinstance(mark, Points | Line)
            )
            figure["layout"]["scene"] = _scene("cube", range=[-reach, reach])
        figures.append(figure)
    return figures


def _scene(proportions: str, **axis: Any) -> dict[str, Any]:
    # plotly's own camera looks along a diagonal, where a cube's corners hide one another.
    view = {"aspectmode": proportions, "camera": {"eye": {"x": 0.7, "y": 1.7, "z": 0.6}}}
    return view | {f"{name}axis": {"visible": False, **axis} for name in "xyz"}


def _axis(title: str, log: bool) -> dict[str, Any]:
    return {
        "title": {"text": plot_text(title)},
        "type": "log" if log else "linear",
        "automargin": True,
        "zeroline": False,
        "minorloglabels": "complete",
    }


def _traces(panel: Panel) -> list[dict[str, Any]]:
    return [_trace(mark, COLOURS[place % len(COLOURS)]) for place, mark in enumerate(panel.marks)]


def _trace(mark: Mark, colour: str) -> dict[str, Any]:
    if isinstance(mark, Image):
        scale = "Viridis" if mark.heat else [[0, "black"], [1, "white"]]
        return {"type": "heatmap", "z": _packed(mark.values), "colorscale": scale, "showscale": mark.heat}
    trace: dict[str, Any] = {
        "name": plot_text(mark.name),
        "showlegend": bool(mark.name),
        "marker": {"color": colour},
    }
    if isinstance(mark, Histogram):
        return trace | {"type": "histogram", "x": _packed(mark.values), "opacity": 0.7}
    positions = np.asarray(mark.positions)
    solid = positions.shape[1] == 3
    trace |= dict(
        zip("xyz", map(_packed, positions.T), strict=False), type="scatter3d" if solid else "scatter"
    )
    if isinstance(mark, Line):
        line = {"color": colour, "width": 5 if solid else 2, "dash": "dot" if mark.dashed else "solid"}
        return trace | {"mode": "lines+markers" if mark.dots else "lines", "line": line}
    trace["marker"]["size"] = (7 if len(positions) < 100 else 4) / (2 if solid else 1)
    if mark.colour is not None:
        trace["marker"] |= {"color": _packed(mark.colour), "colorscale": "Viridis"}
    return trace | {"mode": "markers"}


def _packed(values: ArrayLike) -> dict[str, str]:
    """plotly's typed array, a quarter the size of the same numbers in JSON."""
    array = np.asarray(values, dtype="<f4")
    return {
        "dtype": "f4",
        "bdata": b64encode(array.tobytes()).decode(),
        "shape": ",".join(map(str, array.shape)),
    }
