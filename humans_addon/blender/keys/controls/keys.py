"""The keys for a rig whose controls are found by experiment, and remembered while the rig stays the same."""

from collections.abc import Hashable
from typing import Any

from ...actions.base import settings_before
from ...constraints import followed_by
from ...rig.character import Character
from ...steps import Steps
from ..keys import Keys
from ..moves import Poser, RestPose
from .correct import corrected
from .found import Controls, Mover, Turner
from .poses import ControlModel
from .probe import probing
from .search import find_controls

_SLACK = 0.08  # leg lengths
_MOST_REMEMBERED = 16
_known: dict[Hashable, Controls] = {}


def controls_of(character: Character, arms: str = "fk") -> Controls:
    key = _fingerprint(character), arms
    if key not in _known:
        with probing(character, settings_before(character.armature)) as probe:
            _known[key] = find_controls(probe, RestPose(character), {"leg", "arm"} if arms == "ik" else {"leg"})
        for oldest in list(_known)[:-_MOST_REMEMBERED]:
            del _known[oldest]
    return _known[key]


def control_keys(poser: Poser, arms: str, whole_trunk: bool) -> Steps[Keys]:
    character = poser.character
    controls = controls_of(character, arms)
    if poser.carrier == "root" and not controls.root:
        raise poser.no_root()
    yield None
    model = ControlModel(poser, controls, whole_trunk)
    switches = {switch.path: switch.value for switch in controls.switches}
    with probing(character, settings_before(character.armature) | switches) as probe:
        probe.stop_solvers(controls.solvers)
        probe.freeze()
        corrections = yield from corrected(model, probe)
    poses = model.poses(corrections)
    keyed: list[Turner | Mover] = [*controls.turners, *controls.movers]
    joints = controls.resting | {each.control: max(each.joint, 0) for each in keyed}
    base = character.base_joint
    joints = {name: 0 if joints.get(name, 0) == base else joints.get(name, 0) for name in poses}
    turned = {
        each.observed: each.joint
        for each in controls.turners
        if each.swing is None and each.observed in character.real_joints
    }
    return Keys(poses, joints, [*controls.switches, *controls.mechanism], turned, _SLACK)


def _fingerprint(character: Character) -> Hashable:
    """All that the experiments depend on and that the user is likely to change. Linked duplicates share one."""
    armature = character.armature
    mapping = character.mapping
    bones = armature.pose.bones
    constraints = tuple((bone.name, *_traits(each)) for bone in bones for each in bone.constraints)
    shapes = tuple(bone.custom_shape is None for bone in bones)
    given = repr((mapping.controls, mapping.switches, character.stature))
    body = character.body.joints, round(character.body.leg, 4), character.rests.round(5).tobytes()
    return body, constraints, shapes, given


def _traits(constraint: Any) -> tuple[Hashable, ...]:
    followed = (name for _, name in followed_by(constraint))
    solving = (getattr(constraint, name, 0) for name in ("chain_count", "pole_angle"))
    return constraint.name, constraint.type, *followed, *solving
