"""Findings about single rows and columns, each beside a control."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris, load_wine

from shadowcheck.linear import pca
from tests.findings import oracles
from tests.findings.cases import blobs, drawn_at, found, sheet, statuses

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

PLACES = np.array([[0, 0], [20, 0], [0, 20], [20, 20]])
X, OFFSETS, LABELS = blobs(np.random.default_rng(0), PLACES, each=120, columns=8)
FAITHFUL = drawn_at(PLACES, OFFSETS)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def test_misplaced_names_the_rows_and_where_they_belong():
    drawn = FAITHFUL.copy()
    drawn[[3, 4, 5, 130]] = FAITHFUL[[400, 401, 402, 250]] + 0.01
    findings = found(X, drawn, labels=LABELS)
    assert findings.keys() == {"misplaced"}
    assert sorted(findings["misplaced"].rows) == [3, 4, 5, 130]
    assert findings["misplaced"].groups == (("d", "a"), ("c", "b"))
    assert "3 are drawn in 'd' but are nearest to 'a' in X" in findings["misplaced"].message
    share = int(re.search(r"(\d+)% of the data", findings["misplaced"].message)[1]) / 100
    assert share == pytest.approx(np.median(oracles.passed_over(X, drawn, [3, 4, 5, 130])), abs=0.07)


def test_misaligned_rows_of_a_sheet_are_misplaced_and_neither_tear_nor_fold(rng):
    data, flat = sheet(rng)
    flat[:50] = np.roll(flat[:50], 1, axis=0)
    findings = found(data, flat, ["misplaced", "torn", "folded"])
    assert findings.keys() == {"misplaced"}
    assert set(findings["misplaced"].rows) <= set(range(50))
    assert len(findings["misplaced"].rows) >= 35


def test_the_more_rows_are_misaligned_the_more_are_misplaced(rng):
    extents = []
    for share in (0.02, 0.1, 0.4, 1):
        rows, drawn = rng.permutation(len(X))[: int(share * len(X))], FAITHFUL.copy()
        drawn[rows] = FAITHFUL[np.roll(rows, 1)]
        extents.append(found(X, drawn, "misplaced")["misplaced"].extent / share)
    assert 0.4 < min(extents) <= max(extents) <= 1


def test_crowding_is_not_misplacement(rng):
    cloud = rng.normal(size=(600, 6))
    rows = np.arange(600)
    assert np.median(oracles.passed_over(cloud, cloud[:, :2], rows)) > 0.1
    assert not found(cloud, cloud[:, :2], "misplaced")


def test_hidden_outliers_come_worst_first_with_both_numbers():
    data = X.copy()
    data[[7, 200], [5, 6]] += [12, 30]
    centred = FAITHFUL.copy()
    centred[[7, 200]] = PLACES[:2]
    finding = found(data, centred, labels=LABELS)["hidden_outliers"]
    assert (finding.rows.tolist(), finding.groups) == ([200, 7], (("b",), ("a",)))
    printed = [float(number) for number in re.findall(r"([\d.]+) times", finding.message)]
    assert printed == pytest.approx([oracles.isolation(points)[200] for points in (data, centred)], rel=0.05)
    centred[[7, 200]] += [[-12, 0], [30, 0]]
    assert not found(data, centred, "hidden_outliers")


@pytest.mark.parametrize("columns", [2, 3, 5, 30])
def test_the_tail_of_a_gaussian_is_no_outlier(rng, columns):
    cloud = rng.normal(size=(800, columns))
    evened_out = cloud[:, :2].argsort(axis=0).argsort(axis=0)
    assert not found(cloud, evened_out, "hidden_outliers")


def test_a_row_thrown_out_dominates_the_map_and_is_named():
    drawn, ids = FAITHFUL.copy(), [f"cell {row}" for row in range(len(X))]
    drawn[9] = 900
    finding = found(pd.DataFrame(X, ids), drawn)["dominated"]
    assert (finding.rows.tolist(), finding.about) == ([9], "map")
    assert "'cell 9'" in finding.message
    assert "ordinary in X" in finding.advice


def test_a_placeholder_value_dominates_the_data_and_its_pca():
    data = X.copy()
    data[9, 5] = -9999
    finding = found(data, pca(data, 2).scores)["dominated"]
    assert (finding.rows.tolist(), finding.about) == ([9], "data")
    assert "far out in X too" in finding.advice


def test_a_few_rows_can_own_an_axis_without_setting_the_extent(rng):
    data = rng.normal(size=(400, 6)) * [10, 0.2, 0.2, 0.2, 0.2, 0.2]
    data[:2, 3] = 25
    finding = found(data, pca(data, 2).scores)["dominated"]
    assert sorted(finding.rows) == [0, 1]
    assert finding.message.startswith("Axis 2")


def test_one_column_dominates_unless_the_metric_scales_it():
    wine = load_wine(as_frame=True).data
    drawn = pca(wine.to_numpy(), 2).scores
    finding = found(wine, drawn)["dominated"]
    assert ("'proline'" in finding.message, finding.about) == (True, "data")
    assert statuses(wine, drawn, "dominated", metric="seuclidean") == {"dominated": "clear"}


@pytest.mark.parametrize("metric", ["euclidean", "cosine"])
def test_a_batch_of_one_vector_is_repeated_rows(metric):
    data = X.copy()
    data[100:140] = 1
    finding = found(data, FAITHFUL, "repeated_rows", metric=metric)["repeated_rows"]
    assert (finding.rows.tolist(), finding.extent, finding.about) == (list(range(100, 140)), 40 / 480, "data")


def test_one_duplicate_or_even_replicates_are_not_repeated_rows():
    for data in (load_iris().data, np.repeat(X[:50], 12, axis=0)):
        assert statuses(data, data[:, :2], "repeated_rows") == {"repeated_rows": "clear"}


def test_findings_about_the_data_come_last():
    data, drawn = np.c_[X, np.zeros((len(X), 8))], FAITHFUL.copy()
    drawn[3] = FAITHFUL[400] + 0.01
    assert [(code, f.about) for code, f in found(data, drawn).items()] == [
        ("misplaced", "map"),
        ("zero_variance", "data"),
    ]
