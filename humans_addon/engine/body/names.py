"""Looks a mapping's names up among a rig's, behind any prefix and however an exporter has respelt them."""

import re
from dataclasses import dataclass
from functools import lru_cache

from .hierarchy import Hierarchy
from .mapping import CHAINS, HAND_PARTS, REQUIRED, Mapping

_SEPARATORS = re.compile(r"[\s_.:|-]")
_SERIAL = re.compile(r"_\d+$")  # some converters number every bone
_ALL_NUMBERED = 0.8  # the share of the bones that shows this


@dataclass(frozen=True, eq=False)
class Lookup:
    """The bones of a rig that carry a mapping's names behind one prefix."""

    rig: Hierarchy
    mapping: Mapping
    prefix: str
    bones: dict[str, str]  # by folded name without the prefix

    def find(self, name: str) -> str | None:
        return self.prefix + name if self.prefix + name in self.rig.index else self.bones.get(_folded(name))

    def chain(self, part: str) -> list[str]:
        found = [bone for name in self.mapping.bones.get(part, ()) if (bone := self.find(name))]
        if part == "head":  # Rigify numbers the whole spine in the order of making, so its end may have any number
            found.sort(key=lambda bone: -len(self.rig.ancestors(bone)))
        return list(dict.fromkeys(found)) if part.partition(".")[0] in CHAINS else found[:1]

    @property
    def absent(self) -> list[str]:
        return [part for part in (*REQUIRED, *HAND_PARTS) if not self.chain(part) and not self._ends_at_forearm(part)]

    def _ends_at_forearm(self, part: str) -> bool:
        forearm = self.chain(part.replace("hand", "forearm")) if part in HAND_PARTS else []
        if not forearm:
            return False
        return not self.mapping.bones.get(part) or set(self.rig.children(forearm[0])) <= self.rig.idle


def lookups(rig: Hierarchy, mapping: Mapping) -> list[Lookup]:
    """One for each prefix that stands before a thigh's or a forearm's name, and one for none."""
    spellings = _spellings(rig)
    ends = [_folded(name) for part in ("thigh.L", "forearm.R") for name in mapping.bones[part]]
    prefixes = {key.removesuffix(end): bone for key, bone in spellings.items() for end in ends if key.endswith(end)}
    found = []
    for prefix, bone in sorted((prefixes | {"": ""}).items()):
        bare = {key.removeprefix(prefix): name for key, name in spellings.items() if key.startswith(prefix)}
        found.append(Lookup(rig, mapping, _as_spelt(prefix, bone), spellings | bare))
    return found


def _folded(name: str) -> str:
    return _SEPARATORS.sub("", name).casefold()


@lru_cache(maxsize=4)
def _spellings(rig: Hierarchy) -> dict[str, str]:
    """Bones by folded name. Of two that fold alike, the one nearer the root."""
    numbered = sum(bool(_SERIAL.search(bone)) for bone in rig.names) > _ALL_NUMBERED * len(rig.names)
    return {_folded(_SERIAL.sub("", bone) if numbered else bone): bone for bone in reversed(rig.names)}


def _as_spelt(prefix: str, bone: str) -> str:
    return next((bone[:end] for end in range(len(bone), 0, -1) if _folded(bone[:end]) == prefix), "")
