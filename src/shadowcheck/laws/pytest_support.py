"""The laws as pytest tests, one for each reducer and law."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import product
from typing import Any

from shadowcheck.errors import InputError
from shadowcheck.laws.catalogue import NOTHING_JUDGED, select_laws
from shadowcheck.laws.law import Effort, Law
from shadowcheck.laws.subject import Subject
from shadowcheck.recording import record

Reasons = Mapping[str, str]


@dataclass(frozen=True)
class Suite:
    """What the tests of one decorator share. `refused` names the reducers that could not be run."""

    reducers: list[Any]
    laws: list[Law]
    subject: Callable[[Any], Subject]
    refused: set[str] = field(default_factory=set)

    def judges_anything(self, effort: Effort) -> bool:
        """Found afresh, since the other tests may have run in other processes."""
        for reducer, law in product(self.reducers, self.laws):
            try:
                small_only = replace(law, large=None)
                if small_only.run(self.subject(reducer), replace(effort, shrink=False)).status != "skipped":
                    return True
            except InputError:
                return True  # which fails a test of its own
        return False


@dataclass(frozen=True)
class BoundLaw:
    """What a test receives as `law`. Calling it passes, skips, or raises AssertionError."""

    law: Law
    suite: Suite
    effort: Effort
    expected_failure: str | None
    is_last: bool

    @property
    def name(self) -> str:
        return self.law.name

    def __repr__(self) -> str:
        return f"<law {self.name}>"

    def __call__(self, reducer: Any) -> None:
        import pytest

        __tracebackhide__ = True
        subject = self.suite.subject(reducer)
        if subject.name in self.suite.refused:
            pytest.skip("The reducer cannot be run as given, as an earlier test says.")
        try:
            outcome = self.law.run(subject, self.effort)
        except InputError as refusal:
            self.suite.refused.add(subject.name)
            raise InputError(str(refusal)) from refusal.__cause__
        record(replace(outcome, expected_failure=self.expected_failure))
        if outcome.status == "failed":
            raise AssertionError(str(outcome))
        if outcome.status == "skipped":
            if self.is_last and not self.suite.judges_anything(replace(self.effort, examples=3)):
                raise InputError(f"{NOTHING_JUDGED} For this law: {outcome.reason}")
            pytest.skip(outcome.reason)


def parametrize_with_laws(
    reducers: Iterable[Any],
    *,
    family: str | None = None,
    tolerance: float | None = None,
    max_rows: int | None = None,
    expected_failures: Reasons | Callable[[Any], Reasons] | None = None,
    laws: Iterable[str] | None = None,
    profile: str = "quick",
    examples: int | None = None,
) -> Any:
    """Decorate `def test(reducer, law): law(reducer)`, to run it for each reducer and each law.

    Parameters
    ----------
    reducers : iterable
        Estimators, or functions of X.
    expected_failures : mapping or callable, optional
        Maps a law's name to the reason why it fails, or gives that mapping for a reducer. It is strict:
        if such a law holds, its test fails.
    family, tolerance, max_rows, laws, profile, examples
        As in `check_laws`.

    Examples
    --------
    >>> @parametrize_with_laws([abs], expected_failures={"input_is_left_unchanged": "works in place"})
    ... def test_laws(reducer, law):
    ...     law(reducer)
    """
    import pytest

    listed = list(reducers) if isinstance(reducers, Iterable) else []
    if not listed:
        raise InputError(f"reducers must be a non-empty list, but is {reducers!r:.80}. Pass [reducer].")
    subject = partial(Subject, family=family, tolerance=tolerance, max_rows=max_rows)
    suite, tests = Suite(listed, select_laws(laws), subject), []
    for reducer in listed:
        name = subject(reducer).name
        reasons = _check_reasons(
            expected_failures(reducer) if callable(expected_failures) else expected_failures
        )
        for law in suite.laws:
            reason = reasons.get(law.name)
            marks = [pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)] if reason else []
            is_last = reducer is listed[-1] and law is suite.laws[-1]
            bound = BoundLaw(law, suite, Effort(profile, examples, shrink=not reason), reason, is_last)
            tests.append(pytest.param(reducer, bound, marks=marks, id=f"{name}-{law.name}"))
    return pytest.mark.parametrize(("reducer", "law"), tests)


def _check_reasons(reasons: Reasons | None) -> Reasons:
    reasons = reasons or {}
    if not isinstance(reasons, Mapping) or not all(isinstance(why, str) and why for why in reasons.values()):
        raise InputError(f"expected_failures must map each law's name to a reason, but is {reasons!r}.")
    if reasons:
        select_laws(reasons)
    return reasons
