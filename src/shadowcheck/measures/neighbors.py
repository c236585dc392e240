"""Measures of each point's k-neighbourhood."""

import numpy as np

from shadowcheck.measures.definition import Neighbors, View, define
from shadowcheck.measures.ties import ranges
from shadowcheck.validation import Array


@define(small_k=True)
def trustworthiness(view: View) -> Array:
    """Neighbours in the map are near in the data."""
    return intrusion_score(view, view.y_neighbors)


@define(small_k=True)
def continuity(view: View) -> Array:
    """Neighbours in the data are near in the map."""
    return intrusion_score(view, view.x_neighbors)


@define()
def neighbor_recall(view: View) -> Array:
    """The share of each k-neighbourhood that the map keeps."""
    x, y = view.x.near, view.y.near
    x_keys, y_keys = (near.row * view.n + near.column for near in (x, y))
    _, in_x, in_y = np.intersect1d(x_keys, y_keys, assume_unique=True, return_indices=True)
    shared = np.minimum(x.ranks.weight(view.k)[in_x], y.ranks.weight(view.k)[in_y])
    return view.sum_by_row(x.row[in_x], shared) / view.k


@define(limits=(-1, 1))
def lcmc(view: View) -> Array:
    """The share of each k-neighbourhood that the map keeps, less what chance would."""
    return neighbor_recall(view) - view.k / (view.n - 1)


@define()
def mrre_false(view: View) -> Array:
    """Neighbours in the map have the same ranks in the data."""
    return _rank_error_score(view, view.y_neighbors)


@define()
def mrre_missing(view: View) -> Array:
    """Neighbours in the data have the same ranks in the map."""
    return _rank_error_score(view, view.x_neighbors)


def intrusion_score(view: View, neighbors: Neighbors, counted: Array | bool = True) -> Array:
    """Venna and Kaski's score: what intrudes pays the mean excess over k of its ranks in the other space."""
    k, (row, _, own, other) = view.k, neighbors
    intruding = np.maximum(own.weight(k) - other.weight(k), 0)
    excess = (np.maximum(other.nearer, k) + 1 + other.nearer + other.tied) / 2 - k
    return 1 - view.sum_by_row(row, intruding * excess * counted) / (k * (2 * view.n - 3 * k - 1) / 2)


def _rank_error_score(view: View, neighbors: Neighbors) -> Array:
    """Tied ranks are matched by quantile, the matching under which neighbourhoods share min(w_X, w_Y)."""
    row, _, own, other = neighbors
    slots = np.minimum(own.tied, view.k - own.nearer)
    member, slot = np.repeat(np.arange(len(row)), slots), ranges(0, slots)
    rank = own.nearer[member] + slot + 1
    offset, stretch = other.nearer[member] - rank, (other.tied / own.tied)[member]
    errors = _area(offset + (slot + 1) * stretch) - _area(offset + slot * stretch)
    ranks = np.arange(1, view.k + 1)
    worst = (np.abs(view.n - 2 * ranks + 1) / ranks).sum()
    return 1 - view.sum_by_row(row[member], errors / other.tied[member] / rank) / worst


def _area(end: Array) -> Array:
    """The integral of |ceil(x)| from 0 to `end`."""
    step = np.ceil(end)
    return np.abs(step) * (end - (step - 1) / 2)
