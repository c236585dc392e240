"""Reading the data, its embeddings and its labels, and lining their rows up."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from shadowcheck.errors import InputError, check_name
from shadowcheck.files import binary
from shadowcheck.files.alignment import is_count, match_rows
from shadowcheck.files.sources import Flags, Purpose, Source, Table, split_file
from shadowcheck.files.text import read_text
from shadowcheck.validation import Array, as_matrix, check_same_rows

READERS = {
    ".npy": binary.read_npy,
    ".npz": binary.read_npz,
    ".parquet": binary.read_parquet,
    ".pq": binary.read_parquet,
    ".h5ad": binary.read_h5ad,
}
TEXT_SUFFIXES = (".csv", ".tsv", ".txt", ".gz")


@dataclass(frozen=True, eq=False)
class Inputs:
    """What to audit. `files` says, for each file, which columns were used and how its rows were matched."""

    data: Any
    embeddings: dict[str, Any]
    labels: Array | None
    ids: Array | None
    columns: Sequence[str]
    files: list[dict[str, Any]]


def load(
    data: str,
    embeddings: Sequence[str],
    *,
    labels: str | None = None,
    distances: bool = False,
    align: str | None = None,
    flags: Flags | None = None,
) -> Inputs:
    """Read FILE or FILE:PART for each argument. `labels` may also be a column of the data's file."""
    if align is not None:
        check_name("alignment", align, ["id", "position"])
    flags = flags or Flags()
    unlabelled = replace(flags, drop=[*flags.drop, labels]) if labels else flags
    first = _source(data, unlabelled, "distances" if distances else "points")
    sources = [_source(text, unlabelled, "map", first.path) for text in embeddings]
    names, table = _short_names(sources), _read(first)
    rows, width = table.values.shape
    if distances and width == 1:  # condensed, with n (n - 1) / 2 values
        rows, table = int((2 * rows) ** 0.5) + 1, Table(table.values.ravel())
    if labels is not None:
        is_file = split_file(labels)[0] or Path(labels).suffix.lower() in (*READERS, *TEXT_SUFFIXES)
        text = labels if is_file else f"{first.path}:{labels}"
        sources.append(replace(_source(text, replace(flags, keep=()), "labels", first.path), rows=rows))
    files, matched, with_ids = [_describe(first, table, None)], [], first
    for source in sources:
        other, pair = _read(source), (str(with_ids), str(source))
        order = match_rows(table, other, pair, align, labels=source.purpose == "labels")
        matched.append(other.values if order is None else other.values[order])
        check_same_rows(rows, matched[-1].shape[0], (str(first), str(source)))
        files.append(_describe(source, other, "position" if order is None else "id"))
        if table.bare and order is None and not other.bare:  # later files are joined on these ids
            table, with_ids = replace(table, ids=other.ids, bare=False), source
    _check_used(flags, files)
    classes = None if labels is None else matched.pop()
    ids = None if table.ids is None or (table.bare and is_count(table.ids)) else table.ids
    return Inputs(table.values, dict(zip(names, matched, strict=True)), classes, ids, table.columns, files)


def _source(text: str, flags: Flags, purpose: Purpose, data: Path | None = None) -> Source:
    path, part = split_file(text)
    if path is None:
        raise InputError(f"Cannot read {text}: there is no such file (a folder or pipe is none). Check it.")

    def applies(value: str) -> bool:
        scope, rest = split_file(value)
        return scope.samefile(path) if scope else data is None or data == path or not rest.isdigit()

    own = {name: [split_file(v)[1] for v in values if applies(v)] for name, values in asdict(flags).items()}
    return Source(path, part, Flags(**own), purpose)


def _read(source: Source) -> Table:
    try:
        table = READERS.get(source.path.suffix.lower(), read_text)(source)
    except (InputError, MemoryError):
        raise
    except UnicodeDecodeError:
        raise InputError(
            f"Cannot read {source}: it is not UTF-8 text. Save it as CSV in UTF-8, or as npy or Parquet."
        ) from None
    except Exception as error:  # each format's library has errors of its own for a damaged file
        raise InputError(
            f"Cannot read {source} ({str(error)[:200]}). Save it again as plain numbers, "
            "in the format that its name gives."
        ) from None
    if source.purpose != "labels":
        return replace(table, values=as_matrix(table.values, str(source)))
    if table.values.ndim == 0:
        raise InputError(f"{source} must hold one label for each row, but holds a single value.")
    return table


def _short_names(sources: Sequence[Source]) -> list[str]:
    """The shortest kind of name that tells the embeddings apart."""
    short = [s.part if s.part and "," not in s.part else s.path.name.removesuffix(".gz") for s in sources]
    stems = [name if name == s.part else Path(name).stem for name, s in zip(short, sources, strict=True)]
    for names in (stems, short, [str(source) for source in sources]):
        if len(set(names)) == len(names):
            return names
    raise InputError(f"An embedding is given twice among {', '.join(names)}. Give each once.")


def _describe(source: Source, table: Table, matched_by: str | None) -> dict[str, Any]:
    return {
        "file": str(source),
        "shape": list(table.values.shape),
        "columns": list(table.columns),
        "id_column": table.id_column,
        "left_out": list(table.left_out),
        "matched_by": matched_by,
    }


def _check_used(flags: Flags, files: list[dict[str, Any]]) -> None:
    """A misspelt --drop would leave the column among the features."""
    names = [
        name for file in files for name in (*file["left_out"], file["id_column"], *file["columns"]) if name
    ]
    known = {name.lower() for name in names}
    for value in (*flags.id_column, *flags.keep, *flags.drop):
        if (name := split_file(value)[1]).lower() not in known:
            check_name("column", name, list(dict.fromkeys(names))[:100])
