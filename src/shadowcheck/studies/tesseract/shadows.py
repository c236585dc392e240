"""The tesseract, and its parallel and perspective shadows in three dimensions."""

from math import comb

import numpy as np
from scipy.optimize import brentq, minimize_scalar
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from shadowcheck import geometry
from shadowcheck.measures import measure
from shadowcheck.studies.claims import EXACT, corrects, equals, holds, matches
from shadowcheck.studies.figures import Figure, Panel, Points, curve, wires
from shadowcheck.studies.study import Item, Section, compared
from shadowcheck.validation import Array

VERTICES = geometry.hypercube(4)
EDGES = geometry.hypercube_faces(4, 1)
ALONG = dict(zip("xyzw", np.split(EDGES, 4), strict=True))
# An orthonormal basis of the plane a + b + c = 0, on which a cube's shadow is a regular hexagon.
HEXAGON = np.array([[1, 1], [-1, 1], [0, -2]]) / np.sqrt([2, 6])
COLUMNS = {"stress": "Stress", "spearman": "Spearman correlation"}


def drawing(title: str, shadow: Array) -> Panel:
    """The edges, coloured by their direction in four dimensions."""
    return Panel(title, [*(wires(shadow, ALONG[axis], f"along {axis}") for axis in ALONG), Points(shadow)])


def stress(shadow: Array) -> float:
    """The stress of a picture of the tesseract."""
    return measure(VERTICES, shadow, ["stress"])["stress"]


def structure() -> Section:
    """Counts, lengths and angles before any projection."""
    counts = [len(geometry.hypercube_faces(4, k)) for k in range(4)]
    parts = {"vertices": "16", "edges": "32", "squares": "24", "cubes": "8"}
    classes = geometry.distance_classes(VERTICES)
    pairs = {"2": "32", "2√2": "48", "2√3": "32", "4": "8"}
    outlines = [len(ConvexHull(geometry.hypercube(3) @ plane).vertices) for plane in (np.eye(3, 2), HEXAGON)]
    rank = np.linalg.matrix_rank(VERTICES)
    items: list[Item] = [
        compared("count", "Parts of the tesseract", "Part", parts, {"Number": counts}),
        equals(
            "face-formula",
            "There are C(4, k) 2^(4-k) faces of dimension k.",
            counts,
            [comb(4, k) * 2 ** (4 - k) for k in range(4)],
        ),
        equals("edge-length", "Every edge has length 2.", geometry.edge_lengths(VERTICES, EDGES), 2),
        equals("right-angles", "Edges meet at right angles.", geometry.edge_angles(VERTICES, EDGES), 90),
        matches("pairs", "The number of vertex pairs", "120", sum(classes.values())),
        equals(
            "classes", "The only distances are 2√k for k = 1 to 4.", list(classes), 2 * np.sqrt([1, 2, 3, 4])
        ),
        compared("class", "Vertex pairs by distance", "Distance", pairs, {"Pairs": list(classes.values())}),
        holds(
            "cube-outlines",
            "A cube's shadow can be a square or a hexagon.",
            outlines == [4, 6],
            f"{outlines[0]} and {outlines[1]} corners",
        ),
        holds(
            "full-rank",
            "The vertices span four dimensions, so no picture keeps every distance.",
            rank == 4,
            rank,
        ),
    ]
    return Section(
        "The tesseract",
        "The vertices are (±1, ±1, ±1, ±1), and the last coordinate is called w. Faces are counted by "
        "listing them.",
        items,
    )


def two_shadows() -> Section:
    """Dropping w against looking from w = 3."""
    flat, deep = geometry.parallel_projection(VERTICES), geometry.perspective_projection(VERTICES, 3)
    scores = [measure(VERTICES, shadow, list(COLUMNS)) for shadow in (flat, deep)]
    columns = {title: [score[name] for score in scores] for name, title in COLUMNS.items()}
    better = scores[0]["stress"] < scores[1]["stress"] and scores[0]["spearman"] > scores[1]["spearman"]
    shortened, bent = (
        int(np.sum(np.abs(pdist(shadow) - pdist(VERTICES)) > EXACT)) for shadow in (flat, deep)
    )
    items: list[Item] = [
        Figure(
            "The parallel shadow is a plain cube. The perspective one shows every edge.",
            [drawing("Parallel", flat), drawing("Perspective", deep)],
            2,
        ),
        *_parallel_claims(flat),
        *_perspective_claims(deep),
        compared(
            "shadow",
            "Distances kept by each shadow",
            "Shadow",
            {"parallel": "0.217 0.830", "perspective": "0.250 0.654"},
            columns,
        ),
        holds(
            "parallel-wins",
            "The parallel shadow keeps distances better, by both measures.",
            better,
            "lower stress, higher correlation",
        ),
        holds(
            "perspective-spreads",
            "Perspective spreads its error over all pairs.",
            bent == 120,
            f"{bent} of 120 distances change",
        ),
        corrects(
            "parallel-damage",
            "The parallel shadow harms 8 pairs and leaves the rest intact.",
            "That is true of the edges. Among all pairs, each of the 64 that differ in w gets shorter; 8 of "
            "them vanish.",
            shortened == 64,
            shortened,
            printed="8",
        ),
    ]
    text = (
        "The parallel shadow drops w. The perspective one looks from w = 3, and so magnifies by 3 / (3 - w). "
        "Stress is the relative error of all distances at the best overall scale (0 is perfect). "
        "The Spearman correlation asks only whether their order survives (1 is perfect)."
    )
    return Section("Two shadows in three dimensions", text, items)


def _parallel_claims(shadow: Array) -> list[Item]:
    lengths = geometry.edge_lengths(shadow, EDGES)
    return [
        matches("parallel-kept", "Parallel: edges that keep length 2", "24", np.isclose(lengths, 2).sum()),
        matches("parallel-lost", "Parallel: edges that vanish", "8", np.isclose(lengths, 0).sum()),
        matches(
            "parallel-pairs",
            "Parallel: pairs of vertices that coincide",
            "8",
            len(geometry.coincident_pairs(shadow)),
        ),
        equals(
            "parallel-cube",
            "Parallel: what remains is a cube.",
            np.unique(shadow, axis=0),
            geometry.hypercube(3),
        ),
        equals(
            "parallel-angles",
            "Parallel: the remaining edges meet at right angles.",
            geometry.edge_angles(shadow, EDGES),
            90,
        ),
    ]


def _perspective_claims(shadow: Array) -> list[Item]:
    lengths, angles = geometry.edge_lengths(shadow, EDGES), geometry.edge_angles(shadow, EDGES)
    # The sum of an edge's two w is 2 in the outer cube, -2 in the inner one and 0 between them.
    kinds = [lengths[VERTICES[EDGES, 3].sum(axis=1) == side] for side in (2, -2, 0)]
    means = np.array([kind.mean() for kind in kinds])
    printed = {"outer cube": "3.0 150%", "inner cube": "1.5 75%", "between the cubes": "1.299 65%"}
    overlaps = len(geometry.coincident_pairs(shadow))
    return [
        holds("perspective-apart", "Perspective: no two vertices coincide.", overlaps == 0, overlaps),
        equals(
            "perspective-classes",
            "Perspective: the edges have just three lengths.",
            [np.ptp(kind) for kind in kinds],
            0,
        ),
        matches("perspective-between", "Perspective: edges between the cubes", "8", len(kinds[2])),
        matches(
            "perspective-ratio",
            "Perspective: longest edge over shortest",
            "2.31",
            lengths.max() / lengths.min(),
        ),
        matches("perspective-least-angle", "Perspective: smallest angle, in degrees", "54.7", angles.min()),
        matches("perspective-greatest-angle", "Perspective: largest angle", "125.3", angles.max()),
        matches(
            "perspective-angle-error",
            "Perspective: mean departure from 90°",
            "17.6",
            np.abs(angles - 90).mean(),
        ),
        compared(
            "edge",
            "Edges in perspective",
            "Edges",
            printed,
            {"Length": means, "Share of true length": means / 2},
        ),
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
    lines = [
        curve(cameras, stresses, "perspective"),
        curve([2, 200], [parallel] * 2, "parallel", dashed=True),
    ]
    items: list[Item] = [
        holds(
            "camera-crossing",
            "Perspective has less stress than the parallel shadow whenever the camera is beyond this w.",
            (stresses < parallel) == (cameras > crossing),
            crossing,
        ),
        holds(
            "camera-best",
            "Stress falls until the camera reaches this w, and then rises.",
            [
                (np.diff(stresses[cameras < best.x]) < 0).all(),
                (np.diff(stresses[cameras > best.x]) > 0).all(),
            ],
            round(best.x, 2),
        ),
        holds(
            "camera-least-stress", "No camera gives less stress than this.", best.fun <= stresses, best.fun
        ),
        Figure(
            "Perspective loses only when the camera is near.",
            [Panel("", lines, "camera's w", "stress", log_x=True)],
            1,
        ),
    ]
    return Section(
        "Moving the camera",
        "The article keeps the camera at w = 3. Here it moves from 2 to 200.",
        items,
        beyond=True,
    )
