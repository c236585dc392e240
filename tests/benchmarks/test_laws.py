"""All the laws of the quick profile, on the cheapest reducer and on the dearest."""

import pytest
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from shadowcheck.laws import check_laws


@pytest.mark.parametrize(
    ("reducer", "failures", "target"),
    [(PCA(2, svd_solver="full"), 0, "15 s"), (PCA(2), 2, "15 s"), (TSNE(), 0, "120 s")],
    ids=["pca", "pca_with_two_failures_to_shrink", "tsne"],
)
def test_all_laws(benchmark, note, reducer, failures, target):
    outcomes = benchmark.pedantic(check_laws, [reducer])
    examples = sum(outcome.examples for outcome in outcomes)
    note(f"{benchmark.stats['min']:.1f} s for {examples} examples (target {target})")
    assert sum(outcome.status == "failed" for outcome in outcomes) == failures
