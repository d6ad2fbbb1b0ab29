"""How steps change before, between and after the close walls that a body goes through sideways."""

import cmath
from dataclasses import dataclass

import numpy as np

from ....scene.sides import side_room
from ..travel.travel import Travel
from .walker import Walker

SIDLING = 0.4  # m/s to the side
CLOSE_WALLS, TRAILING = (0.62, 0.8), np.array([0.0, 0.3])  # metres from wall to wall; and behind the body
SHUFFLING = 0.2  # the share by which steps are shorter there, where a knee has no room to bend
NEARING = (0.0, 1.0), (0.6, 0.7), (1.1, 0.4)  # seconds before the walls, and the share of that which a step then has
TOES_OUT = 0.65  # radians that the toes point outward, and the knees with them
LEAVING = 0.6  # seconds after the walls at which the body turns to its way again
PIVOT, CATCHING_UP = 0.9, 0.08  # radians and metres, for each radian of that turn: the trailing foot goes with it
RELEASE, RELEASED_AFTER = 0.2, 0.7  # the share by which a runner's steps may lengthen more, so many seconds after
RELEASING_RUN, RUN_AHEAD = 0.6, 0.25  # the amount of running that has all of it, so many seconds after a landing


@dataclass(frozen=True, eq=False)
class Squeeze:
    walker: Walker
    travel: Travel

    def at(self, time: float) -> float:
        """From 0 to 1: how close the walls are between which the body, or the leg that trails, goes sideways."""
        travel = self.travel
        if self.walker.terrain.level or abs((velocity := travel.at(travel.velocity, time)).imag) < SIDLING:
            return 0.0
        size = self.walker.build.size
        ways = np.full(len(TRAILING), cmath.rect(1, travel.at(travel.hips, time).real + cmath.phase(velocity)))
        places = size * (travel.at(travel.place, time) - TRAILING * ways)
        floors = np.full(len(ways), size * travel.at(travel.floor, time).real)
        rooms = side_room(self.walker.terrain.ground, places, ways, floors)
        return float(np.interp(rooms.sum(0).min() / size, CLOSE_WALLS, (1, 0)))

    def shortening(self, time: float) -> float:
        """The share that a step loses. That begins early, or the step that turns into a passage would be a lunge."""
        if self.walker.terrain.level:
            return 0.0
        return SHUFFLING * max(share * self.at(time + ahead) for ahead, share in NEARING)

    def release(self, land: float) -> float:
        """The share that the step after this landing may gain, or a run would begin as hastily as the side-steps."""
        if not (squeezed := self.at(land - RELEASED_AFTER)):
            return 0.0
        return RELEASE * squeezed * min(self.travel.at(self.travel.run, land + RUN_AHEAD).real / RELEASING_RUN, 1)

    def foot(self, time: float, inward: float) -> tuple[float, float]:
        """The radians that a foot points further out, and the metres that it lands further along the way.

        The body turns `inward`, away from the foot's side, by so many radians in this step.
        """
        leaving = inward * self.at(time - LEAVING) if inward > 0 else 0.0
        return TOES_OUT * self.at(time) - PIVOT * leaving, CATCHING_UP * leaving
