"""Opening a character's file in place of the open one, and what Blender's importers and exporters share."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, cast

import addon_utils
import bpy

from ..engine.errors import HumansError
from ..engine.files import check_suffix
from ..engine.job.job import DEFAULT_FPS

# By suffix: the add-on that Blender ships for the format, and how to import it.
_IMPORTERS: dict[str, tuple[str, Callable[..., Any]]] = {
    ".fbx": ("io_scene_fbx", lambda path: _import_fbx(path)),
    ".glb": ("io_scene_gltf2", lambda path: bpy.ops.import_scene.gltf(filepath=path)),
    ".gltf": ("io_scene_gltf2", lambda path: bpy.ops.import_scene.gltf(filepath=path)),
    ".vrm": ("io_scene_gltf2", lambda path: bpy.ops.import_scene.gltf(filepath=path)),
    ".bvh": ("io_anim_bvh", lambda path: bpy.ops.import_anim.bvh(filepath=path, update_scene_fps=True)),
}
CHARACTER_SUFFIXES = (".blend", *_IMPORTERS)


def open_character(path: str | Path) -> None:
    """Open a .blend without running its scripts, or import another format into an empty scene."""
    file = Path(path).absolute()
    suffix = check_suffix(path, CHARACTER_SUFFIXES, "open")
    try:
        file.open("rb").close()
    except OSError as problem:
        raise HumansError(f"cannot read {path}: {problem.strerror}; check the path") from None
    try:
        if suffix == ".blend":
            outcome: Any = bpy.ops.wm.open_mainfile(filepath=str(file), use_scripts=False)
        else:
            open_empty()
            addon, importer = _IMPORTERS[suffix]
            require_addon(addon)
            outcome = importer(str(file))
    except RuntimeError as problem:
        if "draco" in str(problem).lower():
            raise HumansError(
                f"cannot open {path}: this build of Blender has no Draco decoder; "
                "export the file without mesh compression, or use a Blender from blender.org"
            ) from None
        raise HumansError(f"cannot open {path} ({_cause(problem)}); if it is damaged, export it again") from None
    if "FINISHED" not in outcome:
        raise HumansError(f"cannot open {path}; if it is damaged, export it again")


def _import_fbx(path: str) -> Any:
    """Blender 5.0's importer gives every light a Cycles setting that is gone, so it is lent one."""
    settings: Any = bpy.types.PropertyGroup.bl_rna_get_subclass_py("CyclesLightSettings")
    with ExitStack() as undo:
        if settings and bpy.app.version[:2] == (5, 0) and "cast_shadow" not in settings.bl_rna.properties:
            settings.cast_shadow = bpy.props.BoolProperty()
            undo.callback(delattr, settings, "cast_shadow")
        return bpy.ops.import_scene.fbx(filepath=path)


def open_empty() -> None:
    """Start a new, empty file. The user's preferences and add-ons stay."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.render.fps = round(DEFAULT_FPS)


def require_addon(name: str) -> None:
    _, loaded = cast(tuple[bool, bool], addon_utils.check(name))
    if not loaded and addon_utils.enable(name, default_set=True) is None:
        raise HumansError(f"this Blender cannot load its {name} add-on; use an official build, or another format")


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


def _cause(problem: RuntimeError) -> str:
    """The one telling line of an operator's failure, which may hold a whole traceback."""
    lines = [line.strip() for line in str(problem).splitlines() if line.strip() and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ").rstrip(".")[:300] if lines else "no reason given"
