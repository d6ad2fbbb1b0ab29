"""Walking, to the search, is a body that slides from spot to spot. The gait engine finds its footfalls later."""

import cmath
from dataclasses import replace

import numpy as np

from ....maths.plane import flat
from ....navigation.ways import WALK
from ....solve.stance import Stance
from ..site import Site

_STRIDE = 0.45  # metres
_SAMPLES = 6


def stride(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    floors, field = site.floors, site.field
    ways = _STRIDE * np.exp(1j * site.random.uniform(0, cmath.tau, _SAMPLES))
    spots = [int(spot) for spot in floors.find(flat(stance.place) + ways, stance.place[2]) if field.standing[spot]]
    spots = [spot for spot in spots if field.standing[floors.line(stance.place, field.points[spot])].all()]
    if not wander:
        gait, nodes = field.obstacle(stance.node, _STRIDE)
        steepest = nodes[-1] if gait == WALK else nodes[0]
        spots = sorted(
            (spot for spot in (steepest, *spots) if field.values[spot] < stance.potential), key=field.values.item
        )
    return [at_spot(site, stance, spot) for spot in spots[:1]]


def at_spot(site: Site, stance: Stance, spot: int) -> Stance:
    return replace(stance, place=site.field.points[spot], node=spot, potential=float(site.field.values[spot]))


def walkable(site: Site, stance: Stance, to: Stance) -> bool:
    """Whether a place nearby can be walked to without a detour."""
    return bool(site.field.standing[site.floors.line(stance.place, to.place)].all())
