"""Reading a manuscript's table, and comparing it cell by cell."""

import re

import numpy as np
import pandas as pd
import pytest

from shadowcheck import InputError
from shadowcheck.claims import compared, read_table

VALUES = [[0.912, -0.25, 1234], [0.5, 0.0004, np.nan]]
MARKDOWN = """# Results

| Symbol | Meaning |
|---|---|
| k | neighbours |

```
| not | a table |
|---|---|
```

| Method | Recall | Gain | Rows |
|:--|--:|--:|--:|
| **PCA** | $91.2\\%$ | \N{MINUS SIGN}0.25<sup>a</sup> | 1,234 |
| [t-SNE](#t) | *0.50* ± 0.02 | <0.001 | \N{EN DASH} |

: Scores of *two* methods {#tbl:scores}

| Method | Time |
|---|---|
| PCA | 1 s |

Table: Times of two methods
"""
LATEX = r"""\documentclass{article}
\newcommand{\ours}{t-SNE\xspace}
\newcommand{\sd}[1]{{\tiny$\pm$#1}}
\begin{document}
It costs $5. % \begin{table}\caption{Old scores of two methods}\begin{tabular}{ll}a&b\end{tabular}\end{table}
\section{Results}
\begin{table}\caption*{Symbols}\begin{tabular}{ll} Symbol & Meaning \\ k & neighbours \end{tabular}\end{table}
\begin{table*}[t]\centering
\resizebox{\linewidth}{!}{\input{tables/body}}
\caption[Short]{Scores of \emph{two} methods.\label{tbl:scores}}
\end{table*}
\begin{longtable}[]{@{}lr@{}}\caption{Times of two methods}\tabularnewline
\toprule\noalign{} Method & \begin{minipage}[b]{\linewidth}Time\end{minipage} \\ \midrule \endfirsthead
Method & Time (continued) \\ \endhead \bottomrule \endlastfoot
PCA & \SI{1}{s} \\
\end{longtable}
\end{document}
"""
BODY = r"""\begin{tabular}{@{}l>{$}c<{$}S[table-format=1.2]r@{}}
\toprule
\multirow{2}{*}{Method} & \multicolumn{2}{c}{} & \\ \cmidrule(lr){2-3}
 & Recall & \makecell{Gain} & \begin{tabular}{c}Rows\end{tabular} \\[2pt]
\midrule
\multicolumn{4}{l}{\emph{Linear}} \\
\rowcolor{gray!10} PCA~\cite{pearson} & \textbf{91.2\%} & $-0.25^{*}$ & \num{1234} \\ % a comment & more
\ours & {\bf 0.50}\sd{0.02} & $<$0.001 & -- \\
\bottomrule
\end{tabular}
"""
CSVS = {
    "plain": 'Method,Recall,Gain,Rows\nPCA,91.2%,-0.25,"1,234"\nt-SNE,0.50 ± 0.02,<0.001,\n',
    "continental": "\ufeffScores;;;\r\n\r\nMethod;Recall;Gain;Rows\r\nPCA;91,2 %;-0,25;1.234\r\n;;;\r\n"
    "t-SNE;0,50;<0,001;-\r\nSource: our runs\r\n",
    "tabs": "sep=\t\n\tRecall\tGain\tRows\t\nPCA\t0.912\t-2.5E-01\t1234\t\nt-SNE\t0.5\t<0.001\tN/A\t\n",
}


@pytest.fixture(autouse=True)
def manuscripts(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tables").mkdir()
    files = {"paper.md": MARKDOWN, "paper.tex": LATEX, "tables/body.tex": BODY}
    for name, text in (files | {f"{name}.csv": text for name, text in CSVS.items()}).items():
        (tmp_path / name).write_text(text, encoding="utf-8", newline="")


def text_table(rows, index="ab", columns="xy"):
    return pd.DataFrame(rows, list(index), list(columns))


@pytest.mark.parametrize(
    ("file", "which"),
    [
        (file, which)
        for file in ("paper.md", "paper.tex")
        for which in ("scores of two", "tbl:scores", 1, "Table 1")
    ]
    + [(f"{name}.csv", None) for name in CSVS],
)
def test_every_format_gives_the_same_claims(file, which):
    printed = read_table(file, which)
    assert (list(printed.index), list(printed.columns)) == (["PCA", "t-SNE"], ["Recall", "Gain", "Rows"])
    table = compared("t", "Scores", printed, VALUES)
    assert [claim.published for claim in table.claims] == [0.912, -0.25, 1234, 0.5, 0.001]
    assert table
    assert all(claim.failed for claim in compared("t", "Scores", printed, np.add(VALUES, 0.6)).claims)


@pytest.mark.parametrize("file", ["paper.md", "paper.tex"])
def test_a_caption_goes_to_its_own_table(file):
    assert read_table(file, 2).to_dict() == read_table(file, "times").to_dict() == {"Time": {"PCA": "1 s"}}


def test_a_failure_names_the_file_table_and_cell_with_both_values():
    table = compared("t", "Scores", read_table("paper.tex", 1), [[0.912, -0.2, 1234], VALUES[1]])
    assert not table
    assert repr(table).splitlines() == [
        "Scores: 1 of 5 claims failed",
        "failed (tables/body.tex:7, table 1): Scores, row PCA, column Gain: printed -0.25^*, computed "
        "-0.200, required ±0.005.",
    ]


def test_header_rows_are_joined_and_row_names_carry_down(tmp_path):
    (tmp_path / "t.tex").write_text(
        r"\begin{tabular}{llrr} \hline & & \multicolumn{2}{c}{Iris} \\ \hline Method & k & T & C \\ \hline"
        r"\multirow{2}{*}{UMAP} & 5 & 1 & 2 \\ & 15 & 3 & 4 \\ \hline \end{tabular}"
    )
    printed = read_table("t.tex").set_index("k", append=True)
    computed = pd.DataFrame({"iris t": [3, 1], "iris_c": [4, 2]}, [("umap", 15), ("umap", 5)])
    table = compared("t", "", printed, computed)
    assert table
    assert [claim.id for claim in table.claims][:2] == ["t-umap-5-iris-t", "t-umap-5-iris-c"]


@pytest.mark.parametrize(
    ("file", "text", "which", "message"),
    [
        (
            "paper.md",
            None,
            "accuracy",
            r"no table that matches 'accuracy'.*1 tbl:scores 'Scores of two methods'",
        ),
        ("paper.tex", None, "two methods", r"2 tables that match 'two methods'.*2 'Times of two methods'"),
        ("paper.md", None, None, "has 3 tables"),
        ("absent.md", None, None, "Cannot read .*absent.md"),
        ("paper.docx", None, None, r"paper.docx.*\.md, "),
        ("t.md", b"No table.", None, "t.md has no table"),
        ("t.csv", b"a,b\n", None, "t.csv:1 has no values"),
        ("t.csv", b"a,b\nx,1\nw,2\ny,1,234\n", None, "t.csv:4 has 3 cells"),
        ("t.csv", b"a,b\n\xe9,1\n", None, "not UTF-8"),
        ("t.tex", rb"\input{t}", None, "includes itself"),
        ("t.tex", rb"\def\a{\a}\begin{tabular}{ll}\a&b\\c&1\end{tabular}", None, "includes itself"),
        pytest.param("t.md", b" " * 5_000_001, None, "past the limit", id="large"),
    ],
)
def test_a_table_that_cannot_be_had_is_named(tmp_path, file, text, which, message):
    if text:
        (tmp_path / file).write_bytes(text)
    with pytest.raises(InputError, match=message):
        read_table(file, which)


def test_a_dataframe_is_matched_by_name_and_an_array_by_position():
    printed = text_table([["1", "2", "good"], ["3", "4", "bad"]], columns=["Left ↑", "Right", "Remark"])
    by_name = pd.DataFrame({"right": [5, 2], "left": [3, 1]}, ["B", "A"])
    for computed in (by_name, [[1, 2], [3, 5]], {"left": [1, 3], "right": [2, 5]}):
        failed = [claim.id for claim in compared("t", "", printed, computed).claims if claim.failed]
        assert failed == ["t-b-right"]
    assert compared("t", "", printed.loc[["a"]], pd.Series({"right": 2, "left": 1}))


@pytest.mark.parametrize(
    ("printed", "computed", "message"),
    [
        ([["1", "2"], ["3", "0.1-0.3"]], np.ones((2, 2)), "row 'b', column 'y': Cannot read '0.1-0.3'"),
        ([["1", "2"], ["3", 4.0]], np.ones((2, 2)), "row 'b', column 'y': A printed figure must be text"),
        (
            [["1", "2"], ["3", "4"]],
            np.ones((2, 3)),
            "2 row(s) and 2 column(s), but computed has shape (2, 3)",
        ),
        (
            [["1", "2"], ["3", "4"]],
            {"x": [1, 3]},
            "row 'a', column 'y': It prints 2, but has no computed value",
        ),
        ([["1", r"\best"], ["3", "-"]], {"x": [1, 3]}, r"Cannot read '\\best'"),
        (
            [["1", "2"], ["3", "4"]],
            {"x": [1, 3], "yy": [2, 4]},
            "no column 'yy', which computed has. Did you",
        ),
        ([["1", "2"], ["3", "4"]], [["one", 2], [3, 4]], "computed must be a table of numbers"),
        ([["-", ""], ["", "-"]], np.ones((2, 2)), "has no figure to check"),
    ],
)
def test_no_printed_figure_goes_unchecked_in_silence(printed, computed, message):
    with pytest.raises(InputError, match=re.escape(message)):
        compared("t", "Caption", text_table(printed), computed)


def test_repeated_row_names_get_their_own_ids_and_are_never_matched_by_guess():
    printed = text_table([["1"], ["2"], ["3"]], "aab", "x")
    assert len({claim.id for claim in compared("t", "", printed, [1, 2, 3]).claims}) == 3
    with pytest.raises(InputError, match="the row 'a' repeats"):
        compared("t", "", printed, pd.Series([3, 1], ["b", "a"]))


def test_only_a_cell_that_moves_with_the_seed_is_judged_by_its_draws():
    printed = text_table([["0.52", "0.52"]], "a")
    draws = [[0.5, value] for value in (0.48, 0.49, 0.51, 0.52)]
    assert [c.verdict for c in compared("t", "", printed, [0.5, 0.5], draws=draws).claims] == [
        "failed",
        "consistent",
    ]


def test_an_error_is_checked_if_given_and_else_is_said_not_to_be():
    printed = text_table([["0.91 ± 0.02", "5"]], "a")
    assert compared("t", "", printed, [0.91, 5]).claims[0].note == "Not checked: 0.02."
    assert [bool(compared("t", "", printed, [0.91, 5], errors=[sd, 0])) for sd in (0.02, 0.03)] == [
        True,
        False,
    ]


def test_a_cell_in_brackets_is_refused_by_name_until_their_meaning_is_given():
    printed = text_table([["1.50", "(0.25)"]], "a")
    with pytest.raises(InputError, match=r"row 'a', column 'y': \(0.25\) could be negative"):
        compared("t", "", printed, [1.5, 0.25])
    assert compared("t", "", printed, [1.5, -0.25], brackets="negative")
    assert compared("t", "", printed, [1.5, 0.25], brackets="positive")
    assert not compared("t", "", printed, [1.5, 0.25], brackets="negative")
    with pytest.raises(InputError, match="Did you mean 'negative'"):
        compared("t", "", printed, [1.5, -0.25], brackets="negativ")
