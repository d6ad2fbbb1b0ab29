"""The scene that a preview is rendered in: light, the set, and sticks for a bare rig."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import bpy
import numpy as np
from mathutils import Matrix

from ...engine.errors import HumansError
from ...engine.maths.arrays import length
from ...engine.motion import Motion
from ...engine.scene.world import World
from ..mannequin.shapes import loft, surface
from ..rig.character import Character
from ..rig.skins import belongings
from ..scene import stage
from ..state import assign
from .scenery import add_mesh, add_object, add_scenery

_SKY = (0.42, 0.45, 0.5)
_STICKS = (0.8, 0.55, 0.3)
_SHORTEST_STICK = 1e-3  # leg lengths
_STICK_RADIUS = 0.035  # leg lengths, at the most
_STOUTEST = 0.25  # a stick's radius, against its length
_TAPER = 0.6  # its radius at the far end, against that


@contextmanager
def studio(character: Character, motion: Motion, world: World) -> Iterator[bpy.types.Scene]:
    """A scratch scene with a camera, ready to render."""
    _check_renderer()
    meshes = belongings(character.armature, character.skins)
    with stage("Preview", [character.armature, *meshes]) as scene:
        _light(scene)
        add_scenery(scene, motion, world)
        if not len(character.body.skin) or not set(meshes) & set(character.skins):
            _add_sticks(scene, character)
        scene.camera = add_object(scene, bpy.data.cameras.new("Preview"))
        yield scene


def _check_renderer() -> None:
    """On Linux with no display Blender draws through EGL, and crashes if that is missing."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        try:
            ctypes.CDLL("libEGL.so.1")
        except OSError:
            raise HumansError(
                "a preview needs EGL; on Debian or Ubuntu run: apt-get install libegl1 libegl-mesa0 libgl1-mesa-dri"
            ) from None


def _light(scene: bpy.types.Scene) -> None:
    scene.world = bpy.data.worlds.new("Preview")
    scene.world.color = _SKY
    assign(scene.render, engine="BLENDER_WORKBENCH", resolution_percentage=100, dither_intensity=0)
    assign(scene.view_settings, view_transform="Standard", exposure=0.9)
    assign(scene.display, render_aa="FXAA", light_direction=(0.2, 0.96, 0.2))  # its Y is up
    assign(scene.display.shading, light="STUDIO", color_type="TEXTURE", show_shadows=True, shadow_intensity=0.3)


def _add_sticks(scene: bpy.types.Scene, character: Character) -> None:
    armature = character.armature
    joints = character.body.joints
    bones = {index: armature.data.bones[name] for name, index in character.real_joints.items()}
    links = [(joints[index].parent, index) for index in bones if joints[index].parent in bones]
    spans = [(bones[parent], bones[child].head_local) for parent, child in links]
    spans += [(bone, bone.tail_local) for index, bone in bones.items() if index not in dict(links)]
    leg = character.body.leg * character.body.placement.scale / armature.matrix_world.median_scale
    for bone, end in spans:
        along = np.array(end - bone.head_local)
        if (span := min(float(length(along)), leg)) > _SHORTEST_STICK * leg:
            radius = min(_STOUTEST * span, _STICK_RADIUS * leg)
            sections = [(0.0, radius, radius, 0.0), (span, _TAPER * radius, _TAPER * radius, 0.0)]
            across = np.eye(3)[np.abs(along).argmin()]
            shape = loft(np.array(bone.head_local), along, across, sections, (radius, radius), grid=(9, 10))
            stick = add_mesh(scene, *surface(shape), _STICKS)
            stick.data.shade_smooth()
            stick.display.show_shadows = True
            assign(stick, parent=armature, parent_type="BONE", parent_bone=bone.name)
            stick.matrix_parent_inverse = (bone.matrix_local @ Matrix.Translation((0, bone.length, 0))).inverted()
