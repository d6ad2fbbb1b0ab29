"""What a preview shows around the character: the chequered world, its holds and paths, and a mark at each contact."""

from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ...engine.body.body import STANDARD_LEG
from ...engine.maths import quaternion
from ...engine.maths.arrays import UP, Reals, cross, unit, vectors
from ...engine.motion import Motion
from ...engine.scene.world import World
from ..actions.curves import only_slot
from ..actions.layers import assign_action
from ..actions.writing import Channels, fill
from ..state import assign

Colour = tuple[float, float, float]

_FLOOR = ((0.89, 0.89, 0.89), (0.98, 0.98, 0.98))
_WALL = ((0.66, 0.72, 0.8), (0.72, 0.78, 0.86))
_TILE_LEGS = 0.25 / STANDARD_LEG  # a quarter of a metre under an adult
_MARKS = {"L": (0.85, 0.16, 0.08), "R": (0.06, 0.3, 0.85)}
_MOVERS = (0.8, 0.6, 0.35)
_GUIDES = (0.1, 0.55, 0.25)
_LEVEL = 0.7  # the least Z of a floor's normal
_PLANE_MARGIN = 40  # heights of the body
_TILE_PIXELS = 64
# In leg lengths.
_HOLD_RADIUS = 0.04
_PATH_RADIUS = 0.012
_MARK_RADIUS = 0.075
_MARK_LIFT = 0.001
_MARK_REACH = 0.03  # from a contact to the surface that gets its mark
_OCTAHEDRON = np.array([np.diag([x, y, z]) for x in (1, -1) for y in (1, -1) for z in (1, -1)])


def add_scenery(scene: bpy.types.Scene, motion: Motion, world: World) -> None:
    placement = motion.body.placement
    leg = motion.body.leg * placement.scale
    matrices = world.matrices(motion.times, motion.moved)
    if world.triangles is not None:
        for name, own in matrices.items():
            _add_mover(scene, world.triangles[world.faces_of([name])], own)
    world = world.keeping(~world.faces_of(matrices))
    triangles = _plane(motion) if world.triangles is None else world.triangles
    normals = np.abs(unit(cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])))
    level = normals[:, 2] > _LEVEL
    _add_chequered(scene, triangles[level], placement.from_world(triangles[level])[..., :2] / motion.body.leg, _FLOOR)
    walls = triangles[~level] / leg
    along = np.where(normals[~level, :1] > normals[~level, 1:2], walls[..., 1], walls[..., 0])
    _add_chequered(scene, triangles[~level], np.stack([along, walls[..., 2]], axis=-1), _WALL)
    _add_marks(scene, motion, solid(triangles))
    beads = [(hold.point, _HOLD_RADIUS) for hold in world.holds]
    beads += [(point, _PATH_RADIUS) for curve in world.curves.values() for point in curve.points]
    _add_polygons(scene, np.reshape([point + size * leg * _OCTAHEDRON for point, size in beads], (-1, 3, 3)), _GUIDES)


def solid(triangles: Reals) -> Any:
    return BVHTree.FromPolygons(triangles.reshape(-1, 3).tolist(), _faces(triangles), all_triangles=True)


def add_object(scene: bpy.types.Scene, data: bpy.types.ID) -> bpy.types.Object:
    added = bpy.data.objects.new("Preview", data)
    scene.collection.objects.link(added)
    return added


def add_mesh(scene: bpy.types.Scene, points: Reals, faces: list[list[int]], colour: Colour) -> bpy.types.Object:
    mesh = bpy.data.meshes.new("Preview")
    material = bpy.data.materials.new("Preview")
    mesh.from_pydata(points.tolist(), [], faces)
    assign(material, diffuse_color=(*colour, 1.0), roughness=1.0)
    mesh.materials.append(material)
    added = add_object(scene, mesh)
    added.display.show_shadows = False
    return added


def _faces(polygons: Reals) -> list[list[int]]:
    return np.arange(polygons.size // 3).reshape(polygons.shape[:2]).tolist()


def _add_polygons(scene: bpy.types.Scene, polygons: Reals, colour: Colour) -> bpy.types.Object:
    """From [polygons, corners, 3]."""
    return add_mesh(scene, polygons.reshape(-1, 3), _faces(polygons), colour)


def _add_mover(scene: bpy.types.Scene, triangles: Reals, matrices: Reals) -> None:
    item = _add_polygons(scene, triangles, _MOVERS)
    item.rotation_mode = "QUATERNION"
    turns = quaternion.continuous(quaternion.of_transform(matrices))
    action = bpy.data.actions.new("Preview")
    channels = [Channels("", "location", matrices[:, :3, 3]), Channels("", "rotation_quaternion", turns)]
    fill(action, item, channels, scene.frame_start + np.arange(len(matrices)))
    assign_action(item.animation_data_create(), action, only_slot(action))


def _plane(motion: Motion) -> Reals:
    margin = _PLANE_MARGIN * motion.body.height
    low, high = motion.travel.min(axis=0) - margin, motion.travel.max(axis=0) + margin
    corners = np.array([(low[0], low[1], 0), (high[0], low[1], 0), (high[0], high[1], 0), (low[0], high[1], 0)])
    return motion.body.placement.to_world(corners)[[[0, 1, 2], [0, 2, 3]]]


def _add_chequered(scene: bpy.types.Scene, triangles: Reals, flat: Reals, colours: tuple[Colour, Colour]) -> None:
    """`flat` lays each corner out in two dimensions, in leg lengths."""
    if not len(triangles):
        return
    mesh = _add_polygons(scene, triangles, colours[0]).data
    mesh.uv_layers.new().data.foreach_set("uv", (flat / (2 * _TILE_LEGS)).ravel())
    image: Any = bpy.data.images.new("Preview", 2 * _TILE_PIXELS, 2 * _TILE_PIXELS)
    squares = np.kron([[0, 1], [1, 0]], np.ones((_TILE_PIXELS, _TILE_PIXELS), int))
    pixels = np.array([(*colour, 1.0) for colour in colours])[squares]
    image.pixels.foreach_set(pixels.astype(np.float32).ravel())
    material = mesh.materials[0]
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    nodes = material.node_tree.nodes
    nodes.active = nodes.new("ShaderNodeTexImage")
    nodes.active.image = image


def _add_marks(scene: bpy.types.Scene, motion: Motion, ground: BVHTree) -> None:
    """A disc under each contact with a surface: a foot that slides leaves its mark."""
    placement = motion.body.placement
    leg = motion.body.leg * placement.scale
    angle = np.linspace(0, 2 * np.pi, 20, endpoint=False)
    disc = leg * vectors(_MARK_RADIUS * np.cos(angle), _MARK_RADIUS * np.sin(angle), _MARK_LIFT)
    for side, colour in _MARKS.items():
        places = [placement.to_world(np.array(each.position)) for each in motion.contacts if each.limb.endswith(side)]
        nearest: list[Any] = [ground.find_nearest(Vector(place.tolist()), _MARK_REACH * leg) for place in places]
        discs = [
            np.array(point) + quaternion.rotate(quaternion.between(UP, np.copysign(1, up.z) * np.array(up)), disc)
            for point, up, *_ in nearest
            if point is not None
        ]
        _add_polygons(scene, np.reshape(discs, (-1, len(disc), 3)), colour)
