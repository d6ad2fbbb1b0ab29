"""A repair's contacts as markers on the timeline, which the user can move, delete and add to."""

import re
from collections.abc import Iterable
from typing import Any

from ..engine.body.body import SIDES
from ..engine.errors import HumansError
from ..engine.motion import Contact
from ..engine.repair import Footfall
from .scene import frame_rate

_NAME = re.compile(r"(?:◆ )?([LR]) (down|up)", re.IGNORECASE)
_RECORD = "humans_contacts"  # the scene's custom property: whose contacts they are, and how we laid them
_VERSION = 1


def show_contacts(scene: Any, source: str, first_frame: int, contacts: Iterable[Contact]) -> None:
    clear_contacts(scene)
    for contact in contacts:
        for word, time in (("down", contact.start), ("up", contact.end)):
            frame = first_frame + round(time * frame_rate(scene))
            scene.timeline_markers.new(f"◆ {contact.limb[-1]} {word}", frame=frame).select = False
    scene[_RECORD] = {"version": _VERSION, "source": source, "laid": repr(_marks(scene))}


def clear_contacts(scene: Any) -> None:
    for marker in [marker for marker in scene.timeline_markers if _NAME.fullmatch(marker.name) and not marker.camera]:
        scene.timeline_markers.remove(marker)
    scene.pop(_RECORD, None)


def has_contacts(scene: Any) -> bool:
    return _RECORD in scene


def corrected_contacts(scene: Any, source: str, first_frame: int) -> list[Footfall] | None:
    """As the markers have them; None unless they are that source's, and the user has changed them."""
    record = scene.get(_RECORD)
    marks = _marks(scene)
    if record is None or record.get("source") != source or record.get("laid") == repr(marks):
        return None
    footfalls = []
    for side in SIDES:
        own = [(frame, word) for frame, word, foot in marks if foot == side]
        for number, (frame, word) in enumerate(own):
            wanted = ("down", "up")[number % 2]
            if word != wanted or (word == "down" and number == len(own) - 1):
                raise HumansError(
                    f'the marker "{side} {word}" on frame {frame} has no partner; '
                    f'each "{side} down" needs one "{side} up" after it'
                )
        times = [(frame - first_frame) / frame_rate(scene) for frame, _ in own]
        footfalls += [Footfall(f"foot.{side}", start, end) for start, end in zip(times[::2], times[1::2], strict=True)]
    return footfalls


def _marks(scene: Any) -> list[tuple[int, str, str]]:
    """Each one's frame, word and side, in the order of time."""
    named = ((marker.frame, _NAME.fullmatch(marker.name)) for marker in scene.timeline_markers)
    return sorted((frame, match[2].lower(), match[1].upper()) for frame, match in named if match)
