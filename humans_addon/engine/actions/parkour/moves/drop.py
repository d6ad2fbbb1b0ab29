"""A jump down, facing forward: the last leg bends to shorten the fall."""

import numpy as np

from ....body.mass import GRAVITY
from ....navigation.feats import Shape
from ....navigation.lane import Section
from ..sketch import LEFT_FOOT, LEFT_HAND, RIGHT_FOOT, RIGHT_HAND, Sketch
from .flight import Launch, land
from .step import AT_THE_BRINK, HEEL_ROOM, TOP_SPEED, onto
from .take_off import LastStep

SPEEDS = 1.05, 3.0  # m/s with which the body leaves: the least and the most
SLOWER = 0.5  # for each metre of the drop
KERB_ROOM = 0.35
EASY_FLIGHT, SHORTEST_FLIGHT = 0.55, 0.1  # seconds, over a gap
LEAST_SPEED = 0.7  # the share of the speed for an easy one that still gets across
STRAIGHTER = 0.2  # metres less of a crouch for each metre of the gap
LANDING_AHEAD = 0.1  # metres from the hips to the first foot
CROUCH = 0.05, 0.36  # metres, likewise


def take_off(section: Section, speed: float) -> LastStep:
    speed = min(speed, SPEEDS[1] + SLOWER * float(section.obstacle.size.after))
    if section.obstacle.top > section.obstacle.before:  # a step onto the kerb comes first
        return LastStep(section.near - KERB_ROOM, min(speed, TOP_SPEED), section.near - KERB_ROOM / 2)
    needed = (section.far - section.near) / EASY_FLIGHT
    place, latest = section.near - AT_THE_BRINK, section.near - AT_THE_BRINK / 2
    return LastStep(place, max(speed, needed), latest, LEAST_SPEED * needed)


def down(sketch: Sketch, section: Section, furthest: float) -> None:
    obstacle = section.obstacle
    if obstacle.top > obstacle.before:
        onto(sketch, section, max(section.far - AT_THE_BRINK, (section.near + section.far) / 2))
    x, z = sketch.stance
    crouch = float(np.clip(0.3 * (obstacle.top - obstacle.after - 0.3), *CROUCH))
    crouch = max(crouch - STRAIGHTER * (section.far - section.near) * (obstacle.shape == Shape.GAP), CROUCH[0])
    speed = float(np.clip(sketch.speed, *SPEEDS))
    start = sketch.time + sketch.owed
    leaving = start + max((0.4 + 0.3 * crouch) / speed, 0.2)
    hips = z + sketch.height - 0.04 - crouch
    sketch.pose((start + leaving) / 2, x + 0.05, hips + 0.25 * crouch, pitch=0.1 + crouch, bend=0.15 + 0.5 * crouch)
    sketch.arms((start + leaving) / 2, 0.05, 0.35, -0.82)
    launch = Launch(leaving, x + 0.24 + 0.04 * speed, hips, 0.3 + 0.7 * speed + obstacle.far.foot, -0.3)
    if obstacle.shape == Shape.GAP:
        launch = _clearing(launch, section.far + HEEL_ROOM - LANDING_AHEAD, obstacle.after + sketch.height - 0.15)
    sketch.pose(leaving, launch.x, hips, pitch=0.1 + 0.8 * crouch, bend=0.15 + 0.5 * crouch)
    sketch.lift(leaving, LEFT_FOOT, 0.9)
    sketch.leg((start + leaving) / 2, RIGHT_FOOT, x + 0.2, z + 0.06)
    sketch.leg(leaving, RIGHT_FOOT, x + 0.52, hips - 0.8)
    ahead, high = launch.at(leaving + 0.16)
    sketch.leg(leaving + 0.16, LEFT_FOOT, ahead - 0.12 - 0.2 * max(launch.up, 0), high - 0.66)
    if launch.up > 0:  # a knee and an arm drive the jump
        sketch.leg(leaving + 0.16, RIGHT_FOOT, ahead + 0.42, high - 0.64)
        sketch.arm(leaving + 0.1, LEFT_HAND, 0.6, 0.1, -0.15)
        sketch.arm(leaving + 0.1, RIGHT_HAND, -0.25, 0.45, -0.55)
    sketch.mirror()
    land(sketch, launch, obstacle.after, furthest)


def _clearing(launch: Launch, x: float, z: float) -> Launch:
    """With as much of a jump as gets the hips that far before they are that low."""
    flight = max((x - launch.x) / launch.forward, SHORTEST_FLIGHT)
    return launch._replace(up=max((z - launch.z) / flight + GRAVITY * flight / 2, launch.up))
