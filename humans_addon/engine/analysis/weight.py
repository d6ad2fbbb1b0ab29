"""Whether a clip's contacts can carry it: inverse dynamics of the body's point masses.

On each frame their accelerations and gravity ask for a force, and for a moment about the centre of mass. A foot or a
knee may push within its friction cone, and a hand may push or pull in any direction. What the best such forces leave
over is *unsupported*: an invisible wire would have to supply it. Forces are in body weights, and a moment counts as the
force that gives it at one leg's length.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..body.body import SIDES
from ..body.mass import GRAVITY, SHARES, centre_of_mass, point_masses
from ..maths import quaternion
from ..maths.arrays import FORWARD, UP, Indices, Mask, Reals, cross, dot, length, unit
from ..maths.nnls import nnls
from ..maths.signals import dilate, ramp, spans
from .clip import Clip
from .readings import Reading, peak
from .signals import GAUSSIAN_REACH, acceleration_of, gaussian, padded

SMOOTHING = 0.05  # seconds; a contact counts for twice this longer at either end, as its force is spread that far
_LEAST_SIGMA = 0.5  # frames that this must span
WINDOW = 0.3  # seconds over which what is unsupported is averaged
_FOOT_SMOOTHING = 0.015  # seconds
SHORTEST_FLIGHT = 0.25  # seconds
FREE_FALL = 0.9  # of gravity
FRICTION = 1.0
RATE = 60  # frames a second at which the forces are found, at most
CHUNK = 4000  # frames solved at once
# Metres, on the standard leg. A sole is generous, so that the measure errs toward accepting.
HALF_SOLE = 0.05
BEYOND_SOLE = 0.07
TOELESS_FOOT = 0.15
HALF_KNEE = 0.05
HALF_SEAT = 0.15
SLOW_FOOT = 0.4, 0.2  # a foot that nobody reports bears while slower than this m/s, plus this share of the pelvis's

_TOELESS_WAY = unit(FORWARD - 0.5 * UP)  # from the ankle to the ball
_CONE = np.array([(FRICTION * np.cos(angle), FRICTION * np.sin(angle), 1) for angle in np.arange(8) * np.pi / 4])
_LEAST_FRICTION = FRICTION * np.cos(np.pi / 8)  # between two edges of that cone
_ANY_WAY = np.concatenate([np.eye(3), -np.eye(3)])
_PATCH = np.array([(1, 1, 0), (1, -1, 0), (-1, -1, 0), (-1, 1, 0)])


class Support(NamedTuple):
    """A limb that can bear weight."""

    limb: str
    down: Mask  # [frames]
    corners: Reals  # [frames, corners, 3] in order round its outline
    ways: Reals  # [directions, 3] of the forces that it can take


@dataclass(frozen=True, eq=False)
class Weight:
    clip: Clip
    smoothing: float = SMOOTHING  # of the forces; the figures are defined for the usual one

    @cached_property
    def centre(self) -> Reals:
        """`[frames, 3]` the centre of mass."""
        return SHARES @ self._masses

    @cached_property
    def supports(self) -> list[Support]:
        return list(_supports(self.clip))

    @property
    def forces(self) -> dict[str, Reals]:
        """`[frames, 3]` on each limb. Where several could share a load, this is one way of doing so."""
        return self._solved[0]

    @property
    def remainder(self) -> Reals:
        """`[frames]` what is unsupported. Nothing is known of the first and last 0.2 s."""
        return self._solved[1]

    def readings(self) -> Iterator[Reading]:
        clip = self.clip
        if not self._is_measurable:
            return
        yield peak("unsupported", "body", _averaged(self.remainder, clip.fps))
        for first, stop in spans(~np.any([support.down for support in self.supports], axis=0)):
            if stop - first >= max(SHORTEST_FLIGHT * clip.fps, 3):
                falling = -acceleration_of(clip.times[first:stop], self.centre[first:stop, 2])
                yield Reading("flight_g", "body", first, falling / GRAVITY)

    def excess(self, limit: float) -> Reading | None:
        """The peak of what is unsupported, if that is over the limit. Only where it might be are the forces found."""
        if not self._is_measurable:
            return None
        fps = self.clip.fps
        remainder = self._upper_bound()
        doubtful = np.flatnonzero(dilate(_averaged(remainder, fps) > limit, round(WINDOW * fps) + 1))
        if len(doubtful):
            frames = doubtful[:: self._step]
            remainder[doubtful] = np.interp(doubtful, frames, self._solve(frames)[1])
        found = peak("unsupported", "body", _averaged(_without_ends(remainder, self._sigma), fps))
        return found if found.value > limit else None

    def _upper_bound(self) -> Reals:
        """On `remainder`, and far quicker: all the force acts at one place, along the soles or between them."""
        leg = self.clip.body.leg
        centre, wrench = self._wrench
        force = wrench[:, :3]
        moment = wrench[:, 3:] * leg
        left, right = (_middle_line(support.corners) - centre for support in self.supports[:2])
        on_left, on_right = self._bearing[:2]
        left, right = np.where(on_left[:, None], left, right), np.where(on_right[:, None], right, left)
        starts = np.stack([left[0], right[0], left[0], left[1]])
        ends = np.stack([left[1], right[1], *right[::-1]])
        # The moment that is left is linear along each of those lines, so its least is that of a parabola.
        short = moment - cross(starts, force)
        along = cross(ends - starts, force)
        share = ramp(dot(short, along) / np.maximum(dot(along, along), 1e-12))
        turning = length(short - share[..., None] * along).min(0) - HALF_SOLE / self.clip.scale * force[:, 2]
        slipping = length(force * [1, 1, 0]) - _LEAST_FRICTION * force[:, 2]
        standing = np.hypot(np.maximum(turning, 0) / leg, np.maximum(slipping, 0))
        return _without_ends(np.where(on_left | on_right, standing, np.sqrt((wrench**2).sum(1))), self._sigma)

    @property
    def _is_measurable(self) -> bool:
        return self.clip.times[-1] > 2 * GAUSSIAN_REACH * SMOOTHING and self._sigma >= _LEAST_SIGMA

    @property
    def _sigma(self) -> float:
        """`smoothing` in frames."""
        return self.smoothing * self.clip.fps

    @cached_property
    def _bearing(self) -> Mask:
        """`[supports, frames]` where each may take a force."""
        return np.array([dilate(support.down, round(2 * self._sigma) + 1) for support in self.supports])

    @property
    def _step(self) -> int:
        return max(round(self.clip.fps / RATE), 1)

    @cached_property
    def _masses(self) -> Reals:
        return point_masses(self.clip.body, self.clip.positions)

    @cached_property
    def _solved(self) -> tuple[dict[str, Reals], Reals]:
        count = len(self.clip)
        frames = np.arange(0, count, self._step)
        forces, remainder = self._solve(frames)

        def every_frame(values: Reals) -> Reals:
            return np.interp(np.arange(count), frames, values)

        by_limb = zip(self.supports, forces, strict=True)
        borne = {each.limb: np.stack([*map(every_frame, own.T)], axis=1) for each, own in by_limb}
        return borne, _without_ends(every_frame(remainder), self._sigma)

    def _solve(self, frames: Indices) -> tuple[Reals, Reals]:
        """`[supports, frames, 3]` forces, and what they leave."""
        centre, wrench = (part[frames] for part in self._wrench)
        forces = np.zeros((len(self.supports), len(frames), 3))
        left = length(wrench[:, :3]) ** 2 + length(wrench[:, 3:]) ** 2
        bearing = self._bearing[:, frames]
        for limbs in np.unique(bearing[:, bearing.any(0)], axis=1).T:
            alike = np.flatnonzero((limbs == bearing.T).all(1))
            for rows in np.array_split(alike, len(alike) // CHUNK + 1):
                columns = [self._columns(self.supports[i], frames[rows], centre[rows]) for i in np.flatnonzero(limbs)]
                weights = nnls(np.concatenate(columns, axis=1), wrench[rows])
                splits = np.cumsum([part.shape[1] for part in columns])[:-1]
                by_limb = zip(np.split(weights, splits, 1), columns, strict=True)
                borne = np.array([np.einsum("fc,fcr->fr", *pair) for pair in by_limb])
                forces[np.ix_(limbs, rows)] = borne[..., :3]
                left[rows] = np.square(wrench[rows] - borne.sum(0)).sum(1)
        return forces, np.sqrt(left)

    @cached_property
    def _wrench(self) -> tuple[Reals, Reals]:
        """The smoothed centre of mass, and `[frames, 6]` the force and the moment that the motion asks for."""
        clip = self.clip
        masses = gaussian(self._masses, self._sigma)
        pull = np.broadcast_to(UP, masses.shape)
        if len(clip) > 1:
            pull = pull + np.gradient(np.gradient(masses, axis=0), axis=0) * clip.fps**2 / GRAVITY
        centre = SHARES @ masses
        moment = SHARES @ cross(masses - centre[:, None], pull) / clip.body.leg
        return centre, np.concatenate([SHARES @ pull, moment], axis=1)

    def _columns(self, support: Support, frames: Indices, centre: Reals) -> Reals:
        """`[frames, corners * directions, 6]` the wrench of a unit push at each corner in each direction."""
        arms = (support.corners[frames] - centre[:, None])[:, :, None] / self.clip.body.leg
        moments = cross(arms, support.ways)
        return np.concatenate([np.broadcast_to(support.ways, moments.shape), moments], -1).reshape(len(frames), -1, 6)


def _middle_line(sole: Reals) -> Reals:
    """`[heel or tip, frames, 3]`, each as far from its end as from the sole's sides."""
    heel = sole[:, :2].mean(1)
    tip = sole[:, 2:].mean(1)
    inward = unit(tip - heel) * length(sole[:, 0] - heel)[:, None]
    return np.stack([heel + inward, tip - inward])


def _without_ends(remainder: Reals, sigma: float) -> Reals:
    edge = max(round(GAUSSIAN_REACH * sigma), 1)
    remainder[:edge] = remainder[-edge:] = 0
    return remainder


def _averaged(remainder: Reals, fps: float) -> Reals:
    width = max(round(WINDOW * fps), 1)
    return np.convolve(padded(remainder, width), np.ones(width) / width, "same")[width:-width]


def _supports(clip: Clip) -> Iterator[Support]:
    def reported(limb: str) -> Mask:
        down = np.zeros(len(clip), bool)
        for contact in (each for each in clip.contacts if each.limb == limb):
            down[np.searchsorted(clip.times, contact.start) : np.searchsorted(clip.times, contact.end, "right")] = True
        return down

    for side in SIDES:
        down = reported(f"foot.{side}") if clip.contacts else _slow(clip, side) & ~_falling(clip)
        yield Support(f"foot.{side}", down, _sole(clip, side), _CONE)
    for side in SIDES:
        if (down := reported(f"hand.{side}")).any():
            yield Support(f"hand.{side}", down, clip.at("hand", side)[:, None], _ANY_WAY)
        if (down := reported(f"knee.{side}")).any():
            yield Support(f"knee.{side}", down, clip.at("shin", side)[:, None] + HALF_KNEE / clip.scale * _PATCH, _CONE)
    if (down := reported("seat")).any():
        hips = (clip.at("thigh", "L") + clip.at("thigh", "R"))[:, None] / 2
        yield Support("seat", down, hips + HALF_SEAT / clip.scale * _PATCH, _CONE)


def _slow(clip: Clip, side: str) -> Mask:
    if len(clip) < 2:
        return np.ones(len(clip), bool)
    joints = [0, *clip.body.chain("foot", side), *clip.body.chain("toe", side)[:1]]
    speeds = length(np.gradient(gaussian(clip.positions[:, joints], _FOOT_SMOOTHING * clip.fps), axis=0)) * clip.fps
    return speeds[:, 1:].min(1) < SLOW_FOOT[0] + SLOW_FOOT[1] * speeds[:, 0]


def _falling(clip: Clip) -> Mask:
    """At the top of a jump the feet are slow, and yet bear nothing."""
    if len(clip) < 2:
        return np.zeros(len(clip), bool)
    height = gaussian(centre_of_mass(clip.body, clip.positions)[:, 2], SMOOTHING * clip.fps)
    return np.gradient(np.gradient(height)) * clip.fps**2 < -FREE_FALL * GRAVITY


def _sole(clip: Clip, side: str) -> Reals:
    size = 1 / clip.scale
    ankle = clip.at("foot", side)
    if clip.body.chain("toe", side):
        ahead = clip.at("toe", side) - ankle
    else:
        turned = clip.rotations[:, clip.body.index("foot", side)]
        ahead = quaternion.rotate(turned, _TOELESS_WAY) * TOELESS_FOOT * size
    along = unit(ahead * [1, 1, 0])
    across = cross(UP, along) * HALF_SOLE * size
    heel = ankle - (along + UP) * BEYOND_SOLE * size
    tip = ankle + ahead + along * BEYOND_SOLE * size
    return np.stack([heel + across, heel - across, tip - across, tip + across], axis=1)
