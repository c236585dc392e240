"""`shadowcheck laws`: run the laws on a reducer that is named on the command line."""

import os
import sys
from ast import literal_eval
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from inspect import isclass, signature
from pkgutil import resolve_name
from typing import Annotated, Any

import typer

from shadowcheck.errors import InputError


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
    param: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="An argument for the reducer. Repeatable.")
    ] = None,
    law: Annotated[list[str] | None, typer.Option(help="Run only this law. Repeatable.")] = None,
    profile: Annotated[
        str, typer.Option(help="quick is repeatable; long tries ten times as many random examples.")
    ] = "quick",
    json: Annotated[bool, typer.Option("--json", help="Print JSON alone on standard output.")] = False,
) -> None:
    """Test a reducer against the laws of its family. MODULE may be in the current folder."""
    arguments = dict(_parse(text) for text in param or [])
    with _output_to_stderr():
        built = _build(_load(reducer), arguments, reducer)
        from shadowcheck.laws import check_laws

        outcomes = check_laws(built, family=family, laws=law or None, profile=profile)
    from shadowcheck.report.laws import laws_document, print_outcomes
    from shadowcheck.report.output import to_json

    failures = [outcome for outcome in outcomes if outcome.status == "failed"]
    # scikit-learn checks a parameter's value only when it fits.
    if failures and (refusal := failures[0].reason.partition("raised InvalidParameterError: ")[2]):
        raise InputError(f"{refusal} Change --param.")
    if json:
        sys.stdout.write(to_json(laws_document(outcomes)))
    else:
        print_outcomes(outcomes)
    raise typer.Exit(1 if failures else 0)


def _parse(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise InputError(f"--param must be NAME=VALUE, such as n_components=2, but is {text!r}.")
    try:
        # As text, "false" would count as true.
        return name, literal_eval(value.title() if value in ("true", "false") else value)
    except (ValueError, SyntaxError, TypeError):
        return name, value


def _load(target: str) -> Any:
    if ":" not in target or ".py:" in target:
        raise InputError(f"The reducer must be MODULE:CLASS, such as my_pca:MyPCA, but is {target!r}.")
    sys.path.insert(0, os.getcwd())
    cached, sys.dont_write_bytecode = sys.dont_write_bytecode, True  # no __pycache__ in the user's folder
    try:
        return resolve_name(target)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"Cannot load {target} ({type(error).__name__}: {error}). "
            "Name a module that imports from the current folder, and something that it defines."
        ) from None
    finally:
        sys.dont_write_bytecode = cached


def _build(loaded: Any, arguments: dict[str, Any], target: str) -> Any:
    try:
        if isclass(loaded):
            return loaded(**arguments)
        if not callable(loaded):
            return loaded.set_params(**arguments) if arguments else loaded
        signature(loaded).bind_partial("X", **arguments)
        return partial(loaded, **arguments) if arguments else loaded
    except Exception as error:
        raise InputError(
            f"Cannot build {target} with {arguments} ({type(error).__name__}: {error}). Change --param."
        ) from None


@contextmanager
def _output_to_stderr() -> Iterator[None]:
    """Whatever the reducer prints, from Python or from compiled code, stays out of our results."""
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(saved, 1)
        os.close(saved)
