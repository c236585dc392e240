"""What a DataFrame knows beyond its numbers: the names of its rows and columns."""

from typing import Any

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.validation import Array


def row_ids(X: Any, ids: Any, n: int) -> Array | None:
    """The given ids, or else X's index unless that only counts the rows."""
    if ids is None and hasattr(X, "iloc") and len(X) == n and not np.array_equal(X.index, range(n)):
        ids = X.index
    return None if ids is None else _one_each(ids, "ids", n, "rows")


def column_names(X: Any, columns: Any, count: int) -> list[str] | None:
    columns = getattr(X, "columns", None) if columns is None else columns
    return (
        None if columns is None else [str(name) for name in _one_each(columns, "columns", count, "columns")]
    )


def in_order_of(X: Any, table: Any, name: str) -> Any:
    """`table`, joined on its index where both it and X name their rows."""
    if not (hasattr(X, "iloc") and hasattr(table, "iloc")) or X.index.equals(table.index):
        return table
    ours, theirs = X.index, table.index
    named = all(index.dtype.kind not in "iu" for index in (ours, theirs))
    same_rows = len(ours) == len(theirs) and ours.isin(theirs).all()
    if named and same_rows and ours.is_unique:
        return table.loc[ours]
    # Whole numbers may be ids, or only a count that started afresh after the rows were shuffled.
    if same_rows or (named and ours.isin(theirs).any()):
        raise InputError(
            f"The indexes of X and {name} overlap but differ, so it is unclear which rows belong together. "
            "Pass `.loc[X.index]` of it to match by index, or `.to_numpy()` to match by position."
        )
    return table


def _one_each(values: Any, name: str, count: int, what: str) -> Array:
    array = np.asarray(values)
    if array.shape != (count,):
        raise InputError(
            f"{name} must have one entry for each of {count} {what}, but has shape {array.shape}."
        )
    return array
