"""`shadowcheck verify`: recompute the articles and write the report."""

from pathlib import Path
from typing import Annotated

import typer

from shadowcheck.errors import check_name
from shadowcheck.studies import STUDIES


def verify(
    names: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="STUDY", help=f"Any of {', '.join(STUDIES)}. Default: all.", show_default=False
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write report.html, report.md and report.json.")
    ] = Path("shadowcheck-report"),
    as_json: Annotated[bool, typer.Option("--json", help="Print the JSON instead of the summary.")] = False,
    thorough: Annotated[
        bool, typer.Option("--thorough", help="Run many seeds instead of a few. Slower.")
    ] = False,
    faces: Annotated[
        Path | None,
        typer.Option(
            metavar="DIR",
            help="Aligned images, one subfolder a person, for linear-reduction. Default: digits.",
        ),
    ] = None,
) -> None:
    """Recompute every claim of the five articles. Exit 1 if one fails."""
    chosen = list(dict.fromkeys(names or STUDIES))
    for name in chosen:
        check_name("study", name, STUDIES)

    from rich.console import Console

    from shadowcheck.report import verify_reports
    from shadowcheck.report.output import check_outputs, to_json, write_files
    from shadowcheck.studies.running import run_studies
    from shadowcheck.studies.study import Options

    paths = [out / f"report.{kind}" for kind in ("html", "md", "json")]
    check_outputs(paths)
    options = Options(thorough=thorough, faces=faces)
    log = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    studies = run_studies(
        chosen, options, on_section=lambda name, section: log.print(f"{name}: {section.title}", style="dim")
    )
    document = verify_reports.document(studies, options)
    texts = [verify_reports.html(studies), verify_reports.markdown(studies), to_json(document)]
    write_files(dict(zip(paths, texts, strict=True)))
    if as_json:
        print(texts[-1], end="")
    else:
        verify_reports.print_summary(studies, Console(markup=False, highlight=False, emoji=False))
    log.print(f"\nWrote {paths[0]}, with the same in Markdown and JSON beside it.")
    raise typer.Exit(0 if document["passed"] else 1)
