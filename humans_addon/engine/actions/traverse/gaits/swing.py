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
_HAND_RISE = 1.45  # radians
_PUSH = 0.33  # seconds in which the legs straighten for a jump, or take up a drop

_PENDULUM = 0.6  # its length, as a share of the reach

# Seconds, and shares of `half_period`.
_UNHURRIED = 0.8  # to take up or give up the weight with the feet down, and to stand up
_STRETCHING = 0.9
_DIPPING = 0.7
_STILLING = 0.3
_FLOATING, _LEAVING = 1.3, 0.06  # a factor on a free fall's, and what is added
_CHANGING_OVER = 0.34
_BACK_SWING = 0.5
_FRONT_SWING = 0.85

# Metres and radians, on the standard leg.
_ONWARD = 0.5, 0.3  # along the way, that give the heading: at the first bar, and at any other
_SQUARE = 0.8  # within which the body turns square to the first bar
_LEAST_BEHIND, _LEAST_ONWARD = 0.15, -0.1  # from the first bar to the stand, and from the last
_STAND_SPREAD = 0.1
_BEYOND_REACH = 0.2
_HAND_WIDTH = 0.11
_LEAST_MOVE = 0.1
_OVERREACH = 2.0  # metres of progress that each metre beyond `_EASY_SPAN` costs
_TRIED = 3
_SHARPEST, _STRAIGHT_ON, _SAME_WAY = 0.5, 0.45, 0.1  # of a turn; of one that is not made; and of a bar that allows that
_UNDER_THE_HAND, _SAG, _HANGING_ROLL = 0.07, 0.03, 0.08  # in mid-swing
_GOING_ON = 0.7  # the chance that it brings the other hand before it lets go
_FIRST_PHASE = 0.6
_LAST_PHASE = 0.3
_ALONG = 0.8  # the sine of the angle from which a bar runs the way of the body
_ARM_SLANT = 0.3  # the share of the hands' distance that shortens the drop
_SHORTEST_DROP = 0.2
_SHRUGGED = 0.03
_BEHIND_THE_BAR = 0.04
_TWIST = 0.9  # its tangent for each metre that one hand leads
_HIP_TWIST, _SPINE_TWIST = 0.5, 0.6  # shares of it
_LOOK_AHEAD = -0.3
_LOOK_UP = -0.4
_FLOOR_ROUND = 0.45 * np.append(0, np.exp(1j * np.arange(8) * math.pi / 4))
_FLOOR_ROOM = 0.13

# Hanging legs, in their lengths.
_LEG_SWING = 0.26
_LEG_TRAIL = 0.1
_LEG_SCISSOR = 0.15
_LEG_LENGTH = 0.92
_LEG_KICK = 0.03
_LEG_FOLDED = 0.4
_LEG_SPREAD = 0.02

# The hop to a bar.
_TOWARD = 0.3  # the share of the way to it that the hips go
_DIP_BACK, _DIP_DEPTH, _DIP_PITCH = 0.1, 0.27, 0.45  # metres, legs and radians
_LEAVING_BENT = 0.07
_LEAVING_PITCH = 0.2  # for each metre to the bar
_LEAVING_HEELS = 0.55
_ARMS_FORWARD = (0.65, -0.3)
_ARMS_UP = (0.4, 0.75)


def holds_overhead(site: Site, stance: Stance) -> bool:
    return site.field.obstacle(stance.node, AT_HAND)[0] == SWING


def footing_below(site: Site, stance: Stance) -> bool:
    return site.field.gaits[site.field.downhill(stance.node, 1e-6)[-1]] == WALK


def half_period(site: Site) -> float:
    """Of the hanging body: a rod that swings about one end, from the hands to the feet."""
    return math.pi * math.sqrt(_PENDULUM * site.physique.reach / GRAVITY)


def take_hold(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    field = site.field
    way = field.obstacle(stance.node, AT_HAND)[1]
    start = field.points[way[0]]
    bar = field.points[way[1]]
    yaw = bearing(flat(field.points[field.downhill(way[1], _ONWARD[0])[-1]] - bar) or flat(bar - start), stance.yaw)
    square = bearing(ahead(site.holds.lip(way[1] - field.first[SWING], yaw).yaw), yaw)
    yaw = square if abs(square - yaw) < _SQUARE else yaw
    behind = max((flat(bar - start) / ahead(yaw)).real, _LEAST_BEHIND) + site.random.uniform(0, _STAND_SPREAD)
    stand = site.standing(flat(bar) - behind * ahead(yaw), start[2], yaw) or site.standing(flat(start), start[2], yaw)
    if stand is None or not walkable(site, stance, stand):
        return []
    grips = {limb: _grip(site, stand, limb, way[1]) for limb in HANDS}
    hang = _hanging(site, replace(stand, node=way[1]), grips, _FIRST_PHASE, 0.0)
    between = _between(site, stand, hang)
    seconds = _UNHURRIED if len(between) == 1 else _flight(hang, between[1])
    found = site.all_settled([*between, replace(hang, seconds=seconds)])
    return [stand, *found] if found else []


def swing(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The body swings back between the hands, and then forward under one as the other reaches on."""
    field, arm = site.field, site.physique.lengths[0]
    limb = max(HANDS, key=lambda hand: (field.values[stance.grasps[hand].node], hand != stance.moved[0]))
    old = stance.grasps[limb]
    held = stance.grasps[limb ^ 1]
    nodes = field.first[SWING] + np.flatnonzero(length(site.holds.points - held.at) < _WIDEST * arm + _BEYOND_REACH)
    options = []
    for node in nodes[field.values[nodes] < (np.inf if wander else field.values[old.node] - 1e-6)].tolist():
        grip = _grip(site, stance, limb, node)
        span = abs((flat(grip.at - held.at) / ahead(stance.yaw)).real)
        gain = (field.values[held.node] - field.values[node]) / EFFORT[SWING]
        if length(grip.at - held.at) > _HAND_WIDTH and length(grip.at - old.at) > _LEAST_MOVE:
            strain = _OVERREACH * max(span - _EASY_SPAN * arm, 0)
            appeal = site.random.uniform() if wander else min(gain, span) - strain
            options.append((appeal, node, grip))
    for _, node, grip in sorted(options, key=lambda option: -option[0])[:_TRIED]:
        onward = flat(field.points[field.downhill(node, _ONWARD[1])[-1]] - old.at)
        turn = 0 if wander else float(np.clip(bearing(onward, stance.yaw) - stance.yaw, -_SHARPEST, _SHARPEST))
        yaw = stance.yaw if abs(turn) < _STRAIGHT_ON and abs(grip.yaw - stance.yaw) < _SAME_WAY else stance.yaw + turn
        back = replace(_hanging(site, stance, {}, -1, _BACK_SWING * half_period(site)), passing=True)
        front = _hanging(site, replace(back, node=node, yaw=yaw), {limb: grip}, 1, _FRONT_SWING * half_period(site))
        under = -OUTWARD[limb] * 1j * _UNDER_THE_HAND * ahead(yaw)
        midway = {X: under.real, Y: under.imag, Z: -_SAG, ROLL: -OUTWARD[limb] * _HANGING_ROLL}
        if found := site.all_settled([back, replace(front, midway=midway)]):
            return found
    return []


def alight(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Both hands come to the last bar, and the body swings forward onto the floor."""
    field, yaw = site.field, stance.yaw
    if stance.grasps[0].node != stance.grasps[1].node and site.random.uniform() < _GOING_ON:
        return []
    bar = field.points[stance.node]
    spot = field.points[field.downhill(stance.node, 1e-6)[-1]]
    onward = max((flat(spot - bar) / ahead(yaw)).real, _LEAST_ONWARD) + site.random.uniform(0, _STAND_SPREAD)
    stand = site.standing(flat(bar) + onward * ahead(yaw), spot[2], yaw) or site.standing(flat(spot), spot[2], yaw)
    if stand is None:
        return []
    between = _between(site, stand, stance)[::-1]
    seconds = (_UNHURRIED,) if len(between) == 1 else (_flight(stance, between[0]), _PUSH)
    still = replace(_hanging(site, stance, {}, _LAST_PHASE, _STILLING), passing=True)
    found = site.all_settled([still, *(replace(key, seconds=time) for key, time in zip(between, seconds, strict=True))])
    return [*found, replace(stand, seconds=_UNHURRIED)] if found else []


def _flight(hang: Stance, tiptoe: Stance) -> float:
    """That of a free fall, but no shorter than the limbs need to change over."""
    fall = math.sqrt(2 * max(hang.wish[Z] - tiptoe.wish[Z], 0) / GRAVITY)
    return max(fall * _FLOATING + _LEAVING, _CHANGING_OVER)


def _grip(site: Site, stance: Stance, limb: int, node: int) -> Grasp:
    lip = site.holds.lip(node - site.field.first[SWING], stance.yaw)
    along = abs((ahead(lip.yaw) / ahead(stance.yaw)).imag) > _ALONG
    if along:  # a bar that runs the way of the body is held with the palm inward
        lip = site.holds.lip(node - site.field.first[SWING], stance.yaw - OUTWARD[limb] * math.pi / 2)
    near = lip.point + raised((1 if along else 1j) * ahead(stance.yaw) * OUTWARD[limb] * _HANDS_APART, 0)
    if not along and stance.gait == SWING:
        near = site.beside(stance, limb, _HANDS_APART)
    return site.grip(limb, lip, near, stance.yaw, node, _HAND_RISE)


def _hanging(site: Site, stance: Stance, changes: dict[int, Grasp], phase: float, seconds: float) -> Stance:
    """At the front (1) or the back (-1) of a swing."""
    physique = site.physique
    forward = ahead(stance.yaw)
    left, right = (changes.get(limb, stance.grasps[limb]).at for limb in HANDS)
    middle = (left + right) / 2
    lead = (flat(left - right) / forward).real
    arm = physique.lengths[0] + physique.palm
    drop = math.sqrt(max(arm**2 - (_ARM_SLANT * lead) ** 2, _SHORTEST_DROP**2)) + physique.trunk + _SHRUGGED
    hips = middle + raised(forward * (phase * _SWING * drop - _BEHIND_THE_BAR), -drop)
    twist = -math.atan(_TWIST * lead)
    wish = hips_at(hips) | {PITCH: -phase * _SWING, NOD: _LOOK_AHEAD}
    wish |= {YAW: stance.yaw + _HIP_TWIST * twist, TWIST: _SPINE_TWIST * twist}
    potential = float(np.mean([site.field.values[changes.get(limb, stance.grasps[limb]).node] for limb in HANDS]))
    legs = _legs(site, hips, phase, lead)
    hang = stance.after(
        legs | changes, gait=SWING, wish=wish, seconds=seconds, potential=potential, place=hips, resting=True
    )
    return replace(hang, moved=(*changes, *stance.moved[:1], 0))


def _legs(site: Site, hips: Array, phase: float, lead: float) -> dict[int, Grasp]:
    """They go with the swing, a little apart, and fold where a floor is near."""
    physique = site.physique
    floor = site.solids.floor(flat(hips) + _FLOOR_ROUND, hips[2]).max()
    room = (hips[2] - floor - physique.body.ankles[0, 2] - _FLOOR_ROOM) / physique.lengths[2]
    legs = {}
    for limb in FEET:
        forward = _LEG_SWING * phase - _LEG_TRAIL - _LEG_SCISSOR * OUTWARD[limb] * lead
        down = min(math.sqrt((_LEG_LENGTH + _LEG_KICK * phase) ** 2 - forward**2), max(room, _LEG_FOLDED))
        legs[limb] = Grasp(FREE, point_of(np.array([forward, _LEG_SPREAD * OUTWARD[limb], -down])))
    return legs


def _between(site: Site, stand: Stance, hang: Stance) -> list[Stance]:
    """From standing to hanging: a stretch up to the bar if that will do, or else a dip and a jump."""
    physique = site.physique
    common = {"gait": SWING, "passing": True}
    grips = {limb: hang.grasps[limb] for limb in HANDS}
    toward = flat(grips[0].at + grips[1].at) / 2 - flat(stand.place)
    tall = hips_at(stand.pose[:3] + raised(_TOWARD * toward, 0)) | {NOD: _LOOK_UP}
    stretch = site.settled([stand.after(grips, wish=tall, seconds=_STRETCHING, resting=True, **common)])
    if stretch[0].discomfort < np.inf:
        return stretch
    leg = physique.lengths[2]
    onward = (toward / ahead(stand.yaw)).real
    low = hips_at(stand.pose[:3] + raised(-_DIP_BACK * ahead(stand.yaw), -_DIP_DEPTH * leg))
    low |= {PITCH: _DIP_PITCH, YAW: stand.yaw}
    tall |= {Z: stand.pose[Z] - _LEAVING_BENT, PITCH: _LEAVING_PITCH * onward}
    tall |= {TILT.start + foot: _LEAVING_HEELS for foot in FEET}
    dip = stand.after(site.arms(*_ARMS_FORWARD), wish=low, seconds=_DIPPING, resting=True, **common)
    return [dip, stand.after(site.arms(*_ARMS_UP), wish=tall, seconds=_PUSH, **common)]
