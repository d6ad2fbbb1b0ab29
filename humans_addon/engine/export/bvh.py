"""A motion as BVH: the mapped bones in anatomical order, in world space and scene units, with Y up.

Blender's own exporter drops the object's transform and writes Z up, so its files do not come back as they left.
"""

import re
from collections.abc import Iterator, Sequence
from typing import TextIO

import numpy as np

from ..body.body import Body
from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Reals, unit
from ..motion import Motion

_Y_UP = quaternion.about(FORWARD, -np.pi / 2)
_POSITION, _ROTATION = ["Xposition", "Yposition", "Zposition"], ["Zrotation", "Xrotation", "Yrotation"]


def write_bvh(file: TextIO, motion: Motion, fps: float, names: Sequence[str]) -> None:
    """`names` has one for each joint. The rest pose is the character's own, so rotations carry over to that rig."""
    body, placement = motion.body, motion.body.placement
    parents = [max(joint.parent, 0) for joint in body.joints]
    axes = quaternion.multiply(_Y_UP, placement.rotation)

    def at_rest(offsets: Reals, carriers: Reals) -> Reals:
        return placement.scale * quaternion.rotate(axes, quaternion.rotate(quaternion.inverse(carriers), offsets))

    offsets, tips = at_rest(body.offsets, body.straighten[parents]), at_rest(_tips(body), body.straighten)
    offsets[0] = 0  # some readers add it to the root's position, and others do not
    places = offsets * (
        np.ones((len(motion.times), 1, 1)) if motion.bone_stretch is None else motion.bone_stretch[..., None]
    )
    places[:, 0] = quaternion.rotate(_Y_UP, placement.to_world(motion.pelvis))

    turns = quaternion.multiply(quaternion.multiply(axes, motion.rotations), body.straighten)
    turns = quaternion.multiply(turns, quaternion.inverse(axes))
    turns[:, 1:] = quaternion.relative(turns[:, parents[1:]], turns[:, 1:])
    angles = _zxy_degrees(turns)

    moves = [index == 0 or bool(np.ptp(places[:, index], axis=0).any()) for index in range(len(parents))]
    columns: list[Reals] = []

    def describe(index: int) -> Iterator[str]:
        channels = _POSITION * moves[index] + _ROTATION
        columns.extend([places[:, index]] * moves[index] + [angles[:, index]])
        name = re.sub(r"\s", "_", names[index])
        inside = [_offset(offsets[index]), f"CHANNELS {len(channels)} {' '.join(channels)}"]
        children = [
            line for child, joint in enumerate(body.joints) if joint.parent == index for line in describe(child)
        ]
        inside += children or _block("End Site", [_offset(tips[index])])
        yield from _block(f"{'JOINT' if index else 'ROOT'} {name}", inside)

    lines = ["HIERARCHY", *describe(0), "MOTION", f"Frames: {len(motion.times)}", f"Frame Time: {1 / fps:.10f}"]
    file.write("\n".join(lines) + "\n")
    np.savetxt(file, np.concatenate(columns, axis=1), fmt="%.6f")


def _tips(body: Body) -> Reals:
    """[joints, 3] where each bone would end if it had no children, from its joint, in the neutral pose."""
    tips = 0.03 * body.leg * unit(body.offsets)
    for index, joint in enumerate(body.joints):
        if joint.segment == "head":
            tips[index] = max(body.height - body.neutral[index, 2], 0.1 * body.leg) * UP
        elif joint.segment in ("foot", "toe"):
            ankle = body.neutral[body.index("foot", joint.side)]
            tips[index] = ankle * (1, 1, 0) + body.soles[joint.side == "R"].tip * FORWARD - body.neutral[index]
        elif joint.segment == "hand":
            tips[index] = -0.15 * body.leg * UP
    return tips


def _zxy_degrees(turns: Reals) -> Reals:
    """Angles about Z, X and Y whose product in that order is each turn, with no wraps along the first axis."""
    # Two half-angle sums, which stay exact where X is a right angle and the matrix's entries would not.
    w, x, y, z = np.moveaxis(turns, -1, 0)
    total, difference = np.arctan2(z + y, w + x), np.arctan2(z - y, w - x)
    about_x = 2 * np.arctan2(np.hypot(w + x, z + y), np.hypot(w - x, z - y)) - np.pi / 2
    angles = np.stack([total + difference, about_x, total - difference], axis=-1)
    return np.degrees(np.unwrap((angles + np.pi) % (2 * np.pi) - np.pi, axis=0))


def _offset(point: Reals) -> str:
    return "OFFSET " + " ".join(f"{part:.6f}" for part in point)


def _block(title: str, inside: list[str]) -> list[str]:
    return [title, "{", *(f"\t{line}" for line in inside), "}"]
