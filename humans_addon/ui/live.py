"""Plans the shown character again after every change, in the background, and keys it too if Live is on."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from .. import api
from ..blender import footprints
from ..blender.bake import BakePlan, plan
from ..blender.changes import edited_ids, edited_ids_in_playback, ids_of
from ..blender.keys.roles import find_roles
from ..blender.scene import current_scene
from ..blender.state import is_being_edited, update
from ..blender.steps import Background, Steps, dismiss_worker
from ..blender.world.objects import path_names
from ..engine.check.finding import in_words
from ..engine.errors import HumansError
from ..engine.export.route import DrawnRoute, refused_route, route_of
from ..engine.job.job import Job
from . import binding, timeline
from .widgets import TAB

BAKING = "Baking. Esc cancels"
# Seconds between two turns.
_BUSY = 0.01
_WAITING = 0.25

_PROGRESS_STEPS = 50  # that are worth a redraw


class _SetKey(NamedTuple):
    """While this stays the same and none of its parts is touched, the ground need not be read again."""

    parts: frozenset[int]
    read_as: tuple[str | None, int | None, int]  # the world, and the job's and the scene's first frames


class Watcher:
    """An undo renews Blender's data, so everything here is forgotten before one."""

    def __init__(self) -> None:
        self.work: Background[Any] | None = None
        self._asked: Any = None  # what the last plan was of
        self._drawn: Any = None
        self.forget()

    def forget(self) -> None:
        self.cancel()
        self.route: DrawnRoute | None = None
        self.plan: BakePlan | None = None
        self.error = ""
        self.culprit: str | None = None  # the name of the object that the error is about
        timeline.forget()
        self.is_baking = False  # the work is that of the Bake button, whose operator advances it
        self._character = 0
        self._marks: dict[str, Any] = {}  # of the last bake, under its plan's fingerprint
        self._set: _SetKey | None = None  # of the plan's ground, until that is touched
        self._touched: set[int] = set()
        self._is_stale = self._is_ours = self._prints_due = False

    def cancel(self) -> None:
        if self.work is not None:
            with suppress(ReferenceError):
                self.work.cancel()
        self.work = None
        self._asked = None

    def wake(self) -> None:
        self._is_stale = True
        if not bpy.app.background and not bpy.app.timers.is_registered(_turn):
            bpy.app.timers.register(_turn, first_interval=_BUSY)

    def shows(self, armature: Any) -> bool:
        return armature is not None and armature.session_uid == self._character

    def route_for(self, armature: Any) -> DrawnRoute | None:
        return self.route if self.shows(armature) else None

    def hear(self, graph: Any, sort: Callable[[Any], set[int]]) -> None:
        if not self._is_ours and (edits := sort(graph)):
            self._touched |= edits
            self.wake()

    def turn(self) -> float | None:
        """Do a little of what is due. Returns the seconds until the next turn, or None if there is nothing to do."""
        armature = binding.active_armature(bpy.context)
        if self.is_baking or bpy.app.is_job_running("RENDER"):
            return _WAITING
        if not (self.shows(armature) and _is_wanted(armature)):
            self._switch_to(armature if armature and _is_wanted(armature) else None)
        if not self._character or is_being_edited(armature):
            self.cancel()
            return None
        with self.unwatched():
            self._advance(armature)
            if self._prints_due and not self.work and not timeline.is_dragging():
                self._settle_prints(armature)
        self.redraw_on_news()
        return _BUSY if self.work or self._is_stale else _WAITING if self._prints_due else None

    def redraw_on_news(self) -> None:
        """Drawing takes time from the work."""
        work = self.work
        news = id(self.route), self.error, self.is_baking, work and (work.is_slow, round(_PROGRESS_STEPS * work.share))
        if news != self._drawn:
            self._drawn = news
            _redraw()

    @contextmanager
    def unwatched(self) -> Iterator[None]:
        """Changes inside are not the user's."""
        update()
        self._is_ours = True
        try:
            yield
        finally:
            update()
            self._is_ours = False

    def planning(self, armature: Any, job: Job, same_set: bool = False) -> Steps[BakePlan]:
        if not self.shows(armature):
            self._switch_to(armature)
        key = _set_key(armature, job)
        planned = yield from plan(armature, job, self.plan, same_set)
        self.route = replace(route_of(planned.motion, planned.job), marks=self._marks.get(planned.fingerprint, ()))
        self.plan = planned
        self.error = ""
        self._set = key
        self._prints_due = True
        timeline.note_plan(armature, planned.motion)
        binding.show_markers(armature.humans)
        return planned

    def baking(self, armature: Any) -> Steps[api.Baked]:
        """What the Bake button does."""
        binding.follow_markers(armature.humans)
        job = binding.job_of(armature.humans, current_scene())
        self._touched = set()
        self._set = None  # it reads everything afresh
        baked = yield from self._keying((yield from self.planning(armature, job)))
        self._asked = job, armature.humans.live, self._set
        self.show_prints(armature)
        return baked

    def show_prints(self, armature: Any) -> None:
        self._prints_due = False
        if self.route and footprints.collection_of(armature):
            footprints.show_footprints(armature, self.route)

    def _settle_prints(self, armature: Any) -> None:
        """Not part of a bake, since it changes the job."""
        self.show_prints(armature)
        if self.route and footprints.collection_of(armature):
            footprints.settle_footprints(armature, self.route)
            self._is_stale = True

    def _switch_to(self, armature: Any) -> None:
        self._character = armature.session_uid if armature else 0
        self._asked = None
        self.route = None
        self.plan = None
        self.error = ""
        self._set = None
        if not self.is_baking:
            self.cancel()
            self._is_stale = True

    def _advance(self, armature: Any) -> None:
        try:
            # Keying and quick plans are left to finish, so that results keep coming during a drag.
            if self._is_stale and (self.work is None or self.work.is_slow):
                self._begin(armature)
            if self.work and self.work.advance():
                self.work = None
        except HumansError as problem:
            if self.work:  # a mistake in the job makes the plan under way stale
                self.work.cancel()
            self.work = None
            self.route = refused_route(problem)
            self.error = str(problem)
            self._prints_due = False
            self.culprit = getattr(problem, "object", None)
            if armature.humans.world and not armature.humans.commands:  # nobody has asked for the default walk
                self.route = None
                self.plan = None
                self.error = ""
        except ReferenceError:  # the user has deleted something that the work was using
            self.cancel()
            self._is_stale = True

    def _begin(self, armature: Any) -> None:
        self._is_stale = False
        scene = current_scene()
        touched = self._touched
        self._touched = set()
        if self._set and self._set.parts & touched:
            self._set = None
        before = self._asked
        self._asked = None  # it stays so if the job has a mistake
        job = binding.job_of(armature.humans, scene)
        key = _set_key(armature, job)
        asked = job, armature.humans.live, key
        guides = [armature, *filter(None, map(scene.objects.get, job.objects))]
        if asked != before or (ids_of(guides) | key.parts) & touched:
            self.cancel()
            self.work = Background(self._following(armature, job, key == self._set))
        self._asked = asked

    def _following(self, armature: Any, job: Job, same_set: bool) -> Steps[None]:
        planned = yield from self.planning(armature, job, same_set)
        tweaking = armature.animation_data and armature.animation_data.use_tweak_mode
        if armature.humans.live and not tweaking and armature.humans.baked != planned.fingerprint:
            yield from self._keying(planned)

    def _keying(self, planned: BakePlan) -> Steps[api.Baked]:
        baked = yield from api.keying(planned)
        _remember(baked, planned)
        marks = tuple((np.array(each.place), f"{each.frame}: {in_words(each.limb)}") for each in baked.findings)
        self._marks = {planned.fingerprint: marks}
        self.route = self.route and replace(self.route, marks=marks)
        return baked


def _redraw() -> None:
    for area in _views():
        area.tag_redraw()


def _views() -> list[Any]:
    windows = bpy.context.window_manager.windows
    return [area for window in windows for area in window.screen.areas if area.type == "VIEW_3D"]


def shows_tab(area: Any) -> bool:
    sidebars = (region for region in area.regions if region.type == "UI" and region.width > 1)
    return any(region.active_panel_category == TAB for region in sidebars)


def _is_wanted(armature: Any) -> bool:
    drawn = armature.humans.show_route and (bpy.app.background or any(map(shows_tab, _views())))
    return bool(armature.humans.live or drawn)


def _set_key(armature: Any, job: Job) -> _SetKey:
    world = armature.humans.world
    paths = path_names(job)
    own = {armature, *armature.children_recursive}
    members = [item for item in world.all_objects if item not in own and item.name not in paths] if world else []
    props = [item for item in current_scene().objects if item.name in job.props]
    members += [part for item in props for part in (item, *item.children_recursive)]
    return _SetKey(ids_of(members), (job.world, job.start_frame, current_scene().frame_start))


def _remember(baked: api.Baked, planned: BakePlan) -> None:
    with suppress(HumansError):  # the bake has said so
        find_roles(baked.character, baked.job.arms)
    settings = baked.character.armature.humans
    motion = baked.motion
    settings.outcome = "\n".join([f"Baked {motion.times[-1]:.1f} s, {len(motion.times)} frames", *baked.notices])
    settings.digest = motion.digest
    settings.baked = planned.fingerprint
    settings.version = binding.VERSION
    settings.events = json.dumps(timeline.events_of(motion))
    places: dict[str, Any] = {each.text: (each.frame, each.object) for each in baked.findings}
    places |= {notice: timeline.place_of(settings, notice) for notice in motion.notices}
    settings.notice_places = json.dumps(places)
    binding.show_markers(settings)


watcher = Watcher()


def _watch_markers() -> float:
    """Blender tells nobody that a marker has moved."""
    armature = binding.active_armature(bpy.context)
    if armature is None or watcher.is_baking or not armature.humans.commands or armature.library:
        return _WAITING
    if not timeline.shows_markers_of(armature) and any(map(shows_tab, _views())):
        binding.show_markers(armature.humans)
    elif binding.follow_markers(armature.humans):
        bpy.ops.ed.undo_push(message="Retime Command")
        _redraw()
    return _WAITING


def _turn() -> float | None:
    return watcher.turn()


@bpy.app.handlers.persistent
def _changed(scene: Any, graph: Any) -> None:
    watcher.hear(graph, edited_ids)


@bpy.app.handlers.persistent
def _played(scene: Any, graph: Any) -> None:
    if graph.mode == "VIEWPORT" and (watcher.plan or watcher.work or watcher.error):
        watcher.hear(graph, edited_ids_in_playback)


@bpy.app.handlers.persistent
def _leaving(*_: Any) -> None:
    watcher.forget()


@bpy.app.handlers.persistent
def _arrived(*_: Any) -> None:
    watcher.wake()


_HANDLERS = {"depsgraph_update_post": _changed, "frame_change_post": _played} | {
    f"{event}_{when}": handler
    for event in ("load", "undo", "redo")
    for when, handler in (("pre", _leaving), ("post", _arrived))
}


def register() -> None:
    binding.listeners.append(watcher.wake)
    if not bpy.app.background:
        bpy.app.timers.register(_watch_markers, first_interval=_WAITING, persistent=True)
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).append(handler)


def unregister() -> None:
    watcher.forget()
    dismiss_worker()
    binding.listeners.remove(watcher.wake)
    for name, handler in _HANDLERS.items():
        getattr(bpy.app.handlers, name).remove(handler)
    for timer in filter(bpy.app.timers.is_registered, (_turn, _watch_markers)):
        bpy.app.timers.unregister(timer)
