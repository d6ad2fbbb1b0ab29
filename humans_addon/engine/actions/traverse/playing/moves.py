"""One limb's way from a grasp to the next, along one of a few arcs."""

from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD, STANDARD_LEG
from ....maths.arrays import UP, Complexes, Reals, vectors
from ....maths.plane import ahead, flat
from ....maths.signals import ease, ramp
from ....solve.posed import (
    BANK,
    CARRIED,
    FREEDOM,
    KNEE_POINT,
    KNEELING,
    LEAN,
    LIFT,
    LOOSE,
    POINT,
    WALL_TOP,
    WALLED,
    aim,
)
from ....solve.stance import FREE, GRIP, KNEE, PALM, SOLE, Grasp

_TAKING_ALONG = 0.25  # seconds in which a jumping body does that with its feet
_SKIM = 0.012  # metres that a crawling knee rises
# From under the ball to the ankle, as a jumping body carries it: down to the floor, and away from it.
_ANKLES = np.array([(-0.08, 0, 0.21), (-0.08, 0, 0.13)])
_PASSING_FEET = 0.16  # metres between their middles
_PAST_A_RAIL = 0.35  # metres to the side
_LEVEL, _LEVEL_GRIPS = 0.1, 0.2  # metres of rise, under which a move counts as level
_OVER_AN_EDGE = 0.17  # metres forward
_BEHIND_THE_BAR = 0.1, 0.05  # metres that a hand keeps back: to or from no hold, and on its way to the next bar
_OFF_A_RAIL = 0.05  # and back and out, as it leaves a rail
_SUNK = 0.28  # the share of its way down that a hand has gone where its arc bulges most
_OVERHEAD = -1.4  # the pitch of a hand that hangs from a bar

# Shares of a move's time.
_BACKING = 0.42
_BACKING_ONSET = 0.2
_LOOSENING = 0.35
_LATE = 1.5  # a power of the share: a rising limb is highest as it gets over its hold
_RISE_START, _RISE_SPAN, _RISE_HASTE = 0.08, 0.82, 0.3  # the last for each share that it waits


def bump(share: Reals) -> Reals:
    return np.square(4 * share * (1 - share))


def flat_ease(share: Reals) -> Reals:
    """With a lower top speed than `ease`."""
    return 0.5 - 0.5 * np.cos(np.pi * ramp(share))


def _is_overhead(grasp: Grasp) -> bool:
    """Whether it is of a bar that the body hangs from."""
    return grasp.kind == GRIP and grasp.pitch < _OVERHEAD and bool(grasp.give)


class Arc(NamedTuple):
    back: float = 0.0  # how far it bulges from the straight way
    up: float = 0.0
    wait: float = 0.0  # the share of its time before a rising limb starts across
    outward: float = 0.0
    sideways: float = 0.0  # 1 if it backs out, crosses to the side, and only then goes in: so it passes a rail


def _arcs(*choices: tuple[float, ...]) -> list[Arc]:
    """Every combination of these values for its first fields."""
    return [Arc(*choice) for choice in product(*choices)]


@dataclass(eq=False)
class LimbMove:
    limb: int
    start: float
    end: float
    old: Grasp
    new: Grasp
    twin: Grasp  # the other hand's or foot's
    yaw: float  # of the body
    hips: Reals  # as the limb lands; if it is to be free, as it lets go
    arc: Arc = field(default_factory=Arc)
    _known: dict[tuple[Arc, float, bytes], Reals] = field(default_factory=dict)

    @property
    def lets_go(self) -> bool:
        """It does not where only a knee goes down or comes up."""
        return self.old.kind == FREE or self.old.point != self.new.point

    @property
    def skims(self) -> bool:
        """Whether it is a crawler's leg, which stays close over its floor."""
        return KNEE in (self.old.kind, self.new.kind) and abs(self.new.point[2] - self.old.point[2]) < _LEVEL

    def arcs(self) -> list[Arc]:
        """Those worth trying, the most natural first. Each row lists values for the fields of `Arc`, in order."""
        kinds = {self.old.kind, self.new.kind}
        rise = abs(self.new.point[2] - self.old.point[2])
        across = flat(self.new.at - self.old.at) / ahead(self.yaw)
        if kinds == {FREE} or not self.lets_go:
            return [Arc()]
        if _is_overhead(self.old) and self.new.kind == FREE:
            return _arcs((-0.2, 0.0, 0.12), (-0.08,), (0,), (0.1, 0.25))  # down before the shoulder, or past it
        if _is_overhead(self.new) and self.old.kind == FREE and self.old.point[2] < 0:
            return _arcs((-0.3, -0.2), (0,))  # to a bar overhead it goes round the shoulder
        if kinds == {FREE, GRIP} and (self.old.bank or self.new.bank):
            return _arcs((0.05, 0.16, 0.26), (0.05, 0.2), (0,), (0.12, -0.03, -0.14))
        if kinds == {FREE, GRIP}:
            return _arcs((0.03, -0.12, 0.15), (0, -0.08, 0.08))
        if self.old.kind == PALM and self.new.kind == FREE:  # it makes way for the knee
            return _arcs((0, 0.08), (0.04, 0.1), (0,), (0.16,))
        if self.old.wall and self.new.kind == FREE:  # the heel has to get over the rung
            return _arcs((0,), (0.08, 0.15))
        if FREE in kinds:
            return _arcs((0, 0.08), (0.04, 0.1) if self.limb in HANDS else (0.015 if self.new.kind == FREE else 0.04,))
        if _is_overhead(self.old) and not _is_overhead(self.new):  # from a bar to a ladder
            sunk = _SUNK * (self.old.point[2] - self.new.point[2])
            return _arcs((0.02,), (sunk - 0.22, sunk - 0.32), (0.08,), (0.16, 0.26))
        if kinds == {GRIP} and self.old.bank and self.new.bank:
            return _arcs((0.06, 0.12), (0,))
        if self.limb in HANDS and (self.old.bank or self.new.bank):  # over a rail's end, or round it
            over = _arcs((0.03, 0.09), (0.14, 0.22), (0.15,)) if PALM in kinds else []
            return [*over, *_arcs((0.17, 0.1), (0.03, 0.12), (0.2,), (0.04, 0.1), (1,))]
        if kinds == {GRIP} and self.new.pitch < _OVERHEAD and rise < _LEVEL_GRIPS + abs(across) / 2:
            outward = 0.06 + 0.16 * abs(across), 0.1 + 0.22 * abs(across), 0  # past the head, and above the shoulder
            return _arcs((0.02,), (-0.2 - 0.04 * abs(across),), (0.08, 0.14), outward)
        if kinds == {GRIP} and rise < _LEVEL_GRIPS:
            return _arcs((0.12, 0.03), (0.03, -0.12), (0.1,))
        if kinds == {KNEE}:
            return _arcs((0,), (0.06, 0.1))
        if kinds == {KNEE, SOLE} and rise < _LEVEL:  # there is little room under the hips, so it goes round
            return _arcs((0,), (0.03, 0.08), (0,), (0.02,))
        if kinds == {SOLE} and abs(across.imag) > _PAST_A_RAIL:
            return [*_arcs((0.11,), (0.14,), (0.42,)), *_arcs((0.2, 0.28), (0.08, 0.16), (0,), (0,), (1,))]
        if rise < _LEVEL:
            return _arcs((0, 0.1, 0.18), (0.05, 0.12))
        if PALM in kinds:
            return _arcs((0.05, 0.14), (0.09, 0.18), (0.3, 0.5))
        if self.limb in HANDS:
            return _arcs((0.1, 0.04, 0.17), (0.05, 0.14), (0, 0.42))
        if abs(across.real) > _OVER_AN_EDGE and not min(self.old, self.new, key=lambda grasp: grasp.point[2]).wall:
            return _arcs((0, 0.08), (0.08, 0.16), (0.15, 0.35))  # it starts from a floor
        if abs(across.real) > _OVER_AN_EDGE:
            return _arcs((0.12, 0.2), (0.1, 0.18), (0.3, 0.45))
        return _arcs((0.11, 0.19), (0.06, 0.14), (0, 0.42))

    def on_its_arc(self, times: Reals) -> Reals:
        """`[times, aim]`. Each mend asks for the same times again."""
        if (key := (self.arc, self.start, times.tobytes())) not in self._known:
            self._known[key] = self.aims(times, [self.arc])[0]
        return self._known[key]

    def aims(self, times: Reals, arcs: list[Arc]) -> Reals:
        """`[arcs, times, aim]`"""
        share = ramp((times - self.start) / (self.end - self.start))
        old = aim(self.old)
        new = aim(self.new)
        aims = np.tile(self._mixed(old, new, share), (len(arcs), 1, 1))
        if not self.lets_go or (old[FREEDOM] and new[FREEDOM]):
            return aims
        back, up, wait, outward, sideways = np.array(arcs).T[..., None]
        # It backs out of its hold before it passes the next one, and goes in again last.
        out = flat_ease(share / _BACKING) * flat_ease((1 - share) / _BACKING)
        out = -back * out * ease(share / _BACKING_ONSET) * ease((1 - share) / _BACKING_ONSET) * ahead(self.yaw)
        out += bump(share) * 1j * outward * OUTWARD[self.limb] * ahead(self.yaw)
        out += self._clearing(share) * ahead(self.yaw)
        way = new[POINT] - old[POINT]
        onward = share if way[2] >= 0 else 1 - share
        aims[..., LIFT] = vectors(out.real, out.imag, up * bump(onward**_LATE if abs(way[2]) > _LEVEL else share))
        aims[..., LOOSE] = np.maximum(ease(share / _LOOSENING), old[FREEDOM])
        aims[..., LOOSE] *= np.maximum(ease((1 - share) / _LOOSENING), new[FREEDOM])
        early = flat_ease((onward - _RISE_START) / (_RISE_SPAN - _RISE_HASTE * wait))
        late = ease((onward - wait) / (1 - wait))
        if way[2] < 0:
            early, late = 1 - early, 1 - late
        if abs(way[2]) < _LEVEL:
            early = ease(share)
            late = flat_ease((share - wait) / (1 - 2 * wait))
        seen = flat(way) / ahead(self.yaw)
        inward = flat_ease(1.6 * share - 0.6) if seen.real > 0 else flat_ease(1.6 * share)
        round_a_rail = seen.real * inward + 1j * seen.imag * flat_ease(1.8 * share - 0.35)
        level = np.where(sideways, round_a_rail, seen * late) * ahead(self.yaw)
        aims[..., POINT] = old[POINT] + vectors(level.real, level.imag, way[2] * early)
        return aims

    def _clearing(self, share: Reals) -> Complexes:
        """Ahead and to the left: how a hand takes its fingers past a bar or a rail, and a foot gets round its twin."""
        leaving = bump(ramp(2 * share))
        found = np.zeros(share.shape, complex)
        if _is_overhead(self.old):
            found -= _BEHIND_THE_BAR[self.new.kind != FREE] * leaving
        if _is_overhead(self.new) and self.old.kind == FREE:
            found -= _BEHIND_THE_BAR[0] * bump(ramp(2 * share - 1))
        if self.old.kind == GRIP and self.old.bank and not self.new.bank:
            found += _OFF_A_RAIL * complex(-1, OUTWARD[self.limb]) * leaving
        if self.old.kind == self.new.kind == self.twin.kind == SOLE:
            found += self._round_the_twin() * bump(share)
        return found

    def _round_the_twin(self) -> complex:
        """Out of a turn, or between scattered holds, a foot's straight way may lead through the other leg."""
        way, twin = self.new.at - self.old.at, self.twin.at - self.old.at
        if abs(way[2]) > _LEVEL:
            apart = OUTWARD[self.limb] * (flat(way / 2 - twin) / ahead(self.yaw)).imag
            return 1j * OUTWARD[self.limb] * float(np.clip(_PASSING_FEET - apart, 0, _PASSING_FEET))
        if abs(twin[2]) > _LEVEL or abs(flat(way)) < _PASSING_FEET:
            return 0j
        along = flat(way) / abs(flat(way))
        outward = 1j * along * OUTWARD[self.limb] * np.sign((along / ahead(self.yaw)).real)
        passed = (flat(twin) / flat(way)).real
        lacking = max(_PASSING_FEET + (flat(twin) * outward.conjugate()).real, 0.0) * (0 < passed < 1)
        return complex(min(lacking, _PASSING_FEET) * outward / ahead(self.yaw))

    def _mixed(self, old: Reals, new: Reals, share: Reals) -> Reals:
        """The aims on the straight way. Where one end is free, each gets from the other what it lacks."""
        for free, held in ((old, new), (new, old)):
            if free[FREEDOM] and not held[FREEDOM]:
                free[: CARRIED.start], free[BANK], held[CARRIED] = held[: CARRIED.start], held[BANK], free[CARRIED]
        aims = old + (flat_ease if old[FREEDOM] and new[FREEDOM] else ease)(share)[:, None] * (new - old)
        if self.limb in FEET and old[FREEDOM] != new[FREEDOM]:
            aloft, hanging = (share, new) if new[FREEDOM] else (1 - share, old)
            aims[:, FREEDOM] = flat_ease(aloft * max((self.end - self.start) / _TAKING_ALONG, 1))
            way = (self.old if new[FREEDOM] else self.new).at - self.hips
            trailing = (
                _ANKLES[int(new[FREEDOM])] + np.array([(flat(way) / ahead(self.yaw)).real, 0, way[2]])
            ) / STANDARD_LEG
            aims[:, CARRIED] += (1 - flat_ease(aloft))[:, None] * (trailing - hanging[CARRIED])
        aims[:, KNEELING] = old[KNEELING] * ease(1 - 2 * share) + new[KNEELING] * ease(2 * share - 1)
        if old[WALLED] != new[WALLED]:
            aims[:, WALLED] = old[WALLED] * ease(2 - 3 * share) + new[WALLED] * ease(3 * share - 2)
            aims[:, [LEAN, WALL_TOP]] = (old + new)[[LEAN, WALL_TOP]]
        aims[:, KNEE_POINT] = np.where(share[:, None] < 0.5, old[KNEE_POINT], new[KNEE_POINT])
        if old[KNEELING] and new[KNEELING]:  # the knee leads, and skims the floor
            aims[:, KNEELING] = 1
            aims[:, KNEE_POINT] = old[KNEE_POINT] + flat_ease(share)[:, None] * (new - old)[KNEE_POINT]
            aims[:, KNEE_POINT] += _SKIM * bump(share)[:, None] * UP
        return aims
