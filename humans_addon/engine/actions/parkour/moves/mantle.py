"""Onto a ledge: a jump to its edge, steps up the wall while the arms pull, a press, and one foot on top."""

import numpy as np

from ....navigation.lane import Section
from ..sketch import LEFT_FOOT, LEFT_HAND, RIGHT_FOOT, RIGHT_HAND, Sketch
from .step import BEHIND_THE_BALL, TOE_ROOM
from .take_off import BLOCK, LastStep

TOP_SPEED = 2.5  # m/s
PRESSED = 1.42  # metres: up to this height the jump alone gets the body onto its arms
TWO_STEPS = 1.85  # and above this it takes two on the wall
HANDS_AT = 0.24, -0.19  # to the left
FOOT_AT = -0.46


def take_off(section: Section, speed: float) -> LastStep:
    rise = section.obstacle.top - section.obstacle.before
    speed = min(speed, TOP_SPEED if rise > PRESSED else TOP_SPEED - 0.3)
    room = 0.2 + 0.08 * speed + 0.32 * (rise > PRESSED)
    wall = section.near - float(section.obstacle.near.standing_out(rise / 2)) / 2
    nearest = section.toe - TOE_ROOM
    return LastStep(min(wall - room, nearest), speed, min(wall - 0.7 * room, nearest), block=BLOCK)


def up(sketch: Sketch, section: Section, furthest: float) -> None:
    obstacle, near, far, _ = section
    x, floor = sketch.stance
    top, beyond = obstacle.top, obstacle.after  # the same, but for a kerb
    pace = 1 / sketch.haste
    leaving = sketch.time + sketch.owed + float(np.interp(sketch.speed, (1.0, TOP_SPEED), (0.42, 0.29)))
    sketch.pose((1.3 * sketch.time + 0.7 * leaving) / 2, x - 0.05, floor + sketch.height - 0.2, pitch=0.25, bend=0.1)
    sketch.lift(leaving, LEFT_FOOT, 1.0)
    if top - floor > PRESSED:
        grabbing, pressing = _up_the_wall(sketch, section, leaving, pace)
        hands = near + 0.035
    else:
        grabbing, pressing = leaving - 0.12, leaving + 0.3 * max(top - floor - 0.9, 0.0)
        hands = near + 0.07
        lean = float(np.interp(top - floor, (0.7, PRESSED), (0.85, 0.2)))
        sketch.arms(leaving - 0.3, 0.6, 0.1, -0.4)
        sketch.pose(leaving, min(x + 0.12, near - 0.28), floor + sketch.height + 0.07, pitch=lean, bend=0.25)
        sketch.leg(leaving, RIGHT_FOOT, near - 0.3, floor + 0.35, -0.2)

    stepping = pressing + (0.5 if top - floor > PRESSED else 0.38) * pace
    rising = stepping + 0.3 * pace
    sketch.press(grabbing, rising, LEFT_HAND, hands, top, HANDS_AT[0])
    sketch.press(grabbing, stepping + 0.08, RIGHT_HAND, hands, top, HANDS_AT[1])
    for hand in (LEFT_HAND, RIGHT_HAND):
        sketch.swivel(pressing - 0.2, hand, 0.6)
    sketch.swivel(stepping - 0.15, RIGHT_HAND, 0.1)
    sketch.arm(rising + 0.1, RIGHT_HAND, 0.5, 0.1, -0.6)
    sketch.leg(stepping - 0.13, RIGHT_FOOT, near - 0.14, top + 0.02, FOOT_AT - 0.02)
    sketch.plant(stepping, RIGHT_FOOT, near + 0.1, top, FOOT_AT, -0.3, heel=0.1)
    sketch.swivel(stepping, RIGHT_FOOT, 0.55)
    sketch.pose(stepping, near - 0.22, top + 0.31, -0.03, pitch=0.75, bend=0.8, roll=-0.35)
    sketch.leg(stepping, LEFT_FOOT, near - 0.3, top - 0.52)
    sketch.pose(rising, near - 0.16, top + 0.44, -0.2, pitch=0.85, bend=0.85, roll=-0.25)
    sketch.leg(rising, LEFT_FOOT, near - 0.24, top - 0.1, 0.0)

    landing = rising + (0.3 + 0.6 * (top - beyond)) * pace
    ball = min(max(near + 0.48, far + 0.3), furthest)
    sketch.leg(rising + 0.14 * pace, LEFT_FOOT, near + 0.02, top + 0.1, -0.05)
    sketch.plant(landing, LEFT_FOOT, ball, beyond, -0.09)
    sketch.pose(landing, ball - 0.4, (top + beyond) / 2 + sketch.height - 0.28, -0.22, pitch=0.55, bend=0.45)
    sketch.arms(landing + 0.1, 0.3, 0.25, -0.8)
    sketch.lift(landing + 0.14, RIGHT_FOOT)
    sketch.low = 0.1
    sketch.pose(
        landing + 0.34 * pace, ball - BEHIND_THE_BALL, beyond + sketch.height - 0.12, -0.1, pitch=0.35, bend=0.1
    )
    sketch.speed = 1.0 * sketch.haste
    sketch.running = False
    sketch.owed = 0.03


def _up_the_wall(sketch: Sketch, section: Section, leaving: float, pace: float) -> tuple[float, float]:
    """Returns when the hands get to the edge, and when the body is on straight arms."""
    x, floor = sketch.stance
    wall, top = section.near, section.obstacle.top
    rise = top - floor
    first = min(floor + 0.75, top - 0.85)
    lower, upper = section.obstacle.near.standing_out(np.array([top - first, 0.86])).tolist()  # where the feet go
    hips = floor + sketch.height
    grabbing = leaving + float(np.interp(rise, (1.65, 2.4), (-0.02, 0.33)))
    kicking = leaving + 0.08
    sketch.arms(leaving - 0.25, 0.3, 0.1, -0.5)
    sketch.arms(grabbing - 0.1, 0.6, 0.05, float(np.interp(rise, (PRESSED, 2.1), (0.1, 0.68))))
    sketch.pose(leaving, min(x + 0.17, wall - 0.42 - lower / 2), hips + 0.06, pitch=0.1)
    kicked = kicking + 0.36 * pace
    second = rise > TWO_STEPS
    sketch.leg(leaving - 0.1, RIGHT_FOOT, wall - 0.2, first - 0.15)
    sketch.kick(kicking, kicked, RIGHT_FOOT, wall, first, -0.12, -lower)
    sketch.pose(kicked, wall - 0.36 - lower / 3, first + 0.68, pitch=0.3 if second else 0.55, bend=0.15)
    if second:
        sketch.leg(kicked - 0.14, LEFT_FOOT, wall - 0.25, top - 1.25)
        sketch.kick(kicked, kicked + 0.42 * pace, LEFT_FOOT, wall, top - 0.86, 0.12, -upper)
        kicked += 0.42 * pace
        sketch.pose(kicked, wall - 0.32, top - 0.16, pitch=0.6, bend=0.25)
        sketch.leg(kicked, RIGHT_FOOT, wall - 0.25, top - 0.9, -0.15)
    pressing = kicked + 0.14 * pace
    sketch.pose(pressing, wall - 0.24, top + 0.04, pitch=0.75, bend=0.3)
    sketch.leg(pressing, LEFT_FOOT, wall - 0.2, top - 0.8)
    sketch.leg(pressing, RIGHT_FOOT, wall - 0.25, top - 0.75, -0.18)
    sketch.pose(pressing + 0.2 * pace, wall - 0.22, top + 0.2, pitch=0.65, bend=0.4, roll=-0.1)
    sketch.leg(pressing + 0.2 * pace, RIGHT_FOOT, wall - 0.32, top - 0.45, -0.35)
    return grabbing, pressing
