"""Smooth closed shapes, as grids of points: `[rings, around, 3]`, whose first and last rings are single points."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ...engine.maths.arrays import Point, Reals, cross, length, unit
from ...engine.maths.signals import smoothstep

# A cross-section: its distance along the shape, its half width and half depth, and a shift of its middle in depth.
Section: TypeAlias = tuple[float, float, float, float]
Triple: TypeAlias = Reals | Point


def loft(
    origin: Triple,
    along: Triple,
    depth: Triple,
    sections: Sequence[Section],
    caps: tuple[float, float],
    squareness: float = 2.0,
    grid: tuple[int, int] = (22, 20),
) -> Reals:
    """A body through `sections`, rounded over the lengths `caps` at its two ends. Squareness 2 gives ellipses."""
    rings, around = grid
    table = np.array(sections)
    first, last = table[0, 0], table[-1, 0]
    distance = first + (last - first) * (1 - np.cos(np.linspace(0, np.pi, rings))) / 2
    half_width, half_depth, shift = _spline(table[:, 0], table[:, 1:], distance).T[..., None]
    rounding = (_quarter_circle((distance - first) / caps[0]) * _quarter_circle((last - distance) / caps[1]))[:, None]

    angle = np.linspace(0, 2 * np.pi, around, endpoint=False)
    cos, sin = np.cos(angle), np.sin(angle)
    radius = rounding * (np.abs(cos) ** squareness + np.abs(sin) ** squareness) ** (-1 / squareness)
    axis = unit(np.asarray(along, float))
    across = unit(cross(np.asarray(depth, float), axis))
    return (
        np.asarray(origin)
        + distance[:, None, None] * axis
        + (half_width * radius * cos)[..., None] * across
        + (half_depth * radius * sin + shift)[..., None] * cross(axis, across)
    )


def ball(centre: Triple, radius: float, grid: tuple[int, int] = (13, 20)) -> Reals:
    sections = [(-radius, radius, radius, 0.0), (radius, radius, radius, 0.0)]
    return loft(centre, (0, 0, 1), (0, 1, 0), sections, (radius, radius), grid=grid)


def rod(start: Reals, end: Reals, radii: tuple[float, float], grid: tuple[int, int] = (9, 10)) -> Reals:
    """A round-ended, tapering rod that is not vertical."""
    sections = [(0.0, radii[0], radii[0], 0.0), (float(length(end - start)), radii[1], radii[1], 0.0)]
    return loft(start, end - start, (0, 0, 1), sections, (0.7 * radii[0], 0.8 * radii[1]), grid=grid)


def surface(shape: Reals) -> tuple[Reals, list[list[int]]]:
    """The vertices and outward faces of a shape."""
    points = np.concatenate([shape[0, :1], shape[1:-1].reshape(-1, 3), shape[-1, :1]])
    index = np.clip(np.arange(shape[..., 0].size) - shape.shape[1] + 1, 0, len(points) - 1).reshape(shape.shape[:2])
    beside = np.roll(index, -1, axis=1)
    quads = np.stack([index[:-1], beside[:-1], beside[1:], index[1:]], axis=-1).reshape(-1, 4)
    return points, [list(dict.fromkeys(quad)) for quad in quads.tolist()]


def _quarter_circle(share: Reals) -> Reals:
    return np.sqrt(1 - (1 - np.clip(share, 0, 1)) ** 2)


def _spline(knots: Reals, values: Reals, at: Reals) -> Reals:
    """Cubic Hermite interpolation of `[knots, columns]` values."""
    slopes = np.gradient(values, knots, axis=0)
    left = np.clip(np.searchsorted(knots, at) - 1, 0, len(knots) - 2)
    span = np.diff(knots)[left, None]
    t = (at - knots[left])[:, None] / span
    blend = smoothstep(t)
    bulge = span * t * (1 - t) * ((1 - t) * slopes[left] - t * slopes[left + 1])
    return values[left] * (1 - blend) + values[left + 1] * blend + bulge
