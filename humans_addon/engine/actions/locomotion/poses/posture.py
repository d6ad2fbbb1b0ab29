"""A few dozen smooth signals that say all there is to say about the pose."""

from collections.abc import Callable
from dataclasses import dataclass, fields

from ....maths import quaternion
from ....maths.arrays import Array
from ..build import Build


@dataclass(frozen=True, eq=False)
class Posture:
    """Time runs along every array's last axis."""

    travel: Array  # x, y, heading, the floor's height, and the amount of running
    hips: Array  # x, y, z of the point between the hip joints
    trunk: Array  # see `move_trunk`
    feet: Array  # see `Carried.feet`
    arms: Array  # see `move_arms`
    trailing: Array
    grip: Array
    breath: Array
    jiggle: Array  # radians by which loose flesh hangs behind the body's rise and fall

    @classmethod
    def map(cls, change: Callable[..., Array], *postures: "Posture") -> "Posture":
        return cls(*(change(*(getattr(posture, item.name) for posture in postures)) for item in fields(cls)))


def hip_joints(build: Build, middle: Array, pelvis: Array) -> Array:
    """[side, times, 3] from the point between them and the pelvis's rotation."""
    return middle + quaternion.rotate(pelvis, build.hips)
