"""Climbing: three limbs hold while the fourth moves to a hold, or to the floor above."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, takewhile

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD
from ....maths.arrays import Reals, length
from ....maths.plane import ahead, bearing, flat, flattened, raised
from ....navigation.ways import CLIMB, EFFORT, SWING, WALK
from ....scene.holds import Lip
from ....scene.rails import Rail
from ....solve.stance import BEND, FREE, GRIP, HIPS, PALM, PITCH, Grasp, Stance, Z
from ..potential import AT_HAND
from ..site import HAND_WIDTH, Site
from .walk import walkable

# Metres, on the standard leg.
_TRIED = 8  # of the possible moves, the likeliest so many
_RUN = 18  # moves that are planned at once
_MENDED_LATER = 2.5  # the worst fault of one of those
_COMFORTABLE = 16.0  # and the most discomfort
_LONG_MOVE = 0.6  # a limb gains nothing by going further
_LEAD = 0.3  # it likes to end this far above its twin
_SPAN = 1.42  # between the hands and the feet; whichever pair brings it back to this goes next
_GAIN = 5.0  # the discomfort that a metre of progress is worth
DESCENT = 0.3  # a climb that ends this much lower goes down
HANDS_APART, FEET_APART = 0.19, 0.11  # each from the middle
HAND_RISE = 0.85  # radians

_MOUNT_HOLDS = 0.5  # round the first, that the body lines up with
_FIRST_REACH = 0.68  # seconds
_MOUNT_BACK = 0.15  # at most, from the spot that the graph gives
_BEYOND_REACH = 0.45  # of a limb, where a hold is still tried: the body moves too
_LOWEST_HANDHOLD, _HIGHEST_FOOTHOLD = -0.55, -0.1  # from the limb's root
_BEHIND_THE_BODY = 0.1  # from there, are holds that it does not reach back for
_CROSSING = 0.03  # the most that a limb passes its twin, sideways
_OUTSIDE_THE_ROOT = 0.05  # where a limb likes its hold
_LEAST_GAIN = 0.02
_FIRST_GRIP = 0.1  # above the shoulder
_FIRST_DETOUR = 4.0  # of potential, up to which a hold will do for a free hand

# Rails, above the last rung.
HANDRAIL = 0.45  # above a floor: the hands stay on one that goes on this far
_BEFORE_THE_BODY = 0.75  # from a shoulder, level
_NO_RUNG_OVERHEAD = 0.4, 1.3  # the heights above it that have none
_RUNG_WILL_DO = 0.15  # below the shoulder, for the first grip
_RAIL_HEIGHTS = 0.35, 0.1, -0.15  # from the shoulder
_RAIL_RISE = (-0.3, 0.3), (-0.35, 0.35)  # by that height, the radians that the hand points up
_BELOW_ITS_END = 0.04
_LEAST_SLIDE = 0.1
_BETWEEN_RAILS = 0.09  # further in, are hands that press on the floor between short ones

# The floor at the top.
STAIR = 0.42  # the highest step that needs no hand
_IN_REACH = 1.6  # from the hips to where the body will stand
_BELOW_THE_HIPS = 0.1  # at least
_NEXT_RUNG = 0.12  # from a foot, and from the floor
_SAME_LADDER = 0.5
_OVER_THE_PALMS, _TOO_SOON = 0.5, 2.5  # the shoulders' height as the hands press, and a factor on what it lacks

# A floor ahead.
_EDGE_LINE = np.arange(0, 1.3, 0.01)
_EDGE_DEPTH = 28  # points of that line, that must be level
_EDGE_LEVEL = 0.06
_LEDGE_HEIGHTS = -1.1, 0.7  # from the shoulder
_LEDGE_HANDS = HANDS_APART + 0.04
_WRIST_ROOM = np.arange(0.1, 0.24, 0.02), 0.35  # before the edge and below it, that a hooked hand needs clear
_PALM_DEPTHS = 0.12, 0.26  # past the edge
_PRESSING = 0.05  # below the shoulder, from where a hand presses
_HEEL_UP = 0.25  # radians

# The appeal of a move, which is set against twice the root of its discomfort.
_JITTER = 0.4
_CROWDING = 1.2  # lost for each better move of the same limb
_FIRST_APPEAL = 5.0  # of a free hand's best hold
_FIRST_HEIGHT, _FIRST_ASIDE = 4.0, 6.0  # lost for each metre from that
_FIRST_REACHING = 8.0  # and for each that the body would have to lean in
_WANDERING = 1.0, 6.0
_RESTED = 1.2  # for each move that the limb has waited
_DIAGONAL = 0.8  # for the one opposite the last
_STRETCHED, _MOST_STRETCH = 7.0, 0.5  # for each metre that it takes back toward `_SPAN`, and the most that count
_LEFT_BEHIND = 12.0  # for each metre that a hand has sunk below where it first gripped, from its shoulder
_TOO_FAR = 35.0  # lost for each metre that a grip is out of the hand's reach
_TANGLING, _FEET_CLEAR = 20.0, 0.17  # lost for each metre that the feet are closer than that, side to side
_HIGH_STEP = 10.0  # and that one is over a `STAIR` above the other
_PASSING, _ASIDE = 9.0, 5.0  # lost for each metre from its `_LEAD`, and to the side

# The first guess at a pose.
_OFF_THE_HOLDS = 0.43  # of the hips
_ONTO_THE_FLOOR = 0.1, 0.15  # forward and up
_OVER_THE_HANDS = (-0.4, 0.0, 0.5), (0.3, 0.7, 1.15)  # by the hips' height above a palm, the radians of their pitch
_BENT = 0.3  # and the spine's share of that


def holds_in_reach(site: Site, stance: Stance) -> bool:
    gait, way = site.field.obstacle(stance.node, AT_HAND)
    return gait == CLIMB and drop(site, way) < DESCENT


def far_side(site: Site, way: list[int]) -> int:
    """The spot where a climb along this way ends."""
    return next((node for node in way[1:] if node < site.field.graph.spots), way[-1])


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
    return [stand, replace(first[0], seconds=_FIRST_REACH), *first[1:]] if first else []


def move(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """A run of the likeliest moves, for as long as they prove comfortable.

    If the first does not, it is the one of several that has the best sum of progress and comfort.
    """
    run = [stance]
    while not wander and len(run) <= _RUN and (len(run) == 1 or not _may_end(site, run[-1])):
        if not (options := _options(site, run[-1], wander, every=False)):
            break
        run.append(with_grasp(site, run[-1], *options[0][1:]))
    held = list(takewhile(lambda each: each.discomfort < _COMFORTABLE, site.settled(run[1:], _MENDED_LATER)))
    if held := held[: site.passable(stance, *held)]:
        return held
    options = _spread(_options(site, stance, wander, every=True))
    for tried in (options[first : first + _TRIED] for first in (0, _TRIED)):
        settled = site.settled([with_grasp(site, stance, limb, grasp) for _, limb, grasp in tried])
        scores = [
            np.sqrt(option.discomfort) * 2 - appeal for option, (appeal, _, _) in zip(settled, tried, strict=True)
        ]
        for index in np.argsort(scores):
            if scores[index] < np.inf and site.passable(stance, settled[index]):
                return [settled[index]]
    return []


def top_of(site: Site, stance: Stance) -> int:
    """The spot where its climb ends."""
    field = site.field
    node = min((stance.grasps[foot].node for foot in FEET), key=field.values.item)
    if field.gaits[node] == WALK:
        return far_side(site, field.obstacle(node, 1.0)[1])
    while (following := field.following(node)) >= field.graph.spots and following != node:
        node = following
    return following


def is_at_the_top(site: Site, stance: Stance) -> bool:
    """Whether the floor at which the climb ends is a step away, or as near as the footholds get to it."""
    if any(_is_off(site, grasp) for grasp in stance.grasps):
        return False
    holds = site.holds
    foot = max((stance.grasps[foot] for foot in FEET), key=lambda grasp: grasp.point[2])
    floor = site.field.points[top_of(site, stance)]
    offset = floor - stance.pose[HIPS]
    if abs(flat(offset)) > _IN_REACH or offset[2] > -_BELOW_THE_HIPS:
        return False
    between = (holds.points[:, 2] > foot.point[2] + _NEXT_RUNG) & (holds.points[:, 2] < floor[2] - _NEXT_RUNG)
    between &= holds.for_feet & (np.abs(flattened(holds.points - foot.at)) < _SAME_LADDER)
    return bool(floor[2] - foot.point[2] < STAIR or not between.any() or stance.discomfort > _COMFORTABLE)


def _may_end(site: Site, stance: Stance) -> bool:
    bars = (site.field.gaits[site.field.following(stance.grasps[foot].node)] == SWING for foot in FEET)
    return any(bars) or is_at_the_top(site, stance)


def _options(site: Site, stance: Stance, wander: bool, every: bool) -> list[tuple[float, int, Grasp]]:
    """The possible moves, each with its appeal, from the likeliest; of `every` limb, or all but the last."""
    limbs = [limb for limb in HANDS if _is_off(site, stance.grasps[limb])] or list(range(4))
    if not every and len(limbs) > len(HANDS):
        limbs.remove(stance.moved[0])
    return _moves(site, stance, limbs, wander)


def first_grips(site: Site, stance: Stance, hand: int) -> list[Grasp]:
    """Where a hand that is not on the ladder yet may go, from the likeliest."""
    return [grasp for _, _, grasp in _moves(site, stance, [hand], False)]


def _is_off(site: Site, grasp: Grasp) -> bool:
    """Whether a hand is free, or still on a bar."""
    return grasp.kind == FREE or bool(site.field.gaits[grasp.node] == SWING)


def _moves(site: Site, stance: Stance, limbs: list[int], wander: bool) -> list[tuple[float, int, Grasp]]:
    roots = site.roots(stance)
    options = []
    for limb in limbs:
        seen = site, stance, limb, roots[limb]
        for grasp in chain(_holds(*seen, wander), _rails(*seen), _ledge(*seen)):
            if (
                _has_room(stance, limb, grasp)
                and (appeal := _appeal(site, stance, limb, grasp, roots[limb], wander)) is not None
            ):
                options.append((appeal + site.random.normal(0, _JITTER) - site.aversion(limb, grasp), limb, grasp))
    return sorted(options, key=lambda option: -option[0])


def _spread(options: list[tuple[float, int, Grasp]]) -> list[tuple[float, int, Grasp]]:
    """In order, but so that no limb crowds the others out."""
    ranks = [sum(other[1] == option[1] for other in options[:index]) for index, option in enumerate(options)]
    return [
        option
        for _, option in sorted(zip(ranks, options, strict=True), key=lambda pair: _CROWDING * pair[0] - pair[1][0])
    ]


def _holds(site: Site, stance: Stance, limb: int, root: Reals, wander: bool) -> Iterator[Grasp]:
    holds, hand = site.holds, limb in HANDS
    offsets = holds.points - root
    fits = (holds.for_hands if hand else holds.for_feet) & (
        length(offsets) < site.physique.lengths[limb] + _BEYOND_REACH
    )
    fits &= offsets[:, 2] > _LOWEST_HANDHOLD if hand else offsets[:, 2] < _HIGHEST_FOOTHOLD
    fits &= (flattened(offsets) / ahead(stance.yaw)).real > -_BEHIND_THE_BODY
    if not wander and not _is_off(site, old := stance.grasps[limb]):  # feeling a hold takes time
        fits &= site.field.values[site.field.first[CLIMB] :][: len(fits)] < site.field.values[old.node]
    near = site.beside(stance, limb, HANDS_APART if hand else FEET_APART)
    for hold in np.flatnonzero(fits).tolist():
        lip = holds.lip(hold, stance.yaw)
        node = site.field.first[CLIMB] + hold
        yield (
            site.grip(limb, lip, near, stance.yaw, node, HAND_RISE)
            if hand
            else site.toehold(lip, near, stance.yaw, node)
        )


def rail_above(site: Site, stance: Stance, hand: int, root: Reals) -> tuple[Rail, int] | None:
    """The one on a hand's side, once the last rung is no longer overhead; and that rung's node."""
    holds = site.holds
    near = np.flatnonzero(holds.for_feet & (np.abs(flattened(holds.points - root)) < _BEFORE_THE_BODY))
    near = near[holds.points[near, 2] < root[2] + _NO_RUNG_OVERHEAD[1]]
    if (
        not len(near)
        or holds.points[rung := int(near[holds.points[near, 2].argmax()]), 2] > root[2] + _NO_RUNG_OVERHEAD[0]
    ):
        return None
    rail = holds.rail(rung, stance.yaw, OUTWARD[hand])
    return (rail, site.field.first[CLIMB] + rung) if rail else None


def _rails(site: Site, stance: Stance, limb: int, root: Reals) -> Iterator[Grasp]:
    if limb in FEET or not (found := rail_above(site, stance, limb, root)):
        return
    rail, node = found
    if _is_off(site, stance.grasps[limb]) and site.field.points[node, 2] > root[2] - _RUNG_WILL_DO:
        return
    for height in {min(root[2] + above, rail.top[2] - _BELOW_ITS_END) for above in _RAIL_HEIGHTS}:
        if height > max(rail.foot[2], root[2] + _LOWEST_HANDHOLD):
            is_last = height > rail.top[2] - _LEAST_SLIDE  # the body will rise past it
            rise = 0.0 if is_last else float(np.interp(height - root[2], *_RAIL_RISE))
            yield site.on_rail(limb, rail, height, stance.yaw, node, rise)


def edge_ahead(site: Site, stance: Stance, limb: int, aside: float, low: float, high: float) -> Reals | None:
    """Where a floor between those heights begins, straight ahead and that far to a limb's side."""
    line = flat(site.beside(stance, limb, aside)) + ahead(stance.yaw) * _EDGE_LINE
    heights = site.solids.floor(line, high)
    heights = np.where(heights > low, heights, np.nan)
    windows = np.lib.stride_tricks.sliding_window_view(heights, _EDGE_DEPTH)
    level = np.abs(windows - windows[:, :1]).max(1) < _EDGE_LEVEL
    edges = np.flatnonzero(level & ~np.append(False, level[:-1]))
    return raised(line[edges[-1]], heights[edges[-1]]) if len(edges) else None


def _ledge(site: Site, stance: Stance, limb: int, root: Reals) -> Iterator[Grasp]:
    """A hand hooks over the edge of a floor that is high, and presses on one that is low."""
    low, high = np.add(root[2], _LEDGE_HEIGHTS)
    floor = site.field.points[top_of(site, stance), 2] if limb in HANDS else np.inf
    if floor > high:
        return
    high = min(high, floor + _EDGE_LEVEL + STAIR / 2)  # or a low ceiling would pass for a floor
    rail = (rail_above(site, stance, limb, root) or (None,))[0]
    edge = edge_ahead(site, stance, limb, _LEDGE_HANDS, low, high)
    if edge is None or (rail and rail.top[2] > edge[2] + HANDRAIL):
        return
    if rail and rail.top[2] > edge[2] + _EDGE_LEVEL:
        edge -= raised(1j * ahead(stance.yaw) * OUTWARD[limb] * _BETWEEN_RAILS, 0)
    if len(site.holds.over(edge)):  # the rungs go on, and the hands with them
        return
    under = np.array(
        [[raised(back * ahead(stance.yaw), down) for back in _WRIST_ROOM[0]] for down in (0, _WRIST_ROOM[1])]
    )
    palms = [site.palm(limb, flat(edge) + depth * ahead(stance.yaw), edge[2], stance.yaw) for depth in _PALM_DEPTHS]
    if palms[0] and not rail and edge[2] > root[2] and np.isinf(site.solids.cast(*(edge - under))).all():
        yield site.grip(limb, Lip(edge, stance.yaw, radius=0.0), edge, stance.yaw, palms[0].node, HAND_RISE)
    if edge[2] < root[2] - _PRESSING:  # the heel of the hand stays up, so that the wrist clears the edge
        yield from (replace(palm, pitch=palm.pitch + _HEEL_UP) for palm in palms if palm)


def _has_room(stance: Stance, limb: int, grasp: Grasp) -> bool:
    """It is free, and does not cross the limb with its twin."""
    if any(other.kind != FREE and length(other.at - grasp.at) < HAND_WIDTH for other in stance.grasps):
        return False
    return stance.grasps[limb ^ 1].kind == FREE or _apart(stance, limb, grasp) > -_CROSSING


def _apart(stance: Stance, limb: int, grasp: Grasp) -> float:
    """How far it is to the limb's own side of its twin."""
    return float(OUTWARD[limb] * (flat(grasp.at - stance.grasps[limb ^ 1].at) / ahead(stance.yaw)).imag)


def _appeal(site: Site, stance: Stance, limb: int, grasp: Grasp, root: Reals, wander: bool) -> float | None:
    """None for a move that is no way forward. Limbs take turns, and a hand is followed by the opposite foot."""
    old = stance.grasps[limb]
    values = site.field.values
    if values[grasp.node] == np.inf:
        return None
    aside = abs((flat(grasp.at - root) / ahead(stance.yaw)).imag - _OUTSIDE_THE_ROOT * OUTWARD[limb])
    beyond = max(length(grasp.at - root) - site.physique.lengths[limb] - site.physique.palm, 0)
    if _is_off(site, old):
        miss = abs(grasp.point[2] - root[2] - _FIRST_GRIP - _LEAD * (stance.grasps[limb ^ 1].kind != FREE))
        is_on_the_way = values[grasp.node] < stance.potential + _FIRST_DETOUR
        return (
            _FIRST_APPEAL - _FIRST_HEIGHT * miss - _FIRST_ASIDE * aside - _FIRST_REACHING * beyond
            if is_on_the_way
            else None
        )
    if wander:
        return site.random.uniform(*_WANDERING)
    gain = min((values[old.node] - values[grasp.node]) / EFFORT[CLIMB], float(length(grasp.at - old.at)))
    if grasp.bank:  # the potential knows nothing of rails; a hand that has left one for the floor stays there
        gain = (grasp.point[2] - old.point[2] - _LEAST_SLIDE) * (old.kind != PALM)
    if grasp.kind == PALM:  # nor of the rim of a floor
        onward = (flat(grasp.at - old.at) / ahead(stance.yaw)).real - _LEAST_SLIDE
        gain = max(gain, _LEAST_GAIN) if old.kind == GRIP else min(gain, max(onward, grasp.point[2] - old.point[2]))
    if gain < _LEAST_GAIN:
        return None
    rested = stance.moved.index(limb) if limb in stance.moved else 3
    rhythm = _RESTED * rested + _DIAGONAL * (limb == 3 - stance.moved[0])
    left, right, *feet = (other.point[2] for other in stance.grasps)
    short = np.clip(_SPAN - (left + right - sum(feet)) / 2, -_MOST_STRETCH, _MOST_STRETCH)
    rhythm += _STRETCHED * short * (1 if limb in HANDS else -1)
    if old.kind == GRIP and grasp.kind == GRIP:
        rhythm += _LEFT_BEHIND * max(root[2] + _FIRST_GRIP - old.point[2], 0)
    if limb in HANDS and grasp.kind == GRIP:
        rhythm -= _TOO_FAR * beyond
    lead = grasp.point[2] - stance.grasps[limb ^ 1].point[2]
    passing = abs(lead - _LEAD) if grasp.kind == GRIP or limb in FEET else 0.0
    if grasp.bank:
        passing /= 2
    if grasp.kind == PALM:
        passing = max(grasp.point[2] - root[2] + _OVER_THE_PALMS, 0) * _TOO_SOON
    if limb in FEET:
        rhythm -= _TANGLING * max(_FEET_CLEAR - _apart(stance, limb, grasp), 0) + _HIGH_STEP * max(lead - STAIR, 0)
    return _GAIN * min(gain, _LONG_MOVE) + rhythm - _PASSING * passing - _ASIDE * aside


def with_grasp(site: Site, stance: Stance, limb: int, grasp: Grasp) -> Stance:
    """With a first guess at its pose."""
    moved = stance.after({limb: grasp}, gait=CLIMB)
    pose = stance.pose.copy()
    held = [other for other in moved.grasps if other.kind != FREE]
    if limb in FEET:  # the body stands on the lower foot
        way = grasp.at - stance.grasps[limb].at
        lower = (min(each.grasps[foot].point[2] for foot in FEET) for each in (moved, stance))
        pose[HIPS] += raised(flat(way) / 2, next(lower) - next(lower))
        if grasp.wall:  # and its knees have room
            forward = ahead(grasp.yaw)
            behind = _OFF_THE_HOLDS - grasp.wall[0] * (pose[Z] - grasp.point[2])
            pose[HIPS] += raised(forward * ((flat(grasp.at - pose[HIPS]) / forward).real - behind), 0)
    if limb in FEET and grasp.node < site.field.first[CLIMB]:
        pose[HIPS] += raised(_ONTO_THE_FLOOR[0] * ahead(stance.yaw), _ONTO_THE_FLOOR[1])
    for palm in (other for other in held if other.kind == PALM):
        pose[PITCH] = np.interp(pose[Z] - palm.point[2], *_OVER_THE_HANDS)
        pose[BEND] = _BENT * pose[PITCH]
    potential = np.mean([site.field.values[other.node] for other in held])
    place = (moved.grasps[2].at + moved.grasps[3].at) / 2
    return replace(moved, pose=pose, place=place, potential=float(potential), yaw=float(np.mean([g.yaw for g in held])))
