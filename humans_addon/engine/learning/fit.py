"""Analysis by synthesis: play the gait, see how it differs from the clip's mean stride, and add that to the style.

The posture goes into settings as far as they reach, so that it holds in a stand too. The rest goes into curves.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..actions.locomotion import pace
from ..actions.locomotion.build import Build
from ..actions.locomotion.poses.leg_shape import ADULT_FOOT
from ..actions.locomotion.poses.trunk import LEAN, NOD, SLOUCH
from ..actions.locomotion.steps.planner import CROUCH_COST, RUN_STANCE, WALK_STANCE
from ..analysis.clip import Clip
from ..analysis.strides import STEPS_A_MINUTE
from ..animate import animate
from ..body.body import FEET, SIDES, STANDARD_LEG, Body
from ..body.standard import standard_body
from ..errors import HumansError
from ..job.job import Command, Job
from ..maths import limb
from ..maths.arrays import Reals, length
from ..maths.signals import periodic, ramp, smoothstep, soft_positive
from ..repair.mending import FEWEST_FRAMES, MOST_ON_ANOTHER, tracked
from ..repair.planting import plant
from ..repair.retarget import retargeted
from ..repair.roll import RollingFoot
from ..style.blend_space import GROUPS, TRUNK_PARTS
from ..style.curves import Curves, is_angle, most_offset, stem_of
from ..style.settings import SETTINGS, Gait
from .cycle import LEAST_STANCE, Cycle, mean_cycle, played_cycle

JUDGED = {"thigh": "thigh", "knee": "flexion", "upper_arm": "upper_arm", "elbow": "elbow"}  # and their measures

_FPS = 60
_LONGEST = 20.0  # seconds of a clip that are looked at
_ROUNDS = 8
_POSING = 2  # of those, in which settings take up what they can
_KNOTS = 48  # samples of a curve
_PHASES = np.arange(_KNOTS) / _KNOTS
_HARMONICS = {"trunk": 3, "arm": 4, "leg": 6}
_STANCES = {"walk": (LEAST_STANCE, 0.75), "run": (0.14, 0.46)}
_SPARE = 0.985  # of the longest stance that the planner allows
_UPRIGHT_KNEE = math.radians(22)  # whoever never straightens a knee this far crouches
_ANKLE = 0.1  # legs, as most characters have it
_FOOT = 0.245
_STRIDES_PLAYED = 2.1  # so that a whole one is among them
_LONGEST_STRIDE = {"walk": 1.9, "run": 0.8}  # seconds that the gait may take at first, whatever the clip does
_ON_TIME = 1e-3  # the share by which a stride's time may be off
_MID_STANCE = np.array([0.2])  # of a leg's cycle
_THINNING = {"trunk": 4, "arm": 3}  # knots to one that is written
_SNAP = {"walk": 1.5, "run": 1.0}
_KNEE_IN_THIGH = 0.4  # the share of an error in the knee that the thigh shows
_LEEWAY = math.radians(14)
_STRAIGHTEST = math.radians(5)
_LEAST_SWING = 0.3  # of people's arms, for `arm_swing`: curves can add nothing to an arm that does not swing
_UNSEEN = {True: 0.3, False: 0.001}  # degrees, and metres or seconds
_MOST_PASSING = 0.2
_FLAT = math.radians(6)  # a captured foot that pitches by less lies flat
_GAIN = {"knee": 0.8, "lead": 0.8, "aside": 0.5, "passing": 0.7, "rise": 0.5, "surge": 0.5, "sway": 0.5}
# The gait has a say in these.
_LAST_ROUND = {"arm_spread": 3, "arm_twist": 3, "aside": 3, "surge": 5, "rise": 2, "sway": 3}


@dataclass(frozen=True, eq=False)
class Learnt:
    gait: Gait
    movement: str  # "walk" or "run"
    speed: float  # the clip's, in its own metres a second
    cadence: float  # steps a minute
    strides: int  # of either foot
    degrees: dict[str, float]  # RMS between the clip's curves and the style's, for each of `JUDGED`
    cadence_error: float  # as a share

    @property
    def summary(self) -> str:
        within = ", ".join(f"{name.replace('_', ' ')} {degrees:.1f}°" for name, degrees in self.degrees.items())
        return (
            f"a {self.movement} at {self.speed:.2f} m/s and {self.cadence:.0f} steps a minute; "
            f"the style is off by: {within}, cadence {abs(self.cadence_error):.1%}"
        )


def learn(clip: Clip) -> Learnt:
    return fitted(*cycle_of(clip))


def cycle_of(clip: Clip) -> tuple[Body, Cycle]:
    """The clip's mean stride, and the body that makes it. Bare bones show no feet, so an average body stands in."""
    if len(clip) < FEWEST_FRAMES:
        raise HumansError("it is only a pose")
    motion, down = tracked(clip, _FPS, _LONGEST)
    body = clip.body
    if not len(body.skin):
        thigh = float(body.limb_bones[0, FEET].mean() / body.leg)
        body = standard_body(body.leg, ankle=_ANKLE, foot=_FOOT, thigh=thigh, neck=2)
        motion = retargeted(motion, down, replace(body, arm_spread=0.0))
    planted = plant(motion, RollingFoot.both(body), down, _FPS, MOST_ON_ANOTHER)
    # The feet and the hips can only do what planted ones do, but the joints are to be the clip's own.
    feasible = mean_cycle(planted, down, motion)
    own = mean_cycle(motion, down, motion)
    joints = {name: curve for name, curve in own.curves.items() if name.startswith(("thigh", "flexion"))}
    return body, replace(feasible, curves=feasible.curves | joints)


def fitted(body: Body, wanted: Cycle, settings: dict[str, float] | None = None) -> Learnt:
    """`settings` are kept as they are given."""
    fit = _Fit(body, wanted, settings or {})
    tried = []
    for number in range(_ROUNDS):
        gait = fit.gait()
        played = fit.play(gait)
        tried.append((gait, played, _distances(wanted, played)))
        fit.improve(played, number)
    gait, played, degrees = min(tried[_POSING:], key=lambda each: sum(value**2 for value in each[2].values()))
    cadence = STEPS_A_MINUTE / (wanted.seconds * body.tempo)
    error = wanted.seconds / played.seconds - 1
    return Learnt(gait, fit.movement, wanted.speed * body.tempo, cadence, wanted.strides, degrees, error)


def _distances(wanted: Cycle, played: Cycle) -> dict[str, float]:
    errors = {
        name: [wanted.curves[f"{key}.{side}"] - played.curves[f"{key}.{side}"] for side in SIDES]
        for name, key in JUDGED.items()
    }
    return {name: math.degrees(np.sqrt(np.mean(np.square(error)))) for name, error in errors.items()}


class _Fit:
    def __init__(self, body: Body, wanted: Cycle, given: dict[str, float]) -> None:
        self.body = body
        self.wanted = wanted
        self.given = given
        self.movement = "run" if wanted.is_run else "walk"
        self.settings: dict[str, float] = {}
        self.offsets: dict[str, Any] = {"snap": _SNAP[self.movement]}  # radians, metres and seconds
        self.corrections: dict[str, Reals] = {}
        build = Build.of(body)
        self._tipping = min(ADULT_FOOT / float(length(build.tip - build.ankle).mean()), 1)  # a long foot tips less
        usual = wanted.speed / pace.USUAL_SPEED[self.movement]
        self._set("pace", usual**2 if wanted.is_run else usual)

        # The planner cuts a stance short that would leave the legs too far apart, and with it the stride.
        longest = _SPARE * (RUN_STANCE if wanted.is_run else WALK_STANCE) / (wanted.speed * wanted.seconds)
        least, most = _STANCES[self.movement]
        self.stances = np.clip(wanted.stances * min(longest / wanted.stances.mean(), 1), least, most)
        if not wanted.is_run:
            straightest = np.mean([wanted.curves[f"reach.{side}"].max() for side in SIDES])
            spare = (1 - self.stances.mean() / longest) / CROUCH_COST
            self._set("crouch", min(STANDARD_LEG * math.cos(_UPRIGHT_KNEE / 2) - straightest, spare))

    def gait(self) -> Gait:
        curves = {name: _as_written(name, values) for name, values in _by_sides(self.offsets).items()}
        table = {name: round(value, 3) for name, value in self.settings.items()}
        showing = {name: each for name, each in curves.items() if np.any(each)}
        return Gait().changed(table | self.given | {"curves": {self.movement: showing}})

    def play(self, gait: Gait) -> Cycle:
        tempo = self.body.tempo
        command = Command(self.movement, 0.0, self.wanted.speed * tempo)
        seconds = _STRIDES_PLAYED * max(self.wanted.seconds, _LONGEST_STRIDE[self.movement]) * tempo
        job = Job((command,), seconds, _FPS, gait=gait.table() | {"variation": 0.0}, moving=True, idle="hold")
        return played_cycle(animate(self.body, job))

    def improve(self, played: Cycle, number: int) -> None:
        errors = {name: self.wanted.curves[name] - curve for name, curve in played.curves.items()}
        self._retime(played)
        if number < _POSING and not self.wanted.is_run:
            self._pose(played, errors, number)
            return
        for name in (name for name in (*GROUPS["trunk"], "sway") if name != "rise" or self.wanted.is_run):
            is_length = not is_angle(name)
            error = errors[name] - errors[name].mean() * is_length
            self._add(name, periodic(error, played.at_phase(_PHASES)), "arm" if is_length else "trunk", number)
        for side, word in enumerate(SIDES):
            self._swing_arm(played, errors, side, word, number)
            self._move_leg(played, errors, side, word, number)

    def _retime(self, played: Cycle) -> None:
        wanted = self.wanted
        longer = wanted.seconds / played.seconds
        stride = self.settings.get("stride", 1.0)
        if not wanted.is_run and "interval" not in self.offsets:
            self._set("stride", stride * longer)
            longer *= stride / self.settings["stride"]
        if abs(longer - 1) > _ON_TIME:
            self._shift("interval", (1 - 1 / longer) * wanted.seconds / 2 / self.settings.get("stride", 1.0))
        later = (wanted.landings[1] - played.landings[1]) * wanted.seconds
        _, peoples = Curves().rhythm(wanted.speed, 1.0 * wanted.is_run)
        self.offsets["stance"] = self.stances.mean() - peoples
        uneven = (np.diff(self.stances) - np.diff(played.stances)).item() / 2
        for side, word in enumerate(SIDES):
            self._shift(f"interval.{word}", later * (2 * side - 1))
            self._shift(f"stance.{word}", uneven * (2 * side - 1))

    def _pose(self, played: Cycle, errors: dict[str, Reals], number: int) -> None:
        def both(name: str) -> Reals:
            return np.array([errors[f"{name}.{side}"] for side in SIDES])

        def standing(name: str) -> float:
            by_side = enumerate(both(name))
            return float(np.mean([periodic(error, played.at_leg_phase(side, _MID_STANCE)) for side, error in by_side]))

        pitches = np.degrees([errors[f"{part}_pitch"].mean() for part in TRUNK_PARTS])
        shares = np.linalg.lstsq(np.hstack([LEAN, SLOUCH, NOD]), pitches, rcond=None)[0]
        elbows, own = (np.degrees([cycle.curves[f"elbow.{side}"] for side in SIDES]) for cycle in (self.wanted, played))
        changes = dict(zip(("lean", "slouch", "head_pitch"), shares, strict=True)) | {
            "step_width": 2 * standing("aside"),
            "toe_out": math.degrees(standing("toe_out")),
            "elbow_bend": elbows.min(1).mean() - own.min(1).mean(),
            "elbow_swing": min(np.ptp(elbows, axis=1).mean() - np.ptp(own, axis=1).mean(), 0),
            "arm_carry": math.degrees(both("upper_arm").mean()),
            "arm_spread": math.degrees(both("arm_spread").mean()),
            "palm_turn": -math.degrees(both("forearm_twist").mean()),
        }
        for name, change in changes.items():
            self._set(name, self.settings.get(name, getattr(Gait, name)) + change)
        if not number:
            self._set("arm_swing", float(np.clip(_arm_swing(self.wanted) / _arm_swing(played), _LEAST_SWING, 1)))

    def _swing_arm(self, played: Cycle, errors: dict[str, Reals], side: int, word: str, number: int) -> None:
        times = played.at_phase(_PHASES + side / 2)
        size = (self.settings | self.given).get("arm_swing", 1.0)
        for name in GROUPS["arm"]:
            # Once the trunk is in place, it is the swing in the world that counts, however the arm is spread.
            error = errors[f"{'upper_arm' if name == 'arm_swing' and number > _POSING + 1 else name}.{word}"]
            scale = 1 if name == "elbow" else max(size, _LEAST_SWING)
            self._add(f"{name}.{word}", periodic(error, times) / scale, "arm", number)

    def _move_leg(self, played: Cycle, errors: dict[str, Reals], side: int, word: str, number: int) -> None:
        times = played.at_leg_phase(side, _PHASES)
        speed = self.wanted.speed
        is_down = _PHASES <= 0.5
        # The gait is asked for the clip's own pitch and knee, and a little more or less knee where that falls short.
        # Where the ground keeps it from that, asking for much more would only do harm.
        run = np.full(_KNOTS, 1.0 * self.wanted.is_run)
        peoples = Curves().stride("leg", np.full(_KNOTS, speed), run, _PHASES)
        reach = periodic(self.wanted.curves[f"reach.{word}"], times) + self.settings.get("crouch", 0.0)
        thigh, shin = self.body.standardised.limb_bones[:, FEET[side]]
        knee = limb.bend(thigh, shin, reach)
        knee += self._correction(f"knee.{word}", periodic(errors[f"flexion.{word}"], times))
        pitch = periodic(self.wanted.curves[f"pitch.{word}"], times)
        rolling = np.where(is_down, smoothstep(ramp(np.abs(pitch) / _FLAT)), 1)
        self.offsets[f"knee.{word}"] = _STRAIGHTEST + soft_positive(knee - _STRAIGHTEST, _STRAIGHTEST) - peoples[0]
        self.offsets[f"pitch.{word}"] = pitch * rolling / self._tipping - peoples[1]
        ahead = periodic(errors[f"ahead.{word}"], times)
        swing = periodic(errors[f"thigh.{word}"] - _KNEE_IN_THIGH * errors[f"flexion.{word}"], times) * reach
        placing = swing[is_down].mean()
        passing = _GAIN["passing"] * placing / (speed * self.wanted.seconds * self.stances[side])
        passing += self.offsets.get(f"passing.{word}", 0.0)
        self.offsets[f"passing.{word}"] = np.clip(passing, -_MOST_PASSING, _MOST_PASSING)
        self._add(f"lead.{word}", (ahead - ahead[is_down].mean()) * ~is_down / speed, "leg", number)
        aside = periodic(errors[f"aside.{word}"], times)
        self._add(f"aside.{word}", (aside - aside[is_down].mean()) * ~is_down, "leg", number)

    def _correction(self, name: str, error: Reals) -> Reals:
        if name not in self.corrections:  # so far it has played people's curve, and not the clip's
            return self.corrections.setdefault(name, np.zeros(_KNOTS))
        more = _GAIN["knee"] * _smoothed(error, "leg")
        self.corrections[name] = _LEEWAY * np.tanh((self.corrections[name] + more) / _LEEWAY)
        return self.corrections[name]

    def _add(self, name: str, error: Reals, group: str, number: int) -> None:
        stem = stem_of(name)
        if number <= _LAST_ROUND.get(stem, _ROUNDS):
            self._shift(name, _GAIN.get(stem, 1.0) * _smoothed(error, group))

    def _shift(self, name: str, by: Reals | float) -> None:
        self.offsets[name] = self.offsets.get(name, 0.0) + by

    def _set(self, name: str, value: float) -> None:
        self.settings[name] = SETTINGS[name].clamped(float(value))


def _arm_swing(cycle: Cycle) -> float:
    return float(np.mean([cycle.curves[f"arm_swing.{side}"].std() for side in SIDES]))


def _smoothed(curve: Reals, group: str) -> Reals:
    return np.fft.irfft(np.fft.rfft(curve)[: _HARMONICS[group] + 1], _KNOTS)


def _by_sides(offsets: dict[str, Any]) -> dict[str, Any]:
    """As what both sides share, and what each has beyond that."""
    parts = dict(offsets)
    for stem in (name.removesuffix(".L") for name in offsets if name.endswith(".L")):
        shared = (offsets[f"{stem}.L"] + offsets[f"{stem}.R"]) / 2
        parts[stem] = offsets.get(stem, 0.0) + shared
        parts |= {f"{stem}.{side}": offsets[f"{stem}.{side}"] - shared for side in SIDES}
    return parts


def _as_written(name: str, values: Any) -> Any:
    """In a file's units, with no more samples than its harmonics need. One that would not show is 0."""
    stem = stem_of(name)
    if np.ndim(values):
        group = "trunk" if stem in (*GROUPS["trunk"][:-2], "sway") else "arm" if stem in GROUPS["arm"] else ""
        values = values[:: _THINNING.get(group, 1)]
    written = np.degrees(values).round(1) if is_angle(name) else np.round(values, 4)
    if np.ndim(values) and np.abs(written).max() < _UNSEEN[is_angle(name)]:
        return 0.0
    return (np.clip(written, -most_offset(name), most_offset(name)) + 0.0).tolist()
