"""How much room the arms have beside a walking body."""

from functools import partial

import numpy as np

from ..maths.arrays import Complexes, Reals
from .ground import Ground
from .raster import Posts, walls_among

# In legs.
AMPLE = 0.9  # more room than this is not measured
_ABREAST = 0.3  # how far ahead and behind counts as beside
_LOW, _HIGH = 0.75, 1.7  # from hanging fingertips to the shoulders
_TILE = 2.0
_SPACING = 0.04
_CHUNK = 64  # places that are held against the posts at once
_CORNER = 1.5  # times a tile's half width, which takes in its corners
_CELLS = 4  # to a spacing sideways, and spacings to a cell in height, within which posts are alike
_HASH = np.array([1, 1e4 + 1, 1e8 + 7, 1e12 + 3])


def side_room(ground: Ground, places: Complexes, facings: Complexes, floors: Reals) -> Reals:
    """`[left or right, places]` metres to the nearest wall. Places and facings are complex."""
    leg = ground.body.leg
    room = np.full((2, len(places)), AMPLE * leg)
    if ground.level:
        return room
    tiles = np.round(places / (_TILE * leg))
    for tile in np.unique(tiles).tolist():
        posts = ground.remembered(("walls", tile), partial(_posts, ground, tile))
        here = np.flatnonzero(tiles == tile)
        for part in np.array_split(here, len(here) // _CHUNK + 1) if len(posts.points) else ():
            floor = floors[part, None]
            near = (posts.top > floor.min() + _LOW * leg) & (posts.bottom < floor.max() + _HIGH * leg)
            seen = (posts.points[near] - places[part, None]) / facings[part, None]
            beside = (posts.top[near] > floor + _LOW * leg) & (posts.bottom[near] < floor + _HIGH * leg)
            beside &= np.abs(seen.real) < _ABREAST * leg
            for side, out in enumerate((seen.imag, -seen.imag)):
                room[side, part] = out.min(axis=1, where=beside & (out > 0), initial=AMPLE * leg)
    return room


def _posts(ground: Ground, tile: complex) -> Posts:
    leg = ground.body.leg
    middle = tile * _TILE * leg
    half = (_TILE / 2 + AMPLE) * leg
    walls = walls_among(ground.solids.near(np.array([middle]), half))
    posts = Posts.of(walls, _SPACING * leg, middle, _CORNER * half)
    # Fine meshes give many posts in one place, and one of them will do.
    fine = posts.points * _CELLS
    cells = np.column_stack([fine.real, fine.imag, posts.bottom / _CELLS, posts.top / _CELLS])
    _, kept = np.unique(np.rint(cells / (_SPACING * leg)) @ _HASH, return_index=True)
    return Posts(posts.points[kept], posts.bottom[kept], posts.top[kept])
