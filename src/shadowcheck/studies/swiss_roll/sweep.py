"""The hole grows in 19 steps."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from shadowcheck.geometry import Roll, swiss_roll
from shadowcheck.linear import procrustes
from shadowcheck.measures import as_space, nearest
from shadowcheck.studies.claims import across_seeds, holds, matches
from shadowcheck.studies.figures import Figure, Film, Panel, curve
from shadowcheck.studies.study import Item, Section, spread
from shadowcheck.studies.swiss_roll.maps import STEADY, drawing
from shadowcheck.studies.swiss_roll.trials import embed, score
from shadowcheck.validation import Array

RADII = np.arange(19) / 2
METHODS = ("Isomap", "LLE")


def growing_hole(seeds: Sequence[int]) -> Section:
    """Isomap's and LLE's scores at every radius and seed, and the maps at the article's seed."""
    steps = spread(_step, product(seeds, RADII))
    scores = np.reshape(
        [[score(picture, roll.angle) for picture in maps] for roll, maps in steps],
        (len(seeds), len(RADII), 2),
    )
    frames = [
        [drawing("True sheet", roll, roll.sheet)]
        + [
            drawing(f"{method}: {value:.3f}", roll, picture)
            for method, picture, value in zip(METHODS, maps, values, strict=True)
        ]
        for (roll, maps), values in zip(steps, scores[0], strict=False)
    ]
    # How far each LLE map is from the true sheet's shape.
    errors = [procrustes(maps[1], roll.sheet).disparity for roll, maps in steps[: len(RADII)]]
    dropped, jumps = scores[..., 0].ravel() < STEADY, np.array([_jumps(roll) for roll, _ in steps])
    panels = [
        Panel(
            method,
            [
                curve(RADII, run, dashed=True) if seed else curve(RADII, run, "article's seed")
                for seed, run in enumerate(scores[:5, :, place])
            ],
            "radius",
            "score",
        )
        for place, method in enumerate(METHODS)
    ]
    items: list[Item] = [
        Film("Move the slider to grow the hole.", [f"radius {radius:g}" for radius in RADII], {"": frames}),
        matches("sweep-least", "The lowest score in the sweep", "0.986", scores[0].min()),
        matches("sweep-greatest", "The highest score in the sweep", "0.995", scores[0].max()),
        across_seeds(
            "sweep-steady",
            "At all 19 radii both scores stay between 0.986 and 0.995.",
            ((scores >= STEADY) & (scores <= 0.9955)).all(axis=(1, 2)),
            note=f"The lowest score at any seed is {scores.min():.2f}. Isomap drops in {dropped.sum()} of "
            f"{dropped.size} samples, and {(dropped & jumps).sum()} of those have such an edge; "
            f"so do {(jumps & ~dropped).sum()} of the rest.",
        ),
        holds(
            "sweep-shapes",
            "LLE's shape keeps changing: its misfit to the true sheet varies ten times more than its score.",
            np.ptp(errors) > 10 * np.ptp(scores[0, :, 1]),
            f"{min(errors):.2f} to {max(errors):.2f}",
        ),
        Figure("The same sweep at four other seeds (dashed).", panels, 2),
    ]
    text = (
        "The radius runs from 0 to 9, with 1,200 points. In so thin a sample a neighbour can lie on the "
        "next layer of the roll, and one such edge is a short cut that spoils the map."
    )
    return Section("A growing hole", text, items)


def _jumps(roll: Roll) -> bool:
    """Whether some point has one of its 10 neighbours over half a turn away."""
    neighbours, _ = nearest(as_space(roll.points), 10)
    return bool(np.abs(roll.angle[neighbours] - roll.angle[:, None]).max() > np.pi)


def _step(seed: int, radius: float) -> tuple[Roll, list[Array]]:
    roll = swiss_roll(seed=seed).punched(radius, 1200, rng=seed)
    maps = [embed(method, roll.points, seed) for method in METHODS]
    # An axis's sign is arbitrary. Matching it to the sheet keeps the film from flipping.
    return roll, [picture * np.sign((picture * (roll.sheet - roll.centre)).sum(axis=0)) for picture in maps]
