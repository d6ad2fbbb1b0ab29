"""The Bake button, and what it shares with other buttons whose work takes a while."""

from typing import Any

import bpy

from .. import api
from ..blender.cast import baking_order
from ..blender.steps import Background, Steps, finish
from ..engine.errors import HumansError
from .binding import active_armature, directed_characters, job_of
from .live import BAKING, watcher
from .operators import CharacterOperator, sentence

_TICK = 0.01  # seconds between two slices of the work
_VIEWING = ("MOUSEMOVE", "MIDDLEMOUSE", "WHEEL", "TRACKPAD", "NDOF", "NUMPAD", "TIMER")  # nothing that edits gets by


class LongOperator(CharacterOperator):
    """From a script it works at once. Pressed, it shows its progress, the view can be moved, and Esc cancels it."""

    on_escape = "CANCELLED"  # "FINISHED" where part of the work stays, so that it gets an undo step

    def steps(self, context: Any, armature: Any) -> Steps[Any]:
        raise NotImplementedError

    def announce(self, context: Any, result: Any) -> None:
        """Tell the user of what the steps returned."""

    def run(self, context: bpy.types.Context, armature: Any) -> None:
        watcher.cancel()
        with watcher.unwatched():
            finish(self._all_steps(context))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        watcher.cancel()
        watcher.work = Background(self._all_steps(bpy.context))
        watcher.is_baking = True
        self._timer = context.window_manager.event_timer_add(_TICK, window=context.window)
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set(BAKING)
        return {"RUNNING_MODAL"}

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[Any]:
        if event.type not in ("ESC", "TIMER"):
            return {"PASS_THROUGH" if event.type.startswith(_VIEWING) else "RUNNING_MODAL"}
        outcome = self.on_escape
        try:
            if event.type == "TIMER" and watcher.work:
                with watcher.unwatched():
                    outcome = "FINISHED" if watcher.work.advance() else "PASS_THROUGH"
        except HumansError as problem:
            self.report({"ERROR"}, sentence(str(problem)))
        finally:
            if outcome != "PASS_THROUGH":
                self.cancel(context)
            watcher.redraw_on_news()
        return {outcome}

    def cancel(self, context: bpy.types.Context) -> None:
        if watcher.work:
            watcher.work.cancel()
        watcher.work = None
        watcher.is_baking = False
        context.window_manager.event_timer_remove(self._timer)
        if context.workspace:
            context.workspace.status_text_set(None)

    def _all_steps(self, context: Any) -> Steps[None]:
        result = yield from self.steps(context, active_armature(context))
        if context.mode not in ("OBJECT", "POSE"):
            bpy.ops.object.mode_set(mode="OBJECT")  # an undo step of an edit or paint mode would not hold the action
        self.announce(context, result)


class HUMANS_OT_bake(LongOperator):
    bl_idname = "humans.bake"
    bl_label = "Bake"
    bl_description = "Animate the character with ordinary keys. This replaces its last bake and keeps your own actions"

    def steps(self, context: Any, armature: Any) -> Steps[api.Baked]:
        return watcher.baking(armature)

    def announce(self, context: Any, result: api.Baked) -> None:
        self.report_outcome(result.character.armature.humans.outcome.splitlines())


class HUMANS_OT_bake_all(LongOperator):
    bl_idname = "humans.bake_all"
    bl_label = "Bake All"
    bl_description = "Bake every character that has commands, each after those that it goes to, follows or looks at"
    on_escape = "FINISHED"

    def steps(self, context: Any, armature: Any) -> Steps[list[str]]:
        jobs = {each: job_of(each.humans, context.scene) for each in directed_characters(context)}
        order = baking_order(jobs)
        for each in order:
            try:
                yield from watcher.baking(each)
            except HumansError as problem:
                raise HumansError(f"{each.name}: {problem}") from None
        return [each.name for each in dict.fromkeys(order)]

    def announce(self, context: Any, result: list[str]) -> None:
        self.report({"INFO"}, f"Baked {', '.join(result)}")


CLASSES = (HUMANS_OT_bake, HUMANS_OT_bake_all)
