"""Four clusterers on two linked rings, the graph Laplacian behind one of them, and rising noise."""

from collections.abc import Iterator

import numpy as np
from scipy import optimize

from shadowcheck.claims import Article, Options, Section, equals, holds
from shadowcheck.geometry import linking_number, ring_points
from shadowcheck.studies.linked_rings.clusterers import RINGS, contest_section
from shadowcheck.studies.linked_rings.fiedler import laplacian_section
from shadowcheck.studies.linked_rings.sweep import sweep_sections

ARTICLE = Article(
    title="Two linked rings that k-means can never separate",
    original="絡まった2つのリングは、k-meansには永遠に分けられない。「近さ」ではなく「つながり」で見る",
    summary="Two rings are linked like a chain. Clusterers that follow connections separate them, and "
    "k-means, which measures distance from a centre, does not. As noise grows, the first kind fails "
    "suddenly and a Gaussian mixture fades gradually.",
    lesson="Near is not the same as connected. A method that follows connections finds shapes that no centre "
    "describes, until noise joins them, and then it fails all at once.",
    unchecked={
        "A person sees two rings in a tenth of a second.": "It is about perception, not about the data.",
        "Connection-based methods collapse the moment the rings touch.": "Touching is not defined. The "
        "first edges between the rings come earlier than the collapse, as the sweep's table shows.",
        "Sudden or gradual failure is a matter of taste, and friendships form rings too.": "These are "
        "reflections.",
    },
)


def sections(options: Options) -> Iterator[Section]:
    seeds = range(150 if options.thorough else 30)
    yield contest_section(seeds)
    yield laplacian_section(seeds)
    yield from sweep_sections(seeds)
    yield _link()


def _link() -> Section:
    angles = np.linspace(0, 2 * np.pi, 400, endpoint=False)
    loops = ring_points(angles, -angles)
    signed = np.c_[np.vstack(loops), np.ones(len(RINGS))] * (2 * RINGS - 1)[:, None]
    plane = optimize.linprog(np.zeros(4), signed, -np.ones(len(RINGS)), bounds=(None, None))
    return Section(
        "Why no plane will do",
        "Loops on opposite sides of a plane have linking number 0, and two k-means clusters are always "
        "the two sides of a plane.",
        [
            equals("linking-number", "The rings' linking number is 1.", linking_number(*loops), 1),
            holds(
                "no-plane",
                "No plane separates the rings, even without noise.",
                plane.status == 2,
                "a plane exists" if plane.success else "the linear programme is infeasible",
                rule="no solution",
            ),
        ],
        beyond=True,
    )
