"""A fixed example for each failure in conformance.md. Nothing here uses shadowcheck.

Each test asserts that the library still behaves as described, with a control that does not.
A test's docstring is the explanation printed in the table.
"""

import numpy as np
import pytest
from scipy.sparse import csr_array
from scipy.spatial.distance import pdist
from sklearn.decomposition import PCA, IncrementalPCA, KernelPCA, SparsePCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.manifold import ClassicalMDS, LocallyLinearEmbedding, SpectralEmbedding, trustworthiness

ROUND = np.random.RandomState(0).normal(size=(200, 3))
X = ROUND * [3, 2, 1]
WITH_CONSTANT = np.column_stack([X, np.zeros(len(X))])


def change(reducer, first, second):
    """The largest change in a distance between two maps, as a share of the largest distance."""
    before, after = pdist(reducer.fit_transform(first)), pdist(reducer.fit_transform(second))
    return abs(before - after).max() / before.max()


@pytest.mark.parametrize("solver", ["auto", "covariance_eigh"])
def test_covariance_pca_cancels_in_float32(solver):
    """The covariance solver, which is the default from ten rows a column, squares before it centres.
    In float32, data with spreads 3, 2, 1 at an offset of 1e4 gets wrong variances and no warning."""
    single = (X + 1e4).astype(np.float32)
    true = np.linalg.eigvalsh(np.cov(X.T))[::-1]
    assert abs(PCA(svd_solver=solver).fit(single).explained_variance_ - true).max() > 1
    assert PCA(svd_solver="full").fit(single).explained_variance_ == pytest.approx(true, rel=1e-2)


@pytest.mark.parametrize("solver", ["auto", "covariance_eigh"])
def test_covariance_pca_cancels_in_float64(solver):
    """The covariance solver squares before it centres, which cancels at an offset of 1e8."""
    assert change(PCA(2, svd_solver=solver), X, X + 1e8) > 1e-3
    assert change(PCA(2, svd_solver="full"), X, X + 1e8) < 1e-6


def test_incremental_pca_truncates_after_each_batch():
    """By design, it keeps only `n_components` axes between batches. So its scores, variances and
    reconstructions only approximate PCA's, and depend on which rows share a batch."""
    exact = PCA(2, svd_solver="full").fit_transform(ROUND)
    batched, whole = (IncrementalPCA(2, batch_size=size).fit_transform(ROUND) for size in (None, 200))
    reversed_rows = IncrementalPCA(2).fit_transform(ROUND[::-1])[::-1]
    assert batched.var(axis=0).sum() < 0.999 * exact.var(axis=0).sum()
    assert abs(pdist(batched) - pdist(reversed_rows)).max() > 0.1
    np.testing.assert_allclose(pdist(whole), pdist(exact), atol=1e-9)
    model = IncrementalPCA(2).fit(ROUND)
    assert abs(model.explained_variance_ - batched.var(axis=0, ddof=1)).max() > 1e-3
    residuals = ROUND - model.inverse_transform(batched)
    assert abs(residuals.T @ batched).max() > 1e-3  # those of a best reconstruction are orthogonal


def test_incremental_pca_sizes_its_batches_by_the_columns():
    """The default batch is five rows a column, so a constant column changes the batches."""
    padded = np.column_stack([ROUND, np.zeros(len(ROUND))])
    assert change(IncrementalPCA(2), ROUND, padded) > 1e-3
    assert change(IncrementalPCA(2, batch_size=15), ROUND, padded) < 1e-9


@pytest.mark.parametrize("reducer", [KernelPCA(2), KernelPCA(2, kernel="rbf"), ClassicalMDS()], ids=repr)
def test_uncentred_inner_products_cancel_in_float64(reducer):
    """The kernel or the distances come from inner products of uncentred rows, which cancel at an
    offset of 1e8. Centring the data first avoids it."""
    far = X + 1e8
    assert change(reducer, X, far) > 1e-3
    assert change(reducer, X, far - far.mean(axis=0)) < 1e-6


def test_the_linear_kernel_cancels_in_float32():
    """In float32 the linear kernel cancels at an offset of 1e4."""
    single = (X + 1e4).astype(np.float32)
    assert change(KernelPCA(2), X, single) > 0.02
    assert change(KernelPCA(2), X, single - single.mean(axis=0)) < 1e-3


def test_the_default_bandwidth_counts_the_columns():
    """The default `gamma` is one over the number of columns, constant ones included."""
    assert change(KernelPCA(2, kernel="rbf"), X, WITH_CONSTANT) > 0.01
    assert change(KernelPCA(2, kernel="rbf", gamma=1 / 3), X, WITH_CONSTANT) < 1e-9


def test_kernel_pca_inverse_loses_the_mean():
    """`inverse_transform` is a ridge regression from centred scores with no intercept. With the linear
    kernel it returns points around the origin, however small the ridge, and the data's mean is lost."""
    model = KernelPCA(3, fit_inverse_transform=True, alpha=1e-6)
    moved = X - X.mean(axis=0) + 10
    restored = model.inverse_transform(model.fit_transform(moved))
    assert abs(restored - moved).min() > 9
    np.testing.assert_allclose(restored + 10, moved, atol=1e-3)


def test_sparse_pca_flattens_one_row():
    """`transform` of a single row returns a vector, not a table with one row."""
    model = SparsePCA(2, random_state=0).fit(X[:30])
    assert model.transform(X[:1]).shape == (2,)
    assert model.transform(X[:3]).shape == (3, 2)


def test_sparse_pca_shrinks_its_scores():
    """By design, `transform` is a ridge regression, so each round trip through `inverse_transform`
    shrinks the scores by about `ridge_alpha`, 1%."""

    def loss(ridge_alpha):
        model = SparsePCA(2, ridge_alpha=ridge_alpha, random_state=0)
        scores = model.fit_transform(X[:30])
        return abs(model.transform(model.inverse_transform(scores)) - scores).max() / abs(scores).max()

    assert loss(0.01) == pytest.approx(0.01, rel=0.2)
    assert loss(0) < 1e-9


def test_eigen_lda_refuses_a_constant_column():
    """The eigen solver raises LinAlgError on a constant column, which the default solver ignores."""
    labels = np.arange(len(X)) % 3
    with pytest.raises(np.linalg.LinAlgError):
        LinearDiscriminantAnalysis(solver="eigen").fit(WITH_CONSTANT, labels)
    assert LinearDiscriminantAnalysis().fit_transform(WITH_CONSTANT, labels).shape == (200, 2)


def test_lle_transform_averages_over_neighbours():
    """`transform` places a row at a regularised average of its neighbours, so a training row does not
    return exactly to its own place."""

    def move(reg):
        model = LocallyLinearEmbedding(reg=reg, eigen_solver="dense").fit(X[:50])
        return abs(model.transform(X[:50]) - model.embedding_).max() / np.ptp(model.embedding_)

    assert move(1e-3) > 0.01
    assert move(1e-6) < move(1e-3) / 10


def test_spectral_embedding_switches_affinity_on_sparse_input():
    """Given a sparse matrix, it warns and uses the RBF affinity in place of nearest neighbours."""
    with pytest.warns(UserWarning, match="falling back to rbf"):
        from_sparse = SpectralEmbedding(random_state=0).fit_transform(csr_array(X))
    nearest, rbf = (
        SpectralEmbedding(affinity=affinity, random_state=0).fit_transform(X)
        for affinity in ("nearest_neighbors", "rbf")
    )
    assert abs(pdist(from_sparse) - pdist(nearest)).max() > 0.1 * pdist(nearest).max()
    assert abs(pdist(from_sparse) - pdist(rbf)).max() < 1e-3 * pdist(rbf).max()


@pytest.mark.slow
def test_umap_transform_depends_on_its_batch():
    """`transform` runs a random descent over the whole batch, so five rows land in other places alone
    than among twenty."""
    from umap import UMAP

    model = UMAP(random_state=0, n_jobs=1).fit(X[:100])
    among_twenty = model.transform(X[100:120])
    assert abs(model.transform(X[100:105]) - among_twenty[:5]).max() > 0.1
    np.testing.assert_array_equal(model.transform(X[100:120]), among_twenty)


@pytest.mark.slow
def test_opentsne_transform_places_rows_afresh():
    """`transform` runs a new descent against the fixed map, so training rows land near their places but
    not on them."""
    from openTSNE.sklearn import TSNE

    model = TSNE(random_state=0)
    fitted = np.array(model.fit_transform(X[:100]))
    assert 0.005 < abs(model.transform(X[:100]) - fitted).max() / np.ptp(fitted) < 0.5


def trust_when_fresh_and_when_used(build):
    used = build()
    used.fit_transform(X[::-1].copy())
    return [trustworthiness(X, model.fit_transform(X.copy())) for model in (build(), used)]


@pytest.mark.slow
def test_pacmap_transform_places_rows_afresh():
    """`transform` runs a new descent against the fixed map, so training rows do not return to their
    places."""
    from pacmap import PaCMAP

    model = PaCMAP(random_state=0)
    fitted = model.fit_transform(X)
    placed = model.transform(X, basis=X)
    assert abs(placed - fitted).max() / np.ptp(fitted) > 0.02
    np.testing.assert_array_equal(model.transform(X, basis=X), placed)


@pytest.mark.slow
def test_pacmap_keeps_the_pairs_of_its_first_fit():
    """A second fit reuses the neighbour pairs of the first, so it maps new data no better than chance."""
    from pacmap import PaCMAP

    fresh, used = trust_when_fresh_and_when_used(lambda: PaCMAP(random_state=0))
    assert fresh > 0.9
    assert used < 0.6


@pytest.mark.slow
def test_trimap_keeps_the_triplets_of_its_first_fit():
    """A second fit reuses the triplets of the first, so it maps new data no better than chance."""
    fresh, used = trust_when_fresh_and_when_used(pytest.importorskip("trimap").TRIMAP)
    assert fresh > 0.9
    assert used < 0.6


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:Pre-fit PHATE")
def test_phate_cannot_transform_one_row():
    """`transform` of a single row raises TypeError, though five rows are placed."""
    from phate import PHATE

    model = PHATE(random_state=0, verbose=0).fit(X[:60])
    assert model.transform(X[100:105]).shape == (5, 2)
    with pytest.raises(TypeError):
        model.transform(X[100:101])
