"""Walking steps: on the level, over something, up and down, from a stand and into one."""

import numpy as np

from ....navigation.feats import Shape
from ....navigation.lane import Section
from ..sketch import LEFT_FOOT, LEFT_HAND, RIGHT_FOOT, RIGHT_HAND, TRACK, Sketch
from .take_off import LastStep

BEHIND_THE_BALL = 0.09  # metres: where the hips are in mid-stance
SAG = 0.02  # and how far below their full height
SWAY = 0.025
USUAL_LENGTH = 0.66
USUAL_SECONDS = 0.55
TOP_SPEED = 1.5  # m/s
SLOWEST = 0.75
SWINGING, BEARING = 0.53, 0.47  # the shares of a step before the foot lands, and after
BOTH_DOWN = 0.1  # seconds
HEEL_ROOM = 0.24  # metres from an edge to the ball of a foot that has passed it
AT_THE_BRINK, TOE_ROOM = 0.04, 0.14  # and from the ball to an edge ahead, and to a face
WEIGHT_SHIFT = 0.27  # seconds
HANGING = 0.08, 0.12, -0.92  # an arm


def take_off(section: Section, speed: float) -> LastStep:
    size = section.obstacle.size
    rise = float(max(size.height, size.after))
    if size.shape == Shape.GAP or rise <= 0:
        return LastStep(section.near - AT_THE_BRINK, min(speed, TOP_SPEED), section.near - AT_THE_BRINK / 2)
    room = 0.2 if size.shape == Shape.WALL else 0.2 + 0.25 * rise
    return LastStep(
        min(section.near - room, section.toe - TOE_ROOM), min(speed, TOP_SPEED - 0.7 * rise), section.toe - TOE_ROOM
    )


def across(sketch: Sketch, section: Section, furthest: float) -> None:
    obstacle = section.obstacle
    if obstacle.shape == Shape.WALL:
        _over(sketch, section, min(section.far + HEEL_ROOM + 0.12, furthest))
    elif obstacle.shape == Shape.LEDGE and obstacle.after > obstacle.before:
        onto(sketch, section, min(section.far + HEEL_ROOM - 0.03, furthest))
    else:
        beyond = HEEL_ROOM + 0.2 * (obstacle.shape == Shape.LEDGE)
        step(sketch, min(max(section.far + beyond, sketch.stance[0] + 0.55), furthest), obstacle.after, sketch.speed)


def step(sketch: Sketch, x: float, z: float, speed: float) -> None:
    """The right foot comes down there, and the body gets over it at that speed."""
    start = sketch.time
    x0, z0 = sketch.stance
    length = x - x0
    drop = max(z0 - z, 0.0)
    seconds = float(np.clip(2 * length / max(sketch.speed + speed, 2 * SLOWEST), 0.42, 0.65))
    landing = start + SWINGING * seconds + sketch.owed + 0.45 * drop
    lean = 0.04 + 1.3 * sketch.low
    dip = SAG + 0.04 * (length / USUAL_LENGTH) ** 2 + sketch.low / 2
    sketch.pose(landing, x0 + SWINGING * length - BEHIND_THE_BALL, min(z0, z + 0.06) + sketch.height - dip, pitch=lean)
    sketch.plant(landing, RIGHT_FOOT, x, z, heel=min(2 * drop, 0.45))
    sketch.lift(landing + BOTH_DOWN * min(seconds / USUAL_SECONDS, 1.2) ** 2, LEFT_FOOT)
    swing_arms(sketch, landing + BOTH_DOWN / 2, min(length / USUAL_LENGTH, 1.3))
    sketch.low *= 0.3
    _mid_stance(sketch, landing + BEARING * seconds, x, z, speed, pitch=0.04 + sketch.low)
    sketch.owed = 0.0


def swing_arms(sketch: Sketch, time: float, amount: float) -> None:
    """As the right foot is ahead."""
    sketch.arm(time, LEFT_HAND, 0.1 + 0.28 * amount, 0.1, -0.92 + 0.08 * amount)
    sketch.arm(time, RIGHT_HAND, 0.05 - 0.25 * amount, 0.14, -0.93)


def set_off(sketch: Sketch) -> None:
    """From a stand, the weight goes onto the left foot."""
    x, z = sketch.stance
    sketch.lift(sketch.time + 0.8 * WEIGHT_SHIFT, RIGHT_FOOT, 0.35)
    sketch.pose(sketch.time + WEIGHT_SHIFT, x - BEHIND_THE_BALL, z + sketch.height - SAG, 2 * SWAY, pitch=0.08)
    sketch.arms(sketch.time - WEIGHT_SHIFT / 2, *HANGING)
    sketch.owed = 0.1


def close(sketch: Sketch) -> None:
    """The right foot comes down beside the left."""
    x, z = sketch.stance
    landing = sketch.time + 0.25 + sketch.owed
    sketch.plant(landing, RIGHT_FOOT, x, z, -1.3 * TRACK)
    sketch.pose(landing, x - BEHIND_THE_BALL, z + sketch.height - SAG - sketch.low / 2, pitch=0.04 + sketch.low)
    sketch.arms(landing, *HANGING)
    sketch.pose(landing + 0.25, x - BEHIND_THE_BALL, z + sketch.height - SAG)
    sketch.speed = 0.0
    sketch.running = False
    sketch.low *= 0.3


def _over(sketch: Sketch, section: Section, x: float) -> None:
    """The knee leads, and the other leg follows with its heel drawn up."""
    obstacle = section.obstacle
    start, hips = sketch.time, obstacle.before + sketch.height
    x0, _ = sketch.stance
    height = obstacle.top - obstacle.before
    landing = start + sketch.owed + (0.25 + 0.55 * height + 0.25 * (section.far - section.near)) / sketch.haste
    sketch.leg(start, RIGHT_FOOT, section.near - 0.38, obstacle.before + 0.65 * height)
    sketch.leg(start + 0.35 * (landing - start), RIGHT_FOOT, section.near, obstacle.top + 0.1)
    sketch.leg(start + 0.68 * (landing - start), RIGHT_FOOT, section.far + 0.3, obstacle.top + 0.02)
    sketch.pose((start + landing) / 2, x0 + 0.06, hips - SAG, SWAY, pitch=0.0, bend=0.25)
    sketch.pose(landing, (x0 + x) / 2 - 0.1, min(hips, obstacle.after + sketch.height) - 0.08, pitch=0.12, bend=0.1)
    sketch.arm(landing - 0.1, LEFT_HAND, 0.45, 0.25, -0.68)
    for time in (start + 0.3 * (landing - start), landing - 0.1):
        sketch.arm(time, RIGHT_HAND, -0.1, 0.35, -0.85)
    sketch.plant(landing, RIGHT_FOOT, x, obstacle.after, heel=0.15)
    sketch.lift(landing + BOTH_DOWN, LEFT_FOOT)
    end = landing + (0.26 + 0.36 * height) / sketch.haste
    sketch.leg((landing + BOTH_DOWN + end) / 2, LEFT_FOOT, section.near - 0.17, obstacle.top - 0.05, 2 * TRACK)
    sketch.leg(end, LEFT_FOOT, (section.near + section.far) / 2, obstacle.top + 0.1, 2 * TRACK)
    sketch.swivel(end, LEFT_FOOT, 0.45)
    sketch.arm(end, LEFT_HAND, 0.35, 0.42, -0.66)
    sketch.arm(end, RIGHT_HAND, 0.15, 0.3, -0.85)
    _mid_stance(sketch, end, x, obstacle.after, 0.9 * sketch.speed, pitch=0.3)
    sketch.owed = 0.35 * height


def onto(sketch: Sketch, section: Section, x: float) -> None:
    """The trunk goes over the high foot, and the low one pushes off to get the body moving."""
    obstacle = section.obstacle
    start, hips = sketch.time, obstacle.before + sketch.height
    x0, _ = sketch.stance
    rise = obstacle.top - obstacle.before
    landing = start + sketch.owed + (0.2 + 0.4 * rise) / sketch.haste
    sketch.leg(start + 0.55 * (landing - start), RIGHT_FOOT, section.near - 0.1, obstacle.top + 0.06)
    sketch.plant(landing, RIGHT_FOOT, x, obstacle.top)
    sketch.pose(landing, x0 + 0.03, hips - 0.03, pitch=0.25 * rise, bend=0.5 * rise)
    sketch.arm(landing, LEFT_HAND, 0.3, 0.15, -0.8)
    sketch.arm(landing, RIGHT_HAND, -0.2, 0.25, -0.85)
    leaving = landing + 0.15 + 0.1 * rise
    sketch.lift(leaving, LEFT_FOOT, 0.95)
    sketch.pose(leaving, x0 + 0.2, hips + 0.11, pitch=0.7 * rise, bend=0.5 * rise)
    end = leaving + (0.15 + 0.5 * rise) / sketch.haste
    sketch.arms((leaving + end) / 2, 0.4, 0.2, -0.7)
    sketch.leg(end - 0.1, LEFT_FOOT, section.near - 0.2, obstacle.top - 0.03)
    sketch.low = 0.1 * rise
    _mid_stance(sketch, end, x, obstacle.top, 0.8 * sketch.speed, pitch=0.4 * rise, bend=0.15 * rise)
    sketch.owed = 0.15 * rise


def _mid_stance(sketch: Sketch, time: float, x: float, z: float, speed: float, **angles: float) -> None:
    sketch.mirror()
    sketch.pose(time, x - BEHIND_THE_BALL, z + sketch.height - SAG - sketch.low, SWAY, **angles)
    sketch.speed = speed
    sketch.running = False
