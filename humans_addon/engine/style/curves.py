"""A style's own curves and timing, as offsets from people's. Offsets blend by their sum, and suit every speed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import values
from ..errors import HumansError
from ..maths.arrays import Reals
from ..maths.signals import Resampler, periodic, ramp
from .blend_space import GROUPS, BlendSpace, peoples_blend_spaces
from .jumps import CURVES as JUMP_CURVES
from .jumps import JumpShape, peoples_jump
from .rhythm import peoples_rhythm

# The greatest offset, in a file's units. Any other curve is an angle.
_LIMITS = {"surge": 0.1, "rise": 0.15, "sway": 0.1, "lift": 0.4, "aside": 0.2}  # metres
_LIMITS |= {"lead": 0.5, "interval": 0.5, "stance": 0.2, "passing": 0.3, "snap": 4.0}  # seconds, and shares
_MOST_DEGREES = 90.0
_MOST_SAMPLES = 192
# Single numbers: seconds from landing to landing, a stance's share of the stride, and the share of a stance after
# which the hips pass over the foot.
_TIMING = "interval", "stance", "passing"
# Curves that are not added to the blend space, as it has none in their units.
_APART = "sway", "snap", "elbow", "lead", "aside"
_SIDED = (*GROUPS["arm"], *GROUPS["leg"], "lead", "aside", *_TIMING)  # each may also be given for one side
_STRIDE = (*GROUPS["trunk"], "sway", "snap", *_SIDED, *(f"{name}.{side}" for name in _SIDED for side in "LR"))
_QUICKEST = 0.2  # seconds from landing to landing, whatever the offset
_STANCES = 0.12, 0.8  # the least and the most share of a stride, likewise
_NAMES = {"walk": _STRIDE, "run": _STRIDE, "standing": JUMP_CURVES, "leap": JUMP_CURVES}
_STRAIGHTEST = 0.05  # radians
_LEAVING = 0.45, 0.25, 0.05  # of a leg's cycle: the middle, half the length, and either edge
_AHEAD = 0.1  # m/s
_NO_RUN = 1e-9


@dataclass(frozen=True)
class Curves:
    offsets: tuple[tuple[str, str, tuple[float, ...]], ...] = ()  # the movement, the curve, and its even samples

    @classmethod
    def read(cls, data: Any, what: str) -> "Curves":
        """As a file has them; `what` is the user's name for that part of it."""
        offsets = []
        for movement, curves in values.table(data, _NAMES, what).items():
            for name, given in values.table(curves, _NAMES[movement], f'"{movement}" in {what}').items():
                offsets.append((movement, name, _samples(name, given, f'"{name}" of "{movement}" in {what}')))
        return cls(tuple(sorted(offsets)))

    @classmethod
    def blend(cls, parts: Iterable[tuple[float, "Curves"]]) -> "Curves":
        """Of shares that sum to 1."""
        terms: dict[tuple[str, str], list[Reals]] = {}
        for share, curves in parts:
            for movement, name, samples in curves.offsets:
                terms.setdefault((movement, name), []).append(share * np.array(samples))
        offsets = []
        for (movement, name), own in terms.items():
            count = max(map(len, own))
            total = np.sum([_resampled(samples, count, movement in ("walk", "run")) for samples in own], axis=0)
            offsets.append((movement, name, tuple(total.round(9).tolist())))
        return cls(tuple(sorted(offsets)))

    def table(self) -> dict[str, dict[str, Any]]:
        """As a file has them."""
        table: dict[str, dict[str, Any]] = {}
        for movement, name, samples in self.offsets:
            table.setdefault(movement, {})[name] = samples[0] if len(samples) == 1 else list(samples)
        return table

    def stride(self, group: str, speed: Reals, run: Reals, phase: Reals) -> Reals:
        """The group's curves along the first axis, at a forward speed, an amount of running and a phase in strides."""
        found = self._of_both_sides(group, speed, run, phase)
        for row, name in enumerate(GROUPS[group]) if self.offsets else ():
            if name not in _APART:
                found[row] += self._read(run, phase, (), name)
        if group == "leg" and self.offsets:
            # An offset that suits one speed may outweigh people's curve at a lower one. But no knee bends backward,
            # and no foot rocks back onto its heel as it leaves.
            knee, pitch, *_ = found
            np.maximum(knee, _STRAIGHTEST, out=knee)
            leaving = ramp((_LEAVING[1] - np.abs(phase - _LEAVING[0])) / _LEAVING[2]) * ramp(speed / _AHEAD)
            pitch -= leaving * np.minimum(pitch, 0)
        return found

    def added(self, name: str, run: Reals, phase: Reals) -> Reals | float:
        """One of the curves that people's have no part in. A limb's has a `phase` of `[side, ticks]`."""
        return self._read(run, phase, (name,), name)

    def own_timing(self, name: str, side: int, run: float) -> float:
        """What is added for that foot alone, or to `passing`, for both too."""
        keys = (f"{name}.{'LR'[side]}", *[name] * (name == "passing"))
        shares = (("walk", 1 - run), ("run", run)) if self.offsets else ()
        return sum(
            share * self._strides[gait][key][0] for gait, share in shares for key in keys if key in self._strides[gait]
        )

    def _read(self, run: Reals, phase: Reals, shared: tuple[str, ...], sided: str) -> Reals | float:
        total: Reals | float = 0.0
        for gait, own in self._strides.items():
            sides = [own.get(f"{sided}.{side}") for side in "LR"]
            if not any(name in own for name in shared) and all(each is None for each in sides):
                continue
            found = np.sum([_cyclic(own.get(name), phase) for name in shared], axis=0)
            if any(each is not None for each in sides):
                found = found + np.stack([_cyclic(each, cycle) for each, cycle in zip(sides, phase, strict=True)])
            total = total + found * ramp(run if gait == "run" else 1 - run)
        return total

    def _of_both_sides(self, group: str, speed: Reals, run: Reals, phase: Reals) -> Reals:
        walking, running = self._blend_spaces()
        if run.max() < _NO_RUN:
            return walking.curves(group, speed, phase)
        found = running.curves(group, speed, phase)
        if run.min() > 1 - _NO_RUN:
            return found
        return found + ramp(1 - run) * (walking.curves(group, speed, phase) - found)

    def step(self, speed: float, run: float) -> list[float]:
        """See `BlendSpace.steps`."""
        walking, running = self._blend_spaces()
        shape = walking.step(speed)
        return shape if run < _NO_RUN else [a + run * (b - a) for a, b in zip(shape, running.step(speed), strict=True)]

    def rhythm(self, speed: float, run: float) -> tuple[float, float]:
        """The seconds from one landing to the next, and the share of its stride that a foot is down."""
        timing = dict(zip(_TIMING, peoples_rhythm(speed, run), strict=False))
        for movement, name, samples in self.offsets:
            if name in timing:
                timing[name] += samples[0] * (run if movement == "run" else 1 - run)
        return max(timing["interval"], _QUICKEST), min(max(timing["stance"], _STANCES[0]), _STANCES[1])

    def jump(self, kind: str) -> JumpShape:
        """The shape of a "standing" jump or a "leap"."""
        shape = peoples_jump(kind)
        count = len(shape.lean)
        own = {name: getattr(shape, name) + _resampled(added, count, False) for name, added in self._of(kind).items()}
        return replace(shape, **own)

    def _of(self, movement: str) -> Mapping[str, Any]:
        """In radians and metres."""
        own = ((name, samples) for each, name, samples in self.offsets if each == movement)
        return {name: np.radians(samples) if is_angle(name) else np.array(samples) for name, samples in own}

    @cached_property
    def _strides(self) -> dict[str, Mapping[str, Any]]:
        return {gait: {name: _rounded(each) for name, each in self._of(gait).items()} for gait in ("walk", "run")}

    def _blend_spaces(self) -> Iterable[BlendSpace]:
        return self._own_blend_spaces if self.offsets else peoples_blend_spaces().values()

    @cached_property
    def _own_blend_spaces(self) -> list[BlendSpace]:
        own = ({name: curve for name, curve in each.items() if name not in _APART} for each in self._strides.values())
        return [space.plus(offsets) for space, offsets in zip(peoples_blend_spaces().values(), own, strict=True)]


def most_offset(name: str) -> float:
    """Either way, in a file's units."""
    return _LIMITS.get(stem_of(name), _MOST_DEGREES)


def is_angle(name: str) -> bool:
    return stem_of(name) not in _LIMITS


def stem_of(name: str) -> str:
    """Without its side."""
    return name.partition(".")[0]


def _rounded(samples: Reals) -> Reals:
    """Many more samples, on a curve through these that has no corners."""
    count = len(samples)
    if count == 1:
        return samples
    return Resampler(1 + np.arange(_MOST_SAMPLES) * count / _MOST_SAMPLES, count + 3)(np.pad(samples, (1, 2), "wrap"))


def _cyclic(samples: Reals | None, phase: Reals) -> Reals:
    return np.zeros(phase.shape) if samples is None else periodic(samples, phase % 1)


def _samples(name: str, given: Any, what: str) -> tuple[float, ...]:
    is_curve = isinstance(given, list | tuple) and stem_of(name) not in _TIMING
    samples = values.sequence(given, _MOST_SAMPLES, what) if is_curve else [given]
    if not samples:
        raise HumansError(f"{what} is empty; give it a number, or a list of numbers")
    most = most_offset(name)
    return tuple(values.number(sample, -most, most, what) for sample in samples)


def _resampled(samples: Reals, count: int, goes_round: bool) -> Reals:
    """A stride's samples go round, and a jump's go from its start to its end."""
    if len(samples) == count:
        return samples
    old, new = (np.linspace(0, 1, each, endpoint=not goes_round) for each in (len(samples), count))
    return np.interp(new, old, samples, period=1 if goes_round else None)
