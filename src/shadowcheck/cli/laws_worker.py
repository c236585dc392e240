"""The process in which `shadowcheck laws` runs a reducer, so that the command outlives a crash.

It writes pickles to standard output: first the outcomes that the laws have if they are never reached,
and then each law's real outcome in turn. Bad input, or a fault of ours, is written as an exception.
"""

import faulthandler
import json
import os
import pickle
import sys
import traceback
from ast import literal_eval
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from inspect import isclass, signature
from pkgutil import resolve_name
from typing import Any

from shadowcheck.errors import InputError


def main() -> None:
    # Whatever the reducer prints, from Python or from compiled code, stays out of the results.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    faulthandler.enable()
    with suppress(KeyboardInterrupt, BrokenPipeError), results:  # either way the command has stopped
        try:
            for message in messages(**json.loads(sys.argv[1])):
                pickle.dump(message, results)
                results.flush()
        except InputError as error:
            pickle.dump(error, results)
        except Exception:  # the reducer's own errors never get here, so it must not be blamed
            pickle.dump(RuntimeError(traceback.format_exc()), results)


def messages(
    target: str, settings: list[str], names: list[str] | None, profile: str, **options: Any
) -> Iterator[Any]:
    """What the command reads: the outcomes of laws that are never reached, and then each real one."""
    arguments = dict(map(_parse, settings))
    reducer = _build(_load(target), arguments, target)
    from shadowcheck.laws.catalogue import select_laws
    from shadowcheck.laws.law import Effort
    from shadowcheck.laws.subject import Subject

    subject, laws, effort = Subject(reducer, **options), select_laws(names), Effort(profile)
    yield [law.outcome(subject, "skipped", "Not tried, after the crash.") for law in laws]
    for law in laws:
        yield law.run(subject, effort)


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


if __name__ == "__main__":
    main()
