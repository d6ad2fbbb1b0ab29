"""Members and their itineraries become motions that keep apart."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from ..animate import animate
from ..body.body import FINGERS, Body, Placement
from ..check import Finding, check_motion
from ..errors import GroundError, HumansError
from ..job.job import Job
from ..maths import quaternion
from ..maths.arrays import Complexes, Indices, Mask, Reals
from ..maths.plane import flattened
from ..motion import Kind, Motion, Notice
from ..scene.world import World
from .field import Field
from .guides import STEP
from .itinerary import Itinerary, following
from .steering import HEADROOM, Walkers, steer_on_storeys

Progress: TypeAlias = Callable[[float], None]
Work: TypeAlias = Callable[[Progress], Any]
# Does some works, in so many processes at most, and returns their results in order.
Sharing: TypeAlias = Callable[[Sequence[Work], int, Progress], list[Any]]

CLEARANCE = 0.4  # metres between two pelvises
_AFTER = 2.0  # seconds that a track goes on past the clip, so that nobody brakes for its end
AIMED_FOR = CLEARANCE + 0.04
_ROUNDS = 4
_WIDER = 0.06  # metres more room in each of those
_RADIUS = 0.165  # of a walker, against its height
_LEAST_RADIUS = 0.28  # metres
_BYSTANDER = 0.3  # metres
_STRAYING = 1.7, 0.13  # metres a second from which a runner strays further from its track, and metres for each more
_WORTH_A_PROCESS = 100.0  # seconds of all members' motion
_FEW_TRIANGLES = 2000
_CROPPING = 4.0  # legs round a track


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    body: Body
    job: Job  # with the crowd's length and frame rate
    world: World


def _unheard(share: float) -> None:
    pass


class Performance(NamedTuple):
    motion: Motion
    findings: tuple[Finding, ...]  # each text names the member


@dataclass(frozen=True, eq=False)
class CrowdStage:
    """What all members share."""

    frame: Placement
    seconds: float
    first_frame: int
    sharing: Sharing
    bystanders: tuple[complex, ...] = ()  # characters that only stand there
    progress: Progress = _unheard  # it hears nothing new, but may cancel the work by raising
    field: Field | None = None

    @property
    def steps(self) -> int:
        return math.ceil((self.seconds + _AFTER) / STEP) + 1

    def tick(self) -> None:
        self.progress(0.0)

    def heading(self, body: Body) -> float:
        return body.placement.heading - self.frame.heading

    def metres(self, body: Body) -> float:
        """Of the stage, for each of the body's own."""
        return body.placement.scale / self.frame.scale

    def radii(self, members: Sequence[Member], speeds: Reals) -> Reals:
        """Of the members at these speeds, and then of the bystanders."""
        own = np.maximum([_radius(each.body) * self.metres(each.body) for each in members], _LEAST_RADIUS)
        return np.append(
            own + _STRAYING[1] * np.maximum(speeds - _STRAYING[0], 0.0), [_BYSTANDER] * len(self.bystanders)
        )

    def steered(
        self,
        members: Sequence[Member],
        guides: Sequence[Itinerary],
        yielding: Mask,
        parties: Indices | None = None,
        wider: float = 0.0,
        headings: Reals | None = None,
    ) -> list[Itinerary]:
        """`wider` adds to the room that the yielding ones take. Without `headings` they are the members' own."""
        extra = len(self.bystanders)
        places = np.array([guide.track for guide in guides])
        steps = places.shape[1]
        yielding = np.append(yielding, np.zeros(extra, bool))
        walkers = Walkers(
            np.vstack([places, np.repeat(np.array(self.bystanders, complex)[:, None], steps, 1)]),
            np.append([self.heading(each.body) for each in members] if headings is None else headings, np.zeros(extra)),
            self.radii(members, np.abs(np.diff(places)).max(1) / STEP) + wider * yielding,
            yielding,
            np.vstack([[guide.heights for guide in guides], np.zeros((extra, steps))]),
            parties,
        )
        tracks, heights = steer_on_storeys(walkers, steps, self.field, self.tick)
        return [replace(guide, track=tracks[row], heights=heights[row]) for row, guide in enumerate(guides)]

    def works(self, members: Sequence[Member], itineraries: Mapping[int, Itinerary | None]) -> list[Work]:
        """Each gives the `Performance` of the member with that number. One without an itinerary does its own job."""
        return [partial(_perform, members[row], own, self.frame, self.first_frame) for row, own in itineraries.items()]

    def processes(self, count: int) -> int:
        """How many are worth starting for so many members."""
        return 1 + int(count * self.seconds / _WORTH_A_PROCESS)

    def performed(self, members: Sequence[Member], itineraries: Mapping[int, Itinerary]) -> dict[int, Performance]:
        done = self.sharing(
            self.works(members, itineraries), self.processes(len(itineraries)), lambda share: self.tick()
        )
        return dict(zip(itineraries, done, strict=True))

    def trail(self, motion: Motion) -> Itinerary:
        """A motion's travel on the steering's steps. Past the clip it goes on as it ended."""
        points = self.frame.from_world(motion.body.placement.to_world(motion.travel))
        places: Complexes = flattened(points)
        onward = places[-1] + (places[-1] - places[-2]) / (motion.times[-1] - motion.times[-2]) * 2 * _AFTER
        times = np.arange(self.steps) * STEP
        track = np.interp(times, np.append(motion.times, motion.times[-1] + 2 * _AFTER), np.append(places, onward))
        return Itinerary(track, np.interp(times, motion.times, points[:, 2]))

    def pelvises(self, performances: Sequence[Performance]) -> Reals:
        """`[members, frames, 3]`"""
        motions = (each.motion for each in performances)
        return np.array([self.frame.from_world(motion.body.placement.to_world(motion.pelvis)) for motion in motions])


def keep_apart(
    members: Sequence[Member],
    performances: list[Performance],
    yielding: Mask,
    stage: CrowdStage,
    detour: Callable[[int, Itinerary], Itinerary],
    is_walking: Callable[[int, float], bool] = lambda index, time: True,
) -> list[Performance]:
    """The gait follows a track only roughly. Whoever ends up too near another is steered again, round the rest.

    `detour` gives a member's new track its stays.
    """
    best, least = list(performances), 0.0
    for attempt in range(_ROUNDS + 1):
        pelvises = stage.pelvises(performances)
        pairs = close_pairs(pelvises, AIMED_FOR)
        if (nearest := min(pairs.values(), default=math.inf)) > least:
            best, least = performances, nearest
        again = np.zeros(len(members), bool)
        for pair in pairs:
            gaps = np.linalg.norm(pelvises[pair[0]] - pelvises[pair[1]], axis=1)
            time = float(performances[0].motion.times[gaps.argmin()])
            able = [index for index in pair[:: (-1) ** attempt] if yielding[index] and is_walking(index, time)]
            again[able[:1]] |= not again[able].any()
        if attempt == _ROUNDS or not again.any():
            break
        trails = [stage.trail(each.motion) for each in performances]
        tracks = stage.steered(members, trails, again, wider=_WIDER * (attempt + 1))
        redone = stage.performed(members, {row: detour(row, tracks[row]) for row in np.flatnonzero(again).tolist()})
        performances = [redone.get(index, each) for index, each in enumerate(performances)]
    return best


def close_pairs(points: Reals, within: float) -> dict[tuple[int, int], float]:
    """The least level distance of each two that come this close, on the same storey."""
    found: dict[tuple[int, int], float] = {}
    order = np.argsort(points[..., 0], axis=0)
    ranked = np.take_along_axis(points, order[..., None], axis=0)
    for shift in range(1, len(points)):  # only neighbours in that order can be close
        gaps = ranked[shift:] - ranked[:-shift]
        if gaps[..., 0].min() >= within:
            break
        distances = np.hypot(gaps[..., 0], gaps[..., 1])
        close = (distances < within) & (np.abs(gaps[..., 2]) < HEADROOM)
        for first, second, distance in zip(
            order[shift:][close].tolist(), order[:-shift][close].tolist(), distances[close].tolist(), strict=True
        ):
            pair = min(first, second), max(first, second)
            found[pair] = min(found.get(pair, within), distance)
    return found


def _radius(body: Body) -> float:
    """A cartoon is broader than its height tells."""
    return max(_RADIUS * body.height, float(np.abs(body.skin[:, 1]).max(initial=0.0)))


def _perform(
    member: Member, itinerary: Itinerary | None, frame: Placement, first_frame: int, progress: Progress
) -> Performance:
    """Goals are not checked, since a crowd's clip ends on time, wherever its members then are."""
    try:
        motion, world = _animated(member, itinerary, frame)
    except HumansError as problem:
        problem.args = (f"'{member.name}': {problem}",)
        raise
    motion = _with_still_fingers(motion)
    # A copy, so that the positions that the check works out are not kept for every member.
    found = check_motion(replace(motion), replace(member.job, commands=()), world, first_frame)
    return Performance(replace(motion), tuple(replace(each, text=f"{member.name!r}: {each.text}") for each in found))


def _animated(member: Member, itinerary: Itinerary | None, frame: Placement) -> tuple[Motion, World]:
    """One body that fits no seat, or finds its way barred, does not cost the user the whole crowd."""
    if itinerary is None:
        return animate(member.body, member.job, member.world), member.world
    near = _cropped(member.world, frame.to_world(itinerary.points), member.body)

    def follow(itinerary: Itinerary) -> Motion:
        return animate(member.body, *following(itinerary, member.job, near, member.body, frame))

    if any(stay.seat for stay in itinerary.stays):
        with suppress(GroundError):
            return follow(itinerary), near
    itinerary = itinerary.standing_instead()
    try:
        return follow(itinerary), near
    except GroundError as barrier:
        if barrier.place is None or not (shorter := itinerary.short_of(frame.from_world(np.array(barrier.place)))):
            raise
        motion = follow(shorter)
        notice = Notice(f"'{member.name}' stops early: {barrier}", Kind.SHORT)
        return replace(motion, notices=(*motion.notices, notice)), near


def _cropped(world: World, points: Reals, body: Body) -> World:
    """Each member indexes the ground in its own frame, so it gets only the part that it comes near."""
    if (triangles := world.triangles) is None or len(triangles) < _FEW_TRIANGLES:
        return world
    margin = _CROPPING * body.leg * body.placement.scale
    near = np.ones(len(triangles), bool)
    for axis in (0, 1):
        a, b, c = triangles[..., axis].T
        near &= np.maximum(np.maximum(a, b), c) > points[:, axis].min() - margin
        near &= np.minimum(np.minimum(a, b), c) < points[:, axis].max() + margin
    return world.keeping(near)


def _with_still_fingers(motion: Motion) -> Motion:
    """Nobody sees them move in a crowd, and they are half of all keys. Those that grasp, or lie on a lap, stay."""
    if any(contact.limb.startswith(("hand", "seat")) for contact in motion.contacts):
        return motion
    fingers = [index for index, joint in enumerate(motion.body.joints) if joint.segment in (*FINGERS, "palm")]
    local = motion.local.copy(order="K")
    local[:, fingers] = quaternion.normalised(local[:, fingers].mean(0))
    return replace(motion, local=local)
