"""Correct reducers, written as a user would and without shadowcheck.linear."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import pdist, squareform


class MyPCA:
    def __init__(self, n_components=2):
        self.n_components = n_components

    def centre(self, X):
        return X.mean(axis=0)

    def choose(self, vectors):
        return vectors[:, ::-1][:, : self.n_components]

    def fit(self, X):
        self.mean = self.centre(X)
        self.axes = self.choose(np.linalg.eigh((X - self.mean).T @ (X - self.mean))[1])
        return self

    def transform(self, X):
        return (X - self.mean) @ self.axes

    def fit_transform(self, X):
        return self.fit(X).transform(X)


def pca(X, n_components=2):
    left, values, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return (left * values)[:, :n_components]


def scaling(distances, n_components=2):
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    return (vectors * np.sqrt(values.clip(min=0)))[:, ::-1][:, :n_components]


def mds(X):
    return scaling(squareform(pdist(X)))


def isomap(X, n_neighbors=6):
    distances = squareform(pdist(X))
    near = distances.argsort(axis=1).argsort(axis=1) <= n_neighbors
    return scaling(shortest_path(np.ma.masked_array(distances, ~near), method="D", directed=False))


def lda(X, y, n_components=2):
    X = pca(X.astype(float), np.count_nonzero(np.ptp(X, axis=0)))
    means = np.array([X[y == label].mean(axis=0) for label in np.unique(y)])[y]
    return X @ eigh(means.T @ means, (X - means).T @ (X - means))[1][:, ::-1][:, :n_components]


def cca(X, Y, n_components=2):
    first, second = (np.linalg.qr(view - view.mean(axis=0))[0] for view in (X[:, np.ptp(X, axis=0) > 0], Y))
    left, _, right = np.linalg.svd(first.T @ second)
    return first @ left[:, :n_components], second @ right[:n_components].T


def random_plane(X, rng):
    return X @ rng.normal(size=(X.shape[1], 2))
