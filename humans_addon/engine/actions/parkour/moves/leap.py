"""From one foot to the other through the air: a running stride, a hurdle, a jump across, up or down."""

import math

import numpy as np

from ....body.mass import GRAVITY
from ....navigation.feats import Shape
from ....navigation.lane import Section
from ..sketch import LEFT_FOOT, LEFT_HAND, RIGHT_FOOT, RIGHT_HAND, Sketch
from .flight import Launch
from .step import AT_THE_BRINK, BEHIND_THE_BALL, HEEL_ROOM
from .take_off import LastStep

# Metres and seconds.
LEAVING, ARRIVING = 0.28, 0.34  # the hips ahead of the ball that pushes, and behind the one that lands
SAG = 0.08  # of the hips in mid-stance
DRAWN_UP = 0.36  # the share of a climb that the bent leg makes up for
HURDLED = 0.42  # and of a wall's height, that the hips rise by
LEAST_FALL = 0.04
SHORTEST_FLIGHT, LONGEST_FLIGHT = 0.07, 0.66
EASY_FLIGHT = 0.34, 0.08  # over a gap, and more for each metre of it
SLOWEST = 1.7  # m/s
BREAKING_INTO_A_RUN = 1.85, 2.5  # nobody jumps at the speeds between
TOP_SPEED = 6.0, 4.0  # and less for each metre of a climb or a fall


def take_off(section: Section, speed: float) -> LastStep:
    obstacle = section.obstacle
    size = obstacle.size
    speed = max(min(speed, TOP_SPEED[0] - TOP_SPEED[1] * abs(float(size.after))), SLOWEST)
    if obstacle.top <= obstacle.before:
        width = section.far - section.near
        flown = width + AT_THE_BRINK + HEEL_ROOM - LEAVING - ARRIVING + max(float(size.after), 0)
        speed = max(speed, flown / (EASY_FLIGHT[0] + EASY_FLIGHT[1] * width))
        speed = max(speed, BREAKING_INTO_A_RUN[1]) if speed > BREAKING_INTO_A_RUN[0] else speed
        spare = np.clip((speed * 0.22 - flown) / 2, 0, 0.4) * (obstacle.shape == Shape.GAP)
        place = section.near - 2 * AT_THE_BRINK - spare
        return LastStep(place, speed, section.near - AT_THE_BRINK / 2, flown / LONGEST_FLIGHT)
    flown = speed * _least_flight(section)
    if obstacle.shape == Shape.WALL:
        place = min((section.near + section.far - flown) / 2 - LEAVING - 0.15, section.near - 0.6)
    else:
        place = min(section.near + HEEL_ROOM + 0.1 - ARRIVING - flown - LEAVING, section.near - 0.6)
    return LastStep(place, speed, place + 0.25, 0.6 * SLOWEST)


def across(sketch: Sketch, section: Section, furthest: float) -> None:
    obstacle = section.obstacle
    flight = _least_flight(section)
    speed = max(sketch.speed, SLOWEST)
    nearest = section.far + HEEL_ROOM + 0.3 * (obstacle.top > obstacle.after)
    x = min(max(sketch.stance[0] + LEAVING + speed * flight + ARRIVING, nearest), furthest)
    leap(sketch, x, obstacle.after, speed, flight, obstacle.top if obstacle.shape == Shape.WALL else None)


def leap(
    sketch: Sketch,
    x: float,
    z: float,
    speed: float,
    least: float = SHORTEST_FLIGHT,
    over: float | None = None,
    block: float = 0.0,
) -> None:
    """Onto the right foot. The flight lasts at `least` so long, and the feet pass `over` that height."""
    x0, z0 = sketch.stance
    mean = max((sketch.speed + speed) / 2, sketch.speed, SLOWEST)  # only the foot that lands can brake
    arriving = ARRIVING + block
    reach = min((x - x0) / (LEAVING + arriving + mean * SHORTEST_FLIGHT), 1)  # a short stride is short in all parts
    leaving = sketch.time + float(np.clip((LEAVING * reach + BEHIND_THE_BALL) / mean, 0.09, 0.24)) + sketch.owed / 2
    flown = x - x0 - (LEAVING + arriving) * reach
    flight = min(max(flown / mean, least), LONGEST_FLIGHT)
    vigour = min(flight / 0.45, 1.0)
    drawn_up = DRAWN_UP * max(z - z0, 0.0)
    high = z0 + sketch.height - 0.05 + 0.04 * vigour - 0.2 * max(z0 - z, 0.0) - sketch.low / 2
    low = z + sketch.height - 0.05 - 0.5 * block - max(drawn_up, 0.06 * vigour**2 + 0.12 * max(z0 - z, 0.0))
    launch = Launch(leaving, x0 + LEAVING * reach, high, flown / flight, (low - high) / flight + GRAVITY * flight / 2)
    landing = leaving + flight
    sketch.lift(leaving, LEFT_FOOT, 0.95)
    for time in np.linspace(leaving, landing, 4):
        sketch.pose(time, *launch.at(time), pitch=0.12 + 0.5 * drawn_up * (time > leaving), bend=0.05 + 0.15 * vigour)
    _legs(sketch, launch, flight, vigour, over)
    sketch.arm(leaving + 0.3 * flight, LEFT_HAND, 0.42 + 0.15 * vigour, 0.05, -0.42 + 0.35 * vigour)
    sketch.arm(leaving + 0.3 * flight, RIGHT_HAND, -0.22 - 0.15 * vigour, 0.2 + 0.2 * vigour, -0.6)
    sketch.plant(landing, RIGHT_FOOT, x, z, -0.06, heel=0.25 * vigour)

    hardness = max(GRAVITY * flight - launch.up - 1.2, 0.0)  # m/s beyond a runner's own landing
    speed = min(speed, launch.forward + 0.3) * (1 - 0.06 * hardness - 0.4 * drawn_up)
    end = landing + float(np.clip((arriving * reach - BEHIND_THE_BALL) / speed, 0.08, 0.2)) + 0.02 * hardness
    sketch.low = 0.035 * hardness + 0.65 * drawn_up
    sketch.leg(end, LEFT_FOOT, x - 0.45, max(z + 0.25, (over or -math.inf) + 0.05 if x - x0 < 1.6 else z))
    sketch.arms(end, 0.15, 0.18 + 0.15 * vigour, -0.58)
    sketch.mirror()
    sketch.pose(end, x - BEHIND_THE_BALL, z + sketch.height - SAG - sketch.low, pitch=0.15 + 1.2 * sketch.low, bend=0.1)
    sketch.speed = speed
    sketch.running = True
    sketch.owed = 0.6 * drawn_up + 0.03 * hardness


def _legs(sketch: Sketch, launch: Launch, flight: float, vigour: float, over: float | None) -> None:
    """The right knee drives up and the leg unfolds; the left trails and folds."""
    keys = (  # the share of the flight, and each foot from the hips
        (0.0, RIGHT_FOOT, 0.1, -0.68 + 0.1 * vigour),
        (0.5, RIGHT_FOOT, 0.4 + 0.1 * vigour, -0.76 + 0.08 * vigour),
        (0.5, LEFT_FOOT, -0.55, -0.78 + 0.14 * vigour),
        (1.0, LEFT_FOOT, -0.55 + 0.1 * vigour, -0.66 + 0.12 * vigour),
    )
    for share, foot, ahead, up in keys:
        time = launch.time + share * flight
        x, z = launch.at(time)
        least = -math.inf if over is None or not share else over + 0.1
        sketch.leg(time, foot, x + ahead, max(z + up, least))


def _least_flight(section: Section) -> float:
    """The seconds that the heights alone ask for."""
    size = section.obstacle.size
    gain = float(size.after) * (1 - DRAWN_UP if size.after > 0 else 0.8) - 0.06
    rise = max(HURDLED * float(size.height), gain + LEAST_FALL, 0.02)
    return math.sqrt(2 * rise / GRAVITY) + math.sqrt(2 * (rise - gain) / GRAVITY)
