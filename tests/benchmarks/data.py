"""The benchmarks' input."""

import numpy as np


def clusters(n, columns=50):
    """Twenty Gaussian clusters, their two-dimensional PCA and their labels."""
    rng = np.random.default_rng(0)
    labels = rng.integers(20, size=n)
    X = rng.normal(size=(n, columns))
    for label, centre in enumerate(rng.uniform(-10, 10, (20, columns))):
        X[labels == label] += centre
    X -= X.mean(axis=0)
    return X, X @ np.linalg.eigh(X.T @ X)[1][:, -2:], labels
