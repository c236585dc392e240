"""What a snapshot stores, and which changes it notices. test_verify.py has the folder and the command."""

import json
from pathlib import Path

import numpy as np
import pytest

from shadowcheck import InputError
from shadowcheck.claims import Article, Claim, Section, Study, Table, at_least, at_most, holds, matches
from shadowcheck.claims.snapshots import differences, read_snapshot, snapshot_of, updated

STORED = Path(__file__).with_name("snapshot_version_1.json")
PI = matches("pi", "Pi", "3.14", 3.1416)


def record(*items):
    return snapshot_of(Study("paper", Article(title=""), [Section("", "", items)]), "../paper.py")


def value(computed, printed="", verdict="reproduced", **fields):
    return Claim("c", "", verdict, computed, printed=printed, **fields)


def table(*rows, columns="ab", **options):
    return Table("T", list(columns), rows, **options)


def test_a_record_has_each_claim_and_each_table_with_plain_results():
    small = at_most("small", "", 1, 2, note="A note").varying()
    mixed, words = table([PI, np.nan], [0.5, "x"]), table(["x", "y"], columns=[1, 2], varying=True)
    assert record(small, Table("Claims alone", ["a", "b"], [["x", PI]]), mixed, words) == {
        "format": "shadowcheck snapshot",
        "version": 1,
        "study": "paper",
        "source": "../paper.py",
        "claims": {
            "small": {"printed": "", "computed": 1, "verdict": "reproduced", "tolerance": "≤ 2"}
            | {"may_be": ["reproduced"], "band": [None, 2], "note": "A note"},
            "pi": {"printed": "3.14", "computed": 3.1416, "verdict": "reproduced", "tolerance": "±0.005"},
        },
        "tables": {
            "T": {"columns": ["a", "b"], "rows": [[None, "nan"], [0.5, "x"]], "varying": False},
            "T (2)": {"columns": ["1", "2"], "rows": [["x", "y"]], "varying": True},
        },
    }


MOVES = {"may_be": ("reproduced", "consistent")}
BANDED = MOVES | {"band": (1, 2)}


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        (value(1), value(1 + 9e-7), None),
        (value(1), value(1.0000011), "computed was 1 and is now 1.0000011"),
        (value(0), value(9e-10), None),
        (value(0), value(2e-9), "computed was 0 and is now 2e-09"),
        (value(3e-14, "3e-14"), value(3.1e-14, "3e-14"), "computed was 3e-14 and is now 3.1e-14"),
        *((value(3e-14, text), value(4e-14, text), None) for text in ["<1e-9", "0e-9", "0.01", "tiny"]),
        (value("same"), value("same"), None),
        (value("many"), value(3), "computed was 'many' and is now 3"),
        (
            value(1, "1", tolerance="a"),
            value(1, "1.0", "fragile", tolerance="b"),
            "printed was '1' and is now '1.0'; verdict was 'reproduced' and is now 'fragile'; "
            "tolerance was 'a' and is now 'b'",
        ),
        (value(1), value(1, may_be=("reproduced",)), "may_be was None and is now ['reproduced']"),
        (value("3 of 4", **MOVES), value("4 of 4", "", "consistent", **MOVES), None),
        (value(1, **MOVES), value(1, tolerance="b", **MOVES), "tolerance was '' and is now 'b'"),
        (value(1, **BANDED), value(2, tolerance="another interval", **BANDED), None),
        (value(2, **BANDED), value(1, **BANDED), None),
        *(
            (
                value(1, **BANDED),
                value(new, **BANDED),
                f"computed was 1 and is now {text}, outside its band of 1 to 2",
            )
            for new, text in [(2.1, "2.1"), (0.9, "0.9"), (np.nan, "'nan'")]
        ),
        (at_most("c", "", 1, 2).varying(), at_most("c", "", -1e9, 2).varying(), None),
        (at_least("c", "", 3, 2).varying(), at_least("c", "", 1e9, 2).varying(), None),
        (table([1, 0]), table([1 + 9e-7, 9e-10]), None),
        (table([1, "x"], [2, 3]), table([1, "x"], [2, 4]), "row 2, column b was 3 and is now 4"),
        (table([1, 2]), table([1, 2], [3, 4]), "the number of rows was 1 and is now 2"),
        (table([1, 2]), table([5, 6], columns="ac"), "columns was ['a', 'b'] and is now ['a', 'c']"),
        (table([1, 2]), table([1, 2], varying=True), "varying was False and is now True"),
        (table([1, 2], varying=True), table([3, 4], varying=True), None),
    ],
)
def test_a_change_is_put_in_words(old, new, change):
    key = ("tables", "T") if isinstance(old, Table) else ("claims", "c")
    assert differences(record(old), record(new)) == ({key: change} if change else {})


def test_an_update_rewrites_only_what_changed_and_follows_the_new_order():
    stored = record(value(1), holds("gone", "", True, ""), PI, table([1, 2]))
    current = record(
        holds("new", "", True, ""), matches("pi", "", "3.14", 3.14), value(1 + 1e-9), table([1, 3])
    )
    assert differences(stored, current) == {
        ("claims", "new"): "new, and not in the snapshot",
        ("claims", "gone"): "in the snapshot, but no longer computed",
        ("claims", "pi"): "computed was 3.1416 and is now 3.14",
        ("tables", "T"): "row 1, column b was 2 and is now 3",
    }
    result = updated(stored, current)
    assert list(result["claims"]) == ["new", "pi", "c"]
    assert result == current | {"claims": current["claims"] | {"c": stored["claims"]["c"]}}


def saved(folder, text):
    (folder / "s.json").write_text(text, encoding="utf-8-sig")
    return folder / "s.json"


def test_version_1_opens_whole_also_as_windows_saves_it(tmp_path):
    assert read_snapshot(saved(tmp_path, STORED.read_text())) == json.loads(STORED.read_text())


@pytest.mark.parametrize("text", ["no JSON", '["shadowcheck snapshot"]', '{"title": "shadowcheck snapshot"}'])
def test_another_file_is_no_snapshot(tmp_path, text):
    assert read_snapshot(saved(tmp_path, text)) is None


@pytest.mark.parametrize(
    "key",
    [
        "version",
        "study",
        "source",
        "claims",
        "tables",
        "printed",
        "computed",
        "verdict",
        "tolerance",
        "columns",
        "rows",
        "varying",
    ],
)
def test_a_snapshot_without_a_key_is_damaged(tmp_path, key):
    path = saved(tmp_path, STORED.read_text().replace(f'"{key}"', '"other"', 1))
    with pytest.raises(InputError) as refusal:
        read_snapshot(path)
    assert str(refusal.value) == (
        f"The snapshot {path} is damaged (KeyError('{key}')). "
        "Restore it, or delete it and update the snapshots."
    )


def test_a_later_version_and_an_unreadable_file_are_named(tmp_path):
    with pytest.raises(InputError, match=r"s\.json is a snapshot of version 2\. Upgrade shadowcheck\.$"):
        read_snapshot(saved(tmp_path, STORED.read_text().replace('"version": 1', '"version": 2')))
    with pytest.raises(InputError, match=r"^Cannot read .*absent\.json: No such file"):
        read_snapshot(tmp_path / "absent.json")
