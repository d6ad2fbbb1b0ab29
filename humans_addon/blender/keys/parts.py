"""Which of the keyed bones decide where a foot is."""

from collections.abc import Iterable

from ...engine.body.body import LEG
from .moves import Poser
from .rigify import leg_controls

_LEG_SEGMENTS = (*LEG, "toe", "thigh_twist", "shin_twist", "buttock")


def leg_joints(poser: Poser, sides: Iterable[str]) -> list[int]:
    """The pelvis, and the legs of those sides."""
    return [0, *(joint for side in sides for segment in _LEG_SEGMENTS for joint in poser.body.chain(segment, side))]


def leg_bones(poser: Poser, side: str) -> set[str]:
    """The bones of the pelvis and one leg, or their controls, with all that they hang from."""
    joints = leg_joints(poser, side)
    if poser.character.mapping.controls:
        names = leg_controls(poser, joints, side)
    else:
        names = {poser.body.joints[joint].bone for joint in joints}
        tops = (poser.body.joints[poser.body.index(segment, side)].bone for segment in ("thigh", "foot"))
        names |= {bone.name for top in tops for bone in poser.bones[top].children}
    return names | {bone.name for name in names for bone in poser.bones[name].parent_recursive}
