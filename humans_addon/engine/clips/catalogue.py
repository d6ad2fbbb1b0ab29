"""The locomotion set: which clips there are, and how each is made."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property, partial
from itertools import product

from .. import values
from ..body.body import Body
from ..errors import HumansError
from ..job.job import Command, Job
from ..motion import Motion
from ..scene.world import World
from ..style.settings import SETTINGS
from . import loops, transitions
from .loops import SteadyGait
from .takes import Take

DIRECTIONS = {
    "forward": 0,
    "forward_left": 45,
    "left": 90,
    "backward_left": 135,
    "backward": 180,
    "backward_right": -135,
    "right": -90,
    "forward_right": -45,
}
GAITS = ("walk", "run", "crouch_walk")
_SIDES = {"left": 1, "right": -1}
ARCS = {"arc_right": -1, "forward": 0, "arc_left": 1}
_PACES = {"jog": 0.75, "dash": 1.3, "sprint": 1.65}  # of the run's speed
# Loops on the way from the walk to the jog, so that no two neighbours in a blend space differ much.
_BETWEEN = {"walk_jog_25": 0.25, "walk_jog_50": 0.5, "walk_jog_75": 0.75}
RUNGS = ("walk", *_BETWEEN, "jog", "run", "dash", "sprint")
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


@dataclass(frozen=True, eq=False)
class GameClip:
    motion: Motion
    loop: bool = False
    leaves: tuple[str, int] | None = None  # the loop and the frame of it whose pose this clip starts with
    joins: str | None = None  # the loop whose first pose it ends with


@dataclass(frozen=True, eq=False)
class Maker:
    """Makes the clips of one set, sharing the takes that they have in common."""

    body: Body
    job: Job  # only its style, gait settings, effort, idle, seed and carrying hands count
    fps: float
    speeds: Mapping[str, float] = field(default_factory=dict)  # straight ahead, by gait; else what suits the body
    world: World = field(default_factory=World)  # with what is carried

    def make(self, name: str) -> GameClip:
        if name not in self._made:
            self._made[name] = CLIPS[name](self)
        return self._made[name]

    def idle(self, gait: str) -> GameClip:
        return GameClip(loops.idle(self._standing(gait), self.job.idle == "living"), loop=True)

    def straight(self, gait: str, direction: int) -> GameClip:
        if not direction:
            return GameClip(self._ahead(gait).loop, loop=True)
        standing, command = self._on_beat(gait), Command(_command(gait), at=0.0, direction=direction)
        usual = SteadyGait(standing.then(command)).speed  # the engine knows how fast each direction can go
        ahead = self._ahead(gait).speed
        if ahead < usual:
            command = replace(command, speed=ahead)
        elif gait in self.speeds and (haste := ahead / self._usual_ahead(gait)) > 1:
            command = replace(command, speed=haste * usual)
        return GameClip(SteadyGait(standing.then(command)).loop, loop=True)

    def arc(self, gait: str, sign: int) -> GameClip:
        speed = self._ahead(gait).speed
        if gait == "jog":  # a stride turns as far as the walk's, or the loops between them would not close
            radius = speed * self._ahead(gait).loop.times[-1] / self.make("walk_arc_left").motion.heading[-1]
        else:
            radius = max(_ARC_RADII[gait] * speed, 0.4 * speed**2, 1.5 * self.body.leg)  # the lean bounds a fast arc
        return GameClip(loops.arc(self._on_beat(gait), speed, sign * radius).loop, loop=True)

    def between(self, rung: str, way: str) -> GameClip:
        slower, faster = (self.make(f"{gait}_{way}").motion for gait in ("walk", "jog"))
        return GameClip(loops.between(slower, faster, _BETWEEN[rung], self.fps), loop=True)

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

    def _usual_ahead(self, gait: str) -> float:
        return SteadyGait(self._standing(gait).then(Command(_command(gait), at=0.0))).speed

    def _on_beat(self, gait: str) -> Take:
        return replace(self._standing(gait), beat=self._ahead(gait).take.beat)

    def _ahead(self, gait: str) -> SteadyGait:
        """Its natural rhythm, rounded to frames, is that of all the gait's loops."""
        if gait not in self._cycles:
            speed = _PACES[gait] * self._ahead("run").speed if gait in _PACES else self.speeds.get(gait)
            free = self._standing(gait).then(Command(_command(gait), at=0.0, speed=speed))
            self._cycles[gait] = SteadyGait(replace(free, beat=SteadyGait(free).beat))
        return self._cycles[gait]

    @cached_property
    def _cycles(self) -> dict[str, SteadyGait]:
        return {}

    @cached_property
    def _made(self) -> dict[str, GameClip]:
        return {}


def _command(gait: str) -> str:
    return "run" if gait in _PACES else gait.removeprefix("crouch_")


def _catalogue() -> dict[str, Callable[[Maker], GameClip]]:
    clips: dict[str, Callable[[Maker], GameClip]] = {"idle": partial(Maker.idle, gait="walk")}
    for gait in ("walk", "run"):
        clips |= {f"{gait}_{way}": partial(Maker.straight, gait=gait, direction=at) for way, at in DIRECTIONS.items()}
        clips |= {f"{gait}_arc_{side}": partial(Maker.arc, gait=gait, sign=sign) for side, sign in _SIDES.items()}
        clips[f"{gait}_start"] = partial(Maker.start, gait=gait)
        clips |= {f"{gait}_stop_{side}": partial(Maker.stop, gait=gait, sign=sign) for side, sign in _SIDES.items()}
        clips |= {f"{gait}_pivot_{side}": partial(Maker.pivot, gait=gait, sign=sign) for side, sign in _SIDES.items()}
    for angle in (90, 180):
        clips |= {f"turn_{side}_{angle}": partial(Maker.turn, degrees=sign * angle) for side, sign in _SIDES.items()}
    clips["crouch_idle"] = partial(Maker.idle, gait="crouch_walk")
    for way in ("forward", "left", "backward", "right"):
        clips[f"crouch_walk_{way}"] = partial(Maker.straight, gait="crouch_walk", direction=DIRECTIONS[way])
    for gait in _PACES:
        clips[f"{gait}_forward"] = partial(Maker.straight, gait=gait, direction=0)
        clips |= {f"{gait}_arc_{side}": partial(Maker.arc, gait=gait, sign=sign) for side, sign in _SIDES.items()}
    clips |= {f"{rung}_{way}": partial(Maker.between, rung=rung, way=way) for rung in _BETWEEN for way in ARCS}
    for gait, (side, sign) in product(("walk", "run"), _SIDES.items()):
        clips[f"{gait}_cut_{side}"] = partial(Maker.cut, gait=gait, sign=sign)
        for angle in (90, 180):
            clips[f"{gait}_start_{side}_{angle}"] = partial(Maker.angled_start, gait=gait, degrees=sign * angle)
    for before, after in (("walk", "run"), ("run", "walk")):
        clips[f"{before}_to_{after}"] = partial(Maker.change, before=before, after=after)
    return clips


CLIPS = _catalogue()
GROUPS = {
    "idles": ("*idle",),
    "walk": tuple(f"walk_{way}" for way in DIRECTIONS),
    "run": tuple(f"run_{way}" for way in DIRECTIONS),
    "arcs": ("walk_arc_*", "run_arc_*"),
    "crouch": ("crouch_*",),
    "starts": ("*_start",),
    "stops": ("*_stop_*",),
    "turns": ("turn_*",),
    "pivots": ("*_pivot_*",),
    "paces": tuple(f"{gait}_{way}" for gait in _PACES for way in ARCS),
    "blends": tuple(f"{rung}_*" for rung in _BETWEEN),
    "angled_starts": ("*_start_*",),
    "cuts": ("*_cut_*",),
    "changes": ("*_to_*",),
}


def chosen(wanted: Iterable[str] | str | None) -> list[str]:
    """The clips that these names, groups or patterns such as `run_*` stand for, in the set's order."""
    if wanted is None:
        return list(CLIPS)
    found: set[str] = set()
    text = wanted if isinstance(wanted, str) else " ".join(map(str, wanted))
    for word in re.findall(r"[^\s,]+", text):
        name = values.spelling(word, [*CLIPS, *GROUPS]) or word.lower()
        matches = {clip for pattern in GROUPS.get(name, (name,)) for clip in CLIPS if fnmatchcase(clip, pattern)}
        if not matches:
            raise HumansError(f"there is no clip {values.shown(word)}; {values.suggestion(word, [*GROUPS, *CLIPS])}")
        found |= matches
    if not found:
        raise HumansError(f"no clip is chosen; choose from {', '.join(GROUPS)}")
    return [name for name in CLIPS if name in found]
