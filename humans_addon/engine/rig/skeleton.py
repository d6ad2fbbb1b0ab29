"""A character's bones and skin as they rest in the world, with no anatomy attached yet."""

from dataclasses import dataclass
from functools import cached_property

from ..maths.arrays import Array
from .hierarchy import Hierarchy


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Positions are in world space, Z up, in scene units. Tails and rolls are left out: they cannot be trusted."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 at a root; a parent comes before its children
    heads: Array  # [bones, 3]
    deforms: Array  # [bones] bool: the bone moves skin (or is marked as deforming, where there is no mesh)
    skin: Array  # [points, 3] vertices of the skinned meshes; may be empty
    skin_bones: Array  # [points] the bone that weighs most on each vertex; -1 if none does
    metres_per_unit: float = 1.0
    connected: frozenset[str] = frozenset()  # bones whose heads cannot leave their parents

    @cached_property
    def hierarchy(self) -> Hierarchy:
        return Hierarchy(self.names, self.parents)
