"""Measures of how the map treats labelled classes."""

import numpy as np

from shadowcheck.measures.definition import View, define
from shadowcheck.measures.neighbors import intrusion_score
from shadowcheck.validation import Array

TIED_VOTES = 1e-9  # sums of shares that differ by less are equal but for rounding


@define(reads="map neighbors", needs_labels=True)
def knn_accuracy(view: View) -> Array:
    """The share of points whose neighbours in the map vote for their label."""
    row, column, ranks = view.y.near
    ballots, ballot = np.unique(row * view.n + view.labels[column], return_inverse=True)
    voter, label = np.divmod(ballots, view.n)
    votes, most = np.bincount(ballot, ranks.weight(view.k)), np.zeros(len(view.y.rows))
    np.maximum.at(most, voter, votes)
    wins = votes > most[voter] - TIED_VOTES  # labels that tie for most votes share the credit
    is_own = label == view.labels[view.y.rows[voter]]
    return view.sum_by_row(voter, wins & is_own) / view.sum_by_row(voter, wins)


@define(reads="map neighbors", needs_labels=True)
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
    differ = np.abs(between - within) > view.y.space.tie_tolerance(between, view.y.rows)
    decided = differ & (sizes[own[1]] > 1)
    return np.divide(between - within, np.maximum(within, between), np.zeros(len(within)), where=decided)


def _same_class(view: View, row: Array, column: Array) -> Array:
    return view.labels[view.x.rows[row]] == view.labels[column]
