"""The laws as pytest tests, one for each reducer and law."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from shadowcheck.errors import InputError
from shadowcheck.laws.catalogue import select_laws
from shadowcheck.laws.law import Effort, Law
from shadowcheck.laws.subject import Subject
from shadowcheck.recording import record

Reasons = Mapping[str, str]


@dataclass(frozen=True)
class BoundLaw:
    """What a test receives as `law`. Calling it passes, skips, or raises AssertionError."""

    law: Law
    family: str | None
    effort: Effort
    expected_failure: str | None

    @property
    def name(self) -> str:
        return self.law.name

    def __repr__(self) -> str:
        return f"<law {self.name}>"

    def __call__(self, reducer: Any) -> None:
        import pytest

        __tracebackhide__ = True
        outcome = self.law.run(Subject(reducer, self.family), self.effort)
        record(replace(outcome, expected_failure=self.expected_failure))
        if outcome.status == "skipped":
            pytest.skip(outcome.reason)
        if outcome.status == "failed":
            raise AssertionError(str(outcome))


def parametrize_with_laws(
    reducers: Iterable[Any],
    *,
    family: str | None = None,
    expected_failures: Reasons | Callable[[Any], Reasons] | None = None,
    laws: Iterable[str] | None = None,
    profile: str = "quick",
    examples: int | None = None,
) -> Any:
    """Decorate `def test(reducer, law): law(reducer)`, to run it for each reducer and each law.

    `expected_failures` maps a law's name to the reason why it fails, or is a function that gives that
    mapping for a reducer. It is strict: if such a law holds, its test fails. The other options are as
    in `check_laws`.

    >>> @parametrize_with_laws([abs], expected_failures={"input_is_left_unchanged": "works in place"})
    ... def test_laws(reducer, law):
    ...     law(reducer)
    """
    import pytest

    listed = list(reducers) if isinstance(reducers, Iterable) else []
    if not listed:
        raise InputError(f"reducers must be a non-empty list, but is {reducers!r:.80}. Pass [reducer].")
    chosen, tests = select_laws(laws), []
    for reducer in listed:
        name = Subject(reducer, family).name
        reasons = _check_reasons(
            expected_failures(reducer) if callable(expected_failures) else expected_failures
        )
        for law in chosen:
            reason = reasons.get(law.name)
            marks = [pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)] if reason else []
            bound = BoundLaw(law, family, Effort(profile, examples, shrink=not reason), reason)
            tests.append(pytest.param(reducer, bound, marks=marks, id=f"{name}-{law.name}"))
    return pytest.mark.parametrize(("reducer", "law"), tests)


def _check_reasons(reasons: Reasons | None) -> Reasons:
    reasons = reasons or {}
    if not isinstance(reasons, Mapping) or not all(isinstance(why, str) and why for why in reasons.values()):
        raise InputError(f"expected_failures must map each law's name to a reason, but is {reasons!r}.")
    select_laws(reasons)
    return reasons
