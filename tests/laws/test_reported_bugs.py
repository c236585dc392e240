"""Twenty bugs from public issue trackers, each planted in a small reducer written for this test.

They come from reports that give a cause or an exact symptom. Each runs with the parameters of its report,
in the family that its author would name.
"""

import numpy as np
import pytest
from scipy import sparse
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import pdist, squareform

from shadowcheck import InputError
from shadowcheck.laws import check_laws
from tests.laws import correct
from tests.laws.correct import FullPCA, Interpolating, MyPCA, pca
from tests.laws.faulty import PlacesOnlyItsTrainingRowsWell, ReportsANegativeDivergence, lies_on_the_diagonal


def one_component_short(X, n_components=3):
    return pca(X, n_components - 1)


class PadsItsScores(MyPCA):
    def transform(self, X):
        return np.pad(super().transform(X), [(0, 0), (0, X.shape[1] - self.n_components)])


class IndexesPastTheTrainingRows(Interpolating):
    def transform(self, X):
        placed = super().transform(X)
        placed[len(self.rows) :] = np.nan
        return placed


class MovesTheMapItReturned(Interpolating):
    def transform(self, X):
        if not np.array_equal(X, self.rows):
            self.embedding_ += 0.01 * np.sin(np.asarray(X).sum())
        return super().transform(X)


class Smacof:
    def __init__(self, n_components=2):
        self.n_components = n_components

    def start(self, X):
        return pca(X, self.n_components)

    def targets(self, X):
        return squareform(pdist(X))

    def fit_transform(self, X):
        X = np.asarray(X, dtype=float)
        Y, wanted, self.history = self.start(X), self.targets(X), []
        for _ in range(30):
            actual = squareform(pdist(Y))
            self.history.append(((wanted - actual) ** 2).sum() / 2)
            pulls = np.divide(wanted, actual, out=np.zeros_like(actual), where=actual > 0)
            Y = (pulls.sum(axis=1, keepdims=True) * Y - pulls @ Y) / len(Y)
        self.stress_ = ((pdist(X) - pdist(Y)) ** 2).sum()
        return Y


class ReportsThePreviousStress(Smacof):
    def fit_transform(self, X):
        Y = super().fit_transform(X)
        self.stress_ = self.history[-1]
        return Y


class FillsOnlyOneTriangle(Smacof):
    def targets(self, X):
        return np.triu(super().targets(X))


class StartsInTwoDimensions(Smacof):
    def start(self, X):
        return pca(X)


def keeps_the_largest_piece(X, n_neighbors=12):
    lengths = correct.paths(X, n_neighbors)
    pieces = connected_components(np.isfinite(lengths))[1]
    kept = pieces == np.bincount(pieces).argmax()
    return correct.scaling(lengths[kept][:, kept])


class CountsInThirtyTwoBits(FullPCA):
    def partial_fit(self, X):
        seen = sum(map(len, getattr(self, "batches", [])))
        return super().partial_fit(X + 0 * np.sqrt(np.int32(seen) * np.int32(len(X))))


class SavesNoMeanOfSparseData(FullPCA):
    def read(self, X):
        return super().read(X.toarray() if sparse.issparse(X) else X)

    def fit_transform(self, X):
        scores = super().fit_transform(X)
        if sparse.issparse(X):
            self.mean = 0
        return scores


def needs_views_of_full_rank(X, Y, n_components=2):
    first, second = correct.cca(X, Y, n_components)
    explained = Y - Y.mean(axis=0) - np.outer(first[:, 0], first[:, 0] @ Y)
    return first * (1 if abs(explained).max() > 1e-9 else np.nan), second


def loses_every_axis_but_the_first(X, Y):
    return tuple(scores * [1, 0] for scores in correct.cca(X, Y))


class TransformsBeforeItFits(MyPCA):
    def fit_transform(self, X):
        return self.transform(X)


class ScalesOnlyACopy:
    def __init__(self, copy=True):
        self.copy = copy

    def fit(self, X):
        X = np.asarray(X, dtype=float)
        self.mean, self.scale = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, X.std(axis=0), 1)
        self.scores = ((X - self.mean) / self.scale)[:, :2]
        return self

    def fit_transform(self, X):
        return self.fit(X).scores

    def transform(self, X):
        return ((np.asarray(X) - self.mean) / (self.scale if self.copy else 1))[:, :2]


def has_no_degrees_of_freedom(X, n_components=1):
    return pca(X, n_components) / (n_components - 1.0)


def leaves_the_heat_kernel_unsquared(X, sigma=10):
    weights = np.exp(-squareform(pdist(X)) / sigma)
    return eigh(weights, np.diag(weights.sum(axis=1)))[1][:, -2:-4:-1]


def divides_its_start_by_its_spread(X):
    start = pca(X)
    return start / start[:, 0].std()


LEARN = "scikit-learn/scikit-learn"
# By the GitHub issue or pull request that reports it.
BUGS = {
    "hail-is/hail#947": (one_component_short, "pca"),
    "bsc-wdc/dislib#298": (PadsItsScores(), "pca"),
    "lmcinnes/umap#89": (IndexesPastTheTrainingRows(), "neighbors"),
    "lmcinnes/umap#350": (MovesTheMapItReturned(), "neighbors"),
    "lmcinnes/umap#741": (PlacesOnlyItsTrainingRowsWell(), "neighbors"),
    "NVIDIA/cuml#6041": (lies_on_the_diagonal, "neighbors"),
    f"{LEARN}#16846": (ReportsThePreviousStress(), "smacof"),
    f"{LEARN}#18933": (FillsOnlyOneTriangle(), "smacof"),
    f"{LEARN}#33305": (StartsInTwoDimensions(3), "smacof"),
    "wildart/ManifoldLearning.jl#14": (keeps_the_largest_piece, "isomap"),
    f"{LEARN}#17693": (CountsInThirtyTwoBits(), "pca"),
    "aristoteleo/dynamo-release#482": (SavesNoMeanOfSparseData(), "pca"),
    f"{LEARN}#4419": (needs_views_of_full_rank, "cca"),
    f"{LEARN}#19549": (loses_every_axis_but_the_first, "cca"),
    f"{LEARN}#5358": (TransformsBeforeItFits(), "pca"),
    f"{LEARN}#4420": (ScalesOnlyACopy(copy=False), "any"),
    f"{LEARN}#4154": (has_no_degrees_of_freedom, "neighbors"),
    "JAVI897/Laplacian-Eigenmaps#2": (leaves_the_heat_kernel_unsquared, "kernel"),
    f"{LEARN}#29127": (divides_its_start_by_its_spread, "neighbors"),
    "pavlin-policar/openTSNE#238": (ReportsANegativeDivergence(), "neighbors"),
}
MISSED = {
    f"{LEARN}#17693": "the count overflows only past 90,000 rows, far beyond the default max_rows",
    "JAVI897/Laplacian-Eigenmaps#2": "the family does not say which kernel is right",
    f"{LEARN}#29127": "no example has all rows equal, on which t-SNE would end the test run with a segfault",
}


def is_caught(reducer, family):
    max_rows = 1001 if family == "neighbors" else 120
    try:
        outcomes = check_laws(reducer, family=family, examples=10, max_rows=max_rows, shrink=False)
    except InputError as refusal:
        return "cannot be run as given" in str(refusal)
    return any(outcome.status == "failed" for outcome in outcomes)


@pytest.mark.slow
@pytest.mark.parametrize("source", BUGS)
def test_a_reported_bug_is_caught_unless_it_is_a_known_miss(source):
    assert is_caught(*BUGS[source]) == (source not in MISSED)


@pytest.mark.slow
def test_the_overflow_is_caught_once_max_rows_reaches_it():
    law = "partial_fit_sees_all_its_batches"
    [outcome] = check_laws(CountsInThirtyTwoBits(), laws=[law], max_rows=120_000, examples=1, shrink=False)
    assert (outcome.status, outcome.counterexample.recipe.rows) == ("failed", 119_999)


@pytest.mark.slow
@pytest.mark.parametrize(("reducer", "family"), [(Smacof(), "smacof"), (ScalesOnlyACopy(), "any")])
def test_the_hosts_of_the_bugs_are_sound(reducer, family):
    assert not is_caught(reducer, family)
