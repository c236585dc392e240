"""Correct reducers, written as a user would and without shadowcheck.linear."""

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist, pdist, squareform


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


class FullPCA(MyPCA):
    """With every optional method, parameter and attribute that a law looks for."""

    def __init__(self, n_components=2, n_jobs=1):
        self.n_components, self.n_jobs = n_components, n_jobs

    def read(self, X):
        return np.asarray(X, dtype=float)

    def fit(self, X):
        X = self.read(X)
        super().fit(X)
        self.explained_variance_ = self.transform(X).var(axis=0, ddof=1)
        self.explained_variance_ratio_ = self.explained_variance_ / X.var(axis=0, ddof=1).sum()
        return self

    def partial_fit(self, X):
        self.batches = [*getattr(self, "batches", []), X]
        return self.fit(np.vstack(self.batches))

    def transform(self, X):
        return super().transform(self.read(X))

    def inverse_transform(self, Y):
        return Y @ self.axes.T + self.mean


class MyMDS:
    def __init__(self, metric="euclidean"):
        self.metric = metric

    def distances(self, X):
        return X if self.metric == "precomputed" else squareform(pdist(X, self.metric))

    def fit_transform(self, X):
        distances = self.distances(X)
        Y = scaling(distances)
        self.stress_ = ((distances - squareform(pdist(Y))) ** 2).sum() / 2
        return Y


class Interpolating:
    """A sound stand-in for a neighbour embedding: a new row goes to its nearest training row."""

    def fit_transform(self, X):
        self.rows, self.embedding_ = np.array(X, dtype=float), pca(np.asarray(X))
        return self.embedding_

    def transform(self, X):
        return self.embedding_[cdist(X, self.rows).argmin(axis=1)]


def pca(X, n_components=2):
    left, values, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return (left * values)[:, :n_components]


def scaling(distances, n_components=2):
    centring = np.eye(len(distances)) - 1 / len(distances)
    values, vectors = np.linalg.eigh(-centring @ distances**2 @ centring / 2)
    return (vectors * np.sqrt(values.clip(min=0)))[:, ::-1][:, :n_components]


def mds(X):
    return scaling(squareform(pdist(X)))


def paths(X, n_neighbors):
    distances = squareform(pdist(X))
    near = distances.argsort(axis=1).argsort(axis=1) <= n_neighbors
    return shortest_path(np.ma.masked_array(distances, ~near), method="D", directed=False)


def isomap(X, n_neighbors=6):
    lengths = paths(X, n_neighbors)
    if np.isinf(lengths).any():
        raise ValueError("The graph is in pieces. Raise n_neighbors.")
    return scaling(lengths)


def landmark_mds(X, landmarks=50, power=2, random_state=None):
    """Scale a sample of the rows, and place every row by its distances to those."""
    chosen = X[np.random.default_rng(random_state).permutation(len(X))[:landmarks]]
    frame = scaling(cdist(chosen, chosen))
    squares = cdist(X, chosen) ** power - (cdist(chosen, chosen) ** power).mean(axis=0)
    Y = -squares @ (frame / (frame**2).sum(axis=0)) / 2
    return pca(Y)


def randomised_pca(X, n_components=2, oversamples=2, iterations=4, random_state=None):
    centred = X - X.mean(axis=0)
    sketch = np.random.default_rng(random_state).normal(size=(X.shape[1], n_components + oversamples))
    basis = np.linalg.qr(centred @ sketch)[0]
    for _ in range(iterations):
        basis = np.linalg.qr(centred @ np.linalg.qr(centred.T @ basis)[0])[0]
    return centred @ np.linalg.svd(basis.T @ centred, full_matrices=False)[2][:n_components].T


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
