"""Climbing: three limbs hold while the fourth moves to a hold, or to the floor above."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD
from ....maths.arrays import Array, length
from ....maths.plane import ahead, bearing, flat, flattened, raised
from ....navigation.ways import CLIMB, EFFORT, WALK
from ....scene.holds import Lip
from ....solve.posed import Posed, aims_of
from ....solve.stance import BEND, FREE, GRIP, HIPS, PALM, PITCH, Grasp, Stance, Z
from ..potential import AT_HAND
from ..site import HAND_WIDTH, Site
from .walk import walkable

# Metres, on the standard leg.
_TRIED = 8  # of the possible moves, the likeliest so many
_LONG_MOVE = 0.6  # a limb gains nothing by going further
_LEAD = 0.3  # it likes to end this far above its twin
_SPAN = 1.35  # between the hands and the feet; whichever pair brings it back to this goes next
_GAIN = 5.0  # the discomfort that a metre of progress is worth
DESCENT = 0.3  # a climb that ends this much lower goes down
HANDS_APART, FEET_APART = 0.19, 0.11  # each from the middle
HAND_RISE = 0.85  # radians

_MOUNT_HOLDS = 0.5  # round the first, that the body lines up with
_MOUNT_BACK = 0.15  # at most, from the spot that the graph gives
_BEYOND_REACH = 0.45  # of a limb, where a hold is still tried: the body moves too
_LOWEST_HANDHOLD, _HIGHEST_FOOTHOLD = -0.55, -0.1  # from the limb's root
_CROSSING = 0.03  # the most that a limb passes its twin, sideways
_OUTSIDE_THE_ROOT = 0.05  # where a limb likes its hold
_LEAST_GAIN = 0.02
_FIRST_GRIP = 0.1  # above the shoulder
_FIRST_DETOUR = 4.0  # of potential, up to which a hold will do for a free hand

# A floor ahead.
_EDGE_LINE = np.arange(0, 1.3, 0.01)
_EDGE_DEPTH = 28  # points of that line, that must be level
_EDGE_LEVEL = 0.06
_LEDGE_HEIGHTS = -1.1, 0.7  # from the shoulder
_LEDGE_HANDS = HANDS_APART + 0.04
_WRIST_ROOM = np.arange(0.1, 0.24, 0.02), 0.35  # before the edge and below it, that a hooked hand needs clear
_PALM_DEPTHS = 0.09, 0.22  # past the edge
_PRESSING = 0.05  # below the shoulder, from where a hand presses
_HEEL_UP = 0.25  # radians

# The appeal of a move, which is set against twice the root of its discomfort.
_JITTER = 0.4
_CROWDING = 1.2  # lost for each better move of the same limb
_FIRST_APPEAL = 5.0  # of a free hand's best hold
_FIRST_HEIGHT, _FIRST_ASIDE = 4.0, 6.0  # lost for each metre from that
_WANDERING = 1.0, 6.0
_RESTED = 1.2  # for each move that the limb has waited
_DIAGONAL = 0.8  # for the one opposite the last
_STRETCHED, _MOST_STRETCH = 7.0, 0.5  # for each metre that it takes back toward `_SPAN`, and the most that count
_PASSING, _ASIDE = 9.0, 5.0  # lost for each metre from its `_LEAD`, and to the side

# The first guess at a pose.
_FOLLOWING = 0.2, 0.2, 0.3  # shares of a limb's move that the hips make
_ONTO_THE_FLOOR = 0.1, 0.15  # forward and up
_OVER_THE_HANDS = 0.7, 0.4  # radians of pitch and bend


def holds_in_reach(site: Site, stance: Stance) -> bool:
    gait, way = site.field.obstacle(stance.node, AT_HAND)
    return gait == CLIMB and drop(site, way) < DESCENT


def far_side(site: Site, way: list[int]) -> int:
    """The spot where a climb along this way ends."""
    return next((node for node in way[1:] if site.field.gaits[node] == WALK), way[-1])


def drop(site: Site, way: list[int]) -> float:
    return float(site.field.points[way[0], 2] - site.field.points[far_side(site, way), 2])


def mount(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Stand square to the first holds. The hands are still free, so they move first."""
    field, holds = site.field, site.holds
    spot, node = field.obstacle(stance.node, AT_HAND)[1][:2]
    start = field.points[spot]
    target = field.points[node]
    yaw = bearing(flat(target - start), stance.yaw)
    if node >= field.first[CLIMB]:
        yaw = bearing(ahead(holds.lip(node - field.first[CLIMB], yaw).yaw), yaw)
        near = holds.points[(length(holds.points - target) < _MOUNT_HOLDS)]
        aside = np.mean((flattened(near - start) / ahead(yaw)).imag)
        start = start + raised(1j * ahead(yaw) * aside, 0) * site.random.choice([1, 1, 0])
    else:
        yaw = bearing(holds.across((start + target) / 2) or ahead(yaw), yaw)
        yaw += np.pi * ((flat(target - start) / ahead(yaw)).real < 0)
    stand = site.standing(flat(start) - ahead(yaw) * site.random.uniform(0.0, _MOUNT_BACK), start[2], yaw)
    if stand is None or not walkable(site, stance, stand):
        return []
    first = move(site, replace(stand, gait=CLIMB, moved=()), False)
    return [stand, *first] if first else []


def move(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """Of the likeliest moves, the one with the best sum of progress and comfort."""
    roots = Posed(site.physique, stance.pose, aims_of(stance.grasps)).roots
    limbs = [limb for limb in HANDS if stance.grasps[limb].kind == FREE] or range(4)
    options = []
    for limb in limbs:
        for grasp in (*_holds(site, stance, limb, roots[limb]), *_ledge(site, stance, limb, roots[limb])):
            if (
                _has_room(stance, limb, grasp)
                and (appeal := _appeal(site, stance, limb, grasp, roots[limb], wander)) is not None
            ):
                options.append((appeal + site.random.normal(0, _JITTER) - site.aversion(limb, grasp), limb, grasp))
    options.sort(key=lambda option: -option[0])
    for tried in (_spread(options)[first : first + _TRIED] for first in (0, _TRIED)):
        settled = site.settled([with_grasp(site, stance, limb, grasp) for _, limb, grasp in tried])
        scores = [
            np.sqrt(option.discomfort) * 2 - appeal for option, (appeal, _, _) in zip(settled, tried, strict=True)
        ]
        for index in np.argsort(scores):
            if scores[index] < np.inf and site.passable(stance, settled[index]):
                return [settled[index]]
    return []


def _spread(options: list[tuple[float, int, Grasp]]) -> list[tuple[float, int, Grasp]]:
    """In order, but so that no limb crowds the others out."""
    ranks = [sum(other[1] == option[1] for other in options[:index]) for index, option in enumerate(options)]
    return [
        option
        for _, option in sorted(zip(ranks, options, strict=True), key=lambda pair: _CROWDING * pair[0] - pair[1][0])
    ]


def _holds(site: Site, stance: Stance, limb: int, root: Array) -> Iterator[Grasp]:
    holds, hand = site.holds, limb in HANDS
    offsets = holds.points - root
    fits = (holds.for_hands if hand else holds.for_feet) & (
        length(offsets) < site.physique.lengths[limb] + _BEYOND_REACH
    )
    fits &= offsets[:, 2] > _LOWEST_HANDHOLD if hand else offsets[:, 2] < _HIGHEST_FOOTHOLD
    near = site.beside(stance, limb, HANDS_APART if hand else FEET_APART)
    for hold in np.flatnonzero(fits).tolist():
        lip = holds.lip(hold, stance.yaw)
        node = site.field.first[CLIMB] + hold
        yield (
            site.grip(limb, lip, near, stance.yaw, node, HAND_RISE)
            if hand
            else site.toehold(lip, near, stance.yaw, node)
        )


def edge_ahead(site: Site, stance: Stance, limb: int, aside: float, low: float, high: float) -> Array | None:
    """Where a floor between those heights begins, straight ahead and that far to a limb's side."""
    line = flat(site.beside(stance, limb, aside)) + ahead(stance.yaw) * _EDGE_LINE
    heights = site.solids.floor(line, high)
    heights = np.where(heights > low, heights, np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(heights, _EDGE_DEPTH)
    level = np.abs(windows - windows[:, :1]).max(1) < _EDGE_LEVEL
    edges = np.flatnonzero(level & ~np.append(False, level[:-1]))
    return raised(line[edges[-1]], heights[edges[-1]]) if len(edges) else None


def _ledge(site: Site, stance: Stance, limb: int, root: Array) -> Iterator[Grasp]:
    """A hand hooks over the edge of a floor that is high, and presses on one that is low."""
    low, high = np.add(root[2], _LEDGE_HEIGHTS)
    if limb in FEET or (edge := edge_ahead(site, stance, limb, _LEDGE_HANDS, low, high)) is None:
        return
    if len(site.holds.over(edge)):  # the rungs go on, and the hands with them
        return
    under = np.array(
        [[raised(back * ahead(stance.yaw), down) for back in _WRIST_ROOM[0]] for down in (0, _WRIST_ROOM[1])]
    )
    palms = [site.palm(limb, flat(edge) + depth * ahead(stance.yaw), edge[2], stance.yaw) for depth in _PALM_DEPTHS]
    if palms[0] and edge[2] > root[2] and np.isinf(site.solids.cast(*(edge - under))).all():
        yield site.grip(limb, Lip(edge, stance.yaw, radius=0.0), edge, stance.yaw, palms[0].node, HAND_RISE)
    if edge[2] < root[2] - _PRESSING:  # the heel of the hand stays up, so that the wrist clears the edge
        yield from (replace(palm, pitch=palm.pitch + _HEEL_UP) for palm in palms if palm)


def _has_room(stance: Stance, limb: int, grasp: Grasp) -> bool:
    """It is free, and does not cross the limb with its twin."""
    if any(other.kind != FREE and length(other.at - grasp.at) < HAND_WIDTH for other in stance.grasps):
        return False
    twin = stance.grasps[limb ^ 1]
    return twin.kind == FREE or OUTWARD[limb] * (flat(grasp.at - twin.at) / ahead(stance.yaw)).imag > -_CROSSING


def _appeal(site: Site, stance: Stance, limb: int, grasp: Grasp, root: Array, wander: bool) -> float | None:
    """None for a move that is no way forward. Limbs take turns, and a hand is followed by the opposite foot."""
    old = stance.grasps[limb]
    values = site.field.values
    if values[grasp.node] == np.inf:
        return None
    aside = abs((flat(grasp.at - root) / ahead(stance.yaw)).imag - _OUTSIDE_THE_ROOT * OUTWARD[limb])
    if old.kind == FREE:
        miss = abs(grasp.point[2] - root[2] - _FIRST_GRIP - _LEAD * len(stance.moved))
        is_on_the_way = values[grasp.node] < stance.potential + _FIRST_DETOUR
        return _FIRST_APPEAL - _FIRST_HEIGHT * miss - _FIRST_ASIDE * aside if is_on_the_way else None
    if wander:
        return site.random.uniform(*_WANDERING)
    gain = min((values[old.node] - values[grasp.node]) / EFFORT[CLIMB], float(length(grasp.at - old.at)))
    if gain < _LEAST_GAIN and not (old.kind == GRIP and grasp.kind == PALM and old.node < site.field.first[CLIMB]):
        return None
    rested = stance.moved.index(limb) if limb in stance.moved else 3
    rhythm = _RESTED * rested + _DIAGONAL * (limb == 3 - stance.moved[0])
    left, right, *feet = (other.point[2] for other in stance.grasps)
    short = np.clip(_SPAN - (left + right - sum(feet)) / 2, -_MOST_STRETCH, _MOST_STRETCH)
    rhythm += _STRETCHED * short * (1 if limb in HANDS else -1)
    lead = grasp.point[2] - stance.grasps[limb ^ 1].point[2]
    passing = abs(lead - _LEAD) if grasp.kind == GRIP or limb in FEET else 0.0
    return _GAIN * min(gain, _LONG_MOVE) + rhythm - _PASSING * passing - _ASIDE * aside


def with_grasp(site: Site, stance: Stance, limb: int, grasp: Grasp) -> Stance:
    """With a first guess at its pose."""
    moved = stance.after({limb: grasp}, gait=CLIMB)
    pose = stance.pose.copy()
    held = [other for other in moved.grasps if other.kind != FREE]
    if stance.grasps[limb].kind != FREE:
        pose[HIPS] += (grasp.at - stance.grasps[limb].at) * _FOLLOWING
    if limb in FEET and grasp.node < site.field.first[CLIMB]:
        pose[HIPS] += raised(_ONTO_THE_FLOOR[0] * ahead(stance.yaw), _ONTO_THE_FLOOR[1])
    if grasp.kind == PALM and grasp.point[2] < pose[Z]:
        pose[[PITCH, BEND]] = np.maximum(pose[[PITCH, BEND]], _OVER_THE_HANDS)
    potential = np.mean([site.field.values[other.node] for other in held])
    place = (moved.grasps[2].at + moved.grasps[3].at) / 2
    return replace(moved, pose=pose, place=place, potential=float(potential), yaw=float(np.mean([g.yaw for g in held])))
