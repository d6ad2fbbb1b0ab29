"""The contact schedule: it gives stances their times, and each limb one arc for each change of grasp."""

from dataclasses import dataclass, field
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD
from ....maths.arrays import UP, Array, length, vectors
from ....maths.plane import ahead, flat, raised
from ....maths.signals import ease, ramp
from ....solve.posed import CARRIED, FREEDOM, KNEE_POINT, KNEELING, LIFT, LOOSE, POINT, aim, aims_of
from ....solve.stance import FREE, GRIP, HIPS, KNEE, PALM, SIZE, SOLE, STANCE_SIZE, SWIVEL, Grasp, Stance

_SKIM = 0.012  # metres that a crawling knee rises
_TRAILING = np.array([-0.05, 0, -0.92])  # a leg that has just left the floor
_PAST_A_RAIL = 0.35  # metres to the side
_PAUSE = 0.03  # seconds between one limb's landing and the next one's lift
_LEVEL, _LEVEL_GRIPS = 0.1, 0.2  # metres of rise, under which a move counts as level
_OVER_AN_EDGE = 0.17  # metres forward
_OVERHEAD = -1.4  # the pitch of a hand that hangs from a bar
_ROUND_THE_HIPS = 0.14, -0.03  # outward and up

# Shares of a move's time.
_TAKING_ALONG = 0.75
_BACKING = 0.4
_BACKING_ONSET = 0.12
_LOOSENING = 0.35
_RISE_START, _RISE_SPAN, _RISE_HASTE = 0.1, 0.78, 0.3  # the last for each share that it waits

# Seconds: the least, and more for each metre.
_HIPS_TIME = 0.3, 1.1
_HAND_TIME = 0.3, 0.42
_FOOT_TIME = 0.38, 0.48
_STOOPING = 0.3  # the share that a foot takes longer when a knee has little room


def bump(share: Array) -> Array:
    return (4 * share * (1 - share)) ** 2


def _flat_ease(share: Array) -> Array:
    """With a lower top speed than `ease`."""
    return 0.5 - 0.5 * np.cos(np.pi * ramp(share))


class Arc(NamedTuple):
    back: float = 0.0  # how far it bulges from the straight way
    up: float = 0.0
    wait: float = 0.0  # the share of its time before a rising limb starts across
    room: float = 0.0  # how far the hips give way to it
    sideways: bool = False  # it backs out, crosses to the side, and only then goes in: so it passes a rail


def _arcs(*choices: tuple[float, ...]) -> list[Arc]:
    """Every combination of these values for its first fields."""
    return [Arc(*choice) for choice in product(*choices)]  # type: ignore[arg-type]


@dataclass(eq=False)
class Move:
    limb: int
    start: float
    end: float
    old: Grasp
    new: Grasp
    yaw: float  # of the body
    arc: Arc = field(default_factory=Arc)

    @property
    def lets_go(self) -> bool:
        """It does not where only a knee goes down or comes up."""
        return self.old.kind == FREE or self.old.point != self.new.point

    @property
    def _passes_a_rail(self) -> bool:
        aside = abs((flat(self.new.at - self.old.at) / ahead(self.yaw)).imag)
        return aside > _PAST_A_RAIL

    def arcs(self) -> list[Arc]:
        """Those worth trying, the most natural first. Each row lists values for the fields of `Arc`, in order."""
        kinds = {self.old.kind, self.new.kind}
        rise = abs(self.new.point[2] - self.old.point[2])
        if kinds == {FREE} or not self.lets_go:
            return [Arc()]
        free, held = (self.old, self.new) if self.old.kind == FREE else (self.new, self.old)
        if kinds == {FREE, GRIP} and free.point[2] < 0 and held.pitch < _OVERHEAD and held.give:
            return _arcs((-0.32, -0.22), (0,))  # to a bar overhead it goes round the shoulder
        if FREE in kinds:
            return (
                _arcs((0.05, -0.12, 0.15), (0, -0.08, 0.08))
                if GRIP in kinds
                else _arcs(
                    (0, 0.08), (0.04, 0.1) if self.limb in HANDS else (0.015 if self.new.kind == FREE else 0.05,)
                )
            )
        if kinds == {GRIP} and rise < _LEVEL_GRIPS:
            return _arcs((0.03, 0.12), (-0.2, -0.12, 0.03), (0.1,))
        if kinds == {KNEE}:
            return _arcs((0,), (0.06, 0.1))
        if kinds == {SOLE} and self._passes_a_rail:
            round_it = _arcs((0.2, 0.28), (0.08, 0.16), (0,), (0, 0.1))
            return [*_arcs((0.11,), (0.14,), (0.42,)), *(arc._replace(sideways=True) for arc in round_it)]
        if rise < _LEVEL:
            return _arcs((0, 0.1, 0.18), (0.06, 0.12))
        if PALM in kinds:
            return _arcs((0.08, 0.16), (0.11, 0.18), (0.42, 0.55))
        if self.limb in HANDS:
            return _arcs((0.1, 0.04, 0.17), (0.05, 0.14), (0, 0.42))
        if abs((flat(self.new.at - self.old.at) / ahead(self.yaw)).real) > _OVER_AN_EDGE:
            return _arcs((0.11, 0.19), (0.14, 0.24), (0.42, 0.55), (0, 0.1))
        return _arcs((0.11, 0.19), (0.06, 0.16), (0, 0.42), (0, 0.1))

    def aims(self, times: Array) -> Array:
        share = ramp((times - self.start) / (self.end - self.start))
        old = aim(self.old)
        new = aim(self.new)
        for free, held in ((old, new), (new, old)):
            if free[FREEDOM] and not held[FREEDOM]:
                free[: CARRIED.start], held[CARRIED] = held[: CARRIED.start], free[CARRIED]
        aims = old + ease(share)[:, None] * (new - old)
        if self.limb in FEET and old[FREEDOM] != new[FREEDOM]:  # a jumping body soon takes its feet along
            aloft, hanging = (share, new) if new[FREEDOM] else (1 - share, old)
            aims[:, FREEDOM] = _flat_ease(aloft / _TAKING_ALONG)
            aims[:, CARRIED] += (1 - ease(aloft))[:, None] * (_TRAILING - hanging[CARRIED])
        leaving = old[KNEELING] * ease(1 - 2 * share)
        arriving = new[KNEELING] * ease(2 * share - 1)
        aims[:, KNEELING] = leaving + arriving
        aims[:, KNEE_POINT] = np.where(share[:, None] < 0.5, old[KNEE_POINT], new[KNEE_POINT])
        if old[KNEELING] and new[KNEELING]:  # the knee leads, and skims the floor
            aims[:, KNEELING] = 1
            aims[:, KNEE_POINT] = old[KNEE_POINT] + ease(share)[:, None] * (new - old)[KNEE_POINT]
            aims[:, KNEE_POINT] += _SKIM * bump(share)[:, None] * UP
        if not self.lets_go:
            return aims
        back, up, wait, _, sideways = self.arc
        # It backs out of its hold before it passes the next one, and goes in again last.
        out = _flat_ease(share / _BACKING) * _flat_ease((1 - share) / _BACKING)
        out = out * ease(share / _BACKING_ONSET) * ease((1 - share) / _BACKING_ONSET)
        aims[:, LIFT] = out[:, None] * raised(-back * ahead(self.yaw), 0) + bump(share)[:, None] * UP * up
        aims[:, LOOSE] = np.maximum(ease(share / _LOOSENING), old[FREEDOM])
        aims[:, LOOSE] *= np.maximum(ease((1 - share) / _LOOSENING), new[FREEDOM])
        if {self.old.kind, self.new.kind} == {KNEE, SOLE}:  # there is no room under the hips, so it goes round
            outward = 1j * _ROUND_THE_HIPS[0] * OUTWARD[self.limb] * ahead(self.yaw)
            aims[:, LIFT] += bump(share)[:, None] * raised(outward, _ROUND_THE_HIPS[1])
        way = new[POINT] - old[POINT]
        onward = share if way[2] >= 0 else 1 - share
        early = _flat_ease((onward - _RISE_START) / (_RISE_SPAN - _RISE_HASTE * wait))
        late = ease((onward - wait) / (1 - wait))
        if way[2] < 0:
            early, late = 1 - early, 1 - late
        if abs(way[2]) < _LEVEL:
            early = ease(share)
            late = ease((share - wait) / (1 - 2 * wait))
        aims[:, POINT] = old[POINT] + way * np.stack([late, late, early], axis=1)
        if sideways:
            seen = flat(way) / ahead(self.yaw)
            inward = ease(2.5 * share - 1.5) if seen.real > 0 else ease(2.5 * share)
            level = (seen.real * inward + 1j * seen.imag * _flat_ease(1.8 * share - 0.4)) * ahead(self.yaw)
            aims[:, POINT] = old[POINT] + vectors(level.real, level.imag, way[2] * early)
        return aims


class Schedule:
    """Time runs from 0 at the first stance."""

    def __init__(self, stances: list[Stance]) -> None:
        self.stances = stances
        self.times = np.cumsum(
            [0.0, *(after.seconds or _seconds(before, after) for before, after in pairwise(stances))]
        )
        self.moves = [
            Move(limb, start + _PAUSE * (FREE not in (old.kind, new.kind)), end, old, new, after.yaw)
            for (before, after), (start, end) in zip(pairwise(stances), pairwise(self.times.tolist()), strict=True)
            for limb, (old, new) in enumerate(zip(before.grasps, after.grasps, strict=True))
            if (old.kind, old.point) != (new.kind, new.point)
        ]

    def aims(self, times: Array) -> Array:
        """[times, 4, aim] for rising times."""
        aims = np.tile(aims_of(self.stances[0].grasps), (len(times), 1, 1))
        for move in self.moves:
            first, last = np.searchsorted(times, (move.start, move.end))
            aims[first:last, move.limb], aims[last:, move.limb] = move.aims(times[first:last]), aim(move.new)
        return aims

    def poses(self, times: Array) -> Array:
        """From key to key: evenly, or like a pendulum, which is at rest at each."""
        keys, midway = np.zeros((2, len(self.stances), SIZE))
        keys[:, :STANCE_SIZE] = [stance.pose for stance in self.stances]
        for row, stance in zip(midway, self.stances, strict=True):
            row[list(stance.midway)] = list(stance.midway.values())
        after = np.clip(np.searchsorted(self.times, times), 1, len(keys) - 1)
        share = ramp((times - self.times[after - 1]) / np.diff(self.times)[after - 1])
        resting = np.array([stance.resting for stance in self.stances])
        resting[[0, -1]] = True
        slow_start = resting[after - 1]
        slow_end = resting[after]
        eased = np.where(
            slow_start & slow_end, _flat_ease(share), share + share * (1 - share) * (1.0 * slow_end - slow_start)
        )
        poses = (
            keys[after - 1] + eased[:, None] * (keys[after] - keys[after - 1]) + bump(share)[:, None] * midway[after]
        )
        for move in (move for move in self.moves if move.arc.room):
            room = move.arc.room * bump(ramp((times - move.start) / (move.end - move.start)))
            poses[:, HIPS] += room[:, None] * raised(-ahead(move.yaw), 0.4)
            poses[:, SWIVEL.start + move.limb] += 2 * room
        return poses

    def holding(self, limb: int, knee: bool = False) -> list[tuple[float, float, Grasp]]:
        """From when to when a limb, or its knee, bears on what."""
        spans = []
        since = 0.0
        grasp = self.stances[0].grasps[limb]
        for move in self.moves:
            if move.limb == limb and (knee or move.lets_go):
                spans.append((since, move.start, grasp))
                since, grasp = move.end, move.new
        spans.append((since, float(self.times[-1]), grasp))
        return [span for span in spans if (span[2].kind == KNEE if knee else span[2].kind != FREE)]


def _seconds(before: Stance, after: Stance) -> float:
    seconds = [_HIPS_TIME[0] + _HIPS_TIME[1] * float(length(after.pose[HIPS] - before.pose[HIPS]))]
    stooping = 1 + _STOOPING * any(grasp.kind == PALM for grasp in after.grasps)
    for limb, (old, new) in enumerate(zip(before.grasps, after.grasps, strict=True)):
        if old != new:
            distance = 1.0 if FREE in (old.kind, new.kind) else float(length(new.at - old.at))
            least, each_metre = _HAND_TIME if limb in HANDS else _FOOT_TIME
            seconds.append((least + each_metre * distance) * (stooping if limb in FEET else 1))
    return max(seconds)
