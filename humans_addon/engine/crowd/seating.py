"""The seats that a crowd can walk up to. The world's shapes alone say where they are."""

import random

import numpy as np

from ..maths.arrays import UP, Reals, length, vectors
from ..maths.plane import ahead, flat, flattened, raised
from ..navigation.floors import WAYS
from ..scene.seats import Seat, find_seats
from ..scene.solids import Solids
from ..scene.world import World
from .field import Field

# Metres, on the standard leg.
APPROACH = 0.75  # before a seat's edge, where the walk to it ends
_HEIGHTS = 0.33, 0.56  # of a seat that anyone would take: more than a step, and less than a table
_REACH = 0.42  # from the edge of the free floor to the top of a seat beside it
_SEARCHED = 1.1  # round each point at which seats are looked for
_APART = 0.8  # between two sitters
_DEEP_ENOUGH = 0.28
_ELBOWS = 0.26  # to either side
_ABOVE = 0.3, 0.6, 1.0  # heights over the seat at which it must be free
_WAY_IN = 0.25  # of room at the approach
_TREAD = 0.5  # a top this near to a floor of its own height is a stair or the edge of a terrace


def seats_beside(field: Field, world: World, wanted: int, dice: random.Random) -> list[Seat]:
    """About as many as are wanted, if there are that many."""
    ground = field.graph.ground
    size = field.size
    tops = _tops(field)
    tops = tops[dice.sample(range(len(tops)), len(tops))]
    seats: list[Seat] = []
    for _ in range(4 * wanted):
        if len(seats) >= wanted or not len(tops):
            break
        top = tops[0]
        tops = tops[length(tops - top) > _SEARCHED * size]
        own = _own(field, world, top)
        middle = flat(own.triangles.mean((0, 1)))
        found = find_seats(ground, own, top)
        fronts = [seat.heading for seat in found]
        # A bench is filled from its ends, so that more fit on it.
        for seat in sorted(found, key=lambda seat: (fronts.index(seat.heading), -abs(seat.edge - middle))):
            is_apart = all(length(_hips(seat, size) - _hips(other, size)) > _APART * size for other in seats)
            if is_apart and _is_usable(seat, field):
                seats.append(seat)
    return seats


def _hips(seat: Seat, size: float) -> Reals:
    return seat.point(-_DEEP_ENOUGH * size / 2, seat.height)


def _tops(field: Field) -> Reals:
    """`[points, 3]` at a seat's height, just beyond the free floor."""
    ground = field.graph.ground
    size = field.size
    if ground.level:
        return np.empty((0, 3))
    ways, spots = np.nonzero(field.free & ~field.free[field.floors.links[:4]])
    places = flattened(field.positions[spots]) + WAYS[ways] * (_REACH * size + field.floors.grid.cell / 2)
    floors = field.floors.heights[spots]
    tops = ground.solids.floor(places, floors + ground.body.leg * 1.2)
    is_seat = (tops - floors > _HEIGHTS[0] * size) & (tops - floors < _HEIGHTS[1] * size)
    points = vectors(places.real, places.imag, tops)[is_seat]
    return points[[not _is_tread(point, field) for point in points]] if len(points) else points


def _own(field: Field, world: World, point: Reals) -> Solids:
    """Of the whole object there, as `sit` will see it."""
    ground = field.graph.ground
    under = ground.solids.object_at(point, field.floors.grid.cell)
    if under is None:
        return ground.solids
    faces = world.faces_of(world.parts_of(under.whole))
    return Solids.of(world.keeping(faces), ground.body.placement, ground.body.size)


def _is_usable(seat: Seat, field: Field) -> bool:
    size = field.size
    approach = seat.point(APPROACH * size, seat.floor)
    spot = field.spots(flat(approach), seat.floor, _HEIGHTS[0] / 4)
    return bool(
        _HEIGHTS[0] < (seat.height - seat.floor) / size < _HEIGHTS[1]
        and seat.depth > _DEEP_ENOUGH * size
        and field.level_rooms[spot] >= _WAY_IN * size
        and not _is_tread(_hips(seat, size), field)
        and _is_open(seat, field)
    )


def _is_open(seat: Seat, field: Field) -> bool:
    """Whether nothing stands between the approach and the seat, or where the sitter's arms and head will be."""
    size = field.size
    left = raised(1j * ahead(seat.heading), 0.0)
    offsets = size * (_ELBOWS * np.array([-1, 0, 1])[:, None, None] * left + np.array(_ABOVE)[:, None] * UP)
    starts = seat.point(APPROACH * size, seat.height) + offsets
    return bool(np.isinf(field.graph.ground.solids.cast(starts, _hips(seat, size) + offsets)).all())


def _is_tread(point: Reals, field: Field) -> bool:
    near = flat(point) + _TREAD * np.append(0, WAYS / np.abs(WAYS))
    return bool((field.spots(near, point[2], _HEIGHTS[0] / 2) >= 0).any())
