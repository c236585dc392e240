"""npy, npz, Parquet and h5ad. Each states its shape, so sizes are checked before anything is loaded."""

from collections.abc import Collection, Iterator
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
from shadowcheck.files.columns import Column, as_text, plan_columns, to_table
from shadowcheck.files.sources import Source, Table
from shadowcheck.validation import Array, check_size


def read_npy(source: Source) -> Table:
    if source.part:
        raise InputError(f"{source.path} holds one array, so it has no part {source.part!r}. Leave that out.")
    with source.path.open("rb") as file:
        _check_header(file, source)
    return Table(np.asarray(npy.open_memmap(source.path, mode="r")))


def read_npz(source: Source) -> Table:
    with ZipFile(source.path) as archive:
        parts = [name.removesuffix(".npy") for name in archive.namelist()]
        is_sparse = not source.part and {"format", "shape", "data"} <= set(parts)
        for part in parts if is_sparse else [_part(source, parts)]:
            with archive.open(f"{part}.npy") as file:
                _check_header(file, source)
                if not is_sparse:
                    file.seek(0)
                    return Table(npy.read_array(file))
    return Table(_checked(sparse.load_npz(source.path), source))


def _check_header(file: IO[bytes], source: Source) -> None:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    check_size(shape, str(source))
    if dtype.hasobject:
        raise ValueError("it holds Python objects, which are never unpickled")


def read_parquet(source: Source) -> Table:
    parquet = _extra("pyarrow.parquet", "parquet", source)
    with source.path.open("rb") as handle:
        file = parquet.ParquetFile(handle)
        check_size((file.metadata.num_rows, file.metadata.num_columns), str(source))
        table = file.read()
    if not table.num_rows:
        raise InputError(f"{source.path} has no rows of data. Export it again.")
    indexes = (table.schema.pandas_metadata or {}).get("index_columns", [])
    columns = []
    for column, stored in zip(plan_columns(table.column_names, source), table.columns, strict=True):
        if column.name in indexes and column.role in ("open", "unused"):
            column.role = "id"
        elif hasattr(stored.type, "index_type") and column.role == "open":  # a categorical column
            column.role = "label"
        columns += [Column(column.name + end, column.role, values) for end, values in _unnested(stored)]
    for index in indexes:
        if isinstance(index, dict):  # pandas stores a range as its bounds
            ids = index["start"] + index["step"] * np.arange(table.num_rows)
            columns.append(Column(index["name"] or "index", "id" if index["name"] else "index", ids))
    return to_table(columns, source, lambda row: f"data row {row + 1}")


def _unnested(stored: Any) -> Iterator[tuple[str, Array]]:
    """A column of numbers or text. A column of vectors gives one for each coordinate."""
    if hasattr(stored.type, "index_type"):
        stored = stored.cast(stored.type.value_type)
    values = stored.to_numpy()
    if isinstance(values[0], np.ndarray):
        yield from ((f"[{j}]", part) for j, part in enumerate(np.stack(values).T))
    elif values.dtype.kind in "biuf":
        yield "", values
    else:
        yield "", np.array(["" if value is None else str(value) for value in values], dtype=object)


def read_h5ad(source: Source) -> Table:
    read_elem = _extra("anndata.io", "h5ad", source).read_elem
    with _open_h5ad(source) as file:
        index = file["obs"].attrs["_index"]
        if source.purpose == "labels":
            parts = {name: f"obs/{name}" for name in file["obs"] if name != index}
        else:
            parts = {name: f"{group}/{name}" for group in ("layers", "obsm") for name in file.get(group, ())}
            parts = {name: name for name in ("X", "raw/X") if name in file} | parts
        stored = file[path := parts[_part(source, parts)]]
        shape = tuple(map(int, getattr(stored, "shape", stored.attrs.get("shape", ()))))
        check_size(shape, str(source), prod(stored["data"].shape) if "shape" in stored.attrs else None)
        values, ids = read_elem(stored), read_elem(file["obs"][index])
        has_genes = path == "X" or path.startswith("layers/")
        genes = list(read_elem(file["var"][file["var"].attrs["_index"]])) if has_genes else []
    values = _checked(values, source) if sparse.issparse(values) else np.asarray(values)
    ids = as_text(np.asarray(ids))
    return Table(values, ids, bare=all(map(str.isdigit, ids[:100])), id_column="obs_names", columns=genes)


def _open_h5ad(source: Source) -> Any:
    """The file or, if it has the layout of anndata before 0.7, a copy in memory with the current one."""
    import anndata
    import h5py

    with h5py.File(source.path, "r") as file:
        if "_index" in file["obs"].attrs:
            return h5py.File(source.path, "r")
        file.visititems(lambda _, stored: check_size(getattr(stored, "shape", ()), str(source)))
    copy = h5py.File(BytesIO(), "w")
    with catch_warnings(action="ignore"):
        anndata.io.write_elem(copy, "/", anndata.read_h5ad(source.path))
    return copy


def _part(source: Source, parts: Collection[str]) -> str:
    if not source.part and len(parts) != 1:
        raise InputError(f"Name a part of {source.path}, as {source.path}:PART. It has: {', '.join(parts)}.")
    part = source.part or next(iter(parts))
    check_name(f"part of {source.path}:", part, parts)
    return part


def _checked(matrix: Any, source: Source) -> Any:
    """SciPy trusts a sparse matrix's indices, and a damaged file's would crash it."""
    check_size(matrix.shape, str(source), matrix.nnz)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def _extra(module: str, extra: str, source: Source) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {source.path} needs {module.partition('.')[0]}. "
            f'In your clone of shadowcheck, run: pip install ".[{extra}]"'
        ) from None
