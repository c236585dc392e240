"""Matching the rows of one file to those of another."""

from collections import Counter

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.files.sources import Table
from shadowcheck.validation import Array, check_same_rows

BY_POSITION = "or pass --align position if the rows are in the same order."


def match_rows(
    data: Table, other: Table, names: tuple[str, str], align: str | None, *, labels: bool = False
) -> Array | None:
    """For each row of `data`, the row of `other` with its id; None where rows match by position.

    `labels` may cover more rows than the data, or have no ids when the embeddings do.
    """
    ours, theirs = data.ids, other.ids
    if ours is None and theirs is not None and other.bare and _is_shuffled_count(theirs):
        ours = _count(len(theirs), "0" not in theirs)  # the index may refer to the data's row numbers
    if align == "id" and (ours is None or theirs is None) and not labels:
        raise InputError(
            f"--align id needs ids, but {names[ours is not None]} has none. Name them with --id-column."
        )
    if ours is None or theirs is None or align == "position":
        return None
    if len(ours) == len(theirs) and (ours == theirs).all():
        return None if data.bare and other.bare and is_count(ours) else np.arange(len(ours))
    counts = [is_count(ours), is_count(theirs)]
    if align is None and any(counts) and (data.bare or other.bare):
        if not all(counts) and (_is_shuffled_count(ours) or _is_shuffled_count(theirs)):
            raise InputError(
                f"{names[counts[0]]} has a shuffled integer index, while the rows of {names[counts[1]]} are "
                "merely numbered. Pass --align id if the index refers to those numbers, "
                "or --align position if the rows are in the same order."
            )
        if (counts[0] and data.bare) or (counts[1] and other.bare):
            return None
    return _join(ours, theirs, names, spare_rows=labels)


def _join(ours: Array, theirs: Array, names: tuple[str, str], spare_rows: bool) -> Array:
    for ids, name in zip((ours, theirs), names, strict=True):
        if len(set(ids)) < len(ids):
            repeated = Counter(ids).most_common(1)[0][0]
            raise InputError(f"{name} has the id {repeated!r} more than once. Make ids unique, {BY_POSITION}")
    position = {name: row for row, name in enumerate(theirs)}
    if absent := [name for name in ours if name not in position]:
        raise InputError(
            f"{len(absent)} id(s) of {names[0]}, such as {absent[0]!r}, are not in {names[1]}. "
            f"Pass the same points, name the ids with --id-column, {BY_POSITION}"
        )
    if not spare_rows:
        check_same_rows(len(ours), len(theirs), names)
    return np.array([position[name] for name in ours])


def _count(rows: int, start: int) -> Array:
    return np.arange(start, start + rows).astype(str).astype(object)


def is_count(ids: Array) -> bool:
    """0, 1, 2, ... as pandas numbers rows, or 1, 2, 3, ... as R does."""
    return ids[0] in ("0", "1") and bool((ids == _count(len(ids), int(ids[0]))).all())


def _is_shuffled_count(ids: Array) -> bool:
    return ids[0].isdigit() and not is_count(ids) and set(ids) == set(_count(len(ids), "0" not in ids))
