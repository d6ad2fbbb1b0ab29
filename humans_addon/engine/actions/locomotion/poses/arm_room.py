"""Keeps the arms out of the body and the scene.

Wherever an arm would touch something, it is tried part of the way toward each of a few safe poses. The least change
that frees it is eased in ahead of time, and out afterwards. The safe pose that then touches least is taken.
"""

import math
from functools import lru_cache

import numpy as np

from ....body.body import ARM, SIDES
from ....body.kinematics import absolute_rotations, move_joints
from ....body.skin import Skin
from ....maths.arrays import Indices, Reals
from ....maths.signals import blur, dilate
from ..plans.plan import Plan
from ..units import RATE
from .arms import HANG, PLUMB, TURNED_IN
from .hands import pose_arms
from .rehearsal import Rehearsal
from .stages import Stages

# Metres on the standard leg.
GAP = 0.005  # to leave before the body
NEAR = 0.01  # beyond this, the distance from the body is only roughly known
AIR = 0.03  # to leave before a wall
PADDING = 0.05  # round the skin, within which walls are felt, so that the room which is left is known
OPEN = math.radians(40)  # the spread that frees an arm from any body
SHARES = np.array([0.15, 0.35, 0.65, 1.0])  # of the way to a safe pose
RELUCTANCE = np.array([0, 0.006, 0.004, 0])  # metres of depth that each safe pose must save beyond the others
ECONOMY = 0.01  # and that going all the way to one must
EASING, DECIDING, SWITCHING = 14, 20, 10  # ticks: to ease a change in, to compare safe poses, to go to another
SPARSE = 6  # ticks between the poses that are tried, beside the deepest
CHUNK = 24  # poses that are tried against the same triangles
# Radians of swing, spread, twist and elbow. A swing is from the plumb line, and a spread beyond the body's own.
SAFE_POSES = np.array(
    [
        (-0.04, HANG, TURNED_IN, 0.2),  # hanging still
        (0.15, 0.0, -0.75, 1.45),  # folded before the belly
        (-0.75, HANG, TURNED_IN, 0.75),  # drawn back to the hip
        (0.0, OPEN, 0.0, 0.35),  # held out from the body
    ]
)
OWN_SPREAD = np.array([1, 0.6, 1, 1])  # the share of the body's own that each has


def with_room(plan: Plan, rehearsal: Rehearsal, arms: Reals, lean: Reals, care: Reals) -> Stages[Reals]:
    """The arms' angles, as `move_arms` has them. `care` says on each tick how far they may be changed."""
    trial = _Trial(plan, rehearsal)
    rows = rehearsal.rows
    now = trial.depths(np.arange(len(rows)), rehearsal.rotations, rehearsal.positions)
    # A change lasts long enough to cover the poses between the deepest and a few regular ones.
    is_regular = np.rint(rehearsal.footwork.times * RATE) % SPARSE == 0
    if not len(bad := np.flatnonzero(((now > 0) & (is_regular | (now == dilate(now, 2)))).any(0))):
        return arms
    yield
    changes = _safe_poses(plan, arms, lean) - arms  # [safe poses, angles, side, ticks]
    tried = arms[..., rows[bad]] + SHARES[:, None, None, None] * changes[:, None, ..., rows[bad]]
    yield
    needed = np.zeros(changes[:, 0].shape)
    needed[..., rows[bad]] = _least_shares(now[:, bad], trial.of_angles(bad, tried))
    yield
    shares = blur(dilate(needed, EASING), EASING) * care
    changes *= shares[:, None]
    is_checked = is_regular | (not plan.walker.terrain.level)  # a corner is passed in a moment
    changed = np.flatnonzero(shares.any((0, 1))[rows] & is_checked)
    costs = ECONOMY * shares + RELUCTANCE[:, None, None]
    yield
    if len(changed):
        costs[..., rows[changed]] += np.maximum(trial.of_angles(changed, (arms + changes)[..., rows[changed]]), 0)
    is_best = dilate(costs, DECIDING).argmin(0) == np.arange(len(costs))[:, None, None]
    # Half of one change and half of another might free nothing, so they overlap.
    weights = blur(dilate(1.0 * is_best, SWITCHING // 2), SWITCHING)
    weights /= np.maximum((weights * shares).sum(0), 1)
    return arms + (weights[:, None] * changes).sum(0)


def _safe_poses(plan: Plan, arms: Reals, lean: Reals) -> Reals:
    poses = np.stack([arms] * len(SAFE_POSES))
    poses[:, :4] = SAFE_POSES[..., None, None]
    poses[:, 0] += PLUMB * lean
    poses[:, 1] += plan.build.arm_spread * OWN_SPREAD[:, None, None]
    return poses


def _least_shares(now: Reals, depths: Reals) -> Reals:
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
    """The arms in a rehearsal's poses, of which the rest stays as it is."""

    def __init__(self, plan: Plan, rehearsal: Rehearsal) -> None:
        self._rehearsal = rehearsal
        self._walker = plan.walker
        solid = rehearsal.skin.solid_joints(("trunk", "head", "thigh.L", "thigh.R"))
        self._hulls = rehearsal.skin.hulls(rehearsal.rotations, rehearsal.positions, solid) if solid else None

    def of_angles(self, poses: Indices, angles: Reals) -> Reals:
        """`depths` of some of the rehearsal's poses, each with `[..., angles, side, poses]` for its arms."""
        rehearsal = self._rehearsal
        body = rehearsal.skin.body
        tries = math.prod(angles.shape[:-3])
        which = poses.repeat(tries)
        flat = np.moveaxis(angles.reshape(tries, *angles.shape[-3:]), 0, -1).reshape(*angles.shape[-3:-1], -1)
        arms = [index for index, joint in enumerate(body.joints) if joint.segment in ("clavicle", *ARM)]
        hands = [body.index("hand", side) for side in SIDES]
        local = _picked(rehearsal.rotations, which)  # the arms' are relative, and the rest are worked out already
        local[:, hands] = rehearsal.local[:, hands][which]
        pose_arms(body, flat, rehearsal.posture.breath[which], local)
        rotations = absolute_rotations(body, local, arms)
        positions = _picked(rehearsal.positions, which)
        move_joints(body, positions, rotations, joints=arms)
        depths = self.depths(which, rotations, positions)
        return np.moveaxis(depths.reshape(2, len(poses), tries), -1, 0).reshape(*angles.shape[:-3], 2, len(poses))

    def depths(self, poses: Indices, rotations: Reals, positions: Reals) -> Reals:
        """`[side, poses]` how much too near each arm is to anything; negative where it is free."""
        walker = self._walker
        skin = self._rehearsal.skin
        size = walker.build.size
        found = np.full((2, len(poses)), -AIR)
        for row, (side, probes) in enumerate(zip(SIDES, _probes(skin), strict=True)):
            if len(probes) and self._hulls:
                depths = self._hulls.depths(skin.posed(rotations, positions, probes), poses, NEAR * size)
                found[row] = depths.reshape(len(poses), -1).max(1) / size + GAP
            if len(probes) and not walker.terrain.level:
                shoulder = positions[:, skin.body.index("upper_arm", side), None]
                ends = _padded(skin).posed(rotations, positions, probes)
                beyond = self._beyond_walls(poses, np.broadcast_to(shoulder, ends.shape), ends) / size
                found[row] = np.maximum(found[row], beyond + AIR - PADDING)
        return found

    def _beyond_walls(self, poses: Indices, starts: Reals, ends: Reals) -> Reals:
        solids = self._walker.terrain.ground.solids
        cuts = np.flatnonzero(np.diff(poses // CHUNK)) + 1
        parts = zip(np.split(starts, cuts), np.split(ends, cuts), strict=True)
        return np.concatenate([solids.penetration(*part)[0].max(1) for part in parts])


@lru_cache(4)
def _probes(skin: Skin) -> list[Indices]:
    """For each side, the points with which the arm would first touch anything."""
    return [skin.points((f"forearm.{side}", f"hand.{side}"), skin.outline) for side in SIDES]


@lru_cache(4)
def _padded(skin: Skin) -> Skin:
    return skin.padded(PADDING * skin.body.size)


def _picked(values: Reals, poses: Indices) -> Reals:
    """`values[poses]`, laid out as `by_joint` does."""
    return np.moveaxis(np.moveaxis(values, 0, -1).take(poses, axis=-1), -1, 0)
