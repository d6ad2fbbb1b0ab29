"""Finds holds on the meshes: rungs, bars, and ledges too small to stand on."""

import numpy as np

from ..maths.arrays import UP, Complexes, Mask, Reals, cross, length, point_of, unit
from ..maths.plane import flattened
from .raster import expand, face_normals
from .solids import Solids
from .world import Hold

MOST = 2000
_FINE = 0.02  # between the points that are looked at
_APART = 0.3  # between the holds on one long bar or ledge
_FLOOR_DEPTH = 0.3  # a top that is deeper than this can be stood or leant on, and needs no hold
_LOWEST = 0.12  # over a floor
_LONGEST_RUNG = 1.3
_POST = 0.11  # across the top of a rail
_CHUNK = 200
_SAME = 1e-4  # points nearer than this are one
_HASH = np.array([1, 1_000_003, 1_000_003**2])


def find_holds(triangles: Reals, size: float = 1.0) -> list[Hold]:
    """`size` is the triangles' units to a metre of an adult. Holds come from the lowest up."""
    solids = Solids(triangles / size)
    groups = sorted(_groups(*_graspable(solids, *_level_edges(solids))), key=_span, reverse=True)
    rungs = [group for group in groups if 0.25 < _span(group) < _LONGEST_RUNG]
    places = np.empty((0, 3))
    for group in groups:
        for place in () if _carries(group, rungs) or _tops_a_post(solids, group) else _spaced(group):
            if len(places) < MOST and length(places - place).min(initial=1) > 0.11:
                places = np.vstack([places, place])
    return [Hold("Hold", point_of(place * size), _kind(solids, place)) for place in places[np.lexsort(places.T)]]


def _level_edges(solids: Solids) -> tuple[Reals, Reals]:
    """Points along every nearly level edge at which nearly level faces end, and the way from each onto its face."""
    faces = solids.triangles
    normals = unit(face_normals(faces))
    faces = faces[np.abs(normals[:, 2]) > 0.8]
    starts, edges, across = (
        np.concatenate([np.roll(faces, -i, 1)[:, corner] for i in range(3)]) for corner in range(3)
    )
    rim = ~_is_inner(starts, edges, across)
    edges = (edges - starts)[rim]
    across = (across - starts)[rim]
    starts = starts[rim]
    counts = np.where(np.abs(edges[:, 2]) < 0.35 * length(edges), np.ceil(length(edges) / _FINE), 0).astype(np.intp)
    edge, rank = expand(counts)
    ways = unit(cross(edges, UP))
    ways *= np.sign((ways * across).sum(1))[:, None]
    return starts[edge] + ((rank + 0.5) / counts[edge])[:, None] * edges[edge], ways[edge]


def _is_inner(starts: Reals, ends: Reals, thirds: Reals) -> Mask:
    """Whether each edge has a face on either side. A terrain has little else, and looking at all would take long."""
    keys = np.rint((starts + ends) / _SAME).astype(np.int64) @ _HASH
    _, first, which = np.unique(keys, return_index=True, return_inverse=True)
    sides = np.sign(cross((ends - starts)[first[which]], thirds - starts)[:, 2])
    return np.bincount(which, sides != sides[first[which]])[which] > 0


def _graspable(solids: Solids, points: Reals, ways: Reals) -> tuple[Reals, Reals]:
    """Those of them, moved onto the top, that have a drop on one side, little depth, and room for a hand."""

    def top(offset: float) -> Reals:
        return solids.floor(flattened(points + offset * ways), points[:, 2] + 0.03) - points[:, 2]

    keep = (top(-0.05) < -_LOWEST) & (top(-0.025) < -0.01)
    points, ways = points[keep], ways[keep]
    keep = (top(0.012) > -0.015) & (np.minimum(top(_FLOOR_DEPTH / 2), top(_FLOOR_DEPTH)) < -0.04)
    points = (points + 0.012 * ways + top(0.012).clip(-1, 1)[:, None] * UP)[keep]
    corners = _on_a_floor(solids, points)
    points = points[~corners]
    ways = ways[keep][~corners]
    order = np.lexsort(np.floor(points / 2).T)
    clear = np.zeros(len(points), bool)
    for first in range(0, len(points), _CHUNK):
        part = order[first : first + _CHUNK]
        start = points[part] + 0.02 * UP
        out = -0.3 * ways[part]
        rays = (
            (start - 0.015 * UP, start + 0.08 * UP),
            (start, start + out),
            (start + out / 6, start + out / 6 - _LOWEST * UP),
        )
        clear[part] = np.all([np.isinf(solids.cast(*ray)) for ray in rays], axis=0)
    return points[clear], ways[clear]


def _on_a_floor(solids: Solids, points: Reals) -> Mask:
    """The corner of a floor is shallow one way, but has the floor on two sides."""
    ring = _FLOOR_DEPTH * np.exp(1j * (np.arange(16) + 0.3) * np.pi / 8)

    def is_level(points: Reals, offsets: Complexes) -> Mask:
        return solids.floor(flattened(points)[:, None] + offsets, points[:, 2:] + 0.03) > points[:, 2:] - 0.04

    found = is_level(points, ring[::4]).any(1)
    level = is_level(points[found], ring) & is_level(points[found], ring / 2)
    found[found] = (level & np.roll(level, 1, 1) & np.roll(level, 2, 1) & np.roll(level, 3, 1)).any(1)
    return found


def _groups(points: Reals, ways: Reals) -> list[Reals]:
    """Points that touch one another, on edges that run the same way."""
    bearings = np.rint(np.arctan2(ways[:, 1], ways[:, 0]) / (np.pi / 4)) % 4
    cells: dict[tuple[int, ...], list[int]] = {}
    for index, cell in enumerate(np.c_[np.floor(points / [0.08, 0.08, 0.03] + 0.01), bearings].astype(int).tolist()):
        cells.setdefault(tuple(cell), []).append(index)
    groups = []
    while cells:
        waiting, members = [next(iter(cells))], []
        while waiting:
            x, y, z, bearing = key = waiting.pop()
            if found := cells.pop(key, None):
                members += found
                waiting += [(x + a - 1, y + b - 1, z + c - 1, bearing) for a, b, c in np.ndindex(3, 3, 3)]
        groups.append(points[members])
    return groups


def _span(group: Reals) -> float:
    return float(length(np.ptp(group, axis=0)))


def _carries(group: Reals, rungs: list[Reals]) -> bool:
    """Whether it is the beam that a row of bars ends in."""
    if _span(group) < _LONGEST_RUNG:
        return False
    return sum(length(rung[::2, None] - group[::2]).min() < 0.15 for rung in rungs) > 2


def _tops_a_post(solids: Solids, group: Reals) -> bool:
    """A block as small as that has its wall beside it."""
    return _span(group) < _POST and bool(solids.gap(group.mean(0) + _POST * UP, _POST) > 0.8 * _POST)


def _spaced(group: Reals) -> list[Reals]:
    """One in the middle of a rung or a block, and a row of them along anything longer."""
    middle = (group.min(0) + group.max(0)) / 2
    if _span(group) < _LONGEST_RUNG:
        nearest = group[length(group - middle).argmin()]
        return [np.array([*middle[:2], nearest[2]]) if length(nearest - middle) < 0.05 else nearest][
            : int(_span(group) > 0.065)
        ]
    places = []
    while len(group):
        places.append(group[length(group - middle).argmin()])
        group = group[length(group - places[-1]) > _APART]
    return places


def _kind(solids: Solids, point: Reals) -> str:
    """A bar with nothing near it below is only for hanging from."""
    return "hand" if solids.gap(point - np.linspace(0.45, 1.2, 4)[:, None] * UP, 0.3).min() >= 0.3 else "both"
