"""The statistics of groups and rows, from coordinates and every pair, with none of the product's code."""

from itertools import combinations, permutations

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform


def spreads(points, labels):
    return {group: np.median(pdist(points[labels == group])) for group in np.unique(labels)}


def centre_distances(points, labels):
    """Between centroids, less the bias that their own noise adds."""
    parts = {group: points[labels == group] for group in np.unique(labels)}
    noise = {group: part.var(axis=0, ddof=1).sum() / len(part) for group, part in parts.items()}
    squares = {
        (a, b): ((parts[a].mean(axis=0) - parts[b].mean(axis=0)) ** 2).sum() - noise[a] - noise[b]
        for a, b in permutations(parts, 2)
    }
    return {pair: np.sqrt(max(square, 0)) for pair, square in squares.items()}


def separations(points, labels):
    """Leave-one-out accuracy of a vote among 9 neighbours, on equally many rows of two groups."""
    result = {}
    for a, b in combinations(np.unique(labels), 2):
        first, second = points[labels == a], points[labels == b]
        size = min(len(first), len(second))
        both, is_first = np.vstack([first[:size], second[:size]]), np.arange(2 * size) < size
        votes = is_first[neighbours(both, 9)].mean(axis=1) > 0.5
        result[a, b] = result[b, a] = np.mean(votes == is_first)
    return result


def neighbours(points, k):
    distances = squareform(pdist(points))
    np.fill_diagonal(distances, np.inf)
    return np.argsort(distances, axis=1)[:, :k]


def passed_over(here, there, rows):
    """The share of all rows that lie, here, between each row's 10 neighbours and the 10 that it has there."""
    near, away = cdist(here[rows], here), cdist(there[rows], there)
    for distances in (near, away):
        distances[np.arange(len(rows)), rows] = np.inf
    own = np.median(np.sort(near, axis=1)[:, :10], axis=1, keepdims=True)
    theirs = np.median(np.take_along_axis(near, np.argsort(away, axis=1)[:, :10], 1), axis=1, keepdims=True)
    return ((near > own) & (near < theirs)).mean(axis=1)


def isolation(points):
    distances = np.sort(squareform(pdist(points)), axis=1)
    reach = np.median(distances[:, 1:16], axis=1)
    return reach / np.median(reach[neighbours(points, 15)], axis=1)
