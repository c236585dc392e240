"""The one way in: arrays, DataFrames, AnnData and parsed files become tables whose rows belong together."""

from shadowcheck.inputs.gathering import Inputs, line_up
from shadowcheck.inputs.table import ColumnRules, InputTable

__all__ = ["ColumnRules", "InputTable", "Inputs", "line_up"]
