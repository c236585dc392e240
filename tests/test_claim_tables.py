"""A printed table against a computed one, cell by cell."""

import numpy as np
import pandas as pd
import pytest

from shadowcheck import InputError
from shadowcheck.claims import compared, matches, within


def text_table(rows, index="ab", columns="xy"):
    return pd.DataFrame(rows, list(index), list(columns))


def test_a_dataframe_is_matched_by_name_and_an_array_by_position():
    printed = text_table([["1", "2", "good"], ["3", "4", "bad"]], columns=["Left ↑", "Right", "Remark"])
    by_name = pd.DataFrame({"right": [5, 2], "left": [3, 1]}, ["B", "A"])
    for computed in (by_name, [[1, 2], [3, 5]], {"left": [1, 3], "right": [2, 5]}):
        failed = [claim.id for claim in compared("t", "", printed, computed).claims if claim.failed]
        assert failed == ["t-b-right"]
    assert compared("t", "", printed.loc[["a"]], pd.Series({"right": 2, "left": 1}))


SQUARE = [["1", "2"], ["3", "4"]]


@pytest.mark.parametrize(
    ("printed", "computed"),
    [
        (text_table([["1", "2"]], "a"), [1, 2]),
        (text_table([["1"]], "a", "x"), 1),
        (text_table([["1"]], "a", "x"), pd.Series({"a": 1})),
        (text_table(SQUARE)["x"], pd.Series({"b": 3, "a": 1})),
        (text_table([["1", None], ["3", "n/a"]]), [[1, 0], [3, 0]]),
        (text_table([["1", "good"], ["3", "-"]]), [1, 3]),
        (text_table([["1", "2"], ["3", "-"]]), pd.DataFrame({"x": [1, 3], "y": [2, None]}, dtype="Int64")),
        (text_table(SQUARE, "10"), {"x": [3, 1], "y": [4, 2]}),
        (text_table(SQUARE, ["0.10", "1e3"]), text_table([[3, 4], [1, 2]], [1000, 0.1])),
        (text_table(SQUARE, columns=["t-SNE", "Sepal.Length"]), {"sepal length": [2, 4], "tsne": [1, 3]}),
        (text_table(SQUARE, "kK"), text_table([[3, 4], [1, 2]], "Kk")),
        (text_table(SQUARE, "aa"), text_table([[1, 2], [3, 4]], "aa")),
        (text_table(SQUARE, columns=["Time (s)", "R²"]), {"r2": [2, 4], "time_s": [1, 3]}),
        (
            text_table([["1", "good"], ["3", "bad"]]).rename_axis("Set"),
            {"x": [3, 1], "set": ["b", "a"], "y": ["bad", "good"]},
        ),
    ],
    ids=range(14),
)
def test_each_value_meets_its_own_cell(printed, computed):
    assert compared("t", "", printed, computed)


def test_the_table_keeps_its_names_and_words_and_adds_a_column_for_errors():
    printed = text_table([["1 ± 2", "good", "5 (6) [7]"], ["3", "-", "8 [9]"]], columns="xyz")
    printed.index = pd.MultiIndex.from_tuples([("A", 5), ("B c", 5)], names=["Set", "k"])
    printed.attrs["where"] = "here"
    table = compared("t", "C", printed, [[1, 5], [3, 80]], errors={"x": [2, 0]})
    assert (table.caption, table.columns) == ("C", ["Set k", "x", "x ±", "y", "z"])
    assert [[getattr(cell, "id", cell) for cell in row] for row in table.rows] == [
        ["A 5", "t-a-5-x", "t-a-5-x-error", "good", "t-a-5-z"],
        ["B c 5", "t-b-c-5-x", "", "-", "t-b-c-5-z"],
    ]
    assert list(map(repr, table.claims)) == [
        "reproduced (here): C, row A 5, column x: printed 1 ± 2, computed 1, required ±0.5.",
        "reproduced (here): C, row A 5, column x, error: printed 2, computed 2, required ±0.5.",
        "reproduced (here): C, row A 5, column z: printed 5 (6) [7], computed 5, required ±0.5. "
        "Not checked: 6 and [7].",
        "reproduced (here): C, row B c 5, column x: printed 3, computed 3, required ±0.5.",
        "failed (here): C, row B c 5, column z: printed 8 [9], computed 80, required ±0.5. Not checked: [9].",
    ]
    assert printed.iloc[0, 0] == "1 ± 2"


def test_a_missing_value_fails_and_leaves_the_printed_table_as_it_was():
    printed = text_table([["1", None]], "a")
    table = compared("t", "", printed, pd.DataFrame({"x": [None]}, dtype="Float64"))
    assert (table.columns, table.claims[0].shown, bool(table)) == (["", "x", "y"], "nan", False)
    assert printed.isna().sum().sum() == 1


PART = "To check only a part of the table, select it, as in printed.loc[rows, columns]."
UNREADABLE = "as one number, such as 0.91, 91%, 9.1e-3, <0.001 or 0.91 ± 0.02."
BY_NAME = "Select a part of the printed table, or pass a DataFrame with its names."
EXTEND = "Pass an array, or extend the index with set_index(column, append=True)."
NO_NUMBER = "must be a table of numbers (could not convert string to float: 'one')."


@pytest.mark.parametrize(
    ("printed", "arguments", "message"),
    [
        ([["1", "2"], ["3", "1-3"]], {}, f", row 'b', column 'y': Cannot read '1-3' {UNREADABLE} {PART}"),
        ([["1", "2"], ["3", "O.4"]], {}, f", row 'b', column 'y': Cannot read 'O.4' {UNREADABLE} {PART}"),
        (
            [["1", "2"], [3.0, "4"]],
            {},
            ", row 'b', column 'x': A printed figure must be text, which keeps its precision, but is 3.0. "
            f"Put it in quotes. {PART}",
        ),
        (
            SQUARE,
            {"computed": {"x": [1, 3]}},
            f", row 'a', column 'y': It prints 2, but has no computed value. {PART}",
        ),
        *(
            (
                [["1", cell], ["3", "-"]],
                {"computed": {"x": [1, 3]}},
                f", row 'a', column 'y': Cannot read {cell!r} {UNREADABLE} {PART}",
            )
            for cell in [r"\best", "(1/2)"]
        ),
        (
            SQUARE,
            {"computed": np.ones(4)},
            f" has figures in 2 row(s) and 2 column(s), but computed has shape (4,). {BY_NAME}",
        ),
        (
            [["1", "a"], ["3", "b"]],
            {"computed": np.ones((1, 2))},
            f" has figures in 2 row(s) and 1 column(s), but computed has shape (1, 2). {BY_NAME}",
        ),
        (
            SQUARE,
            {"limits": {"xy": (0, 1)}},
            " has no column 'xy', which limits has. Did you mean 'y'? Its columns are ['x', 'y'].",
        ),
        (
            SQUARE,
            {"draws": [pd.DataFrame({"x": [1]}).rename_axis("seed")]},
            " has no row '0', which draws has. Its rows are ['a', 'b'].",
        ),
        (
            SQUARE,
            {"computed": {"x": [1, 3], "X": [2, 4]}},
            f" cannot be matched by name, since the column 'X' repeats in it or in computed. {EXTEND}",
        ),
        (SQUARE, {"errors": [["one", 2], [3, 4]]}, f": errors {NO_NUMBER}"),
        (SQUARE, {"computed": {"x": ["one", 3]}}, f": computed {NO_NUMBER}"),
        ([["-", ""], ["", "-"]], {}, " has no figure to check. Its first column names the rows."),
    ],
    ids=range(14),
)
def test_no_printed_figure_goes_unchecked_in_silence(printed, arguments, message):
    table = text_table(printed)
    for source, title in [({}, "The table 'C'"), ({"where": "t.md:3"}, "The table 'C' (t.md:3)")]:
        table.attrs = source
        with pytest.raises(InputError) as refusal:
            compared("t", "C", table, **{"computed": np.ones((2, 2))} | arguments)
        assert str(refusal.value) == title + message


def test_the_printed_table_must_be_a_dataframe():
    with pytest.raises(
        InputError, match=r"^The printed table 'C' must be a DataFrame, as read_table gives\.$"
    ):
        compared("t", "C", SQUARE, SQUARE)


def test_repeated_row_names_get_their_own_ids_and_are_never_matched_by_guess():
    printed = text_table([["1"], ["2"], ["3"]], "aab", "x")
    assert [claim.id for claim in compared("t", "", printed, [1, 2, 3]).claims] == [
        "t-a-x",
        "t-a-x~2",
        "t-b-x",
    ]
    with pytest.raises(InputError, match="the row 'a' repeats"):
        compared("t", "", printed, pd.Series([3, 1], ["b", "a"]))


def test_a_cell_is_judged_as_matches_or_within_would():
    printed, draws = text_table([["0.52", "0.52", "1e-12"]], "a", "xyz"), np.array([0.48, 0.49, 0.51, 0.52])
    repeats = [{"y": [draw], "z": [draw * 2e-12]} for draw in draws] + [{"x": [0.5 + 1e-11]}]
    for limits, of_z in [({"y": (0, 0.53)}, (-np.inf, np.inf)), ((0, 0.53), (0, 0.53))]:
        table = compared("t", "C", printed, [0.5, 0.5, 1e-12], draws=repeats, limits=limits, tolerance=0.1)
        assert table.claims == [
            matches("t-a-x", "C, row a, column x", "0.52", 0.5, tolerance=0.1),
            within("t-a-y", "C, row a, column y", "0.52", 0.5, draws, limits=(0, 0.53)),
            within("t-a-z", "C, row a, column z", "1e-12", 1e-12, draws * 2e-12, limits=of_z),
        ]


def test_draws_move_once_they_differ_by_more_than_rounding():
    draws = [[1 + 1e-7 * step] for step in range(3)]
    assert compared("t", "", text_table([["1.0"]], "a", "x"), [1], draws=draws).claims[0].may_be


def test_a_table_with_no_text_at_all_has_no_figure():
    with pytest.raises(InputError, match="has no figure to check"):
        compared("t", "", text_table(np.full((2, 2), np.nan)), np.ones((2, 2)))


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


def test_a_table_is_revised_by_id():
    table = compared("t", "C", text_table([["1", "2"]], "a"), [1, 5])
    mended = matches("t-a-y", "", "2", 2)
    assert table.revised(mended).rows == [["a", table.claims[0], mended]]
    with pytest.raises(InputError, match=r"^The table 'C' has no claim 'other'\.$"):
        table.revised(matches("other", "", "2", 2))
