"""Chooses, from what each bone did when it was nudged, the controls that an animator would reach for."""

import re
from dataclasses import replace
from typing import Any

import numpy as np

from ....engine.body.body import BELOW, SIDES, TWISTS
from ....engine.body.mapping import IK_ROLES
from ....engine.errors import RigError
from ....engine.maths.arrays import length
from ...rig.mapping import by_role
from ..keys import HeldProperty, UnfitError
from ..moves import RestPose
from .calibration import Calibration, above
from .found import TORSO, ControlLimb, Controls, Mover
from .limbs import find_limbs, loosened, slipping_joints
from .probe import Probe
from .responses import FULL, LITTLE, SOME, Responses, nudge
from .switches import set_switches

_MECHANISM = re.compile(r"(mch|org|def|vis|dsp|p|m)[-_]|.*[-_.](mch|def|mstr)(\b|_)", re.I)
# What counts for a control, and against it, in points. One that is shown gets 1, and one named as mechanism loses 1.
_SHAPED = 2
_LOCKED = 1.5  # for each axis
_MOVES_FOOT = 10  # a torso, for each foot
_FAR_FROM_HIPS = 5  # a torso, per leg length
_TURNS_END = 2  # an IK target that also turns its foot or hand
_CARRIES = 3  # one that turns all below its joint
_STIRS = 4  # for each other joint that it turns
_SPREADS = 3  # back, for each of those that it turns only in part, along a spine


def find_controls(probe: Probe, rest: RestPose, in_ik: set[str]) -> Controls:
    """`in_ik` has the kinds of limb to key in IK where the rig allows. The probe is of no use afterwards."""
    character = rest.character
    given = by_role(character.mapping.controls)
    _check_given(character.armature, given, character.mapping.switches)
    named = [*character.real_joints, *(name for names in given.values() for name in names if name)]
    probe.keep(named)
    limbs = find_limbs(rest, probe.armature)
    solvers = {solver.path: solver for limb in limbs for solver in limb.solvers}
    ends = [name for solver in solvers.values() for name in solver.ends]
    probe.stop_solvers(solvers)
    switches = set_switches(probe, rest, limbs, in_ik, character.mapping.switches)
    probe.freeze()
    live = {path for path in solvers if probe.is_live(path)}
    probe.keep([*named, *ends])
    kept = probe.armature.pose.bones.keys()
    needed = {*named, *ends, *(name for solver in solvers.values() for name in solver.chain)}
    candidates = [name for name in kept if name in needed or _is_offered(character.armature.pose.bones[name])]
    responses = nudge(probe, rest, candidates, [name for name in kept if name in needed or name in candidates])
    limbs = [_acting(limb, live, responses, rest) for limb in limbs]
    search = _Search(rest, responses, limbs, given, slipping_joints(probe, rest, limbs))
    return search.controls(switches, tuple(solvers))


def _check_given(armature: Any, controls: dict[str, tuple[str, ...]], switches: dict[str, float]) -> None:
    for role, names in controls.items():
        if absent := [name for name in names if name and name not in armature.pose.bones]:
            raise RigError(f"The rig has no bone '{absent[0]}', the mapping's control for {role}. Correct the mapping.")
    for path in switches:
        try:
            armature.path_resolve(path)
        except ValueError:
            raise RigError(f"The rig has no property {path}, which the mapping sets. Correct the mapping.") from None


def _is_shown(bone: Any) -> bool:
    collections = bone.bone.collections
    hidden = bone.bone.hide or getattr(bone, "hide", False)
    return not hidden and (not collections or any(each.is_visible_effectively for each in collections))


def _is_offered(bone: Any) -> bool:
    free = not bone.constraints and not all((*bone.lock_location, *bone.lock_rotation))
    return bool(bone.custom_shape) or (free and _is_shown(bone))


def _acting(limb: ControlLimb, live: set[str], responses: Responses, rest: RestPose) -> ControlLimb:
    """With only the solvers that act as the switches are set; first, one whose chain the limb follows."""
    top = rest.body.joints[limb.joints[0]].bone
    solvers = [solver for solver in limb.solvers if solver.path in live]
    solvers.sort(key=lambda solver: -responses.turn(solver.upper, top))
    follows = solvers and responses.turn(solvers[0].upper, top) > LITTLE
    return ControlLimb(limb.kind, limb.side, limb.joints, tuple(solvers) if follows else ())


class _Search:
    def __init__(
        self,
        rest: RestPose,
        responses: Responses,
        limbs: list[ControlLimb],
        given: dict[str, tuple[str, ...]],
        slipping: list[int],
    ) -> None:
        self._slipping = slipping
        self._rest = rest
        self._body = rest.body
        self._responses = responses
        self._given = given
        self._limbs = [limb for limb in limbs if limb.solvers]
        self._bones = rest.character.real_bones_by_joint
        self._base = rest.character.base_joint
        self._chest = self._body.chain("spine")[-1]
        self._turners: dict[int, str] = {}  # by joint
        self._observed = dict(self._bones)
        self._roles: dict[str, tuple[str, ...]] = {}

    def controls(self, switches: list[HeldProperty], solvers: tuple[str, ...]) -> Controls:
        torso = self._torso()
        root = self._root(torso)
        movers = {torso: self._trunk_mover(torso, root)}
        for limb in self._limbs:
            movers |= self._limb_movers(limb, {torso, root})
        for joint in self._by_priority():
            if joint not in self._turners and (control := self._turner_of(joint, {torso, root})):
                self._turners[joint] = control
        self._check_limbs()
        movers |= self._loose_movers(torso, movers) | self._tweaks()
        calibration = Calibration(self._rest, self._responses, self._limbs, self._turners, self._observed, root)
        turners = calibration.turners(movers, self._roles)
        keyed = {root, *movers, *(turner.control for turner in turners)} - {""}
        armature = self._rest.character.armature
        mechanism = (setting for limb in self._limbs for setting in loosened(armature, limb))
        return Controls(
            root=root,
            turners=tuple(turners),
            movers=calibration.carried(movers, keyed),
            resting=calibration.resting(keyed),
            switches=tuple(switches),
            solvers=solvers,
            mechanism=tuple(replace(setting, is_mechanism=True) for setting in mechanism),
            roles=self._all_roles(),
        )

    def _choose(self, role: str, scores: dict[str, float], place: int = 0) -> str:
        """The user's choice, else the best."""
        given = self._given.get(role, ())
        return given[place] if place < len(given) else max(scores, key=scores.__getitem__, default="")

    def _fitness(self, control: str, channel: str) -> float:
        """How much it looks like something that an animator is meant to turn or to move."""
        bone = self._rest.character.armature.pose.bones[control]
        locks = sum(getattr(bone, f"lock_{channel}"))
        return _SHAPED * bool(bone.custom_shape) + _is_shown(bone) - bool(_MECHANISM.match(control)) - _LOCKED * locks

    def _distance(self, control: str, bone: str) -> float:
        return float(length(self._rest.head(control) - self._rest.head(bone)) / self._body.leg)

    def _shifting(self, *bones: str) -> list[str]:
        """The controls that move all of those bones as far as they go themselves."""
        shift = self._responses.shift
        return [name for name in self._responses.rows if all(abs(shift(name, bone) - 1) < 1 - FULL for bone in bones)]

    def _shifting_only(self, bone: str, others: list[str]) -> list[str]:
        """The controls that move that bone, and leave the others."""
        shift = self._responses.shift
        return [name for name in self._shifting(bone) if all(shift(name, other) < LITTLE for other in others)]

    def _head_mover(self, control: str, joint: int, bone: str) -> Mover:
        head = self._rest.head(bone)
        return Mover(control, joint, head, head, "", (bone,))

    def _torso(self) -> str:
        """It moves the whole trunk, and if possible not the feet."""
        base = self._bones[self._base]
        head = self._bones[self._body.index("head")]
        feet = [limb.solvers[0].target for limb in self._limbs if limb.kind == "leg"]
        scores = {
            name: self._fitness(name, "location")
            - _MOVES_FOOT * sum(self._responses.shift(name, foot) for foot in feet)
            - _FAR_FROM_HIPS * self._distance(name, base)
            for name in self._shifting(base, head)
        }
        if not (torso := self._choose("torso", scores)):
            raise UnfitError(f"no control moves '{base}' and '{head}' together")
        self._roles["torso"] = (torso,)
        return torso

    def _root(self, torso: str) -> str:
        """Of those that carry the torso, the one that carries most."""
        responses = self._responses
        carrying = [name for name in self._shifting(torso) if name != torso and responses.turn(name, torso) > FULL]
        scores = {name: float(responses.shifting[responses.rows[name]].round().clip(0, 1).sum()) for name in carrying}
        self._roles["root"] = (root := self._choose("root", scores),)
        return root

    def _trunk_mover(self, torso: str, root: str) -> Mover:
        """Where the pelvis has a control of its own, the torso takes the middle between that and the chest."""
        responses = self._responses
        base = self._bones[self._base]
        chest = self._bones[self._chest]
        turning = [name for name in responses.rows if responses.turn(name, base) > FULL and name != root]
        own = [name for name in turning if responses.turn(name, chest) < LITTLE]
        scores = {name: self._fitness(name, "rotation") - self._distance(name, base) for name in own or turning}
        pelvis = self._choose("pelvis", {torso: 0} if torso in turning and not own else scores)
        if not pelvis:
            raise UnfitError(f"no control turns '{base}'")
        self._turners[self._base] = pelvis
        if pelvis != torso and torso in turning:
            self._turners[TORSO] = torso
        hips = tuple(self._bones[self._body.index("thigh", side)] for side in SIDES)
        rigid = self._base == 0 and torso in self._shifting(*hips)
        pivot = self._rest.head(pelvis)
        return Mover(torso, self._base, pivot, pivot, "", hips if rigid else (base,))

    def _limb_movers(self, limb: ControlLimb, taken: set[str]) -> dict[str, Mover]:
        """Its chain is keyed already solved. The target's control turns the end too, if it can."""
        responses = self._responses
        solver = limb.solvers[0]
        upper, lower, end = limb.joints
        self._turners |= {upper: solver.upper, lower: solver.lower}
        self._observed |= {upper: solver.upper, lower: solver.lower}
        target_role, pole_role = (f"{role}.{limb.side}" for role in IK_ROLES[limb.kind])
        others = [self._bones[self._base], *(other.solvers[0].target for other in self._limbs if other is not limb)]

        def own(bone: str) -> list[str]:
            return [name for name in self._shifting_only(bone, others) if name not in taken]

        def turns_end(name: str) -> bool:
            return end in self._bones and responses.turn(name, self._bones[end]) > FULL

        def reach(name: str) -> float:
            return float(np.mean(responses.shifting[responses.rows[name]] > SOME))

        def fitness(name: str) -> float:
            return self._fitness(name, "location")

        scores = {name: fitness(name) + _TURNS_END * turns_end(name) + reach(name) for name in own(solver.target)}
        if not (target := self._choose(target_role, scores)):
            raise UnfitError(f"no control moves the IK target '{solver.target}'")
        if turns_end(target):
            self._turners[end] = target
        neutral = responses.neutral
        anchor = neutral.head(solver.target)[0]
        movers = {target: Mover(target, solver.joint, np.array(solver.tip), anchor, "", (solver.target,))}
        self._roles[target_role] = (target,)
        for poled in [each for each in limb.solvers if each.pole][:1]:
            free = (name for name in own(poled.pole) if responses.shift(name, solver.target) < LITTLE)
            scores = {name: fitness(name) - self._distance(name, poled.pole) - reach(name) for name in free}
            if not (pole := self._choose(pole_role, scores)):
                raise UnfitError(f"no control moves the pole '{poled.pole}'")
            place = neutral.head(poled.pole)[0]
            movers[pole] = Mover(pole, upper, place, place, "", (poled.pole,), (limb, poled))
            self._roles[pole_role] = (pole,)
        return movers

    def _by_priority(self) -> list[int]:
        """A rig may have fewer controls than joints. Then the chest and the head come before what lies below them."""
        first = [self._chest, self._body.index("head")]
        between = [*self._body.chain("spine"), *self._body.chain("neck")]
        return sorted(self._bones, key=lambda joint: (joint not in first, joint in between and joint not in first))

    def _turner_of(self, joint: int, taken: set[str]) -> str:
        """One that turns the joint in a way that those already chosen cannot: a pivot of Gaussian elimination."""
        responses = self._responses
        bone = self._bones[joint]
        own = self._body.joints[joint]
        chosen = {each: control for each, control in self._turners.items() if each != TORSO}
        columns = [responses.neutral.columns[self._bones[each]] for each in chosen]
        gains = responses.turning[np.ix_([responses.rows[control] for control in chosen.values()], columns)]
        weights = np.linalg.lstsq(gains, [responses.turn(control, bone) for control in chosen.values()], rcond=None)[0]
        below = self._below(joint)
        inside, outside = (
            [responses.neutral.columns[name] for each, name in self._bones.items() if (each in below) == wanted]
            for wanted in (True, False)
        )
        used = {*taken, *self._turners.values()}
        scores = {}
        for name, row in responses.rows.items():
            turning = responses.turning[row]
            gain = responses.turn(name, bone)
            is_new = gain > SOME and abs(gain - turning[columns] @ weights) > LITTLE and name not in used
            if not is_new:
                continue
            stirred = np.abs(turning[outside])
            if not own.side or stirred.max() < SOME:
                spread = 0 if own.side else stirred[stirred < FULL].sum()
                carries = turning[inside].clip(0, 1).mean()
                fitness = self._fitness(name, "rotation")
                scores[name] = fitness + _CARRIES * carries - _STIRS * stirred.sum() + _SPREADS * spread
                scores[name] -= self._distance(name, bone) + np.mean(turning > SOME)
        if own.segment in TWISTS and self._rest.character.armature.pose.bones[bone].constraints:
            scores.clear()  # the rig spreads the twist by itself
        return self._choose(own.part, scores, self._body.chain(own.segment, own.side).index(joint))

    def _below(self, joint: int) -> set[int]:
        """With itself."""
        below = {joint}
        for index, each in enumerate(self._body.joints):
            if each.parent in below:
                below.add(index)
        return below

    def _check_limbs(self) -> None:
        needed = [joint for joint in self._bones if self._body.joints[joint].segment in (*BELOW, "foot")]
        if stuck := [f"'{self._bones[joint]}'" for joint in needed if joint not in self._turners]:
            raise UnfitError(f"no control turns {', '.join(stuck)}")

    def _loose_movers(self, torso: str, movers: dict[str, Mover]) -> dict[str, Mover]:
        """For joints that the trunk leaves behind, and for thighs that hang from a trunk of one bone."""
        loose = {}
        for joint, control in self._turners.items():
            if joint == TORSO or control in movers:
                continue
            own = self._body.joints[joint]
            bone = self._observed[joint]
            carrier = next((self._turners[each] for each in above(self._body, joint) if each in self._turners), torso)
            adrift = max(self._responses.shift(each, bone) for each in (torso, carrier, *movers)) < LITTLE
            adrift &= self._responses.turn(carrier, bone) < LITTLE or own.segment in ("thigh", "foot")
            if (adrift or (self._base and own.segment == "thigh")) and control in self._shifting(bone):
                loose[control] = self._head_mover(control, joint, bone)
        return loose

    def _tweaks(self) -> dict[str, Mover]:
        """For each joint that slips, a control that moves it alone."""
        tweaks = {}
        for joint in self._slipping:
            bone = self._bones[joint]
            others = [self._bones[each] for each in (joint - 1, joint + 1)]
            alone = [name for name in self._shifting_only(bone, others) if name not in self._turners.values()]
            if scores := {name: self._fitness(name, "location") for name in alone}:
                control = max(scores, key=scores.__getitem__)
                tweaks[control] = self._head_mover(control, joint, bone)
        return tweaks

    def _all_roles(self) -> dict[str, tuple[str, ...]]:
        roles = dict(self._roles)
        solved = {joint for limb in self._limbs for joint in limb.joints[:2]}
        for joint in self._bones:
            if joint not in solved:
                part = "pelvis" if joint == self._base else self._body.joints[joint].part
                roles[part] = (*roles.get(part, ()), self._turners.get(joint, ""))
        return roles
