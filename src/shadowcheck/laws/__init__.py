"""What a reducer must obey, as property-based tests that shrink a failure to a small example.

The laws are in `universal`, `input_types`, `lifecycle`, `symmetries`, `optima` and `attributes`. Each calls
the reducer through a `subject`, on drawn `examples` and large `recipes`, and ends in one of `comparisons`.
"""

from shadowcheck.laws.catalogue import LAWS, check_laws
from shadowcheck.laws.families import FAMILIES
from shadowcheck.laws.law import Counterexample, Law, Outcome
from shadowcheck.laws.recipes import Recipe

__all__ = ["FAMILIES", "LAWS", "Counterexample", "Law", "Outcome", "Recipe", "check_laws"]
