"""What the scan measures: joints where they really were, whether the engine, a user's keys or a capture put them there.

A rig can stretch or shift its bones, which a `Motion`'s rotations would hide. `conversion` makes a motion of a clip.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..body.body import STANDARD_LEG, Body
from ..maths import quaternion
from ..maths.arrays import (
    LEFT,
    Array,
    Mask,
    Reals,
    angle_between,
    length,
    point_of,
    running_total,
    transformed,
)
from ..motion import Contact, Motion
from ..scene.ground import Ground
from ..scene.world import World
from .signals import windows

LOOP_SEAM = (1.5, 10.0)  # degrees that a loop's end may be from its start: the mean joint, and the worst
_LEAPING = {"jump", "step_over", "drop", "vault", "mantle", "play"}  # stretches in which the body may leave the ground
_GAPE = 0.1  # metres on the standard leg: a loop that ends nearer to its start does not travel
_INSTANT = 1e-6  # seconds
_STEADYING = 0.5  # seconds on either side, over which the travel and the facing are taken
_GOING = 0.1, 0.3  # m/s on the standard leg, between which the heading goes over to the travel
_ASKEW = 25, 45  # degrees off the facing, between which it goes back
_UNDER_WAY = 0.1  # of its mean step, that a gait's first one is at least
_SHORTEST_LOOP = 5  # frames


@dataclass(frozen=True, eq=False)
class Clip:
    """Poses at an even rate, in the body's canonical frame."""

    body: Body
    fps: float
    frames: Array  # [frames] the number that the user knows each frame by
    positions: Reals  # [frames, joints, 3]
    rotations: Reals  # [frames, joints, 4] absolute, from the neutral pose
    contacts: tuple[Contact, ...] = ()  # in seconds from the first frame; without any they are detected
    skinned: bool = True  # without a skin the soles, and so the floor, are a guess
    ground: Ground | None = None  # the world's surfaces, if they are known
    among_obstacles: bool = False  # it crawls, climbs or swings
    jumps: bool = False  # it is known to
    urgent: bool = False
    # Each object that moves, as a ground of its own, with `[frames, 4, 4]` to its space at time 0. `ground` lacks them.
    movers: tuple[tuple[Ground, Reals], ...] = ()

    @classmethod
    def of(cls, motion: Motion, first_frame: int = 0, world: World | None = None) -> "Clip":
        times = motion.times
        fps = (len(times) - 1) / float(times[-1] - times[0]) if len(times) > 1 else 1.0
        contacts = tuple(replace(c, start=c.start - times[0], end=c.end - times[0]) for c in motion.contacts)
        clip = cls(motion.body, fps, first_frame + np.arange(len(times)), motion.positions, motion.rotations, contacts)
        gaits = {stretch.gait for stretch in motion.stretches}
        clip = replace(clip, among_obstacles=bool(gaits - {"walk", "jump", "sidle"}), jumps=bool(gaits & _LEAPING))
        return replace(clip.within(world, motion.moved), urgent=motion.urgent)

    def within(self, world: World | None, moved: Mapping[str, Reals] | None = None) -> "Clip":
        """`moved` is as a motion's."""
        if world is None or world.triangles is None:
            return self
        matrices = world.matrices(self.times, moved or {})
        if not matrices:
            return replace(self, ground=Ground(world, self.body))
        home = self.body.placement.matrix
        movers: tuple[tuple[Ground, Reals], ...] = tuple(
            (Ground(world.keeping(world.faces_of([name])), self.body), np.linalg.inv(own @ home) @ home)
            for name, own in matrices.items()
            if world.faces_of([name]).any()
        )
        still = ~world.faces_of(matrices)
        return replace(self, ground=Ground(world.keeping(still), self.body), movers=movers)

    @cached_property
    def views(self) -> tuple["Clip", ...]:
        """As still ground sees it, and then each object that moves. Each has the contacts that are with it."""
        if not self.movers:
            return (self,)
        views = [self._seen_from(ground, matrices) for ground, matrices in self.movers]
        names = {ground.solids.name_of(0) for ground, _ in self.movers}
        on_still_ground = tuple(each for each in self.contacts if each.object not in names)
        return replace(self, contacts=on_still_ground, movers=()), *views

    def _seen_from(self, ground: Ground, matrices: Reals) -> "Clip":
        def seen(contact: Contact) -> Contact:
            matrix = matrices[min(self.span(contact)[0], len(self) - 1)]
            return replace(contact, position=point_of(transformed(matrix, np.array(contact.position))))

        return replace(
            self,
            positions=transformed(matrices, self.positions),
            rotations=quaternion.multiply(quaternion.of_transform(matrices)[:, None], self.rotations),
            contacts=tuple(seen(each) for each in self.contacts if each.object == ground.solids.name_of(0)),
            ground=ground,
            movers=(),
        )

    def __len__(self) -> int:
        return len(self.frames)

    @cached_property
    def times(self) -> Reals:
        return np.arange(len(self)) / self.fps

    @property
    def scale(self) -> float:
        """What brings a length on this body to the standard leg."""
        return STANDARD_LEG / self.body.leg

    def span(self, contact: Contact) -> tuple[int, int]:
        """The indices of its first and last frames. Where it has none, the last comes before the first."""
        first = math.ceil((contact.start - _INSTANT) * self.fps)
        last = math.floor(min((contact.end + _INSTANT) * self.fps, len(self) - 1))
        return max(first, 0), max(last, -1)

    def during(self, contacts: Iterable[Contact]) -> Mask:
        """[frames] within any of these contacts."""
        during = np.zeros(len(self), bool)
        for first, last in map(self.span, contacts):
            during[first : last + 1] = True
        return during

    def at(self, segment: str, side: str = "") -> Reals:
        return self.positions[:, self.body.index(segment, side)]

    def bend(self, upper: str, middle: str, lower: str, side: str) -> Reals:
        """Degrees between a limb's two bones; 0 is straight."""
        first = self.at(middle, side) - self.at(upper, side)
        second = self.at(lower, side) - self.at(middle, side)
        return np.degrees(angle_between(first, second))

    def local(self, joint: int) -> Reals:
        """[frames, 4] a joint's rotation relative to its parent's; the pelvis's is absolute."""
        own = self.rotations[:, joint]
        return quaternion.relative(self.rotations[:, self.body.joints[joint].parent], own) if joint else own

    @cached_property
    def velocity(self) -> Reals:
        """[frames, 3] the pelvis's horizontal travel from half a second before to half a second after, per second."""
        first, last = windows(len(self), max(1, round(_STEADYING * self.fps)))
        travel = (self.positions[last, 0] - self.positions[first, 0]) * [1, 1, 0]
        return travel * (self.fps / np.maximum(last - first, 1))[:, None]

    @cached_property
    def facing(self) -> Reals:
        """[frames] radians: where the pelvis faces, over the same second."""
        first, last = windows(len(self), max(1, round(_STEADYING * self.fps)))
        total = running_total(quaternion.rotate(self.rotations[:, 0], LEFT))
        left = total[last + 1] - total[first]  # unlike its forward axis, this stays level when the body bends over
        return np.unwrap(np.arctan2(-left[:, 0], left[:, 1]))

    @cached_property
    def course(self) -> Reals:
        """[frames] radians from the facing to the travel: 0 ahead, a half turn backward."""
        return (np.arctan2(self.velocity[:, 1], self.velocity[:, 0]) - self.facing + np.pi) % (2 * np.pi) - np.pi

    @cached_property
    def heading(self) -> Reals:
        """[frames] radians: the travel of a body that goes ahead, and the facing of any other."""
        speed = length(self.velocity) * self.scale
        askew = np.degrees(np.abs(self.course))
        ahead = np.interp(speed, _GOING, (0, 1)) * np.interp(askew, _ASKEW, (1, 0))
        return self.facing + ahead * self.course

    def carried(self, velocity: Reals) -> "Clip":
        """The clip with a steady travel added."""
        return replace(self, positions=self.positions + self.times[:, None, None] * velocity)

    def repeated(self, count: int) -> "Clip":
        """A loop played `count` times, each from where the last one ended. One from stand to stand stays as it is."""
        if self.contacts or not self.period:
            return self
        steps = quaternion.apart(self.rotations[:-1], self.rotations[1:]).mean(1)
        return self.cycled(count) if steps[0] > _UNDER_WAY * steps.mean() else self

    def cycled(self, count: int) -> "Clip":
        """So many of its periods. A seam that gapes is closed over each."""
        turns, index = np.divmod(np.arange(count * self.period), self.period)
        pelvis = self.positions[:, 0]
        phase = (index / self.period)[:, None, None]
        repeats = self.period < len(self)
        lap = pelvis[-1] - pelvis[0] + (0 if repeats else (pelvis[-1] - pelvis[-2] + pelvis[1] - pelvis[0]) / 2)
        gape = lap * (np.array([np.hypot(*lap[:2])] * 2 + [abs(lap[2])]) * self.scale < _GAPE)
        positions = self.positions[index] + turns[:, None, None] * (lap - gape) - phase * gape
        seam = quaternion.to_vector(quaternion.relative(self.rotations[-1], self.rotations[0])) * repeats
        rotations = quaternion.multiply(self.rotations[index], quaternion.from_vector(seam * phase))
        return replace(self, frames=self.frames[index], positions=positions, rotations=rotations)

    @cached_property
    def period(self) -> int:
        """Frames per loop, or 0. A loop ends on its first pose, or one frame short of it."""
        if len(self) < _SHORTEST_LOOP:
            return 0
        poses = self.rotations
        ends = np.stack([poses[-1], quaternion.slerp(poses[-1], poses[1], 0.5)])
        repeats, continues = np.degrees(quaternion.apart(poses[0], ends))
        seam, period = (repeats, len(self) - 1) if repeats.mean() <= continues.mean() else (continues, len(self))
        closed = seam.mean() < LOOP_SEAM[0] and seam.max() < LOOP_SEAM[1]
        return period if closed else 0
