"""Mapping files: which bone names a rig family gives to each part of the body."""

import os
import re
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from .. import values
from ..errors import HumansError, RigError
from ..files import read_json
from .body import ARM, FINGERS, LEG, SIDES, TWISTS

Controls: TypeAlias = str | dict[str, tuple[str, ...]] | None

VERSION = 1
TRUNK = ("pelvis", "spine", "chest", "neck", "head")
CHAINS = (*FINGERS, "palm", *TWISTS)
SIDED = (*LEG, *ARM, "toe", "clavicle", "breast", "buttock", *CHAINS)
PARTS = (*TRUNK, *(f"{segment}.{side}" for segment in SIDED for side in SIDES))
HAND_PARTS = tuple(f"hand.{side}" for side in SIDES)  # a rig may do without, if its forearms end its arms
REQUIRED = ("pelvis", "head", *(f"{segment}.{side}" for segment in (*LEG, *ARM[:2]) for side in SIDES))
RIGIFY = "rigify"
# What a control can be for: a part's rotation, the whole rig, the body's place, and a limb's IK target and pole.
IK_ROLES = {"leg": ("foot_ik", "knee_pole"), "arm": ("hand_ik", "elbow_pole")}
_SIDED_ROLES = (*SIDED, *IK_ROLES["leg"], *IK_ROLES["arm"])
_CENTRAL_ROLES = ("root", "torso", "pelvis", "spine", "neck", "head")

_FIELDS = ("version", "name", "sides", "controls", "switches", "bones", "spine_chain", "neck_chain")
_SIDE = re.compile(r"\{side\}", re.IGNORECASE)
_MOST_NAMES = 256  # in one list
_MOST_SWITCH = 1e6
_PACKAGE = Path(__file__).resolve().parents[2]


@dataclass(frozen=True, eq=False)
class Mapping:
    name: str
    # By part, such as "head" or "thigh.L". One of `CHAINS` takes every name that the rig has; any other, the first.
    bones: dict[str, tuple[str, ...]]
    spine_chain: tuple[str, ...] | None = None  # the bones between spine and chest; None: from the parent chain
    neck_chain: tuple[str, ...] | None = None  # likewise between neck and head
    # The bones that get the keys, where the mapped ones follow those: `RIGIFY` for Rigify's, or by role, with "" where
    # a joint of a chain has none. Whatever is not given is found by experiment.
    controls: Controls = None
    switches: dict[str, float] = field(default_factory=dict)  # by path from the armature object, as in an F-curve


def families() -> tuple[str, ...]:
    """The names of the mappings that come with Humans."""
    return tuple(sorted(path.stem for path in _folder().glob("*.json")))


def load_mapping(name_or_path: str | Path) -> Mapping:
    """A family by its name, or a user's own file."""
    for family in families():
        if values.spelling(str(name_or_path), (family, _family(family).name)):
            return _family(family)
    path = Path(name_or_path)
    if not path.suffix and not os.path.isfile(path):  # noqa: PTH113 (a name too long for a path is no error here)
        raise RigError(
            f"There is no rig family or mapping file {values.shown(str(name_or_path))}; "
            f"{values.suggestion(str(name_or_path), families())}"
        )
    return parse_mapping(read_json(path, RigError), path.name)


def parse_mapping(data: Any, source: str) -> Mapping:
    """The mapping in the content of the file called `source`."""
    try:
        values.check_version(data, VERSION, "it")
        fields = values.table(data, _FIELDS, "it")
        name = values.text(fields["name"], '"name"') if "name" in fields else Path(source).stem
        spine, neck = (_names(fields[key], key) if key in fields else None for key in ("spine_chain", "neck_chain"))
        sides = _names(fields.get("sides", SIDES), "sides")
        bones = _bones(fields.get("bones", {}), sides)
        controls, switches = parse_controls(fields, sides)
    except HumansError as error:
        raise RigError(f"Mapping {source}: {error}") from None
    return Mapping(name, bones, spine, neck, controls, switches)


def parse_controls(fields: dict[str, Any], sides: tuple[str, ...] = SIDES) -> tuple[Controls, dict[str, float]]:
    controls = _controls(fields["controls"], sides) if "controls" in fields else None
    return controls, _switches(fields.get("switches", {}))


def mapping_data(
    name: str,
    parts: dict[str, tuple[str, ...]],
    controls: Controls = None,
    switches: dict[str, float] | None = None,
) -> dict[str, Any]:
    """The content of a file that gives each part just these bones. Without a spine, the parents give spine and neck."""
    own = {part: bones for part, bones in parts.items() if bones and part not in ("spine", "neck")}
    data: dict[str, Any] = {"version": VERSION, "name": name}
    data["bones"] = {part: list(bones) if part.partition(".")[0] in CHAINS else bones[0] for part, bones in own.items()}
    if parts.get("spine"):
        data["spine_chain"] = list(parts["spine"])
    if parts.get("spine") or parts.get("neck"):
        data["neck_chain"] = list(parts.get("neck", ()))
    if isinstance(controls, dict):
        data["controls"] = {role: bones[0] if len(bones) == 1 else list(bones) for role, bones in controls.items()}
    elif controls:
        data["controls"] = controls
    if switches:
        data["switches"] = dict(switches)
    return data


def _folder() -> Path:
    """Inside the package once it is installed, beside it in a checkout."""
    inside = _PACKAGE / "rig_mappings"
    return inside if inside.is_dir() else _PACKAGE.parent / "rig_mappings"


@cache
def _family(name: str) -> Mapping:
    return parse_mapping(read_json(_folder() / f"{name}.json"), f"{name}.json")


def _names(value: Any, key: str) -> tuple[str, ...]:
    return tuple(values.text(name, f'"{key}"') for name in _one_or_many(value, key))


def _one_or_many(value: Any, key: str) -> list[Any]:
    return values.sequence(value, _MOST_NAMES, f'"{key}"') if isinstance(value, list | tuple) else [value]


def _bones(data: Any, words: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    given = {key: _names(value, key) for key, value in values.table(data, (*PARTS, *SIDED), '"bones"').items()}
    bones = _by_side(given, SIDED, words)
    if absent := [part for part in REQUIRED if not bones.get(part)]:
        raise RigError(f"no bone is given for {', '.join(absent)}; name one for each")
    return bones


def _controls(data: Any, words: tuple[str, ...]) -> str | dict[str, tuple[str, ...]]:
    if not isinstance(data, dict):
        return values.choice(data, [RIGIFY], '"controls"')
    roles = (*_CENTRAL_ROLES, *_SIDED_ROLES, *(f"{role}.{side}" for role in _SIDED_ROLES for side in SIDES))
    given = {}
    for role, value in values.table(data, roles, '"controls"').items():
        names = _one_or_many(value, role)
        given[role] = tuple(name if name == "" else values.text(name, f'"{role}"') for name in names)
    return _by_side(given, _SIDED_ROLES, words)


def _switches(data: Any) -> dict[str, float]:
    if not isinstance(data, dict):
        raise RigError('"switches" must give a number for each property, such as {"pose.bones[\\"a\\"][\\"ik\\"]": 1}')
    return {
        path: values.number(value, -_MOST_SWITCH, _MOST_SWITCH, f"the switch {path}") for path, value in data.items()
    }


def _by_side(
    given: dict[str, tuple[str, ...]], sided: tuple[str, ...], words: tuple[str, ...]
) -> dict[str, tuple[str, ...]]:
    """With each key that stands for both sides spelt out, unless that side has a key of its own."""
    if len(words) != 2:
        raise RigError('"sides" must hold two words, the left one first')
    both = {
        f"{key}.{side}": tuple(word.join(_SIDE.split(name)) for name in given[key])
        for key in sided
        if key in given
        for side, word in zip(SIDES, words, strict=True)
    }
    return both | {key: names for key, names in given.items() if key not in sided}
