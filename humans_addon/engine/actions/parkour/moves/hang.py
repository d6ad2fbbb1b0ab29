"""Down a high wall: the body turns at the edge, lowers itself on its arms, lets go, and turns away as it rises."""

import math

from ....navigation.lane import Section
from ..sketch import LEFT_FOOT, LEFT_HAND, RIGHT_FOOT, RIGHT_HAND, Sketch
from .flight import Launch, fall, giving_time
from .step import BEHIND_THE_BALL, HANGING, SLOWEST
from .take_off import LastStep

TOP_SPEED = 1.2  # m/s
HANGING_HIPS = 0.92  # metres below the edge
LEAST_FALL = 0.25
MIDDLE = -0.12  # to the left of the lane, where the body hangs


def take_off(section: Section, speed: float) -> LastStep:
    return LastStep(section.near - 0.6, min(speed, TOP_SPEED), section.near - 0.4)


def down(sketch: Sketch, section: Section, furthest: float) -> None:
    obstacle, edge, _, _ = section
    top, floor = obstacle.before, obstacle.after
    pace = 1 / sketch.haste
    turning = sketch.time + sketch.owed + 0.34 * pace
    sketch.plant(turning, RIGHT_FOOT, edge - 0.15, top, 0.24, 1.85)
    sketch.leg(sketch.time + 0.1, RIGHT_FOOT, edge - 0.4, top + 0.08, -0.08)
    sketch.pose(turning, edge - 0.4, top + sketch.height - 0.17, 0.0, yaw=1.0, pitch=0.45, bend=0.2)
    sketch.arms(turning, 0.3, 0.15, -0.85)

    crouching = turning + 0.45 * pace
    pressing = crouching + 0.42 * pace
    hanging = pressing + 0.72 * pace
    sketch.lift(turning + 0.25 * pace, LEFT_FOOT, 0.6)
    sketch.pose(crouching, edge - 0.02, top + 0.52, -0.02, yaw=2.3, pitch=0.7, bend=0.8)
    sketch.leg(crouching, LEFT_FOOT, edge + 0.05, top + 0.08, -0.25)
    sketch.press(crouching + 0.1 * pace, hanging, LEFT_HAND, edge - 0.035, top, MIDDLE - 0.24, math.pi)
    sketch.press(crouching + 0.17 * pace, hanging, RIGHT_HAND, edge - 0.035, top, MIDDLE + 0.18, math.pi)
    sketch.lift(pressing - 0.06, RIGHT_FOOT, 0.4)
    sketch.swivel(pressing - 0.1, RIGHT_FOOT, 0.5)
    sketch.pose(pressing, edge + 0.23, top + 0.22, MIDDLE + 0.03, yaw=2.95, pitch=0.7, bend=0.65, roll=-0.2)
    sketch.leg(pressing, LEFT_FOOT, edge + 0.3, top - 0.55, MIDDLE - 0.1)
    sketch.leg(pressing + 0.12, RIGHT_FOOT, edge + 0.18, top - 0.1, MIDDLE + 0.36)

    hips = max(top - HANGING_HIPS, floor + sketch.height + LEAST_FALL)
    bracing = pressing + 0.28 * pace
    sketch.leg(hanging, LEFT_FOOT, edge + 0.22, hips - 0.72, MIDDLE - 0.12)
    sketch.kick(bracing, hanging - 0.22, LEFT_FOOT, edge, top - 1.02, MIDDLE - 0.12, math.pi)
    sketch.pose(bracing, edge + 0.3, top - 0.2, MIDDLE, yaw=math.pi, pitch=0.55, bend=0.25)
    sketch.pose(hanging - 0.22, edge + 0.36, (top - 0.2 + hips) / 2, MIDDLE, yaw=math.pi, pitch=0.3, bend=0.1)
    sketch.leg(bracing + 0.1, RIGHT_FOOT, edge + 0.2, top - 1.0, MIDDLE + 0.15)
    sketch.pose(hanging, edge + 0.38, hips, MIDDLE, yaw=math.pi, pitch=0.15, nod=0.2)
    sketch.leg(hanging, RIGHT_FOOT, edge + 0.25, hips - 0.8, MIDDLE + 0.12)
    for hand in (LEFT_HAND, RIGHT_HAND):
        sketch.swivel(bracing + 0.1, hand, 0.6)
    sketch.arms(hanging + 0.1, 0.5, 0.2, 0.45)
    _land_and_turn(sketch, Launch(hanging, edge + 0.38, hips, 0.55, -0.9), floor, furthest)


def _land_and_turn(sketch: Sketch, launch: Launch, floor: float, furthest: float) -> None:
    landing, x, give = fall(sketch, launch, floor, MIDDLE, yaw=2.8, pitch=0.15, nod=0.3)
    sketch.plant(landing, LEFT_FOOT, x - 0.1, floor, MIDDLE - 0.1, 2.45, heel=0.4)
    sketch.plant(landing, RIGHT_FOOT, x + 0.06, floor, MIDDLE + 0.18, 2.45, heel=0.4)
    lowest = landing + giving_time(give)
    hips = floor + sketch.height
    sketch.pose(lowest, x + 0.14, hips - 0.08 - give, MIDDLE, yaw=2.45, pitch=0.2 + give, bend=0.2)
    sketch.arms(lowest, 0.4, 0.3, -0.6)

    opening = lowest + 0.55 / sketch.haste
    sketch.lift(opening - 0.33, RIGHT_FOOT, 0.4)
    sketch.plant(opening, RIGHT_FOOT, min(x + 0.48, furthest - 0.2), floor, MIDDLE + 0.1, 0.85)
    sketch.pose(opening, x + 0.2, hips - 0.08, MIDDLE, yaw=1.5, pitch=0.15, twist=-0.3)
    sketch.arms(opening, *HANGING)
    sketch.lift(opening + 0.12, LEFT_FOOT, 0.5)
    stepping = opening + 0.52 / sketch.haste
    ball = min(x + 0.98, furthest)
    sketch.leg((opening + stepping) / 2 + 0.06, LEFT_FOOT, x + 0.3, floor + 0.08, MIDDLE + 0.28)
    sketch.plant(stepping, LEFT_FOOT, ball, floor, 0.1, 0.1)
    sketch.pose(stepping, ball - 0.38, hips - 0.05, MIDDLE / 2, yaw=0.4, pitch=0.06, twist=-0.2)
    sketch.lift(stepping + 0.12, RIGHT_FOOT)
    sketch.pose(stepping + 0.32, ball - BEHIND_THE_BALL, hips - 0.02, yaw=0.1, pitch=0.05)
    sketch.speed = SLOWEST + 0.25
    sketch.running = False
    sketch.owed = sketch.low = 0.0
