"""What each family exists to achieve. The references come from `shadowcheck.linear`.

Where it can, a law compares the value of the optimum and not its axes, so tied eigenvalues are no fault.
"""

from numbers import Integral

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist, squareform

from shadowcheck import linear
from shadowcheck.laws import examples, recipes
from shadowcheck.laws.comparisons import (
    NEIGHBORS,
    column_space,
    distance_gap,
    geodesics,
    nudge,
    require_same_shape,
    require_width,
    trustworthiness,
)
from shadowcheck.laws.law import lacks, law
from shadowcheck.laws.subject import Subject
from shadowcheck.laws.violations import Undecided, may_refuse, require
from shadowcheck.validation import Array

DISTANCE_ERROR = "Largest error in a distance, over the largest distance"
# Relative stress starts below 1, so this bounds the mean gain of a descent that is cut off at the usual
# 300 steps. Such a descent may be on its way down from a saddle, which is no fault in the algorithm.
STRESS_LEFT = 1 / 300
STRAYS = 0.1  # a map that mixes the two clusters gives 0.5
NEIGHBORHOOD = 15  # UMAP's default, for a reducer that names no more


def _whitens(subject: Subject) -> str | None:
    return "whiten=True rescales the axes on purpose." if subject.parameter("whiten") else None


def _hides_its_graph(subject: Subject) -> str | None:
    hidden = subject.family == "isomap" and not subject.largest("n_neighbors")
    return "The reducer has no n_neighbors parameter, so its graph is unknown." if hidden else None


def _cannot_recover(subject: Subject) -> str | None:
    if not isinstance(subject.parameter("n_components"), Integral | None):
        return "The reducer chooses how many components to keep."
    if subject.family == "isomap" and 0 < subject.largest("n_neighbors") < subject.components:
        return "With so few neighbours, a full graph has too few rows to fill the components."
    return _whitens(subject) or _hides_its_graph(subject)


def _of_unit_size(Y: Array) -> Array:
    """So that the squares of a huge or tiny map neither overflow nor vanish."""
    return Y / (abs(Y).max() or 1)


def _leading(values: Array, count: int) -> Array:
    """The first `count` values, padded with zeros."""
    return np.pad(values, (0, count))[:count]


@law(examples.spectral, {"pca", "svd"}, large=recipes.every_size)
def axes_keep_the_most_variance(subject: Subject, X: Array) -> None:
    """No other subspace of the same dimension reconstructs the data better."""
    fit = subject.fit(X)
    Y = fit.embedding
    if subject.family == "svd":  # a cloud with its mirror image is centred on the origin
        X, Y = np.vstack([X, -X]), np.vstack([Y, -Y])
    centred = X - X.mean(axis=0)
    kept = ((column_space(Y).T @ centred) ** 2).sum() / (centred**2).sum()
    best = linear.pca(X).shares[: Y.shape[1]].sum()
    require("Share of the variance lost beyond the optimum", best - kept, fit.allowance)


@law(examples.spectral, {"pca", "mds"}, unless=[_whitens], large=recipes.every_size)
def scores_are_centred_uncorrelated_and_ordered(subject: Subject, X: Array) -> None:
    """Scores are centred and uncorrelated, and their variances are the eigenvalues, largest first."""
    fit = subject.fit(X)
    Y = fit.embedding
    variances = _leading(linear.pca(X).variances, Y.shape[1])
    error = abs(Y.T @ Y / (len(Y) - 1) - np.diag(variances)).max() / variances[0]
    require("Largest error in a second moment, over the first eigenvalue", error, fit.allowance)


@law(examples.generic, {"lda"}, large=recipes.every_size)
def axes_have_the_highest_fisher_ratios(subject: Subject, X: Array, y: Array) -> None:
    """Each axis in turn has the highest possible ratio of between-class to within-class scatter."""
    fit = subject.fit(X, y)
    Y = fit.embedding
    within = sum((y == label).sum() * Y[y == label].var(axis=0) for label in np.unique(y))
    ratios = len(Y) * Y.var(axis=0) / np.where(within > 0, within, np.inf) - 1
    best = _leading(linear.lda(X, y).fisher_ratios, Y.shape[1])
    require("Largest error in a ratio, over the first", abs(ratios - best).max() / best[0], fit.allowance)


@law(examples.generic, {"cca"}, large=recipes.every_size)
def pairs_have_the_canonical_correlations(subject: Subject, X: Array, y: Array) -> None:
    """Each axis in turn has the highest possible correlation with the other view."""
    fit = subject.fit(X, y)
    best = _leading(linear.cca(X, y).correlations, fit.embedding.shape[1])
    for axis, scores in enumerate(fit.embedding.T):
        # A reducer that returns no scores for the second view is credited with the best ones.
        partner = y if fit.partner is None else fit.partner[:, axis : axis + 1]
        correlation = np.linalg.norm(column_space(scores[:, None]).T @ column_space(partner))
        require(f"Error in correlation {axis + 1}", abs(correlation - best[axis]), fit.allowance)


@law(examples.generic, {"mds", "isomap"}, unless=[_hides_its_graph], large=recipes.every_size)
def map_is_the_classical_scaling(subject: Subject, X: Array) -> None:
    """The map is classical MDS of the distances, or for Isomap of the path lengths in its graph."""
    paths = geodesics(subject, X, np.arange(len(X))) if subject.family == "isomap" else None
    fit = subject.fit(X)
    count = min(fit.embedding.shape[1], X.shape[1], len(X) - 1)
    # Of Euclidean distances, classical scaling is PCA, which needs no n by n matrix.
    best = linear.pca(X, count) if paths is None else linear.classical_mds(paths, count)
    if not best.subspace_determined:
        raise Undecided("Eigenvalues tie.")
    require(DISTANCE_ERROR, distance_gap(best.scores, fit.embedding), fit.allowance)


@law(examples.generic, {"smacof"})
def stress_is_at_a_local_minimum(subject: Subject, X: Array) -> None:
    """No distinct points coincide, and one more step of stress majorisation gains next to nothing."""
    Y, wanted = subject.fit(X).embedding, pdist(X)
    actual = pdist(Y)
    require("Pairs that coincide", np.sum(actual == 0), 0)  # parting them always lowers stress
    pulls = squareform(wanted / actual)
    stepped = (pulls.sum(axis=1, keepdims=True) * Y - pulls @ Y) / len(Y)  # the Guttman transform
    gain = ((wanted - actual) ** 2).sum() - ((wanted - pdist(stepped)) ** 2).sum()
    require("Fall in stress, over the sum of squared distances", gain / (wanted**2).sum(), STRESS_LEFT)


@law(examples.flat_sheets, {"pca", "mds", "isomap"}, unless=[_cannot_recover], large=None)
def flat_data_is_recovered_exactly(subject: Subject, X: Array) -> None:
    """Points in a flat of the map's own dimension keep every distance."""
    fit = subject.fit(X)
    require(DISTANCE_ERROR, distance_gap(X, fit.embedding), fit.allowance)


@law(examples.far_clusters, {"isomap"}, large=None, cost=4, graph_in_pieces=True)
def pieces_of_the_graph_stay_apart(subject: Subject, X: Array, clusters: Array) -> None:
    """Two far clusters with no path between them are refused, or lie further apart than they are wide."""
    with may_refuse():
        Y = subject.fit(X).embedding
    first, second = Y[clusters == 0], Y[clusters == 1]
    radius = max(np.sqrt(piece.var(axis=0).sum()) for piece in (first, second))
    between = np.linalg.norm(first.mean(axis=0) - second.mean(axis=0))
    require("A piece's radius, over the distance between the centres", radius / between, 1)


@law(examples.far_clusters, {"neighbors"}, large=recipes.far_clusters)
def far_clusters_stay_apart(subject: Subject, X: Array, clusters: Array) -> None:
    """Of two far-apart clusters, nearly every point has its nearest neighbour in the map in its own."""
    fit = subject.fit(X)
    require_width(subject, fit)
    Y = _of_unit_size(fit.embedding)
    nearest_two = KDTree(Y).query(Y, k=2)[1]
    # Where points coincide, a point need not come first among its own neighbours.
    nearest = np.where(nearest_two[:, 0] == np.arange(len(Y)), nearest_two[:, 1], nearest_two[:, 0])
    strays = np.mean(clusters[nearest] != clusters)
    require("Share of points nearest to the other cluster", strays, STRAYS)


@law(examples.bent_sheets, {"neighbors"}, large=None)
def neighbors_are_kept_better_than_chance(subject: Subject, X: Array) -> None:
    """On a bent sheet, trustworthiness is clearly above that of shuffled rows."""
    score = trustworthiness(X, subject.fit(X).embedding)
    # By chance each of the n k neighbours has a uniform rank, which costs 1/2 on average with a
    # deviation of 0.3. Mutual neighbours share a distance, so allow five deviations of n k / 2 ranks.
    allowed = 0.5 - 5 * 0.3 / np.sqrt(len(X) * NEIGHBORS / 2)
    require("One minus trustworthiness", 1 - score, allowed)


@law(examples.bent_sheets, {"neighbors"}, unless=[lacks("transform")], large=recipes.crowded)
def new_rows_land_among_their_neighbors(subject: Subject, X: Array) -> None:
    """A new row next to a training row lands, as a rule, no further from it than its neighbours lie.

    Many a `transform` looks up the training rows themselves, so those say nothing of new ones.
    """
    fit = subject.fit(X)
    Y, placed = fit.embedding, subject.transform(fit, nudge(X, 1e-4 * np.ptp(X)))
    count = int(max(NEIGHBORHOOD, subject.largest("n_neighbors"), subject.largest("perplexity")))
    neighbours = KDTree(X).query(X, k=min(count + 1, len(X)))[1]
    reach = np.linalg.norm(Y[neighbours] - Y[:, None], axis=2).max(axis=1)
    require_same_shape(Y, placed)
    strays = np.mean(np.linalg.norm(placed - Y, axis=1) > reach)
    require("Share of new rows that land beyond all the neighbours", strays, 0.5)


@law(examples.generic, {"neighbors"}, large=None)
def map_uses_all_its_axes(subject: Subject, X: Array) -> None:
    """Of a cloud that fills more dimensions than the map, no axis is constant or a mix of the others."""
    fit = subject.fit(X)
    Y = _of_unit_size(fit.embedding)
    rank = np.linalg.matrix_rank(Y - Y.mean(axis=0), rtol=len(Y) * fit.epsilon)
    require("Axes that add nothing", min(Y.shape[1], subject.components) - rank, 0)
