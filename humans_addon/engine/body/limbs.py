"""The rotations that take legs, arms and hands from any rest pose to the neutral one."""

import numpy as np

from ..maths import quaternion
from ..maths.arrays import UP, Reals, angle_between, cross, dot, length, unit
from .body import ARM, FINGERS, LEG, outward_of
from .rest import SAME_POINT, Rest, aligning

# Between these bends a limb's plane goes from noise (a knock knee, a carrying angle) to showing its hinge.
_KNEE_SHOWS = np.radians([15, 25])
_ELBOW_SHOWS = np.radians([8, 16])
_TURNED_OUT = np.radians(35)  # more than a foot turns on its own leg
_THUMB_INSET = np.radians(30)  # how far round from the index finger's edge toward the palm a thumb lies
_FLEXION_PLANE = np.radians(60)  # either way from where a limb should fold
_SLIGHT_BEND = np.radians(35)  # any other way, this much is no flexion
_STANDS_OFF = 0.05  # of the palm's length, from its middle line


def straighten_leg(rest: Rest, side: str) -> dict[int, Reals]:
    """By joint: the thigh's rotation and the shin's."""
    thigh, shin, foot = (rest.chain(segment, side)[0] for segment in LEG)
    return dict(zip((thigh, shin), _hang(rest.points[[thigh, shin, foot]], -1, _KNEE_SHOWS), strict=True))


def turned_in(rest: Rest, side: str, leg: dict[int, Reals], foot: Reals) -> dict[int, Reals]:
    """The straightened `leg`, turned with its foot. Far out, that is the hip's doing, which a straight knee hides."""
    hip, knee, ankle = (rest.at(segment, side) for segment in LEG)
    shin = leg[rest.chain("shin", side)[0]]
    turn = quaternion.twist(quaternion.multiply(foot, quaternion.inverse(shin)), UP)
    if abs(turn) < _TURNED_OUT or angle_between(hip - knee, knee - ankle) > _KNEE_SHOWS[0]:
        return leg
    return {joint: quaternion.multiply(quaternion.about(UP, turn), own) for joint, own in leg.items()}


def straighten_arm(rest: Rest, side: str) -> dict[int, Reals]:
    """By joint: the rotations of the arm, the hand and the four fingers."""
    upper_arm, forearm, hand = (rest.chain(segment, side)[0] for segment in ARM)
    upper, lower = _hang(rest.points[[upper_arm, forearm, hand]], 1, _ELBOW_SHOWS)
    palm = _palm(rest, side, lower)
    # Shared between elbow and wrist, the turn that brings the palm to the thigh wrings the skin least.
    pronation = quaternion.twist(quaternion.multiply(palm, quaternion.inverse(lower)), UP)
    turns = {upper_arm: upper, forearm: quaternion.multiply(quaternion.about(UP, pronation / 2), lower), hand: palm}
    for finger in FINGERS[1:]:
        chain = rest.chain(finger, side)
        turn = palm
        for joint in chain:
            end = rest.points[joint + 1] if joint != chain[-1] else rest.tip(joint)
            turns[joint] = turn = turn if end is None else _pointed_down(turn, end - rest.points[joint])
    return turns


def _pointed_down(turn: Reals, direction: Reals) -> Reals:
    """`turn`, and then the least that makes `direction` point down."""
    return quaternion.multiply(quaternion.between(quaternion.rotate(turn, direction), -UP), turn)


def _hang(points: Reals, folds: int, shows: Reals) -> tuple[Reals, Reals]:
    """Both bones' rotations, for a limb whose end `folds` forward (1) or backward (-1)."""
    upper, lower = unit(np.diff(points, axis=0))
    turn = quaternion.between(upper, -UP)
    x, y, z = quaternion.rotate(turn, lower)
    bend = np.arctan2(np.hypot(x, y), -z)
    plane = np.arctan2(folds * y, folds * x)
    if abs(plane) < _FLEXION_PLANE or bend > _SLIGHT_BEND:
        turn = quaternion.multiply(quaternion.about(UP, -plane * np.interp(bend, shows, [0, 1])), turn)
    return turn, _pointed_down(turn, lower)


def _palm(rest: Rest, side: str, forearm: Reals) -> Reals:
    """The hand's rotation: knuckles down and the index finger's ahead. Without fingers it goes with the forearm."""
    wrist = rest.at("hand", side)
    knuckles = np.array([rest.at(finger, side) for finger in FINGERS[1:] if rest.chain(finger, side)])
    if not len(knuckles) or length(along := knuckles.mean(0) - wrist) < SAME_POINT * rest.leg:
        return forearm
    if _stands_off(across := knuckles[0] - knuckles[-1], along):
        return aligning(along, across)
    thumb = rest.chain("thumb", side)
    if thumb and _stands_off(across := rest.points[thumb[:2][-1]] - wrist, along):
        inset = quaternion.about(UP, -outward_of(side) * _THUMB_INSET)
        return quaternion.multiply(inset, aligning(along, across))
    return _pointed_down(forearm, along)


def _stands_off(across: Reals, along: Reals) -> bool:
    return bool(length(cross(across, along)) > _STANDS_OFF * dot(along, along))
