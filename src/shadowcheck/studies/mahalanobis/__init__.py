"""How the Mahalanobis distance grows with the dimension, and what that does to an anomaly threshold."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations_with_replacement

import numpy as np
from scipy import linalg, stats

from shadowcheck.linear import mahalanobis, span
from shadowcheck.studies.claims import EXACT, Claim, Value, across_seeds, corrects, equals, holds, matches
from shadowcheck.studies.figures import Figure, Image, Panel, curve
from shadowcheck.studies.mahalanobis.printed import PRINTED_COVARIANCES, PRINTED_DISTANCES
from shadowcheck.studies.mahalanobis.thresholds import calibrated_threshold, fixed_threshold
from shadowcheck.studies.study import Article, Options, Section, Table
from shadowcheck.validation import Array

ARTICLE = Article(
    title="The Mahalanobis distance and the curse of dimensionality",
    original="マハラノビス距離と次元の呪いについて",
    summary="The Mahalanobis distance measures how far a point is from the data's mean, in units of the "
    "data's own spread. The article finds that on uniform data it grows with the dimension, and asks what "
    "that means for detecting anomalies.",
    unchecked={
        "Unsupervised anomaly detection worked on the author's own images.": "Those data are not published.",
    },
)

SEED, ROWS, PIECE, QUERIES = 42, 100_000, 2_000, 1_000
DIMS = np.array(list(PRINTED_DISTANCES))


@dataclass(frozen=True)
class Draw:
    """One dimension's covariance, and the distances of its last queries. The article's query comes first."""

    covariance: Array
    euclidean: Array
    distances: Array


def sections(options: Options) -> Iterator[Section]:
    stream = np.random.RandomState(SEED)
    draws = {dim: _draw(stream, dim) for dim in PRINTED_DISTANCES}
    distances = np.array([draw.distances for draw in draws.values()])
    euclidean = np.array([draw.euclidean for draw in draws.values()])
    yield _distances(euclidean, distances)
    yield _covariances(draws)
    yield _explanations(draws, euclidean, distances)
    yield fixed_threshold(DIMS, distances)
    yield calibrated_threshold(fits=2000 if options.thorough else 300)


def _draw(stream: np.random.RandomState, dim: int) -> Draw:
    """The article's loop draws a row of data and a query in turn. Only running sums are kept of it."""
    total, products = np.zeros(dim), np.zeros((dim, dim))
    for _ in range(ROWS // PIECE):
        piece = stream.random_sample((PIECE, 2, dim))
        rows = piece[:, 0] - 0.5  # near the mean, so that the sums below do not cancel
        total += rows.sum(axis=0)
        products += rows.T @ rows
    covariance = (products - np.outer(total, total) / ROWS) / (ROWS - 1)
    offsets = piece[::-1, 1][:QUERIES] - 0.5 - total / ROWS
    whitened = linalg.solve_triangular(np.linalg.cholesky(covariance), offsets.T, lower=True)
    return Draw(covariance, np.linalg.norm(offsets, axis=1), np.linalg.norm(whitened, axis=0))


def _distances(euclidean: Array, distances: Array) -> Section:
    kinds = {"Euclidean": euclidean[:, 0], "Mahalanobis": distances[:, 0]}
    rows: list[list[Claim | Value]] = [[str(dim)] for dim in PRINTED_DISTANCES]
    for column, (kind, values) in enumerate(kinds.items()):
        for row, (dim, printed), value in zip(rows, PRINTED_DISTANCES.items(), values, strict=True):
            statement = f"The query's {kind} distance in {dim} dimensions."
            row.append(matches(f"{kind.lower()}-{dim}", statement, printed[column], value, tolerance=EXACT))
    lines = [curve(DIMS, values, kind) for kind, values in kinds.items()]
    lines.append(curve(DIMS, np.sqrt(DIMS), "square root of d", dashed=True))
    contrast = distances.std(axis=1) / distances.mean(axis=1)
    return Section(
        "Distance against dimension",
        "For each dimension d, 100,000 points are drawn uniformly from the unit cube, and one more point is "
        "the query. Its distance is measured from their mean. We follow the article's random stream (seed "
        "42), and also keep the 999 queries that its loop draws just before the last.",
        [
            Table("The query's distance from the mean", ["d", *kinds], rows),
            Figure(
                "Both distances grow as the square root of the dimension.",
                [Panel("", lines, "dimension d", "distance", log_x=True, log_y=True)],
                columns=1,
            ),
            across_seeds(
                "grows",
                "The Mahalanobis distance grows at every doubling of the dimension.",
                (np.diff(distances, axis=0) > 0).all(axis=0),
                note="The others are other queries. Chance matters only in the lowest dimensions.",
            ),
            holds(
                "curse",
                "It suffers the curse of dimensionality: at every doubling, distances become more alike.",
                np.diff(contrast) < 0,
                f"deviation over mean falls from {contrast[0]:.3f} to {contrast[-1]:.3f}",
            ),
        ],
    )


def _covariances(draws: dict[int, Draw]) -> Section:
    matrices = {dim: _draw(np.random.RandomState(SEED), dim).covariance for dim in PRINTED_COVARIANCES}
    tables = []
    for dim, printed in PRINTED_COVARIANCES.items():
        rows: list[list[Claim | Value]] = []
        for (i, j), figure in zip(combinations_with_replacement(range(dim), 2), printed.split(), strict=True):
            statement = f"The covariance of columns {i + 1} and {j + 1} in {dim} dimensions."
            claim = matches(f"covariance-{dim}-{i + 1}-{j + 1}", statement, figure, matrices[dim][i, j])
            rows.append([str(i + 1), str(j + 1), claim])
        tables.append(Table(f"The covariance matrix for d = {dim}", ["Row", "Column", "Covariance"], rows))
    largest = max(np.abs(np.triu(draw.covariance, 1)).max() for draw in draws.values())
    variance = max(draw.covariance.diagonal().max() for draw in draws.values())
    panels = [Panel(f"d = {dim}", [Image(matrix, heat=True)]) for dim, matrix in matrices.items()]
    return Section(
        "The covariance matrices",
        "The article prints two of them, each from a run of that dimension alone with seed 42. So its matrix "
        "for d = 8 is not the one behind its distances. Each pair of columns is listed once.",
        [
            Figure("Each matrix is close to the identity divided by 12.", panels, columns=2),
            *tables,
            holds(
                "small-variances", "Every variance is under 1 (the largest is shown).", variance < 1, variance
            ),
            holds(
                "small-covariances",
                "Every other entry is near 0 (within six standard errors; the largest is shown).",
                largest < 6 / 12 / np.sqrt(ROWS),
                largest,
            ),
        ],
    )


def _explanations(draws: dict[int, Draw], euclidean: Array, distances: Array) -> Section:
    variances = np.concatenate([draw.covariance.diagonal() for draw in draws.values()])
    squares = distances**2 / DIMS[:, None]
    # A fresh query meets an estimated covariance, which adds a factor of n / (n - d) to first order.
    excess = squares.mean(axis=1) - ROWS / (ROWS - DIMS)
    table = np.column_stack([squares.mean(axis=1), (distances / euclidean).mean(axis=1)]).round(3).tolist()
    points = np.random.default_rng(0).random((1000, 8))
    plain, white = mahalanobis(points).distances, span(points).whitened
    mixed = points + points.sum(axis=1, keepdims=True)
    correlated = mahalanobis(mixed).distances
    flattened = mahalanobis(np.tile(points[:, :4], 2)).distances
    return Section(
        "Why it grows",
        "A sample's own mean squared Mahalanobis distance is its rank times (n - 1) / n, whatever its "
        "distribution. The size of the variances only sets the ratio to the Euclidean distance, here the "
        "square root of 12. The checks on correlation use 1,000 uniform points in 8 dimensions.",
        [
            Table(
                "Means over 1,000 queries",
                ["d", "Squared distance over d", "Mahalanobis over Euclidean"],
                [[str(dim), *row] for dim, row in zip(draws, table, strict=True)],
            ),
            equals(
                "identity",
                "With identity covariance, the Mahalanobis distance is the Euclidean one.",
                mahalanobis(white).distances,
                np.linalg.norm(white, axis=1),
            ),
            corrects(
                "variances-shrink",
                "The distance grows because the variances get smaller.",
                "The variances are 1/12 in every dimension. The distance grows because each direction adds "
                "1 to its mean square.",
                [
                    *(np.abs(variances - 1 / 12) < 6 / np.sqrt(180 * ROWS)),  # six standard errors
                    *(np.abs(excess) < 4 * stats.sem(squares, axis=1)),
                ],
                f"{len(variances):,} variances, all from {variances.min():.4f} to {variances.max():.4f}",
            ),
            corrects(
                "correlation-shrinks",
                "Correlated features might give a smaller distance.",
                "No invertible mixing of the features changes the distance; only a lower rank reduces it.",
                [np.abs(correlated - plain).max() < EXACT, np.all(flattened < plain)],
                f"mean square {np.mean(plain**2):.3f} as drawn, {np.mean(correlated**2):.3f} "
                f"at correlation {np.corrcoef(mixed.T)[0, 1]:.2f}, {np.mean(flattened**2):.3f} at rank 4",
            ),
        ],
    )
