"""What a study is made of. Its module has an `ARTICLE` and a generator `sections(options)`."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from shadowcheck.progress import track
from shadowcheck.studies.claims import Claim, Value, matches, within
from shadowcheck.studies.figures import Figure, Film
from shadowcheck.validation import Array

Result = TypeVar("Result")

MAX_WORKERS = 4  # each holds its own copy of scikit-learn in memory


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

    @property
    def claims(self) -> list[Claim]:
        """The cells that are claims."""
        return [cell for row in self.rows for cell in row if isinstance(cell, Claim)]


Item = Claim | Table | Figure | Film


@dataclass(frozen=True)
class Section:
    """A titled part of a study. One that goes `beyond` the article is counted apart from it."""

    title: str
    text: str
    items: Sequence[Item]
    _: KW_ONLY
    beyond: bool = False

    @property
    def claims(self) -> list[Claim]:
        """Its claims, those in tables included."""
        groups = (item.claims if isinstance(item, Table) else [item] for item in self.items)
        return [entry for group in groups for entry in group if isinstance(entry, Claim)]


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


def compared(
    id: str,
    caption: str,
    heading: str,
    printed: Mapping[Any, str],
    columns: Mapping[str, ArrayLike],
    *,
    draws: Mapping[str, Array] | None = None,
) -> Table:
    """A table of the article with a claim in each cell.

    `printed` gives each row's figures, parted by spaces, and `columns` gives ours under each title.
    For a column that rests on a seed (but not on the machine), `draws` gives each row's repeats.
    """
    rows: list[list[Claim | Value]] = [[str(row)] for row in printed]
    ours = np.transpose(list(columns.values()))
    for place, (row, figures) in enumerate(printed.items()):
        for title, figure, value in zip(columns, figures.split(), ours[place], strict=True):
            name = re.sub(r"\W+", "-", f"{id} {row} {title}".lower())
            claim = name, f"{caption}, {heading.lower()} {row}: {title}", figure, value
            if draws and title in draws:
                rows[place].append(replace(within(*claim, draws[title][place]), may_be=()))
            else:
                rows[place].append(matches(*claim))
    return Table(caption, [heading, *columns], rows)


def spread(function: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]) -> list[Result]:
    """`function(*task)` for each task, in worker processes with one thread each so that results repeat."""
    from joblib import Parallel, cpu_count, delayed, parallel_config

    calls = [delayed(function)(*task) for task in tasks]
    with parallel_config("loky", n_jobs=min(cpu_count(), MAX_WORKERS), inner_max_num_threads=1):
        return list(track(Parallel(return_as="generator")(calls), len(calls), "Fitting"))
