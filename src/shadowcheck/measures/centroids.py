"""Measures of the class means. They are cheap for dense Euclidean points, and never sampled."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from shadowcheck.measures.deferred import lazy
from shadowcheck.measures.definition import Setup, Statistic, define
from shadowcheck.measures.euclidean import Dense
from shadowcheck.measures.order_sorted import Agreement, Ranking
from shadowcheck.measures.parallel import block_rows
from shadowcheck.measures.spaces import Space
from shadowcheck.measures.storage import as_floats, chunks
from shadowcheck.measures.ties import rank_all
from shadowcheck.validation import Array


class Centroids:
    """The class means of one space.

    Without coordinates, the squared distance to a mean is the mean squared distance to the members, less
    half of theirs to each other. With them, that is the same number.
    """

    def __init__(self, space: Space, setup: Setup) -> None:
        assert setup.labels is not None
        self.space, self.labels, self.sizes = space, setup.labels, np.bincount(setup.labels)
        self.averaging = sparse.csc_array((1 / self.sizes[self.labels], self.labels, np.arange(space.n + 1)))

    @lazy
    def _means(self) -> Array:
        """About the first row of each class, so that a far offset costs no digits."""
        assert isinstance(self.space.source, Dense)
        points = self.space.source.points
        firsts = as_floats(points[np.unique(self.labels, return_index=True)[1]])
        parts = chunks(len(points), points.shape[1] // 16)
        return firsts + sum(
            self.averaging[:, part] @ (points[part] - firsts[self.labels[part]]) for part in parts
        )

    @lazy
    def _to_members(self) -> tuple[Array, Array]:
        """Mean squared distances from each row to each class, and between classes."""
        blocks = np.array_split(np.arange(self.space.n), -(-self.space.n // block_rows(self.space)))
        by_row = np.hstack(
            [self.averaging @ self.space.source.squared(rows, slice(0, None)).T for rows in blocks]
        )
        return by_row.T, self.averaging @ by_row.T

    def _to_means(self) -> Iterator[tuple[Array, Array]]:
        """The labels of some rows, and their distances to every mean."""
        for part in chunks(self.space.n, len(self.sizes)):
            if isinstance(self.space.source, Dense):
                yield self.labels[part], cdist(self.space.source.points[part], self._means)
            else:
                by_row, by_class = self._to_members
                yield self.labels[part], np.sqrt(np.maximum(by_row[part] - by_class.diagonal() / 2, 0))

    @lazy
    def distances(self) -> Array:
        """Between the means."""
        if isinstance(self.space.source, Dense):
            return cdist(self._means, self._means)
        across = self._to_members[1]
        return np.sqrt(np.maximum(across + across.T - across.diagonal() - across.diagonal()[:, None], 0) / 2)

    @lazy
    def nearest_is_own(self) -> Array:
        """For each row. Means that tie for nearest share the credit."""
        credits = []
        for labels, distances in self._to_means():
            least = distances.min(axis=1, keepdims=True)
            best = distances <= least + self.space.tie_tolerance(least)
            credits.append(best[np.arange(len(labels)), labels] / best.sum(axis=1))
        return np.concatenate(credits)

    @lazy
    def separations(self) -> Array:
        """For each two classes, the share of their rows nearer their own mean. A tie counts half."""
        wins = np.zeros((len(self.sizes),) * 2)
        for labels, distances in self._to_means():
            own = distances[np.arange(len(labels)), labels, None]
            margins = np.where(np.abs(distances - own) > self.space.tie_tolerance(own), distances - own, 0)
            np.add.at(wins, labels, (np.sign(margins) + 1) / 2)
        return ((wins + wins.T) / (self.sizes + self.sizes[:, None]))[np.triu_indices(len(wins), 1)]

    def neighbor_weights(self, k: int) -> Array:
        """How much each mean belongs to the k nearest of each other."""
        distances = self.distances + np.diag(np.full(len(self.sizes), np.inf))
        weights = np.empty_like(distances)
        for line, row in zip(distances, weights, strict=True):
            order = np.argsort(line)
            row[order] = rank_all(line[order], self.space.tie_tolerance(line[order])).weight(k)
        return weights


class ClassMeans(Statistic):
    """Its own summary, with the centroids of both spaces."""

    reads = "nothing"

    def summarise(self, total: Any) -> "ClassMeans":
        self.in_data, self.in_map = self.setup.once(Centroids), Centroids(self.y, self.setup)
        return self


class NearestCentroid(Statistic):
    reads = "nothing"

    def summarise(self, total: Any) -> Array:
        return Centroids(self.y, self.setup).nearest_is_own

    def pointwise(self, summary: Array) -> Array:
        return summary[self.setup.rows]


@define(NearestCentroid, needs_labels=True)
def distance_consistency(credits: Array) -> float:
    """The share of points that are nearest to their own class's centroid in the map."""
    return credits.mean()


@define(ClassMeans, needs_labels=True)
def class_recall(means: ClassMeans) -> float:
    """The share of each class's nearest classes that the map keeps."""
    k = min(means.setup.k, (len(means.in_map.sizes) - 1) // 2)
    if k == 0:
        return np.nan
    shared = np.minimum(means.in_data.neighbor_weights(k), means.in_map.neighbor_weights(k))
    return shared.sum(axis=1).mean() / k


@define(ClassMeans, needs_labels=True, limits=(-1, 1))
def centroid_spearman(means: ClassMeans) -> float:
    """The rank correlation of the distances between class means."""
    pairs = np.triu_indices(len(means.in_map.sizes), 1)
    both = means.in_data, means.in_map
    rankings = (Ranking(each.distances[pairs], each.space.tie_tolerance) for each in both)
    return Agreement(*rankings).rank_correlation


@define(ClassMeans, needs_labels=True)
def label_trustworthiness(means: ClassMeans) -> float:
    """Classes that are apart in the data are apart in the map."""
    return 1 - np.maximum(means.in_data.separations - means.in_map.separations, 0).mean()


@define(ClassMeans, needs_labels=True)
def label_continuity(means: ClassMeans) -> float:
    """Classes that are apart in the map are apart in the data."""
    return 1 - np.maximum(means.in_map.separations - means.in_data.separations, 0).mean()
