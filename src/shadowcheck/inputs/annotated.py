"""The parts of an AnnData, in memory or in a file, as tables."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shadowcheck.errors import InputError, check_name
from shadowcheck.inputs.frames import find, from_frame
from shadowcheck.inputs.table import Reading, Table
from shadowcheck.validation import check_size

GROUPS = ("layers", "obsm", "obsp")
SCANPY_PCS = 50  # with more genes than this, scanpy.pp.neighbors works on X_pca


def from_anndata(adata: Any, key: str | None, name: str) -> Table:
    """The part named `key`, or without one the data that scanpy built its neighbour graph on."""
    paths = [f"{group}/{part}" for group in GROUPS for part in getattr(adata, group) if part is not None]
    paths += ["raw/X"] if adata.raw is not None else []
    paths += ["X"] if adata.isbacked or adata.X is not None else []
    recorded = adata.uns["neighbors"].get("params", {}) if "neighbors" in adata.uns else None
    path, width = choose_part(key, paths, recorded, adata.n_vars, "the AnnData")
    owner = adata.raw if path == "raw/X" else adata
    group, _, part = path.partition("/")
    values = getattr(adata, group)[part] if group in GROUPS else owner.X
    if hasattr(values, "to_memory"):  # a backed sparse matrix, which stays sparse
        check_size(values.shape, name, values.group["data"].shape[0])
        values = values.to_memory()
    return part_table(values, path, width, adata.obs_names, owner.var_names, Reading(name, conventions=True))


def choose_part(
    key: str | None, paths: Collection[str], recorded: Mapping[str, Any] | None, genes: int, name: str
) -> tuple[str, int | None]:
    """A path such as obsm/X_pca, and how many of its columns count. `recorded` is uns/neighbors/params."""
    width = None
    if not key and recorded is not None:
        used, pcs = (np.asarray(recorded.get(option)).item() for option in ("use_rep", "n_pcs"))
        if used is None and pcs != 0 and genes > SCANPY_PCS:
            used = "X_pca"
        if used not in (None, "X"):
            key, width = f"obsm/{used}", None if pcs is None else int(pcs)
            if key not in paths:
                raise InputError(
                    f"The neighbour graph of {name} was built on {key}, which is gone. Name the data with "
                    f"use_rep (FILE:PART), from: {', '.join(paths)}."
                )
    key = key or (next(iter(paths)) if len(paths) == 1 else "X")
    matches = [key] if key in paths else [path for path in paths if path.partition("/")[2] == key]
    if matches[1:]:
        raise InputError(f"{key!r} is ambiguous in {name}. Write {' or '.join(matches)}.")
    if not matches or matches == ["raw/X"] != [key]:
        short = [path.partition("/")[2] if path.startswith(GROUPS) else path for path in paths]
        check_name(f"part of {name}:", key, short)
    return matches[0], width


def part_table(
    values: Any, path: str, width: int | None, cells: pd.Index, genes: pd.Index, reading: Reading
) -> Table:
    if isinstance(values, pd.DataFrame):
        table = from_frame(values.set_axis(cells), reading)
    else:
        columns = [] if path.startswith(("obsm/", "obsp/")) else [str(gene) for gene in genes]
        table = Table(reading.name, values, cells, columns)
    if width is not None and width < table.values.shape[1]:
        table = replace(table, values=table.values[:, :width], columns=table.columns[:width])
        path = f"{path}[:, :{width}]"
    if reading.drop and (dropped := find(pd.DataFrame(columns=table.columns), reading.drop)):
        table = _without(table, dropped)
    return replace(table, use_rep=path)


def _without(table: Table, dropped: list[int]) -> Table:
    names = np.array(table.columns, dtype=object)
    kept = np.delete(np.arange(len(names)), dropped)
    left_out = pd.DataFrame(columns=names[dropped])
    return replace(table, values=table.values[:, kept], columns=names[kept].tolist(), left_out=left_out)
