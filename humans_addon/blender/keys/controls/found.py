"""What the experiments find out about a rig. Points and axes are in the body's canonical frame."""

from dataclasses import dataclass

from ....engine.maths.arrays import Reals
from ..keys import HeldProperty

# What may carry a control besides a joint, which is named by its index.
TORSO = -1
ROOT = -2
OBJECT = -3


@dataclass(frozen=True)
class Solver:
    """An IK constraint on a limb."""

    path: str
    upper: str  # the bones of its chain that start at the limb's root and at its middle joint
    lower: str
    chain: tuple[str, ...]  # all of them, from the tip up
    tip: tuple[float, ...]  # at rest: the point that it takes to the target
    joint: int  # the one that carries that point: a chain may go on into the foot or the hand
    target: str
    pole: str
    pole_angle: float
    turns_tip: bool

    @property
    def ends(self) -> tuple[str, ...]:
        """Its target, and its pole if it has one."""
        return tuple(filter(None, (self.target, self.pole)))


@dataclass(frozen=True, eq=False)
class ControlLimb:
    kind: str  # "leg" or "arm"
    side: str
    joints: tuple[int, ...]  # its three
    solvers: tuple[Solver, ...]


@dataclass(frozen=True, eq=False)
class Turner:
    """A control whose rotation turns a joint."""

    control: str
    joint: int  # or TORSO
    carrier: int  # what the joint turns with while the control is left alone
    axes: Reals  # [3, 3] takes the joint's rotation on its carrier, as a vector, to the control's own
    observed: str = ""  # the bone that shows the result, if it matters
    swing: Reals | None = None  # that bone's direction, where the rig spreads its twist in a way of its own
    aim: str = ""  # then the bone that it points at, where that shows the direction: a limb may be curved
    is_remainder: bool = False  # it only adds the twist that the joint's main control cannot give


@dataclass(frozen=True, eq=False)
class Mover:
    """A control whose location takes a point to its place."""

    control: str
    joint: int  # which carries that point
    point: Reals  # at rest, as it goes with the joint
    anchor: Reals  # at rest, as it goes with the control
    carrier: str  # the control that this one goes with; empty for the object
    observed: tuple[str, ...]  # the bones whose heads, on average, show the result
    pole_of: tuple[ControlLimb, Solver] | None = None  # then the point lies where that solver needs it


@dataclass(frozen=True, eq=False)
class Controls:
    root: str
    turners: tuple[Turner, ...]
    movers: tuple[Mover, ...]  # each after the one that carries it
    resting: dict[str, int]  # the body's other controls, with the first joint that each moves
    switches: tuple[HeldProperty, ...]
    solvers: tuple[str, ...]  # the paths of the limbs' IK constraints, which find their chains already solved
    mechanism: tuple[HeldProperty, ...]  # what lets those chains keep the pose that they are given
    roles: dict[str, tuple[str, ...]]  # as a mapping file names them
