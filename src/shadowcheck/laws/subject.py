"""One way to call an estimator or a plain function. The user's object and arrays are never touched."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from numbers import Real
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from shadowcheck.errors import InputError
from shadowcheck.laws import building
from shadowcheck.laws.blame import blaming_reducer
from shadowcheck.laws.building import SEEDS
from shadowcheck.laws.declaration import TARGETS, Declaration, requires_target
from shadowcheck.laws.domain import Domain, count_components, find_domain
from shadowcheck.laws.families import DENSE
from shadowcheck.laws.gaps import position_gap
from shadowcheck.laws.outcomes import Refusal, Violation
from shadowcheck.validation import EPSILON, Array, as_matrix, as_points, check_integer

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


class Subject(Declaration):
    """A reducer under test: it is copied, fitted and asked to transform only through here."""

    def __init__(
        self,
        reducer: Any,
        family: str | None = None,
        tolerance: float | None = None,
        max_rows: int | None = None,
    ) -> None:
        if tolerance is not None and not (isinstance(tolerance, Real) and 0 <= tolerance <= 0.5):
            raise InputError(f"tolerance is a share of the map's size, from 0 to 0.5, but is {tolerance!r}.")
        super().__init__(reducer, family)
        self.tolerance = tolerance
        usual = DENSE_MAX_ROWS if self.family in DENSE else DEFAULT_MAX_ROWS
        self.max_rows = usual if max_rows is None else check_integer(max_rows, "max_rows", 1)
        # The only seed left to set, if there is none or a constructor that may read it cannot run again.
        self._seeded_globally = not self.seeded or not all(map(building.can_be_rebuilt, self.estimators))

    @cached_property
    def components(self) -> int:
        return count_components(self)

    @cached_property
    def domain(self) -> Domain:
        return find_domain(self)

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
        data = cdist(X, X) if precomputed else X
        given = form(data)
        lent_y = None if y is None else target_form(y)
        if not self.estimators:
            output = self.call(model, given, lent_y)
        elif hasattr(model, "fit_transform") and not in_two_steps:
            output = self.call(model.fit_transform, given, lent_y)
        else:
            output = self.call(model.fit, given, lent_y)
            if not isinstance(output, np.ndarray):  # openTSNE's fit returns the embedding
                output = _transform(model, form(data), y, X)
        first, *others = _views(output)
        embedding, epsilon = read_output(first, len(X))
        partner = read_output(others[0], len(X))[0] if others and self.family == "cca" else None
        epsilon = max(epsilon, _epsilon(getattr(given, "dtype", X.dtype)))
        rounding = min(MOST_UNSTATED, 10 * epsilon**0.5)
        allowance = max(rounding, self._approximation(X, embedding.shape[1]))
        return Fit(model, X, y, embedding, partner, epsilon, rounding, allowance, precomputed)

    def transform(self, fit: Fit, X: Array, y: Array | None = None, *, form: Form = np.copy) -> Array:
        """Where a fitted model puts these rows."""
        data = cdist(X, fit.X) if fit.precomputed else X
        output = _transform(fit.model, form(data), y, fit.X)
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


def _epsilon(dtype: np.dtype[Any]) -> float:
    return max(EPSILON, float(np.finfo(dtype).eps)) if dtype.kind == "f" else EPSILON


def _views(output: Any) -> tuple[Any, ...]:
    """A tuple holds the embedding first, and for CCA the second view's scores next."""
    return output if isinstance(output, tuple) and output else (output,)


def _transform(model: Any, X: Any, y: Array | None, training: Array) -> Any:
    with blaming_reducer():
        known = building.parameters(model.transform)
        data = (X, deepcopy(y)) if requires_target(known) else (X,)
        # PaCMAP does not keep its training rows, and asks for them again.
        return model.transform(*data, **({"basis": training.copy()} if "basis" in known else {}))


def _takes_options(method: Callable[..., Any]) -> bool:
    return any(name not in TARGETS for name in list(signature(method).parameters)[1:])
