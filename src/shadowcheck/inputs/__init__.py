"""The one way in: arrays, DataFrames, AnnData and parsed files become tables whose rows belong together."""

from shadowcheck.inputs.gathering import Inputs, line_up
from shadowcheck.inputs.table import Reading, Table

__all__ = ["Inputs", "Reading", "Table", "line_up"]
