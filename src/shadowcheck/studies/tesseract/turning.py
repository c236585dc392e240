"""How the shadow of a turning tesseract stretches."""

from collections.abc import Iterable
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import plotly.express as px
from numpy.typing import NDArray

from shadowcheck import geometry
from shadowcheck.claims import EXACT, Figure, Film, Item, Section, at_least, at_most, equals
from shadowcheck.studies.figures import TEMPLATE
from shadowcheck.studies.tesseract.shadows import ALONG, EDGES, PRINTED, VERTICES, wireframe

DEGREES = np.arange(361)
ANGLES = np.radians(DEGREES)
STILL, STRETCHING = geometry.PLANES[:3], geometry.PLANES[3:]


def shadow_lengths(rotations: Iterable[NDArray]) -> NDArray:
    """Edge lengths in the parallel shadow, by rotation, axis of the edge, and edge."""
    shadows = (geometry.parallel_projection(VERTICES @ rotation.T) for rotation in rotations)
    return np.reshape([geometry.edge_lengths(shadow, EDGES) for shadow in shadows], (-1, 4, 8))


def six_planes() -> Section:
    """A full turn in each coordinate plane."""
    lengths = {
        plane: shadow_lengths(geometry.plane_rotation(plane, angle) for angle in ANGLES)
        for plane in geometry.PLANES
    }
    totals = [turn.sum(axis=(1, 2)) for turn in lengths.values()]
    changes = [np.ptp(turn, axis=0).max() for turn in lengths.values()]
    table = np.column_stack([changes, np.min(totals, axis=1), np.max(totals, axis=1)])
    wx = lengths["wx"]
    labels = {"index": "angle in degrees", "value": "edge length", "variable": "along"}
    plots = [
        px.line(
            pd.DataFrame(lengths[plane][:, :, 0], DEGREES, list(ALONG)),
            line_dash="variable",
            labels=labels,
            title=f"Turning in {plane}",
            render_mode="svg",
            template=TEMPLATE,
        )
        for plane in ("xy", "wx")
    ]
    items: list[Item] = [
        _film(),
        PRINTED.compared("turn", "Edge lengths over a full turn", table),
        PRINTED.matches("planes", "The number of coordinate planes to turn in", len(geometry.PLANES)),
        equals(
            "rigid",
            "Turning without w changes no edge of the shadow.",
            [lengths[plane] for plane in STILL],
            lengths["xy"][0],
        ),
        equals(
            "cosine",
            "Turning in wx by θ, edges along x have length 2|cos θ|.",
            wx[:, 0].T,
            2 * np.abs(np.cos(ANGLES)),
        ),
        equals("sine", "Those along w have length 2|sin θ|.", wx[:, 3].T, 2 * np.abs(np.sin(ANGLES))),
        PRINTED.matches("root-two", "Edges of length √2 at 45°", np.isclose(wx[45], np.sqrt(2)).sum()),
        equals("greatest-total", "The greatest total is 32 + 16√2.", np.max(totals), 32 + 16 * np.sqrt(2)),
        equals(
            "swap",
            "In perspective, half a turn in wx swaps the inner and outer cubes.",
            _reach(np.pi),
            _reach(0)[::-1],
        ),
        Figure("Only a turn that involves w stretches the parallel shadow.", plots, 2),
    ]
    text = (
        "In four dimensions, with axes x, y, z and w, a body turns in a plane rather than about an axis. "
        "Lengths are those of the parallel shadow, which drops w, at every whole degree."
    )
    return Section("The turning tesseract", text, items)


def _reach(angle: float) -> NDArray:
    """How far from the centre the cubes w = -1 and w = 1 appear, after a turn in wx."""
    shadow = geometry.perspective_projection(VERTICES @ geometry.plane_rotation("wx", angle).T)
    return np.linalg.norm(shadow, axis=1).reshape(8, 2).T


def _film() -> Film:
    def frame(rotation: NDArray) -> list[dict[str, Any]]:
        turned = VERTICES @ rotation.T
        return [
            wireframe("Perspective", geometry.perspective_projection(turned), reach=2.7),
            wireframe("Parallel", geometry.parallel_projection(turned)),
        ]

    angles = ANGLES[:-1:5]
    reels = {
        plane: [frame(geometry.plane_rotation(plane, angle)) for angle in angles]
        for plane in STRETCHING + STILL
    }
    reels["wx and yz"] = [frame(geometry.double_rotation(angle, angle)) for angle in angles]
    caption = (
        "Two shadows of a cube in four dimensions. All its edges are equal and meet at right angles, and it "
        "never changes shape as it turns: every stretch that you see is the projection's."
    )
    return Film(caption, [f"{degree}°" for degree in DEGREES[:-1:5]], reels, "Plane", place="opening")


def _poses() -> list[NDArray]:
    rng = np.random.default_rng(0)
    return [geometry.random_rotation(4, rng=rng) for _ in range(500)]


def double_rotations() -> Section:
    """The case that the article leaves open."""
    first, second = np.transpose(list(product(ANGLES[::15], repeat=2)))
    double = shadow_lengths(map(geometry.double_rotation, first, second))
    expected = 2 * np.abs([np.cos(first), np.ones_like(first), np.ones_like(first), np.sin(first)])
    lengths = shadow_lengths(_poses())
    totals = lengths.sum(axis=(1, 2))
    corner_first = np.linalg.svd(np.ones((1, 4))).Vh[::-1]
    items: list[Item] = [
        equals(
            "double-lengths",
            "Turning by a in wx and b in yz gives lengths 2|cos a|, 2, 2 and 2|sin a|, whatever b is.",
            double.T,
            expected,
        ),
        equals(
            "sum-of-squares", "In any pose the squared lengths sum to 96.", (lengths**2).sum(axis=(1, 2)), 96
        ),
        at_least("total-least", "In any pose the total length is at least 48.", totals, 48 - EXACT),
        at_most("total-most", "It is at most 32√3.", totals, 32 * np.sqrt(3) + EXACT),
        equals(
            "corner-first",
            "The upper bound is reached by looking along a diagonal.",
            shadow_lengths([corner_first]).sum(),
            32 * np.sqrt(3),
        ),
    ]
    text = (
        "A general rotation turns two planes at once. The statements about any pose are tried on 500 random "
        "ones."
    )
    return Section("Double rotations", text, items, beyond=True)


def reading_the_shadow() -> Section:
    """The article's closing idea, carried out."""
    poses = _poses()
    recovered = [geometry.hidden_axis(lengths[:, 0]) for lengths in shadow_lengths(poses)]
    statement = "The shadow's edge lengths alone give the hidden axis, up to signs, in 500 random poses."
    # An entry near zero is a square root of rounding error, so the squares are compared.
    claim = equals("hidden-axis", statement, np.square(recovered), [pose[3] ** 2 for pose in poses])
    text = (
        "If the shadow drops the direction u, an edge along axis i appears with length 2√(1 - u_i²). That "
        "can be solved for u."
    )
    return Section("Recovering the hidden axis", text, [claim], beyond=True)
