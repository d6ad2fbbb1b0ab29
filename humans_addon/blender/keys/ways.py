"""The ways of keying a rig, best first. Each is tried until one plays the motion."""

from collections.abc import Callable, Iterator

from ...engine.body.mapping import RIGIFY
from ...engine.job.job import Job
from ..constraints import bones_followed, moved_by
from ..rig.character import Character
from ..steps import Steps
from .controls.keys import control_keys
from .keys import Keys
from .moves import Poser
from .plain import freed_keys, plain_keys
from .rigify import rigify_keys

Way = Callable[[Poser], Steps[Keys]]


def ways_to_key(character: Character, job: Job, failures: list[str]) -> Iterator[Way]:
    """The caller adds to `failures` why each way would not do."""
    whole_trunk = "spine" in job.keyed_parts
    controlled = has_controls(character)
    if is_stock_rigify(character):
        yield _at_once(lambda poser: rigify_keys(poser, job.arms, whole_trunk))
    if controlled:
        yield lambda poser: control_keys(poser, job.arms, whole_trunk)
    else:
        yield _at_once(plain_keys)
    if character.skeleton.constrained:
        reason = f"The rig could not be keyed on its controls: {failures[-1]}. " if controlled else ""
        yield _at_once(lambda poser: freed_keys(poser, reason))


def is_stock_rigify(character: Character) -> bool:
    """Whether the mapping leaves its controls and switches to what is known of Rigify."""
    return character.mapping.controls == RIGIFY and not character.mapping.switches


def has_controls(character: Character) -> bool:
    """Whether the mapping names controls, or constraints make the body follow other bones of the rig."""
    if character.mapping.controls or character.mapping.switches:
        return True
    if not character.skeleton.constrained:
        return False
    armature = character.armature
    rig = character.skeleton.hierarchy
    main = (name for name, joint in character.real_joints.items() if not character.body.joints[joint].is_detail)
    body = {name for bone in main for name in (bone, *rig.ancestors(bone))}
    return any(
        bones_followed(constraint, armature) and any(each.name in body for each in moved_by(bone, constraint))
        for bone in armature.pose.bones
        for constraint in bone.constraints
    )


def _at_once(make: Callable[[Poser], Keys]) -> Way:
    def way(poser: Poser) -> Steps[Keys]:
        yield from ()
        return make(poser)

    return way
