"""Closed-form references for linear reduction, accurate enough to judge other implementations.

Rows are points. Axes are columns, so `scores = (X - mean) @ axes`. Variances divide by n - 1.
"""

from shadowcheck.linear.alignment import Alignment, procrustes
from shadowcheck.linear.axes import Embedding, Projection
from shadowcheck.linear.paired import CCA, LDA, cca, lda
from shadowcheck.linear.principal import MDS, PCA, classical_mds, pca
from shadowcheck.linear.whitening import Mahalanobis, Span, mahalanobis, span

__all__ = [
    "CCA",
    "LDA",
    "MDS",
    "PCA",
    "Alignment",
    "Embedding",
    "Mahalanobis",
    "Projection",
    "Span",
    "cca",
    "classical_mds",
    "lda",
    "mahalanobis",
    "pca",
    "procrustes",
    "span",
]
