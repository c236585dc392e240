"""A printed table against a computed one, with a claim in each cell."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from difflib import get_close_matches
from itertools import product
from math import inf
from typing import TYPE_CHECKING, Any

import numpy as np

from shadowcheck.claims.claim import EXACT, Claim, Value
from shadowcheck.claims.judging import matches
from shadowcheck.claims.parts import Table
from shadowcheck.claims.printed import Brackets, PrintedFigure, has_no_value, is_words, read_figure
from shadowcheck.claims.repeats import within
from shadowcheck.errors import InputError
from shadowcheck.validation import Array

if TYPE_CHECKING:
    from pandas import DataFrame

Limits = tuple[float, float]
Position = tuple[int, int]
ANYWHERE = (-inf, inf)
NO_PART_OF_A_NAME = r"[\s_()↑↓]|(?<=[a-z])[.-](?=[a-z])"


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
        name, whatever the letter case. Its rows are named by its index, or by columns with the names of
        the printed index. Every printed figure needs a value. Columns of words need none.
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
    grid = _Grid(caption, printed)
    values = grid.numbers(computed, "computed")
    repeats = [grid.numbers(draw, "draws") for draw in draws]
    error_values = {} if errors is None else grid.numbers(errors, "errors")
    column_limits = grid.by_column(limits)
    uses: Counter[str] = Counter()
    titles = [" ".join(grid.index_names)]
    columns: list[Sequence[Claim | Value]] = [grid.rows]
    for j, column in enumerate(grid.columns):
        cells: list[Claim | Value] = list(grid.cells[:, j])
        error_cells: list[Claim | Value] = [""] * len(cells)
        for i, row in enumerate(grid.rows):
            if (figure := grid.figure((i, j), (i, j) in values, brackets)) is None:
                continue
            name, statement = _new_id(f"{id} {row} {column}", uses), f"{caption}, row {row}, column {column}"
            sample = [repeat[i, j] for repeat in repeats if (i, j) in repeat]
            if np.allclose(sample, values[i, j], rtol=EXACT, atol=0):  # none, or a value that no seed moves
                claim = matches(name, statement, figure, values[i, j], tolerance=tolerance)
            else:
                claim = within(name, statement, figure, values[i, j], sample, limits=column_limits[j])
            where, unchecked = grid.where((i, j)), [figure.aside] if figure.aside else []
            if figure.error and (i, j) in error_values:
                error = matches(f"{name}-error", f"{statement}, error", figure.error, error_values[i, j])
                error_cells[i] = replace(error, where=where)
            elif figure.error:
                unchecked.insert(0, figure.error.text)
            note = f"{claim.note} Not checked: {' and '.join(unchecked)}." if unchecked else claim.note
            cells[i] = replace(claim, where=where, note=note.strip())
        titles.append(column)
        columns.append(cells)
        if any(isinstance(cell, Claim) for cell in error_cells):
            titles.append(f"{column} ±")
            columns.append(error_cells)
    table = Table(caption, titles, list(zip(*columns, strict=True)))
    if not table.claims:
        raise InputError(f"{grid.title} has no figure to check. Its first column names the rows.")
    return table


def _new_id(words: str, uses: Counter[str]) -> str:
    """An id from some words, numbered if they have given one before."""
    name = "-".join(re.findall(r"[^\W_]+", words.lower()))
    uses[name] += 1
    return name if uses[name] == 1 else f"{name}~{uses[name]}"


class _Grid:
    """The printed table: its names as text, its cells, and where it was found."""

    def __init__(self, caption: str, printed: "DataFrame") -> None:
        import pandas as pd

        if not isinstance(printed, pd.DataFrame | pd.Series):
            raise InputError(f"The printed table {caption!r} must be a DataFrame, as read_table gives.")
        frame = pd.DataFrame(printed)
        self.rows, self.columns = _names(frame.index), _names(frame.columns)
        self.index_names = [str(name) for name in frame.index.names if name is not None]
        self.cells = frame.to_numpy(object, copy=True)
        self.cells[pd.isna(self.cells)] = ""
        self.source = printed.attrs.get("where", "")
        self.decimal_comma = bool(printed.attrs.get("decimal_comma"))
        self.caption, self.title = caption, _title(caption, self.source)

    def where(self, position: Position) -> str:
        """A cell's own line, or the table's if the author has rewritten the cell."""
        return getattr(self.cells[position], "where", self.source)

    def figure(
        self, position: Position, is_computed: bool, brackets: Brackets | None
    ) -> PrintedFigure | None:
        """A cell's figure. One without a computed value must not pass for checked."""
        cell, row, column = self.cells[position], self.rows[position[0]], self.columns[position[1]]
        if isinstance(cell, str) and (has_no_value(cell) or (is_words(cell) and not is_computed)):
            return None
        try:
            figure = read_figure(cell, decimal_comma=self.decimal_comma, brackets=brackets)
            if is_computed:
                return figure
            fault = f"It prints {cell}, but has no computed value."
        except InputError as error:
            fault = str(error)
        raise InputError(
            f"{_title(self.caption, self.where(position))}, row {row!r}, column {column!r}: {fault} "
            "To check only a part of the table, select it, as in printed.loc[rows, columns]."
        )

    def numbers(self, table: Any, role: str) -> dict[Position, float]:
        """A computed table's numbers, by the printed cell that each belongs to."""
        try:
            values, rows, columns = self._placed(table, role)
            if values.shape != (len(rows), len(columns)):
                raise InputError(
                    f"{self.title} has figures in {len(rows)} row(s) and {len(columns)} column(s), but "
                    f"{role} has shape {values.shape}. Select a part of the printed table, or pass a "
                    "DataFrame with its names."
                )
            return {
                position: float(value)
                for position, value in zip(product(rows, columns), values.flat, strict=True)
                if not (isinstance(value, str) and is_words(str(self.cells[position])))
            }
        except InputError:
            raise
        except (TypeError, ValueError) as error:
            raise InputError(f"{self.title}: {role} must be a table of numbers ({error}).") from None

    def _placed(self, table: Any, role: str) -> tuple[Array, Sequence[int], Sequence[int]]:
        """A table's values, and the printed rows and columns that they belong to."""
        import pandas as pd

        rows: Sequence[int] = range(len(self.rows))
        if isinstance(table, pd.Series):  # one printed row or column, by the names along it
            across = len(self.rows) == 1 and len(self.columns) > 1
            table = table.to_frame(self.rows[0]).T if across else table.to_frame(self.columns[0])
        if not isinstance(table, pd.DataFrame | Mapping):
            values = np.asarray(table, dtype=float)
            columns: Sequence[int] = [j for j, cells in enumerate(self.cells.T) if _holds_figures(cells)]
            if values.ndim < 2 and sorted([len(rows), len(columns)]) == [1, values.size]:
                values = values.reshape(len(rows), len(columns))
            return values, rows, columns
        frame = pd.DataFrame(table)
        if keys := [key for name in self.index_names for key in frame if _loose(str(key)) == _loose(name)]:
            frame = frame.set_index(keys)
        # Rows that nobody named are in order, unless the printed rows are those very numbers.
        unnamed = isinstance(frame.index, pd.RangeIndex) and frame.index.name is None
        if not unnamed or set(_names(frame.index)) <= set(self.rows):
            rows = self._positions("row", self.rows, frame.index, role)
        columns = self._positions("column", self.columns, frame.columns, role)
        return frame.astype(object).where(frame.notna(), np.nan).to_numpy(), rows, columns

    def by_column(self, limits: Limits | Mapping[str, Limits]) -> list[Limits]:
        if not isinstance(limits, Mapping):
            return [limits] * len(self.columns)
        columns = self._positions("column", self.columns, limits, "limits")
        named = dict(zip(columns, limits.values(), strict=True))
        return [named.get(j, ANYWHERE) for j in range(len(self.columns))]

    def _positions(self, kind: str, known: list[str], labels: Iterable[Any], role: str) -> Sequence[int]:
        """Where each name stands in the printed table."""
        if (names := _names(labels)) == known:
            return range(len(known))
        loose, positions = list(map(_loose, known)), []
        for name in names:
            among, wanted = (known, name) if name in known else (loose, _loose(name))
            if wanted not in among:
                hint = "".join(f" Did you mean {guess!r}?" for guess in get_close_matches(name, known, n=1))
                raise InputError(
                    f"{self.title} has no {kind} {name!r}, which {role} has.{hint} Its {kind}s are {known}."
                )
            if among.count(wanted) > 1 or among.index(wanted) in positions:
                raise InputError(
                    f"{self.title} cannot be matched by name, since the {kind} {name!r} repeats in it or in "
                    f"{role}. Pass an array, or extend the index with set_index(column, append=True)."
                )
            positions.append(among.index(wanted))
        return positions


def _title(caption: str, where: str) -> str:
    return f"The table {caption!r} ({where})" if where else f"The table {caption!r}"


def _holds_figures(cells: Iterable[Any]) -> bool:
    """Every column does but one of words."""
    filled = [cell for cell in map(str, cells) if not has_no_value(cell)]
    return not (filled and all(map(is_words, filled)))


def _names(labels: Iterable[Any]) -> list[str]:
    return [" ".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in labels]


def _loose(name: str) -> str:
    """A name without letter case, joints, or the arrow that says which way is better. 0.10 is 0.1."""
    with suppress(ArithmeticError):
        return str(Decimal(name).normalize())
    return re.sub(NO_PART_OF_A_NAME, "", unicodedata.normalize("NFKC", name).casefold())
