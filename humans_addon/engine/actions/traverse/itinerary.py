"""A job as walks, and crossings between them wherever a `go` cannot be walked."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace

import numpy as np

from ...errors import GroundError
from ...job.job import Command, Job
from ...maths.arrays import Array, length, point_of
from ...maths.plane import ahead, flattened, raised
from ...navigation.potential import WALK
from ...scene.ground import Ground
from ...solve.stance import Stance
from .planner import cross_again, find_way, stages, survey
from .playing.check import SOUND, worst_flaw
from .playing.ducking import Ducking
from .playing.joins import with_feet_of
from .playing.refine import Performance, refine
from .playing.score import Score
from .refusal import NoWayError, refusal
from .site import Site
from .smoothing import shortcut_stances, smooth_route
from .walks import Walk

JOIN = 0.45  # seconds in which a walk and a crossing change over
_SETTLING = 0.25  # after a walk's last landing
_TRIES = 5
_IMPOSSIBLE = 4.0  # a flaw that puts a limb through a surface, or tears it from its hold


@dataclass(frozen=True, eq=False)
class Crossing:
    performance: Performance
    start: float
    end: float


@dataclass
class Itinerary:
    """Each crossing lies between two walks."""

    walks: list[Walk]
    progress: Callable[[float], None]
    crossings: list[Crossing] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    _share: float = 0.0
    _stage: float = 0.0  # the share at which the work in hand ends

    def plan(self) -> bool:
        """Whether there was any `go` for the planner."""
        found, index = False, 0
        while index < len((walk := self.walks[-1]).commands) and walk.world.triangles is not None:
            if walk.commands[index].do == "go" and (later := self._take_over(walk, index)) is not None:
                found, index = True, len(self.walks[-1].commands) - later
            else:
                index += 1
        return found

    def _take_over(self, walk: Walk, index: int) -> int | None:
        """Plan a `go` if walking does not get there. Returns how many commands come after it."""
        try:
            optional = _ends_below(walk.doing(*walk.commands[: index + 1]))
            if not optional:
                return None
        except GroundError:
            optional = False
        before = self.walks.copy(), self.crossings.copy(), self.notices.copy()
        try:
            self._go(self.walks.pop(), index)
        except NoWayError:
            if not optional:
                raise
            self.walks, self.crossings, self.notices = before
            return None
        return len(walk.commands) - index - 1

    def _tick(self) -> None:
        """Nobody knows how long a search takes, so the share creeps toward the end of its stage."""
        self._share += 0.015 * max(self._stage - self._share, 0)
        self.progress(self._share)

    def _go(self, walk: Walk, index: int) -> None:
        go, later, body = walk.commands[index], walk.commands[index + 1 :], walk.body
        walk = walk.doing(*walk.commands[:index])
        halted = walk.doing(*walk.commands, Command("stop", at=go.at))
        here = halted.sample(np.array([halted.outcome()[0]]))
        goal = body.placement.from_world(walk.world.where(go.to or "", np.array([go.arrive or here.times[0]])))[0]
        self._stage = 0.35
        site = survey(body, walk.world, np.array([here.travel[0], goal]), walk.job.seed, self._tick)
        start, goal = here.travel[0] / site.figure.size, goal / site.figure.size
        routes, crossings = stages(find_way(site, start, float(here.heading[0]), goal).path)
        command = replace(go, arrive=None)
        for count, (route, crossing) in enumerate(zip(routes, crossings, strict=False), 1):
            self._stage = 0.35 + 0.65 * count / len(crossings)
            walk, start = self._cross(site, walk, command, np.vstack([start, route[1:-1]]), crossing, goal)
            command = Command("go", at=self.crossings[-1].end - 0.1, speed=go.speed)
        route = np.vstack([start, routes[-1][1:] if len(routes[-1]) > 1 else routes[-1]])
        if (short := abs(flattened(route[-1] - goal))) < 0.08:
            route[-1, :2] = goal[:2]
        else:
            self.notices.append(
                f"There is no room to stand at the goal: the character stops {short * site.figure.size:.2f} m from it"
            )
        walk = _walking(site, walk, route, replace(command, face=go.face, arrive=go.arrive))
        self.walks.append(walk.doing(*walk.commands, *self._postponed(later)))

    def _postponed(self, commands: tuple[Command, ...]) -> list[Command]:
        """Nobody lets go of a ladder to obey: a command that is due before the last crossing ends waits its turn."""
        free = self.crossings[-1].end if self.crossings else 0.0
        early = [command for command in commands if command.at is not None and command.at < free]
        self.notices += [
            f"The {command.do} at {command.at:g} s waits until the go before it is done" for command in early
        ]
        return [replace(command, at=None) if command in early else command for command in commands]

    def _cross(
        self, site: Site, walk: Walk, command: Command, places: Array, stances: list[Stance], goal: Array
    ) -> tuple[Walk, Array]:
        """Walk up to an obstacle and cross it. Returns the walk that can follow, and where that starts."""
        tries = []
        for _ in range(_TRIES):
            approach, crossing, after = _attempt(site, walk, command, places, stances)
            tries.append((found := worst_flaw(crossing.performance), approach, crossing, after))
            if min(attempt[0].size for attempt in tries) <= SOUND + 0.08 * (len(tries) - 1) or len(tries) == _TRIES:
                break
            moves = [move for move in crossing.performance.score.moves if move.start <= found.time <= move.end + 0.1]
            site.awkward += tuple((move.limb, grasp) for move in moves for grasp in (move.old, move.new))
            stances = cross_again(site, stances)
        (flaw, _, where), approach, crossing, after = min(tries, key=lambda attempt: attempt[0].size)
        if flaw > _IMPOSSIBLE:
            cause = "its limbs find no way past the meshes; leave more room round the holds"
            raise refusal(site, goal, np.vstack([places, where]), [WALK] * len(places) + [stances[1].gait], cause)
        if flaw > 1.15 * SOUND:
            place = walk.body.placement.point_text(where * site.figure.size)
            self.notices.append(f"It is tight near {place}: the body may brush the meshes or move abruptly there")
        self.walks.append(approach)
        self.crossings.append(crossing)
        return after, crossing.performance.score.stances[-1].place


def _ends_below(walk: Walk) -> bool:
    """Walking stops beside a small platform as it would beside a table. Holds there say that it is to be climbed."""
    end, _ = walk.outcome()
    body, world = walk.body, walk.world
    goal = world.where(walk.commands[-1].to or "", np.array([end]))[0]
    if not any(math.dist(hold.point, goal) < 2 * body.height * body.placement.scale for hold in world.holds):
        return False
    ground, (x, y, z) = Ground.of(world, body), body.placement.from_world(goal)
    top = ground.heights(np.array([complex(x, y)]), z, 0.05 * body.leg)[0]
    return bool(top > walk.sample(np.array([end])).travel[0, 2] + ground.step)


def _walking(site: Site, walk: Walk, places: Array, command: Command) -> Walk:
    route = smooth_route(site, places)
    return walk.along(route * site.figure.size, command, Ducking.along(site, route))


def _attempt(
    site: Site, walk: Walk, command: Command, places: Array, stances: list[Stance]
) -> tuple[Walk, Crossing, Walk]:
    figure, first, last = site.figure, stances[0], stances[-1]
    pace, home = math.sqrt(figure.size), walk.body.placement
    face = point_of(home.to_world((first.place + raised(50 * ahead(first.yaw), 0)) * figure.size))
    # The search may have walked past the place where the crossing starts.
    far = np.flatnonzero(length(places - first.place) > 0.9).max(initial=0)
    approach = _walking(site, walk, np.vstack([places[: far + 2], first.place]), replace(command, face=face))
    start = approach.outcome()[0] + _SETTLING * pace
    arrival = approach.sample(np.array([start]))

    after = replace(walk, job=_carrying_on(approach), origin=point_of(last.place * figure.size), yaw=last.yaw)
    after = replace(after, start=start, steps_before=walk.steps_before + len(arrival.landings), duckings=())
    stances = with_feet_of(figure, shortcut_stances(site, stances), arrival)
    stances = with_feet_of(figure, stances[::-1], after.sample(np.array([start])))[::-1]
    performance = refine(site, Score(stances))
    end = start + float(performance.score.times[-1]) * pace
    return approach, Crossing(performance, start, end), replace(after, start=end - JOIN * pace)


def _carrying_on(walk: Walk) -> Job:
    """A job with no commands yet but one, which sets the gait that this walk ends in."""
    settings = walk.job.settings
    for command in walk.commands:
        settings = walk.job.settings_after(command, settings)
    return replace(walk.job, commands=(Command("stop", gait=asdict(settings)),))
