"""What the engine knows of the scene around the character, in world space and scene units."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ..errors import JobError
from ..job.job import Place
from ..maths.arrays import Array
from ..maths.signals import Resampler


@dataclass(frozen=True, eq=False)
class Track:
    """Where a named object is over time. A still object has one sample; outside its times a track holds its ends."""

    times: Array  # [samples] seconds from the clip's start, evenly spaced
    points: Array  # [samples, 3]

    def at(self, times: Array) -> Array:
        """[times, 3]"""
        ticks = np.interp(times, self.times, np.arange(len(self.times)))
        return Resampler(ticks, len(self.times))(self.points.T).T


@dataclass(frozen=True, eq=False)
class Curve:
    points: Array  # [samples, 3], close enough together to be joined by straight lines
    closed: bool = False  # the last point leads back to the first

    @property
    def line(self) -> Array:
        """The points, with the first again at the end if the curve is closed."""
        return np.concatenate([self.points, self.points[: int(self.closed)]])


@dataclass(frozen=True)
class Hold:
    """A place to grasp."""

    name: str
    point: tuple[float, float, float]
    kind: str  # "foot", "hand" or "both"


@dataclass(frozen=True, eq=False)
class World:
    tracks: Mapping[str, Track] = field(default_factory=dict)  # one for each name in `Job.objects`
    curves: Mapping[str, Curve] = field(default_factory=dict)  # for those of them that are curves
    triangles: Array | None = None  # [triangles, 3, 3] the ground and the obstacles; None: a plane under the soles
    holds: tuple[Hold, ...] = ()

    def where(self, place: Place, times: Array) -> Array:
        """[times, 3]"""
        if not isinstance(place, str):
            return np.tile(place, (len(times), 1))
        if place not in self.tracks:
            raise JobError(f"There is no object named {place!r}; name one in the scene, or give a point [x, y, z]")
        return self.tracks[place].at(times)
