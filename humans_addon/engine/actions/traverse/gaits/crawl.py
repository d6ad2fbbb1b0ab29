"""On hands and knees: one limb at a time, a knee and then the hand on its side."""

import math
from dataclasses import replace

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
_NEXT = {2: 0, 0: 3, 3: 1, 1: 2}
_SHARPEST = 0.2  # radians of turn to a beat
_LOOK_AHEAD = 1.0


def low_ceiling(site: Site, stance: Stance) -> bool:
    return site.field.obstacle(stance.node, 1.3)[0] == CRAWL


def headroom(site: Site, stance: Stance) -> bool:
    return bool(site.field.standing[stance.node]) and site.field.obstacle(stance.node, 1.2)[0] != CRAWL


def kneel(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Square to the opening, a step back, down on that knee, down on the other, and forward onto the hands."""
    field, random = site.field, site.random
    way = field.obstacle(stance.node, 1.3)[1]
    first, second = (field.points[field.downhill(way[0], distance)[-1]] for distance in (0.4, 1.0))
    yaw = bearing(flat(second - first) or flat(first - stance.place), stance.yaw) + random.normal(0, 0.03)
    stand = site.standing(flat(first) - ahead(yaw) * random.uniform(0.75, 0.95), field.points[way[0], 2], yaw)
    if stand is None or not walkable(site, stance, stand):
        return []
    back = int(random.choice(FEET))
    place = stand.place - raised(0.3 * ahead(yaw), 0)
    knees = [_limb(site, limb, place, yaw, 0.0) for limb in (back, 5 - back)]
    palms = [_limb(site, limb, place, yaw, -0.12 + 0.2 * (limb == 3 - back)) for limb in HANDS]
    if not (knees[0] and knees[1] and palms[0] and palms[1]):
        return []
    leg, common = site.physique.lengths[2], {"gait": CRAWL, "passing": True}
    lunge = _upright(site, stand.place - raised(0.25 * leg * ahead(yaw), 0), yaw, 0.8 * leg, 0.35) | {
        TILT.start + back: 0.7
    }
    step = stand.after({back: replace(knees[0], kind=SOLE)} | site.arms(0.2, -0.9), wish=lunge, seconds=0.75, **common)
    half = step.after(
        {back: knees[0]} | site.arms(0.4, -0.75), wish=_kneeling(site, place, yaw, 0.35), seconds=0.65, **common
    )
    both = half.after({5 - back: knees[1]}, wish=_kneeling(site, place, yaw, 0.55), seconds=0.85, **common)
    down = _on_all_fours(
        site, both, dict(zip(HANDS, (palms[0], palms[1]), strict=True)), place - raised(0.04 * ahead(yaw), 0), yaw
    )
    found = site.all_settled([step, half, both, replace(down, seconds=0.7, moved=(3 - back,))])
    return [stand, *found] if found else []


def creep(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """The next limb moves on, and the trunk a quarter of a stride, steered toward the way ahead."""
    limb, advance = _NEXT[stance.moved[0]], _STRIDE * site.physique.upper[2] / 4
    way = site.field.downhill(stance.node, _LOOK_AHEAD)
    spots = [node for node in way if node < site.field.graph.spots]
    turn = bearing(flat(site.field.points[spots[-1]] - stance.place) or 1, stance.yaw) - stance.yaw
    turn = site.random.uniform(-_SHARPEST, _SHARPEST) if wander else np.clip(0.45 * turn, -_SHARPEST, _SHARPEST)
    for turns in ([turn], turn + site.random.normal(0, _SHARPEST / 2, 4)):
        options = []
        for yaw in stance.yaw + np.array(turns):
            place = stance.place + raised(advance * ahead(yaw), 0)
            if grasp := _limb(site, limb, place, yaw, 0.375):
                options.append(_on_all_fours(site, stance, {limb: grasp}, place, yaw))
        options = [option for option in site.settled(options) if option.potential + option.discomfort < np.inf]
        if options:
            best = min(options, key=lambda option: option.potential + 0.1 * option.discomfort)
            return [best] if wander or best.potential < stance.potential + 0.3 else []
    return []


def rise(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Up onto the knees, one foot forward, and up over it."""
    lead, rear = sorted(FEET, key=lambda limb: (flat(np.array(stance.grasps[limb].knee)) / ahead(stance.yaw)).real)
    knees = np.array([stance.grasps[limb].knee for limb in (lead, rear)])
    yaw, leg = stance.yaw, site.physique.lengths[2]
    place = knees[1] - raised(1j * ahead(yaw) * OUTWARD[rear] * _track(site), 0)
    stand = site.standing(flat(place) + 0.3 * ahead(yaw), place[2], yaw)
    if stand is None:
        return []
    common = {"gait": CRAWL, "passing": True}
    up = stance.after(site.arms(0.4, -0.75), wish=_kneeling(site, knees.mean(0), yaw, 0.5), seconds=0.75, **common)
    half = up.after({lead: stand.grasps[lead]}, wish=_kneeling(site, place, yaw, 0.35), seconds=0.85, **common)
    lunge = _upright(site, place + raised(0.12 * ahead(yaw), 0), yaw, 0.8 * leg, 0.45) | {TILT.start + rear: 0.9}
    lifted = {rear: replace(stance.grasps[rear], kind=SOLE)} | site.arms(0.15, -0.9)
    found = site.all_settled([up, half, half.after(lifted, wish=lunge, seconds=0.65, **common)])
    return [*found, replace(stand, gait=WALK, seconds=0.7)] if found else []


def _track(site: Site) -> float:
    return max(float(site.physique.roots[2, 1]), site.physique.kneecap) + 0.02


def _heights(site: Site) -> tuple[float, float]:
    """Of the hips, and the trunk's pitch from there to the shoulders."""
    physique = site.physique
    hips = physique.kneecap + 0.96 * physique.upper[2]
    return hips, math.acos(np.clip((physique.cuff + 0.98 * physique.lengths[0] - hips) / physique.trunk, -0.8, 0.8))


def _limb(site: Site, limb: int, place: Array, yaw: float, lead: float) -> Grasp | None:
    """Where a limb goes when the hips are over `place`: `lead` strides ahead of under its root."""
    physique = site.physique
    forward = lead * _STRIDE * physique.upper[2]
    if limb in FEET:
        return site.knee(flat(place) + ahead(yaw) * complex(forward, OUTWARD[limb] * _track(site)), place[2], yaw)
    forward += physique.trunk * math.sin(_heights(site)[1]) + 0.09
    offset = complex(forward, OUTWARD[limb] * (physique.roots[0, 1] + 0.02))
    return site.palm(limb, flat(place) + ahead(yaw) * offset, place[2], yaw + 0.15 * OUTWARD[limb])


def _on_all_fours(site: Site, stance: Stance, changes: dict[int, Grasp], place: Array, yaw: float) -> Stance:
    spot = int(site.floors.find(flat(place), place[2]))
    place = raised(flat(place), site.floors.heights[spot] if spot >= 0 else place[2])
    hips, pitch = _heights(site)
    wish = hips_at(place + np.array([0, 0, hips])) | {YAW: yaw, PITCH: pitch - 0.08, BEND: 0.1}
    potential, seconds = float(site.field.values[spot]), _HAND_BEAT if min(changes) in HANDS else _KNEE_BEAT
    return stance.after(
        changes, gait=CRAWL, place=place, yaw=yaw, node=spot, potential=potential, wish=wish, seconds=seconds
    )


def _kneeling(site: Site, place: Array, yaw: float, pitch: float) -> dict[int, float]:
    hips = raised(flat(place) - 0.2 * pitch * ahead(yaw), place[2] + _heights(site)[0])
    return hips_at(hips) | {YAW: yaw, PITCH: pitch}


def _upright(site: Site, place: Array, yaw: float, height: float, pitch: float) -> dict[int, float]:
    return hips_at(place + np.array([0, 0, height + site.physique.body.ankles[0, 2]])) | {YAW: yaw, PITCH: pitch}
