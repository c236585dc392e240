"""`shadowcheck laws`: run the laws on a reducer that is named on the command line."""

import json
import pickle
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Annotated, Any

import typer

from shadowcheck.errors import InputError
from shadowcheck.progress import track


def laws(
    reducer: Annotated[
        str,
        typer.Argument(metavar="MODULE:CLASS", help="An estimator class, an instance or a function of X."),
    ],
    family: Annotated[
        str | None,
        typer.Option(
            help="What the reducer promises: pca, lda, cca, mds, isomap, neighbors, distance, kernel, graph, "
            "svd, smacof or any. Inferred for well-known classes."
        ),
    ] = None,
    tolerance: Annotated[
        float | None,
        typer.Option(help="How near an approximate reducer promises to come, as a share of the map's size."),
    ] = None,
    max_rows: Annotated[
        int | None,
        typer.Option(
            help="Bound the large examples, for a slow reducer. By default 5000, "
            "or 1200 in families that hold an n by n matrix."
        ),
    ] = None,
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An argument for the reducer. Repeatable.")
    ] = None,
    law: Annotated[list[str] | None, typer.Option(help="Run only this law. Repeatable.")] = None,
    profile: Annotated[
        str, typer.Option(help="quick is repeatable; long tries ten times as many random examples.")
    ] = "quick",
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")] = False,
) -> None:
    """Test a reducer against the laws of its family. MODULE may be in the current folder."""
    outcomes = _run_apart(
        target=reducer,
        settings=param or [],
        names=law or None,
        profile=profile,
        family=family,
        tolerance=tolerance,
        max_rows=max_rows,
    )
    from shadowcheck.laws.catalogue import NOTHING_JUDGED
    from shadowcheck.report.laws import laws_document, print_outcomes
    from shadowcheck.report.output import to_json

    if as_json:
        sys.stdout.write(to_json(laws_document(outcomes)))
    else:
        print_outcomes(outcomes)
    statuses = {outcome.status for outcome in outcomes}
    if statuses == {"skipped"}:
        raise InputError(NOTHING_JUDGED)
    raise typer.Exit(1 if "failed" in statuses else 0)


def _run_apart(**request: Any) -> list[Any]:
    """The outcomes, from a process of their own. If the reducer ends it, the law under way has failed."""
    command = [sys.executable, "-P", "-m", "shadowcheck.cli.laws_worker", json.dumps(request)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as worker:
        try:
            messages = _received(worker.stdout)
            unreached: list[Any] = next(messages, [])
            outcomes = list(track(islice(messages, len(unreached)), len(unreached), "Checking laws"))
        except KeyboardInterrupt:
            worker.kill()
            raise
    ending = f"signal {-worker.returncode}" if worker.returncode < 0 else f"exit status {worker.returncode}"
    if not unreached:
        raise InputError(f"Loading {request['target']} ended the process, with {ending}.")
    if remaining := unreached[len(outcomes) :]:
        remaining[0] = replace(remaining[0], status="failed", reason=f"The reducer crashed, with {ending}.")
    return outcomes + remaining


def _received(stream: Any) -> Iterator[Any]:
    with suppress(EOFError):
        while True:
            message = pickle.load(stream)
            if isinstance(message, Exception):
                raise message
            yield message
