"""An AnnData, in memory, backed or as a file, gives the scores of its parts passed as arrays."""

import tracemalloc

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from shadowcheck import InputError, audit, compare, measure

N = 60
RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(1.0, (N, 70)).astype(np.float32)
PCS, UMAP = RNG.normal(size=(N, 8)), RNG.normal(size=(N, 2))
IDS = [f"cell{i}" for i in range(N)]
KINDS = ["T", "B", "NK"] * 20


def cells(store=np.asarray, **parts):
    obs = pd.DataFrame({"cell_type": pd.Categorical(KINDS)}, IDS)
    return anndata.AnnData(store(COUNTS), obs, obsm={"X_pca": PCS, "X_umap": UMAP}, **parts)


def test_keys_name_the_map_the_data_and_the_labels():
    result = audit(cells(), "X_umap", use_rep="X_pca", labels="cell_type")
    assert dict(result.scores) == dict(audit(PCS, UMAP, labels=KINDS).scores)
    assert (result.name, result.use_rep, result.ids.tolist()) == ("X_umap", "obsm/X_pca", IDS)
    assert "The data is obsm/X_pca" in result._repr_html_()


def test_compare_takes_keys_and_joins_a_table_to_the_cells():
    assert list(compare(cells(), ["X_umap", "X_pca"])) == ["X_umap", "X_pca"]
    results = compare(cells(), {"key": "X_umap", "table": pd.DataFrame(UMAP, IDS)[::-1]})
    assert dict(results["table"].scores) == dict(results["key"].scores)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("backed", [None, "r"])
def test_backed_objects_and_views(store, backed):
    cells(store).write_h5ad("cells.h5ad")
    adata = anndata.read_h5ad("cells.h5ad", backed=backed)
    assert dict(measure(adata, "X_umap")) == pytest.approx(dict(measure(COUNTS, UMAP)))
    assert dict(measure(adata[10:], "X_umap")) == pytest.approx(dict(measure(COUNTS[10:], UMAP[10:])))


def test_a_backed_sparse_matrix_stays_sparse():
    wide = sparse.random_array((N, 200_000), density=1e-3, rng=0, format="csr")
    anndata.AnnData(wide, obsm={"X_umap": UMAP}).write_h5ad("wide.h5ad")
    adata = anndata.read_h5ad("wide.h5ad", backed="r")
    tracemalloc.start()
    measure(adata, "X_umap", "stress")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < N * 200_000 * 8 / 2


@pytest.mark.parametrize(
    ("recorded", "used", "values"),
    [
        (None, "X", COUNTS),
        ({}, "obsm/X_pca", PCS),
        ({"n_pcs": 3}, "obsm/X_pca[:, :3]", PCS[:, :3]),
        ({"n_pcs": 0}, "X", COUNTS),
        ({"use_rep": "X", "n_pcs": 3}, "X", COUNTS),
        ({"use_rep": "X_umap"}, "obsm/X_umap", UMAP),
    ],
)
def test_the_default_data_is_what_scanpy_built_its_graph_on(recorded, used, values):
    adata = cells(uns={} if recorded is None else {"neighbors": {"params": recorded}})
    result = audit(adata, "X_umap", names="stress")
    assert (result.use_rep, result.scores["stress"]) == (used, measure(values, UMAP)["stress"])


@pytest.mark.parametrize(("part", "values"), [("X_pca", PCS), ("X", COUNTS)])
def test_a_graph_of_another_metric_is_not_silently_measured_as_euclidean(part, values, run):
    adata = cells(uns={"neighbors": {"params": {"use_rep": part, "metric": "cosine"}}})
    with pytest.raises(InputError, match='Pass metric="cosine"'):
        measure(adata, "X_umap")
    assert dict(measure(adata, "X_umap", metric="cosine")) == dict(measure(values, UMAP, metric="cosine"))
    assert dict(measure(adata, "X_umap", use_rep=part)) == dict(measure(values, UMAP))
    adata.write_h5ad("cells.h5ad")
    run("cells.h5ad", "cells.h5ad:X_umap").assert_refused("--metric cosine")


def test_a_key_in_two_places_is_ambiguous():
    adata = cells(layers={"X_pca": COUNTS * 2})
    with pytest.raises(InputError, match="Write layers/X_pca or obsm/X_pca"):
        measure(adata, "X_umap", use_rep="X_pca")
    assert dict(measure(adata, "X_umap", use_rep="obsm/X_pca")) == dict(measure(PCS, UMAP))
    assert dict(measure(adata, "X_umap", use_rep="layers/X_pca")) == dict(measure(COUNTS * 2, UMAP))


@pytest.mark.parametrize("clusters", [np.arange(N) % 4, pd.Categorical(np.arange(N) % 4)])
def test_clusters_in_an_obsm_table_are_no_feature(clusters):
    adata = cells()
    adata.obsm["table"] = pd.DataFrame(UMAP, IDS, ["u", "v"]).assign(leiden=clusters)
    assert measure(UMAP, UMAP)["stress"] == measure(adata, "table", use_rep="X_umap")["stress"] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"Y": "umap"}, "Did you mean 'X_umap'"),
        ({"labels": "celltype"}, "Did you mean 'cell_type'"),
        ({"X": PCS}, "Cannot read Y, which is or holds a str"),
        ({"X": PCS, "Y": UMAP, "use_rep": "X_pca"}, "use_rep names a part of an AnnData"),
        ({"X": [cells()] * N, "Y": UMAP}, "Cannot read X, which is or holds a AnnData"),
        ({"labels": cells()}, "Cannot read labels"),
        ({"X": cells(uns={"neighbors": {"params": {"use_rep": "X_scvi"}}})}, "obsm/X_scvi, which is gone"),
    ],
)
def test_what_cannot_be_read_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        measure(**{"X": cells(), "Y": "X_umap"} | arguments)


def test_scores_say_which_part_was_the_data():
    scores = measure(cells(), "X_umap", "stress", use_rep="X_pca")
    assert scores.use_rep == "obsm/X_pca"
    assert "obsm/X_pca" in repr(scores)
