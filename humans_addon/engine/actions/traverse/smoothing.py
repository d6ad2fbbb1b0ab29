"""Takes the search's wandering out of its path: of the trunk's route where it walks, and of each limb elsewhere."""

from dataclasses import replace

import numpy as np

from ...maths.arrays import Reals, length
from ...maths.lines import divided
from ...navigation.smoothing import relax
from ...navigation.ways import CLIMB
from ...solve.stance import FREE, Stance
from .site import HAND_WIDTH, Site

_SPACING = 0.05  # metres between a route's points
_LONGEST_MOVE = 0.55  # metres
_MORE_DISCOMFORT = 3.0  # that a shortcut may cost


def shortcut_stances(site: Site, stances: list[Stance]) -> list[Stance]:
    """Every grasp that is left is one that the search found."""
    stances = _without_loops(stances)
    index = 1
    while index < len(stances) - 2:
        if shorter := _without_stop(site, stances, index):
            stances = _without_loops(shorter)
            index = max(index - 1, 1)
        else:
            index += 1
    return stances


def _changed(before: Stance, after: Stance) -> list[int]:
    return [limb for limb in range(4) if before.grasps[limb] != after.grasps[limb]]


def _without_loops(stances: list[Stance]) -> list[Stance]:
    """Where the body holds again what it held before, all between goes."""
    kept: list[Stance] = []
    for stance in stances:
        same = [index for index, other in enumerate(kept) if not stance.passing and other.grasps == stance.grasps]
        kept = kept[: same[0] + 1] if same else [*kept, stance]
    return kept


def _without_stop(site: Site, stances: list[Stance], index: int) -> list[Stance]:
    """The stances with a limb going straight to its next hold but one, if it can wait where it is until then."""
    limbs = _changed(stances[index - 1], stances[index])
    if stances[index].gait != CLIMB or len(limbs) != 1:
        return []
    limb = limbs[0]
    old = stances[index - 1].grasps[limbs[0]]
    later = next((i for i in range(index + 1, len(stances)) if limb in _changed(stances[i - 1], stances[i])), None)
    if later is None or old.kind == FREE or len(_changed(stances[later - 1], stances[later])) != 1:
        return []
    if stances[later].grasps[limb].kind == FREE or length(stances[later].grasps[limb].at - old.at) > _LONGEST_MOVE:
        return []
    if stances[index].grasps[limb].bank or stances[later].grasps[limb].bank:  # a rail has no holds to skip
        return []
    between = stances[index + 1 : later]
    if any(
        length(other.at - old.at) < HAND_WIDTH for key in between for i, other in enumerate(key.grasps) if i != limb
    ):
        return []
    waiting = site.settled([replace(key, grasps=key.after({limb: old}).grasps) for key in between])
    if any(new.discomfort > key.discomfort + _MORE_DISCOMFORT for new, key in zip(waiting, between, strict=True)):
        return []
    return [*stances[:index], *waiting, *stances[later:]]


def smooth_route(site: Site, places: Reals, *then: Reals) -> Reals:
    """Close points along a walk through these places, drawn toward the line of least effort; and `then` straight on."""
    return divided(
        np.vstack([relax(site.field.graph.walking, divided(places, site.floors.grid.cell)), *then]), _SPACING
    )
