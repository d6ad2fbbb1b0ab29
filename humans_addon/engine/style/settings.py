"""The gait settings. Each is declared here once: the panel, the job reader and the manual all derive from this."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from .. import values
from .curves import Curves

ORDINARY_EFFORT = 0.5
_LADEN = {"pace": 0.25, "stride": 0.1, "bounce": 0.35, "chest_turn": 0.7}  # the share of each that a full load takes
_LEANING_BACK = 7.0  # degrees, under a full load


@dataclass(frozen=True)
class Setting:
    """What a user needs to know about one setting."""

    group: str
    unit: str  # "degrees", "metres", "factor", or "" for a switch
    low: float
    high: float
    description: str

    def clamped(self, value: float) -> float:
        return min(max(value, self.low), self.high)

    def read(self, value: Any, what: str) -> float:
        """As a user has typed it; `what` is their name for it."""
        return values.number(value, self.low, self.high, what) if self.unit else values.switch(value, what)


def _setting(default: float, group: str, unit: str, low: float, high: float, description: str) -> Any:
    return field(default=default, metadata={"setting": Setting(group, unit, low, high, description)})


@dataclass(frozen=True)
class Gait:
    """Lengths are for a 0.87 m leg and scale with the body."""

    pace: float = _setting(
        1.0, "Legs", "factor", 0.3, 1.6, "The speed of commands that give none, against the usual one"
    )
    asymmetry: float = _setting(0.0, "Legs", "factor", -1.0, 1.0, "A limp: above zero the left leg is spared")
    stride: float = _setting(1.0, "Legs", "factor", 0.6, 1.2, "Longer, slower steps or shorter, quicker ones")
    step_width: float = _setting(0.0, "Legs", "metres", -0.03, 0.2, "Extra distance between the two feet's tracks")
    step_height: float = _setting(0.0, "Legs", "metres", 0.0, 0.3, "Extra lift of the swinging foot")
    toe_out: float = _setting(6.0, "Legs", "degrees", -10.0, 30.0, "How far each foot points outward")
    crouch: float = _setting(0.0, "Legs", "metres", 0.0, 0.3, "How far the hips are lowered")
    bounce: float = _setting(1.0, "Trunk", "factor", 0.0, 2.0, "How much the body rises and falls with each step")
    hip_sway: float = _setting(1.0, "Trunk", "factor", 0.0, 2.0, "How much the hips sway, turn and drop")
    lean: float = _setting(0.0, "Trunk", "degrees", -10.0, 40.0, "Extra forward lean of the trunk")
    slouch: float = _setting(
        0.0, "Trunk", "degrees", -15.0, 40.0, "A rounded back and shoulders; below zero, chest out"
    )
    head_pitch: float = _setting(0.0, "Trunk", "degrees", -25.0, 40.0, "How far the head hangs; below zero, chin up")
    chest_turn: float = _setting(1.0, "Trunk", "factor", 0.0, 3.0, "How much the shoulders turn against the hips")
    waddle: float = _setting(0.0, "Trunk", "degrees", 0.0, 10.0, "How far the trunk rocks over the foot that bears it")
    variation: float = _setting(
        1.0, "Trunk", "factor", 0.0, 4.0, "How much one step differs from the next, by the seed"
    )
    flesh_bounce: float = _setting(0.0, "Trunk", "factor", 0.0, 2.0, "Bounce of Rigify's breast and pelvis bones")
    arm_swing: float = _setting(1.0, "Arms", "factor", 0.0, 4.0, "How far the arms swing")
    arm_carry: float = _setting(0.0, "Arms", "degrees", -30.0, 60.0, "How far forward the upper arms are held")
    arm_spread: float = _setting(0.0, "Arms", "degrees", -5.0, 45.0, "Extra angle between the arms and the body")
    shrug: float = _setting(0.0, "Arms", "degrees", -10.0, 20.0, "How far the shoulders are drawn up; needs clavicles")
    elbow_bend: float = _setting(18.0, "Arms", "degrees", 2.0, 110.0, "The elbow's least bend in a walk")
    elbow_swing: float = _setting(16.0, "Arms", "degrees", 0.0, 60.0, "How much more it bends as the arm comes forward")
    palm_turn: float = _setting(0.0, "Arms", "degrees", -60.0, 80.0, "Turns the palms back or down; below zero, up")
    finger_curl: float = _setting(1.0, "Arms", "factor", 0.0, 3.0, "From a flat hand, through a relaxed one, to a fist")
    soft_reach: float = _setting(
        0.94, "Reach", "factor", 0.5, 0.99, "The share of a limb's length at which it starts to ease off a far target"
    )
    bone_stretch: bool = _setting(False, "Reach", "", 0, 1, "Let a limb grow a little toward a far target")
    max_stretch: float = _setting(
        0.042105, "Reach", "factor", 0.0, 0.1, "The most that a limb grows; capped so that it never bends as it reaches"
    )
    curves: Curves = field(default_factory=Curves)  # no setting, as it has no slider
    effort: float = ORDINARY_EFFORT  # the job's or a command's, never a style's
    load: float = 0.0  # from 0 to 1: the heft of what it carries, which the settings above already answer

    @cached_property
    def is_neutral(self) -> bool:
        """Whether it walks as the neutral style does."""
        reach = {name: getattr(self, name) for name, setting in SETTINGS.items() if setting.group == "Reach"}
        return self.variation <= 1 and self == Gait(**reach, variation=self.variation)

    def laden(self, load: float) -> "Gait":
        """With this load in place of its own."""
        if load == self.load:
            return self
        factors = {
            name: getattr(self, name) * (1 - loss * load) / (1 - loss * self.load) for name, loss in _LADEN.items()
        }
        return replace(self, load=load, lean=self.lean - _LEANING_BACK * (load - self.load), **factors)

    def changed(self, table: Mapping[str, Any]) -> "Gait":
        """By a `gait` as a job or a style has it."""
        curves = {"curves": Curves.read(table["curves"], '"curves"')} if "curves" in table else {}
        return replace(self, **{**table, **curves})

    def table(self) -> dict[str, Any]:
        """As a job or a style has it."""
        return {name: getattr(self, name) for name in SETTINGS} | {"curves": self.curves.table()}


SETTINGS: dict[str, Setting] = {item.name: item.metadata["setting"] for item in fields(Gait) if item.metadata}
