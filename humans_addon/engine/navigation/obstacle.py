"""An obstacle as the meshes have it, read off some upright sections through them. Metres are for the standard leg."""

import cmath
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Reals, vectors
from ..maths.plane import flat, raised
from ..maths.signals import mix
from ..scene.ground import Ground
from ..scene.raster import expand
from ..scene.world import Role
from .crossings import OVERHEAD, PROUD
from .feats import Shape, Size, Span

SPACING = 0.01  # along a section
_ABREAST = np.linspace(-0.21, 0.21, 7) + 0.0013  # to the left; odd, so that no section lies in a face
_BEYOND = 0.4  # past either end, so that an oblique edge is met by all of them
_FLUSH = 0.04  # a surface this near a ledge's height belongs to it
_BREAK = 0.025  # from one sample to the next: what is steeper is no floor
_VAULTED, _CREST = 0.55, 0.12  # a higher wall has its edges at its crest, which reaches this share of it down
_COURSE = 0.15  # between the heights at which a face is looked at
_DEEPEST_RECESS, _PLUMB = 0.5, 0.012  # and what is nearer to the edge is right under it
_POST = 3  # sections that one meets, at most
_CROOKED = 0.12  # the most that an edge may stray from a straight line


class Edge(NamedTuple):
    place: complex
    normal: complex  # onward, of length 1
    face: tuple[float, ...] = (0.0,)  # how far the face below stands out from it, every `_COURSE` down

    def standing_out(self, depths: Reals | float) -> Reals:
        """Negative under an overhang."""
        return np.interp(depths, _COURSE * np.arange(len(self.face)), self.face)

    @property
    def foot(self) -> float:
        return max(self.face)


@dataclass(frozen=True)
class Obstacle:
    """A ledge has the same edge twice."""

    shape: Shape
    near: Edge
    far: Edge
    before: float  # the height of the floor
    top: float  # of a wall; the lower floor's in a gap, and the higher one's at a ledge
    after: float
    name: str | None
    has_a_post: bool = False  # its top is that of something narrow

    @property
    def size(self) -> Size:
        height = (self.top - self.before) * (self.shape == Shape.WALL)
        return Size(self.shape, height, self.after - self.before, abs(self.far.place - self.near.place))


def measured(ground: Ground, start: Reals, end: Reals) -> Obstacle | None:
    """What lies between two places on the floor, if it is as wide as a body, and may be crossed."""
    span = abs(flat(end - start))
    way = flat(end - start) / span
    ahead = np.arange(-_BEYOND, span + _BEYOND, SPACING)
    ceiling = min(max(start[2], end[2]) + OVERHEAD, max(start[2] + OVERHEAD, end[2] + 3 * PROUD))
    sides = flat(start) + 1j * way * _ABREAST
    profiles = np.array([_profile(ground, side + way * ahead[0], side + way * ahead[-1], ceiling) for side in sides])
    profiles = profiles[:, : len(ahead)]
    first, last = np.searchsorted(ahead, [0.0, span])
    lines = [_edges(profile, first, last, start[2], end[2]) for profile in profiles]
    if lines[len(lines) // 2] is None or sum(line is None for line in lines) > 2:
        return None
    met = [index for index, line in enumerate(lines) if line]
    nears, fars = np.transpose([line for line in lines if line])
    before, after = (float(np.median(profiles[met, beside])) for beside in (nears - 3, fars + 3))
    between = [profiles[index, near : far + 1] for index, near, far in zip(met, nears, fars, strict=True)]
    top = max(part.max() for part in between)
    shape = Shape.LEDGE
    feet = nears, fars
    if top > max(before, after) + PROUD:
        shape = Shape.WALL
        if (height := top - min(before, after)) > _VAULTED:
            crests = [np.flatnonzero(part >= part.max() - min(_CREST * height, PROUD)) for part in between]
            nears, fars = nears + np.transpose([own[[0, -1]] for own in crests])
    elif np.median([part.min() for part in between]) < min(before, after) - PROUD and np.median(fars - nears) > 2:
        shape, top = Shape.GAP, min(before, after)
    else:  # its lip, whatever the face below that does
        top = max(before, after)
        flush = [np.flatnonzero(np.append(part > top - _FLUSH, after > before)) for part in between]
        nears = fars = nears + [own[0] if after > before else own.max(initial=-1) + 1 for own in flush]
    near = _fitted(flat(start), way, _ABREAST[met], ahead[nears] - SPACING / 2, -1)
    far = near if shape == Shape.LEDGE else _fitted(flat(start), way, _ABREAST[met], ahead[fars] + SPACING / 2, 1)
    if near is None or far is None or not np.isfinite(before + after):
        return None
    touched = ground.solids.object_at(raised(near.place, top if shape != Shape.GAP else before), 2 * _CROOKED)
    if touched and touched.role is Role.OBSTACLE:
        return None
    spreads = SPACING * np.max([nears - feet[0], feet[1] - fars], axis=1)
    if shape == Shape.WALL:  # nothing passes under a rail
        near = _faced(ground, near, -1, (before, top), (0.0, spreads[0]))
        far = _faced(ground, far, 1, (after, top), (0.0, spreads[1]))
    elif shape == Shape.LEDGE:
        outward = 1 if after < before else -1
        near = far = _faced(ground, near, outward, (min(before, after), top), (-_DEEPEST_RECESS, spreads.max()))
    has_a_post = shape == Shape.WALL and sum(part.max() > top - _FLUSH for part in between) <= _POST
    return Obstacle(shape, near, far, before, float(top), after, touched.name if touched else None, has_a_post)


def _faced(ground: Ground, edge: Edge, outward: int, heights: Span, within: Span) -> Edge:
    """With its face between two heights, as level rays find it `within` these distances from the edge."""
    least, most = within
    levels = np.arange(heights[1] - _COURSE, heights[0] + _FLUSH, -_COURSE)[:, None]
    if most - least < _FLUSH or not len(levels):
        return edge
    places = edge.place + edge.normal * (1j * _ABREAST + outward * np.array([[most + _FLUSH], [least]]))
    starts, ends = (vectors(each.real, each.imag, levels) for each in places)
    found = mix(most + _FLUSH, least, np.minimum(ground.solids.cast(starts, ends), 1)).max(1)
    found = np.maximum(found, np.append(0.0, found[:-1]))  # a lip may reach down almost to the next
    return edge._replace(face=(0.0, *np.where(np.abs(found) < _PLUMB, 0.0, found).tolist()))


def _profile(ground: Ground, start: complex, end: complex, ceiling: float) -> Reals:
    """The highest point at each `SPACING`, of the faces that begin below the ceiling."""
    count = round(abs(end - start) / SPACING) + 1
    lines = ground.solids.section(start, end)
    lines = np.sort(lines[lines.imag.min(1) < ceiling], axis=1)
    first, last = np.rint(lines.real.T / SPACING).astype(int)
    line, rank = expand(np.maximum(np.minimum(last, count - 1) - np.maximum(first, 0) + 1, 0))
    cells = np.maximum(first, 0)[line] + rank
    shares = (cells - first[line]) / np.maximum(last - first, 1)[line]
    heights = lines.imag[line, 0] + shares * np.diff(lines.imag)[line, 0]
    profile = np.full(count, -np.inf)
    np.maximum.at(profile, cells, np.where((first == last)[line], lines.imag.max(1)[line], heights))
    return profile


def _edges(profile: Reals, first: int, last: int, before: float, after: float) -> tuple[int, int] | None:
    """The first sample that has left the near floor, and the last that is not yet on the far one."""
    on_near = np.flatnonzero(np.abs(profile[: first + 1] - before) < PROUD)
    on_far = last + np.flatnonzero(np.abs(profile[last:] - after) < PROUD)
    if not len(on_near) or not len(on_far):
        return None
    with np.errstate(invalid="ignore"):
        breaks = on_near[-1] + np.flatnonzero(np.abs(np.diff(profile[on_near[-1] : on_far[0] + 1])) > _BREAK)
    if not len(breaks) or breaks[0] < 3 or breaks[-1] > len(profile) - 5:
        return None
    return int(breaks[0] + 1), int(max(breaks[-1], breaks[0] + 1))


def _fitted(origin: complex, way: complex, sides: Reals, aheads: Reals, outward: int) -> Edge | None:
    """The straight line that has these points on its inner side; its slope is by the Theil-Sen estimator."""
    first, second = np.triu_indices(len(sides), 1)
    slope = np.median((aheads[second] - aheads[first]) / (sides[second] - sides[first]))
    offsets = outward * (aheads - slope * sides)
    if np.ptp(offsets) > _CROOKED:
        return None
    return Edge(origin + way * outward * offsets.max(), way * cmath.rect(1, -np.arctan(slope)))
