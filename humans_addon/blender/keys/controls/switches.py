"""Sets a rig's switches by trying each: legs in IK, arms as asked, bones of fixed length, and controls left free."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from ....engine.maths import quaternion
from ....engine.maths.arrays import LEFT, length
from ...actions.curves import bone_in, get_value, property_of
from ..keys import Setting
from ..moves import Pose, RestPose
from .found import Limb
from .graph import custom_property, drivers_of, inputs_of
from .probe import Probe

_BEND = 0.8  # radians, at each limb's root and middle joint
_MOST_CHOICES = 8  # of a switch that counts
# What each fault of a setting costs.
_WRONG_MODE = 100.0  # a limb in FK that should be in IK, or the reverse
_DISPLACED = 1000.0  # per leg length by which it moves the joints at rest
_STRETCHED = 100.0  # per leg length by which limbs grow as they bend
_OVERRIDDEN = 0.05  # a control that copies another bone
_WORTH_CHANGING = 0.01


def find_switches(armature: Any, rest: RestPose) -> dict[str, int]:
    """The paths of the properties that drive its constraints, each with the joint nearest to where it acts."""
    heads = np.array([rest.head(joint.bone) for joint in rest.body.joints])
    driven = {curve.data_path for _, curve in drivers_of(armature)}
    switches: dict[str, int] = {}
    for _, curve in drivers_of(armature):
        if ".constraints[" in curve.data_path and (bone := bone_in(curve.data_path)) in rest.index:
            for variable, target in inputs_of(curve):
                path = custom_property(variable, target) if target.id == armature else ""
                if path and path not in driven and list(_choices(armature, path)):
                    switches.setdefault(path, int(length(heads - rest.head(bone)).argmin()))
    return switches


def set_switches(
    probe: Probe, rest: RestPose, limbs: list[Limb], in_ik: set[str], given: dict[str, float]
) -> list[Setting]:
    """Coordinate descent from the user's own values. `in_ik` has the kinds of limb that should be; `given` stay."""
    switches = find_switches(probe.armature, rest)
    values = {path: get_value(probe.armature, path) for path in switches} | given
    probe.set(given)
    cost = _Cost(probe, rest, limbs, in_ik)
    least = cost()
    for path in [path for path in switches if path not in given]:
        for value in _choices(probe.armature, path):
            if value != values[path]:
                probe.set({path: value})
                if (tried := cost()) < least - _WORTH_CHANGING:
                    least, values[path] = tried, value
        probe.set({path: values[path]})
    return [Setting(path, value, switches.get(path, 0)) for path, value in values.items()]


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
    def __init__(self, probe: Probe, rest: RestPose, limbs: list[Limb], in_ik: set[str]) -> None:
        self._probe, self._rest, self._in_ik = probe, rest, in_ik
        self._limbs = [limb for limb in limbs if limb.solvers]
        self._names = [name for name in rest.character.real_joints if name in probe.armature.pose.bones]
        bent = {
            name: Pose(quaternion.about(self._across(name), np.array([0, _BEND])))
            for limb in self._limbs
            for solver in limb.solvers
            for name in (solver.upper, solver.lower)
        }
        probe.load(bent, 2)
        shaped = (
            bone for bone in probe.armature.pose.bones if rest.character.armature.pose.bones[bone.name].custom_shape
        )
        copying = (
            each for bone in shaped for each in bone.constraints if each.type in ("COPY_TRANSFORMS", "COPY_ROTATION")
        )
        self._overrides = [constraint.path_from_id() for constraint in copying]

    def __call__(self) -> float:
        rest, played = self._rest, self._probe.read(self._names, (0, 1))
        displaced = length(played.heads[0] - [rest.head(name) for name in self._names]).max()
        cost = _DISPLACED * displaced / rest.body.leg
        for limb in self._limbs:
            names = [name for joint in limb.joints if (name := rest.body.joints[joint].bone) in self._names]
            spans = np.diff([played.head(name) for name in names], axis=0)
            following = quaternion.apart(quaternion.between(*spans[0]), quaternion.IDENTITY) / _BEND
            cost += _WRONG_MODE * abs(min(following, 1) - (limb.kind in self._in_ik))
            cost += _STRETCHED * np.abs(np.diff(length(spans))).sum() / rest.body.leg
        shown = self._probe.evaluated(1)
        acting = (constraint for constraint in map(shown.path_resolve, self._overrides) if constraint.enabled)
        return float(cost + _OVERRIDDEN * sum(constraint.influence for constraint in acting))

    def _across(self, bone: str) -> Any:
        """In its own axes: the one of X and Z that is nearer the body's left."""
        x, _, z = np.abs(quaternion.rotate(quaternion.inverse(self._rest.rest(bone)), LEFT))
        return np.eye(3)[0 if x >= z else 2]
