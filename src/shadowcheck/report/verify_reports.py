"""Verified studies as JSON, Markdown, HTML and a terminal summary."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import groupby
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table as TerminalTable

from shadowcheck.claims import VERDICTS, Claim, Figure, Film, Options, Section, Study, Table
from shadowcheck.claims.claim import value_text
from shadowcheck.claims.snapshots import plain, plain_band
from shadowcheck.report.page import render, versions
from shadowcheck.report.terminal import printable
from shadowcheck.studies import LESSON, TITLE

ADDED = "added by us"
HEADINGS = {"corrected": "Corrections", "fragile": "Conclusions that depend on the seed"}
TEXT_FIELDS = ("statement", "verdict", "printed", "unit", "tolerance", "note", "correction", "where")


def document(studies: Sequence[Study], options: Options) -> dict[str, Any]:
    """The JSON form. A claim's `id` is its study's name, a slash, and its name within the study."""
    claims = [
        claim_entry(claim)
        | {
            "id": f"{study.name}/{claim.id}",
            "study": study.name,
            "section": section.title,
            "beyond": section.beyond,
        }
        for study in studies
        for section in study.sections
        for claim in section.claims
    ]
    articles = [{"name": study.name, **asdict(study.article), "counts": _counts(study)} for study in studies]
    return {
        "schema": 1,
        "passed": not _with_verdict(studies, "failed"),
        "thorough": options.thorough,
        "versions": versions(),
        "studies": articles,
        "claims": claims,
    }


def claim_entry(claim: Claim) -> dict[str, Any]:
    """One claim as plain data."""
    return {
        "id": claim.id,
        **{name: getattr(claim, name) for name in TEXT_FIELDS},
        "published": claim.published,
        "computed": plain(claim.computed),
        "band": plain_band(claim),
        "may_be": claim.may_be,
    }


def markdown(
    studies: Sequence[Study],
    *,
    overview: bool = True,
    details: bool = True,
    page: str = "",
    pictures: str = "",
) -> str:
    """The report as text. An overview alone links to a file for each study.

    It takes a browser to draw a figure. So each is a link into the HTML `page`, or, if it stands in front,
    an image in the folder `pictures`, under its `figure_name`.
    """
    parts = {"overview": overview, "details": details, "page": page, "pictures": pictures}
    text = render("verify.md", **parts, **_context(studies))
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def html(studies: Sequence[Study]) -> str:
    """The whole report as one offline page."""
    return render("verify.html", film_plots=_film_plots, height=_height, **_context(studies))


def print_summary(studies: Sequence[Study], console: Console) -> None:
    """The counts by verdict, and then every claim that did not simply hold, with the failures last."""
    table = coverage(studies)
    headings = (column.replace(" ", "\n", 1) for column in table.columns)
    grid = TerminalTable(*headings, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for row in table.rows:
        grid.add_row(*(printable(str(cell)) for cell in row))
    console.print(grid)
    for verdict in ("fragile", "corrected", "failed"):
        for study, _, claim in _with_verdict(studies, verdict):
            style = "bold red" if claim.failed else "bold"
            console.print(printable(f"\n{verdict} {study.name}/{claim.id}"), style=style)
            if claim.where:  # unbroken, so that a terminal can link it
                console.print(printable(f"  {claim.where}"), soft_wrap=True)
            for line in filter(None, [claim.statement, claim.correction, _values(claim)]):
                console.print(Padding.indent(printable(line), 2))


def coverage(studies: Sequence[Study]) -> Table:
    """For each article, the number of its claims with each verdict."""
    rows = [(study.name, _counts(study)) for study in studies]
    total = sum((counts for _, counts in rows), Counter[str]())
    columns = [*VERDICTS, *(column for column in ("not checkable", ADDED) if total[column])]
    if len(rows) > 1:
        rows.append(("all", total))
    cells: list[list[float | str]] = [
        [name, *(counts[column] for column in columns)] for name, counts in rows
    ]
    return Table("Claims by verdict", ["article", *columns], cells)


def figures(study: Study, *places: str) -> list[Figure | Film]:
    """A study's figures for these places, in reading order."""
    return [item for item in study.items if isinstance(item, Figure | Film) and item.place in places]


def figure_name(study: Study, figure: Figure | Film) -> str:
    """Its id in the page, which can also name a file."""
    number = next(n for n, other in enumerate(figures(study, figure.place), 1) if other is figure)
    return f"{study.name}-{figure.place}-{number}"


def _values(claim: Claim) -> str:
    """Both values in a sentence, and for a failure what was required."""
    label = "Computed" if claim.printed or claim.tolerance else "Found"
    sentences = [claim.printed and f"Printed: {claim.printed}.", f"{label}: {claim.shown.rstrip('.')}."]
    if claim.failed:
        sentences += [claim.tolerance and f"Required: {claim.tolerance}.", claim.note]
    return " ".join(filter(None, sentences))


def _outcome(studies: Sequence[Study]) -> str:
    counts = sum(map(_counts, studies), Counter[str]())
    held = counts["reproduced"] + counts["consistent"]
    total = sum(counts[verdict] for verdict in VERDICTS)
    words = {"corrected": "needed correcting", "fragile": "rested on the seed", "failed": "failed"}
    rest = ", ".join(f"{counts[verdict]} {text}" for verdict, text in words.items() if counts[verdict])
    return f"{held} of {total} claims hold as printed" + (f"; {rest}." if rest else ".")


def _counts(study: Study) -> Counter[str]:
    """Additions are counted apart from the article's claims, unless they fail."""
    counts = Counter(
        ADDED if section.beyond and not claim.failed else claim.verdict
        for section in study.sections
        for claim in section.claims
    )
    return counts + Counter({"not checkable": len(study.article.unchecked)})


def _with_verdict(studies: Sequence[Study], verdict: str) -> list[tuple[Study, int, Claim]]:
    """Each such claim, with its study and the number of its section."""
    return [
        (study, number, claim)
        for study in studies
        for number, section in enumerate(study.sections, 1)
        for claim in section.claims
        if claim.verdict == verdict
    ]


def _blocks(section: Section) -> Iterator[tuple[str, Any]]:
    """A section's items by the name of their type, with each run of claims as one list."""
    for kind, run in groupby(section.items, lambda item: type(item).__name__):
        if kind == "Claim":
            yield kind, list(run)
        else:
            yield from ((kind, item) for item in run)


def _explained(table: Table) -> list[Claim]:
    """The cells whose verdict needs more words than a cell can hold."""
    return [claim for claim in table.claims if claim.note or claim.verdict != "reproduced"]


def _as_dict(plot: Any) -> dict[str, Any]:
    return plot.to_plotly_json() if hasattr(plot, "to_plotly_json") else plot


def _height(plot: Any, columns: int) -> int:
    return _as_dict(plot).get("layout", {}).get("height") or (300 if columns > 2 else 400)


def _film_plots(film: Film) -> list[dict[str, Any]]:
    """Each plot's first frame, with the titles and traces of all its frames under `reels`."""

    def shot(plot: Any) -> list[Any]:
        plot = _as_dict(plot)
        return [plot.get("layout", {}).get("title"), plot["data"]]

    first_frame = next(iter(film.reels.values()))[0]
    plots = []
    for place, first in enumerate(first_frame):
        reels = [[shot(frame[place]) for frame in frames] for frames in film.reels.values()]
        plots.append(_as_dict(first) | {"reels": reels})
    return plots


def _context(studies: Sequence[Study]) -> dict[str, Any]:
    if len(studies) == 1:
        title, lesson = studies[0].article.title, ""
    elif all(study.file is None for study in studies):
        title, lesson = TITLE, LESSON
    else:
        title, lesson = "The articles, recomputed", ""
    return {
        "studies": studies,
        "title": title,
        "lesson": lesson,
        "outcome": _outcome(studies),
        "coverage": coverage(studies),
        "notable": {verdict: _with_verdict(studies, verdict) for verdict in ("failed", *HEADINGS)},
        "verdicts": VERDICTS,
        "headings": HEADINGS,
        "figures": figures,
        "figure_name": figure_name,
        "value_text": value_text,
        "values": _values,
        "blocks": _blocks,
        "explained": _explained,
    }
