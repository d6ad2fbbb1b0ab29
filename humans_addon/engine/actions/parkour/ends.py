"""The gait as the optimiser sees it, at either end of a move."""

import math
from dataclasses import dataclass

import numpy as np

from ...body.body import FEET, HANDS, LIMBS, OUTWARD
from ...body.physique import Physique
from ...maths import quaternion
from ...maths.arrays import LEFT, UP, Reals, cross, dot, point_of, unit
from ...maths.plane import ahead, bearing, flat, flattened, raised
from ...motion import Motion
from ...motion.editing import moved
from ...navigation.lane import Lane
from ...solve.posed import ARMS, FREEDOM, GIVE, HEADING, LEGS, LOOSE, SLOPE, ankles
from ...solve.stance import BEND, HIPS, NOD, PITCH, ROLL, SIZE, SWIVEL, TWIST, YAW
from ...solve.trajectory import FEET_AT, HANDS_AT, HEELS, posed_at
from ..locomotion.action import Locomotion
from .sketch import Touch
from .task import End


@dataclass(frozen=True, eq=False)
class Frame:
    """Between the body's frame and a lane's."""

    physique: Physique
    lane: Lane
    yaw: float  # the lane's, in the turn that the gait's heading is in

    @classmethod
    def of(cls, physique: Physique, lane: Lane, walk: Locomotion) -> "Frame":
        travel = walk.plan.travel
        return cls(physique, lane, bearing(lane.way, travel.at(travel.heading, walk.clock.own(walk.end)).real))

    def back(self, motion: Motion) -> Motion:
        return moved(motion, self.yaw, raised(self.lane.origin, 0.0) * motion.body.size)

    def gait(self, walk: Locomotion, times: Reals) -> Motion:
        motion = walk.sample(times, float(times[0]))
        return moved(motion, -self.yaw, raised(self.lane.seen(0j), 0.0) * motion.body.size)

    def end(self, walk: Locomotion, time: float, spacing: float) -> tuple[End, dict[int, Touch]]:
        """The walk's states round a time, and each foot as if it were down then."""
        motion = self.gait(walk, time + spacing * self.physique.original.tempo * np.arange(-1, 2))
        slopes = np.zeros(2)
        for contact in motion.contacts:
            tilt = (flat(np.array(contact.normal)) / ahead(contact.yaw)).real
            slopes[FEET.index(LIMBS.index(contact.limb))] = math.atan2(tilt, contact.normal[2])
        end = _end_of(self.physique, motion, slopes)
        points, heels = end.states[1, FEET_AT].reshape(2, 3), end.states[1, HEELS]
        return end, {
            foot: Touch(foot, time, math.inf, point_of(point), yaw, slope, (heel, heel))
            for foot, point, yaw, slope, heel in zip(FEET, points, end.yaws[1], slopes, heels, strict=True)
        }


def _end_of(physique: Physique, motion: Motion, slopes: Reals) -> End:
    """The states that come nearest to three frames of a gait, whose feet are over ground of these slopes."""
    body = physique.body
    rotations = motion.rotations
    positions = motion.positions / physique.original.size
    states = np.zeros((len(motion.times), SIZE))
    states[:, HIPS] = positions[:, body.limb_joints[FEET, 0]].mean(1)
    across = quaternion.rotate(rotations[:, 0], LEFT)
    states[:, YAW] = _near(np.angle(flattened(across) / 1j), motion.heading)
    states[:, ROLL] = np.arcsin(across[:, 2])
    level = quaternion.from_angles(states[:, ROLL], 0.0, states[:, YAW])
    states[:, PITCH] = quaternion.twist(quaternion.relative(level, rotations[:, 0]), LEFT)
    chest = rotations[:, physique.spine[-1]]
    states[:, [BEND, TWIST]] = quaternion.to_vector(quaternion.relative(rotations[:, 0], chest))[:, 1:]
    states[:, NOD] = quaternion.twist(quaternion.relative(chest, rotations[:, physique.head]), LEFT)

    wrists = positions[:, body.limb_joints[HANDS, 2]] - positions[:, body.limb_joints[HANDS, 0]]
    wrists = quaternion.rotate(quaternion.about(UP, -states[:, YAW, None]), wrists) / physique.lengths[ARMS, None]
    states[:, HANDS_AT] = wrists.reshape(-1, 6)

    feet = rotations[:, body.limb_joints[FEET, 2]]
    yaws = _near(np.angle(flattened(quaternion.rotate(feet, LEFT)) / 1j), motion.heading[:, None])
    soles = quaternion.from_angles(0.0, slopes, yaws)
    states[:, HEELS] = quaternion.twist(quaternion.relative(soles, feet), LEFT)
    # The model's foot does not roll to its side, so it is placed by its ball.
    pitched = quaternion.from_angles(0.0, slopes + states[:, HEELS], yaws)
    above = quaternion.rotate(soles, ankles(physique, states[:, HEELS]))
    above += quaternion.rotate(pitched, body.balls) - quaternion.rotate(feet, body.balls)
    states[:, FEET_AT] = (positions[:, body.limb_joints[FEET, 2]] - above).reshape(-1, 6)

    aims = np.zeros((len(states), 4, LOOSE + 1))
    aims[:, ARMS, FREEDOM] = aims[:, ARMS, LOOSE] = aims[:, LEGS, GIVE] = 1
    aims[:, LEGS, HEADING] = yaws
    aims[:, LEGS, SLOPE] = slopes
    posed = posed_at(physique, states, aims)
    hinges, wanted = (
        quaternion.rotate(each, LEFT) for each in (posed.upper_turns, rotations[:, body.limb_joints[:, 0]])
    )
    turns = np.arctan2(dot(cross(hinges, wanted), unit(posed.ends - posed.roots)), dot(hinges, wanted))
    states[:, SWIVEL] = turns * OUTWARD * [1, 1, -1, -1]
    return End(states, yaws)


def _near(angles: Reals, others: Reals) -> Reals:
    return others + np.angle(np.exp(1j * (angles - others)))
