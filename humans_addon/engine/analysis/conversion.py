"""Any sampled animation as a `Motion`, which can be cut, joined, keyed and played as an action."""

import numpy as np

from ..maths.arrays import vectors
from ..maths.signals import blur
from ..motion import Contact, Motion
from .clip import Clip

_SWAY = 0.5  # seconds on either side, over which the travel is averaged


def as_motion(clip: Clip, contacts: tuple[Contact, ...] = ()) -> Motion:
    """The clip's poses on the body's own bone lengths, with these contacts."""
    pelvis = clip.positions[:, 0]
    grounds = [(each.start, each.position[2]) for each in contacts if each.limb.startswith("foot")] or [(0.0, 0.0)]

    # The steady part is taken out first, or the average would lag at either end.
    steady = np.linspace(pelvis[0], pelvis[-1], len(clip))
    x, y, _ = steady.T + blur((pelvis - steady).T, max(round(_SWAY * clip.fps), 1))
    return Motion(
        body=clip.body,
        times=clip.times,
        pelvis=pelvis,
        local=np.stack([clip.local(joint) for joint in range(len(clip.body.joints))], axis=1),
        travel=vectors(x, y, np.interp(clip.times, *np.transpose(grounds))),
        heading=clip.heading,
        contacts=contacts,
    )
