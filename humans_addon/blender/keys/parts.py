"""Which joints belong to the parts of the body that a job keys."""

from collections.abc import Iterable

from ...engine.body.body import ARM, FINGERS, LEG, Body, Joint
from ...engine.job.job import Job

_SEGMENTS = {
    "legs": ("pelvis", *LEG, "toe", "thigh_twist", "shin_twist", "buttock"),
    "spine": ("spine", "breast"),
    "head": ("neck", "head"),
    "arm": ("clavicle", *ARM, "upper_arm_twist", "forearm_twist"),
    "fingers": (*FINGERS, "palm"),
}


def keyed_joints(body: Body, job: Job) -> set[int]:
    parts = job.keyed_parts
    return {index for index, joint in enumerate(body.joints) if _part(joint) in parts}


def leg_joints(body: Body, sides: Iterable[str]) -> set[int]:
    """The pelvis, and the legs of those sides."""
    return {index for index, joint in enumerate(body.joints) if _part(joint) == "legs" and joint.side in ("", *sides)}


def _part(joint: Joint) -> str:
    part = next(part for part, segments in _SEGMENTS.items() if joint.segment in segments)
    return f"{part}.{joint.side}" if part in ("arm", "fingers") else part
