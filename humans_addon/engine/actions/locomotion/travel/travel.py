"""The body's planned travel over the ground, free of sway.

A plain controller steers toward what is wanted within people's limits, and the body follows a moving average of its
last half second. So whatever interrupts whatever, the travel is smooth, keeps those limits, never overshoots and
comes to an exact rest; and nothing moves before its command.

Points on the ground are complex numbers: X is real and Y imaginary.
"""

import cmath
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....maths.arrays import Array, Complexes, Reals
from ....maths.plane import turn
from ....maths.signals import blur
from .. import pace
from ..units import RATE

SMOOTHING = 16  # the moving average's radius, in ticks; the body lags the controller by one less
LAG = (SMOOTHING - 1) / RATE
HISTORY = 3 * RATE  # ticks of the past that a new travel keeps
CALM_LOSS = 4.0  # per second
CALM_AFTER, CALMING = 1.0, 1.2  # seconds that a body stands before it is at ease, and in which it becomes so
FLOOR_EASING, GRADE_EASING = 30, 15  # ticks
CREEP = 0.02  # the square of the m/s below which there is no grade
X, Y, HEADING, RUN, SWIVEL, LOOK, CALM, FLOOR, AHEAD, LEFT = range(10)  # the controller's signals


@dataclass(frozen=True)
class Intent:
    """What the commands so far ask for."""

    velocity: complex = 0j  # as the body sees it: ahead is real, left is imaginary
    heading: float = 0.0
    running: bool = False
    braking: float | None = None  # the deceleration that fits a stop to its steps
    easing: float = 0.0  # the share of that which a sprinter does without, since the legs cannot reach far ahead
    arrives: bool = False  # the travel goes at about `velocity` along a way of its own, and ends in a stand
    strafing: bool = False  # the hips turn to the course, and the feet cross

    @property
    def swivel(self) -> float:
        return pace.swivel(cmath.phase(self.velocity), self.strafing)

    @property
    def aside(self) -> float:
        """From 0 to 1: how far its steps are side-steps."""
        return pace.sidelong(cmath.phase(self.velocity) - self.swivel)

    @property
    def endless(self) -> bool:
        return bool(self.velocity) and not self.arrives


@dataclass(frozen=True, eq=False)
class Travel:
    """Signals on the ticks from `first`."""

    first: int
    steered: Reals  # [signals, ticks]
    steady: int  # the tick at which the controller has reached its intent

    @classmethod
    def steadily(cls, intent: Intent, floor: float = 0.0, place: complex = 0j, calm: bool = True) -> "Travel":
        """A body that has long been doing what it intends, and is at `place` at time 0.

        One that stands is `calm`, unless it has only just come to rest.
        """
        ticks = 4 * HISTORY
        velocity = intent.velocity
        places = place + velocity * cmath.rect(1, intent.heading) * (np.arange(-ticks, 1) / RATE + LAG)
        steered = np.zeros((10, ticks + 1))
        steered[X], steered[Y] = places.real, places.imag
        steered[AHEAD], steered[LEFT] = velocity.real, velocity.imag
        steered[HEADING] = intent.heading
        steered[RUN] = intent.running
        steered[SWIVEL] = intent.swivel
        steered[CALM] = calm and not velocity
        steered[FLOOR] = floor
        return cls(-ticks, steered, -ticks if calm or velocity else -SMOOTHING)

    @property
    def last(self) -> int:
        return self.first + self.steered.shape[1] - 1

    def window(self, first: int, last: int) -> "Travel":
        """The same travel between two ticks. Beyond its own end it goes on steadily."""
        ticks = np.arange(max(first, self.last + 1), last + 1)
        place, velocity, heading = self.controller(self.last)
        places = place + velocity * cmath.rect(1 / RATE, heading) * (ticks - self.last)
        tail = self.steered[:, -1:].repeat(len(ticks), 1)
        tail[X], tail[Y] = places.real, places.imag
        if velocity:
            tail[CALM] = np.maximum(tail[CALM] - (ticks - self.last) * CALM_LOSS / RATE, 0)
        else:
            tail[CALM] = np.clip(((ticks - self.steady) / RATE - CALM_AFTER) / CALMING, tail[CALM], 1)
        first = max(first, self.first)
        kept = self.steered[:, first - self.first : last + 1 - self.first]
        return Travel(first, np.concatenate([kept, tail], axis=1), self.steady)

    @cached_property
    def _smooth(self) -> Reals:
        signals = self.steered[:AHEAD]
        padded = np.concatenate([signals[:, :1].repeat(SMOOTHING - 1, 1), signals], axis=1)
        changing = (signals != signals[:, :1]).any(1)
        smooth = signals.copy()
        smooth[changing] = blur(padded[changing], SMOOTHING)[:, : 1 - SMOOTHING]
        return smooth

    @cached_property
    def place(self) -> Complexes:
        return self._smooth[X] + 1j * self._smooth[Y]

    @property
    def heading(self) -> Reals:
        return self._smooth[HEADING]

    @property
    def run(self) -> Reals:
        """From 0 in a walk to 1 in a run. Timing, track width, limb shape and pelvis height all follow this."""
        return self._smooth[RUN]

    @cached_property
    def hips(self) -> Reals:
        """The heading of the hips and feet."""
        return self._smooth[HEADING] + self._smooth[SWIVEL]

    @cached_property
    def facing(self) -> Complexes:
        """That heading as a direction."""
        return turn(self.hips)

    @property
    def look(self) -> Reals:
        """How far the head is ahead of a turn."""
        return self._smooth[LOOK]

    @property
    def calm(self) -> Reals:
        """From 0 in motion to 1 once the body has stood for a while."""
        return self._smooth[CALM]

    @cached_property
    def floor(self) -> Reals:
        """The height of the ground, with stairs as their slope."""
        floor = self._smooth[FLOOR]
        return blur(floor, FLOOR_EASING) if floor.any() else floor

    @cached_property
    def velocity(self) -> Complexes:
        """As the hips see it."""
        return np.diff(self.place, prepend=self.place[0]) * RATE * self.facing.conj()

    @cached_property
    def grade(self) -> Reals:
        """The floor's rise per metre ahead; none for someone who stands."""
        speed = self.velocity.real
        if not self.floor.any():
            return np.zeros(len(speed))
        return blur(np.gradient(self.floor) * RATE * speed / (speed * speed + CREEP), GRADE_EASING)

    @cached_property
    def acceleration(self) -> Complexes:
        """In the world."""
        return np.diff(self.place, 2, prepend=self.place[:1].repeat(2)) * RATE**2

    @property
    def settled(self) -> float:
        """The time at which the body has caught up with the steady controller."""
        return self.steady / RATE + 2 * LAG

    def at(self, signal: Array, time: float) -> complex:
        position = time * RATE - self.first
        if not 0 < position < len(signal) - 1:
            return signal.item(0 if position <= 0 else -1)
        before = int(position)
        value = signal.item(before)
        return value + (position - before) * (signal.item(before + 1) - value)

    def controller(self, tick: int) -> tuple[complex, complex, float]:
        """The controller's place, velocity as the body sees it, and heading."""
        x, y, heading, *_, ahead, left = self.steered[:, tick - self.first].tolist()
        return complex(x, y), complex(ahead, left), heading
