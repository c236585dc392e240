"""Numbers as people print them."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from math import floor, isfinite, log10
from typing import Literal

from shadowcheck.errors import InputError, check_name

Brackets = Literal["negative", "positive"]

LONGEST_FIGURE = 200
NO_VALUE = re.compile(r"[-–—―−/.×✗]*|n/?a|n\.a\.|nan|none|null|oom", re.IGNORECASE)  # noqa: RUF001
RELATIONS = {"<=": "≤", ">=": "≥", "⩽": "≤", "⩾": "≥"}
SPELLINGS = RELATIONS | {"−": "-", "–": "-", "+/-": "±", "+-": "±", "×": "x", "·": "x", "⋅": "x"}  # noqa: RUF001

_POWER = r"\ ?[x*]\ ?10\^[-+]?\d{1,3}"
_NUMBER = rf"[-+]?\ ?(?:10\^[-+]?\d{{1,3}}|[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d{{1,3}}|{_POWER})?)"
_MARKS = r"(?:\ ?(?:[*∗†‡§↑↓]|\^[a-z*∗†‡§]|\^\(\w{1,3}\)))*"  # noqa: RUF001
_FIGURE = re.compile(
    rf"""(?: (?P<relation>[<>≤≥]) | [~∼≈] )? \ ? [€£]? (?P<opening>\()? [€£]?
    (?P<number>{_NUMBER}) \ ? (?P<percent>%)? {_MARKS} \ ?
    (?: [_^]? (?P<joint>±|\(±?|_) \ ? (?P<error>{_NUMBER}) \ ? (?P<error_percent>%)? )?
    \)? (?P<power>{_POWER})? \ ? (?P<unit>%|°?[^\W\d_]{{1,8}}(?:/[^\W\d_]+)?|°)? {_MARKS}
    \ ? (?P<aside>\([^()]*\)|\[[^][]*\])?""",  # noqa: RUF001
    re.VERBOSE,
)
_COMMA_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?")


@dataclass(frozen=True)
class PrintedFigure:
    """A figure's `text` without markup, its `value`, and half a unit in its last place.

    `relation` is the < of "<0.001", and `error` the 0.02 of "0.91 ± 0.02" or "0.91 (0.02)".
    `aside` is whatever else follows in brackets, such as a confidence interval.
    `sign_unclear` marks one such as (0.25), until `read_figure` is told what its brackets mean.
    """

    text: str
    value: float
    half_unit: float
    percent: bool = False
    scientific: bool = False
    relation: str = ""
    error: "PrintedFigure | None" = None
    aside: str = ""
    sign_unclear: bool = False

    def alike(self, value: float) -> str:
        """Another value in this notation, with one digit more."""
        if not isfinite(value):
            return str(value)
        magnitude = floor(log10(abs(value))) if value else 0
        decimals = min(-floor(log10(self.half_unit)), 9 - magnitude)
        if self.scientific:
            return f"{value:.{max(decimals + magnitude, 1)}e}"
        if self.percent:
            return f"{value:z.{max(decimals - 2, 0)}%}"
        whole = self.half_unit == 0.5 and float(value).is_integer()
        return f"{value:z.{0 if whole else max(decimals, 0)}f}"


def read_figure(
    printed: "str | PrintedFigure", *, decimal_comma: bool = False, brackets: Brackets | None = None
) -> PrintedFigure:
    r"""Read a number with the precision that its digits give it.

    Parameters
    ----------
    printed
        The text, which may be bold, in dollars, a percentage, in scientific notation, a bound, or
        followed by an error, a unit or a footnote mark. A percentage is read as a fraction.
    decimal_comma
        Whether 1,234 is a little over one. A comma that cannot group thousands is always decimal.
    brackets
        Whether (0.25) is "negative", as in accounts, or "positive", as a standard error is. Without
        this, such a figure is refused.

    Examples
    --------
    >>> figure = read_figure(r"$27.4\%$")
    >>> figure.value, figure.half_unit
    (0.274, 0.0005)
    """
    if brackets is not None:
        check_name("meaning of brackets", brackets, ["negative", "positive"])
    if isinstance(printed, PrintedFigure):
        return printed
    if not isinstance(printed, str):
        raise InputError(
            f"A printed figure must be text, which keeps its precision, but is {printed!r}. Put it in quotes."
        )
    figure = find_figure(printed, decimal_comma=decimal_comma)
    if figure is None:
        raise InputError(
            f"Cannot read {printed[:LONGEST_FIGURE]!r} as one number, such as 0.91, 91%, 9.1e-3, <0.001 or "
            "0.91 ± 0.02."
        )
    if not figure.sign_unclear:
        return figure
    if brackets is None:
        raise InputError(
            f"{figure.text} could be negative, as in accounts, or positive, as a standard error is. "
            'Pass brackets="negative" or brackets="positive" to compared or read_figure.'
        )
    value = -figure.value if brackets == "negative" else figure.value
    return replace(figure, value=value, sign_unclear=False)


def find_figure(printed: str, *, decimal_comma: bool = False) -> PrintedFigure | None:
    """As `read_figure`, but None for text that is no figure."""
    if len(printed) > LONGEST_FIGURE:
        return None
    text = spelt = _without_markup(printed)
    for spelling, usual in SPELLINGS.items():
        spelt = spelt.replace(spelling, usual)
    if not (parts := _FIGURE.fullmatch(spelt)):
        return None
    # In 91.2 ± 0.3% one sign serves both figures. In 12 (34%) it does not.
    either_percent = bool(parts["percent"] or parts["error_percent"])
    both_percent = parts["unit"] == "%" or (parts["joint"] == "±" and either_percent)

    def read(number: str, percent: str | None) -> PrintedFigure:
        digits, exponent = _digits_and_exponent(number + (parts["power"] or ""), decimal_comma)
        is_percent = both_percent or bool(percent)
        value = Decimal(digits).scaleb(exponent - 2 if is_percent else exponent)
        half_unit = float(Decimal(5).scaleb(int(value.as_tuple().exponent) - 1))
        if not (half_unit > 0 and isfinite(half_unit + float(value))):
            raise OverflowError
        written = number.strip() + (percent or "")
        return PrintedFigure(written, float(value), half_unit, is_percent, scientific=exponent != 0)

    try:
        figure = read(parts["number"], parts["percent"])
        error = read(parts["error"], parts["error_percent"]) if parts["error"] else None
    except (ArithmeticError, ValueError):
        return None
    # Brackets round a figure and its error only group them.
    unsigned = figure.value > 0 and not parts["number"].startswith("+")
    return replace(
        figure,
        text=text,
        relation=parts["relation"] or "",
        error=error,
        aside=parts["aside"] or "",
        sign_unclear=bool(parts["opening"]) and unsigned and error is None,
    )


def has_no_value(printed: str) -> bool:
    """Whether a cell is empty, a dash or the like."""
    return bool(NO_VALUE.fullmatch(_without_markup(printed)))


def uses_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether some figure has a comma that must be decimal, and none has such a point."""
    figures = " ".join(cell for cell in cells if find_figure(cell))
    comma, point = (
        re.search(rf"(?<!\d)0{mark}\d|\d{mark}(\d{{1,2}}|\d{{4,}})(?!\d)", figures) for mark in (",", r"\.")
    )
    return bool(comma and not point)


def _without_markup(printed: str) -> str:
    if re.search(r"[\\${]", printed):
        from shadowcheck.claims.manuscripts.latex_text import latex_text

        printed = latex_text(re.sub(r"(?<!\\)%", r"\\%", printed).replace("~", "≈"))
    # NFKC would lower a superscript without a trace, and 10³ would be 103.
    marked = re.sub("[⁰¹²³⁴-⁹⁺⁻]+", r"^\g<0>", printed)
    text = " ".join(unicodedata.normalize("NFKC", marked).split())
    return re.sub(r"^([*_`]+)(.+?)\1", r"\2", text)


def _digits_and_exponent(number: str, decimal_comma: bool) -> tuple[str, int]:
    number = re.sub(r"^([-+]?) ?10\^", r"\g<1>1e", number.strip())
    digits, *exponents = re.split(r"[eE]| ?[x*] ?10\^", number)
    sign = "-" if digits.startswith("-") else ""
    digits = re.sub(r"(?<=\d)[ '](?=\d{3}(?!\d))", "", digits.lstrip("+- "))
    ambiguous = len(re.findall("[.,]", digits)) == 1
    if _COMMA_THOUSANDS.fullmatch(digits) and not (ambiguous and decimal_comma):
        digits = digits.replace(",", "")
    elif _POINT_THOUSANDS.fullmatch(digits) and (decimal_comma or not ambiguous):
        digits = digits.replace(".", "")
    return sign + digits.replace(",", "."), sum(map(int, exponents))
