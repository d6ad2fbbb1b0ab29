"""Blender's data as arrays, each read or written in one call."""

from typing import Any

import numpy as np
from mathutils.kdtree import KDTree

from ..engine.maths.arrays import Array, Indices, Reals

# The channels of a transform, as they are at rest.
REST = {
    "location": (0, 0, 0),
    "rotation_quaternion": (1, 0, 0, 0),
    "rotation_euler": (0, 0, 0),
    "rotation_axis_angle": (0, 0, 1, 0),
    "scale": (1, 1, 1),
}


def matrices_of(bones: Any, name: str) -> Reals:
    """[bones, 4, 4]"""
    flat = np.empty(16 * len(bones), np.float32)
    bones.foreach_get(name, flat)
    return flat.reshape(-1, 4, 4).transpose(0, 2, 1)


def vertices_of(mesh: Any) -> Reals:
    """[vertices, 3]"""
    points = np.empty((len(mesh.vertices), 3), np.float32)
    if mesh.is_editmode:  # its attributes are then the edit mesh's, which has none for positions
        mesh.vertices.foreach_get("co", points.ravel())
    elif len(points):
        mesh.attributes["position"].data.foreach_get("vector", points.ravel())
    return points.astype(float)


def nearest_of(points: Array, places: Array) -> Array:
    """[places] the index of the point that is nearest to each."""
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return np.array([tree.find(place)[1] for place in places.tolist()], int)


def triangles_of(mesh: Any) -> Indices:
    """[triangles, 3] the vertices of each."""
    corners = np.empty((len(mesh.loop_triangles), 3), np.int32)
    mesh.loop_triangles.foreach_get("vertices", corners.ravel())
    return corners


def channel_of(bones: Any, name: str) -> Reals:
    """[bones, components] one of the pose bones' `REST` channels."""
    values = np.empty((len(bones), len(REST[name])), np.float32)
    bones.foreach_get(name, values.ravel())
    return values


def set_channel(bones: Any, name: str, values: Array) -> None:
    bones.foreach_set(name, np.ascontiguousarray(values, np.float32).ravel())


def rest_pose(bones: Any) -> None:
    for name, rest in REST.items():
        set_channel(bones, name, np.tile(rest, (len(bones), 1)))


def points_of(bones: Any, name: str) -> Reals:
    """[bones, 3]"""
    points = np.empty((len(bones), 3), np.float32)
    bones.foreach_get(name, points.ravel())
    return points.astype(float)
