"""How the shadow of a turning tesseract stretches."""

from collections.abc import Iterable
from itertools import combinations, product

import numpy as np

from shadowcheck import geometry
from shadowcheck.studies.claims import EXACT, equals, holds, matches
from shadowcheck.studies.figures import Figure, Film, Panel, curve
from shadowcheck.studies.study import Item, Section, compared
from shadowcheck.studies.tesseract.shadows import ALONG, EDGES, VERTICES, drawing
from shadowcheck.validation import Array

DEGREES = np.arange(361)
ANGLES = np.radians(DEGREES)
STILL, STRETCHING = geometry.PLANES[:3], geometry.PLANES[3:]


def shadow_lengths(rotations: Iterable[Array]) -> Array:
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
    printed = dict.fromkeys(STILL, "0.000 48.000 48.000") | dict.fromkeys(STRETCHING, "2.000 48.000 54.627")
    columns = {
        "Most that an edge changes": [np.ptp(turn, axis=0).max() for turn in lengths.values()],
        "Least total length": np.min(totals, axis=1),
        "Greatest total length": np.max(totals, axis=1),
    }
    wx = lengths["wx"]
    panels = [
        Panel(
            f"Turning in {plane}",
            [curve(DEGREES, lengths[plane][:, i, 0], f"along {axis}") for i, axis in enumerate(ALONG)],
            "angle in degrees",
            "edge length",
        )
        for plane in ("xy", "wx")
    ]
    items: list[Item] = [
        _film(),
        compared("turn", "Edge lengths over a full turn", "Plane", printed, columns),
        matches(
            "planes", "The number of coordinate planes to turn in", "6", len(list(combinations(ALONG, 2)))
        ),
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
        matches("root-two", "Edges of length √2 at 45°", "16", np.isclose(wx[45], np.sqrt(2)).sum()),
        equals("greatest-total", "The greatest total is 32 + 16√2.", np.max(totals), 32 + 16 * np.sqrt(2)),
        equals(
            "swap",
            "In perspective, half a turn in wx swaps the inner and outer cubes.",
            _reach(np.pi),
            _reach(0)[::-1],
        ),
        Figure("Only a turn that involves w stretches the parallel shadow.", panels, 2),
    ]
    text = (
        "In four dimensions, with axes x, y, z and w, a body turns in a plane rather than about an axis. "
        "Lengths are those of the parallel shadow, which drops w, at every whole degree."
    )
    return Section("The turning tesseract", text, items)


def _reach(angle: float) -> Array:
    """How far from the centre the cubes w = -1 and w = 1 appear, after a turn in wx."""
    shadow = geometry.perspective_projection(VERTICES @ geometry.plane_rotation("wx", angle).T)
    return np.linalg.norm(shadow, axis=1).reshape(8, 2).T


def _film() -> Film:
    def frame(rotation: Array) -> list[Panel]:
        turned = VERTICES @ rotation.T
        return [
            drawing("Perspective", geometry.perspective_projection(turned)),
            drawing("Parallel", geometry.parallel_projection(turned)),
        ]

    angles = ANGLES[:-1:5]
    reels = {
        plane: [frame(geometry.plane_rotation(plane, angle)) for angle in angles]
        for plane in STRETCHING + STILL
    }
    reels["wx and yz"] = [frame(geometry.double_rotation(angle, angle)) for angle in angles]
    caption = (
        "Press Play, choose a plane, and drag a picture to look from another side. The tesseract itself "
        "never changes shape."
    )
    return Film(caption, [f"{degree}°" for degree in DEGREES[:-1:5]], reels, "Plane")


def _poses() -> list[Array]:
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
        holds(
            "total-bounds",
            "In any pose the total length lies between 48 and 32√3.",
            (totals > 48 - EXACT) & (totals < 32 * np.sqrt(3) + EXACT),
            f"{totals.min():.2f} to {totals.max():.2f}",
        ).varying("reproduced"),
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
