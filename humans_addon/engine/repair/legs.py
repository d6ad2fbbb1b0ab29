"""Brings the legs to feet that have been moved, and keeps the swinging ones clear of the ground."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ..body.body import FEET, SIDES
from ..body.kinematics import leg_joints
from ..body.skin import Skin
from ..maths import limb, quaternion
from ..maths.arrays import LEFT, UP, Mask, Reals, length, unit
from ..maths.signals import blur, dilate, duck, low_pass, smoothstep, spans
from ..motion import Motion
from ..motion.editing import bridged
from .roll import FootPath, RollingFoot

# The ground's height under `[frames, points, 3]` of one side's sole.
GroundUnder: TypeAlias = Callable[[int, Reals], Reals]

SLOWING = 0.08  # seconds in which a foot that leaves a stance takes up its own speed again
FADING = 0.25  # and its own path
_POP = 0.09  # seconds of radius: a knee that is straight for less has snapped
_KNEE_FLOOR = np.radians([1.5, 9])  # the least bend that a knee keeps, when it is straight for long and when it snaps
_ROUNDING = 0.06  # seconds of radius, over which a corner in a knee's curve is rounded
_RIPPLE = np.radians(0.3)  # that is no corner
_SUPPLE = np.radians(25)  # a knee that is bent further has none
_PASSES = 3  # lowering the pelvis, lifting the feet and rounding each undo a little of the others
_DUCKING = 0.07  # seconds of radius
_DUCKING_FOR_STEPS = 0.25
_ALONG = 5  # points from one corner of a sole to the next, between which an edge might pass
_CLEARANCE = 0.006  # metres on the standard leg, of a swinging foot
_LEAVING = 0.08  # seconds that it takes to get that high
_MOST_TOE_BEND = np.radians(20)
_BEDDING = 0.005  # metres on the standard leg, that a planted foot's skin may be off the ground either way
_MOST_BEDDING = 0.025  # any further, and it is over an edge
_MOST_POINTS = 150  # of a foot's skin


def settled(
    motion: Motion,
    feet: Sequence[RollingFoot],
    paths: Sequence[FootPath],
    down: Mask,
    ground: GroundUnder,
    fps: float,
    is_uneven: bool = False,
) -> Motion:
    """With its feet on those paths, but clear of the ground while they swing, and the pelvis low enough to reach."""
    ducking = _DUCKING_FOR_STEPS if is_uneven else _DUCKING
    upper, lower = motion.body.limb_bones[:, FEET, None]
    least = least_bends(motion)
    own = np.maximum(knee_bends(motion), least)
    near = [_nearness(each, fps) for each in down]
    paths = [_toes_clear(foot, path, near[foot.side], ground, fps) for foot, path in zip(feet, paths, strict=True)]
    for _ in range(_PASSES):
        reach = limb.span(upper, lower, least)
        room = np.min([_room(motion, side, paths[side], reach[side], near[side]) for side in (0, 1)], axis=0)
        motion = replace(motion, pelvis=motion.pelvis + duck(room, round(ducking * fps) + 1)[:, None] * UP)
        posed = _reaching(motion, paths, reach)
        lifts = [_lift(posed, foot, near[foot.side], ground, fps, is_uneven) for foot in feet]
        paths = [path._replace(ankle=path.ankle + lift[:, None] * UP) for path, lift in zip(paths, lifts, strict=True)]
        posed = _reaching(motion, paths, reach)
        rounded = own + low_pass(knee_bends(posed) - own, round(_ROUNDING * fps) + 1)
        least = np.maximum(least, np.minimum(rounded - _RIPPLE, _SUPPLE))
    return posed


def reached(motion: Motion, paths: Sequence[FootPath], freedom: Reals) -> Motion:
    """With its feet on those paths as they are. Where it has no `freedom`, from 0 to 1, a pose that has them stays."""
    upper, lower = motion.body.limb_bones[:, FEET, None]
    reach = limb.span(upper, lower, np.minimum(least_bends(motion), knee_bends(motion) + freedom * _KNEE_FLOOR[1]))
    room = np.min([_room(motion, side, paths[side], reach[side], np.ones(len(freedom))) for side in (0, 1)], axis=0)
    radius = round(_DUCKING_FOR_STEPS / 2 / (motion.times[1] - motion.times[0])) + 1
    drop = np.minimum(duck(room, radius) * freedom, room)
    return _reaching(replace(motion, pelvis=motion.pelvis + drop[:, None] * UP), paths, reach)


def _shins(motion: Motion) -> Reals:
    """[side, frames, 3] the way from each knee to its ankle, as the thigh sees it."""
    return quaternion.rotate(motion.local[:, leg_joints(motion.body)[1]], -UP).swapaxes(0, 1)


def knee_bends(motion: Motion) -> Reals:
    """[side, frames] radians between thigh and shin."""
    return np.arccos(np.clip(-_shins(motion)[..., 2], -1, 1))


def least_bends(motion: Motion) -> Reals:
    """[side, frames] that the knees must keep, so as not to pop. One that is bent sideways can never be straight."""
    radius = round(_POP / (motion.times[1] - motion.times[0])) + 1
    askew = np.arcsin(np.clip(_shins(motion)[..., 1], -1, 1))
    return np.hypot(np.clip(blur(knee_bends(motion), radius) / 2, *_KNEE_FLOOR), askew)


def with_own_knee(motion: Motion, side: int, path: FootPath, down: Mask, fps: float) -> FootPath:
    """While the foot swings, it is moved along its leg until the knee bends as it did."""
    upper, lower = motion.body.limb_bones[:, FEET[side]]
    hip = motion.positions[:, leg_joints(motion.body)[0, side]]
    own = np.maximum(knee_bends(motion), least := least_bends(motion))[side]
    change = np.maximum(limb.bend(upper, lower, length(path.ankle - hip)), least[side]) - own
    bend = own + bridged(change[:, None], down, SLOWING * fps, FADING * fps)[:, 0]
    swinging = hip + unit(path.ankle - hip) * limb.span(upper, lower, np.maximum(bend, least[side]))[:, None]
    return path._replace(ankle=np.where(down[:, None], path.ankle, swinging))


def _nearness(down: Mask, fps: float) -> Reals:
    """1 in a stance, and 0 once the foot has left it."""
    reach = int(np.ceil(_LEAVING * fps))
    return np.mean([dilate(down + 0.0, radius) for radius in range(1, reach + 1)], axis=0)


def _room(motion: Motion, side: int, path: FootPath, reach: Reals, near: Reals) -> Reals:
    """[frames] how much higher the hip could be. A swinging leg asks for nothing, as its foot can give way."""
    leg = path.ankle - motion.positions[:, leg_joints(motion.body)[0, side]]
    upright = np.sqrt(np.maximum(reach**2 - leg[:, 0] ** 2 - leg[:, 1] ** 2, (reach / 3) ** 2))
    return (upright + leg[:, 2]) * near


def _toes_clear(foot: RollingFoot, path: FootPath, near: Reals, ground: GroundUnder, fps: float) -> FootPath:
    """Toes that would drag as the foot swings bend up, which changes less than lifting the whole foot."""
    _, *toes = foot.points(path)
    if not toes:
        return path
    gaps = toes[0][..., 2] - ground(foot.side, toes[0])
    ball = gaps[:, :2].min(1)
    tip = gaps[:, 2:].min(1)
    span = length(toes[0][0, 2] - toes[0][0, 0])
    pitch, most = (np.arcsin(np.clip(drop / span, -1, 1)) for drop in (ball - tip, np.maximum(ball, 0)))
    room = np.where(near < 1, np.maximum(most - pitch, -_MOST_TOE_BEND) * (tip < span), 0.0)
    bend = duck(room, round(_DUCKING * fps) + 1) * smoothstep(1 - near)
    return path._replace(toes=quaternion.multiply(quaternion.about(LEFT, bend), path.toes))


def _lift(motion: Motion, foot: RollingFoot, near: Reals, ground: GroundUnder, fps: float, is_uneven: bool) -> Reals:
    """[frames] by which a swinging foot must rise, and a whole stance rise or fall to bed its skin in the ground."""
    size = motion.body.size
    down = near == 1
    outline = foot.points(FootPath.of(motion, foot.side))
    skin = _skin_points(motion, foot.side)
    if is_uneven:
        outline = [np.concatenate(np.linspace(part[:, :-2], part[:, 2:], _ALONG), axis=1) for part in outline]
    elif not skin.size:  # the toes' length is then a guess, and no reason to lift the foot
        outline = outline[:1]
    points = np.concatenate([*outline, skin], axis=1)
    gaps = points[..., 2] - ground(foot.side, points)
    bedding = np.zeros(len(near))
    for first, stop in spans(down) if skin.size else ():
        gap = gaps[first:stop, -skin.shape[1] :].min(1).clip(-_MOST_BEDDING * size, _MOST_BEDDING * size)
        spare = max(_BEDDING * size - np.ptp(gap) / 2, 0)
        middle = (gap.min() + gap.max()) / 2
        bedding[first:stop] = np.clip(middle, -spare, spare) - middle
    bedding = bridged(bedding[:, None], down, 1.0, FADING * fps)[:, 0]
    room = np.where(down, 0.0, gaps.min(1) + bedding - _CLEARANCE * size * smoothstep(1 - near))
    return bedding - np.minimum(duck(room, round(_DUCKING * fps) + 1) * smoothstep(1 - near), room)


def _skin_points(motion: Motion, side: int) -> Reals:
    """`[frames, points, 3]` of a foot's skin: the outermost, and a sample of the sole."""
    body = motion.body
    if not len(body.skin):
        return np.empty((len(motion.times), 0, 3))
    skin = Skin(body)
    own = skin.points([f"foot.{SIDES[side]}"])
    low = own[body.skin[own, 2] < body.ankles[side, 2] / 2]
    chosen = np.union1d(np.intersect1d(own, skin.outline), low[:: 1 + len(low) // _MOST_POINTS])
    return skin.posed(motion.rotations, motion.positions, chosen)


def _reaching(motion: Motion, paths: Sequence[FootPath], reach: Reals) -> Motion:
    """Two-bone IK by the least change: each knee only bends or straightens, and its thigh swings by the shortest arc.

    Unlike `bent_legs`, this leaves a knee whatever twist the animation gave it.
    """
    body = motion.body
    local = motion.local.copy(order="K")
    shins = _shins(motion)
    for side, (path, (hip, knee, ankle)) in enumerate(zip(paths, leg_joints(body).T, strict=True)):
        upper, lower = body.limb_bones[:, FEET[side]]
        target = path.ankle - motion.positions[:, hip]
        distance = np.minimum(length(target), reach[side])
        x, _, z = shins[side].T
        bend = np.arccos(np.clip(np.cos(limb.bend(upper, lower, distance)) / np.maximum(np.hypot(x, z), 1e-9), -1, 1))
        local[:, knee] = quaternion.multiply(quaternion.about(LEFT, bend - np.arctan2(-x, -z)), local[:, knee])
        thigh = motion.rotations[:, hip]
        leg = quaternion.rotate(thigh, body.offsets[knee] + quaternion.rotate(local[:, knee], body.offsets[ankle]))
        thigh = quaternion.multiply(quaternion.between(leg, target), thigh)
        local[:, hip] = quaternion.relative(local[:, 0], thigh)
        local[:, ankle] = quaternion.relative(quaternion.multiply(thigh, local[:, knee]), path.rotation)
        for toe in body.chain("toe", SIDES[side])[:1]:
            local[:, toe] = path.toes
    return replace(motion, local=local)
