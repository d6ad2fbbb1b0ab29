"""Skeleton + mapping -> body."""

from dataclasses import astuple, replace

import numpy as np

from ..errors import RigError
from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Reals, length
from ..maths.lines import along_segment
from ..notice import Kind, Notice
from . import clearance
from .body import BELOW, LEG, SIDES, TWISTS, Body, Joint, Placement, Sole
from .detect import detect
from .feet import MeasuredFoot, measure_foot
from .limbs import straighten_arm, straighten_leg, turned_in
from .mapping import Mapping
from .matching import match
from .notices import heel_notices, pose_notices, skin_notices, stray_notices
from .rest import Rest, check_humanoid, facing
from .skeleton import Skeleton
from .skin import Skin, simplified
from .trunk import straighten_trunk
from .virtual import completed

_PLAUSIBLE = (0.2, 10.0)  # metres; a character of any other height is a person in the wrong units
_PERSON = 1.75  # metres
_SKIN_POINTS = 6000
_BACKWARD = -0.5  # the cosine of a foot's turn from ahead
_MOST_HIP_SLOPE = 0.5  # its sine
_MOST_LEAN = np.pi / 4  # beyond which a body lies rather than stands
_ON_THE_LINE = 1e-4  # of a limb's segment, beside it
_AT_THE_TOP = 0.05  # and along it


def measure(
    skeleton: Skeleton, mapping: Mapping | None = None, height: float | None = None, heels: tuple[float, ...] = ()
) -> Body:
    """The body of `skeleton`. Given a `height` in metres, it is scaled to that, and so moves as such a person.

    `heels` are the radians by which its feet and its toes point further down when it stands than they do at rest.
    """
    strays = tuple(stray_notices(skeleton))
    found = match(skeleton.hierarchy, mapping) if mapping else detect(skeleton)
    skeleton = completed(skeleton, found.joints)
    world = Rest(skeleton, found.joints)
    check_humanoid(world)
    heading, upright = facing(world)
    hips = world.middle("thigh")
    turn = quaternion.multiply(upright, quaternion.about(UP, -heading))
    rest = Rest(skeleton.moved(lambda points: quaternion.rotate(turn, points - hips)), world.joints)

    turns, feet = _straighten(rest, heels)
    figure = _stand(rest, turns, feet)
    tall = clearance.height(figure)
    scale, notices = _scale(tall, skeleton.metres_per_unit, height)
    notices += (*pose_notices(figure, upright, feet), *skin_notices(rest, found.mapping), *heel_notices(heels), *strays)
    left, right = (Sole(*(size / scale for size in astuple(foot.sole))) for foot in feet)
    sample = figure.own[:: 1 + len(figure.own) // _SKIN_POINTS]
    origin = _origin(world, upright) + _floor(rest, feet, upright) * UP
    body = Body(
        joints=tuple(_with_share(rest, index) for index in range(len(rest.joints))),
        neutral=figure.points / scale,
        straighten=quaternion.multiply(turns, upright),
        soles=(left, right),
        leg_gap=clearance.leg_gap(figure) / scale,
        arm_spread=clearance.arm_spread(figure),
        height=tall / scale,
        placement=Placement(origin, heading, scale, skeleton.metres_per_unit),
        notices=tuple(Notice(text, Kind.CHARACTER) for text in notices),
        skin=figure.vertices[sample] / scale,
        skin_joints=rest.skin_owners[sample],
        skin_seconds=rest.skin_seconds[sample],
        skin_shares=np.zeros(len(sample)) if skeleton.skin_shares is None else skeleton.skin_shares[sample],
    )
    return replace(body, arm_spread=Skin(simplified(body)).spread_for_fingers()) if len(sample) else body


def _straighten(rest: Rest, heels: tuple[float, ...]) -> tuple[Reals, list[MeasuredFoot]]:
    """[joints, 4] each joint's rotation from the upright rest pose to the neutral one, and the two feet."""
    own = {0: quaternion.IDENTITY, 1: quaternion.IDENTITY} | straighten_trunk(rest)
    feet = []
    for side in SIDES:
        leg = straighten_leg(rest, side)
        feet.append(measure_foot(rest, side, leg[rest.chain("shin", side)[0]], heels))
        own |= turned_in(rest, side, leg, feet[-1].turn) | straighten_arm(rest, side)
        own |= {rest.chain("foot", side)[0]: feet[-1].turn} | dict.fromkeys(rest.chain("toe", side), feet[-1].toes)
    if all(quaternion.rotate(foot.turn, FORWARD)[0] < _BACKWARD for foot in feet):
        raise RigError(
            "Both feet point backward, so left and right are swapped. Swap them in the names or the mapping."
        )
    own[0] = _level_soles(rest, feet)
    for index, joint in enumerate(rest.joints[1:], 1):
        own.setdefault(index, own[joint.parent])
    return np.array([own[index] for index in range(len(rest.joints))]), feet


def _level_soles(rest: Rest, feet: list[MeasuredFoot]) -> Reals:
    """The pelvis's rotation that squares the hips, and puts both soles on the floor if one leg is the longer."""
    left, right = (
        foot.ankle + length(np.diff([rest.at(segment, side) for segment in LEG], axis=0)).sum()
        for side, foot in zip(SIDES, feet, strict=True)
    )
    hips = rest.across("thigh")
    rise = np.clip((left - right) / length(hips), -_MOST_HIP_SLOPE, _MOST_HIP_SLOPE)
    return quaternion.between(hips, np.array([0, np.sqrt(1 - rise**2), rise]))


def _stand(rest: Rest, turns: Reals, feet: list[MeasuredFoot]) -> clearance.NeutralPose:
    points = np.zeros_like(rest.points)
    for index, joint in enumerate(rest.joints[1:], 1):
        offset = rest.points[index] - rest.points[joint.parent]
        points[index] = points[joint.parent] + quaternion.rotate(turns[joint.parent], offset)
    hips, ankles = (points[[rest.chain(segment, side)[0] for side in SIDES]] for segment in ("thigh", "foot"))
    points -= [*hips.mean(0)[:2], np.min(ankles[:, 2] - [foot.ankle for foot in feet])]
    owners = rest.skin_owners
    skin = points[owners] + quaternion.rotate(turns[owners], rest.skeleton.skin - rest.points[owners])
    return clearance.NeutralPose(rest, points, skin)


def _origin(world: Rest, upright: Reals) -> Reals:
    """Level with the hips. Someone who only leans is stood upright over their feet, and anyone else over their hips."""
    hips = world.middle("thigh")
    leans = world.legs_stand and 0 < length(quaternion.to_vector(upright)) < _MOST_LEAN
    return hips + leans * (world.middle("foot") - hips) * (1 - UP)


def _floor(rest: Rest, feet: list[MeasuredFoot], upright: Reals) -> float:
    """The height over the hips of the lowest point of the feet, as they rest in the world."""
    soles = [
        foot.skin if len(foot.skin) else rest.at("foot", side)[None] - foot.ankle * UP
        for side, foot in zip(SIDES, feet, strict=True)
    ]
    return float(quaternion.rotate(quaternion.inverse(upright), np.concatenate(soles))[:, 2].min())


def _scale(tall: float, metres_per_unit: float, height: float | None) -> tuple[float, tuple[str, ...]]:
    """Scene units per metre of a body that is `tall` units high, and what the user should know of that."""
    if height is not None:
        if not 0 < height < np.inf:
            raise RigError(f"A height of {height} m makes no sense. Give a positive one, or none.")
        return tall / height, ()
    if _PLAUSIBLE[0] <= tall * metres_per_unit <= _PLAUSIBLE[1]:
        return 1 / metres_per_unit, ()
    notice = (
        f"The character is {tall * metres_per_unit:.3g} m tall, which looks like the wrong units: "
        f"it moves as a person of {_PERSON} m would. Set 'height' to change that."
    )
    return tall / _PERSON, (notice,)


def _with_share(rest: Rest, index: int) -> Joint:
    """A twist bone shows as much twist as lies above it; one at the very top of a lower limb, half."""
    joint = rest.joints[index]
    if joint.segment not in TWISTS:
        return joint
    top = rest.points[joint.parent]
    following = rest.chain(BELOW[rest.joints[joint.parent].segment], joint.side)[0]
    along, beside = along_segment(rest.points[index], top, rest.points[following])
    lower = joint.segment in ("forearm_twist", "shin_twist")
    below = rest.joints[following].bone
    carries = below in rest.skeleton.connected and joint.bone in rest.skeleton.hierarchy.ancestors(below)
    if carries and beside > _ON_THE_LINE:
        return replace(joint, share=float(not lower))  # twisting would swing the next joint off its place
    share = float(np.clip(along, 0, 1))
    return replace(joint, share=0.5 if share < _AT_THE_TOP and lower else share)
