"""A table as the reader of one format finds it."""

from dataclasses import dataclass
from pathlib import Path

from shadowcheck.errors import InputError

MAX_BYTES = 5_000_000


class Cell(str):
    """Text that knows its file and line, however its table is later cut, turned or indexed."""

    where: str


@dataclass(frozen=True)
class FoundTable:
    """`where` is its file and first line, and `context` the heading and words that lead up to it."""

    where: str
    header: list[str]
    rows: list[list[Cell]]
    number: str = ""
    caption: str = ""
    labels: tuple[str, ...] = ()
    context: str = ""


def cell_at(text: str, where: str) -> Cell:
    cell = Cell(text)
    cell.where = where
    return cell


def manuscript_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(
                f"{path} is past the limit of {MAX_BYTES:,} bytes. Put the table in a smaller file."
            )
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise InputError(f"Cannot read {path.absolute()}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
