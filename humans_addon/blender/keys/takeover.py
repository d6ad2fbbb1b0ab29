"""Gives a new action its place in the armature's animation, in a way that can be undone."""

from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ...engine.job.job import Job
from ..actions import layers, ownership
from ..actions.curves import animated_paths, curves, only_slot, slot_of
from ..bulk import REST, channel_of, set_channel
from ..own import keeps_own
from ..rig.stature import read_sizes
from ..scene import current_scene
from ..state import assign, change

_PLACING = ("scale", "repeat", "use_reverse", "blend_in", "blend_out")


@dataclass(frozen=True)
class Takeover:
    role: str
    earlier: list[Any]  # our actions that the new one makes obsolete
    displaced: tuple[Any, Any]  # the user's action and slot, if they no longer play


def take_over(undo: ExitStack, armature: Any, action: Any, hold: Any, job: Job) -> Takeover:
    """From the bottom: the user's own animation, the action `hold` if any, the clip, and their additive layers."""
    armature.update_tag()
    change(undo, armature.data, "pose_position", "POSE")
    animation = layers.open_stack(undo, armature)
    earlier = ownership.replaceable(armature)
    above = next(iter(layers.additive_tracks(armature)), None)
    layered = layers.has_additive_action(armature)
    own = (None, None) if layered else ownership.own_action(armature)
    if not keeps_own(job):
        _clear_pose(undo, armature, [each for each in (own[0], *earlier) if each is not None])
    if not layered:
        _set_aside(undo, animation)
    layers.mute_actions(undo, armature, earlier)
    in_strip = job.output == "strip" or layered or above is not None
    if in_strip or keeps_own(job):
        layers.switch_on(undo, animation)
    if keeps_own(job) and own[0] is not None:
        _push_down(undo, armature, own[0], own[1], above, action.frame_range[1])
        own = None, None
    outside = _extrapolation(armature, action, job)
    if hold is not None:
        follows = animated_paths(hold) & layers.track_paths(layers.own_tracks(armature))  # a bake that was kept
        strip = layers.add_strip(undo, armature, "Humans hold", hold, only_slot(hold), above)
        strip.extrapolation = "HOLD_FORWARD" if follows else "HOLD"
    if in_strip:
        layers.add_strip(undo, armature, "Humans", action, only_slot(action), above).extrapolation = outside
    else:
        layers.play_alone(undo, armature, action)
        change(undo, animation, "action_extrapolation", outside)
    return Takeover(ownership.STRIP if in_strip else ownership.ACTION, earlier, own)


def keep_placing(armature: Any, earlier: list[Any], action: Any) -> None:
    """The new clip's strip is moved, scaled, trimmed and faded as the user had the last one's."""
    strips = [strip for _, strip in ownership.strips(armature)]
    replaced = (each for each in strips if each.action in earlier)
    old = next((each for each in replaced if ownership.role(each.action) == ownership.STRIP), None)
    new = next((each for each in strips if each.action == action), None)
    if old is None or new is None:
        return
    first, last = ownership.baked_frames(old.action)
    is_same_start = first == new.action_frame_start  # a new start frame says where the clip goes
    if is_same_start and first < old.action_frame_start < new.action_frame_end:
        new.action_frame_start = old.action_frame_start
    if is_same_start and new.action_frame_start < old.action_frame_end < last:
        new.action_frame_end = min(old.action_frame_end, new.action_frame_end)
    assign(new, **{name: getattr(old, name) for name in _PLACING})
    if is_same_start:
        new.frame_start_ui = old.frame_start


def remove_strips(armature: Any, actions: list[Any]) -> None:
    """With their tracks, unless the user has put more in those."""
    for track, strip in ownership.strips(armature):
        if strip.action in actions:
            track.strips.remove(strip)
            if not track.strips:
                armature.animation_data.nla_tracks.remove(track)


def _set_aside(undo: ExitStack, animation: Any) -> None:
    if animation.action is not None and not animation.action.library:
        change(undo, animation.action, "use_fake_user", True)  # Blender does not save an action that nothing uses
    if ownership.role(animation.action):
        change(undo, animation, "action_extrapolation", "HOLD")
    undo.callback(layers.assign_action, animation, animation.action, slot_of(animation))
    animation.action = None


def _push_down(undo: ExitStack, armature: Any, action: Any, slot: Any, beneath: Any, clip_end: float) -> None:
    """The user's active action becomes a strip that plays the same."""
    animation = armature.animation_data
    scene = current_scene()
    strip = layers.add_strip(undo, armature, action.name, action, slot, beneath)
    strip.extrapolation = animation.action_extrapolation
    if animation.action_influence < 1:
        strip.influence = animation.action_influence
        strip.use_animated_influence = True
        strip.keyframe_insert("influence", frame=strip.frame_start)
    if any(curve.modifiers or curve.extrapolation != "CONSTANT" for curve in curves(action, slot)):  # it has no ends
        layers.place_strip(strip, min(strip.frame_start, scene.frame_start), max(clip_end, scene.frame_end))
    else:
        strip.use_sync_length = True


def _extrapolation(armature: Any, action: Any, job: Job) -> str:
    """The clip's ends hold, except on a side where the user's own animation plays."""
    first, last = action.frame_range
    own = [strip for track in layers.own_tracks(armature) for strip in track.strips] if keeps_own(job) else []
    if own and (job.blend_out or any(strip.frame_end > last for strip in own)):
        return "NOTHING"
    return "HOLD_FORWARD" if own and (job.blend_in or any(strip.frame_start < first for strip in own)) else "HOLD"


def _clear_pose(undo: ExitStack, armature: Any, ousted: list[Any]) -> None:
    """What those actions have left in the pose goes back to rest, on the face too. What the user has posed stays."""
    bones = armature.pose.bones
    paths = {path for action in ousted for path in animated_paths(action)}
    paths -= {bones[name].path_from_id("scale") for name in read_sizes(armature)}
    indices = {bone.path_from_id(): index for index, bone in enumerate(bones)} if paths else {}
    keyed = [path.rpartition(".") for path in paths]
    for name, rest in REST.items():
        values = channel_of(bones, name)
        undo.callback(set_channel, bones, name, values.copy())
        values[[indices[bone] for bone, _, channel in keyed if channel == name and bone in indices]] = rest
        set_channel(bones, name, values)
