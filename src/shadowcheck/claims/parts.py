"""What a study is made of. Its file has an `ARTICLE` and a function `sections(options)`."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

from shadowcheck.claims.claim import Claim, Value
from shadowcheck.errors import InputError
from shadowcheck.recording import record

Place = Literal["section", "key", "opening"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """`thorough` asks for many seeds instead of a few. `faces` is a folder with one subfolder a person."""

    thorough: bool = False
    faces: Path | None = None


@dataclass(frozen=True, kw_only=True)
class Article:
    """What a study checks.

    Parameters
    ----------
    title, original
        Its title, and that in its own language if this is a translation.
    summary, lesson
        What it does, and what it teaches in a sentence. The report opens with the lesson.
    unchecked
        Statements that cannot be checked, each with the reason.
    """

    title: str
    original: str = ""
    summary: str = ""
    lesson: str = ""
    unchecked: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of text, numbers and claims. It is false if one of its claims has failed.

    A snapshot does not compare the plain cells of a table that is `varying` between machines.
    """

    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[Claim | Value]]
    _: KW_ONLY
    varying: bool = False

    @property
    def claims(self) -> list[Claim]:
        """The cells that are claims."""
        return [cell for row in self.rows for cell in row if isinstance(cell, Claim)]

    def revised(self, *claims: Claim) -> "Table":
        """The table with these claims in place of the cells that have their ids."""
        by_id = {claim.id: claim for claim in claims}
        if unknown := by_id.keys() - {claim.id for claim in self.claims}:
            raise InputError(f"The table {self.caption!r} has no claim {min(unknown)!r}.")
        rows = [[by_id.get(c.id, c) if isinstance(c, Claim) else c for c in row] for row in self.rows]
        return replace(self, rows=rows)

    def __bool__(self) -> bool:
        for claim in self.claims:
            record(claim)
        return not any(claim.failed for claim in self.claims)

    def __repr__(self) -> str:
        failures = [repr(claim) for claim in self.claims if claim.failed]
        return "\n".join([f"{self.caption}: {len(failures)} of {len(self.claims)} claims failed", *failures])


@dataclass(frozen=True)
class Figure:
    """Plots in a grid.

    Parameters
    ----------
    caption
        What to see in them.
    plots
        plotly figures, or their dicts.
    columns
        How many stand side by side.
    place
        "key" moves the figure up beside the article's lesson, and "opening" to the top of the report.
    """

    caption: str
    plots: Sequence[Any]
    columns: int = 3
    _: KW_ONLY
    place: Place = "section"


@dataclass(frozen=True)
class Film:
    """Plots side by side that a slider steps through, with a button to play them.

    `reels` maps a choice to its frames, one for each of `steps`. A frame is a list of plots as in `Figure`,
    and the first frame's layout serves for all. With several reels, a menu named `choice` picks one.
    """

    caption: str
    steps: Sequence[str]
    reels: Mapping[str, Sequence[Sequence[Any]]]
    choice: str = ""
    _: KW_ONLY
    place: Place = "section"


Item = Claim | Table | Figure | Film


@dataclass(frozen=True)
class Section:
    """A titled part of a study.

    Parameters
    ----------
    title, text
        Its heading, and how its values were computed.
    items
        A list of claims, tables and figures.
    beyond
        Whether it goes beyond the article, and so is counted apart from it.
    """

    title: str
    text: str
    items: Sequence[Item]
    _: KW_ONLY
    beyond: bool = False

    def __post_init__(self) -> None:
        listed = isinstance(self.items, Sequence)
        strays = [item for item in self.items if not isinstance(item, Item)] if listed else [self.items]
        if strays:
            raise InputError(
                f"The items of section {self.title!r} must be a list of claims, tables and figures, but "
                f"{'one is' if listed else 'are'} a {type(strays[0]).__name__}."
            )

    @property
    def claims(self) -> list[Claim]:
        """Its claims, those in tables included."""
        groups = (item.claims if isinstance(item, Table) else [item] for item in self.items)
        return [entry for group in groups for entry in group if isinstance(entry, Claim)]


@dataclass(frozen=True)
class Study:
    """The outcome of checking one article. `file` is that of an author's own study."""

    name: str
    article: Article
    sections: Sequence[Section]
    file: Path | None = None

    @property
    def claims(self) -> list[Claim]:
        """Every claim, in reading order."""
        return [claim for section in self.sections for claim in section.claims]

    @property
    def items(self) -> list[Item]:
        """Every section's items, in reading order."""
        return [item for section in self.sections for item in section.items]
