"""A character's bones and skin as they rest in the world, with no anatomy attached yet."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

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
    constrained: frozenset[str] = frozenset()  # bones that follow constraints
    weighted: frozenset[str] = frozenset()  # bones with some weight on the skin, if nowhere the most

    @cached_property
    def skinned(self) -> frozenset[str]:
        """The bones that any part of the skin follows."""
        return self.weighted | {self.names[bone] for bone in np.unique(self.skin_bones).astype(int) if bone >= 0}

    @cached_property
    def hierarchy(self) -> Hierarchy:
        rig = Hierarchy(self.names, self.parents, self.constrained)
        moving = {name for bone in self.skinned for name in (bone, *rig.ancestors(bone))}
        # Through a constraint, any bone may move the skin.
        return replace(rig, idle=frozenset(self.names) - moving) if moving and not moving & self.constrained else rig
