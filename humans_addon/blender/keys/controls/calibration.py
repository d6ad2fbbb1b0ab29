"""Measures how each chosen control acts: about which axes, and what takes it along."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ....engine.body.body import BELOW, Body
from ....engine.body.mapping import IK_ROLES
from ....engine.maths import quaternion
from ....engine.maths.arrays import unit
from ..moves import ALONG_BONE, RestPose
from .found import OBJECT, ROOT, TORSO, ControlLimb, Mover, Turner
from .responses import FULL, SOME, Responses

_SAME_AXES = 0.35  # between two rotation matrices, in the Frobenius norm: about 15°


def above(body: Body, joint: int) -> Iterator[int]:
    while joint > 0:
        joint = body.joints[joint].parent
        yield joint


class Calibration:
    """`turners` has the control, and `observed` the bone that shows its effect, for each joint."""

    def __init__(
        self,
        rest: RestPose,
        responses: Responses,
        limbs: list[ControlLimb],
        turners: dict[int, str],
        observed: dict[int, str],
        root: str,
    ) -> None:
        self._rest = rest
        self._body = rest.body
        self._responses = responses
        self._limbs = limbs
        self._turners = turners
        self._observed = observed
        self._root = root
        self._bones = rest.character.real_bones_by_joint
        self._base = rest.character.base_joint

    def turners(self, movers: dict[str, Mover], roles: dict[str, tuple[str, ...]]) -> list[Turner]:
        main = [self._turner(joint, control) for joint, control in self._turners.items()]
        return [*main, *self._tip_turners(movers, roles), *self._remainders(main)]

    def _carriers(self, joint: int) -> dict[int, str]:
        """The controls that may take a joint along, the nearest first."""
        line = (*above(self._body, joint), TORSO)
        return {each: self._turners[each] for each in line if each in self._turners and each != joint}

    def _turner(self, joint: int, control: str) -> Turner:
        bone = self._observed.get(joint, self._bones[self._base])
        carriers = self._carriers(joint)
        turner = self._measured(control, joint, bone, carriers | {ROOT: self._root})
        trunk = (name for each, name in self._turners.items() if each >= 0 and not self._body.joints[each].side)
        shared = sum(self._responses.turn(name, bone) for name in trunk if name != control)
        own = self._body.joints[max(joint, 0)]
        if turner.swing is not None and own.segment in BELOW and (aim := self._bones.get(joint + 1)):
            turner = replace(turner, swing=unit(self._rest.head(aim) - self._rest.head(bone)), aim=aim)
        if turner.carrier in (ROOT, OBJECT) and carriers and shared > SOME:  # it goes with a blend of the trunk's
            return replace(turner, carrier=next(iter(carriers)))
        return turner

    def _remainders(self, turners: list[Turner]) -> Iterator[Turner]:
        """A deforming bone that only aims at the next has the twist of its parent. A planted foot needs its own."""
        for turner in turners:
            if turner.swing is None or turner.joint <= 0:
                continue
            bone = turner.observed
            if self._body.joints[turner.joint].segment not in ("foot", "toe") or bone == turner.control:
                continue
            if self._responses.jacobian(bone, bone)[:, 1] @ turner.swing > FULL:
                axes = quaternion.to_matrix(self._rest.rest(bone)).T
                yield replace(turner, control=bone, axes=axes, is_remainder=True)

    def _measured(self, control: str, joint: int, bone: str, carriers: dict[int, str]) -> Turner:
        carrying = (each for each, name in carriers.items() if SOME < self._responses.turn(name, bone) < 2 - SOME)
        carrier = next(carrying, OBJECT)
        left, strengths, right = np.linalg.svd(self._responses.jacobian(control, bone))
        swings = strengths[2] < SOME
        if swings and np.linalg.det(left @ right) < 0:
            left[:, 2] *= -1
        axes = left @ right
        own = quaternion.to_matrix(self._rest.rest(control))
        axes = own if np.linalg.norm(axes - own) < _SAME_AXES else axes
        along = quaternion.rotate(self._rest.rest(bone), ALONG_BONE)
        return Turner(control, joint, carrier, axes.T, "" if joint == TORSO else bone, along if swings else None)

    def _tip_turners(self, movers: dict[str, Mover], roles: dict[str, tuple[str, ...]]) -> Iterator[Turner]:
        """A solver that also turns its tip as its target needs that target turned."""
        for limb in self._limbs:
            solver = limb.solvers[0]
            (control,) = roles[f"{IK_ROLES[limb.kind][0]}.{limb.side}"]
            if solver.turns_tip and control not in self._turners.values():
                carriers = self._carriers(limb.joints[0])
                yield self._measured(control, movers[control].joint, solver.target, carriers | {ROOT: self._root})

    def carried(self, movers: dict[str, Mover], keyed: set[str]) -> tuple[Mover, ...]:
        """Each with the nearest of the keyed controls that take it along."""
        responses = self._responses
        over = {name: [each for each in sorted(keyed - {name}) if responses.turn(each, name) > FULL] for name in keyed}

        def depth(name: str) -> int:
            return len(over[name])

        ordered = sorted(movers.values(), key=lambda mover: depth(mover.control))
        return tuple(replace(mover, carrier=max(over[mover.control], key=depth, default="")) for mover in ordered)

    def resting(self, keyed: set[str]) -> dict[str, int]:
        moved = {
            name: next((joint for joint, bone in self._bones.items() if self._responses.affects(name, bone)), None)
            for name in self._responses.rows
            if name not in keyed
        }
        for limb in self._limbs:
            ends = [name for solver in limb.solvers for name in solver.ends]
            for name in moved:
                if moved[name] != self._base and any(self._responses.affects(name, end) for end in ends):
                    moved[name] = limb.joints[0]
        return {name: joint for name, joint in moved.items() if joint is not None}
