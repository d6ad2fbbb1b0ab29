"""One sole through a clip: how low it is, and how far its stillest point moves.

A planted foot rolls from heel to toe, so no one point of it stays put. But in each frame some point does, unless the
foot slides.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..body.body import Body, outward_of
from ..maths import quaternion
from ..maths.arrays import Reals, cross, dot, length, unit
from .clip import Clip

FLESH = 0.015  # metres about the outline within which a foot may pivot
HEEL_WIDTH = 0.5  # of the width at the ball
TIP_WIDTH = 0.4
_TOELESS_BALL = 0.7  # of the way to the tip
_FLAT = np.radians(3)  # of tilt


@dataclass(frozen=True, eq=False)
class _Part:
    """The piece of a sole that one bone carries. Points are in the neutral pose, from the bone's joint."""

    position: Reals  # [frames, 3]
    rotation: Reals  # [frames, 4]
    outline: Reals  # [points, 3]
    flesh: float

    def path(self, point: Reals, frames: slice = slice(None)) -> Reals:
        return self.position[frames] + quaternion.rotate(self.rotation[frames], point)

    def stillest(self) -> Reals:
        """[frames - 1, 3] for each step, the point nearest to the axis of the screw that makes that step."""
        turn = quaternion.relative(self.rotation[:-1], self.rotation[1:])
        shift = quaternion.rotate(quaternion.inverse(self.rotation[:-1]), np.diff(self.position, axis=0))
        axis = unit(turn[:, 1:])
        sine = length(turn[:, 1:])
        across = shift - axis * dot(axis, shift)[:, None]
        on_axis = (across + cross(axis, shift) * (turn[:, 0] / np.maximum(sine, 1e-12))[:, None]) / 2
        on_axis[sine < 1e-7] = 0  # without a turn every point moves alike
        return _nearest_in_box(on_axis, axis, self.outline.min(0) - self.flesh, self.outline.max(0) + self.flesh)


def _nearest_in_box(origin: Reals, direction: Reals, low: Reals, high: Reals) -> Reals:
    """The point of a box nearest to each line. The distance's slope along a line is linear between the box's faces."""
    start = origin.T[:, None]  # [3, 1, lines]
    along = direction.T[:, None]
    low = low[:, None, None]
    high = high[:, None, None]
    safe = np.where(np.abs(along) < 1e-9, 1e-9, along)
    faces = np.concatenate([(low - start) / safe, (high - start) / safe])[:, 0]
    far = np.full((1, len(origin)), 10 * np.abs([low, high]).max())
    knots = np.concatenate([-far, np.clip(faces, -far, far), far])
    points = start + along * knots
    slope = (along * (points - np.clip(points, low, high))).sum(0) + 1e-6 * knots  # ties go to the joint's side
    lines = np.arange(len(origin))
    before = np.where(slope <= 0, knots, -np.inf).argmax(0), lines
    after = np.where(slope > 0, knots, np.inf).argmin(0), lines
    share = slope[before] / np.minimum(slope[before] - slope[after], -1e-18)
    best = knots[before] + share * (knots[after] - knots[before])
    return np.clip(origin + direction * best[:, None], low.ravel(), high.ravel())


def outlines(body: Body, side: str) -> dict[int, Reals]:
    """The foot's part of a sole and any toes', by joint: `[points, 3]` from that joint, in pairs from heel to tip."""
    inward = -outward_of(side)
    sole = body.soles[side == "R"]
    foot = body.index("foot", side)
    toes = body.chain("toe", side)
    x, y, _ = body.neutral[foot]

    def edge(ahead: float, width: float) -> list[list[float]]:
        return [[x + ahead, y + inward * width * reach, 0.0] for reach in (sole.inner, -sole.outer)]

    heel = edge(-sole.heel, HEEL_WIDTH)
    tip = edge(sole.tip, TIP_WIDTH)
    ball = edge(body.neutral[toes[0], 0] - x if toes else _TOELESS_BALL * sole.tip, 1.0)
    parts = {foot: heel + ball, toes[0]: ball + tip} if toes else {foot: heel + ball + tip}
    return {joint: np.array(outline) - body.neutral[joint] for joint, outline in parts.items()}


class SoleTrack:
    """Lengths are scaled to the standard leg. Step `i` leads from frame `i` to the next."""

    def __init__(self, clip: Clip, side: str) -> None:
        self.clip = clip
        self.side = side
        self._parts = [
            _Part(clip.positions[:, joint], clip.rotations[:, joint], outline, FLESH / clip.scale)
            for joint, outline in outlines(clip.body, side).items()
        ]
        self._points = [part.stillest() for part in self._parts]
        by_part = zip(self._parts, self._points, strict=True)
        moves = np.array([part.path(points, slice(1, None)) - part.path(points, slice(-1)) for part, points in by_part])
        self._carrier = np.round(length(moves), 9).argmin(0)
        self.moves: Reals = moves[self._carrier, np.arange(len(clip) - 1)] * clip.scale  # [steps, 3]

    @property
    def limb(self) -> str:
        return f"foot.{self.side}"

    @cached_property
    def outline(self) -> Reals:
        """[frames, points, 3] not scaled, in pairs of an inner and an outer point from heel to tip."""
        return np.stack([part.path(point) for part in self._parts for point in part.outline], axis=1)

    @cached_property
    def height(self) -> Reals:
        """[frames] of the outline's lowest point."""
        return self.outline[..., 2].min(1) * self.clip.scale

    def distance(self, point: Reals, frames: slice) -> Reals:
        """[frames] from the sole to a point of the world, such as one on a rung."""
        distances = []
        for part in self._parts:
            seen = quaternion.rotate(quaternion.inverse(part.rotation[frames]), point - part.position[frames])
            distances.append(length(seen - np.clip(seen, part.outline.min(0), part.outline.max(0))))
        return np.min(distances, axis=0) * self.clip.scale

    def off_a_wall(self, point: Reals, normal: Reals, frames: slice) -> Reals:
        """[frames] from the sole to the plane through a point."""
        gaps = [(part.path(corner, frames) - point) @ normal for part in self._parts for corner in part.outline]
        return np.maximum(np.min(gaps, axis=0), 0) * self.clip.scale

    @cached_property
    def roll(self) -> Reals:
        """[steps] radians that the part with the stillest point turns."""
        turns = np.array([quaternion.relative(part.rotation[:-1], part.rotation[1:]) for part in self._parts])
        return length(quaternion.to_vector(turns[self._carrier, np.arange(len(self._carrier))]))

    @cached_property
    def spin(self) -> Reals:
        """[steps] degrees that the foot turns about the vertical while it lies flat."""
        rotation = self._parts[0].rotation
        flat = np.hypot(rotation[:, 1], rotation[:, 2]) < np.sin(_FLAT / 2)
        step = quaternion.multiply(rotation[1:], quaternion.inverse(rotation[:-1]))
        return np.degrees(quaternion.to_vector(step)[:, 2]) * (flat[1:] & flat[:-1])

    def approach(self, frame: int, steps: int) -> Reals:
        """[steps] the upward speed, on its way there, of the point that the foot lands on at `frame`."""
        carrier = self._carrier[frame]
        path = self._parts[carrier].path(self._points[carrier][frame], slice(frame - steps, frame + 1))
        return np.diff(path[:, 2]) * self.clip.fps * self.clip.scale
