"""Bone names and who hangs from whom: enough to recognise a rig, and cheap to read."""

from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Hierarchy:
    names: tuple[str, ...]
    parents: tuple[int, ...]  # -1 at a root; a parent comes before its children
    constrained: frozenset[str] = frozenset()  # bones that follow constraints
    idle: frozenset[str] = frozenset()  # bones that are known to carry no skin, nor to have a descendant that does
    mechanism: frozenset[str] = frozenset()  # bones that follow constraints and are known to have no skin of their own

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    def ancestors(self, bone: str) -> list[str]:
        """From the bone's parent up to its root."""
        found = []
        index = self.parents[self.index[bone]]
        while index >= 0:
            found.append(self.names[index])
            index = self.parents[index]
        return found

    def nearest(self, bone: str, among: Container[str]) -> str | None:
        """The bone's nearest ancestor that is one of `among`."""
        return next((name for name in self.ancestors(bone) if name in among), None)

    def children(self, bone: str) -> list[str]:
        index = self.index[bone]
        return [name for name, parent in zip(self.names, self.parents, strict=True) if parent == index]
