"""A straight line across some obstacles, and the ground along it as a few boxes.

Its frame has X along it, Y to its left, and the body's own Z. Metres are for the standard leg.
"""

import cmath
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..maths.arrays import LEFT, UP, Complexes, Point, Reals, vectors
from ..maths.plane import ahead, flattened, raised
from ..scene.barriers import find_barrier
from ..scene.ground import Ground
from ..scene.raster import Posts, walls_among
from .feats import Shape
from .obstacle import Edge, Obstacle

LOOKED_AT = 12.0  # before the first obstacle and after the last
WIDEST = 1.0  # to either side, beyond which a wall makes no difference
HIGHEST = 2.6  # and likewise a ceiling

_SPACING = 0.03
_BOTTOMLESS = 3.0  # the depth of a gap
_ROUND = 0.9  # before and after an obstacle, where walls at its sides count
_SHALLOWEST = 0.55  # of a floor that a move begins or ends on
_SQUARE_ON, _HIPS = 0.33, 0.9  # the room to either side that one needs to face ahead, at that height
_HEAD = 1.7  # above the floor: what begins higher is no wall
_CROUCHED = 1.15  # and above a wall
_PROUD = 0.06  # of the boxes: what keeps closer to them is the obstacle itself
_SOLE = np.array([0.03, -0.17])  # from the ball of a foot to where it rests on the ground
_PATCH = (
    np.linspace(-0.04, 0.04, 9) + 1j * np.linspace(-0.04, 0.04, 5)[:, None]
).ravel()  # that a ball or a palm spans
_BETWEEN = 0.03  # below the highest of that: the point lies between pickets or planks
_STEEPEST_SOLE = 0.5  # radians
_FOOTING = 0.1  # the most that the meshes may differ from the boxes, under a foot


class Section(NamedTuple):
    """Where the lane crosses an obstacle."""

    obstacle: Obstacle
    near: float
    far: float
    skew: float  # how much further ahead its near edge is, for each metre to the left

    @property
    def toe(self) -> float:
        """Where the near floor ends, which is before the edge if the face leans back."""
        return self.near - self.obstacle.near.foot * (self.obstacle.top > self.obstacle.before)


@dataclass(frozen=True, eq=False)
class Lane:
    ground: Ground
    origin: complex
    way: complex
    obstacles: tuple[Obstacle, ...]

    @property
    def yaw(self) -> float:
        return cmath.phase(self.way)

    def place(self, x: float, y: float = 0.0) -> complex:
        return self.origin + self.way * complex(x, y)

    def seen(self, place: complex) -> complex:
        return (place - self.origin) / self.way

    @cached_property
    def sections(self) -> list[Section]:
        return [
            Section(each, self._met(each.near), self._met(each.far), -np.tan(cmath.phase(each.near.normal / self.way)))
            for each in self.obstacles
        ]

    @property
    def room_before(self) -> float:
        """How far one can walk straight up to the first obstacle."""
        return float(self._before[0][-1])

    @cached_property
    def run_up(self) -> float:
        """The part of that which is clear of any passage that one would sidle through."""
        distances, rises = self._before
        hips = self.origin + self.way * (self.sections[0].near - distances)
        hips = hips + 1j * self.way * min(_SQUARE_ON, *np.subtract(self.walls, _SPACING)) * np.array([[1], [-1]])
        left, right = vectors(hips.real, hips.imag, self.obstacles[0].before + rises + _HIPS)
        is_narrow = self.ground.solids.cast(left, right) < 1
        return float(distances[is_narrow & (distances > _ROUND)].min(initial=self.room_before))

    @property
    def room_after(self) -> float:
        return float(self._after[0][-1])

    @cached_property
    def walls(self) -> tuple[float, float]:
        """How far it is to anything on the left, and on the right."""
        before, after = np.clip([self.room_before, self.room_after], _SHALLOWEST, _ROUND)  # what ends it is at no side
        first, last = self.sections[0].near - before, self.sections[-1].far + after
        faces = self.ground.solids.near(np.array([self.place(first), self.place(last)]), WIDEST)
        posts = Posts.of(walls_among(faces), _SPACING, self.place((first + last) / 2), (last - first) / 2 + WIDEST)
        seen = (posts.points - self.origin) / self.way
        beside = (seen.real > first) & (seen.real < last) & (np.abs(seen.imag) < WIDEST)
        beside &= posts.bottom < self.highest(seen.real - _ROUND / 2, seen.real + _ROUND / 2) + _HEAD
        beside &= self._off_the_boxes(vectors(seen.real, seen.imag, posts.top))[0] > _PROUD
        for each, near, far, _ in self.sections:
            if each.shape == Shape.WALL:  # the lintel of a window
                is_over_it = (seen.real > near - _ROUND / 2) & (seen.real < far + _ROUND / 2)
                beside &= ~is_over_it | (posts.bottom < max(each.top + _CROUCHED, max(each.before, each.after) + _HEAD))
            if each.shape == Shape.GAP:  # the sides of a ditch
                is_in_it = np.abs(seen.real - (near + far) / 2) < far - near
                beside &= ~is_in_it | (posts.top > max(each.before, each.after) + _PROUD)
        left, right = (float(side[beside & (side >= 0)].min(initial=WIDEST)) for side in (seen.imag, -seen.imag))
        return left, right

    @cached_property
    def ceiling(self) -> float:
        """The height of the lowest thing over the obstacles."""
        tops = np.array([raised(self.place(x), each.top + 0.2) for each, *edges, _ in self.sections for x in edges])
        return float((tops[:, 2] + HIGHEST * self.ground.solids.cast(tops, tops + HIGHEST * UP)).min())

    def highest(self, first: Reals, last: Reals) -> Reals:
        """The top of the boxes between these places along the lane."""
        places, _, levels = self._boxes
        starts, ends = np.append(-np.inf, places.real), np.append(places.real, np.inf)
        met = (starts <= last[..., None]) & (ends >= first[..., None])
        return np.where(met, levels, -np.inf).max(-1) + self.relief((first + last) / 2)

    def relief(self, x: Reals | float) -> Reals:
        """How far the ground lies above the level boxes."""
        return np.interp(x, *self._relief)

    def footing(self, point: Point, yaw: float) -> tuple[Point, float]:
        """The point on the meshes for the ball of a foot, and its sole's slope, front down."""
        x, y, z = point
        places = self.place(x, y) + self.way * ahead(yaw) * np.append(0.0, _SOLE)
        ball, toe, heel = self.ground.heights(places, z, _FOOTING)
        highest = np.nan_to_num(self.ground.heights(places[0] + self.way * _PATCH, z, _FOOTING), nan=-np.inf).max()
        if abs(highest - z) < _FOOTING and not highest < ball + _BETWEEN:
            return (x, y, float(highest)), 0.0
        if not abs(ball - z) < 3 * _FOOTING:
            return point, 0.0
        slope = np.arctan2(heel - toe, _SOLE[0] - _SOLE[1])
        is_even = abs(slope) < _STEEPEST_SOLE and abs(np.interp(0, _SOLE[::-1], (heel, toe)) - ball) < 0.01
        return (x, y, float(ball)), float(slope) if is_even else 0.0

    def at(self, points: Reals) -> tuple[Reals, Reals]:
        """The signed distance to the boxes, the walls and the ceiling, and its gradient."""
        gaps, ways = self._off_the_boxes(points)
        left, right = self.walls
        for normal, offset in ((-LEFT, left), (LEFT, right), (-UP, self.ceiling)):
            own = points @ normal + offset
            ways[own < gaps] = normal
            gaps = np.minimum(gaps, own)
        return gaps, ways

    def _off_the_boxes(self, points: Reals) -> tuple[Reals, Reals]:
        places, normals, levels = self._boxes
        past = ((flattened(points)[..., None] - places) * normals.conj()).real
        heights = points[..., 2] - self.relief(points[..., 0])
        gaps, ways = np.full(heights.shape, np.inf), np.zeros(points.shape)
        for index, level in enumerate(levels):
            # A box goes on under its higher neighbours, or else the seam would seem a way out.
            lower = np.flatnonzero(levels < level)
            sides = [
                *((each, -1) for each in lower[lower < index][-1:]),
                *((each - 1, 1) for each in lower[lower > index][:1]),
            ]
            outside, outward = np.full(heights.shape, -np.inf), np.zeros(heights.shape, complex)
            for edge, sign in sides:
                beyond = sign * past[..., edge]
                if any(self._edges[edge].face):
                    beyond = beyond - self._edges[edge].standing_out(level - heights)
                outward[beyond > outside] = sign * normals[edge]
                outside = np.maximum(outside, beyond)
            nearer = np.maximum(outside, heights - level) < gaps
            gap, way = _off_a_box(outside[nearer], heights[nearer] - level)
            is_less = gap < gaps[nearer]
            level_way = (way.real * outward[nearer])[is_less]
            nearer[nearer] = is_less
            gaps[nearer], ways[nearer] = gap[is_less], vectors(level_way.real, level_way.imag, way.imag[is_less])
        return gaps, ways

    @cached_property
    def _boxes(self) -> tuple[Complexes, Complexes, Reals]:
        """The place and the normal of each edge, in the lane's frame, and the levels on either side of them."""
        levels = [self.obstacles[0].before]
        for each in self.obstacles:
            if each.shape != Shape.LEDGE:
                levels.append(each.top - _BOTTOMLESS * (each.shape == Shape.GAP))
            levels.append(each.after)
        places = np.array([self._met(edge) for edge in self._edges], complex)
        return places, np.array([edge.normal / self.way for edge in self._edges]), np.array(levels)

    @cached_property
    def _edges(self) -> list[Edge]:
        return [edge for each in self.obstacles for edge in (each.near, each.far)[each.shape == Shape.LEDGE :]]

    def _met(self, edge: Edge) -> float:
        return ((edge.place - self.origin) / edge.normal).real / (self.way / edge.normal).real

    @cached_property
    def _before(self) -> tuple[Reals, Reals]:
        first = self.obstacles[0]
        return self._floor(self.sections[0].near, -1, first.before, first.near.foot * (first.top > first.before))

    @cached_property
    def _after(self) -> tuple[Reals, Reals]:
        last = self.obstacles[-1]
        return self._floor(self.sections[-1].far, 1, last.after, last.far.foot * (last.top > last.after))

    @cached_property
    def _relief(self) -> tuple[Reals, Reals]:
        (back, behind), (ahead, beyond) = self._before, self._after
        return np.append(self.sections[0].near - back[::-1], self.sections[-1].far + ahead), np.append(
            behind[::-1], beyond
        )

    def _floor(self, edge: float, outward: int, floor: float, foot: float) -> tuple[Reals, Reals]:
        """How far one can walk straight on from an edge and past its `foot`, and the ground's rise at each distance."""
        distances = np.arange(foot + 3 * _SPACING, LOOKED_AT, _SPACING)
        places = self.origin + self.way * (edge + outward * distances)
        heights = self.ground.along(places, floor)
        barrier = find_barrier(self.ground, places, heights, self.ground.body.height)
        uneven = np.flatnonzero(np.abs(np.diff(heights)) > _FOOTING)
        count = max(min([barrier.point if barrier else len(distances), *uneven[:1]]), 1)
        return distances[:count], np.nan_to_num(heights[:count] - floor).clip(-distances[:count], distances[:count])


def _off_a_box(beside: Reals, above: Reals) -> tuple[Reals, Complexes]:
    """From the distances beyond its side and its top: the signed distance, and the way out as outward + 1j * up."""
    corner = np.maximum(beside, 0) + 1j * np.maximum(above, 0)
    deepest = np.maximum(beside, above)
    way = np.where(deepest > 0, corner / np.maximum(np.abs(corner), 1e-12), np.where(beside > above, 1, 1j))
    return np.abs(corner) + np.minimum(deepest, 0), way
