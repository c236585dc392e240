"""One way to call an estimator or a plain function. The user's object and arrays are never touched."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter, isclass, signature
from numbers import Real
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from shadowcheck.errors import InputError
from shadowcheck.laws import building
from shadowcheck.laws.blame import blaming_reducer
from shadowcheck.laws.building import SEEDS
from shadowcheck.laws.domain import Domain, count_components, find_domain
from shadowcheck.laws.families import DENSE, choose_family
from shadowcheck.laws.gaps import position_gap
from shadowcheck.laws.outcomes import Refusal, Violation
from shadowcheck.laws.source import describe
from shadowcheck.validation import EPSILON, Array, as_matrix, as_points, check_integer

TARGETS = ("y", "Y", "labels")
METRICS = ("metric", "dissimilarity")
DEFAULT_MAX_ROWS, DENSE_MAX_ROWS = 5000, 1200
MOST_UNSTATED = 0.01  # neither a coarse dtype nor a stopping rule excuses more
OVERSAMPLES = 10  # up to this many spare columns, the usual randomised solver is exact
SKETCH_ERROR = 1e-3

Form = Callable[[Array], Any]


@dataclass(frozen=True)
class Fit:
    """A fitted copy, with its data and its float64 embedding.

    `partner` holds the second view's scores, if any. `epsilon` belongs to the coarser of input and output.
    `rounding` is the relative error allowed where the same sums are done again, and `allowance` where
    a reducer may approximate.
    """

    model: Any
    X: Array
    y: Array | None
    embedding: Array
    partner: Array | None
    epsilon: float
    rounding: float
    allowance: float
    precomputed: bool


class Subject:
    """A reducer under test, with what it promises and the parameters that the laws read."""

    def __init__(
        self,
        reducer: Any,
        family: str | None = None,
        tolerance: float | None = None,
        max_rows: int | None = None,
    ) -> None:
        if tolerance is not None and not (isinstance(tolerance, Real) and 0 <= tolerance <= 0.5):
            raise InputError(f"tolerance is a share of the map's size, from 0 to 0.5, but is {tolerance!r}.")
        self.reducer, self.family, self.tolerance = reducer, choose_family(reducer, family), tolerance
        usual = DENSE_MAX_ROWS if self.family in DENSE else DEFAULT_MAX_ROWS
        self.max_rows = usual if max_rows is None else check_integer(max_rows, "max_rows", 1)
        self.estimators = building.estimators_in(reducer)
        self._check_reducer()
        self.name = describe(reducer)
        entry = getattr(reducer, "fit", None) or getattr(reducer, "fit_transform", reducer)
        self.requires_y = _requires_target(building.parameters(entry))
        self.seeded = any(self.values(name) for name in SEEDS)
        # The only seed left to set, if there is none or a constructor that may read it cannot run again.
        self._seeded_globally = not self.seeded or not all(map(building.can_be_rebuilt, self.estimators))

    def values(self, name: str) -> list[Any]:
        """What a function's default, or the reducer and each estimator nested in it, gives a parameter."""
        if self.estimators:
            return [getattr(part, name) for part in self.estimators if hasattr(part, name)]
        found = self._function_parameters.get(name)
        return [] if found is None else [None if found.default is Parameter.empty else found.default]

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
    def components(self) -> int:
        return count_components(self)

    @cached_property
    def domain(self) -> Domain:
        return find_domain(self)

    @cached_property
    def precomputed(self) -> bool:
        """Whether the reducer takes a matrix of distances in place of the points."""
        named = any(str(self.parameter(name)) == "precomputed" for name in METRICS)
        return named or bool(building.tag(self.reducer, "input_tags.pairwise"))

    @cached_property
    def repeatable(self) -> bool:
        """Whether two fits of one example agree. Only then does a difference between fits mean more."""
        try:
            first, second = (self.fit(*self.domain.example()) for _ in range(2))
            return position_gap(first.embedding, second.embedding, whole=first.embedding) <= first.rounding
        except Violation:
            return True  # so that the laws go on, and meet the same error

    @cached_property
    def why_no_transform(self) -> str | None:
        """A `transform` may be missing, not implemented, or ask for further arguments that we lack."""
        if not hasattr(self.reducer, "transform"):
            return "The reducer has no transform method."
        X, y = self.domain.example()
        try:
            self.transform(self.fit(X, y), X + 0.1, y)
        except Violation as violation:
            if isinstance(violation.__cause__, NotImplementedError):
                return "The reducer's transform is not implemented."
            if isinstance(violation, Refusal) and _takes_options(self.reducer.transform):
                return f"The reducer's transform cannot be called with X alone. {violation}"
        return None

    @property
    def transforms(self) -> bool:
        return self.why_no_transform is None

    def build(self, changes: Mapping[str, Any] | None = None) -> Any:
        """A fresh copy with these parameters changed, and with 0 for any seed that is unset."""
        with blaming_reducer():
            if self.estimators:
                return building.fresh_copy(self.reducer, changes or {})
            unset = [name for name in SEEDS if self.values(name) and self.parameter(name) is None]
            keywords = {name: building.first_seed(name) for name in unset} | dict(changes or {})
            function = deepcopy(self.reducer)
            return lambda *data: function(*data, **keywords)

    def call(self, method: Callable[..., Any], X: Any, y: Array | None) -> Any:
        """Call `fit` or one of its kin."""
        if self._seeded_globally:
            building.seed_global_generators()
        with blaming_reducer():
            return method(X, y) if y is not None or self.requires_y else method(X)

    def fit(
        self,
        X: Array,
        y: Array | None = None,
        *,
        model: Any = None,
        form: Form = np.copy,
        target_form: Form = np.copy,
        precomputed: bool = False,
        in_two_steps: bool = False,
    ) -> Fit:
        """Fit `model`, or else a fresh copy, to `form(X)`. `in_two_steps` passes over `fit_transform`."""
        model = self.build() if model is None else model
        precomputed = precomputed or self.precomputed
        given = form(cdist(X, X) if precomputed else X)
        lent_y = None if y is None else target_form(y)
        if not self.estimators:
            output = self.call(model, given, lent_y)
        elif hasattr(model, "fit_transform") and not in_two_steps:
            output = self.call(model.fit_transform, given, lent_y)
        else:
            output = self.call(model.fit, given, lent_y)
            if not isinstance(output, np.ndarray):  # openTSNE's fit returns the embedding
                output = _transform(model, form(cdist(X, X) if precomputed else X), y, X)
        first, *others = _views(output)
        embedding, epsilon = read_output(first, len(X))
        partner = read_output(others[0], len(X))[0] if others and self.family == "cca" else None
        epsilon = max(epsilon, _epsilon(getattr(given, "dtype", X.dtype)))
        rounding = min(MOST_UNSTATED, 10 * epsilon**0.5)
        allowance = max(rounding, self._approximation(X, embedding.shape[1]))
        return Fit(model, X, y, embedding, partner, epsilon, rounding, allowance, precomputed)

    def transform(self, fit: Fit, X: Array, y: Array | None = None, *, form: Form = np.copy) -> Array:
        """Where a fitted model puts these rows."""
        output = _transform(fit.model, form(cdist(X, fit.X) if fit.precomputed else X), y, fit.X)
        return read_output(_views(output)[0], len(X))[0]

    def _approximation(self, X: Array, width: int) -> float:
        """The stated tolerance, or else what a stopping rule or a randomised solver may leave."""
        if self.tolerance is not None:
            return self.tolerance
        stopping = 10 * max(0, self.largest("tol")) ** 0.5 if self.largest("max_iter") else 0
        sketching = SKETCH_ERROR if self.seeded and min(X.shape) > width + OVERSAMPLES else 0
        return min(MOST_UNSTATED, max(stopping, sketching))

    @cached_property
    def _function_parameters(self) -> dict[str, Parameter]:
        return building.parameters(self.reducer)

    def _check_reducer(self) -> None:
        if isclass(self.reducer) or not (self.estimators or callable(self.reducer)):
            raise InputError(
                "reducer must be an instance with fit_transform (or fit and transform), or a function of X, "
                f"but is {self.reducer!r:.80}. Pass, for example, PCA(n_components=2)."
            )
        later = [] if self.estimators else list(self._function_parameters.items())[1:]
        for name, found in later[self.family in ("lda", "cca") :]:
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


def read_output(output: Any, rows: int) -> tuple[Array, float]:
    """A float64 copy of a reducer's output, and the epsilon of its own dtype."""
    try:
        matrix = as_matrix(output, "The output")
    except InputError as error:
        raise Violation(str(error).split(". ")[0].rstrip(".") + ".") from None
    if matrix.shape[0] != rows:
        raise Violation(f"The output has shape {np.shape(output)}, but the input has {rows} row(s).")
    return as_points(matrix, "The output").copy(), _epsilon(matrix.dtype)


def _epsilon(dtype: np.dtype[Any]) -> float:
    return max(EPSILON, float(np.finfo(dtype).eps)) if dtype.kind == "f" else EPSILON


def _views(output: Any) -> tuple[Any, ...]:
    """A tuple holds the embedding first, and for CCA the second view's scores next."""
    return output if isinstance(output, tuple) and output else (output,)


def _transform(model: Any, X: Any, y: Array | None, training: Array) -> Any:
    with blaming_reducer():
        known = building.parameters(model.transform)
        data = (X, deepcopy(y)) if _requires_target(known) else (X,)
        # PaCMAP does not keep its training rows, and asks for them again.
        return model.transform(*data, **({"basis": training.copy()} if "basis" in known else {}))


def _takes_options(method: Callable[..., Any]) -> bool:
    return any(name not in TARGETS for name in list(signature(method).parameters)[1:])


def _requires_target(known: Mapping[str, Parameter]) -> bool:
    second = list(known.values())[1:2]
    return any(found.name in TARGETS and found.default is Parameter.empty for found in second)
