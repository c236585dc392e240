"""The parts of an AnnData, in memory or in a file, as tables."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from shadowcheck.errors import InputError, check_name
from shadowcheck.inputs.frames import find_columns, from_frame
from shadowcheck.inputs.table import ColumnRules, InputTable
from shadowcheck.validation import check_size

GROUPS = ("layers", "obsm", "obsp")
SCANPY_PCS = 50  # with more genes than this, scanpy.pp.neighbors works on X_pca


class Part(NamedTuple):
    """A path such as obsm/X_pca. scanpy's record may add how many of its columns count, and a metric."""

    path: str
    n_pcs: int | None = None
    metric: str | None = None


def from_anndata(adata: Any, key: str | None, name: str) -> InputTable:
    """The part named `key`, or without one the data that scanpy built its neighbour graph on."""
    paths = [f"{group}/{part}" for group in GROUPS for part in getattr(adata, group) if part is not None]
    paths += ["raw/X"] if adata.raw is not None else []
    paths += ["X"] if adata.isbacked or adata.X is not None else []
    recorded = adata.uns["neighbors"].get("params", {}) if "neighbors" in adata.uns else None
    part = choose_part(key, paths, recorded, adata.n_vars, "the AnnData")
    owner = adata.raw if part.path == "raw/X" else adata
    group, _, member = part.path.partition("/")
    values = getattr(adata, group)[member] if group in GROUPS else owner.X
    if hasattr(values, "to_memory"):  # a backed sparse matrix, which stays sparse
        check_size(values.shape, name, values.group["data"].shape[0])
        values = values.to_memory()
    return part_table(values, part, adata.obs_names, owner.var_names, ColumnRules(name, conventions=True))


def choose_part(
    key: str | None, paths: Collection[str], recorded: Mapping[str, Any] | None, genes: int, name: str
) -> Part:
    """The part named `key`, or else the one in `recorded`, which is uns/neighbors/params, or else X."""
    if key or recorded is None:
        return Part(_path_of(key, paths, name))
    used, n_pcs, metric = (np.asarray(recorded.get(word)).item() for word in ("use_rep", "n_pcs", "metric"))
    metric = metric if isinstance(metric, str) else None  # scanpy also takes a function
    if used is None and n_pcs != 0 and genes > SCANPY_PCS:
        used = "X_pca"
    if used in (None, "X"):
        return Part(_path_of(None, paths, name), metric=metric)
    if (path := f"obsm/{used}") not in paths:
        raise InputError(
            f"The neighbour graph of {name} was built on {path}, which is gone. Name the data with "
            f"use_rep (FILE:PART), from: {', '.join(paths)}."
        )
    return Part(path, None if n_pcs is None else int(n_pcs), metric)


def _path_of(key: str | None, paths: Collection[str], name: str) -> str:
    """A key needs no group before it if only one has it. X never stands for raw/X."""
    key = key or (next(iter(paths)) if len(paths) == 1 else "X")
    if key in paths:
        return key
    keys = {path: path.partition("/")[2] if path.startswith(GROUPS) else path for path in paths}
    check_name(f"part of {name}:", key, list(keys.values()))
    matches = [path for path in paths if keys[path] == key]
    if len(matches) > 1:
        raise InputError(f"{key!r} is ambiguous in {name}. Write {' or '.join(matches)}.")
    return matches[0]


def part_table(values: Any, part: Part, cells: pd.Index, genes: pd.Index, rules: ColumnRules) -> InputTable:
    path, n_pcs, metric = part
    if isinstance(values, pd.DataFrame):
        table = from_frame(values.set_axis(cells), rules)
    else:
        columns = [] if path.startswith(("obsm/", "obsp/")) else [str(gene) for gene in genes]
        table = InputTable(rules.name, values, cells, columns)
    if n_pcs is not None and n_pcs < table.values.shape[1]:
        table = replace(table, values=table.values[:, :n_pcs], columns=table.columns[:n_pcs])
        path = f"{path}[:, :{n_pcs}]"
    if rules.drop and (dropped := find_columns(pd.DataFrame(columns=table.columns), rules.drop)):
        table = _without(table, dropped)
    return replace(table, use_rep=path, recorded_metric=metric)


def _without(table: InputTable, dropped: list[int]) -> InputTable:
    names = np.array(table.columns, dtype=object)
    kept = np.delete(np.arange(len(names)), dropped)
    left_out = pd.DataFrame(columns=names[dropped])
    return replace(table, values=table.values[:, kept], columns=names[kept].tolist(), left_out=left_out)
