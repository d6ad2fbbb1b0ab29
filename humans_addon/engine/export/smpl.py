"""A motion on SMPL's 22 body joints, with the arrays and the axes of an AMASS file. It needs none of SMPL's files.

SMPL rests in a T-pose, with Y up, facing +Z. An AMASS world has Z up, and HumanML3D's joints have Y up again.
"""

import math
from functools import cache

import numpy as np

from ..body.body import OUTWARD, SIDES, Body
from ..body.standard import standard_body
from ..maths import quaternion
from ..maths.arrays import FORWARD, Array
from ..motion import Motion
from .game_rig import to_game

# In SMPL's order, as the standard body names them.
JOINTS = (
    "pelvis", "thigh.L", "thigh.R", "spine.0", "shin.L", "shin.R", "spine.1", "foot.L", "foot.R", "spine.2", "toe.L",
    "toe.R", "neck", "clavicle.L", "clavicle.R", "head", "upper_arm.L", "upper_arm.R", "forearm.L", "forearm.R",
    "hand.L", "hand.R",
)  # fmt: skip
_ARM = "upper_arm", "forearm", "hand"
_FINGER_JOINTS = 30  # that follow those in AMASS, and stay straight
_SHAPES, _SOFT_TISSUE = 16, 8  # numbers in `betas`, and in each frame's `dmpls`
_PELVIS = np.array([0.0, -0.22, 0.03])  # metres from the model's origin, about, in its average shape
_FROM_SMPL = quaternion.from_matrix(np.array([[0.0, 0, 1], [1, 0, 0], [0, 1, 0]]))  # its axes as the engine's


@cache
def smpl_body() -> Body:
    """An average adult of about the model's own proportions."""
    return standard_body(0.78, thigh=0.485, hips=0.22, ankle=0.085, foot=0.26, trunk=1.06, arms=1.04, shoulders=1.1)


def smpl_arrays(motion: Motion, fps: float) -> dict[str, Array]:
    """Of a motion of `smpl_body`."""
    body = motion.body
    bones = [joint.bone for joint in body.joints]
    order = [bones.index(name) for name in JOINTS]
    lowered = [-OUTWARD[SIDES.index(each.side)] * math.pi / 2 if each.segment in _ARM else 0.0 for each in body.joints]
    rest = quaternion.multiply(quaternion.about(FORWARD, np.array(lowered)), _FROM_SMPL)
    turns = quaternion.multiply(motion.rotations, rest)
    parents = [body.joints[joint].parent for joint in order[1:]]
    local = np.concatenate([turns[:, :1], quaternion.relative(turns[:, parents], turns[:, order[1:]])], axis=1)
    count = len(motion.times)
    return {
        "poses": np.pad(quaternion.to_vector(local), ((0, 0), (0, _FINGER_JOINTS), (0, 0))).reshape(count, -1),
        "trans": motion.pelvis - _PELVIS,
        "betas": np.zeros(_SHAPES),
        "dmpls": np.zeros((count, _SOFT_TISSUE)),
        "gender": np.array("neutral"),
        "mocap_framerate": np.array(float(fps)),
        "joints": to_game(motion.positions[:, order]).astype(np.float32),
    }
