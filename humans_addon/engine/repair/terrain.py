"""Sets a planted motion down on the world's ground: each stance as a whole, so that it stays planted."""

from dataclasses import replace

import numpy as np

from ..analysis.clip import Clip
from ..body.body import SIDES
from ..maths import quaternion
from ..maths.arrays import UP, Mask, Reals, point_of, unit, vectors
from ..maths.plane import ahead, flat, flattened
from ..motion import Contact, Motion
from ..scene.ground import STEEPEST, Ground
from .legs import settled
from .planting import PlantedStance, between_stances, feet_of, pelvis_rise
from .roll import FootPath

# Metres on the standard leg.
_SHIFTS = np.linspace(-0.18, 0.18, 37)  # along a foot, that are tried in search of a place to stand
_MARGIN = 0.025  # that the toes keep from a riser
_EVEN = 0.008  # within which a surface bears the sole
_ROUGHNESS = 15.0  # metres of shift that are worth one of roughness
_OVERHANG = 0.35  # and that are worth a whole sole in the air
_SAMPLES = 12  # along the sole


def down_of(motion: Motion) -> Mask:
    """[side, frames] from its contacts."""
    clip = Clip.of(motion)
    return np.array([clip.during(each for each in clip.contacts if each.limb == f"foot.{side}") for side in SIDES])


def set_down(motion: Motion, ground: Ground, fps: float) -> Motion:
    down = down_of(motion)
    clip = Clip.of(motion)
    feet = feet_of(motion, down)
    way = _way(motion, ground, motion.travel[0, 2])
    own = FootPath.both(motion)
    locked = [path.copy() for path in own]
    stances = []
    contacts = []
    for contact, timed in zip(motion.contacts, clip.contacts, strict=True):
        first, last = clip.span(timed)
        side = SIDES.index(contact.limb[-1])
        frames = slice(first, last + 1)
        ball, normal = _foothold(ground, contact, side, way[(first + last) // 2])
        tilt = quaternion.between(UP, normal)
        locked[side].ankle[frames] = ball + quaternion.rotate(tilt, own[side].ankle[frames] - contact.position)
        locked[side].rotation[frames] = quaternion.multiply(tilt, own[side].rotation[frames])
        rise = (locked[side].ankle[frames] - own[side].ankle[frames])[:, 2].mean()
        stances.append(PlantedStance(side, frames, 0.0, rise))
        contacts.append(replace(contact, position=point_of(ball), normal=point_of(normal), object=ground.name_at(ball)))
    rise = pelvis_rise(stances, len(clip), fps) if stances else way - motion.travel[:, 2]
    shift = rise[:, None] * UP
    paths = [between_stances(*each, shift, fps) for each in zip(own, locked, down, strict=True)]
    moved = replace(motion, pelvis=motion.pelvis + shift, travel=motion.travel + shift, contacts=tuple(contacts))

    def under(_: int, points: Reals) -> Reals:
        return np.nan_to_num(ground.heights(flattened(points), way[:, None]), nan=way.min() - ground.body.leg)

    return settled(moved, feet, paths, down, under, fps, is_uneven=True)


def _way(motion: Motion, ground: Ground, start: float) -> Reals:
    """[frames] the ground's height under the pelvis."""
    heights = ground.along(flattened(motion.pelvis), start)
    if np.isnan(heights).any():
        frame = int(np.isnan(heights).argmax())
        point = motion.pelvis[frame] * [1, 1, 0] + (heights[frame - 1] if frame else start) * UP
        raise ground.error(
            f"the clip leaves the ground of its world at {ground.place_text(point)}, "
            f"after {motion.times[frame]:.1f} s; extend the ground, or move or turn the character",
            point,
        )
    return heights


def _foothold(ground: Ground, contact: Contact, side: int, near: float) -> tuple[Reals, Reals]:
    """The ball's place and the sole's normal: on the plane under the foot, or else level on the highest tread."""
    body = ground.body
    sole = body.soles[side]
    size = body.size
    along = np.linspace(-sole.heel, sole.tip + _MARGIN * size, _SAMPLES) - body.balls[side, 0]
    outline = (along[:, None] + 0.5j * np.array([-sole.inner, sole.outer])).ravel() * ahead(contact.yaw)
    balls = flat(np.array(contact.position)) + _SHIFTS * size * ahead(contact.yaw)
    heights = np.nan_to_num(ground.heights(balls[:, None] + outline, near), nan=near - body.leg)

    basis = np.column_stack([outline.real, outline.imag, np.ones(len(outline))])
    planes = heights @ np.linalg.pinv(basis).T
    bumps = heights - planes @ basis.T
    planes[:, 2] += np.maximum(bumps.max(1) - _EVEN * size / 2, 0)
    too_steep = np.hypot(planes[:, 0], planes[:, 1]) > STEEPEST
    rough = _ROUGHNESS * np.ptp(bumps, axis=1) / size + too_steep

    tops = heights.max(1)
    borne = heights > tops[:, None] - _EVEN * size
    under_ball = np.abs(along).argmin()
    overhang = _OVERHANG * (1 - borne.mean(1)) + ~borne[:, 2 * under_ball : 2 * under_ball + 2].any(1)
    options = np.concatenate([planes, vectors(0.0, 0.0, tops)])
    far_below = np.abs(options[:, 2] - near) > ground.step
    best = int((np.concatenate([rough, overhang]) + np.tile(np.abs(_SHIFTS), 2) + far_below).argmin())
    ball = balls[best % len(balls)]
    slope_x, slope_y, height = options[best]
    return np.array([ball.real, ball.imag, height]), unit(np.array([-slope_x, -slope_y, 1.0]))
