"""Finds a mapping's bones in a rig, and the family that a rig belongs to."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..errors import RigError
from .body import ARM, FINGERS, LEG, SIDES, TWISTS, Joint
from .hierarchy import Hierarchy
from .mapping import Mapping, families, load_mapping
from .names import Lookup, lookups
from .virtual import is_virtual, virtual_name

_OPTIONAL = {
    "spine": ("spine",),
    "neck": ("neck",),
    "clavicles": ("clavicle",),
    "hands": ("hand",),
    "toes": ("toe",),
    "fingers": FINGERS,
}
_NEARLY = 4  # parts that a rig may lack and still be told what its family needs
_MOST_NAMED = 4  # absent bones, in a message


class UnknownRigError(RigError):
    """No family comes near."""


@dataclass(frozen=True, eq=False)
class Match:
    mapping: Mapping
    joints: tuple[Joint, ...]

    @property
    def parts(self) -> dict[str, tuple[str, ...]]:
        """The bones of each part that the rig has, such as "spine" or "index.L"."""
        parts: dict[str, tuple[str, ...]] = {}
        for joint in self.joints:
            if not is_virtual(joint.bone):
                parts[joint.part] = (*parts.get(joint.part, ()), joint.bone)
        if "pelvis" not in parts:  # the trunk is one bone
            parts["pelvis"] = parts.pop("spine")
        return parts

    @property
    def missing(self) -> tuple[str, ...]:
        """The optional parts that the rig lacks, of those that show in a walk."""
        present = {part.partition(".")[0] for part in self.parts}
        return tuple(label for label, segments in _OPTIONAL.items() if present.isdisjoint(segments))


def match(rig: Hierarchy, mapping: Mapping | None = None) -> Match:
    """The rig's joints by `mapping`, or by the family that fits best."""
    ranked = _ranked(rig, mapping)
    if mapping is None and len(ranked[0].absent) > _NEARLY:
        raise UnknownRigError("The bones' names match no known humanoid rig.")
    errors = []
    for lookup in ranked:
        try:
            return Match(lookup.mapping, _joints(lookup))
        except RigError as error:
            errors.append(error)
    raise errors[0]


def nearest_parts(rig: Hierarchy, mapping: Mapping | None = None) -> dict[str, tuple[str, ...]]:
    """Of a rig that does not match: the bones that `mapping`, or a family that nearly fits, does find."""
    lookup = _ranked(rig, mapping)[0]
    parts = [part for part in lookup.mapping.bones if part not in ("spine", "chest", "neck")]
    return {part: tuple(lookup.chain(part)) for part in parts if mapping or len(lookup.absent) <= _NEARLY}


def has_twins(rig: Hierarchy) -> bool:
    """Whether its names spell more than one whole body, so that only the skin can tell which to key."""
    whole = [lookup for lookup in _ranked(rig, None) if not lookup.absent]
    return len(set(map(_thigh, whole))) > 1 and not whole[0].mapping.controls


@lru_cache(maxsize=16)  # a panel asks at every redraw
def _ranked(rig: Hierarchy, mapping: Mapping | None) -> list[Lookup]:
    if mapping:
        return sorted(lookups(rig, mapping), key=_rank)
    found = (lookup for family in families() for lookup in lookups(rig, load_mapping(family)))
    # An exported control rig keeps its bones but not its constraints, so its controls move nothing.
    return sorted((it for it in found if not it.mapping.controls or _thigh(it) in rig.constrained), key=_rank)


def _rank(lookup: Lookup) -> tuple[int, bool, bool, int, int]:
    """Best first. A control rig also holds the bones of its export, and an export those of its metarig, prefixed."""
    found = sum(len(lookup.chain(part)) for part in lookup.mapping.bones)
    unheeded = _thigh(lookup) in lookup.rig.idle
    return len(lookup.absent), not lookup.mapping.controls, unheeded, len(lookup.prefix), -found


def _thigh(lookup: Lookup) -> str:
    return next(iter(lookup.chain("thigh.L")), "")


def _joints(lookup: Lookup) -> tuple[Joint, ...]:
    _check_present(lookup)
    _check_limbs(lookup)
    joints: list[Joint] = []

    def add(segment: str, side: str, parent: int, bones: Sequence[str] | None = None) -> int:
        """Hang a chain from `parent`; returns what the next segment hangs from."""
        for bone in lookup.chain(f"{segment}.{side}" if side else segment) if bones is None else bones:
            joints.append(Joint(segment, side, bone, parent))
            parent = len(joints) - 1
        return parent

    spine, neck = _trunk(lookup)
    # A trunk of one bone moves as the chest does, so that it carries the arms and the head without a waddle.
    pelvis = add("pelvis", "", -1, None if spine else [virtual_name("pelvis")])
    chest = add("spine", "", pelvis, spine or lookup.chain("pelvis"))
    add("head", "", add("neck", "", chest, neck))
    for side in SIDES:
        at = {}
        for parent, limb in ((0, (*LEG, "toe")), (chest, ("clavicle", *ARM))):
            for segment in limb:
                handless = segment == "hand" and not lookup.chain(f"hand.{side}")
                at[segment] = parent = add(segment, side, parent, [virtual_name(f"hand.{side}")] if handless else None)
        palms = {bone: add("palm", side, at["hand"], [bone]) for bone in lookup.chain(f"palm.{side}")}
        for finger in FINGERS:
            if bones := lookup.chain(f"{finger}.{side}"):
                add(finger, side, palms.get(lookup.rig.nearest(bones[0], palms) or "", at["hand"]))
        for twist in TWISTS:
            for bone in lookup.chain(f"{twist}.{side}"):
                add(twist, side, at[twist.removesuffix("_twist")], [bone])
        add("breast", side, chest)
        add("buttock", side, 0)
    _check_distinct(joints)
    return tuple(joints)


def _trunk(lookup: Lookup) -> tuple[list[str], list[str]]:
    """The spine's bones and the neck's, from below."""
    (pelvis,) = lookup.chain("pelvis")
    (head,) = lookup.chain("head")
    above = lookup.rig.ancestors(head)[::-1]
    if pelvis not in above and lookup.mapping.spine_chain is None:
        raise RigError(
            f"The head '{head}' does not descend from the pelvis '{pelvis}'. "
            "Mend the bones' parents, or give a mapping file with a spine_chain."
        )
    path = above[above.index(pelvis) + 1 :] if pelvis in above else []
    path = [bone for bone in path if bone not in lookup.rig.mechanism]
    split = _neck_start(lookup, path)
    spine = path[:split]
    neck = path[split:]
    if lookup.mapping.spine_chain is not None:
        spine = _by_hand(lookup, "spine", lookup.mapping.spine_chain, "chest")
        neck = [bone for bone in neck if bone not in spine] or lookup.chain("neck")
    if lookup.mapping.neck_chain is not None:
        neck = _by_hand(lookup, "neck", lookup.mapping.neck_chain, "head")[:-1]
        spine = [bone for bone in spine if bone not in neck]
    return spine, neck


def _neck_start(lookup: Lookup, path: list[str]) -> int:
    """At the bone named as the neck, else above the one that the arms hang from, else above the named chest."""
    for neck in lookup.chain("neck"):
        if neck in path:
            return path.index(neck)
    for chest in (lookup.rig.nearest(lookup.chain("upper_arm.L")[0], path), *lookup.chain("chest")):
        if chest in path:
            return path.index(chest) + 1
    return len(path)


def _by_hand(lookup: Lookup, first: str, between: tuple[str, ...], last: str) -> list[str]:
    if absent := [name for name in between if not lookup.find(name)]:
        raise RigError(f"The rig has no bone '{absent[0]}', which {first}_chain names. Correct the mapping.")
    start = lookup.chain(first)
    end = lookup.chain(last)
    inner = [bone for name in between if (bone := lookup.find(name)) and bone not in end]
    return list(dict.fromkeys([*start, *inner, *end]))


def _check_present(lookup: Lookup) -> None:
    if lookup.absent:
        named = (part for part in lookup.absent if lookup.mapping.bones.get(part))
        wanted = [f"'{lookup.prefix}{lookup.mapping.bones[part][0]}' ({part})" for part in named]
        more = f" and {len(wanted) - _MOST_NAMED} more" if len(wanted) > _MOST_NAMED else ""
        listed = ", ".join(wanted[:_MOST_NAMED])
        raise RigError(
            f"The rig has no bone {listed}{more}, which the {lookup.mapping.name} mapping needs. "
            "Add the bone, or name the right one in the Bones panel or in a mapping file."
        )


def _check_limbs(lookup: Lookup) -> None:
    """Feet and hands may hang from elsewhere, as they do in rigs made for IK, but never carry their own limb."""
    for limb in (LEG, ARM):
        for side in SIDES:
            upper, lower, end = (next(iter(lookup.chain(f"{segment}.{side}")), "") for segment in limb)
            above = lookup.rig.ancestors(lower)
            is_chained = upper in above or above == lookup.rig.ancestors(upper)  # or both lie loose
            if (not is_chained or end in above) and not _is_driven(lookup, lower):
                raise RigError(
                    f"'{upper}', '{lower}' and '{end}' do not form a limb, each the child of the one before. "
                    "Mend the bones' parents, or give a mapping that fits this rig."
                )
            if (head := lookup.chain("head")[0]) in lookup.rig.ancestors(upper):
                raise RigError(f"'{upper}' hangs from '{head}', so that is no head. Add one, or map the right bone.")


def _is_driven(lookup: Lookup, bone: str) -> bool:
    """Whether constraints may take it along with bones that it does not hang from."""
    return not lookup.rig.constrained.isdisjoint((bone, *lookup.rig.ancestors(bone)))


def _check_distinct(joints: list[Joint]) -> None:
    seen: dict[str, str] = {}
    for joint in joints:
        if other := seen.get(joint.bone):
            raise RigError(f"'{joint.bone}' is mapped as both {other} and {joint.part}. Give each its own bone.")
        seen[joint.bone] = joint.part
