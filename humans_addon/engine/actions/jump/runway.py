"""The ground that a jump crosses: where it can leave and land, and what it has to clear."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...body.body import SIDES, Body
from ...errors import GroundError
from ...maths import quaternion
from ...maths.arrays import FORWARD, UP, Complexes, Reals
from ...maths.plane import flat, flattened, raised
from ...maths.signals import ease, mix
from ...motion import Motion
from ...scene.barriers import find_barrier
from ...scene.ground import STEEPEST, Ground
from ...scene.solids import Solids
from ...scene.world import Role
from .schedule import RATE, JumpSchedule

# Metres and seconds, on the standard leg.
SPACING = 0.02  # between the places at which the ground is looked at
HIGHEST = 1.3  # above the feet: anything higher is overhead, or a wall
CLEARANCE = 0.025  # under a foot in flight
GRAZE = 0.008  # that a foot may seem to be in the ground, as the outline of its sole is coarse
NEAR_THE_GROUND = 0.12  # seconds at either end of a swing, in which a foot needs less clearance
KERB, LAST_STRETCH = 0.08, 1.5  # a step this high is for the jump to take, if it lies this near the landing
DEPTH = 0.3  # of what rises at a brink, over which its height is taken
KNEECAP = 0.06
FOOTING = 0.1  # round a landing, that has to be level ground
EVERY = 4  # ticks between the poses that are checked against walls and ceilings


class Brink(NamedTuple):
    """What ends the way on foot."""

    distance: float
    rise: float  # of what stands there; 0 at a gap or a drop
    floor: float  # the ground's height before it


@dataclass(frozen=True, eq=False)
class Runway:
    """Places are in the body's frame and metres."""

    ground: Ground

    @property
    def body(self) -> Body:
        return self.ground.body

    def footing(self, point: Reals, up: float | None = None) -> Reals:
        """The ground to land on at a point, no more than `up` above it."""
        places = flat(point) + FOOTING * self.body.size * np.array([0, 1, -1, 1j, -1j])
        heights = self.ground.heights(places, point[2], up)
        where = self.body.placement.point_text(point)
        if np.isnan(heights[0]):
            raise self.ground.error(
                f"The jump would land at {where}, where there is no ground; aim it at a floor", point
            )
        landing = raised(flat(point), heights[0])
        under = self.ground.solids.objects_at(landing[None], FOOTING * self.body.size)[0]
        if under and under.role is Role.OBSTACLE:
            raise self.error("The jump would land at", landing, ", which is marked as an obstacle; aim it elsewhere")
        if not np.abs(heights - heights[0]).max() <= STEEPEST * FOOTING * self.body.size:
            room = self.ground.length_text(FOOTING * self.body.size)
            raise self.error("The jump would land on an edge at", landing, f"; aim it at least {room} from there")
        return landing

    def error(self, before: str, point: Reals, after: str) -> GroundError:
        """Its message has a place and the object there between two parts."""
        name = self.ground.name_at(point)
        return self.ground.error(f"{before} {self.ground.place_text(point, name)}{after}", point, name)

    def brink(self, start: Reals, end: Reals) -> Brink | None:
        """The first thing on the straight line that cannot be walked, or a step up or down that is near its end."""
        points = self._line(start, end)
        size = self.body.size
        heights = self.ground.along(points, start[2])
        near = np.abs(points[1:] - points[-1]) < LAST_STRETCH * size
        found = np.flatnonzero(near & (np.abs(np.diff(heights)) > KERB * size))[:1].tolist()
        if barrier := find_barrier(self.ground, points, heights, self.body.height):
            found.append(barrier.point)
        if not found:
            return None
        index = min(found)
        foot = raised(points[index], np.nan_to_num(heights[max(index - 1, 0)], nan=start[2]))
        beyond = raised(points[min(index + round(DEPTH / SPACING), len(points) - 1)], foot[2])
        rise = self.top(foot, beyond) - foot[2]
        return Brink(abs(points[index] - points[0]), rise if rise > KERB * size else 0.0, float(foot[2]))

    def floor_along(self, start: Reals, end: Reals) -> float:
        """The ground's height at `end`, for someone who walks there."""
        return float(np.nan_to_num(self.ground.along(self._line(start, end), start[2])[-1], nan=start[2]))

    def top(self, start: Reals, end: Reals) -> float:
        """The highest ground on the straight line, and at least as high as its start."""
        heights = self.ground.heights(self._line(start, end), start[2], HIGHEST * self.body.size)
        return float(np.fmax.reduce(heights, initial=start[2]))

    def shortfall(self, schedule: JumpSchedule, motion: Motion) -> tuple[float, Reals]:
        """How much higher the feet and the knees would have to pass, and where."""
        if self.ground.level:
            return 0.0, motion.pelvis[0]
        size = self.body.size
        points = self._underside(motion)
        floor = min(contact.position[2] for contact in motion.contacts)
        ground = self.ground.heights(flattened(points), np.maximum(points[..., 2] - 0.5 * size, floor), HIGHEST * size)
        edge = np.minimum(schedule.ticks - schedule.take_off, schedule.landing - schedule.ticks)
        wanted = size * (CLEARANCE * ease(edge / (NEAR_THE_GROUND * RATE) - 0.5) - GRAZE)
        short = np.nan_to_num(ground + wanted[:, None, None] - points[..., 2], nan=-np.inf)
        short[schedule.down] = -np.inf
        worst = np.unravel_index(short.argmax(), short.shape)
        return float(short[worst]), np.append(points[worst][:2], ground[worst])

    def collision(self, motion: Motion) -> Reals | None:
        """Where the head, the shoulders or the hips first run into something."""
        if self.ground.level:
            return None
        body = self.body
        head = body.index("head")
        crown = quaternion.rotate(motion.rotations[:, head], UP * (body.height - body.neutral[head, 2]))
        joints = [0, *(body.index(segment, side) for segment in ("upper_arm", "thigh") for side in SIDES)]
        points = np.concatenate([motion.positions[:, joints], (motion.positions[:, head] + crown)[:, None]], axis=1)
        points = points[::EVERY]
        shares = Solids(self.ground.solids.near(flattened(points).ravel(), 0.0)).cast(points[:-1], points[1:])
        for pose, joint in np.argwhere(np.isfinite(shares))[:1]:
            return mix(points[pose, joint], points[pose + 1, joint], shares[pose, joint])
        return None

    def _line(self, start: Reals, end: Reals) -> Complexes:
        count = math.ceil(abs(flat(end - start)) / (SPACING * self.body.size)) + 2
        return np.linspace(flat(start), flat(end), count)

    def _underside(self, motion: Motion) -> Reals:
        """`[ticks, side, points, 3]` along each sole, and under each knee."""
        body, points = self.body, []
        for side, sole in zip(SIDES, body.soles, strict=True):
            foot = body.index("foot", side)
            toe = (*body.chain("toe", side), foot)[0]
            under = body.neutral[foot] * [1, 1, 0]
            for along in np.linspace(-sole.heel, sole.tip, 7):
                point = under + along * FORWARD
                joint = toe if point[0] > body.neutral[toe, 0] else foot
                offset = quaternion.rotate(motion.rotations[:, joint], point - body.neutral[joint])
                points.append(motion.positions[:, joint] + offset)
            points.append(motion.positions[:, body.index("shin", side)] - KNEECAP * body.size * UP)
        return np.stack(points, axis=1).reshape(len(motion.times), 2, -1, 3)
