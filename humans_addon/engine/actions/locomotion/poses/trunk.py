"""The pelvis, spine, neck and head: people's curves over the stride, and a lean into every change of course."""

from dataclasses import dataclass

import numpy as np

from ....body.mass import GRAVITY
from ....maths.arrays import Array
from ....maths.plane import turn
from ....maths.signals import blur, delay, ease, erode, ramp, rectified
from ....scene.sides import side_room
from ....style.settings import Gait
from ..pace import DIAGONAL_SWIVEL
from ..plans.plan import Plan
from ..travel.travel import Travel
from ..units import RATE, SIGN
from .feet import Footing
from .pendulum import lag
from .stride import Stride

# Each trunk part's share of a posture, from the pelvis up to the head.
LEAN = np.array([0.5, 0.85, 1.0, 1.0, 0.75, 0.4, 0.2])[:, None]
BANK = np.array([0.5, 0.65, 0.7, 0.7, 0.55, 0.4, 0.3])[:, None]
LOOK = np.array([0.0, 0.07, 0.16, 0.28, 0.5, 0.8, 1.0])[:, None]
TWIST = np.array([1.0, 0.8, 0.55, 0.3, 0.2, 0.08, 0.0])[:, None]
SWAY = np.array([1.0, 0.6, 0.3, 0.0, 0.0, 0.0, 0.0])[:, None]
NOD = np.array([0.0, 0.0, 0.0, 0.0, 0.3, 0.8, 1.0])[:, None]
SLOUCH = np.array([-0.2, 0.0, 0.5, 1.0, 1.25, 0.8, 0.25])[:, None]  # the neck juts, and the face comes up again
SHOULDERS = np.array([0.0, 0.3, 0.7, 1.0, 0.6, 0.25, 0.0])[:, None]
ROCK = np.array([0.15, 0.6, 0.9, 1.0, 0.8, 0.55, 0.4])[:, None]
# Pitch on stairs, as in CMU's takes 14_21 and 14_22, but for the head: that subject stares at his feet.
CLIMB = np.radians([7.0, 12.0, 14.0, 14.0, 14.0, 14.0, 14.0])[:, None]
DESCENT = np.radians([-1.0, 2.5, 4.0, 5.0, 11.0, 18.0, 21.0])[:, None]
STAIRS = 0.65  # their grade
MID_STANCE = 0.29  # the phase at which the body is over the left foot
CHEST = 3
PUSH_LEAN, DRIVE_LEAN = 0.55, 0.85  # radians for each g; and that much more for a runner in full drive
SINKING_LEAN = 2.8  # radians for each metre that the hips sink
STRAFING_TWIST = 0.36  # the share of a strafe's swivel that the hip joints take, and the spine is spared
SIDE_STEP_TWIST, SIDE_STEP_SPEED = 0.2, 0.6  # radians that the pelvis turns toward side-steps, from about this m/s
SHOULDER = 0.22  # metres from the spine
LOOSE, RUNNER_TENSION = 0.8, 0.7  # the share of a free pendulum's swing that an arm has, and that a runner's loses


@dataclass(frozen=True, eq=False)
class Carriage:
    """What the arms hang from, tick by tick."""

    lean: Array  # of the chest, forward
    rock: Array  # and to the left
    room: Array  # [side, ticks] from the travel to the nearest wall
    forward: Array  # [side, ticks] how far each arm is swung by its own weight
    outward: Array


def move_trunk(plan: Plan, travel: Travel, footing: Footing, stride: Stride) -> tuple[Array, Array, Carriage]:
    """The pelvis's offset from the travel (complex), the trunk's angles, and what the arms need to know of them.

    Angles are `[roll, pitch or yaw, part, ticks]`, with yaw from the heading.
    """
    gait = plan.gait
    angles = stride.trunk.copy()
    angles[0::2] *= 1 + (gait.hip_sway - 1) * SWAY
    angles[0] *= 1 - stride.closing * (1 - SWAY**2)  # the shoulders stay level as the feet come together
    angles[2] += (gait.chest_turn - 1) * SHOULDERS * _counter_turn(stride)

    swivel = travel.hips - travel.heading
    twist = swivel * (1 - STRAFING_TWIST * ease(np.abs(swivel) - DIAGONAL_SWIVEL))
    twist += SIDE_STEP_TWIST * np.tanh(stride.aside / SIDE_STEP_SPEED)
    tilt = _tilt(stride)
    if twist.any():  # each part tilts toward the course, whichever way it faces
        tilt = tilt * turn(swivel - TWIST * twist)
    lean = np.radians(gait.lean) + 0.9 * gait.crouch + SINKING_LEAN * stride.sink
    room = _room(plan, travel)
    free = 0.3 + 0.7 * ramp((room.min(0) - 0.35) / 0.2)  # nobody rolls through a doorway
    rock, dip = _lurch(gait, stride) * free
    stoop = tilt.real + LEAN * (lean + dip) + SLOUCH * np.radians(gait.slouch)
    up, down = steepness(stride)
    angles[0] -= tilt.imag + ROCK * rock
    angles[1] += stoop + NOD * np.radians(gait.head_pitch) + CLIMB * up + DESCENT * down
    # The hips turn with the feet rather than ahead of them.
    to_feet = blur(footing.yaw.mean(0) - travel.hips, 18) * 0.6 * ramp(1 - np.abs(stride.speed))
    angles[2] += LOOK * travel.look + TWIST * (twist + to_feet)

    sway = _sway(footing, stride) * (0.5 + 0.5 * gait.hip_sway) * (1 + free * gait.step_width / 0.15)
    # Hips go back as the trunk goes forward, so the weight stays over the feet.
    balance = -0.15 * np.sin(np.radians(gait.lean + 0.3 * gait.slouch)) - 0.25 * gait.crouch
    return (
        (stride.surge + balance + 1j * sway) * turn(travel.hips),
        angles,
        Carriage(stoop[CHEST], rock, room, *_follow_through(travel, stride, sway, tilt[CHEST].imag)),
    )


def _tilt(stride: Stride) -> Array:
    """`[part, ticks]` as the hips see it, ahead + 1j * left: with the speed, and into every change of it."""
    onward = np.maximum(stride.speed, 0)
    lean = onward * (0.025 + 0.018 * stride.run) / (1 + 0.03 * onward) + 0.03 * stride.run
    lean += stride.thrust * (PUSH_LEAN + DRIVE_LEAN * stride.drive)
    return LEAN * lean + 1j * BANK * stride.push.imag


def _follow_through(travel: Travel, stride: Stride, sway: Array, bank: Array) -> tuple[Array, Array]:
    """How far each arm swings forward and outward by its own weight. People's curves hold a straight walk's part."""
    swaying = np.gradient(np.gradient(sway)) * RATE**2 * ramp(1 - np.abs(stride.speed))
    push = (travel.acceleration / turn(travel.heading) + 1j * swaying) / GRAVITY
    turning = np.gradient(travel.heading) * RATE
    whirl = lag(SHOULDER * (np.gradient(turning) * RATE + 1j * turning**2) / GRAVITY)
    behind = lag(push)
    slack = LOOSE * (1 - RUNNER_TENSION * stride.run)
    outward = whirl.imag + SIGN * (bank - behind.imag)
    return slack * (SIGN * whirl.real - behind.real), slack * rectified(outward, 0.02)


def steepness(stride: Stride) -> tuple[Array, Array]:
    """How steeply the way leads up, and down: about 1 on stairs."""
    grade = 1.3 * np.tanh(stride.grade / STAIRS)
    return rectified(grade, 0.1), rectified(-grade, 0.1)


def bearing(stride: Stride) -> Array:
    """From 1 with the body over the left foot to -1 over the right; 0 in a stand."""
    return np.cos(2 * np.pi * (stride.phase - MID_STANCE + 0.12 * stride.run)) * stride.stepping


def _room(plan: Plan, travel: Travel) -> Array:
    """It narrows a little before a wall comes, and widens after."""
    size, ground = plan.build.size, plan.walker.terrain.ground
    room = side_room(ground, travel.place * size, turn(travel.heading), travel.floor * size) / size
    return room if room.min() == room.max() else blur(erode(np.minimum(room, 0.78), 26), 10)


def _counter_turn(stride: Stride) -> Array:
    """People's own turn of the chest is small, so the setting scales a turn that goes with the arms."""
    pace = np.tanh(stride.speed) * stride.stepping
    return 0.6 * stride.trunk[2, CHEST] + 0.035 * np.cos(2 * np.pi * stride.phase) * pace


def _lurch(gait: Gait, stride: Stride) -> Array:
    """The lean to the left, and forward. Someone who spares a leg throws the trunk over it while it bears them."""
    over, calm = bearing(stride), 1 - 0.6 * stride.run
    on_spared = (stride.stepping * np.abs(gait.asymmetry) + over * gait.asymmetry) / 2
    rock = np.radians(gait.waddle) * over + 0.17 * np.sign(gait.asymmetry) * on_spared
    return calm * np.stack([rock, 0.15 * on_spared])


def _sway(footing: Footing, stride: Stride) -> Array:
    """The pelvis moves toward the foot that bears it, and sets out before the other one lifts."""
    toward_left = 1.0 * footing.swinging[1] - footing.swinging[0]
    reach = (0.033 + 0.004 * ramp(1 - np.abs(stride.speed))) * (1 - 0.55 * stride.run)
    return delay(blur(blur(toward_left, round(0.3 * RATE)), 6), 2) * reach
