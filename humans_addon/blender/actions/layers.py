"""The user's NLA stack as a bake sees it: their own animation beneath, and their additive layers above."""

from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

import bpy

from ...engine.errors import RigError
from ..state import assign, change
from . import ownership
from .curves import animated_paths, only_slot, slot_of

_IN_STRIPS = (ownership.STRIP, ownership.HOLD, ownership.BASE)


def own_tracks(armature: Any) -> list[Any]:
    """The user's tracks that play, from the bottom up to the last that replaces what lies beneath it."""
    tracks = _users_tracks(armature)
    while tracks and all(strip.blend_type != "REPLACE" for strip in tracks[-1].strips):
        tracks.pop()
    return tracks


def additive_tracks(armature: Any) -> list[Any]:
    """The rest of them, which add to whatever lies beneath."""
    return _users_tracks(armature)[len(own_tracks(armature)) :]


def has_additive_action(armature: Any) -> bool:
    """Whether the active action is such a layer. With no strip beneath it, it is just an action."""
    animation = armature.animation_data
    action = ownership.active_action(armature)
    if not action or ownership.role(action) or animation.action_blend_type == "REPLACE":
        return False
    return any(
        animation.use_nla and not track.mute and ownership.role(strip.action) != ownership.BASE
        for track, strip in ownership.strips(armature)
    )


def track_paths(tracks: list[Any]) -> set[str]:
    """The properties that these tracks key."""
    strips = [strip for track in tracks for strip in track.strips if strip.action and not strip.mute]
    return {path for strip in strips for path in animated_paths(strip.action, slot_of(strip))}


def additive_paths(armature: Any) -> set[str]:
    active = animated_paths(*ownership.own_action(armature)) if has_additive_action(armature) else set()
    return track_paths(additive_tracks(armature)) | active


def mute_additive(undo: ExitStack, armature: Any) -> None:
    for track in additive_tracks(armature):
        change(undo, track, "mute", True)
    if has_additive_action(armature):
        change(undo, armature.animation_data, "action_influence", 0.0)


def mute_actions(undo: ExitStack, armature: Any, actions: Collection[Any]) -> None:
    """With their tracks where possible, since a muted strip still resets whatever it keys."""
    for track, strip in ownership.strips(armature):
        if strip.action in actions:
            change(undo, track if len(track.strips) == 1 else strip, "mute", True)


def reset_paths(armature: Any) -> set[str]:
    """The properties that the user's strips reset when nothing else keys them, whether those play or not."""
    strips = [strip for track, strip in ownership.strips(armature) if strip.action and not track.mute]
    theirs = [strip.action for strip in strips if ownership.role(strip.action) not in _IN_STRIPS]
    return {path for action in theirs for path in animated_paths(action)}


def switch_on(undo: ExitStack, animation: Any) -> None:
    """The NLA, without waking the tracks that the user had switched off with it."""
    for track in () if animation.use_nla else animation.nla_tracks:
        change(undo, track, "mute", True)
    change(undo, animation, "use_nla", True)


def open_stack(undo: ExitStack, armature: Any) -> Any:
    """The armature's animation data, out of tweak mode and with no track playing alone."""
    if armature.animation_data is None:
        armature.animation_data_create()
        undo.callback(armature.animation_data_clear)
    animation = armature.animation_data
    change(undo, animation, "use_tweak_mode", False)
    for track in animation.nla_tracks:
        change(undo, track, "is_solo", False)
    return animation


def clear_actions(copy: Any) -> None:
    """Of a copy of an armature. Its drivers stay: they are part of the rig."""
    if animation := copy.animation_data:
        assign(animation, use_tweak_mode=False, action=None)
        for track in list(animation.nla_tracks):
            animation.nla_tracks.remove(track)


def assign_action(animation: Any, action: Any, slot: Any = None) -> None:
    animation.action = action
    if slot is not None:
        animation.action_slot = slot


def play_alone(undo: ExitStack, armature: Any, action: Any) -> None:
    """Make an action of ours the active one, which covers all else, even if it sits in a strip."""
    animation = open_stack(undo, armature)
    for name, value in {"influence": 1.0, "blend_type": "REPLACE", "extrapolation": "HOLD"}.items():
        change(undo, animation, f"action_{name}", value)
    undo.callback(assign_action, animation, animation.action, slot_of(animation))
    assign_action(animation, action, only_slot(action))


def add_strip(undo: ExitStack, armature: Any, name: str, action: Any, slot: Any, beneath: Any) -> Any:
    """A strip that plays `action` on its own frames, in a new track just under the track `beneath`, or on top."""
    track = _add_track(undo, armature, beneath)
    first, last = action.frame_range
    strip = track.strips.new(name, int(first // 1), action)
    track.name = name
    if slot is not None:
        strip.action_slot = slot
    place_strip(strip, first, last)
    return strip


def place_strip(strip: Any, first: float, last: float) -> None:
    """Play these frames of the action on the same frames of the scene."""
    strip.use_sync_length = False
    strip.action_frame_end = max(last, first + 1)
    strip.action_frame_start = first
    strip.frame_start_ui = first


def _users_tracks(armature: Any) -> list[Any]:
    playing = [
        track
        for track, strip in ownership.strips(armature)
        if not (track.mute or strip.mute or ownership.role(strip.action) in _IN_STRIPS)
    ]
    return list(dict.fromkeys(playing)) if playing and armature.animation_data.use_nla else []


def _add_track(undo: ExitStack, armature: Any, beneath: Any) -> Any:
    tracks = armature.animation_data.nla_tracks
    index = len(tracks) if beneath is None else list(tracks).index(beneath)
    track = tracks.new(prev=tracks[index - 1] if index else None)
    undo.callback(tracks.remove, track)
    if index == 0 and len(tracks) > 1:
        _sink(track)
    if list(tracks).index(track) != index:
        raise RigError(
            f"Blender will not put a track of '{armature.name}' beneath the additive layer '{beneath.name}'. "
            "Add an empty track at the bottom in the NLA editor, and bake again."
        )
    return track


def _sink(track: Any) -> None:
    """Only the NLA editor can put a track at the bottom, so an area becomes one for a moment."""
    window = bpy.context.window or bpy.context.window_manager.windows[0]
    area: Any = min(window.screen.areas, key=lambda area: (area.type != "NLA_EDITOR", area.width * area.height))
    data: Any = bpy.data
    owners = (getattr(item, "animation_data", None) for item in data.user_map())
    with ExitStack() as undo:
        for other in (other for animation in owners if animation for other in animation.nla_tracks):
            change(undo, other, "select", other == track)
        undo.enter_context(bpy.context.temp_override(window=window, area=area))
        change(undo, area, "type", "NLA_EDITOR")
        change(undo, area.spaces.active.dopesheet, "show_only_selected", False)
        change(undo, area.spaces.active.dopesheet, "show_hidden", True)
        change(undo, area.spaces.active.dopesheet, "filter_text", "")
        with bpy.context.temp_override(region=next(region for region in area.regions if region.type == "CHANNELS")):
            bpy.ops.anim.channels_move(direction="BOTTOM")
