"""The user's footprints, as changes to the planned steps. Each is shared with the two steps on either side."""

import cmath
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ....body.body import Placement
from ....job.job import Footprint
from .footholds import Placer
from .planner import OTHER_TREAD
from .step import FormerAim, Step
from .treads import SOUND, Foothold

SHARES = (0.25, 0.6, 1.0, 0.6, 0.25)
SHARED_TURN = 0.5  # of those, for the foot's yaw
SHARED_WITHIN = 3.5  # step intervals
ROUNDS = 60  # in each, the greater of the wishes that are out of reach give way
GREATER, GIVING = 0.5, 0.9  # shares: of the greatest wish nearby, and of itself that one keeps
WILD, GIVING_WILDLY = 2.0, 0.5  # and from this size in metres, that share
TURN_SIZE, TURN_CROWDING = 0.3, 0.1  # metres that a radian counts as

# What a changed step may be, in metres. Each pair is a limit, and the slack on a planned step that is beyond it.
LONGEST_STEP, LONGER = 0.92, 1.15  # the second is a factor
WIDEST_STEP, WIDER = 0.55, 0.05
HIGHEST_STEP, HIGHER = 0.28, 0.02
MOST_CHANGE, MOST_CROSSED, MORE_CROWDED = 0.45, 0.02, 0.021
SOONER, LATER, MOST_DELAY = 0.25, 0.5, 0.3  # shares of its time; and seconds that it may always be later
FIRST_LIFT = 0.05  # seconds
UNMOVED = Foothold(0j, 0.0)


@dataclass(frozen=True)
class Edit:
    """What is added to a planned step."""

    hold: Foothold = UNMOVED
    land: float = 0.0
    origin: Foothold = UNMOVED
    lift: float = 0.0
    carry: complex = 0j
    reached: bool = True


def edited(steps: list[Step], edits: Mapping[int, Edit]) -> list[Step]:
    return [_edited(step, edits[step.number]) if step.number in edits else step for step in steps]


def _edited(step: Step, edit: Edit) -> Step:
    return replace(
        step,
        lift=step.lift + edit.lift,
        land=step.land + edit.land,
        origin=step.origin.plus(edit.origin),
        hold=step.hold.plus(edit.hold),
        aims=tuple(FormerAim(aim.until + edit.land, aim.hold.plus(edit.hold)) for aim in step.aims),
        carry=edit.carry,
        reached=edit.reached,
    ).over_the_ground()


class Editor:
    def __init__(self, steps: list[Step], placer: Placer, placement: Placement) -> None:
        self._steps = {step.number: step for step in steps}
        self._placer = placer
        self._placement = placement
        self._build = placer.build
        self._wishes: dict[int, tuple[Foothold, float]] = {}
        self._granted: dict[int, float] = {}  # the share of each wish that is within reach

    def edits(self, footprints: Iterable[Footprint]) -> dict[int, Edit]:
        """By step number. A footprint out of reach is met as nearly as the steps round it allow."""
        self._wishes = {item.step: self._wish(item) for item in footprints if item.step in self._steps}
        self._granted = dict.fromkeys(self._wishes, 1.0)
        for _ in range(ROUNDS):
            strained = [number for number in self._wishes if self._strained(number)]
            if not strained:
                break
            for number in strained:
                size = self._size(number)
                if size > GREATER * max(self._size(other) for other in strained if abs(other - number) < 3):
                    self._granted[number] *= GIVING if size < WILD else GIVING_WILDLY
        touched = {number + step for number in self._wishes for step in range(-2, 6)} & self._steps.keys()
        return {number: self._edit(number) for number in touched if number > 0}

    def _wish(self, footprint: Footprint) -> tuple[Foothold, float]:
        step, build = self._steps[footprint.step], self._build
        ball, hold = build.bearing[step.side], step.hold
        place, height = hold.point(ball)
        if footprint.position is not None:
            x, y, height = self._placement.from_world(np.array(footprint.position)) / build.size
            place = complex(x, y)
        if footprint.yaw is not None:
            turn = math.radians(footprint.yaw) - self._placement.heading - hold.yaw
            hold = hold._replace(yaw=hold.yaw + math.remainder(turn, math.tau))
        for _ in range(3):  # the ground's angle moves the ball a little
            point, level = hold.point(ball)
            hold = self._rested(hold._replace(place=hold.place + place - point, height=hold.height + height - level))
        hold = hold._replace(place=hold.place + place - hold.point(ball)[0])
        return hold.plus(step.hold, -1), 0.0 if footprint.time is None else footprint.time / build.tempo - step.land

    def _rested(self, hold: Foothold) -> Foothold:
        """With no world, a footprint's height is the user's to choose."""
        walker = self._placer.walker
        return hold if walker.terrain.level else walker.treads.rest(hold, hold.height)[0]

    def _size(self, number: int) -> float:
        hold, seconds = self._wishes[number]
        return self._granted[number] * (abs(hold.place) + abs(hold.height) + TURN_SIZE * abs(hold.yaw) + abs(seconds))

    def _change(self, number: int) -> tuple[Foothold, float]:
        if number < 1 or number not in self._steps:
            return UNMOVED, 0.0
        step = self._steps[number]
        if number in self._wishes:
            (hold, seconds), share = self._wishes[number], self._granted[number]
            if share == 1:
                return hold, seconds
            return self._rested(step.hold.plus(hold, share)).plus(step.hold, -1), share * seconds
        near = [(share, other) for other, share in enumerate(SHARES, number - 2) if self._pulls(other, step)]
        if not near:
            return UNMOVED, 0.0
        total = max(sum(share for share, _ in near), 1.0)
        wishes = [(share / total * self._granted[other], *self._wishes[other]) for share, other in near]
        place = step.hold.place + sum(share * hold.place for share, hold, _ in wishes)
        yaw = step.hold.yaw + SHARED_TURN * sum(share * hold.yaw for share, hold, _ in wishes)
        moved = step.hold._replace(place=place, yaw=yaw)
        if not self._placer.walker.terrain.level:
            moved, fault = self._placer.walker.treads.rest(moved, moved.height)
            moved = step.hold if fault > SOUND or abs(moved.stepped_from(step.hold)) > OTHER_TREAD else moved
        return moved.plus(step.hold, -1), sum(share * seconds for share, _, seconds in wishes)

    def _pulls(self, number: int, step: Step) -> bool:
        return number in self._wishes and abs(self._steps[number].land - step.land) < SHARED_WITHIN * step.interval

    def _strained(self, number: int) -> bool:
        changes = {other: self._change(other) for other in range(number - 2, number + 3) if other in self._steps}
        pairs = [(other - 1, other) for other in changes if other - 1 in changes]
        return self._size(number) > 1e-4 and not all(self._walkable(a, b, changes[a], changes[b]) for a, b in pairs)

    def _walkable(self, a: int, b: int, first: tuple[Foothold, float], second: tuple[Foothold, float]) -> bool:
        """Whether the step from one changed foothold to the next can be made. What was planned always can."""
        before, step = self._steps[a], self._steps[b]
        start, end = before.hold.plus(first[0]), step.hold.plus(second[0])
        planned, way = step.hold.place - before.hold.place, end.place - start.place
        facing = cmath.rect(1, (before.hold.yaw + step.hold.yaw) / 2)
        time = step.land - before.land
        delay = second[1] - first[1]
        sign = 1 - 2 * step.side
        crowding = self._crowding(before.hold, step.side, step.hold)
        return (
            abs(way) <= max(LONGEST_STEP, LONGER * abs(planned))
            and abs(way - planned) <= MOST_CHANGE
            and abs((way / facing).imag) <= max(WIDEST_STEP, abs((planned / facing).imag) + WIDER)
            and abs(end.height - start.height) <= max(HIGHEST_STEP, abs(step.hold.height - before.hold.height) + HIGHER)
            and -SOONER * time <= delay <= max(LATER * time, MOST_DELAY)
            and step.lift + second[1] > min(step.lift, FIRST_LIFT) - 1e-9
            and sign * (way / facing).imag >= min(sign * (planned / facing).imag, -MOST_CROSSED)
            and self._crowding(start, step.side, end) <= crowding + MORE_CROWDED
        )

    def _crowding(self, other: Foothold, side: int, hold: Foothold) -> float:
        """How far a foot is over the other one, or turned from it."""
        excess = self._placer.clear_of(other, side, hold).plus(hold, -1)
        return abs(excess.place) + TURN_CROWDING * abs(excess.yaw)

    def _edit(self, number: int) -> Edit:
        step, before = self._steps[number], self._steps[number - 1]
        (hold, land), (_, earlier) = self._change(number), self._change(number - 1)
        own = next(other for other in range(number - 1, -3, -1) if self._steps[other].side == step.side)
        origin, _ = self._change(own)
        lift = earlier + (land - earlier) * max((step.lift - before.land) / (step.land - before.land), 0.0)
        velocity = 0j if step.standing else (step.hold.place - step.origin.place) / (2 * step.interval)
        return Edit(hold, land, origin, lift, hold.place - velocity * land, self._granted.get(number, 1.0) == 1)
