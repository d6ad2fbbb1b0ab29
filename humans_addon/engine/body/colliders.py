"""The spheres that stand for a body's flesh while a pose is solved. They are fitted to its skin, if it has one.

Lengths are metres on the standard leg.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Reals, box_middle, length
from .body import ARM, FEET, HANDS, LEG, LIMBS, Body

TRUNK = -1  # in place of a limb's number

_TRUNK_SKIN = "pelvis", "spine", "clavicle", "breast", "buttock", "thigh"
_TRUNK_LEVELS = 0.0, 0.28, 0.56, 0.84  # shares of the way from the hips to the shoulders; each has two spheres
_TRUNK_SLICE = 0.07  # above and below a level, of the skin that is measured
_WIDEST_TRUNK = 0.22  # from its middle: anything further out is clothing
_LEAST_APART = 0.02, 0.01  # from their middle, of the trunk's pairs of spheres and of the head's
_TRUNK_GIVE = 0.005
_LIMB_SLICE = 0.045
_ALONG = {  # shares of each bone's length
    "upper_arm": (0.1, 0.45, 0.75, 1),
    "forearm": (0.17, 0.33, 0.5, 0.67, 0.84, 1),
    "thigh": (0.3, 0.5, 0.65, 0.8, 0.9, 1),
    "shin": (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.88, 0.98),
}
_PAIRED = {  # those that meet others
    "upper_arm": (1,),
    "forearm": (0.17, 0.5, 1),
    "thigh": (0.3, 0.5, 0.8, 1),
    "shin": (0.3, 0.6, 0.88),
}
_WRIST = 0.7  # of the forearm, from where it may press on a floor
_WRIST_GIVE = 0.004
_LEAST_GIVE = 0.001
_KNEE = {"thigh": (0.85, 1.0), "shin": (0.0, 0.35)}  # and the parts of a leg that kneel
_KNEE_GIVE = 0.006
_KNEECAP_SPAN = 0.08
_FEWEST = 8  # points of skin that are worth measuring
_GROIN = 0.17  # from the hip, within which a thigh may press on the belly and on the other
_ALWAYS_OVERLAPPING = 0.6  # of the sum of two radii: spheres any nearer in the neutral pose are not kept apart

# An adult's, where there is too little skin.
_TRUNK_HALF = 0.115, 0.165  # its depth and its width
_HEAD_MIDDLE = np.array([0.02, 0, 0.07])
_HEAD_HALF = 0.1, 0.08, 0.12
_RADII = {"upper_arm": (0.05, 0.04), "forearm": (0.042, 0.03), "thigh": (0.085, 0.056), "shin": (0.06, 0.04)}

# Hands and feet. Fingers and toes wrap round a hold, so they give way altogether.
_WHOLLY = 1.0
_HAND_RADII = 0.038, 0.033, 0.028  # the palm, the knuckles and the fingers
_MID_PALM = 0.55  # of the way to the knuckles
_PAST_KNUCKLES = 0.02
_FINGERTIPS = 0.8  # of the fingers' length
_HAND_GIVES = 0.026, _WHOLLY, _WHOLLY
_FOOT_RADIUS = 0.038
_FOOT_GIVES = 0.014, 0.014, 0.02, _WHOLLY, _WHOLLY  # from the heel to the toes
_FOOT_INSET = 0.03, 0.025  # of the first and the last of those
_FOOT_PAIRED = 1, 3  # those of them that meet others
_INSTEP = np.array([0.45, 0, 0.55])  # shares of the way from the ankle to the tip, and down to those spheres
_INSTEP_RADIUS = 0.04
_INSTEP_GIVE = 0.01


@dataclass(frozen=True)
class Sphere:
    joint: int
    centre: Reals  # from that joint
    radius: float
    limb: int = TRUNK
    give: float = 0.0  # how much smaller it counts while its limb is on a hold
    paired: bool = False  # it is kept out of the other limbs and the trunk


class Colliders:
    """Its arrays have the fields of `Sphere`, by sphere."""

    def __init__(self, body: Body, palm: float, fingers: float, cuff: float, toe_cap: float) -> None:
        """The measures are those of `Physique`."""
        spheres = [*_trunk(body), *_head(body)]
        for limb in range(len(LIMBS)):
            spheres += _bones(body, limb, cuff)
            spheres += _hand(body, limb, palm, fingers) if limb in HANDS else _foot(body, limb, toe_cap)
        spheres.sort(key=lambda sphere: (sphere.limb != TRUNK, sphere.joint))
        self.joints = np.array([sphere.joint for sphere in spheres])
        self.limbs = np.array([sphere.limb for sphere in spheres])
        self.centres = np.array([sphere.centre for sphere in spheres])
        self.radii = np.array([sphere.radius for sphere in spheres])
        self.gives = np.array([sphere.give for sphere in spheres])
        pairs = combinations(enumerate(spheres), 2)
        self.pairs = np.array([(i, j) for (i, a), (j, b) in pairs if _can_meet(body, a, b)]).T  # [2, pairs]

        self.seat = float(self.radii[self.joints == self.joints[0]].max())  # of the trunk's lowest part
        from_knee = length(body.neutral[self.joints] + self.centres - body.neutral[body.index("shin", "L")])
        knee = (self.limbs == FEET[0]) & (from_knee < _KNEECAP_SPAN)
        self.kneecap = float((self.radii + self.centres[:, 0])[knee].max())  # ahead of the knee's joint

        self._carriers, starts = np.unique(self.joints, return_index=True)
        counts = (self.joints == self._carriers[:, None]).sum(1)
        self._own = [slice(start, start + count) for start, count in zip(starts, counts, strict=True)]

    def placed(self, rotations: Reals, positions: Reals) -> Reals:
        """`[..., spheres, 3]` from the joints' absolute rotations and positions, which are `[..., joints, 4 or 3]`."""
        poses = positions.shape[:-2]
        found = np.empty((3, len(self.joints), np.prod(poses, dtype=int)))
        by_joint = np.moveaxis(rotations, -2, 0)[self._carriers].reshape(len(self._carriers), -1, 4)
        for joint, matrices, own in zip(self._carriers, quaternion.to_matrix(by_joint), self._own, strict=True):
            found[:, own] = self.centres[own] @ matrices.transpose(1, 2, 0)
            found[:, own] += positions[..., joint, :].reshape(-1, 3).T[:, None]
        return found.T.reshape(*poses, -1, 3)


def _trunk(body: Body) -> Iterator[Sphere]:
    skin = body.skin_of(_TRUNK_SKIN)
    joints = [0, *body.chain("spine")]
    shoulder = body.neutral[body.index("upper_arm", "L"), 2]
    for height in np.interp(_TRUNK_LEVELS, (0, 1), (body.hips[2], shoulder)):
        # The hips are the pelvis's, even where the spine starts below them.
        joint = joints[np.searchsorted(body.neutral[joints[1:], 2], height) if height > body.hips[2] else 0]
        middle, half = _box(skin[np.abs(skin[:, 2] - height) < _TRUNK_SLICE], height * UP, _TRUNK_HALF)
        aside = max(min(half[1], _WIDEST_TRUNK) - half[0], _LEAST_APART[0])
        for y in (aside, -aside):
            centre = np.array([middle[0], y, height]) - body.neutral[joint]
            yield Sphere(joint, centre, half[0] - _TRUNK_GIVE, paired=True)


def _head(body: Body) -> Iterator[Sphere]:
    joint = body.index("head")
    middle, half = _box(body.skin_of(("head",)) - body.neutral[joint], _HEAD_MIDDLE, _HEAD_HALF)
    radius = max(half[:2])
    apart = max(half[2] - radius, 0.0) + _LEAST_APART[1]
    yield Sphere(joint, middle + apart * UP, radius, paired=True)
    yield Sphere(joint, middle - apart * UP, radius)


def _bones(body: Body, limb: int, cuff: float) -> Iterator[Sphere]:
    bones = (ARM if limb in HANDS else LEG)[:2]
    for bone, joint, span in zip(bones, body.limb_joints[limb], body.limb_bones[:, limb], strict=False):
        skin = body.skin_of((*bones, f"{bone}_twist"), LIMBS[limb][-1]) - body.neutral[joint]
        for share in _ALONG[bone]:
            usual = float(np.interp(share, (0, 1), _RADII[bone]))
            z = -share * span
            middle, half = _box(skin[np.abs(skin[:, 2] - z) < _LIMB_SLICE], z * UP, (usual, usual))
            radius = float(half[:2].mean())
            give = 0.0
            if bone == "forearm" and share > _WRIST:
                give = max(radius - cuff + _WRIST_GIVE, _LEAST_GIVE) * share**2
            elif bone in _KNEE and _KNEE[bone][0] < share <= _KNEE[bone][1]:
                give = _KNEE_GIVE
            yield Sphere(joint, np.array([*middle[:2], z]), radius, limb, give, share in _PAIRED[bone])


def _hand(body: Body, limb: int, palm: float, fingers: float) -> Iterator[Sphere]:
    depths = _MID_PALM * palm, palm + _PAST_KNUCKLES, palm + _FINGERTIPS * fingers
    for depth, radius, give in zip(depths, _HAND_RADII, _HAND_GIVES, strict=True):
        yield Sphere(body.limb_joints[limb, 2], -depth * UP, radius, limb, give, depth > depths[0])


def _foot(body: Body, limb: int, toe_cap: float) -> Iterator[Sphere]:
    side = FEET.index(limb)
    joint = body.limb_joints[limb, 2]
    tip = body.balls[side, 0] + toe_cap
    down = (_FOOT_RADIUS - body.ankles[side, 2]) * UP
    places = np.linspace(_FOOT_INSET[0] - body.soles[0].heel, tip - _FOOT_INSET[1], len(_FOOT_GIVES))
    for count, (x, give) in enumerate(zip(places, _FOOT_GIVES, strict=True)):
        yield Sphere(joint, x * FORWARD + down, _FOOT_RADIUS, limb, give, count in _FOOT_PAIRED)
    yield Sphere(joint, _INSTEP * (tip * FORWARD + down), _INSTEP_RADIUS, limb, _INSTEP_GIVE)


def _can_meet(body: Body, a: Sphere, b: Sphere) -> bool:
    """Whether two spheres are worth keeping apart. If either is the trunk's, it is `a`."""
    if not (a.paired and b.paired) or a.limb == b.limb:
        return False
    if a.limb == TRUNK and b.limb in FEET:  # a raised thigh meets the belly
        return a.joint > 0 and body.joints[b.joint].segment == "thigh" and _is_below_the_groin(body, b)
    if a.limb == TRUNK:
        offset = body.neutral[a.joint] + a.centre - body.neutral[b.joint] - b.centre
        return bool(length(offset) > _ALWAYS_OVERLAPPING * (a.radius + b.radius))
    if (a.limb in HANDS) != (b.limb in HANDS):  # an arm meets the leg on its own side, above the foot
        first = body.joints[a.joint]
        second = body.joints[b.joint]
        return first.side == second.side and "foot" not in (first.segment, second.segment)
    return a.limb in HANDS or (_is_below_the_groin(body, a) and _is_below_the_groin(body, b))


def _is_below_the_groin(body: Body, sphere: Sphere) -> bool:
    return body.joints[sphere.joint].segment != "thigh" or bool(length(sphere.centre) > _GROIN)


def _box(points: Reals, middle: Reals, half: tuple[float, ...]) -> tuple[Reals, Reals]:
    """The middle and the half sizes of the box round some skin; those given where there is too little of it."""
    if len(points) < _FEWEST:
        return middle, np.array(half)
    return box_middle(points), np.ptp(points, axis=0) / 2
