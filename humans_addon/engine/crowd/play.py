"""Members + guides -> motions that keep apart."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..animate import animate
from ..body.body import FINGERS, Body, Placement
from ..errors import HumansError
from ..job.job import Command, Job
from ..maths import quaternion
from ..maths.arrays import Array, Complexes, Reals, vectors
from ..maths.plane import flattened
from ..motion import Motion
from ..scene.world import Track, World
from .field import Field
from .steering import STEP, Walkers, steer

CLEARANCE = 0.4  # metres between two pelvises
AFTER = 2.0  # seconds that a track goes on past the clip, so that nobody brakes for its end
_MARGIN = 0.04  # metres more that are aimed for
_ROUNDS = 4
_TRACK = "its way through the crowd"


@dataclass(frozen=True, eq=False)
class Member:
    name: str
    body: Body
    job: Job  # with the crowd's length and frame rate
    world: World


def _unheard(share: float) -> None:
    pass


@dataclass(frozen=True, eq=False)
class CrowdStage:
    """What all members share."""

    frame: Placement
    seconds: float
    field: Field | None = None
    bystanders: tuple[complex, ...] = ()  # characters that only stand there
    progress: Callable[[float], None] = _unheard

    @property
    def steps(self) -> int:
        return math.ceil((self.seconds + AFTER) / STEP) + 1

    def flat(self, points: Array) -> Array:
        """Of points in the world."""
        return flattened(self.frame.from_world(points))

    def heading(self, body: Body) -> float:
        return body.placement.heading - self.frame.heading

    def radius(self, body: Body) -> float:
        return max(0.165 * body.height * body.placement.scale / self.frame.scale, 0.28)

    def steered(self, members: Sequence[Member], guides: Complexes, yielding: Array, wider: float = 0.0) -> Array:
        """Headings are the members' own. `wider` adds to the room that the yielding ones take."""
        extra = len(self.bystanders)
        fastest = np.abs(np.diff(guides)).max(1) / STEP
        spare = wider * yielding + 0.13 * np.maximum(fastest - 1.7, 0.0)  # a runner strays further from its track
        walkers = Walkers(
            np.concatenate([guides, np.repeat(np.array(self.bystanders, complex)[:, None], guides.shape[1], 1)]),
            np.append([self.heading(member.body) for member in members], np.zeros(extra)),
            np.append([self.radius(member.body) for member in members] + spare, np.full(extra, 0.3)),
            np.append(yielding, np.zeros(extra, bool)),
        )
        return steer(walkers, guides.shape[1], self.field, lambda: self.progress(0.0))[: len(members)]


def perform(member: Member) -> Motion:
    try:
        return _with_still_fingers(animate(member.body, member.job, member.world))
    except HumansError as problem:
        problem.args = (f"'{member.name}': {problem}",)
        raise


def follower(member: Member, track: Array, stage: CrowdStage, facing: float | None = None) -> Member:
    """The member, with this track for its job. At its end it turns to the heading `facing`, if there is one."""
    lead = np.arange(-10, 0) * (track[1] - track[0]) + track[0]  # or smoothing would delay a moving start
    points = _in_world(np.append(lead, track), stage, member.body)
    commands = [Command("follow", at=0.0, path=_TRACK, speed=1.3 * member.body.tempo)]
    if facing is not None:
        x, y, z = _in_world(track[-1] + 100 * np.exp(1j * np.array(facing)), stage, member.body).tolist()
        commands.append(Command("turn", face=(x, y, z)))
    tracks = {**member.world.tracks, _TRACK: Track(np.arange(-10, len(track)) * STEP, points)}
    world = replace(_cropped(member.world, points, member.body), tracks=tracks)
    return replace(member, job=replace(member.job, commands=tuple(commands)), world=world)


def trail(motion: Motion, stage: CrowdStage) -> Array:
    """A motion's travel on the steering's steps. Past the clip it goes on as it ended."""
    places = stage.flat(motion.body.placement.to_world(motion.travel))
    onward = places[-1] + (places[-1] - places[-2]) / (motion.times[-1] - motion.times[-2]) * 2 * AFTER
    times = np.append(motion.times, motion.times[-1] + 2 * AFTER)
    return np.interp(np.arange(stage.steps) * STEP, times, np.append(places, onward))


def keep_apart(
    members: Sequence[Member],
    motions: list[Motion],
    yielding: Array,
    stage: CrowdStage,
    redo: Callable[[int, Array], Motion],
) -> list[Motion]:
    """The gait follows a track only roughly. Whoever ends up too near another is steered again, round the rest."""
    best, least = motions, 0.0
    for attempt in range(_ROUNDS + 1):
        pairs = close_pairs(pelvises(motions, stage), CLEARANCE + _MARGIN)
        if (nearest := min(pairs.values(), default=math.inf)) > least:
            best, least = motions, nearest
        again = np.zeros(len(members), bool)
        for pair in pairs:
            able = [index for index in pair[:: (-1) ** attempt] if yielding[index]]
            again[able[:1]] |= not again[able].any()
        if attempt == _ROUNDS or not again.any():
            break
        tracks = stage.steered(
            members, np.array([trail(motion, stage) for motion in motions]), again, 0.06 * (attempt + 1)
        )
        motions = [redo(index, tracks[index]) if again[index] else motion for index, motion in enumerate(motions)]
    return best


def pelvises(motions: Sequence[Motion], stage: CrowdStage) -> Array:
    """`[members, frames, 3]`"""
    return np.array([stage.frame.from_world(motion.body.placement.to_world(motion.pelvis)) for motion in motions])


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
        close = (distances < within) & (np.abs(gaps[..., 2]) < 1.8)
        for first, second, distance in zip(
            order[shift:][close].tolist(), order[:-shift][close].tolist(), distances[close].tolist(), strict=True
        ):
            pair = min(first, second), max(first, second)
            found[pair] = min(found.get(pair, within), distance)
    return found


def _in_world(places: Array, stage: CrowdStage, body: Body) -> Reals:
    return stage.frame.to_world(vectors(places.real, places.imag, stage.frame.from_world(body.placement.origin)[2]))


def _cropped(world: World, points: Array, body: Body) -> World:
    """Each member indexes the ground in its own frame, so it gets only the part that it comes near."""
    if (triangles := world.triangles) is None or len(triangles) < 2000:
        return world
    margin = 4 * body.leg * body.placement.scale
    near = np.ones(len(triangles), bool)
    for axis in (0, 1):
        a, b, c = triangles[..., axis].T
        near &= np.maximum(np.maximum(a, b), c) > points[:, axis].min() - margin
        near &= np.minimum(np.minimum(a, b), c) < points[:, axis].max() + margin
    return world.keeping(near)


def _with_still_fingers(motion: Motion) -> Motion:
    """Nobody sees them move in a crowd, and they are half of all keys. Those that grasp something stay alive."""
    if any(contact.limb.startswith("hand") for contact in motion.contacts):
        return motion
    fingers = [index for index, joint in enumerate(motion.body.joints) if joint.segment in (*FINGERS, "palm")]
    local = motion.local.copy(order="K")
    local[:, fingers] = quaternion.normalised(local[:, fingers].mean(0))
    return replace(motion, local=local)
