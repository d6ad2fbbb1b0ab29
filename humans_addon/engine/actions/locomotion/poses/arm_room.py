"""Keeps the arms out of the body and the scene.

Wherever an arm would touch something, it is tried part of the way toward each of a few safe poses. The least change
that frees it is eased in ahead of time, and out afterwards. The safe pose that then touches least is taken.
"""

import math

import numpy as np

from ....body.body import SIDES
from ....body.kinematics import absolute_rotations, joint_positions
from ....maths.arrays import Array
from ....maths.signals import blur, dilate
from ....scene.ground import Ground
from ..plans.plan import Plan
from ..steps.walker import PADDING
from ..units import RATE
from .arms import HANG, PLUMB, TURNED_IN
from .hands import pose_arms
from .rehearsal import Rehearsal

# Metres on the standard leg.
GAP = 0.005  # to leave before the body
AIR = 0.03  # to leave before a wall; the padding reaches further, so that the room which is left is known
OPEN = math.radians(40)  # the spread that frees an arm from any body
SHARES = np.array([0.15, 0.35, 0.65, 1.0])  # of the way to a safe pose
RELUCTANCE = np.array([0, 0.006, 0.004, 0])  # metres of depth that each safe pose must save beyond the others
ECONOMY = 0.01  # and that going all the way to one must
EASING, DECIDING, SWITCHING = 14, 20, 10  # ticks: to ease a change in, to compare safe poses, to go to another
SPARSE = 6  # ticks between the poses that are tried, beside the deepest
CHUNK = 24  # poses that are tried against the same triangles


def with_room(plan: Plan, rehearsal: Rehearsal, arms: Array, lean: Array, care: Array) -> Array:
    """The arms' angles, as `move_arms` has them. `care` says on each tick how far they may be changed."""
    trial, rows = _Trial(plan, rehearsal), rehearsal.rows
    now = trial.depths(np.arange(len(rows)), rehearsal.rotations, rehearsal.positions)
    # A change lasts long enough to cover the poses between the deepest and a few regular ones.
    is_regular = np.rint(rehearsal.footing.times * RATE) % SPARSE == 0
    if not len(bad := np.flatnonzero(((now > 0) & (is_regular | (now == dilate(now, 2)))).any(0))):
        return arms
    changes = _safe_poses(plan, arms, lean) - arms  # [safe poses, angles, side, ticks]
    tried = arms[..., rows[bad]] + SHARES[:, None, None, None] * changes[:, None, ..., rows[bad]]
    needed = np.zeros(changes[:, 0].shape)
    needed[..., rows[bad]] = _least_shares(now[:, bad], trial.of_angles(bad, tried))
    shares = blur(dilate(needed, EASING), EASING) * care
    changes *= shares[:, None]
    is_checked = is_regular | (not plan.walker.terrain.level)  # a corner is passed in a moment
    changed = np.flatnonzero(shares.any((0, 1))[rows] & is_checked)
    costs = ECONOMY * shares + RELUCTANCE[:, None, None]
    if len(changed):
        costs[..., rows[changed]] += np.maximum(trial.of_angles(changed, (arms + changes)[..., rows[changed]]), 0)
    is_best = dilate(costs, DECIDING).argmin(0) == np.arange(len(costs))[:, None, None]
    # Half of one change and half of another might free nothing, so they overlap.
    weights = blur(dilate(1.0 * is_best, SWITCHING // 2), SWITCHING)
    weights /= np.maximum((weights * shares).sum(0), 1)
    return arms + (weights[:, None] * changes).sum(0)


def _safe_poses(plan: Plan, arms: Array, lean: Array) -> Array:
    """Hanging still, folded before the belly, drawn back to the hip, and held out from the body."""
    hanging, folded, back, out = poses = np.stack([arms] * len(RELUCTANCE))
    spread = plan.build.arm_spread
    for pose, angles in (  # swing, spread, twist and elbow, in radians
        (hanging, (PLUMB * lean - 0.04, spread + HANG, TURNED_IN, 0.2)),
        (folded, (PLUMB * lean + 0.15, 0.6 * spread, -0.75, 1.45)),
        (back, (PLUMB * lean - 0.75, spread + HANG, TURNED_IN, 0.75)),
        (out, (PLUMB * lean, spread + OPEN, 0.0, 0.35)),
    ):
        pose[:4] = np.stack(np.broadcast_arrays(*angles))[:, None]
    return poses


def _least_shares(now: Array, depths: Array) -> Array:
    """`[safe poses, side, poses]`: the share of each that frees the arm, or else that does the most good.

    `depths` are `[safe poses, shares, side, poses]`.
    """
    before = np.concatenate([np.broadcast_to(now, depths[:, :1].shape), depths[:, :-1]], axis=1)
    steps = np.diff(SHARES, prepend=0)[:, None, None]
    shares = SHARES[:, None, None] - steps * np.minimum(depths, 0) / np.minimum(depths - np.maximum(before, 0), -1e-9)
    best = (np.maximum(depths, 0) + ECONOMY * SHARES[:, None, None]).argmin(1, keepdims=True)
    share, depth = (np.take_along_axis(values, best, 1)[:, 0] for values in (shares, depths))
    return share * ((now > 0) & (depth < now))


class _Trial:
    def __init__(self, plan: Plan, rehearsal: Rehearsal) -> None:
        self._rehearsal, self._size = rehearsal, plan.build.size
        self._ground: Ground = plan.walker.terrain.ground
        skin = self._skin = rehearsal.skin
        self._padded = plan.walker.padded_skin
        self._solid = [skin.solid_joints(("trunk", "head", f"thigh.{side}")) for side in SIDES]
        self._probes = [skin.points((f"forearm.{side}", f"hand.{side}"), skin.outline) for side in SIDES]

    def of_angles(self, poses: Array, angles: Array) -> Array:
        """`depths` of some of the rehearsal's poses, each with `[..., angles, side, poses]` for its arms."""
        rehearsal, body = self._rehearsal, self._skin.body
        tries = math.prod(angles.shape[:-3])
        which = poses.repeat(tries)
        local = rehearsal.local[which]
        flat = np.moveaxis(angles.reshape(tries, *angles.shape[-3:]), 0, -1).reshape(*angles.shape[-3:-1], -1)
        pose_arms(body, flat, rehearsal.posture.breath[which], local)
        rotations = absolute_rotations(body, local)
        depths = self.depths(which, rotations, joint_positions(body, rehearsal.positions[which, 0], rotations))
        return np.moveaxis(depths.reshape(2, len(poses), tries), -1, 0).reshape(*angles.shape[:-3], 2, len(poses))

    def depths(self, poses: Array, rotations: Array, positions: Array) -> Array:
        """`[side, poses]` how much too near each arm is to anything; negative where it is free."""
        skin, found = self._skin, np.full((2, len(poses)), -AIR)
        for row, (side, solid, probes) in enumerate(zip(SIDES, self._solid, self._probes, strict=True)):
            if not len(probes):
                continue
            places = skin.posed(rotations, positions, probes)
            if solid:
                found[row] = skin.depths(rotations, positions, solid, places).max((1, 2)) / self._size + GAP
            if not self._ground.level:
                shoulder = positions[:, skin.body.index("upper_arm", side), None]
                ends = self._padded.posed(rotations, positions, probes)
                beyond = self._beyond_walls(poses, np.broadcast_to(shoulder, ends.shape), ends) / self._size
                found[row] = np.maximum(found[row], beyond + AIR - PADDING)
        return found

    def _beyond_walls(self, poses: Array, starts: Array, ends: Array) -> Array:
        cuts = np.flatnonzero(np.diff(poses // CHUNK)) + 1
        parts = zip(np.split(starts, cuts), np.split(ends, cuts), strict=True)
        return np.concatenate([self._ground.solids.penetration(*part)[0].max(1) for part in parts])
