"""The JSON beside a clip set: what a game's code needs to know about each clip, in the file's own axes."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..export.game_rig import to_game
from ..maths.arrays import Reals
from ..motion import Contact
from .catalogue import RUNGS
from .clip import GameClip

VERSION = 1
_INSTANT = 2e-3  # seconds; a shorter contact is the next clip's


def describe(clips: Mapping[str, GameClip], names: Mapping[str, str], with_roots: bool) -> list[dict[str, Any]]:
    """`names` gives each clip's name in the file. `with_roots` adds the path of each root whose speed changes."""
    return [_entry(name, clip, names, with_roots) for name, clip in clips.items()]


def blend_space(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The gaits that the set has of those that blend well with their neighbours, from the slowest up."""
    ahead = {entry["engine_name"]: entry for entry in entries}
    found = ((rung, ahead.get(f"{rung}_forward")) for rung in RUNGS)
    return [{"name": rung, "speed": entry["speed"], "seconds": entry["seconds"]} for rung, entry in found if entry]


def _entry(name: str, clip: GameClip, names: Mapping[str, str], with_root: bool) -> dict[str, Any]:
    motion = clip.motion
    seconds, travel = float(motion.times[-1]), to_game(motion.travel)
    entry: dict[str, Any] = {
        "name": names[name],
        "engine_name": name,
        "loop": clip.loop,
        "seconds": round(seconds, 6),
        "frames": len(motion.times) - 1,
        "speed": round(clip.speed, 5),
        "travel": _rounded(travel[-1]),
        "turn": round(math.degrees(motion.heading[-1]), 3) + 0.0,
        "contacts": [
            {"limb": each.limb, "start": round(each.start, 6), "end": round(each.end, 6)}
            | {"position": _rounded(to_game(np.array(each.position)))}
            for each in motion.contacts
            if each.end - each.start > _INSTANT
        ],
    }
    entry["footsteps"] = [{"limb": each.limb, "time": round(each.start, 6)} for each in _footsteps(clip)]
    if clip.take_off is not None:
        entry |= {"take_off": round(clip.take_off, 6), "rise": _rounded(travel[:, 1].max())}
    if clip.obstacle:
        entry["obstacle"] = {"kind": clip.obstacle.kind} | {
            name: round(metres, 5) for name, metres in clip.obstacle.measures.items()
        }
    if clip.leaves and clip.joins:
        entry |= {"from": {"clip": names[clip.leaves[0]], "frame": clip.leaves[1]}, "to": names[clip.joins]}
    if with_root and not clip.loop:
        entry["root"] = _rounded(np.column_stack([travel[:, 0], travel[:, 2], np.degrees(motion.heading)]))
        if travel[:, 1].any():
            entry["root_height"] = _rounded(travel[:, 1])
    return entry


def _footsteps(clip: GameClip) -> list[Contact]:
    """A landing on a loop's seam counts at its start, and one between two clips in the first."""
    seconds = clip.motion.times[-1]
    feet = [each for each in clip.motion.contacts if each.limb.startswith("foot")]
    if not clip.loop:
        return [each for each in feet if each.start > _INSTANT]
    lasting = {each.limb for each in feet if each.start < seconds - _INSTANT < each.end}
    steps = (each for each in feet if each.start <= seconds - _INSTANT and each.end > _INSTANT)
    return [each for each in steps if each.start > _INSTANT or each.limb not in lasting]


def _rounded(values: Reals) -> Any:
    return (np.round(values, 5) + 0.0).tolist()
