"""Geometry on hypercubes far larger than the articles', and the cost of drawing a report."""

from math import comb

from shadowcheck import geometry
from shadowcheck.claims import Study
from shadowcheck.report.verify_reports import html
from shadowcheck.studies import tesseract


def test_listing_the_squares_of_a_14_cube(race):
    squares, _ = race(lambda: geometry.hypercube_faces(14, 2))
    assert len(squares) == comb(14, 2) * 2**12


def test_distance_classes_of_a_12_cube(race):
    cube = geometry.hypercube(12)
    classes, _ = race(lambda: geometry.distance_classes(cube))
    assert len(classes) == 12


def test_drawing_the_turning_tesseract(race):
    study = Study("tesseract", tesseract.ARTICLE, [tesseract.turning.six_planes()])
    page, _ = race(lambda: html([study]))
    assert "Play" in page
