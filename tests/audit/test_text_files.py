"""A table gives the numbers that were saved, or a message with the flag that settles the doubt."""

import gzip
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist, squareform

from shadowcheck import InputError
from shadowcheck.files import Flags
from tests.audit.reading import load

N = 30
X = np.random.default_rng(0).normal(size=(N, 3)) * [1, 1000, 1e-5]
COUNTS = np.random.default_rng(1).integers(0, 9, size=(N, 12))
IDS = [f"cell {i}" for i in range(N)]
KINDS = ["T cell", "B", "NK cell"] * 10
PLAIN = pd.DataFrame(X, columns=["a", "b", "c"])
NAMED = PLAIN.set_axis(IDS)
CLEAN = NAMED.rename_axis("id").to_csv()


def read(content, *, name="t.csv", part="", rows=N, labels=None, distances=False, **flags):
    if isinstance(content, str):
        Path(name).write_text(content, encoding="utf-8", newline="")
    elif content is not None:
        Path(name).write_bytes(content)
    np.save("y.npy", np.zeros((rows, 2)))
    flags = Flags(**{flag: [value] for flag, value in flags.items()})
    return load(name + part, ["y.npy"], labels=labels, distances=distances, flags=flags)


def as_r(separator, corner, decimal="."):
    """The layout of R's write.table (no corner), write.csv and write.csv2."""
    lines = [corner + separator.join(f'"V{j}"' for j in (1, 2, 3))]
    for i, row in enumerate(X.tolist(), 1):
        lines.append(separator.join([f'"{i}"', *(repr(v).replace(".", decimal) for v in row)]))
    return "\n".join(lines) + "\n"


SAVED = {
    "pandas": PLAIN.to_csv(),
    "no index": PLAIN.to_csv(index=False),
    "no header": PLAIN.to_csv(index=False, header=False),
    "ids and no header": NAMED.to_csv(header=False),
    "0,1,2 header": pd.DataFrame(X).to_csv(index=False),
    "0,1,2 header and index": pd.DataFrame(X).to_csv(),
    "0,1,2 header and labels": pd.DataFrame(X).assign(target=np.arange(N) % 3).to_csv(index=False),
    "0,1,2 header and text": pd.DataFrame(X).assign(kind=KINDS).to_csv(index=False),
    "years": pd.DataFrame(X, IDS, [2019, 2020, 2021]).to_csv(),
    "index saved twice": PLAIN.assign(**{"Unnamed: 0": range(N)}).to_csv(),
    "reset index": PLAIN.reset_index().to_csv(),
    "two-level index": PLAIN.set_index([[1, 2] * 15, list(range(N))]).to_csv(),
    "dates": PLAIN.set_axis(pd.date_range("2020", periods=N, name="day")).to_csv(),
    "numeric ids last": PLAIN.assign(SampleID=range(1000, 1000 + N)).to_csv(index=False),
    "numeric clusters": PLAIN.assign(seurat_clusters=np.arange(N) % 4).to_csv(index=False),
    "typeset minus": CLEAN.replace(",-", ",\N{MINUS SIGN}"),
    "tabs": NAMED.to_csv(sep="\t"),
    "bars": NAMED.to_csv(sep="|"),
    "spaces": NAMED.to_csv(sep=" "),
    "decimal commas": NAMED.to_csv(sep=";", decimal=","),
    "decimal commas alone": PLAIN.to_csv(sep=";", decimal=",", index=False, header=False),
    "decimal commas and tabs": PLAIN.to_csv(sep="\t", decimal=",", index=False, header=False),
    "decimal commas in quotes": PLAIN.to_csv(decimal=","),
    "decimal commas and spaces": PLAIN.to_csv(sep=" ", decimal=",", index=False, header=False),
    "ids with bars": PLAIN.set_axis([f"gi|{i}|ref" for i in range(N)]).to_csv(),
    "ids with semicolons": PLAIN.set_axis([f"k__Bacteria;p__{i}" for i in range(N)]).to_csv(header=False),
    "ids with spaces": PLAIN.set_axis([f"May {i} 2020 at noon" for i in range(N)]).to_csv(),
    "ids with commas": PLAIN.set_axis([f"({i}{', 12345678' * 9})" for i in range(N)]).to_csv(sep="\t"),
    "all quoted": NAMED.to_csv(quoting=1),
    "ids with commas and lines": PLAIN.set_axis([f'a, "{i}"\nb' for i in range(N)]).to_csv(),
    "write.table": as_r(" ", ""),
    "write.table with tabs": as_r("\t", ""),
    "write.table unquoted": as_r(",", "").replace('"', ""),
    "write.csv": as_r(",", '"",'),
    "write.csv2": as_r(";", '"";', ","),
    "Excel": "\ufeff" + CLEAN.replace("\n", ",\r\n") + ",,,,\r\n,,,,\r\n",
    "Excel's separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "old Mac": CLEAN.replace("\n", "\r"),
    "title": "My data, 2024\n\n" + CLEAN,
    "padded title": "My data,,,\n,,,\n" + CLEAN,
    "title and no header": "My data\n" + PLAIN.to_csv(index=False, header=False),
    "comments": "# made by a tool\n# 30 3\n" + CLEAN,
    "empty rows": CLEAN.replace("\ncell 7", "\n\n  \ncell 7"),
    "capitals and spaces": CLEAN.replace("id,a,b,c", "ID ,A,B,C").replace(",", ", "),
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_table_gives_back_its_numbers_exactly(form):
    np.testing.assert_array_equal(read(SAVED[form]).data, X)


@pytest.mark.parametrize("values", [X, X[:, :1], COUNTS], ids=["floats", "one column", "counts"])
@pytest.mark.parametrize(
    "options",
    [{}, {"delimiter": ","}, {"header": "a b c"}, {"header": "1 2 3"}, {"fmt": "%26.17g"}],
    ids=str,
)
def test_savetxt(values, options):
    np.savetxt("t.txt", values, **options)
    np.testing.assert_array_equal(read(None, name="t.txt").data, values)


def test_savetxt_header_names_the_columns():
    np.savetxt("t.txt", np.c_[np.arange(N), X], header="id a b c")
    assert read(None, name="t.txt").columns == ["a", "b", "c"]


@pytest.mark.parametrize("options", [{}, {"index": False}, {"index": False, "header": False}], ids=str)
def test_whole_numbers_are_features(options):
    np.testing.assert_array_equal(read(pd.DataFrame(COUNTS).to_csv(**options)).data, COUNTS)


def test_gzip_and_a_path_that_looks_like_a_pattern():
    inputs = read(gzip.compress(CLEAN.encode()), name="a: [x]*.CSV.gz")
    np.testing.assert_array_equal(inputs.data, X)
    assert inputs.ids.tolist() == IDS


def test_truth_values_are_features():
    table = PLAIN.assign(red=X[:, 0] > 0, blue=X[:, 1] > 0)
    np.testing.assert_array_equal(read(table.to_csv()).data, table.to_numpy(float))


def test_the_output_says_which_columns_were_used():
    described = read(NAMED.assign(kind=KINDS).rename_axis("id").to_csv()).files[0]
    assert [described[key] for key in ("columns", "id_column", "left_out")] == [list("abc"), "id", ["kind"]]


def test_a_part_chooses_columns_in_any_letter_case():
    inputs = read(CLEAN, part=":A,c")
    np.testing.assert_array_equal(inputs.data, X[:, [0, 2]])
    assert inputs.ids.tolist() == IDS


def bare(values):
    return pd.DataFrame(values).to_csv(index=False, header=False)


SMALL = np.array([[0, 1, 2], *COUNTS[1:, :3]])
SPECTRA = np.random.default_rng(2).normal(size=(N, 9))
AMBIGUOUS = {
    "index without a header": (PLAIN.to_csv(header=False), X),
    "filtered index": (PLAIN.set_axis(np.arange(N) ** 2).to_csv(header=False), X),
    "counter under any name": (PLAIN.assign(X=range(1, N + 1)).to_csv(index=False), X),
    "classes without a header": (bare(np.c_[X, np.arange(N) % 3]), X),
    "classes in the middle": (PLAIN.assign(y=np.arange(N) % 2)[[*"aybc"]].to_csv(index=False), X),
    "clusters of any size": (PLAIN.assign(k=[0] * 20 + [1] * 9 + [2])[[*"abkc"]].to_csv(index=False), X),
    "classes called y": (PLAIN.assign(y=np.arange(N) % 2).to_csv(index=False), X),
    "0,1,2 above whole numbers": ("0,1,2\n" + bare(SMALL), SMALL),
    "years": ("2019,2020,2021\n" + bare(X), X),
    "a name like a value": ("true,guess,error\n" + bare(X), X),
    "wavelengths": (bare([np.linspace(400.5, 700.5, 9), *SPECTRA]), SPECTRA),
    "units": (CLEAN.replace("a,b,c\n", "a,b,c\n,mm,mm,kg\n"), X),
    "one column with decimal commas": (PLAIN.a.to_csv(sep=";", decimal=",", index=False), X[:, :1]),
    "decimals or thousands": ("a;b\n" + "1,234;7,500\n" * N, [[1.234, 7.5]] * N),
}


@pytest.mark.parametrize("form", AMBIGUOUS)
def test_ambiguity_is_refused_and_the_flag_in_the_message_settles_it(form):
    text, values = AMBIGUOUS[form]
    with pytest.raises(InputError) as refusal:
        read(text)
    flag, value = re.search(r"--([\w-]+) ('[^']+'|\S+?(?=[.,]? ))", str(refusal.value)).groups()
    settled = read(text, **{flag.replace("-", "_"): shlex.split(value)[0]})
    np.testing.assert_array_equal(settled.data, values)


def test_whole_numbers_unlike_classes_are_features_of_data_but_doubtful_in_a_map():
    table = PLAIN.assign(age=20 + np.arange(N) % 11)[["a", "age", "b", "c"]]
    np.testing.assert_array_equal(read(table.to_csv()).data, table)
    with pytest.raises(InputError, match=r"--drop t\.csv:age"):
        load("y.npy", ["t.csv"])


def test_the_other_answers_to_an_ambiguity():
    np.testing.assert_array_equal(read(bare(SMALL), header="none").data, SMALL)
    np.testing.assert_array_equal(read(PLAIN.to_csv(header=False), keep="1").data, np.c_[range(N), X])


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("row", [0, 1, N - 1])
@pytest.mark.parametrize("column", [0, 2])
@pytest.mark.parametrize("cell", ["", "NA", "nan", "inf", "#DIV/0!", "about 3", "1,234.5", "12%"])
def test_a_bad_cell_is_refused_with_its_place(header, row, column, cell):
    table = PLAIN.astype(object)
    table.iloc[row, column] = cell
    name = "abc"[column] if header else column + 1
    with pytest.raises(InputError, match=rf"line {row + 1 + header} \(data row {row + 1}\), column '{name}'"):
        read(table.to_csv(index=False, header=header))


def test_a_bad_cell_far_down_has_its_own_line_number():
    with pytest.raises(InputError, match=r"line 30003 \(data row 30001\), column 'b': missing"):
        read("a,b\n\n" + "1.5,2.5\n" * 30_000 + "1.5,\n")


@pytest.mark.parametrize(
    ("text", "flags", "message"),
    [
        (PLAIN.assign(d="12%").to_csv(), {}, "column 'd': '12%' is not a plain"),
        (PLAIN.assign(d=np.nan).to_csv(), {}, "column 'd': missing value"),
        (PLAIN.to_csv(sep=";", decimal=",") + "30;1.234;2;3\n", {}, "'1.234' is not a plain"),
        (CLEAN + "cell 30,1.5\n", {}, "line 32: 2 field.*cut short"),
        ("1.5,2.5\n" + bare(X), {}, "line 1: 2 field"),
        (CLEAN + '"cell 30,1,2,3\n', {}, "line 32.*quotes"),
        (CLEAN + "Total,1.5,2.5,3.5\n", {}, "line 32.*totals"),
        (CLEAN, {"drop": "bb"}, "Unknown column 'bb'"),
        (CLEAN, {"part": ":a,bb"}, "'bb'. Did you mean 'b'"),
        (CLEAN, {"header": "99"}, "--header must be"),
        (CLEAN, {"separator": "x"}, "Unknown separator"),
        (CLEAN.replace("cell", "é").encode("latin-1"), {}, "not UTF-8"),
    ],
    ids=range(12),
)
def test_faults_are_named(text, flags, message):
    with pytest.raises(InputError, match=message):
        read(text, **flags)


CODES = np.arange(N) % 3
LABEL_FILES = {
    "names": ("\n".join(KINDS), KINDS),
    "a name with a comma": ("\n".join([*KINDS[1:], "B, naive"]), [*KINDS[1:], "B, naive"]),
    "names under a header": ("\n".join(["tissue", *KINDS]), KINDS),
    "codes from 0": (bare(CODES), CODES),
    "codes under pandas' 0": (pd.Series(CODES).to_csv(index=False), CODES),
    "codes with an index": (pd.Series(CODES).to_csv(), CODES),
    "reversed with ids": (pd.Series(KINDS, IDS, name="tissue")[::-1].to_csv(), KINDS),
    "reversed, no header": (pd.Series(CODES, IDS)[::-1].to_csv(header=False), CODES),
    "title": ("Cells,\n" + pd.DataFrame({"id": IDS, "tissue": KINDS}).to_csv(index=False), KINDS),
    "spare rows": (pd.Series(["?", *KINDS], ["x", *IDS]).to_csv(), KINDS),
    "write.table": ('"x"\n' + "".join(f'"{i}" "{kind}"\n' for i, kind in enumerate(KINDS, 1)), KINDS),
}


@pytest.mark.parametrize("form", LABEL_FILES)
def test_labels_from_a_file(form):
    text, expected = LABEL_FILES[form]
    Path("labels.csv").write_text(text)
    assert read(CLEAN, labels="labels.csv").labels.tolist() == [str(label) for label in expected]


@pytest.mark.parametrize("labels", ["dose", "t.csv:dose", "DOSE"])
def test_a_column_of_labels_is_no_feature(labels):
    inputs = read(PLAIN.assign(dose=CODES / 2).to_csv(), labels=labels)
    np.testing.assert_array_equal(inputs.data, X)
    np.testing.assert_array_equal(inputs.labels.astype(float), CODES / 2)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (bare([*CODES[1:], 1, 1]), r"labels.csv .* 30 rows, but has shape \(31,"),
        ("\n".join([*KINDS, "B"]), r"labels.csv .* 30 rows, but has shape \(31,"),
        ("\n".join(["label", *KINDS[1:]]), r"labels.csv .* 30 rows, but has shape \(29,"),
        (pd.Series([*KINDS[1:], None], IDS).to_csv(), r"data row 30\).*missing"),
        (pd.DataFrame({"a": KINDS, "b": KINDS}, IDS).to_csv(), "--labels labels.csv:b"),
    ],
    ids=range(5),
)
def test_faulty_labels(text, message):
    Path("labels.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        read(CLEAN, labels="labels.csv")


LINE = np.abs(np.subtract.outer(range(N), range(N)))
D = squareform(pdist(X))
DISTANCE_FILES = {
    "labelled": (pd.DataFrame(D, IDS, IDS).to_csv(), D),
    "columns in another order": (pd.DataFrame(D, IDS, IDS).iloc[:, ::-1].to_csv(), D),
    "numbered": (pd.DataFrame(D).to_csv(), D),
    "header alone": (pd.DataFrame(LINE).to_csv(index=False), LINE),
    "ids alone": (pd.DataFrame(D).to_csv(header=False), D),
    "first row 0,1,2": (bare(LINE), LINE),
    "write.table": (pd.DataFrame(D).to_csv(sep=" ", index_label=False), D),
    "condensed": (bare(pdist(X)), pdist(X)),
}


@pytest.mark.parametrize("form", DISTANCE_FILES)
def test_distance_matrices(form):
    text, expected = DISTANCE_FILES[form]
    np.testing.assert_array_equal(read(text, distances=True).data, expected)
