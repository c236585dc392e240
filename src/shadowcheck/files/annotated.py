"""anndata's h5ad files and zarr stores. Only the part that is wanted is loaded."""

from dataclasses import replace
from io import BytesIO
from math import prod
from typing import Any
from warnings import catch_warnings

import pandas as pd
from scipy import sparse

from shadowcheck.errors import InputError
from shadowcheck.files.binary import checked_sparse, import_extra
from shadowcheck.files.sources import FileSource, Sheet
from shadowcheck.inputs import InputTable
from shadowcheck.inputs.annotated import GROUPS, choose_part, part_table
from shadowcheck.validation import check_size


def read_h5ad(source: FileSource) -> InputTable | Sheet:
    anndata_io = import_extra("anndata.io", "h5ad", source)
    import h5py

    with h5py.File(source.path, "r") as file:
        if "_index" in file["obs"].attrs:
            return _read_part(file, source, anndata_io.read_elem)
        file.visititems(lambda _, stored: check_size(getattr(stored, "shape", ()), str(source)))
    # Before anndata 0.7 the layout was another, which only its reader of whole files knows.
    with h5py.File(BytesIO(), "w") as copy, catch_warnings(action="ignore"):
        anndata_io.write_elem(copy, "/", anndata_io.read_h5ad(source.path))
        return _read_part(copy, source, anndata_io.read_elem)


def read_zarr(source: FileSource) -> InputTable | Sheet:
    anndata_io, zarr = (import_extra(module, "h5ad", source) for module in ("anndata.io", "zarr"))
    from numcodecs.registry import codec_registry

    codec_registry.pop("pickle", None)  # a store may name this codec, and older zarr would run it
    return _read_part(zarr.open_group(str(source.path), mode="r"), source, anndata_io.read_elem)


def _read_part(root: Any, source: FileSource, read: Any) -> InputTable | Sheet:
    with catch_warnings(action="ignore"):  # of older layouts, which are read correctly
        if source.purpose == "labels":
            obs = read(root["obs"])
            if not source.part and obs.shape[1] != 1:
                raise InputError(
                    f"Name a column of obs, as {source.path}:NAME. It has: {', '.join(obs.columns)}."
                )
            return Sheet(obs.rename_axis(None), has_index=True)
        paths = [path for path in ("X", "raw/X") if path in root]
        paths += [f"{group}/{key}" for group in GROUPS if group in root for key in root[group]]
        recorded = read(root["uns/neighbors/params"]) if "uns/neighbors/params" in root else None
        genes = _names(root["var"], read)
        part = choose_part(source.part, paths, recorded, len(genes), str(source.path))
        if source.purpose == "map" and not source.part and len(paths) > 1:
            raise InputError(f"Name the embedding, as {source.path}:PART. It has: {', '.join(paths)}.")
        stored = root[part.path]
        shape = tuple(map(int, getattr(stored, "shape", stored.attrs.get("shape", ()))))
        check_size(shape, str(source), prod(stored["data"].shape) if "shape" in stored.attrs else None)
        values, cells = read(stored), _names(root["obs"], read)
        genes = _names(root["raw/var"], read) if part.path == "raw/X" else genes
    values = checked_sparse(values, source) if sparse.issparse(values) else values
    table = part_table(values, part, cells, genes, source.column_rules())
    return replace(table, id_column="obs_names")


def _names(group: Any, read: Any) -> Any:
    return pd.Index(read(group[group.attrs["_index"]]))
