"""A job: everything that decides a motion, apart from the body and the world. Units are metres, seconds and degrees."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from ..style.settings import ORDINARY_EFFORT, Gait
from ..style.styles import NEUTRAL, Style, style_gait

Place: TypeAlias = str | tuple[float, float, float]  # an object's name, or a point in world space

# The fields that each kind of command takes, beside `do` and `COMMON_FIELDS`.
COMMAND_FIELDS: dict[str, tuple[str, ...]] = {
    "walk": ("speed", "direction", "seconds", "distance"),
    "run": ("speed", "direction", "seconds", "distance"),
    "stop": (),
    "wait": ("seconds",),
    "turn": ("by", "face"),
    "follow": ("path", "near", "speed", "face"),
    "go": ("to", "via", "near", "speed", "arrive", "face", "allow"),
    "jump": ("height", "to"),
    "sit": ("on", "seconds"),
    "stand": (),
    "pick_up": ("object", "hand"),
    "put_down": ("to",),
    "open": ("door",),
    "play": ("action", "seconds"),
    "move": ("velocity", "face"),
}
COMMON_FIELDS = ("at", "effort", "look", "targets", "style", "gait")
DEFAULT_FPS = 30.0  # without a scene to give one
TARGET_LIMBS = ("hand.L", "hand.R", "foot.L", "foot.R", "head")
WAYS = ("walk", "step_over", "jump", "drop", "vault", "mantle", "sidle", "crawl", "climb", "swing")  # of a `go`
HAND_CHOICES = ("L", "R", "both")
IDLES = ("living", "hold", "restless")
LEADS = ("left", "right", "any")
TRAVELS = ("hips", "root", "object")
OUTPUTS = ("action", "strip")
PARTS = ("body", "legs")
KEYED_PARTS = ("legs", "spine", "head", "arm.L", "arm.R", "fingers.L", "fingers.R")
ARM_MODES = ("fk", "ik")
# These say how a motion is keyed in Blender. The engine ignores them.
KEYING_FIELDS = ("travel", "start_frame", "output", "parts", "blend_in", "blend_out", "reduce_keys", "arms")


@dataclass(frozen=True)
class Command:
    do: str
    at: float | None = None  # None: when the command before it has finished
    speed: float | None = None  # None: what suits the leg's length
    direction: float = 0.0  # 0 ahead, 90 to the left, 180 backward
    seconds: float | None = None
    distance: float | None = None
    by: float | None = None  # positive to the left
    face: Place | None = None
    path: str | None = None  # a curve, or an animated object
    to: Place | None = None
    arrive: float | None = None  # the time at which to stand at `to`
    style: Style | None = None  # holds from this command on; None: as before
    gait: Mapping[str, float] = field(default_factory=dict)  # settings that hold from this command on
    height: float | None = None  # of a jump: how far the pelvis rises in flight
    effort: float | None = None  # holds from this command on; None: as before
    look: Place | None = None  # what to look at while the command lasts
    via: tuple[Place, ...] = ()  # passed on the way, without stopping
    near: float | None = None  # how far from the goal to stop
    allow: tuple[str, ...] | None = None  # the `WAYS` that it may use; None: all
    on: Place | None = None  # what to sit on
    object: str | None = None  # what to pick up
    hand: str | None = None  # one of `HAND_CHOICES`; None: by the object's size and place
    door: str | None = None  # it turns about its origin's Z
    targets: tuple["Target", ...] = ()  # their times count from its start, and without an end they last as it does
    action: str | None = None  # the user's own, to play
    velocity: tuple[float, float] = (0.0, 0.0)  # of a `move`: metres a second along the world's X and Y

    @property
    def prop(self) -> Place | None:
        """What it sits on, takes, opens or puts something on."""
        return self.to if self.do == "put_down" else self.on or self.object or self.door

    def allows(self, way: str) -> bool:
        return self.allow is None or way in self.allow


@dataclass(frozen=True)
class Target:
    """A wrist or an ankle that leaves the gait to reach for a place, or the head, which looks at it."""

    limb: str
    to: Place | None = None  # only a carrying hand does without
    start: float = 0.0  # when the limb is on the target; it sets out `fade` seconds before, or starts there
    end: float | None = None  # when it lets go; None: never
    fade: float = 0.5
    weight: float = 1.0
    carry: bool = False  # `to` is where the hand is as the character starts, and goes with the chest from then on

    def without(self, start: float, end: float) -> tuple["Target", ...]:
        """What is left of it, if it must have faded by `start` and may set out again at `end`."""
        last = math.inf if self.end is None else self.end
        if self.start >= end + self.fade or last <= start - self.fade:
            return (self,)
        before = replace(self, end=start - self.fade)
        after = replace(self, start=end + self.fade)
        return (before,) * (self.start < start - self.fade) + (after,) * (after.start < last)


@dataclass(frozen=True)
class Footprint:
    """The user's say on one step. What is None stays as planned."""

    step: int  # landings count from 1
    position: tuple[float, float, float] | None = None  # of the ball of the foot, in world space, as a contact's
    yaw: float | None = None  # where the foot points, from the world's X toward its Y
    time: float | None = None  # of the landing


@dataclass(frozen=True)
class Job:
    commands: tuple[Command, ...] | None = None  # None: a start, a walk and a stop
    seconds: float | None = None  # None: until the character stands
    fps: float | None = None  # None: the scene's rate, or 30 without a scene
    seed: int = 0
    style: Style = NEUTRAL
    gait: Mapping[str, float] = field(default_factory=dict)  # the `Gait` settings that differ from the style's
    idle: str = "living"
    moving: bool = False  # the clip begins with the first command already at its speed
    world: str | None = None  # the collection that holds the ground and the obstacles; None: a plane
    footprints: tuple[Footprint, ...] = ()
    targets: tuple[Target, ...] = ()
    travel: str = "hips"  # what carries the character through the scene
    mapping: str | None = None  # a rig family or a mapping file; None: detected
    height: float | None = None  # the character moves as a person this tall would; None: as tall as it is
    start_frame: int | None = None  # the frame of time 0; None: the scene's first
    output: str = "action"
    parts: str | tuple[str, ...] = "body"  # or some of `KEYED_PARTS`; the rest is left to the user's own animation
    blend_in: float = 0.0  # seconds for fading in from the user's own animation
    blend_out: float = 0.0
    reduce_keys: bool = False
    arms: str = "fk"  # which of their controls get the keys, on a rig that has both kinds
    effort: float = ORDINARY_EFFORT  # from 0, leisurely, to 1, all-out
    lead: str | None = None  # the foot that steps first; None: the one on the side of a turn, else the left
    take: int | None = None  # the seed whose stride and timing to keep; None: the job's own

    @property
    def keyed_parts(self) -> frozenset[str]:
        """The legs carry the rest, so they are always among them."""
        named = KEYED_PARTS if self.parts == "body" else () if isinstance(self.parts, str) else self.parts
        return frozenset(("legs", *named))

    @property
    def settings(self) -> Gait:
        return replace(style_gait(self.style).changed(self.gait), effort=self.effort)

    def settings_after(self, command: Command, before: Gait) -> Gait:
        """The settings from a command on, given those that held until then. The job's `gait` outlasts any style."""
        effort = before.effort if command.effort is None else command.effort
        unladen = before.laden(0.0) if command.style is None else replace(self, style=command.style).settings
        return replace(unladen.changed(command.gait), effort=effort).laden(before.load)

    @property
    def objects(self) -> frozenset[str]:
        """The names of the scene's objects that the job refers to."""
        places = [place for each in self.commands or () for place in (each.face, each.path, each.to, each.look)]
        places += [place for each in self.commands or () for place in each.via]
        places += [target.to for target in self.all_targets]
        return self.props | {place for place in places if isinstance(place, str)}

    @property
    def props(self) -> frozenset[str]:
        """Those of them whose shape matters, so that they belong to the set even if its collection lacks them."""
        return frozenset(each.prop for each in self.commands or () if isinstance(each.prop, str))

    @property
    def all_targets(self) -> tuple[Target, ...]:
        """Its own, and those of its commands."""
        return (*self.targets, *(target for each in self.commands or () for target in each.targets))
