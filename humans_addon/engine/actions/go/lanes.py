"""From hops on the grid to a lane on the meshes: where it lies, and how many obstacles it takes in one flow."""

import cmath
import math
from dataclasses import replace

import numpy as np

from ...maths.arrays import Reals
from ...maths.plane import flat, raised
from ...navigation.crossings import PROUD
from ...navigation.feats import FEATS, NO_FEAT, Ability, Feat, Move, Shape
from ...navigation.lane import Lane
from ...navigation.obstacle import Obstacle, measured
from ...scene.ground import Ground
from .trail import Trail

# Metres and radians, on the standard leg.
COURSE = 4.0  # before and after an obstacle, between which the lane would best run
OBLIQUE = {Move.STEP: 0.35, Move.LEAP: 0.55, Move.DROP: 0.5, Move.VAULT: 0.2, Move.MANTLE: 0.0, Move.HANG: 0.0}
EASY_GAP = 2.3  # none is made wider than this by crossing it at a slant
SHIFTS = 0.0, 0.15, -0.15, 0.3, -0.3, 0.5, -0.5, 0.75, -0.75  # to the left, of the lanes that are tried
ELBOW_ROOM = 0.62  # to either side
LEAST_ROOM = 0.27
RUN_IN = 1.6  # before and after, beyond which more room makes no lane better
OVER_A_POST = 0.5  # the share of one of those rooms that a lane gives up to pass between posts
FOOTING = 0.3  # on either side of an obstacle, from where it is measured
BESIDE_A_KERB = np.array([0.42, 0.8])
LEVEL = 0.04  # the most that the floor rises between two obstacles of one lane
SAME_HEIGHT = 0.15
ONE_FLOW = 1.9, 0.75  # between obstacles that share a lane; and more for each m/s
MOST_IN_A_LANE = 4
OFF_THE_LANE = 1.0  # the furthest that such a one's own hop may be
SQUARE_ENOUGH = 0.25  # by which it may be more oblique than the first


def lane_across(ground: Ground, trail: Trail, first: int, ability: Ability) -> tuple[Lane, int] | None:
    """For the trail's hop with this index and any that closely follow, with their count.

    None if the meshes do not bear it out.
    """
    node = trail.hops[first]
    start, end = trail.hop(node)
    way = flat(end - start) / abs(flat(end - start))
    start, end = _off_a_kerb(ground, start, -way), _off_a_kerb(ground, end, way)
    aside = raised(1j * way, 0.0)
    found = (measured(ground, start + shift * aside, end + shift * aside) for shift in SHIFTS[:5])
    if not (obstacle := next(filter(None, found), None)) or not (feat := feat_for(obstacle, ability)):
        return None
    course = flat(trail.near(node + 1, COURSE) - trail.near(node, -COURSE))
    most = OBLIQUE[feat.move]
    if obstacle.shape == Shape.GAP:
        most = min(most, math.acos(min(float(obstacle.size.width) / EASY_GAP, 1)))
    skew = float(np.clip(cmath.phase(course / obstacle.near.normal), -most, most))
    if (lane := _roomiest(ground, obstacle, skew, ability)) is None:
        return None
    count = 1
    for later in trail.hops[first + 1 :]:
        last = lane.obstacles[-1]
        if not (last.shape == Shape.WALL and abs(trail.points[later, 2] - last.top) < LEVEL):  # else it leads off that
            may_follow = len(lane.obstacles) < MOST_IN_A_LANE and trail.upright[node : later + 1].all()
            if not may_follow or not (longer := _extended(lane, trail, later, ability)):
                break
            lane = longer
        count += 1
    return lane, count


def _off_a_kerb(ground: Ground, point: Reals, way: complex) -> Reals:
    """The grid takes a kerb for floor, so a hop may end on one. Then this is the floor beside it."""
    places = flat(point) + way * BESIDE_A_KERB
    heights = ground.heights(places, point[2], LEVEL)
    is_lower = PROUD < point[2] - heights[0] < ground.step + LEVEL and abs(heights[1] - heights[0]) < LEVEL
    return raised(places[0], heights[0]) if is_lower else point


def feat_for(obstacle: Obstacle, ability: Ability) -> Feat | None:
    index = int(ability.feats(obstacle.size))
    return None if index == NO_FEAT else FEATS[index]


def _roomiest(ground: Ground, obstacle: Obstacle, skew: float, ability: Ability) -> Lane | None:
    best, most = None, 0.0
    for shift in SHIFTS:
        for angle in dict.fromkeys((skew, 0.0)):
            origin = obstacle.near.place + 1j * shift * obstacle.near.normal
            lane = Lane(ground, origin, obstacle.near.normal * cmath.rect(1, angle), (obstacle,))
            if not (own := _met(lane, obstacle, FOOTING, ability)):
                continue
            lane = replace(lane, obstacles=(own,))
            if min(lane.walls) < LEAST_ROOM:
                continue
            rooms = min(lane.walls) / ELBOW_ROOM, lane.room_before / RUN_IN, lane.room_after / RUN_IN
            if (room := float(np.minimum(rooms, 1).sum()) - OVER_A_POST * own.has_a_post) > most + 0.02:
                best, most = lane, room
            if room == len(rooms) or (rooms[0] >= 1 and not angle and not own.has_a_post):
                return best
    return best


def _met(lane: Lane, obstacle: Obstacle, before: float, ability: Ability) -> Obstacle | None:
    """The same obstacle, measured again where the lane meets it, if it can be crossed there."""
    _, near, far, _ = replace(lane, obstacles=(obstacle,)).sections[0]
    start = raised(lane.place(near - obstacle.near.foot - before), obstacle.before)
    end = raised(lane.place(far + obstacle.far.foot + FOOTING), obstacle.after)
    own = measured(lane.ground, start, end)
    is_same = own and own.shape == obstacle.shape and abs(own.after - obstacle.after) < SAME_HEIGHT
    return own if own and is_same and feat_for(own, ability) else None


def _extended(lane: Lane, trail: Trail, node: int, ability: Ability) -> Lane | None:
    hop = trail.hop(node)
    if abs(lane.seen(flat(hop.start)).imag) > OFF_THE_LANE:
        return None
    start, end = (raised(lane.place(lane.seen(flat(point)).real), point[2]) for point in hop)
    if lane.seen(flat(end)).real <= lane.seen(flat(start)).real or not (obstacle := measured(lane.ground, start, end)):
        return None
    longer = replace(lane, obstacles=(*lane.obstacles, obstacle))
    between = longer.sections[-1].near - lane.sections[-1].far
    feat = feat_for(obstacle, ability)
    is_near = 0 < between < min(ONE_FLOW[0] + ONE_FLOW[1] * ability.speed, lane.room_after + FOOTING)
    is_near &= abs(obstacle.before - lane.obstacles[-1].after) < LEVEL
    is_square = feat and abs(longer.sections[-1].skew) < OBLIQUE[feat.move] + SQUARE_ENOUGH
    return longer if is_near and is_square and min(longer.walls) >= min(*lane.walls, ELBOW_ROOM) - SAME_HEIGHT else None
