"""Swinging: hand over hand, each reach one swing of the body as a pendulum, which the legs drive."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, takewhile

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD
from ....body.mass import GRAVITY
from ....maths.arrays import Reals, length, point_of
from ....maths.plane import ahead, bearing, flat, flattened, raised
from ....navigation.ways import EFFORT, SWING, WALK
from ....solve.stance import BEND, FREE, NOD, PITCH, ROLL, TILT, TWIST, YAW, Grasp, Stance, Z, hips_at
from ..potential import AT_HAND
from ..site import Site
from .walk import walkable

_WIDEST, _EASY_SPAN = 1.55, 1.3  # between the hands, in arms up to the knuckles
_HANDS_APART = 0.11  # each from the middle, on one bar
_HANDS_IN_LINE = 0.05  # and hand over hand, where any more would set the body swaying
_HAND_RISE = 1.45  # radians
_PENDULUM = 0.6  # its length, as a share of the reach

# Seconds.
_STRETCHING = 0.65  # up to a bar, with the feet down
_LIFTING = 0.4  # the feet from there
_DIPPING, _PUSH = 0.52, 0.3
_BRIEFEST_FLIGHT = 0.14
_TUCKING = 0.28  # that the legs go on for after a hop
_GIVE, _STANDING_UP = 0.24, 0.66
_LOWERING = 0.42  # an arm
_BOTH_HANDS = 0.14  # between two reaches
_REACH = 0.36, 0.6  # shares of `half_period`: the least, and more for each metre that the body goes
_WINDING = 0.2  # the share of a reach after which the legs are furthest back

# Metres and radians, on the standard leg.
_ONWARD = 0.5, 0.3  # along the way, that give the heading: at the first bar, and at any other
_SQUARE = 0.8  # within which the body turns square to the first bar
_LEAST_BEHIND, _LEAST_ONWARD = 0.35, 0.25  # from the first bar to the stand, and from the last
_STAND_SPREAD = 0.05
_HAND_WIDTH = 0.11
_LEAST_MOVE = 0.1
_OVERREACH = 3.0  # metres of progress that each metre beyond `_EASY_SPAN` costs
_AVERSE = 0.1  # metres of progress, for each unit of a site's aversion
_RUN, _TRIED = 12, 3  # reaches that are planned at once, and bars that are tried for one
_SHARPEST, _STRAIGHT_ON, _SAME_WAY = 0.5, 0.45, 0.1  # of a turn; of one that is not made; and of a bar that allows that
_SAG = 0.02, 0.12  # in mid-swing: the least, and more by the square of its length
_HANGING_ROLL = 0.08  # in mid-swing
_CATCHING = 0.24  # behind the first bar, are the hips as the hands get there
_LETTING_GO = 0.3, 0.25  # short of the landing, and at most ahead of the last bar, as they leave it
_ALONG = 0.8  # the sine of the angle from which a bar runs the way of the body
_SHORTEST_DROP = 0.2
_SHRUGGED = 0.03
_TWIST = 0.9  # its tangent for each metre that one hand leads
_HIP_TWIST, _SPINE_TWIST = 0.5, 0.6  # shares of it
_LOOK_AHEAD, _LOOK_UP = -0.3, -0.45
_ARCHED, _PIKED = {PITCH: 0.2, BEND: -0.15}, {PITCH: -0.2, BEND: 0.2}
_FLOOR_ROUND = np.append(0, np.outer([0.4, 0.8], np.exp(1j * np.arange(8) * math.pi / 4)))
_FLOOR_ROOM = 0.22  # for the toes, and for the sag of a swing

# Hanging legs, in their lengths: how far ahead, and how long.
_LEGS_BACK, LEGS_AHEAD, _LEGS_DOWN = (-0.36, 0.86), (0.36, 0.87), (0.12, 0.9)
_LEG_SCISSOR = 0.16  # for each metre that the other side's hand leads
_KICK = 0.7, 1.15  # metres from the hips, level and down, within which a rung is in its way
_LEG_FOLDED = 0.4
_LEG_SPREAD = 0.02

# The hop to a bar, and the drop from one.
_TIPTOE = 0.04  # above its standing hips, that a body gets with its feet down
_DIP = {PITCH: 0.7, BEND: 0.25, NOD: -0.6}
_DIP_BACK = 0.07  # of the hips, so that the weight stays over the feet
_BRACING = {PITCH: 0.25, BEND: 0.15}
_DIP_DEPTH = 0.14, 0.35  # the least, and more for each metre of flight
_LEAVING_AHEAD = 0.08
_KNEES_SOFT = 0.08  # below their standing height, are the hips as the feet leave or land
_LEAVING_HEELS = 0.7
_LEGS_OUT_FRONT = 0.1  # of the hips, as the feet land
_ARMS_FORWARD = 0.8, 0.15
_ARM_COMING_DOWN = 0.65, 0.1
_ARMS_BALANCING = 0.45, -0.65


def holds_overhead(site: Site, stance: Stance) -> bool:
    return site.field.obstacle(stance.node, AT_HAND)[0] == SWING


def footing_below(site: Site, stance: Stance) -> bool:
    return bool(site.field.gaits[site.field.following(stance.node)] == WALK)


def half_period(site: Site) -> float:
    """Of the hanging body: a rod that swings about one end, from the hands to the feet."""
    return math.pi * math.sqrt(_PENDULUM * site.physique.reach / GRAVITY)


def take_hold(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """A stretch up to the first bar if that will do, or else a dip and a hop. The body swings on from behind it."""
    field = site.field
    way = field.obstacle(stance.node, AT_HAND)[1]
    start, bar = field.points[way[:2]]
    yaw = heading_along(site, way[1], start, stance.yaw)
    behind = max((flat(bar - start) / ahead(yaw)).real, _LEAST_BEHIND) + site.random.uniform(0, _STAND_SPREAD)
    stand = site.standing(flat(bar) - behind * ahead(yaw), start[2], yaw) or site.standing(flat(start), start[2], yaw)
    if stand is None or not walkable(site, stance, stand):
        return []
    grips = {limb: grip_on(site, stand, limb, way[1]) for limb in HANDS}
    behind = (flat(bar - stand.place) / ahead(yaw)).real
    hang = hanging(site, replace(stand, node=way[1]), grips, -max(_CATCHING, behind - _CATCHING), _LEGS_BACK)
    rise = hang.wish[Z] - stand.pose[Z]
    common = {"gait": SWING, "passing": True}
    if rise < _TIPTOE:
        stretch = stand.after(grips, wish={NOD: _LOOK_UP}, seconds=_STRETCHING, **common)
        keys = [stretch, replace(hang, seconds=_LIFTING / 2, timing=dict.fromkeys(FEET, (0.0, _LIFTING)))]
    else:
        dip = stand.after(site.arms(*_ARMS_FORWARD), wish=_dipped(stand, rise), seconds=_DIPPING, **common)
        leaving = stand.pose[:3] + raised(_LEAVING_AHEAD * ahead(yaw), -_KNEES_SOFT)
        push = dip.after({}, wish=_on_tiptoe(leaving, yaw), seconds=_PUSH, flying=True, **common)
        flight = _flight(rise + _KNEES_SOFT)
        timing = dict.fromkeys(HANDS, (-flight - _PUSH, 0.0)) | dict.fromkeys(FEET, (-flight, _TUCKING))
        keys = [dip, push, replace(hang, seconds=flight, timing=timing, flying=True)]
    found = site.all_settled(keys)
    return [stand, *found] if found else []


def swing(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The body swings forward under one hand as the other reaches past it.

    A run of the likeliest reaches is tried at once. Where not even its first can be held, other bars are.
    """
    run = [stance]
    while not wander and len(run) <= _RUN and (len(run) == 1 or _goes_on(site, run[-1])):
        if not (catch := next(_catches(site, run[-1], wander), None)):
            break
        run.append(catch)
    held = list(takewhile(lambda catch: catch.discomfort < np.inf, site.settled(run[1:])))
    if not held:
        others = site.settled(list(islice(_catches(site, stance, wander), _TRIED)))
        held = [catch for catch in others if catch.discomfort < np.inf][:1]
    return [key for before, after in pairwise([stance, *held]) for key in swung(site, before, after, after.moved[0])]


def _goes_on(site: Site, stance: Stance) -> bool:
    return bool(site.field.gaits[site.field.following(stance.node)] == SWING)


def _catches(site: Site, stance: Stance, wander: bool) -> Iterator[Stance]:
    """With the rear hand on another bar, from the likeliest."""
    field, arm = site.field, site.physique.lengths[0] + site.physique.palm
    limb = rear_hand(site, stance)
    old = stance.grasps[limb]
    held = stance.grasps[limb ^ 1]
    nodes = field.first[SWING] + np.flatnonzero(length(site.holds.points - held.at) < _WIDEST * arm)
    options = []
    for node in nodes[field.values[nodes] < (np.inf if wander else field.values[old.node] - 1e-6)].tolist():
        grip = grip_on(site, stance, limb, node)
        span = abs((flat(grip.at - held.at) / ahead(stance.yaw)).real)
        gain = (field.values[held.node] - field.values[node]) / EFFORT[SWING]
        if length(grip.at - held.at) > _HAND_WIDTH and length(grip.at - old.at) > _LEAST_MOVE:
            strain = _OVERREACH * max(span - _EASY_SPAN * arm, 0) + _AVERSE * site.aversion(limb, grip)
            options.append((site.random.uniform() if wander else min(gain, span) - strain, node, grip))
    for _, node, grip in sorted(options, key=lambda option: -option[0]):
        onward = flat(field.points[field.downhill(node, _ONWARD[1])[-1]] - old.at)
        turn = 0 if wander else float(np.clip(bearing(onward, stance.yaw) - stance.yaw, -_SHARPEST, _SHARPEST))
        yaw = stance.yaw if abs(turn) < _STRAIGHT_ON and abs(grip.yaw - stance.yaw) < _SAME_WAY else stance.yaw + turn
        yield hanging(site, replace(stance, node=node, yaw=yaw), {limb: grip}, 0.0, LEGS_AHEAD)


def alight(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The rear hand lets go, and the body swings on under the other, drops, and gives as it lands."""
    field, yaw = site.field, stance.yaw
    bar = field.points[stance.node]
    spot = field.points[field.following(stance.node)]
    onward = max((flat(spot - bar) / ahead(yaw)).real, _LEAST_ONWARD) + site.random.uniform(0, _STAND_SPREAD)
    stand = site.standing(flat(bar) + onward * ahead(yaw), spot[2], yaw) or site.standing(flat(spot), spot[2], yaw)
    if stand is None:
        return []
    rear = rear_hand(site, stance)
    onward = min((flat(stand.place - bar) / ahead(yaw)).real - _LETTING_GO[0], _LETTING_GO[1])
    last = hanging(site, stance, {rear: site.arms(*_ARM_COMING_DOWN)[rear]}, onward, _LEGS_DOWN)
    fall = last.wish[Z] - stand.pose[Z]
    landing = stand.pose[:3] + raised(-_LEGS_OUT_FRONT * ahead(yaw), min(fall, 0) - _KNEES_SOFT)
    flight = _flight(fall + _KNEES_SOFT)
    letting_go = -flight if fall > _TIPTOE else _BRIEFEST_FLIGHT
    arms = site.arms(*_ARMS_BALANCING)
    timing = {rear ^ 1: (letting_go, letting_go + _LOWERING)}
    changes = {rear ^ 1: arms[rear ^ 1]} | {foot: stand.grasps[foot] for foot in FEET}
    common = {"place": stand.place, "passing": True, "flying": True}
    touch = last.after(changes, wish=_on_tiptoe(landing, yaw) | _BRACING, seconds=flight, **common)
    give = touch.after(arms, wish=_dipped(stand, fall), seconds=_GIVE, timing={rear: (-_LOWERING, 0.0)}, **common)
    found = site.all_settled([replace(last, passing=True), touch, give])
    if not found:
        return []
    arched, last = swung(site, stance, found[0], rear)
    # The legs swing through and reach for the floor in one move.
    last = replace(last, grasps=(*last.grasps[: FEET[0]], *arched.grasps[FEET[0] :]))
    touch = replace(found[1], timing=timing | dict.fromkeys(FEET, (-flight - last.seconds, 0.0)))
    return [arched, last, touch, found[2], replace(stand, seconds=_STANDING_UP)]


def heading_along(site: Site, node: int, start: Reals, yaw: float) -> float:
    """Of someone who takes hold of this bar from `start`."""
    field = site.field
    bar = field.points[node]
    yaw = bearing(flat(field.points[field.downhill(node, _ONWARD[0])[-1]] - bar) or flat(bar - start), yaw)
    square = bearing(ahead(site.holds.lip(node - field.first[SWING], yaw).yaw), yaw)
    return square if abs(square - yaw) < _SQUARE else yaw


def rear_hand(site: Site, stance: Stance) -> int:
    return max(HANDS, key=lambda hand: (site.field.values[stance.grasps[hand].node], hand != stance.moved[0]))


def grip_on(site: Site, stance: Stance, limb: int, node: int) -> Grasp:
    lip = site.holds.lip(node - site.field.first[SWING], stance.yaw)
    along = abs((ahead(lip.yaw) / ahead(stance.yaw)).imag) > _ALONG
    if along:  # a bar that runs the way of the body is held with the palm inward
        lip = site.holds.lip(node - site.field.first[SWING], stance.yaw - OUTWARD[limb] * math.pi / 2)
    near = lip.point + raised((1 if along else 1j) * ahead(stance.yaw) * OUTWARD[limb] * _HANDS_APART, 0)
    if not along and stance.gait == SWING:
        near = site.beside(stance, limb, _HANDS_APART if node == stance.grasps[limb ^ 1].node else _HANDS_IN_LINE)
    return site.grip(limb, lip, near, stance.yaw, node, _HAND_RISE)


def hanging(site: Site, stance: Stance, changes: dict[int, Grasp], onward: float, legs: tuple[float, float]) -> Stance:
    """With the hips that far ahead of the middle of the grips."""
    physique = site.physique
    forward = ahead(stance.yaw)
    hands = [changes.get(limb, stance.grasps[limb]) for limb in HANDS]
    left, right = (hands[limb ^ (hands[limb].kind == FREE)] for limb in HANDS)
    lead = (flat(left.at - right.at) / forward).real
    twist = -math.atan(_TWIST * lead)
    slant = abs(lead) / 2 - abs(math.sin(twist)) * physique.roots[0, 1]
    arm = math.sqrt(max((physique.lengths[0] + physique.palm) ** 2 - slant**2, _SHORTEST_DROP**2))
    drop = arm + physique.trunk + _SHRUGGED
    hips = (left.at + right.at) / 2 + raised(forward * onward, -math.sqrt(max(drop**2 - onward**2, _SHORTEST_DROP**2)))
    wish = hips_at(hips) | {NOD: _LOOK_AHEAD, YAW: stance.yaw + _HIP_TWIST * twist, TWIST: _SPINE_TWIST * twist}
    wish |= _ARCHED if legs[0] < 0 else _PIKED
    potential = float(site.field.values[[left.node, right.node]].mean())
    pose = stance.pose.copy()
    pose[list(wish)] = list(wish.values())
    changed = _legs(site, hips, legs, lead) | changes
    hang = stance.after(changed, gait=SWING, pose=pose, wish=wish, potential=potential, place=hips)
    return replace(hang, moved=(*changes, *stance.moved[:1], 0))


def swung(site: Site, before: Stance, after: Stance, limb: int) -> list[Stance]:
    """One swing, in which that hand is off. The body arches as it starts, and the legs then kick through."""
    way = after.pose - before.pose
    reach = half_period(site) * (_REACH[0] + _REACH[1] * abs(flat(way)))
    pose = before.pose + _WINDING * way
    pose[list(_ARCHED)] = list(_ARCHED.values())
    lead = (flat(before.grasps[0].at - before.grasps[1].at) / ahead(before.yaw)).real
    legs = _legs(site, pose[:3], _LEGS_BACK, lead)
    arched = before.after(legs, pose=pose, seconds=_BOTH_HANDS + _WINDING * reach, passing=True, gait=SWING)
    sag = _SAG[0] + _SAG[1] * abs(flat(way)) ** 2
    midway = {Z: -sag, ROLL: -OUTWARD[limb] * _HANGING_ROLL}
    timing = after.timing | {limb: (-reach, 0.0)}
    return [arched, replace(after, seconds=(1 - _WINDING) * reach, timing=timing, midway=midway)]


def _flight(height: float) -> float:
    """Seconds of a free fall."""
    return max(math.sqrt(2 * max(height, 0) / GRAVITY), _BRIEFEST_FLIGHT)


def _dipped(stand: Stance, flight: float) -> dict[int, float]:
    depth = _DIP_DEPTH[0] + _DIP_DEPTH[1] * max(flight, 0)
    return hips_at(stand.pose[:3] - raised(_DIP_BACK * ahead(stand.yaw), depth)) | _DIP | {YAW: stand.yaw}


def _on_tiptoe(hips: Reals, yaw: float) -> dict[int, float]:
    return hips_at(hips) | {YAW: yaw, PITCH: 0.0} | {TILT.start + foot: _LEAVING_HEELS for foot in FEET}


def _legs(site: Site, hips: Reals, shape: tuple[float, float], lead: float) -> dict[int, Grasp]:
    """They go with the swing, a little apart, and fold where a floor is near. They do not kick back into rungs."""
    physique = site.physique
    footholds = site.holds.points[site.holds.for_feet] - hips
    is_hemmed = (
        (np.abs(flattened(footholds)) < _KICK[0]) & (footholds[:, 2] < 0) & (footholds[:, 2] > -_KICK[1])
    ).any()
    shape = max(shape, _LEGS_DOWN) if is_hemmed else shape
    floor = site.solids.floor(flat(hips) + _FLOOR_ROUND, hips[2]).max()
    room = (hips[2] - floor - physique.body.ankles[0, 2] - _FLOOR_ROOM) / physique.lengths[2]
    legs = {}
    for limb in FEET:
        forward = shape[0] - _LEG_SCISSOR * OUTWARD[limb] * lead
        down = min(math.sqrt(shape[1] ** 2 - forward**2), max(room, _LEG_FOLDED))
        legs[limb] = Grasp(FREE, point_of(np.array([forward, _LEG_SPREAD * OUTWARD[limb], -down])))
    return legs
