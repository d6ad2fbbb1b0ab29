"""Adds animations to a .glb that holds a character at rest, with numpy alone."""

import json
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..body.body import Placement
from ..maths import quaternion
from ..maths.arrays import Array
from ..motion import Motion
from .game_rig import GameRig

ARMATURE = "Armature"  # the node above the root bone

_FLOAT = 5126
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
_XYZW = [1, 2, 3, 0]
_STILL = 2e-6  # metres, or parts of a quaternion


@dataclass(frozen=True, eq=False)
class Model:
    rig: GameRig
    glb: bytes  # the rig and its skins


def animated_glb(model: Model, clips: Mapping[str, Motion], placement: Placement | None = None) -> bytes:
    """With a `placement`, the character stands where it does in its scene and not at the origin.

    Every clip animates the same channels, so that none inherits a bone's pose from the clip played before it.
    """
    file, rig = _File(model.glb), model.rig
    nodes = file.bone_nodes(rig)
    played = {name: rig.play(motion) for name, motion in clips.items()}
    channels = _channels(rig, list(played.values()))
    for name, (translations, rotations) in played.items():
        values = {"translation": translations, "rotation": rotations[..., _XYZW]}
        times = clips[name].times - clips[name].times[0]
        file.add_animation(name, times, [(nodes[bone], path, values[path][:, bone]) for bone, path in channels])
    holder = next(node for node in file.document["nodes"] if nodes[0] in node.get("children", ()))
    skins = [child for child in holder["children"] if "skin" in file.document["nodes"][child]]
    holder["children"] = [child for child in holder["children"] if child not in skins]
    file.document["scenes"][0]["nodes"] += skins  # the format wants them at the top
    if placement:
        x, y, z = placement.origin.tolist()
        turn = quaternion.about(np.array([0.0, 1.0, 0.0]), placement.heading + np.pi / 2)
        holder |= {"translation": [x, z, -y], "rotation": turn[_XYZW].tolist(), "scale": [float(placement.scale)] * 3}
    return file.packed()


def _channels(rig: GameRig, played: list[tuple[Array, Array]]) -> list[tuple[int, str]]:
    """The root's, and whichever others leave their rest in any clip."""
    channels = []
    for part, (path, rest) in enumerate(zip(("translation", "rotation"), rig.at_rest(), strict=True)):
        strays = np.max([np.abs(clip[part] - rest).max((0, 2)) for clip in played], axis=0)
        channels += [(bone, path) for bone, stray in enumerate(strays) if bone == 0 or stray > _STILL]
    return sorted(channels)


class _File:
    def __init__(self, glb: bytes) -> None:
        (size,) = struct.unpack_from("<I", glb, 12)
        self.document: dict[str, Any] = json.loads(glb[20 : 20 + size])
        self._data = bytearray(glb[28 + size :])

    def bone_nodes(self, rig: GameRig) -> list[int]:
        """Found from the top down, since a mesh may share a bone's name."""
        nodes = self.document["nodes"]
        found = [next(i for i, node in enumerate(nodes) if node["name"] == ARMATURE and "children" in node)]
        for name, parent in zip(rig.names, rig.parents, strict=True):
            children = nodes[found[parent + 1]]["children"]
            found.append(next(i for i in children if nodes[i]["name"] == name and "mesh" not in nodes[i]))
        return found[1:]

    def add_animation(self, name: str, times: Array, tracks: list[tuple[int, str, Array]]) -> None:
        clocks = {len(keys): self._accessor(keys[:, None], bounded=True) for keys in (times[[0, -1]], times)}
        samplers: list[dict[str, Any]] = []
        channels = []
        for node, path, values in tracks:
            keys = values if np.ptp(values, axis=0).max() > _STILL / 10 else values[[0, 0]]
            channels.append({"sampler": len(samplers), "target": {"node": node, "path": path}})
            samplers.append({"input": clocks[len(keys)], "output": self._accessor(keys), "interpolation": "LINEAR"})
        self.document.setdefault("animations", []).append({"name": name, "samplers": samplers, "channels": channels})

    def packed(self) -> bytes:
        self.document["buffers"] = [{"byteLength": len(self._data)}]
        text = json.dumps(self.document, separators=(",", ":"), allow_nan=False).encode()
        text += b" " * (-len(text) % 4)
        header = struct.pack("<4sIII4s", b"glTF", 2, 28 + len(text) + len(self._data), len(text), b"JSON")
        return b"".join((header, text, struct.pack("<I4s", len(self._data), b"BIN\0"), self._data))

    def _accessor(self, values: Array, bounded: bool = False) -> int:
        values = values.astype("<f4")
        views, accessors = (self.document.setdefault(key, []) for key in ("bufferViews", "accessors"))
        views.append({"buffer": 0, "byteOffset": len(self._data), "byteLength": values.nbytes})
        self._data += values.tobytes()
        count, width = values.shape
        accessors.append({"bufferView": len(views) - 1, "componentType": _FLOAT, "count": count, "type": _TYPES[width]})
        if bounded:
            accessors[-1] |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        return len(accessors) - 1
