"""The user's files, each parsed once into a table. `shadowcheck.inputs` lines their rows up."""

from shadowcheck.files.loading import Loaded, load
from shadowcheck.files.sources import Flags, split_file

__all__ = ["Flags", "Loaded", "load", "split_file"]
