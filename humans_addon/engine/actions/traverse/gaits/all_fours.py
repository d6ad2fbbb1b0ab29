"""Where a crawler's limbs and trunk go: on hands and knees, on the belly, or anywhere between."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ....body.body import FEET, OUTWARD
from ....body.physique import Physique
from ....maths.arrays import Reals, vectors
from ....maths.plane import ahead, flat, raised
from ....maths.signals import mix, ramp
from ....navigation.ways import CRAWL
from ....solve.stance import BEND, NOD, PITCH, SWIVEL, TILT, YAW, Grasp, Stance, hips_at
from ..site import KNEELING_TILT, Site

# Metres, radians and seconds, on the standard leg. Pairs are on hands and knees, and on the belly.
_STRIDE = 1.25, 0.85  # thighs
_LONGEST_STRIDE = 1.02  # arms
_BEAT = 0.26, 0.25  # a quarter of a stride; a short one is quicker
_KNEE_LEAD, _HAND_LEAD = 0.28, 0.3  # strides ahead of its middle place that a limb lands
_HANDS_AHEAD = 0.09, 0.22  # of the shoulders, is that place
_HANDS_OUT = 0.15, -0.3
_BACK_ROUNDED = 0.1, -0.15
_NOD = -0.8, -0.5
_ELBOWS_OUT = 0.3, 0.75
_THIGH_UPRIGHT, _ARM_STRAIGHT = 0.96, 0.97  # shares of their lengths
_STEEPEST_BACK = 0.8  # the sine of its slope
_PELVIS_RAISED = 0.8  # the share of the back's bend that the pelvis makes up for
_TRACK_ROOM = 0.02  # outside a hip or a shoulder
_KNEES_BEHIND = 0.0, 0.38  # thighs behind the hips, is that place
_CRAMPED = 1.1, 0.9  # thighs less of stride, and more of that, for each of spread that is denied
_PRONE_SHOULDERS = 0.37  # at most
_ON_THE_ELBOW = 0.1  # and above an upper arm's length
_KNEES_OUT = 0.3, 0.64  # thighs outside the hips, on the belly: the least, and with room to spare
_SHINS_IN = 0.6  # radians for each thigh of that
_ROLLED = 0.9  # of the feet onto their inner edges, likewise
_KNEE_SWIVEL = 1.2  # and of the knees outward
_KNEE_ROOM = 0.025  # from a wall
_SWING = -1.58, 0.0  # beats from its stance: when a knee lifts, and lands
_REACH = -1.0, 0.35  # and a hand

# The headroom ahead.
_LOW = 0.05, -0.02  # over the back, on hands and knees: where the body starts to sink, and where it lies flat
_HEAD_ROOM = 0.28  # over the shoulders
_ALONG = np.arange(-0.9, 1.8, 0.08)  # from the hips
_COUNTS = np.interp(_ALONG, (-0.75, -0.15, 0.85, 1.45), (0, 1, 1, 0))
_ASIDE = 0.7  # how far walls are looked for


@dataclass(frozen=True, eq=False)
class AllFours:
    """A body whose hips are over `place`."""

    site: Site
    place: Reals
    yaw: float
    low: float  # from 0 on hands and knees to 1 on the belly
    spread: float  # of each knee outside its hip, in thighs
    stoop: float = 0.0  # by which the elbows must give, for the head to pass

    @classmethod
    def at(cls, site: Site, place: Reals, yaw: float) -> "AllFours":
        """As low as the ceilings from its hips to its head ask, and sinking in time for those ahead."""
        physique = site.physique
        line = flat(place) + ahead(yaw) * _ALONG
        above = site.floors.ceilings(line, place[2] + physique.prone_height)
        room = np.where(above > 0, above, np.inf) + physique.prone_height - physique.crawling_height
        low = float((ramp((_LOW[0] - room) / (_LOW[0] - _LOW[1])) * _COUNTS).max())
        lacking = _on_straight_arms(physique) + _HEAD_ROOM - physique.crawling_height - room
        stoop = float((np.maximum(lacking, 0) * _COUNTS).max())
        if not low:
            return cls(site, place, yaw, 0.0, 0.0, stoop)
        middle = vectors(line.real, line.imag, place[2] + 2 * physique.kneecap)[_COUNTS == 1, None]
        shares = site.solids.cast(middle, middle + np.outer((1, -1), raised(1j * _ASIDE * ahead(yaw), 0)))
        room = _ASIDE * min(shares.min(), 1) - track(site) - physique.kneecap - _KNEE_ROOM
        spread = math.sqrt(low) * float(np.clip(room / physique.upper[FEET[0]], *_KNEES_OUT))
        return cls(site, place, yaw, low, spread, stoop)

    @property
    def stride(self) -> float:
        by_the_legs = (self._between(_STRIDE) - _CRAMPED[0] * self._cramped) * self._thigh
        return min(by_the_legs, _LONGEST_STRIDE * float(self.site.physique.lengths[0]))

    @property
    def knee_lead(self) -> float:
        """From the hips to where a knee lands."""
        return _KNEE_LEAD * self.stride - self._knees_behind * self._thigh

    def moved(self, distance: float) -> "AllFours":
        return replace(self, place=self.place + raised(distance * ahead(self.yaw), 0))

    def grasp(self, limb: int) -> Grasp | None:
        """Where a limb lands."""
        site, physique = self.site, self.site.physique
        forward = ahead(self.yaw)
        if limb in FEET:
            offset = complex(self.knee_lead, OUTWARD[limb] * (track(site) + self.spread * physique.upper[limb]))
            yaw = self.yaw + OUTWARD[limb] * _SHINS_IN * self.spread
            bank = OUTWARD[limb] * _ROLLED * self.spread
            return site.knee(flat(self.place) + forward * offset, self.place[2], yaw, bank)
        onward = _HAND_LEAD * self.stride + physique.trunk * math.sin(self._pitch) + self._between(_HANDS_AHEAD)
        offset = complex(onward, OUTWARD[limb] * (physique.roots[0, 1] + _TRACK_ROOM))
        yaw = self.yaw + self._between(_HANDS_OUT) * OUTWARD[limb]
        return site.palm(limb, flat(self.place) + forward * offset, self.place[2], yaw)

    def stance(self, before: Stance, limb: int, grasp: Grasp) -> Stance:
        """A beat after the one before, with this limb moved."""
        site = self.site
        spot = int(site.floors.find(flat(self.place), self.place[2]))
        place = raised(flat(self.place), site.floors.heights[spot] if spot >= 0 else self.place[2])
        bend = self._between(_BACK_ROUNDED)
        wish = hips_at(place + np.array([0, 0, self._hips]))
        wish |= {YAW: self.yaw, PITCH: self._pitch - _PELVIS_RAISED * bend, BEND: bend, NOD: self._between(_NOD)}
        wish |= dict.fromkeys((SWIVEL.start, SWIVEL.start + 1), self._between(_ELBOWS_OUT))
        grasps = before.after({limb: grasp}).grasps
        pose = before.pose.copy()
        for foot in FEET:  # a first guess
            pose[TILT.start + foot] = KNEELING_TILT
            pose[SWIVEL.start + foot] = abs(grasps[foot].bank) / _ROLLED * _KNEE_SWIVEL
        beat = self._between(_BEAT) * math.sqrt(min(self.stride / (self._between(_STRIDE) * self._thigh), 1))
        lift, land = _SWING if limb in FEET else _REACH
        return before.after(
            {limb: grasp},
            gait=CRAWL,
            place=place,
            yaw=self.yaw,
            node=spot,
            potential=float(site.field.values[spot]),
            pose=pose,
            wish=wish,
            seconds=beat,
            timing={limb: (lift * beat, land * beat)},
        )

    def _between(self, pair: tuple[float, float]) -> float:
        return float(mix(*pair, self.low))

    @property
    def _thigh(self) -> float:
        return float(self.site.physique.upper[FEET[0]])

    @property
    def _cramped(self) -> float:
        """The spread that walls deny it."""
        return self.low * _KNEES_OUT[1] - math.sqrt(self.low) * self.spread

    @property
    def _knees_behind(self) -> float:
        return self._between(_KNEES_BEHIND) + _CRAMPED[1] * self._cramped

    @property
    def _hips(self) -> float:
        upright = math.sqrt(_THIGH_UPRIGHT**2 - self.spread**2 - self._knees_behind**2)
        return self.site.physique.kneecap + upright * self._thigh

    @property
    def _pitch(self) -> float:
        """Of the line from the hips to the shoulders."""
        physique = self.site.physique
        prone = min(physique.upper[0] + _ON_THE_ELBOW, _PRONE_SHOULDERS)
        high = _on_straight_arms(physique)
        shoulders = min(self._between((high, prone)), max(high - self.stoop, prone))
        return math.acos(np.clip((shoulders - self._hips) / physique.trunk, -_STEEPEST_BACK, _STEEPEST_BACK))


def _on_straight_arms(physique: Physique) -> float:
    """The shoulders' height."""
    return float(physique.wrist_height + _ARM_STRAIGHT * physique.lengths[0])


def track(site: Site) -> float:
    """From the middle to either knee, on hands and knees."""
    return max(float(site.physique.roots[FEET[0], 1]), site.physique.kneecap) + _TRACK_ROOM
