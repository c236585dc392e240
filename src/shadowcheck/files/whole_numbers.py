"""Whole numbers in a file may be ids or classes under a name that says nothing. The user is asked."""

from collections import Counter
from collections.abc import Collection

import numpy as np
from scipy.special import pdtrc

from shadowcheck.errors import InputError
from shadowcheck.files.sources import FileSource
from shadowcheck.inputs import InputTable
from shadowcheck.validation import Array

MAX_CLASSES = 50
SMALLEST_CLASS = 5  # rows
SMALLEST_SHARE = 0.25  # of the mean class


def refuse_doubtful(table: InputTable, kept: Collection[str], source: FileSource) -> None:
    """`kept` names the columns that the user has called features."""
    rows, width = table.values.shape
    if rows < 4 or width < 2:
        return
    likely = np.flatnonzero(_is_whole(table.values[:100])).tolist()
    whole = {j: table.values[:, j] for j in likely if _is_whole(table.values[:, j])}
    among_fractions = len(whole) < width
    in_map = among_fractions and source.purpose == "map"
    for j, column in whole.items():
        if table.columns[j] not in kept and _could_be_ids(column, j == 0, among_fractions, in_map):
            raise _doubt(source, [table.columns[j]], "row numbers or ids", "id-column")
    classes = [j for j in whole if whole[j].min() < whole[j].max()] if in_map else _classes(table, whole)
    if names := [table.columns[j] for j in classes if table.columns[j] not in kept]:
        raise _doubt(source, names, "class labels", "drop")


def _is_whole(values: Array) -> Array:
    values = values.astype(float)
    return ((values % 1 == 0) & (np.abs(values) < 2.0**53)).all(axis=0)


def _could_be_ids(values: Array, is_first: bool, among_fractions: bool, in_map: bool) -> bool:
    values = values.astype(float)
    counts_rows = np.ptp(values) == len(values) - 1
    leads = is_first and (among_fractions or (np.diff(values) > 0).all())
    return bool(counts_rows or leads or in_map) and len(np.unique(values)) == len(values)


def _classes(table: InputTable, whole: dict[int, Array]) -> list[int]:
    """The columns that look like classes, unless they share a scale, as pixels and a survey's answers do."""
    width, has_header = len(table.columns), not all(map(str.isdigit, table.columns))
    ends = (0, width - 1)
    are_usual = len(whole) == width or (has_header and 2 * len(whole) > width)
    scales = {j: (column.min(), column.max()) for j, column in whole.items()}
    suspects = [j for j, column in whole.items() if _could_be_classes(column, j in ends, are_usual)]
    among_all, among_suspects = Counter(scales.values()), Counter(scales[j] for j in suspects)

    def shares_its_scale(j: int) -> bool:
        fewest = 2 if scales[j] == (0, 1) else 3  # two columns may be the true classes and predicted ones
        with_most = among_all[scales[j]] >= max(fewest, len(whole) // 2 + 1)
        return with_most or (j not in ends and among_suspects[scales[j]] >= fewest)

    return [j for j in suspects if not shares_its_scale(j)]


def _could_be_classes(column: Array, at_an_end: bool, whole_are_usual: bool) -> bool:
    values, sizes = np.unique(column, return_counts=True)
    if not 1 < len(values) <= min(MAX_CLASSES, len(column) // 2):
        return False
    is_even = sizes.min() >= max(SMALLEST_CLASS, SMALLEST_SHARE * sizes.mean())
    if not whole_are_usual:
        return bool(is_even or at_an_end or values[0] <= 1)  # clusters are numbered from 0 or 1
    # Some of many counts are even by chance, but they tail off. A Poisson count would have this many more.
    missing_tail = len(column) * pdtrc(float(values[-1]), abs(column.mean()))
    return bool(is_even and (at_an_end or missing_tail > 2 * SMALLEST_CLASS))


def _doubt(source: FileSource, names: list[str], what: str, flag: str) -> InputError:
    if_so, if_not = (" ".join(source.flag(each, name) for name in names) for each in (flag, "keep"))
    columns = f"columns {', '.join(map(repr, names))} hold" if names[1:] else f"column {names[0]!r} holds"
    return InputError(
        f"{source.path}: {columns} whole numbers that could be {what}. "
        f"If so, pass {if_so}. For a feature, pass {if_not}."
    )
