"""Swinging: hand over hand, each reach one swing of the body as a pendulum."""

import math
from dataclasses import replace

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD
from ....body.mass import GRAVITY
from ....maths.arrays import Array, length, point_of
from ....maths.plane import ahead, bearing, flat, raised
from ....navigation.ways import EFFORT, SWING, WALK
from ....solve.stance import FREE, NOD, PITCH, ROLL, TILT, TWIST, YAW, Grasp, Stance, X, Y, Z, hips_at
from ..potential import AT_HAND
from ..site import Site
from .walk import walkable

_WIDEST, _EASY_SPAN = 1.55, 0.85  # between the hands, in arms
_HANDS_APART = 0.17  # each from the middle
_SWING = 0.15  # radians, each way
_HAND_RISE = 1.45
_PUSH = 0.33  # seconds in which the legs straighten for a jump, or take up a drop


def holds_overhead(site: Site, stance: Stance) -> bool:
    return site.field.obstacle(stance.node, AT_HAND)[0] == SWING


def footing_below(site: Site, stance: Stance) -> bool:
    return site.field.gaits[site.field.downhill(stance.node, 1e-6)[-1]] == WALK


def half_period(site: Site) -> float:
    """Of the hanging body: a rod that swings about one end, from the hands to the feet."""
    return math.pi * math.sqrt(0.6 * site.physique.reach / GRAVITY)


def take_hold(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    field = site.field
    way = field.obstacle(stance.node, AT_HAND)[1]
    start, bar = field.points[way[0]], field.points[way[1]]
    yaw = bearing(flat(field.points[field.downhill(way[1], 0.5)[-1]] - bar) or flat(bar - start), stance.yaw)
    square = bearing(ahead(site.holds.lip(way[1] - field.first[SWING], yaw).yaw), yaw)
    yaw = square if abs(square - yaw) < 0.8 else yaw
    behind = max((flat(bar - start) / ahead(yaw)).real, 0.15) + site.random.uniform(0, 0.1)
    stand = site.standing(flat(bar) - behind * ahead(yaw), start[2], yaw) or site.standing(flat(start), start[2], yaw)
    if stand is None or not walkable(site, stance, stand):
        return []
    grips = {limb: _grip(site, stand, limb, way[1]) for limb in HANDS}
    hang = _hanging(site, replace(stand, node=way[1]), grips, 0.6, 0.7)
    between = _between(site, stand, hang)
    found = site.all_settled([*between, replace(hang, seconds=0.8 if len(between) == 1 else _flight(hang, between[1]))])
    return [stand, *found] if found else []


def swing(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The body swings back between the hands, and then forward under one as the other reaches on."""
    field, arm = site.field, site.physique.lengths[0]
    limb = max(HANDS, key=lambda hand: (field.values[stance.grasps[hand].node], hand != stance.moved[0]))
    old, held = stance.grasps[limb], stance.grasps[limb ^ 1]
    nodes = field.first[SWING] + np.flatnonzero(length(site.holds.points - held.at) < _WIDEST * arm + 0.2)
    options = []
    for node in nodes[field.values[nodes] < (np.inf if wander else field.values[old.node] - 1e-6)].tolist():
        grip = _grip(site, stance, limb, node)
        span = abs((flat(grip.at - held.at) / ahead(stance.yaw)).real)
        gain = (field.values[held.node] - field.values[node]) / EFFORT[SWING]
        if length(grip.at - held.at) > 0.11 and length(grip.at - old.at) > 0.1:
            appeal = site.random.uniform() if wander else min(gain, span) - 2 * max(span - _EASY_SPAN * arm, 0)
            options.append((appeal, node, grip))
    for _, node, grip in sorted(options, key=lambda option: -option[0])[:3]:
        onward = flat(field.points[field.downhill(node, 0.3)[-1]] - old.at)
        yaw = stance.yaw + (0 if wander else float(np.clip(bearing(onward, stance.yaw) - stance.yaw, -0.5, 0.5)))
        yaw = stance.yaw if abs(yaw - stance.yaw) < 0.45 and abs(grip.yaw - stance.yaw) < 0.1 else yaw
        back = replace(_hanging(site, stance, {}, -1, 0.5 * half_period(site)), passing=True)
        front = _hanging(site, replace(back, node=node, yaw=yaw), {limb: grip}, 1, 0.85 * half_period(site))
        under = -OUTWARD[limb] * 0.07j * ahead(yaw)
        midway = {X: under.real, Y: under.imag, Z: -0.03, ROLL: OUTWARD[limb] * -0.08}
        if found := site.all_settled([back, replace(front, midway=midway)]):
            return found
    return []


def alight(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Both hands come to the last bar, and the body swings forward onto the floor."""
    field, yaw = site.field, stance.yaw
    if stance.grasps[0].node != stance.grasps[1].node and site.random.uniform() < 0.7:
        return []
    bar, spot = field.points[stance.node], field.points[field.downhill(stance.node, 1e-6)[-1]]
    onward = max((flat(spot - bar) / ahead(yaw)).real, -0.1) + site.random.uniform(0, 0.1)
    stand = site.standing(flat(bar) + onward * ahead(yaw), spot[2], yaw) or site.standing(flat(spot), spot[2], yaw)
    if stand is None:
        return []
    between = _between(site, stand, stance)[::-1]
    seconds = (0.8,) if len(between) == 1 else (_flight(stance, between[0]), _PUSH)
    still = replace(_hanging(site, stance, {}, 0.3, 0.3), passing=True)
    found = site.all_settled([still, *(replace(key, seconds=time) for key, time in zip(between, seconds, strict=True))])
    return [*found, replace(stand, seconds=0.8)] if found else []


def _flight(hang: Stance, tiptoe: Stance) -> float:
    """That of a free fall, but no shorter than the limbs need to change over."""
    return max(math.sqrt(2 * max(hang.wish[Z] - tiptoe.wish[Z], 0) / GRAVITY) * 1.3 + 0.06, 0.34)


def _grip(site: Site, stance: Stance, limb: int, node: int) -> Grasp:
    lip = site.holds.lip(node - site.field.first[SWING], stance.yaw)
    along = abs((ahead(lip.yaw) / ahead(stance.yaw)).imag) > 0.8
    if along:  # a bar that runs the way of the body is held with the palm inward
        lip = site.holds.lip(node - site.field.first[SWING], stance.yaw - OUTWARD[limb] * math.pi / 2)
    near = lip.point + raised((1 if along else 1j) * ahead(stance.yaw) * OUTWARD[limb] * _HANDS_APART, 0)
    if not along and stance.gait == SWING:
        near = site.beside(stance, limb, _HANDS_APART)
    return site.grip(limb, lip, near, stance.yaw, node, _HAND_RISE)


def _hanging(site: Site, stance: Stance, changes: dict[int, Grasp], phase: float, seconds: float) -> Stance:
    """At the front (1) or the back (-1) of a swing."""
    physique, forward = site.physique, ahead(stance.yaw)
    left, right = (changes.get(limb, stance.grasps[limb]).at for limb in HANDS)
    middle, lead = (left + right) / 2, (flat(left - right) / forward).real
    arm = physique.lengths[0] + physique.palm
    drop = math.sqrt(max(arm**2 - (0.3 * lead) ** 2, 0.04)) + physique.trunk + 0.03
    hips = middle + raised(forward * (phase * _SWING * drop - 0.04), -drop)
    twist = -math.atan(0.9 * lead)
    wish = hips_at(hips) | {PITCH: -phase * _SWING, YAW: stance.yaw + 0.5 * twist, TWIST: 0.6 * twist, NOD: -0.3}
    potential = float(np.mean([site.field.values[changes.get(limb, stance.grasps[limb]).node] for limb in HANDS]))
    legs = _legs(site, hips, phase, lead)
    hang = stance.after(
        legs | changes, gait=SWING, wish=wish, seconds=seconds, potential=potential, place=hips, resting=True
    )
    return replace(hang, moved=(*changes, *stance.moved[:1], 0))


def _legs(site: Site, hips: Array, phase: float, lead: float) -> dict[int, Grasp]:
    """They go with the swing, a little apart, and fold where a floor is near."""
    physique = site.physique
    floor = site.solids.floor(flat(hips) + 0.45 * np.append(0, np.exp(1j * np.arange(8) * math.pi / 4)), hips[2]).max()
    room = (hips[2] - floor - physique.body.ankles[0, 2] - 0.13) / physique.lengths[2]
    legs = {}
    for limb in FEET:
        forward = 0.26 * phase - 0.1 - 0.15 * OUTWARD[limb] * lead
        down = min(math.sqrt((0.92 + 0.03 * phase) ** 2 - forward**2), max(room, 0.4))
        legs[limb] = Grasp(FREE, point_of(np.array([forward, 0.02 * OUTWARD[limb], -down])))
    return legs


def _between(site: Site, stand: Stance, hang: Stance) -> list[Stance]:
    """From standing to hanging: a stretch up to the bar if that will do, or else a dip and a jump."""
    physique, common = site.physique, {"gait": SWING, "passing": True}
    grips = {limb: hang.grasps[limb] for limb in HANDS}
    toward = flat(grips[0].at + grips[1].at) / 2 - flat(stand.place)
    tall = {X: stand.pose[X] + 0.3 * toward.real, Y: stand.pose[Y] + 0.3 * toward.imag, Z: stand.pose[Z], NOD: -0.4}
    stretch = site.settled([stand.after(grips, wish=tall, seconds=0.9, resting=True, **common)])
    if stretch[0].discomfort < np.inf:
        return stretch
    leg, onward = physique.lengths[2], (toward / ahead(stand.yaw)).real
    low = hips_at(stand.pose[:3] + raised(-0.1 * ahead(stand.yaw), -0.27 * leg)) | {PITCH: 0.45, YAW: stand.yaw}
    tall |= {Z: stand.pose[Z] - 0.07, PITCH: 0.2 * onward, TILT.start + 2: 0.55, TILT.start + 3: 0.55}
    dip = stand.after(site.arms(0.65, -0.3), wish=low, seconds=0.7, resting=True, **common)
    return [dip, stand.after(site.arms(0.4, 0.75), wish=tall, seconds=_PUSH, **common)]
