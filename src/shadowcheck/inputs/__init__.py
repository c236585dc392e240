"""The one way in: arrays, DataFrames, AnnData and parsed files become tables whose rows belong together."""

from shadowcheck.inputs.gathering import Inputs, line_up
from shadowcheck.inputs.table import ColumnRules, Table

__all__ = ["ColumnRules", "Inputs", "Table", "line_up"]
