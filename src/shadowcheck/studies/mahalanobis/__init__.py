"""How the Mahalanobis distance grows with the dimension, and what that does to an anomaly threshold."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import plotly.express as px
from numpy.typing import NDArray
from scipy import stats

from shadowcheck.claims import (
    EXACT,
    Article,
    Figure,
    Options,
    Section,
    Table,
    across_seeds,
    below,
    corrects,
    equals,
)
from shadowcheck.linear import mahalanobis
from shadowcheck.studies.claims import Printed
from shadowcheck.studies.figures import MAP, TEMPLATE
from shadowcheck.studies.mahalanobis.sampling import (
    ROWS,
    SEED,
    Draw,
    covariance_behind,
    draw_all,
    whole_sample,
)
from shadowcheck.studies.mahalanobis.thresholds import calibrated_threshold, fixed_threshold
from shadowcheck.studies.workers import in_workers

ARTICLE = Article(
    title="The Mahalanobis distance and the curse of dimensionality",
    original="マハラノビス距離と次元の呪いについて",
    summary="The Mahalanobis distance measures how far a point is from the data's mean, in units of the "
    "data's own spread. The article finds that on uniform data it grows with the dimension, and asks what "
    "that means for detecting anomalies.",
    lesson="An ordinary point lies about √d from the mean in d dimensions, so a threshold that suits a few "
    "features flags everything when there are many.",
    unchecked={
        "Unsupervised anomaly detection worked on the author's own images.": "Those data are not published.",
    },
)

PRINTED = Printed("mahalanobis")
DIMS = 2 ** np.arange(1, 11)


def sections(options: Options) -> Iterator[Section]:
    (draws,) = in_workers(draw_all, [DIMS])
    distances = np.array([draw.distances for draw in draws])
    euclidean = np.array([draw.euclidean for draw in draws])
    yield _distances(draws, euclidean, distances)
    yield _covariances()
    yield _explanations(draws, euclidean, distances)
    yield fixed_threshold(DIMS, distances)
    yield calibrated_threshold(fits=2000 if options.thorough else 300)


def _distances(draws: list[Draw], euclidean: NDArray, distances: NDArray) -> Section:
    ours = np.column_stack([euclidean[:, 0], distances[:, 0]])
    curves = pd.DataFrame({"Euclidean": ours[:, 0], "Mahalanobis": ours[:, 1], "√d": np.sqrt(DIMS)}, DIMS)
    labels = {"index": "dimension d", "value": "distance", "variable": ""}
    plot = px.line(curves, line_dash="variable", markers=True, labels=labels, template=TEMPLATE)
    plot.update_xaxes(type="log", tickvals=DIMS).update_yaxes(type="log", tickvals=2.0 ** np.arange(-1, 6))
    contrast = distances.std(axis=1) / distances.mean(axis=1)
    stream = np.random.RandomState(SEED)
    direct = [mahalanobis(*whole_sample(stream, dim)).distances for dim in DIMS[:4]]
    return Section(
        "Distance against dimension",
        "For each dimension d, 100,000 points are drawn uniformly from the unit cube, and one more point is "
        "the query. Its distance is measured from their mean. We follow the article's random stream (seed "
        "42), and also keep the 999 queries that its loop draws just before the last. The largest sample "
        "would take 800 MB, so linear.mahalanobis is given 2d rows with the same mean and covariance.",
        [
            PRINTED.compared("distance", "The query's distance from the mean", ours, tolerance=EXACT),
            Figure("Both distances grow as the square root of the dimension.", [plot]),
            equals(
                "identity",
                "With identity covariance, the Mahalanobis distance is the Euclidean one.",
                euclidean,
                [draw.norms for draw in draws],
            ),
            equals(
                "stand-in",
                "Up to d = 16, those 2d rows give every query the distance that the whole sample gives it.",
                distances[:4],
                direct,
            ),
            across_seeds(
                "grows",
                "The Mahalanobis distance grows at every doubling of the dimension.",
                np.diff(distances, axis=0).T > 0,
                note="The others are other queries. Chance matters only in the lowest dimensions.",
            ),
            below(
                "curse",
                "It suffers the curse of dimensionality: at every doubling, distances become more alike.",
                contrast[1:] / contrast[:-1],
                1,
                note=f"Their deviation over their mean falls from {contrast[0]:.3f} to {contrast[-1]:.3f}. "
                "The greatest ratio of one to the last is shown.",
            ),
        ],
    )


def _covariances() -> Section:
    matrices = {dim: covariance_behind(whole_sample(np.random.RandomState(SEED), dim)[0]) for dim in (2, 8)}
    tables = [
        PRINTED.compared(f"covariance-{dim}", f"The covariance matrix for d = {dim}", matrix)
        for dim, matrix in matrices.items()
    ]
    plots = [
        px.imshow(matrix, title=f"d = {dim}", template=TEMPLATE).update_layout(MAP)
        for dim, matrix in matrices.items()
    ]
    return Section(
        "The covariance matrices",
        "The article prints two of them, each from a run of that dimension alone with seed 42. So its matrix "
        "for d = 8 is not the one behind its distances. Ours are recovered from the distances that "
        "linear.mahalanobis gives for the whole sample. Each pair of features is listed once.",
        [
            Figure("Each matrix is close to the identity divided by 12.", plots, 2),
            *tables,
            below(
                "small-variances",
                "Every variance in them is under 1.",
                np.concatenate([matrix.diagonal() for matrix in matrices.values()]),
                1,
            ),
            below(
                "small-covariances",
                "Every other entry is near 0.",
                [np.abs(np.triu(matrix, 1)).max() for matrix in matrices.values()],
                4 / 12 / np.sqrt(ROWS),
                reason="four standard errors",
            ),
        ],
    )


def _explanations(draws: list[Draw], euclidean: NDArray, distances: NDArray) -> Section:
    variances = np.concatenate([draw.variances for draw in draws])
    squares = distances**2 / DIMS[:, None]
    # A fresh query meets an estimated covariance, which adds a factor of n / (n - d) to first order.
    excess = squares.mean(axis=1) - ROWS / (ROWS - DIMS)
    table = np.column_stack([squares.mean(axis=1), (distances / euclidean).mean(axis=1)]).tolist()
    points = np.random.default_rng(0).random((1000, 8))
    mixed = points + points.sum(axis=1, keepdims=True)
    plain, correlated, flattened = (
        mahalanobis(X).distances for X in (points, mixed, np.tile(points[:, :4], 2))
    )
    return Section(
        "Why it grows",
        "A sample's own mean squared Mahalanobis distance is its rank times (n - 1) / n, whatever its "
        "distribution. The size of the variances only sets the ratio to the Euclidean distance, here the "
        "square root of 12. The checks on correlation use 1,000 uniform points in 8 dimensions.",
        [
            Table(
                "Means over 1,000 queries",
                ["d", "Squared distance over d", "Mahalanobis over Euclidean"],
                [[str(dim), *row] for dim, row in zip(DIMS, table, strict=True)],
            ),
            corrects(
                "variances-shrink",
                "The distance grows because the variances get smaller.",
                "The variances are 1/12 in every dimension. The distance grows because each direction adds "
                "1 to its mean square.",
                [
                    np.abs(variances - 1 / 12) < 6 / np.sqrt(180 * ROWS),
                    np.abs(excess) < 4 * stats.sem(squares, axis=1),
                ],
                f"{len(variances):,} variances, all from {variances.min():.4f} to {variances.max():.4f}",
                rule="each variance within six standard errors of 1/12, and each mean square within four of "
                "d",
            ),
            corrects(
                "correlation-shrinks",
                "Correlated features might give a smaller distance.",
                "No invertible mixing of the features changes the distance; only a lower rank reduces it.",
                [np.abs(correlated - plain) < EXACT, flattened < plain],
                f"mean square {np.mean(plain**2):.3f} as drawn, {np.mean(correlated**2):.3f} "
                f"at correlation {np.corrcoef(mixed.T)[0, 1]:.2f}, {np.mean(flattened**2):.3f} at rank 4",
                rule=f"every distance the same ±{EXACT:g} when mixed, and smaller at rank 4",
            ),
        ],
    )
