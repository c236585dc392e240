"""What a reducer must obey, as property-based tests that shrink a failure to a small example."""

from shadowcheck.laws.catalogue import LAWS, check_laws
from shadowcheck.laws.families import FAMILIES
from shadowcheck.laws.law import Law
from shadowcheck.laws.outcomes import Counterexample, Outcome
from shadowcheck.laws.recipes import Recipe

__all__ = ["FAMILIES", "LAWS", "Counterexample", "Law", "Outcome", "Recipe", "check_laws"]
