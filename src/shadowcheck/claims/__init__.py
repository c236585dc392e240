"""Turn an article's tables and statements into claims that can fail. docs/tables.md is the guide."""

from shadowcheck.claims.claim import EXACT, VERDICTS, Claim
from shadowcheck.claims.comparing import compared
from shadowcheck.claims.judging import above, at_least, at_most, below, corrects, equals, holds, matches
from shadowcheck.claims.manuscripts import read_table
from shadowcheck.claims.parts import Article, Figure, Film, Item, Options, Section, Study, Table
from shadowcheck.claims.printed import read_figure
from shadowcheck.claims.repeats import across_seeds, within

__all__ = [
    "EXACT",
    "VERDICTS",
    "Article",
    "Claim",
    "Figure",
    "Film",
    "Item",
    "Options",
    "Section",
    "Study",
    "Table",
    "above",
    "across_seeds",
    "at_least",
    "at_most",
    "below",
    "compared",
    "corrects",
    "equals",
    "holds",
    "matches",
    "read_figure",
    "read_table",
    "within",
]
