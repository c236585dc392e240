"""Reading an estimator's parameters and tags, and cloning it with a seed."""

import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from copy import deepcopy
from functools import cache
from inspect import Parameter, isclass, signature
from operator import attrgetter
from typing import Any

import numpy as np

SEEDS = ("random_state", "seed", "rng")
TARGETS = ("y", "Y", "labels")


def parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    """The parameters that can be passed by name or position, without *args and **kwargs."""
    try:
        found = signature(function).parameters
    except ValueError:  # compiled functions may have no signature
        return {}
    return {name: each for name, each in found.items() if not each.kind.name.startswith("VAR")}


constructor_parameters: Callable[[Any], dict[str, Parameter]] = cache(parameters)


def requires_y(function: Callable[..., Any]) -> bool:
    """Whether the second parameter is a y that has no default."""
    second = list(parameters(function).values())[1:2]
    return any(found.name in TARGETS and found.default is Parameter.empty for found in second)


def stored_arguments(instance: Any) -> dict[str, Any]:
    """The constructor's arguments that an object keeps under their own names."""
    names = constructor_parameters(type(instance))
    return {name: value for name, value in getattr(instance, "__dict__", {}).items() if name in names}


def can_be_rebuilt(instance: Any) -> bool:
    return stored_arguments(instance).keys() == constructor_parameters(type(instance)).keys()


def estimators_in(value: Any) -> list[Any]:
    """An estimator and all those nested in its arguments, as in a Pipeline or a FeatureUnion."""
    if isinstance(value, list | tuple):
        return [estimator for item in value for estimator in estimators_in(item)]
    if isclass(value) or not (hasattr(value, "fit") or hasattr(value, "fit_transform")):
        return []
    return [value, *estimators_in(list(stored_arguments(value).values()))]


def tag(estimator: Any, path: str) -> Any:
    """One of scikit-learn's tags, such as "input_tags.sparse", or None for an object without tags."""
    with suppress(AttributeError):
        return attrgetter(path)(estimator.__sklearn_tags__())
    return None


def missing_seeds(estimator: Any) -> dict[str, Any]:
    """A value for each seed that is None."""
    unset = [name for name in SEEDS if getattr(estimator, name, 0) is None]
    return {name: np.random.default_rng(0) if name == "rng" else 0 for name in unset}


def seed_global_generators() -> None:
    """NumPy's, and PyTorch's if the reducer has loaded it."""
    np.random.seed(0)  # noqa: NPY002
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


@contextmanager
def restoring_global_generators() -> Iterator[None]:
    torch = sys.modules.get("torch")
    state = np.random.get_state()  # noqa: NPY002
    try:
        with torch.random.fork_rng(devices=[]) if torch else nullcontext():
            yield
    finally:
        np.random.set_state(state)  # noqa: NPY002


def seeded_clone(estimator: Any, changes: Mapping[str, Any]) -> Any:
    """An unfitted copy, in which every nested estimator has a seed and takes the `changes` that it knows."""
    copy = _clone(estimator)
    for part in estimators_in(copy):
        updates = missing_seeds(part) | {
            name: value for name, value in changes.items() if hasattr(part, name)
        }
        for name, value in updates.items():
            setattr(part, name, value)
        # Some reducers read their seed only in the constructor, so that runs again.
        arguments = stored_arguments(part)
        if can_be_rebuilt(part) and arguments.keys() & {*SEEDS, *updates}:
            part.__init__(**arguments)
    return copy


def _clone(estimator: Any) -> Any:
    if hasattr(estimator, "get_params"):
        from sklearn.base import clone

        # These are how clone refuses a constructor that renames or alters its arguments.
        with suppress(AttributeError, RuntimeError, TypeError):
            return clone(estimator)
    return deepcopy(estimator)
