"""Adds animations to a .glb that holds a character at rest, with numpy alone."""

import json
import struct
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..maths.arrays import Reals
from .game_rig import GameAnimation, GameRig, Local

_FLOAT = 5126
_TYPES = {1: "SCALAR", 3: "VEC3", 4: "VEC4"}
_XYZW = [1, 2, 3, 0]
_STILL = 2e-6  # metres, or parts of a quaternion


@dataclass(frozen=True, eq=False)
class Model:
    rig: GameRig
    glb: bytes  # the rig and its skins


def animated_glb(model: Model, takes: Mapping[str, GameAnimation]) -> bytes:
    """Every take animates the same channels, so that none inherits a bone's pose from the one played before it."""
    file, rig = _File(model.glb), model.rig
    nodes, rest = file.rig_nodes(rig), _by_path(rig.at_rest())
    played = {name: _by_path(rig.local(take)) for name, take in takes.items()}
    channels = _channels(rest, list(played.values()))
    for name, values in played.items():
        tracks = [(nodes[node], path, values[path][:, node]) for node, path in channels]
        file.add_animation(name, takes[name].times, tracks)
    holder = file.document["nodes"][nodes[-1]]
    skins = [child for child in holder["children"] if "skin" in file.document["nodes"][child]]
    holder["children"] = [child for child in holder["children"] if child not in skins]
    file.document["scenes"][0]["nodes"] += skins  # the format wants them at the top
    holder |= {path: values[0, -1].tolist() for path, values in rest.items()}
    return file.packed()


def document_of(glb: bytes) -> dict[str, Any]:
    (size,) = struct.unpack_from("<I", glb, 12)
    return json.loads(glb[20 : 20 + size])


def _by_path(local: Local) -> dict[str, Reals]:
    return {"translation": local.translations, "rotation": local.rotations[..., _XYZW], "scale": local.scales}


def _channels(rest: dict[str, Reals], played: list[dict[str, Reals]]) -> list[tuple[int, str]]:
    """The root's place and turn, and whichever others leave their rest in any take."""
    channels = {(0, "translation"), (0, "rotation")}
    for path, values in rest.items():
        strays = np.max([np.abs(take[path] - values).max((0, 2)) for take in played], axis=0)
        channels |= {(node, path) for node in np.flatnonzero(strays > _STILL).tolist()}
    return sorted(channels)


class _File:
    def __init__(self, glb: bytes) -> None:
        (size,) = struct.unpack_from("<I", glb, 12)
        self.document = document_of(glb)
        self._data = bytearray(glb[28 + size :])

    def rig_nodes(self, rig: GameRig) -> list[int]:
        """The bones' and then the holder's. Found from the top down, since a mesh may share a bone's name."""
        nodes = self.document["nodes"]
        found = [next(i for i, node in enumerate(nodes) if node["name"] == rig.holder and "children" in node)]
        for name, parent in zip(rig.names, rig.parents, strict=True):
            children = nodes[found[parent + 1]]["children"]
            found.append(next(i for i in children if nodes[i]["name"] == name and "mesh" not in nodes[i]))
        return [*found[1:], found[0]]

    def add_animation(self, name: str, times: Reals, tracks: list[tuple[int, str, Reals]]) -> None:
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

    def _accessor(self, values: Reals, bounded: bool = False) -> int:
        values = values.astype("<f4")
        views, accessors = (self.document.setdefault(key, []) for key in ("bufferViews", "accessors"))
        views.append({"buffer": 0, "byteOffset": len(self._data), "byteLength": values.nbytes})
        self._data += values.tobytes()
        count, width = values.shape
        accessors.append({"bufferView": len(views) - 1, "componentType": _FLOAT, "count": count, "type": _TYPES[width]})
        if bounded:
            accessors[-1] |= {"min": values.min(0).tolist(), "max": values.max(0).tolist()}
        return len(accessors) - 1
