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
SPELLINGS = {"≤": "<=|⩽", "≥": ">=|⩾", "-": "[−–]", "±": r"\+/?-", "x": "[×·⋅]"}  # noqa: RUF001

_POWER = r"\ ?[x*]\ ?10\^[-+]?\d{1,3}"
_NUMBER = rf"[-+]?\ ?(?:10\^[-+]?\d{{1,3}}|[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d{{1,3}}|{_POWER})?)"
_MARKS = r"(?:\ ?(?:[*∗†‡§↑↓]|\^[a-z*∗†‡§]|\^\(\w{1,3}\)))*"  # noqa: RUF001
_FIGURE = re.compile(
    rf"""(?: (?P<relation>[<>≤≥]) | [~∼≈] )? \ ? [€£]? (?P<opening>\()? [€£]?
    (?P<number>{_NUMBER}) \ ? (?P<number_percent>%)? {_MARKS} \ ?
    (?: [_^]? (?P<joint>±|\(±?|_) \ ? (?P<error>{_NUMBER}) \ ? (?P<error_percent>%)? )?
    \)? (?P<power>{_POWER})? \ ? (?P<unit>%|°?[^\W\d_]{{1,8}}(?:/[^\W\d_]+)?|°)? {_MARKS}
    \ ? (?P<aside>\([^()]*\)|\[[^][]*\])?""",  # noqa: RUF001
    re.VERBOSE,
)
_COMMA_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+(\.\d*)?")
_POINT_THOUSANDS = re.compile(r"[1-9]\d{0,2}(\.\d{3})+(,\d*)?")
# A comma or point that cannot group thousands.
_DECIMAL_MARK = re.compile(r"(?:(?<!\d)0|\d(?![.,]\d{3}(?!\d)))([.,])(?=\d)")


@dataclass(frozen=True)
class PrintedFigure:
    """A figure's `text` without markup, its `value`, and half a unit in its last place.

    `relation` is the < of "<0.001", and `error` the 0.02 of "0.91 ± 0.02" or "0.91 (0.02)".
    `aside` is whatever else follows in brackets, such as a confidence interval.
    """

    text: str
    value: float
    half_unit: float
    percent: bool = False
    scientific: bool = False
    relation: str = ""
    error: "PrintedFigure | None" = None
    aside: str = ""

    def alike(self, value: float) -> str:
        """Another value in this notation, with one digit more."""
        if not isfinite(value):
            return str(value)
        if self.relation:  # a bound's digits say nothing of the value's size
            return f"{value:.4g}"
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
    try:
        parts = _parts(printed)
        figure = _number(parts, "number", decimal_comma)
        error = _number(parts, "error", decimal_comma) if parts["error"] else None
    except (ArithmeticError, ValueError):
        raise InputError(
            f"Cannot read {printed[:LONGEST_FIGURE]!r} as one number, such as 0.91, 91%, 9.1e-3, <0.001 or "
            "0.91 ± 0.02."
        ) from None
    figure = replace(
        figure, text=parts["text"], relation=parts["relation"], error=error, aside=parts["aside"]
    )
    unsigned = figure.value > 0 and not parts["number"].startswith("+")
    if not (parts["opening"] and unsigned) or error:  # brackets round a figure and its error only group them
        return figure
    if brackets is None:
        raise InputError(
            f"{figure.text} could be negative, as in accounts, or positive, as a standard error is. "
            'Pass brackets="negative" or brackets="positive" to compared or read_figure.'
        )
    return replace(figure, value=-figure.value) if brackets == "negative" else figure


def find_figure(printed: str, brackets: Brackets | None = None) -> PrintedFigure | None:
    """As `read_figure`, but None for text that it refuses."""
    try:
        return read_figure(printed, brackets=brackets)
    except InputError:
        return None


def has_no_value(printed: str) -> bool:
    """Whether a cell is empty, a dash or the like."""
    return bool(NO_VALUE.fullmatch(_without_markup(printed)))


def is_words(printed: str) -> bool:
    """Not so a cell that starts like a number and cannot be read, or a macro that may print one."""
    return not find_figure(printed) and not re.match(r"\W*\d|\\", printed)


def uses_decimal_commas(cells: Iterable[str]) -> bool:
    """Whether some figure has a comma that must be decimal, and none has such a point."""
    figures = (cell for cell in cells if find_figure(cell, "positive"))
    return {mark for figure in figures for mark in _DECIMAL_MARK.findall(figure)} == {","}


def _parts(printed: str) -> dict[str, str]:
    """The `text` without markup, and each group of `_FIGURE`."""
    if len(printed) > LONGEST_FIGURE:
        raise ValueError
    text = spelt = _without_markup(printed)
    for usual, others in SPELLINGS.items():
        spelt = re.sub(others, usual, spelt)
    if not (match := _FIGURE.fullmatch(spelt)):
        raise ValueError
    return match.groupdict("") | {"text": text}


def _number(parts: dict[str, str], name: str, decimal_comma: bool) -> PrintedFigure:
    """The "number" or the "error" of a figure."""
    written = parts[name].strip() + parts[f"{name}_percent"]
    # In 91.2 ± 0.3% one sign serves both figures. In 12 (34%) it does not.
    shared = parts["number_percent"] + parts["error_percent"] if parts["joint"] == "±" else ""
    percent = "%" in written + shared + parts["unit"]
    digits, exponent = _digits_and_exponent(parts[name] + parts["power"], decimal_comma)
    value = Decimal(digits).scaleb(exponent - 2 if percent else exponent)
    half_unit = float(Decimal(5).scaleb(int(value.as_tuple().exponent) - 1))
    if not (half_unit > 0 and isfinite(max(half_unit, abs(float(value))))):
        raise OverflowError
    return PrintedFigure(written, float(value), half_unit, percent, scientific=exponent != 0)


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
