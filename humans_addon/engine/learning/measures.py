"""A motion in the terms of a style's curves: radians, and metres on the standard leg, as seen along its way."""

import numpy as np

from ..body.body import SIDES, Body, outward_of
from ..maths import quaternion
from ..maths.arrays import FORWARD, LEFT, UP, Reals, angle_between, length, unit
from ..maths.signals import ramp
from ..motion import Motion
from ..repair.retarget import chain_rotation
from ..repair.roll import angles_of
from ..style.blend_space import TRUNK_PARTS

_BENT = np.radians(25)  # from here on, the forearm shows which way the elbow points


def measures(motion: Motion, heading: Reals, way: Reals) -> dict[str, Reals]:
    """`[frames]` by name, a limb's with its side. `way`, `[frames, 3]`, is the pelvis's path without any sway."""
    body = motion.body
    unturn = quaternion.about(UP, -heading)
    rotations = quaternion.multiply(unturn[:, None], motion.rotations)
    positions = quaternion.rotate(unturn[:, None], motion.positions - way[:, None]) / body.size
    hips = positions[:, [body.index("thigh", side) for side in SIDES]].mean(1)
    found = dict(zip(("surge", "sway", "rise"), hips.T, strict=True)) | _trunk(body, rotations)
    for side in SIDES:
        own = _arm(body, rotations, positions, side) | _leg(body, rotations, positions, side)
        found |= {f"{name}.{side}": values for name, values in own.items()}
    return found


def _trunk(body: Body, rotations: Reals) -> dict[str, Reals]:
    spine = body.chain("spine")
    neck = body.chain("neck")
    head = body.chain("head")
    parts = [rotations[:, 0], *(chain_rotation(body, rotations, spine, share / 3) for share in (1, 2, 3))]
    chain, count = (neck, 2) if neck else (head, 3)
    parts += [chain_rotation(body, rotations, chain, share / count) for share in (1, 2)]
    matrix = quaternion.to_matrix(np.array([*parts, rotations[:, head[0]]]))
    angles = {
        "roll": np.arctan2(matrix[..., 2, 1], matrix[..., 2, 2]),
        "pitch": -np.arcsin(np.clip(matrix[..., 2, 0], -1, 1)),
        "yaw": np.arctan2(matrix[..., 1, 0], matrix[..., 0, 0]),
    }
    return {f"{part}_{axis}": values[row] for axis, values in angles.items() for row, part in enumerate(TRUNK_PARTS)}


def _arm(body: Body, rotations: Reals, positions: Reals, side: str) -> dict[str, Reals]:
    outward = outward_of(side)
    shoulder, elbow, hand = (body.index(segment, side) for segment in ("upper_arm", "forearm", "hand"))
    upper, lower = unit(np.diff(positions[:, [shoulder, elbow, hand]], axis=1)).swapaxes(0, 1)
    bend = angle_between(upper, lower)
    unturn = quaternion.inverse(rotations[:, body.chain("spine")[-1]])
    x, y, z = quaternion.rotate(unturn, upper).T
    swing = np.unwrap(np.arctan2(x, -z))
    spread = np.arcsin(np.clip(y, -1, 1))
    untwisted = quaternion.multiply(quaternion.about(LEFT, -swing), quaternion.about(FORWARD, spread))
    into_arm = quaternion.multiply(quaternion.inverse(untwisted), unturn)
    own_twist = quaternion.twist(quaternion.multiply(into_arm, rotations[:, shoulder]), UP)
    ahead, left, _ = quaternion.rotate(into_arm, lower).T
    askew = np.angle((ahead + 1j * left) * np.exp(-1j * own_twist))
    twist = own_twist + askew * ramp(bend / _BENT) * ramp(2 * np.cos(askew) + 1)
    hinged = quaternion.multiply(quaternion.about(UP, twist), quaternion.about(LEFT, -bend))
    palm = quaternion.twist(quaternion.relative(hinged, quaternion.multiply(into_arm, rotations[:, hand])), UP)
    return {
        "arm_swing": swing,
        "arm_spread": outward * spread,
        "arm_twist": outward * np.unwrap(twist),
        "elbow": bend,
        "forearm_twist": outward * np.unwrap(palm),
        "upper_arm": _swing(upper),
    }


def _leg(body: Body, rotations: Reals, positions: Reals, side: str) -> dict[str, Reals]:
    outward = outward_of(side)
    joints = [body.index(segment, side) for segment in ("thigh", "shin", "foot")]
    hip, knee, ankle = positions[:, joints].swapaxes(0, 1)
    yaw, _, pitch = angles_of(rotations[:, joints[2]])
    return {
        "thigh": _swing(knee - hip),
        "knee": angle_between(knee - hip, ankle - knee),
        "flexion": _swing(knee - hip) - _swing(ankle - knee),
        "reach": length(ankle - hip),
        "pitch": pitch,
        "toe_out": outward * yaw,
        "ahead": (ankle - hip)[:, 0],
        "aside": outward * ankle[:, 1],
    }


def _swing(bone: Reals) -> Reals:
    """Seen from the side: from hanging straight down, and positive forward."""
    return np.unwrap(np.arctan2(bone[:, 0], -bone[:, 2]))
