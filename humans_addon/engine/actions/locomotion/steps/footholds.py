"""Where feet go: beside the planned travel, and clear of each other."""

import cmath
import math

from ....body.body import STANDARD_LEG
from ....body.mass import GRAVITY
from ....style.proportions import SPEEDS
from ....style.settings import Gait
from ..build import USUAL_TIP
from ..pace import BALANCED_RUN
from ..travel.agility import Agility
from ..travel.travel import Travel
from .squeeze import Squeeze
from .treads import Foothold
from .walker import Walker

WALK_TRACK, RUN_TRACK = 0.11, 0.075  # between the two ankles' lines
BANKING, BRACING, DRIVING = 0.9, 0.95, 0.65  # shares of the lean into a turn, a stop and a start that the feet provide
RUNNER_AHEAD = 0.04  # metres: a runner leans forward, and the feet must be under the centre of mass
MOST_OUTSIDE = 0.3  # metres beyond its track, for the outer foot in a turn
CUTTING = 0.12  # and that much more at full effort
MOST_ACROSS = 0.22  # and past the body's middle for the inner one; any further, and the other knee cannot get by
OVERSTRIDING = 6.0  # m/s at which a leg has only half as much reach to spare for bracing
WALKERS_REACH = 0.16  # metres of lean that a walker's two feet provide as they are
SPLAY = 1.6  # radians that a resettled foot turns out for each metre that it has moved
MOST_AHEAD = 0.045  # metres that a walker's short foot lands further ahead; for the rest, it takes shorter steps
USUAL_HEEL = 0.04
SHORT_FOOT_AHEAD, HEEL_AHEAD = 1.1, 0.6  # metres ahead for each that the tip is short, and that the heel is long
LONGEST_HEEL, SHORT_ARCH_AHEAD = 0.09, 0.1  # metres
CREEP = 0.3  # m/s at which a foot lands half that far ahead
UNDER_THE_HIPS, STEEPEST = 0.14, 0.65  # metres back for each unit of grade downhill, up to this grade
BEHIND_THE_HIPS = 0.025  # metres, of a standing ankle
SLOW = 0.9  # m/s below which the track widens to a stand's
PASSING_GAP = 0.9, 0.6  # the share of `Build.leg_gap` that a walker's track has at least, and a runner's
BRACED_BEYOND = 0.4  # of `WALKERS_REACH`, from which a walker's feet take all of the lean
TURN_OUT, SLOW_TURN_OUT = (
    0.2,
    0.3,
)  # the share of a step's turn by which a foot points out, and that much more on the spot
IN_PLACE = 0.045, math.radians(3)  # metres and radians within which a standing foot stays
MOVING = 0.1  # m/s from which a tread is searched along the course
FOOT_GAP, NUDGE, MOST_NUDGES = 0.8, 0.01, 40  # of a foot's width, between the soles' middle lines; metres; times
MOST_OPEN, MOST_CLOSED = math.radians(100), math.radians(22)  # between the two feet


class Placer:
    def __init__(self, walker: Walker, gait: Gait, travel: Travel, stance: tuple[complex, complex] = (0j, 0j)) -> None:
        """`stance` is each standing foot's offset from its usual place, as ahead + 1j * outward."""
        self._stance = stance
        self.walker = walker
        self.gait = gait
        self.travel = travel
        self.build = build = walker.build
        self.agility = Agility.of(gait.effort)
        self.squeeze = Squeeze(walker, travel)
        self._stand: dict[int, Foothold] = {}
        self._toe_out = math.radians(gait.toe_out)
        self._heel = float(build.heel[..., 0].mean())
        self._tip = float(build.tip[..., 0].mean())
        # A short foot cannot push as far behind, and a long heel reaches further ahead.
        short = SHORT_FOOT_AHEAD * max(USUAL_TIP - self._tip, 0)
        self._running_ahead = max(short - MOST_AHEAD, 0) + RUNNER_AHEAD
        self._ahead = min(short, MOST_AHEAD) + HEEL_AHEAD * (min(max(-self._heel, 0), LONGEST_HEEL) - USUAL_HEEL)
        self._ahead += SHORT_ARCH_AHEAD * build.short_arch

    def standing(self, side: int) -> Foothold:
        """Where the foot stands once the travel has ended: its ankle a little behind the hips."""
        if side not in self._stand:
            sign = 1 - 2 * side
            heading = self.travel.hips.item(-1)
            offset = complex(-BEHIND_THE_HIPS, sign * (self.build.stand_width + max(self.gait.step_width, 0)) / 2)
            own = self._stance[side]
            place = self.travel.place.item(-1) + (offset + complex(own.real, sign * own.imag)) * cmath.rect(1, heading)
            hold = Foothold(place, heading + sign * (self._toe_out + SPLAY * abs(own)))
            self._stand[side] = self.on_a_tread(side, hold, math.inf, None)[0]
        return self._stand[side]

    def rested(self, hold: Foothold, time: float) -> tuple[Foothold, float]:
        """`hold` on the ground that the body is over at `time`, and how bad a place that is."""
        return (hold, 0.0) if self.walker.terrain.level else self.walker.treads.rest(hold, self._floor(time))

    def on_a_tread(self, side: int, hold: Foothold, time: float, other: Foothold | None) -> tuple[Foothold, float]:
        """`hold` on that ground, moved along the way to where it is borne, and by how much."""
        if self.walker.terrain.level:
            return hold, 0.0
        velocity = self.travel.at(self.travel.velocity, time)
        course = cmath.phase(velocity) if abs(velocity) > MOVING else 0.0
        way = cmath.rect(1, self.travel.at(self.travel.hips, time).real + course)
        return self.walker.treads.choose(side, hold, self._floor(time), way, other)

    def _floor(self, time: float) -> float:
        return self.travel.at(self.travel.floor, time).real

    def stands(self, side: int, hold: Foothold) -> bool:
        """Whether a foot is near enough to its standing place to stay."""
        wanted = self.standing(side)
        return abs(hold.place - wanted.place) < IN_PLACE[0] and abs(hold.yaw - wanted.yaw) < IN_PLACE[1]

    def passing(self, side: int, time: float, interval: float) -> Foothold:
        """The foothold that the hips pass over at `time`."""
        travel = self.travel
        sign = 1 - 2 * side
        heading = travel.at(travel.hips, time)
        velocity = travel.at(travel.velocity, time)
        run = travel.at(travel.run, time)
        facing = cmath.rect(1, heading.real)
        # Going sideways or round, the foot on that side leads and the other closes, so that they never cross.
        turn = (travel.at(travel.hips, time + interval / 2) - travel.at(travel.hips, time - interval / 2)).real
        slow = max(1 - abs(velocity.real) / SLOW, 0.0)
        gap = (PASSING_GAP[0] + run.real * (PASSING_GAP[1] - PASSING_GAP[0])) * self.build.leg_gap
        track = max(WALK_TRACK + run.real * (RUN_TRACK - WALK_TRACK), gap)
        track += slow * max(self.build.stand_width - track, 0) + self.gait.step_width + abs(velocity.imag) * interval
        # A body leans into a turn, so its feet are outside it.
        push = travel.at(travel.acceleration, time) / facing * (STANDARD_LEG - self.gait.crouch) / GRAVITY
        # Going down, a foot lands nearly under the hips.
        grade = 0.0 if self.walker.terrain.level else travel.at(travel.grade, time).real
        under = UNDER_THE_HIPS * max(min(grade, 0), -STEEPEST)
        ahead = self._ahead + self._running_ahead * run.real + self._own_ahead(velocity.real) * (1 - run.real)
        bracing = BRACING / (1 + (abs(velocity) / OVERSTRIDING) ** 4)
        beyond = (abs(push.real) / WALKERS_REACH - 1) / BRACED_BEYOND
        need = max(run.real / BALANCED_RUN, self.agility.urgency, beyond)
        braced = (DRIVING if push.real > 0 else bracing) * min(need, 1) * push.real
        outside = MOST_OUTSIDE + CUTTING * self.agility.urgency - self.gait.crouch / 2
        offset = complex(
            ahead * velocity.real / (abs(velocity.real) + CREEP) - BEHIND_THE_HIPS * slow + under - braced,
            sign * max(track / 2 + min(-BANKING * sign * push.imag, outside), -MOST_ACROSS),
        )
        yaw = heading.real + sign * (self._toe_out + abs(turn) * (TURN_OUT + SLOW_TURN_OUT * slow))
        out, along = self.squeeze.foot(time, -sign * turn)
        offset += along * velocity / (abs(velocity) + CREEP)
        return Foothold(travel.at(travel.place, time) + offset * facing, yaw + sign * out)

    def _own_ahead(self, speed: float) -> float:
        """What the body's proportions add to a walker's."""
        slowest, slow, fast, fastest = SPEEDS["walk"]
        share = min((speed - slowest) / (slow - slowest), 1.0, (fastest - speed) / (fastest - fast))
        return max(share, 0.0) * self.build.own_curves["walk"].item(-1, 0)

    def clear_of(self, other: Foothold, side: int, hold: Foothold) -> Foothold:
        """`hold`, turned no further from the other foot than hips allow, and moved outward until it is off it."""
        sign = 1 - 2 * side
        spread = min(max(sign * (hold.yaw - other.yaw), -MOST_CLOSED), MOST_OPEN)
        hold = Foothold(hold.place, other.yaw + sign * spread)
        if abs(hold.place - other.place) > self._tip - self._heel + 2 * self.build.leg_gap:
            return hold
        outward = sign * 1j * cmath.rect(1, (hold.yaw + other.yaw) / 2)
        wanted = FOOT_GAP * min(self.build.foot_width, self.build.leg_gap)
        for _ in range(MOST_NUDGES):
            beside = ((hold.place - other.place) / outward).real > 0.5 * wanted
            if beside and self._gap(hold, other) >= wanted:
                break
            hold = Foothold(hold.place + NUDGE * outward, hold.yaw)
        return hold

    def _gap(self, a: Foothold, b: Foothold) -> float:
        """The distance between the middle lines of two soles that do not cross."""

        def to_sole(point: complex, sole: Foothold) -> float:
            local = (point - sole.place) * cmath.rect(1, -sole.yaw)
            return abs(local - min(max(local.real, self._heel), self._tip))

        ends = (self._heel, 0.0, self._tip)
        return min(to_sole(p.place + cmath.rect(end, p.yaw), q) for p, q in ((a, b), (b, a)) for end in ends)
