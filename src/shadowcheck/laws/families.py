"""A family says what a reducer promises, and so which laws apply to it."""

import sys
from typing import Any

from shadowcheck.errors import check_name

FAMILIES = (
    "any",  # promises nothing about geometry
    "distance",  # is deterministic and sees only ratios of Euclidean distances
    "kernel",  # sees distances through a bandwidth
    "graph",  # solves an eigenproblem on a nearest-neighbour graph
    "svd",  # keeps the most sum of squares, without centring
    "pca",  # keeps the most variance
    "lda",  # separates labelled classes
    "cca",  # correlates two views
    "mds",  # is classical scaling of Euclidean distances
    "smacof",  # descends to a local minimum of stress
    "isomap",  # is classical scaling of paths in a nearest-neighbour graph
    "neighbors",  # places neighbours together by stochastic or chaotic descent
)
DETERMINISTIC = frozenset(FAMILIES) - {"any", "smacof", "neighbors"}
DENSE = frozenset({"kernel", "graph", "mds", "smacof", "isomap"})  # usually hold an n by n matrix

# The family of a class and its subclasses, when it has these parameters. No tag says as much.
KNOWN_CLASSES: list[tuple[str, dict[str, str], str]] = [
    ("sklearn.decomposition.PCA", {}, "pca"),
    ("sklearn.decomposition.IncrementalPCA", {}, "pca"),
    ("sklearn.decomposition.TruncatedSVD", {}, "svd"),
    ("sklearn.decomposition.KernelPCA", {"kernel": "linear"}, "mds"),
    ("sklearn.decomposition.KernelPCA", {"kernel": "rbf"}, "kernel"),
    ("sklearn.discriminant_analysis.LinearDiscriminantAnalysis", {}, "lda"),
    ("sklearn.cross_decomposition.CCA", {}, "cca"),
    ("sklearn.manifold.ClassicalMDS", {}, "mds"),
    ("sklearn.manifold.MDS", {}, "smacof"),
    ("sklearn.manifold.Isomap", {}, "isomap"),
    ("sklearn.manifold.LocallyLinearEmbedding", {}, "graph"),
    ("sklearn.manifold.SpectralEmbedding", {"affinity": "nearest_neighbors"}, "graph"),
    ("sklearn.manifold.SpectralEmbedding", {"affinity": "rbf"}, "kernel"),
    ("sklearn.manifold.TSNE", {}, "neighbors"),
    ("openTSNE.TSNE", {}, "neighbors"),
    ("umap.UMAP", {}, "neighbors"),
]
# With any other value of one of these parameters, a class solves a different problem.
USUAL_VALUES = {
    "metric": ("euclidean", "minkowski", "l2", "precomputed", True),
    "p": (2,),
    "metric_mds": (True,),
    "radius": (None,),
    "shrinkage": (None,),
    "covariance_estimator": (None,),
    "priors": (None,),
}


def choose_family(reducer: Any, family: str | None) -> str:
    """The family asked for, else that of a known class, else "any"."""
    known = _known_family(reducer)
    if family is None:
        return known
    check_name("family", family, FAMILIES)
    # scikit-learn's MDS minimises stress, and never promised classical scaling.
    return known if (family, known) == ("mds", "smacof") else family


def _known_family(reducer: Any) -> str:
    for name, usual in USUAL_VALUES.items():
        value = getattr(reducer, name, usual[0])
        if not isinstance(value, str | int | float | None) or value not in usual:
            return "any"
    for path, parameters, family in KNOWN_CLASSES:
        module, _, class_name = path.rpartition(".")
        known = getattr(sys.modules.get(module), class_name, ())  # a class that is not loaded has no instance
        if isinstance(reducer, known) and all(
            getattr(reducer, name) == parameters[name] for name in parameters
        ):
            return family
    return "any"
