"""Maps by real reducers, with every number that a finding prints checked against NumPy."""

import re

import numpy as np
import pytest
from sklearn.datasets import load_digits
from sklearn.manifold import TSNE

from shadowcheck.linear import pca
from tests.findings import oracles
from tests.findings.cases import blobs, found, statuses


def assert_sentences_hold(findings, X, Y, labels):
    """Two digits are printed, and large groups are sampled, so ratios agree to a tenth."""
    for code, finding in findings.items():
        ratios = [
            float(number.replace(",", "")) for number in re.findall(r"([\d.,]+) times", finding.message)
        ]
        shares = [int(number) / 100 for number in re.findall(r"(\d+)%", finding.message)]
        names = finding.groups[0] if finding.groups else ()
        if code == "merged":
            expected = [oracles.separations(points, labels)[names] for points in (Y, X)]
            assert shares == pytest.approx(expected, abs=0.07)
        elif code == "misleading_size":
            sizes = [oracles.spreads(points, labels) for points in (Y, X)]
            assert ratios == pytest.approx([size[names[0]] / size[names[1]] for size in sizes], rel=0.1)
        elif code == "misleading_distance":
            gaps = [oracles.centre_distances(points, labels) for points in (Y, X)]
            assert ratios == pytest.approx([gap[names[::2]] / gap[names[:2]] for gap in gaps], rel=0.1)
        elif code == "misplaced":
            assert shares == pytest.approx([np.median(oracles.passed_over(X, Y, finding.rows))], abs=0.07)
        elif code == "hidden_outliers":
            assert ratios == pytest.approx(
                [oracles.isolation(points)[finding.rows[0]] for points in (X, Y)], rel=0.1
            )


@pytest.fixture(scope="module")
def cells():
    """scanpy's sample of the 10x PBMC data (Zheng et al. 2017), with the UMAP that it ships."""
    sample = pytest.importorskip("scanpy").datasets.pbmc68k_reduced()
    return sample.obsm["X_pca"].astype(float), sample.obsm["X_umap"], sample.obs["bulk_labels"].to_numpy(str)


def test_a_umap_of_blood_cells_misleads_in_size_but_its_gaps_are_real(cells):
    X, Y, labels = cells
    findings = found(X, Y, labels=labels)
    assert "misleading_size" in findings
    assert not findings.keys() & {"torn", "no_better_than_chance"}
    assert_sentences_hold(findings, X, Y, labels)


@pytest.mark.parametrize("seed", range(4))
def test_the_exact_pca_of_blood_cells_is_not_chance(cells, seed):
    X = cells[0]
    assert statuses(X, X[:, :2], "no_better_than_chance", rng=seed) == {"no_better_than_chance": "clear"}


def test_the_pca_of_digits_merges_classes_that_t_sne_keeps_apart():
    X, labels = load_digits(return_X_y=True)
    X, labels = X[:700], labels[:700].astype(str)
    for Y, merges in [(pca(X, 2).scores, True), (TSNE(random_state=0).fit_transform(X), False)]:
        findings = found(X, Y, labels=labels)
        assert ("merged" in findings) == merges
        assert_sentences_hold(findings, X, Y, labels)


def test_t_sne_evens_out_clusters_of_unlike_spread_and_hides_an_outlier():
    X, _, labels = blobs(np.random.default_rng(0), [[0, 0], [40, 0], [0, 40]], [0.3, 1, 3], each=120)
    X[0, 5] = 8
    Y = TSNE(random_state=0).fit_transform(X)
    findings = found(X, Y, labels=labels)
    assert findings["misleading_size"].groups[0] == ("a", "c")
    assert "torn" not in findings
    assert_sentences_hold(findings, X, Y, labels)


def test_a_pca_that_rests_on_a_few_rows_is_not_chance_at_any_seed():
    """A sample of 256 rows often misses the 20 that make the first axes."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(4000, 10))
    X[:10, 0] += 60
    X[10:20, 1] += 60
    Y = pca(X, 2).scores
    for seed in range(4):
        assert statuses(X, Y, "no_better_than_chance", rng=seed) == {"no_better_than_chance": "clear"}
