"""The hole grows in 19 steps."""

from itertools import pairwise

import numpy as np
import pandas as pd
import plotly.express as px
from sklearn.neighbors import NearestNeighbors

from shadowcheck.claims import Figure, Film, Section, above, across_seeds
from shadowcheck.geometry import Roll, swiss_roll
from shadowcheck.linear import procrustes
from shadowcheck.studies.figures import TEMPLATE
from shadowcheck.studies.swiss_roll.trials import GREATEST, LEAST, NEIGHBORS, PRINTED, STEADY, Trial, embed
from shadowcheck.studies.workers import in_workers

RADII = np.arange(19) / 2
METHODS = ["Isomap", "LLE"]


def growing_hole(seeds: range) -> Section:
    """Isomap's and LLE's maps at every radius, and whether their scores stay as steady at other seeds."""
    steps = in_workers(_step, [0], RADII)
    scores = np.array([[trial.score for trial in step] for step in steps])
    lapses = in_workers(_first_lapse, seeds[1:])
    found = [lapse for lapse in lapses if lapse]
    frames = []
    for isomap, lle in steps:
        truth = Trial(isomap.roll, isomap.roll.sheet).plot("True sheet")
        frames.append([truth, isomap.plot(f"Isomap: {isomap.score:.3f}"), lle.plot(f"LLE: {lle.score:.3f}")])
    isomap_change, lle_change = np.median([list(map(_change, *pair)) for pair in pairwise(steps)], axis=0)
    labels = {"index": "radius", "value": "score", "variable": ""}
    plot = px.line(pd.DataFrame(scores, RADII, METHODS), symbol="variable", labels=labels, template=TEMPLATE)
    radii, lapsed, short_cuts = np.reshape(found, (-1, 3)).T
    plot.add_scatter(x=radii, y=lapsed, mode="markers", name="a lapse at another seed")
    return Section(
        "A growing hole",
        "The radius runs from 0 to 9, with 1,200 points. In so thin a sample a neighbour can lie on the "
        "next layer of the roll, and one such edge is a short cut that spoils the map. At the other seeds, "
        "the sweep starts with such samples and stops at the first score out of range.",
        [
            Film(
                "Move the slider to grow the hole.", [f"radius {radius:g}" for radius in RADII], {"": frames}
            ),
            PRINTED.matches("sweep-least", "The lowest score in the sweep", scores.min()),
            PRINTED.matches("sweep-greatest", "The highest score in the sweep", scores.max()),
            across_seeds(
                "sweep-steady",
                "At all 19 radii both scores stay in that range.",
                [all(map(_is_steady, scores.flat)), *(not lapse for lapse in lapses)],
                rule=f"{LEAST.text} to {GREATEST.text}",
                note=f"In {short_cuts.sum():.0f} of the {len(found)} lapses, the sample has a short cut.",
            ),
            above(
                "sweep-shapes",
                "LLE's shape keeps changing from one radius to the next, more than Isomap's.",
                lle_change,
                isomap_change,
                reason="Isomap's",
                note="The change is the median Procrustes disparity of successive maps, on the points they "
                "share.",
            ),
            Figure("The scores at the article's seed.", [plot]),
        ],
    )


def _sample(seed: int, radius: float) -> Roll:
    return swiss_roll(seed=seed).punched(radius, 1200, rng=seed)


def _step(seed: int, radius: float) -> list[Trial]:
    roll = _sample(seed, radius)
    maps = [embed(method, roll, radius, seed) for method in METHODS]
    # An axis's sign is arbitrary. Matching it to the sheet keeps the film from flipping.
    return [Trial(roll, each * np.sign((each * (roll.sheet - roll.centre)).sum(axis=0))) for each in maps]


def _first_lapse(seed: int) -> tuple[float, float, bool] | None:
    """A radius with a score out of range, that score, and whether the sample has a short cut."""
    cut = {radius: _has_short_cut(_sample(seed, radius)) for radius in RADII}
    for radius in sorted(RADII, key=lambda radius: not cut[radius]):
        for trial in _step(seed, radius):
            if not _is_steady(trial.score):
                return radius, trial.score, cut[radius]
    return None


def _is_steady(score: float) -> bool:
    return STEADY[0] <= score <= STEADY[1]


def _has_short_cut(roll: Roll) -> bool:
    """Whether some point has one of its neighbours over half a turn away."""
    neighbours = NearestNeighbors(n_neighbors=NEIGHBORS).fit(roll.points).kneighbors(return_distance=False)
    return bool(np.abs(roll.angle[neighbours] - roll.angle[:, None]).max() > np.pi)


def _change(before: Trial, after: Trial) -> float:
    _, old, new = np.intersect1d(before.roll.angle, after.roll.angle, return_indices=True)
    return procrustes(before.embedding[old], after.embedding[new]).disparity
