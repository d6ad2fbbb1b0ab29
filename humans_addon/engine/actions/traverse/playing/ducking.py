"""Under a low ceiling a walk keeps its footfalls, and the body sinks and stoops over them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ....body.body import SIDES
from ....body.kinematics import leg_joints
from ....maths import quaternion
from ....maths.arrays import LEFT, UP, Reals, length, vectors
from ....maths.plane import flattened
from ....maths.signals import blur, erode
from ....motion import Motion
from ....motion.editing import Feet, planted
from ....navigation.floors import WAYS
from ..site import Site

# At a depth of 1.
_SINK = 0.26  # legs, of the hips
_SIT_BACK = 0.12  # legs
_TIP = 0.55  # radians forward, of the pelvis
_STOOP = 0.65  # and of the spine
_LOOK_UP = 0.35
_ARMS_FORWARD = 0.75 * (_TIP + _STOOP)
_ELBOWS = 0.6
_DEPTHS = np.linspace(0, 1.1, 12)
_TRUNK_SHARE = 0.8  # of the trunk's height that its stoop acts on

# Metres, on the standard body.
_AIR = 0.07  # over the head
_LOW = 0.02  # a ceiling this near the head is ducked
_ABOUT = np.append(0, np.outer([0.1, 0.2], WAYS / np.abs(WAYS)))  # the body's middle, where ceilings count
_BLUR = 0.25  # from a passage, over which its depth holds
_EARLY, _GRADUAL = 22, 16  # points of a route


class Passage(NamedTuple):
    route: Reals  # [points, 3] in the body's metres
    depths: Reals  # at each of its points, from 0 upright to about 1


def passage_along(site: Site, route: Reals) -> Passage:
    """`route` is in the planner's metres."""
    physique = site.physique
    ducked = site.field.graph.walking.headroom
    trunk = physique.body.height - physique.body.hips[2]
    heights = (
        physique.body.height - _SINK * physique.lengths[2] * _DEPTHS - _TRUNK_SHARE * trunk * (1 - np.cos(_DEPTHS))
    )
    above = site.floors.ceilings(flattened(route)[:, None] + _ABOUT, route[:, 2:] + ducked)
    room = ducked + above.min(1, where=above > 0, initial=np.inf)  # what comes lower is a wall beside the way
    room = np.where(room < physique.body.height + _LOW, room - _AIR, physique.body.height)
    return Passage(route * physique.original.size, blur(np.interp(-erode(room, _EARLY), -heights, _DEPTHS), _GRADUAL))


@dataclass(frozen=True, eq=False)
class Ducking:
    """A layer on a walk."""

    passages: tuple[Passage, ...]

    def __call__(self, motion: Motion) -> Motion:
        body = motion.body
        depth = np.max([_depth(passage, motion) for passage in self.passages], axis=0)
        left = quaternion.rotate(quaternion.about(UP, motion.heading), LEFT)
        local = motion.local.copy()
        local[:, 0] = quaternion.multiply(quaternion.about(left, _TIP * depth), local[:, 0])
        spine = body.chain("spine")
        turns = dict.fromkeys(spine, _STOOP / len(spine)) | {body.index("head"): -_LOOK_UP}
        for side in SIDES:
            turns |= {body.index("upper_arm", side): -_ARMS_FORWARD, body.index("forearm", side): -_ELBOWS}
        for joint, angle in turns.items():
            local[:, joint] = quaternion.multiply(quaternion.about(LEFT, angle * depth), local[:, joint])
        stooped = replace(motion, local=local)
        thighs = leg_joints(body)[0]
        tipped = (stooped.positions[:, thighs] - motion.positions[:, thighs]).mean(1)
        back = _SIT_BACK * depth  # the hips only go back once there is slack in the legs
        shift = vectors(-back * np.cos(motion.heading), -back * np.sin(motion.heading), -_SINK) * body.leg
        return planted(replace(stooped, pelvis=motion.pelvis - tipped + shift * depth[:, None]), Feet.of(motion))


def _depth(passage: Passage, motion: Motion) -> Reals:
    weights = np.exp(-((length(motion.travel[:, None] - passage.route) / (_BLUR * motion.body.size)) ** 2))
    return weights @ passage.depths / (weights.sum(1) + 0.02)
