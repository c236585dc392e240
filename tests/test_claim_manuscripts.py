"""Finding a table in a manuscript, and reading it as it prints."""

from pathlib import Path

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


def read(name, text, which=None):
    Path(name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_table(name, which)


def grid(printed):
    """The header and the rows, with bars between the cells."""
    rows = [[printed.index.name, *printed.columns], *printed.itertuples(name=None)]
    return ["|".join(map(str, row)) for row in rows]


def tabular(body, name="tabular", arguments="{ll}"):
    return rf"\begin{{{name}}}{arguments}{body}\end{{{name}}}"


@pytest.mark.parametrize(
    ("file", "where", "lines"),
    [
        ("paper.md", "paper.md:12", [14, 15]),
        ("paper.tex", "tables/body.tex:1", [7, 8]),
        ("continental.csv", "continental.csv:3", [4, 6]),
    ],
)
def test_a_claim_has_its_own_line_however_the_table_is_turned(file, where, lines):
    printed, path = read_table(file, 1), where.partition(":")[0]
    expected = [f"{path}:{line}, table 1" for line in lines]
    turned = printed.set_index("Rows", append=True)[::-1].T.loc[["Recall"]]
    assert [claim.where for claim in compared("t", "", turned, [0, 0]).claims] == expected[::-1]
    rewritten = printed["Recall"].map(lambda cell: cell[:1])
    assert {claim.where for claim in compared("t", "", rewritten, [0, 0]).claims} == {f"{where}, table 1"}


def test_a_latex_cell_on_a_line_of_its_own():
    text = "\\iffalse\n\n\\fi\n" + tabular("a & b & c & d \\\\\nx &\n1\n\n& \\multicolumn{1}{c}{2}\n&\n3\n")
    assert [cell.where for cell in read("t.tex", text).loc["x"]] == ["t.tex:6", "t.tex:8", "t.tex:10"]


LATEX_TABLES = {
    "plain": (r"a & b \\ x & 1 \\ y & 2", ["a|b", "x|1", "y|2"]),
    "no corner": (r" & b \\ x & 1 \\ y & 2", ["None|b", "x|1", "y|2"]),
    "spaces after rows": (
        r"a & b \\* x & 1 \\ [2pt] y & 2 \tabularnewline z & 3",
        ["a|b", "x|1", "y|2", "z|3"],
    ),
    "a short row and an empty column": (r"a & & b & c \\ x & & 1 \\ y & & 2 & 3", ["a|b|c", "x|1|", "y|2|3"]),
    "names carry down": (r"a & b \\ \hline & 0 \\ x & 1 \\ & 2 \\ & 3", ["a|b", "|0", "x|1", "x|2", "x|3"]),
    "from the first row": (r"a & b \\ x & 1 \\ & 2", ["a|b", "x|1", "x|2"]),
    "units": (r"a & b \\ & s \\ x & 1", ["a|b s", "x|1"]),
    "the last row is never a header": (r"a & b \\ & 1", ["a|b", "|1"]),
    "three levels": (r"a & b \\ & c \\ & d \\ x & 1 \\ y & 2", ["a|b c d", "x|1", "y|2"]),
    "groups": (r"a & \multicolumn{2}{c}{g} \\ a & b & c \\ x & 1 & 2", ["a|g b|g c", "x|1|2"]),
    "a rule ends the header": (
        r"a & \multicolumn{2}{c}{g} \\ \midrule x & 1 & 2 \\ y & \multicolumn{2}{c}{3} \\",
        ["a|g|g", "x|1|2", "y|3|"],
    ),
    "unless the next row is unnamed": (
        r"a & \multicolumn{2}{c}{g} \\ \hline & b & c \\ x & 1 & 2",
        ["a|g b|g c", "x|1|2"],
    ),
    "no corner above a rule": (r" & b \\ \hline x & 1 \\ y & 2", ["None|b", "x|1", "y|2"]),
    "a title": (r"\multicolumn{2}{c}{Title} \\ \hline a & b \\ x & 1", ["a|b", "x|1"]),
    "pandas' index names": (r" & & b \\ a & k & \\ \midrule x & 5 & 1", ["a|k|b", "x|5|1"]),
    "a nested tabular": (r"a & \begin{tabular}{c}b\\c\end{tabular} \\ x & 1", ["a|b c", "x|1"]),
    "a strut": (r"a & b \vrule height 12pt width 0pt \\ x & 1", ["a|b", "x|1"]),
    **{
        end: (rf"\caption{{C}} \\ a & b \\ again \{end} & 0 \\ x & 1", ["a|b", "|0", "x|1"])
        for end in ["endfirsthead", "endhead", "endfoot", "endlastfoot"]
    },
    "later heads and feet": (
        r"a & b \\ \endfirsthead c & d \\ \endhead e & 9 \\ \endfoot x & 1",
        ["a|b", "x|1"],
    ),
}


@pytest.mark.parametrize("form", LATEX_TABLES)
def test_the_rows_of_a_tabular(form):
    body, expected = LATEX_TABLES[form]
    assert grid(read("t.tex", tabular(body))) == expected


@pytest.mark.parametrize(
    ("preamble", "cell", "text"),
    [
        (r"\newcommand{\pair}[2]{#2 and #1}", r"\pair{1}{2}", "2 and 1"),
        (r"\def\pair#1#2{#2, #1}", r"\pair12", "2, 1"),
        (r"\newcommand\best{0.9}", r"\best ms", "0.9 ms"),
        (r"\newcommand\lost{1#1}", r"\lost", "1"),
        ("", r"\SI[round]{5}{\percent}", "5 %"),
        ("", r"\textcolor[rgb]{1,0,0}{0.5}\tnote{a}", "0.5"),
        ("", r"$\alpha$ \% x\textsuperscript{a}", "\N{GREEK SMALL LETTER ALPHA} % x^a"),
        ("", r"$\mathbf{x} \mathbf{10}$²", "x10²"),
        ("", r"a\ourstyle{b}", "a b"),
        ("", r"\mbox\unknown", r"\unknown"),
        ("", r"\textup{a} \verb|b_c|", "a b_c"),
        ("", r"a\unknown b", r"a\unknown b"),
        ("", r"\begin{minipage}[t]{2cm}1\end{minipage}", "1"),
        ("", r"\href{address}{1} \hphantom{0}", "1"),
    ],
)
def test_a_latex_cell_is_what_it_prints(preamble, cell, text):
    assert read("t.tex", preamble + tabular(rf"a & b \\ x & {cell}")).loc["x", "b"] == text


def test_input_files_are_found_from_the_main_one_with_or_without_their_suffix():
    Path("tables/rows.tex").write_text("x & 1 \\\\ \\input{tables/last.tex}")
    Path("tables/last.tex").write_text("\ny & 2 \\\\")
    printed = read("t.tex", r"\input{glyphtounicode}" + tabular(r"a & b \\ \input{tables/rows} z & 3"))
    assert [cell.where for cell in printed["b"]] == ["tables/rows.tex:1", "tables/last.tex:2", "t.tex:1"]


def one(value):
    return tabular(rf"a & b \\ x & {value}")


def floating(*lines):
    return "\n".join([r"\begin{table}", *lines, r"\end{table}"])


FLOATS = "\n".join(
    [
        r"\begin{longtable} is never closed",
        r"\section{First \emph{results}}",
        one(1),
        floating(r"\caption{Recall} \label{ tab:X }", one(2), one(3)),
        r"\subsection*{Later}",
        floating(r"\captionof{table}{Left}\label{l}", one(4), r"\caption{Right}\label{r}", one(5)),
        floating(r"\begin{subtable}{5cm}\caption{Part}", one(6), r"\end{subtable}\caption{Whole}"),
        floating(r"\caption{Up}", one(7), r"\caption{Down}\label{both}", one(8)),
        floating(r"\caption*{Starred}", one(9)),
    ]
)


def pipe(value):
    return f"| a | b |\n|---|---|\n| x | {value} |"


COUNTED = "\n\n".join(
    [
        "# First *results*",
        pipe(1),
        "Some words lead up.",
        pipe(2),
        "Table: Recall by size {#tbl:a}",
        pipe(3),
        pipe(4),
        ": Recall",
        pipe(5),
        ": Below the fifth",
        "## Later",
        pipe(6) + "\nTable: Tight",
        "## Table: As a heading",
        pipe(7),
    ]
)
NUMBERED = "\n\n".join(
    [pipe(1), "Words.", "Table S2a. Second", pipe(2), pipe(3), "Table 10: Tenth", "Words."]
)


@pytest.mark.parametrize(
    ("name", "text", "listing"),
    [
        (
            "t.tex",
            FLOATS,
            "'First results' (t.tex:3); 1a tab:X 'Recall' (t.tex:6); 1b tab:X 'Recall' (t.tex:7); "
            "2 l 'Left' (t.tex:12); 3 r 'Right' (t.tex:14); 4 'Whole' (t.tex:18); 5 both 'Up' (t.tex:23); "
            "6 both 'Down' (t.tex:25); 'Starred' (t.tex:29)",
        ),
        (
            "t.md",
            COUNTED,
            "'First results' (t.md:3); 'First results Some words lead up.' (t.md:9); "
            "1 tbl:a 'Recall by size' (t.md:15); 2 'Recall' (t.md:19); 3 'Below the fifth' (t.md:25); "
            "4 'Tight' (t.md:33); 5 'As a heading' (t.md:40)",
        ),
        ("t.MD", NUMBERED, "'a, b' (t.MD:1); S2a 'Second' (t.MD:9); 10 'Tenth' (t.MD:13)"),
        ("t.qmd", f"{pipe(1)}\n\n{'w' * 70}\n\n{pipe(2)}", f"1 'a, b' (t.qmd:1); 2 '{'w' * 60}' (t.qmd:7)"),
    ],
    ids=["LaTeX", "counted", "numbered", "without captions"],
)
def test_each_table_has_its_number_labels_and_caption(name, text, listing):
    with pytest.raises(InputError) as refusal:
        read(name, text)
    count = listing.count(";") + 1
    assert (
        str(refusal.value)
        == f"{name} has {count} tables. Choose by caption, label or number from: {listing}."
    )


@pytest.mark.parametrize(
    ("name", "text", "found"),
    [
        ("t.tex", FLOATS, {"1B": "3", "r": "5", " Table 4 ": "6"}),
        (
            "t.md",
            COUNTED,
            {"RECALL": "4", "recall, by": "3", "size recall": "3", "lead up": "2", "later": "6"},
        ),
        ("t.md", NUMBERED, {"s2": "2", 10: "3"}),
        ("t.md", f"Up\n\n{pipe(1)}\n\n: Set two\n\n---\n\n: Two set\n\n{pipe(2)}", {"two s": "2"}),
        ("my_runs.csv", "Best,,\nscores\na,b,c\nx,1,2", {"best scores": "1", "my runs": "1", 1: "1"}),
    ],
    ids=range(5),
)
def test_the_most_exact_match_wins(name, text, found):
    assert {which: read(name, text, which).loc["x", "b"] for which in found} == found


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("`a_b`  **c**", "a_b c"),
        ("1<SUP>a</SUP><br>2", "1^a 2"),
        (r"$a_1 * b_2 * c<d$", "a_1 * b_2 * c<d"),
        (r"$\unknown$", r"\unknown"),
    ],
)
def test_a_markdown_cell_is_what_it_prints(cell, text):
    assert read("t.md", pipe(cell)).loc["x", "b"] == text


def test_a_caption_may_run_over_lines():
    assert read("t.md", f"Table: one\ntwo\n\n{pipe(1)}", "one two").loc["x", "b"] == "1"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a;b\nx;0,91 ± 0,02", ["a|b", "x|0,91 ± 0,02"]),
        ('a|b\n"x\ny"|1,\n', ["a|b", "x y|1,"]),
        ("a,b\ne\N{COMBINING ACUTE ACCENT}  f, ²", ["a|b", "é f|²"]),
        ("Made in,2024,,,\n,b,c,d,e\nx,1,2,3,4", ["None|b|c|d|e", "x|1|2|3|4"]),
        (",b\nx,1,", ["None|b", "x|1"]),
    ],
)
def test_the_rows_of_a_csv(text, expected):
    assert grid(read("t.csv", text)) == expected


@pytest.mark.parametrize(
    ("others", "value"),
    [
        ("0,123", 1.234),
        ("(2,5)", 1.234),
        ("12,3456", 1.234),
        ("5", 1234),
        ("v1,5", 1234),
        ("2,5 (0.1)", 1234),
    ],
)
def test_other_cells_settle_whether_a_comma_is_decimal(others, value):
    printed = read("t.md", f"{pipe('1,234')}\n| y | {others} |")
    assert compared("t", "", printed.loc[["x"]], [value])


CHOOSE = "Choose by caption, label or number from:"
NO_TABLE = "has no table. Pipe tables, LaTeX's tabular and its kin, and CSV are read."
NO_VALUES = "has no values: it needs a header, and rows under it."
CIRCULAR = "Cannot read t.tex: a macro or an input file includes itself."


@pytest.mark.parametrize(
    ("name", "text", "which", "message"),
    [
        ("t.md", pipe(1), "time", f"t.md has no table that matches 'time'. {CHOOSE} 1 'a, b' (t.md:1)."),
        (
            "t.tex",
            FLOATS,
            1,
            f"t.tex has 2 tables that match 1. {CHOOSE} 1a tab:X 'Recall' (t.tex:6); "
            "1b tab:X 'Recall' (t.tex:7).",
        ),
        (
            "t.docx",
            "",
            None,
            "Unknown kind of manuscript (t.docx) '.docx'. "
            "Choose from: .md, .markdown, .qmd, .rmd, .tex, .csv, .tsv.",
        ),
        ("t.md", "No table.", None, f"t.md {NO_TABLE}"),
        ("t.csv", "No table.", None, f"t.csv {NO_TABLE}"),
        ("t.csv", "a,b\nx,\n", None, f"The table at t.csv:1 {NO_VALUES}"),
        ("t.tex", tabular(""), None, f"The table at t.tex:1 {NO_VALUES}"),
        (
            "t.csv",
            "a,b\nx,1\n\nw,2\ny,1,234\n",
            None,
            "t.csv:5 has 3 cells, but the header has 2. Put quotes round a cell that holds the separator.",
        ),
        ("t.csv", 'a,b\nx,"1', None, "Cannot read t.csv, line 2: unexpected end of data; check its quotes."),
        ("t.csv", b"a,b\n\xe9,1\n", None, "t.csv is not UTF-8 text. Save it as UTF-8."),
        ("t.tex", r"\input{t}", None, CIRCULAR),
        ("t.tex", r"\def\a{\a}" + one(r"\a"), None, CIRCULAR),
        (
            "t.md",
            " " * 5_000_001,
            None,
            "t.md is past the limit of 5,000,000 bytes. Put the table in a smaller file.",
        ),
    ],
    ids=range(13),
)
def test_a_table_that_cannot_be_had_is_named(name, text, which, message):
    with pytest.raises(InputError) as refusal:
        read(name, text, which)
    assert str(refusal.value) == message


def test_a_file_may_reach_the_limit(monkeypatch):
    monkeypatch.setattr("shadowcheck.claims.manuscripts.found.MAX_BYTES", len(pipe(1)))
    assert read("t.md", pipe(1)).shape == (1, 1)


def test_a_missing_file_is_named_with_its_folder(tmp_path):
    with pytest.raises(InputError) as refusal:
        read_table("absent.md")
    assert str(refusal.value) == f"Cannot read {tmp_path / 'absent.md'}: No such file or directory."
