"""npy, npz, Parquet and MatrixMarket. Each states its shape, so sizes are checked before loading."""

from collections.abc import Collection
from importlib import import_module
from typing import IO, Any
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
    return InputTable(str(source), checked_sparse(sparse.load_npz(source.path), source))


def _check_header(file: IO[bytes], source: FileSource) -> None:
    read_header = npy.read_array_header_1_0 if npy.read_magic(file) == (1, 0) else npy.read_array_header_2_0
    shape, _, dtype = read_header(file)
    check_size(shape, str(source))
    if dtype.hasobject:
        raise ValueError("it holds Python objects, which are never unpickled")


def read_parquet(source: FileSource) -> Sheet:
    parquet = import_extra("pyarrow.parquet", "parquet", source)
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


def _part(source: FileSource, parts: Collection[str]) -> str:
    if not source.part and len(parts) != 1:
        raise InputError(f"Name a part of {source.path}, as {source.path}:PART. It has: {', '.join(parts)}.")
    part = source.part or next(iter(parts))
    check_name(f"part of {source.path}:", part, parts)
    return part


def checked_sparse(matrix: Any, source: FileSource) -> Any:
    """SciPy trusts a sparse matrix's indices, and a damaged file's would crash it."""
    check_size(matrix.shape, str(source), matrix.nnz)
    if hasattr(matrix, "check_format"):
        matrix.check_format(full_check=True)
    return matrix


def import_extra(module: str, extra: str, source: FileSource) -> Any:
    try:
        return import_module(module)
    except ImportError:
        raise InputError(
            f"Reading {source.path} needs {module.partition('.')[0]}. "
            f'In your clone of shadowcheck, run: pip install ".[{extra}]"'
        ) from None
