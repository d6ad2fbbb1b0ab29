"""Commands as markers on the timeline."""

from collections.abc import Sequence

import bpy

_OURS = "▸ "  # markers hold no custom properties in Blender 5, so the name must tell


def command_markers(scene: bpy.types.Scene) -> list[tuple[str, int]]:
    """The caption and the frame of each of ours."""
    return [(marker.name.removeprefix(_OURS), marker.frame) for marker in _ours(scene)]


def show_commands(scene: bpy.types.Scene, commands: Sequence[tuple[str, int]]) -> None:
    """Replace our markers, and no others, with one for each of these captions and frames."""
    if command_markers(scene) == list(commands):
        return
    for marker in _ours(scene):
        scene.timeline_markers.remove(marker)
    for caption, frame in commands:
        scene.timeline_markers.new(_OURS + caption, frame=frame).select = False


def _ours(scene: bpy.types.Scene) -> list[bpy.types.TimelineMarker]:
    return [marker for marker in scene.timeline_markers if marker.name.startswith(_OURS) and not marker.camera]
