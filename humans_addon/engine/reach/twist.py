"""Twist bones."""

from ..body.body import Body
from ..maths import quaternion
from ..maths.arrays import UP, Reals

_TWISTED_BY = {"forearm": "hand", "shin": "foot"}


def share_twist(body: Body, local: Reals) -> None:
    """Turns each twist bone, so that the skin winds evenly along its limb."""
    for index, joint in enumerate(body.joints):
        if not joint.segment.endswith("_twist"):
            continue
        segment = joint.segment.removesuffix("_twist")
        # An upper arm or a thigh turns as a whole and its twist bones hold back; a forearm or a shin's follow the end.
        source = _TWISTED_BY.get(segment, segment)
        share = joint.share if segment in _TWISTED_BY else joint.share - 1
        local[:, index] = quaternion.about(UP, share * quaternion.twist(local[:, body.index(source, joint.side)], UP))
