"""The contact schedule: it gives stances their times, and each change of grasp its span. Moves may overlap."""

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ....body.body import FEET, HANDS
from ....maths.arrays import Reals, length
from ....maths.signals import ramp
from ....solve.posed import aim, aims_of
from ....solve.stance import FREE, HIPS, KNEE, SIZE, SOLE, STANCE_SIZE, TILT, Grasp, Stance
from .moves import LimbMove, bump

# Seconds, at ordinary effort.
_PAUSE = 0.05  # between one limb's landing and its twin's letting go
_LAG = 0.04  # between two limbs that move together
_HOLD = 0.15  # the least that a limb stays
_BRIEFEST = 0.18  # that a move lasts, if the one before it has taken its time
_HAND_TIME = 0.24, 0.32  # the least, and more for each metre
_FOOT_TIME = 0.29, 0.37
_HIPS_TIME = 1.15  # for each metre
_FREE_WAY = 0.8  # metres that a limb is taken to go, to or from no hold
_ROUND_A_RAIL = 0.35  # metres more, onto one or off it
_LEISURE = 1.2  # times its own seconds, that a limb takes when it has time to spare
_PUSHING_OFF = 0.3  # on either side of its lift, in which a heel rises
_HEEL_RISE = 0.45  # radians


class Span(NamedTuple):
    start: float
    end: float
    grasp: Grasp


class Schedule:
    """Time runs from 0 at the first stance."""

    def __init__(self, stances: list[Stance], slowness: Mapping[str, float]) -> None:
        """`slowness` has a factor on the seconds of each gait."""
        self.stances = stances
        self.moves: list[LimbMove] = []
        self._times = [0.0]
        self._landed = [-np.inf] * 4  # each limb's latest
        for before, after in pairwise(stances):
            factor = 1.0 if after.flying else slowness[after.gait] * after.leisure
            limbs = [limb for limb in range(4) if _differ(before.grasps[limb], after.grasps[limb])]
            time, spans = (self._as_given if after.seconds else self._soonest)(before, after, limbs, factor)
            self._times.append(float(time))
            for limb, (start, end) in zip(limbs, spans, strict=True):
                start, end = float(max(start, self._landed[limb], 0.0)), float(end)
                end = max(end, start + _BRIEFEST)
                old, new = before.grasps[limb], after.grasps[limb]
                hips = (before if new.kind == FREE else after).pose[HIPS]
                self.moves.append(LimbMove(limb, start, end, old, new, after.grasps[limb ^ 1], after.yaw, hips))
                self._landed[limb] = end
        self.times = np.array(self._times)

    @property
    def seconds(self) -> float:
        return self._times[-1]

    def aims(self, times: Reals) -> Reals:
        """`[times, 4, aim]` for rising times."""
        aims = np.tile(aims_of(self.stances[0].grasps), (len(times), 1, 1))
        for move in self.moves:
            first, last = np.searchsorted(times, (move.start, move.end))
            aims[last:, move.limb] = aim(move.new)
            if last > first:
                aims[first:last, move.limb] = move.on_its_arc(times[first:last])
        return aims

    def poses(self, times: Reals) -> Reals:
        """Evenly from key to key. A foot pushes off with its heel up."""
        keys, midway = np.zeros((2, len(self.stances), SIZE))
        keys[:, :STANCE_SIZE] = [stance.pose for stance in self.stances]
        for row, stance in zip(midway, self.stances, strict=True):
            row[list(stance.midway)] = list(stance.midway.values())
        after = np.clip(np.searchsorted(self.times, times), 1, len(keys) - 1)
        share = ramp((times - self.times[after - 1]) / np.diff(self.times)[after - 1])[:, None]
        poses = keys[after - 1] + share * (keys[after] - keys[after - 1]) + bump(share) * midway[after]
        for move in self.moves:
            if (
                move.limb in FEET
                and move.old.kind == SOLE
                and move.lets_go
                and move.new.point[2] > move.old.point[2] - 0.1
            ):
                heel = poses[:, TILT.start + move.limb]
                np.maximum(heel, _HEEL_RISE * bump(ramp(0.5 + (times - move.start) / (2 * _PUSHING_OFF))), out=heel)
        return poses

    def holding(self, limb: int, knee: bool = False) -> list[Span]:
        """From when to when a limb, or its knee, bears on what."""
        spans = []
        since = 0.0
        grasp = self.stances[0].grasps[limb]
        for move in self.moves:
            if move.limb == limb and (knee or move.lets_go):
                spans.append(Span(since, move.start, grasp))
                since, grasp = move.end, move.new
        spans.append(Span(since, self.seconds, grasp))
        if knee:
            return [span for span in spans if span.grasp.kind == KNEE]
        return [span for span in spans if span.grasp.kind != FREE and not span.grasp.overhangs and span.end > 0]

    def flights(self) -> list[tuple[float, float]]:
        """From when to when nothing bears the body."""
        spans = sorted(span[:2] for limb in range(4) for span in self.holding(limb))
        ends = np.maximum.accumulate([end for _, end in spans]).tolist()
        return [(end, start) for end, (start, _) in zip(ends, spans[1:], strict=False) if start > end]

    def _as_given(
        self, before: Stance, after: Stance, limbs: list[int], factor: float
    ) -> tuple[float, list[tuple[float, float]]]:
        time = self._times[-1] + factor * after.seconds
        spans = []
        for limb in limbs:
            holds = FREE not in (before.grasps[limb].kind, after.grasps[limb].kind)
            start, end = after.timing.get(limb, (_PAUSE * holds - after.seconds, 0.0))
            spans.append((time + factor * start, time + factor * end))
        return time, spans

    def _soonest(
        self, before: Stance, after: Stance, limbs: list[int], factor: float
    ) -> tuple[float, list[tuple[float, float]]]:
        """Limbs let go and land in the order of the stances. A hand and a foot may move at once, but never twins."""
        count = len(self._times)
        earliest = max(self._times[max(count - 2, 0)], self.moves[-1].start + factor * _LAG if self.moves else 0.0)
        starts, needs = [], []
        for limb in limbs:
            old, new = before.grasps[limb], after.grasps[limb]
            twin = self._landed[limb ^ 1] + factor * _PAUSE if old.kind != FREE else 0.0
            starts.append(max(earliest, twin, self._landed[limb] + factor * _HOLD))
            least, each_metre = _HAND_TIME if limb in HANDS else _FOOT_TIME
            way = _FREE_WAY if FREE in (old.kind, new.kind) else float(length(new.at - old.at))
            needs.append(factor * (least + each_metre * (way + _ROUND_A_RAIL * (old.bank != new.bank))))
        since = max(count - 2, 0)
        hips = self._times[since] + factor * _HIPS_TIME * length(after.pose[HIPS] - self.stances[since].pose[HIPS])
        time = float(np.max([self._times[-1] + factor * _LAG, hips, *np.add(starts, needs)]))
        return time, [(max(start, time - _LEISURE * need), time) for start, need in zip(starts, needs, strict=True)]


def _differ(old: Grasp, new: Grasp) -> bool:
    return (old.kind, old.point) != (new.kind, new.point)
