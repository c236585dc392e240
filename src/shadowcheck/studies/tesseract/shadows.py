"""The tesseract, and its parallel and perspective shadows in three dimensions."""

from math import comb
from typing import Any

import numpy as np
import pandas as pd
import plotly.express as px
from numpy.typing import NDArray
from scipy.optimize import brentq, minimize_scalar
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from shadowcheck import geometry, linear, measure
from shadowcheck.claims import EXACT, Claim, Figure, Section, Table, above, below, corrects, equals, holds
from shadowcheck.studies.claims import Printed
from shadowcheck.studies.figures import MAP, SCENE, TEMPLATE

PRINTED = Printed("tesseract")
VERTICES = geometry.hypercube(4)
EDGES = geometry.hypercube_faces(4, 1)
ALONG = dict(zip("xyzw", np.split(EDGES, 4), strict=True))
# An orthonormal basis of the plane a + b + c = 0, on which a cube's shadow is a regular hexagon.
HEXAGON = np.array([[1, 1], [-1, 1], [0, -2]]) / np.sqrt([2, 6])


def wireframe(title: str, shadow: NDArray, reach: float = 2) -> dict[str, Any]:
    """The edges, coloured by their direction in four dimensions. A solid's box ends at ±reach.

    This is a plain dict, since the film has a thousand of them and plotly's classes are slow to build.
    """
    solid = shadow.shape[1] == 3

    def trace(positions: NDArray, **style: Any) -> dict[str, Any]:
        coordinates = dict(zip("xyz", positions.T.round(3), strict=False))
        return {"type": "scatter3d" if solid else "scatter", **coordinates, **style}

    traces = []
    for axis, edges in ALONG.items():
        strokes = np.insert(shadow[edges], 2, np.nan, axis=1)  # NaN lifts the pen
        line = {"width": 5 if solid else 2}
        traces.append(trace(np.concatenate(strokes), name=f"along {axis}", mode="lines", line=line))
    traces.append(trace(shadow, mode="markers", marker={"size": 3.5 if solid else 7}, showlegend=False))
    box = {f"{axis}axis": {"visible": False, "range": [-reach, reach]} for axis in "xyz"}
    layout = {"scene": SCENE | box | {"aspectmode": "cube"}} if solid else MAP
    return {"data": traces, "layout": {"template": TEMPLATE, "title": {"text": title}, **layout}}


def scores(shadow: NDArray, names: list[str], vertices: NDArray = VERTICES) -> list[float]:
    """Measures of a shadow of the tesseract, or of another hypercube."""
    result = measure(vertices, shadow, names)
    return [result[name] for name in names]


def stress(shadow: NDArray, vertices: NDArray = VERTICES) -> float:
    return scores(shadow, ["stress"], vertices)[0]


def structure() -> Section:
    """Counts, lengths and angles before any projection."""
    counts = [len(geometry.hypercube_faces(4, k)) for k in range(4)]
    formula = [comb(4, k) * 2 ** (4 - k) for k in range(4)]
    classes = geometry.distance_classes(VERTICES)
    cube = geometry.hypercube(3)
    corners = [len(ConvexHull(cube @ plane).vertices) for plane in (np.eye(3, 2), HEXAGON)]
    return Section(
        "The tesseract",
        "The vertices are (±1, ±1, ±1, ±1), and the last coordinate is called w. Faces are counted by "
        "listing them.",
        [
            PRINTED.compared("count", "Parts of the tesseract", counts),
            equals("face-formula", "There are C(4, k) 2^(4-k) faces of dimension k.", counts, formula),
            equals("edge-length", "Every edge has length 2.", geometry.edge_lengths(VERTICES, EDGES), 2),
            equals(
                "right-angles",
                "Edges meet at right angles.",
                geometry.edge_angles(VERTICES, EDGES),
                90,
                unit="°",
            ),
            PRINTED.matches("pairs", "The number of vertex pairs", sum(classes.values())),
            equals(
                "classes",
                "The only distances are 2√k for k = 1 to 4.",
                list(classes),
                2 * np.sqrt([1, 2, 3, 4]),
            ),
            PRINTED.compared("class", "Vertex pairs by distance", list(classes.values())),
            equals("cube-outlines", "A cube's shadow can have four corners, or six.", corners, [4, 6]),
            equals(
                "full-rank",
                "The vertices span four dimensions, so no picture keeps every distance.",
                linear.span(VERTICES).rank,
                4,
                unit="dimensions",
            ),
        ],
    )


def two_shadows() -> Section:
    """Dropping w against looking from w = 3."""
    parallel = geometry.parallel_projection(VERTICES)
    perspective = geometry.perspective_projection(VERTICES, 3)
    parallel_scores = scores(parallel, ["stress", "spearman"])
    perspective_scores = scores(perspective, ["stress", "spearman"])
    shortened, bent = _changed_pairs(parallel), _changed_pairs(perspective)
    return Section(
        "Two shadows in three dimensions",
        "The parallel shadow drops w. The perspective one looks from w = 3, and so magnifies by 3 / (3 - w). "
        "Stress is the relative error of all distances at the best overall scale (0 is perfect). "
        "The Spearman correlation asks only whether their order survives (1 is perfect).",
        [
            Figure(
                "The parallel shadow is a plain cube. The perspective one shows every edge.",
                [wireframe("Parallel", parallel), wireframe("Perspective", perspective)],
                2,
            ),
            *_parallel_claims(parallel),
            *_perspective_claims(perspective),
            PRINTED.compared(
                "shadow", "Distances kept by each shadow", [parallel_scores, perspective_scores]
            ),
            below(
                "parallel-wins",
                "The parallel shadow has the lower stress.",
                parallel_scores[0],
                perspective_scores[0],
                reason="that in perspective",
            ),
            above(
                "parallel-orders",
                "It also has the higher correlation.",
                parallel_scores[1],
                perspective_scores[1],
                reason="that in perspective",
            ),
            equals("perspective-spreads", "Perspective changes every distance.", bent, 120, unit="pairs"),
            corrects(
                "parallel-damage",
                "The parallel shadow harms 8 pairs and leaves the rest intact.",
                "That is true of the edges. Among all pairs, each of the 64 that differ in w gets shorter; "
                "8 of them vanish.",
                shortened == 8 * 8,
                shortened,
                printed=PRINTED.figures["parallel-damage"],
                rule="64 pairs get shorter",
            ),
        ],
    )


def _changed_pairs(shadow: NDArray) -> int:
    return int(np.sum(np.abs(pdist(shadow) - pdist(VERTICES)) > EXACT))


def _parallel_claims(shadow: NDArray) -> list[Claim]:
    lengths, angles = geometry.edge_lengths(shadow, EDGES), geometry.edge_angles(shadow, EDGES)
    overlaps, places = len(geometry.coincident_pairs(shadow)), np.unique(shadow, axis=0)
    return [
        PRINTED.matches("parallel-kept", "Parallel: edges that keep length 2", np.isclose(lengths, 2).sum()),
        PRINTED.matches("parallel-lost", "Parallel: edges that vanish", np.isclose(lengths, 0).sum()),
        PRINTED.matches("parallel-pairs", "Parallel: pairs of vertices that coincide", overlaps),
        equals("parallel-cube", "Parallel: what remains is a cube.", places, geometry.hypercube(3)),
        equals(
            "parallel-angles", "Parallel: the remaining edges meet at right angles.", angles, 90, unit="°"
        ),
    ]


def _perspective_claims(shadow: NDArray) -> list[Claim | Table]:
    lengths, angles = geometry.edge_lengths(shadow, EDGES), geometry.edge_angles(shadow, EDGES)
    # The sum of an edge's two w is 2 in the outer cube, -2 in the inner one and 0 between them.
    kinds = [lengths[VERTICES[EDGES, 3].sum(axis=1) == side] for side in (2, -2, 0)]
    ranges = [np.ptp(kind) for kind in kinds]
    overlaps = len(geometry.coincident_pairs(shadow))
    shortest = np.isclose(lengths, lengths.min()).sum()
    error = np.abs(angles - 90).mean()
    return [
        equals("perspective-apart", "Perspective: no two vertices coincide.", overlaps, 0, unit="pairs"),
        equals("perspective-classes", "Perspective: the edges of each of three kinds are equal.", ranges, 0),
        PRINTED.matches("perspective-between", "Perspective: edges of the shortest kind", shortest),
        PRINTED.matches(
            "perspective-ratio", "Perspective: longest edge over shortest", lengths.max() / lengths.min()
        ),
        PRINTED.matches("perspective-least-angle", "Perspective: smallest angle", angles.min()),
        PRINTED.matches("perspective-greatest-angle", "Perspective: largest angle", angles.max()),
        PRINTED.matches("perspective-angle-error", "Perspective: mean departure from 90°", error),
        PRINTED.compared("edge", "Edges in perspective", [[kind.mean(), kind.mean() / 2] for kind in kinds]),
    ]


def moving_camera() -> Section:
    """The article's ranking of the two shadows depends on where the camera stands."""
    parallel = stress(geometry.parallel_projection(VERTICES))

    def seen_from(camera: float) -> float:
        return stress(geometry.perspective_projection(VERTICES, camera))

    cameras = np.geomspace(2, 200, 60)
    stresses = np.array([seen_from(camera) for camera in cameras])
    crossing = brentq(lambda camera: seen_from(camera) - parallel, 2, 200)
    best = minimize_scalar(seen_from, bounds=(crossing, 200), method="bounded")
    curves = pd.DataFrame({"perspective": stresses, "parallel": parallel}, cameras)
    labels = {"index": "camera's w", "value": "stress", "variable": "shadow"}
    plot = px.line(curves, line_dash="variable", log_x=True, labels=labels, template=TEMPLATE)
    plot.update_xaxes(tickvals=[2, 5, 10, 20, 50, 100, 200])
    return Section(
        "Moving the camera",
        "The article keeps the camera at w = 3. Here it moves from 2 to 200.",
        [
            holds(
                "camera-crossing",
                "Perspective has less stress than the parallel shadow whenever the camera is beyond this w.",
                (stresses < parallel) == (cameras > crossing),
                crossing,
                rule="at each of 60 places",
            ),
            holds(
                "camera-best",
                "Stress falls until the camera reaches this w, and then rises.",
                [np.diff(stresses[cameras < best.x]) < 0, np.diff(stresses[cameras > best.x]) > 0],
                round(best.x, 2),
                rule="at each of 60 places",
                note=f"The stress there is {best.fun:.4f}.",
            ),
            Figure("Perspective loses only when the camera is near.", [plot]),
        ],
        beyond=True,
    )
