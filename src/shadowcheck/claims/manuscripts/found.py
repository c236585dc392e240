"""A table as a reader of one format finds it."""

from dataclasses import dataclass
from pathlib import Path

from shadowcheck.errors import InputError

MAX_BYTES = 5_000_000


@dataclass(frozen=True)
class FoundTable:
    """Plain text of the `header` and `rows`. `context` is the heading and words that lead up to it."""

    file: Path
    line: int
    header: list[str]
    rows: list[list[str]]
    number: str = ""
    caption: str = ""
    labels: tuple[str, ...] = ()
    context: str = ""

    @property
    def where(self) -> str:
        return f"{self.file}:{self.line}" + (self.number and f", table {self.number}")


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
