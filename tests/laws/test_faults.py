"""Every law catches a planted fault, and raises no alarm on correct reducers."""

from functools import partial

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.cross_decomposition import CCA, PLSCanonical
from sklearn.decomposition import PCA, TruncatedSVD
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import MDS, TSNE, Isomap

from shadowcheck.laws import LAWS, check_laws
from tests.laws import correct
from tests.laws.correct import MyPCA, pca


class OneColumnTooMany(MyPCA):
    def choose(self, vectors):
        return vectors[:, ::-1][:, : self.n_components + 1]


class CentresInPlace(MyPCA):
    def transform(self, X):
        X -= self.mean
        return X @ self.axes


class ForgetsTheMeanInTransform(MyPCA):
    def fit_transform(self, X):
        return self.fit(X).transform(X - self.mean)

    def transform(self, X):
        return X @ self.axes


class RecentresInTransform(MyPCA):
    def transform(self, X):
        return (X - X.mean(axis=0)) @ self.axes


class KeepsLearning(MyPCA):
    def transform(self, X):
        scores = super().transform(X)
        self.mean = 0.9 * self.mean + 0.1 * X.mean(axis=0)
        return scores


class NeverCentres(MyPCA):
    def centre(self, X):
        return 0


class AscendingEigenvalues(MyPCA):
    def choose(self, vectors):
        return vectors[:, : self.n_components]


class RowsForColumns(MyPCA):
    def choose(self, vectors):
        return super().choose(vectors.T)


class SwapsItsAxes(MyPCA):
    def choose(self, vectors):
        return super().choose(vectors)[:, ::-1]


def ignores_its_seed(X, random_state=None):
    return correct.random_plane(X, np.random.default_rng())


def skips_the_last_row(X):
    return MyPCA().fit(X[:-1]).transform(X)


def squares_before_centring(X):
    mean = X.mean(axis=0)
    return (X - mean) @ np.linalg.eigh(X.T @ X / len(X) - np.outer(mean, mean))[1][:, :-3:-1]


def uses_manhattan_distance(X):
    return correct.scaling(squareform(pdist(X, "cityblock")))


def adds_a_fixed_epsilon(X):
    return correct.scaling(squareform(np.sqrt(pdist(X, "sqeuclidean") + 1e-10)))


def centres_on_the_grand_mean(X):
    return NeverCentres().fit_transform(X - X.mean())


def takes_zero_for_no_edge(X):
    distances = pdist(X)
    return correct.scaling(squareform(np.where(distances > 0, distances, distances.max())))


def leaves_sparse_uncentred(X):
    return NeverCentres().fit_transform(X.toarray()) if sparse.issparse(X) else pca(X)


def ignores_the_within_class_scatter(X, y):
    return MyPCA().fit(np.array([X[y == label].mean(axis=0) for label in np.unique(y)])).transform(X)


def keeps_the_straight_distances(X, n_neighbors=5):
    return correct.mds(X)


def whitens_unasked(X):
    return pca(X) / pca(X).std(axis=0)


def lays_far_points_on_near_ones(X):
    return pca(X) % 1


def loses_the_row_order(X):
    return np.roll(pca(X), 1, axis=0)


FAULTS = [
    ("output_is_finite_and_of_the_right_shape", OneColumnTooMany(), "any"),
    ("input_is_left_unchanged", CentresInPlace(), "any"),
    ("same_seed_gives_the_same_result", ignores_its_seed, "any"),
    ("transform_agrees_with_the_fit", ForgetsTheMeanInTransform(), "any"),
    ("transform_does_not_depend_on_its_batch", RecentresInTransform(), "any"),
    ("transform_does_not_alter_the_model", KeepsLearning(), "any"),
    ("row_order_changes_nothing", skips_the_last_row, "pca"),
    ("shift_changes_nothing", NeverCentres(), "pca"),
    ("shift_changes_nothing", squares_before_centring, "pca"),
    ("rotation_changes_nothing", uses_manhattan_distance, "distance"),
    ("scale_changes_only_the_size", adds_a_fixed_epsilon, "mds"),
    ("constant_column_changes_nothing", centres_on_the_grand_mean, "pca"),
    ("duplicates_land_together", takes_zero_for_no_edge, "mds"),
    ("float32_agrees_with_float64", squares_before_centring, "pca"),
    ("sparse_agrees_with_dense", leaves_sparse_uncentred, "pca"),
    ("axes_keep_the_most_variance", AscendingEigenvalues(), "pca"),
    ("axes_keep_the_most_variance", RowsForColumns(), "pca"),
    ("axes_keep_the_most_variance", NeverCentres(), "pca"),
    ("axes_keep_the_most_variance", MyPCA(), "svd"),
    ("scores_are_centred_uncorrelated_and_ordered", SwapsItsAxes(), "pca"),
    ("axes_have_the_highest_fisher_ratios", ignores_the_within_class_scatter, "lda"),
    ("pairs_have_the_canonical_correlations", PLSCanonical(), "cca"),
    ("map_is_the_classical_scaling", uses_manhattan_distance, "mds"),
    ("map_is_the_classical_scaling", keeps_the_straight_distances, "isomap"),
    ("stress_is_at_a_local_minimum", MDS(max_iter=2, init="random"), None),
    ("stress_is_at_a_local_minimum", correct.mds, "smacof"),
    ("flat_data_is_recovered_exactly", whitens_unasked, "pca"),
    ("far_clusters_stay_apart", lays_far_points_on_near_ones, "neighbors"),
    ("neighbors_are_kept_better_than_chance", loses_the_row_order, "neighbors"),
]
CORRECT = [
    (MyPCA(), "pca"),
    (partial(pca, n_components=1), "pca"),
    (PCA(5, svd_solver="full", whiten=True), None),
    (PCA(0.9, svd_solver="full"), None),
    (correct.mds, "mds"),
    (correct.isomap, "isomap"),
    (correct.lda, "lda"),
    (correct.cca, "cca"),
    (correct.random_plane, None),
]
FROM_LIBRARIES = [
    (PCA(2, svd_solver="full"), None),
    (TruncatedSVD(), None),
    (LinearDiscriminantAnalysis(), None),
    (CCA(), None),
    (MDS(), None),
    (Isomap(), None),
    (TSNE(perplexity=10), None),
]


def test_no_law_lacks_a_planted_fault():
    assert {law for law, _, _ in FAULTS} == set(LAWS)


@pytest.mark.parametrize(("law", "reducer", "family"), FAULTS)
def test_a_planted_fault_is_caught_and_its_script_fails_again(law, reducer, family):
    [outcome] = check_laws(reducer, family=family, laws=[law], shrink=False)
    assert outcome.status == "failed"
    assert "raised" not in outcome.reason, "the law must see the fault, not a slip in planting it"
    with pytest.raises(AssertionError):
        exec(outcome.counterexample.reproduce, {})


def false_alarms(outcomes):
    assert sum(outcome.status == "passed" for outcome in outcomes) >= 3
    return [str(outcome) for outcome in outcomes if outcome.status == "failed"]


@pytest.mark.parametrize(("reducer", "family"), CORRECT)
def test_correct_reducers_pass(reducer, family):
    assert false_alarms(check_laws(reducer, family=family, examples=25)) == []


@pytest.mark.slow
@pytest.mark.parametrize(("reducer", "family"), CORRECT + FROM_LIBRARIES)
def test_correct_reducers_pass_the_long_random_profile(reducer, family):
    outcomes = check_laws(reducer, family=family, profile="long")
    print(outcomes[0].reducer, sum(outcome.examples for outcome in outcomes), "examples")
    assert false_alarms(outcomes) == []


@pytest.mark.parametrize("gap", [0, 1e-15, 1e-13, 1e-11, 1e-9, 1e-7, 1e-5, 1e-3])
def test_tied_and_nearly_tied_eigenvalues_are_no_fault(gap):
    rng = np.random.default_rng(0)
    turn, rotation = np.linalg.qr(rng.normal(size=(2, 4, 4)))[0]
    X = np.vstack([np.eye(4), -np.eye(4)]) * [2, 1 + gap, 1, 0.5] @ turn
    offset = 1e4 * rng.normal(size=4)
    inputs = {
        "row_order_changes_nothing": {"order": rng.permutation(8)},
        "rotation_changes_nothing": {"rotation": rotation},
        "shift_changes_nothing": {"offset": offset},
        "float32_agrees_with_float64": {"offset": offset},
        "axes_keep_the_most_variance": {},
        "scores_are_centred_uncorrelated_and_ordered": {},
    }
    for law, extra in inputs.items():
        LAWS[law].replay(MyPCA(), family="pca", X=X, **extra)
    with pytest.raises(AssertionError):
        LAWS["axes_keep_the_most_variance"].replay(AscendingEigenvalues(), family="pca", X=X)
