"""Joins a crossing to the walks on either side of it. The feet stay put while the rest of the body changes over."""

from dataclasses import replace

import numpy as np

from ....body.body import FEET, SIDES
from ....body.physique import Physique
from ....maths import quaternion
from ....maths.arrays import FORWARD, UP, Array, point_of
from ....maths.plane import bearing, flat
from ....motion import Motion
from ....motion.editing import Feet, mixed, planted
from ....solve.stance import HIPS, SOLE, YAW, Grasp, Stance


def with_feet_of(physique: Physique, stances: list[Stance], standing: Motion) -> list[Stance]:
    """The stances, with the first one's feet where they stand in that pose for as long as they stay."""
    first, changes = stances[0], {}
    for foot in FEET:
        joint = physique.body.limb_joints[foot, 2]
        turn = standing.rotations[0, joint]
        toes = quaternion.rotate(standing.rotations[0, joint], FORWARD)
        under_ball = physique.body.balls[foot - 2] * [1, 1, 0] - physique.body.ankles[foot - 2, 2] * UP
        point = standing.positions[0, joint] / physique.original.size + quaternion.rotate(turn, under_ball)
        grasp = Grasp(SOLE, point_of(point), bearing(flat(toes), first.yaw), -float(np.arcsin(toes[2])))
        changes[first.grasps[foot]] = grasp
    found = [replace(stance, grasps=tuple(changes.get(grasp, grasp) for grasp in stance.grasps)) for stance in stances]
    pose = first.pose.copy()
    pose[HIPS.start : HIPS.start + 2] = (
        standing.positions[0, physique.body.limb_joints[2:, 0], :2].mean(0) / physique.original.size
    )
    pose[YAW] = bearing(np.exp(1j * standing.heading[0]), first.yaw)
    return [replace(found[0], pose=pose), *found[1:]]


def blended(crossing: Motion, walk: Motion, share: Array) -> Motion:
    """The crossing, drawn toward the walk by that share on each frame."""
    drawn = mixed(crossing, walk, share)
    feet = Feet.of(crossing)
    soles = quaternion.slerp(feet.rotations, Feet.of(walk).rotations, share[:, None])
    # Only a sole's bank is the walk's: a heel that is already rising must go on pivoting where it does.
    bank = quaternion.twist(quaternion.relative(feet.rotations, soles), FORWARD)
    toes = [toe for side in SIDES for toe in crossing.body.chain("toe", side)]
    drawn.local[:, toes] = crossing.local[:, toes]
    return planted(drawn, Feet(feet.ankles, quaternion.multiply(feet.rotations, quaternion.about(FORWARD, bank))))
