"""The set as the character changes it, and the gestures by which it does."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..body.body import Body
from ..body.physique import Physique
from ..body.skin import Skin, simplified_skin, with_guessed_skin
from ..maths.arrays import Reals, transformed
from ..motion import Contact, Event, Motion, Stretch
from ..motion.editing import patched, sampled, touching_between
from ..scene.ground import Ground
from ..scene.world import Track, World
from .ride import Ride


class Gesture:
    """A layer over whatever the legs' action does, such as sitting or carrying. It is a function of the time alone."""

    start: float
    hands: tuple[str, ...] = ()  # the sides that it needs; targets let go of them
    prop: str = ""  # what those hold

    @property
    def end(self) -> float:
        """Infinite until it is known."""
        raise NotImplementedError

    @property
    def stretches(self) -> Sequence[Stretch]:
        """In which it has the trunk."""
        return ()

    @property
    def events(self) -> Sequence[Event]:
        return ()

    def pose(self, motion: Motion) -> Motion:
        """Of frames from its start to its end."""
        raise NotImplementedError

    def contacts(self, contacts: Sequence[Contact]) -> Sequence[Contact]:
        """The legs' own, as it changes them."""
        return contacts

    def move(self, motion: Motion, matrices: Reals) -> Reals:
        """`[frames, 4, 4]` of its prop as `Motion.moved` has them, given those without this gesture."""
        return matrices


class Stage:
    def __init__(self, body: Body, world: World) -> None:
        self.body = body
        self.world = world  # as it is at time 0, with its movements
        self.gestures: list[Gesture] = []
        # By prop: from its place at time 0 to where the character has left it. None while it is carried.
        self.left: dict[str, Reals | None] = {}
        self.bearers: dict[str, str] = {}  # by prop: the moving object on which it has been left
        self._still: tuple[set[str], Ground] | None = None
        self.ride = Ride(body, world.movements)
        self.people = {name: track for name, track in world.tracks.items() if track.is_character}

    @cached_property
    def skin(self) -> Skin:
        return Skin(self.body if len(self.body.skin) else with_guessed_skin(self.body))

    @cached_property
    def rough_skin(self) -> Skin:
        """Of the body without its fingers, on which tries are quicker."""
        return simplified_skin(self.body)

    def rough(self, motion: Motion) -> Motion:
        kept = [index for index, joint in enumerate(self.body.joints) if not joint.is_detail]
        return replace(motion, body=self.rough_skin.body, local=motion.local[:, kept])

    def skin_of(self, motion: Motion) -> Skin:
        return self.rough_skin if motion.body is self.rough_skin.body else self.skin

    @cached_property
    def physique(self) -> Physique:
        return Physique(self.body)

    @property
    def is_still(self) -> bool:
        """Whether the set is, and stays, as it was at time 0."""
        return not self.left and not self.world.movements

    @property
    def stretches(self) -> list[Stretch]:
        return sorted((each for gesture in self.gestures for each in gesture.stretches), key=lambda each: each.start)

    @property
    def busy_until(self) -> float:
        """When the trunk is free again."""
        return max((each.end for each in self.stretches), default=-math.inf)

    def still_ground(self) -> Ground:
        """Of all that has never moved."""
        world = self.world
        moving = {*world.movements, *(part for name in self.left for part in world.parts_of(name))}
        if self._still is None or self._still[0] != moving:
            self._still = moving, Ground(world.keeping(~world.faces_of(moving)), self.body)
        return self._still[1]

    def matrix(self, name: str, times: Reals | float) -> Reals:
        """`[..., 4, 4]` from an object's place at time 0 to where it is then, if nobody touches it again."""
        left = self.left.get(name)
        movement = self.world.movements.get(name if left is None else self.bearers.get(name, ""))
        moved = np.broadcast_to(np.eye(4), (*np.shape(times), 4, 4)) if movement is None else movement.at(times)
        return moved if left is None else moved @ left

    def moving_with(self, name: str) -> list[str]:
        """The objects of the set that move just as this one does."""
        movements = self.world.movements
        own = movements.get(name)
        return [
            other for other, each in movements.items() if own and np.allclose(each.matrices, own.matrices, atol=1e-4)
        ]

    def matrices(self, time: float, times: Mapping[str, float]) -> dict[str, Reals]:
        """Of all that has moved, at that time or at one of its own."""
        matrices = {name: self.matrix(name, times.get(name, time)) for name in self.world.movements}
        for name in (name for name, left in self.left.items() if left is not None):
            matrix = self.matrix(name, times.get(self.bearers.get(name, ""), time))
            matrices |= dict.fromkeys((name, *self.world.parts_of(name)), matrix)
        return matrices

    def set_with(self, matrices: Mapping[str, Reals]) -> World:
        """The still set with its objects there, and without what is carried."""
        tracks = dict(self.world.tracks)
        for name in self.left.keys() & matrices.keys():
            tracks[name] = Track(np.zeros(1), transformed(matrices[name], tracks[name].points[:1]))
        world = replace(self.world.placed(matrices), tracks=tracks)
        carried = [part for name, left in self.left.items() if left is None for part in world.parts_of(name)]
        return world.keeping(~world.faces_of(carried)) if carried else world

    def posed(self, motion: Motion) -> Motion:
        """Hands come last, as they are placed from the trunk."""
        for gesture in sorted(self.gestures, key=lambda gesture: bool(gesture.hands)):
            if (frames := (motion.times > gesture.start) & (motion.times < gesture.end)).any():
                motion = patched(motion, frames, gesture.pose(sampled(motion, frames)))
        return motion

    def moved(self, motion: Motion) -> dict[str, Reals]:
        """As `Motion.moved`, for a finished motion."""
        moved: dict[str, Reals] = {}
        for gesture in (gesture for gesture in self.gestures if gesture.prop):
            own = self.world.movement_of(gesture.prop)
            untouched = np.tile(np.eye(4), (len(motion.times), 1, 1)) if own is None else own.at(motion.times)
            moved[gesture.prop] = gesture.move(motion, moved.get(gesture.prop, untouched))
        return moved

    def with_props(self, motion: Motion) -> World:
        """The world, in which a look or a hand finds each prop where this motion has it."""
        tracks = dict(self.world.tracks)
        for name, matrices in self.moved(motion).items():
            tracks[name] = Track(
                motion.times, transformed(matrices, np.tile(tracks[name].points[0], (len(matrices), 1)))
            )
        return replace(self.world, tracks=tracks)

    def recorded(self, motion: Motion, since: float) -> Motion:
        """With the gestures' contacts, events and stretches after `since`."""
        now = float(motion.times[-1])
        contacts: Sequence[Contact] = motion.contacts
        for gesture in self.gestures:
            contacts = gesture.contacts(contacts)
        touching = touching_between(contacts, since, now)
        events = (event for gesture in self.gestures for event in gesture.events if since < event.time <= now)
        stretches = list(motion.stretches)
        for own in self.stretches:
            own = replace(own, start=max(own.start, since), end=min(own.end, now))
            if own.start < own.end:
                parts = [
                    part
                    for each in stretches
                    for part in (
                        replace(each, end=min(each.end, own.start)),
                        replace(each, start=max(each.start, own.end)),
                    )
                ]
                stretches = [own, *(part for part in parts if part.start < part.end)]
        return replace(
            motion,
            contacts=tuple(sorted(touching, key=lambda contact: contact.start)),
            events=tuple(sorted((*motion.events, *events), key=lambda event: event.time)),
            stretches=tuple(sorted(stretches, key=lambda stretch: stretch.start)),
        )
