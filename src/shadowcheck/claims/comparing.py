"""A printed table against a computed one, with a claim in each cell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from shadowcheck.claims.claim import EXACT, Claim, Value
from shadowcheck.claims.judging import matches
from shadowcheck.claims.parts import Table
from shadowcheck.claims.printed import Brackets, PrintedFigure, find_figure, has_no_value, read_figure
from shadowcheck.claims.repeats import within
from shadowcheck.errors import InputError
from shadowcheck.validation import Array

if TYPE_CHECKING:
    from pandas import DataFrame

Limits = tuple[float, float]
ANYWHERE = (-inf, inf)


def compared(
    id: str,
    caption: str,
    printed: "DataFrame",
    computed: Any,
    *,
    draws: Iterable[Any] = (),
    errors: Any = None,
    limits: Limits | Mapping[str, Limits] = ANYWHERE,
    tolerance: float | None = None,
    brackets: Brackets | None = None,
) -> Table:
    """An article's table with a claim in each cell that prints a figure. It is false if one has failed.

    Parameters
    ----------
    id, caption
        What the claims' ids start with, and the table's title in the report.
    printed
        The text of the cells, as `read_table` gives it. To check only a part, select that first.
    computed
        An array or list of rows, matched by position; or a DataFrame, or a dict of columns, matched by
        name, whatever the letter case. Every printed figure needs a value. Columns of words need none.
    draws
        Repeats of `computed` at other seeds. A cell that moves among them is judged by `within`. They may
        leave out rows and columns.
    errors
        A table like `computed` of the second figures in cells such as 0.91 ± 0.02.
    limits
        As in `within`: one pair, or one for each column that has them.
    tolerance
        As in `matches`, for tables that print more digits than a computation repeats.
    brackets
        Whether a cell such as (0.25) is "negative" or "positive"; see `read_figure`.

    Examples
    --------
    >>> import pandas as pd
    >>> printed = pd.DataFrame({"Root": ["1.41", "1.74"]}, index=["two", "three"])
    >>> compared("roots", "Square roots", printed, np.sqrt([2, 3]))
    Square roots: 1 of 2 claims failed
    failed: Square roots, row three, column Root: printed 1.74, computed 1.732, required ±0.005.
    """
    import pandas as pd

    if not isinstance(printed, pd.DataFrame | pd.Series):
        raise InputError(f"The printed table of {id!r} must be a DataFrame of text, as read_table gives.")
    grid = _Grid(caption, pd.DataFrame(printed), printed.attrs, brackets)
    values, given = grid.lined_up(computed, "computed")
    repeats = [grid.lined_up(draw, "draws") for draw in draws]
    second = None if errors is None else grid.lined_up(errors, "errors")[0]
    column_limits = grid.by_column(limits)
    columns: list[tuple[str, list[Claim | Value]]] = []
    for j, column in enumerate(grid.columns):
        cells: list[Claim | Value] = list(grid.cells[:, j])
        error_cells: list[Claim | Value] = [""] * len(cells)
        for i, row in enumerate(grid.rows):
            if (figure := grid.figure(i, j, given[i, j])) is None:
                continue
            name = grid.unique(f"{id} {row} {column}")
            statement = f"{caption}, row {row}, column {column}"
            sample = [table[i, j] for table, present in repeats if present[i, j]]
            claim = _judged(name, statement, figure, values[i, j], sample, column_limits[j], tolerance)
            unchecked = [figure.error.text] if figure.error and second is None else []
            if left_out := " and ".join(filter(None, [*unchecked, figure.aside])):
                claim = replace(claim, note=f"{claim.note} Not checked: {left_out}.".strip())
            if figure.error and second is not None:
                error = matches(f"{name}-error", f"{statement}, error", figure.error, second[i, j])
                error_cells[i] = replace(error, where=grid.where)
            cells[i] = replace(claim, where=grid.where)
        columns.append((column, cells))
        if any(isinstance(cell, Claim) for cell in error_cells):
            columns.append((f"{column} ±", error_cells))
    titles = [grid.heading, *(title for title, _ in columns)]
    table = Table(caption, titles, list(zip(grid.rows, *(cells for _, cells in columns), strict=True)))
    if not table.claims:
        raise InputError(f"{grid.title} has no figure to check. Its first column names the rows.")
    return table


def _judged(
    id: str,
    statement: str,
    figure: PrintedFigure,
    value: float,
    draws: Sequence[float],
    limits: Limits,
    tolerance: float | None,
) -> Claim:
    if np.allclose(draws, value, rtol=EXACT, atol=0):  # none, or a value that no seed moves
        return matches(id, statement, figure, value, tolerance=tolerance)
    return within(id, statement, figure, value, draws, limits=limits)


class _Grid:
    """The printed table: its names as text, its cells, and where it was found."""

    def __init__(
        self, caption: str, printed: "DataFrame", source: Mapping[Any, Any], brackets: Brackets | None
    ) -> None:
        self.rows, self.columns = _names(printed.index), _names(printed.columns)
        self.heading = " ".join(str(name) for name in printed.index.names if name is not None)
        self.cells = printed.astype(object).where(printed.notna(), "").to_numpy()
        self.where, self.decimal_comma = source.get("where", ""), source.get("decimal_comma", False)
        self.title = f"The table {caption!r}" + (self.where and f" ({self.where})")
        self.brackets = brackets
        self.uses: Counter[str] = Counter()

    def figure(self, i: int, j: int, given: bool) -> PrintedFigure | None:
        """A cell's figure. One without a computed value must not pass for checked."""
        cell, place = self.cells[i, j], f"{self.title}, row {self.rows[i]!r}, column {self.columns[j]!r}"
        if isinstance(cell, str) and (has_no_value(cell) or (_is_words(cell) and not given)):
            return None
        if not given:
            raise InputError(
                f"{place} prints {cell}, but has no computed value. Compute one, or select a part of the "
                "printed table, as in printed.loc[rows, columns]."
            )
        try:
            return read_figure(cell, decimal_comma=self.decimal_comma, brackets=self.brackets)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None

    def lined_up(self, table: Any, role: str) -> tuple[Array, Array]:
        """Numbers in the printed table's shape, and which of them were given."""
        try:
            numbers, rows, columns = self._placed(table, role)
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.title}: {role} must be a table of numbers ({error}).") from None
        if numbers.shape != (len(rows), len(columns)):
            raise InputError(
                f"{self.title} has figures in {len(rows)} row(s) and {len(columns)} column(s), but {role} "
                f"has shape {numbers.shape}. Select a part of the printed table, or pass a DataFrame with "
                "its names."
            )
        values, given = np.full(self.cells.shape, np.nan), np.zeros(self.cells.shape, dtype=bool)
        values[np.ix_(rows, columns)] = numbers
        given[np.ix_(rows, columns)] = True
        return values, given

    def _placed(self, table: Any, role: str) -> tuple[Array, Sequence[int], Sequence[int]]:
        """A table's numbers, and the printed rows and columns that they belong to."""
        import pandas as pd

        rows: Sequence[int] = range(len(self.rows))
        if isinstance(table, pd.Series):  # one printed row or column, by the names along it
            across = len(self.rows) == 1 and len(self.columns) > 1
            table = table.to_frame(self.rows[0]).T if across else table.to_frame(self.columns[0])
        if not isinstance(table, pd.DataFrame | Mapping):
            numbers, columns = np.asarray(table, dtype=float), self._columns_of_figures()
            shape = len(rows), len(columns)
            is_line = numbers.ndim < 2 and sorted(shape) == [1, numbers.size]
            return numbers.reshape(shape) if is_line else numbers, rows, columns
        frame = pd.DataFrame(table)
        # Rows that nobody named are in order, unless the printed rows are those very numbers.
        unnamed = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
        if not unnamed or set(_names(frame.index)) <= set(self.rows):
            rows = self._places("row", frame.index, role)
        columns = self._places("column", frame.columns, role)
        return frame.to_numpy(dtype=float, na_value=np.nan), rows, columns

    def by_column(self, limits: Limits | Mapping[str, Limits]) -> list[Limits]:
        if not isinstance(limits, Mapping):
            return [limits] * len(self.columns)
        named = dict(zip(self._places("column", limits, "limits"), limits.values(), strict=True))
        return [named.get(j, ANYWHERE) for j in range(len(self.columns))]

    def unique(self, words: str) -> str:
        """An id from some words, numbered if they have given one before."""
        name = re.sub(r"[\W_]+", "-", words.lower()).strip("-")
        self.uses[name] += 1
        return name if self.uses[name] == 1 else f"{name}~{self.uses[name]}"

    def _columns_of_figures(self) -> Sequence[int]:
        """All but the columns of words."""

        def is_words(cells: Array) -> bool:
            filled = [str(cell) for cell in cells if not has_no_value(str(cell))]
            return bool(filled) and all(map(_is_words, filled))

        return [j for j, cells in enumerate(self.cells.T) if not is_words(cells)]

    def _places(self, kind: str, labels: Iterable[Any], role: str) -> Sequence[int]:
        """Where each name stands in the printed table."""
        known, names = self.rows if kind == "row" else self.columns, _names(labels)
        if names == known:
            return range(len(known))
        loosely: dict[str, list[int]] = {}
        for place, name in enumerate(known):
            loosely.setdefault(_loose(name), []).append(place)
        places = []
        for name in names:
            found = loosely.get(_loose(name), [])
            found = [place for place in found if known[place] == name] or found
            if not found:
                hint = "".join(f" Did you mean {guess!r}?" for guess in get_close_matches(name, known, n=1))
                raise InputError(
                    f"{self.title} has no {kind} {name!r}, which {role} has.{hint} Its {kind}s are {known}."
                )
            places += found
        if len(set(places)) != len(names) or len(places) != len(names):
            raise InputError(
                f"{self.title} cannot be matched by name, since a {kind} name repeats in it or in {role}. "
                "Pass an array, or add a column to the index with set_index(column, append=True)."
            )
        return places


def _is_words(cell: str) -> bool:
    """Not so a cell that starts like a number and cannot be read, or a macro that may print one."""
    return not find_figure(cell) and not re.match(r"\W{0,3}\d|\\", cell)


def _names(labels: Iterable[Any]) -> list[str]:
    return [" ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels]


def _loose(name: str) -> str:
    """A name without letter case, spaces, or the arrow that says which way is better."""
    return re.sub(r"[\s_()↑↓]+", "", unicodedata.normalize("NFKC", name).casefold())
