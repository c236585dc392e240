"""What the shadows of a four-dimensional cube lose."""

from collections.abc import Iterator

from shadowcheck.claims import Article, Options, Section
from shadowcheck.studies.tesseract import dimensions, reducers, shadows, turning

ARTICLE = Article(
    title="The shadows of a tesseract",
    summary="A tesseract is a cube in four dimensions. All its edges are equal and meet at right angles, so "
    "any unevenness in a picture of it comes from the projection. The article measures that distortion for "
    "two 3-D shadows, four 2-D maps, cubes of up to nine dimensions, and rotations.",
    lesson="Every shadow distorts, and the tidiest picture can be the least faithful. Where all directions "
    "vary alike, PCA picks its axes by accident and does not say so.",
    unchecked={
        "PCA's correlation is lowest at d = 4 and recovers at 5 and 6.": "Rounding picks the plane in each "
        "dimension, so that very curve cannot be repeated. That luck can make such a dip is checked.",
        "t-SNE's Spearman correlation dips to 0.409 in the sweep over dimensions.": "The sweep's t-SNE "
        "settings are not given, and the table before it has another figure for the same tesseract.",
        "Stress grows more slowly in high dimensions because there is less to preserve.": "Both trends are "
        "checked; that one causes the other is an interpretation.",
        "The perspective picture is the easier one to read.": "A matter of taste, as the article says.",
        "Kruskal called a stress of 0.05 good and one over 0.2 poor.": "A quotation, not a result.",
        "Isomap treats a Möbius strip as the parallel shadow treats the tesseract.": "It rests on another "
        "article.",
    },
)


def sections(options: Options) -> Iterator[Section]:
    """The article's experiments, the turning tesseract first as there, and then our additions."""
    repeats = 50 if options.thorough else 10
    yield turning.six_planes()
    yield shadows.structure()
    yield shadows.two_shadows()
    yield reducers.four_maps()
    yield reducers.tied_axes(repeats)
    yield dimensions.growing_cubes()
    yield dimensions.zigzag(repeats)
    yield turning.double_rotations()
    yield shadows.moving_camera()
    yield turning.reading_the_shadow()
    yield reducers.audited()
