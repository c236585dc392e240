"""`shadowcheck audit` from end to end, on good input and on bad."""

import csv
import gzip
import io
import os
import subprocess
import sys
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.lib import format as npy
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import trustworthiness

from shadowcheck.findings import CODES


def scores(result):
    assert result.status == 0, result.err
    return result.document["embeddings"][0]["scores"]


def test_json_has_scores_references_and_every_check(run, sheet):
    document = run("x.npy", "shuffled.npy", "good.npy", "--json").document
    setting = {key: document[key] for key in ("schema", "n", "k", "metric", "sample", "rng")}
    assert setting == {"schema": 1, "n": 120, "k": 20, "metric": "euclidean", "sample": None, "rng": 0}
    shuffled, good = document["embeddings"]
    expected = trustworthiness(sheet[0], np.load("shuffled.npy"), n_neighbors=20)
    assert shuffled["scores"]["trustworthiness"] == pytest.approx(expected)
    assert shuffled["intervals"]["trustworthiness"] == pytest.approx([expected, expected])
    assert "no_better_than_chance" in [finding["code"] for finding in shuffled["findings"]]
    assert sorted(check["code"] for check in good["checks"]) == sorted(CODES)
    assert good["pca"]["stress"] == pytest.approx(0, abs=1e-7)
    assert good["chance"]["inversion_rate"] == pytest.approx(0.5, abs=0.05)


def test_the_terminal_shows_findings_first_and_embeddings_side_by_side(run, sheet):
    out = run("x.npy", "good.npy", "heaped.npy").out
    rows = {line.split()[0]: line.split()[1:] for line in out.splitlines() if line.strip()}
    assert " ".join(rows["measure"]) == "better good heaped X's top 2 PCs shuffled"
    assert (rows["stress"][:2], rows["continuity"][:2]) == (["lower", "0.000*"], ["higher", "1.000*"])
    assert out.index("collapsed (8.3%)") < out.index("measure ")
    assert "not applicable: arbitrary_axes" in out


def test_estimates_are_marked(run, sheet):
    assert "~ marks an estimate from 40" in run("x.npy", "heaped.npy", "--sample", 40, "--jobs", 1).out
    assert "~" not in run("x.npy", "heaped.npy", "--exact").out
    run("x.npy", "heaped.npy", "--exact", "--sample", 40).assert_refused("only one")


def test_chosen_measures_and_labels(run, sheet):
    np.save("sides.npy", sheet[1][:, 0] > 0.5)
    chosen = ["--measure", "silhouette", "--require", "stress<1", "--labels", "sides.npy"]
    assert list(scores(run("x.npy", "good.npy", *chosen, "--json"))) == ["silhouette", "stress"]


def test_a_distance_matrix_needs_its_metric(run, sheet):
    ids = [f"p{i}" for i in range(120)]
    pd.DataFrame(squareform(pdist(sheet[0])), ids, ids).to_csv("d.csv")
    pd.DataFrame(sheet[1], ids)[::-1].to_csv("y.csv")
    np.save("condensed.npy", pdist(sheet[0]))
    run("d.csv", "y.csv").assert_refused("precomputed")
    for files in [("d.csv", "y.csv"), ("condensed.npy", "good.npy")]:
        assert scores(run(*files, "--metric", "precomputed", "--json"))["stress"] < 1e-7


def test_the_table_of_points(run, sheet):
    run("x.npy", "good.npy", "heaped.npy", "--points", "p.csv")
    good, heaped = (part for _, part in pd.read_csv("p.csv").groupby("embedding"))
    assert good["row"].tolist() == list(range(120))
    assert (good[["reliability", "trustworthiness"]] == 1).all(axis=None)
    assert heaped["row"][heaped["findings"].fillna("").str.contains("collapsed")].tolist() == list(range(10))
    run("x.npy", "good.npy", "--points", "p.csv", "--sample", 40)
    assert pd.read_csv("p.csv")["reliability"].count() == 40


def test_ids_and_names_stay_text(run, sheet):
    odd = ["=1+1", "@SUM(A1)", "[bold]x[/y]", "\x1b[31mred", "<b>", "-5", "-2+3"]
    ids = odd + [f"p{i}" for i in range(120 - len(odd))]
    pd.DataFrame(sheet[0], ids, ["[/a]", "b", "c"]).to_csv("x.csv")
    Path("heaped.npy").rename("=[b].npy")
    out = run("x.csv", "=[b].npy", "--points", "p.csv").out
    assert [text for text in ("[/a]", "=[b]", "[bold]x[/y]", r"\x1b[31mred") if text not in out] == []
    with open("p.csv", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["id"] for row in rows[:7]] == ["'=1+1", "'@SUM(A1)", *odd[2:6], "'-2+3"]
    assert rows[0]["embedding"] == "'=[b]"


@pytest.mark.parametrize("suffix", ["csv", "csv.gz", "npy", "npz", "parquet", "h5ad"])
def test_empty_truncated_and_wrong_format_files(run, sheet, suffix):
    X, path = sheet[0], Path(f"t.{suffix}")
    table = pd.DataFrame(X, columns=list("abc"))
    savers = {
        "npy": lambda path: np.save(path, X),
        "npz": lambda path: np.savez(path, X=X),
        "parquet": table.to_parquet,
        "h5ad": anndata.AnnData(X).write_h5ad,
    }
    savers.get(suffix, table.to_csv)(path)
    whole, argument = path.read_bytes(), f"{path}:X" if suffix == "h5ad" else path
    assert scores(run(argument, "good.npy", "--json"))["trustworthiness"] == 1
    for damaged in (b"", whole[: len(whole) // 2], b"<html>\n<p>Not found</p>\n", bytes(range(256))):
        path.write_bytes(damaged)
        run(argument, "good.npy").assert_refused(str(path))


@pytest.mark.parametrize(
    "text", ["\n\n", "a,b\n", ",,\n", "# note\n", "0,1,2\n", "1.5,2\n", "1.5,2\n3,4.5\n"]
)
def test_too_few_rows(run, text):
    Path("t.csv").write_text(text)
    run("t.csv", "t.csv").assert_refused()


def test_paths_that_are_no_files(run, sheet):
    for path in ("absent.csv", ".", "*.npy", ""):
        run(path, "good.npy").assert_refused("no such file")
    run("x.npy", "good.npy", "--labels", "absent.csv").assert_refused("absent.csv: there is no such file")
    run("x.npy", "good.npy", "good.npy").assert_refused("twice")


@pytest.mark.parametrize("values", [[[0.5, 1], [2.5, 1.5], [7, 3]], [[0.5], [2.5], [7], [19], [4]]])
def test_three_rows_or_one_column_against_themselves(run, values):
    np.savetxt("t.csv", values, delimiter=",")
    result = scores(run("t.csv", "t.csv", "--json", "--html", "p.html", "--points", "p.csv"))
    assert (result["stress"], result["trustworthiness"]) == pytest.approx((0, 1), abs=1e-7)


def test_all_rows_equal(run, sheet):
    np.savetxt("same.csv", np.full((120, 2), 1.5))
    run("same.csv", "good.npy").assert_refused("coincide")
    result = run("x.npy", "same.csv", "--json", "--html", "p.html", "--points", "p.csv")
    assert set(scores(result).values()) == {None}
    assert "collapsed" in [finding["code"] for finding in result.document["embeddings"][0]["findings"]]
    assert "undefined" in run("x.npy", "same.csv").out


@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_extreme_values_give_the_same_scores(run, sheet, scale):
    np.savetxt("x.csv", sheet[0] * scale, delimiter=",")
    np.savetxt("y.csv", np.load("heaped.npy") / scale, delimiter=",")
    result = run("x.csv", "y.csv", "--json", "--html", "p.html")
    assert scores(result) == pytest.approx(scores(run("x.npy", "heaped.npy", "--json")), abs=1e-7)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.array([[1, 2], [3, np.inf], [5, 6]]), "inf at row 1, column 1"),
        (np.ones((5, 2, 2)), "shape"),
        (np.ones((0, 2)), "shape"),
        (np.array(["a", "b", "c"]), "real numbers"),
        (np.ones((7, 2)), "bad.npy has 7 rows but good.npy has 120"),
    ],
)
def test_arrays_that_are_no_table_of_points(run, sheet, values, message):
    np.save("bad.npy", values)
    run("bad.npy", "good.npy").assert_refused("bad.npy", message)


def test_object_arrays_are_refused(run, sheet):
    np.save("o.npy", sheet[0].astype(object))
    np.savez("o.npz", X=sheet[0].astype(object))
    for name in ("o.npy", "o.npz"):
        run(name, "good.npy").assert_refused(name, "Python objects")


@pytest.mark.parametrize("output", ["x.npy", "./good.npy", "link", "x.npy/page.html", ".", "p.csv"])
def test_an_output_that_is_unwritable_or_taken_is_refused(run, sheet, output):
    Path("link").symlink_to("x.npy")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    run("x.npy", "good.npy", "--points", "p.csv", "--html", output).assert_refused("Cannot write")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_ctrl_c_during_a_write_leaves_earlier_output_whole(run, sheet, monkeypatch):
    Path("p.csv").write_text("earlier")
    before = set(Path().iterdir())

    def interrupted(path, text, **options):
        path.write_bytes(text[:100].encode())
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_text", interrupted)
    result = run("x.npy", "good.npy", "--points", "p.csv")
    result.assert_refused("Interrupted")
    assert (Path("p.csv").read_text(), set(Path().iterdir())) == ("earlier", before)


def save_long_text(path):
    path.write_bytes(gzip.compress(b"1.5,2.5\n" * 1_000_000) * 25)


def save_endless_line(path):
    path.write_bytes(gzip.compress(b"1.5," * 2_000_000) * 300)


def save_wide_array(path):
    header = io.BytesIO()
    npy.write_array_header_1_0(header, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**4)})
    path.write_bytes(header.getvalue())


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap is Linux's")
@pytest.mark.parametrize(
    ("name", "save"),
    [("t.csv.gz", save_long_text), ("t.csv.gz", save_endless_line), ("t.npy", save_wide_array)],
)
def test_input_past_the_limits_is_refused_under_a_memory_cap(sheet, name, save):
    save(Path(name))
    cap = (
        "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31)); import shadowcheck.__main__"
    )
    command = [sys.executable, "-c", cap, "audit", name, "good.npy"]
    threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | threads)
    assert (result.returncode, result.stderr.count("\n")) == (2, 1)
    assert "past the limit" in result.stderr


def test_csv_and_npy_need_no_extras(sheet):
    np.savetxt("x.csv", sheet[0], delimiter=",")
    hide = "import sys; sys.modules.update(dict.fromkeys(['pyarrow', 'anndata', 'h5py', 'pytest']))"
    command = [sys.executable, "-c", f"{hide}; import shadowcheck.__main__", "audit", "x.csv", "good.npy"]
    result = subprocess.run([*command, "--html", "p.html"], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
