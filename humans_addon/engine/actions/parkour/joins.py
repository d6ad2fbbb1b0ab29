"""A move as a motion that continues the gait at both ends.

The optimiser's body has fewer parts than the gait moves. What it leaves out is inertialized.
"""

from dataclasses import replace
from functools import partial

import numpy as np

from ...body.body import HANDS, SIDES
from ...maths import quaternion
from ...maths.arrays import LEFT, Reals
from ...maths.signals import blur, dilate, ease, spans
from ...motion import Motion
from ...motion.editing import Feet, inertialized, planted
from ...reach.fingers import closed_hand, raised_hand
from ...scene.distance import DistanceField
from ...solve.posed import ARMS, FREEDOM, LEGS, LOOSE, Posed, toe_bend

MARGIN = 2  # frames beyond either end of a move, from which inertialization takes its rates
_FADING, _SLOWING = 0.3, 0.12  # seconds in which a neighbour's own pose, and its own speed, die away
_STOPPING = 0.03  # and the speed of the ball of a foot that is down
_UNBENDING = 0.13  # half of the seconds in which toes straighten
_OPENING = 0.24  # seconds before a hand is on its hold, and after, at which its fingers are half way
_SETTLING = 0.1  # and in which they come down on it
_FINGER, _BARE_PAD = 0.006, 0.02  # metres more that a finger keeps from what it bears on; a thicker palm is gloved


def joined(posed: Posed, field: DistanceField, before: Motion, after: Motion) -> Motion:
    """The poses, which run from `MARGIN` frames before a move to as many after it, made one with the gaits'.

    `before` and `after` have the same frames, but only those about the move's start and its end count.
    """
    body, size = before.body, before.body.size
    rate = body.tempo / (before.times[1] - before.times[0])
    holding = np.flatnonzero((posed.aims[:, ARMS, FREEDOM] < 1e-9).any(1))
    last = len(before.times) - 1 - MARGIN
    fades = np.minimum(_FADING * rate, [holding.min(initial=last) - MARGIN, last - holding.max(initial=MARGIN)])

    # A foot that is in the air at an end has lost the gait's pose by the time that it is down.
    loose = posed.aims[MARGIN : last + 1, LEGS, LOOSE] > 1e-9
    swings = np.array([each.argmin(0) for each in (loose, loose[::-1])])
    foot_fades = np.where(swings > 0, np.minimum(swings, _FADING * rate), _FADING * rate)[..., None]

    def carried(offsets: list[Reals], fades: Reals = fades, most: Reals | float = _SLOWING) -> Reals:
        """`offsets` are those of the two gaits."""
        slowing = np.minimum(most * rate, fades)
        leaving: Reals = inertialized(offsets[0], MARGIN, 1, fades[0], slowing[0])
        leaving[: MARGIN + 1] = offsets[0][: MARGIN + 1]
        arriving: Reals = inertialized(offsets[1], last, -1, fades[1], slowing[1])
        arriving[last:] = offsets[1][last:]
        return leaving + arriving

    def turned(own: Reals, others: list[Reals], fades: Reals = fades) -> Reals:
        offsets = [quaternion.to_vector(quaternion.relative(own, other)) for other in others]
        return quaternion.multiply(own, quaternion.from_vector(carried(offsets, fades)))

    local = posed.local()
    _pose_fingers(posed, field, before, after, local, rate)
    pelvis = posed.pelvis * size
    pelvis = pelvis + carried([gait.pelvis - pelvis for gait in (before, after)])
    motion = replace(before, pelvis=pelvis, local=turned(local, [before.local, after.local]))

    # Each foot turns about its ball, which stays where it is.
    feet = [Feet.of(gait) for gait in (before, after)]
    rotations = posed.end_turns[:, LEGS]
    balls = size * posed.ends[:, LEGS] + quaternion.rotate(rotations, body.balls)
    offsets = [each.ankles + quaternion.rotate(each.rotations, body.balls) - balls for each in feet]
    balls = balls + carried(offsets, foot_fades, np.where(swings > 0, _SLOWING, _STOPPING)[..., None])
    turns = turned(rotations, [each.rotations for each in feet], foot_fades)
    motion = planted(motion, Feet(balls - quaternion.rotate(turns, body.balls), turns))
    if body.has_toes:
        toes = [body.chain("toe", side)[0] for side in SIDES]
        bent = quaternion.multiply(rotations, quaternion.about(LEFT, -_toe_bends(posed, rate)))
        motion.local[:, toes] = quaternion.relative(
            turns, turned(bent, [before.rotations[:, toes], after.rotations[:, toes]], foot_fades)
        )
    return motion


def _toe_bends(posed: Posed, rate: float) -> Reals:
    """`[frames, side]`. The toes lie level near the ground, and straighten away from it."""
    radius = round(_UNBENDING * rate)
    near: Reals = blur(dilate(1.0 * (posed.aims[:, LEGS, LOOSE].T < 1e-9), radius), radius)
    return near.T * toe_bend(posed.physique, posed.tilt[:, LEGS])


def _pose_fingers(posed: Posed, field: DistanceField, before: Motion, after: Motion, local: Reals, rate: float) -> None:
    """They hang as the gait has them, are raised as the hand comes and goes, and lie on whatever it presses."""
    body = posed.physique.body
    details = [index for index, joint in enumerate(body.joints) if joint.is_detail]
    share = ease(np.linspace(0, 1, len(local)))[:, None]
    local[:, details] = quaternion.slerp(before.local[:1, details], after.local[-1:, details], share)
    flesh = _FINGER + max(posed.physique.pad - _BARE_PAD, 0.0)
    for hand, side in zip(HANDS, SIDES, strict=True):
        held = 1 - posed.aims[:, hand, FREEDOM]
        opened = blur(dilate(1.0 * (held > 1 - 1e-9), radius := round(_OPENING * rate)), radius // 2)
        settled = blur(1.0 * (held > 1 - 1e-9), round(_SETTLING * rate))
        raised = raised_hand(body, side)
        for first, last in spans(opened > 1e-9):
            firmest = first + held[first:last].argmax()
            gap = partial(_gap, field, flesh, posed.ends[firmest, hand], posed.end_turns[firmest, hand])
            for joint, turn in closed_hand(body, side, posed.physique.fingers, gap, pressing=True).items():
                turns = quaternion.slerp(raised[joint], turn, settled[first:last])
                local[first:last, joint] = quaternion.slerp(local[first:last, joint], turns, opened[first:last])


def _gap(field: DistanceField, flesh: float, wrist: Reals, turn: Reals, points: Reals) -> Reals:
    return field.at(wrist + quaternion.rotate(turn, points))[0] - flesh
