"""What a way of keying a rig comes up with, before it is turned into curves."""

from dataclasses import dataclass, field

from ...engine.errors import RigError
from .moves import Pose


class UnfitError(RigError):
    """One way of keying will not do, and the next may be tried. It says why, as a clause."""


@dataclass(frozen=True)
class HeldProperty:
    """A property that holds one value throughout: a switch, or a part of the rig's mechanism."""

    path: str
    value: float
    joint: int  # the one that it concerns
    is_mechanism: bool = False  # the rig does not work as its maker meant until this is undone


@dataclass(frozen=True, eq=False)
class Keys:
    poses: dict[str, Pose]  # by bone
    joints: dict[str, int]  # the joint for whose sake each of those bones is keyed; the pelvis for all above it
    settings: list[HeldProperty] = field(default_factory=list)
    # The bones that must then be turned as these joints are. Any other joint need only be in its place.
    turned: dict[str, int] = field(default_factory=dict)
    slack: float = 0.0  # leg lengths by which all but the feet may be off, where the rig cannot take every pose
    notices: tuple[str, ...] = ()
