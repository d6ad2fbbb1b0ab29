"""A performance as the engine's `Motion`, in the body's own metres and seconds."""

import numpy as np

from ....body.body import FEET, LIMBS, SIDES
from ....maths.arrays import Reals, point_of
from ....motion import Contact, Motion
from ....navigation.ways import SWING
from ....solve.stance import YAW, Z
from .fingers import pose_fingers
from .performance import Performance


def motion_of(performance: Performance, times: Reals, start: float) -> Motion:
    """At those times of the clip, in which it begins at `start`."""
    physique = performance.site.physique
    schedule = performance.schedule
    own = (times - start) / physique.original.tempo
    posed = performance.at(own)
    local = posed.local()
    pose_fingers(performance, posed, own, local)
    travel = posed.pose[:, :3].copy()
    floors = [stance.place[2] if stance.gait != SWING else np.nan for stance in schedule.stances]
    known = ~np.isnan(floors)
    travel[:, Z] = np.interp(own, schedule.times[known], np.array(floors)[known])
    return Motion(
        body=physique.original,
        times=times,
        pelvis=posed.pelvis * physique.original.size,
        local=local,
        travel=travel * physique.original.size,
        heading=posed.pose[:, YAW],
        contacts=_contacts(performance, start),
    )


def _contacts(performance: Performance, start: float) -> tuple[Contact, ...]:
    size = performance.site.physique.original.size
    schedule = performance.schedule
    spans = [(name, *span[:2], span[2].at) for limb, name in enumerate(LIMBS) for span in schedule.holding(limb)]
    for limb, side in zip(FEET, SIDES, strict=True):
        spans += [(f"knee.{side}", *span[:2], np.array(span[2].knee)) for span in schedule.holding(limb, knee=True)]
    pace = performance.site.physique.original.tempo
    return tuple(
        Contact(name, start + a * pace, start + b * pace, point_of(point * size)) for name, a, b, point in spans
    )
