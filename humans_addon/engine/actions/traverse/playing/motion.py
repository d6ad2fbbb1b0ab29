"""A performance as the engine's `Motion`, in the body's own metres and seconds."""

import math

import numpy as np

from ....body.body import SIDES
from ....maths import quaternion
from ....maths.arrays import LEFT, UP, Array, point_of
from ....motion import Contact, Motion
from ....solve.figure import FEET, HANDS, LIMBS
from ....solve.kinematics import FREEDOM, Posed, toe_bend
from ....solve.stance import NOD, YAW, Z
from .fingers import pose_fingers
from .refine import Performance


def motion_of(performance: Performance, times: Array, start: float) -> Motion:
    """At those times of the clip, in which it begins at `start`."""
    figure, score = performance.site.figure, performance.score
    own = (times - start) / math.sqrt(figure.size)
    posed = performance.at(own)
    local = _rotations(posed)
    pose_fingers(performance, posed, own, local)
    travel = posed.pose[:, :3].copy()
    floors = [stance.place[2] if stance.gait != "swing" else np.nan for stance in score.stances]
    known = ~np.isnan(floors)
    travel[:, Z] = np.interp(own, score.times[known], np.array(floors)[known])
    return Motion(
        body=figure.body,
        times=times,
        pelvis=posed.places[0] * figure.size,
        local=local,
        travel=travel * figure.size,
        heading=posed.pose[:, YAW],
        contacts=_contacts(performance, start),
    )


def _rotations(posed: Posed) -> Array:
    figure = posed.figure
    body, local = figure.body, np.tile(quaternion.IDENTITY, (len(posed.pose), len(figure.at), 1))

    def relative(parent: Array, child: Array) -> Array:
        return quaternion.from_matrix(parent.swapaxes(-1, -2) @ child)

    local[:, 0] = quaternion.from_matrix(posed.pelvis)
    local[:, list(figure.spine)] = relative(posed.turns[0], posed.turns[1])[:, None]
    neck = body.chain("neck")[:1]
    local[:, [*neck, figure.head]] = quaternion.about(LEFT, posed.pose[:, NOD] / (1 + len(neck)))[:, None]
    bases = posed.bases.copy()
    for limb, side in zip(HANDS, SIDES, strict=True):
        for clavicle in body.chain("clavicle", side)[:1]:
            local[:, clavicle] = quaternion.from_matrix(posed.collars[:, limb])
            bases[:, limb] = bases[:, limb] @ posed.collars[:, limb]
    lower, end = relative(posed.upper_turns, posed.lower_turns), relative(posed.lower_turns, posed.end_turns)
    # The forearm takes half of the hand's turn about it, so that the wrist's skin is not wrung.
    half = quaternion.about(UP, quaternion.twist(end[:, :2], UP) / 2)
    lower[:, :2], end[:, :2] = quaternion.multiply(lower[:, :2], half), quaternion.relative(half, end[:, :2])
    for bones, rotations in zip(figure.bones.T, (relative(bases, posed.upper_turns), lower, end), strict=True):
        local[:, bones] = rotations
    for limb, side in zip(FEET, SIDES, strict=True):
        bend = toe_bend(figure, posed.tilt[:, limb]) * (1 - posed.aims[:, limb, FREEDOM])
        local[:, list(body.chain("toe", side)[:1])] = quaternion.about(LEFT, -bend)[:, None]
    return local


def _contacts(performance: Performance, start: float) -> tuple[Contact, ...]:
    size, score = performance.site.figure.size, performance.score
    spans = [(name, *span[:2], span[2].at) for limb, name in enumerate(LIMBS) for span in score.holding(limb)]
    for limb, side in zip(FEET, SIDES, strict=True):
        spans += [(f"knee.{side}", *span[:2], np.array(span[2].knee)) for span in score.holding(limb, knee=True)]
    pace = math.sqrt(size)
    return tuple(
        Contact(name, start + a * pace, start + b * pace, point_of(point * size)) for name, a, b, point in spans
    )
