"""A stance: what each limb holds, and how the body is posed between those grasps."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..body.body import OUTWARD
from ..body.physique import Physique
from ..maths.arrays import Point, Reals

# A pose is one vector. With the grasps it decides every joint.
HIPS = slice(0, 3)  # the point between the hip joints
X, Y, Z, YAW, PITCH, ROLL, BEND, TWIST, NOD = range(9)  # then the pelvis's angles, the spine's and the neck's
SWIVEL = slice(9, 13)  # of each elbow or knee, outward
TILT = slice(13, 17)  # of each hand about its bar, and of each heel off the ground
STANCE_SIZE = 17
NUDGE = slice(17, 29)  # of each limb that holds nothing; only in motion
SIZE = 29

FREE = "free"
SOLE = "sole"
KNEE = "knee"
PALM = "palm"
GRIP = "grip"

_MOST_WRIST_LIFT = 0.45  # radians
_PALM_CENTRE = 0.8  # of the way from the wrist to the knuckles


def by_part(hips: float, angles: float, swivels: float, tilts: float, nudges: float | None = None) -> Reals:
    """A value for each part of a pose: of one in motion if `nudges` is given, and else of a stance's."""
    values = [hips] * 3 + [angles] * 6 + [swivels] * 4 + [tilts] * 4
    return np.array(values if nudges is None else values + [nudges] * 12)


@dataclass(frozen=True)
class Grasp:
    """A kneeling leg has its toes on the floor too."""

    kind: str
    point: Point  # under a foot's ball, or where a hand bears. Free: from the limb's root, in lengths of the limb
    yaw: float = 0.0
    pitch: float = 0.0  # of a sole or a palm, front down
    pivot: Point = (0.0, 0.0, 0.0)  # where `point` is on a hand, from its wrist
    give: float = 1.0  # how freely it tilts
    knee: Point = (0.0, 0.0, 0.0)
    node: int = -1  # of the potential
    bank: float = 0.0  # about the way that it points, left side up: a hand on an upright rail has a quarter turn
    wall: tuple[float, float] | None = None  # the holds round a foot: the tangent by which they tip away, and their top
    overhangs: bool = False  # a kneeling leg whose toes have nothing under them

    @property
    def at(self) -> Reals:
        return np.array(self.point)


@dataclass(frozen=True, eq=False)
class Stance:
    gait: str
    grasps: tuple[Grasp, ...]
    pose: Reals
    place: Reals  # the point on the floor that the body is over; between its feet where there is no floor
    yaw: float
    node: int = -1
    potential: float = np.inf
    seconds: float = 0.0  # from the stance before; 0: as soon as its limbs can be there
    # By limb, when it lets go and when it lands, in seconds from this stance; else it moves from the stance before.
    timing: dict[int, tuple[float, float]] = field(default_factory=dict)
    leisure: float = 1.0  # a factor on those, and on its limbs' times
    flying: bool = False  # gravity gives it its seconds, and no haste changes them
    wish: dict[int, float] = field(default_factory=dict)  # the parts of the pose that its recipe asks for
    midway: dict[int, float] = field(default_factory=dict)  # added to the pose halfway from the stance before
    moved: tuple[int, ...] = ()  # the limbs that moved last, the latest first
    discomfort: float = 0.0
    passing: bool = False  # in the middle of a recipe, where the search cannot start again

    def after(self, changes: dict[int, Grasp], **fields: object) -> "Stance":
        """The next stance, with these grasps changed."""
        grasps = tuple(changes.get(limb, grasp) for limb, grasp in enumerate(self.grasps))
        moved = (*changes, *(limb for limb in self.moved if limb not in changes))
        fresh = {"seconds": 0.0, "timing": {}, "flying": False, "wish": {}, "midway": {}, "passing": False}
        return replace(self, grasps=grasps, moved=moved, **fresh | fields)  # type: ignore[arg-type]


def palm_on(physique: Physique, hand: int, sole: Grasp) -> Grasp:
    """A flat hand where that sole would be. A thick wrist lifts its heel."""
    lift = min((physique.wrist_height - physique.pad) / physique.palm, _MOST_WRIST_LIFT)
    pivot = 0.0, -OUTWARD[hand] * physique.pad, -_PALM_CENTRE * physique.palm
    return replace(sole, kind=PALM, pitch=sole.pitch + lift, pivot=pivot, give=0.0)


def hips_at(point: Reals) -> dict[int, float]:
    """As a wish."""
    return dict(zip((X, Y, Z), point.tolist(), strict=True))
