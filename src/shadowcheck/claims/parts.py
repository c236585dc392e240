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
    """What the user asked of a run. A study's `sections` is given one.

    Parameters
    ----------
    thorough
        Whether to run many seeds instead of a few.
    faces
        A folder of pictures for the linear-reduction study, with one subfolder a person.

    Examples
    --------
    >>> seeds = range(100 if Options().thorough else 5)
    """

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

    Examples
    --------
    >>> ARTICLE = Article(title="My paper", unchecked={"The map is pretty.": "A matter of taste."})
    """

    title: str
    original: str = ""
    summary: str = ""
    lesson: str = ""
    unchecked: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Table:
    """Rows of text, numbers and claims. It is false if one of its claims has failed.

    Parameters
    ----------
    caption, columns
        Its title, and the names of its columns.
    rows
        A cell for each column in each.
    varying
        Whether its plain cells move between machines, so that a snapshot must not compare them.

    Examples
    --------
    >>> sizes = Table("The data", ["Set", "Rows"], [["iris", 150], ["wine", 178]])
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
        """The table with these claims in place of the cells that have their ids.

        Parameters
        ----------
        *claims
            Each must have the id of one of the table's own.

        Examples
        --------
        >>> from shadowcheck.claims import matches
        >>> table = Table("Roots", ["Root"], [[matches("two", "Root of 2", "1.42", 2**0.5)]])
        >>> table.revised(matches("two", "Root of 2", "1.42", 2**0.5, tolerance=0.01))
        Roots: 0 of 1 claims failed
        """
        by_id = {claim.id: claim for claim in claims}
        if unknown := by_id.keys() - {claim.id for claim in self.claims}:
            raise InputError(f"The table {self.caption!r} has no claim {min(unknown)!r}.")

        def newest(cell: Claim | Value) -> Claim | Value:
            return by_id.get(cell.id, cell) if isinstance(cell, Claim) else cell

        return replace(self, rows=[list(map(newest, row)) for row in self.rows])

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

    Examples
    --------
    >>> figure = Figure("The score falls.", [{"data": [{"y": [0.9, 0.8, 0.5]}]}], columns=1)
    """

    caption: str
    plots: Sequence[Any]
    columns: int = 3
    _: KW_ONLY
    place: Place = "section"


@dataclass(frozen=True)
class Film:
    """Plots side by side that a slider steps through, with a button to play them.

    Parameters
    ----------
    caption, place
        As in `Figure`.
    steps
        The slider's labels.
    reels
        By name, the frames: one for each step. A frame is a list of plots as in `Figure`, and the first
        frame's layout serves for all.
    choice
        The title of the menu that picks among several reels.

    Examples
    --------
    >>> frames = [[{"data": [{"y": [0, slope]}]}] for slope in (1, 2)]
    >>> film = Film("The line grows steeper.", ["slope 1", "slope 2"], {"": frames})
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

    Examples
    --------
    >>> from shadowcheck.claims import matches
    >>> Section("Roots", "By the power of a half.", [matches("root", "Root of 2", "1.41", 2**0.5)]).claims
    [reproduced: Root of 2: printed 1.41, computed 1.414, required ±0.005.]
    """

    title: str
    text: str
    items: Sequence[Item]
    _: KW_ONLY
    beyond: bool = False

    def __post_init__(self) -> None:
        rule = f"The items of section {self.title!r} must be a list of claims, tables and figures"
        if not isinstance(self.items, Sequence):
            raise InputError(f"{rule}, but are a {type(self.items).__name__}.")
        for item in self.items:
            if not isinstance(item, Item):
                raise InputError(f"{rule}, but one is a {type(item).__name__}.")

    @property
    def claims(self) -> list[Claim]:
        """Its claims, those in tables included."""
        groups = (item.claims if isinstance(item, Table) else [item] for item in self.items)
        return [entry for group in groups for entry in group if isinstance(entry, Claim)]


@dataclass(frozen=True)
class Study:
    """The outcome of checking one article.

    Parameters
    ----------
    name, article, sections
        The study's name, its `ARTICLE`, and what its `sections` gave.
    file
        That of an author's own study.

    Examples
    --------
    >>> Study("paper", Article(title="My paper"), [Section("Nothing yet", "", [])]).claims
    []
    """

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
