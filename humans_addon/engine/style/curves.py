"""A style's own curves and timing, as offsets from people's. Offsets blend by their sum, and suit every speed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from .. import values
from ..errors import HumansError
from ..maths.arrays import Array
from ..maths.signals import ramp
from .blend_space import GROUPS, BlendSpace, peoples_blend_spaces
from .jumps import CURVES as JUMP_CURVES
from .jumps import JumpShape, peoples_jump
from .rhythm import peoples_rhythm

# The greatest offset, in a file's units. Any other curve is an angle.
_LIMITS = {"surge": 0.05, "rise": 0.05, "lift": 0.1, "interval": 0.1, "stance": 0.05}
_MOST_DEGREES = 45.0
_MOST_SAMPLES = 192
_TIMING = "interval", "stance"  # single numbers: seconds from landing to landing, and the share of a stride
_STRIDE = (*(name for names in GROUPS.values() for name in names), *_TIMING)
_NAMES = {"walk": _STRIDE, "run": _STRIDE, "standing": JUMP_CURVES, "leap": JUMP_CURVES}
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
        terms: dict[tuple[str, str], list[Array]] = {}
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

    def stride(self, group: str, speed: Array, run: Array, phase: Array) -> Array:
        """The group's curves along the first axis, at a forward speed, an amount of running and a phase in strides."""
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
        timing = dict(zip(_TIMING, peoples_rhythm(speed, run), strict=True))
        for movement, name, samples in self.offsets:
            if name in timing:
                timing[name] += samples[0] * (run if movement == "run" else 1 - run)
        return timing["interval"], timing["stance"]

    def jump(self, kind: str) -> JumpShape:
        """The shape of a "standing" jump or a "leap"."""
        shape = peoples_jump(kind)
        count = len(shape.lean)
        own = {name: getattr(shape, name) + _resampled(added, count, False) for name, added in self._of(kind).items()}
        return replace(shape, **own)

    def _of(self, movement: str) -> Mapping[str, Any]:
        """In radians and metres."""
        own = ((name, samples) for each, name, samples in self.offsets if each == movement)
        return {name: samples if name in _LIMITS else np.radians(samples) for name, samples in own}

    def _blend_spaces(self) -> Iterable[BlendSpace]:
        return self._own_blend_spaces if self.offsets else peoples_blend_spaces().values()

    @cached_property
    def _own_blend_spaces(self) -> list[BlendSpace]:
        return [space.plus(self._of(gait)) for gait, space in peoples_blend_spaces().items()]


def _samples(name: str, given: Any, what: str) -> tuple[float, ...]:
    is_curve = isinstance(given, list | tuple) and name not in _TIMING
    samples = values.sequence(given, _MOST_SAMPLES, what) if is_curve else [given]
    if not samples:
        raise HumansError(f"{what} is empty; give it a number, or a list of numbers")
    most = _LIMITS.get(name, _MOST_DEGREES)
    return tuple(values.number(sample, -most, most, what) for sample in samples)


def _resampled(samples: Array, count: int, periodic: bool) -> Array:
    """A stride's samples go round, and a jump's go from its start to its end."""
    old, new = (np.linspace(0, 1, each, endpoint=not periodic) for each in (len(samples), count))
    return np.interp(new, old, samples, period=1 if periodic else None)
