"""One way to call an estimator or a plain function. The user's object and arrays are never touched."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, isclass, signature
from itertools import product
from math import ceil
from numbers import Real
from typing import Any

import numpy as np

from shadowcheck.errors import InputError
from shadowcheck.laws.families import choose_family
from shadowcheck.laws.outcomes import Violation
from shadowcheck.laws.source import describe
from shadowcheck.validation import EPSILON, Array, as_matrix, as_points

SEEDS = ("random_state", "seed", "rng")
TARGETS = ("y", "Y", "labels")
MAX_ROWS = 2000
AMPLE_ROWS = 100  # enough for the default neighbour count or perplexity of any well-known reducer
SPARE_COLUMNS = 4


@dataclass(frozen=True)
class Fit:
    """A fitted copy, its float64 embedding, the second view's scores if any, and the output's epsilon."""

    model: Any
    embedding: Array
    partner: Array | None
    epsilon: float


@dataclass(frozen=True)
class Domain:
    """The data that a reducer is tried on."""

    components: int
    min_rows: int
    non_negative: bool


class Subject:
    """A reducer under test, with its family and the parameters that the laws read."""

    def __init__(self, reducer: Any, family: str | None = None) -> None:
        self.reducer = reducer
        self.is_estimator = hasattr(reducer, "fit") or hasattr(reducer, "fit_transform")
        self.family = choose_family(reducer, family)
        self._check_reducer()
        self.name = describe(reducer)
        entry = getattr(reducer, "fit", None) or getattr(reducer, "fit_transform", reducer)
        self.takes_y = self.family in ("lda", "cca") or _requires_target(entry)
        # The other families are unsupervised by definition, so there a required y is given None.
        self.supervised = self.takes_y and self.family in ("lda", "cca", "any", "distance")

    def parameter(self, name: str) -> Any:
        """An estimator's attribute or a function's default, else None. In a pipeline, the last step's."""
        return self._values(name)[-1]

    def largest(self, name: str) -> float:
        """The largest number that any step of the reducer gives this parameter, else 0."""
        return max((float(value) for value in self._values(name) if isinstance(value, Real)), default=0)

    def slack(self, epsilon: float) -> float:
        """The relative error that is no fault: half the digits, or what a stopping rule leaves."""
        stopping = self.largest("tol") if self.largest("max_iter") else 0
        return min(0.1, 10 * max(epsilon, stopping) ** 0.5)

    def fit(self, X: Any, y: Array | None = None, *, seed: int | None = None, copy: bool = True) -> Fit:
        """Fit a fresh copy. An unset seed becomes 0, and `seed` overrides even one that is set."""
        data = (X, y) if self.takes_y else (X,)
        with _blaming_reducer():
            run = self._fit_estimator if self.is_estimator else self._call_function
            model, output = run(deepcopy(data) if copy else data, seed)
        first, *others = _views(output)
        embedding, epsilon = _read(first, X.shape[0])
        partner = _read(others[0], X.shape[0])[0] if others and self.family == "cca" else None
        return Fit(model, embedding, partner, epsilon)

    def transform(self, model: Any, X: Array, y: Array | None = None, *, copy: bool = True) -> Array:
        """Where a fitted model puts these rows."""
        with _blaming_reducer():
            output = _transform(model, deepcopy((X, y)) if copy else (X, y))
        return _read(_views(output)[0], len(X))[0]

    @cached_property
    def domain(self) -> Domain:
        """The smallest data that suits the parameters and that the reducer does not refuse outright.

        A function hides its needs, so a ValueError on a first try is taken as asking for more rows or
        for non-negative entries. If neither helps, the laws meet that error and report it.
        """
        components = self._count_components()
        rows = self._count_rows(components)
        signs = [False, True] if self.family == "any" else [False]
        domains = [Domain(components, *pair) for pair in product([rows, max(rows, AMPLE_ROWS)], signs)]
        for domain in domains:
            try:
                self.fit(*self.trial_data(domain))
            except Violation as violation:
                if isinstance(violation.__cause__, ValueError):
                    continue
            return domain
        return domains[0]

    def trial_data(self, domain: Domain) -> tuple[Array, Array | None]:
        """One fixed (X, y) of the domain's smallest size."""
        X, view = np.random.default_rng(0).normal(size=(2, domain.min_rows, domain.components + 1))
        y = view if self.family == "cca" else np.arange(len(X)) % (domain.components + 1)
        return abs(X) if domain.non_negative else X, y if self.supervised else None

    def _count_components(self) -> int:
        if declared := int(max(0, self.largest("n_components"))):
            return declared
        wide = Domain(15, self._count_rows(15) + AMPLE_ROWS, non_negative=True)
        with suppress(Violation):
            width = self.fit(*self.trial_data(wide)).embedding.shape[1]
            if width < wide.components:
                return width
        return 2

    def _count_rows(self, components: int) -> int:
        neighbours = max(self.largest("n_neighbors"), 3 * self.largest("perplexity") / 2)
        needs = [(components + SPARE_COLUMNS + 2) * (2 if self.supervised else 1), 2 * neighbours + 2]
        if self.family in ("graph", "neighbors"):
            needs.append(40 if neighbours else AMPLE_ROWS)
        if not max(needs) <= MAX_ROWS:
            raise InputError(
                f"{self.name} needs examples of {max(needs):g} rows, past the limit of {MAX_ROWS}. "
                "Test it with a smaller n_components, n_neighbors or perplexity."
            )
        return ceil(max(needs))

    def _values(self, name: str) -> list[Any]:
        if self.is_estimator:
            return [getattr(step, name, None) for step in _steps(self.reducer)]
        found = _parameters(self.reducer).get(name)
        return [None if found is None or found.default is Parameter.empty else found.default]

    def _fit_estimator(self, data: tuple[Any, ...], seed: int | None) -> tuple[Any, Any]:
        model = deepcopy(self.reducer)
        for step, name in product(_steps(model), SEEDS):
            if hasattr(step, name) and (seed or getattr(step, name) is None):
                setattr(step, name, _seed(name, seed))
        if hasattr(model, "fit_transform"):
            return model, model.fit_transform(*data)
        fitted = model.fit(*data)
        if isinstance(fitted, np.ndarray):  # openTSNE's fit returns the embedding
            return model, fitted
        return model, _transform(model, data)

    def _call_function(self, data: tuple[Any, ...], seed: int | None) -> tuple[Any, Any]:
        unset = [name for name in SEEDS if seed or self.parameter(name) is None]
        seeds = {name: _seed(name, seed) for name in unset if name in _parameters(self.reducer)}
        return None, deepcopy(self.reducer)(*data, **seeds)

    def _check_reducer(self) -> None:
        if isclass(self.reducer) or not (self.is_estimator or callable(self.reducer)):
            raise InputError(
                "reducer must be an instance with fit_transform (or fit and transform), or a function of X, "
                f"but is {self.reducer!r:.80}. Pass, for example, PCA(n_components=2)."
            )
        later = [] if self.is_estimator else list(_parameters(self.reducer).items())[1:]
        for name, found in later[self.family in ("lda", "cca") :]:
            optional = found.default is not Parameter.empty or found.kind.name.startswith("VAR")
            if not optional and name not in SEEDS + TARGETS:
                raise InputError(
                    f"The reducer is called with X alone, but also needs {name}. "
                    "Bind it with functools.partial, or with --param on the command line."
                )
        for name in ("metric", "kernel", "affinity", "dissimilarity"):
            if str(self.parameter(name)).startswith("precomputed"):
                raise InputError(
                    f"The laws pass coordinates, but the reducer has {name}='precomputed'. "
                    "Wrap it in a function that computes that matrix from X."
                )


@contextmanager
def _blaming_reducer() -> Iterator[None]:
    with warnings.catch_warnings(action="ignore"):
        try:
            yield
        except (Exception, SystemExit) as error:
            text = " ".join(str(error).split())
            raise Violation(f"The reducer raised {type(error).__name__}: {text:.400}") from error


def _read(output: Any, rows: int) -> tuple[Array, float]:
    """A float64 copy of a reducer's output, and the epsilon of its own dtype."""
    try:
        matrix = as_matrix(output, "The output")
    except InputError as error:
        raise Violation(str(error).split(". ")[0].rstrip(".") + ".") from None
    if matrix.shape[0] != rows:
        raise Violation(f"The output has shape {matrix.shape}, but the input has {rows} rows.")
    epsilon = float(np.finfo(matrix.dtype).eps) if matrix.dtype.kind == "f" else 0
    return as_points(matrix, "The output").copy(), max(epsilon, EPSILON)


def _views(output: Any) -> tuple[Any, ...]:
    """A tuple holds the embedding first, and for CCA the second view's scores next."""
    return output if isinstance(output, tuple) and output else (output,)


def _transform(model: Any, data: tuple[Any, ...]) -> Any:
    return model.transform(*data[: 2 if _requires_target(model.transform) else 1])


def _steps(estimator: Any) -> list[Any]:
    return list(getattr(estimator, "named_steps", {"": estimator}).values())


def _seed(name: str, seed: int | None) -> Any:
    return np.random.default_rng(seed or 0) if name == "rng" else seed or 0


def _parameters(function: Callable[..., Any]) -> dict[str, Parameter]:
    try:
        return dict(signature(function).parameters)
    except ValueError:  # compiled functions may have no signature
        return {}


def _requires_target(function: Callable[..., Any]) -> bool:
    second = list(_parameters(function).values())[1:2]
    return any(found.name in TARGETS and found.default is Parameter.empty for found in second)
