"""Standing and walking on something that moves.

The gait plans on still ground, in a space of its own. Each foot is then carried from there by whatever it stands on,
changing over in the air, and the upright body goes with the two.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ..body.body import SIDES, Body
from ..maths import quaternion
from ..maths.arrays import UP, Reals, length, point_of, transformed
from ..maths.signals import ease, mix, ramp
from ..motion import Contact, Motion
from ..motion.editing import Feet, carried, planted, within_reach
from ..scene.world import Movement

# Metres and seconds, on the standard leg.
ADRIFT = 0.3  # the furthest that a bearer may be from where a step onto it was planned
_BODY_LAG = 0.25  # before a foot lifts and after it lands, in which the body changes over
_LANDED = 0.5  # in which a foot changes over that has come down in another action
_SOFTNESS = 1e-4, 0.015  # of the legs' reach: as the gait has it, and the most that is added
_APART = 0.02  # between a foot's way and the body's, at which it all is


@dataclass(frozen=True, eq=False)
class _Change:
    """A foot goes over to another bearer."""

    lift: float
    land: float
    bearer: str | None  # None: still ground
    base: Reals  # [4, 4] from the gait's space to that of the bearer at time 0, in the body's frame


class Ride:
    def __init__(self, body: Body, movements: Mapping[str, Movement]) -> None:
        self._body = body
        self._movements = movements
        self._world = body.placement.matrix
        self._changes = tuple([_Change(-np.inf, -np.inf, None, np.eye(4))] for _ in SIDES)

    @property
    def has_begun(self) -> bool:
        return any(len(changes) > 1 for changes in self._changes)

    def bearer(self, now: float) -> str | None:
        """Of the foot that has last set out."""
        return self._latest(now).bearer

    def frames(self, now: float, time: float, place: Reals) -> tuple[Reals, Reals]:
        """Two `[4, 4]` from the gait's space to the body's frame at a `time`, on the bearer that it has `now`.

        The first is level, and agrees with the second at that place.
        """
        whole = self._map(self._latest(now), np.array([time]))
        return _levelled(whole, place[None])[0], whole[0]

    def note(
        self, now: float, steps: Iterable[tuple[float, Contact]], frame: Reals, matrices: Mapping[str, Reals]
    ) -> None:
        """Takes the latest plan's steps, each with the time at which it lifts.

        They were planned with the gait's space at `frame`, and the objects moved by their `matrices`.
        """
        for changes in self._changes:
            changes[1:] = [change for change in changes[1:] if change.lift < now]
        for lift, contact in steps:
            changes, others = self._changes[:: 1 if contact.limb[-1] == SIDES[0] else -1]
            bearer = contact.object if contact.object in self._movements else None
            if bearer == changes[-1].bearer or contact.start <= changes[-1].land:
                continue
            land = contact.start
            lift = max(lift, land - _LANDED * self._body.tempo)
            base = others[-1].base if others[-1].bearer == bearer else self._base(bearer, frame, matrices)
            change = _Change(lift, land, bearer, base)
            before, after = (self._map(each, np.array([land]))[0] for each in (changes[-1], change))
            if length(transformed(before - after, np.array(contact.position))) > 2 * ADRIFT * self._body.size:
                change = replace(change, base=base @ np.linalg.inv(after) @ before)
            changes.append(change)

    def applied(self, motion: Motion) -> Motion:
        motion = replace(motion, body=self._body)
        if not self.has_begun:
            return motion
        times = motion.times
        own = Feet.of(motion)
        lag = _BODY_LAG * self._body.tempo
        body = _levelled(np.mean([self._carrying(side, times, lag) for side in range(2)], axis=0), motion.travel)
        maps = [self._carrying(side, times, 0.0) for side in range(2)]
        ankles = np.stack([transformed(maps[side], own.ankles[:, side]) for side in range(2)], axis=1)
        turns = quaternion.of_transform(np.stack(maps, axis=1))
        feet = Feet(ankles, quaternion.multiply(quaternion.normalised(turns), own.rotations))
        apart = length(ankles - transformed(body, own.ankles)).max(1) / self._body.size
        softness = mix(*_SOFTNESS, ease(apart / _APART)) * self._body.size
        motion = planted(within_reach(carried(motion, body), feet, softness), feet)
        return replace(
            motion,
            contacts=tuple(map(self._contact, motion.contacts)),
            landings=tuple(map(self._contact, motion.landings)),
        )

    def _latest(self, now: float) -> _Change:
        return max(
            (change for changes in self._changes for change in changes if change.lift < now), key=lambda each: each.land
        )

    def _base(self, bearer: str | None, frame: Reals, matrices: Mapping[str, Reals]) -> Reals:
        if bearer is None:
            return frame
        return np.linalg.inv(self._world) @ np.linalg.inv(matrices[bearer]) @ self._world @ frame

    def _map(self, change: _Change, times: Reals) -> Reals:
        if change.bearer is None:
            return np.tile(change.base, (len(times), 1, 1))
        return np.linalg.inv(self._world) @ self._movements[change.bearer].at(times) @ self._world @ change.base

    def _carrying(self, side: int, times: Reals, lag: float) -> Reals:
        """`[times, 4, 4]`"""
        first, *later = self._changes[side]
        maps = self._map(first, times)
        for change in later:
            share = (
                ramp((times - change.lift + lag) / (change.land - change.lift + 2 * lag)) if change.land > 0 else 1.0
            )
            maps = mix(maps, self._map(change, times), np.reshape(ease(share), (-1, 1, 1)))
        return maps

    def _contact(self, contact: Contact) -> Contact:
        """Where it is as it begins."""
        side = int(contact.limb[-1] == SIDES[1])
        (matrix,) = self._carrying(side, np.array([contact.start]), 0.0)
        position = point_of(transformed(matrix, np.array(contact.position)))
        yaw = contact.yaw + float(np.arctan2(matrix[1, 0], matrix[0, 0]))
        bearer = next(each.bearer for each in reversed(self._changes[side]) if each.land <= contact.start + 1e-6)
        return replace(contact, position=position, yaw=yaw, object=contact.object or bearer)


def _levelled(matrices: Reals, places: Reals) -> Reals:
    """Without their tilt. They still take the places to the same points."""
    turn = quaternion.about(
        UP, np.arctan2(matrices[:, 1, 0] - matrices[:, 0, 1], matrices[:, 0, 0] + matrices[:, 1, 1])
    )
    return quaternion.to_transform(turn, transformed(matrices, places) - quaternion.rotate(turn, places))
