"""The `shadowcheck` command. Each subcommand imports what is heavy only when it runs."""

import io
import sys

import typer

from shadowcheck.cli.audit import audit
from shadowcheck.cli.laws import laws
from shadowcheck.cli.verify import verify
from shadowcheck.errors import InputError
from shadowcheck.report.terminal import printable

app = typer.Typer(
    help="Say how much a projection throws away, and where. "
    "Exit status: 0 all holds, 1 a check failed, 2 bad input or usage.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (verify, audit, laws):
    app.command()(command)


def main() -> None:
    """Run the command, turning bad input into one line on standard error and exit status 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # an id need not fit the terminal's encoding
    try:
        app(prog_name="shadowcheck")
    except InputError as error:
        _refuse(str(error))
    except MemoryError:
        _refuse("Not enough memory for this input. Pass fewer rows or columns.")
    except SystemExit as stop:
        if stop.code == 130:  # Typer's silent answer to Ctrl-C
            _refuse("Interrupted. No file was left half-written.")
        raise


def _refuse(message: str) -> None:
    print("error:", printable(" ".join(message.splitlines())), file=sys.stderr)
    sys.exit(2)
