"""On hands and knees: one limb at a time, a knee and then the hand on its side."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD
from ....maths.arrays import Array
from ....maths.plane import ahead, bearing, flat, raised
from ....navigation.ways import CRAWL, WALK
from ....solve.stance import BEND, PITCH, SOLE, TILT, YAW, Grasp, Stance, hips_at
from ..site import Site
from .walk import walkable

_STRIDE = 1.1  # thighs
_HAND_BEAT, _KNEE_BEAT = 0.3, 0.46  # seconds
_NEXT = {2: 0, 0: 3, 3: 1, 1: 2}  # the limb that moves after each
_SHARPEST = 0.2  # radians of turn to a beat
_LOOK_AHEAD = 1.0  # metres

# Metres, radians and seconds, on the standard leg.
_OPENING_AHEAD = 1.3  # from where it gets down
_CLEAR_AHEAD = 1.2  # of headroom, for which it gets up
_SIGHTING = 0.4, 1.0  # into the opening: the two points that give its direction
_AIM_SPREAD = 0.03
_STAND_OFF = 0.75, 0.95  # from the first of those points
_KNEEL_STEP = 0.3  # between the stand and the knees
_LUNGE_BACK, _LUNGE_HEIGHT = 0.25, 0.8  # legs
_LUNGE_AHEAD = 0.12  # of the knee, getting up
_FIRST_HAND, _HAND_STAGGER = -0.12, 0.2  # strides ahead of the shoulders
_ROCK_BACK = 0.04  # of the hips, as the hands come down
_LEAD = 0.375  # strides ahead of its root that a limb lands
_STEERING = 0.45  # the share of the turn to the way ahead that each beat takes
_DISCOMFORT = 0.1  # metres of potential that a unit of it is worth
_DETOUR = 0.3  # of potential, that a beat may lose
_TRACK_ROOM = 0.02  # outside a hip or a shoulder
_THIGH_UPRIGHT, _ARM_STRAIGHT = 0.96, 0.98  # shares of their lengths
_STEEPEST_BACK = 0.8  # the sine of its slope
_HANDS_AHEAD = 0.09
_HANDS_OUT = 0.15
_PELVIS_RAISED = 0.08
_BACK_ROUNDED = 0.1
_SITTING_BACK = 0.2  # metres for each radian of a kneeling trunk's pitch

# Free arms: forward and up from the shoulders, in their lengths.
_BALANCING = 0.2, -0.9
_REACHING = 0.4, -0.75
_RISING = 0.15, -0.9


class _Key(NamedTuple):
    """A stance on the way down or up."""

    seconds: float
    pitch: float = 0.0  # of the pelvis
    heel: float = 0.0  # the rise of the rear one


_STEP_BACK = _Key(0.75, 0.35, 0.7)
_ONE_KNEE = _Key(0.65, 0.35)
_BOTH_KNEES = _Key(0.85, 0.55)
_HANDS_DOWN = _Key(0.7)
_KNEEL_UP = _Key(0.75, 0.5)
_FOOT_FORWARD = _Key(0.85, 0.35)
_LUNGE = _Key(0.65, 0.45, 0.9)
_STAND = _Key(0.7)


def low_ceiling(site: Site, stance: Stance) -> bool:
    return site.field.obstacle(stance.node, _OPENING_AHEAD)[0] == CRAWL


def headroom(site: Site, stance: Stance) -> bool:
    return bool(site.field.standing[stance.node]) and site.field.obstacle(stance.node, _CLEAR_AHEAD)[0] != CRAWL


def kneel(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Square to the opening, a step back, down on that knee, down on the other, and forward onto the hands."""
    field, random = site.field, site.random
    way = field.obstacle(stance.node, _OPENING_AHEAD)[1]
    first, second = (field.points[field.downhill(way[0], distance)[-1]] for distance in _SIGHTING)
    yaw = bearing(flat(second - first) or flat(first - stance.place), stance.yaw) + random.normal(0, _AIM_SPREAD)
    stand = site.standing(flat(first) - ahead(yaw) * random.uniform(*_STAND_OFF), field.points[way[0], 2], yaw)
    if stand is None or not walkable(site, stance, stand):
        return []
    back = int(random.choice(FEET))
    place = stand.place - raised(_KNEEL_STEP * ahead(yaw), 0)
    knees = [_limb(site, limb, place, yaw, 0.0) for limb in (back, back ^ 1)]
    palms = [_limb(site, limb, place, yaw, _FIRST_HAND + _HAND_STAGGER * (limb == 3 - back)) for limb in HANDS]
    if not (knees[0] and knees[1] and palms[0] and palms[1]):
        return []
    behind = stand.place - raised(_LUNGE_BACK * site.physique.lengths[back] * ahead(yaw), 0)
    step = _lunge(site, stand, back, knees[0], _BALANCING, behind, _STEP_BACK)
    half = _kneeling(site, step, {back: knees[0]} | site.arms(*_REACHING), place, _ONE_KNEE)
    both = _kneeling(site, half, {back ^ 1: knees[1]}, place, _BOTH_KNEES)
    down = _on_all_fours(
        site, both, dict(zip(HANDS, (palms[0], palms[1]), strict=True)), place - raised(_ROCK_BACK * ahead(yaw), 0), yaw
    )
    found = site.all_settled([step, half, both, replace(down, seconds=_HANDS_DOWN.seconds, moved=(3 - back,))])
    return [stand, *found] if found else []


def creep(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The next limb moves on, and the trunk a quarter of a stride, steered toward the way ahead."""
    limb = _NEXT[stance.moved[0]]
    advance = _STRIDE * site.physique.upper[2] / 4
    way = site.field.downhill(stance.node, _LOOK_AHEAD)
    spots = [node for node in way if node < site.field.graph.spots]
    turn = bearing(flat(site.field.points[spots[-1]] - stance.place) or 1, stance.yaw) - stance.yaw
    turn = site.random.uniform(-_SHARPEST, _SHARPEST) if wander else np.clip(_STEERING * turn, -_SHARPEST, _SHARPEST)
    for turns in ([turn], turn + site.random.normal(0, _SHARPEST / 2, 4)):
        options = []
        for yaw in stance.yaw + np.array(turns):
            place = stance.place + raised(advance * ahead(yaw), 0)
            if grasp := _limb(site, limb, place, yaw, _LEAD):
                options.append(_on_all_fours(site, stance, {limb: grasp}, place, yaw))
        options = [option for option in site.settled(options) if option.potential + option.discomfort < np.inf]
        if options:
            best = min(options, key=lambda option: option.potential + _DISCOMFORT * option.discomfort)
            return [best] if wander or best.potential < stance.potential + _DETOUR else []
    return []


def rise(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Up onto the knees, one foot forward, and up over it."""
    lead, rear = sorted(FEET, key=lambda limb: (flat(np.array(stance.grasps[limb].knee)) / ahead(stance.yaw)).real)
    knees = np.array([stance.grasps[limb].knee for limb in (lead, rear)])
    yaw = stance.yaw
    place = knees[1] - raised(1j * ahead(yaw) * OUTWARD[rear] * _track(site), 0)
    stand = site.standing(flat(place) + _KNEEL_STEP * ahead(yaw), place[2], yaw)
    if stand is None:
        return []
    up = _kneeling(site, stance, site.arms(*_REACHING), knees.mean(0), _KNEEL_UP)
    half = _kneeling(site, up, {lead: stand.grasps[lead]}, place, _FOOT_FORWARD)
    lunge = _lunge(site, half, rear, stance.grasps[rear], _RISING, place + raised(_LUNGE_AHEAD * ahead(yaw), 0), _LUNGE)
    found = site.all_settled([up, half, lunge])
    return [*found, replace(stand, gait=WALK, seconds=_STAND.seconds)] if found else []


def _track(site: Site) -> float:
    return max(float(site.physique.roots[2, 1]), site.physique.kneecap) + _TRACK_ROOM


def _heights(site: Site) -> tuple[float, float]:
    """Of the hips, and the trunk's pitch from there to the shoulders."""
    physique = site.physique
    hips = physique.kneecap + _THIGH_UPRIGHT * physique.upper[2]
    shoulders = physique.cuff + _ARM_STRAIGHT * physique.lengths[0]
    return hips, math.acos(np.clip((shoulders - hips) / physique.trunk, -_STEEPEST_BACK, _STEEPEST_BACK))


def _limb(site: Site, limb: int, place: Array, yaw: float, lead: float) -> Grasp | None:
    """Where a limb goes when the hips are over `place`: `lead` strides ahead of under its root."""
    physique = site.physique
    forward = lead * _STRIDE * physique.upper[2]
    if limb in FEET:
        return site.knee(flat(place) + ahead(yaw) * complex(forward, OUTWARD[limb] * _track(site)), place[2], yaw)
    forward += physique.trunk * math.sin(_heights(site)[1]) + _HANDS_AHEAD
    offset = complex(forward, OUTWARD[limb] * (physique.roots[0, 1] + _TRACK_ROOM))
    return site.palm(limb, flat(place) + ahead(yaw) * offset, place[2], yaw + _HANDS_OUT * OUTWARD[limb])


def _on_all_fours(site: Site, stance: Stance, changes: dict[int, Grasp], place: Array, yaw: float) -> Stance:
    spot = int(site.floors.find(flat(place), place[2]))
    place = raised(flat(place), site.floors.heights[spot] if spot >= 0 else place[2])
    hips, pitch = _heights(site)
    wish = hips_at(place + np.array([0, 0, hips])) | {YAW: yaw, PITCH: pitch - _PELVIS_RAISED, BEND: _BACK_ROUNDED}
    potential = float(site.field.values[spot])
    seconds = _HAND_BEAT if min(changes) in HANDS else _KNEE_BEAT
    return stance.after(
        changes, gait=CRAWL, place=place, yaw=yaw, node=spot, potential=potential, wish=wish, seconds=seconds
    )


def _kneeling(site: Site, before: Stance, changes: dict[int, Grasp], place: Array, key: _Key) -> Stance:
    hips = raised(flat(place) - _SITTING_BACK * key.pitch * ahead(before.yaw), place[2] + _heights(site)[0])
    wish = hips_at(hips) | {YAW: before.yaw, PITCH: key.pitch}
    return before.after(changes, wish=wish, seconds=key.seconds, gait=CRAWL, passing=True)


def _lunge(
    site: Site, before: Stance, rear: int, knee: Grasp, arms: tuple[float, float], place: Array, key: _Key
) -> Stance:
    """Over a place, with the rear foot where it is when that leg kneels."""
    height = _LUNGE_HEIGHT * site.physique.lengths[FEET[0]] + site.physique.body.ankles[0, 2]
    wish = hips_at(place + np.array([0, 0, height])) | {YAW: before.yaw, PITCH: key.pitch, TILT.start + rear: key.heel}
    changes = {rear: replace(knee, kind=SOLE)} | site.arms(*arms)
    return before.after(changes, wish=wish, seconds=key.seconds, gait=CRAWL, passing=True)
