"""The state machine of a game character: which clips it plays, and how one leads to another.

The state `move` is the blend space. The controller in `godot.gd` chooses among these links.
"""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import NamedTuple

from .catalogue import ACTIONS, ARCS, GROUPS, RUNGS, chosen
from .clip import GameClip

# Seconds of cross-fade.
_IN_STEP = 0.04  # out of a loop that is within a frame of the next clip's first pose
_LANDING = 0.06
_OUT_OF_STEP = 0.2

_STARTS = chosen("starts angled_starts")
_STOPS = chosen("walk_stop_*")
_CROUCHED = ["crouch_idle", "crouch_walk_forward"]
_STATES = ["idle", *_STARTS, *_STOPS, *_CROUCHED, *ACTIONS]
_BLENDED = [f"{rung}_{way}" for rung, way in product(RUNGS, ARCS)]
_LANDS, _FALLS = (chosen(f"{part}*") for part in ("land", "fall"))
# From any of some states to any of others, wherever the first has got to.
_SHORTCUTS = (
    (["move"], ["vault", "mantle", "ladder_on", "sit_down", "crouch_walk_forward", *_FALLS]),
    (["crouch_walk_forward"], ["crouch_idle", "move"]),
    (["crouch_idle"], ["crouch_walk_forward"]),
    (_STARTS, [*_STOPS, *chosen("jump_*")]),
    ([*_STOPS, "land"], [*_STARTS, "jump"]),
    (["idle", *_STARTS, *_STOPS, *_LANDS, *chosen("crouch_down crouch_up crawl"), *_CROUCHED], ["fall"]),
)


class Link(NamedTuple):
    before: str
    after: str
    fade: float | None = None  # None: it follows by itself, once the first has ended


def completed(names: Iterable[str]) -> list[str]:
    """With all that any character needs, and the rest of each action of which a part is there."""
    begun = [group for group in GROUPS if set(chosen(group)) & set(names) & ACTIONS.keys()]
    return chosen([*names, "idle", *_STARTS, *_STOPS, *_BLENDED, *begun, *_CROUCHED * ("changes" in begun)])


def links(clips: Mapping[str, GameClip]) -> list[Link]:
    """Between the states that these clips are enough for."""
    states = {"move", *(name for name in _STATES if name in clips)}
    if "crouch_up" not in states:
        states -= set(_CROUCHED)
    shortcuts = (Link(*pair, _OUT_OF_STEP) for group in _SHORTCUTS for pair in product(*group))
    return [link for link in (*_own_links(clips), *shortcuts) if {link.before, link.after} <= states]


def _own_links(clips: Mapping[str, GameClip]) -> Iterator[Link]:
    for name, clip in clips.items():
        if clip.leaves and clip.joins:
            before, after = ("move" if loop in _BLENDED else loop for loop in (clip.leaves[0], clip.joins))
            yield Link(before, name, _LANDING if name in _LANDS else _OUT_OF_STEP if "idle" in before else _IN_STEP)
            yield Link(name, after)
        if clip.take_off is not None:  # the ground may come sooner
            yield Link(name, name.replace("jump", "land"), _LANDING)
