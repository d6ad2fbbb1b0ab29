"""Which of an armature's bones are the body: as named, as corrected by the user, or as detected."""

import json
from collections.abc import Hashable
from contextlib import suppress
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from ...engine.body.detect import detect
from ...engine.body.mapping import (
    RIGIFY,
    VERSION,
    Controls,
    Mapping,
    load_mapping,
    mapping_data,
    parse_controls,
    parse_mapping,
)
from ...engine.body.matching import Match, has_twins, match, nearest_parts
from ...engine.body.rigify import is_rigify
from ...engine.errors import HumansError, RigError
from ...engine.files import write_json
from .skeleton import read_hierarchy, rest_matrices, sketch_skeleton
from .skins import find_skins

Parts = dict[str, tuple[str, ...]]

CORRECTIONS = "humans_mapping"  # the armature object's property that holds the text of a mapping file
_CORRECTED = "Corrected"
_MOST_REMEMBERED = 32
_detected: dict[Hashable, Match | str] = {}  # a rig's joints, or why it has none


def named_mapping(mapping: str | None) -> Mapping | None:
    """A family's, or a file's, whose path may count from the .blend."""
    return load_mapping(bpy.path.abspath(str(mapping))) if mapping else None


def by_role(controls: Controls) -> Parts:
    """Those that a mapping names one by one."""
    return controls if isinstance(controls, dict) else {}


def find_match(armature: Any, mapping: str | None = None, remembered: bool = False) -> Match:
    """`mapping` names a family or a file. A `remembered` answer is quick, but blind to new skin weights."""
    rig = read_hierarchy(armature)
    named = named_mapping(mapping)
    if named and not (named is load_mapping(RIGIFY) and is_rigify(rig)):  # that family's shapes are too many to list
        return match(rig, named)
    if not named and _is_corrected(armature):
        return match(rig, parse_mapping(_corrections(armature), "in the Bones panel"))
    if not rig.constrained and not has_twins(rig):
        with suppress(RigError):
            return match(rig)
    key = rig, *_shape(armature)
    if not remembered or key not in _detected:
        if len(_detected) >= _MOST_REMEMBERED:
            _detected.clear()
        try:
            _detected[key] = detect(sketch_skeleton(armature))
        except RigError as error:
            _detected[key] = str(error)
    if isinstance(found := _detected[key], str):
        raise RigError(found)
    return found


def find_parts(armature: Any, mapping: str | None = None) -> Parts:
    """The bones of each part. Where they make no body, as many as are known, for the user to go on from."""
    with suppress(HumansError):
        return find_match(armature, mapping, remembered=True).parts
    with suppress(HumansError):
        if mapping or not _is_corrected(armature):
            return nearest_parts(read_hierarchy(armature), named_mapping(mapping))
        data = _corrections(armature)
        named = data["bones"] | {"spine": data.get("spine_chain", ()), "neck": data.get("neck_chain", ())}
        return {part: (bones,) if isinstance(bones, str) else tuple(bones) for part, bones in named.items()}
    return {}


def correct(armature: Any, mapping: str | None, part: str, place: int, bone: str) -> None:
    """Put a bone at a place in a part's chain, or none. From then on the armature keeps a mapping of its own."""
    parts = find_parts(armature, mapping)
    bones = parts.get(part, ())
    parts[part] = tuple(filter(None, (*bones[:place], bone, *bones[place + 1 :])))
    remember(armature, _CORRECTED, parts, *given_controls(armature, mapping))


def correct_controls(armature: Any, mapping: str | None, controls: Controls, switches: dict[str, float]) -> None:
    remember(armature, _CORRECTED, find_parts(armature, mapping), controls, switches)


def given_controls(armature: Any, mapping: str | None) -> tuple[Controls, dict[str, float]]:
    """The mapping's own controls and switches, even while its bones make no body."""
    with suppress(HumansError):
        found = find_match(armature, mapping, remembered=True).mapping
        return found.controls, found.switches
    with suppress(HumansError):
        if not mapping and _is_corrected(armature):
            return parse_controls(_corrections(armature))
    return None, {}


def remember(
    armature: Any, name: str, parts: Parts, controls: Controls = None, switches: dict[str, float] | None = None
) -> None:
    armature[CORRECTIONS] = json.dumps(mapping_data(name, parts, controls, switches), ensure_ascii=False)


def _is_corrected(armature: Any) -> bool:
    return CORRECTIONS in armature


def forget_corrections(armature: Any) -> None:
    armature.pop(CORRECTIONS, None)


def save_mapping(
    path: str | Path, armature: Any, mapping: str | None, controls: Controls, switches: dict[str, float]
) -> None:
    write_json(path, mapping_data(Path(path).stem, find_match(armature, mapping).parts, controls, switches))


def _corrections(armature: Any) -> dict[str, Any]:
    with suppress(TypeError, ValueError, KeyError):
        data = json.loads(armature[CORRECTIONS])
        if data["version"] <= VERSION and isinstance(data["bones"], dict):
            return data
    raise RigError(
        f"The corrected bones of '{armature.name}' are damaged, or come from a later Humans. "
        "Press Detect Again in the Bones panel."
    )


def _shape(armature: Any) -> tuple[Hashable, ...]:
    """What detection depends on. Walking and turning leave it the same."""
    up = np.array(armature.matrix_world.to_3x3().normalized())[2].round(1) + 0.0
    skins = tuple((skin.name, len(skin.data.vertices)) for skin in find_skins(armature))
    return rest_matrices(armature).tobytes(), up.tobytes(), skins
