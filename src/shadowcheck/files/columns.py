"""A parsed file as a table of points, distances or labels, refusing to guess where that would go unseen."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from shadowcheck.errors import InputError, check_name
from shadowcheck.files.sources import FileSource, Sheet
from shadowcheck.inputs import ColumnRules, InputTable
from shadowcheck.inputs.cells import role_of
from shadowcheck.inputs.features import has_fractions, holds_measurements
from shadowcheck.inputs.frames import find_columns, from_frame, split_ids
from shadowcheck.validation import Array, column_bounds, missing_labels

MAX_CLASSES = 50
SMALLEST_CLASS = 5  # rows
SMALLEST_SHARE = 0.25  # of the mean class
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
        if not find_columns(frame, [name]):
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


def shared_key(data: Sheet, other: Sheet) -> list[str]:
    """Leading columns of both files, such as sample and visit, that identify rows only together."""
    ours, theirs = _leading(data), _leading(other)
    if theirs.shape[1] >= other.frame.shape[1] + _named_levels(other):
        return []  # with no fractions after them, whole numbers are the map itself
    common = [name for name in ours.columns if name in theirs.columns]
    for size in range(1, len(common) + 1):
        if not ours.duplicated(common[:size]).any():
            return [str(name) for name in common[:size]] if size > 1 else []
    return []


def _named_levels(sheet: Sheet) -> int:
    return sum(name is not None for name in sheet.frame.index.names)


def _leading(sheet: Sheet) -> Any:
    """The first columns, up to one with fractions. Row numbers are none of them."""
    frame = sheet.frame.iloc[:, :KEY_COLUMNS]
    frame = frame.reset_index(allow_duplicates=True) if _named_levels(sheet) else frame
    frame = frame.loc[:, ~frame.columns.duplicated()]
    names = []
    for name, column in frame.items():
        if holds_measurements(column) and has_fractions(column, sheet.decimal):
            break
        names += [] if role_of(name) == "index" else [name]
    return frame[names].astype(str)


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
    if len(frame) >= 4 and len(table.columns) > 1:
        kept = {str(frame.columns[j]) for j in find_columns(frame, [*rules.keep, *rules.only])}
        _refuse_doubtful(table, kept, source)
    return table


def _refuse_doubtful(table: InputTable, kept: set[str], source: FileSource) -> None:
    """Whole numbers may be an index or class labels under a name that says nothing."""
    likely = np.flatnonzero(_is_whole(table.values[:100])).tolist()
    whole = [j for j in likely if _is_whole(table.values[:, j])]
    among_fractions = len(whole) < len(table.columns)
    in_map = among_fractions and source.purpose == "map"
    for j in whole:
        name, values = table.columns[j], table.values[:, j].astype(float)
        if name in kept:
            continue
        if _could_be_ids(values, j == 0, among_fractions, in_map):
            doubt, flag = "row numbers or ids", "id-column"
        elif np.ptp(values) > 0 and (in_map or _could_be_classes(table, j, whole)):
            doubt, flag = "class labels", "drop"
        else:
            continue
        raise InputError(
            f"{source.path}: column {name!r} holds whole numbers that could be {doubt}. "
            f"If so, pass {source.flag(flag, name)}. If it is a feature, pass {source.flag('keep', name)}."
        )


def _could_be_ids(values: Array, is_first: bool, among_fractions: bool, in_map: bool) -> bool:
    counts_rows = np.ptp(values) == len(values) - 1
    leads = is_first and (among_fractions or (np.diff(values) > 0).all())
    return bool(counts_rows or leads or in_map) and len(np.unique(values)) == len(values)


def _could_be_classes(table: InputTable, j: int, whole: list[int]) -> bool:
    """A first or last column of a few values, which is unlike the other columns."""
    rows, columns = table.values.shape
    if j not in (0, columns - 1):
        return False
    classes, sizes = np.unique(table.values[:, j], return_counts=True)
    if len(classes) > min(MAX_CLASSES, rows // 2):
        return False
    has_header = not all(map(str.isdigit, table.columns))
    if len(whole) < columns and (len(whole) == 1 or not has_header):
        return True
    # Counts and intensities have rare values, and the answers to a survey share one scale.
    if sizes.min() < max(SMALLEST_CLASS, SMALLEST_SHARE * sizes.mean()):
        return False
    ranges = column_bounds(table.values).T[[other for other in whole if other != j]]
    return bool((ranges == classes[[0, -1]]).all(axis=1).mean() < 0.5)


def _is_whole(values: Array) -> Any:
    values = values.astype(float)
    return ((values % 1 == 0) & (np.abs(values) < 2.0**53)).all(axis=0)


def _labels(frame: Any, rules: ColumnRules, source: FileSource) -> InputTable:
    roles, given_ids = [role_of(name) for name in frame.columns], find_columns(frame, rules.id_columns)
    named = find_columns(frame, rules.only) or [j for j, role in enumerate(roles) if role == "label"]
    rest = [j for j, role in enumerate(roles) if role is None and j not in given_ids] or [len(roles) - 1]
    if not named and len(rest) == 2 and 2 * frame.iloc[:, rest[0]].nunique() > len(frame):
        if len(roles) == 2:  # ids under any name, then their labels
            rules = replace(rules, id_columns=[str(frame.columns[0])])
        rest = rest[1:]
    name = str(frame.columns[(named or rest)[-1]])
    if len(chosen := named or rest) != 1:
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
