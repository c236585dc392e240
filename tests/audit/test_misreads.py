"""Tables that invite a silent misread give the true numbers in the true order, or are refused."""

import os
import pickle
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import anndata
import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import zarr
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import mmwrite
from sklearn.datasets import load_digits, load_iris, load_wine

from shadowcheck import InputError, audit, measure, scorer
from shadowcheck.files import Flags, text
from shadowcheck.testing import assert_faithful
from tests.audit.reading import load

N = 200
RNG = np.random.default_rng(0)
X, ORDER = RNG.normal(size=(N, 3)), RNG.permutation(N)
IDS = np.array([f"c{i}" for i in range(N)])
KINDS = np.where(X[:, 0] > 0, "high", "low")
DATA, MAP = pd.DataFrame(X, columns=list("abc")), pd.DataFrame(X, columns=list("uvw"))
DAYS = pd.date_range("2024-03-30", periods=N, freq="h", name="time")
VISITS = pd.MultiIndex.from_product([IDS[:50], [1, 2, 3, 4]], names=["sample", "visit"])


def save(frame, path, **options):
    (frame.to_csv if path.endswith("csv") else frame.to_parquet)(path, **options)
    return path


def test_every_entry_point_joins_tables_and_labels():
    data, shuffled = DATA.set_axis(IDS), MAP.set_axis(IDS).iloc[ORDER]
    labels, name = pd.Series(KINDS, IDS)[::-1], "class_continuity"

    class Reducer:
        def transform(self, _):
            return shuffled

    expected = measure(X, X, ["stress", "neighborhood_hit"], labels=KINDS)
    assert dict(measure(data, shuffled, expected, labels=labels)) == dict(expected)
    assert dict(audit(data, shuffled, names=expected, labels=labels).scores) == dict(expected)
    assert scorer(name)(Reducer(), data, labels) == measure(X, X, name, labels=KINDS)[name]
    assert_faithful(data, shuffled, require="stress<=1e-9")
    assert measure(data, shuffled, align="position")["trustworthiness"] < 0.6


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (np.arange(N) + 1000, (np.arange(N) + 1000).astype(str)),
        (DAYS, DAYS.as_unit("us")),
        (DAYS.tz_localize("UTC"), DAYS.tz_localize("UTC").tz_convert("Europe/Oslo")),
        (VISITS, VISITS),
        (VISITS, VISITS.swaplevel()),
        (VISITS.set_names([None, None]), VISITS.set_names([None, None])),
    ],
    ids=["integers and text", "units", "zones", "two levels", "swapped levels", "unnamed levels"],
)
def test_ids_of_any_type_are_joined_across_formats(ours, theirs):
    data, shuffled = DATA.set_axis(ours), MAP.set_axis(theirs).iloc[ORDER]
    assert measure(data, shuffled)["trustworthiness"] == 1
    for first, second in [("csv", "csv"), ("csv", "parquet"), ("parquet", "csv"), ("parquet", "parquet")]:
        inputs = load(save(data, f"x.{first}"), [save(shuffled, f"y.{second}")])
        assert_array_equal([inputs.data, inputs.embeddings["y"]], [X, X])


@pytest.mark.parametrize("start", [0, 1000])
def test_integer_ids_that_nearly_agree_are_refused(start):
    ids = np.arange(N) + start
    with pytest.raises(InputError, match="align"):
        measure(DATA.set_axis(ids), MAP.set_axis([*ids[:-1], 9999]).iloc[ORDER])


def test_a_training_split_matches_a_freshly_numbered_map_by_position():
    split = DATA.iloc[ORDER[:150]]
    assert measure(split, pd.DataFrame(split.to_numpy()))["trustworthiness"] == 1


def test_a_shared_column_in_another_order_is_refused():
    with pytest.raises(InputError, match="column 'kind' in different orders"):
        measure(DATA.assign(kind=KINDS), MAP.assign(kind=KINDS).iloc[ORDER].reset_index(drop=True))


@pytest.mark.parametrize("name", ["IDS", "Sample", "class", "index", "cell_id"])
@pytest.mark.parametrize("path", ["x.csv", "x.parquet"])
def test_a_name_never_demotes_fractions(name, path):
    assert_array_equal(load(save(DATA.rename(columns={"b": name}), path, index=False), []).data, X)


def test_categories_are_left_out_unless_they_are_keys():
    table = DATA.assign(stage=pd.Categorical(np.arange(N) % 3), key=pd.Categorical(IDS))
    shuffled = MAP.assign(key=pd.Categorical(IDS)).iloc[ORDER]
    inputs = load(save(table, "x.parquet"), [save(shuffled, "y.parquet", index=False)])
    assert_array_equal([inputs.data, inputs.embeddings["y"]], [X, X])


def test_a_headerless_class_column_is_doubted_beside_other_whole_numbers():
    np.savetxt("x.csv", np.c_[X[:, 0], np.arange(N) % 70, X[:, 1], np.arange(N) % 3 + 1], delimiter=",")
    with pytest.raises(InputError, match=r"--drop x\.csv:4"):
        load("x.csv", [])


@pytest.mark.parametrize("path", ["x.csv", "x.parquet"])
def test_vectors_are_read_and_ragged_lists_ignored(path):
    table = pd.DataFrame({"tokens": [[7] * (1 + i % 9) for i in range(N)], "vector": X.tolist()})
    assert_array_equal(load(save(table, path), []).data, X)
    table.loc[0, "vector"] = None
    with pytest.raises(InputError, match=r"data row 1\)?, column 'vector': missing"):
        load(save(table, path), [])


def test_vectors_as_numpy_prints_them():
    np.testing.assert_allclose(load(save(pd.DataFrame({"v": list(X)}), "x.csv"), []).data, X, atol=1e-7)
    with pytest.raises(InputError, match=r"data row 1\), column 'v': NumPy shortened"):
        load(save(pd.DataFrame({"v": list(RNG.normal(size=(9, 2000)))}), "x.csv"), [])


def test_a_stale_range_index_is_read_as_pandas_reads_it():
    pq.write_table(pa.Table.from_pandas(DATA.set_axis(pd.RangeIndex(5, 5 + N))).take(ORDER[:50]), "x.parquet")
    assert pd.read_parquet("x.parquet").index.tolist() == list(range(50))
    assert load("x.parquet", []).ids is None


def test_long_text_over_many_lines():
    notes = [f"note {i}; one | two\tthree\n\n1,2\nstep\t3\n" * 40 for i in range(N - 1)]
    assert_array_equal(load(save(DATA.assign(note=["x" * 200_000, *notes]), "x.csv"), []).data, X)


def test_ids_keep_their_leading_zeros():
    ids = [f"{i:05d}" for i in range(7, 7 + N)]
    assert load(save(DATA.assign(id=ids), "x.csv", index=False), []).ids.tolist() == ids


def test_small_numbers_keep_their_digits_in_a_large_file(monkeypatch):
    monkeypatch.setattr(text, "QUICK_CELLS", 0)
    for scale in (1, 1e-18):
        np.savetxt("x.csv", X * scale, "%.40f", ",")
        np.testing.assert_allclose(load("x.csv", []).data / scale, X, rtol=0, atol=2e-15)


@pytest.mark.parametrize(
    "labels",
    [
        *([*KINDS[1:], missing] for missing in ["#N/A", "<NA>", "NULL", np.nan, None, pd.NA, pd.NaT]),
        np.array(["2020", "2021"] * 99 + ["2020", "NaT"], "datetime64[Y]"),
        np.ma.masked_array(np.arange(N) % 2, np.arange(N) == N - 1),
        pd.Categorical.from_codes([0, 1] * 99 + [0, -1], ["a", "b"]),
    ],
    ids=range(10),
)
def test_a_missing_label_is_no_class(labels):
    with pytest.raises(InputError, match="missing value in row 199"):
        measure(X, X, labels=labels)


@pytest.mark.parametrize("labels", [X[:, 0], X[:, 0].round(3), IDS])
def test_measurements_and_ids_are_no_classes(labels):
    with pytest.raises(InputError, match="not classes"):
        measure(X, X, labels=labels)


def test_code_minus_one_in_the_layout_of_anndata_0_7():
    anndata.AnnData(X).write_h5ad("old.h5ad")
    with h5py.File("old.h5ad", "a") as file:
        obs = file["obs"]
        obs.attrs.update({"encoding-version": "0.1.0", "column-order": ["kind"]})
        obs["__categories/kind"], obs["kind"] = ["a", "b"], np.int8([0, 1] * 99 + [0, -1])
        obs["kind"].attrs["categories"] = obs["__categories/kind"].ref
    # From 0.14, anndata no longer reads this layout at all.
    with pytest.raises(
        InputError, match=r"data row 200, column 'kind': missing|Cannot read old.h5ad:kind \(\w"
    ):
        load("old.h5ad:X", [], labels="kind")


@pytest.mark.parametrize("path", ["cells.h5ad", "cells.zarr"])
@pytest.mark.filterwarnings("ignore:Writing zarr v2")
def test_parts_and_genes_of_a_stored_anndata(path):
    cells = anndata.AnnData(
        sparse.csr_matrix(X), pd.DataFrame({"a": KINDS}, IDS), pd.DataFrame(index=[*"abc"])
    )
    cells.layers["same"], cells.obsm["same"], cells.obsm["X_pca"] = X * 2, X[:, :2], X * 3
    cells.obsp["apart"] = np.abs(X[:, :1] - X[:, 0])
    cells.uns["neighbors"] = {"params": {"use_rep": "X_pca", "n_pcs": 2}}
    (cells.write_h5ad if path.endswith("h5ad") else cells.write_zarr)(path)
    inputs = load(f"{path}:X", [f"{path}:obsm/same"], labels="a", flags=Flags(drop=["b"]))
    assert_array_equal(inputs.data.toarray(), X[:, [0, 2]])
    assert_array_equal(inputs.labels, KINDS)
    assert_array_equal(load(path, []).data, X[:, :2] * 3)
    assert_array_equal(load(f"{path}:layers/same", []).data, X * 2)
    assert_array_equal(load(f"{path}:obsp/apart", [], distances=True).data, cells.obsp["apart"])
    with pytest.raises(InputError, match="ambiguous"):
        load(f"{path}:same", [])


@pytest.mark.filterwarnings("ignore:Writing zarr v2")
def test_a_zarr_store_is_never_unpickled(monkeypatch):
    second_format = {"zarr_format": 2} if zarr.__version__ >= "3" else {}
    anndata.io.write_elem(zarr.open_group("cells.zarr", mode="w", **second_format), "/", anndata.AnnData(X))
    Path("cells.zarr/.zmetadata").unlink(missing_ok=True)
    Path("cells.zarr/X/.zarray").write_text(
        '{"zarr_format": 2, "shape": [200, 3], "chunks": [200, 3], "dtype": "<f8", "order": "C",'
        '"fill_value": 0, "filters": null, "compressor": {"id": "pickle"}}'
    )
    Path("cells.zarr/X/0.0").write_bytes(pickle.dumps(X))
    unpickled = []
    monkeypatch.setattr(pickle, "loads", lambda *data, **_: unpickled.append(data) or X)
    with pytest.raises(InputError, match="codec"):
        load("cells.zarr:X", [])
    assert not unpickled


def test_an_arrow_table():
    result = audit(pa.table(DATA.assign(id=IDS)), pa.table(MAP.assign(id=IDS)).take(ORDER))
    assert result.scores["trustworthiness"] == 1


@pytest.mark.parametrize("name", ["x.mtx", "x.txt"])
def test_matrix_market(name):
    with open(name, "wb") as file:
        mmwrite(file, sparse.coo_array(X.T))
    assert_array_equal(load(f"{name}:T", []).data.toarray(), X)


def test_a_result_outlives_changes_to_its_input():
    Y, ids = X.copy(), IDS.copy()
    result = audit(X, Y, ids=ids)
    Y[:], ids[:] = 0, ""
    assert_array_equal(result.embedding, X)
    assert_array_equal(result.ids, IDS)


def command(*arguments, **streams):
    program = [sys.executable, "-m", "shadowcheck", "audit", "x.npy", "good.npy", *arguments]
    return subprocess.run(program, stderr=subprocess.PIPE, text=True, **streams)


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full and closed pipes are Linux's")
@pytest.mark.parametrize("flags", [[], ["--json"]])
def test_failing_output_is_no_failed_check(sheet, flags):
    with open("/dev/full", "w") as full:
        result = command(*flags, stdout=full)
    assert (result.returncode, result.stderr) == (
        2,
        "error: Cannot use the output: No space left on device.\n",
    )
    reader, writer = os.pipe()
    os.close(reader)
    result = command(*flags, stdout=writer)
    os.close(writer)
    assert (result.returncode, result.stderr) == (141, "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have only Unicode names")
def test_a_latin_1_file_name(run, sheet):
    name = os.fsdecode(b"caf\xe9.npy")
    Path("good.npy").rename(name)
    assert run("x.npy", name, "--html", "p.html", "--points", "p.csv").status == 0


INTERRUPTED_IMPORT = """
import sys

def interrupt(event, arguments):
    if event == "import" and arguments[0] == "typer":
        try:
            raise KeyboardInterrupt
        except KeyboardInterrupt:
            raise {}

sys.addaudithook(interrupt)
from shadowcheck.cli import main
main()
"""


@pytest.mark.parametrize("raised", ["", "ImportError"])
def test_ctrl_c_during_the_first_imports_gives_one_line(raised):
    program = [sys.executable, "-c", INTERRUPTED_IMPORT.format(raised)]
    result = subprocess.run(program, capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (2, "error: Interrupted. No file was left half-written.\n")


def test_a_crash_is_no_failed_check(run, sheet, monkeypatch):
    monkeypatch.setattr("shadowcheck.files.load", None)
    assert run("x.npy", "good.npy").status == 3


def test_classes_at_the_end_of_whole_numbers_are_asked_about():
    digits, path = load_digits(), str(files("sklearn.datasets.data") / "digits.csv.gz")
    np.save("map.npy", digits.data[:, 20:22])
    with pytest.raises(InputError, match="column '65' holds whole numbers that could be class labels"):
        load(path, ["map.npy"])
    assert_array_equal(load(path, ["map.npy"], flags=Flags(drop=["65"])).data, digits.data)
    assert load(path, ["map.npy"], flags=Flags(keep=["65"])).data.shape == (1797, 65)


def test_classes_under_a_plain_name_are_asked_about_beside_other_whole_numbers():
    wine = load_wine(as_frame=True).frame.rename(columns={"target": "y"})
    with pytest.raises(InputError, match="column 'y' holds whole numbers that could be class labels"):
        load(save(wine, "wine.csv", index=False), ["wine.csv:alcohol,hue"])


def test_classes_in_the_middle_of_whole_numbers_are_asked_about():
    digits = load_digits()
    np.savetxt("x.csv", np.insert(digits.data, 30, digits.target, axis=1), "%d", ",")
    with pytest.raises(InputError, match="column '31' holds whole numbers that could be class labels"):
        load("x.csv", [])


def test_one_message_has_the_flags_for_every_doubtful_column():
    table = DATA.assign(known=ORDER % 4, found=np.arange(N) % 4)[["a", "known", "found", "b", "c"]]
    with pytest.raises(InputError) as refusal:
        load(save(table, "x.csv", index=False), [])
    assert str(refusal.value) == (
        "x.csv: columns 'known', 'found' hold whole numbers that could be class labels. If so, pass "
        "--drop x.csv:known --drop x.csv:found. For a feature, pass --keep x.csv:known --keep x.csv:found."
    )
    settled = load("x.csv", [], labels="known", flags=Flags(keep=["found"]))
    assert settled.columns == ["a", "found", "b", "c"]


@pytest.mark.parametrize(
    "values",
    [
        load_digits().data[:N],
        np.random.default_rng(0).integers(1, 6, (N, 8)),
        np.random.default_rng(0).poisson(np.arange(1, 9), (N, 8)),
        np.c_[X, np.eye(3)[ORDER % 3]],
    ],
    ids=["pixels", "survey", "counts", "one-hot"],
)
def test_whole_numbers_like_their_fellows_are_features(values):
    np.save("map.npy", X)
    path = save(pd.DataFrame(values).add_prefix("x"), "data.csv", index=False)
    assert_array_equal(load(path, ["map.npy"]).data, values)


def test_a_lone_column_with_fixed_decimal_commas_is_asked_about():
    lengths = load_iris().data[:, :1]
    Path("lengths.csv").write_text("".join(f"{length:.1f}\n" for length in lengths.flat).replace(".", ","))
    with pytest.raises(InputError, match="one number with a decimal comma, or two"):
        load("lengths.csv", ["lengths.csv"])
    assert_array_equal(load("lengths.csv", ["lengths.csv"], flags=Flags(separator=[";"])).data, lengths)
