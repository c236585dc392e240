"""The reducer under test: what it declares, and one way to call it, whether estimator or function."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import Parameter, isclass, signature
from numbers import Real
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from shadowcheck.errors import InputError
from shadowcheck.laws import estimators
from shadowcheck.laws.estimators import SEEDS, TARGETS
from shadowcheck.laws.families import DENSE, choose_family
from shadowcheck.laws.recipes import Recipe, find_smallest
from shadowcheck.laws.reproduction import describe
from shadowcheck.laws.violations import Unsupported, Violation, calling_reducer, is_refusal
from shadowcheck.validation import EPSILON, Array, as_matrix, as_points, check_integer

METRICS = ("metric", "dissimilarity")
DEFAULT_MAX_ROWS, DENSE_MAX_ROWS = 5000, 1200
MOST_UNSTATED = 0.01  # neither a coarse dtype nor a stopping rule excuses more
OVERSAMPLES = 10  # up to this many spare columns, the usual randomised solver is exact
SKETCH_ERROR = 1e-3

Form = Callable[[Array], Any]


@dataclass(frozen=True)
class Fit:
    """A fitted copy, with the parameters that were changed in it, its data and its float64 embedding.

    `partner` holds the second view's scores, if any. `epsilon` belongs to the coarser of input and output.
    `rounding` is the relative error allowed where the same sums are done again, and `allowance` where
    a reducer may approximate.
    """

    model: Any
    changes: Mapping[str, Any]
    X: Array
    y: Array | None
    embedding: Array
    partner: Array | None
    epsilon: float
    rounding: float
    allowance: float


class Subject:
    """A reducer and its promises. The laws run it only through here, on copies of it and of their arrays."""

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
        self.estimators = estimators.estimators_in(reducer)
        # Whatever has the parameters as its attributes.
        self._parts = self.estimators or [_function_defaults(reducer, self.family)]
        for name in ("kernel", "affinity"):
            if str(self.parameter(name)).startswith("precomputed"):
                raise InputError(
                    f"The laws pass points or distances, but the reducer has {name}='precomputed'. "
                    "Wrap it in a function that computes that matrix from X."
                )
        self.name = describe(reducer)
        entry = getattr(reducer, "fit", None) or getattr(reducer, "fit_transform", reducer)
        self.requires_y = estimators.requires_y(entry)
        self.seeded = any(self.values(name) for name in SEEDS)
        # The only seed left to set, if there is none or a constructor that may read it cannot run again.
        self._seeded_globally = not self.seeded or not all(map(estimators.can_be_rebuilt, self.estimators))

    def values(self, name: str) -> list[Any]:
        """What a function's default, or the reducer and each estimator nested in it, gives a parameter."""
        return [getattr(part, name) for part in self._parts if hasattr(part, name)]

    def parameter(self, name: str) -> Any:
        """An estimator's attribute or a function's default, else None. In a pipeline, the last step's."""
        last = self._parts[0]
        while hasattr(last, "named_steps"):
            last = last[-1]
        return getattr(last, name, None)

    def largest(self, name: str) -> float:
        """The largest number among the `values`, else 0."""
        return max((float(value) for value in self.values(name) if isinstance(value, Real)), default=0)

    def tagged(self, path: str) -> bool:
        """Whether the reducer, or an estimator nested in it, sets one of scikit-learn's tags."""
        return any(estimators.tag(part, path) for part in self.estimators)

    @cached_property
    def smallest(self) -> Recipe:
        return find_smallest(self)

    @property
    def components(self) -> int:
        return self.smallest.components

    @cached_property
    def takes_distances(self) -> bool:
        named = any(str(self.parameter(name)) == "precomputed" for name in METRICS)
        return named or bool(estimators.tag(self.reducer, "input_tags.pairwise"))

    @property
    def takes_wide_data(self) -> bool:
        """With more columns than rows any labels fit perfectly, and a rule such as "mle" has no answer."""
        return not self.smallest.companion and not isinstance(self.parameter("n_components"), str)

    @property
    def may_overwrite(self) -> bool:
        """Only among estimators does `copy=False` mean this. In scanpy it says whether to return a result."""
        return any(getattr(part, "copy", True) is False for part in self.estimators)

    def build(self, changes: Mapping[str, Any]) -> Any:
        """A fresh copy with these parameters changed, and with 0 for any seed that is unset."""
        with calling_reducer():
            if self.estimators:
                return estimators.seeded_clone(self.reducer, changes)
            return partial(deepcopy(self.reducer), **estimators.missing_seeds(self._parts[0]), **changes)

    def call(self, method: Callable[..., Any], X: Any, y: Array | None) -> Any:
        """Call `fit` or one of its kin."""
        if self._seeded_globally:
            estimators.seed_global_generators()
        with calling_reducer():
            return method(X, y) if y is not None or self.requires_y else method(X)

    def fit(
        self,
        X: Array,
        y: Array | None = None,
        changes: Mapping[str, Any] | None = None,
        *,
        model: Any = None,
        form: Form = np.copy,
        y_form: Form = np.copy,
        in_two_steps: bool = False,
    ) -> Fit:
        """Fit `model`, or else a fresh copy, to `form(X)`. `in_two_steps` passes over `fit_transform`."""
        changes = changes or {}
        model = self.build(changes) if model is None else model
        data = cdist(X, X) if self.takes_distances or "precomputed" in changes.values() else X
        given_X, given_y = form(data), None if y is None else y_form(y)
        if not self.estimators:
            output = self.call(model, given_X, given_y)
        elif hasattr(model, "fit_transform") and not in_two_steps:
            output = self.call(model.fit_transform, given_X, given_y)
        else:
            output = self.call(model.fit, given_X, given_y)
            if not isinstance(output, np.ndarray):  # openTSNE's fit returns the embedding
                output = _transform(model, form(data), y, X)
        first, *others = _views(output)
        embedding, epsilon = read_output(first, len(X))
        partner = read_output(others[0], len(X))[0] if others and self.family == "cca" else None
        epsilon = max(epsilon, _epsilon(getattr(given_X, "dtype", X.dtype)))
        rounding = min(MOST_UNSTATED, 10 * epsilon**0.5)
        allowance = max(rounding, self._approximation(X, embedding.shape[1]))
        return Fit(model, changes, X, y, embedding, partner, epsilon, rounding, allowance)

    def fit_recipe(self, recipe: Recipe) -> Fit:
        inputs = recipe.inputs()
        return self.fit(inputs["X"], inputs.get("y"))

    def transform(self, fit: Fit, X: Array, y: Array | None = None, *, form: Form = np.copy) -> Array:
        """Where a model puts these rows. That is `Unsupported` if unfinished, or if it wants more than X."""
        if not hasattr(self.reducer, "transform"):
            raise Unsupported("The reducer has no transform method.")
        data = cdist(X, fit.X) if self.takes_distances else X
        try:
            output = _transform(fit.model, form(data), y, fit.X)
        except Violation as violation:
            asks_for_more = is_refusal(violation) and _takes_options(self.reducer.transform)
            if asks_for_more or isinstance(violation.__cause__, NotImplementedError):
                raise Unsupported(str(violation)) from violation.__cause__
            raise
        return read_output(_views(output)[0], len(X))[0]

    def _approximation(self, X: Array, width: int) -> float:
        """The stated tolerance, or else what a stopping rule or a randomised solver may leave."""
        if self.tolerance is not None:
            return self.tolerance
        stopping = 10 * max(0, self.largest("tol")) ** 0.5 if self.largest("max_iter") else 0
        sketching = SKETCH_ERROR if self.seeded and min(X.shape) > width + OVERSAMPLES else 0
        return min(MOST_UNSTATED, max(stopping, sketching))


def read_output(output: Any, rows: int) -> tuple[Array, float]:
    """A float64 copy of a reducer's output, and the epsilon of its own dtype."""
    try:
        matrix = as_matrix(output, "The output")
    except InputError as error:
        raise Violation(str(error).split(". ")[0].rstrip(".") + ".") from None
    if matrix.shape[0] != rows:
        raise Violation(f"The output has shape {np.shape(output)}, but the input has {rows} row(s).")
    return as_points(matrix, "The output").copy(), _epsilon(matrix.dtype)


def _function_defaults(function: Any, family: str) -> SimpleNamespace:
    """The parameters of a reducer that is no estimator, with None for those that the laws supply."""
    if isclass(function) or not callable(function):
        raise InputError(
            "reducer must be an instance with fit_transform (or fit and transform), or a function of X, "
            f"but is {function!r:.80}. Pass, for example, PCA(n_components=2)."
        )
    defaults = {name: found.default for name, found in estimators.parameters(function).items()}
    supplied = [*list(defaults)[: 2 if family in ("lda", "cca") else 1], *SEEDS, *TARGETS]
    required = [name for name, default in defaults.items() if default is Parameter.empty]
    for name in required:
        if name not in supplied:
            raise InputError(
                f"The reducer is called with X alone, but also needs {name}. "
                "Bind it with functools.partial, or with --param on the command line."
            )
    return SimpleNamespace(**defaults | dict.fromkeys(required))


def _epsilon(dtype: np.dtype[Any]) -> float:
    return max(EPSILON, float(np.finfo(dtype).eps)) if dtype.kind == "f" else EPSILON


def _views(output: Any) -> tuple[Any, ...]:
    """A tuple holds the embedding first, and for CCA the second view's scores next."""
    return output if isinstance(output, tuple) and output else (output,)


def _transform(model: Any, X: Any, y: Array | None, training: Array) -> Any:
    with calling_reducer():
        data = (X, deepcopy(y)) if estimators.requires_y(model.transform) else (X,)
        # PaCMAP does not keep its training rows, and asks for them again.
        options = {"basis": training.copy()} if "basis" in estimators.parameters(model.transform) else {}
        return model.transform(*data, **options)


def _takes_options(method: Callable[..., Any]) -> bool:
    return any(name not in TARGETS for name in list(signature(method).parameters)[1:])
