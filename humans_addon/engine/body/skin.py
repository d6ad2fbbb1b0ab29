"""The body's skin by limb: where its points are in a pose, and what lies inside it."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import product

import numpy as np

from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Indices, Reals, dot, unit, vectors
from .body import FINGERS, SIDES, TWISTS, Body, Joint, outward_of
from .clearance import MOST_SPREAD

FLESH_GIVES = 0.017  # of the body's height: flesh and cloth give this much, and a hull is fuller than its skin
# Parts, and the limbs that must stay out of them. An upper arm always touches the armpit, and a thigh the other thigh.
KEPT_APART: dict[tuple[str, ...], list[tuple[str, ...]]] = {
    ("trunk", "head", "thigh.L", "thigh.R"): [("forearm.L", "hand.L"), ("forearm.R", "hand.R")],
    ("shin.R", "foot.R"): [("foot.L",)],
    ("shin.L", "foot.L"): [("foot.R",)],
    ("shin.R",): [("shin.L",)],
}

_LIMBS = {
    **dict.fromkeys(("pelvis", "spine", "clavicle", "breast", "buttock"), "trunk"),
    **dict.fromkeys(("neck", "head"), "head"),
    **dict.fromkeys((*FINGERS, "palm"), "hand"),
    **{twist: twist.removesuffix("_twist") for twist in TWISTS},
    "toe": "foot",
}
_DIRECTIONS = unit(np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if any(way)]))
_TURNS = np.arange(16) * np.pi / 8
_RING = vectors(np.cos(_TURNS), np.sin(_TURNS), 0.0)
_NORMALS = unit(np.vstack([_RING, _RING[::2] + UP, _RING[::2] - UP, UP, -UP])).astype(np.float32)  # of a hull's faces
_CHUNK = 3000  # pairs of a place and a hull that are tried at once, so that they stay in the cache
_CURL = 0.5  # how far a relaxed finger's tip comes toward the thigh, against its length
_BRUSH = 0.01  # legs by which fingers may reach into the thigh, since the gait holds the arms a little further out
_FEWEST = 8  # points that make a hull
# In legs, for a rig without skin: each segment's radius at its joint and at its end.
_ADULT = {
    "pelvis": (0.14, 0.13),
    "spine": (0.13, 0.13),
    "head": (0.1, 0.09),
    "thigh": (0.095, 0.06),
    "shin": (0.06, 0.035),
    "upper_arm": (0.05, 0.045),
    "forearm": (0.045, 0.03),
    "hand": (0.03, 0.02),
}
_LAST_BONES = {"head": 0.19, "hand": -0.19}  # how far up they reach
_SOLE = 0.03  # thick
_ALL = slice(None)


def limb_of(joint: Joint) -> str:
    """What a user would call the part that a joint moves."""
    name = _LIMBS.get(joint.segment, joint.segment)
    return name if name in ("trunk", "head") else f"{name}.{joint.side}"


@dataclass(frozen=True, eq=False)
class Hulls:
    """The convex hulls, k-DOPs, of some joints' skin in some poses.

    They are measured from the first joint, so single precision will do however far the body has gone.
    """

    origins: Reals  # [poses, 1, 3]
    moves: Reals  # [poses, hulls, 3, 4] into each joint's own space
    reaches: Reals  # [hulls, faces] along each normal

    def depths(self, places: Reals, poses: Indices | slice = _ALL, near: float = np.inf) -> Reals:
        """`[poses, hulls, places]` from `[poses, places, 3]`; negative outside.

        Where all of a pose's places are further than `near` from a hull, they are only at least as far as is said.
        That is much quicker: the face that best parts their middle from the hull stands for all of its faces.
        """
        moves = self.moves[poses]
        points = np.ones((len(places), 4, places.shape[1]), np.float32)
        points[:, :3] = (places - self.origins[poses]).swapaxes(1, 2)
        depths = np.zeros((*moves.shape[:2], places.shape[1]), np.float32)
        if near < np.inf:
            depths = self._bounds(moves, points)
        is_close = (depths >= -near).any(-1)
        step = _CHUNK // max(places.shape[1], 1) + 1
        for hull in np.flatnonzero(is_close.any(0)):
            close = np.flatnonzero(is_close[:, hull])
            for first in range(0, len(close), step):
                rows = close[first : first + step]
                along = _NORMALS @ (moves[rows, hull] @ points[rows]).swapaxes(0, 1).reshape(3, -1)
                along -= self.reaches[hull, :, None]
                depths[rows, hull] = -along.max(0).reshape(len(rows), -1)
        return depths

    def _bounds(self, moves: Reals, points: Reals) -> Reals:
        poses, hulls = moves.shape[:2]
        middles = moves.reshape(poses, 3 * hulls, 4) @ points.mean(-1, keepdims=True)
        faces = ((middles.reshape(-1, 3) @ _NORMALS.T).reshape(poses, hulls, len(_NORMALS)) - self.reaches).argmax(-1)
        planes = np.einsum("phi,phij->phj", -_NORMALS[faces], moves)
        planes[..., 3] += self.reaches[np.arange(hulls), faces]
        return planes @ points


class Skin:
    """Points are given by their indices in the body's skin, and poses as `[frames, joints, ...]`."""

    def __init__(self, body: Body) -> None:
        self.body = body
        self.limbs = np.array([limb_of(joint) for joint in body.joints])  # of each joint

    def points(self, limbs: Collection[str], among: Indices | None = None) -> Indices:
        among = np.arange(len(self.body.skin)) if among is None else among
        return among[np.array([limb in limbs for limb in self.limbs])[self.body.skin_joints[among]]]

    @cached_property
    def by_joint(self) -> dict[int, Indices]:
        order = np.argsort(self.body.skin_joints, kind="stable")
        joints, starts = np.unique(self.body.skin_joints[order], return_index=True)
        return dict(zip(joints.tolist(), np.split(order, starts[1:]), strict=False))

    @cached_property
    def outline(self) -> Indices:
        """Each joint's outermost points, which would be the first to touch anything flat."""
        reach = self.body.skin @ _DIRECTIONS.T
        outermost = [own[reach[own].argmax(0)] for own in self.by_joint.values()]
        return np.unique(np.concatenate([np.empty(0, int), *outermost]))

    def posed(self, rotations: Reals, positions: Reals, points: Indices, frames: Indices | slice = _ALL) -> Reals:
        """`[frames, points, 3]` by linear blend skinning, as one product of matrices."""
        used, weighted = _binding(self.body, points.astype(np.intp).tobytes())
        turns = quaternion.to_matrix(rotations[:, used][frames])
        moves = np.concatenate([turns, positions[:, used, :, None][frames]], axis=-1)
        rows = moves.transpose(2, 0, 1, 3).reshape(3 * len(moves), 4 * len(used))
        return (rows @ weighted).reshape(3, len(moves), len(points)).transpose(1, 2, 0)

    def padded(self, thickness: float) -> "Skin":
        """With each point moved outward, as from the middle of its joint's skin."""
        points = self.body.skin.copy()
        for own in self.by_joint.values():
            low, high = points[own].min(0), points[own].max(0)
            points[own] += thickness * unit((points[own] - (low + high) / 2) / (high - low + thickness))
        return Skin(replace(self.body, skin=points))

    def solid_joints(self, limbs: Collection[str]) -> list[int]:
        """Those of the limbs that have a hull."""
        return [joint for joint, own in self.by_joint.items() if self.limbs[joint] in limbs and len(own) >= _FEWEST]

    def hulls(self, rotations: Reals, positions: Reals, joints: list[int]) -> Hulls:
        origins = positions[:, joints[:1]]
        back = quaternion.to_matrix(rotations[:, joints]).swapaxes(-1, -2)
        moves = np.empty((*back.shape[:2], 3, 4), np.float32)
        moves[..., :3] = back
        moves[..., 3] = dot(back, (origins - positions[:, joints])[..., None, :])
        return Hulls(origins, moves, np.array([self._hulls[joint] for joint in joints]))

    def depths(self, rotations: Reals, positions: Reals, joints: list[int], places: Reals) -> Reals:
        """`[frames, joints, places]` inside the hull of each joint's skin; negative outside."""
        return self.hulls(rotations, positions, joints).depths(places)

    def spread_for_fingers(self) -> float:
        """The spread at which a hanging hand is clear of the thigh, if that is more than the body's."""
        body = self.body
        more = 0.0
        for side in SIDES:
            hand = self._hanging("hand", side)
            for thigh in self.solid_joints([f"thigh.{side}"]) if len(hand) else ():
                depths = (self._hulls[thigh] - (hand - body.neutral[thigh]) @ _NORMALS.T).min(1)
                drops = body.neutral[body.index("upper_arm", side), 2] - hand[:, 2]
                more = max(more, ((depths - _BRUSH * body.leg) / drops).max())
        return min(body.arm_spread + float(more), MOST_SPREAD)

    @cached_property
    def _hulls(self) -> dict[int, Reals]:
        """A hull spans the air between the body and a cape, or a sword on its back. The arms are known to hang freely
        at their spread, so it shrinks until they do."""
        body = self.body
        reach = (body.skin - body.neutral[body.skin_joints]).astype(np.float32) @ _NORMALS.T
        hulls = {joint: reach[own].max(0) for joint, own in self.by_joint.items()}
        hanging = np.concatenate([self._hanging("forearm", side) for side in SIDES])
        for joint in self.solid_joints(("trunk", "head")) if len(hanging) and body.arm_spread < MOST_SPREAD else ():
            hulls[joint] -= max((hulls[joint] - (hanging - body.neutral[joint]) @ _NORMALS.T).min(1).max(), 0)
        return hulls

    def _hanging(self, limb: str, side: str) -> Reals:
        body = self.body
        shoulder = body.neutral[body.index("upper_arm", side)]
        spread = quaternion.about(FORWARD, outward_of(side) * body.arm_spread)
        points = body.skin[self.points([f"{limb}.{side}"], self.outline)]
        return shoulder + quaternion.rotate(spread, points - shoulder)


@lru_cache(16)
def _binding(body: Body, packed: bytes) -> tuple[Indices, Reals]:
    """The joints that pull on some points, and `[joints * 4, points]` their weighted places in each."""
    points = np.frombuffer(packed, np.intp)
    shares = body.skin_shares[points]
    pulling = np.stack([body.skin_joints[points], body.skin_seconds[points]])
    used, slots = np.unique(pulling, return_inverse=True)
    weighted = np.zeros((len(points), len(used), 4))
    for joints, slot, weights in zip(pulling, slots.reshape(2, -1), (1 - shares, shares), strict=True):
        offsets = np.column_stack([body.skin[points] - body.neutral[joints], np.ones(len(points))])
        weighted[np.arange(len(points)), slot] += weights[:, None] * offsets
    return used, weighted.reshape(len(points), 4 * len(used)).T


@lru_cache(4)
def simplified_skin(body: Body) -> Skin:
    return Skin(simplified(body))


def simplified(body: Body) -> Body:
    """Quicker to pose: without fingers and other details, whose skin goes rigidly with the joints that carry them.

    A body without skin gets an adult's.
    """
    kept: list[int] = []
    carriers: list[int] = []
    for index, joint in enumerate(body.joints):
        carriers.append(carriers[joint.parent] if joint.is_detail else len(kept))
        kept += [] if joint.is_detail else [index]
    joints = [body.joints[index] for index in kept]
    body = body if len(body.skin) else with_guessed_skin(body)
    skin = body.skin.copy()
    owners = body.skin_joints
    segments = np.array([joint.part for joint in body.joints])[owners]
    for side in SIDES:
        fingers = np.isin(segments, [f"{finger}.{side}" for finger in FINGERS[1:]])
        for knuckle in body.chain("middle", side)[:1]:
            skin[fingers, 1] -= outward_of(side) * _CURL * np.maximum(body.neutral[knuckle, 2] - skin[fingers, 2], 0)
    return replace(
        body,
        joints=tuple(replace(joint, parent=carriers[joint.parent]) if joint.parent > 0 else joint for joint in joints),
        neutral=body.neutral[kept],
        straighten=body.straighten[kept],
        skin=skin,
        skin_joints=np.take(carriers, owners),
        skin_seconds=np.take(carriers, owners),
        skin_shares=np.zeros(len(skin)),
    )


def with_guessed_skin(body: Body) -> Body:
    """An adult's: a ring at either end of each main bone, and the corners of the soles."""
    parts: dict[int, Reals] = {}
    for index, joint in enumerate(body.joints):
        if joint.segment in _ADULT:
            start = body.neutral[index]
            following = (other for other, each in enumerate(body.joints) if _leads_on(index, joint, each))
            below = next(following, None)
            end = start + _LAST_BONES.get(joint.segment, 0) * body.leg * UP if below is None else body.neutral[below]
            rings = zip((start, end), _ADULT[joint.segment], strict=True)
            parts[index] = np.concatenate([at + radius * body.leg * _RING[::2] for at, radius in rings])
    for side, sole in zip(SIDES, body.soles, strict=True):
        inward = -outward_of(side)
        foot = body.index("foot", side)
        toes = body.chain("toe", side)
        ball = body.neutral[toes[0], 0] - body.neutral[foot, 0] if toes else sole.tip
        for carrier, edges in {foot: (-sole.heel, ball), **dict.fromkeys(toes[:1], (ball, sole.tip))}.items():
            corners = product(edges, (inward * sole.inner / 2, -inward * sole.outer / 2), (0, _SOLE * body.leg))
            parts[carrier] = body.neutral[foot] * [1, 1, 0] + np.array(list(corners))
    owners = np.repeat(list(parts), [len(part) for part in parts.values()])
    skin = np.concatenate(list(parts.values()))
    return replace(body, skin=skin, skin_joints=owners, skin_seconds=owners, skin_shares=np.zeros(len(skin)))


def _leads_on(index: int, joint: Joint, child: Joint) -> bool:
    return child.parent == index and child.side == joint.side and not child.is_detail
