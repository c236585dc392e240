"""Which columns of a DataFrame are features, which hold the ids, and which are neither."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from shadowcheck.errors import InputError
from shadowcheck.inputs.cells import role_of
from shadowcheck.inputs.features import as_features, has_fractions, holds_measurements, is_numeric
from shadowcheck.inputs.rows import is_bare
from shadowcheck.inputs.table import ColumnRules, InputTable


def find_columns(frame: pd.DataFrame, wanted: Iterable[str]) -> list[int]:
    """The positions of the columns with these names, in another letter case if need be."""
    names, found = [str(name) for name in frame.columns], []
    for name in wanted:
        exact = [j for j, known in enumerate(names) if known == name]
        found += exact or [j for j, known in enumerate(names) if known.lower() == name.lower()]
    return list(dict.fromkeys(found))


def from_frame(frame: pd.DataFrame, rules: ColumnRules) -> InputTable:
    """Types and values decide. A name settles only whether whole numbers are a feature."""
    barred = set(find_columns(frame, [*rules.drop, *rules.id_columns]))
    chosen = set(find_columns(frame, rules.keep)) - barred | set(find_columns(frame, rules.only))
    if not rules.only:
        undecided = ((j, dtype) for j, dtype in enumerate(frame.dtypes) if j not in barred)
        chosen |= {j for j, dtype in undecided if _is_feature(frame, j, dtype, rules)}
    features = sorted(chosen)
    if not features:
        raise InputError(
            f"{rules.name} has no column of features, only text, categories or ids. "
            f"Pass a table of numbers{rules.advice(', or name a feature with {}', 'keep', 'NAME')}."
        )
    used = frame if len(features) == frame.shape[1] else frame.iloc[:, features]
    values, columns = as_features(used, rules)
    ids, left_out = split_ids(frame, features, rules)
    return InputTable(rules.name, values, ids, columns, left_out)


def _is_feature(frame: pd.DataFrame, j: int, dtype: Any, rules: ColumnRules) -> bool:
    if not is_numeric(dtype) and not holds_measurements(frame.iloc[:, j]):
        return False
    if not (rules.conventions and role_of(frame.columns[j])):
        return True
    return has_fractions(frame.iloc[:, j], rules.decimal)


def split_ids(frame: pd.DataFrame, used: list[int], rules: ColumnRules) -> tuple[Any, pd.DataFrame]:
    """The ids, and the columns that are left out.

    The ids are the columns that the user gave, else the frame's own index, else its likeliest column.
    """
    others = sorted(set(range(frame.shape[1])).difference(used))
    key = find_columns(frame, rules.id_columns)
    if not key and is_bare(frame.index):
        dropped = set(find_columns(frame, rules.drop))
        key = _likeliest_key(frame, [j for j in others if j not in dropped], rules)
    levels = [frame.iloc[:, j] for j in key]
    ids = frame.index
    if levels:
        ids = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])
    return ids, frame.iloc[:, [j for j in others if j not in key]]


def _likeliest_key(frame: pd.DataFrame, candidates: list[int], rules: ColumnRules) -> list[int]:
    ranks, indexes = {}, []
    for j in candidates:
        column, role = frame.iloc[:, j], role_of(frame.columns[j])
        if role == "label" or (role is None and holds_measurements(column)):
            continue
        try:
            distinct = column.nunique(dropna=False)
        except TypeError:  # lists and records identify nothing
            continue
        if holds_measurements(column) and has_fractions(column, rules.decimal):
            continue
        indexes += [j] if role == "index" else []
        if 2 * distinct > len(frame):
            ranks[j] = is_bare(pd.Index(column)), distinct < len(frame), role is None
    best = min(ranks, key=ranks.__getitem__, default=None)
    is_unique = best is not None and not ranks[best][1]
    if not is_unique and len(indexes) > 1:  # the unnamed levels of a MultiIndex
        return indexes
    return [] if best is None else [best]
