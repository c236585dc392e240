"""A part of an AnnData, in memory or in a file, as a table."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from shadowcheck.errors import InputError, check_name
from shadowcheck.inputs.frames import find_columns, from_frame
from shadowcheck.inputs.table import ColumnRules, InputTable
from shadowcheck.validation import check_size

GROUPS = ("layers", "obsm", "obsp")
SCANPY_PCS = 50  # with more genes than this, scanpy.pp.neighbors works on X_pca


def from_anndata(adata: Any, key: str | None, name: str) -> InputTable:
    """`from_parts` of an object, which may be backed by a file."""
    paths = [f"{group}/{part}" for group in GROUPS for part in getattr(adata, group) if part is not None]
    paths += ["raw/X"] if adata.raw is not None else []
    paths += ["X"] if adata.isbacked or adata.X is not None else []
    recorded = adata.uns["neighbors"].get("params", {}) if "neighbors" in adata.uns else None
    rules = ColumnRules(name, conventions=True)
    return from_parts(paths, partial(_member, adata), recorded, key, rules, "the AnnData")


def _member(adata: Any, path: str) -> Any:
    group, _, key = path.partition("/")
    values = getattr(adata, group)[key] if group in GROUPS else attrgetter(path.replace("/", "."))(adata)
    if hasattr(values, "to_memory"):  # a backed sparse matrix, which stays sparse
        check_size(values.shape, path, values.group["data"].shape[0])
        return values.to_memory()
    return values


def from_parts(
    paths: Collection[str],
    read: Callable[[str], Any],
    recorded: Mapping[str, Any] | None,
    key: str | None,
    rules: ColumnRules,
    owner: str,
) -> InputTable:
    """The part named `key`, or else the one in `recorded`, which is uns/neighbors/params, or else X.

    `read` loads one of `paths`, or obs_names, var_names or raw/var_names.
    """
    n_pcs = metric = None
    if not key and recorded is not None:
        key, n_pcs, metric = _scanpy_choice(recorded, len(read("var_names")))
        if key and key not in paths:
            raise InputError(
                f"The neighbour graph of {owner} was built on {key}, which is gone. Name the data with "
                f"use_rep (FILE:PART), from: {', '.join(paths)}."
            )
    path = _path_of(key, paths, owner)
    values, cells = read(path), read("obs_names")
    if isinstance(values, pd.DataFrame):
        table = from_frame(values.set_axis(cells), rules)
    elif path.startswith(("obsm/", "obsp/")):
        table = InputTable(rules.name, values, cells)
    else:
        genes = read("raw/var_names" if path == "raw/X" else "var_names").astype(str)
        table = InputTable(rules.name, values, cells, genes.tolist())
        if dropped := find_columns(genes, rules.drop):
            kept, left_out = np.delete(np.arange(len(genes)), dropped), pd.DataFrame(columns=genes[dropped])
            table = InputTable(rules.name, values[:, kept], cells, genes[kept].tolist(), left_out)
    if n_pcs is not None and n_pcs < table.values.shape[1]:
        table = replace(table, values=table.values[:, :n_pcs], columns=table.columns[:n_pcs])
        path = f"{path}[:, :{n_pcs}]"
    return replace(table, use_rep=path, recorded_metric=metric)


def _scanpy_choice(recorded: Mapping[str, Any], genes: int) -> tuple[str | None, int | None, str | None]:
    """The part of obsm that scanpy.pp.neighbors worked on if any, how many of its columns, and the metric."""
    used, n_pcs, metric = (np.asarray(recorded.get(word)).item() for word in ("use_rep", "n_pcs", "metric"))
    metric = metric if isinstance(metric, str) else None  # scanpy also takes a function
    if used is None and n_pcs != 0 and genes > SCANPY_PCS:
        used = "X_pca"
    if used in (None, "X"):
        return None, None, metric
    return f"obsm/{used}", None if n_pcs is None else int(n_pcs), metric


def _path_of(key: str | None, paths: Collection[str], owner: str) -> str:
    """A key needs no group before it if only one has it. X never stands for raw/X."""
    key = key or (next(iter(paths)) if len(paths) == 1 else "X")
    if key in paths:
        return key
    keys = {path: path.partition("/")[2] if path.startswith(GROUPS) else path for path in paths}
    check_name(f"part of {owner}:", key, list(keys.values()))
    matches = [path for path in paths if keys[path] == key]
    if len(matches) > 1:
        raise InputError(f"{key!r} is ambiguous in {owner}. Write {' or '.join(matches)}.")
    return matches[0]
