"""Crawling: a hand and then the opposite knee, nearly together. The body gets down and up as it goes."""

from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from ....body.body import FEET, OUTWARD
from ....maths.arrays import Reals
from ....maths.plane import ahead, bearing, flat, raised
from ....navigation.ways import CRAWL, WALK
from ....solve.stance import BEND, NOD, PITCH, SOLE, TILT, YAW, Grasp, Stance, hips_at
from ..site import KNEELING_TILT, Site
from .all_fours import AllFours, track
from .walk import walkable

NEXT = {2: 0, 0: 3, 3: 1, 1: 2}  # the limb that moves after each
_SHARPEST = 0.2  # radians of turn to a beat
_LOOK_AHEAD = 1.0  # metres
_RUN = 32  # beats that are planned at once

# Metres, radians and seconds, on the standard leg.
OPENING_AHEAD = 2.2  # from where it looks for a place to get down
_CLEAR_AHEAD = 1.2  # of headroom, for which it gets up
_RISING_AHEAD = 0.22  # of the hips, is where that begins
_UPRIGHT = 0.35  # the most that the feet may then be rolled
_SIGHTING = 0.4, 1.0  # into the opening: the two points that give its direction
_AIM_SPREAD = 0.02
_STAND_OFF = 1.02, 1.12  # from the first of those points, of a body that gets down where it stands
_SINKING_ROOM = 0.85  # more, to get down on the belly
_STOOPING_ROOM = (0.0, 0.1), (0.0, 0.4)  # or by how far the head must go down
_LEAST_STEP = 0.12
_STEERING = 0.45  # the share of the turn to the way ahead that each beat takes
_DISCOMFORT = 0.1  # metres of potential that a unit of it is worth
_DETOUR = 0.3  # of potential, that a beat may lose
_FOOT_AHEAD = 0.3  # of the knee that stays down, is the ball of the foot on which it gets up
_FIRST_STRIDE = 0.44  # from that, to the next
PASSING_THROUGH = 3.5  # the worst fault of a stance on the way down or up, where no pose is held

# When limbs let go and land, in seconds from their stances.
_SECOND_HAND, _KNEE_DOWN = (-0.95, -0.32), (-0.5, 0.0)
_FOOT_FORWARD, _KNEE_UP = (-0.68, -0.04), (-0.32, -0.02)
_REAR_HAND_OFF, _FRONT_HAND_OFF = (-0.42, 0.1), (-0.5, 0.02)
_STEP_OUT = -0.56, 0.0


class _Key(NamedTuple):
    """A stance on the way down or up."""

    seconds: float
    ahead: float  # of the hips, from the ball of the front foot
    height: float  # a share of their own
    pitch: float
    bend: float
    heels: tuple[float, float]  # the rise of the front one, and of the rear one


_STOOP = _Key(0.58, -0.25, 0.8, 0.55, 0.3, (0.0, 0.4))
_FIRST_HAND = _Key(0.5, -0.08, 0.58, 1.15, 0.45, (0.5, 1.0))
_HALF_KNEELING = _Key(0.72, -0.33, 0.52, 0.6, 0.35, (0.15, KNEELING_TILT))
_LUNGE = _Key(0.32, -0.13, 0.66, 0.6, 0.3, (0.1, 1.1))
_STEPPING_OUT = _Key(0.54, -0.22, 0.9, 0.35, 0.15, (0.0, 0.5))
_STILL_ON_THE_HANDS = {PITCH: 0.22}  # halfway to the first of those
_STAND = 0.55
_LOOKING_AHEAD = -0.55  # of the trunk's pitch, that the neck takes back

# Free arms: forward and up from the shoulders, in their lengths.
_REACHING = 0.42, -0.78, 0.25
_OFF_THE_FLOOR = 0.1, -0.8, 0.36  # and out, past the knee
_RISING = 0.1, -0.88, 0.3
_ARM_SWING = 0.25


def low_ceiling(site: Site, stance: Stance) -> bool:
    return site.field.obstacle(stance.node, OPENING_AHEAD)[0] == CRAWL


def headroom(site: Site, stance: Stance) -> bool:
    """It is asked as a knee lands."""
    if stance.moved[0] not in FEET or any(abs(grasp.bank) > _UPRIGHT or grasp.overhangs for grasp in stance.grasps):
        return False
    spot = site.field.downhill(stance.node, _RISING_AHEAD)[-1]
    return bool(site.field.gaits[spot] == WALK) and site.field.obstacle(spot, _CLEAR_AHEAD)[0] != CRAWL


def kneel(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Square to the opening, the body stoops in one more step, and goes forward onto a hand and the opposite knee."""
    field, random = site.field, site.random
    way = field.obstacle(stance.node, OPENING_AHEAD)[1]
    first, second = (field.points[field.downhill(way[0], distance)[-1]] for distance in _SIGHTING)
    yaw = bearing(flat(second - first) or flat(first - stance.place), stance.yaw) + random.normal(0, _AIM_SPREAD)
    inside = AllFours.at(site, first, yaw)
    away = random.uniform(*_STAND_OFF) + max(
        _SINKING_ROOM * inside.low, float(np.interp(inside.stoop, *_STOOPING_ROOM))
    )
    coming = flat(first - stance.place) / ahead(yaw)
    room = coming.real + abs(coming.imag) - away  # one who comes from the side can swing out
    half = replace(inside, low=0.0).stride / 2
    for step in (min(room, half), 0.0) if room > _LEAST_STEP else (0.0,):
        stand = site.standing(flat(first) - ahead(yaw) * (away + step), field.points[way[0], 2], yaw)
        if stand is not None and walkable(site, stance, stand) and (found := _get_down(site, stand, step, inside)):
            return [stand, *found]
    return []


def creep(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Each beat moves the next limb on, and the trunk a quarter of a stride, steered toward the way ahead.

    A run of them is tried at once. Where not even its first can be held, other headings are.
    """
    run = [stance]
    while not wander and len(run) <= _RUN and (len(run) == 1 or not headroom(site, run[-1])):
        beat = _beat(site, run[-1], _steering(site, run[-1]))
        if beat is None or not beat.potential < min(each.potential for each in run) + _DETOUR:
            break
        run.append(beat)
    if held := list(takewhile(lambda beat: beat.discomfort < np.inf, site.settled(run[1:]))):
        return held
    turn = site.random.uniform(-_SHARPEST, _SHARPEST) if wander else _steering(site, stance)
    beats = (_beat(site, stance, turn + other) for other in site.random.normal(0, _SHARPEST / 2, 4))
    options = site.settled([beat for beat in beats if beat and beat.potential < np.inf])
    best = min(options, key=lambda option: option.potential + _DISCOMFORT * option.discomfort, default=None)
    is_held = best is not None and best.discomfort < np.inf
    return [best] if best and is_held and (wander or best.potential < stance.potential + _DETOUR) else []


def rise(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """As people do: the hands push the trunk up over one knee, and the other leg comes forward onto its foot.

    Only then does that knee lift, and the body straightens in its first step.
    """
    rear = stance.moved[0]
    lead = rear ^ 1
    forward = ahead(stance.yaw)
    knee = np.array(stance.grasps[rear].knee)
    middle = flat(knee) + forward * complex(_FOOT_AHEAD, -OUTWARD[rear] * track(site))
    sole = site.sole(middle + 1j * forward * OUTWARD[lead] * track(site), knee[2], stance.yaw)
    strides = np.array([1, 0.7, 0.4]) * _FIRST_STRIDE - site.physique.body.balls[0, 0]
    stand = next(filter(None, (site.standing(middle + forward * far, knee[2], stance.yaw) for far in strides)), None)
    if sole is None or stand is None:
        return []
    timing = {lead: _FOOT_FORWARD, rear - 2: _REAR_HAND_OFF, lead - 2: _FRONT_HAND_OFF}
    half = _key(site, stance, {lead: sole} | site.arms(*_OFF_THE_FLOOR), lead, _HALF_KNEELING)
    half = replace(half, timing=timing, midway=_STILL_ON_THE_HANDS)
    lunge = _key(site, half, {rear: replace(stance.grasps[rear], kind=SOLE)}, lead, _LUNGE)
    out = _key(
        site, lunge, {rear: stand.grasps[rear]} | site.striding_arms(rear, _ARM_SWING, *_RISING), rear, _STEPPING_OUT
    )
    keys = [half, replace(lunge, timing={rear: _KNEE_UP}), replace(out, timing={rear: _STEP_OUT})]
    found = site.all_settled(keys, PASSING_THROUGH)
    return [*found, replace(stand, gait=WALK, seconds=_STAND)] if found else []


def _get_down(site: Site, stand: Stance, step: float, inside: AllFours) -> list[Stance]:
    """The front knee comes down last, over its own foot, and so takes its turn in the crawl's rhythm."""
    front = int(site.random.choice(FEET))
    rear = front ^ 1
    last = AllFours(site, stand.place, stand.yaw, 0.0, 0.0, min(inside.stoop, _STOOPING_ROOM[0][1]))
    last = last.moved(site.physique.body.balls[0, 0] + step + site.shank - last.knee_lead)
    beats = [last.moved(-last.stride * quarters / 4) for quarters in (3, 2, 1, 0)]
    limbs = front - 2, rear, rear - 2, front
    grasps = [each.grasp(limb) for each, limb in zip(beats, limbs, strict=True)]
    if not (grasps[0] and grasps[1] and grasps[2] and grasps[3]):
        return []
    sole, knee = replace(grasps[3], kind=SOLE), grasps[3]
    if not step:  # the foot stays where it stands
        sole = stand.grasps[front]
        offset = np.subtract(knee.knee, knee.point)
        knee = replace(knee, point=sole.point, knee=tuple((sole.at + offset).tolist()))
    stoop = _key(site, stand, {front: sole} | site.striding_arms(front, -_ARM_SWING / 2, *_REACHING), front, _STOOP)
    keys = [stoop, _key(site, stoop, {limbs[0]: grasps[0]}, front, _FIRST_HAND)]
    keys.append(replace(beats[1].stance(keys[-1], rear, grasps[1]), passing=True))
    down = last.stance(keys[-1].after({limbs[2]: grasps[2]}), front, knee)
    timing = {limbs[2]: _SECOND_HAND, front: _KNEE_DOWN}
    return site.all_settled([*keys, replace(down, seconds=2 * down.seconds, timing=timing)], PASSING_THROUGH)


def _steering(site: Site, stance: Stance) -> float:
    spots = [node for node in site.field.downhill(stance.node, _LOOK_AHEAD) if node < site.field.graph.spots]
    turn = bearing(flat(site.field.points[spots[-1]] - stance.place) or ahead(stance.yaw), stance.yaw) - stance.yaw
    return float(np.clip(_STEERING * turn, -_SHARPEST, _SHARPEST))


def _beat(site: Site, stance: Stance, turn: float) -> Stance | None:
    limb = NEXT[stance.moved[0]]
    fours = AllFours.at(site, stance.place, stance.yaw + turn)
    fours = fours.moved(fours.stride / 4)
    grasp = fours.grasp(limb)
    return fours.stance(stance, limb, grasp) if grasp else None


def _key(site: Site, before: Stance, changes: dict[int, Grasp], front: int, key: _Key) -> Stance:
    ball: Reals = changes.get(front, before.grasps[front]).at
    offset = ahead(before.yaw) * complex(key.ahead, -OUTWARD[front] * track(site))
    wish = hips_at(ball + raised(offset, key.height * site.physique.body.hips[2]))
    wish |= {YAW: before.yaw, PITCH: key.pitch, BEND: key.bend, NOD: _LOOKING_AHEAD * (key.pitch + key.bend)}
    wish |= {TILT.start + front: key.heels[0], TILT.start + (front ^ 1): key.heels[1]}
    return before.after(changes, wish=wish, seconds=key.seconds, gait=CRAWL, passing=True)
