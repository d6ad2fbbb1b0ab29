"""Turns the mannequin's bones and parts into Blender objects."""

import math
from typing import cast

import bpy
import numpy as np

from ...engine.maths.arrays import Reals
from ..scene import metres_per_unit
from .bones import BONES, HEIGHT, PREFIX
from .figure import JOINT, WOOD, BodyPart, parts
from .shapes import surface

_NAME = "Mannequin"
_MATERIALS = {WOOD: ("Mannequin maple", (0.8, 0.55, 0.3, 1.0)), JOINT: ("Mannequin walnut", (0.13, 0.06, 0.03, 1.0))}
_ROUGHNESS = 0.45
_SHARP = math.radians(60)  # between faces that are not shaded as one
_UPRIGHT = 0.7  # the least that an upright bone rises, against its length


def add_mannequin() -> bpy.types.Object:
    """Add a skinned figure, 1.75 m tall in the scene's units, at the 3D cursor. Its armature is returned, selected."""
    context = bpy.context
    if context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for other in context.selected_objects:
        other.select_set(False)
    size = 1 / metres_per_unit(context.scene)
    armature = _add_armature(size)
    armature.location = context.scene.cursor.location
    _add_skin(armature, size)
    context.view_layer.update()
    return armature


def _link(name: str, data: bpy.types.ID) -> bpy.types.Object:
    """A new object in the active collection, or in the scene's own if that one is hidden or not ours to change."""
    context = bpy.context
    added = bpy.data.objects.new(name, data)
    collection = context.collection
    locked = collection.library or collection.override_library or collection.hide_select
    usable = context.view_layer.active_layer_collection.is_visible and not locked
    (collection if usable else context.scene.collection).objects.link(added)
    return added


def _add_armature(size: float) -> bpy.types.Object:
    data = bpy.data.armatures.new(_NAME)
    data.display_type = "STICK"
    armature = _link(_NAME, data)
    armature.select_set(True)
    bpy.context.view_layer.objects.active = armature
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail) in BONES.items():
        bone = data.edit_bones.new(PREFIX + name)
        bone.head = (size * head).tolist()
        bone.tail = (size * tail).tolist()
        bone.parent = data.edit_bones[PREFIX + parent] if parent else None
        upright = abs(tail[2] - head[2]) > _UPRIGHT * math.dist(head, tail)
        bone.align_roll((0, -1, 0) if upright else (0, 0, 1 if head[2] < HEIGHT / 2 else -1))
    bpy.ops.object.mode_set(mode="OBJECT")
    return armature


def _add_skin(armature: bpy.types.Object, size: float) -> None:
    mesh = bpy.data.meshes.new(_NAME)
    figure = parts()
    surfaces = [surface(part.shape) for part in figure]
    starts = np.cumsum([0, *(len(points) for points, _ in surfaces)]).tolist()
    faces = [[start + i for i in face] for start, (_, own) in zip(starts, surfaces, strict=False) for face in own]
    mesh.from_pydata((size * np.concatenate([points for points, _ in surfaces])).tolist(), [], faces)
    for index in sorted(_MATERIALS):
        mesh.materials.append(_material(*_MATERIALS[index]))
    materials = np.repeat([part.material for part in figure], [len(own) for _, own in surfaces])
    mesh.polygons.foreach_set("material_index", materials.tolist())
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=_SHARP)

    skin = _link(f"{_NAME} body", mesh)
    skin.parent = armature
    cast(bpy.types.ArmatureModifier, skin.modifiers.new("Armature", "ARMATURE")).object = armature
    for part, start, (points, _) in zip(figure, starts, surfaces, strict=False):
        _weigh(skin, part, start, points)


def _weigh(skin: bpy.types.Object, part: BodyPart, start: int, points: Reals) -> None:
    middles = [(BONES[name].head[2] + BONES[name].tail[2]) / 2 for name in part.bones]
    for name, own in zip(part.bones, np.eye(len(middles)), strict=True):
        group = skin.vertex_groups.get(PREFIX + name) or skin.vertex_groups.new(name=PREFIX + name)
        weights = np.interp(points[:, 2], middles, own)
        for weight in np.unique(weights[weights > 0]):
            group.add((start + np.flatnonzero(weights == weight)).tolist(), weight, "REPLACE")


def _material(name: str, colour: tuple[float, float, float, float]) -> bpy.types.Material:
    if name in bpy.data.materials:
        return bpy.data.materials[name]
    material = bpy.data.materials.new(name)
    material.diffuse_color = colour
    material.roughness = _ROUGHNESS
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    inputs = {socket.identifier: socket for socket in shader.inputs}
    inputs["Base Color"].default_value = colour
    inputs["Roughness"].default_value = material.roughness
    return material
