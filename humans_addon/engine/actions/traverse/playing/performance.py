"""A crossing as a function of time."""

from dataclasses import dataclass

import numpy as np

from ....maths.arrays import Reals
from ....maths.signals import blur, spline_weights
from ....solve.posed import KNEE_POINT, KNEELING, LEGS, Posed
from ....solve.settle import TINY, jacobian
from ....solve.stance import ROLL, SIZE, SWIVEL, TILT, X, Y, Z
from ..site import Site
from .joins import JOIN
from .schedule import Schedule

# How readily each part of a pose gives way to a knee, in metres and radians.
_KNEE_PARTS = [X, Y, Z, ROLL, SWIVEL.start + 2, SWIVEL.start + 3, TILT.start + 2, TILT.start + 3]
_GIVING = np.eye(SIZE)[_KNEE_PARTS] * np.array([0.04, 0.04, 0.04, 0.12, 0.25, 0.25, 0.25, 0.25])[:, None]
_PINNING_ROUNDS = 3
_WEIGHED = 0.25  # seconds on either side
SHAPING = 2.2  # poses on either side of a moment, that shape it
LOOK_RATE = 40  # poses a second that are checked


@dataclass(frozen=True, eq=False)
class Performance:
    site: Site
    schedule: Schedule
    poses: Reals  # the control points of a spline, evenly spaced over the schedule
    unsupported: Reals  # of each, in body weights

    @property
    def times(self) -> Reals:
        return np.linspace(0, self.schedule.seconds, len(self.poses))

    @property
    def looks(self) -> Reals:
        """The times at which it is checked. Nearer to either end, the pose is mostly the gait's."""
        return np.arange(JOIN / 2, self.schedule.seconds - JOIN / 2, 1 / LOOK_RATE)

    @property
    def wire(self) -> Reals:
        """What is `unsupported`, averaged over a moment."""
        return blur(self.unsupported, round(_WEIGHED / self.times[1]))

    def at(self, times: Reals, exact: bool = True) -> Posed:
        """Unless it is `exact`, a knee that bears may be a few millimetres from its place."""
        ticks = np.interp(times, (0, self.schedule.seconds), (0, len(self.poses) - 1))
        poses = _spline(self.poses, ticks)
        aims = self.schedule.aims(times)
        if exact and (kneeling := aims[..., KNEELING].any(1)).any():
            poses[kneeling] = self._with_knees_pinned(poses[kneeling], aims[kneeling])
        return Posed(self.site.physique, poses, aims)

    def _with_knees_pinned(self, poses: Reals, aims: Reals) -> Reals:
        """The least change that puts each knee that bears exactly on its place, by the chord method."""
        physique = self.site.physique
        caps = Posed(physique, poses + TINY * np.vstack([np.zeros(SIZE), _GIVING])[:, None], aims).kneecaps
        slopes = jacobian(caps.reshape(*caps.shape[:2], 6))
        inverse = slopes @ np.linalg.inv(slopes.swapaxes(1, 2) @ slopes + 1e-6 * np.eye(6))
        caps = caps[0]
        targets = caps + aims[:, LEGS, KNEELING, None] ** 2 * (aims[:, LEGS, KNEE_POINT] - caps)
        for count in range(_PINNING_ROUNDS):
            caps = Posed(physique, poses, aims).kneecaps if count else caps
            poses = poses - (inverse @ (caps - targets).reshape(-1, 6, 1))[..., 0] @ _GIVING
        return poses


def _spline(points: Reals, ticks: Reals) -> Reals:
    """A cubic B-spline, which never accelerates harder than its control points do. It goes through the outer two."""
    points = np.concatenate([[2 * points[0] - points[1]], points, [2 * points[-1] - points[-2]]])
    first = np.minimum(ticks.astype(int), len(points) - 4)
    weights = spline_weights((ticks - first)[:, None])
    return np.sum([weight * points[first + shift] for shift, weight in enumerate(weights)], axis=0)
