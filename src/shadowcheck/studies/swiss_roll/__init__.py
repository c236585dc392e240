"""A swiss roll with a hole: the score stays put while the map changes."""

from collections.abc import Iterator

from shadowcheck.claims import Article, Options, Section
from shadowcheck.studies.swiss_roll import detours, maps, sweep

ARTICLE = Article(
    title="Does a hole in the swiss roll break Isomap?",
    original="ロールケーキに穴を開けたら、優等生のIsomapは壊れるのか。「数字は無事なのに、地図は歪む」を見た",
    summary="A swiss roll is a flat sheet wound into a spiral, and Isomap, LLE and t-SNE try to lay it flat "
    "again. The article cuts a round hole in the sheet. Its score hardly moves while the maps change a "
    "great deal, so one number cannot vouch for a map.",
    lesson="A score watches one thing. It can stay at 0.99 while the map bends, or its hole is pulled shut.",
    unchecked={
        "t-SNE's scores, to three decimals.": "Rounding decides them: in eight other row orders of the same "
        "points, the score with the large hole ran from 0.827 to 0.831, and in the given order it was 0.818.",
        "The same lesson applies to the Datasaurus and to business dashboards.": "An analogy, not a result.",
    },
)


def sections(options: Options) -> Iterator[Section]:
    """The article's experiments, each repeated at other seeds, and then what the audit finds."""
    seeds = range(24 if options.thorough else 5)
    yield maps.the_roll()
    trials = maps.fitted(seeds, options.thorough)
    yield maps.scores(trials, seeds)
    yield maps.shapes(trials, seeds, options.thorough)
    yield detours.detours(seeds)
    yield sweep.growing_hole(seeds)
    yield maps.audited(trials)
