"""A study's claims as pytest tests. The plugin loads this when it meets the marker `shadowcheck_study`."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from shadowcheck.claims import Claim, Study, holds
from shadowcheck.errors import InputError
from shadowcheck.report.verify_snapshots import (
    ADVICE,
    PREFIX,
    stored_snapshot,
    update_snapshots,
    with_differences,
)
from shadowcheck.studies.running import FINISHES, run_study
from shadowcheck.studies.study import find_study

WHOLE = "(the whole study)"


@dataclass
class StudyTests:
    """One study in one pytest run. It is computed once, and only when a test or its id needs it."""

    target: str
    snapshots: Path | None
    update: bool

    @classmethod
    def beside(cls, folder: Path, target: str, snapshots: str | None, update: bool) -> "StudyTests":
        """With the study's file and its snapshots found from `folder`."""
        where = str(folder / target) if Path(target).suffix == ".py" else target
        return cls(where, None if snapshots is None else folder / snapshots, update)

    @cached_property
    def ids(self) -> list[str]:
        """A test for each claim, and a last one for whatever those leave out."""
        if self.snapshots and not self.update:
            stored = stored_snapshot(self.snapshots, *find_study(self.target))
            if stored is not None:
                return [*stored["claims"], WHOLE]
        return [*(claim.id for claim in self.study.claims), WHOLE]

    @property
    def study(self) -> Study:
        if isinstance(self._outcome, InputError):
            raise self._outcome
        return self._outcome

    def claim(self, id: str) -> Claim:
        """The claim to assert. If it has drifted from its snapshot, the failed claim that says how."""
        if id == WHOLE:
            return self._whole()
        for name in (f"{PREFIX}claims/{id}", id, FINISHES):
            if name in self._claims:
                claim = self._claims[name]
                return replace(claim, note=ADVICE) if name.startswith(PREFIX) else claim
        raise KeyError(id)

    @cached_property
    def _outcome(self) -> Study | InputError:
        try:
            return run_study(self.target)
        except InputError as error:  # kept, or each test would run the study again
            return error

    @cached_property
    def _claims(self) -> dict[str, Claim]:
        study = self.study
        if self.snapshots and not self.update:
            (study,) = with_differences([study], self.snapshots)
        return {claim.id: claim for claim in study.claims}

    def _whole(self) -> Claim:
        tested = {*self.ids, *(f"{PREFIX}claims/{id}" for id in self.ids)}
        rest = [claim for id, claim in self._claims.items() if claim.failed and id not in tested]
        problems = [repr(claim) for claim in rest]
        if any(claim.id.startswith(PREFIX) for claim in rest):
            problems.append(ADVICE)
        if self.snapshots and self.update and update_snapshots([self.study], self.snapshots) is None:
            problems.append("No snapshot was updated, since a claim failed.")
        statement = f"Nothing else is wrong with {self.study.name}."
        return holds(WHOLE, statement, not problems, "".join(f"\n{text}" for text in problems) or "nothing")
