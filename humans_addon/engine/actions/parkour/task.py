"""From a sketch and the states at its two ends to the optimiser's task."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...body.body import FEET, HANDS
from ...body.physique import Physique
from ...maths import quaternion
from ...maths.arrays import UP, Reals, length, point_of, vectors
from ...maths.plane import ahead, raised, turn
from ...maths.signals import blur, dilate, ease, ramp, smoothstep
from ...navigation.feats import Shape
from ...solve.posed import FREEDOM, HEADING, LOOSE, SLOPE, aim
from ...solve.stance import HIPS, SIZE, SOLE, SWIVEL, TILT, YAW, Grasp, by_part, palm_on
from ...solve.trajectory import ENDS, FEET_AT, HANDS_AT, HEELS, LEAPING, STEPPING, Bearing, Task, Trajectory, posed_at
from .sketch import Sketch, Touch

SLACK = by_part(hips=0.11, angles=0.16, swivels=0.3, tilts=0.25, nudges=0.13)  # see `Task`
SLACK_IN_HEIGHT = 0.03  # metres, of hips that only the legs bear: the optimiser has no knees to spare, and would squat
SLACK_IN_THE_AIR = 1.5  # radians, of a foot's pitch
EASY_SWIVEL = 0.4, 0.4, 0.08, 0.08  # radians
SMOOTHING = 0.1  # seconds: the radius of the low-pass on the keys
JOINING = 0.3  # seconds at either end, in which the arms keep closer to the gait
REACHING = 0.2  # seconds in which a hand gets to its hold, or away
OVER_A_HOLD = -0.1, 0.19  # metres ahead of it and above
EASY_REACH = 0.95  # of a limb
HEEL_FALL, HEEL_RISE = 0.12, 0.2  # seconds
COMING_DOWN, GOING_UP = 0.06, 0.045  # metres above its place, of the control points next to a foot that is down
STEPPING_DOWN = 0.035  # for a foot that comes down in a walk
SWING_LIFT = 0.07  # metres
CLEARANCE = 0.09  # of a swinging foot over the obstacle
OVER_A_WALL = -0.1, 0.1  # metres from its edges
SWUNG = -0.24, 0.14  # from its ball: how far back and ahead it must be clear

# Forces in body weights, at the ends of the edges of each cone. Four corners share a sole's.
_FRICTION = np.array([[1, 0], [-1, 0], [0, 1], [0, -1]])
_FOOT_FORCES = 0.4 * np.c_[0.8 * _FRICTION, np.ones(4)]
_PALM_FORCES = 0.22 * np.c_[_FRICTION, np.ones(4)]
_WALL_FORCES = 0.14 * np.array([[-0.9, 0.2, 1], [-0.9, -0.2, 1], [-0.45, 0.2, 1], [-0.45, -0.2, 1]])
_SOLE = np.array([0.04 + 0.042j, 0.04 - 0.042j, -0.15 + 0.03j, -0.15 - 0.03j])  # from the ball
_BALL = 0.3  # the share of that which bears on a wall


class End(NamedTuple):
    """A neighbour's motion at three knots, of which the middle one is where it meets the move."""

    states: Reals  # [3, SIZE]
    yaws: Reals  # [3, side] of the feet


def on_knots(touches: list[Touch], spacing: float, seconds: float) -> list[Touch]:
    def rounded(time: float) -> float:
        return spacing * round(min(time, seconds) / spacing)

    return [replace(touch, start=rounded(touch.start), end=rounded(touch.end)) for touch in touches]


def task_of(physique: Physique, sketch: Sketch, spacing: float, first: End, last: End) -> Task:
    """The sketch's touches begin and end on knots, and so does its `time`."""
    times = spacing * np.arange(-1, round(sketch.time / spacing) + 2)
    radius = round(SMOOTHING / spacing)
    states = np.zeros((len(times), SIZE))
    for part in range(FEET_AT.start):
        keys = {time: value for time, value in sketch.keys[part].items() if 0 < time < sketch.time - spacing}
        if SWIVEL.start <= part < SWIVEL.stop:
            keys = {
                spacing: EASY_SWIVEL[part - SWIVEL.start],
                sketch.time - spacing: EASY_SWIVEL[part - SWIVEL.start],
            } | keys
        keys |= {0.0: first.states[1, part], sketch.time: last.states[1, part]}
        states[:, part] = blur(np.interp(times, *np.transpose(sorted(keys.items()))), radius)
    slack = np.tile(SLACK, (len(times), 1))
    slack[:, TILT.start : HEELS.start] = 0
    slack[:, HANDS_AT] *= ramp(np.minimum(times, sketch.time - times) / JOINING)[:, None]
    aims = np.zeros((len(times), 4, LOOSE + 1))
    for hand in HANDS:
        aims[:, hand] = _hand(physique, hand, [touch for touch in sketch.touches if touch.limb == hand], times)
    slack[aims[:, HANDS, FREEDOM].min(1) == 1, HIPS.stop - 1] = SLACK_IN_HEIGHT
    endurance, coming_down = (LEAPING, COMING_DOWN) if _leaves_the_ground(sketch) else (STEPPING, STEPPING_DOWN)
    least = np.full(states.shape, -np.inf)
    for side, foot in enumerate(FEET):
        at = slice(FEET_AT.start + 3 * side, FEET_AT.start + 3 * side + 3)
        heel = HEELS.start + side
        ends = [
            Touch(foot, time, time, point_of(end.states[1, at]), end.yaws[1, side], 0.0, (end.states[1, heel],) * 2)
            for time, end in ((0.0, first), (sketch.time, last))
        ]
        states[:, at], states[:, heel], aims[:, foot] = _foot(sketch, foot, ends, times)
        down = aims[:, foot, LOOSE] == 0
        hanging = states[:, at] - states[:, HIPS]
        hanging *= np.minimum(EASY_REACH * sketch.height / length(hanging), 1)[:, None]
        states[~down, at] = (states[:, HIPS] + hanging)[~down]
        landing = np.flatnonzero(~down[:-1] & down[1:])
        least[landing, at.stop - 1] = states[landing + 1, at.stop - 1] + coming_down
        lifted = np.flatnonzero(down[:-1] & ~down[1:] & (aims[:-1, foot, SLOPE] > -1)) + 1
        least[lifted, at.stop - 1] = states[lifted - 1, at.stop - 1] + GOING_UP
        least[~down, at.stop - 1] = np.maximum(least[:, at.stop - 1], _walls_under(sketch, states[:, at]))[~down]
        least[down, heel] = 0
        slack[down, at] = 0
        slack[~down, heel] = SLACK_IN_THE_AIR
        for rows, end in ((slice(ENDS), first), (slice(-ENDS, None), last)):
            kept = np.where(down[rows, None], states[rows, at], _controls(end.states[:, at]))
            states[rows, : FEET_AT.start] = _controls(end.states[:, : FEET_AT.start])
            states[rows, at] = kept
            slack[rows] = 0
    _lead_to_holds(physique, sketch.touches, times, states, aims, slack)
    bearings = tuple(map(_bearing, sketch.touches))
    return Task(Trajectory(physique, spacing, states, aims), slack, bearings, sketch.lane, endurance, least)


def _walls_under(sketch: Sketch, balls: Reals) -> Reals:
    """The top of any that a foot is sketched over. Unbounded, the foot could end up passing through a thin one."""
    tops = np.full(len(balls), -np.inf)
    for obstacle, near, far, skew in sketch.lane.sections:
        x = balls[:, 0] - skew * balls[:, 1]
        if obstacle.shape == Shape.WALL:
            tops[(x > near + OVER_A_WALL[0]) & (x < far + OVER_A_WALL[1])] = obstacle.top
    return tops


def _leaves_the_ground(sketch: Sketch) -> bool:
    """Whether it is ever off both feet."""
    spans = np.array(sorted((touch.start, touch.end) for touch in sketch.touches if touch.limb in FEET))
    return bool((spans[1:, 0] > np.maximum.accumulate(spans[:-1, 1])).any())


def _lead_to_holds(
    physique: Physique, touches: list[Touch], times: Reals, states: Reals, aims: Reals, slack: Reals
) -> None:
    """Near its hold, a free hand's own place is just above that, so that it comes down onto it and lifts off."""
    roots = posed_at(physique, states, aims).roots
    for hand in HANDS:
        if not (own := [touch for touch in touches if touch.limb == hand]):
            continue
        away = _away(own, times)
        above = np.array([touch.point + raised(OVER_A_HOLD[0] * ahead(touch.yaw), OVER_A_HOLD[1]) for touch in own])
        way = quaternion.rotate(quaternion.about(UP, -states[:, YAW]), above[away.argmin(0)] - roots[:, hand])
        way /= np.maximum(length(way) / EASY_REACH, physique.lengths[hand])[:, None]
        at = slice(HANDS_AT.start + 3 * hand, HANDS_AT.start + 3 * hand + 3)
        share = ease(1.6 - away.min(0) / REACHING)[:, None] * (slack[:, at] > 0)
        states[:, at] += share * (way - states[:, at])


def _controls(values: Reals) -> Reals:
    """Those that give a spline the value, the speed and the acceleration of three knots."""
    return values - np.diff(values, 2, axis=0) / 6


def _away(touches: list[Touch], times: Reals) -> Reals:
    """`[touches, controls]` the seconds from each control point to those that a touch decides."""
    spacing = times[1] - times[0]
    return np.array([np.maximum(touch.start - times, times - touch.end) - 1.001 * spacing for touch in touches]).clip(0)


def _hand(physique: Physique, hand: int, touches: list[Touch], times: Reals) -> Reals:
    aims = np.zeros((len(times), LOOSE + 1))
    freedom = np.ones(len(times))
    if touches:
        away = _away(touches, times)
        grasps = [palm_on(physique, hand, Grasp(SOLE, touch.point, touch.yaw, touch.slope)) for touch in touches]
        aims = np.array([aim(grasp) for grasp in grasps])[away.argmin(0)]
        freedom = smoothstep(ramp(away.min(0) / REACHING))
        freedom[:ENDS] = freedom[-ENDS:] = 1
    aims[:, FREEDOM] = aims[:, LOOSE] = freedom
    return aims


def _foot(sketch: Sketch, foot: int, ends: list[Touch], times: Reals) -> tuple[Reals, Reals, Reals]:
    """By control point: its place, its heel's rise and its aim. `ends` stand in where it begins or ends in the air."""
    touches = [touch for touch in sketch.touches if touch.limb == foot]
    down = _away(touches, times) == 0
    held = down.any(0)
    marks = ends[:1] * (not held[0]) + touches + ends[1:] * (not held[-1])
    points = np.tile(marks[0].point, (len(times), 1))
    for before, after in pairwise(marks):
        swing = times > before.end
        points[swing] = _swing(sketch, before, after, times)[swing]
    heels: dict[float, float] = {}
    for touch in marks:
        lasts = touch.end - touch.start
        flat = min(touch.heel) * touch.is_on_a_wall
        heels |= {touch.start + min(HEEL_FALL, lasts / 3): flat, touch.end - min(HEEL_RISE, lasts / 2): flat}
        heels |= {touch.start: touch.heel[0], touch.end: touch.heel[1]}
    aims = np.tile(aim(Grasp(SOLE, (0.0, 0.0, 0.0))), (len(times), 1))
    moments = [time for touch in marks for time in (touch.start, touch.end)]
    shares = np.interp(times, moments, np.repeat(np.arange(len(marks)), 2))
    shares = np.floor(shares) + ease(shares % 1)
    for part, values in ((HEADING, [touch.yaw for touch in marks]), (SLOPE, [touch.slope for touch in marks])):
        aims[:, part] = np.interp(shares, np.arange(len(marks)), values)
    for touch, own in zip(touches, down, strict=True):
        points[own] = touch.point
        aims[own, HEADING] = touch.yaw
        aims[own, SLOPE] = touch.slope
    aims[:, LOOSE] = ~held
    return points, np.interp(times, *np.transpose(sorted(heels.items()))), aims


def _swing(sketch: Sketch, before: Touch, after: Touch, times: Reals) -> Reals:
    """Through the places that the sketch gives, or else in an arc that clears the obstacle."""
    radius = round(SMOOTHING / (times[1] - times[0]))
    passes = {time: point for time, point in sketch.passes[before.limb].items() if before.end < time < after.start}
    if passes:
        moments = sorted(passes)
        points = np.array([before.point, *(passes[time] for time in moments), after.point])
        return blur(
            np.array([np.interp(times, [before.end, *moments, after.start], axis) for axis in points.T]), radius
        ).T
    share = ramp((times - before.end) / (after.start - before.end))
    eased = smoothstep(share) if before.start < before.end and after.start < after.end else share
    points = before.point + eased[:, None] * np.subtract(after.point, before.point)
    under = sketch.lane.highest(points[:, 0] + SWUNG[0], points[:, 0] + SWUNG[1])
    arc = np.sin(math.pi * share)
    least = blur(dilate(under, 2), radius) + CLEARANCE * arc
    points[:, 2] = np.maximum(points[:, 2] + SWING_LIFT * arc, np.where(arc > 1e-6, least, -np.inf))
    return points


def _bearing(touch: Touch) -> Bearing:
    facing = turn(np.array(touch.yaw))
    corners, forces = _SOLE, _FOOT_FORCES
    if touch.limb in HANDS:
        corners, forces = np.array([-0.06 + 0j]), _PALM_FORCES
    elif touch.is_on_a_wall:
        corners, forces = _BALL * _SOLE, _WALL_FORCES
    places = corners * facing
    pushes = (forces[:, 0] + 1j * forces[:, 1]) * facing
    points = touch.point + vectors(places.real, places.imag, 0.0)
    return Bearing(touch.start, touch.end, points, vectors(pushes.real, pushes.imag, forces[:, 2]))
