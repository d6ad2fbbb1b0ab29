"""Which bones are the body: by the family whose names fit best, or else by the skeleton's shape."""

from contextlib import suppress

from ..errors import RigError
from . import rigify
from .anatomy import anatomy
from .body import ARM, LEG
from .mapping import mapping_data, parse_mapping
from .matching import Match, UnknownRigError, match, nearest_parts
from .skeleton import Skeleton
from .structure import find_mapping

_FLAT = 3  # different parents, counting none as one


def detect(skeleton: Skeleton) -> Match:
    if rigify.is_rigify(skeleton.hierarchy):
        with suppress(RigError):
            return rigify.find_body(skeleton, _in_plain)
    return _in_control_rig(skeleton) if skeleton.is_control_rig else _in_loose(skeleton)


def _in_control_rig(skeleton: Skeleton) -> Match:
    """On the bones that deform, since its controls may spell a body too, and a switch may leave that one idle."""
    rig = skeleton.hierarchy
    with suppress(RigError):
        found = match(rig)
        if found.parts["thigh.L"][0] not in rig.idle:
            return found
    try:
        return _rejoined(skeleton)
    except RigError:
        return _in_plain(skeleton)


def _in_loose(skeleton: Skeleton) -> Match:
    """An export may lay all bones side by side."""
    try:
        return _in_plain(skeleton)
    except RigError:
        if len(set(skeleton.parents)) <= _FLAT:
            with suppress(RigError):
                return _rejoined(skeleton)
        raise


def _rejoined(skeleton: Skeleton) -> Match:
    found = _in_plain(anatomy(skeleton, skeleton.deforming))
    return match(skeleton.hierarchy, parse_mapping(mapping_data(found.mapping.name, found.parts), found.mapping.name))


def _in_plain(skeleton: Skeleton) -> Match:
    rig = skeleton.hierarchy
    try:
        return match(rig)
    except RigError as error:
        by_names = error
    try:
        by_shape = match(rig, find_mapping(skeleton))
    except RigError as problem:
        if not isinstance(by_names, UnknownRigError):
            raise by_names from None
        raise RigError(
            f"The bones' names match no known rig, and the skeleton is not shaped like a person's: "
            f"{str(problem).rstrip('.')}. Humans moves people, not animals; if this is a person, stand it upright, "
            "or name its bones in the Bones panel or in a mapping file."
        ) from None
    # A limb that lacks its end looks whole from one bone higher up.
    named = nearest_parts(rig)
    if any(named.get(f"{upper}.L") == by_shape.parts[f"{lower}.L"] for upper, lower, _ in (LEG, ARM)):
        raise by_names
    return by_shape
