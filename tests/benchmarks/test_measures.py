"""The measures beside scikit-learn, SciPy, faiss and ZADU, on PyTorch too where that is installed."""

import os
import subprocess
import sys
from functools import partial
from importlib.util import find_spec

import faiss
import numpy as np
import pytest
from scipy import sparse, stats
from scipy.spatial import KDTree
from scipy.spatial.distance import pdist
from sklearn.manifold import trustworthiness
from sklearn.metrics import pairwise_distances, silhouette_score

from shadowcheck import measure
from tests.benchmarks.data import clusters, log_counts, text_vectors
from tests.peers import zadu

BOTH = ["trustworthiness", "continuity"]
BACKENDS = ["numpy", "torch"] if find_spec("torch") else ["numpy"]


def zadus(X, Y, names, labels=None):
    return {f"ZADU {backend}": partial(zadu, X, Y, names, labels, backend) for backend in BACKENDS}


def scikit_learn(X, Y, k=20, metric="euclidean"):
    trust = trustworthiness(X, Y, n_neighbors=k, metric=metric)
    if metric != "euclidean":  # its second space is always Euclidean, where unit rows rank as cosine does
        X = X / np.linalg.norm(X, axis=1, keepdims=True)
    return {"trustworthiness": trust, "continuity": trustworthiness(Y, X, n_neighbors=k)}


def assert_agree(scores, peers, tolerance=1e-7):
    for values in peers.values():
        assert {name: scores[name] for name in values} == pytest.approx(values, abs=tolerance)


@pytest.mark.parametrize(
    ("n", "columns", "target"), [(10_000, 50, "25x"), (1000, 50, "5x"), (5000, 784, "7x"), (5000, 3072, "4x")]
)
def test_trustworthiness_and_continuity(race, n, columns, target):
    X, Y, _ = clusters(n, columns)
    peers = {"scikit-learn": lambda: scikit_learn(X, Y)}
    if columns == 50:  # on wide data ZADU takes five to ten times as long as scikit-learn
        peers |= zadus(X, Y, BOTH)
    assert_agree(*race(lambda: measure(X, Y, BOTH), peers, target))


@pytest.mark.parametrize(("n", "columns"), [(10_000, 50), (5000, 784), (5000, 3072), (20_000, 768)])
def test_neighbor_recall(race, n, columns):
    X, Y, _ = clusters(n, columns)

    def flat_search_and_tree():
        index, rows = faiss.IndexFlatL2(columns), X.astype(np.float32)
        index.add(rows)
        in_data, in_map = index.search(rows, 21)[1][:, 1:], KDTree(Y).query(Y, 21, workers=-1)[1][:, 1:]
        return {"neighbor_recall": (in_data[:, :, None] == in_map[:, None]).sum() / in_data.size}

    # The peer's float32 misplaces a few neighbours.
    assert_agree(*race(lambda: measure(X, Y, "neighbor_recall"), {"faiss": flat_search_and_tree}, "1x"), 1e-4)


@pytest.mark.parametrize("metric", ["cosine", "jaccard"])
def test_sparse_metrics(race, metric):
    X = sparse.random_array((900, 20_000), density=0.05, rng=0, format="csr")
    race(lambda: measure(X, np.random.default_rng(0).normal(size=(900, 2)), metric=metric))


def test_spearman(race):
    X, Y, _ = clusters(10_000)
    peers = {"SciPy": lambda: {"spearman": stats.spearmanr(pdist(X), pdist(Y)).statistic}}
    assert_agree(*race(lambda: measure(X, Y, "spearman"), peers | zadus(X, Y, ["spearman"]), "50x"))


def test_kendall_and_inversion_rate(race):
    X, Y, _ = clusters(10_000)

    def scipy():
        tau = stats.kendalltau(pdist(X), pdist(Y)).statistic
        return {"kendall": tau, "inversion_rate": (1 - tau) / 2}

    assert_agree(*race(lambda: measure(X, Y, ["kendall", "inversion_rate"]), {"SciPy": scipy}, "25x"), 1e-5)


@pytest.mark.parametrize(
    "names",
    [
        "stress",
        "raw_stress",
        "pearson",
        "nonmetric_stress",
        "lcmc",
        "mrre_false mrre_missing",
        "density_l1 density_kl",
        "neighborhood_hit",
        "distance_consistency",
        "silhouette",
        "class_trustworthiness class_continuity",
        "label_trustworthiness label_continuity",
    ],
)
def test_other_measures(race, names):
    X, Y, labels = clusters(10_000)
    peers = zadus(X, Y, names.split(), labels)
    if names == "silhouette":
        peers["scikit-learn"] = lambda: {"silhouette": silhouette_score(Y, labels)}
    target = "5x" if names == "stress" else "2x"
    assert_agree(*race(lambda: measure(X, Y, names.split(), labels=labels), peers, target), 1e-6)


@pytest.mark.parametrize(
    "kind", ["float32", "heavy ties", "sentinel", "wide cosine", "sparse", "counts", "k=500"]
)
def test_awkward_trustworthiness_and_continuity(race, kind):
    X, Y, _ = clusters(10_000)
    options = {"wide cosine": {"metric": "cosine"}, "k=500": {"k": 500}}.get(kind, {})
    if kind == "float32":
        X, Y = X.astype(np.float32), Y.astype(np.float32)
    if kind == "heavy ties":
        X, Y = np.round(X / 4), np.round(Y)
    if kind == "sentinel":
        X[0, 0] = 1e6
    if kind == "wide cosine":
        X, Y = text_vectors(10_000)
    if kind == "counts":
        X, Y = log_counts(10_000)
    if kind == "sparse":
        X = sparse.random_array((10_000, 5000), density=0.01, rng=0, format="csr")
        Y = X @ np.random.default_rng(0).normal(size=(5000, 2))
    peers = {"scikit-learn": lambda: scikit_learn(X, Y, **options)}
    # The peer breaks ties by row order, so there it only agrees roughly.
    tolerance = {"heavy ties": 1e-2, "float32": 1e-5, "wide cosine": 1e-5, "counts": 1e-5}.get(kind, 1e-7)
    assert_agree(*race(lambda: measure(X, Y, BOTH, **options), peers), tolerance)


def test_precomputed_distances(race):
    X, Y, _ = clusters(5000)
    D = pairwise_distances(X)
    peer = lambda: {"trustworthiness": trustworthiness(D, Y, n_neighbors=20, metric="precomputed")}  # noqa: E731
    assert_agree(
        *race(lambda: measure(D, Y, "trustworthiness", metric="precomputed"), {"scikit-learn": peer})
    )


def in_new_process(n, call, cache=None):
    """The seconds from importing shadowcheck to the result, and the whole process's peak memory."""
    program = f"""
import re, time
from tests.benchmarks.data import clusters
X, Y, _ = clusters({n})
start = time.perf_counter()
from shadowcheck import measure
{call}
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
print(f"{{time.perf_counter() - start:.2f}} s, {{peak * 1024 / 1e9:.2f}} GB in all")
"""
    environment = os.environ | ({"NUMBA_CACHE_DIR": str(cache)} if cache else {})
    return subprocess.check_output([sys.executable, "-c", program], env=environment, text=True).strip()


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize(
    ("n", "call"),
    [
        (10_000, "measure(X, Y, exact=True)"),
        (10_000, "measure(X, Y)"),
        (100_000, "measure(X, Y, ['trustworthiness', 'continuity', 'stress'])"),
        (1_000_000, "measure(X, Y, 'neighborhood_hit', labels=Y[:, 0] > 0)"),
        (1_000_000, "measure(X, Y, sample=1000)"),
    ],
)
def test_whole_process(note, n, call):
    note(in_new_process(n, call))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
@pytest.mark.parametrize("n", [200, 1000])
def test_first_call(note, tmp_path, n):
    cold, warm = (in_new_process(n, "measure(X, Y)", tmp_path) for _ in range(2))
    note(f"empty compile cache {cold}; warm {warm}")
