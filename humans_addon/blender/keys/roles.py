"""The controls and switches of a rig as its user sees them: to be shown, corrected and saved."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from ...engine.errors import RigError
from ..rig.character import Character
from ..rig.mapping import by_role, correct_controls, given_controls
from .controls.keys import controls_of
from .keys import UnfitError
from .rigify import rigify_roles
from .ways import has_controls, is_stock_rigify


@dataclass(frozen=True)
class Roles:
    controls: dict[str, tuple[str, ...]] = field(default_factory=dict)  # as in a mapping file
    switches: dict[str, float] = field(default_factory=dict)
    is_stock: bool = False  # they are Rigify's, and need no data


_found: dict[int, Roles] = {}  # by armature; a panel cannot experiment while it is drawn


def find_roles(character: Character, arms: str) -> Roles:
    """None at all on a rig whose bones take the keys themselves."""
    forget_roles(character.armature)
    try:
        roles = _roles(character, arms) if has_controls(character) else Roles()
    except UnfitError as failure:
        raise RigError(f"The controls were not found: {failure}. Name that one in the Bones panel.") from None
    _found[character.armature.session_uid] = roles
    return roles


def known_roles(armature: Any, mapping: str | None) -> Roles:
    """What was last found, under what the mapping gives."""
    found = _found.get(armature.session_uid, Roles())
    controls, switches = given_controls(armature, mapping)
    return Roles(found.controls | by_role(controls), found.switches | switches, found.is_stock)


def forget_roles(armature: Any) -> None:
    _found.pop(armature.session_uid, None)


def correct_control(armature: Any, mapping: str | None, role: str, place: int, bone: str) -> None:
    """The other roles are still found by experiment."""
    controls, switches = given_controls(armature, mapping)
    chain = [*known_roles(armature, mapping).controls.get(role, ()), *[""] * (place + 1)]
    chain[place] = bone
    while len(chain) > place + 1 and not chain[-1]:
        chain.pop()
    correct_controls(armature, mapping, by_role(controls) | {role: tuple(chain)}, switches)


def correct_switch(armature: Any, mapping: str | None, path: str, value: float) -> None:
    controls, switches = given_controls(armature, mapping)
    correct_controls(armature, mapping, controls, switches | {path: value})


def _roles(character: Character, arms: str) -> Roles:
    if is_stock_rigify(character):
        with suppress(UnfitError):
            return Roles(*rigify_roles(character, arms), is_stock=True)
    controls = controls_of(character, arms)
    return Roles(controls.roles, {switch.path: switch.value for switch in controls.switches})
