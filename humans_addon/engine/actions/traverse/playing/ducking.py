"""Under a low ceiling a walk keeps its footfalls, and the body sinks and stoops over them."""

from dataclasses import dataclass, replace

import numpy as np

from ....maths import quaternion
from ....maths.arrays import LEFT, UP, Array, length, vectors
from ....maths.plane import flattened
from ....maths.signals import blur, erode
from ....motion import Motion
from ....motion.editing import Feet, planted
from ....solve.figure import Figure
from ..site import Site

# At the deepest: how far the hips sink, in legs, and then radians of the pelvis, the spine and the head.
_SINK, _TIP, _STOOP, _LOOK_UP = 0.26, 0.55, 0.65, 0.35
_AIR = 0.07
_EARLY, _GRADUAL = 22, 16  # points of a route


@dataclass(frozen=True, eq=False)
class Ducking:
    figure: Figure
    route: Array
    depths: Array  # at each of its points, from 0 to 1

    @classmethod
    def along(cls, site: Site, route: Array) -> "Ducking":
        figure, depths = site.figure, np.linspace(0, 1.1, 12)
        trunk = figure.height - figure.hips[2]
        heights = figure.height - _SINK * figure.lengths[2] * depths - 0.8 * trunk * (1 - np.cos(depths))
        spots = site.floors.find(flattened(route), route[:, 2])
        room = np.where(site.field.standing[spots], site.floors.headroom[spots], np.inf)
        room = np.where(room < figure.height + 0.02, room - _AIR, figure.height)
        return cls(figure, route, blur(np.interp(-erode(room, _EARLY), -heights, depths), _GRADUAL))

    def on(self, motion: Motion) -> Motion:
        figure, body = self.figure, self.figure.body
        weights = np.exp(-((length(motion.travel[:, None] / figure.size - self.route) / 0.25) ** 2))
        depth = weights @ self.depths / (weights.sum(1) + 0.02)
        left, local = quaternion.rotate(quaternion.about(UP, motion.heading), LEFT), motion.local.copy()
        local[:, 0] = quaternion.multiply(quaternion.about(left, _TIP * depth), local[:, 0])
        turns = dict.fromkeys(figure.spine, _STOOP / len(figure.spine)) | {figure.head: -_LOOK_UP}
        turns |= dict.fromkeys(figure.bones[:2, 0], -0.75 * (_TIP + _STOOP)) | dict.fromkeys(figure.bones[:2, 1], -0.6)
        for joint, angle in turns.items():
            local[:, joint] = quaternion.multiply(quaternion.about(LEFT, angle * depth), local[:, joint])
        shift = vectors(-0.12 * np.cos(motion.heading), -0.12 * np.sin(motion.heading), -_SINK) * body.leg
        ducked = replace(motion, local=local, pelvis=motion.pelvis + shift * depth[:, None])
        hips = [found.positions[:, figure.bones[2:, 0]].mean(1) for found in (motion, ducked)]
        shift[:, :2] *= depth[:, None]  # the hips only go back once there is slack in the legs
        ducked = replace(ducked, pelvis=ducked.pelvis + hips[0] + shift * depth[:, None] - hips[1])
        return planted(ducked, Feet.of(motion))
