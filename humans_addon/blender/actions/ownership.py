"""Tells the actions that Humans baked from the user's own, and remembers what a bake took the place of."""

import re
import uuid
from collections.abc import Iterable
from contextlib import ExitStack
from typing import Any

import bpy

from ..state import change, update
from .curves import slot_of, total_checksum

_MARK = "humans"
_VERSION = 1
_NUMBER = re.compile(r"\.\d{3,}$")
# What an action of ours is: the clip as the active action, the clip in a strip, what holds outside the clip, or the
# rig as it was before any bake.
ACTION = "action"
STRIP = "strip"
HOLD = "hold"
BASE = "base"


def mark(
    action: Any,
    armature: Any,
    role: str,
    start: dict[str, list[float]] | None = None,
    displaced: tuple[Any, Any] = (None, None),
) -> None:
    """`start` is the object's transform if the action moves it, and `displaced` the action and slot it ousted."""
    ousted, slot = displaced
    earlier = action[_MARK].to_dict() if is_baked(action) else {}
    action[_MARK] = earlier | {
        "version": _VERSION,
        "action": action.name,
        "armature": armature.name,
        "role": role,
        "start": start or {},
        "displaced": [getattr(ousted, "name", ""), getattr(slot, "identifier", "")],
    }


def mark_keys(action: Any, total: int) -> None:
    """`total` is the sum of its curves' checksums."""
    action[_MARK]["checksum"] = str(total)
    action[_MARK]["frames"] = list(action.frame_range)


def baked_frames(action: Any) -> tuple[float, float]:
    first, last = action[_MARK].get("frames") or action.frame_range
    return first, last


def _is_edited(action: Any) -> bool:
    known = action[_MARK].get("checksum")
    return known is not None and known != str(total_checksum(action))


def discard(actions: Iterable[Any]) -> list[Any]:
    """Removes those that nothing uses. Any with edited keys become the user's instead, and are returned."""
    kept = []
    for action in (action for action in actions if action.users == action.use_fake_user):
        if _is_edited(action):
            keep_as_edited(action)
            kept.append(action)
        else:
            bpy.data.actions.remove(action)
    return kept


def keep_as_edited(action: Any) -> None:
    """Under another name it is the user's, and is saved even if nothing uses it."""
    action.name = f"{action.name} edited"
    action.use_fake_user = True


def mark_stature(action: Any, sizes: dict[str, tuple[float, ...]], heels: tuple[float, ...]) -> None:
    """The pose no longer shows them once the action plays."""
    if sizes or heels:
        action[_MARK]["stature"] = {"sizes": {name: list(size) for name, size in sizes.items()}, "heels": list(heels)}


def stature(armature: Any) -> dict[str, Any]:
    """The sizes and the heels with which the playing bake was made."""
    action = playing(armature)
    return action[_MARK]["stature"].to_dict() if action is not None and "stature" in action[_MARK] else {}


def mark_hold(hold: Any, armature: Any, clip: Any) -> None:
    mark(hold, armature, HOLD)
    hold[_MARK]["pair"] = clip[_MARK]["pair"] = uuid.uuid4().hex


def role(action: Any) -> str | None:
    """None for the user's actions. Renaming a clip of ours makes it theirs, with what holds outside it."""
    if not is_baked(action) or _is_renamed(action):
        return None
    pair = action[_MARK].get("pair") if action[_MARK]["role"] == HOLD else None
    others = bpy.data.actions if pair else ()
    partners = (other for other in others if is_baked(other) and other[_MARK].get("pair") == pair)
    return None if any(map(_is_renamed, partners)) else action[_MARK]["role"]


def unnumbered(name: str) -> str:
    """Without the number that Blender adds to a name which is taken."""
    return _NUMBER.sub("", name)


def _is_renamed(action: Any) -> bool:
    return bool(action[_MARK]["action"] != action.name) and not _is_duplicate(action)


def _is_duplicate(action: Any) -> bool:
    """Whether Blender copied it, under a numbered name, along with the armature that it was baked for."""
    mark = action[_MARK]
    is_numbered = unnumbered(action.name) == unnumbered(mark["action"])
    original = bpy.data.objects.get(mark["armature"]) if is_numbered and action.users > action.use_fake_user else None
    return original is not None and action not in (active_action(original), *(s.action for _, s in strips(original)))


def active_action(armature: Any) -> Any:
    """In tweak mode, the one that comes back afterwards."""
    animation = armature.animation_data
    return animation and (animation.action_tweak_storage if animation.use_tweak_mode else animation.action)


def strips(armature: Any) -> list[tuple[Any, Any]]:
    """Every NLA strip with its track, from the bottom up."""
    tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
    return [(track, strip) for track in tracks for strip in track.strips]


def playing(armature: Any) -> Any:
    """The action of the armature's last bake, if it is still in place."""
    placed = [strip.action for _, strip in strips(armature) if role(strip.action) == STRIP]
    active = active_action(armature)
    return active if role(active) else next(reversed(placed), None)


def played_frames(armature: Any) -> tuple[float, ...]:
    """The scene's frames on which its last bake starts and ends; none if it has no bake."""
    action = playing(armature)
    placed = next((strip for _, strip in strips(armature) if action and strip.action == action), None)
    return (placed.frame_start, placed.frame_end) if placed else baked_frames(action) if action else ()


def own_action(armature: Any) -> tuple[Any, Any]:
    """The user's active action and its slot, even if a bake of ours has ousted it."""
    active = active_action(armature)
    baked = playing(armature)
    if active is not None and not role(active):
        animation = armature.animation_data
        return active, None if animation.use_tweak_mode else slot_of(animation)
    name, slot = baked[_MARK]["displaced"] if baked else ("", "")
    action = bpy.data.actions.get(name)
    return action, action.slots.get(slot) if action and slot else None


def start_place(action: Any) -> dict[str, list[float]]:
    return action[_MARK]["start"].to_dict()


def return_to_start(undo: ExitStack, armature: Any) -> None:
    """If a bake now moves the object, put it back where it stood before that."""
    action = playing(armature)
    if action is not None and (start := start_place(action)):
        update()  # an evaluation that is still due would play the action over this
        for name, values in start.items():
            change(undo, armature, name, values)


def replaceable(armature: Any) -> list[Any]:
    """Our earlier bakes of this armature. One that the user has renamed, copied or pushed down is theirs."""
    active = active_action(armature)
    in_strips = {strip.action for _, strip in strips(armature)}

    def is_spare(action: Any) -> bool:
        if action in in_strips:
            return role(action) != ACTION
        is_idle = action[_MARK]["armature"] == armature.name and action.users == action.use_fake_user
        return bool(action == active or is_idle)

    ours = (action for action in bpy.data.actions if role(action) not in (None, BASE) and not action.library)
    return list(filter(is_spare, ours))


def is_baked(action: Any) -> bool:
    """By Humans, even if it has since become the user's."""
    return has_mark(action, _MARK, _VERSION)


def has_mark(action: Any, key: str, version: int) -> bool:
    """Whether its custom property `key` is a record of that version."""
    return action is not None and hasattr(action.get(key), "keys") and action[key].get("version") == version
