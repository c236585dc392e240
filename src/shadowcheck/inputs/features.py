"""Columns of a DataFrame as one array of finite numbers, or a message that names the faulty cell."""

from math import isfinite
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from shadowcheck.errors import InputError
from shadowcheck.inputs.cells import holds_numbers, is_missing, to_number
from shadowcheck.inputs.table import ColumnRules
from shadowcheck.validation import Array, check_size

SAMPLE_ROWS = 1_000


def is_numeric(dtype: Any) -> bool:
    return dtype.kind in "biuf" and not isinstance(dtype, pd.CategoricalDtype)


def holds_measurements(column: pd.Series) -> bool:
    """Whether a column holds numbers or vectors of them, however stored, and perhaps with faults."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "M":
        return False
    if column.dtype.kind in "biufcm" or (present := column.dropna()).empty:
        return True
    if vectors := _vectors(present):
        lengths = [len(vector) for vector in vectors]
        usual = max(set(lengths), key=lengths.count)
        entries = (str(entry) for vector in vectors[:20] for entry in vector[:20])
        # Lists of many lengths are tokens or tags. A few of another length are faults.
        return lengths.count(usual) >= 0.9 * len(lengths) and holds_numbers(entries)
    cells = [str(cell).strip() for cell in present]
    return holds_numbers(cells) or all(map(is_missing, cells))


def has_fractions(column: pd.Series, decimal: str) -> bool:
    """Whether a column of measurements is more than whole numbers, which could be ids or classes."""
    if is_numeric(column.dtype):
        numbers = column.to_numpy(float, na_value=np.nan)
    elif _vectors(column.dropna()):
        return True
    else:
        numbers = np.array([to_number(cell, decimal) for cell in column.unique()])
    return bool((np.isfinite(numbers) & (numbers != np.round(numbers))).any())


def as_features(frame: pd.DataFrame, rules: ColumnRules) -> tuple[Array, list[str]]:
    """The numbers and their columns' names. A column of vectors gives one for each coordinate."""
    check_size(frame.shape, rules.name)
    dtypes, names = set(frame.dtypes), [str(name) for name in frame.columns]
    if all(isinstance(dtype, np.dtype) and is_numeric(dtype) for dtype in dtypes):
        values = frame.to_numpy(np.result_type(*dtypes))
        if np.isfinite(values.min(initial=0)) and np.isfinite(values.max(initial=0)):
            return values, names
    blocks, columns = [], []
    for name, (_, column) in zip(names, frame.items(), strict=True):
        blocks.append(block := _numbers(column, rules))
        columns += [name] if block.ndim == 1 else [f"{name}[{j}]" for j in range(block.shape[1])]
    return np.column_stack(blocks), columns


def _numbers(column: pd.Series, rules: ColumnRules) -> Array:
    if (absent := column.isna().to_numpy()).any():
        _refuse(column, int(absent.argmax()), "missing value", rules)
    if _vectors(column):
        return _stacked(column, rules)
    numbers = np.asarray(column)
    if not is_numeric(numbers.dtype):
        numbers = np.array([to_number(cell, rules.decimal) for cell in column])
    if np.isfinite(numbers).all():
        return numbers
    row = int(np.isfinite(numbers).argmin())
    cell = str(column.iloc[row]).strip()
    fault = f"{cell[:40]!r} is not a plain finite number"
    if is_missing(cell) and "inf" not in cell.lower():
        fault = f"missing value {cell!r}"
    elif isfinite(to_number(cell, other := ".,".replace(rules.decimal, ""))):
        fault += rules.advice(" (unless the file needs {})", "decimal", other)
    _refuse(column, row, fault, rules)


def _vector(cell: Any) -> Any:
    """The entries of a list or an array, also as pandas writes one to CSV. None for any other cell."""
    if isinstance(cell, str) and cell.startswith("[") and cell.endswith("]"):
        return cell[1:-1].replace(",", " ").split()
    return cell if isinstance(cell, list | tuple | np.ndarray) else None


def _vectors(column: pd.Series) -> list[Any]:
    """The vectors among a column's first cells, if most are vectors."""
    cells = [] if is_numeric(column.dtype) else column.iloc[:SAMPLE_ROWS]
    vectors = [vector for vector in map(_vector, cells) if vector is not None]
    return vectors if 2 * len(vectors) > len(cells) else []


def _stacked(column: pd.Series, rules: ColumnRules) -> Array:
    length = int(np.median([len(vector) for vector in _vectors(column)]))
    check_size((len(column), length), rules.name)
    rows = []
    for row, cell in enumerate(column):
        try:
            vector = np.asarray(_vector(cell))
            vector = vector if is_numeric(vector.dtype) else vector.astype(float)
        except (TypeError, ValueError):
            vector = np.empty(0)
        if vector.shape != (length,):
            shortened = isinstance(cell, str) and "..." in cell
            fault = (
                "NumPy shortened this vector to '...'" if shortened else f"not a vector of {length} numbers"
            )
            _refuse(column, row, fault, rules)
        rows.append(vector)
    values = np.stack(rows)
    if not (finite := np.isfinite(values).all(axis=1)).all():
        _refuse(column, int(finite.argmin()), "the vector has a missing or infinite value", rules)
    return values


def _refuse(column: pd.Series, row: int, fault: str, rules: ColumnRules) -> NoReturn:
    raise InputError(
        f"{rules.name}, {rules.place(row)}, column {str(column.name)!r}: {fault}. "
        f"Mend or remove that row, or leave the column out{rules.advice(' with {}', 'drop', column.name)}."
    )
