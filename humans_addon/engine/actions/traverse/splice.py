"""An itinerary's walks and crossings as one motion."""

import math
import re
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...job.job import COMMAND_FIELDS
from ...maths.arrays import Array
from ...maths.signals import ease
from ...motion import Contact, Event, Motion, Stretch
from ...motion.editing import sampled
from ...navigation.potential import WALK
from ..locomotion.performer import LEFT_OUT
from .itinerary import JOIN, Crossing, Itinerary
from .playing.joins import blended
from .playing.motion import motion_of
from .walks import ROUTE, Walk

_SIGNALS = ("pelvis", "local", "travel", "heading", "phase", "running")


def splice(itinerary: Itinerary, times: Array) -> Motion:
    last = float(times[-1])
    cuts = [0.0, *(time for crossing in itinerary.crossings for time in (crossing.start, crossing.end)), math.inf]
    parts, stretches = [], []
    for index, (start, end) in enumerate(pairwise(cuts)):
        if start > last:
            break
        # One more sample at the very end, so that no part is empty and each has all of its contacts.
        own = np.append(times[(times >= start) & (times < end)], min(end, last))
        if index % 2:
            crossing = itinerary.crossings[index // 2]
            parts.append(_crossing(crossing, itinerary.walks[index // 2], itinerary.walks[index // 2 + 1], own))
            stretches.append(Stretch(crossing.performance.score.stances[1].gait, start, min(end, last)))
        else:
            parts.append(_walk(itinerary.walks[index // 2], own))
            stretches.append(Stretch(WALK, start, min(end, last)))
    signals = {name: np.concatenate([getattr(part, name)[:-1] for part in parts]) for name in _SIGNALS}
    signals["heading"] = np.unwrap(signals["heading"])
    notices = (notice for part in parts for notice in part.notices if not _is_spurious(notice, part is parts[-1]))
    return Motion(
        body=parts[0].body,
        times=times,
        contacts=_merged([contact for part in parts for contact in part.contacts], last),
        events=tuple(
            sorted((e for part in parts for e in part.events if e.time <= last), key=lambda event: event.time)
        ),
        landings=tuple(landing for part in parts for landing in part.landings),
        stretches=tuple(stretches),
        notices=tuple(dict.fromkeys((*notices, *itinerary.notices))),
        **signals,
    )


def _is_spurious(notice: str, last: bool) -> bool:
    """A footprint that one walk leaves out belongs to a later one."""
    return LEFT_OUT in notice and not last


def _walk(walk: Walk, times: Array) -> Motion:
    """With the events of the user's commands, and not of those that the planner added."""
    motion, commands, events = walk.sample(times), list(walk.commands), []
    for event in motion.events:
        index = next((i for i, command in enumerate(commands) if command.do == event.kind), None)
        if event.kind not in COMMAND_FIELDS or index is None:
            events.append(event)
            continue
        added = walk.start and len(walk.commands) - len(commands) + index < 2
        command, commands = commands[index], commands[index + 1 :]
        events += [] if added else [replace(event, kind="go") if (command.path or "").startswith(ROUTE) else event]
    notices = tuple(re.sub(f"'{ROUTE} \\d+'", "its goal", notice) for notice in motion.notices)
    return replace(motion, events=tuple(events), notices=notices)


def _crossing(crossing: Crossing, before: Walk, after: Walk, times: Array) -> Motion:
    figure = crossing.performance.site.figure
    motion, join = motion_of(crossing.performance, times, crossing.start), JOIN * math.sqrt(figure.size)
    for walk, since in ((before, times - crossing.start), (after, crossing.end - times)):
        if (near := since < join).any():
            part = blended(sampled(motion, near), walk.sample(times[near]), ease(1 - since[near] / join))
            for name in _SIGNALS[:4]:
                getattr(motion, name)[near] = getattr(part, name)
    events = [Event(crossing.start, crossing.performance.score.stances[1].gait)]
    for contact in motion.contacts:
        events += [Event(contact.start, "land", contact.limb)] * (contact.start > crossing.start + 1e-6)
        events += [Event(contact.end, "lift", contact.limb)] * (contact.end < crossing.end - 1e-6)
    return replace(motion, events=tuple(events), phase=np.zeros(len(times)), running=np.zeros(len(times)))


def _merged(contacts: list[Contact], last: float) -> tuple[Contact, ...]:
    """A foot that stands through a join has one contact. A walk's stand begins before the crossing's last landing."""
    merged: list[Contact] = []
    latest: dict[str, int] = {}
    for contact in contacts:
        index = latest.get(contact.limb)
        if index is not None and contact.start <= merged[index].end + 1e-6:
            merged[index] = replace(merged[index], end=contact.end)
        else:
            latest[contact.limb] = len(merged)
            merged.append(contact)
    kept = (replace(contact, end=min(contact.end, last)) for contact in merged if contact.start <= last)
    return tuple(sorted(kept, key=lambda contact: contact.start))
