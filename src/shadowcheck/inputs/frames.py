"""Which columns of a DataFrame are features, which hold the ids, and which are neither."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from shadowcheck.errors import InputError
from shadowcheck.inputs.cells import role_of
from shadowcheck.inputs.features import as_features, content_of, is_numeric
from shadowcheck.inputs.rows import is_bare
from shadowcheck.inputs.table import ColumnRules, InputTable


def find_columns(columns: Iterable[Any], wanted: Iterable[str]) -> list[int]:
    """The positions of the columns with these names, in another letter case if need be."""
    names, found = [str(name) for name in columns], []
    for name in wanted:
        exact = [j for j, known in enumerate(names) if known == name]
        found += exact or [j for j, known in enumerate(names) if known.lower() == name.lower()]
    return list(dict.fromkeys(found))


def from_frame(frame: pd.DataFrame, rules: ColumnRules) -> InputTable:
    """Types and values decide. A name settles only whether whole numbers are a feature."""
    barred = set(find_columns(frame.columns, [*rules.drop, *rules.id_columns]))
    chosen = set(find_columns(frame.columns, rules.keep)) - barred
    chosen.update(find_columns(frame.columns, rules.only))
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
    if rules.conventions and role_of(frame.columns[j]):
        return content_of(frame.iloc[:, j], rules.decimal) == "fractions"
    return is_numeric(dtype) or content_of(frame.iloc[:, j], rules.decimal) != "no numbers"


def split_ids(frame: pd.DataFrame, used: list[int], rules: ColumnRules) -> tuple[Any, pd.DataFrame]:
    """The ids, and the columns that are left out.

    The ids are the columns that the user gave, else the frame's own index, else its likeliest column.
    """
    others = sorted(set(range(frame.shape[1])).difference(used))
    key = find_columns(frame.columns, rules.id_columns)
    if not key and is_bare(frame.index):
        dropped = set(find_columns(frame.columns, rules.drop))
        key = _likeliest_key(frame, [j for j in others if j not in dropped], rules)
    levels = [frame.iloc[:, j] for j in key]
    ids = frame.index
    if levels:
        ids = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])
    return ids, frame.iloc[:, [j for j in others if j not in key]]


def _likeliest_key(frame: pd.DataFrame, candidates: list[int], rules: ColumnRules) -> list[int]:
    """Of the columns whose values mostly differ: more than row numbers, then unique, then named as ids."""
    ranks, index_levels = {}, []
    for j in candidates:
        column, role = frame.iloc[:, j], role_of(frame.columns[j])
        content = content_of(column, rules.decimal)
        if role == "label" or content == "fractions" or (content == "whole numbers" and role is None):
            continue
        try:
            distinct = column.nunique(dropna=False)
        except TypeError:  # lists and records identify nothing
            continue
        if role == "index":
            index_levels.append(j)
        if 2 * distinct > len(frame):
            ranks[j] = is_bare(pd.Index(column)), distinct < len(frame), role is None
    best = sorted(ranks, key=ranks.__getitem__)[:1]
    is_unique = best and frame.iloc[:, best[0]].is_unique
    return index_levels if len(index_levels) > 1 and not is_unique else best
