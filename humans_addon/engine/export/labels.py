"""A motion as named arrays, in world space and scene units."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..analysis.clip import Clip
from ..analysis.sole import SoleTrack
from ..analysis.weight import Weight
from ..body.body import SIDES
from ..body.mass import GRAVITY
from ..maths import quaternion
from ..maths.arrays import Array, Mask, Reals, length
from ..maths.signals import spans
from ..motion import Motion

VERSION = 1
LIMBS = ("foot.L", "foot.R", "hand.L", "hand.R", "knee.L", "knee.R")
_SHARP = 1e-4  # seconds of smoothing: none, which would spread a force into the flight
_TOUCHING = 0.012  # metres, on the standard leg


def labels(motion: Motion, fps: float, names: Sequence[str], caption: str = "") -> dict[str, Array]:
    """No array holds Python objects, so `numpy.load` reads them all without unpickling."""
    arrays = _skeleton(motion, names) | _poses(motion) | _footfall(motion) | _weight(motion) | _gait(motion)
    narrow = {name: array.astype(np.float32) if array.dtype == float else array for name, array in arrays.items()}
    exact = {"version": VERSION, "fps": fps, "times": motion.times, "digest": motion.digest, "caption": caption}
    exact["event_times"] = np.array([event.time for event in motion.events], float)
    return {name: np.array(value, order="C") for name, value in (exact | narrow).items()}


def _skeleton(motion: Motion, names: Sequence[str]) -> dict[str, Array]:
    body = motion.body
    return {
        "joints": np.array(names),
        "segments": np.array([joint.part for joint in body.joints]),
        "parents": np.array([joint.parent for joint in body.joints], np.int32),
        "offsets": body.offsets * body.placement.scale,
    }


def _poses(motion: Motion) -> dict[str, Array]:
    placement = motion.body.placement
    local = motion.local.copy()
    local[:, 0] = quaternion.multiply(placement.rotation, local[:, 0])
    return {
        "positions": placement.to_world(motion.positions),
        "rotations": quaternion.continuous(quaternion.multiply(placement.rotation, motion.rotations)),
        "local_rotations": quaternion.continuous(local),
        "root": placement.to_world(motion.travel),
        "heading": motion.heading + placement.heading,
    }


def _contacts(motion: Motion) -> Mask:
    contacts = np.zeros((len(motion.times), len(LIMBS)), bool)
    for contact in (contact for contact in motion.contacts if contact.limb in LIMBS):
        first, end = np.searchsorted(motion.times, (contact.start - 1e-9, contact.end + 1e-9))
        contacts[first:end, LIMBS.index(contact.limb)] = True
    return contacts


def _footfall(motion: Motion) -> dict[str, Array]:
    return {
        "limbs": np.array(LIMBS),
        "contacts": _contacts(motion),
        "event_kinds": np.array([event.kind for event in motion.events], str),
        "event_limbs": np.array([event.limb for event in motion.events], str),
    }


def _weight(motion: Motion) -> dict[str, Array]:
    """A heel or a toe is down while its foot is, and it lies on the plane that the foot has landed on."""
    clip = Clip.of(motion)
    down = np.zeros((len(motion.times), len(SIDES), 2), bool)
    for side, name in enumerate(SIDES):
        outline = SoleTrack(clip, name).outline
        for contact in (each for each in motion.contacts if each.limb == f"foot.{name}"):
            frames = slice(*np.searchsorted(motion.times, (contact.start - 1e-9, contact.end + 1e-9)))
            gaps = (outline[frames] - contact.position) @ np.array(contact.normal) / motion.body.size
            down[frames, side] = np.column_stack([gaps[:, :2].min(1), gaps[:, 2:].min(1)]) < _TOUCHING
    weight = Weight(clip, _SHARP)
    borne = weight.forces
    forces = np.stack([borne.get(limb, np.zeros((len(clip), 3))) for limb in LIMBS], axis=1)
    forces *= (_contacts(motion) * _for_flights(weight)[:, None])[..., None]
    return {
        "heel_toe": down.reshape(len(clip), -1),
        "forces": quaternion.rotate(motion.body.placement.rotation, forces),
    }


def _for_flights(weight: Weight) -> Reals:
    """`[frames]` a factor on the forces. A runner falls more gently than gravity, and each stance makes up for that."""
    clip = weight.clip
    factors = np.ones(len(clip))
    stances = spans(np.any([support.down for support in weight.supports], axis=0))
    if len(stances) > 1:
        needed = 1 + np.gradient(np.gradient(weight.centre[:, 2])) * clip.fps**2 / GRAVITY
        middles = [0, *((end + start) // 2 for (_, end), (start, _) in pairwise(stances)), len(clip)]
        for (start, end), (first, last) in zip(stances, pairwise(middles), strict=True):
            factors[start:end] = max(needed[first:last].sum() / max(needed[start:end].sum(), 1.0), 1.0)
    return factors


def _gait(motion: Motion) -> dict[str, Array]:
    """A body walks or runs from the first lift of a foot until it stands again."""
    times, kinds = motion.times, ("lift", "land", "stand")
    marks = sorted((event.time, kinds.index(event.kind)) for event in motion.events if event.kind in kinds)
    setting_out = length(motion.travel[1] - motion.travel[0]) > 0.05 * (times[1] - times[0])
    stepping = np.array([setting_out, *(kinds[kind] != "stand" for _, kind in marks)])
    running = np.zeros(len(times)) if motion.running is None else motion.running
    afoot = stepping[np.searchsorted([time for time, _ in marks], times, "right")]
    gaits = np.where(afoot, np.where(running > 0.5, "run", "walk"), "stand").astype(object)
    for stretch in motion.stretches:
        if stretch.gait != "walk":
            gaits[(times >= stretch.start) & (times <= stretch.end)] = stretch.gait
    gaits = gaits.astype(str)
    phase = np.full(len(times), np.nan) if motion.phase is None else motion.phase
    return {"gait": gaits, "phase": np.where(np.isin(gaits, ("walk", "run")), phase, np.nan), "running": running}
