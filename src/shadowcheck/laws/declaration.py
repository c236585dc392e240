"""What a reducer says of itself, by its parameters, signature and tags. Nothing here runs it."""

from collections.abc import Mapping
from functools import cached_property
from inspect import Parameter, isclass
from numbers import Real
from typing import Any

from shadowcheck.errors import InputError
from shadowcheck.laws import building
from shadowcheck.laws.building import SEEDS
from shadowcheck.laws.families import choose_family
from shadowcheck.laws.source import describe

TARGETS = ("y", "Y", "labels")
METRICS = ("metric", "dissimilarity")


class Declaration:
    """An estimator or a plain function, with its family and the parameters that the laws read."""

    def __init__(self, reducer: Any, family: str | None) -> None:
        self.reducer = reducer
        self.family = choose_family(reducer, family)
        self.estimators = building.estimators_in(reducer)
        self._check_reducer()
        self.name = describe(reducer)
        entry = getattr(reducer, "fit", None) or getattr(reducer, "fit_transform", reducer)
        self.requires_y = requires_target(building.parameters(entry))
        self.seeded = any(self.values(name) for name in SEEDS)

    def values(self, name: str) -> list[Any]:
        """What a function's default, or the reducer and each estimator nested in it, gives a parameter."""
        if self.estimators:
            return [getattr(part, name) for part in self.estimators if hasattr(part, name)]
        found = self._function_parameters.get(name)
        if found is None:
            return []
        return [None if found.default is Parameter.empty else found.default]

    def parameter(self, name: str) -> Any:
        """An estimator's attribute or a function's default, else None. In a pipeline, the last step's."""
        if not self.estimators:
            return next(iter(self.values(name)), None)
        last = self.reducer
        while hasattr(last, "named_steps"):
            last = last[-1]
        return getattr(last, name, None)

    def largest(self, name: str) -> float:
        """The largest number among the `values`, else 0."""
        return max((float(value) for value in self.values(name) if isinstance(value, Real)), default=0)

    def tagged(self, path: str) -> bool:
        """Whether the reducer, or an estimator nested in it, sets one of scikit-learn's tags."""
        return any(building.tag(part, path) for part in self.estimators)

    @cached_property
    def precomputed(self) -> bool:
        """Whether the reducer takes a matrix of distances in place of the points."""
        named = any(str(self.parameter(name)) == "precomputed" for name in METRICS)
        return named or bool(building.tag(self.reducer, "input_tags.pairwise"))

    @cached_property
    def _function_parameters(self) -> dict[str, Parameter]:
        return building.parameters(self.reducer)

    def _check_reducer(self) -> None:
        if isclass(self.reducer) or not (self.estimators or callable(self.reducer)):
            raise InputError(
                "reducer must be an instance with fit_transform (or fit and transform), or a function of X, "
                f"but is {self.reducer!r:.80}. Pass, for example, PCA(n_components=2)."
            )
        supplied = 2 if self.family in ("lda", "cca") else 1
        further = [] if self.estimators else list(self._function_parameters.items())[supplied:]
        for name, found in further:
            if found.default is Parameter.empty and name not in SEEDS + TARGETS:
                raise InputError(
                    f"The reducer is called with X alone, but also needs {name}. "
                    "Bind it with functools.partial, or with --param on the command line."
                )
        for name in ("kernel", "affinity"):
            if str(self.parameter(name)).startswith("precomputed"):
                raise InputError(
                    f"The laws pass points or distances, but the reducer has {name}='precomputed'. "
                    "Wrap it in a function that computes that matrix from X."
                )


def requires_target(known: Mapping[str, Parameter]) -> bool:
    """Whether the second of these parameters is a y that has no default."""
    second = list(known.values())[1:2]
    return any(found.name in TARGETS and found.default is Parameter.empty for found in second)
