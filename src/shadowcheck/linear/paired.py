"""Axes chosen to match something else about the rows: their classes (LDA) or a second view (CCA)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from shadowcheck.errors import InputError
from shadowcheck.linear.axes import Projection, count_axes, distinct_values, signs
from shadowcheck.linear.whitening import Span, span
from shadowcheck.validation import Array, as_classes, check_same_rows


@dataclass(frozen=True)
class LDA(Projection):
    """Scores have identity covariance within classes. `fisher_ratios` is the between-class over the
    within-class sum of squares along every axis, kept or not. `centroids` are the `classes`' mean scores."""

    fisher_ratios: Array
    classes: Array
    centroids: Array
    priors: Array

    @property
    def shares(self) -> Array:
        """Each axis's part of the sum of the Fisher ratios."""
        return self.fisher_ratios / (self.fisher_ratios.sum() or 1)

    def predict(self, X: Any) -> Array:
        """The most probable class, if classes are Gaussian with one shared covariance on the kept axes.

        Parameters
        ----------
        X
            A row for each point, with the fitted rows' columns. `lda` has an example.
        """
        bias = np.log(self.priors) - (self.centroids**2).sum(axis=1) / 2
        return self.classes[(self.transform(X) @ self.centroids.T + bias).argmax(axis=1)]


@dataclass(frozen=True)
class CCA:
    """Each view's projection, with unit-variance scores, and the correlation of every pair of axes."""

    x: Projection
    y: Projection
    correlations: Array

    @property
    def determined(self) -> Array:
        """For each pair of axes, whether the data fixes its scores up to a shared sign."""
        return self.x.determined

    def predict(self, X: Any) -> Array:
        """The second view from the first. With every axis kept, this is least-squares regression.

        Parameters
        ----------
        X
            New rows of the first view.

        Examples
        --------
        >>> from shadowcheck import linear
        >>> linear.cca([0, 1, 2], [1, 3, 5]).predict([10]).round(9)
        array([[21.]])
        """
        return self.y.reconstruct(self.x.transform(X) * self.correlations[: len(self.determined)])


def lda(X: Any, labels: Any, n_components: int | None = None) -> LDA:
    """Fisher's discriminant axes: the vectors v that maximise v'Bv / v'Wv in turn.

    B and W are the between-class and within-class scatter. The axes are orthogonal under W.

    Parameters
    ----------
    X
        A row for each point.
    labels
        Each row's class.
    n_components
        How many axes to keep. The default is all that there can be.

    References
    ----------
    Fisher (1936), The use of multiple measurements in taxonomic problems. Annals of Eugenics 7.
    Rao (1948), The utilization of multiple measurements in problems of biological classification. JRSS B 10.

    Examples
    --------
    >>> model = lda([[0], [2], [10], [12]], ["low", "low", "high", "high"])
    >>> model.fisher_ratios.round(3), model.predict([[3], [8]]).tolist()
    (array([25.]), ['low', 'high'])
    """
    data_span = _varying_span(X, "X")
    rows = len(data_span.whitened)
    _, codes = as_classes(labels, rows)
    _, firsts, sizes = np.unique(codes, return_index=True, return_counts=True)
    if len(sizes) < 2:
        raise InputError("labels must name at least 2 classes, but names 1. Use pca for unlabelled rows.")
    most = min(len(sizes) - 1, data_span.rank)
    count = count_axes(n_components, most, "at most X's rank, and fewer than the classes")
    means = np.array([data_span.whitened[codes == code].mean(axis=0) for code in range(len(sizes))])
    _, within, directions = linalg.svd(data_span.whitened - means[codes], full_matrices=False)
    noise = data_span.noise * np.sqrt(rows - 1) / max(within[-1], np.finfo(float).eps)
    if noise >= 1:
        raise InputError(
            "X has a direction with no spread within the classes, so its Fisher ratio is infinite. "
            f"Drop any column that encodes the class, or reduce X with pca to at most {rows - len(sizes)} "
            f"columns (its rank is {data_span.rank})."
        )
    sphering = directions.T / within
    _, between, turns = linalg.svd(np.sqrt(sizes)[:, None] * means @ sphering, full_matrices=False)
    weights = sphering @ turns[:count].T * np.sqrt(rows - len(sizes))
    weights *= signs(data_span.whitened @ weights)
    distinct = distinct_values(between[:most], noise * (1 + between[:most]), data_span.rank)[:count]
    return LDA(
        **vars(_project(data_span, weights, distinct)),
        fisher_ratios=between[:most] ** 2,
        classes=np.ravel(labels)[firsts],
        centroids=means @ weights,
        priors=sizes / rows,
    )


def cca(X: Any, Y: Any, n_components: int | None = None) -> CCA:
    """Canonical correlation analysis: the SVD of the cross-covariance of the two whitened views.

    The correlations are the cosines of the principal angles between the centred views' column spaces.

    Parameters
    ----------
    X, Y
        Two views of the same points, a row each.
    n_components
        How many axes to keep. The default is all that there can be.

    References
    ----------
    Hotelling (1936), Relations between two sets of variates. Biometrika 28.

    Examples
    --------
    >>> cca([[0, 1], [1, 0], [2, 2], [3, 0]], [1, 1, 4, 3]).correlations.round(3)  # Y is the sum
    array([1.])
    """
    first, second = _varying_span(X, "X"), _varying_span(Y, "Y")
    rows = len(first.whitened)
    check_same_rows(rows, len(second.whitened))
    count = count_axes(n_components, min(first.rank, second.rank), "the smaller of the two ranks")
    left, values, right = linalg.svd(first.whitened.T @ second.whitened / (rows - 1), full_matrices=False)
    distinct = distinct_values(values, first.noise + second.noise, max(first.rank, second.rank))[:count]
    flip = signs(first.whitened @ left[:, :count])
    return CCA(
        _project(first, left[:, :count] * flip, distinct),
        _project(second, right[:count].T * flip, distinct),
        values.clip(max=1),
    )


def _varying_span(values: Any, name: str) -> Span:
    data_span = span(values, name=name)
    if data_span.rank == 0:
        raise InputError(f"{name} must vary, but all its rows are equal up to rounding. Pass other columns.")
    return data_span


def _project(data_span: Span, weights: Array, distinct: Array) -> Projection:
    scores = data_span.whitened @ weights
    loadings = (scores / (scores**2).sum(axis=0)).T @ data_span.cloud.centred  # the scores are uncorrelated
    return Projection(scores, distinct, data_span.cloud.centre, data_span.axes @ weights, loadings)
