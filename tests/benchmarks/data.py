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


def text_vectors(n, columns=768):
    """Like a sentence encoder's: float32, with topics, a slowly falling spectrum and a shared direction."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(100, columns))[rng.integers(100, size=n)] + rng.normal(size=(n, columns))
    X = X / np.sqrt(np.arange(10, columns + 10)) + 0.05
    return X.astype(np.float32), X[:, :2].astype(np.float32)


def log_counts(n, genes=2000):
    """Like single cells' counts: sparse, with a few genes seen in most cells and most in few."""
    from scipy import sparse  # not at the top, where the timings of a new process would get it free

    rng = np.random.default_rng(0)
    rates = rng.lognormal(-3, 1.5, genes) * rng.lognormal(0, 0.7, (20, genes))
    X = sparse.csr_array(np.log1p(rng.poisson(rates[rng.integers(20, size=n)])).astype(np.float32))
    return X, X @ rng.normal(size=(genes, 2))
