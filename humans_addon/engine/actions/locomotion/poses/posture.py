"""A few dozen smooth signals that say all there is to say about the pose."""

from collections.abc import Callable
from dataclasses import dataclass

from ....maths import quaternion
from ....maths.arrays import Array, Reals
from ..build import Build


@dataclass(frozen=True, eq=False)
class Posture:
    """Time runs along every array's last axis."""

    travel: Reals  # x, y, heading, the floor's height, and the amount of running
    hips: Reals  # x, y, z of the point between the hip joints
    trunk: Reals  # see `move_trunk`
    feet: Reals  # see `Carried.feet`
    arms: Reals  # see `move_arms`
    trailing: Reals
    grip: Reals
    breath: Reals
    jiggle: Reals  # radians by which loose flesh hangs behind the body's rise and fall

    @classmethod
    def map(cls, change: Callable[..., Array], *postures: "Posture") -> "Posture":
        return cls(*map(change, *(vars(posture).values() for posture in postures)))


def hip_joints(build: Build, middle: Reals, pelvis: Reals) -> Reals:
    """[side, times, 3] from the point between them and the pelvis's rotation."""
    return middle + quaternion.rotate(pelvis, build.hips)
