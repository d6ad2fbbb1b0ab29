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


def rest_of(path: str) -> tuple[int, ...] | None:
    """The value at rest of the channel that a path names; None if that is no transform."""
    return REST.get(path.rpartition(".")[2])


def is_transform(path: str) -> bool:
    return rest_of(path) is not None


def rows_of(items: Any, name: str, width: int, dtype: type = np.float32) -> Array:
    """[items, width] one property of each item of a collection."""
    rows: Array = np.empty((len(items), width), dtype)
    items.foreach_get(name, rows.ravel())
    return rows


def matrices_of(bones: Any, name: str) -> Reals:
    """[bones, 4, 4]"""
    return rows_of(bones, name, 16).reshape(-1, 4, 4).transpose(0, 2, 1)


def points_of(items: Any, name: str) -> Reals:
    """[items, 3]"""
    return rows_of(items, name, 3).astype(float)


def vertices_of(mesh: Any) -> Reals:
    """[vertices, 3]"""
    if mesh.is_editmode:  # its attributes are then the edit mesh's, which has none for positions
        return points_of(mesh.vertices, "co")
    return points_of(mesh.attributes["position"].data, "vector") if len(mesh.vertices) else np.empty((0, 3))


def nearest_of(points: Reals, places: Reals) -> Indices:
    """[places] the index of the point that is nearest to each."""
    tree = KDTree(len(points))
    for index, point in enumerate(points.tolist()):
        tree.insert(point, index)
    tree.balance()
    return np.array([tree.find(place)[1] for place in places.tolist()], int)


def triangles_of(mesh: Any) -> Indices:
    """[triangles, 3] the vertices of each."""
    return rows_of(mesh.loop_triangles, "vertices", 3, np.int32)


def channel_of(bones: Any, name: str) -> Reals:
    """[bones, components] one of the pose bones' `REST` channels."""
    return rows_of(bones, name, len(REST[name]))


def set_channel(bones: Any, name: str, values: Array) -> None:
    bones.foreach_set(name, np.ascontiguousarray(values, np.float32).ravel())


def rest_pose(bones: Any) -> None:
    for name, rest in REST.items():
        set_channel(bones, name, np.tile(rest, (len(bones), 1)))
