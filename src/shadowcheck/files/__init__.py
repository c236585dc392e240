"""The user's files, as arrays whose rows belong together."""

from shadowcheck.files.loading import Inputs, load
from shadowcheck.files.sources import Flags, split_file

__all__ = ["Flags", "Inputs", "load", "split_file"]
