"""How each clip of a set is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, TypeVar, cast

from ..body.body import Body
from ..errors import HumansError
from ..job.job import Command, Job
from ..scene.world import World
from ..style.settings import SETTINGS
from . import jumps, loops, obstacles, postures, transitions
from .clip import GameClip, Passage
from .loops import SteadyGait
from .takes import Take

PACES = {"jog": 0.75, "dash": 1.3, "sprint": 1.65}  # of the run's speed
# Loops on the way from the walk to the jog, so that no two neighbours in a blend space differ much.
BETWEEN = {"walk_jog_25": 0.25, "walk_jog_50": 0.5, "walk_jog_75": 0.75}
_ARC_RADII = {"walk": 2.3, "run": 1.9, "dash": 1.9, "sprint": 1.9}  # in seconds of travel
_CROUCH = {  # added to the style's settings
    "crouch": 0.19,
    "lean": 27.0,
    "head_pitch": -12.0,
    "elbow_bend": 45.0,
    "arm_swing": -0.3,
    "step_width": 0.04,
    "stride": -0.17,
    "bounce": -0.6,
    "pace": -0.3,
}


_Method = TypeVar("_Method", bound=Callable[..., Any])


def _shared(method: _Method) -> _Method:
    """Each maker works it out once, even if it fails."""

    @wraps(method)
    def once(maker: "Maker", *arguments: Any, **named: Any) -> Any:
        key = method.__name__, *arguments, *named.values()
        if key not in maker.made:
            try:
                maker.made[key] = method(maker, *arguments, **named)
            except HumansError as error:
                maker.made[key] = error
        if isinstance(maker.made[key], HumansError):
            raise maker.made[key]
        return maker.made[key]

    return cast(_Method, once)


@dataclass(frozen=True, eq=False)
class Maker:
    """Makes the clips of one set, sharing the takes that they have in common."""

    body: Body
    job: Job  # only its style, gait settings, effort, idle, seed and carrying hands count
    fps: float
    speeds: Mapping[str, float] = field(default_factory=dict)  # by gait; else what suits the body
    world: World = field(default_factory=World)  # with what is carried
    made: dict[tuple[Any, ...], Any] = field(default_factory=dict, init=False)  # what clips share

    def idle(self, gait: str) -> GameClip:
        return GameClip(loops.idle(self._standing(gait), self.job.idle == "living"), loop=True)

    def straight(self, gait: str, direction: int) -> GameClip:
        if not direction:
            return GameClip(self._ahead(gait).loop, loop=True)
        standing, command = self._on_beat(gait), Command(_command(gait), at=0.0, direction=direction)
        ahead = self._ahead(gait).speed
        if gait in self.speeds or ahead < SteadyGait(standing.then(command)).speed:
            command = replace(command, speed=ahead)  # the engine knows how fast each direction can go
        return GameClip(SteadyGait(standing.then(command)).loop, loop=True)

    @_shared
    def arc(self, gait: str, sign: int) -> GameClip:
        speed = self._ahead(gait).speed
        if gait == "jog":  # a stride turns as far as the walk's, or the loops between them would not close
            radius = speed * self._ahead(gait).loop.times[-1] / self.arc("walk", 1).motion.heading[-1]
        else:
            radius = max(_ARC_RADII[gait] * speed, 0.4 * speed**2, 1.5 * self.body.leg)  # the lean bounds a fast arc
        return GameClip(loops.arc(self._on_beat(gait), speed, sign * radius).loop, loop=True)

    def between(self, rung: str, sign: int) -> GameClip:
        """Straight ahead, or on an arc."""
        slower, faster = ((self.arc(gait, sign) if sign else self.straight(gait, 0)).motion for gait in ("walk", "jog"))
        return GameClip(loops.between(slower, faster, BETWEEN[rung], self.fps), loop=True)

    def angled_start(self, gait: str, degrees: int) -> GameClip:
        motion = transitions.angled_start(self._standing(gait), self._ahead(gait), degrees)
        return GameClip(motion, leaves=("idle", 0), joins=f"{gait}_forward")

    def cut(self, gait: str, sign: int) -> GameClip:
        """Off the outside foot, which lands next."""
        frame, loop = transitions.landing_frame(self._ahead(gait).loop, "L" if sign > 0 else "R"), f"{gait}_forward"
        return GameClip(transitions.corner(self._ahead(gait), frame, sign * 90), leaves=(loop, frame), joins=loop)

    def change(self, before: str, after: str) -> GameClip:
        motion = transitions.change(self._ahead(before), self._ahead(after))
        return GameClip(motion, leaves=(f"{before}_forward", 0), joins=f"{after}_forward")

    def start(self, gait: str) -> GameClip:
        motion = transitions.start(self._standing(gait), self._ahead(gait))
        return GameClip(motion, leaves=("idle", 0), joins=f"{gait}_forward")

    def stop(self, gait: str, sign: int) -> GameClip:
        frame = transitions.landing_frame(self._ahead(gait).loop, "L" if sign > 0 else "R")
        motion = transitions.stop(self._standing(gait), self._ahead(gait), frame)
        return GameClip(motion, leaves=(f"{gait}_forward", frame), joins="idle")

    def turn(self, degrees: int) -> GameClip:
        return GameClip(transitions.turn(self._standing("walk"), degrees), leaves=("idle", 0), joins="idle")

    def pivot(self, gait: str, sign: int) -> GameClip:
        frame, loop = transitions.landing_frame(self._ahead(gait).loop, "L" if sign > 0 else "R"), f"{gait}_forward"
        return GameClip(transitions.pivot(self._ahead(gait), frame, sign * 180), leaves=(loop, frame), joins=loop)

    def crouch(self, is_down: bool) -> GameClip:
        down = postures.crouch_down(self._standing("walk"), self._standing("crouch_walk"))
        if is_down:
            return GameClip(down, leaves=("idle", 0), joins="crouch_idle")
        return GameClip(postures.crouch_up(down), leaves=("crouch_idle", 0), joins="idle")

    @_shared
    def jump(self, gait: str | None, side: str | None) -> Passage:
        """From a stand, or in a gait and off that foot."""
        if gait is None or side is None:
            return _named(jumps.from_a_stand(self._standing("walk")), "fall")
        cycle = self._ahead(gait)
        foot = side[0].upper()
        frame = transitions.landing_frame(cycle.loop, foot)
        return _named(jumps.in_stride(cycle, gait, foot), f"fall_{gait}_{side}", f"{gait}_forward", frame)

    def vault(self) -> GameClip:
        return obstacles.vault(self._standing("walk"))

    def running_vault(self, sign: int) -> GameClip:
        return self._running_vaults()[sign < 0]

    @_shared
    def _running_vaults(self) -> list[GameClip]:
        return list(obstacles.running_vaults(self._standing("run"), self._ahead("run"), "run_forward"))

    def mantle(self) -> GameClip:
        return obstacles.mantle(self._standing("walk"))

    @_shared
    def ladder(self) -> Passage:
        return _named(obstacles.ladder(self._standing("walk")), "ladder_climb")

    @_shared
    def crawl(self) -> Passage:
        return _named(obstacles.crawl(self._standing("walk")), "crawl_forward")

    @_shared
    def sit(self) -> Passage:
        return _named(postures.sit(self._standing("walk"), self.job.idle == "living"), "sit_idle")

    def _standing(self, gait: str) -> Take:
        settings = {**self.job.gait, "variation": 0.0}
        if gait == "crouch_walk":
            own = self.job.settings
            for name, more in _CROUCH.items():
                settings[name] = SETTINGS[name].clamped(getattr(own, name) + more)
        carrying = tuple(replace(each, start=0.0, end=None) for each in self.job.targets if each.carry)
        job = Job(
            (),
            seed=self.job.seed,
            style=self.job.style,
            gait=settings,
            idle="hold",
            targets=carrying,
            effort=self.job.effort,
        )
        return Take(self.body, job, self.fps, world=self.world)

    def _on_beat(self, gait: str) -> Take:
        return replace(self._standing(gait), beat=self._ahead(gait).take.beat)

    @_shared
    def _ahead(self, gait: str) -> SteadyGait:
        """Its natural rhythm, rounded to frames, is that of all the gait's loops."""
        speed = PACES[gait] * self._ahead("run").speed if gait in PACES else self.speeds.get(gait)
        free = self._standing(gait).then(Command(_command(gait), at=0.0, speed=speed))
        return SteadyGait(replace(free, beat=SteadyGait(free).beat))


def _named(passage: Passage, loop: str, home: str = "idle", frame: int = 0) -> Passage:
    """Linked to its own loop, and to the one that it leaves on that frame and comes back to."""
    return Passage(
        replace(passage.enter, leaves=(home, frame), joins=loop),
        replace(passage.loop, loop=True),
        replace(passage.leave, leaves=(loop, 0), joins=home),
    )


def _command(gait: str) -> str:
    return "run" if gait in PACES else gait.removeprefix("crouch_")
