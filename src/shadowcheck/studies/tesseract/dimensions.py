"""From the cube to the nine-dimensional hypercube."""

from collections.abc import Callable
from itertools import product

import numpy as np
from scipy.stats import binom

from shadowcheck import geometry
from shadowcheck.measures import measure
from shadowcheck.studies.claims import equals, holds, matches
from shadowcheck.studies.figures import Figure, Panel, curve
from shadowcheck.studies.fitting import mds, solved_pca, tsne
from shadowcheck.studies.study import Item, Section, compared, spread
from shadowcheck.validation import Array

PRINTED = {
    3: "8 0.244 0.721 0.207",
    4: "16 0.300 0.581 0.216",
    5: "32 0.332 0.543 0.214",
    6: "64 0.350 0.506 0.206",
    7: "128 0.363 0.474 0.196",
    8: "256 0.371 0.447 0.186",
    9: "512 0.378 0.422 0.176",
}
DIMENSIONS = list(PRINTED)
CUBES = [geometry.hypercube(dimension) for dimension in DIMENSIONS]


def growing_cubes() -> Section:
    """MDS and the spread of distances, dimension by dimension."""
    runs = np.reshape(spread(_mds_scores, product(CUBES, range(5))), (len(CUBES), 5, 2))
    stress, spearman = runs[:, 0].T.tolist()
    cv, steps = [geometry.distance_cv(cube) for cube in CUBES], np.diff(stress)
    columns: dict[str, list[float]] = {
        "Vertices": [len(cube) for cube in CUBES],
        "MDS stress": stress,
        "MDS Spearman": spearman,
        "Distance CV": cv,
    }
    draws = {"MDS stress": runs[..., 0], "MDS Spearman": runs[..., 1]}
    limit = _binomial_cv(10_000) * 2 * np.sqrt(10_000)
    panels = [Panel(title, [curve(DIMENSIONS, columns[title])], "dimension") for title in list(columns)[1:]]
    items: list[Item] = [
        compared("cube", "Hypercubes in two dimensions", "Dimension", PRINTED, columns, draws=draws),
        Figure("The loss grows with each dimension, ever more slowly.", panels),
        holds(
            "stress-rises", "Stress rises with every dimension.", steps > 0, f"{np.sum(steps > 0)} of 6 steps"
        ),
        holds(
            "steps-shrink",
            "Each rise is smaller than the one before.",
            np.diff(steps) < 0,
            ", ".join(f"{step:.3f}" for step in steps),
        ),
        matches("first-step", "The rise from 3 to 4 dimensions", "0.056", steps[0]),
        matches("last-step", "The rise from 8 to 9 dimensions", "0.006", steps[-1]),
        holds(
            "cv-falls",
            "From the tesseract on, the CV falls.",
            np.diff(cv[1:]) < 0,
            f"highest at d = {DIMENSIONS[np.argmax(cv)]}",
        ),
        equals(
            "cv-binomial",
            "Distances are 2√k with k binomial, which gives the CV.",
            cv,
            [_binomial_cv(d) for d in DIMENSIONS],
        ),
        # The next term of the expansion is of order 1/d.
        equals(
            "cv-limit",
            "The CV shrinks as 1/√d: 2√d times the CV is near 1 at d = 10,000.",
            limit,
            1,
            tolerance=1e-3,
        ),
    ]
    text = (
        "The article does not give its MDS settings. Ours is the best of 4 random starts of up to 500 steps, "
        "repeated at 4 more seeds because each finds its own local optimum. The CV is the standard deviation "
        "of all distances over their mean: the lower it is, the more alike they are."
    )
    return Section("Higher dimensions", text, items)


def _mds_scores(cube: Array, seed: int) -> list[float]:
    scores = measure(cube, mds(cube, 4, seed), ["stress", "spearman"])
    return [scores["stress"], scores["spearman"]]


def _binomial_cv(dimension: int) -> float:
    k = np.arange(1, dimension + 1)
    shares = binom.pmf(k, dimension, 0.5)
    return float(np.sqrt(np.average(k, weights=shares) / np.average(np.sqrt(k), weights=shares) ** 2 - 1))


def zigzag(repeats: int) -> Section:
    """The bumps in PCA's curve are the luck of the axes."""
    runs = np.array(spread(_turned_correlations, zip(range(3 * repeats))))
    rises, mean = np.diff(runs) > 0, runs.mean(axis=0)
    upright = [
        curve(DIMENSIONS, _correlations(solved_pca, CUBES), "PCA"),
        curve(DIMENSIONS, _correlations(lambda cube: tsne(cube, 5), CUBES), "t-SNE"),
    ]
    turned = [
        curve(DIMENSIONS, mean, "mean of all"),
        *(curve(DIMENSIONS, run, dashed=True) for run in runs[:5]),
    ]
    panels = [
        Panel(title, lines, "dimension", "Spearman correlation")
        for title, lines in [("Upright cubes", upright), ("PCA of turned cubes", turned)]
    ]
    claim = holds(
        "zigzag",
        "PCA's correlation zigzags with the dimension, by the luck of the tied axes.",
        rises.any() & ~rises.all(axis=0),
        f"a zigzag in {rises.any(axis=1).sum()} of {len(runs)} poses",
        note="At no step does it rise in every pose.",
    )
    text = (
        "Turning a hypercube changes none of its distances, only which axes PCA happens on, so the article's "
        "dip at d = 4 is one draw among many. t-SNE (here at perplexity 5) starts from those same axes."
    )
    return Section(
        "The zigzag",
        text,
        [claim.varying("reproduced"), Figure("The bumps move with the pose (five are dashed).", panels, 2)],
    )


def _correlations(fit: Callable[[Array], Array], cubes: list[Array]) -> list[float]:
    return [measure(cube, fit(cube), ["spearman"])["spearman"] for cube in cubes]


def _turned_correlations(seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    return _correlations(
        solved_pca, [cube @ geometry.random_rotation(cube.shape[1], rng=rng) for cube in CUBES]
    )
