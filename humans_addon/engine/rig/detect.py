"""Which bones are the body: by the family whose names fit best, or else by the skeleton's shape."""

from ..errors import RigError
from .matching import Match, UnknownRigError, match
from .skeleton import Skeleton
from .structure import find_mapping


def detect(skeleton: Skeleton, constrained: bool = True) -> Match:
    rig = skeleton.hierarchy
    try:
        return match(rig, None, constrained)
    except RigError as error:
        by_names = error
    try:
        return match(rig, find_mapping(skeleton))
    except RigError as problem:
        if not isinstance(by_names, UnknownRigError):
            raise by_names from None
        raise RigError(
            f"The bones' names match no known rig, and the skeleton is not shaped like a person's: "
            f"{str(problem).rstrip('.')}. Humans moves people, not animals; if this is a person, stand it upright, "
            "or name its bones in the Bones panel or in a mapping file."
        ) from None
