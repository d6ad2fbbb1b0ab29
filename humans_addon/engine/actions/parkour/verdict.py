"""Whether the moves along a lane will do. They were planned among its boxes, and are now held against the meshes."""

import numpy as np

from ...body.colliders import TRUNK
from ...body.physique import Physique
from ...errors import GroundError
from ...maths.arrays import Reals
from ...maths.plane import raised
from ...motion import Kind, Notice
from ...motion.editing import sampled
from ...navigation.lane import Lane
from ..recorded import Recorded

STRAINED, IMPOSSIBLE = 6.0, 25.0  # the optimiser's faults: one that the user is told of, and one that tears the body
BRUSHING, COLLIDING = 0.03, 0.06  # metres that a collider is in a mesh, likewise
SLIGHT_GIVE = 0.007  # metres: knees and wrists give no more
EVERY = 16  # frames
TOGETHER = 3  # of those, that are held against the same triangles


def verdict(physique: Physique, lane: Lane, moves: list[Recorded], fault: float) -> tuple[Notice, ...]:
    """What the user should know. Where the moves will not do, the error says why."""
    depth, point = max((_deepest(physique, lane, move) for move in moves), key=lambda found: found[0])
    if depth > COLLIDING:
        met = lane.ground.solids.object_at(point, physique.colliders.radii.max())
        raise failure(lane, f'runs into "{met.name}"' if met else "runs into something", "leave more room there")
    if fault > IMPOSSIBLE:
        raise failure(lane, "cannot get across", "leave more room before and after it")
    if depth < BRUSHING and fault < STRAINED:
        return ()
    text = (
        f"It is tight near {lane.ground.place_text(_place(lane))}: the body may brush the meshes or move abruptly there"
    )
    return (Notice(text, Kind.TIGHT, float(moves[0].motion.times[0]), lane.obstacles[0].name),)


def failure(lane: Lane, cause: str, remedy: str, kind: type[GroundError] = GroundError) -> GroundError:
    name = lane.obstacles[0].name
    where = lane.ground.place_text(_place(lane), name)
    error = lane.ground.error(f"At {where} the character {cause}; {remedy}", _place(lane), name)
    return kind(str(error), error.place, error.object)


def _place(lane: Lane) -> Reals:
    return raised(lane.obstacles[0].near.place, lane.obstacles[0].top)


def _deepest(physique: Physique, lane: Lane, move: Recorded) -> tuple[float, Reals]:
    """Of the colliders that never bear on anything, and that one's centre."""
    colliders = physique.colliders
    motion = sampled(move.motion, np.arange(0, len(move.motion.times), EVERY))
    spheres = np.flatnonzero((colliders.limbs == TRUNK) | (colliders.gives < SLIGHT_GIVE))[::2]
    centres = colliders.placed(motion.rotations, motion.positions / motion.body.size)[:, spheres]
    parts = np.split(centres, np.arange(TOGETHER, len(centres), TOGETHER))
    depths = colliders.radii[spheres] - np.concatenate(
        [lane.ground.solids.gap(part, colliders.radii.max()) for part in parts]
    )
    worst = np.unravel_index(depths.argmax(), depths.shape)
    return float(depths[worst]), centres[worst]
