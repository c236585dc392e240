"""The five studies use public names, and planted faults fail their claims. See scripts/plant_faults.py."""

import ast
import re
import tracemalloc
from dataclasses import replace
from importlib import import_module
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from shadowcheck import geometry, linear
from shadowcheck.studies import linear_reduction, mahalanobis
from shadowcheck.studies.linear_reduction import eigenfaces
from shadowcheck.studies.linked_rings import fiedler
from shadowcheck.studies.mahalanobis import sampling, thresholds
from shadowcheck.studies.running import run_study
from shadowcheck.studies.tesseract import shadows


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    """A fault planted here would not reach another process."""

    def in_turn(function, *choices):
        return [function(*task) for task in product(*choices)]

    for module in (fiedler, thresholds):
        monkeypatch.setattr(module, "in_workers", in_turn)


def having(verdict, result):
    return {claim.id for claim in result.claims if claim.verdict == verdict}


def inflated(X, queries):
    result = linear.mahalanobis(X, queries)
    return replace(result, distances=1.1 * result.distances)


def test_the_studies_import_only_public_names():
    files = list(Path(mahalanobis.__file__).parents[1].glob("*/*.py"))
    imports = [
        node
        for file in files
        for node in ast.walk(ast.parse(file.read_bytes()))
        if isinstance(node, ast.ImportFrom)
    ]
    ours = [node for node in imports if re.match(r"shadowcheck(?!\.studies)", node.module)]
    assert len(ours) > len(files)
    for node in ours:
        public = {*import_module(node.module).__all__, "geometry", "linear"}
        assert {alias.name for alias in node.names} <= public


def test_a_fault_in_the_geometry_fails_the_real_study(monkeypatch):
    true = geometry.perspective_projection
    monkeypatch.setattr(geometry, "perspective_projection", lambda points, camera: true(points, camera + 0.1))
    failed = having("failed", shadows.two_shadows())
    assert {"perspective-ratio", "shadow-perspective-stress"} <= failed
    assert not any("parallel" in id for id in failed)


def test_a_fault_in_the_distance_fails_every_printed_covariance(monkeypatch):
    monkeypatch.setattr(sampling, "mahalanobis", inflated)
    assert len(having("failed", mahalanobis._covariances())) == 3 + 36


def test_the_sample_is_never_held_whole():
    tracemalloc.start()
    sampling.draw(np.random.RandomState(1), 64)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < sampling.ROWS * 64 * 8 / 5


def test_an_uncalibrated_distance_fails_the_thresholds(monkeypatch):
    monkeypatch.setattr(thresholds, "mahalanobis", inflated)
    assert having("failed", thresholds.calibrated_threshold(20)) == {"chi-square-exact", "f-exact"}


def test_an_unweighted_graph_fails_the_eigenvalue(monkeypatch):
    weighted = fiedler.graph_laplacian
    monkeypatch.setattr(fiedler, "graph_laplacian", lambda graph: weighted(graph.maximum(graph.T)))
    assert having("failed", fiedler.laplacian_section(range(2))) == {"eigenvalue", "inner-edges"}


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
