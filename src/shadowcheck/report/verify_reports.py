"""Verified studies as JSON, Markdown, HTML and a terminal summary."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from itertools import groupby
from math import floor, log10
from typing import Any

from rich.console import Console
from rich.padding import Padding
from rich.table import Table as Grid

from shadowcheck.report.page import render, versions
from shadowcheck.report.verify_figures import film_figures, panel_figure
from shadowcheck.studies.claims import VERDICTS, Claim, Value, read_figure
from shadowcheck.studies.study import Options, Section, Study, Table

ADDED = "added by us"
HEADINGS = {"failed": "Failed", "corrected": "Corrections", "fragile": "Conclusions that depend on the seed"}


def document(studies: Sequence[Study], options: Options) -> dict[str, Any]:
    """The JSON form. A claim's `id` is its study's name, a slash, and its name within the study."""
    claims = [
        asdict(claim)
        | {
            "id": f"{study.name}/{claim.id}",
            "study": study.name,
            "section": section.title,
            "beyond": section.beyond,
        }
        | {"published": claim.published, "computed": _strict(claim.computed)}
        for study in studies
        for section in study.sections
        for claim in section.claims
    ]
    articles = [{"name": study.name, **asdict(study.article), "counts": _counts(study)} for study in studies]
    passed = not _with_verdict(studies, "failed")
    return {
        "schema": 1,
        "passed": passed,
        "thorough": options.thorough,
        "versions": versions(),
        "studies": articles,
        "claims": claims,
    }


def markdown(studies: Sequence[Study], *, overview: bool = True, details: bool = True) -> str:
    """The report without its figures. An overview alone links to a file for each study."""
    text = render("verify.md", overview=overview, details=details, **_context(studies))
    return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"


def html(studies: Sequence[Study]) -> str:
    """The whole report as one offline page."""
    return render("verify.html", panel_figure=panel_figure, film_figures=film_figures, **_context(studies))


def print_summary(studies: Sequence[Study], console: Console) -> None:
    """The counts by verdict, and then every claim that did not simply hold."""
    table = coverage(studies)
    headings = (column.replace(" ", "\n", 1) for column in table.columns)
    grid = Grid(*headings, box=None, pad_edge=False, padding=(0, 1, 0, 0))
    for row in table.rows:
        grid.add_row(*map(str, row))
    console.print(grid)
    for verdict in reversed(HEADINGS):
        for study, claim in _with_verdict(studies, verdict):
            style = "bold red" if verdict == "failed" else "bold"
            console.print(f"\n{verdict} {study.name}/{claim.id}", style=style)
            values = f"{claim.printed and f'Article: {claim.printed}. '}Ours: {shown(claim)}."
            for line in filter(None, [claim.statement, claim.correction, values]):
                console.print(Padding.indent(line, 2))


def portable(study: Study) -> Study:
    """The study less whatever depends on the solver or processor, as snapshots hold it."""

    def steady(item: Any) -> Any:
        if isinstance(item, Table):
            return replace(item, rows=[[steady(cell) for cell in row] for row in item.rows])
        if isinstance(item, Claim) and item.verdict in item.may_be:
            verdicts: Any = " or ".join(item.may_be)
            return replace(item, verdict=verdicts, computed="varies", tolerance="", note="")
        return item

    def kept(section: Section) -> list[Any]:
        return [steady(item) for item in section.items if not (isinstance(item, Table) and item.varying)]

    return replace(study, sections=[replace(section, items=kept(section)) for section in study.sections])


def coverage(studies: Sequence[Study]) -> Table:
    """For each article, the number of its claims with each verdict."""
    counts = {study.name: _counts(study) for study in studies}
    counts["all"] = sum(counts.values(), Counter())
    undecided = sorted(name for name in counts["all"] if " or " in name)
    columns = [*list(VERDICTS)[:1], *undecided, *list(VERDICTS)[1:], "not checkable", ADDED]
    return Table(
        "Claims by verdict",
        ["article", *columns],
        [[name, *(row[column] for column in columns)] for name, row in counts.items()],
    )


def shown(value: Claim | Value) -> str:
    """A value as text. A claim's has one digit more than the article printed; no rounding residue shows."""
    printed, value = (value.printed, value.computed) if isinstance(value, Claim) else ("", value)
    if isinstance(_strict(value), str):
        return str(value)
    number = float(f"{value:.10g}") if abs(float(value)) > 1e-10 else 0.0
    percent = printed.endswith("%")
    if number.is_integer() and not percent and "." not in printed:
        return f"{number:.0f}"
    magnitude = floor(log10(abs(number))) if number else 0
    try:
        decimals = min(-floor(log10(read_figure(printed)[1])), 8 - magnitude)
    except ArithmeticError:
        return f"{number:.{max(4, magnitude + 1)}g}"
    if "e" in printed:
        return f"{number:.{max(decimals + magnitude, 0)}e}"
    return f"{number:.{max(decimals - 2, 0)}%}" if percent else f"{number:.{max(decimals, 0)}f}"


def _strict(value: Any) -> Value:
    """JSON has no NaN or infinity, so those become text."""
    return float(value) if not isinstance(value, str) and abs(value) < float("inf") else str(value)


def _counts(study: Study) -> Counter[str]:
    """Our additions are counted apart from the article's claims, unless they fail."""
    counts = Counter(
        ADDED if section.beyond and claim.verdict != "failed" else claim.verdict
        for section in study.sections
        for claim in section.claims
    )
    return counts + Counter({"not checkable": len(study.article.unchecked)})


def _with_verdict(studies: Sequence[Study], verdict: str) -> list[tuple[Study, Claim]]:
    return [(study, claim) for study in studies for claim in study.claims if claim.verdict == verdict]


def _blocks(section: Section) -> Iterator[tuple[str, Any]]:
    """A section's items by the name of their type, with each run of claims as one list."""
    for kind, run in groupby(section.items, lambda item: type(item).__name__):
        items = list(run)
        yield from ((kind, block) for block in ([items] if kind == "Claim" else items))


def _explained(table: Table) -> list[Claim]:
    """The cells whose verdict needs more words than a cell can hold."""
    return [
        claim for claim in table.claims if claim.note or (claim.verdict != "reproduced" and claim.tolerance)
    ]


def _context(studies: Sequence[Study]) -> dict[str, Any]:
    notable = {verdict: _with_verdict(studies, verdict) for verdict in HEADINGS}
    helpers = {"shown": shown, "blocks": _blocks, "explained": _explained, "headings": HEADINGS}
    return {
        "studies": studies,
        "coverage": coverage(studies),
        "notable": notable,
        "verdicts": VERDICTS,
        **helpers,
    }
