"""A family says what a reducer promises, and so which laws apply to it."""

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

_LIBRARIES = {"sklearn", "umap", "openTSNE"}
_CLASSES = {
    "PCA": "pca",
    "IncrementalPCA": "pca",
    "TruncatedSVD": "svd",
    "LinearDiscriminantAnalysis": "lda",
    "CCA": "cca",
    "ClassicalMDS": "mds",
    "MDS": "smacof",
    "Isomap": "isomap",
    "LocallyLinearEmbedding": "graph",
    "TSNE": "neighbors",
    "UMAP": "neighbors",
}
# Classes whose family depends on one parameter.
_CHOICES = {
    "KernelPCA": ("kernel", {"linear": "mds", "rbf": "kernel"}),
    "SpectralEmbedding": ("affinity", {"nearest_neighbors": "graph", "rbf": "kernel"}),
}
# With any other value of one of these parameters, a class solves a different problem.
_USUAL = {
    "metric": ("euclidean", "minkowski", "l2", "precomputed", True),
    "p": (2,),
    "metric_mds": (True,),
    "radius": (None,),
    "shrinkage": (None,),
    "covariance_estimator": (None,),
    "priors": (None,),
}


def choose_family(reducer: Any, family: str | None) -> str:
    """The family asked for, else that of a well-known class or its subclass, else "any"."""
    inferred = _infer(reducer)
    if family is None:
        return inferred
    check_name("family", family, FAMILIES)
    # scikit-learn's class named MDS minimises stress, and never promised classical scaling.
    return inferred if (family, inferred) == ("mds", "smacof") else family


def _infer(reducer: Any) -> str:
    for name, usual in _USUAL.items():
        value = getattr(reducer, name, usual[0])
        if not isinstance(value, str | int | float | None) or value not in usual:
            return "any"
    for known in type(reducer).__mro__:
        if known.__module__.partition(".")[0] not in _LIBRARIES:
            continue
        if known.__name__ in _CHOICES:
            parameter, families = _CHOICES[known.__name__]
            return families.get(getattr(reducer, parameter), "any")
        if known.__name__ in _CLASSES:
            return _CLASSES[known.__name__]
    return "any"
