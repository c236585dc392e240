"""The article's random stream, whose loop draws a row of data and a query in turn."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from shadowcheck.linear import mahalanobis

SEED, ROWS, PIECE, QUERIES = 42, 100_000, 2_000, 1_000


@dataclass(frozen=True)
class Draw:
    """One dimension's variances, and the distances of its last queries. The article's query comes first.

    `euclidean` are Mahalanobis distances under identity covariance, and `norms` the plain ones.
    """

    variances: NDArray
    distances: NDArray
    euclidean: NDArray
    norms: NDArray


def draw_all(dims: Iterable[int]) -> list[Draw]:
    stream = np.random.RandomState(SEED)
    return [draw(stream, dim) for dim in dims]


def draw(stream: np.random.RandomState, dim: int) -> Draw:
    """Only running sums are kept of the sample."""
    total, products = np.zeros(dim), np.zeros((dim, dim))
    for _ in range(ROWS // PIECE):
        piece = stream.random_sample((PIECE, 2, dim))
        rows = piece[:, 0] - 0.5  # near the mean, so that the sums below do not cancel
        total += rows.sum(axis=0)
        products += rows.T @ rows
    mean, covariance = 0.5 + total / ROWS, (products - np.outer(total, total) / ROWS) / (ROWS - 1)
    queries = piece[::-1, 1][:QUERIES]
    distances, euclidean = (
        mahalanobis(_rows_with(mean, matrix), queries).distances for matrix in (covariance, np.eye(dim))
    )
    return Draw(covariance.diagonal().copy(), distances, euclidean, np.linalg.norm(queries - mean, axis=1))


def whole_sample(stream: np.random.RandomState, dim: int) -> tuple[NDArray, NDArray]:
    """The rows and the queries of `draw`, all at once."""
    sample = stream.random_sample((ROWS, 2, dim))
    return sample[:, 0], sample[::-1, 1][:QUERIES]


def covariance_behind(rows: NDArray) -> NDArray:
    """The covariance C that `mahalanobis` uses: 4 C^-1[i, j] = D(ei + ej)^2 - D(ei - ej)^2."""
    units, mean = np.eye(rows.shape[1]), rows.mean(axis=0)
    steps = np.array([units[:, None] + units, units[:, None] - units])
    distances = mahalanobis(rows, mean + steps.reshape(-1, len(units))).distances
    sums, gaps = distances.reshape(steps.shape[:-1]) ** 2
    return np.linalg.inv((sums - gaps) / 4)


def _rows_with(mean: NDArray, covariance: NDArray) -> NDArray:
    """2d rows with exactly this mean and covariance."""
    half = np.linalg.cholesky(covariance).T * np.sqrt(len(mean) - 0.5)
    return mean + np.vstack([half, -half])
