"""A standing body bends until its hands are at a place, stays a moment, and straightens, by people's curves."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.body import HANDS
from ...body.mass import centre_of_mass
from ...maths.arrays import Reals, vectors
from ...maths.signals import between, ease, mix, ramp
from ...motion import Motion, Stretch
from ...reach.aims import Aim
from ...reach.gaze import look
from ...style.bends import peoples_bend
from ..stage import Gesture
from .bend import Bend, Stand, bent

# Seconds, on the standard leg. Pairs are for an upright reach, and for a squat.
_REACHING = 1.0, 1.45
_RETURNING = 0.85, 1.25
_STAYING = 0.2
_GLANCE = 0.45  # for the eyes to find the place, before the hands set out
_STRIDING_OFF = 0.6  # the share of the return after which the gait may set off
_OVER_THE_TOES = 0.02  # metres that the weight comes forward with each radian of lean
_OVER_THE_BALLS = 0.16  # and with each radian that the heels rise
_HIPS_SHARE = 0.8  # the metres that the centre of mass goes with each that the hips do
_KNEES_FORWARD = 0.12  # metres of drop in which the knees go most of their way
_HEAD_SHARE = 0.75  # of the look; the eyes do the rest
_USUAL_DROP = np.radians([0, 40, 58, 76]), (0.0, 0.06, 0.3, 0.45)  # metres, by the lean
_TWIST = math.radians(11), 0.28  # toward one hand; and for each radian of lean, which lowers that shoulder
_BEYOND = 0.35  # metres past the place that the head aims, which may be right over it
_OVERSHOOT = 0.45  # of people's, who lean further on the way down than at the bottom
_FULL_LEAN = 1.5  # radians that count as a squat
_SQUAT_DELAY = 0.15  # the further share of the return before the gait sets off from one
_PEOPLES_DROP = 0.7  # the share of their curve that a squat has
_CALMING, _RELAXING, _LOOKING_UP = 0.6, 0.7, 0.8  # shares of the reach, and twice of the return

# The postures that are tried: metres and radians.
_DROPS = np.array([0, 0.03, 0.08, 0.15, 0.23, 0.31, 0.38, 0.44, 0.5, 0.55, 0.6])
_LEANS = np.radians([0, 7, 14, 22, 31, 40, 49, 58, 67, 76, 84])
_SPLAYS, _SPLAYING = np.radians([6, 24]), 0.3  # of the knees, in full from this drop
_SQUAT_HEELS, _HEELS_RISING = math.radians(24), (0.3, 0.55)  # between these drops
_TIPTOES, _ARCH = np.radians([16, 32]), 0.115
_DROP_COST, _LEAN_COST, _UNUSUAL_COST, _SPLAY_COST = 2.4, 0.9, 8.0, 0.2


@dataclass(eq=False)
class Stoop(Gesture):
    name: str  # of its stretch
    stand: Stand
    postures: "Postures"
    low: Bend  # as the hands are there; its balance is found frame by frame
    point: Reals  # the origin of the grip
    heading: float  # and its direction
    start: float
    tempo: float
    earliest: float  # before which nothing shows
    tuck: float = 0.0  # metres by which the hand keeps back, as something is close ahead
    hoist: float = 0.0  # and by which two hands keep their load up, over a table
    elbow: float = 0.0  # radians by which it is raised there, over a shelf's edge
    empty_tuck: float = 0.0  # as `tuck`, for hands that hold nothing

    @cached_property
    def _depth(self) -> float:
        """From 0 to 1, a squat."""
        shape = peoples_bend("stoop")
        return float(ramp(max(self.low.drop / (shape.deepest * self.stand.pose.body.size), self.low.lean / _FULL_LEAN)))

    @property
    def touches(self) -> float:
        return self.start + float(mix(*_REACHING, self._depth)) * self.tempo

    @property
    def leaves(self) -> float:
        return self.touches + _STAYING * self.tempo

    @property
    def end(self) -> float:
        return self.leaves + float(mix(*_RETURNING, self._depth)) * self.tempo

    @property
    def upright(self) -> float:
        """When the gait may set off."""
        return float(mix(self.leaves, self.end, _STRIDING_OFF + _SQUAT_DELAY * self._depth))

    @property
    def stretches(self) -> Sequence[Stretch]:
        return (Stretch(self.name, self.start, self.end),)

    def phases(self, times: Reals) -> tuple[Reals, Reals]:
        """Of the reach and of the return."""
        return between(times, (self.start, self.touches)), between(times, (self.leaves, self.end))

    def share(self, times: Reals) -> Reals:
        """Of the way that the hands have come."""
        reaching, returning = self.phases(times)
        return ease(reaching) * (1 - ease(returning))

    def pose(self, motion: Motion) -> Motion:
        reaching, returning = self.phases(motion.times)
        plain = self.share(motion.times)
        drop, _, lean = peoples_bend("stoop").at(reaching) * peoples_bend("lift").at(returning)
        lean = mix(plain, lean, _OVERSHOOT * self._depth)
        drop = mix(plain, drop, _PEOPLES_DROP * self._depth)
        calm = ease(reaching / _CALMING) * ease((1 - returning) / _RELAXING)
        bend = self.low.times(drop)._replace(calm=calm, lean=self.low.lean * lean, twist=self.low.twist * plain)
        motion = bent(motion, self.stand, self.postures.balanced(bend))
        watching = ease((motion.times - self.start) / (_GLANCE * self.tempo)) * (1 - ease(returning / _LOOKING_UP))
        point = self.point + _BEYOND * motion.body.size * self.stand.forward
        aim = Aim(np.broadcast_to(point, motion.pelvis.shape), _HEAD_SHARE * watching, most=_HEAD_SHARE)
        return look(motion, aim, 1.0, np.zeros(len(motion.times)))


class Postures:
    """Those that are tried for a reach, as a body that stands at the origin has them."""

    def __init__(self, stand: Stand, outward: float) -> None:
        body = stand.pose.body
        self._size = body.size
        bends, self.efforts = _postures(body.size, outward)
        bends = Bend(*(np.append(np.broadcast_to(part, len(self.efforts)), 0.0) for part in bends))._replace(calm=1.0)
        wanted = body.size * (_OVER_THE_TOES * bends.lean + _OVER_THE_BALLS * bends.heels)
        for _ in range(2):
            weight = centre_of_mass(body, stand.bent(bends).positions)[:, 0]
            bends = bends._replace(back=bends.back + (weight - weight[-1] - wanted) / _HIPS_SHARE)
        self._balance = np.linalg.lstsq(self._terms(bends), bends.back, rcond=None)[0]
        self._bends = bends
        shoulders = stand.bent(self.balanced(bends)).positions[:-1, body.limb_joints[HANDS, 0]]
        self.shoulders = shoulders - stand.hips  # [postures, side, 3] from the calm hips

    def bend(self, index: int) -> Bend:
        return Bend(*(float(np.broadcast_to(part, len(self.efforts) + 1)[index]) for part in self._bends))

    def balanced(self, bend: Bend) -> Bend:
        """With the hips as far back as keeps the centre of mass over the feet, by a least-squares fit."""
        return bend._replace(back=self._terms(bend) @ self._balance)

    def _terms(self, bend: Bend) -> Reals:
        drop = bend.drop / self._size
        knees = np.tanh(drop / _KNEES_FORWARD)
        return vectors(bend.lean, bend.lean**2, bend.lean * drop, knees, drop, drop**2, bend.heels)


def _postures(size: float, outward: float) -> tuple[Bend, Reals]:
    """Those that are tried, with what each costs. One hand, on that side, turns the chest its way."""
    drop, lean, splay = (each.ravel() for each in np.meshgrid(_DROPS, _LEANS, _SPLAYS))
    heels = np.append(_SQUAT_HEELS * between(drop, _HEELS_RISING), _TIPTOES)
    drop = np.append(drop, -_ARCH * np.sin(_TIPTOES))
    lean, splay = (np.append(each, [0, 0]) for each in (lean, splay))
    # The back bends first, and then the knees join in: nobody squats bolt upright, or folds over locked knees.
    usual = np.interp(lean, *_USUAL_DROP)
    costs = _DROP_COST * np.abs(drop) + _LEAN_COST * lean**2 + _UNUSUAL_COST * (drop - usual) ** 2
    costs += heels * (drop < 0) + _SPLAY_COST * splay
    twist = -outward * (_TWIST[0] + _TWIST[1] * lean)
    return Bend(1.0, 0.0, drop * size, lean, twist, 0.0, heels, splay * ramp(drop / _SPLAYING)), costs
