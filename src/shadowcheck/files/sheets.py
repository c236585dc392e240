"""A parsed file as a table of points, distances or labels."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import Any

from shadowcheck.errors import InputError, check_name
from shadowcheck.files.sources import FileSource, Sheet
from shadowcheck.files.whole_numbers import refuse_doubtful
from shadowcheck.inputs import ColumnRules, InputTable
from shadowcheck.inputs.cells import role_of
from shadowcheck.inputs.features import content_of
from shadowcheck.inputs.frames import find_columns, from_frame, split_ids
from shadowcheck.validation import missing_labels

KEY_COLUMNS = 4
TOTALS = ("total", "totals", "grand total")


def to_table(sheet: Sheet, source: FileSource, key: Sequence[str]) -> InputTable:
    """`key` names columns that identify the rows together, if this file has them."""
    frame, rules = sheet.frame, replace(source.column_rules(), place=sheet.place, decimal=sheet.decimal)
    if not len(frame):
        raise InputError(f"{source.path} has no rows of data. Export it again.")
    known = [str(name) for name in (*frame.index.names, *frame.columns) if name is not None]
    only = [source.part] if source.part in known else [name for name in source.part.split(",") if name]
    if key and not rules.id_columns and set(key) <= set(known):
        rules = replace(rules, id_columns=key)
    if {*only, *rules.keep, *rules.id_columns} & set(frame.index.names):
        frame = frame.reset_index()
    for name in only:
        if not find_columns(frame.columns, [name]):
            check_name(f"column of {source.path}:", name, known[:100])
    rules = replace(rules, only=only)
    if source.purpose == "labels":
        table = _labels(frame, rules, source)
    else:
        if any(isinstance(cell, str) and cell.lower() in TOTALS for cell in frame.iloc[-1]):
            last = sheet.place(len(frame) - 1)
            raise InputError(f"{source.path}, {last}: a row of totals is not a point. Remove it.")
        table = (_distances if source.purpose == "distances" else _points)(frame, rules, source)
    return replace(table, ids=None) if table.ids is frame.index and not sheet.has_index else table


def shared_key(data: Sheet, others: Iterable[Sheet]) -> list[str]:
    """Leading columns of two files, such as sample and visit, that identify rows only together."""
    for other in others:
        theirs, goes_on = _leading(other)
        if not goes_on:  # with nothing after them, whole numbers are the map itself
            continue
        ours, _ = _leading(data)
        common = [name for name in ours.columns if name in theirs.columns]
        keys = (common[:size] for size in range(1, len(common) + 1))
        if len(key := next((key for key in keys if not ours.duplicated(key).any()), [])) > 1:
            return list(map(str, key))
    return []


def _leading(sheet: Sheet) -> tuple[Any, bool]:
    """The first columns up to one with fractions, less any row numbers; and whether there are others."""
    frame = sheet.frame.iloc[:, : KEY_COLUMNS + 1]
    if any(name is not None for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    frame = frame.loc[:, ~frame.columns.duplicated()]
    names = takewhile(lambda name: content_of(frame[name], sheet.decimal) != "fractions", frame.columns)
    leading = [name for name in names if role_of(name) != "index"][:KEY_COLUMNS]
    return frame[leading].astype(str), len(leading) < frame.shape[1]


def _distances(frame: Any, rules: ColumnRules, source: FileSource) -> InputTable:
    """The columns are named after points, so only the first name can say what its column holds."""
    rows, width = frame.shape
    role = role_of(frame.columns[0])
    if width == rows + 1 or (width != rows and role in ("index", "id")):
        ids = frame.iloc[:, 0].rename(frame.columns[0] if role else None)
        frame = frame.iloc[:, 1:].set_index(ids)
        return replace(from_frame(frame, replace(rules, conventions=False)), ids=frame.index)
    return from_frame(frame, replace(rules, conventions=False))


def _points(frame: Any, rules: ColumnRules, source: FileSource) -> InputTable:
    table = from_frame(frame, rules)
    kept = {str(frame.columns[j]) for j in find_columns(frame.columns, [*rules.keep, *rules.only])}
    refuse_doubtful(table, kept, source)
    return table


def _labels(frame: Any, rules: ColumnRules, source: FileSource) -> InputTable:
    """The column that was asked for, or is named like labels, or else the only one that is no ids."""
    roles = [role_of(name) for name in frame.columns]
    chosen = find_columns(frame.columns, rules.only) or [j for j, role in enumerate(roles) if role == "label"]
    if not chosen:
        given = find_columns(frame.columns, rules.id_columns)
        chosen = [j for j, role in enumerate(roles) if role is None and j not in given] or [len(roles) - 1]
        if len(chosen) == 2 and 2 * frame.iloc[:, chosen[0]].nunique() > len(frame):  # ids under any name
            del chosen[0]
            rules = replace(rules, id_columns=[str(frame.columns[0])]) if len(roles) == 2 else rules
    name = str(frame.columns[chosen[-1]])
    if len(chosen) > 1:
        raise InputError(
            f"{source.path} has several columns that could be the labels. "
            f"Name one, as in {source.flag('labels', name)}."
        )
    labels = frame.iloc[:, chosen[0]].to_numpy()
    if (missing := missing_labels(labels)).any():
        raise InputError(
            f"{source.path}, {rules.place(int(missing.argmax()))}, column {name!r}: missing value. "
            "Label or drop that row."
        )
    ids, left_out = split_ids(frame, chosen, rules)
    return InputTable(rules.name, labels, ids, [name], left_out)
