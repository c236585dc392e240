"""Reducers with one planted fault each, and the law that must catch it."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.cross_decomposition import PLSCanonical
from sklearn.decomposition import PCA
from sklearn.manifold import MDS

from tests.laws import correct
from tests.laws.correct import FullPCA, Interpolating, MyMDS, MyPCA, pca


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


class KeepsTheMeanInTheInputsDtype(MyPCA):
    def centre(self, X):
        return X.mean(axis=0).astype(X.dtype)


class ReadsMemoryRowByRow(FullPCA):
    def read(self, X):
        return X.ravel(order="K").reshape(X.shape)


class NeedsToWrite(FullPCA):
    def read(self, X):
        X += 0
        return X


class SortsByIndex(FullPCA):
    def read(self, X):
        return np.asarray(X.sort_index() if hasattr(X, "sort_index") else X)


class DropsTheLastChunk(FullPCA):
    def transform(self, X):
        scores = super().transform(X)
        if len(X) > 1000:
            scores[len(X) // 1000 * 1000 :] = 0
        return scores


class DropsAFullLastChunk(FullPCA):
    def transform(self, X):
        scores = super().transform(X)
        if len(X) % 512 == 0:
            scores[-512:] = 0
        return scores


class FitsDifferentlyAlone(MyPCA):
    def fit(self, X):
        return super().fit(X[1:])

    def fit_transform(self, X):
        return super().fit(X).transform(X)


class KeepsItsFirstMean(MyPCA):
    def centre(self, X):
        known = getattr(self, "mean", [])
        return known if len(known) == X.shape[1] else X.mean(axis=0)


class KeepsItsFirstMap:
    def fit_transform(self, X):
        if len(getattr(self, "embedding", [])) != len(X):
            self.embedding = pca(X)
        return self.embedding


class HoldsALambda(MyPCA):
    def fit(self, X):
        self.project = lambda X: X @ self.axes
        return super().fit(X)


class PicklesInHalfPrecision(MyPCA):
    def __getstate__(self):
        return vars(self) | ({"axes": self.axes.astype(np.float16)} if hasattr(self, "axes") else {})


class InvertsWithoutTheMean(FullPCA):
    def inverse_transform(self, Y):
        return Y @ self.axes.T


class InvertsWithPartOfTheMean(FullPCA):
    def inverse_transform(self, Y):
        return (Y + self.mean @ self.axes) @ self.axes.T


class InvertsOnlyFullChunks(FullPCA):
    def inverse_transform(self, Y):
        points = super().inverse_transform(Y)
        points[max(1, len(Y) // 1024) * 1024 :] = 0
        return points


class ReadsOneChunkOfABatch(FullPCA):
    def partial_fit(self, X):
        return super().partial_fit(X[:512])


class JoinsItsChunksInAnyOrder(FullPCA):
    def transform(self, X):
        chunks = np.split(super().transform(X), range(1024, len(X), 1024))
        return np.vstack(chunks[::-1] if self.n_jobs > 1 else chunks)


class IndexesALargeFrameAsAnArray(FullPCA):
    def read(self, X):
        return super().read(X[:, :] if len(X) > 500 else X)


class RefusesOneRow(MyPCA):
    def transform(self, X, copy=True):
        if len(X) == 1:
            raise ValueError("Expected a table.")
        return super().transform(X)


class TransformsOnlyOnce(Interpolating):
    def transform(self, X, copy=True):
        if hasattr(self, "spent"):
            raise ValueError("The index is gone.")
        self.spent = True
        return super().transform(X)


class ForgetsEarlierBatches(FullPCA):
    def partial_fit(self, X):
        return self.fit(X)


class WeighsItsBatchesEqually(FullPCA):
    def partial_fit(self, X):
        super().partial_fit(X)
        self.mean = np.mean([batch.mean(axis=0) for batch in self.batches], axis=0)


class LosesTheRemainderAmongJobs(FullPCA):
    def fit(self, X):
        return super().fit(X[: len(X) // self.n_jobs * self.n_jobs])


class SharesOfTheKeptVariance(FullPCA):
    def fit(self, X):
        super().fit(X)
        self.explained_variance_ratio_ /= self.explained_variance_ratio_.sum()
        return self


class ReportsStressOfSquares(MyMDS):
    def fit_transform(self, X):
        Y = super().fit_transform(X)
        self.stress_ = ((pdist(X) ** 2 - pdist(Y) ** 2) ** 2).sum()
        return Y


class TakesDistancesForSquares(MyMDS):
    def distances(self, X):
        return np.sqrt(X) if self.metric == "precomputed" else super().distances(X)


class SquaresDistancesInPlace(MyMDS):
    def distances(self, X):
        return np.sqrt(np.square(X, out=X)) if self.metric == "precomputed" else super().distances(X)


class PlacesOnlyItsTrainingRowsWell(Interpolating):
    def transform(self, X):
        known = cdist(X, self.rows).min(axis=1, keepdims=True) == 0
        return np.where(known, 1, 1.5) * super().transform(X)


class ReportsANegativeDivergence(Interpolating):
    def fit_transform(self, X):
        self.kl_divergence_ = -0.9
        return super().fit_transform(X)


class ReportsAnUndefinedDivergence(Interpolating):
    kl_divergence_ = np.nan


def loses_rows_past_4096(X):
    return pca(X) * np.where(np.arange(len(X)) < 4096, 1, np.nan)[:, None]


def widens_past_4096(X, n_components=2):
    return pca(X, n_components + (len(X) > 4096))


def starts_from_an_unseeded_sketch(X, random_state=None):
    return PCA(2, iterated_power=2, random_state=np.random.RandomState()).fit_transform(X)


def standardises_blindly(X):
    return (X - X.mean(axis=0)) / X.std(axis=0) @ np.ones((X.shape[1], 2))


def assumes_more_rows_than_columns(X):
    left, values, _ = np.linalg.svd(X - X.mean(axis=0))
    return (left[:, : X.shape[1]] * values * np.ones(X.shape[1]))[:, :2]


def sets_unreachable_paths_to_zero(X, n_neighbors=6):
    return correct.scaling(np.nan_to_num(correct.paths(X, n_neighbors), posinf=0))


def lies_on_the_diagonal(X):
    return pca(X)[:, [0, 0]]


def stretches_an_axis(X, tol=1e-4, max_iter=100):
    return pca(X) * [1, 1.08]


def draws_its_seed_from_the_data(X):
    return correct.random_plane(X, np.random.default_rng(list(X.tobytes())))


def draws_without_a_seed(X):
    return correct.random_plane(X, np.random.default_rng())


FAULTS = [
    ("output_is_finite_and_of_the_right_shape", OneColumnTooMany(), "any"),
    ("input_is_left_unchanged", CentresInPlace(), "any"),
    ("same_seed_gives_the_same_result", ignores_its_seed, "any"),
    ("transform_agrees_with_the_fit", ForgetsTheMeanInTransform(), "any"),
    ("transform_does_not_depend_on_its_batch", RecentresInTransform(), "any"),
    ("transform_does_not_alter_the_model", KeepsLearning(), "any"),
    ("transform_does_not_alter_the_model", TransformsOnlyOnce(), "any"),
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
    ("degenerate_data_is_mapped_or_refused", standardises_blindly, "any"),
    ("degenerate_data_is_mapped_or_refused", assumes_more_rows_than_columns, "any"),
    ("transform_agrees_with_the_fit", FitsDifferentlyAlone(), "any"),
    ("transform_does_not_depend_on_its_batch", DropsTheLastChunk(), "any"),
    ("transform_does_not_depend_on_its_batch", DropsAFullLastChunk(), "any"),
    ("integers_agree_with_floats", KeepsTheMeanInTheInputsDtype(), "any"),
    ("memory_layout_changes_nothing", ReadsMemoryRowByRow(), "any"),
    ("memory_layout_changes_nothing", ReadsMemoryRowByRow(), "neighbors"),
    ("memory_layout_changes_nothing", NeedsToWrite(), "any"),
    ("dataframe_agrees_with_array", SortsByIndex(), "any"),
    ("precomputed_distances_give_the_same_map", TakesDistancesForSquares(), "mds"),
    ("precomputed_distances_give_the_same_map", SquaresDistancesInPlace(), "mds"),
    ("input_is_left_unchanged", SquaresDistancesInPlace("precomputed"), "mds"),
    ("second_fit_equals_a_fresh_one", KeepsItsFirstMean(), "any"),
    ("second_fit_equals_a_fresh_one", KeepsItsFirstMap(), "neighbors"),
    ("pickling_changes_nothing", HoldsALambda(), "any"),
    ("pickling_changes_nothing", PicklesInHalfPrecision(), "any"),
    ("inverse_transform_undoes_transform", InvertsWithoutTheMean(), "any"),
    ("inverse_transform_undoes_transform", InvertsWithPartOfTheMean(), "pca"),
    ("partial_fit_sees_all_its_batches", ForgetsEarlierBatches(), "any"),
    ("partial_fit_sees_all_its_batches", WeighsItsBatchesEqually(), "pca"),
    ("n_jobs_changes_nothing", LosesTheRemainderAmongJobs(), "any"),
    ("n_jobs_changes_nothing", LosesTheRemainderAmongJobs(n_jobs=2), "any"),
    ("n_jobs_changes_nothing", JoinsItsChunksInAnyOrder(), "any"),
    ("inverse_transform_undoes_transform", InvertsOnlyFullChunks(), "any"),
    ("partial_fit_sees_all_its_batches", ReadsOneChunkOfABatch(), "pca"),
    ("dataframe_agrees_with_array", IndexesALargeFrameAsAnArray(), "any"),
    ("transform_does_not_depend_on_its_batch", RefusesOneRow(), "any"),
    ("rotation_changes_nothing", correct.random_plane, "distance"),
    ("row_order_changes_nothing", draws_without_a_seed, "distance"),
    ("axes_keep_the_most_variance", PCA(2, svd_solver="randomized", iterated_power=0), "pca"),
    ("flat_data_is_recovered_exactly", stretches_an_axis, "pca"),
    ("pieces_of_the_graph_stay_apart", sets_unreachable_paths_to_zero, "isomap"),
    ("map_uses_all_its_axes", lies_on_the_diagonal, "neighbors"),
    ("reported_variances_match_the_map", SharesOfTheKeptVariance(), "pca"),
    ("reported_stress_matches_the_map", ReportsStressOfSquares(), "mds"),
    ("reported_divergence_is_possible", ReportsANegativeDivergence(), "neighbors"),
    ("reported_divergence_is_possible", ReportsAnUndefinedDivergence(), "neighbors"),
    ("new_rows_land_among_their_neighbors", PlacesOnlyItsTrainingRowsWell(), "neighbors"),
    ("far_clusters_stay_apart", loses_rows_past_4096, "neighbors"),
    ("far_clusters_stay_apart", widens_past_4096, "neighbors"),
    ("same_seed_gives_the_same_result", starts_from_an_unseeded_sketch, "neighbors"),
]
# Faults whose symptom is an exception.
CRASHES = [
    assumes_more_rows_than_columns,
    NeedsToWrite,
    HoldsALambda,
    IndexesALargeFrameAsAnArray,
    RefusesOneRow,
    TransformsOnlyOnce,
]
