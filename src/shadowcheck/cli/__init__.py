"""The `shadowcheck` command. Each subcommand imports what is heavy only when it runs."""

import io
import os
import sys
import traceback
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, NoReturn, TextIO

from shadowcheck.errors import InputError

if TYPE_CHECKING:
    from typer import Typer

CRASHED = 3
INTERRUPTED = 130  # Typer's silent answer to Ctrl-C
CLOSED_PIPE = 141  # what a shell reports for a program that SIGPIPE ended


def main() -> None:
    """Run the command. Exit status 1 is kept for a check that failed, and bad input gets one line."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # an id need not fit the terminal's encoding
    try:
        _run()
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("Not enough memory for this input. Pass fewer rows or columns.")
    except BrokenPipeError:
        _discard(sys.stdout)
        sys.exit(CLOSED_PIPE)
    except OSError as error:
        _discard(sys.stdout)
        _refuse(f"Cannot use {error.filename or 'the output'}: {error.strerror or error}.")
    except (KeyboardInterrupt, Exception) as error:
        if _follows_ctrl_c(error):
            _refuse("Interrupted. No file was left half-written.")
        traceback.print_exc()
        sys.exit(CRASHED)


def _run() -> None:
    import typer

    try:
        _app()(prog_name="shadowcheck")
    except SystemExit as stop:
        # Typer and Rich answer a closed pipe, and any EOFError, with status 1.
        if isinstance(stop.__context__, BrokenPipeError | typer.Abort):
            raise stop.__context__ from None
        if stop.code == INTERRUPTED:
            raise KeyboardInterrupt from None
        if sys.stdout:
            sys.stdout.flush()
        raise


def _app() -> "Typer":
    """Built inside `main`, so that Ctrl-C during these imports gets one line too."""
    import typer

    from shadowcheck.cli.audit import audit
    from shadowcheck.cli.laws import laws
    from shadowcheck.cli.verify import verify

    app = typer.Typer(
        help="Say how much a projection throws away, and where. "
        "Exit status: 0 all holds, 1 a check failed, 2 bad input or usage, 3 a crash.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    for command in (verify, audit, laws):
        app.command()(command)
    option = typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")

    @app.callback()
    def shared_options(version: Annotated[bool, option] = False) -> None:
        pass

    return app


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("shadowcheck", version("shadowcheck"))
        sys.exit(0)


def _follows_ctrl_c(error: BaseException | None) -> bool:
    """A library that is interrupted while it loads may raise an error of its own."""
    return error is not None and (isinstance(error, KeyboardInterrupt) or _follows_ctrl_c(error.__context__))


def _discard(stream: TextIO) -> None:
    """Python flushes again at exit, and would report the same failure with a status of its own."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _refuse(message: str) -> NoReturn:
    from shadowcheck.report.terminal import printable

    try:
        print("error:", printable(" ".join(message.splitlines())), file=sys.stderr)
    except OSError:
        _discard(sys.stderr)
    sys.exit(2)
