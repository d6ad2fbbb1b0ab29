"""Down a high wall: the body turns at the edge, lowers itself on its arms, lets go, and turns away as it rises."""

import math

from ....navigation.lane import Section
from ..sketch import LEFT_FOOT, LEFT_HAND, RIGHT_FOOT, RIGHT_HAND, Sketch
from .flight import Launch, fall, giving_time
from .step import BEHIND_THE_BALL, HANGING, SLOWEST
from .take_off import LastStep

TOP_SPEED = 1.55  # m/s
HANGING_HIPS = 0.92  # metres below the edge
LEAST_FALL = 0.25
MIDDLE = 0.04  # to the left of the lane, where the body hangs
HURRIED = 2.1  # a power of the haste, for steps
HUNG = 1.3  # and that power for hanging
GRIP = 0.035  # from the edge to the middle of a palm


def take_off(section: Section, speed: float) -> LastStep:
    room = _turning_room(section)
    return LastStep(section.far - room - 0.42, min(speed, TOP_SPEED), section.far - room - 0.25)


def _turning_room(section: Section) -> float:
    """From the edge to the foot that the body turns on, which keeps off a kerb."""
    return max(0.3, (section.far - section.near + 0.13) * (section.far > section.near))


def down(sketch: Sketch, section: Section, furthest: float) -> None:
    obstacle, _, edge, _ = section
    top, floor = obstacle.top, obstacle.after
    pace = sketch.haste**-HUNG
    crouching = _turn_round(sketch, section) + 0.45 * pace
    pressing = crouching + 0.32 * pace
    bracing = pressing + 0.45 * pace
    hanging = bracing + 0.52 * pace

    # On the left foot and the right hand, as a mantle ends; the left hand comes down inside its knee.
    sketch.lift(crouching - 0.2 * pace, RIGHT_FOOT, 0.4)
    sketch.pose(crouching, edge + 0.14, top + 0.46, MIDDLE - 0.22, yaw=2.9, pitch=0.85, bend=0.9, roll=0.22)
    sketch.press(crouching, hanging, RIGHT_HAND, edge - GRIP, top, MIDDLE + 0.24, math.pi)
    sketch.leg(crouching, RIGHT_FOOT, edge + 0.1, top + 0.08, MIDDLE)
    sketch.arm(crouching - 0.1, LEFT_HAND, 0.45, -0.1, -0.6)
    sketch.press(pressing - 0.1, hanging, LEFT_HAND, edge - GRIP, top, MIDDLE - 0.19, math.pi)
    sketch.swivel(pressing - 0.1, LEFT_FOOT, 0.55)
    sketch.swivel(pressing, LEFT_HAND, 0.1)
    sketch.pose(pressing, edge + 0.26, top + 0.33, MIDDLE - 0.03, yaw=math.pi, pitch=0.8, bend=0.78, roll=0.35)
    sketch.leg(pressing, RIGHT_FOOT, edge + 0.3, top - 0.5, MIDDLE + 0.08)
    sketch.lift(pressing, LEFT_FOOT, 0.4)
    sketch.leg(pressing + 0.12, LEFT_FOOT, edge + 0.16, top, MIDDLE - 0.48)
    sketch.pose(pressing + 0.22, edge + 0.26, top + 0.14, MIDDLE, yaw=math.pi, pitch=0.65, bend=0.35)
    sketch.leg(pressing + 0.28, LEFT_FOOT, edge + 0.3, top - 0.55, MIDDLE - 0.3)

    hips = max(top - HANGING_HIPS, floor + sketch.height + LEAST_FALL)
    face = float(obstacle.far.standing_out(1.08))
    out = edge + 0.38 + 0.45 * face
    sketch.kick(bracing - 0.04, hanging - 0.22, RIGHT_FOOT, edge, top - 1.08, MIDDLE + 0.12, face, math.pi)
    sketch.pose(bracing, edge + 0.3, top - 0.2, MIDDLE, yaw=math.pi, pitch=0.55, bend=0.25)
    sketch.pose(hanging - 0.22, out - 0.02, (top - 0.2 + hips) / 2, MIDDLE, yaw=math.pi, pitch=0.3, bend=0.1)
    sketch.leg(bracing + 0.1, LEFT_FOOT, edge + 0.22, top - 1.05, MIDDLE - 0.15)
    sketch.swivel(bracing, LEFT_FOOT, 0.1)
    sketch.pose(hanging, out, hips, MIDDLE, yaw=math.pi, pitch=0.15, nod=0.2)
    sketch.leg(hanging, LEFT_FOOT, edge + 0.25, hips - 0.8, MIDDLE - 0.12)
    sketch.leg(hanging, RIGHT_FOOT, edge + 0.22, hips - 0.72, MIDDLE + 0.12)
    for hand in (LEFT_HAND, RIGHT_HAND):
        sketch.swivel(bracing + 0.1, hand, 0.6)
    sketch.arms(hanging + 0.1, 0.5, 0.2, 0.45)
    _land_and_turn(sketch, Launch(hanging, out, hips, 0.55 + 2 * obstacle.far.foot, -0.9), floor, furthest)


def _turn_round(sketch: Sketch, section: Section) -> float:
    """To the left in two steps. Returns when the second lands, with its heel over the edge."""
    edge, floor, top = section.far, section.obstacle.before, section.obstacle.top
    pivot = edge - _turning_room(section)
    hips = floor + sketch.height
    turning = sketch.time + sketch.owed + 0.32 / sketch.haste**HURRIED
    backing = turning + 0.5 / sketch.haste**HURRIED
    sketch.leg(sketch.time + 0.1, RIGHT_FOOT, pivot - 0.3, floor + 0.08, -0.1)
    sketch.plant(turning, RIGHT_FOOT, pivot, floor, 0.12, 1.65)
    sketch.pose(turning, pivot - 0.22, hips - 0.08, 0.0, yaw=0.9, pitch=0.15, twist=0.2)
    sketch.arms(turning, 0.15, 0.2, -0.85)
    sketch.lift(turning + 0.1, LEFT_FOOT, 0.5)
    sketch.leg((turning + backing) / 2 + 0.05, LEFT_FOOT, pivot - 0.28, top + 0.08, -0.25)
    ball = max(edge - 0.14, (section.near + edge) / 2) if top > floor else edge - 0.14
    sketch.plant(backing, LEFT_FOOT, ball, top, MIDDLE - 0.46, 2.95, heel=0.25)
    sketch.pose(backing, pivot + 0.14, (floor + top) / 2 + sketch.height - 0.17, -0.14, yaw=2.25, pitch=0.5, bend=0.3)
    sketch.arms(backing, 0.45, 0.05, -0.7)
    return backing


def _land_and_turn(sketch: Sketch, launch: Launch, floor: float, furthest: float) -> None:
    landing, x, give = fall(sketch, launch, floor, MIDDLE, yaw=2.8, pitch=0.15, nod=0.3)
    sketch.plant(landing, LEFT_FOOT, x - 0.1, floor, MIDDLE - 0.12, 2.45, heel=0.4)
    sketch.plant(landing, RIGHT_FOOT, x + 0.06, floor, MIDDLE + 0.16, 2.45, heel=0.4)
    lowest = landing + giving_time(give)
    hips = floor + sketch.height
    sketch.pose(lowest, x + 0.14, hips - 0.08 - give, MIDDLE, yaw=2.45, pitch=0.2 + give, bend=0.2)
    sketch.arms(lowest, 0.4, 0.3, -0.6)

    hurry = sketch.haste**HURRIED
    opening = lowest + 0.55 / hurry
    sketch.lift(opening - 0.33 / sketch.haste, RIGHT_FOOT, 0.4)
    sketch.leg(opening - 0.16, RIGHT_FOOT, x + 0.36, floor + 0.07, MIDDLE + 0.16)
    sketch.plant(opening, RIGHT_FOOT, min(x + 0.48, furthest - 0.2), floor, MIDDLE - 0.04, 0.85)
    sketch.pose(opening, x + 0.2, hips - 0.08, MIDDLE, yaw=1.5, pitch=0.15, twist=-0.3)
    sketch.arms(opening, *HANGING)
    sketch.lift(opening + 0.12 / hurry, LEFT_FOOT, 0.5)
    stepping = opening + 0.52 / hurry
    ball = min(x + 0.98, furthest)
    sketch.leg((opening + stepping) / 2 + 0.06, LEFT_FOOT, x + 0.38, floor + 0.08, MIDDLE + 0.27)
    sketch.plant(stepping, LEFT_FOOT, ball, floor, 0.1, 0.1)
    sketch.pose(stepping, ball - 0.38, hips - 0.05, MIDDLE / 2, yaw=0.4, pitch=0.06, twist=-0.2)
    sketch.lift(stepping + 0.12 / hurry, RIGHT_FOOT)
    sketch.pose(stepping + 0.32 / hurry, ball - BEHIND_THE_BALL, hips - 0.02, yaw=0.1, pitch=0.05)
    sketch.speed = (SLOWEST + 0.25) * hurry
    sketch.running = False
    sketch.owed = sketch.low = 0.0
