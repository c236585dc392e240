"""Python source that names a reducer and replays a failure."""

import sys
from functools import partial
from inspect import isroutine
from typing import Any

import numpy as np

from shadowcheck.laws.estimators import constructor_parameters, stored_arguments
from shadowcheck.laws.recipes import Recipe


def describe(reducer: Any) -> str:
    """A one-line name with no memory address in it, such as `PCA(n_components=2)`."""
    return _expression(reducer, set())


def reproduction(
    reducer: Any, law: str, options: dict[str, Any], inputs: dict[str, Any], recipe: Recipe | None
) -> str:
    """A script that raises an AssertionError for as long as the law fails on these inputs."""
    imports = {"from shadowcheck.laws import LAWS" + (", Recipe" if recipe else "")}
    lines = [f"reducer = {_expression(reducer, imports)}"]
    if recipe:
        lines.append(f"inputs = {_expression(recipe, set())}.inputs()")
        lines += [f"{name} = inputs[{name!r}]" for name in inputs]
    else:
        lines += [f"{name} = {_expression(value, imports)}" for name, value in inputs.items()]
    arguments = [f"{name}={value!r}" for name, value in options.items() if value is not None]
    arguments += [f"{name}={name}" for name in inputs]
    return "\n".join([*sorted(imports), "", *lines, f"LAWS[{law!r}].replay(reducer, {', '.join(arguments)})"])


def _expression(value: Any, imports: set[str]) -> str:
    """Source for `value`, adding what it needs to `imports`."""
    if isinstance(value, np.generic):
        return repr(value.item())
    if isinstance(value, np.ndarray):
        imports.add("import numpy as np")
        return f"np.array({value.tolist()})"
    if isinstance(value, list | tuple):
        items = ", ".join(_expression(item, imports) for item in value)
        if isinstance(value, list):
            return f"[{items}]"
        return f"({items},)" if len(value) == 1 else f"({items})"
    if isinstance(value, str | int | float | dict | None):
        return repr(value)
    if isroutine(value) or isinstance(value, type):
        return _imported(value, imports)
    positional, keywords = _arguments(value)
    texts = [_expression(item, imports) for item in positional]
    texts += [f"{name}={_expression(item, imports)}" for name, item in keywords.items()]
    return f"{_imported(type(value), imports)}({', '.join(texts)})"


def _arguments(value: Any) -> tuple[list[Any], dict[str, Any]]:
    """What an object was built from, assuming that it stores its arguments under their own names."""
    if isinstance(value, partial):
        return [value.func, *value.args], value.keywords
    known, stored = constructor_parameters(type(value)), stored_arguments(value)
    return [], {name: item for name, item in stored.items() if repr(item) != repr(known[name].default)}


def _imported(definition: Any, imports: set[str]) -> str:
    """The name of a class or function. It is imported from its public module, if that has it."""
    name = definition.__name__.replace("<lambda>", "lambda_")
    home = str(definition.__module__)
    for module in (home.split("._")[0], home):
        if module != "__main__" and getattr(sys.modules.get(module), name, None) is definition:
            imports.add(f"from {module} import {name}")
            return name
    imports.add(f"# First define {name}.")
    return name
