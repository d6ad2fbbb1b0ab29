"""A character's bones and skin as they rest in the world, with no anatomy attached yet."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ..maths.arrays import Indices, Mask, Reals, dot, length, unit
from .hierarchy import Hierarchy

_SAME_PLACE = 1e-3  # of a bone's own length
_SAME_WAY = np.cos(np.radians(10))


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Positions are in world space, Z up, in scene units. Rolls are left out, and importers make tails up."""

    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 at a root; a parent comes before its children
    heads: Reals  # [bones, 3]
    deforms: Mask  # [bones] bool: the bone moves skin (or is marked as deforming, where there is no mesh)
    skin: Reals  # [points, 3] vertices of the skinned meshes; may be empty
    skin_bones: Indices  # [points] the bone that weighs most on each vertex; -1 if none does
    metres_per_unit: float = 1.0
    connected: frozenset[str] = frozenset()  # bones whose heads cannot leave their parents
    constrained: frozenset[str] = frozenset()  # bones that follow constraints
    weighted: frozenset[str] = frozenset()  # bones with some weight on the skin, if nowhere the most
    tails: Reals | None = None  # [bones, 3]
    holders: dict[str, str] = field(default_factory=dict)  # the bone that a constraint puts in place of a parent
    strays: tuple[str, ...] = ()  # the meshes that lie far from their bones, and are left out of `skin`
    skin_seconds: Indices | None = None  # [points] the bone that weighs next most; -1 if none does
    skin_shares: Reals | None = None  # [points] the share of the weight that the first bone does not have

    @cached_property
    def skinned(self) -> frozenset[str]:
        """The bones that any part of the skin follows."""
        return self.weighted | {self.names[bone] for bone in np.unique(self.skin_bones).astype(int) if bone >= 0}

    @cached_property
    def deforming(self) -> frozenset[str]:
        """The skinned bones or, where there is no skin, those that are marked as deforming."""
        return self.skinned or frozenset(name for name, marked in zip(self.names, self.deforms, strict=True) if marked)

    @cached_property
    def size(self) -> float:
        """The diagonal of the box round the deforming bones."""
        heads = self.heads[self.deforms] if self.deforms.any() else self.heads
        return float(length(np.ptp(heads, axis=0)))

    @cached_property
    def hierarchy(self) -> Hierarchy:
        rig = Hierarchy(self.names, self.parents, self.constrained)
        carried = self.deforming if self.constrained else self.skinned
        moving = {name for bone in carried for name in (bone, *rig.ancestors(bone))}
        if not moving:
            return rig
        return replace(rig, idle=frozenset(self.names) - moving, mechanism=self.constrained - carried)

    @cached_property
    def is_control_rig(self) -> bool:
        """Whether constraints move any of its skin."""
        return bool(self.constrained - self.hierarchy.idle)

    def moved(self, carry: Callable[[Reals], Reals]) -> "Skeleton":
        """With `carry` applied to all of its points."""
        tails = None if self.tails is None else carry(self.tails)
        return replace(self, heads=carry(self.heads), tails=tails, skin=carry(self.skin))

    def twin(self, bone: str, among: Iterable[str]) -> str | None:
        """The one of those bones that starts where `bone` does and points the same way, the nearest in length."""
        key = bone, tuple(among)
        if key not in self._twins:
            self._twins[key] = self._find_twin(*key)
        return self._twins[key]

    @cached_property
    def _twins(self) -> dict[tuple[str, tuple[str, ...]], str | None]:
        return {}

    def _find_twin(self, bone: str, among: tuple[str, ...]) -> str | None:
        index = self.hierarchy.index
        others = np.array([index[name] for name in among], int)
        if self.tails is None or not len(others):
            return None
        own = self.tails[index[bone]] - self.heads[index[bone]]
        spans = self.tails[others] - self.heads[others]
        together = length(self.heads[others] - self.heads[index[bone]]) < _SAME_PLACE * length(own)
        apart = np.where(together & (dot(unit(spans), unit(own)) > _SAME_WAY), length(spans - own), np.inf)
        return self.names[others[apart.argmin()]] if np.isfinite(apart.min()) else None
