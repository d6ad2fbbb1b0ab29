"""The actions that a bake gives to the objects which its character moves.

They key an object's delta transforms. So its own place stays the user's to change, and their own keys still play.
"""

import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy

from ..state import assign, change, update
from . import layers, ownership
from .curves import only_slot, total_checksum

_DELTAS = ("delta_location", "delta_rotation_euler", "delta_rotation_quaternion")
_MARK = "humans_prop"  # on such an action
_BAKE = "humans_props"  # on the character's, which has the same token
_VERSION = 1


def tokens(armature: Any) -> set[str]:
    """Of the actions that go when this character is baked again: all but those of a bake that stays."""
    if not (found := {action[_MARK]["bake"] for action in bpy.data.actions if is_props(action)}):
        return found
    going = [action for action in ownership.replaceable(armature) if action.users <= 1 + action.use_fake_user]
    return found - {action.get(_BAKE) for action in bpy.data.actions if action not in going}


@contextmanager
def unmoved(armature: Any) -> Iterator[None]:
    """Inside, the objects are as they would be without the bake that the next one replaces."""
    with ExitStack() as undo:
        for item, action in _with(tokens(armature)):
            update()  # an evaluation that is still due would play the action over this
            animation = item.animation_data
            if animation.action == action:
                undo.callback(layers.assign_action, animation, action, only_slot(action))
                animation.action = None
            layers.mute_actions(undo, item, [action])
            for name, values in action[_MARK]["deltas"].items():
                change(undo, item, name, values)
        yield


def remove(replaced: set[str]) -> list[Any]:
    """Takes the actions with these tokens off their objects. Those with edited keys are kept, and returned."""
    kept = []
    for item, action in _with(replaced):
        update()
        assign(item, **{name: list(values) for name, values in action[_MARK]["deltas"].items()})
        _arrange(item, [other for other in _actions_of(item) if other != action])
        if action[_MARK]["checksum"] != str(total_checksum(action)):
            del action[_MARK]
            ownership.keep_as_edited(action)
            kept.append(action)
        elif not action.users:
            bpy.data.actions.remove(action)
    return kept


def adopt(bake: Any, actions: dict[Any, Any]) -> None:
    """Gives each object its action, as a part of the character's `bake`."""
    token = uuid.uuid4().hex
    for item, action in actions.items():
        others = _actions_of(item)
        now = {name: list(getattr(item, name)) for name in _DELTAS}
        deltas = others[0][_MARK]["deltas"].to_dict() if others else now
        action.name = f"Humans {item.name}"
        action[_MARK] = {"version": _VERSION, "bake": token, "deltas": deltas, "checksum": str(total_checksum(action))}
        bake[_BAKE] = token
        _arrange(item, [*others, action])


def is_props(action: Any) -> bool:
    """Whether it is one of these actions."""
    return ownership.has_mark(action, _MARK, _VERSION)


def _actions_of(item: Any) -> list[Any]:
    if not item.animation_data:
        return []
    return list(filter(is_props, [item.animation_data.action, *(strip.action for _, strip in ownership.strips(item))]))


def _with(wanted: set[str]) -> list[tuple[Any, Any]]:
    """Each object with its action that has one of these tokens."""
    items = bpy.data.objects if wanted else ()
    return [(item, own) for item in items for own in _actions_of(item) if own[_MARK]["bake"] in wanted]


def _arrange(item: Any, actions: list[Any]) -> None:
    """One is the active action, if the user has none. Else they are strips, of which the latest to start is on top."""
    animation = item.animation_data_create()
    if is_props(animation.action):
        animation.action = None
    for track, strip in ownership.strips(item):
        if is_props(strip.action) and len(track.strips) == 1:
            animation.nla_tracks.remove(track)
        elif is_props(strip.action):
            track.strips.remove(strip)
    if len(actions) == 1 and animation.action is None:
        layers.assign_action(animation, actions[0], only_slot(actions[0]))
        return
    for count, action in enumerate(sorted(actions, key=lambda action: action.frame_range[0])):
        strip = layers.add_strip(ExitStack(), item, action.name, action, only_slot(action), None)
        strip.extrapolation = "HOLD_FORWARD" if count else "HOLD"
    if not (animation.action or animation.nla_tracks or animation.drivers):
        item.animation_data_clear()
