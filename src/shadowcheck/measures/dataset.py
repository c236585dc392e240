"""The validated data set behind `measure`, `audit` and everything built on them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.inputs import InputTable, line_up
from shadowcheck.measures.spaces import Space, as_space
from shadowcheck.validation import Array, as_classes, as_list, check_same_rows

SOLE_NAME = "embedding"


@dataclass(frozen=True, eq=False)
class Dataset:
    """X, its embeddings and its labels, row for row. Whatever takes one checks nothing again.

    `labels` are positions in `classes`, of which there are none without labels. `use_rep` is the part of an
    AnnData that X is. `inputs` says of each input which columns were used and how its rows were matched.
    """

    x: Space
    ys: Mapping[Any, Space]
    labels: Array | None
    classes: Array
    ids: Array | None
    columns: list[str] | None
    use_rep: str | None
    inputs: tuple[dict[str, Any], ...]


def as_dataset(
    X: Any,
    embeddings: Mapping[str, Any] | Iterable[str],
    *,
    metric: str = "euclidean",
    labels: Any = None,
    use_rep: str | None = None,
    align: str | None = None,
    ids: Any = None,
    columns: Any = None,
) -> Dataset:
    """Line up the rows of every input, and scan its numbers once."""
    embeddings = _by_name(embeddings)
    titled = {"Y" if name == SOLE_NAME else f"embedding {name!r}": Y for name, Y in embeddings.items()}
    distances = str(metric).lower() == "precomputed"
    inputs = line_up(X, titled, labels, use_rep=use_rep, align=align, distances=distances)
    data, x = inputs.data, _data_space(inputs.data, metric)
    ys = {}
    for name, table in zip(embeddings, inputs.embeddings.values(), strict=True):
        ys[name] = as_space(table.values, name=table.name)
        check_same_rows(x.n, ys[name].n, (data.name, table.name))
    classes, codes = np.zeros(0), None
    tables = [data, *inputs.embeddings.values()]
    if inputs.labels is not None:
        classes, codes = as_classes(inputs.labels.values, x.n, inputs.labels.name)
        tables.append(inputs.labels)
    ids = inputs.ids if ids is None else one_each(ids, "ids", x.n, "rows")
    if columns is not None and not distances:
        columns = [str(name) for name in one_each(columns, "columns", x.data.shape[1], "columns")]
    columns = None if distances else columns or list(data.columns) or None
    return Dataset(x, ys, codes, classes, ids, columns, data.use_rep, tuple(t.describe() for t in tables))


def one_each(values: Any, name: str, count: int, what: str) -> Array:
    """A copy of the names of rows or columns."""
    array = np.array(values)
    if array.shape != (count,):
        raise InputError(
            f"{name} must have one entry for each of {count} {what}, but has shape {array.shape}."
        )
    return array


def _by_name(embeddings: Any) -> Mapping[str, Any]:
    if isinstance(embeddings, str | list | tuple) and all(isinstance(key, str) for key in embeddings):
        embeddings = {key: key for key in as_list(embeddings)}
    if not isinstance(embeddings, Mapping):
        raise InputError(
            'embeddings must map at least one text name to a table, as in {"pca": Y}, '
            "or list keys of an AnnData's obsm."
        )
    return embeddings


def _data_space(data: InputTable, metric: str) -> Space:
    data.check_metric(metric)
    try:
        return as_space(data.values, metric)
    except InputError as error:
        if data.name == "X":
            raise
        raise InputError(f"{data.name}: {error}") from None
