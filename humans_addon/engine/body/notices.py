"""What the user should know about how their character was read."""

from collections.abc import Iterator

import numpy as np

from ..errors import RigError
from ..maths import quaternion
from ..maths.arrays import FORWARD, Reals, box_middle, length
from .clearance import NeutralPose
from .feet import MeasuredFoot
from .mapping import Mapping
from .rest import Rest
from .skeleton import Skeleton
from .trunk import straighten_trunk

_TIPTOE = np.radians(15)
# No joint shows how a head is held, and hats and snouts mislead its skin, so these are only told.
_USUAL_BOW = np.radians(8)
_BOW = np.radians(22)  # either way from that
_TILT = np.radians(15)
_CROWN_PERCENTILE = 90  # of its skin's distance from the joint


def pose_notices(pose: NeutralPose, upright: Reals, feet: list[MeasuredFoot]) -> Iterator[str]:
    rest = pose.rest
    if lean := round(float(np.degrees(length(quaternion.to_vector(upright))))):
        yield f"The rest pose leans by {lean}°; the character was stood upright."
    if not rest.legs_stand:
        yield "The rest pose is not standing; the legs were straightened under the trunk."
    elif not lean and any(len(foot.skin) and quaternion.rotate(foot.turn, FORWARD)[2] > _TIPTOE for foot in feet):
        yield "The feet rest on tiptoe; they were laid flat. Shoes whose heels reach the floor stay as modelled."
    if straighten_trunk(rest):
        yield "The trunk or the neck is twisted or bent in the rest pose; it was straightened."
    if _head_is_askew(pose):
        yield "The head looks bowed, raised or tilted in the rest pose, and stays so. Straighten it if you wish."


def heel_notices(heels: tuple[float, ...]) -> Iterator[str]:
    if heels:
        yield (
            f"The feet point {np.degrees(heels[0]):.0f}° down in Pose Mode, so the character walks in heels that high. "
            "For flat feet, unlink the bake and clear their pose."
        )


def _head_is_askew(pose: NeutralPose) -> bool:
    """By both its middle and its far end, as seen from its joint. Long hair, below the joint, does not count."""
    skin = pose.skin(("head",)) - pose.at("head")
    if not len(skin := skin[skin[:, 2] > 0]):
        return False
    far = skin[length(skin) >= np.percentile(length(skin), _CROWN_PERCENTILE)]
    x, y, z = np.transpose([box_middle(skin), far.mean(0)])
    bow = np.arctan2(x, z) - _USUAL_BOW
    tilt = np.arctan2(y, z)
    return any(off.min() > most or off.max() < -most for off, most in ((bow, _BOW), (tilt, _TILT)))


def stray_notices(skeleton: Skeleton) -> Iterator[str]:
    """With no other skin, there is nothing that a bake could get right."""
    if skeleton.strays:
        text = (
            f"The mesh '{skeleton.strays[0]}' lies far from the bones that deform it, so it would fly apart as they "
            "move. Lay it over the armature in Rest Position, or export the character with its transforms applied."
        )
        if not skeleton.weighted:
            raise RigError(text)
        yield text


def skin_notices(rest: Rest, mapping: Mapping) -> Iterator[str]:
    """Only of a rig in one piece: in any other, loose bones go with the nearest joint or their constraints."""
    rig = rest.skeleton.hierarchy
    bones = [joint.bone for joint in rest.joints]
    thigh = bones[rest.chain("thigh", "L")[0]]
    if mapping.controls or rest.skeleton.is_control_rig or bones[0] not in rig.ancestors(thigh):
        return
    moved = {*bones, *rig.constrained}
    if loose := [bone for bone in rig.names if bone in rest.skeleton.skinned - moved and not rig.nearest(bone, moved)]:
        yield f"Part of the mesh follows '{loose[0]}', which hangs from no part of the body; parent that bone to one."
