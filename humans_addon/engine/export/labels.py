"""A motion as named arrays, in world space and scene units."""

from collections.abc import Sequence

import numpy as np

from ..maths import quaternion
from ..maths.arrays import Array, length
from ..motion import Motion

VERSION = 1
LIMBS = ("foot.L", "foot.R", "hand.L", "hand.R", "knee.L", "knee.R")


def labels(motion: Motion, fps: float, names: Sequence[str]) -> dict[str, Array]:
    """No array holds Python objects, so `numpy.load` reads them all without unpickling."""
    arrays = _skeleton(motion, names) | _poses(motion) | _footfall(motion) | _gait(motion)
    narrow = {name: array.astype(np.float32) if array.dtype == float else array for name, array in arrays.items()}
    exact = {"version": VERSION, "fps": fps, "times": motion.times, "digest": motion.digest}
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


def _footfall(motion: Motion) -> dict[str, Array]:
    contacts = np.zeros((len(motion.times), len(LIMBS)), bool)
    for contact in (contact for contact in motion.contacts if contact.limb in LIMBS):
        first, end = np.searchsorted(motion.times, (contact.start - 1e-9, contact.end + 1e-9))
        contacts[first:end, LIMBS.index(contact.limb)] = True
    return {
        "limbs": np.array(LIMBS),
        "contacts": contacts,
        "event_kinds": np.array([event.kind for event in motion.events], str),
        "event_limbs": np.array([event.limb for event in motion.events], str),
    }


def _gait(motion: Motion) -> dict[str, Array]:
    """A body walks or runs from the first lift of a foot until it stands again."""
    times, kinds = motion.times, ("lift", "land", "stand")
    marks = sorted((event.time, kinds.index(event.kind)) for event in motion.events if event.kind in kinds)
    setting_out = length(motion.travel[1] - motion.travel[0]) > 0.05 * (times[1] - times[0])
    stepping = np.array([setting_out, *(kinds[kind] != "stand" for _, kind in marks)])
    running = np.zeros(len(times)) if motion.running is None else motion.running
    afoot = stepping[np.searchsorted([time for time, _ in marks], times, "right")]
    gaits = np.where(afoot, np.where(running > 0.5, "run", "walk"), "stand")
    for stretch in motion.stretches:
        if stretch.gait != "walk":
            gaits[(times >= stretch.start) & (times <= stretch.end)] = stretch.gait
    phase = np.full(len(times), np.nan) if motion.phase is None else motion.phase
    return {"gait": gaits, "phase": np.where(np.isin(gaits, ("walk", "run")), phase, np.nan), "running": running}
