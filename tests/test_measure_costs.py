"""Memory follows the stored numbers and the rows, and histograms come close to sorting."""

import tracemalloc

import numpy as np
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits

from shadowcheck import measure
from shadowcheck.measures import measure_many, sizes
from tests.oracles import pair_values

RNG = np.random.default_rng(0)


def peak_of(call):
    tracemalloc.start()
    result, peak = call(), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return result, peak


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "correlation", "seuclidean", "jaccard", "hamming"])
def test_empty_columns_cost_nothing(metric):
    narrow, Y = sparse.random_array((100, 40), density=0.5, rng=0, format="csr"), RNG.normal(size=(100, 2))
    wide = sparse.csr_array((narrow.data, narrow.indices * 2**18, narrow.indptr), shape=(100, 2**24))
    scores, peak = peak_of(lambda: measure(wide, Y, metric=metric))
    assert peak < 2**24 * 4
    if metric != "correlation":  # which centres over the empty columns too
        assert dict(scores) == pytest.approx(dict(measure(narrow.toarray(), Y, metric=metric)), abs=1e-12)


def test_forty_maps_need_about_the_memory_of_four():
    X = RNG.normal(size=(300, 5))
    maps = {str(number): RNG.normal(size=(300, 2)) for number in range(40)}
    measure(X, X, sample=8)  # loads the kernels
    few, many = (
        peak_of(lambda count=count: measure_many(X, dict(list(maps.items())[:count]), sample=8))[1]
        for count in (4, 40)
    )
    assert many < 1.5 * few


def sheet(noise):
    X = RNG.random((2000, 3)) * [4, 1, noise]
    return X, X[:, :2]


BINNED = {
    "noise": lambda: (RNG.normal(size=(2000, 20)), RNG.normal(size=(2000, 2))),
    "nearly perfect": lambda: sheet(0.05),
    "whole numbers": lambda: (load_digits().data, load_digits().data[:, 20:23]),
    "half the rows far away": lambda: (
        np.column_stack([(X := sheet(1)[0]), 1e4 * (X[:, 2] > 0.5)]),
        X[:, :2],
    ),
}


@pytest.mark.parametrize("kind", BINNED)
def test_histograms_come_close_to_brute_force(kind, monkeypatch):
    monkeypatch.setattr(sizes, "SORT_UP_TO_ROWS", 1000)
    X, Y = BINNED[kind]()
    expected = pair_values(pdist(X), pdist(Y))
    tolerances = {"spearman": 1e-7, "kendall": 1e-5, "inversion_rate": 1e-5, "nonmetric_stress": 1e-4}
    binned, exact = measure(X, Y, tolerances), measure(X, Y, tolerances, exact=True)
    assert not exact.estimated
    for name, tolerance in tolerances.items():
        assert binned[name] == pytest.approx(expected[name], abs=tolerance), name
        assert exact[name] == pytest.approx(expected[name], abs=1e-6 if kind.startswith("half") else 1e-9), (
            name
        )
        assert binned.interval[name][0] - 1e-12 <= exact[name] <= binned.interval[name][1] + 1e-12, name
