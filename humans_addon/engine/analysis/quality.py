"""The quality scan: a clip's figures against the motion limits, and each fault with its frame."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..body.body import SIDES
from ..maths.arrays import length
from ..motion import Motion
from ..scene.world import World
from .clip import Clip
from .feet import foot_readings
from .footing import Footing, find_footing
from .readings import LIMITS, PACE, Reading, is_adult, limit_of
from .smoothness import smoothness_readings
from .strides import Stride, find_strides, gait_figures
from .weight import Weight

FOOT_FIGURES = ("slide_mm", "drift_mm", "twist_deg", "sink_mm", "hover_mm", "arrive_mps", "land_mps")
SHORT_LOOP = 4.0  # seconds; a loop up to this long is repeated, as it may hold no whole stride of either foot
_LAPS = 4  # that it is played for


def quality_figures(motion: Motion, first_frame: int = 0, world: World | None = None) -> dict[str, Any]:
    """The scan of one of the engine's motions, ready for JSON. Faults count frames from `first_frame`."""
    return Scan(Clip.of(motion, first_frame, world)).figures()


@dataclass(frozen=True, eq=False)
class Scan:
    clip: Clip

    @cached_property
    def footing(self) -> Footing:
        return find_footing(self.clip)

    @cached_property
    def cycling(self) -> Footing:
        """The footing in which to look for strides."""
        clip = self.footing.clip
        if clip.times[-1] > SHORT_LOOP or (repeated := clip.repeated(_LAPS)) is clip:
            return self.footing
        return find_footing(repeated)

    @cached_property
    def strides(self) -> list[Stride]:
        return find_strides(self.cycling.clip)

    @cached_property
    def weight(self) -> Weight:
        return Weight(self.footing.clip)

    @cached_property
    def readings(self) -> list[Reading]:
        return [*self._foot_readings(), *smoothness_readings(self.footing.clip), *self.weight.readings()]

    def _foot_readings(self) -> Iterator[Reading]:
        """A foot is measured against what it stands on."""
        still, *moving = self.clip.views
        if not moving:
            yield from foot_readings(self.footing)
            return
        for view in (view for view in self.clip.views if view.contacts):
            for reading in foot_readings(find_footing(view)):
                if view is still or (reading.figure in FOOT_FIGURES and "foot" in reading.limb):
                    yield reading

    def figures(self) -> dict[str, Any]:
        """Each figure at its worst; None where the clip holds nothing to take it from."""
        down = np.array([foot.down for foot in self.footing.feet])
        knees = np.array([self.clip.bend("thigh", "shin", "foot", side) for side in SIDES])
        taken = dict.fromkeys(reading.figure for reading in self.readings)
        falls = [reading.value for reading in self.readings if reading.figure == "flight_g"]
        figures: dict[str, Any] = {
            **{name: self._worst(name) for name in (*FOOT_FIGURES, "legs_mm", "knee_dps", "stretch_pct")},
            **{name: self._worst(name) for name in ("kink", "grasp_mm") if name in taken},
            "accel": {name.removeprefix("accel."): self._worst(name) for name in taken if name.startswith("accel.")},
            "unsupported": self._worst("unsupported"),
            "flight_g": [min(falls), max(falls)] if falls else None,
            "knee_deg": [knees.min(), knees.max()],
            "stance": down.mean(),
            "airborne": 1 - down.any(0).mean(),
            "landings": sum(reading.figure == "land_mps" for reading in self.readings),
            "jumps": sum(reading.figure.startswith("jump") for reading in self.readings),
            "speed": length(self.cycling.clip.velocity).mean(),
            **gait_figures(self.cycling, self.strides),
            "feet": {f"foot.{side}": {n: self._worst(n, f"foot.{side}") for n in FOOT_FIGURES} for side in SIDES},
            "faults": sorted(self._faults(), key=lambda fault: fault["frame"]),
        }
        return rounded(figures, 3)

    def _worst(self, figure: str, limb: str | None = None) -> float | None:
        values = [r.value for r in self.readings if r.figure == figure and limb in (None, r.limb)]
        return (min if figure in LIMITS and LIMITS[figure].least else max)(values, default=None)

    def _faults(self) -> Iterator[dict[str, Any]]:
        pace = max(1.0, float(length(self.footing.clip.velocity).max()) / PACE)
        jumps = any(reading.figure == "flight_g" for reading in self.readings) or self.clip.jumps
        clip = replace(self.clip, jumps=jumps)
        for reading in self.readings:
            limit = LIMITS.get(reading.figure)
            if limit is None or (limit.paced and not is_adult(clip)):
                continue
            bound = limit_of(reading.figure, clip) * (pace if limit.paced else 1)
            if not (reading.value >= bound if limit.least else reading.value <= bound):  # so that NaN is a fault too
                yield {
                    "figure": reading.figure,
                    "limb": reading.limb,
                    "frame": int(self.clip.frames[reading.index]),
                    "time": reading.index / self.clip.fps,
                    "value": reading.value,
                    "limit": bound,
                }


def rounded(data: Any, digits: int) -> Any:
    """Nested figures as plain Python numbers."""
    if isinstance(data, dict):
        return {key: rounded(value, digits) for key, value in data.items()}
    if isinstance(data, list | tuple | np.ndarray):
        return [rounded(value, digits) for value in data]
    return round(float(data), digits) + 0.0 if isinstance(data, float | np.floating) else data
