"""What a study is made of. Its module has an `ARTICLE` and a generator `sections(options)`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

from shadowcheck.studies.claims import Claim, Value
from shadowcheck.studies.figures import Figure, Film

Result = TypeVar("Result")


@dataclass(frozen=True, kw_only=True)
class Options:
    """`thorough` runs many seeds instead of a few. `faces` is a folder with one subfolder a person."""

    thorough: bool = False
    faces: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Article:
    """An article's `title` in English, its `original` one, and why some statements stay `unchecked`."""

    title: str
    original: str = ""
    summary: str
    unchecked: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Table:
    """Rows of text, numbers and claims. Snapshots leave out a table whose plain numbers are `varying`."""

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Claim | Value]]
    _: KW_ONLY
    varying: bool = False


@dataclass(frozen=True)
class Section:
    """A titled part of a study. One that goes `beyond` the article is counted apart from it."""

    title: str
    text: str
    items: Sequence[Claim | Table | Figure | Film]
    _: KW_ONLY
    beyond: bool = False

    @property
    def claims(self) -> list[Claim]:
        """Its claims, those in tables included."""
        groups = (row for item in self.items for row in (item.rows if isinstance(item, Table) else [[item]]))
        return [cell for group in groups for cell in group if isinstance(cell, Claim)]


@dataclass(frozen=True)
class Study:
    """The outcome of checking one article."""

    name: str
    article: Article
    sections: Sequence[Section]

    @property
    def claims(self) -> list[Claim]:
        """Every claim, in reading order."""
        return [claim for section in self.sections for claim in section.claims]


def spread(function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> list[Result]:
    """`function(*task)` for each task, on every core. Each fit has one thread, so the count changes nothing."""
    from joblib import Parallel, delayed, parallel_config

    with parallel_config("loky", n_jobs=-1, inner_max_num_threads=1):
        return Parallel()(delayed(function)(*task) for task in tasks)
