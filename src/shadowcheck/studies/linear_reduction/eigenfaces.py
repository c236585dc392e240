"""Eigenfaces and Fisherfaces: basis pictures, reconstruction, recognition and alignment."""

from collections.abc import Iterator, Sequence

import numpy as np
import plotly.express as px
from numpy.typing import NDArray
from scipy import ndimage

from shadowcheck.claims import EXACT, Figure, Options, Section, Table, equals
from shadowcheck.geometry import plane_rotation, random_projection
from shadowcheck.linear import LDA, PCA, lda, pca, procrustes
from shadowcheck.studies.claims import beats
from shadowcheck.studies.figures import MAP, TEMPLATE
from shadowcheck.studies.linear_reduction.faces import Faces, digits, read_faces
from shadowcheck.studies.linear_reduction.splits import accuracy, training_half

MAX_AXES = 30
SHOWN = 9
METHODS = ("All pixels", "Eigenfaces", "Fisherfaces")
# Two eyes, the nose and the corners of the mouth, as (down, across) parts of the frame from its centre.
LANDMARKS = np.array([[-0.1, -0.2], [-0.1, 0.2], [0.1, 0.0], [0.25, -0.15], [0.25, 0.15]])


def sheet(caption: str, rows: Sequence[NDArray], shape: tuple[int, ...]) -> Figure:
    """Rows of flat pictures as one image, with grey levels from 0 to 1 and white gutters."""
    pictures = np.reshape(rows, (len(rows), -1, *shape)).clip(0, 1)
    framed = np.pad(pictures, [(0, 0), (0, 0), (0, 1), (0, 1)], constant_values=1)
    pixels = np.block([list(row) for row in framed])[:-1, :-1]
    plot = px.imshow(pixels, zmin=0, zmax=1, binary_string=True, template=TEMPLATE)
    return Figure(caption, [plot.update_layout(MAP)])


def face_sections(options: Options) -> Iterator[Section]:
    faces = read_faces(options.faces) if options.faces else digits()
    source = (
        "The pictures come from the folder given with --faces."
        if options.faces
        else "The pictures are the UCI handwritten digits (E. Alpaydin and C. Kaynak) that come with "
        "scikit-learn, with each digit as a person; --faces DIR uses real faces."
    )
    splits = [training_half(faces.people, seed) for seed in range(30 if options.thorough else 5)]
    yield _bases(faces, source)
    scores = _recognise(faces.pictures, faces.people, splits)
    yield _recognition(faces, splits, scores)
    yield _alignment(faces, splits, scores)


def _fit(rows: NDArray, people: NDArray) -> tuple[PCA, LDA]:
    """PCA comes first, since LDA needs spread within the classes along every axis."""
    most = min(MAX_AXES, len(rows) - len(set(people)))
    eigen = pca(rows, most)
    if (rank := np.count_nonzero(eigen.shares > EXACT)) < most:
        eigen = pca(rows, int(rank))
    return eigen, lda(eigen.scores, people)


def _bases(faces: Faces, source: str) -> Section:
    rows, shape = faces.pictures.reshape(len(faces.people), -1), faces.pictures.shape[1:]
    eigen, fisher = _fit(rows, faces.people)
    count = eigen.axes.shape[1]
    bases = [
        sheet(
            f"The leading {name}; mid-grey is zero.", [0.5 + (axes / np.abs(axes).max(axis=0)).T / 2], shape
        )
        for name, axes in [
            ("eigenfaces", eigen.axes[:, :SHOWN]),
            ("Fisherfaces", eigen.axes @ fisher.axes[:, :SHOWN]),
        ]
    ]
    sizes = np.unique(np.minimum([0, 1, 2, 4, 8, 16, MAX_AXES], count))
    examples = np.unique(faces.people, return_index=True)[1][:3]
    errors, rebuilt = [], []
    for size in sizes:
        pictures = eigen.reconstruct(eigen.scores * (np.arange(count) < size))
        errors.append(((rows - pictures) ** 2).sum() / ((rows - rows.mean(axis=0)) ** 2).sum())
        rebuilt.append(pictures[examples])
    steps = np.linspace(-3, 3, SHOWN)[:, None] * np.eye(count)[:3, None] * eigen.spreads[:count]
    walks = [eigen.reconstruct(step) for step in steps]
    return Section(
        "Eigenfaces and Fisherfaces",
        f"{source} There are {len(rows):,} of them, of {len(fisher.classes)} people, at {shape[1]} x "
        f"{shape[0]} pixels. Eigenfaces are their first {count} principal axes, and Fisherfaces are LDA's "
        "axes within those.",
        [
            *bases,
            sheet(
                f"Pictures rebuilt from {', '.join(map(str, sizes))} eigenfaces, then the originals.",
                list(np.stack([*rebuilt, rows[examples]], axis=1)),
                shape,
            ),
            equals(
                "faces-reconstruct",
                "The leading eigenfaces hold the main variation: the error left is the variance dropped.",
                errors,
                [eigen.shares[size:].sum() for size in sizes],
                note=f"{count} of {rows.shape[1]:,} axes leave {errors[-1]:.1%} of the variance.",
            ),
            sheet("A walk along each leading eigenface, from -3 to 3 standard deviations.", walks, shape),
            equals(
                "faces-walk",
                "Any scores can be turned into a picture, which has exactly those scores.",
                [eigen.transform(walk) for walk in walks],
                steps,
            ),
        ],
    )


def _recognise(pictures: NDArray, people: NDArray, splits: list[NDArray]) -> NDArray:
    """Held-out accuracy, with a row for each of `METHODS` and a column for each split."""
    rows, scores = pictures.reshape(len(people), -1), []
    for train in splits:
        eigen, fisher = _fit(rows[train], people[train])
        spaces = [rows, eigen.transform(rows), fisher.transform(eigen.transform(rows))]
        scores.append(_held_out(spaces, people, train))
    return np.transpose(scores)


def _held_out(spaces: Sequence[NDArray], people: NDArray, train: NDArray) -> list[float]:
    return [accuracy(space[train], people[train], space[~train], people[~train]) for space in spaces]


def _recognition(faces: Faces, splits: list[NDArray], scores: NDArray) -> Section:
    _, eigen, fisher = scores
    rows, people = faces.pictures.reshape(len(faces.people), -1), faces.people
    guess = np.bincount(people).max() / len(people)
    few = min(len(set(people)) - 1, MAX_AXES)
    results = []
    for seed, train in enumerate(splits):
        spaces = pca(rows[train], few).transform(rows), random_projection(rows, few, rng=seed)
        results.append(_held_out(spaces, people, train))
    by_pca, by_chance = np.transpose(results)
    return Section(
        "Recognition",
        "The axes are fitted on a random half of each person's pictures. Each of the other pictures is then "
        "given to the person with the nearest one. The values are shares of right answers.",
        [
            beats("eigenfaces-recognise", "Eigenfaces recognise people.", eigen, guess, "a guess"),
            beats("fisherfaces-recognise", "Fisherfaces recognise people.", fisher, guess, "a guess"),
            beats(
                "few-axes-suffice",
                f"The leading principal scores are the ones to keep: {few} of them, as many as LDA gives, "
                "recognise better than as many random directions.",
                by_pca,
                by_chance,
                "random directions",
            ),
        ],
    )


def _alignment(faces: Faces, splits: list[NDArray], original: NDArray) -> Section:
    rng = np.random.default_rng(0)
    moved, aligned = np.stack([_move_and_align(picture, rng) for picture in faces.pictures], axis=1)
    before, after = (_recognise(pictures, faces.people, splits) for pictures in (moved, aligned))
    rows = [
        [name, *(f"{score:.3f}" for score in scores.mean(axis=1))]
        for name, scores in [("As given", original), ("Moved", before), ("Aligned again", after)]
    ]
    shown = np.linspace(0, len(moved) - 1, SHOWN).astype(int)
    return Section(
        "What alignment adds",
        "The pictures come aligned and have no landmarks, so we simulate both. Each is turned by up to 20 "
        "degrees, scaled by up to 15% and shifted by up to a tenth of the frame. Five landmarks move with "
        "it, with an error of 1% of the frame, and Procrustes analysis lays them back on their template.",
        [
            sheet(
                "Pictures as given (top), moved (middle) and aligned again (bottom).",
                [pictures[shown] for pictures in (faces.pictures, moved, aligned)],
                moved.shape[1:],
            ),
            Table("Held-out recognition", ["Pictures", *METHODS], rows),
            beats(
                "aligning-eigenfaces",
                "Procrustes alignment helps eigenfaces.",
                after[1],
                before[1],
                "unaligned",
            ),
            beats(
                "aligning-fisherfaces",
                "Procrustes alignment helps Fisherfaces.",
                after[2],
                before[2],
                "unaligned",
            ),
        ],
    )


def _move_and_align(picture: NDArray, rng: np.random.Generator) -> tuple[NDArray, NDArray]:
    frame = np.array(picture.shape)
    template = (LANDMARKS + 0.5) * (frame - 1)
    turn = plane_rotation("xy", np.radians(rng.uniform(-20, 20)), dimension=2) * rng.uniform(0.85, 1.15)
    centre = template.mean(axis=0)
    shifted = centre + rng.uniform(-0.1, 0.1, 2) * frame
    moved = _resample(picture, np.linalg.inv(turn), shifted, centre)
    landmarks = (template - centre) @ turn + shifted + rng.normal(0, 0.01, template.shape) * frame
    fit = procrustes(template, landmarks, reflection=False)
    return moved, _resample(moved, fit.scale * fit.rotation, centre, fit.aligned.mean(axis=0))


def _resample(picture: NDArray, matrix: NDArray, centre: NDArray, source: NDArray) -> NDArray:
    """The picture whose pixel p is this one's `(p - centre) @ matrix + source`."""
    return ndimage.affine_transform(picture, matrix.T, source - centre @ matrix, order=1, mode="nearest")
