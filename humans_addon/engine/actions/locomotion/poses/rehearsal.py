"""A posture tried out on a simplified body, to find what must be mended before it is played."""

from dataclasses import dataclass

import numpy as np

from ....body.kinematics import absolute_rotations, joint_positions
from ....body.skin import Skin, simplified_skin
from ....maths.arrays import Indices, Mask, Reals
from ..plans.plan import Plan
from .feet import Footwork
from .pose import pose
from .posture import Posture
from .stages import Stages

EVERY = 2  # ticks from one pose to the next


@dataclass(frozen=True, eq=False)
class Rehearsal:
    """Poses are in the body's metres."""

    skin: Skin
    rows: Indices  # the posture's ticks that are posed, by index
    posture: Posture  # on those
    footwork: Footwork
    local: Reals
    rotations: Reals
    positions: Reals

    @classmethod
    def of(cls, plan: Plan, posture: Posture, footwork: Footwork, first: int, wanted: Mask) -> Stages["Rehearsal"]:
        """The same ticks are taken whichever is the `first`, so that a stream and a bake agree."""
        skin = simplified_skin(plan.walker.terrain.ground.body)
        rows = np.flatnonzero(wanted & ((first + np.arange(len(wanted))) % EVERY == 0))
        posture = Posture.map(lambda signal: signal[..., rows], posture)
        footwork = footwork.on(rows)
        pelvis, local = pose(skin.body, plan.build, posture, footwork)
        yield
        rotations = absolute_rotations(skin.body, local)
        return cls(skin, rows, posture, footwork, local, rotations, joint_positions(skin.body, pelvis, rotations))
