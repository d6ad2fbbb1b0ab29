"""The body's measures at an adult's size, and the spheres that stand for its flesh.

Limbs are numbered as in `LIMBS`. Spheres ride on *parts*: the pelvis, each spine bone, the head, and then the four
upper bones, the four lower bones and the four hands or feet.
"""

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from ..body.body import ARM, FINGERS, LEG, SIDES, Body
from ..maths.arrays import Array, length

LIMBS = ("hand.L", "hand.R", "foot.L", "foot.R")
HANDS, FEET = (0, 1), (2, 3)
SIGN = np.array([1.0, -1.0, 1.0, -1.0])
_BONES = (ARM, ARM, LEG, LEG)
_SHOULDER_HEIGHT = 1.43
_RADII = {"upper_arm": (0.05, 0.04), "forearm": (0.042, 0.03), "thigh": (0.085, 0.056), "shin": (0.06, 0.04)}
_ALONG: dict[str, tuple[float, ...]] = {
    "upper_arm": (0.1, 0.45, 0.75, 1),
    "forearm": (0.17, 0.33, 0.5, 0.67, 0.84, 1),
    "thigh": (0.3, 0.5, 0.65, 0.8, 0.9, 1),
    "shin": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.98),
}
TRUNK = -1  # in place of a limb's number


@dataclass(frozen=True)
class Sphere:
    part: int
    centre: Array  # from the part's joint
    radius: float
    limb: int = TRUNK
    bearing: float = 0.0  # how much smaller it counts while its limb is on a hold
    touches: bool = False  # it is kept out of the other limbs and the trunk


class Figure:
    def __init__(self, body: Body) -> None:
        self.body = body
        self.size = float(body.neutral[body.index("upper_arm", "L"), 2]) / _SHOULDER_HEIGHT
        self.height = body.height / self.size
        at = self.at = body.neutral / self.size
        self._skin = body.skin / self.size
        self._owners = body.skin_joints
        self.bones = np.array(
            [[body.index(bone, name[-1]) for bone in _BONES[limb]] for limb, name in enumerate(LIMBS)]
        )
        self.spine, self.head = body.chain("spine"), body.index("head")
        self.nape = (*body.chain("neck"), self.head)[0]
        self.hips = at[self.bones[2:, 0]].mean(0)
        self.roots = at[self.bones[:, 0]]
        self.collars = at[[(*body.chain("clavicle", side), body.index("upper_arm", side))[0] for side in SIDES]]
        self.upper, self.lower = length(np.diff(at[self.bones], axis=1)).T
        self.lengths = self.upper + self.lower
        self.trunk = float(self.roots[0, 2] - self.hips[2])
        self._measure_hands()
        self._measure_feet()

        spheres = [*self._trunk_spheres(), *(sphere for limb in range(4) for sphere in self._limb_spheres(limb))]
        spheres.sort(key=lambda sphere: sphere.part)
        self.parts, self.limbs = np.array([(sphere.part, sphere.limb) for sphere in spheres]).T
        self.centres = np.array([sphere.centre for sphere in spheres])
        self.radii, self.bearing = np.array([(sphere.radius, sphere.bearing) for sphere in spheres]).T
        self.pairs = np.array(
            [(a, b) for a, b in combinations(range(len(spheres)), 2) if self._meet(spheres[a], spheres[b])]
        ).T
        self.kneecap = max(
            s.radius + s.centre[0]
            for s in spheres
            if s.limb == 2 and length(s.centre + at[self._joint(s.part)] - at[self.bones[2, 1]]) < 0.08
        )
        self.reach = float(self.roots[0, 2] + self.lengths[0] + self.palm)  # to the knuckles, overhead
        self.crawling = float(self.kneecap + self.upper[2] + self.radii[self.parts == 0].max() + 0.03)  # its height

    def _joint(self, part: int) -> int:
        return int((0, *self.spine, self.head, *self.bones.T.ravel())[part])

    def _skin_of(self, segments: tuple[str, ...], side: str = "") -> Array:
        joints = [
            i for i, joint in enumerate(self.body.joints) if joint.segment in segments and side in ("", joint.side)
        ]
        return self._skin[np.isin(self._owners, joints)]

    def _measure_hands(self) -> None:
        wrist = self.at[self.bones[0, 2]]
        finger = max((self.body.chain(name, "L") for name in ("middle", "index")), key=len)
        self.palm = float(wrist[2] - self.at[finger[0], 2]) if finger else 0.09  # from the wrist to the knuckles
        skin = wrist - self._skin_of(("hand", "palm", *FINGERS[1:]), "L")
        self.fingers = max(float(skin[:, 2].max()) - self.palm, 0.04) if len(skin) else 0.09
        inner = skin[skin[:, 2] < self.palm, 1]
        self.pad = float(np.clip(np.percentile(inner, 92), 0.015, 0.05)) if len(inner) else 0.022  # bones to palm
        cuff = wrist - self._skin_of(("forearm", "forearm_twist"), "L")
        self.cuff = max(self.pad, float(np.abs(cuff[cuff[:, 2] > -0.03, 1]).max(initial=0)) - 0.008)  # at the wrist

    def _measure_feet(self) -> None:
        ankles, soles = self.at[self.bones[2:, 2]], self.body.soles
        tips = np.array([sole.tip for sole in soles]) / self.size
        self.has_toes = all(self.body.chain("toe", side) for side in SIDES)
        toes = self.at[[self.body.index("toe", side) for side in SIDES]] if self.has_toes else None
        self.balls = np.array([(tip, 0, 0) for tip in tips]) - ankles * [0, 0, 1] if toes is None else toes - ankles
        self.ankle_heights, self.toes = ankles[:, 2], tips - self.balls[:, 0]
        skin = self._skin_of(("foot", "toe"), "L") - ankles[0]
        self.toe_cap = float(skin[:, 0].max(initial=tips[0]) - self.balls[0, 0])  # the shoe's front, from the ball
        # Where it meets a rung, from the ball. A coarse sole is sure to be level only at its vertices.
        sole = skin[skin[:, 2] < 0.015 - ankles[0, 2], 0] - self.balls[0, 0]
        nearest = float(sole[sole > -0.012].min(initial=1))
        self.tread = (nearest if 0.012 < nearest < 0.045 else 0.0) if self.has_toes else -0.06
        self.heel = soles[0].heel / self.size

    def _trunk_spheres(self) -> list[Sphere]:
        skin, spheres = self._skin_of(("pelvis", "spine", "clavicle", "breast", "buttock", "thigh")), []
        joints = [0, *self.spine]
        for height in self.hips[2] + self.trunk * np.array([0.0, 0.28, 0.56, 0.84]):
            part = int(np.searchsorted(self.at[joints[1:], 2], height))
            middle, half = _box(skin[np.abs(skin[:, 2] - height) < 0.07], np.array([0.0, 0, height]), (0.115, 0.165))
            for y in np.array([1, -1]) * max(min(half[1], 0.22) - half[0], 0.02):
                centre = np.array([middle[0], y, height]) - self.at[joints[part]]
                spheres.append(Sphere(part, centre, half[0] - 0.005, touches=True))
        head = self.at[self.head]
        middle, half = _box(self._skin_of(("head",)), head + np.array([0.02, 0, 0.07]), (0.1, 0.08, 0.12))
        radius = max(half[:2])
        for z in np.array([1, -1]) * max(half[2] - radius + 0.01, 0.01):
            spheres.append(Sphere(len(joints), middle + np.array([0, 0, z]) - head, radius, touches=z > 0))
        return spheres

    def _limb_spheres(self, limb: int) -> list[Sphere]:
        first, spheres = len(self.spine) + 2 + limb, []
        for level, (bone, span) in enumerate(zip(_BONES[limb], (self.upper[limb], self.lower[limb]), strict=False)):
            names = (*_BONES[limb][:2], f"{bone}_twist")
            skin = self._skin_of(names, LIMBS[limb][-1]) - self.at[self.bones[limb, level]]
            for share in _ALONG[bone]:
                usual, centre = float(np.interp(share, (0, 1), _RADII[bone])), np.array([0, 0, -share * span])
                middle, half = _box(skin[np.abs(skin[:, 2] - centre[2]) < 0.045], centre, (usual, usual))
                touches = share in ((1, 0.5, 0.88) if limb in FEET else (0.5, 1))
                centre[:2], radius = middle[:2], 0.5 * float(half[0] + half[1])
                wrist = bone == "forearm" and share > 0.7
                bearing = (
                    max(radius - self.cuff + 0.004, 0.001) * share**2
                    if wrist
                    else 0.006 * ((bone == "thigh" and share > 0.85) or (bone == "shin" and share < 0.35))
                )
                spheres.append(Sphere(first + 4 * level, centre, radius, limb, bearing, touches))
        if limb in HANDS:
            ends = [
                (0.55 * self.palm, 0.038, 0.026),
                (self.palm + 0.02, 0.033, 1),
                (self.palm + 0.8 * self.fingers, 0.028, 1),
            ]
            return spheres + [Sphere(first + 8, np.array([0, 0, -z]), radius, limb, less) for z, radius, less in ends]
        tip, drop = self.balls[limb - 2, 0] + self.toe_cap, 0.038 - self.ankle_heights[limb - 2]
        for count, x in enumerate(np.linspace(0.03 - self.heel, tip - 0.025, 5)):
            spheres.append(
                Sphere(first + 8, np.array([x, 0, drop]), 0.038, limb, (0.014, 0.014, 0.02, 1, 1)[count], count == 3)
            )
        instep = np.array([0.45 * tip, 0, 0.55 * drop])
        return [*spheres, Sphere(first + 8, instep, 0.04, limb, 0.01)]

    def _meet(self, a: Sphere, b: Sphere) -> bool:
        """Whether two spheres can run into each other; in the neutral pose some overlap, and always will."""
        if not (a.touches and b.touches) or a.limb == b.limb:
            return False
        offset = self.at[self._joint(a.part)] + a.centre - self.at[self._joint(b.part)] - b.centre
        if a.limb == TRUNK and b.limb in FEET:
            return a.part > 0 and b.part < len(self.spine) + 6
        if {a.limb, b.limb} in map(set, product(HANDS, FEET)):
            return a.limb % 2 == b.limb % 2 and max(a.part, b.part) < len(self.spine) + 10
        return a.limb != TRUNK or bool(length(offset) > 0.6 * (a.radius + b.radius))


def _box(points: Array, middle: Array, half: tuple[float, ...]) -> tuple[Array, Array]:
    """The middle and the half sizes of the box round some skin; those given where there is too little of it."""
    if len(points) < 8:
        return middle, np.array(half)
    return (points.max(0) + points.min(0)) / 2, np.ptp(points, axis=0) / 2
