"""Checks that every public function shares."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from shadowcheck.errors import InputError

Array = NDArray[Any]

EPSILON = float(np.finfo(np.float64).eps)
MAX_ROWS = 20_000_000
MAX_CELLS = 2_000_000_000


def check_size(shape: tuple[int, ...], name: str, stored: int | None = None) -> None:
    """Refuse a table past the size limits. `stored` is a sparse matrix's count of entries."""
    cells = int(np.prod(shape, dtype=object)) if stored is None else stored
    if cells > MAX_CELLS or (len(shape) > 1 and shape[0] > MAX_ROWS):
        raise InputError(
            f"{name} has shape {shape}, past the limit of {MAX_ROWS:,} rows and {MAX_CELLS:,} numbers. "
            "Pass a subset of the rows or fewer columns."
        )


def as_matrix(values: Any, name: str, *, min_rows: int = 1) -> Any:
    """A finite 2-D table of real numbers, as an array or a CSR array. A vector is one column.

    The dtype is kept, since it says how finely the input was rounded. Nothing is copied needlessly.
    """
    is_sparse = sparse.issparse(values)
    matrix: Any = values if is_sparse else _as_numbers(values, name)
    if matrix.dtype.kind not in "biuf":
        raise InputError(f"{name} must hold real numbers, but its dtype is {matrix.dtype}. Convert it first.")
    if matrix.ndim == 1:
        matrix = matrix.reshape(matrix.shape[0], 1)
    if matrix.ndim != 2 or matrix.shape[0] < min_rows or matrix.shape[1] == 0:
        raise InputError(
            f"{name} must be a table with one row per point, at least {min_rows} row(s) and a column, "
            f"but its shape is {matrix.shape}."
        )
    check_size(matrix.shape, name, matrix.nnz if is_sparse else None)
    if is_sparse:
        matrix = sparse.csr_array(matrix)
    _check_finite(matrix, name)
    return matrix


def as_points(values: Any, name: str, *, min_rows: int = 1) -> Array:
    """`as_matrix`, as a dense float64 array."""
    matrix = as_matrix(values, name, min_rows=min_rows)
    check_size(matrix.shape, name)
    return np.asarray(as_dense(matrix), dtype=np.float64)


def as_dense(matrix: Any) -> Array:
    """An array of the same dtype."""
    return matrix.toarray() if sparse.issparse(matrix) else np.asarray(matrix)


def column_bounds(matrix: Any) -> Array:
    """Two rows: each column's least and greatest value, in the matrix's dtype."""
    return np.vstack([as_dense(matrix.min(axis=0)), as_dense(matrix.max(axis=0))])


def as_labels(labels: Any, rows: int) -> Array:
    """Class labels as codes 0, 1, ..., in the sorted order of the names."""
    names = np.asarray(labels)
    if names.shape not in [(rows,), (rows, 1)]:
        raise InputError(f"labels must have one entry for each of {rows} rows, but has shape {names.shape}.")
    names = names.ravel()
    if names.dtype.kind in "fO":
        missing = np.isin(names.astype(str), ["nan", "None", "<NA>"]) & [type(n) is not str for n in names]
        if missing.any():
            raise InputError(f"labels has a missing value in row {missing.argmax()}. Label or drop that row.")
    return np.unique(names.astype(str) if names.dtype == object else names, return_inverse=True)[1]


def as_list(values: str | Iterable[str]) -> list[str]:
    """One text, or several."""
    return [values] if isinstance(values, str) else list(values)


def check_same_rows(first: int, second: int, names: tuple[str, str] = ("X", "Y")) -> None:
    """Refuse two tables that cannot describe the same points."""
    if first != second:
        raise InputError(
            f"{names[0]} has {first} rows but {names[1]} has {second}. "
            "Pass the same points, one per row, in the same order."
        )


def check_integer(value: Any, name: str, low: int, high: int | None = None, why: str = "") -> int:
    """Refuse anything but a whole number from `low` to `high`."""
    whole = isinstance(value, Integral) and not isinstance(value, bool)
    if not whole or int(value) < low or (high is not None and int(value) > high):
        allowed = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise InputError(f"{name} must be a whole number {allowed}{why and f' ({why})'}, but is {value!r}.")
    return int(value)


def _as_numbers(values: Any, name: str) -> Array:
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries. Fill them or drop their rows.")
    try:
        array = np.asarray(values)
        return array.astype(np.float64) if array.dtype == object else array
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} must be a rectangular table of numbers ({error}). Drop text columns and missing values."
        ) from None


def _check_finite(matrix: Any, name: str) -> None:
    stored = matrix.data if sparse.issparse(matrix) else matrix
    if stored.size == 0 or (np.isfinite(stored.min()) and np.isfinite(stored.max())):
        return
    first = int(np.argmin(np.isfinite(stored)))
    if sparse.issparse(matrix):
        row, column = int(np.searchsorted(matrix.indptr, first, "right")) - 1, matrix.indices[first]
    else:
        row, column = divmod(first, matrix.shape[1])
    value = "NaN" if np.isnan(stored.flat[first]) else stored.flat[first]
    raise InputError(
        f"{name} must be finite, but has {value} at row {row}, column {column} (counting from 0). "
        "Drop that row or fill the value."
    )
