"""From the cube to the nine-dimensional hypercube."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import binom

from shadowcheck import geometry
from shadowcheck.claims import Claim, Figure, Section, above, below, equals
from shadowcheck.studies.figures import chart, curves, line
from shadowcheck.studies.fitting import mds, solved_pca, tsne
from shadowcheck.studies.tesseract.shadows import PRINTED, scores
from shadowcheck.studies.workers import in_workers

CAPTION = "Hypercubes in two dimensions"
DIMENSIONS = range(3, 10)
CUBES = {dimension: geometry.hypercube(dimension) for dimension in DIMENSIONS}
MDS_COLUMNS = ["MDS stress", "MDS Spearman"]
FAR = 10_000


def growing_cubes() -> Section:
    """MDS and the spread of distances, dimension by dimension."""
    ours = pd.DataFrame(in_workers(_mds_scores, product(DIMENSIONS, [0])), list(DIMENSIONS), MDS_COLUMNS)
    ours["Vertices"] = [len(cube) for cube in CUBES.values()]
    ours["Distance CV"] = cv = [geometry.distance_cv(cube) for cube in CUBES.values()]
    # Other seeds can bear only on a row whose digits ours miss.
    rows = PRINTED.compared("cube", CAPTION, ours).rows
    missed = [int(str(row[0])) for row in rows if any(isinstance(c, Claim) and c.failed for c in row[2:4])]
    repeats = np.reshape(in_workers(_mds_scores, product(missed, range(1, 6))), (len(missed), 5, 2))
    draws = [pd.DataFrame(draw, missed, MDS_COLUMNS) for draw in repeats.swapaxes(0, 1)]
    steps = np.diff(ours["MDS stress"])
    plots = [
        chart(name, curves(DIMENSIONS, {"": ours[name]}), "dimension")
        for name in [*MDS_COLUMNS, "Distance CV"]
    ]
    return Section(
        "Higher dimensions",
        "The article does not give its MDS settings. Ours is the best of 4 random starts of up to 500 steps. "
        "Each seed finds its own local optimum, so a row whose digits we miss is repeated at 5 more. The CV "
        "is the standard deviation of all distances over their mean: the lower it is, the more alike they "
        "are.",
        [
            PRINTED.compared("cube", CAPTION, ours, draws=draws),
            Figure("The loss grows with each dimension, ever more slowly.", plots),
            above("stress-rises", "Stress rises with every dimension (the least rise is shown).", steps, 0),
            below(
                "steps-shrink",
                "Each rise is smaller than the one before (the least change).",
                np.diff(steps),
                0,
            ),
            PRINTED.matches("first-step", "The rise from 3 to 4 dimensions", steps[0]),
            PRINTED.matches("last-step", "The rise from 8 to 9 dimensions", steps[-1]),
            below("cv-falls", "From the tesseract on, the CV falls (the least change).", np.diff(cv[1:]), 0),
            equals(
                "cv-binomial",
                "Distances are 2√k with k binomial, which gives the CV.",
                cv,
                [_binomial_cv(d) for d in DIMENSIONS],
            ),
            equals(
                "cv-limit",
                f"The CV shrinks as 1/√d: 2√d times the binomial's CV is near 1 at d = {FAR:,}.",
                _binomial_cv(FAR) * 2 * np.sqrt(FAR),
                1,
                tolerance=1 / FAR,
                note="The next term of the expansion is 9 / (16 d).",
            ),
        ],
    )


def _mds_scores(dimension: int, seed: int) -> list[float]:
    return scores(mds(CUBES[dimension], 4, seed), ["stress", "spearman"], CUBES[dimension])


def _binomial_cv(dimension: int) -> float:
    k = np.arange(1, dimension + 1)
    shares = binom.pmf(k, dimension, 0.5)
    return float(np.sqrt(np.average(k, weights=shares) / np.average(np.sqrt(k), weights=shares) ** 2 - 1))


def zigzag(repeats: int) -> Section:
    """The bumps in PCA's curve are the luck of the axes."""
    runs = np.array(in_workers(_random_correlations, zip(range(3 * repeats))))
    upright = np.transpose(in_workers(_upright_correlations, zip(DIMENSIONS)))
    mean = runs.mean(axis=0)
    faint = [line(np.column_stack([DIMENSIONS, run]), color="#999", width=1) for run in runs[:5]]
    traces = {
        "The solver's plane": curves(DIMENSIONS, {"PCA": upright[0], "t-SNE": upright[1]}),
        "Random planes": [*curves(DIMENSIONS, {f"mean of {len(runs)}": mean}), *faint],
    }
    plots = [chart(title, lines, "dimension", "Spearman correlation") for title, lines in traces.items()]
    return Section(
        "The zigzag",
        "Every plane is a correct answer for PCA of a hypercube, so the article's dip at d = 4 is one draw "
        f"among many. We draw {len(runs)} planes for each dimension. t-SNE (here at perplexity 5) starts "
        "from PCA's axes.",
        [
            below(
                "zigzag-mean",
                "The zigzag is no trend: on average the correlation falls at every step (the least change).",
                np.diff(mean),
                0,
            ),
            above(
                "zigzag-luck",
                "The luck of the axes is enough to make it: the range at d = 4 is wider than the step to d "
                "= 5.",
                np.ptp(runs[:, 1]),
                abs(mean[1] - mean[2]),
                reason="the mean's step",
            ),
            Figure("The bumps move with the plane (five draws are grey).", plots, 2),
        ],
    )


def _upright_correlations(dimension: int) -> list[float]:
    cube = CUBES[dimension]
    return [scores(picture, ["spearman"], cube)[0] for picture in (solved_pca(cube), tsne(cube, 5))]


def _random_correlations(seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    return [
        scores(geometry.random_projection(cube, rng=rng), ["spearman"], cube)[0] for cube in CUBES.values()
    ]
