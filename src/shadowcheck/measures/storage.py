"""Passes over the rows of a table, dense or sparse, at a cost that follows its stored numbers."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from shadowcheck.validation import Array, as_dense

CHUNK_CELLS = 1 << 16  # how much is converted or made dense at once: it stays in the cache


def chunks(count: int, columns: int) -> list[slice]:
    """Cut `count` rows into pieces of about CHUNK_CELLS numbers."""
    step = max(CHUNK_CELLS // max(columns, 1), 1)
    return [slice(start, start + step) for start in range(0, count, step)]


def as_floats(table: Any) -> Array:
    """Dense, contiguous float64."""
    return np.ascontiguousarray(as_dense(table), np.float64)


def stored_rows(table: sparse.csr_array) -> Array:
    """The row of each stored number."""
    return np.repeat(np.arange(table.shape[0]), np.diff(table.indptr))


def used_columns(table: sparse.csr_array) -> sparse.csr_array:
    """A float64 copy without the columns that store nothing."""
    used, columns = np.unique(table.indices, return_inverse=True)
    parts = table.data.astype(np.float64), columns.astype(table.indices.dtype), table.indptr.copy()
    return sparse.csr_array(parts, shape=(table.shape[0], max(len(used), 1)))


def rescaled(table: Any, factors: Array) -> Any:
    """A float64 copy, times one factor for each column, or for each row if `factors` is a column."""
    if sparse.issparse(table):
        each = factors[table.indices] if factors.ndim == 1 else factors[stored_rows(table), 0]
        return sparse.csr_array((table.data * each, table.indices, table.indptr), shape=table.shape)
    return np.multiply(table, factors, dtype=np.float64, order="C")


def row_norms(table: Any, order: float, change: Callable[[Array, Array], Array] | None = None) -> Array:
    """Each row's norm, after `change(values, their rows)`, which must leave zeros alone."""
    n = table.shape[0]
    if sparse.issparse(table):
        rows, norms = stored_rows(table), np.zeros(n)
        values = np.abs(change(table.data, rows) if change else table.data)
        if order == np.inf:
            np.maximum.at(norms, rows, values)
            return norms
        return np.bincount(rows, values**order, n) ** (1 / order)
    norms, numbers = np.empty(n), np.arange(n)[:, None]
    for part in chunks(*table.shape):
        values = as_floats(table[part])
        values = change(values, numbers[part]) if change else values
        if order == 2:
            norms[part] = np.sqrt(np.einsum("ij,ij->i", values, values))
        else:
            norms[part] = np.linalg.norm(values, order, axis=1)
    return norms


def row_hashes(table: Any) -> Array:
    """A number for each row that depends on its values alone."""
    if sparse.issparse(table):
        terms = _folded(table.data) * _odd_factors(table.indices)
        return np.diff(np.append(np.uint64(0), terms).cumsum()[table.indptr])
    factors = _odd_factors(np.arange(table.shape[1]))
    return np.concatenate(
        [np.einsum("ij,j->i", _folded(table[part]), factors) for part in chunks(*table.shape)]
    )


def unordered_hashes(lines: Array) -> Array:
    """`row_hashes` for rows whose columns change places whenever the rows do."""
    folded = _folded(lines)
    return np.einsum("ij,ij->i", folded, folded)


def _folded(values: Array) -> Array:
    """The bits of each number, mixed so that the low ones vary. Both zeros give zero."""
    bits = np.add(values, 0.0, dtype=np.float64).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits ^= bits >> np.uint64(16)
    return bits


def _odd_factors(columns: Array) -> Array:
    return _folded(np.sqrt(columns + np.pi)) * np.uint64(0x9E3779B97F4A7C15) | np.uint64(1)
