"""Commands in frames: when each starts and ends, its marker, and times that are typed as frames."""

import json
from typing import Any

import bpy

from ..blender.markers import command_markers, show_commands
from ..blender.scene import current_scene, frame_rate
from ..engine.job.captions import caption
from ..engine.job.job import Command
from ..engine.job.timeline import spans_of
from ..engine.motion import Motion
from ..engine.notice import Notice

_DRAGS = ("TRANSFORM_OT", "MARKER_OT")

_planned: dict[int, list[Any]] = {}  # by the armature's session id: the commands' events in a plan that is not baked


class _Shown:
    """The markers as they were last put on the timeline."""

    armature = 0
    markers: tuple[tuple[str, int], ...] = ()
    rows: tuple[int, ...] = ()  # of each one's command


def events_of(motion: Motion) -> list[tuple[float, str, float]]:
    last = float(motion.times[-1])
    return [(float(each.time), each.kind, min(each.done, last)) for each in motion.events if each.done is not None]


def note_plan(armature: Any, motion: Motion) -> None:
    _planned[armature.session_uid] = events_of(motion)


def forget() -> None:
    _planned.clear()
    _Shown.armature = 0


def first_frame(settings: Any) -> int:
    return int(settings.start_frame if settings.use_start_frame else current_scene().frame_start)


def frame_at(settings: Any, seconds: float) -> int:
    return first_frame(settings) + round(seconds * frame_rate(current_scene()))


def place_of(settings: Any, notice: Notice) -> tuple[int | None, str | None]:
    """Its frame and its object."""
    return None if notice.time is None else frame_at(settings, notice.time), notice.object


def seconds_at(settings: Any, frame: float) -> float:
    return max(frame - first_frame(settings), 0) / frame_rate(current_scene())


def spans(settings: Any) -> list[tuple[float, float | None] | None]:
    """Of each command in the list, by the latest plan or bake."""
    commands = [Command(item.do, item.at if item.use_at else None) for item in settings.commands]
    events = _planned.get(settings.id_data.session_uid) or json.loads(settings.events or "[]")
    return spans_of(commands, events)


def put_markers(settings: Any, commands: list[Command]) -> None:
    """Blender keeps hold of markers that are being moved, so none may be removed meanwhile."""
    if is_dragging():
        return
    known = zip(spans(settings), commands, strict=True)
    starts = [span and (span[0] if each.at is None else each.at) for span, each in known]
    rows = [row for row, start in enumerate(starts) if start is not None and settings.show_markers]
    scene = current_scene()
    show_commands(scene, [(caption(commands[row]), frame_at(settings, starts[row] or 0.0)) for row in rows])
    _Shown.armature = settings.id_data.session_uid
    _Shown.markers = tuple(command_markers(scene))
    _Shown.rows = tuple(rows)


def shows_markers_of(armature: Any) -> bool:
    return bool(_Shown.armature == armature.session_uid)


def dragged(settings: Any) -> dict[int, float]:
    """By row: the new times of the commands whose markers the user has moved."""
    now = command_markers(current_scene())
    is_same = [name for name, _ in now] == [name for name, _ in _Shown.markers]
    if not shows_markers_of(settings.id_data) or not is_same or is_dragging():
        return {}
    moves = zip(_Shown.rows, _Shown.markers, now, strict=True)
    return {row: seconds_at(settings, new[1]) for row, old, new in moves if new != old and row < len(settings.commands)}


def is_dragging() -> bool:
    running = (operator for window in bpy.context.window_manager.windows for operator in window.modal_operators)
    return any(operator.bl_idname.startswith(_DRAGS) for operator in running)


def in_frames(name: str, label: str, description: str, is_length: bool = False) -> dict[str, Any]:
    """A view of a time in seconds. One that belongs to a command counts from that command's start, as a length does."""

    def origin(item: Any) -> int:
        is_tied = hasattr(item, "command") and item.command
        return 0 if is_length or is_tied else first_frame(item.id_data.humans)

    def read(item: Any) -> int:
        return origin(item) + round(getattr(item, name) * frame_rate(current_scene()))

    def write(item: Any, frame: int) -> None:
        setattr(item, name, max(frame - origin(item), 0) / frame_rate(current_scene()))

    told = f"{description} ({'frames' if is_length else 'frame'})"
    view = bpy.props.IntProperty(name=label, description=told, get=read, set=write, options=set())
    return {f"{name}_in_frames": view}
