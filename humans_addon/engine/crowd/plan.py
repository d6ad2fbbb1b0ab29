"""A crowd in three stages: the plan for all, each member's own motion, and the mending of those that meet."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..check import Finding
from ..job.job import Job
from ..motion import Kind, Motion
from ..scene.ground import Ground
from .field import Field
from .guides import STEP
from .itinerary import Itinerary, Stay, facing
from .options import Crowd
from .play import AIMED_FOR, CLEARANCE, CrowdStage, Member, Performance, Progress, Work, close_pairs, keep_apart
from .site import CrowdSite, field_of, on_site

_MEETING = 0.65  # metres between two pelvises, within which a character leaves its own job's line
_MEASURED = 1.0  # and up to which the closest two are reported


@dataclass(frozen=True, eq=False)
class Played:
    motions: list[Motion]  # each body has that member's size, and its placement is where that starts
    closest: float  # metres between two pelvises; infinite if none come within a metre
    notices: tuple[str, ...]
    findings: tuple[Finding, ...]


@dataclass(frozen=True, eq=False)
class CrowdPlan:
    """Without a site, each member does its own job. The methods that take `progress` are long work."""

    members: Sequence[Member]
    crowd: Crowd
    site: CrowdSite | None
    stage: CrowdStage
    itineraries: Sequence[Itinerary] = ()

    def laid_out(self, scatter: bool, progress: Progress) -> "CrowdPlan":
        """With everyone's way. Scattered members start anywhere on the site, and others where they stand."""
        if self.site is None:
            return self
        stage = replace(self.stage, progress=progress)
        members, itineraries = on_site(self.members, self.crowd, self.site, stage, scatter)
        return replace(self, members=members, itineraries=itineraries)

    @property
    def works(self) -> list[Work]:
        """For each member's `Performance`."""
        return self.stage.works(self.members, dict(enumerate(self.itineraries or [None] * len(self.members))))

    def has_meetings(self, performances: Sequence[Performance]) -> bool:
        return bool(close_pairs(self.stage.pelvises(performances), AIMED_FOR if self.site else _MEETING))

    def mended(self, performances: list[Performance], share: float, progress: Progress) -> dict[int, Performance]:
        """New ones for those who give way, by their numbers. Progress stays at `share`."""
        stage = replace(self.stage, progress=lambda _: progress(share))
        if self.site is None:
            mended = _own_jobs(self.members, performances, stage)
        else:
            mended = keep_apart(
                self.members,
                performances,
                np.ones(len(performances), bool),
                replace(stage, field=field_of(self.members, self.crowd, self.site, stage)),
                lambda row, track: replace(track, stays=self.itineraries[row].stays),
                lambda row, time: self.itineraries[row].is_walking(time),
            )
        return {row: each for row, each in enumerate(mended) if each is not performances[row]}

    def played(self, performances: Sequence[Performance]) -> Played:
        motions = [each.motion for each in performances]
        pairs = close_pairs(self.stage.pelvises(performances), _MEASURED)
        untold = {Kind.OUTPACED, *[Kind.POSTPONED] * bool(self.site)}  # they are of commands that the user never gave
        notices: list[str] = [notice for motion in motions for notice in motion.notices if notice.kind not in untold]
        if tight := sorted((gap, pair) for pair, gap in pairs.items() if gap < CLEARANCE):
            gap, (first, second) = tight[0]
            more = f", and {len(tight) - 1} more pairs within {CLEARANCE} m" * (len(tight) > 1)
            who = f"'{self.members[first].name}' and '{self.members[second].name}'"
            notices.insert(0, f"{who} come within {gap:.2f} m{more}; give the crowd more room, or another seed")
        findings = tuple(finding for each in performances for finding in each.findings)
        return Played(motions, min(pairs.values(), default=math.inf), tuple(dict.fromkeys(notices)), findings)


def _own_jobs(members: Sequence[Member], alone: list[Performance], stage: CrowdStage) -> list[Performance]:
    """Only those who would meet somebody leave their jobs' exact motion."""
    able = np.array([_can_dodge(member.job, each.motion) for member, each in zip(members, alone, strict=True)])
    meeting = {index for pair in close_pairs(stage.pelvises(alone), _MEETING) for index in pair}
    if not (yielding := able & np.isin(np.arange(len(members)), list(meeting))).any():
        return alone
    trails = [stage.trail(each.motion) for each in alone]
    if not (ground := Ground(members[yielding.argmax()].world, members[0].body)).level:
        points = np.concatenate([trail.points for trail in trails])
        stage = replace(stage, field=Field.about(points, ground, ground.body.height))
    tracks = stage.steered(members, trails, yielding)

    def detour(index: int, itinerary: Itinerary) -> Itinerary:
        """If it ends in a stand, it faces as it would have."""
        track = itinerary.track
        if abs(track[-1] - track[-2]) > 1e-4:
            return itinerary
        heading = stage.heading(members[index].body) + alone[index].motion.heading[-1]
        return replace(itinerary, stays=(Stay((len(track) - 1) * STEP, facing(track[-1], heading)),))

    redone = stage.performed(members, {row: detour(row, tracks[row]) for row in np.flatnonzero(yielding).tolist()})
    return keep_apart(members, [redone.get(index, each) for index, each in enumerate(alone)], able, stage, detour)


def _can_dodge(job: Job, motion: Motion) -> bool:
    """Whether its job is no more than a way to walk, forward and on foot."""
    exact = job.footprints or any(each.direction or each.arrive is not None for each in job.commands or ())
    afoot = all(contact.limb.startswith("foot") for contact in motion.contacts)
    return bool(not exact and afoot and np.ptp(motion.travel, axis=0).max() > 0.1)
