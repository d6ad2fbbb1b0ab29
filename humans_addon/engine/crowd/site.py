"""A crowd over an area or along paths: scattered copies, or characters that start from where they stand."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from ..actions.locomotion.pace import USUAL_SPEED
from ..errors import JobError
from ..maths.arrays import Reals
from ..maths.lines import divided
from ..maths.plane import flat, flattened
from ..scene.ground import Ground
from ..scene.world import Curve
from .errands import Errands
from .field import GRAIN, Field
from .formation import LARGEST, Formation
from .guides import STEP, lasting, party_guides
from .itinerary import Itinerary
from .options import Crowd, neighbours, parties, statures
from .paths import Paths
from .play import CrowdStage, Member
from .scattering import CrowdedError, Spread
from .seating import seats_beside
from .stops import Stops
from .strolling import People, Stroll, party_numbers, party_speed

_WARM_UP = 30  # steps before the clip, in which a scattered crowd sorts itself out
_FASTEST_WALK = 1.7  # metres a second, on the standard leg
_SPARE_SEATS = 2  # times the sitters, so that they have a choice
_UNDER_A_LINTEL = 0.02  # metres


@dataclass(frozen=True, eq=False)
class CrowdSite:
    """In world space."""

    area: Reals | None = None  # triangles
    paths: Sequence[Curve] = ()
    destinations: Mapping[str, Reals] = field(default_factory=dict)


def on_site(
    members: Sequence[Member], crowd: Crowd, site: CrowdSite, stage: CrowdStage, scatter: bool
) -> tuple[Sequence[Member], list[Itinerary]]:
    """Each one's itinerary. Scattered members get their own sizes and places."""
    ground = Ground(members[0].world, members[0].body)
    stage = replace(stage, field=field_of(members, crowd, site, stage))
    if scatter:
        sizes = statures(len(members), crowd)
        members = [replace(each, body=each.body.shrunk(1 / size)) for each, size in zip(members, sizes, strict=True)]
    walk = partial(_along_paths if site.paths else _over_the_area, members, crowd, site, stage, scatter)
    largest = _most_abreast(crowd.width) if site.paths else LARGEST
    groups = parties(len(members), crowd, largest)
    try:
        itineraries = walk(groups if scatter else neighbours(groups, _origins(members, stage)))
    except CrowdedError:  # people alone take less room
        itineraries = walk([[index] for index in range(len(members))])
    if scatter:
        members = [_placed(*each, stage, ground) for each in zip(members, itineraries, strict=True)]
    return members, itineraries


def field_of(members: Sequence[Member], crowd: Crowd, site: CrowdSite, stage: CrowdStage) -> Field | None:
    """For the middle one of their heights. None on a path without a world."""
    headroom = float(np.median([each.body.height * stage.metres(each.body) for each in members]))
    body = members[0].body
    ground = Ground(members[0].world, replace(body.shrunk(1 / stage.metres(body)), placement=stage.frame))
    if site.area is not None:
        floor = Field.over(stage.frame.from_world(site.area), ground, headroom, crowd.one_storey)
        if not len(floor.roomy):
            raise JobError("the area has no floor with room to walk; make it larger, or lay it over the world's ground")
        return floor
    if ground.level:
        return None
    points = np.concatenate([divided(stage.frame.from_world(path.line), GRAIN) for path in site.paths])
    return Field.about(points, ground, headroom)


def _over_the_area(
    members: Sequence[Member], crowd: Crowd, site: CrowdSite, stage: CrowdStage, scatter: bool, groups: list[list[int]]
) -> list[Itinerary]:
    assert stage.field
    dice = random.Random(f"ways {crowd.seed}")
    strolls = not _is_running(members[0], crowd)
    sitters = math.ceil(crowd.sitting * len(members) - 1e-6) * strolls
    seats = seats_beside(stage.field, members[0].world, _SPARE_SEATS * sitters, dice)
    sights = {name: stage.frame.from_world(point) for name, point in site.destinations.items()}
    speeds = np.array([_speed(member, crowd, stage) for member in members])
    heights = np.array([member.body.height * stage.metres(member.body) for member in members])
    people = People(speeds, stage.radii(members, speeds), heights, groups)
    stops = Stops(stage.field, seats, sitters, sights, dice)
    errands = Errands(stage.field, stops, len(members), crowd.pauses * strolls, stage.steps * STEP, dice)
    warm_up = _WARM_UP * scatter
    stroll = Stroll(errands, people, stage.bystanders, -warm_up * STEP, stage.steps + warm_up, dice)
    if scatter:
        stroll.scatter()
        return stroll.walked(stage.tick)
    origins = np.array([stage.field.grounded(origin) for origin in _origins(members, stage)])
    for member, origin in zip(members, origins, strict=True):
        if stage.field.spot_beside(origin) < 0:
            raise JobError(f"'{member.name}' does not stand on the free floor of '{crowd.area}'; move it there")
    stroll.place(origins, np.array([stage.heading(member.body) for member in members]), list(map(_wait, members)))
    return stroll.walked(stage.tick)


def _along_paths(
    members: Sequence[Member], crowd: Crowd, site: CrowdSite, stage: CrowdStage, scatter: bool, groups: list[list[int]]
) -> list[Itinerary]:
    dice = random.Random(f"ways {crowd.seed}")
    lines = [(_on_the_floor(stage.frame.from_world(path.points), stage.field), path.closed) for path in site.paths]
    paths = Paths(lines, crowd.width, crowd.one_way, stage.field)
    spread = Spread(stage.bystanders, len(members), stage.field)
    warm_up = _WARM_UP * scatter
    steps = stage.steps + warm_up
    origins = _origins(members, stage)
    speeds = np.array([_speed(member, crowd, stage) for member in members])
    radii = stage.radii(members, speeds)
    guides: dict[int, Itinerary] = {}
    for rows in sorted(groups, key=len, reverse=True):
        speed, formation = party_speed(speeds[rows]), Formation.of(radii[rows])
        metres, radius = speed * steps * STEP + 1, formation.reach(formation.abreast)
        if scatter:
            line = spread.take(partial(paths.anywhere, metres, radius, dice), len(rows), radius)
        else:
            line = paths.join(origins[rows].mean(0), stage.heading(members[rows[0]].body), metres, radius, dice)
        starts = None if scatter else flattened(origins[rows])
        waiting = 0 if scatter else 2 + round(_wait(members[rows[0]]) / STEP)
        own = party_guides(line, speed, formation, stage.field, starts, None)
        places, heights = (lasting(np.pad(part, ((0, 0), (waiting, 0)), "edge"), steps) for part in own)
        guides |= {row: Itinerary(places[slot], heights[slot]) for slot, row in enumerate(rows)}
    alone = [guides[row] for row in range(len(members))]
    headings = np.angle([guide.track[1] - guide.track[0] for guide in alone]) if scatter else None
    numbers = party_numbers(groups, len(stage.bystanders))
    steered = stage.steered(members, alone, np.ones(len(members), bool), numbers, headings=headings)
    return [Itinerary(each.track[warm_up:], each.heights[warm_up:]) for each in steered]


def _most_abreast(width: float) -> int:
    """Four would take two rows, and hold up those behind."""
    return sum(float(np.ptp(Formation(count).abreast.imag)) <= width for count in range(1, LARGEST))


def _on_the_floor(points: Reals, floor: Field | None) -> Reals:
    """A curve may be drawn above or below the ground. Where it leaves the free floor, it keeps its last distance."""
    if floor is None:
        return points * [1, 1, 0]
    points = divided(points, GRAIN)
    spots = floor.spots(flattened(points), points[:, 2], math.inf)
    if not len(known := np.flatnonzero(spots >= 0)):
        return points
    return np.column_stack([points[:, :2], np.interp(np.arange(len(points)), known, floor.positions[spots[known], 2])])


def _origins(members: Sequence[Member], stage: CrowdStage) -> Reals:
    return stage.frame.from_world(np.array([member.body.placement.origin for member in members]))


def _wait(member: Member) -> float:
    """Someone who stands sets off when their job's first command would have."""
    return next((each.at or 0.0 for each in member.job.commands or ()), 0.0)


def _is_running(member: Member, crowd: Crowd) -> bool:
    return (crowd.speed or 0.0) > _FASTEST_WALK * member.body.tempo


def _speed(member: Member, crowd: Crowd, stage: CrowdStage) -> float:
    pace = member.job.gait["pace"]  # as `cast` has dealt it
    tempo = member.body.tempo
    if crowd.speed and _is_running(member, crowd):
        return crowd.speed * math.sqrt(pace)  # runners differ less
    own = min((crowd.speed or USUAL_SPEED["walk"] * tempo) * pace, _FASTEST_WALK * tempo * (0.9 + 0.06 * pace))
    return own * stage.metres(member.body)


def _placed(member: Member, itinerary: Itinerary, stage: CrowdStage, ground: Ground) -> Member:
    """At the start of its itinerary, and no taller than the lowest door on that."""
    body = member.body
    if stage.field:
        fitting = max(stage.field.headroom(itinerary.track, itinerary.heights) - _UNDER_A_LINTEL, ground.body.height)
        body = body.shrunk(body.height / fitting) if body.height > fitting else body
    start, heading = itinerary.start(body)
    start[2] = np.nan_to_num(ground.heights(np.array(flat(start)), start[2]), nan=start[2])
    placement = replace(body.placement, origin=stage.frame.to_world(start), heading=stage.frame.heading + heading)
    return replace(member, body=replace(body, placement=placement), job=replace(member.job, moving=True))
