"""Regressions to put into a good map. Each takes X, Y, the labels and a generator, and gives X and Y."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

SHARE = 0.02  # of the rows


def misaligned(X, Y, labels, rng):
    """Rows chosen at random take each other's places."""
    rows, Y = rng.choice(len(Y), round(SHARE * len(Y)), replace=False), Y.copy()
    Y[rows] = Y[np.roll(rows, 1)]
    return X, Y


def off_by_one(X, Y, labels, rng, share=0.05):
    """Each row of a block is drawn at the place of the next."""
    size, Y = round(share * len(Y)), Y.copy()
    rows = rng.integers(len(Y) - size) + np.arange(size)
    Y[rows] = Y[np.roll(rows, -1)]
    return X, Y


def short_off_by_one(X, Y, labels, rng):
    return off_by_one(X, Y, labels, rng, SHARE)


def identical_batch(X, Y, labels, rng):
    """An encoder gives one vector for a batch of 64, which the map draws as a small clump."""
    rows, X, Y = rng.integers(len(Y) - 64) + np.arange(64), X.copy(), Y.copy()
    X[rows] = X[rows[0]]
    Y[rows] = Y[rows[0]] + 0.01 * Y.std(axis=0) * rng.normal(size=(64, Y.shape[1]))
    return X, Y


def merged_groups(X, Y, labels, rng):
    """Of two groups that the map keeps apart, one is moved onto the other and given its width."""
    beside = labels[NearestNeighbors(n_neighbors=10).fit(Y).kneighbors()[1]]
    while True:
        moved, host = rng.choice(np.unique(labels), 2, replace=False)
        if (beside[labels == moved] == host).mean() < 0.02:
            break
    rows, Y = np.flatnonzero(labels == moved), Y.copy()
    hosts = Y[labels == host]
    Y[rows] = (Y[rows] - np.median(Y[rows], axis=0)) * (_width(hosts) / _width(Y[rows]))
    Y[rows] += np.median(hosts, axis=0)
    return X, Y


def _width(points):
    return np.median(np.linalg.norm(points - np.median(points, axis=0), axis=1))
