"""Mends what the optimiser cannot see: skin beyond the colliders, and what happens between two of its poses.

Each mend makes a limit stricter in a few poses, which are then optimised again.
"""

import numpy as np

from ....body.skin import limb_of
from ....maths.arrays import Indices, Mask, Reals, length
from ....maths.signals import dilate
from ....navigation.ways import CRAWL, WALK
from ....solve.limits import SINKING, clearances
from ....solve.posed import Posed
from ....solve.slopes import swept
from ....solve.stance import NUDGE
from .check import SOUND, Flaw, Trouble, worst_flaw
from .hits import MESH, Hits, Probes
from .moves import Arc
from .performance import SHAPING, Performance
from .schedule import Schedule
from .spacetime import Spacetime

_MENDINGS, _LAST_TOUCHES = 3, 2
_ROUNDS = 4  # of each
_NEIGHBOURS = 6  # poses on either side of those that are mended, which may move too
_ACCEPTED = 5.0  # the strain at which a move looks for another arc
_MENDED = 0.014, 0.017  # metres of skin in a mesh; a crawler's knees and wrists press on the floor
_MOST_PUSH = 0.03  # metres, in one pass
_BRUSHING, _PRESSING = 0.85, 0.3  # shares of the depth to which flesh gives: that is mended, and that is then left
_FLOATING, _THINNER = 0.085, 0.6  # body weights that nothing bears, and the factor on what is then put up with
_SLACK = 0.025  # more of each limb's length, each time


class Mending:
    def __init__(self, spacetime: Spacetime, schedule: Schedule, poses: Reals, untried: list[list[Arc]]) -> None:
        """`untried` has the arcs that are left for each of the schedule's moves."""
        self._spacetime = spacetime
        self._schedule = schedule
        self._untried = untried
        self._site = spacetime.site
        self._colliders = spacetime.site.physique.colliders
        self._probes = Probes(spacetime.site)
        self._performance = Performance(self._site, schedule, poses, spacetime.unsupported.copy())
        self._hits = self._probes.hits(self._performance)

    def finished(self, urgent: bool) -> tuple[Performance, Flaw]:
        """With the worst flaw that is left."""
        for count in range(_MENDINGS):
            if not (chosen := self._made_stricter(count)).any():
                break
            self._optimise(chosen)
        best = self._performance
        flaw = worst_flaw(best, self._hits, self._probes.flesh, urgent)
        for _ in range(_LAST_TOUCHES):
            if flaw.size <= SOUND or not (chosen := self._touched_up(flaw)).any():
                break
            self._optimise(chosen)
            if (left := worst_flaw(self._performance, self._hits, self._probes.flesh, urgent)).size >= flaw.size:
                break
            best, flaw = self._performance, left
        return best, flaw

    def _touched_up(self, flaw: Flaw) -> Mask:
        """One more mend is far quicker than another search. Returns the poses that are to be optimised again."""
        if flaw.trouble is Trouble.CONTACT:
            return self._made_stricter(_MENDINGS)
        # Between two poses a limb may be straighter than in either, and then it snaps.
        chosen = np.abs(self._performance.times - flaw.time) < SHAPING * self._spacetime.step
        chosen &= flaw.trouble is not Trouble.WEIGHT
        self._spacetime.slack[chosen] += _SLACK
        return chosen

    def _optimise(self, chosen: Mask) -> None:
        near = dilate(chosen, _NEIGHBOURS)
        poses = self._spacetime.descend(self._performance.poses, near, _ROUNDS)
        self._performance = Performance(self._site, self._schedule, poses, self._spacetime.unsupported.copy())
        self._hits = self._probes.hits(self._performance, self._hits, dilate(near, 3))

    def _made_stricter(self, count: int) -> Mask:
        """After so many passes. Returns the poses that are to be optimised again."""
        spacetime, hits, flesh = self._spacetime, self._hits, self._probes.flesh
        crawls = all(stance.gait in (WALK, CRAWL) for stance in self._schedule.stances)
        deep = hits.only((hits.others == MESH) & (hits.depths > _MENDED[crawls]))
        brushing = hits.only((hits.others != MESH) & (hits.depths > _BRUSHING * flesh))
        chosen = dilate(self._performance.wire > _FLOATING, _NEIGHBOURS) & (count == 0)
        spacetime.wires[chosen] *= _THINNER
        for found, mend in ((deep, self._pad), (brushing, self._part)):
            if len(found.times):
                mend(found)
                chosen[self._either_side(found.times)] = True
        stuck = spacetime.strains > _ACCEPTED
        stuck[np.rint(deep.times / spacetime.step).astype(int)] |= count == 1  # more room has not helped
        if stuck.any() and count < _MENDINGS - 1:
            chosen |= self._with_other_arcs(stuck)
        return chosen

    def _pad(self, hits: Hits) -> None:
        """Enlarges the collider nearest to each place where skin enters a mesh."""
        times, which = np.unique(hits.times, return_inverse=True)
        posed = self._performance.at(times, exact=False)
        centres = posed.spheres[which]
        spheres = (length(centres - hits.points[:, None]) - self._colliders.radii).argmin(1)
        gaps = self._site.distances.at(centres[np.arange(len(spheres)), spheres])[0]
        margins = gaps - clearances(posed)[which, spheres] + np.minimum(hits.depths, _MOST_PUSH)
        for poses in self._either_side(hits.times):
            np.maximum.at(self._spacetime.margins, (poses, spheres), margins)

    def _part(self, hits: Hits) -> None:
        """Where a limb is in the body, the nearest collider of each keeps further from the other."""
        times, which = np.unique(hits.times, return_inverse=True)
        centres = self._performance.at(times, exact=False).spheres[which]
        outside = length(centres - hits.points[:, None]) - self._colliders.radii
        parts = np.array([limb_of(joint) for joint in self._site.physique.body.joints])
        is_own = parts[self._colliders.joints] == parts[np.array([hits.joints, hits.others]), None]
        pairs = np.where(is_own, outside, np.inf).argmin(-1)
        first, second = centres[np.arange(len(centres)), pairs]
        spans = length(first - second) + (hits.depths - _PRESSING * self._probes.flesh)
        for poses in self._either_side(hits.times):
            self._spacetime.keep_apart(poses, pairs, spans)

    def _with_other_arcs(self, stuck: Mask) -> Mask:
        """Each limb that is `stuck` in a mesh on its way starts again on its next arc. Returns the poses that do."""
        spacetime = self._spacetime
        poses, times = self._performance.poses, self._performance.times
        posed = Posed(self._site.physique, poses, spacetime.aims)
        touching = clearances(posed) + spacetime.margins - swept(self._site.distances, posed.spheres)[0] > SINKING / 2
        chosen = np.zeros(len(poses), bool)
        for move, arcs in zip(self._schedule.moves, self._untried, strict=True):
            during = (times > move.start) & (times < move.end)
            if arcs and touching[during & dilate(stuck, 2)][:, self._colliders.limbs == move.limb].any():
                move.arc = arcs.pop(0)
                nudge = NUDGE.start + 3 * move.limb
                poses[during, nudge : nudge + 3] = 0
                chosen |= during
        spacetime.aims = self._schedule.aims(times)
        return chosen

    def _either_side(self, times: Reals) -> Indices:
        """`[2, times]` the pose before each, and the one after."""
        ticks = times / self._spacetime.step
        return np.array([np.floor(ticks), np.ceil(ticks)], int).clip(max=len(self._performance.poses) - 1)
