import sys
import zipfile
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.lib import format as npy
from scipy import sparse

from shadowcheck import InputError
from tests.audit.reading import load

X = np.random.default_rng(0).normal(size=(12, 3)).astype(np.float32)
Y = X[:, :2] * 2
IDS = [f"c{i}" for i in range(12)]
KINDS = ["a", "b"] * 6


def test_npz_parts_keep_their_dtype_and_name_the_embeddings():
    np.savez_compressed("a.npz", X=X, Y=Y, kinds=KINDS)
    inputs = load("a.npz:X", ["a.npz:Y"], labels="kinds")
    np.testing.assert_array_equal(inputs.data, X, strict=True)
    np.testing.assert_array_equal(inputs.embeddings["Y"], Y, strict=True)
    assert inputs.labels.tolist() == KINDS
    with pytest.raises(InputError, match="It has: X, Y, kinds"):
        load("a.npz", ["a.npz:Y"])


def test_a_sparse_npz_stays_sparse_and_damaged_indices_are_refused():
    matrix = sparse.csr_array(X)
    sparse.save_npz("s.npz", matrix)
    np.testing.assert_array_equal(load("s.npz", []).data.toarray(), X)
    matrix.indices[0] = 99
    sparse.save_npz("s.npz", matrix)
    with pytest.raises(InputError, match="indices"):
        load("s.npz", [])


@pytest.mark.parametrize("index", [None, IDS, np.arange(12) ** 2, pd.Index(np.arange(12) ** 2, name="n")])
def test_parquet_leaves_out_its_index_and_categories(index):
    table = pd.DataFrame(X, index, list("abc")).assign(stage=pd.Categorical(["1", "2"] * 6), note=KINDS)
    table.to_parquet("t.parquet")
    table[::-1].to_parquet("reversed.parquet")
    inputs = load("t.parquet", ["reversed.parquet:a,b"], labels="note", align="id")
    np.testing.assert_array_equal(inputs.data, X, strict=True)
    np.testing.assert_array_equal(inputs.embeddings["reversed"], X[:, :2])
    assert inputs.labels.tolist() == KINDS


def test_parquet_column_of_vectors():
    pd.DataFrame({"id": IDS, "vector": list(X)}).to_parquet("t.parquet")
    np.testing.assert_array_equal(load("t.parquet", []).data, X)


def test_parquet_missing_value():
    pd.DataFrame({"a": X[:, 0], "b": [1.5, None] * 6}).to_parquet("t.parquet")
    with pytest.raises(InputError, match="data row 2, column 'b': missing"):
        load("t.parquet", [])


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
def test_h5ad(store):
    cells = anndata.AnnData(store(X), pd.DataFrame({"kind": pd.Categorical(KINDS)}, IDS), obsm={"X_umap": Y})
    cells.var_names = ["g1", "g2", "g3"]
    cells.write_h5ad("cells.h5ad")
    pd.DataFrame(Y, IDS)[::-1].to_csv("tsne.csv")
    inputs = load("cells.h5ad:X", ["cells.h5ad:X_umap", "tsne.csv"], labels="kind")
    assert sparse.issparse(inputs.data) == (store is not np.asarray)
    np.testing.assert_array_equal(sparse.csr_array(inputs.data).toarray(), X)
    np.testing.assert_allclose(list(inputs.embeddings.values()), [Y, Y], rtol=1e-6)
    assert (inputs.ids.tolist(), inputs.labels.tolist(), inputs.columns) == (IDS, KINDS, ["g1", "g2", "g3"])
    with pytest.raises(InputError, match="Did you mean 'X_umap'"):
        load("cells.h5ad:X", ["cells.h5ad:umap"])


def test_h5ad_in_the_layout_before_anndata_0_7():
    import h5py

    with h5py.File("old.h5ad", "w") as file:
        file["X"] = X
        file["obs"] = np.array([(name,) for name in IDS], [("index", "S3")])
        file["var"] = np.array([(name,) for name in "abc"], [("index", "S1")])
        file["obsm"] = np.array([(row,) for row in Y], [("X_umap", "f4", 2)])
    inputs = load("old.h5ad:X", ["old.h5ad:X_umap"])
    np.testing.assert_array_equal(inputs.embeddings["X_umap"], Y)
    assert inputs.ids.tolist() == IDS


@pytest.mark.parametrize(("extra", "module"), [("h5ad", "anndata.io"), ("parquet", "pyarrow.parquet")])
def test_a_missing_extra_names_its_install_command(extra, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    Path(f"t.{extra}").touch()
    with pytest.raises(InputError, match=rf'pip install "\.\[{extra}\]"'):
        load(f"t.{extra}", [])


def test_sizes_are_refused_from_the_header_alone():
    import h5py

    shape = (10**7, 10**4)
    with zipfile.ZipFile("big.npz", "w") as archive, archive.open("X.npy", "w") as file:
        npy.write_array_header_1_0(file, {"descr": "<f8", "fortran_order": False, "shape": shape})
    anndata.AnnData(X).write_h5ad("big.h5ad")
    with h5py.File("big.h5ad", "a") as file:
        file["obsm"].create_dataset("huge", shape, "f8", chunks=(10, 10))
    for name in ("big.npz", "big.h5ad:huge"):
        with pytest.raises(InputError, match="past the limit"):
            load(name, [])
