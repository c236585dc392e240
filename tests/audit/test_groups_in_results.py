"""Labels, groups and answers in the JSON and the table of points."""

import csv
import io
import json

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from shadowcheck import compare
from shadowcheck.report.audit_data import audit_document, points_table
from shadowcheck.report.output import to_json
from tests.audit.cell_types import cell_types

TOPICS = ["neighbours", "gaps", "overlaps", "distances", "sizes", "outliers"]


def as_json(audits):
    return json.loads(to_json(audit_document(audits)), parse_constant=pytest.fail)


def test_the_json_names_groups_and_gives_their_statistics():
    cells = cell_types()
    document = as_json(cells.audits)
    assert document["schema"] == 1
    assert document["labels"] == {name: int(np.sum(cells.labels == name)) for name in set(cells.labels)}
    good, bad = document["embeddings"]
    assert [answer["topic"] for answer in bad["answers"]] == TOPICS
    assert [entry["answers"][2]["answer"] for entry in (good, bad)] == ["yes", "no"]
    assert bad["in_data"]["knn_accuracy"] == 1

    merged = next(finding for finding in bad["findings"] if finding["code"] == "merged")
    assert (merged["about"], sorted(merged["groups"][0])) == ("map", ["=B", "T"])
    assert merged["labels"] == cells.labels[merged["rows"]].tolist()
    assert {bad["pairs"][0]["first"], bad["pairs"][0]["second"]} == {"=B", "T"}
    assert bad["pair_count"] == len(bad["pairs"]) == 6
    for group in bad["groups"]:
        members = cells.labels == group["group"]
        assert group["rows"] == members.sum()
        assert group["spread_data"] == pytest.approx(np.median(pdist(cells.X[members])))
        assert group["spread_map"] == pytest.approx(np.median(pdist(cells.maps["bad"][members])))


def test_numbers_as_labels_become_text_and_the_worst_pairs_are_kept():
    rng, labels = np.random.default_rng(0), np.arange(50).repeat(20)
    X = 100 * np.c_[labels // 7, labels % 7] + rng.normal(size=(1000, 2))
    Y = np.where(labels[:, None] == 49, X - X[-20:].mean(axis=0) + X[-40:-20].mean(axis=0), X)
    (entry,) = as_json(compare(X, {"map": Y}, labels=labels, names="stress"))["embeddings"]
    assert {group["group"] for group in entry["groups"]} == set(map(str, range(50)))
    assert (entry["pair_count"], len(entry["pairs"])) == (50 * 49 // 2, 1000)
    assert {entry["pairs"][0]["first"], entry["pairs"][0]["second"]} == {"48", "49"}


def test_the_table_of_points_has_labels_that_no_spreadsheet_runs():
    cells = cell_types()
    rows = list(csv.DictReader(io.StringIO(points_table(cells.audits))))
    expected = [label.replace("=", "'=") for label in cells.labels] * 2
    assert [row["label"] for row in rows] == [row["group"] for row in rows] == expected


def test_without_labels_the_groups_are_islands():
    cells = cell_types()
    audits = compare(cells.X, {"good": cells.maps["good"]}, names="stress")
    rows = list(csv.DictReader(io.StringIO(points_table(audits))))
    assert {row["label"] for row in rows} == {""}
    matches = {(row["group"], label) for row, label in zip(rows, cells.labels, strict=True) if row["group"]}
    assert sorted(island for island, _ in matches) == [f"island {number}" for number in (1, 2, 3, 4)]
    assert as_json(audits)["labels"] is None
