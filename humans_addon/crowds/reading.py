"""What a crowd needs from the scene. Whatever several members share is read once."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

import bpy
import numpy as np
from mathutils import Vector
from mathutils.geometry import tessellate_polygon

from ..blender.actions.ownership import playing, start_place
from ..blender.bulk import triangles_of, vertices_of
from ..blender.rig.character import Character, read_character
from ..blender.rig.mapping import CORRECTIONS
from ..blender.rig.skins import find_skins
from ..blender.sampling import record_actions
from ..blender.scene import current_scene, frame_rate, stage
from ..blender.world.objects import find_objects, guides, read_job_world
from ..blender.world.paths import read_curves
from ..engine.body.body import Body
from ..engine.crowd.options import Crowd
from ..engine.crowd.site import CrowdSite
from ..engine.errors import JobError
from ..engine.job.job import Job
from ..engine.maths.arrays import Reals, transformed
from ..engine.scene.world import World


class Reader:
    def __init__(self) -> None:
        self._characters: dict[Any, Character] = {}
        self._worlds: dict[Any, World] = {}

    def character(self, armature: Any, job: Job) -> Character:
        """A linked duplicate that is only moved and turned is not read again."""
        if getattr(armature, "type", None) != "ARMATURE" or armature.library or _is_moved_by_bake(armature):
            return read_character(armature, job.mapping, job.height)
        skins, world = find_skins(armature), np.array(armature.matrix_world)
        key = armature.data, job.mapping, job.height, armature.get(CORRECTIONS), *map(_look, skins)
        if (known := self._characters.get(key)) and _is_level(shift := world @ np.linalg.inv(known.world)):
            return replace(shifted(known, shift), armature=armature, skins=skins)
        self._characters[key] = read_character(armature, job.mapping, job.height)
        return self._characters[key]

    def world(self, character: Character, job: Job) -> World:
        guides(job, character.armature)  # the world is shared, but each member must be free to follow its objects
        if (key := (job.world, job.objects)) not in self._worlds:
            self._worlds[key] = read_job_world(job, character, job.seconds or 0.0)
        actions = record_actions(character, job, frame_rate(current_scene()))
        return replace(self._worlds[key], actions=actions) if actions else self._worlds[key]


def shifted(character: Character, shift: Reals) -> Character:
    """The same character after this level move of the whole of it."""
    carry, skeleton, old = partial(transformed, shift), character.skeleton, character.body.placement
    placement = replace(old, origin=carry(old.origin), heading=old.heading + math.atan2(shift[1, 0], shift[0, 0]))
    return replace(
        character,
        world=shift @ character.world,
        skeleton=skeleton.moved(carry),
        body=replace(character.body, placement=placement),
    )


def embodied(character: Character, body: Body) -> Character:
    """The same character, moved and scaled to be this body, which is its own at another place and size."""
    growth = np.diag([*[body.leg / character.body.leg] * 3, 1.0])
    shift = body.placement.matrix @ growth @ np.linalg.inv(character.body.placement.matrix)
    return replace(shifted(character, shift), body=body)


def read_site(crowd: Crowd, armature: Any) -> CrowdSite | None:
    if crowd.area is not None:
        (area,) = find_objects([crowd.area], armature).values()
        sights = find_objects(crowd.destinations, armature)
        return CrowdSite(
            _surface(area), (), {name: np.array(item.matrix_world)[:3, 3] for name, item in sights.items()}
        )
    if not crowd.paths:
        return None
    objects = find_objects(crowd.paths, armature)
    curves = read_curves(objects)
    for name in objects:
        if name not in curves or np.ptp(curves[name].points[:, :2], axis=0).max() < 1e-3:
            raise JobError(f'the path "{name}" is not a curve with any length; draw one with Add > Curve')
    return CrowdSite(paths=tuple(curves.values()))


def _surface(area: Any) -> Reals:
    """`[triangles, 3, 3]` in the world."""
    if (outline := read_curves({area.name: area}).get(area.name)) and outline.closed:
        points, corners = outline.points, np.array(tessellate_polygon([list(map(Vector, outline.points))]))
    elif area.type == "MESH":
        with stage("Area", [area]):
            shown = area.evaluated_get(bpy.context.evaluated_depsgraph_get())
            points = transformed(np.array(shown.matrix_world), vertices_of(shown.data))
            corners = triangles_of(shown.data)
    else:
        raise JobError(f'the area "{area.name}" is neither a mesh nor a closed curve; a plane will do')
    if not len(corners):
        raise JobError(f'the area "{area.name}" has no faces; fill it, or use a plane')
    return points[corners]


def _is_moved_by_bake(armature: Any) -> bool:
    return bool((action := playing(armature)) and start_place(action))


def _look(skin: Any) -> Any:
    place = np.array(skin.matrix_parent_inverse @ skin.matrix_basis).round(5).tobytes()
    return skin.data, skin.parent is None, skin.parent_bone, place, tuple(each.type for each in skin.modifiers)


def _is_level(shift: Reals) -> bool:
    """Whether it only moves, and turns about the vertical."""
    axes = shift[:3, :3]
    return np.allclose(axes @ axes.T, np.eye(3), atol=1e-5) and min(axes[2, 2], np.linalg.det(axes)) > 1 - 1e-5
