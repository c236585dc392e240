"""Columns of a DataFrame as one array of finite numbers, or a message that names the faulty cell."""

from collections import Counter
from math import isfinite
from typing import Any, Literal, NoReturn

import numpy as np
import pandas as pd

from shadowcheck.errors import InputError
from shadowcheck.inputs.cells import holds_numbers, is_missing, to_number
from shadowcheck.inputs.table import ColumnRules
from shadowcheck.validation import Array, check_size

SAMPLE_ROWS = 1_000

Content = Literal["fractions", "whole numbers", "no numbers"]


def is_numeric(dtype: Any) -> bool:
    return dtype.kind in "biuf" and not isinstance(dtype, pd.CategoricalDtype)


def content_of(column: pd.Series, decimal: str) -> Content:
    """What a column holds, however it is stored. Numbers may have faults among them."""
    if isinstance(column.dtype, pd.CategoricalDtype) or column.dtype.kind == "M":
        return "no numbers"
    present = column.dropna()
    if vectors := _vectors(present):
        # Lists of many lengths are tokens or tags. A few of another length are faults.
        usual = max(Counter(map(len, vectors)).values())
        entries = (str(entry) for vector in vectors[:20] for entry in vector[:20])
        return "fractions" if usual >= 0.9 * len(vectors) and holds_numbers(entries) else "no numbers"
    if is_numeric(column.dtype):
        numbers = present.to_numpy(float)
    else:
        cells = [str(cell).strip() for cell in present]
        if not (column.dtype.kind in "cm" or holds_numbers(cells) or all(map(is_missing, cells))):
            return "no numbers"
        numbers = np.array([to_number(cell, decimal) for cell in set(cells)])
    return "fractions" if (numbers[np.isfinite(numbers)] % 1).any() else "whole numbers"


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
    other = "," if rules.decimal == "." else "."
    fault = f"{cell[:40]!r} is not a plain finite number"
    if is_missing(cell) and "inf" not in cell.lower():
        fault = f"missing value {cell!r}"
    elif isfinite(to_number(cell, other)):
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
            if isinstance(cell, str) and "..." in cell:
                _refuse(column, row, "NumPy shortened this vector to '...'", rules)
            _refuse(column, row, f"not a vector of {length} numbers", rules)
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
