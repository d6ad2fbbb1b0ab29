"""A crowd's plan from end to end, and that of characters who keep to jobs of their own."""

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
from .play import CLEARANCE, CrowdStage, Member, Performance, Progress, close_pairs, keep_apart
from .site import CrowdSite, on_site

_MEETING = 0.65  # metres between two pelvises, within which a character leaves its own job's line
_MEASURED = 1.0  # and up to which the closest two are reported
_UNTOLD = Kind.OUTPACED, Kind.POSTPONED  # they are about commands that the user never gave


@dataclass(frozen=True, eq=False)
class Played:
    motions: list[Motion]  # each body has that member's size, and its placement is where that starts
    closest: float  # metres between two pelvises; infinite if none come within a metre
    notices: tuple[str, ...]
    findings: tuple[Finding, ...]


def play_crowd(
    members: Sequence[Member],
    crowd: Crowd,
    site: CrowdSite | None,
    stage: CrowdStage,
    scatter: bool,
    share: float,
    progress: Progress,
) -> Played:
    """Scattered members start anywhere on the site, and others where they stand. Without one, each does its job.

    `progress` hears from 0 up to `share`.
    """
    stage = replace(stage, progress=lambda done: progress(share * done))
    performances = _own_jobs(members, stage) if site is None else on_site(members, crowd, site, stage, scatter)
    motions = [each.motion for each in performances]
    pairs = close_pairs(stage.pelvises(performances), _MEASURED)
    untold = _UNTOLD[: 1 if site is None else None]
    notices: list[str] = [notice for motion in motions for notice in motion.notices if notice.kind not in untold]
    if tight := sorted((gap, pair) for pair, gap in pairs.items() if gap < CLEARANCE):
        gap, (first, second) = tight[0]
        more = f", and {len(tight) - 1} more pairs within {CLEARANCE} m" * (len(tight) > 1)
        who = f"'{members[first].name}' and '{members[second].name}'"
        notices.insert(0, f"{who} come within {gap:.2f} m{more}; give the crowd more room, or another seed")
    findings = tuple(finding for each in performances for finding in each.findings)
    return Played(motions, min(pairs.values(), default=math.inf), tuple(dict.fromkeys(notices)), findings)


def _own_jobs(members: Sequence[Member], stage: CrowdStage) -> list[Performance]:
    """Only those who would meet somebody leave their jobs' exact motion."""
    alone = list(stage.performed(members, dict.fromkeys(range(len(members)))).values())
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
