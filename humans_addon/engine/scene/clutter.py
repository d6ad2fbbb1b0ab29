"""Grass and small debris, which people walk through or over without a thought.

They are known by shape, piece by piece, since a lawn may be one mesh with its ground, or a million instances.
"""

from collections.abc import Collection

import numpy as np

from ..maths.arrays import Indices, Mask, Reals, dot, length
from ..maths.plane import flattened
from .raster import face_normals
from .solids import Solids
from .world import Role, World

# Metres, for an adult.
PLANT = 0.6  # the most that one is high or wide
DEBRIS_WIDTH = 0.15
DEBRIS_HEIGHT = 0.08
LEAF = 0.003  # the most volume per area of surface: a leg of a stool has more
RESTING = 0.05  # over the ground
PATCH = 0.5  # the width of a square
PAVED = 0.35  # stones that cover this share of one are its ground
WELD = 1e-4
_STEEP = 0.7  # the most that the normal of a plant's face rises
_CORNER_HASH = np.array([0x1E3779B97F4A7C15, 0x42B2AE3D27D4EB4F, 0x165667B19E3779F9])
_PATCH_HASH = np.array([1, 1e6, 1e12])


def without_clutter(world: World, size: float, wanted: Collection[str] = ()) -> World:
    """`size` is in scene units per metre of an adult. Objects that are `wanted`, or have a role, stay whole."""
    if world.triangles is None or world.owners is None:
        return world
    free = np.array([each.role is Role.DEFAULT and each.name not in wanted for each in world.objects])[world.owners]
    normals = face_normals(world.triangles) / size**2
    areas = length(normals)
    upright = free & (np.abs(normals[:, 2]) < _STEEP * areas) & (areas < 2 * PLANT**2)
    faces = np.flatnonzero(np.isin(world.owners, np.unique(world.owners[upright])) & np.isfinite(areas))
    if not len(faces):
        return world
    triangles = world.triangles[faces] / size
    pieces = _pieces(triangles, world.owners[faces])
    slight, bases = _slight(triangles, pieces)
    if not slight.any():
        return world
    solid = np.ones(len(areas), bool)
    solid[faces] = ~slight[pieces]
    rest = Solids(world.triangles[solid & np.isfinite(areas)] / size)
    floors = rest.floor(flattened(bases[slight]), bases[slight, 2] + PLANT / 2) if solid.any() else -np.inf
    slight[slight] = bases[slight, 2] - floors < RESTING  # a hold on a wall is not
    solid[faces] = ~slight[pieces]
    return world.keeping(solid)


def _pieces(triangles: Reals, owners: Indices) -> Indices:
    """Each triangle's connected component within its object, numbered from 0. Corners in one place are joined."""
    cells = np.rint(triangles / WELD).astype(np.int64)
    hashes = cells @ _CORNER_HASH + owners[:, None]
    corners = np.unique(hashes, return_inverse=True)[1].reshape(-1, 3)
    roots = np.arange(corners.max() + 1)
    edges = np.concatenate([corners[:, :2], corners[:, 1:]])
    while len(edges):  # union-find, for all edges at once: hook, then compress
        roots[np.maximum(*edges.T)] = np.minimum(*edges.T)
        while not np.array_equal(higher := roots[roots], roots):
            roots = higher
        edges = roots[edges]
        edges = edges[edges[:, 0] != edges[:, 1]]
    return np.unique(roots[corners[:, 0]], return_inverse=True)[1]


def _slight(triangles: Reals, pieces: Indices) -> tuple[Mask, Reals]:
    """Which pieces are plants or loose debris, and the middle of each one's base."""
    order = np.argsort(pieces, kind="stable")
    triangles = triangles[order]
    starts = np.searchsorted(pieces[order], np.arange(pieces.max() + 1))
    low, high = (pick.reduceat(triangles.reshape(-1, 3), 3 * starts) for pick in (np.minimum, np.maximum))
    width = (high - low)[:, :2].max(1)
    height = (high - low)[:, 2]
    bases = np.column_stack([(low + high)[:, :2] / 2, low[:, 2]])
    centred = triangles - ((low + high) / 2)[pieces[order], None]
    normals = face_normals(centred)
    area, level = np.add.reduceat([length(normals), np.abs(normals[:, 2])], starts, axis=1) / 2
    volume = np.abs(np.add.reduceat(dot(centred[:, 0], normals), starts)) / 6
    # A closed piece's normals cancel. The volume of one that is open, such as a bent blade, means nothing.
    thin = (volume < LEAF * area) | ((length(np.add.reduceat(normals, starts)) > area) & (width < height))
    plants = thin & (np.maximum(width, height) < PLANT) & (level < _STEEP * area)
    debris = (width < DEBRIS_WIDTH) & (height < DEBRIS_HEIGHT) & ~plants
    patches = np.unique(np.floor(bases / PATCH) @ _PATCH_HASH, return_inverse=True)[1]
    covered = np.bincount(patches, debris * (high - low)[:, :2].prod(1))[patches] / PATCH**2
    return plants | (debris & (covered < PAVED)), bases
