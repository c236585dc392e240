"""No function writes to its input, and a table's container and row order do not change its result."""

import pickle
from contextlib import suppress

import anndata
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from shadowcheck import InputError, audit, files, measure
from shadowcheck.measures import METRICS
from shadowcheck.testing import assert_same_embedding
from shadowcheck.validation import as_matrix

SEEDS = st.integers(0, 2**32 - 1)
NAMES = ["stress", "trustworthiness", "neighborhood_hit"]


def untidy_csr(values):
    """Each entry stored as two halves, with the columns in falling order."""
    rows, width = values.shape
    halves = np.repeat(values[:, ::-1] / 2, 2, axis=1).ravel()
    columns = np.tile(np.repeat(np.arange(width)[::-1], 2), rows)
    return sparse.csr_array((halves, columns, np.arange(rows + 1) * 2 * width), values.shape)


CONTAINERS = [np.array, np.asfortranarray, pd.DataFrame, untidy_csr, sparse.coo_array, sparse.csc_matrix]


def contents(value):
    if sparse.issparse(value):
        return {name: part.tobytes() for name, part in vars(value).items() if isinstance(part, np.ndarray)}
    return pickle.dumps(np.array(value))


@pytest.mark.parametrize("container", CONTAINERS)
@given(SEEDS, st.sampled_from([metric for metric in METRICS if metric != "precomputed"]))
@settings(max_examples=settings().max_examples // 3)  # for each container, and each is a whole audit
def test_no_function_writes_to_its_input(container, seed, metric):
    rng = np.random.default_rng(seed)
    X = container(rng.random((12, 9)) * (rng.random((12, 9)) < 0.7))
    inputs = X, container(rng.normal(size=(12, 2))), np.arange(12) % 3
    before = list(map(contents, inputs))
    for function in (measure, audit):
        with suppress(InputError):  # some metrics are undefined on some rows
            function(*inputs[:2], labels=inputs[2], metric=metric)
    assert_same_embedding(inputs[1], inputs[1])
    assert list(map(contents, inputs)) == before


def test_jaccard_leaves_duplicate_entries_alone_and_reads_their_sum():
    rng = np.random.default_rng(0)
    values, Y = (rng.random((20, 30)) < 0.5) * 1.0, rng.normal(size=(20, 2))
    matrix = untidy_csr(values)
    before = contents(matrix)
    as_matrix(matrix, "X").sum_duplicates()  # as many of SciPy's methods do, in place
    assert contents(matrix) == before
    for part in (matrix.data, matrix.indices, matrix.indptr):
        part.flags.writeable = False
    assert dict(measure(matrix, Y, metric="jaccard")) == dict(measure(values, Y, metric="jaccard"))


ID_STYLES = [
    lambda n: pd.Index([f'cell "{i}", é' for i in range(n)]),
    lambda n: pd.Index(np.arange(n) * 7 + 100, name="id"),
    lambda n: pd.date_range("2024-01-01", periods=n, freq="12h", name="time"),
]


def stored(frame, path):
    if path.suffix == ".h5ad":
        obs = frame.select_dtypes(exclude="number").set_axis(frame.index.astype(str))
        anndata.AnnData(frame.select_dtypes("number").to_numpy(), obs).write_h5ad(path)
        return f"{path}:X"
    (frame.to_csv if path.suffix == ".csv" else frame.to_parquet)(path)
    return str(path)


@given(SEEDS, st.sampled_from(ID_STYLES), st.lists(st.sampled_from(["csv", "parquet", "h5ad"]), min_size=2))
def test_a_table_scores_alike_in_any_container_and_row_order(tmp_path_factory, seed, style, formats):
    rng, n = np.random.default_rng(seed), 15
    X, Y, kinds = rng.normal(size=(n, 3)), rng.normal(size=(n, 2)), rng.permutation(list("abc") * 5)
    expected = pytest.approx(dict(measure(X, Y, NAMES, labels=kinds)), abs=1e-12)
    data = pd.DataFrame(X, style(n), ["CD4", "IDS", "MYC"]).assign(kind=kinds).iloc[rng.permutation(n)]
    drawn = pd.DataFrame(Y, style(n), ["u", "v"]).iloc[rng.permutation(n)]
    assert dict(measure(data, drawn, NAMES, labels="kind")) == expected

    folder = tmp_path_factory.mktemp("tables")
    paths = stored(data, folder / f"x.{formats[0]}"), stored(drawn, folder / f"y.{formats[1]}")
    loaded = files.load(paths[0], paths[1:], labels="kind")
    assert dict(measure(loaded.data, *loaded.embeddings.values(), NAMES, labels=loaded.labels)) == expected
