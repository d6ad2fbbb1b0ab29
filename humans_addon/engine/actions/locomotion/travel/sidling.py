"""Through a narrow place sideways: the route keeps to its middle, and the body turns as far as the width asks."""

import math
from dataclasses import replace

import numpy as np

from ....maths.arrays import Mask, Reals
from ....maths.plane import turn
from ....maths.signals import blur, dilate
from ....navigation.effort import girth
from ....scene.sides import side_room
from .route import SIDE_STEP, Route
from .survey import SPACING, Terrain, evenly

# Widths are for an adult's girth.
WIDTHS = 0.44, 0.52, 0.67  # metres; no wider place is narrow
TURNS = math.radians(88), math.radians(80), math.radians(60)  # at those
USUAL_HEIGHT, STOCKIEST = 1.76, 1.15  # a body that is tall for its legs is broad for them too, up to this factor
SHOULDER_WIDTH = 0.54  # the narrowest that a body gets through without turning
TURNING = 0.55  # metres on either side of where it is half turned
HELD = 0.25  # from the narrow part to there
OFF_CENTRE = 0.035  # the middle of a body is this far ahead of its travel, since its feet and knees are
AT_THE_ENDS = 0.3  # are not looked at: a wall that the body stands against would seem to be on both sides of it
EVERY = 3  # points of the route between those at which the walls are looked for


def narrows(route: Route, terrain: Terrain) -> tuple[Reals, Reals]:
    """At each point: the width between the walls, and how far to the left their middle is."""
    size = terrain.size
    margin = min(round(AT_THE_ENDS / SPACING), (len(route.points) - 1) // 2)
    which = np.arange(margin, len(route.points) - margin, EVERY)
    places, facings, floors = route.points[which] * size, turn(route.headings[which]), route.survey.floor[which] * size
    left, right = side_room(terrain.ground, places, facings, floors) / size
    body = terrain.ground.body
    widths = (left + right) / max(girth(body) / body.leg, min(body.height / size / USUAL_HEIGHT, STOCKIEST))
    every = np.arange(len(route.points))
    return np.interp(every, which, widths), np.interp(every, which, (left - right) / 2)


def sidling(route: Route, widths: Reals, middles: Reals) -> Route:
    """The same route, centred and turned wherever it is narrow. Its survey is a few centimetres out of date."""
    is_narrow: Mask = widths < WIDTHS[-1]
    radius = round(TURNING / SPACING)
    held = round(HELD / SPACING)
    angles = blur(dilate(np.interp(widths, WIDTHS, TURNS) * is_narrow, held), radius)
    every = np.arange(len(widths))
    shares = blur(dilate(1.0 * is_narrow, radius), radius) * np.minimum(np.minimum(every, every[::-1]) / radius, 1)
    shifts = blur(np.interp(every, every[is_narrow], middles[is_narrow]), radius) - OFF_CENTRE * np.sin(angles)
    moved = route.points + 1j * turn(route.headings) * shifts * shares
    points = evenly(moved)
    old = np.linspace(0, len(moved) - 1, len(points))
    angles = np.interp(old, every, angles)
    route = Route(points, replace(route.survey, floor=route.survey.floor[np.rint(old).astype(int)]), route.face)
    side_step = SIDE_STEP / np.maximum(np.sin(angles), 1e-3)
    return replace(route, turned=route.headings + angles, speeds=side_step, sideways=angles > TURNS[-1] / 2)
