"""scikit-learn's reducers with their settings spelt out, since its defaults move between releases."""

from sklearn.decomposition import PCA
from sklearn.manifold import MDS, TSNE

from shadowcheck.validation import Array


def solved_pca(points: Array, solver: str = "full") -> Array:
    """The two axes that a solver picks, even where the data does not determine them."""
    return PCA(2, svd_solver=solver, random_state=0).fit_transform(points)


def mds(points: Array, starts: int, seed: int = 0) -> Array:
    """Metric MDS in two dimensions, the best of several random starts."""
    stopping = {"max_iter": 500, "eps": 1e-6, "normalized_stress": False}
    return MDS(2, n_init=starts, init="random", random_state=seed, **stopping).fit_transform(points)


def tsne(points: Array, perplexity: float, *, init: str = "pca", seed: int = 0) -> Array:
    """A two-dimensional Barnes-Hut t-SNE map."""
    schedule = {"learning_rate": "auto", "early_exaggeration": 12, "max_iter": 1000}
    reducer = TSNE(
        2, perplexity=perplexity, init=init, method="barnes_hut", angle=0.5, random_state=seed, **schedule
    )
    return reducer.fit_transform(points)
