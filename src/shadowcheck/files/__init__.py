"""The user's files, each parsed once into a table. `shadowcheck.inputs` lines their rows up."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib import import_module
from pathlib import Path

from shadowcheck.errors import InputError, check_name
from shadowcheck.files.sources import FileSource, Flags, Purpose, Sheet, split_file
from shadowcheck.inputs import Inputs, InputTable

# A reader is imported when it is needed, so that arrays load no pandas.
READERS = {
    ".npy": "binary.read_npy",
    ".npz": "binary.read_npz",
    ".parquet": "binary.read_parquet",
    ".pq": "binary.read_parquet",
    ".mtx": "binary.read_matrix_market",
    ".h5ad": "binary.read_h5ad",
    ".zarr": "binary.read_zarr",
}
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".gz")


def load(
    data: str,
    embeddings: Sequence[str],
    *,
    labels: str | None = None,
    distances: bool = False,
    flags: Flags | None = None,
) -> Inputs:
    """Read FILE or FILE:PART for each argument. `labels` may also be a column of the data's file."""
    flags = flags or Flags()
    first = _source(data, flags, "distances" if distances else "points")
    sources = [first, *(_source(text, flags, "map", first.path) for text in embeddings)]
    names = _short_names(sources[1:])
    if labels is not None:
        sources = [_without_labels(source, labels) for source in sources]
    sheets: dict[Path, Sheet] = {}
    parsed = [_parse(source, sheets) for source in sources]
    key = _shared_key(parsed)
    tables = [_table(content, source, key) for content, source in zip(parsed, sources, strict=True)]
    classes = None
    if labels is not None:
        is_file = split_file(labels)[0] or Path(labels).suffix.lower() in (*READERS, *TEXT_SUFFIXES)
        source = _source(labels if is_file else f"{first.path}:{labels}", flags, "labels", first.path)
        source = replace(source, rows=next(iter(tables[-1].values.shape), None))
        classes = _table(_parse(source, sheets), source, key)
    _check_used(flags, [*tables, classes] if classes else tables)
    return Inputs(tables[0], dict(zip(names, tables[1:], strict=True)), classes)


def _without_labels(source: FileSource, labels: str) -> FileSource:
    """The column of labels is no feature. In an AnnData it is in obs, and a gene may share its name."""
    path, column = split_file(labels)
    is_annotated = source.path.suffix.lower() in (".h5ad", ".zarr")
    if is_annotated or not column or (path and not path.samefile(source.path)):
        return source
    return replace(source, flags=replace(source.flags, drop=[*source.flags.drop, column]))


def _source(text: str, flags: Flags, purpose: Purpose, data: Path | None = None) -> FileSource:
    path, part = split_file(text)
    if path is None:
        raise InputError(f"Cannot read {text}: there is no such file (a folder or pipe is none). Check it.")

    def applies(value: str) -> bool:
        scope, rest = split_file(value)
        if scope:
            return scope.samefile(path)
        return data in (None, path) or not rest.isdigit()  # a bare number is for the data's file alone

    own = {name: [split_file(v)[1] for v in values if applies(v)] for name, values in asdict(flags).items()}
    return FileSource(path, part, Flags(**own), purpose)


def _parse(source: FileSource, sheets: dict[Path, Sheet]) -> Sheet | InputTable:
    """A file of columns is parsed once, however many of its parts are wanted."""
    if (path := source.path.resolve()) in sheets:
        return sheets[path]
    module, _, name = READERS.get(source.path.suffix.lower(), "text.read_text").partition(".")
    reader = getattr(import_module(f"shadowcheck.files.{module}"), name)
    try:
        content: Sheet | InputTable = reader(source)
    except (InputError, MemoryError):
        raise
    except UnicodeDecodeError:
        raise InputError(
            f"Cannot read {source}: it is not UTF-8 text. Save it as CSV in UTF-8, or as npy or Parquet."
        ) from None
    except Exception as error:  # each format's library has errors of its own for a damaged file
        reason = str(error)[:200] or type(error).__name__
        raise InputError(
            f"Cannot read {source} ({reason}). Save it again as plain numbers, "
            "in the format that its name gives."
        ) from None
    if isinstance(content, Sheet):
        sheets[path] = content
    return content


def _shared_key(parsed: list[Sheet | InputTable]) -> list[str]:
    if not isinstance(data := parsed[0], Sheet):
        return []
    from shadowcheck.files.sheets import shared_key

    return shared_key(data, [other for other in parsed if isinstance(other, Sheet) and other is not data])


def _table(content: Sheet | InputTable, source: FileSource, key: list[str]) -> InputTable:
    if isinstance(content, InputTable):
        return content
    from shadowcheck.files.sheets import to_table

    return to_table(content, source, key)


def _short_names(sources: Sequence[FileSource]) -> list[str]:
    """The shortest kind of name that tells the embeddings apart."""
    stems, short = [], []
    for source in sources:
        is_named = source.part and "," not in source.part
        short.append(source.part if is_named else source.path.name.removesuffix(".gz"))
        stems.append(source.part if is_named else Path(short[-1]).stem)
    for names in (stems, short, [str(source) for source in sources]):
        if len(set(names)) == len(names):
            return names
    raise InputError(f"An embedding is given twice among {', '.join(names)}. Give each once.")


def _check_used(flags: Flags, tables: list[InputTable]) -> None:
    """A misspelt --drop would leave the column among the features."""
    names = []
    for file in (table.describe() for table in tables):
        names += [*file["left_out"], *file["columns"]]
        names += [file["id_column"], *file["id_column"].split(", ")] if file["id_column"] else []
    known = {name.lower() for name in names}
    for value in (*flags.id_column, *flags.keep, *flags.drop):
        if (name := split_file(value)[1]).lower() not in known:
            check_name("column", name, list(dict.fromkeys(names))[:100])
