"""Sets a rig's switches by trying each: legs in IK, arms as asked, bones of fixed length, and controls left free."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ....engine.maths import quaternion
from ....engine.maths.arrays import length
from ...actions.curves import bone_in, get_value, property_of
from ...constraints import chain_of, is_solver
from ..keys import HeldProperty
from ..moves import RestPose
from .found import ControlLimb
from .graph import all_driven_paths, custom_property, drivers_of, inputs_of, needed_by
from .limbs import BEND, bent
from .probe import Probe

_COPYING = ("COPY_TRANSFORMS", "COPY_ROTATION")
_MOST_CHOICES = 8  # of a switch that counts
# What each fault of a setting costs.
_WRONG_MODE = 100.0  # a limb in FK that should be in IK, or the reverse
_DISPLACED = 1000.0  # per leg length by which it moves the joints at rest
_STRETCHED = 100.0  # per leg length by which limbs grow as they bend
_OVERRIDDEN = 0.05  # a control that copies another bone
_HALF_FOLLOWING = 0.2  # a bone that half follows another flips once the body has turned round
_CARRIED = 0.05  # per bone that moves a foot's control
_WORTH_CHANGING = 0.01  # the least that a change must save
_FREE_CARRIERS = 1.5  # bones: so the root alone is better than no parent, and anything more is worse

Price = tuple[str, str, float]  # a constraint, its factor, and what that costs at 1


def _find_switches(armature: Any, rest: RestPose) -> dict[str, int]:
    """The paths of the properties that drive its constraints, each with the joint nearest to where it acts."""
    heads = np.array([rest.head(joint.bone) for joint in rest.body.joints])
    driven = all_driven_paths(armature)
    switches: dict[str, int] = {}
    for _, curve in drivers_of(armature):
        if ".constraints[" in curve.data_path and (bone := bone_in(curve.data_path)) in rest.index:
            for variable, target in inputs_of(curve):
                path = custom_property(variable, target) if target.id == armature else ""
                if path and path not in driven and list(_choices(armature, path)):
                    switches.setdefault(path, int(length(heads - rest.head(bone)).argmin()))
    return switches


def set_switches(
    probe: Probe, rest: RestPose, limbs: list[ControlLimb], in_ik: set[str], given: dict[str, float]
) -> list[HeldProperty]:
    """Coordinate descent from the user's own values. `in_ik` has the kinds of limb that should be; `given` stay."""
    switches = _find_switches(probe.armature, rest)
    values = {path: get_value(probe.armature, path) for path in switches} | given
    probe.set(given)
    cost = _Cost(probe, rest, limbs, in_ik)
    least = cost()
    users = dict(values)

    def attempt(path: str, value: float, margin: float) -> None:
        nonlocal least
        if value != values[path]:
            probe.set({path: value})
            if (tried := cost()) < least - margin:
                least = tried
                values[path] = value
            probe.set({path: values[path]})

    for path in [path for path in switches if path not in given]:
        for value in _choices(probe.armature, path):
            attempt(path, value, _WORTH_CHANGING)
    for path, value in users.items():  # a later switch may have made an earlier change needless
        attempt(path, value, -_WORTH_CHANGING)
    return [HeldProperty(path, value, switches.get(path, 0)) for path, value in values.items()]


def _choices(armature: Any, path: str) -> Iterator[float]:
    """Off and on, or each of a few whole numbers. None, if the path leads to no number."""
    with suppress(ValueError, KeyError, TypeError):
        holder, name, _ = property_of(armature, path)
        if isinstance(value := holder[name], int | float):
            limits = holder.id_properties_ui(name).as_dict()
            low, high = limits.get("min", 0), limits.get("max", 1)
            counts = isinstance(value, int) and high - low < _MOST_CHOICES
            yield from range(low, high + 1) if counts else {min(max(choice, low), high) for choice in (0, 1)}


class _Cost:
    def __init__(self, probe: Probe, rest: RestPose, limbs: list[ControlLimb], in_ik: set[str]) -> None:
        self._probe = probe
        self._rest = rest
        self._in_ik = in_ik
        self._limbs = [limb for limb in limbs if limb.solvers]
        self._names = [name for name in rest.character.real_joints if name in probe.armature.pose.bones]
        probe.load(bent(rest, self._limbs), 2)
        self._prices = [*_overrides(probe.armature, rest, limbs), *_foot_parents(probe.armature, limbs)]
        driven = all_driven_paths(probe.armature)
        constraints = (each for bone in probe.armature.pose.bones for each in bone.constraints)
        follows = (each for each in constraints if each.type in _COPYING and each.owner_space != "LOCAL")
        self._follows = [each.path_from_id() for each in follows if each.path_from_id("influence") in driven]

    def __call__(self) -> float:
        rest = self._rest
        played = self._probe.read(self._names, (0, 1))
        displaced = length(played.heads[0] - [rest.head(name) for name in self._names]).max()
        cost = _DISPLACED * displaced / rest.body.leg
        for limb in self._limbs:
            names = [name for joint in limb.joints if (name := rest.body.joints[joint].bone) in self._names]
            spans = np.diff([played.head(name) for name in names], axis=0)
            following = float(quaternion.apart(quaternion.between(*spans[0]), quaternion.IDENTITY)) / BEND
            cost += _WRONG_MODE * abs(min(following, 1) - (limb.kind in self._in_ik))
            cost += _STRETCHED * np.abs(np.diff(length(spans))).sum() / rest.body.leg
        shown = self._probe.evaluated(1)
        for path, factor, price in self._prices:
            constraint = shown.path_resolve(path)
            cost += price * constraint.enabled * constraint.path_resolve(factor)
        follows = (each for each in map(shown.path_resolve, self._follows) if each.enabled)
        return float(cost + _HALF_FOLLOWING * sum(each.influence * (1 - each.influence) for each in follows))


def _overrides(armature: Any, rest: RestPose, limbs: list[ControlLimb]) -> Iterator[Price]:
    """A control that copies another bone takes no keys, and nor does a spine or a finger in IK."""
    on_limbs = {solver.path for limb in limbs for solver in limb.solvers}
    others = [
        (bone, each)
        for bone in armature.pose.bones
        for each in bone.constraints
        if is_solver(each) and each.path_from_id() not in on_limbs
    ]
    solved = {member.name for bone, solver in others for member in chain_of(bone, solver)}
    yield from ((solver.path_from_id(), "influence", _OVERRIDDEN) for _, solver in others)
    for bone in armature.pose.bones:
        shaped = rest.character.armature.pose.bones[bone.name].custom_shape
        for each in bone.constraints:
            if each.type in _COPYING and (shaped or each.subtarget in solved):
                yield each.path_from_id(), "influence", _OVERRIDDEN


def _foot_parents(armature: Any, limbs: list[ControlLimb]) -> Iterator[Price]:
    """A planted foot's control keeps still only under the root: of all its parents, the one that needs the fewest."""
    targets = {solver.target for limb in limbs if limb.kind == "leg" for solver in limb.solvers}
    bones = armature.pose.bones
    above = {bone for name in targets for bone in (bones[name], *bones[name].parent_recursive)}
    for constraint in (each for bone in above for each in bone.constraints if each.type in ("ARMATURE", "CHILD_OF")):
        weighted = enumerate(getattr(constraint, "targets", ()))
        parents = {f"targets[{count}].weight": parent for count, parent in weighted}
        for factor, parent in ({"influence": constraint} if constraint.type == "CHILD_OF" else parents).items():
            carriers = len(needed_by(armature, [parent.subtarget]))
            yield constraint.path_from_id(), factor, _CARRIED * (carriers - _FREE_CARRIERS)
