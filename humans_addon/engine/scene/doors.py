"""Reads a door off its mesh: its leaf, its handles, its doorway and the ways in which it can swing.

Lengths are metres for an adult, and scale with the body.
"""

import math
from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Complexes, Reals, box_middle, vectors
from ..maths.plane import ahead, flat, flattened, narrowest, raised, turn
from .raster import face_normals
from .solids import Solids

WIDEST = math.radians(95)
_STEP = math.radians(2.5)
_TURNS = _STEP * np.arange(round(math.radians(125) / _STEP))
_HANDLE_HEIGHTS = 0.3, 0.75  # shares of the leaf's height
_HANDLE_ZONE = 0.6  # the share of its width beyond which one is looked for
_PROUD = 0.02  # by which a handle stands out at least
_CELL = 0.012
_JAMB = 0.15  # the most between a shut leaf's edge and its frame
_TIPS = 0.995, 0.92  # shares of the width that must swing freely: with a stop in mind, and for a leaf that binds
_HEEL = 0.2  # and from which
_OFF_CENTRE = 0.3  # of the leaf's thickness: a hinge this far to one side makes it open that way
_FACING = 0.3  # the tangent within which a face is one of the leaf's two
_BARE = 0.4  # of its height from the middle, beyond which it has no handle
_PAST_HINGE = 0.1, -0.5  # shares of the width, between which the frame lies behind a shut leaf
_FRAME = 5 * _STEP  # either way from the nearest, within which the frame is met
_RAY_HEIGHTS = np.array([0.11, 0.52, 0.33, 0.83])  # shares of its height


@dataclass(frozen=True, eq=False)
class Door:
    """In the body's frame and metres, as it stands now. Angles are radians, anticlockwise from that."""

    hinge: complex
    along: complex  # from there to the free edge, of length 1
    span: tuple[float, float]  # of the leaf along that
    faces: tuple[float, float]  # and to its left
    heights: tuple[float, float]
    own: Solids
    size: float

    @classmethod
    def of(cls, own: Solids, hinge: Reals, size: float) -> "Door":
        corners = own.triangles.reshape(-1, 3)
        places = flattened(corners) - flat(hinge)
        along = 1j * narrowest(places)
        along *= 1 if (places / along).real.max() > -(places / along).real.min() else -1
        # Handles tilt the smallest rectangle, and the leaf's own faces do not.
        facing = flattened(face_normals(own.triangles)) / (1j * along)
        facing = facing[np.abs(facing.imag) < _FACING * np.abs(facing.real)]
        along *= ahead(float(np.angle((facing * np.sign(facing.real)).sum())))
        seen = places / along
        low, high = float(corners[:, 2].min()), float(corners[:, 2].max())
        is_leaf = np.abs(corners[:, 2] - (low + high) / 2) > _BARE * (high - low)
        faces = float(seen.imag[is_leaf].min()), float(seen.imag[is_leaf].max())
        span = float(seen.real.min()), float(seen.real[is_leaf].max())
        return cls(flat(hinge), along, span, faces, (low, high), own, size)

    @property
    def width(self) -> float:
        return self.span[1]

    @property
    def hung(self) -> float:
        """1 or -1 if its hinge lies on one face, toward which it then opens; else 0."""
        middle = sum(self.faces) / 2
        thickness = self.faces[1] - self.faces[0]
        return -math.copysign(1, middle) if abs(middle) > _OFF_CENTRE * thickness > 0 else 0.0

    def point(self, along: float, left: float, height: float) -> Reals:
        return raised(self.hinge + complex(along, left) * self.along, height)

    def handle(self, side: float) -> Reals | None:
        """The middle of what stands out furthest from the left face (1) or the right one (-1)."""
        cell = _CELL * self.size
        low, high = (self.heights[0] + share * (self.heights[1] - self.heights[0]) for share in _HANDLE_HEIGHTS)
        corners = self.own.triangles.reshape(-1, 3)
        first = np.array([*corners[:, :2].min(0) - cell, low])
        shape = np.ceil((np.array([*corners[:, :2].max(0) + cell, high]) - first) / cell).astype(int) + 1
        face = self.faces[side > 0]
        proud = side * (((flattened(self.own.triangles) - self.hinge) / self.along).imag - face)
        parts = Solids(self.own.triangles[proud.max(1) > _PROUD * self.size])
        points = parts.samples(first, tuple(shape.tolist()), cell)[0]
        seen = (flattened(points) - self.hinge) / self.along
        out = np.where(seen.real > _HANDLE_ZONE * self.width, side * (seen.imag - face), 0.0)
        if out.max(initial=0.0) < _PROUD * self.size:
            return None
        return box_middle(points[out > out.max() - 2 * cell])

    def shut(self, others: Solids) -> float:
        """The angle at which its edge meets a frame; 0 if it meets none."""
        angles = np.concatenate([_TURNS, -_TURNS[1:]])
        reach = self.width + _JAMB * self.size
        gaps = others.cast(*(self._line(angles, length)[:, 1] for length in (_HEEL * self.width, reach)))
        gaps = _HEEL * self.width + gaps * (reach - _HEEL * self.width)
        meets = np.isfinite(gaps) & (gaps > _TIPS[1] * self.width)
        if meets[0] or not meets.any():
            return 0.0
        behind = others.cast(*(self._line(angles, share * self.width)[:, 1] for share in _PAST_HINGE))
        meets &= np.isfinite(behind)
        best = angles[np.where(meets, gaps, np.inf).argmin()]
        return float(angles[meets & (np.abs(angles - best) < _FRAME)].mean()) if meets.any() else 0.0

    def swings(self, others: Solids) -> dict[float, tuple[float, int]]:
        """By way, 1 or -1: how far it can turn, and the face that stops it or -1."""
        for tip in _TIPS:
            found = {way: self._swing(others, way, tip) for way in (1.0, -1.0)}
            if max(angle for angle, _ in found.values()) > WIDEST / 2:
                break
        return found

    def _swing(self, others: Solids, way: float, tip: float) -> tuple[float, int]:
        heels, tips = (self._line(way * _TURNS, share * self.width) for share in (_HEEL, tip))
        _, in_the_leaf = others.penetration(heels[1:], tips[1:])
        _, swept = others.penetration(tips[:-1], tips[1:])
        faces = np.maximum(in_the_leaf, swept).max(1)
        free = int(np.append(faces >= 0, True).argmax())
        return float(_TURNS[free]), int(np.append(faces, -1)[free])

    def _line(self, angles: Reals, along: float) -> Reals:
        """`[angles, heights, 3]` within the leaf."""
        places: Complexes = self.hinge + complex(along, sum(self.faces) / 2) * self.along * turn(angles)
        heights = self.heights[0] + (self.heights[1] - self.heights[0]) * _RAY_HEIGHTS
        return vectors(places.real[:, None], places.imag[:, None], heights)
