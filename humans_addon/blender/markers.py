"""Commands as markers on the timeline."""

from collections.abc import Iterable, Sequence

import bpy

from ..engine.job.captions import caption
from ..engine.job.job import Command
from ..engine.job.timeline import start_times
from .scene import frame_rate

_OURS = "▸ "  # markers hold no custom properties in Blender 5, so the name must tell


def show_commands(
    scene: bpy.types.Scene, start_frame: int, commands: Sequence[Command], events: Iterable[tuple[float, str]]
) -> None:
    """Replace our markers, and no others, with one for each command whose time is known."""
    markers = scene.timeline_markers
    for marker in [marker for marker in markers if marker.name.startswith(_OURS) and not marker.camera]:
        markers.remove(marker)
    for time, command in start_times(commands, events):
        marker = markers.new(_OURS + caption(command), frame=start_frame + round(time * frame_rate(scene)))
        marker.select = False
