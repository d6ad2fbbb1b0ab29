"""Writing a baked character to a file. The scene is left as it was."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import bpy

from ..engine.export.bvh import write_bvh
from ..engine.files import check_suffix
from ..engine.motion import Motion
from .actions.curves import shift_keys
from .files import require_addon, save_copy, writing
from .rig.character import Character
from .scene import current_scene, frame_rate, stage
from .state import assign, changed

CLIP_SUFFIXES = (".blend", ".glb", ".fbx", ".bvh")


def export_clip(path: Path, character: Character, motion: Motion) -> None:
    """A .blend holds the whole file. The other formats hold the character and its active action, from time 0."""
    suffix = check_suffix(path, CLIP_SUFFIXES, "write")
    with writing(f"the {suffix} file"):
        if suffix == ".blend":
            save_copy(path)
        elif suffix == ".bvh":
            with path.open("w", encoding="utf-8", newline="\n") as file:
                write_bvh(file, motion, frame_rate(current_scene()), character.joint_names)
        else:
            with _clip_alone(character) as scene:
                (_export_glb if suffix == ".glb" else _export_fbx)(path, character, scene)


def belongings(character: Character) -> list[bpy.types.Object]:
    """The meshes that make up the character: its skins and whatever it carries, unless hidden from renders."""
    widgets = {bone.custom_shape for bone in character.armature.pose.bones}
    present = set(current_scene().objects)
    meshes = dict.fromkeys([*character.skins, *character.armature.children_recursive])
    return [item for item in meshes if item.type == "MESH" and item in present - widgets and not item.hide_render]


@contextmanager
def _clip_alone(character: Character) -> Iterator[bpy.types.Scene]:
    """A scene of just the character, whose clip starts on frame 0 with no other track beneath it."""
    animation = character.armature.animation_data
    action = animation.action
    with stage(action.name, [character.armature, *belongings(character)]) as scene, ExitStack() as undo:
        window = bpy.context.window  # the glTF exporter leaves it on the scene that it has written
        undo.callback(assign, window, scene=window.scene, view_layer=window.view_layer)
        undo.enter_context(changed(animation, use_nla=False))
        shift_keys(action, -scene.frame_start)
        undo.callback(shift_keys, action, scene.frame_start)
        assign(scene, frame_end=scene.frame_end - scene.frame_start, frame_start=0)
        scene.frame_set(0)
        yield scene


def _export_glb(path: Path, character: Character, scene: bpy.types.Scene) -> None:
    require_addon("io_scene_gltf2")
    scene.render.fps_base = 1 / scene.render.fps_base  # the exporter multiplies by the base where Blender divides
    bpy.ops.export_scene.gltf(
        filepath=str(path),
        export_format="GLB",
        use_active_scene=True,
        export_apply=any(item.type != "ARMATURE" for skin in character.skins for item in skin.modifiers),
        export_def_bones=_has_controls(character),
        export_animation_mode="ACTIVE_ACTIONS",
        export_nla_strips_merged_animation_name=scene.name,
        export_anim_single_armature=False,  # or 4.2 merges every other action into ours
        export_frame_range=True,
        export_morph_animation=False,
    )


def _export_fbx(path: Path, character: Character, scene: bpy.types.Scene) -> None:
    require_addon("io_scene_fbx")
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        add_leaf_bones=False,
        use_armature_deform_only=_has_controls(character),
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0,
        path_mode="COPY",
        embed_textures=True,
    )


def _has_controls(character: Character) -> bool:
    """Whether the deforming bones are driven by others, which an export can then leave out."""
    return any(bone.constraints and bone.bone.use_deform for bone in character.armature.pose.bones)
