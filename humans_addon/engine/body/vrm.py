"""A .vrm says itself which of its nodes is which part of the body."""

from dataclasses import replace
from typing import Any

from .hierarchy import Hierarchy
from .mapping import load_mapping
from .matching import match


def vrm_parts(document: dict[str, Any], rig: Hierarchy) -> dict[str, tuple[str, ...]]:
    """The bones of each part, from the file's glTF document. VRM 0 has them in a list, and VRM 1 in a table."""
    extensions = document.get("extensions", {})
    listed = (extensions.get("VRMC_vrm") or extensions["VRM"])["humanoid"]["humanBones"]
    nodes = listed if isinstance(listed, dict) else {entry["bone"]: entry for entry in listed}
    bones = {role: document["nodes"][entry["node"]]["name"] for role, entry in nodes.items()}
    roles = {bone: role for role, bone in bones.items()}
    names = tuple(roles.get(name, str(number)) for number, name in enumerate(rig.names))
    found = match(replace(rig, names=names), load_mapping("vrm"))
    own = dict(zip(names, rig.names, strict=True))
    return {part: tuple(own[name] for name in chain) for part, chain in found.parts.items()}
