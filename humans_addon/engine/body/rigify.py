"""Finds the body in a generated Rigify rig, whose ORG- bones are its metarig, whatever they are called."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ..errors import RigError
from .anatomy import anatomical_parents, anatomy
from .body import ARM, LEG, TWISTS
from .hierarchy import Hierarchy
from .mapping import RIGIFY, load_mapping, mapping_data, parse_mapping
from .matching import Match, match
from .skeleton import Skeleton

ORIGINAL = "ORG-"
DEFORMING = "DEF-"
MECHANISM = "MCH-"
# Rigify cuts limbs up and spreads their twist, so only the original bones show how they turn.
_MEASURED_ON_ORIGINALS = (*LEG, *ARM, "toe", "clavicle", "palm")
_FEWEST_DRIVEN = 8  # the long bones of four limbs


def is_rigify(rig: Hierarchy) -> bool:
    """An export keeps the bones but not their constraints."""
    return sum(name.startswith(ORIGINAL) for name in rig.constrained) >= _FEWEST_DRIVEN


def named(skeleton: Skeleton, prefix: str) -> list[str]:
    return [name for name in skeleton.names if name.startswith(prefix)]


def twin(skeleton: Skeleton, bone: str, prefix: str) -> str | None:
    """The bone with that prefix in the place of `bone`. Converters rename one kind and not the other."""
    if bone.startswith(prefix):
        return bone
    namesake = [name for name in [prefix + bone[len(prefix) :]] if name in skeleton.hierarchy.index]
    return skeleton.twin(bone, namesake) or skeleton.twin(bone, named(skeleton, prefix))


def find_body(skeleton: Skeleton, detect: Callable[[Skeleton], Match]) -> Match:
    """`detect` finds the body in a plain skeleton."""
    family = load_mapping(RIGIFY)
    originals = named(skeleton, ORIGINAL)
    parts = None
    with suppress(RigError):
        parts = match(skeleton.hierarchy, family).parts
    parts = parts or detect(anatomy(skeleton, originals)).parts
    parts = {part: tuple(twin(skeleton, bone, ORIGINAL) or bone for bone in bones) for part, bones in parts.items()}
    parts |= _trunk(skeleton, parts, originals)
    for part in ("clavicle.L", "clavicle.R"):  # without a control it stays on the chest
        if part in parts and parts[part][0].removeprefix(ORIGINAL) not in skeleton.hierarchy.index:
            del parts[part]
    measured = {
        part: bones if segment in _MEASURED_ON_ORIGINALS else tuple(twin(skeleton, b, DEFORMING) or b for b in bones)
        for part, bones in parts.items()
        if (segment := part.partition(".")[0]) not in TWISTS
    }
    mapping = parse_mapping(mapping_data(family.name, measured), family.name)
    return match(skeleton.hierarchy, replace(mapping, controls=family.controls))


def _trunk(skeleton: Skeleton, parts: dict[str, tuple[str, ...]], originals: list[str]) -> dict[str, tuple[str, ...]]:
    """Head and neck begin at their controls. Without those, the neck begins above the bone that carries the arms."""
    index = skeleton.hierarchy.index
    parents = anatomical_parents(skeleton, originals)

    def up_to(bone: str | None) -> list[str]:
        line: list[str] = []
        at = index.get(bone or "", -1)
        while at in parents and skeleton.names[at] != parts["pelvis"][0]:
            line.insert(0, skeleton.names[at])
            at = parents[at]
        return line if at in parents else []

    head, neck = (skeleton.twin(name, originals) if name in index else None for name in ("head", "neck"))
    line = up_to(head if head != neck else None) or up_to(parts["head"][0])  # before 2.79, both start at the neck
    if not line:
        return {}
    arm = up_to(parts["upper_arm.L"][0])
    split = line.index(neck) if neck in line else sum(bone in arm for bone in line[:-1])
    return {"spine": tuple(line[:split]), "neck": tuple(line[split:-1]), "head": (line[-1],)}
