"""The rotations that square a trunk which rests twisted, bowed or bent sideways, and a neck that leans or droops."""

import numpy as np

from ..maths import quaternion
from ..maths.arrays import FORWARD, LEFT, Reals
from .rest import Rest

_USUAL_PITCH = np.radians(-4)  # of the line from the hips to the shoulders
_BOW = np.radians(17)  # by which it may differ
_NECK_LEAN = np.radians(12)
_NECK_DROOP = np.radians(70)  # forward: what no one is modelled with
_NECK_PITCH = np.radians(25)  # and what it is brought to
_SHORTEST_NECK = 0.03  # legs: a shorter one shows no direction
_SHORTEST_VERTEBRA = 0.02  # likewise


def straighten_trunk(rest: Rest) -> dict[int, Reals]:
    """By joint; none where the trunk stands as modelled. The rest pose must be upright, in the canonical axes."""
    spine = rest.chain("spine")
    turns = _unwrung(rest, spine) if rest.is_wrung else _unbowed(rest, spine)
    chest = turns.get(spine[-1], quaternion.IDENTITY)
    if neck := rest.chain("neck"):
        x, y, z = quaternion.rotate(chest, rest.at("head") - rest.at("neck"))
        lean = np.arctan2(y, np.hypot(x, z))
        droop = np.arctan2(x, z)
        roll = lean * (abs(lean) > _NECK_LEAN)
        pitch = (_NECK_PITCH - droop) * (droop > _NECK_DROOP)
        if (roll or pitch) and np.sqrt(x**2 + y**2 + z**2) > _SHORTEST_NECK * rest.leg:
            raised = quaternion.multiply(quaternion.about(FORWARD, roll), quaternion.about(LEFT, pitch))
            turns[neck[0]] = quaternion.multiply(raised, chest)
    return turns


def _unwrung(rest: Rest, spine: list[int]) -> dict[int, Reals]:
    chest = quaternion.to_vector(quaternion.between(rest.across("upper_arm"), LEFT))
    return {joint: quaternion.from_vector(chest * count / len(spine)) for count, joint in enumerate(spine, 1)}


def _unbowed(rest: Rest, spine: list[int]) -> dict[int, Reals]:
    """Nothing shows where the bow begins, so each bone is stood up by itself."""
    shoulders = rest.middle("upper_arm")
    x, _, z = shoulders - rest.middle("thigh")
    if abs(np.arctan2(x, z) - _USUAL_PITCH) < _BOW:
        return {}
    nape = (*rest.chain("neck"), *rest.chain("head"))[0]
    x, _, z = np.diff(rest.points[[*spine, nape]], axis=0).T
    pitches = np.where(np.hypot(x, z) > _SHORTEST_VERTEBRA * rest.leg, np.arctan2(x, z), _USUAL_PITCH)
    return dict(zip(spine, quaternion.about(LEFT, _USUAL_PITCH - pitches), strict=True))
