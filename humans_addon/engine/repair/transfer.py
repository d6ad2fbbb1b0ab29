"""One of the engine's own motions on another body. Its contacts, events and times are known, and stay."""

from dataclasses import replace

import numpy as np

from ..body.body import SIDES, Body
from ..maths.arrays import UP, point_of
from ..motion import Motion
from .mending import MOST_ON_ANOTHER
from .planting import plant
from .retarget import retargeted
from .roll import RollingFoot
from .touches import without_instants

_AFOOT = "walk", "sidle", "jump", "step_over"  # in other stretches a foot may be on a rung, a wall or its toes


def transferred(motion: Motion, body: Body, fps: float) -> Motion:
    """Lengths are scaled by the legs."""
    times = motion.times
    down = np.zeros((len(SIDES), len(times)), bool)
    for contact in (each for each in motion.contacts if each.limb.startswith("foot")):
        down[SIDES.index(contact.limb[-1])] |= (times >= contact.start) & (times <= contact.end)
    for stretch in (each for each in motion.stretches if each.gait not in _AFOOT):
        down &= (times < stretch.start) | (times > stretch.end)
    down = without_instants(down)
    moved = plant(retargeted(motion, down, body), RollingFoot.both(body), down, fps, MOST_ON_ANOTHER)

    ratio = body.leg / motion.body.leg
    lowest = min((each.position[2] for each in motion.contacts), default=0.0) * ratio
    contacts = tuple(replace(each, position=point_of(ratio * np.array(each.position))) for each in motion.contacts)
    return replace(
        motion,
        body=body,
        pelvis=moved.pelvis + lowest * UP,
        local=moved.local,
        travel=motion.travel * ratio,
        bone_stretch=None,
        contacts=contacts,
    )
