"""The last word on a performance: its bones and its skin against the exact meshes, its haste and its weight."""

import math
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from ....analysis.readings import LIMITS
from ....analysis.weight import SHORTEST_FLIGHT
from ....body.colliders import TRUNK
from ....body.joint_limits import EXTENSION
from ....body.mass import GRAVITY, centre_of_mass
from ....maths import limb, quaternion
from ....maths.arrays import Reals, length
from ....maths.signals import dilate, mix
from ....scene.solids import Solids
from ....solve.posed import ARMS, LEGS, LOOSE, Posed
from ....solve.stance import HIPS
from .hits import CHUNK, MESH, Hits
from .performance import LOOK_RATE, Performance

SOUND = 1.0

# What is just sound.
_STRAIGHTEST, _OVERREACH = 0.9935, 0.006  # shares of a limb's length
_LOCKING, _NEAR_ITS_HOLD = 0.012, 0.7  # beyond its range, of an arm that is less loose than that
_OVERFOLD = 0.02  # and short of that range
_DEEPEST = 0.022  # metres of skin past a surface
_JERKIEST_ELBOW = 130.0  # m/s²
_PACED = "accel.pelvis", "accel.knee", "accel.ankle", "knee_dps"  # the motion limits that depend on the effort
_A_JUMP = SHORTEST_FLIGHT + 0.02  # seconds: a flight that any frame rate shows as one
_TO_SPARE = 0.92  # the share of those, and of the depth to which flesh gives
_LEGS_APART, _ALONG = 0.054, np.linspace(0, 1, 7)[:, None, None, None]  # metres between them, at these shares of a bone
_QUICKEST_TURN = 30.0  # radians a second of a bone
_FALLING = 0.048  # of gravity
_UNSUPPORTED = 0.097, 0.116  # body weights: at ordinary effort, and with more or with a jump

# The most that each kind of flaw counts.
_WORST_JERK = 2.0
_WORST_DEPTH = 3.5
_WORST_SLIGHT = 0.15  # over `SOUND`
_BONE_THROUGH = 10.0

_SUSPECT = 0.65  # haste at which a pose gets a closer look
_CLOSE_RATE = 60  # poses a second of that look, as the motion limits are measured


class Trouble(Enum):
    HASTE = auto()
    REACH = auto()  # a limb is too straight, or folded too flat
    CONTACT = auto()  # with a mesh, or with the body
    WEIGHT = auto()


class Flaw(NamedTuple):
    size: float  # over `SOUND` it would show
    time: float
    hips: Reals
    trouble: Trouble


def worst_flaw(performance: Performance, hits: Hits, flesh: float, urgent: bool) -> Flaw:
    """`flesh` is how deep the body may go into itself. If it is `urgent`, it has the limits of one that jumps."""
    schedule = performance.schedule
    tempo = performance.site.physique.original.tempo
    urgent = urgent or any((end - start) * tempo > _A_JUMP for start, end in schedule.flights())
    times = performance.looks
    posed = performance.at(times, exact=False)
    depths = np.zeros((2, len(times)))
    np.maximum.at(depths, (1 * (hits.others != MESH), np.searchsorted(times, hits.times)), hits.depths)
    if not len(posed.physique.body.skin):
        depths[0] = _collider_depths(performance, posed).max(1)
    haste = np.minimum(_closely(performance, _haste(posed, LOOK_RATE, urgent), urgent), _WORST_JERK)
    contacts = (
        np.minimum(_LEGS_APART / _between_the_legs(posed), _WORST_JERK),
        np.minimum(depths[0] / _DEEPEST, _WORST_DEPTH) + _BONE_THROUGH * _pierced(performance.site.solids, posed),
        _slight(depths[1] / (_TO_SPARE * flesh)),
    )
    wire = np.interp(times, performance.times, performance.wire) / _UNSUPPORTED[urgent]
    sizes = np.array(
        [
            haste,
            np.maximum(_strains(posed), _slight(_snaps(posed))),
            np.max(contacts, axis=0),
            np.maximum(np.minimum(wire, _WORST_JERK), _slight(_floating(performance))),
        ]
    )
    trouble, worst = np.unravel_index(sizes.argmax(), sizes.shape)
    return Flaw(float(sizes.max()), float(times[worst]), posed.pose[worst, HIPS], list(Trouble)[trouble])


def _slight(sizes: Reals) -> Reals:
    """Of flaws that are worth another try or two, but no notice. A bulky body cannot always keep out of itself."""
    return np.minimum(sizes, SOUND + _WORST_SLIGHT * np.tanh(np.abs(sizes - SOUND)))


def _snaps(posed: Posed) -> Reals:
    """An elbow locks where its hand, on its way to a hold or from one, is out of reach."""
    aims = posed.aims[:, ARMS]
    is_moving = (aims[..., LOOSE] > 0) & (aims[..., LOOSE] < _NEAR_ITS_HOLD)
    return ((posed.extension[:, ARMS] - EXTENSION.high) * is_moving).max(1) / _LOCKING


def _haste(posed: Posed, rate: float, urgent: bool) -> Reals:
    """Of evenly spaced poses: the worst acceleration or knee's speed, as a share of what is sound."""
    physique = posed.physique
    pelvis, knee, ankle, bending = (
        _TO_SPARE * ((urgent and LIMITS[name].jumping) or LIMITS[name].value) for name in _PACED
    )
    points = np.concatenate([posed.pelvis[:, None], posed.middles, posed.ends[:, LEGS]], axis=1)
    most = np.array([pelvis, *np.repeat([_JERKIEST_ELBOW, knee, ankle], 2)])
    jerks = (length(np.diff(points, 2, axis=0)) * rate**2 / most).max(1)
    knees = limb.bend(physique.upper, physique.lower, length(posed.ends - posed.roots))[1:, LEGS]
    return np.pad(np.maximum(jerks, np.degrees(np.abs(np.diff(knees, axis=0))).max(1) * rate / bending), 1)


def _closely(performance: Performance, haste: Reals, urgent: bool) -> Reals:
    """The haste at its looks, as it is on the exact poses wherever it might be too much."""
    looks = performance.looks
    times = np.arange(looks[0], looks[-1], 1 / _CLOSE_RATE)
    rows = np.flatnonzero(dilate(np.interp(times, looks, 1.0 * (haste > _SUSPECT)) > 0, 3))
    if len(rows) < 3:
        return haste
    found = _haste(performance.at(times[rows]), _CLOSE_RATE, urgent)[1:-1] * (rows[2:] - rows[:-2] == 2)
    haste = haste.copy()
    np.maximum.at(haste, np.searchsorted(looks, times[rows[1:-1]]), found)
    return haste


def _strains(posed: Posed) -> Reals:
    """Of limbs that are torn from their holds, or fold so flat that they spin."""
    torn = np.where(posed.aims[..., LOOSE] == 0, posed.extension - _STRAIGHTEST, 0) / _OVERREACH
    strains = np.maximum(torn, -EXTENSION.excess(posed.extension) / _OVERFOLD).max(1)
    turns = np.concatenate([posed.upper_turns, posed.end_turns], axis=1)
    spins = quaternion.apart(turns[:-1], turns[1:]).max(1) * LOOK_RATE / _QUICKEST_TURN
    wringing = np.abs(np.diff(posed.end_twists[:, ARMS], axis=0)).max(1)  # past a half turn, a forearm flips
    spins = np.maximum(spins, wringing * LOOK_RATE / (2 * _QUICKEST_TURN))
    return np.maximum(strains, np.append(np.minimum(spins, _WORST_JERK), 0))


def _between_the_legs(posed: Posed) -> Reals:
    """From one shin and foot to the other, along their middles."""
    balls = posed.ends[:, LEGS] + quaternion.rotate(posed.end_turns[:, LEGS], posed.physique.body.balls)
    lines = mix(posed.middles[:, LEGS], posed.ends[:, LEGS], _ALONG), mix(posed.ends[:, LEGS], balls, _ALONG[::2])
    left, right = np.moveaxis(np.concatenate(lines), 2, 0)
    return length(left[:, None] - right).min((0, 1))


def _floating(performance: Performance) -> Reals:
    """At its looks, how far each flight is from a free fall."""
    physique = performance.site.physique
    found = np.zeros(len(performance.looks))
    for start, end in performance.schedule.flights():
        if (end - start) * physique.original.tempo > SHORTEST_FLIGHT - 1 / _CLOSE_RATE:
            times = np.linspace(start, end, math.ceil((end - start) * _CLOSE_RATE))
            heights = centre_of_mass(physique.body, performance.at(times).joints[1])[:, 2]
            falling = -2 * np.polyfit(times - start, heights, 2)[0] / GRAVITY
            found[(performance.looks > start) & (performance.looks < end)] = abs(falling - 1) / _FALLING
    return found


def _collider_depths(performance: Performance, posed: Posed) -> Reals:
    colliders = posed.physique.colliders
    held = np.where(colliders.limbs == TRUNK, 0, 1 - posed.aims[:, colliders.limbs, LOOSE])
    return colliders.radii - colliders.gives * held - performance.site.distances.at(posed.spheres)[0]


def _pierced(solids: Solids, posed: Posed) -> Reals:
    """Whether a bone passes through a surface."""
    starts = np.concatenate([posed.pelvis[:, None], posed.roots, posed.middles], axis=1)
    ends = np.concatenate([posed.head[:, None], posed.middles, posed.ends], axis=1)
    chunks = (slice(first, first + CHUNK) for first in range(0, len(starts), CHUNK))
    return np.concatenate([np.isfinite(solids.cast(starts[chunk], ends[chunk])).any(1) for chunk in chunks])
