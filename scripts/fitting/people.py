"""The average person's stride in the captures."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from humans_addon.engine.maths.arrays import Reals
from scripts.fitting.captures import Stride, read_take, strides
from scripts.fitting.takes import by_person

# How far the captures are trusted, in m/s.
SLOWEST = {"walk": 0.8, "run": 2.5}
FASTEST = {"walk": 1.9, "run": 4.6}

_MOST_VIGOUR = 1.35

Curves = dict[str, Reals]


@dataclass(frozen=True)
class People:
    """The average person's stride, and how a person's stride changes with speed."""

    speed: float
    mean: Curves
    slope: Curves
    strides: list[list[Stride]]  # by person

    @classmethod
    def of(cls, folder: Path, takes: str) -> "People":
        def strides_in(name: str) -> Iterator[Stride]:
            return strides(read_take(folder / f"{name}.bvh"))

        return cls.averaged([[stride for name in own for stride in strides_in(name)] for own in by_person(takes)])

    @classmethod
    def averaged(cls, people: list[list[Stride]]) -> "People":
        speeds = [np.array([stride.speed for stride in person]) for person in people]
        faster = np.concatenate([speed - speed.mean() for speed in speeds])
        mean = {}
        slope = {}
        for name in people[0][0].curves:
            values = [np.array([stride.curves[name] for stride in person]) for person in people]
            mean[name] = np.mean([value.mean(0) for value in values], axis=0)
            slope[name] = faster @ np.concatenate([value - value.mean(0) for value in values]) / (faster @ faster)
        return cls(float(np.mean([speed.mean() for speed in speeds])), mean, slope, people)

    def at(self, speed: float) -> Curves:
        return {name: mean + (speed - self.speed) * self.slope[name] for name, mean in self.mean.items()}

    def vigour(self, name: str, parent: str | None) -> float:
        """People are out of step with each other, so their average moves less than any of them: by this factor."""

        def swing(curves: Curves) -> float:
            return float(np.std(curves[name] - (curves[parent] if parent else 0)))

        each = np.mean([np.mean([swing(stride.curves) for stride in person]) for person in self.strides])
        return min(float(each) / swing(self.mean), _MOST_VIGOUR)
