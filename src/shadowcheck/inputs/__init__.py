"""The one way in: arrays, DataFrames, AnnData and parsed files become tables whose rows belong together.

Arrays never load pandas.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from shadowcheck.errors import InputError, check_name
from shadowcheck.inputs.rows import check_same_order, is_bare, is_numbering, match_rows
from shadowcheck.inputs.table import ColumnRules, InputTable
from shadowcheck.validation import Array


@dataclass(frozen=True, eq=False)
class Inputs:
    """The data, its embeddings and its labels. `line_up` adds `ids`, unless the rows are merely counted."""

    data: InputTable
    embeddings: dict[str, InputTable]
    labels: InputTable | None
    ids: Array | None = None


def line_up(
    X: Any,
    embeddings: Mapping[str, Any],
    labels: Any = None,
    *,
    use_rep: str | None = None,
    align: str | None = None,
    distances: bool = False,
    name: str = "X",
) -> Inputs:
    """Read each input as a table, and join it to the data's rows. Text names a part or a column of X."""
    if align is not None:
        check_name("alignment", align, ["id", "position"])
    X = _as_pandas(X)
    if use_rep is not None and not _is_anndata(X):
        raise InputError(f"use_rep names a part of an AnnData, but {name} is none. Leave use_rep out.")
    drop = [labels] if isinstance(labels, str) else []
    data = _as_table(X, ColumnRules(name, drop=drop), use_rep)
    data = _as_distances(data) if distances else data
    tables = [_embedding(X, Y, title, drop) for title, Y in embeddings.items()]
    tables += [] if labels is None else [_labels(X, labels)]

    reference = data
    for position, table in enumerate(tables):
        tables[position] = _in_order_of(reference, table, align, spare_rows=position == len(embeddings))
        if tables[position].matched_by == "position" and _has_ids(table) and not _has_ids(reference):
            reference = table  # the later tables are joined on these ids
    ids = None if reference.ids is None or is_numbering(reference.ids) else np.array(reference.ids)
    classes = None if labels is None else tables.pop()
    return Inputs(data, dict(zip(embeddings, tables, strict=True)), classes, ids)


def _is_anndata(values: Any) -> bool:
    return hasattr(type(values), "obs_names") and hasattr(type(values), "layers")


def _is_pandas(values: Any) -> bool:
    return hasattr(type(values), "iloc")


def _as_pandas(values: Any) -> Any:
    """Arrow, Polars and xarray convert themselves. Where they cannot, they are read as arrays."""
    if hasattr(type(values), "to_pandas"):
        with suppress(ImportError, ValueError):
            return values.to_pandas()
    return values


def _as_table(values: Any, rules: ColumnRules, part: str | None = None) -> InputTable:
    if isinstance(values, InputTable):
        return values
    if _is_anndata(values):
        from shadowcheck.inputs.annotated import from_anndata

        return from_anndata(values, part, rules.name)
    if _is_pandas(values):
        from shadowcheck.inputs.frames import from_frame

        return from_frame(values.to_frame() if values.ndim == 1 else values, rules)
    return InputTable(rules.name, values)


def _embedding(X: Any, Y: Any, title: str, drop: list[str]) -> InputTable:
    if isinstance(Y, str) and _is_anndata(X):
        return _as_table(X, ColumnRules(title), Y)
    return _as_table(_as_pandas(Y), ColumnRules(title, drop=drop))


def _labels(X: Any, labels: Any) -> InputTable:
    if isinstance(labels, str):
        from shadowcheck.inputs.frames import find_columns

        frame = X.obs if _is_anndata(X) else X
        if not _is_pandas(frame) or frame.ndim == 1:
            raise InputError(f"labels={labels!r} names a column, but X has none. Pass a label for each row.")
        if not (found := find_columns(frame.columns, [labels])):
            check_name("column of labels", labels, [str(name) for name in frame.columns[:100]])
        return InputTable("labels", frame.iloc[:, found].to_numpy(), columns=[labels])
    if _is_pandas(labels := _as_pandas(labels)):
        return InputTable("labels", labels.to_numpy(), labels.index)
    return labels if isinstance(labels, InputTable) else InputTable("labels", labels)


def _as_distances(table: InputTable) -> InputTable:
    """One column is a condensed matrix. Labelled columns are put in the order of the rows."""
    shape, names = getattr(table.values, "shape", ()), list(table.columns)
    if shape[1:] == (1,):
        return InputTable(table.name, np.ravel(table.values))
    if shape != (len(names), len(names)):
        return table
    import pandas as pd

    position = {name: j for j, name in enumerate(names)}
    rows = [] if table.ids is None else [str(name) for name in table.ids]
    if len(position) == len(names) and position.keys() == set(rows):
        return table if rows == names else replace(table, values=table.values[:, [position[r] for r in rows]])
    return replace(table, ids=pd.Index(names)) if table.ids is None or is_numbering(table.ids) else table


def _in_order_of(data: InputTable, table: InputTable, align: str | None, spare_rows: bool) -> InputTable:
    order = match_rows(data, table, align, spare_rows=spare_rows)
    if order is None:
        if align is None:
            check_same_order(data, table)
        return replace(table, matched_by="position")
    in_order = np.array_equal(order, np.arange(len(table.ids)))
    return replace(table, values=table.values if in_order else table.values[order], matched_by="id")


def _has_ids(table: InputTable) -> bool:
    return table.ids is not None and not is_bare(table.ids)
