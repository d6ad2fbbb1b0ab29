"""Whether a clip is a walk that people's figures can judge, and how near its curves come to theirs."""

from itertools import pairwise
from typing import Any

import numpy as np

from ..maths.arrays import Mask, length
from .footing import Footing
from .people import people
from .quality import Scan
from .strides import joint_curves

# Metres a second on the standard leg: the walks that are judged, and those that were captured.
JUDGED_SPEEDS = (0.6, 2.1)
CAPTURED_SPEEDS = (0.85, 1.7)
LEVEL = 0.05  # rise over run; the floor of a capture may tilt by half as much
_FLIGHT = 0.08  # the share of the time in the air that makes a run
_SIDEWAYS = 30  # degrees between the travel and the facing
_TURNING = 45  # degrees over the whole clip
_MOVING = 0.4  # of the top speed
_MOSTLY_MOVING = 0.5  # of the time
_SOME_STANDING = 0.1  # of the time, that is worth a notice
_SHORTEST_RUN = 1.0  # metres that a rise is spread over, so that one on the spot is no slope


def unlike_a_walk(scan: Scan) -> str | None:
    """What sets a clip apart from a walk straight ahead on level ground, if anything does."""
    if not scan.strides:
        return "it holds no whole stride"
    footing = scan.cycling
    moving = _moving(scan)
    if np.mean(~footing.bearing.any(0)[moving]) > _FLIGHT:
        return "both feet leave the ground, as in a run"
    if footing.floor is None and _steepness(footing) > LEVEL:
        return "the ground is not level"
    if np.degrees(np.median(np.abs(footing.clip.course[moving]))) > _SIDEWAYS:
        return "it goes sideways or backward"
    if moving.mean() < _MOSTLY_MOVING:
        return "it stands for most of the time"
    if not JUDGED_SPEEDS[0] <= (pace := _pace(scan)) <= JUDGED_SPEEDS[1]:
        return f"it is much {'slower' if pace < JUDGED_SPEEDS[0] else 'faster'} than people walk"
    return None


def walk_notices(scan: Scan) -> list[str]:
    """What weakens the comparison of a clip that is a walk."""
    notices = []
    if (standing := 1 - _moving(scan).mean()) > _SOME_STANDING:
        notices.append(f"The character stands for {standing:.0%} of the clip, which narrows its ranges.")
    if not CAPTURED_SPEEDS[0] <= _pace(scan) <= CAPTURED_SPEEDS[1]:
        notices.append("For its legs, this walk is slower or faster than any that it is compared with.")
    if np.degrees(np.ptp(scan.cycling.clip.heading[_moving(scan)])) > _TURNING:
        notices.append("This walk turns; those that it is compared with go straight.")
    return notices


def curves_beside_people(scan: Scan) -> dict[str, dict[str, Any]]:
    """Each joint's curve, people's band, and the RMS distance from their mean. Empty without a stride."""
    found = {}
    for name, curve in joint_curves(scan.cycling.clip, scan.strides).items():
        theirs = people()["curves"][name]
        distance = np.sqrt(np.mean((curve - theirs["mean"]) ** 2))
        found[name] = {"degrees": curve, "distance": distance, "people": theirs}
    return found


def _steepness(footing: Footing) -> float:
    """The steepest rise or fall between two footholds of one foot."""
    clip = footing.clip
    slopes = [0.0]
    for foot in footing.feet:
        for before, after in pairwise(foot.contacts):
            x, y, rise = np.subtract(after.position, before.position) * clip.scale
            slopes.append(float(abs(rise) / max(np.hypot(x, y), _SHORTEST_RUN)))
    return max(slopes)


def _moving(scan: Scan) -> Mask:
    speed = length(scan.cycling.clip.velocity)
    return speed >= _MOVING * speed.max()


def _pace(scan: Scan) -> float:
    """The speed at which the standard leg would walk alike: it goes with the root of the leg's length."""
    clip = scan.cycling.clip
    return float(np.median(length(clip.velocity)[_moving(scan)]) * np.sqrt(clip.scale))
