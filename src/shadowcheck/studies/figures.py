"""The look that the project's plots share, as plotly's own template and layouts."""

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
