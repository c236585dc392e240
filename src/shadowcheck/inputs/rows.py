"""Matching the rows of one table to those of another."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.inputs.cells import role_of
from shadowcheck.inputs.table import InputTable
from shadowcheck.validation import Array, check_same_rows

if TYPE_CHECKING:  # arrays pass through here too, and must not load pandas
    from pandas import Index

BY_POSITION = 'align="position" (--align position) if the rows are in the same order.'
NEARLY_ALL = 0.95  # a training split keeps fewer of the row numbers than this


def match_rows(
    data: InputTable, other: InputTable, align: str | None, *, spare_rows: bool = False
) -> Array | None:
    """For each row of `data`, the row of `other` with its id; None where rows match by position.

    With `spare_rows`, as for labels, `other` may cover more rows, or have no ids when the rest do.
    """
    ours, theirs = data.ids, other.ids
    if align == "position":
        return None
    if ours is None and theirs is not None and is_bare(theirs) and _is_shuffled_count(theirs):
        import pandas as pd

        first = int(_whole_numbers(theirs).min() > 0)
        ours = pd.RangeIndex(first, first + len(theirs))  # the data's row numbers
    if ours is None or theirs is None:
        if align == "id" and not spare_rows:
            raise InputError(
                f"Matching by id needs ids, but {data.name if ours is None else other.name} has none. "
                "Give it an index, or name them with --id-column."
            )
        return None
    counts = [_is_count(ours), _is_count(theirs)]
    if align is None and any(counts) and (is_bare(ours) or is_bare(theirs)):
        if not all(counts) and (_is_shuffled_count(ours) or _is_shuffled_count(theirs)):
            shuffled, numbered = (other, data) if counts[0] else (data, other)
            raise InputError(
                f"{shuffled.name} has a shuffled integer index, while the rows of {numbered.name} are "
                'merely numbered, so it is unclear which rows belong together. Pass align="id" (--align id) '
                f"if the index refers to those numbers, or {BY_POSITION}"
            )
        if is_numbering(ours) or is_numbering(theirs):
            return None
    if ours.equals(theirs):
        return np.arange(len(ours))
    return _join(ours, theirs, (data.name, other.name), spare_rows)


def check_same_order(data: InputTable, other: InputTable) -> None:
    """Rows are about to be matched by position. A column that both tables have may show that to be wrong."""
    if data.left_out is None or other.left_out is None:
        return
    ours, theirs = (table.left_out.loc[:, ~table.left_out.columns.duplicated()] for table in (data, other))
    for name in ours.columns.intersection(theirs.columns):
        first, second = (frame[name].astype(str).tolist() for frame in (ours, theirs))
        if first != second and sorted(first) == sorted(second):
            raise InputError(
                f"{data.name} and {other.name} have the values of column {str(name)!r} in different orders, "
                f"and no ids to join them on. Give both an index (--id-column), or pass {BY_POSITION}"
            )


def _join(ours: Index, theirs: Index, names: tuple[str, str], spare_rows: bool) -> Array:
    import pandas as pd

    advice = f"Pass the same points, name the ids (the index, or --id-column), or pass {BY_POSITION}"
    if ours.nlevels != theirs.nlevels:
        raise InputError(
            f"The ids of {names[0]} have {ours.nlevels} part(s), but those of {names[1]} have "
            f"{theirs.nlevels}. {advice}"
        )
    if set(ours.names) == set(theirs.names) and len(set(ours.names)) > 1:
        theirs = theirs.reorder_levels(ours.names)
    levels = [_comparable(ours.get_level_values(j), theirs.get_level_values(j)) for j in range(ours.nlevels)]
    wanted, known = levels[0]
    if len(levels) > 1:
        wanted, known = map(pd.MultiIndex.from_arrays, zip(*levels, strict=True))
    if wanted.equals(known):
        return np.arange(len(ours))
    for keys, ids, name in zip((wanted, known), (ours, theirs), names, strict=True):
        if not keys.is_unique:
            repeated = ids[keys.duplicated()].tolist()[0]
            raise InputError(
                f"{name} has the id {repeated!r} more than once. Make ids unique, or pass {BY_POSITION}"
            )
    order = known.get_indexer(wanted)
    if absent := ours[order < 0].tolist():
        raise InputError(
            f"{len(absent)} id(s) of {names[0]}, such as {absent[0]!r}, are not in {names[1]}. {advice}"
        )
    if not spare_rows:
        check_same_rows(len(ours), len(theirs), names)
    return order


def _comparable(ours: Index, theirs: Index) -> tuple[Index, Index]:
    """Both as text, numbers or times, whichever finds most of ours: one id may be 7, 7.0 or "7"."""
    import pandas as pd

    texts = ours.astype(str), theirs.astype(str)
    best, most = texts, 0
    for spelling in (pd.Index, pd.to_numeric, partial(pd.to_datetime, format="ISO8601", utc=True)):
        with suppress(ValueError, OverflowError):
            first, second = map(spelling, texts)
            if (found := first.isin(second).sum()) > most:
                best, most = (first, second), found
        if most == len(ours):
            break
    return best


def is_bare(ids: Index) -> bool:
    """Whether these are whole numbers that nobody named as ids, so that they may be mere row numbers."""
    return (ids.name is None or role_of(ids.name) == "index") and len(_whole_numbers(ids)) == len(ids)


def _is_count(ids: Index) -> bool:
    """0, 1, 2, ... as pandas numbers rows, or 1, 2, 3, ... as R does."""
    numbers = _whole_numbers(ids)
    return len(numbers) > 0 and numbers[0] in (0, 1) and bool((np.diff(numbers) == 1).all())


def is_numbering(ids: Index) -> bool:
    """Whether an index says nothing but the position of each row."""
    return is_bare(ids) and _is_count(ids)


def _is_shuffled_count(ids: Index) -> bool:
    numbers = _whole_numbers(ids)
    in_count = np.unique(numbers[(numbers >= 0) & (numbers <= len(ids))])
    return len(in_count) > NEARLY_ALL * len(ids) and bool((np.diff(numbers) < 0).any())


def _whole_numbers(ids: Index) -> Array:
    """The ids as numbers, or none of them unless all are whole."""
    if ids.nlevels == 1 and ids.dtype.kind in "iufOU":
        with suppress(TypeError, ValueError, OverflowError):
            numbers = np.asarray(ids).astype(float)
            if np.isfinite(numbers).all() and (numbers == np.round(numbers)).all():
                return numbers
    return np.empty(0)
