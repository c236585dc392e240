"""Which columns of a table are features, which holds the ids, and which are neither."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from shadowcheck.errors import InputError, check_name
from shadowcheck.files.cells import holds_numbers, is_missing, role_of, to_number, to_numbers
from shadowcheck.files.sources import Source, Table
from shadowcheck.validation import Array

MAX_CLASSES = 50
TOTALS = ("total", "totals", "grand total")
_WHOLE_FLOAT = re.compile(r"^-?(\d+\.0|\d(\.\d+)?e\+\d\d)$")


@dataclass(eq=False)
class Column:
    """`role` comes from the name (see `role_of`) or from a flag. `values` are numbers, or str objects."""

    name: str
    role: str
    values: Array = field(default_factory=lambda: np.empty(0, dtype=object))


def plan_columns(names: Sequence[str], source: Source, *, named: bool = True) -> list[Column]:
    """Columns with the roles that their names and the flags give them. With no header, they are numbered."""
    columns = [Column(name or str(j), role_of(name)) for j, name in enumerate(names, 1)]
    for j, column in enumerate(columns):
        if source.purpose == "distances":
            column.role = "id" if j == 0 and column.role == "id" else "open"
        if named and not names[j]:
            column.name = f"(unnamed {j + 1})"
            column.role = "open" if any(names[:j]) else "index"
    flags, known = source.flags, [column.name for column in columns]
    chosen = [source.part] if source.part in known else [name for name in source.part.split(",") if name]
    for name in chosen:
        if not find(columns, name):
            check_name(f"column of {source.path}:", name, known[:100])
    for column in columns:
        if chosen and column.role not in ("index", "id"):
            column.role = "unused"
    given = [("keep", flags.keep), ("drop", flags.drop), ("given id", flags.id_column), ("keep", chosen)]
    for role, wanted in given:
        for column in (column for name in wanted for column in find(columns, name)):
            column.role = role
    return columns


def find(columns: Sequence[Column], name: str) -> list[Column]:
    """The columns of this name, in another letter case if need be."""
    exact = [column for column in columns if column.name == name]
    return exact or [column for column in columns if column.name.lower() == name.lower()]


def to_table(columns: list[Column], source: Source, place: Callable[[int], str], decimal: str = ".") -> Table:
    """Settle the open roles from the values, refusing to guess where a wrong guess would go unseen."""
    columns = [
        c for c in columns if not (c.name.removeprefix("(unnamed ").rstrip(")").isdigit() and _is_blank(c))
    ]
    if source.purpose == "labels":
        return _labels(columns, source, place)
    if source.purpose == "distances" and len(columns) == len(columns[0].values) + 1:
        columns[0].role = "index" if columns[0].role == "open" else columns[0].role
    features = [column for column in columns if _is_feature(column, decimal)]
    if not features:
        raise InputError(f"{source} has no column of features. Name one with {source.flag('keep', 'NAME')}.")
    for column in features:
        column.values = to_numbers(column.values[:, None], [column.name], source, place, decimal)[:, 0]
    if any(str(value).lower() in TOTALS for column in columns for value in column.values[-1:]):
        last = place(len(features[0].values) - 1)
        raise InputError(f"{source.path}, {last}: a row of totals is not a point. Remove it.")
    if source.purpose != "distances":
        _refuse_doubtful(features, source)
    table = _with_ids(np.column_stack([column.values for column in features]), columns, features)
    return _square(table) if source.purpose == "distances" else table


def _is_blank(column: Column) -> bool:
    return column.values.dtype == object and len(column.values) > 0 and not any(column.values)


def _is_feature(column: Column, decimal: str) -> bool:
    values = column.values
    if column.role == "label if whole":
        return any(0 < to_number(cell, decimal) % 1 < 1 for cell in values[:1000])
    if column.role == "open":
        return values.dtype != object or holds_numbers(values) or all(map(is_missing, values))
    return column.role == "keep"


def _refuse_doubtful(features: list[Column], source: Source) -> None:
    """Whole numbers may be an index or class labels under a name that says nothing."""
    whole = [c for c in features if _is_whole(c.values[:100]) and _is_whole(c.values)]
    rows, mixed = len(features[0].values), len(whole) < len(features)
    if len(features) == 1 or rows < 4:
        return
    for column in whole:
        values, first = column.values.astype(float), column is features[0]
        counts = np.ptp(values) == rows - 1
        in_map = mixed and source.purpose == "map"
        lone = mixed and len(whole) == 1 and (first or column is features[-1])
        if column.role == "keep" or not (first or counts or in_map or lone):
            continue
        distinct = len(np.unique(values))
        if distinct == rows and (counts or in_map or (first and (mixed or (np.diff(values) > 0).all()))):
            doubt, flag = "row numbers or ids", "id-column"
        elif distinct > 1 and (in_map or (lone and distinct <= min(MAX_CLASSES, rows // 2))):
            doubt, flag = "class labels", "drop"
        else:
            continue
        raise InputError(
            f"{source.path}: column {column.name!r} holds whole numbers that could be {doubt}. "
            f"If so, pass {source.flag(flag, column.name)}. "
            f"If it is a feature, pass {source.flag('keep', column.name)}."
        )


def _is_whole(values: Array) -> bool:
    return bool(((values % 1 == 0) & (values < 2.0**53) & (values > -(2.0**53))).all())


def _with_ids(values: Array, columns: list[Column], used: list[Column]) -> Table:
    """The ids are the column that the user gave, else the likeliest whose values mostly differ."""
    taken = set(used)
    others = [column for column in columns if column not in taken]
    table = Table(values, columns=[c.name for c in used], left_out=[c.name for c in others])
    if not (candidates := [column for column in others if _id_rank(column) is not None]):
        return table
    best = min(candidates, key=lambda column: _id_rank(column) or ())
    left_out = [column.name for column in others if column is not best]
    bare = best.role == "index" and holds_numbers(map(str, best.values[:100]))
    return replace(table, ids=as_text(best.values), bare=bare, id_column=best.name, left_out=left_out)


def _id_rank(column: Column) -> tuple[bool, ...] | None:
    distinct, rows = len(set(column.values)), len(column.values)
    if column.role == "given id":
        return ()
    if column.role not in ("index", "id", "open", "unused") or 2 * distinct <= rows:
        return None
    if column.role == "unused" and holds_numbers(map(str, column.values)):
        return None
    numbering = column.role == "index" and holds_numbers(map(str, column.values[:100]))
    return numbering, distinct < rows, column.role not in ("index", "id")


def as_text(values: Array) -> Array:
    """Values as str objects, whole numbers without a point, so that 7 and 7.0 are one id."""
    texts = map(str, values.tolist())
    return np.array([_WHOLE_FLOAT.sub(lambda m: f"{float(m[0]):.17g}", text) for text in texts], dtype=object)


def _square(table: Table) -> Table:
    """A labelled distance matrix, with its columns put in the order of its rows."""
    names = list(table.columns)
    if table.values.shape != (len(names), len(names)):
        return table
    if table.ids is None:
        return replace(table, ids=np.array(names, dtype=object))
    position = {name: j for j, name in enumerate(names)}
    if len(position) < len(names) or position.keys() != set(table.ids):
        return table
    return replace(table, values=table.values[:, [position[name] for name in table.ids]])


def _labels(columns: list[Column], source: Source, place: Callable[[int], str]) -> Table:
    named = [c for c in columns if c.role == "keep"] or [c for c in columns if c.role.startswith("label")]
    rest = [c for c in columns if c.role not in ("index", "id", "given id")] or columns[-1:]
    if len(rest) == 2 and _id_rank(rest[0]):
        rest = rest[1:]
    if len(chosen := named or rest) != 1:
        raise InputError(
            f"{source.path} has several columns that could be the labels. "
            f"Name one, as in {source.flag('labels', chosen[-1].name)}."
        )
    labels = as_text(chosen[0].values)
    for row in np.flatnonzero(np.isin(labels, ["", "NA", "nan", "NaN"]))[:1]:
        raise InputError(
            f"{source.path}, {place(row)}, column {chosen[0].name!r}: missing value. Label or drop that row."
        )
    return _with_ids(labels, columns, chosen)
