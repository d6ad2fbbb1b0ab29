"""The pelvis, spine, neck and head: people's curves over the stride, and a lean into every change of course.

Pairs of constants are a walker's and a runner's.
"""

from dataclasses import dataclass

import numpy as np

from ....body.mass import GRAVITY
from ....maths.arrays import Complexes, Reals
from ....maths.plane import turn
from ....maths.signals import blur, delay, dilate, ease, erode, mix, ramp, rate, rectified
from ....scene.sides import side_room
from ....style.settings import Gait
from ..pace import DIAGONAL_SWIVEL
from ..plans.plan import Plan
from ..travel.travel import Travel
from ..units import RATE, SIGN
from .feet import Footwork
from .pendulum import lag
from .stride import StrideSignals

# Each trunk part's share of a posture, from the pelvis up to the head.
LEAN = np.array([0.5, 0.85, 1.0, 1.0, 0.75, 0.4, 0.2])[:, None]
BANK = np.array([0.5, 0.65, 0.7, 0.7, 0.55, 0.4, 0.3])[:, None]
LOOK = np.array([0.0, 0.07, 0.16, 0.28, 0.5, 0.8, 1.0])[:, None]
SIDLING_LOOK = np.array([0.0, 0.0, 0.0, 0.04, 0.6, 1.3, 1.85])[:, None]  # between walls the chest has no room to follow
TWIST = np.array([1.0, 0.8, 0.55, 0.3, 0.2, 0.08, 0.0])[:, None]
SWAY = np.array([1.0, 0.6, 0.3, 0.0, 0.0, 0.0, 0.0])[:, None]
NOD = np.array([0.0, 0.0, 0.0, 0.0, 0.3, 0.8, 1.0])[:, None]
SLOUCH = np.array([-0.2, 0.0, 0.5, 1.0, 1.25, 0.8, 0.25])[:, None]  # the neck juts, and the face comes up again
SHOULDERS = np.array([0.0, 0.3, 0.7, 1.0, 0.6, 0.25, 0.0])[:, None]
ROCK = np.array([0.15, 0.6, 0.9, 1.0, 0.8, 0.55, 0.4])[:, None]
# Pitch on stairs, as in CMU's takes 14_21 and 14_22, but for the head: that subject stares at his feet.
CLIMB = np.radians([7.0, 12.0, 14.0, 14.0, 14.0, 14.0, 14.0])[:, None]
DESCENT = np.radians([-1.0, 2.5, 4.0, 5.0, 11.0, 18.0, 21.0])[:, None]
CHEST = 3

SPEED_LEAN, LEAN_FALLOFF = (0.025, 0.043), 0.03  # radians for each m/s, and the share less for each m/s
RUNNER_LEAN = 0.03  # radians
PUSH_LEAN, DRIVE_LEAN = 0.55, 0.85  # radians for each g; and that much more for a runner in full drive
CROUCH_LEAN, SINKING_LEAN = 0.9, 2.8  # radians for each metre that a style crouches, and that the hips sink
# Hips go back as the trunk goes forward, so that the weight stays over the feet.
LEAN_SETBACK, CROUCH_SETBACK = 0.15, 0.25  # metres for the sine of the lean, and for each metre of crouch
SLOUCH_LEAN = 0.3  # the share of a slouch that counts as such a lean

STRAFING_TWIST = 0.36  # the share of a strafe's swivel that the hip joints take, and the spine is spared
SIDE_STEP_TWIST, SIDE_STEP_SPEED = 0.2, 0.6  # radians that the pelvis turns toward side-steps, from about this m/s
WITH_THE_FEET, FEET_EASING = 0.6, 18  # on the spot the hips lag a turn by this share of what the feet do; ticks
OWN_TURN, ARM_TURN = 0.6, 0.035  # `chest_turn` scales this share of people's, and so many radians more

SWAY_REACH, SLOW_SWAY = 0.033, 0.004  # metres, and that much more on the spot
SWAY_SHARE = 1.0, 0.45
SWAY_EASING, SWAY_ROUNDING, SWAY_LAG = 18, 6, 2  # ticks
DOUBLE_SWAY = 0.15  # metres of `step_width` that double it
LURCH_SHARE = 1.0, 0.4
LIMP_ROCK, LIMP_DIP = 0.25, 0.27  # radians aside and forward, over a leg that is fully spared
CRAMPED, ROOMY, CRAMPED_SHARE = 0.35, 0.55, 0.3  # metres to a wall: nobody rolls through a doorway, but for this share
FAR_WALL = 0.78  # metres from which one does not matter
SIDEWAYS, PASSAGE = 0.4, 0.8  # m/s, and metres from wall to wall
NARROWING, NARROWING_EASING = 26, 10  # ticks
TRAILING_ARM = 36  # and those for which an arm is between the walls after the body has left them

SHOULDER = 0.22  # metres from the spine
LOOSE, RUNNER_TENSION = 0.8, 0.7  # the share of a free pendulum's swing that an arm has, and that a runner's loses
AGAINST_THE_HIP = 0.02  # radians: the rounding of an arm's stop


@dataclass(frozen=True, eq=False)
class Carriage:
    """What the arms hang from, tick by tick."""

    lean: Reals  # of the chest, forward
    rock: Reals  # and to the left
    room: Reals  # [side, ticks] from the travel to the nearest wall
    sidling: Reals  # 1 where the body goes sideways between two walls
    velocity: Complexes  # as its heading sees it
    forward: Reals  # [side, ticks] how far each arm is swung by its own weight
    outward: Reals


def move_trunk(
    plan: Plan, travel: Travel, footwork: Footwork, stride: StrideSignals
) -> tuple[Complexes, Reals, Carriage]:
    """The pelvis's offset from the travel, the trunk's angles, and what the arms need to know of them.

    Angles are `[roll, pitch or yaw, part, ticks]`, with yaw from the heading.
    """
    gait = plan.gait
    angles = stride.trunk.copy()
    if gait.hip_sway != 1:
        angles[0::2] *= 1 + (gait.hip_sway - 1) * SWAY
    angles[0] *= 1 - stride.closing * (1 - SWAY**2)  # the shoulders stay level as the feet come together
    if gait.chest_turn != 1:
        angles[2] += (gait.chest_turn - 1) * SHOULDERS * _counter_turn(stride)

    swivel = travel.hips - travel.heading
    twist = swivel * (1 - STRAFING_TWIST * ease(np.abs(swivel) - DIAGONAL_SWIVEL))
    sidling = _sidling(plan, travel)
    twist += SIDE_STEP_TWIST * np.tanh(stride.aside / SIDE_STEP_SPEED) * (1 - sidling)
    forward, bank = _tilt(stride, swivel, twist)
    lean = np.radians(gait.lean) + CROUCH_LEAN * gait.crouch + SINKING_LEAN * stride.sink
    room = _room(plan, travel)
    free = mix(CRAMPED_SHARE, 1.0, ramp((room.min(0) - CRAMPED) / (ROOMY - CRAMPED)))
    rock, dip = _lurch(gait, stride) * free
    stoop = forward + LEAN * (lean + dip) + SLOUCH * np.radians(gait.slouch)
    angles[0] -= bank + ROCK * rock
    angles[1] += stoop + NOD * np.radians(gait.head_pitch) + np.hstack([CLIMB, DESCENT]) @ stride.steepness
    to_feet = blur(footwork.yaw.mean(0) - travel.hips, FEET_EASING) * WITH_THE_FEET * stride.slowness
    angles[2] += mix(LOOK, SIDLING_LOOK, sidling) * travel.look + TWIST * (twist + to_feet)

    sway = _sway(footwork, stride) * (1 + gait.hip_sway) / 2 * (1 + free * gait.step_width / DOUBLE_SWAY)
    sway += gait.curves.added("sway", stride.run, stride.phase) * stride.stepping * free
    setback = LEAN_SETBACK * np.sin(np.radians(gait.lean + SLOUCH_LEAN * gait.slouch)) + CROUCH_SETBACK * gait.crouch
    return (
        (stride.surge - setback + 1j * sway) * travel.facing,
        angles,
        Carriage(
            stoop[CHEST],
            rock,
            room,
            sidling,
            travel.velocity * turn(swivel),
            *_follow_through(travel, stride, sway, bank[CHEST]),
        ),
    )


def _tilt(stride: StrideSignals, swivel: Reals, twist: Reals) -> tuple[Reals, Reals]:
    """`[part, ticks]` forward and to the left: with the speed, and into every change of it."""
    onward = np.maximum(stride.speed, 0)
    lean = onward * mix(*SPEED_LEAN, stride.run) / (1 + LEAN_FALLOFF * onward) + RUNNER_LEAN * stride.run
    lean += stride.thrust * (PUSH_LEAN + DRIVE_LEAN * stride.drive)
    if np.abs(twist).max() < 1e-9:
        return LEAN * lean, BANK * stride.push.imag
    # Each part tilts toward the course, whichever way it faces.
    tilt = (LEAN * lean + 1j * BANK * stride.push.imag) * turn(swivel - TWIST * twist)
    return tilt.real, tilt.imag


def _follow_through(travel: Travel, stride: StrideSignals, sway: Reals, bank: Reals) -> tuple[Reals, Reals]:
    """How far each arm swings forward and outward by its own weight. People's curves hold a straight walk's part."""
    swaying = rate(rate(sway)) * RATE**2 * stride.slowness
    push = travel.acceleration * turn(-travel.heading)
    behind = lag(push.real / GRAVITY)
    rightward = lag((push.imag + swaying) / GRAVITY)
    turning = rate(travel.heading) * RATE
    whirled = lag(SHOULDER * rate(turning) * RATE / GRAVITY)
    flung = lag(SHOULDER * turning**2 / GRAVITY)
    slack = LOOSE * (1 - RUNNER_TENSION * stride.run)
    outward = flung + SIGN * (bank - rightward)
    return slack * (SIGN * whirled - behind), slack * rectified(outward, AGAINST_THE_HIP)


def _room(plan: Plan, travel: Travel) -> Reals:
    """It narrows a little before a wall comes, and widens after."""
    size = plan.build.size
    room = side_room(plan.walker.terrain.ground, travel.place * size, turn(travel.heading), travel.floor * size) / size
    return room if room.min() == room.max() else blur(erode(np.minimum(room, FAR_WALL), NARROWING), NARROWING_EASING)


def _sidling(plan: Plan, travel: Travel) -> Reals:
    size = plan.build.size
    ticks = np.flatnonzero(np.abs(travel.velocity.imag) > SIDEWAYS)
    between = np.zeros(len(travel.heading))
    if len(ticks) and not plan.walker.terrain.level:
        courses = turn(travel.hips[ticks] + np.angle(travel.velocity[ticks]))
        room = side_room(plan.walker.terrain.ground, travel.place[ticks] * size, courses, travel.floor[ticks] * size)
        between[ticks] = room.sum(0) < PASSAGE * size
    return blur(dilate(between, TRAILING_ARM), 2 * NARROWING_EASING)


def _counter_turn(stride: StrideSignals) -> Reals:
    """People's own turn of the chest is small, so the setting scales a turn that goes with the arms."""
    pace = np.tanh(stride.speed) * stride.stepping
    return OWN_TURN * stride.trunk[2, CHEST] + ARM_TURN * np.cos(2 * np.pi * stride.phase) * pace


def _lurch(gait: Gait, stride: StrideSignals) -> Reals:
    """The lean to the left, and forward. Someone who spares a leg throws the trunk over it while it bears them."""
    if not gait.asymmetry and not gait.waddle:
        return np.zeros((2, len(stride.run)))
    on_spared = (stride.stepping * np.abs(gait.asymmetry) + stride.load * gait.asymmetry) / 2
    rock = np.radians(gait.waddle) * stride.load + LIMP_ROCK * np.sign(gait.asymmetry) * on_spared
    return mix(*LURCH_SHARE, stride.run) * np.stack([rock, LIMP_DIP * on_spared])


def _sway(footwork: Footwork, stride: StrideSignals) -> Reals:
    """The pelvis moves toward the foot that bears it, and sets out before the other one lifts."""
    toward_left = 1.0 * footwork.swinging[1] - footwork.swinging[0]
    reach = (SWAY_REACH + SLOW_SWAY * stride.slowness) * mix(*SWAY_SHARE, stride.run)
    sway: Reals = delay(blur(blur(toward_left, SWAY_EASING), SWAY_ROUNDING), SWAY_LAG)
    return sway * reach
