"""From the cube to the nine-dimensional hypercube."""

import numpy as np
import pandas as pd
import plotly.express as px
from scipy.stats import binom

from shadowcheck import geometry
from shadowcheck.claims import Figure, Section, above, below, equals
from shadowcheck.studies.figures import TEMPLATE
from shadowcheck.studies.tesseract.reducers import mds, solved_pca, tsne
from shadowcheck.studies.tesseract.shadows import PRINTED, scores
from shadowcheck.studies.workers import in_workers

CAPTION = "Hypercubes in two dimensions"
DIMENSIONS = range(3, 10)
CUBES = {dimension: geometry.hypercube(dimension) for dimension in DIMENSIONS}
MDS_COLUMNS = ["MDS stress", "MDS Spearman"]
FAR = 10_000
FAINT = {"color": "#999", "width": 1}


def growing_cubes() -> Section:
    """MDS and the spread of distances, dimension by dimension."""
    ours = _mds_table(list(DIMENSIONS), 0)
    ours["Vertices"] = [len(cube) for cube in CUBES.values()]
    ours["Distance CV"] = cv = [geometry.distance_cv(cube) for cube in CUBES.values()]
    # Other seeds can bear only on a row whose digits ours miss.
    failed = np.reshape([cell.failed for cell in PRINTED.compared("cube", CAPTION, ours).claims], ours.shape)
    missed = ours.index[failed.any(axis=1)].tolist()
    draws = [_mds_table(missed, seed) for seed in range(1, 6)]
    steps = np.diff(ours["MDS stress"])
    plots = [
        px.line(ours, y=column, markers=True, labels={"index": "dimension"}, template=TEMPLATE)
        for column in [*MDS_COLUMNS, "Distance CV"]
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


def _mds_table(dimensions: list[int], seed: int) -> pd.DataFrame:
    return pd.DataFrame(in_workers(_mds_scores, dimensions, [seed]), dimensions, MDS_COLUMNS)


def _mds_scores(dimension: int, seed: int) -> list[float]:
    return scores(mds(CUBES[dimension], 4, seed), ["stress", "spearman"], CUBES[dimension])


def _binomial_cv(dimension: int) -> float:
    k = np.arange(1, dimension + 1)
    shares = binom.pmf(k, dimension, 0.5)
    return float(np.sqrt(np.average(k, weights=shares) / np.average(np.sqrt(k), weights=shares) ** 2 - 1))


def zigzag(repeats: int) -> Section:
    """The bumps in PCA's curve are the luck of the axes."""
    runs = np.array(in_workers(_random_correlations, range(3 * repeats)))
    upright = pd.DataFrame(in_workers(_upright_correlations, DIMENSIONS), DIMENSIONS, ["PCA", "t-SNE"])
    mean = runs.mean(axis=0)
    curves = {"The solver's plane": upright, "Random planes": pd.Series(mean, DIMENSIONS, name="mean")}
    labels = {"index": "dimension", "value": "Spearman correlation", "variable": ""}
    plots = [
        px.line(curve, markers=True, labels=labels, title=title, template=TEMPLATE)
        for title, curve in curves.items()
    ]
    for run in runs[:5]:
        plots[1].add_scatter(x=list(DIMENSIONS), y=run, mode="lines", line=FAINT, showlegend=False)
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
    return [scores(shadow, ["spearman"], cube)[0] for shadow in (solved_pca(cube), tsne(cube, "pca"))]


def _random_correlations(seed: int) -> list[float]:
    rng = np.random.default_rng(seed)
    return [
        scores(geometry.random_projection(cube, rng=rng), ["spearman"], cube)[0] for cube in CUBES.values()
    ]
