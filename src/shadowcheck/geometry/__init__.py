"""Shapes whose geometry is known exactly, and the rotations and projections that distort them."""

from shadowcheck.geometry.hypercubes import hypercube, hypercube_faces
from shadowcheck.geometry.lengths import (
    coincident_pairs,
    distance_classes,
    distance_cv,
    edge_angles,
    edge_lengths,
)
from shadowcheck.geometry.projections import (
    hidden_axis,
    parallel_projection,
    perspective_projection,
    random_projection,
)
from shadowcheck.geometry.rings import graph_laplacian, linked_rings, linking_number, ring_points
from shadowcheck.geometry.roll import Roll, arc_length, graph_paths, path_round_disc, swiss_roll
from shadowcheck.geometry.rotations import PLANES, double_rotation, plane_rotation, random_rotation

__all__ = [
    "PLANES",
    "Roll",
    "arc_length",
    "coincident_pairs",
    "distance_classes",
    "distance_cv",
    "double_rotation",
    "edge_angles",
    "edge_lengths",
    "graph_laplacian",
    "graph_paths",
    "hidden_axis",
    "hypercube",
    "hypercube_faces",
    "linked_rings",
    "linking_number",
    "parallel_projection",
    "path_round_disc",
    "perspective_projection",
    "plane_rotation",
    "random_projection",
    "random_rotation",
    "ring_points",
    "swiss_roll",
]
