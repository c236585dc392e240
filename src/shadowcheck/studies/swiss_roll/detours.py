"""How far shortest paths go out of their way to pass the hole."""

from collections.abc import Sequence

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray

from shadowcheck.claims import Figure, Item, Section, across_seeds, at_least
from shadowcheck.geometry import Roll, graph_paths, path_round_disc
from shadowcheck.studies.figures import MAP, TEMPLATE
from shadowcheck.studies.swiss_roll.trials import PRINTED, samples

# Where pairs start and end along the sheet, from the hole's centre.
ACROSS = (-25, -10), (10, 25)
ONE_SIDE = (-50, -40), (-20, -10)
END_TO_END = (-50, -40), (30, 40)


def detours(seeds: Sequence[int]) -> Section:
    """One pair across the hole, 1,200 such pairs, and pairs that do not cross it."""
    rolls = [samples(seed) for seed in seeds]
    whole, holed = rolls[0][0], rolls[0][8]
    straight, direct_path = _crossing(whole)
    curved, path = _crossing(holed)
    across = _pairs(holed, *ACROSS)
    ends = holed.sheet[path[[0, -1]]] - holed.centre
    shortest = path_round_disc(ends[0], ends[1], 8) / np.linalg.norm(ends[0] - ends[1])
    # Rows: no hole and the large one. Columns: across the hole, on one side of it, end to end.
    medians = np.array([[_medians(roll[radius]) for radius in (0, 8)] for roll in rolls])
    added = medians[:, 1] - medians[:, 0]
    plots = [_plot("No hole", whole, straight, direct_path), _plot("Radius 8", holed, curved, path)]
    items: list[Item] = [
        Figure("The shortest path between two points on either side of the hole.", plots, 1),
        PRINTED.matches("detour-none", "Detour of that pair with no hole", straight),
        PRINTED.matches("detour-hole", "Its detour round the large hole", curved),
        at_least(
            "detour-rim",
            "The path goes round the hole.",
            curved,
            shortest,
            reason="the best way past the disc",
        ),
        PRINTED.matches(
            "detour-median",
            "Median detour of 1,200 pairs across the hole",
            np.median(across),
            note=f"With no hole the median is {medians[0, 0, 0]:.3f}.",
        ),
        PRINTED.matches("detour-greatest", "Their greatest detour", across.max()),
        across_seeds(
            "detour-real",
            "The hole lengthens the paths that cross it.",
            added[:, 0] > 0,
            rule="a greater median",
        ),
        across_seeds(
            "detour-local",
            "The distortion is local: paths on one side, or from end to end, gain little.",
            added[:, 1:].max(axis=1) < added[:, 0] / 2,
            rule="under half the gain across, as one fixed detour gives a path over twice as long",
            note="The median detour gains {:.3f} across, {:.3f} on one side and {:.3f} end to end.".format(
                *added[0]
            ),
        ),
    ]
    text = (
        "Isomap measures distance along shortest paths in the 10-neighbour graph. A detour is the length of "
        "such a path over the straight line on the sheet. Pairs across the hole lie 10 to 25 to either side "
        "of its centre."
    )
    return Section("Detours", text, items)


def _plot(title: str, roll: Roll, detour: float, path: NDArray) -> go.Figure:
    x, y = roll.sheet.T
    ends = path[[0, -1]]
    traces = [
        go.Scatter(x=x, y=y, mode="markers", marker_size=4, showlegend=False),
        go.Scatter(x=x[path], y=y[path], mode="lines", name="shortest path"),
        go.Scatter(x=x[ends], y=y[ends], mode="lines", name="straight line", line_dash="dot"),
    ]
    title = f"{title}: {detour:.2f} times the straight line"
    return go.Figure(traces, {"template": TEMPLATE, "title": title, **MAP})


def _crossing(roll: Roll) -> tuple[float, NDArray]:
    """The detour between the points nearest to 14 either side of the centre, and the rows on the way."""
    start, end = (np.linalg.norm(roll.sheet - roll.centre - [side, 0], axis=1).argmin() for side in (-14, 14))
    previous = graph_paths(roll.points, [start])[1][0]
    path = [end]
    while path[-1] != start:
        path.append(previous[path[-1]])
    return _ratios(roll, np.array([start]), np.array([[end]])).item(), np.array(path)


def _medians(roll: Roll) -> list[float]:
    return [float(np.median(_pairs(roll, *spans))) for spans in (ACROSS, ONE_SIDE, END_TO_END)]


def _pairs(roll: Roll, *spans: tuple[float, float]) -> NDArray:
    """Detours from 60 points in one span of the sheet, each to 20 in another."""
    along = roll.sheet[:, 0] - roll.centre[0]
    left, right = (np.flatnonzero((along > low) & (along < high)) for low, high in spans)
    sources = np.random.default_rng(1).choice(left, 60, replace=False)
    targets = np.array([np.random.default_rng(k).choice(right, 20, replace=False) for k in range(60)])
    return _ratios(roll, sources, targets)


def _ratios(roll: Roll, sources: NDArray, targets: NDArray) -> NDArray:
    lengths = np.take_along_axis(graph_paths(roll.points, sources)[0], targets, axis=1)
    return lengths / np.linalg.norm(roll.sheet[targets] - roll.sheet[sources, None], axis=2)
