"""The three studies that rest on linear algebra: their verdicts, and that planted faults turn them."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from shadowcheck import linear
from shadowcheck.studies import linear_reduction, mahalanobis
from shadowcheck.studies.linear_reduction import eigenfaces
from shadowcheck.studies.linked_rings import fiedler
from shadowcheck.studies.mahalanobis import thresholds
from shadowcheck.studies.running import run_study
from tests.studies import computed


def having(verdict, result):
    return {claim.id for claim in result.claims if claim.verdict == verdict}


@pytest.mark.parametrize(
    ("study", "corrected", "fragile"),
    [
        ("linked-rings", {"centroids", "one-lump", "dip-cause"}, {"sign-separates", "spectral-perfect"}),
        ("mahalanobis", {"variances-shrink", "correlation-shrinks"}, set()),
        ("linear-reduction", {"lda-orthogonal"}, set()),
    ],
)
@pytest.mark.xdist_group("studies")
def test_no_other_claim_is_corrected_fragile_or_failed(study, corrected, fragile):
    verdicts = [having(verdict, computed(study)) for verdict in ("corrected", "fragile", "failed")]
    assert verdicts == [corrected, fragile, set()]


def test_drawing_in_pieces_equals_the_reference_on_the_whole_sample():
    whole = np.random.RandomState(1).random_sample((mahalanobis.ROWS, 2, 3))
    expected = linear.mahalanobis(whole[:, 0], whole[::-1, 1][:1000]).distances
    assert mahalanobis._draw(np.random.RandomState(1), 3).distances == pytest.approx(expected, rel=1e-11)


def test_the_sample_is_never_held_whole():
    tracemalloc.start()
    mahalanobis._draw(np.random.RandomState(1), 64)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < mahalanobis.ROWS * 64 * 8 / 5


def test_an_uncalibrated_distance_fails_the_thresholds(monkeypatch):
    def inflated(X, queries):
        result = linear.mahalanobis(X, queries)
        return replace(result, distances=1.1 * result.distances)

    monkeypatch.setattr(thresholds, "mahalanobis", inflated)
    assert having("failed", thresholds.calibrated_threshold(20)) == {"chi-square-exact", "f-exact"}


def test_an_unweighted_graph_fails_the_eigenvalue(monkeypatch):
    weighted = fiedler.graph_laplacian
    monkeypatch.setattr(fiedler, "graph_laplacian", lambda graph: weighted(graph.maximum(graph.T)))
    monkeypatch.setattr(fiedler, "spread", lambda function, tasks: [function(*task) for task in tasks])
    assert having("failed", fiedler.laplacian_section(range(1))) == {"eigenvalue"}


def test_uncentred_or_unaligned_fits_fail_their_claims(monkeypatch):
    def uncentred(X, *args, **options):
        model = linear.pca(X, *args, **options)
        return replace(model, scores=X @ model.axes)

    def idle(source, target, **options):
        return linear.procrustes(source, source, **options)

    monkeypatch.setattr(linear_reduction, "pca", uncentred)
    monkeypatch.setattr(eigenfaces, "procrustes", idle)
    failed = having("failed", run_study("linear-reduction"))
    assert {"pca-rotates", "pca-loss", "aligning-eigenfaces", "aligning-fisherfaces"} <= failed
