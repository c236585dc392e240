"""`shadowcheck verify`: recompute articles, ours or an author's own, and write the report."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from shadowcheck.errors import InputError
from shadowcheck.report.terminal import printable
from shadowcheck.studies import STUDIES


def verify(
    targets: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[STUDY | FILE.py]...",
            help=f"Your own study's file, or any of {', '.join(STUDIES)}. Default: those five.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        Path, typer.Option(metavar="DIR", help="Where to write report.html, report.md and report.json.")
    ] = Path("shadowcheck-report"),
    as_json: Annotated[bool, typer.Option("--json", help="Print the JSON instead of the summary.")] = False,
    snapshots: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Fail if a result differs from the snapshots there.")
    ] = None,
    update: Annotated[
        bool, typer.Option("--update", help="Rewrite the snapshots instead, unless a claim fails.")
    ] = False,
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
    """Recompute every claim of an article. Exit 1 if one fails."""
    if update and snapshots is None:
        raise InputError("--update rewrites snapshots. Say where they are with --snapshots DIR.")

    from rich.console import Console

    from shadowcheck.claims import Options
    from shadowcheck.report import verify_reports, verify_snapshots
    from shadowcheck.report.output import check_outputs, to_json, write_files
    from shadowcheck.studies.running import run_studies
    from shadowcheck.studies.study import find_study

    chosen = {target: find_study(target) for target in targets or STUDIES}
    paths = [out / f"report.{kind}" for kind in ("html", "md", "json")]
    stored = []
    if snapshots is not None:
        for name, file in chosen.values():
            verify_snapshots.stored_snapshot(snapshots, name, file)  # refuses a bad one before any work
            stored.append(verify_snapshots.snapshot_path(snapshots, name))
    if update:
        check_outputs([*paths, *stored])
    else:
        check_outputs(paths, inputs=stored)

    options = Options(thorough=thorough, faces=faces)
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

    def log(text: str, style: str = "") -> None:
        console.print(printable(text), style=style)

    with redirect_stdout(sys.stderr):  # what a study prints must not get into the JSON
        studies = run_studies(
            chosen, options, on_section=lambda name, part: log(f"{name}: {part.title}", "dim")
        )
    last_words = [f"Wrote {paths[0]}, and beside it the Markdown and JSON."]
    if snapshots is not None and update:
        changed = verify_snapshots.update_snapshots(studies, snapshots)
        if changed is None:
            last_words.append("No snapshot was updated, since a claim failed.")
        elif changed:
            last_words.append(f"Updated {', '.join(map(str, changed))}.")
        else:
            last_words.append("The snapshots were up to date.")
    elif snapshots is not None:
        studies = verify_snapshots.with_differences(studies, snapshots)
        if any(claim.id.startswith(verify_snapshots.PREFIX) for study in studies for claim in study.claims):
            last_words.append(verify_snapshots.ADVICE)

    document = verify_reports.document(studies, options)
    texts = [
        verify_reports.html(studies),
        verify_reports.markdown(studies, page=paths[0].name),
        to_json(document),
    ]
    write_files(dict(zip(paths, texts, strict=True)))
    if as_json:
        print(texts[-1], end="")
    else:
        verify_reports.print_summary(studies, Console(markup=False, highlight=False, emoji=False))
    log("\n".join(["", *last_words]))
    raise typer.Exit(0 if document["passed"] else 1)
