"""How far a sole is from the world's own surfaces: slopes, stairs, rungs and ledges."""

import numpy as np

from ..maths.arrays import Complexes, Reals
from ..maths.plane import flattened
from ..scene.ground import Ground
from .sole import SoleTrack

_ALONG = 6  # points from one corner of the outline to the next
_ASIDE = 0.004 * np.outer([1, 2, 4, 8], np.exp(0.5j * np.pi * np.arange(4))).ravel()  # metres, on the standard leg


def sole_gaps(sole: SoleTrack, ground: Ground) -> Reals:
    """[frames] metres on the standard leg from the outline to the nearest surface; negative inside a solid."""
    clip = sole.clip
    corners = sole.outline
    edges = np.linspace(corners[:, :-2], corners[:, 2:], _ALONG, axis=1)  # a stair's nose or a rung may lie between
    outline = edges.reshape(len(clip), -1, 3)
    points = outline.reshape(-1, 3)
    ankles = np.repeat(clip.at("foot", sole.side)[:, 2], outline.shape[1])
    places = flattened(points)
    gaps = _gaps(ground, places, points[:, 2], ankles)
    deep = np.flatnonzero(gaps < -abs(_ASIDE[0]) / clip.scale)
    for step in _ASIDE / clip.scale:  # a toe that touches a riser is far below its tread, but hardly inside
        beside = _gaps(ground, places[deep] + step, points[deep, 2], ankles[deep])
        gaps[deep] = np.maximum(gaps[deep], np.minimum(beside, 0) - abs(step))
    return gaps.reshape(len(clip), -1).min(1) * clip.scale


def _gaps(ground: Ground, places: Complexes, heights: Reals, ankles: Reals) -> Reals:
    """A point is inside if it is parted from its ankle's height by an odd number of surfaces. Meshes may be open."""
    owner, surfaces, slopes, _ = ground.solids.index.hits(places)
    above = (heights[owner] - surfaces) / np.hypot(1, slopes)
    under = above >= 0
    between = (above < 0) & (surfaces < ankles[owner])
    clear = np.full(len(places), np.inf)
    depth = np.full(len(places), -np.inf)
    np.minimum.at(clear, owner[under], above[under])
    np.maximum.at(depth, owner[between], above[between])
    crossed = np.unique(owner[between] + 1j * surfaces[between].round(6)).real.astype(int)
    return np.where(np.bincount(crossed, minlength=len(places)) % 2, depth, clear)
