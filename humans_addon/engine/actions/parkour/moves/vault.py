"""A step vault: the left hand and the right foot go on top, and the left leg passes between them."""

import numpy as np

from ....navigation.lane import Section
from ..sketch import LEFT_FOOT, LEFT_HAND, RIGHT_FOOT, RIGHT_HAND, Sketch
from .flight import Launch, land
from .take_off import BLOCK, LastStep

TOP_SPEED = 3.2  # m/s
TWO_HANDED = 1.02  # metres: the other hand helps on a higher wall
CARRIED = 2.2  # m/s from which the run-up does that instead
DIVE = 0.42  # metres that a runner flies before the hand is down
CHEST_HIGH = 1.05  # the jump must raise the elbows over a higher wall before that
NARROW = 0.36  # the hand goes in the middle of such a top, which may be round
AT_THE_EDGE = 0.05  # and no further than this on a high one, so that the forearm does not lie on it
OVER_THE_TOP = 0.4  # of the hips


def take_off(section: Section, speed: float) -> LastStep:
    high = max(float(section.obstacle.size.height) - TWO_HANDED, 0.0)
    speed = min(speed, TOP_SPEED - 0.6 * high)
    place = min(section.near - 0.3 - (0.13 - 0.12 * high) * speed - _dive(section, speed), section.toe - 0.18)
    return LastStep(place, speed, min(section.near - 0.3, section.toe - 0.12), block=BLOCK)


def _dive(section: Section, speed: float) -> float:
    """A higher wall needs the hand sooner."""
    height = float(section.obstacle.size.height)
    return float(np.interp(speed, (CARRIED, TOP_SPEED), (0.0, 1.0)) * np.interp(height, (0.9, 1.4), (DIVE, 0.4 * DIVE)))


def across(sketch: Sketch, section: Section, furthest: float) -> None:
    obstacle, near, far, _ = section
    x, floor = sketch.stance
    top = obstacle.top
    climb = max(top + OVER_THE_TOP - floor - sketch.height, 0.0)
    speed = max(sketch.speed, 1.0)
    pace = float(np.interp(speed, (1.0, TOP_SPEED), (1.0, 0.66))) / sketch.haste**0.5
    width = far - near
    hand = near + (width / 2 if width < NARROW else 0.1)
    hand = min(hand, near + AT_THE_EDGE) if top - floor > CHEST_HIGH else hand
    foot = near + min(max(width / 2 + 0.01, width - 0.1), 0.36)
    high = max(top + OVER_THE_TOP, floor + sketch.height + 0.08)

    dive = float(np.clip(near - x - 0.3 - 0.13 * speed, 0.0, _dive(section, speed)))
    leaving = sketch.time + sketch.owed + 0.42 * pace - 0.25 * dive
    pressing = leaving + 0.18 - 0.25 * pace + 0.3 * dive + 0.5 * max(top - floor - CHEST_HIGH, 0.0)
    stepping = leaving + (0.2 + 0.36 * climb) * pace**0.5 + 0.1 * dive
    passing = stepping + 0.22 * pace
    through = passing + (0.2 + 0.3 * width) * pace
    off = through + 0.09 * pace

    sketch.pose(sketch.time + 0.1 * pace, x - 0.02, floor + sketch.height - 0.1 - 0.1 * climb, pitch=0.3, bend=0.15)
    sketch.arms(sketch.time + sketch.owed, 0.45, 0.15, -0.55)
    lean = float(np.interp(top - floor, (0.6, 1.3), (0.6, 0.2)))
    sketch.pose(leaving, min(x + 0.2, near - 0.32), floor + sketch.height + 0.04, pitch=lean, bend=lean, yaw=0.15)
    sketch.lift(leaving, LEFT_FOOT, 1.0)
    sketch.press(pressing, passing + 0.07 * pace, LEFT_HAND, hand, top, 0.23, 0.35)
    sketch.swivel(pressing, LEFT_HAND, 0.4 + climb)
    if top - floor > TWO_HANDED and speed < CARRIED:
        sketch.press(pressing, stepping - 0.19, RIGHT_HAND, hand, top, -0.12)
        sketch.arm(stepping + 0.05, RIGHT_HAND, 0.7, 0.1, -0.2)
        sketch.swivel(leaving + 0.1, RIGHT_HAND, 0.1)
    else:
        sketch.arm(leaving + 0.05, RIGHT_HAND, 0.7, 0.3, -0.1)
    sketch.arm(passing + 0.05, RIGHT_HAND, 0.65, 0.5, -0.1)

    sketch.leg(leaving, RIGHT_FOOT, near - 0.3 - dive, floor + 0.5 - 0.3 * dive, -0.32 + 0.3 * dive)
    sketch.leg(stepping - 0.1, RIGHT_FOOT, near - 0.12, top + 0.08, -0.48)
    sketch.plant(stepping, RIGHT_FOOT, foot, top, -0.5, -0.4, heel=0.2)
    sketch.swivel(stepping, RIGHT_FOOT, 0.25)
    sketch.pose(stepping, near - 0.25, high - 0.06, -0.08, pitch=0.55, bend=0.6, yaw=0.25, roll=-0.25)
    sketch.pose(passing, foot - 0.22, high + 0.01, -0.17, pitch=0.5, bend=0.6, yaw=0.35, roll=-0.25)
    sketch.leg(stepping, LEFT_FOOT, near - 0.48, high - 0.72, 0.03)
    sketch.leg(passing, LEFT_FOOT, near - 0.14, top + 0.1, -0.02)
    sketch.leg((passing + through) / 2, LEFT_FOOT, far + 0.2, top + 0.1, -0.01)
    sketch.leg(through, LEFT_FOOT, far + 0.42, top - 0.05, 0.0)
    sketch.pose(through, far + 0.05, high - 0.02, -0.2, pitch=0.25, bend=0.4, yaw=0.15, roll=-0.15)
    sketch.arm(through, LEFT_HAND, -0.15, 0.5, -0.72)

    forward = 0.86 + 0.4 * speed
    launch = Launch(off, far + 0.05 + forward * (off - through), high - 0.05, forward, -0.2)
    sketch.lift(off, RIGHT_FOOT, 0.8)
    sketch.pose(off, launch.x, launch.z, -0.15, pitch=0.2, bend=0.3, yaw=0.1, roll=-0.1)
    sketch.leg(off + 0.14, RIGHT_FOOT, far + 0.08 + 0.07 * forward, top - 0.02, -0.48)
    land(sketch, launch, obstacle.after, furthest)
