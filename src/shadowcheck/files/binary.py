"""npy, npz, Parquet, MatrixMarket, h5ad and zarr. Each states its shape, which is checked before loading."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from importlib import import_module
from io import BytesIO
from math import prod
from typing import IO, Any
from warnings import catch_warnings
from zipfile import ZipFile

import numpy as np
from numpy.lib import format as npy
from scipy import sparse

from shadowcheck.errors import InputError, check_name
from shadowcheck.files.sources import FileSource, Sheet
from shadowcheck.inputs import InputTable
from shadowcheck.validation import check_size


def read_npy(source: FileSource) -> InputTable:
    if source.part:
        raise InputError(f"{source.path} holds one array, so it has no part {source.part!r}. Leave that out.")
    with source.path.open("rb") as file:
        _check_header(file, source)
    return InputTable(str(source), np.asarray(npy.open_memmap(source.path, mode="r")))


def read_npz(source: FileSource) -> InputTable:
    with ZipFile(source.path) as archive:
        parts = [name.removesuffix(".npy") for name in archive.namelist()]
        is_sparse = not source.part and {"format", "shape", "data"} <= set(parts)
        for part in parts if is_sparse else [_part(source, parts)]:
            with archive.open(f"{part}.npy") as file:
                _check_header(file, source)
                if not is_sparse:
                    file.seek(0)
                    return InputTable(str(source), npy.read_array(file))
    return InputTable(str(source), _checked_sparse(sparse.load_npz(source.path), source))


def _check_header(file: IO[bytes], source: FileSource) -> None:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    check_size(shape, str(source))
    if dtype.hasobject:
        raise ValueError("it holds Python objects, which are never unpickled")


def read_parquet(source: FileSource) -> Sheet:
    parquet = _import_extra("pyarrow.parquet", "parquet", source)
    with source.path.open("rb") as handle:
        file = parquet.ParquetFile(handle)
        check_size((file.metadata.num_rows, file.metadata.num_columns), str(source))
        table = file.read()
    frame, written = table.to_pandas(), table.schema.pandas_metadata or {}
    for column in written.get("columns", ()):  # pyarrow restores a categorical only if it holds text
        if column["pandas_type"] == "categorical" and column["name"] in frame:
            frame[column["name"]] = frame[column["name"]].astype("category")
    return Sheet(frame, has_index=bool(written.get("index_columns")))


def read_matrix_market(source: FileSource) -> InputTable:
    """The part T transposes, since 10x Genomics stores a column for each cell."""
    from scipy.io import mminfo, mmread

    if source.part:
        check_name(f"part of {source.path}:", source.part, ["T"])
    rows, columns, entries, *_ = mminfo(source.path)
    check_size((columns, rows) if source.part else (rows, columns), str(source), entries)
    matrix = mmread(source.path, spmatrix=False)
    return InputTable(str(source), matrix.T if source.part else matrix)


def read_h5ad(source: FileSource) -> InputTable | Sheet:
    anndata_io = _import_extra("anndata.io", "h5ad", source)
    import h5py

    with h5py.File(source.path, "r") as file:
        if "_index" in file["obs"].attrs:
            return _read_anndata(file, source)
        file.visititems(lambda _, stored: check_size(getattr(stored, "shape", ()), str(source)))
    # Before anndata 0.7 the layout was another, which only its reader of whole files knows.
    with h5py.File(BytesIO(), "w") as copy, catch_warnings(action="ignore"):
        anndata_io.write_elem(copy, "/", anndata_io.read_h5ad(source.path))
        return _read_anndata(copy, source)


def read_zarr(source: FileSource) -> InputTable | Sheet:
    zarr = _import_extra("zarr", "h5ad", source)
    from numcodecs.registry import codec_registry

    codec_registry.pop("pickle", None)  # a store may name this codec, and older zarr would run it
    return _read_anndata(zarr.open_group(str(source.path), mode="r"), source)


def _read_anndata(root: Any, source: FileSource) -> InputTable | Sheet:
    from shadowcheck.inputs.annotated import GROUPS, from_parts

    read = partial(_read_element, root, source)
    if source.purpose == "labels":
        obs = read("obs")
        if not source.part and obs.shape[1] != 1:
            raise InputError(
                f"Name a column of obs, as {source.path}:NAME. It has: {', '.join(obs.columns)}."
            )
        return Sheet(obs.rename_axis(None), has_index=True)
    paths = [path for path in ("X", "raw/X") if path in root]
    paths += [f"{group}/{key}" for group in GROUPS if group in root for key in root[group]]
    if source.purpose == "map" and not source.part and len(paths) > 1:
        raise InputError(f"Name the embedding, as {source.path}:PART. It has: {', '.join(paths)}.")
    recorded = read("uns/neighbors/params") if "uns/neighbors/params" in root else None
    table = from_parts(paths, read, recorded, source.part, source.column_rules(), str(source.path))
    return replace(table, id_column="obs_names")


def _read_element(root: Any, source: FileSource, path: str) -> Any:
    """Only this element of an AnnData's file is loaded."""
    import pandas as pd

    if path in ("obs_names", "var_names", "raw/var_names"):
        frame = path.removesuffix("_names")
        return pd.Index(_read_element(root, source, f"{frame}/{root[frame].attrs['_index']}"))
    stored = root[path]
    shape = tuple(map(int, getattr(stored, "shape", stored.attrs.get("shape", ()))))
    check_size(shape, str(source), prod(stored["data"].shape) if "shape" in stored.attrs else None)
    with catch_warnings(action="ignore"):  # of older layouts, which are read correctly
        values = _import_extra("anndata.io", "h5ad", source).read_elem(stored)
    return _checked_sparse(values, source) if sparse.issparse(values) else values


def _part(source: FileSource, parts: Collection[str]) -> str:
    if not source.part and len(parts) != 1:
        raise InputError(f"Name a part of {source.path}, as {source.path}:PART. It has: {', '.join(parts)}.")
    part = source.part or next(iter(parts))
    check_name(f"part of {source.path}:", part, parts)
    return part


def _checked_sparse(matrix: Any, source: FileSource) -> Any:
    """SciPy trusts a sparse matrix's indices, and a damaged file's would crash it."""
    check_size(matrix.shape, str(source), matrix.nnz)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _import_extra(module: str, extra: str, source: FileSource) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {source.path} needs {module.partition('.')[0]}. "
            f'In your clone of shadowcheck, run: pip install ".[{extra}]"'
        ) from None
