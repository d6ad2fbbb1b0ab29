"""Through a narrow place sideways: the route keeps to its middle, and the body turns as far as the width asks."""

import math
from dataclasses import replace

import numpy as np

from ....body.body import Body
from ....body.skin import simplified_skin
from ....maths.arrays import Complexes, Mask, Reals
from ....maths.lines import arc_lengths, smoothed
from ....maths.plane import raised, turn
from ....maths.signals import blur, dilate, erode, mix, spans
from ....navigation.effort import girth
from ....scene.sides import AMPLE, side_room
from .route import Route
from .survey import SPACING, Terrain, evenly

# Widths are for an adult's girth.
WIDTHS = 0.46, 0.58, 0.67  # metres; no wider place is narrow
TURNS = math.radians(90), math.radians(85), math.radians(68)  # at those: side-steps that are askew need more room
USUAL_HEIGHT, STOCKIEST = 1.76, 1.15  # a body that is tall for its legs is broad for them too, up to this factor
SHOULDER_WIDTH = 0.54  # the narrowest that a body gets through without turning
TURNING = 0.55  # metres on either side of where it is half turned
HELD = 0.37  # from the narrow part to there, and to where the route has half left the line of the walls
TRAILING = 0.15  # more as it comes out, for the leg that is still between them
KNEE_ROOM = 0.07, 0.1  # beyond the depth of the trunk: the least that side-steps need, and what is advised
RIM = 0.14  # of a narrow part, where its middle is not known well
AT_AN_ANGLE = 0.08  # radians from the way so far, of walls that decide which shoulder leads
SIDEWAYS = 0.5  # the sine of the turn from which it counts as sidling
AT_THE_ENDS = 0.3  # are not looked at: a wall that the body stands against would seem to be on both sides of it
EVERY = 3  # points of the route between those at which the walls are looked for


def narrows(route: Route, terrain: Terrain, spare: float) -> tuple[Reals, Reals]:
    """At each point: the width between the walls, and how far to the left their middle is.

    The `spare` metres at the end count as open.
    """
    size = terrain.size
    margin = min(round(AT_THE_ENDS / SPACING), (len(route.points) - 1) // 2)
    which = np.arange(margin, len(route.points) - margin, EVERY)
    places, facings, floors = route.points[which] * size, turn(route.headings[which]), route.survey.floor[which] * size
    left, right = side_room(terrain.ground, places, facings, floors) / size
    widths = (left + right) / _breadth(terrain.ground.body)
    every = np.arange(len(route.points))
    widths[which > len(every) - spare / SPACING] = 2 * AMPLE
    return np.interp(every, which, widths), np.interp(every, which, (left - right) / 2)


def sidling(route: Route, terrain: Terrain, spare: float) -> Route:
    """The same route, centred and turned wherever it is narrow. Its survey is a few centimetres out of date."""
    widths, middles = narrows(route, terrain, spare)
    is_narrow: Mask = widths < WIDTHS[-1]
    radius = round(TURNING / SPACING)
    # It turns the way in which it has less far to turn.
    inside = route.headings[is_narrow][: 2 * radius].mean()
    side = -1 if inside - route.headings[max(int(is_narrow.argmax()) - 3 * radius, 0)] > AT_AN_ANGLE else 1

    # Walls that are seen at an angle seem closer than they are, so they are measured again from between them.
    route, _ = _shifted(route, middles, is_narrow)
    widths, middles = narrows(route, terrain, spare)
    if not (is_narrow := widths < WIDTHS[-1]).any():
        return route
    angles = dilate(np.interp(widths, WIDTHS, TURNS) * is_narrow, round(HELD / SPACING))
    trailing = np.pad(angles, (round(TRAILING / SPACING), 0))[: len(angles)]
    angles = blur(np.maximum(angles, trailing), radius)
    route, old = _shifted(route, middles - side * _off_centre(terrain.ground.body), is_narrow)
    angles = np.interp(old, np.arange(len(angles)), angles)
    return replace(route, turned=route.headings + side * angles, sidelong=np.sin(angles))


def tightness(route: Route, terrain: Terrain, spare: float) -> str | None:
    """What to tell the user, if the body is too deep for a place that this route sidles through."""
    ground = terrain.ground
    widths, _ = narrows(replace(route, turned=None), terrain, spare)
    width = widths.min() * _breadth(ground.body) * terrain.size
    skin = simplified_skin(ground.body)
    depth = float(np.ptp(skin.body.skin[skin.points(("trunk", "head")), 0]))
    least, advised = (depth + room * terrain.size for room in KNEE_ROOM)
    if widths.min() >= WIDTHS[-1] or width >= least:
        return None
    return (
        f"It is tight near {ground.place_text(narrowest(route, terrain, widths))}: the body is "
        f"{ground.length_text(depth)} deep, and may sink into walls that are {ground.length_text(width)} apart; "
        f"widen the way to {ground.length_text(advised)}"
    )


def narrowest(route: Route, terrain: Terrain, widths: Reals) -> Reals:
    """That point of the floor, in the body's metres."""
    index = int(widths.argmin())
    return raised(route.points[index], route.survey.floor[index]) * terrain.size


def _breadth(body: Body) -> float:
    """Against that of an adult with the same legs."""
    return max(girth(body) / body.leg, min(body.height / body.size / USUAL_HEIGHT, STOCKIEST))


def _shifted(route: Route, shifts: Reals, is_narrow: Mask) -> tuple[Route, Reals]:
    """So far to the left where it is narrow, and straight into and out of there. With each point's old index."""
    radius = round(TURNING / SPACING)
    every = np.arange(len(shifts))
    core = erode(1.0 * is_narrow, round(RIM / SPACING)) > 0
    centred = _drawn_out(route.points + 1j * turn(route.headings) * shifts, core if core.any() else is_narrow)
    shares = blur(dilate(1.0 * is_narrow, round(HELD / SPACING)), radius)
    shares *= np.minimum(np.minimum(every, every[::-1]) / radius, 1)
    moved = mix(route.points, centred, shares)
    points = evenly(moved)
    old = np.interp(arc_lengths(points), arc_lengths(moved), every)
    return Route(points, replace(route.survey, floor=route.survey.floor[np.rint(old).astype(int)]), route.face), old


def _drawn_out(points: Complexes, is_narrow: Mask) -> Complexes:
    """Each narrow part of a line, smoothed, and going straight on from either end until the next is nearer."""
    every = np.arange(len(points))
    parts = np.array(spans(is_narrow))
    lines = []
    for first, last in parts:
        ends = min(round(2 * TURNING / SPACING), last - first)
        own = smoothed(points[first:last], min(round(TURNING / SPACING), (last - first - 1) // 2))
        ways = own[ends - 1] - own[0], own[-1] - own[-ends]
        before, after = (SPACING * turn(np.angle(way)) for way in ways)
        beyond = before * np.minimum(every - first, 0) + after * np.maximum(every - last + 1, 0)
        lines.append(np.pad(own, (first, len(points) - last), "edge") + beyond)
    away = np.maximum(parts[:, :1] - every, every - parts[:, 1:])
    weights = blur(1.0 * (away.argmin(0) == np.arange(len(parts))[:, None]), round(TURNING / SPACING / 2))
    return (weights * lines).sum(0)


def _off_centre(body: Body) -> float:
    """How far the middle of its depth is ahead of its travel, in the gait's units."""
    depths = simplified_skin(body).body.skin[:, 0]
    return float(depths.max() + depths.min()) / 2 / body.size
