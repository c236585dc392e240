"""Pictures for eigenfaces: handwritten digits, or a folder with one subfolder a person."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps
from sklearn.datasets import load_digits

from shadowcheck import InputError

FORMATS = ("PNG", "JPEG", "PPM", "BMP", "GIF", "TIFF", "WEBP")
LAYOUT = "Give each person a subfolder of at least 3 aligned pictures, all of one size."
MAX_PICTURES = 5_000
MIN_SIDE, MAX_SIDE = 8, 64


@dataclass(frozen=True)
class Faces:
    """Grey `pictures` (count x height x width, from 0 to 1), and the number of each one's person."""

    pictures: NDArray
    people: NDArray


def digits() -> Faces:
    """Handwritten digits in place of faces: each of the ten digits is a person."""
    data = load_digits()
    return Faces(data.images / 16, data.target)


def read_faces(folder: Path) -> Faces:
    """Read every subfolder's pictures in grey, shrunk to at most 64 pixels a side.

    Hidden entries, and files outside the subfolders, are ignored.
    """
    groups = _list_pictures(folder)
    paths = [path for group in groups for path in group]
    size = _read_picture(paths[0])[1]
    pictures: list[NDArray] = []
    seen: dict[bytes, Path] = {}
    for path in paths:
        picture, its_size = _read_picture(path)
        if its_size != size:
            raise InputError(
                f"{path} is {its_size[0]} x {its_size[1]} pixels but {paths[0]} is {size[0]} x {size[1]}. "
                "Crop or resize the pictures to one size."
            )
        if (original := seen.setdefault(picture.tobytes(), path)) != path:
            raise InputError(f"{path} repeats {original}, so it could not be held out. Remove one of them.")
        pictures.append(picture)
    return Faces(np.array(pictures), np.repeat(range(len(groups)), [len(group) for group in groups]))


def _list_pictures(folder: Path) -> list[list[Path]]:
    try:
        groups = {person: _visible(person) for person in _visible(folder) if person.is_dir()}
    except OSError as error:
        raise InputError(f"Cannot read the folder {error.filename}: {error.strerror}. {LAYOUT}") from None
    if len(groups) < 2:
        raise InputError(
            f"{folder} must hold at least 2 people, but has {len(groups)} subfolder(s). {LAYOUT}"
        )
    for person, paths in groups.items():
        if len(paths) < 3:
            raise InputError(f"{person} holds {len(paths)} picture(s). {LAYOUT}")
    if (count := sum(map(len, groups.values()))) > MAX_PICTURES:
        raise InputError(f"{folder} holds {count:,} pictures, past the limit of {MAX_PICTURES:,}. Use fewer.")
    return list(groups.values())


def _visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))


def _read_picture(path: Path) -> tuple[NDArray, tuple[int, int]]:
    try:
        with Image.open(path, formats=FORMATS) as image:
            white = 65535 if image.mode.startswith("I") else 255
            grey = ImageOps.exif_transpose(image).convert("F")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise InputError(
            f"Cannot read {path} as a picture ({error}). Remove it, or save it as PNG, JPEG or PGM."
        ) from None
    if min(grey.size) < MIN_SIDE:
        raise InputError(f"{path} is {grey.width} x {grey.height} pixels. Use at least {MIN_SIDE} a side.")
    if not np.isfinite(np.asarray(grey)).all():
        raise InputError(f"{path} must be finite, but has a NaN or infinite pixel. Remove it.")
    shrink = min(1, MAX_SIDE / max(grey.size))
    width, height = (max(MIN_SIDE, round(side * shrink)) for side in grey.size)
    return np.asarray(grey.resize((width, height), Image.Resampling.BOX), dtype=float) / white, grey.size
