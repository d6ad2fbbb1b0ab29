"""Points and directions on the ground, as complex numbers: X is real and Y imaginary."""

import cmath

import numpy as np

from .arrays import Complexes, Indices, Reals, cos_sin


def flat(point: Reals) -> complex:
    return complex(point[0], point[1])


def flattened(points: Reals) -> Complexes:
    """`flat` for any number of points."""
    return points[..., 0] + 1j * points[..., 1]


def raised(place: complex, height: float) -> Reals:
    return np.array([place.real, place.imag, height])


def ahead(yaw: float) -> complex:
    return cmath.rect(1, yaw)


def bearing(way: complex, near: float) -> float:
    """The yaw of a direction, within half a turn of `near`."""
    return near + cmath.phase(way / ahead(near))


def turn(angle: Reals) -> Complexes:
    """`ahead` for any number of angles. Multiplying by it turns a point."""
    turned = np.empty(angle.shape, complex)
    turned.real, turned.imag = cos_sin(angle)
    return turned


def convex_hull(points: Complexes) -> list[int]:
    """The indices of the corners round these points, anticlockwise: Andrew's monotone chain."""
    places = points.tolist()

    def chain(order: Indices) -> list[int]:
        kept: list[int] = []
        for index in order.tolist():
            while len(kept) > 1 and not _turns_left(places[kept[-2]], places[kept[-1]], places[index]):
                kept.pop()
            kept.append(index)
        return kept[:-1]

    order = np.lexsort((points.imag, points.real))
    return chain(order) + chain(order[::-1]) or order.tolist()


def _turns_left(a: complex, b: complex, c: complex) -> bool:
    return ((b - a).conjugate() * (c - b)).imag > 0


def narrowest(points: Complexes) -> complex:
    """The direction of a side of the smallest rectangle round these points: that across which it is narrower."""
    corners = points[convex_hull(points)]
    sides = corners - np.roll(corners, 1)
    if not len(sides := sides[np.abs(sides) > 1e-9]):
        return 1 + 0j
    ways = sides / np.abs(sides)
    seen = corners / ways[:, None]
    along = np.ptp(seen.real, axis=1)
    across = np.ptp(seen.imag, axis=1)
    best = int(((along + 1e-6) * (across + 1e-6)).argmin())
    return complex(ways[best] * (1 if along[best] < across[best] else 1j))
