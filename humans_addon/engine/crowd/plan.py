"""The three kinds of crowd: scattered copies, characters sent over an area or along paths, and those with own jobs."""

import math
import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..actions.locomotion.pace import USUAL_SPEED
from ..errors import JobError
from ..job.job import Job
from ..maths.arrays import Array, vectors
from ..maths.lines import divided
from ..motion import Kind, Motion
from ..scene.ground import Ground
from ..scene.solids import Solids
from ..scene.world import Curve
from .field import Field
from .options import Crowd
from .play import CLEARANCE, CrowdStage, Member, close_pairs, follower, keep_apart, pelvises, perform, trail
from .steering import STEP
from .ways import Paths, scatter_over, timed, wander

_WARM_UP = 30  # steps before the clip, in which a scattered crowd sorts itself out
_USUAL_SPEED, _FASTEST_WALK = USUAL_SPEED["walk"], 1.7  # metres a second, on the standard leg


@dataclass(frozen=True, eq=False)
class CrowdSite:
    """Where the crowd walks, in world space. With neither an area nor paths, each member does its own job."""

    area: Array | None = None  # triangles
    paths: Sequence[Curve] = ()


@dataclass(frozen=True, eq=False)
class Played:
    motions: list[Motion]  # each body's placement is where that member starts
    closest: float  # metres between two pelvises; infinite if none come within a metre
    notices: tuple[str, ...]


def play_crowd(
    members: Sequence[Member],
    crowd: Crowd,
    site: CrowdSite,
    stage: CrowdStage,
    scatter: bool,
    share: float,
    progress: Callable[[float], None],
) -> Played:
    """Scattered members start anywhere on the site, already walking; the others from where they stand.

    `progress` hears from 0 up to `share`.
    """
    stage = replace(stage, progress=lambda done: progress(share * done))
    if site.area is None and not site.paths:
        motions = _own_jobs(members, stage)
    else:
        motions = _on_site(list(members), crowd, site, stage, scatter)
    pairs = close_pairs(pelvises(motions, stage), 1.0)
    notices: list[str] = [notice for motion in motions for notice in motion.notices if notice.kind != Kind.OUTPACED]
    if tight := sorted((gap, pair) for pair, gap in pairs.items() if gap < CLEARANCE):
        gap, (first, second) = tight[0]
        more = f", and {len(tight) - 1} more pairs within {CLEARANCE} m" * (len(tight) > 1)
        who = f"'{members[first].name}' and '{members[second].name}'"
        notices.insert(0, f"{who} come within {gap:.2f} m{more}; give the crowd more room, or another seed")
    return Played(motions, min(pairs.values(), default=math.inf), tuple(dict.fromkeys(notices)))


def _own_jobs(members: Sequence[Member], stage: CrowdStage) -> list[Motion]:
    """Only those who would meet somebody leave their jobs' exact motion."""
    alone = [_performed(member, number, len(members), stage) for number, member in enumerate(members)]
    guides = np.array([trail(motion, stage) for motion in alone])
    able = np.array([_can_dodge(member.job, motion) for member, motion in zip(members, alone, strict=True)])
    meeting = {index for pair in close_pairs(pelvises(alone, stage), 0.65) for index in pair}
    if not (yielding := able & np.isin(np.arange(len(members)), list(meeting))).any():
        return alone
    if not (ground := Ground(members[yielding.argmax()].world, members[0].body)).level:
        travels = [stage.frame.from_world(motion.body.placement.to_world(motion.travel)) for motion in alone]
        stage = replace(stage, field=Field.about(np.concatenate(travels), ground))
    tracks = stage.steered(members, guides, yielding)

    def redo(index: int, track: Array) -> Motion:
        stands = abs(track[-1] - track[-2]) < 1e-4
        facing = stage.heading(members[index].body) + alone[index].heading[-1]
        return perform(follower(members[index], track, stage, facing if stands else None))

    motions = [redo(index, tracks[index]) if yielding[index] else motion for index, motion in enumerate(alone)]
    return keep_apart(members, motions, able, stage, redo)


def _can_dodge(job: Job, motion: Motion) -> bool:
    """Whether its job is no more than a way to walk, forward and on foot."""
    exact = job.footprints or any(each.direction or each.arrive is not None for each in job.commands or ())
    afoot = all(contact.limb.startswith("foot") for contact in motion.contacts)
    return bool(not exact and afoot and np.ptp(motion.travel, axis=0).max() > 0.1)


def _on_site(members: list[Member], crowd: Crowd, site: CrowdSite, stage: CrowdStage, scatter: bool) -> list[Motion]:
    ground = Ground(members[0].world, members[0].body)
    stage = replace(stage, field=_field(site, ground, stage))
    steps = stage.steps + _WARM_UP * scatter
    speeds = [_speed(member, crowd, stage) for member in members]
    lines = _lines(members, [speed * steps * STEP + 1 for speed in speeds], crowd, site, stage, scatter)
    guides = np.array([timed(line, speed, steps, stage.field) for line, speed in zip(lines, speeds, strict=True)])
    everyone = np.ones(len(members), bool)
    if scatter:
        members = [_placed(member, guide, stage, ground) for member, guide in zip(members, guides, strict=True)]
        tracks = stage.steered(members, guides, everyone)[:, _WARM_UP:]
        members = [_placed(member, track, stage, ground) for member, track in zip(members, tracks, strict=True)]
    else:
        guides = np.array([_after_a_wait(member.job, guide) for member, guide in zip(members, guides, strict=True)])
        tracks = stage.steered(members, guides, everyone)
    followers = (follower(member, track, stage) for member, track in zip(members, tracks, strict=True))
    motions = [_performed(member, number, len(members), stage) for number, member in enumerate(followers)]
    return keep_apart(
        members, motions, everyone, stage, lambda index, track: perform(follower(members[index], track, stage))
    )


def _after_a_wait(job: Job, guide: Array) -> Array:
    """Someone who stands sets off when their job's first command would have."""
    steps = 2 + round(next((each.at or 0.0 for each in job.commands or ()), 0.0) / STEP)
    return np.append(np.full(steps, guide[0]), guide[:-steps])


def _performed(member: Member, number: int, count: int, stage: CrowdStage) -> Motion:
    stage.progress(number / count)
    return perform(member)


def _field(site: CrowdSite, ground: Ground, stage: CrowdStage) -> Field | None:
    if site.area is not None:
        return Field.over(Solids(stage.frame.from_world(site.area)), ground)
    if ground.level:
        return None
    return Field.about(np.concatenate([divided(stage.frame.from_world(path.line), 0.2) for path in site.paths]), ground)


def _speed(member: Member, crowd: Crowd, stage: CrowdStage) -> float:
    pace = member.job.settings.pace
    tempo = member.body.tempo
    if crowd.speed and crowd.speed > _FASTEST_WALK * tempo:
        return crowd.speed * math.sqrt(pace)  # runners differ less
    own = min((crowd.speed or _USUAL_SPEED * tempo) * pace, _FASTEST_WALK * tempo * (0.9 + 0.06 * pace))
    return own * member.body.placement.scale / stage.frame.scale


def _lines(
    members: list[Member], lengths: list[float], crowd: Crowd, site: CrowdSite, stage: CrowdStage, scatter: bool
) -> list[Array]:
    dice = random.Random(f"ways {crowd.seed}")
    field = stage.field
    starts = [(complex(stage.flat(member.body.placement.origin)), stage.heading(member.body)) for member in members]
    if site.paths:
        paths = Paths(
            [(stage.flat(path.points), path.closed) for path in site.paths], crowd.width, crowd.one_way, field
        )
        if scatter:
            return paths.scatter(lengths, stage.bystanders, dice)
        return [paths.join(*start, length, dice) for start, length in zip(starts, lengths, strict=True)]
    assert field
    if scatter:
        places = scatter_over(field, len(members), stage.bystanders, dice)
        return [wander(field, place, None, length, dice) for place, length in zip(places, lengths, strict=True)]
    for member, (place, _) in zip(members, starts, strict=True):
        if not field.room(np.array(place)):
            raise JobError(f"'{member.name}' does not stand on the free floor of '{crowd.area}'; move it there")
    return [wander(field, *start, length, dice) for start, length in zip(starts, lengths, strict=True)]


def _placed(member: Member, track: Array, stage: CrowdStage, ground: Ground) -> Member:
    """Already walking, at the start of its track."""
    start = track[0]
    ahead = next((place for place in track[1:] if abs(place - track[0]) > 0.02), track[0] + 1)
    near = float(np.nan_to_num(stage.field.height(np.array(start)))) if stage.field else 0.0
    height = float(np.nan_to_num(ground.heights(np.array(start), near), nan=near))
    origin = stage.frame.to_world(vectors(start.real, start.imag, height))
    heading = stage.frame.heading + float(np.angle(ahead - start))
    placement = replace(member.body.placement, origin=origin, heading=heading)
    return replace(member, body=replace(member.body, placement=placement), job=replace(member.job, moving=True))
