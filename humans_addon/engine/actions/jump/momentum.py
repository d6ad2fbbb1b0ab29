"""Angular momentum. Legs that swing forward in the air tip the trunk toward them, as nothing else can turn the body."""

import numpy as np

from ...body.kinematics import leg_joints
from ...body.mass import GRAVITY, SHARES, point_masses
from ...maths import quaternion
from ...maths.arrays import UP, Reals, cross, vectors
from ...maths.signals import blur
from ...motion import Motion
from .schedule import RATE, JumpSchedule
from .splines import EXACT, AccelerationSpline, least_squares

KNOT = 16  # ticks between the knots of the trunk's angular acceleration
SMOOTHING = round(0.08 * RATE)  # ticks: the radius of the low-pass on the masses' paths
TRUNK_INERTIA = 0.05  # m² for each unit of the body's mass, on the standard leg: of a tip about the hips
TOLERATED = 0.06  # body weights at a metre, which people's own jumps leave over
# Weights, against 1 for a moment of one body weight at a metre that is left over in flight.
ON_THE_GROUND = 0.4  # where the centre of pressure can shift instead
UPRIGHT = 0.35  # of a radian of tip
STEADY = 0.003  # of a radian a second squared


def counterbalanced(schedule: JumpSchedule, draft: Motion, played: Motion, pressure: Reals) -> Reals:
    """The draft's local rotations, with the trunk tipped to take up the moment that nothing gives the `played` jump.

    `pressure` is `[ticks, 3]`, where the ground bears the body.
    """
    size = draft.body.size
    spline = AccelerationSpline(np.linspace(0, schedule.end, round(schedule.end / KNOT) + 1), schedule.ticks, 1 / RATE)
    weights = np.where(schedule.down.any(1), ON_THE_GROUND, 1.0)[:, None]
    ends = np.stack([spline.position[-1], spline.velocity[-1], *spline.acceleration[[0, -1]]])
    tips = [
        spline.position
        @ least_squares(
            (1.0, weights * spline.acceleration * TRUNK_INERTIA / GRAVITY, -weights[:, 0] * _excess(moment / size)),
            (UPRIGHT, spline.position, 0.0),
            (STEADY, spline.acceleration, 0.0),
            (EXACT, ends, 0.0),
        )
        for moment in _unsupported_moment(schedule, played, pressure).T[:2]
    ]
    local = draft.local.copy()
    thighs = leg_joints(draft.body)[0]
    local[:, 0] = quaternion.multiply(quaternion.from_vector(vectors(*tips, 0.0)), local[:, 0])
    local[:, thighs] = quaternion.relative(local[:, :1], draft.rotations[:, thighs])
    return local


def _excess(moment: Reals) -> Reals:
    return moment - TOLERATED * np.tanh(moment / TOLERATED)


def _unsupported_moment(schedule: JumpSchedule, motion: Motion, pressure: Reals) -> Reals:
    """`[ticks, 3]` in body weights times metres: the change of angular momentum, less the ground's own moment."""
    masses = point_masses(motion.body, motion.positions)
    pulls = np.gradient(np.gradient(masses, axis=0), axis=0) / (GRAVITY * schedule.tick**2) + UP
    pulls[[0, 1, -2, -1]] = pulls[[2, 2, -3, -3]]
    return blur((SHARES @ cross(masses - pressure[:, None], pulls)).T, SMOOTHING).T
