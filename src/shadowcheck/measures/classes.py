"""Measures of how the map treats labelled classes."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from shadowcheck.measures.definition import Statistic, View, define
from shadowcheck.measures.neighbors import intrusion_score
from shadowcheck.measures.sources import Coordinates, chunks
from shadowcheck.validation import Array


@define(needs_labels=True)
def neighborhood_hit(view: View) -> Array:
    """The share of a point's neighbours in the map that have its label."""
    row, column, ranks = view.y.near
    return view.sum_by_row(row, ranks.weight(view.k) * _same_class(view, row, column)) / view.k


@define(needs_labels=True, small_k=True)
def class_trustworthiness(view: View) -> Array:
    """Trustworthiness, counting only intruders of another class."""
    neighbors = view.y_neighbors
    return intrusion_score(view, neighbors, ~_same_class(view, neighbors.row, neighbors.column))


@define(needs_labels=True, small_k=True)
def class_continuity(view: View) -> Array:
    """Continuity, counting only lost neighbours of the same class."""
    neighbors = view.x_neighbors
    return intrusion_score(view, neighbors, _same_class(view, neighbors.row, neighbors.column))


@define(needs_labels=True, limits=(-1, 1))
def silhouette(view: View) -> Array:
    """How much nearer a point is to its own class in the map than to the next."""
    sizes, own = np.bincount(view.labels), (view.y.itself[0], view.labels[view.y.rows])
    distances = np.sqrt(view.y.squared)
    distances[view.y.itself] = 0
    sums = np.array([np.bincount(view.labels, line) for line in distances])
    within = sums[own] / np.maximum(sizes[own[1]] - 1, 1)
    sums[own] = np.inf
    between = (sums / sizes).min(axis=1)
    decided = (sizes[own[1]] > 1) & (np.abs(between - within) > view.y.space.width)
    return np.divide(between - within, np.maximum(within, between), np.zeros(len(within)), where=decided)


class NearestCentroid(Statistic):
    """Whether each row is nearest to its own class's centroid. Centroids that tie share the credit."""

    reads = "nothing"

    def summarise(self, total: Any) -> Array:
        source, labels, n = self.y.source, self.setup.labels, self.y.n
        assert isinstance(source, Coordinates)
        members = sparse.csc_array((1 / np.bincount(labels)[labels], labels, np.arange(n + 1)))
        parts, origin = chunks(n, max(members.shape[0], len(source.scale))), source.dense(slice(0, 1))
        centroids = sum(members[:, part] @ (source.dense(part) - origin) for part in parts)
        credits = []
        for part in parts:
            distances = cdist(centroids, source.dense(part) - origin)
            best = distances <= distances.min(axis=0) + self.y.width
            credits.append(best[labels[part], np.arange(best.shape[1])] / best.sum(axis=0))
        return np.concatenate(credits)

    def pointwise(self, summary: Array) -> Array:
        return summary[self.setup.rows]


@define(NearestCentroid, needs_labels=True)
def distance_consistency(credits: Array) -> float:
    """The share of points that are nearest to their own class's centroid in the map."""
    return credits.mean()


def _same_class(view: View, row: Array, column: Array) -> Array:
    return view.labels[view.x.rows[row]] == view.labels[column]
