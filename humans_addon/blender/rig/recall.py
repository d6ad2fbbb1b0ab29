"""Remembers the characters that were read, for as long as nothing that went into the reading has changed.

Blender has no quick way to read a mesh's weights, so they cannot be compared. But any edit to a mesh, its weights or
its object's modifiers makes Blender copy that mesh afresh for evaluation, while posing and playing do not. A stamp on
the evaluated copy therefore lasts exactly as long as the mesh stays the same, and it never reaches the user's file.
"""

from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from typing import Any

from ...engine.errors import RigError
from ..actions.ownership import return_to_start
from ..scene import current_scene, metres_per_unit
from ..state import evaluable, evaluated, update
from .character import Character, controlling, read_character
from .mapping import CORRECTIONS, named_mapping
from .skeleton import read_hierarchy, rest_matrices
from .skins import find_skins
from .stature import Stature, read_heels, read_sizes

_STAMP = "humans_stamp"
_MOST_REMEMBERED = 16
_stamps = count(1)
_known: dict[int, tuple[Any, Character]] = {}


def recall_character(armature: Any, mapping: str | None = None, height: float | None = None) -> Character:
    """What `read_character` gives, at a fraction of its cost from the second time on."""
    if getattr(armature, "type", None) != "ARMATURE" or armature.library:
        return read_character(armature, mapping, height)
    armature = controlling(armature)
    with evaluable(armature):
        _check_evaluated(armature)
        skins = find_skins(armature)
        state = _state(armature, skins, mapping, height)
        before, character = _known.pop(armature.session_uid, (None, None))
        if character is None or state is None or state != before or _has_new_stature(armature, character):
            character = read_character(armature, mapping, height)
    _known[armature.session_uid] = state, character
    for oldest in list(_known)[:-_MOST_REMEMBERED]:
        del _known[oldest]
    return replace(character, armature=armature, skins=skins)  # an undo renews Blender's objects


def _has_new_stature(armature: Any, character: Character) -> bool:
    return Stature(read_sizes(armature), read_heels(armature, character.body)) != character.stature


def _check_evaluated(armature: Any) -> None:
    if not evaluated(armature).is_evaluated:
        raise RigError(
            f"Blender does not evaluate '{armature.name}': enable its collection in the view layer and in viewports."
        )


def _state(armature: Any, skins: tuple[Any, ...], mapping: str | None, height: float | None) -> Any:
    """Equal for equal readings. None if the reading depends on more than can be watched."""
    if not all(_is_self_contained(skin, armature) for skin in skins):
        return None
    with ExitStack() as undo:
        return_to_start(undo, armature)
        update()
        places = [_rows(armature.matrix_world), *(_place(skin, armature) for skin in skins)]
    scene = current_scene()
    rig = read_hierarchy(armature)
    return (
        (rig, rest_matrices(armature).tobytes()),
        [(bone.use_deform, bone.use_connect) for bone in armature.data.bones],
        places,
        [_shape(skin) for skin in skins],
        metres_per_unit(scene),
        (scene.render.use_simplify, scene.render.simplify_subdivision),
        (armature.get(CORRECTIONS), mapping and vars(named_mapping(mapping)), height),
    )


def _is_self_contained(skin: Any, armature: Any) -> bool:
    """Whether it is evaluated, and shaped by nothing but its own data and the armature."""
    if not skin.visible_get() or skin.constraints or skin.animation_data:
        return False
    links = (
        getattr(modifier, field.identifier)
        for modifier in skin.modifiers
        for field in modifier.bl_rna.properties
        if field.type == "POINTER" and field.identifier not in ("rna_type", "custom_profile")
    )
    return all(link in (None, armature) for link in links)


def _place(skin: Any, armature: Any) -> Any:
    if skin.parent != armature:
        return _rows(skin.matrix_world)
    return _rows(skin.matrix_basis), _rows(skin.matrix_parent_inverse), skin.parent_type, skin.parent_bone


def _shape(skin: Any) -> Any:
    mesh = evaluated(skin.data)
    if mesh.is_evaluated and _STAMP not in mesh:
        mesh[_STAMP] = next(_stamps)
    keys = skin.data.shape_keys.key_blocks if skin.data.shape_keys else ()
    stamp = mesh.get(_STAMP) or next(_stamps)
    return skin.session_uid, stamp, skin.hide_render, skin.vertex_groups.keys(), [(key.value, key.mute) for key in keys]


def _rows(matrix: Any) -> list[tuple[float, ...]]:
    return [tuple(row) for row in matrix]
