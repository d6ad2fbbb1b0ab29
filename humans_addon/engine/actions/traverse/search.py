"""Randomized path planning over stances: descend the potential, walk at random out of a minimum, else backtrack."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...maths.arrays import Reals
from ...navigation.ways import CLIMB, CRAWL, SWING, WALK
from ...solve.stance import FREE, NOD, PITCH, Stance
from .gaits import climb, walk
from .gaits.crawl import OPENING_AHEAD
from .gaits.machine import EDGES, GaitChange
from .potential import AT_HAND
from .site import Site

# Metres.
_PROGRESS = 0.3  # of potential, that count as getting further
_SAME_FLOOR = 0.2
_STUCK_AHEAD = 1.5  # of a walker, lies what has stopped it

_UPRIGHT, _LOOKING_DOWN = 0.4, 0.4  # radians


@dataclass(frozen=True)
class Budget:
    """In iterations, never in seconds, so that a busy machine finds the same plan."""

    stalls: int = 2  # failed descents in a row that make a minimum
    walks: int = 3  # random walks that find nothing lower, before it backtracks
    backtracks: int = 6
    fruitless: int = 3  # of those in a row, after which it has got no further
    iterations: int = 3000


@dataclass
class Search:
    site: Site
    path: list[Stance]
    budget: Budget = Budget()
    walks: int = 0  # taken so far
    backtracks: int = 0

    def __post_init__(self) -> None:
        self.furthest = self.path.copy()  # the path to the deepest minimum so far
        self._progressed = 0  # the backtracks up to that
        self._measure = self.site.field  # it has no tolls, so it compares one minimum with another
        down = GaitChange(WALK, CLIMB, 4, _holds_below, self._climb_down)
        self._edges = sorted((*EDGES, down), key=lambda edge: -edge.priority)

    def run(self, arrived: Callable[[Stance], bool]) -> bool:
        stalls = 0
        failed_walks = 0
        lowest = np.inf
        for _ in range(self.budget.iterations):
            self.site.tick()
            if arrived(self.path[-1]):
                return True
            if self._advance(wander=False):
                stalls = 0
                continue
            if (stalls := stalls + 1) < self.budget.stalls:
                continue
            self._note_minimum()
            failed_walks = 0 if self.path[-1].potential < lowest - _PROGRESS else failed_walks + 1
            stalls = 0
            lowest = min(lowest, self.path[-1].potential)
            if failed_walks >= self.budget.walks:
                if self.backtracks in (self.budget.backtracks, self._progressed + self.budget.fruitless):
                    return False
                self._backtrack()
                failed_walks, lowest = 0, np.inf
            if self.budget.walks:
                self._random_walk(2 + failed_walks)
        return False

    def _advance(self, wander: bool) -> bool:
        stance = self.path[-1]
        for edge in self._edges:
            if edge.source != stance.gait or (wander and edge.target != edge.source):
                continue
            if edge.precondition(self.site, stance) and (stances := edge.recipe(self.site, stance, wander)):
                self.path += stances
                return True
        return False

    def _random_walk(self, steps: int) -> None:
        self.walks += 1
        for _ in range(steps):
            self._advance(wander=True)

    def _backtrack(self) -> None:
        """Back to a random stance before the minimum, each time further; the place is avoided from now on."""
        self.backtracks += 1
        site, stuck = self.site, self.path[-1]
        site.field = site.field.avoiding(stuck.pose[:3] if stuck.gait != WALK else _ahead_of(site, stuck))
        afoot = max(index for index, stance in enumerate(self.path) if stance.gait == WALK)
        if afoot == len(self.path) - 1 or self.backtracks % 3 != 1:
            del self.path[max(afoot - int(site.random.integers(1, 4)), _last_landing(self.path[: afoot + 1])) + 1 :]
        else:
            del self.path[int(site.random.integers(afoot, (afoot + len(self.path)) // 2 + 1)) + 1 :]
        while self.path[-1].passing:
            self.path.pop()
        last = self.path[-1]
        nodes = [last.node] if last.gait != CLIMB else [grasp.node for grasp in last.grasps if grasp.kind != FREE]
        self.path[-1] = replace(last, potential=float(site.field.values[nodes].mean()))

    def _note_minimum(self) -> None:
        def height(stance: Stance) -> float:
            return float(min(self._measure.values[[stance.node, *(grasp.node for grasp in stance.grasps)]]))

        gain = height(self.furthest[-1]) - height(self.path[-1])
        if gain > _PROGRESS:
            self._progressed = self.backtracks
        if gain > 0:
            self.furthest = self.path.copy()

    def _climb_down(self, site: Site, stance: Stance, wander: bool) -> list[Stance]:
        """A way down is a way up, backward; and so is a crawl that leads straight to it."""
        way = _off_the_feet(site, stance)
        upward = replace(site, field=site.field.toward(way[0]))
        bottom = walk.at_spot(upward, stance, way[-1])
        search = Search(upward, [bottom], replace(self.budget, backtracks=1))
        if not search.run(lambda last: last.gait == WALK and abs(last.place[2] - stance.place[2]) < _SAME_FLOOR):
            return []
        climbing = [index for index, other in enumerate(search.path) if other.gait != WALK]
        if not climbing:
            return []
        up = search.path[climbing[0] - 1 : climbing[-1] + 2]
        if not walk.walkable(site, stance, up[-1]):
            return []
        down = [_backward(key, later) for key, later in zip(up[::-1], [up[0], *up[:0:-1]], strict=True)]
        return [replace(key, potential=float(site.field.values[key.node])) for key in down]


def _backward(stance: Stance, later: Stance) -> Stance:
    """As it is come to from the one that followed it. A climber who is upright looks down for the next rung."""
    pose = stance.pose.copy()
    if stance.gait == CLIMB and pose[PITCH] < _UPRIGHT:
        pose[NOD] = _LOOKING_DOWN
    timing = {limb: (-later.seconds - end, -later.seconds - start) for limb, (start, end) in later.timing.items()}
    timed = replace(stance, seconds=later.seconds, timing=timing, midway=later.midway)
    return replace(timed, pose=pose, passing=stance.gait != WALK)


def _off_the_feet(site: Site, stance: Stance) -> list[int]:
    """The way over the obstacle at hand, from the last spot that is walked on to the first."""
    field = site.field
    gait, way = field.obstacle(stance.node, OPENING_AHEAD)
    if gait != CRAWL:
        gait, way = field.obstacle(stance.node, AT_HAND)
    last = next((index for index, node in enumerate(way[1:], 1) if field.gaits[node] == WALK), len(way) - 1)
    return way[: last + 1] if gait != WALK else way[:1]


def _holds_below(site: Site, stance: Stance) -> bool:
    way = _off_the_feet(site, stance)
    gaits = set(site.field.gaits[way].tolist())
    is_a_climb = SWING not in gaits and (CLIMB in gaits or CRAWL not in gaits)
    return is_a_climb and site.field.points[way[0], 2] - site.field.points[way[-1], 2] >= climb.DESCENT


def _ahead_of(site: Site, stance: Stance) -> Reals:
    return site.field.points[site.field.obstacle(stance.node, _STUCK_AHEAD)[1][:2][-1]]


def _last_landing(path: list[Stance]) -> int:
    """Where the walk that ends this path began."""
    return max((index + 1 for index, stance in enumerate(path) if stance.gait != WALK), default=0)
