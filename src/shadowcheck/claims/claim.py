"""A statement, the evidence on it, and a verdict."""

from dataclasses import KW_ONLY, dataclass, replace
from math import isfinite
from typing import Literal

from shadowcheck.claims.printed import PrintedFigure
from shadowcheck.errors import check_name
from shadowcheck.recording import record

ClaimVerdict = Literal["reproduced", "consistent", "fragile", "corrected", "failed"]
Value = float | str

VERDICTS: dict[ClaimVerdict, str] = {
    "reproduced": "The computed value has the printed digits, or the statement holds.",
    "consistent": "The figure rests on an arbitrary choice, and is among those that the choice can give.",
    "fragile": "It holds at the article's seed, but not at most others.",
    "corrected": "It is mistaken or an artefact; the right statement is asserted instead.",
    "failed": "None of these.",
}
EXACT = 1e-9


@dataclass(frozen=True, repr=False)
class Claim:
    """A statement with its printed figure, the computed value and a verdict. It is false if it has failed.

    `matches`, `at_most`, `holds` and their kin make one.

    Parameters
    ----------
    id, statement
        A name that is unique in the study, and what is claimed.
    verdict, computed
        One of `VERDICTS`, and the number or text that it rests on.
    printed, figure
        The article's text, and that text read as a number.
    unit
        That of the computed value. With "%", a fraction is shown as a percentage.
    tolerance, band
        What was required in words, and the range that this leaves the computed value.
    note, correction, where
        Further evidence, the right statement if this one is wrong, and the file and line of a cell.
    may_be
        The verdicts of a claim that moves between machines; see `varying`.

    Examples
    --------
    >>> Claim("rows", "There are 150 rows.", "failed", 149, tolerance="150")
    failed: There are 150 rows: computed 149, required 150.
    """

    id: str
    statement: str
    verdict: ClaimVerdict
    computed: Value
    _: KW_ONLY
    printed: str = ""
    figure: PrintedFigure | None = None
    unit: str = ""
    tolerance: str = ""
    band: tuple[float, float] | None = None
    note: str = ""
    correction: str = ""
    where: str = ""
    may_be: tuple[ClaimVerdict, ...] = ()

    @property
    def failed(self) -> bool:
        return self.verdict == "failed"

    @property
    def published(self) -> Value | None:
        """The printed figure, as a number where it is one."""
        return self.figure.value if self.figure else self.printed or None

    @property
    def shown(self) -> str:
        """The computed value as text, with one digit more than was printed."""
        if isinstance(self.computed, str):
            return self.computed
        return self.figure.alike(self.computed) if self.figure else value_text(self.computed, self.unit)

    def varying(self, *verdicts: ClaimVerdict) -> "Claim":
        """Mark the value as one that moves between machines, and name the verdicts that it may take.

        A snapshot then holds it to those verdicts and its band, not to its digits. Where only `consistent`
        is named, digits that happen to agree count as that.

        Parameters
        ----------
        *verdicts
            Any other verdict becomes `failed`. The default is `reproduced` alone.

        Examples
        --------
        >>> from shadowcheck.claims import matches
        >>> matches("score", "The score", "0.87", 0.871).varying("reproduced").band
        (0.865, 0.875)
        """
        verdicts = verdicts or ("reproduced",)
        for name in verdicts:
            check_name("verdict", name, VERDICTS)
        lucky = self.verdict == "reproduced" and verdicts == ("consistent",)
        verdict = "consistent" if lucky else self.verdict
        return replace(self, may_be=verdicts, verdict=verdict if verdict in verdicts else "failed")

    def __bool__(self) -> bool:
        record(self)  # so that a plain `assert` shows in the pytest report
        return not self.failed

    def __repr__(self) -> str:
        place = f" ({self.where})" if self.where else ""
        printed = f"printed {self.printed}, " if self.printed else ""
        required = f", required {self.tolerance}" if self.tolerance else ""
        values = f"{printed}computed {self.shown}{required}" if printed or required else self.shown
        return f"{self.verdict}{place}: {self.statement.rstrip('.')}: {values}. {self.note}".rstrip()


def value_text(value: Value, unit: str = "") -> str:
    """A value to four digits, less the residue of rounding. The unit % makes a fraction a percentage."""
    if isinstance(value, str) or not isfinite(value):
        return str(value)
    number = float(value) if abs(value) > 1e-12 else 0.0
    if unit == "%":
        number *= 100
    text = f"{number:.0f}" if 1e3 < abs(number) < 1e15 else f"{number:.4g}"
    return text + unit if unit in ("", "%", "°") else f"{text} {unit}"


def verdict_if(condition: object, verdict: ClaimVerdict = "reproduced") -> ClaimVerdict:
    return verdict if condition else "failed"
