"""Checks that every public function shares."""

from collections.abc import Iterable, Sequence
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
# As pandas, R, Excel and SQL write a missing value. "None" and "Na" may well be classes.
MISSING_TEXTS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "nan", "NaN", "NaT")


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

    The dtype is kept, since it says how finely the input was rounded. Nothing is copied needlessly,
    and nothing that SciPy does to the result can write to the caller's matrix.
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
        if not matrix.has_canonical_format:  # SciPy would sort and sum the shared arrays in place
            matrix = matrix.copy()
            matrix.sum_duplicates()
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


def as_classes(labels: Any, rows: int, name: str = "labels") -> tuple[Array, Array]:
    """The classes' names in sorted order, and each row's position among them."""
    _check_readable(labels, name)
    # NumPy would turn a NaN among texts into the text "nan", which is found below.
    values = np.asarray(labels)
    if values.shape not in [(rows,), (rows, 1)]:
        raise InputError(f"{name} must have one entry for each of {rows} rows, but has shape {values.shape}.")
    values = values.ravel()
    if (missing := missing_labels(values) | np.ravel(np.ma.getmask(labels))).any():
        row = int(missing.argmax())
        raise InputError(
            f"{name} has a missing value in row {row} (counting from 0). Label or drop that row, "
            f"or if {str(values[row])!r} is a class, rename it."
        )
    texts = values.astype(str) if values.dtype.kind in "OS" else values
    classes, codes, sizes = np.unique(texts, return_inverse=True, return_counts=True)
    alone = np.count_nonzero(sizes == 1)
    if rows > 2 and (alone == rows or (2 * alone > rows and _has_fractions(classes))):
        raise InputError(
            f"{name} has {len(classes):,} different values in {rows:,} rows, so it holds measurements or "
            "ids, not classes. Group the values first, as pandas.qcut does."
        )
    return classes, codes


def missing_labels(values: Array) -> Array:
    """Which labels are None, NaN, NaT or NA, or the text that a program writes for one."""
    if values.dtype.kind in "biufmM":
        return values != values
    missing = np.isin(np.char.strip(values.astype(str)), MISSING_TEXTS)
    return missing | [value is None for value in values] if values.dtype == object else missing


def _has_fractions(values: Array) -> bool:
    try:
        return bool((np.char.replace(values.astype(str), ",", ".").astype(float) % 1).any())
    except ValueError:
        return False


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


def _check_readable(values: Any, name: str) -> None:
    """NumPy walks any object that can be indexed, which for some takes hours."""
    first = values
    for _ in range(3):
        if isinstance(first, Sequence) and not isinstance(first, str) and len(first):
            first = first[0]
    converts = any(hasattr(first, hook) for hook in ("__array__", "__array_interface__"))
    is_plain = isinstance(first, Sequence) or not hasattr(first, "__len__")
    if isinstance(values, str) or not (converts or is_plain):
        raise InputError(
            f"Cannot read {name}, which is or holds a {type(first).__name__}. "
            "Pass an array, a sparse matrix, a DataFrame or an AnnData."
        )


def _as_numbers(values: Any, name: str) -> Array:
    _check_readable(values, name)
    if isinstance(shape := getattr(values, "shape", None), tuple) and all(isinstance(n, int) for n in shape):
        check_size(shape, name)  # before an array on disk is loaded
    if np.ma.is_masked(values):
        raise InputError(f"{name} has masked entries. Fill them or drop their rows.")
    try:
        array = np.asarray(values)
        return array.astype(np.float64) if array.dtype == object else array
    except (TypeError, ValueError, OverflowError, RuntimeError) as error:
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
