"""A planned motion as lines in the world, for drawing before anything is keyed."""

from dataclasses import dataclass

import numpy as np

from ..body.body import SIDES, Body
from ..errors import HumansError
from ..job.job import Job
from ..maths import quaternion
from ..maths.arrays import UP, Array, Reals
from ..motion import Contact, Motion

_LIFT = 0.006  # metres above the ground, so that lines are not lost in it
# A sole's outline: shares of the way from heel to tip, and of the way from its inner edge to its outer one.
_OUTLINE = np.array(
    [
        (0, 0.35),
        (0.06, 0.15),
        (0.42, 0.2),
        (0.7, 0),
        (0.93, 0.04),
        (1, 0.25),
        (0.96, 0.6),
        (0.72, 1),
        (0.06, 0.85),
        (0, 0.65),
    ]
)


@dataclass(frozen=True, eq=False)
class Print:
    """A landing in the world."""

    step: int
    side: str
    time: float
    position: Reals
    rotation: Reals  # X, Y and Z angles; Z is the yaw
    outline: Reals  # [corners, 3]
    missed: Reals | None  # where the user wants the foot, if that is out of its reach


@dataclass(frozen=True, eq=False)
class DrawnRoute:
    lines: tuple[tuple[str, Array], ...]  # each stretch's gait and points
    prints: tuple[Print, ...]
    grips: Array  # [contacts, 3] of hands and knees
    soles: dict[str, Array]  # by side, [corners, 3] about the ball of a foot that points along X
    marks: tuple[tuple[Array, str], ...] = ()  # the places where something is wrong, each with a few words


def route_of(motion: Motion, job: Job) -> DrawnRoute:
    placement, times = motion.body.placement, motion.times
    points = placement.to_world(motion.travel + _LIFT * UP)
    spans = [(each.gait, each.start, each.end) for each in motion.stretches] or [("walk", 0, times[-1])]
    lines = tuple((gait, points[slice(*np.searchsorted(times, (start, end + times[1])))]) for gait, start, end in spans)
    soles = {side: _sole(motion.body, side) for side in SIDES}
    wanted = {footprint.step: footprint.position for footprint in job.footprints}
    grips = [contact.position for contact in motion.contacts if not contact.limb.startswith("foot")]
    prints = tuple(_print(motion.body, each, soles[each.limb[-1]], wanted.get(each.step)) for each in motion.landings)
    return DrawnRoute(lines, prints, placement.to_world(np.reshape(grips, (-1, 3))), soles)


def refused_route(problem: HumansError) -> DrawnRoute | None:
    """The way that was tried and the place that bars it, where the error knows them."""
    points, place = getattr(problem, "route", ()), getattr(problem, "place", None)
    lines = (("refused", np.array(points)),) if len(points) > 1 else ()
    marks = () if place is None else ((np.array(place), getattr(problem, "object", None) or "No way"),)
    return DrawnRoute(lines, (), np.empty((0, 3)), {}, marks) if lines or marks else None


def _sole(body: Body, side: str) -> Reals:
    sole, toe = body.soles[SIDES.index(side)], body.chain("toe", side)
    ball = body.neutral[toe[0], 0] - body.neutral[body.index("foot", side), 0] if toe else 0.7 * sole.tip
    along = _OUTLINE[:, 0] * (sole.heel + sole.tip) - sole.heel - ball
    outward = _OUTLINE[:, 1] * (sole.inner + sole.outer) - sole.inner
    corners = np.column_stack([along, outward if side == "L" else -outward, np.full(len(along), _LIFT)])
    return body.placement.scale * corners


def _print(body: Body, landing: Contact, sole: Reals, wanted: tuple[float, float, float] | None) -> Print:
    position = body.placement.to_world(np.array(landing.position))
    x, y, z = quaternion.rotate(quaternion.about(UP, -landing.yaw), np.array(landing.normal))
    angles = -np.arcsin(y), np.arctan2(x, z), landing.yaw + body.placement.heading
    outline = position + quaternion.rotate(quaternion.from_angles(*angles), sole)
    missed = None if landing.reached else position if wanted is None else np.array(wanted)
    return Print(landing.step, landing.limb[-1], landing.time, position, np.array(angles), outline, missed)
