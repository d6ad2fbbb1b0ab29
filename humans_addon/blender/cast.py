"""The order in which several characters are baked, when some of their jobs name others."""

from collections.abc import Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from typing import Any

from ..engine.errors import JobError
from ..engine.job.job import Job, Place
from ..engine.values import listed
from .world.objects import find_object, influences


def baking_order(jobs: Mapping[Any, Job]) -> list[Any]:
    """Each comes after those that it goes to, follows or faces, and else in the order given.

    One that looks at or reaches for a later one comes a second time, so two can look at each other.
    """
    guides = {armature: _among(_guiding(job), jobs) - {armature} for armature, job in jobs.items()}
    named = {armature: _among(job.objects, jobs) - {armature} for armature, job in jobs.items()}
    try:
        return _sorted(named)
    except CycleError:
        pass
    try:
        order = _sorted(guides)
    except CycleError as cycle:
        names = listed([f'"{each.name}"' for each in cycle.args[1][1:]], "and")
        raise JobError(f"{names} go to or follow each other, so none can be first; send one to an Empty") from None
    return order + [each for place, each in enumerate(order) if named[each] & set(order[place:])]


def _sorted(needs: Mapping[Any, set[Any]]) -> list[Any]:
    sorter = TopologicalSorter(needs)
    sorter.prepare()
    order: list[Any] = []
    while sorter.is_active():
        ready = sorter.get_ready()
        order += [each for each in needs if each in ready]
        sorter.done(*ready)
    return order


def _guiding(job: Job) -> list[Place | None]:
    return [place for each in job.commands or () for place in (each.to, each.path, *each.via)]


def _among(places: Iterable[Place | None], armatures: Iterable[Any]) -> set[Any]:
    """Those that place any of these objects."""
    items = [find_object(place) for place in places if isinstance(place, str)]
    return {source for item in items for source in (*influences(item), item.find_armature())} & set(armatures)
