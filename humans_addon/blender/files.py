"""Opening a character's file in place of the open one, and what Blender's importers and exporters share."""

import struct
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, cast

import addon_utils
import bpy

from ..engine.body.vrm import vrm_parts
from ..engine.errors import HumansError
from ..engine.export.gltf import document_of
from ..engine.files import check_suffix
from ..engine.job.job import DEFAULT_FPS
from .actions.curves import animated_paths, bone_in
from .actions.ownership import strips
from .rig.mapping import remember
from .rig.skeleton import read_hierarchy
from .rig.skins import widgets_of
from .scene import current_scene, frame_rate, scene_armatures

# By suffix: the add-on that Blender ships for the format, and how to import it.
_IMPORTERS: dict[str, tuple[str, Callable[..., Any]]] = {
    ".fbx": ("io_scene_fbx", lambda path: _import_fbx(path)),
    ".glb": ("io_scene_gltf2", lambda path: bpy.ops.import_scene.gltf(filepath=path)),
    ".gltf": ("io_scene_gltf2", lambda path: bpy.ops.import_scene.gltf(filepath=path)),
    ".vrm": ("io_scene_gltf2", lambda path: _import_vrm(path)),
    ".bvh": ("io_anim_bvh", lambda path: bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True)),
}
CHARACTER_SUFFIXES = (".blend", *_IMPORTERS)
_LONGEST_CAUSE = 300  # letters


@dataclass(frozen=True)
class ImportedFile:
    """The file that the open scene was imported from."""

    path: Path
    scene: int  # its session_uid
    fps: float  # the rate at which the importer laid the clips out
    clips: dict[str, str]  # the file's own name for each action

    def clips_of(self, armature: Any) -> dict[str, Any]:
        actions = {name: bpy.data.actions[action] for action, name in self.clips.items() if action in bpy.data.actions}
        return {name: action for name, action in actions.items() if _keys_bones_of(action, armature)}

    def beyond(self, kept: Collection[Any]) -> Iterator[str]:
        """The names of the objects and clips that an export of the objects `kept` would not hold."""
        known = {*kept, *(widget for item in kept if item.pose for widget in widgets_of(item))}
        yield from (item.name for item in current_scene().objects if item.data and item not in known)
        for action in (action for action in bpy.data.actions if action.name in self.clips):
            paths = animated_paths(action)
            if any(path.startswith("key_blocks") for path in paths) or not any(map(bone_in, paths)):
                yield self.clips[action.name]


_source: ImportedFile | None = None


def opened(path: Path) -> ImportedFile | None:
    """What is known of that file, if the open scene was imported from it."""
    is_open = _source and (_source.path, _source.scene) == (path.resolve(), current_scene().session_uid)
    return _source if is_open else None


def open_character(path: str | Path) -> None:
    """Open a .blend without running its scripts, or import another format into an empty scene."""
    global _source
    file = Path(path).absolute()
    with _reading(path) as suffix:
        if suffix == ".blend":
            _check_finished(bpy.ops.wm.open_mainfile(filepath=str(file), use_scripts=False), path)
        else:
            open_empty()
            import_file(path)
            _source = _imported(file)


def import_file(path: str | Path) -> list[Any]:
    """Into the current scene. A .blend's scenes are appended instead, with all its actions, and returned."""
    file = str(Path(path).absolute())
    with _reading(path) as suffix:
        if suffix == ".blend":
            library: Any = bpy.data.libraries.load(file)
            with library as (theirs, ours):
                ours.scenes = theirs.scenes
                ours.actions = theirs.actions
            return list(ours.scenes)
        module, importer = _IMPORTERS[suffix]
        with addon(module):
            _check_finished(importer(file), path)
        return []


def _check_finished(outcome: Any, path: str | Path) -> None:
    if "FINISHED" not in outcome:
        raise HumansError(f"cannot open {path}; if it is damaged, export it again")


@contextmanager
def _reading(path: str | Path) -> Iterator[str]:
    """Round whatever reads a character's file. It gives the suffix."""
    suffix = check_suffix(path, CHARACTER_SUFFIXES, "open")
    try:
        Path(path).open("rb").close()
    except OSError as problem:
        raise HumansError(f"cannot read {path}: {problem.strerror}; check the path") from None
    try:
        yield suffix
    except (RuntimeError, OSError, ValueError) as problem:
        if "draco" in str(problem).lower():
            raise HumansError(
                f"cannot open {path}: this build of Blender has no Draco decoder; "
                "export the file without mesh compression, or use a Blender from blender.org"
            ) from None
        old_importer = suffix == ".fbx" and not _has_new_fbx_importer()
        way_out = "Blender 4.5 and later read more FBX files, and " * old_importer + "if it is damaged, export it again"
        raise HumansError(f"cannot open {path} ({_cause(problem)}); {way_out}") from None


def _has_new_fbx_importer() -> bool:
    return "fbx_import" in dir(bpy.ops.wm)


def _import_fbx(path: str) -> Any:
    """By Blender's new importer where there is one: it reads files that the old one cannot."""
    operators: Any = bpy.ops
    importer = operators.wm.fbx_import if _has_new_fbx_importer() else operators.import_scene.fbx
    return importer(filepath=path)


def _import_vrm(path: str) -> Any:
    outcome = bpy.ops.import_scene.gltf(filepath=path)
    for armature in scene_armatures():
        # Without a usable table of bones, it is detected as any other.
        with suppress(HumansError, LookupError, TypeError, ValueError, struct.error):
            parts = vrm_parts(document_of(Path(path).read_bytes()), read_hierarchy(armature))
            remember(armature, "The VRM's own", parts)
    return outcome


def _imported(file: Path) -> ImportedFile:
    """The glTF importer names a track after each clip. The FBX importers put its name after the object's."""
    scene = current_scene()
    clips = {action.name: (action.name.split("|") * 2)[1] for action in bpy.data.actions}
    clips |= {strip.action.name: track.name for item in scene.objects for track, strip in strips(item)}
    return ImportedFile(file.resolve(), scene.session_uid, frame_rate(scene), clips)


def _keys_bones_of(action: Any, armature: Any) -> bool:
    return any(bone_in(path) in armature.pose.bones for path in animated_paths(action))


def open_empty() -> None:
    """Start a new, empty file. The user's preferences and add-ons stay."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = round(DEFAULT_FPS)


@contextmanager
def addon(name: str) -> Iterator[None]:
    """One of Blender's own, for the block. If the user has switched it off, it is so again afterwards."""
    with ExitStack() as undo:
        _, loaded = cast(tuple[bool, bool], addon_utils.check(name))
        if not loaded:
            preferences = bpy.context.preferences
            undo.callback(setattr, preferences, "is_dirty", preferences.is_dirty)
            undo.callback(addon_utils.disable, name, default_set=True)
            if addon_utils.enable(name, default_set=True) is None:  # the glTF add-on reads its own preferences
                raise HumansError(
                    f"this Blender cannot load its {name} add-on; use an official build, or another format"
                )
        yield


@contextmanager
def writing(what: str) -> Iterator[None]:
    """Round an operator that writes a file."""
    try:
        yield
    except RuntimeError as problem:
        raise HumansError(f"cannot write {what} ({_cause(problem)}); check the free space") from None


def save_copy(path: Path) -> None:
    """Of the open file, as a .blend."""
    with writing("the .blend file"):
        bpy.ops.wm.save_as_mainfile(filepath=str(path), copy=True, compress=True)


def _cause(problem: Exception) -> str:
    """The one telling line of an operator's failure, which may hold a whole traceback. Ctrl-C is passed on."""
    if KeyboardInterrupt.__name__ in str(problem):
        raise KeyboardInterrupt from None
    lines = [line.strip() for line in str(problem).splitlines() if line.strip() and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").rstrip(".")[:_LONGEST_CAUSE] if lines else "no reason given"
