"""Obstacles too near each other to walk between are crossed as one, with a step or two from each to the next."""

import math
from dataclasses import replace
from functools import reduce
from typing import TypeAlias

import numpy as np

from ...body.body import FEET
from ...maths.arrays import Reals, length
from ...maths.plane import ahead, bearing, flat
from ...maths.signals import mix
from ...solve.stance import HIPS, PITCH, YAW, Stance, Z
from .gaits.walk import walkable
from .playing.joins import first_feet, stepping_foot, with_grasps
from .site import Site

Run: TypeAlias = list[list[Stance]]  # crossings that follow at once, each from standing to standing

# Metres, radians and seconds, on the standard leg.
_NEAR = 1.2
_LEVEL = 0.1
_LONGEST_STEP, _SHARPEST_STEP = 0.56, 0.6
_THERE = 0.45  # steps and radians from its place, within which a foot stays
_STEP, _SWING = 0.56, 0.44
_SINKING = 0.12  # of the hips, by the square of a step's length
_LEANING = 0.08
_ARM_SWING = 0.35  # arms ahead for each metre of the other side's step
_ARM_HANGING = 0.08, -0.94


def flowing(site: Site, routes: list[Reals], crossings: list[list[Stance]]) -> tuple[list[Reals], list[Run]]:
    """The walks that are left, and between each two of them a run of crossings."""
    kept: list[Reals] = []
    runs: list[Run] = []
    for route, crossing in zip(routes, crossings, strict=False):
        if runs and _is_near(site, runs[-1][-1][-1], crossing[0]):
            runs[-1].append(crossing)
        else:
            kept.append(route)
            runs.append([crossing])
    return [*kept, routes[-1]], runs


def bridged(site: Site, run: Run) -> list[Stance]:
    return reduce(lambda before, after: _bridged(site, before, after), run)


def _is_near(site: Site, end: Stance, start: Stance) -> bool:
    way = start.place - end.place
    return bool(length(way) < _NEAR and abs(way[2]) < _LEVEL) and walkable(site, end, start)


def _bridged(site: Site, before: list[Stance], after: list[Stance]) -> list[Stance]:
    """Neither stand is kept: the foot that would close up steps on, and so does the one that moves first."""
    foot = stepping_foot(before)
    *stances, end = before
    after = _turned(after, bearing(ahead(after[0].yaw), end.yaw) - after[0].yaw)
    start = after[0]
    steps = math.dist(start.place, end.place) / _LONGEST_STEP
    count = math.ceil(max(steps, abs(start.yaw - end.yaw) / _SHARPEST_STEP, 1))
    shares = np.arange(1, count + 1) / count
    if first_feet(after) != [foot ^ (count % 2)] and steps + abs(start.yaw - end.yaw) > _THERE:
        shares = np.append(shares, 1)
    for share in shares.tolist():
        place, yaw = mix(end.place, start.place, share), float(mix(end.yaw, start.yaw, share))
        stand = start if share == 1 else site.standing(flat(place), place[2], yaw) or start
        stances.append(_step(site, stances[-1], stand, foot))
        foot ^= 1
    first, *rest = with_grasps(after, dict(enumerate(stances[-1].grasps)))[1:]
    if first.grasps[FEET[0] :] != stances[-1].grasps[FEET[0] :]:
        return [*stances, first, *rest]
    seconds = max(first.seconds, _STEP + _STEP - _SWING)  # the next crossing begins in the last step
    timing = first.timing | {foot ^ 1: (_STEP - _SWING - seconds, _STEP - seconds)}
    return [*stances[:-1], replace(first, seconds=seconds, timing=timing), *rest]


def _step(site: Site, before: Stance, stand: Stance, foot: int) -> Stance:
    """That foot goes where it would stand."""
    behind = before.grasps[foot ^ 1].at - stand.grasps[foot ^ 1].at
    step = -(flat(behind) / ahead(stand.yaw)).real
    pose = stand.pose.copy()
    pose[HIPS] += behind / 2
    pose[Z] -= _SINKING * step**2
    pose[PITCH] = _LEANING
    arms = site.striding_arms(foot, _ARM_SWING * step, *_ARM_HANGING)
    moved = replace(stand, grasps=before.grasps).after({foot: stand.grasps[foot]} | arms)
    return replace(moved, pose=pose, seconds=_STEP, timing={foot: (-_SWING, 0.0)})


def _turned(stances: list[Stance], turns: float) -> list[Stance]:
    """With whole turns added to every heading."""
    if abs(turns) < math.pi:
        return stances
    found = []
    for stance in stances:
        pose = stance.pose.copy()
        pose[YAW] += turns
        grasps = tuple(replace(grasp, yaw=grasp.yaw + turns) for grasp in stance.grasps)
        found.append(replace(stance, pose=pose, grasps=grasps, yaw=stance.yaw + turns))
    return found
