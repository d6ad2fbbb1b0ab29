"""Commands become actions, and the actions one motion.

Locomotion is the action to which every other returns. When a command falls due, its planner gets the locomotion that is
under way, asks it to arrive in the state that it needs, and returns the actions that follow, the last being locomotion
again. Nothing is planned before it is due, so a stream and a bake agree.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import replace

import numpy as np

from .actions.action import Action, Context, Meter, named
from .actions.direction import directed
from .actions.gestures.doorway import plan_open
from .actions.gestures.leaving import check_hands, leave
from .actions.gestures.seating import plan_sit, plan_stand
from .actions.gestures.taking import plan_pick_up, plan_put_down
from .actions.go.plan import plan_go
from .actions.jump.plan import plan_jump
from .actions.locomotion.action import Locomotion
from .actions.play import plan_play
from .actions.stage import Stage
from .actions.timing import Planner, in_time, note_steps, obeyed
from .body.body import Body
from .job.job import Command, Job, Target
from .job.timeline import CommandQueue
from .maths.arrays import Reals
from .maths.signals import ease
from .motion import Contact, Event, Kind, Motion, Notice, Stretch
from .motion.editing import joined, merged, sampled
from .reach import finish
from .reach.cues import Cues
from .scene.ground import Ground
from .scene.world import World
from .style.settings import ORDINARY_EFFORT

# Locomotion obeys every other command by itself.
PLANNERS: dict[str, Planner] = {
    "go": plan_go,
    "jump": plan_jump,
    "sit": plan_sit,
    "stand": plan_stand,
    "pick_up": plan_pick_up,
    "put_down": plan_put_down,
    "open": plan_open,
    "play": plan_play,
}
_LASTING = ("walk", "run", "move", "stop")  # until the next command, as does a sit without `seconds`
_HANDOVER = 0.5  # seconds


class Sequencer:
    """One character, from time 0 on. The job gives its settings and any commands known in advance.

    A `beat` of (seconds from one landing to the next, share of the stride that a foot is down) fixes the gait's rhythm.
    """

    def __init__(
        self,
        body: Body,
        job: Job,
        world: World | None = None,
        progress: Callable[[float], None] | None = None,
        beat: tuple[float, float] | None = None,
    ) -> None:
        self.time = 0.0
        self._job = job
        queue = CommandQueue(job.commands or ())
        self._stage = Stage(body, world or World())
        self._context = Context(body, job, self._stage.world, Ground(world, body), queue, Meter(progress), self._stage)
        self._walk = Locomotion.first(self._context, beat)
        self._actions: list[Action] = []  # those before the walk that are not over yet
        self._cues = Cues()
        self._busy: list[tuple[Collection[str], Stretch]] = []  # the limbs that actions need
        self._effort = job.effort  # the most so far
        self._start = 0.0  # of the first action that is not over
        self._reported = -math.inf  # events up to this time have been handed out
        self._commands: list[Event] = []  # the events of those that have been planned but not reported
        self._down: tuple[Contact, ...] = ()  # the contacts that last beyond what has been reported
        self._notices: list[Notice] = []  # of the actions that are over
        if self._stage.world.movements:
            self._walk.meet(self._context.at(0.0, np.zeros(3), {}))
            note_steps(self._walk)

    def send(self, command: Command) -> None:
        """Queue a command with a time that is not yet past."""
        self._context.queue.interject(command)

    def outcome(self) -> tuple[float, bool]:
        """Plans all the commands sent so far. Returns when they are done, and whether the character then moves."""
        self._plan_until(math.inf)
        ends = [each.end for each in self._stage.gestures if each.end < math.inf]
        ends += [each.end + each.fade for each in self._cues.targets if each.end is not None]
        return max([self._walk.done, *ends]), self._walk.is_endless

    def sample(self, times: Reals) -> Motion:
        """Move on to the last of `times`, which rise from now, and return the poses at all of them."""
        now = float(times[-1])
        self._plan_until(now)
        parts, stretches = self._play(times)
        motion = joined(parts)
        contacts = merged((*self._down, *motion.contacts))
        events = [event for event in self._commands if event.time <= now]
        self._commands = [event for event in self._commands if event.time > now]
        notices = [*self._notices, *(notice for action in (*self._actions, self._walk) for notice in action.notices)]
        motion = replace(
            motion,
            contacts=contacts,
            events=tuple(sorted((*events, *motion.events), key=lambda event: event.time)),
            stretches=tuple(stretches),
            notices=tuple(dict.fromkeys(notices)),
            urgent=self._effort > ORDINARY_EFFORT,
        )
        since = self._reported
        self.time = self._reported = now
        self._down = tuple(contact for contact in contacts if contact.end >= now)
        free = self._freedom(times)
        self._forget()
        return self._finished(motion, since, free)

    def _finished(self, motion: Motion, since: float, free: Reals) -> Motion:
        """With the gestures, on whatever carries it, and with its looks and targets."""
        stage = self._stage
        motion = stage.ride.applied(stage.recorded(stage.posed(motion), since))
        targets, notices = self._targets()
        ground = self._context.ground if stage.is_still else stage.still_ground()
        motion = replace(
            motion,
            contacts=named(motion.contacts, ground),
            landings=named(motion.landings, ground),
            notices=(*motion.notices, *notices),
        )
        motion = finish(motion, replace(self._job, targets=targets), stage.with_props(motion), free, self._cues.looks)
        self._cues.forget(self.time)
        return replace(motion, moved=stage.moved(motion)) if stage.gestures else motion

    def _freedom(self, times: Reals) -> Reals:
        """1 well within locomotion, and 0 in the other actions, which need the trunk themselves."""
        free = np.zeros(len(times))
        start = self._start or -math.inf
        for action in (*self._actions, self._walk):
            if isinstance(action, Locomotion):
                free += ease((times - start) / _HANDOVER) * ease((action.end - times) / _HANDOVER)
            start = action.end
        for gesture in self._stage.stretches:
            free *= 1 - ease((times - gesture.start) / _HANDOVER) * ease((gesture.end - times) / _HANDOVER)
        return free

    def _plan_until(self, time: float) -> None:
        while command := self._walk.next_command(time):
            now = self._walk.time_of(command)
            self._effort = max(self._effort, command.effort or 0.0)
            self._cues.begin(command, now, 1.0 if command.look is None else self._walk.side_of(command.look))
            if command.prop is not None:  # these take a while
                self._context.meter.reach(len(self._commands) / (len(self._commands) + len(self._context.queue) + 1))
            leave(self._walk, command)
            planner = PLANNERS.get(command.do, obeyed)
            actions, self._walk = in_time(self._walk, directed(self._walk, command), planner)
            check_hands(self._context, actions)
            note_steps(self._walk)
            for action in actions:
                start = self._actions[-1].end if self._actions else self._start
                self._busy += [(action.limbs, Stretch(action.name, start, action.end))] * bool(action.limbs)
                self._actions.append(action)
            lasts = command.do in _LASTING or (command.do == "sit" and command.seconds is None)
            if not lasts and not self._walk.resumes:
                self._cues.finish(command, self._walk.done)
            is_open = self._walk.resumes or (self._walk.is_endless and command.seconds is command.distance is None)
            self._commands.append(Event(now, command.do, done=math.inf if is_open else self._walk.done))

    def _targets(self) -> tuple[tuple[Target, ...], list[Notice]]:
        """The job's and its commands', cut to when their limbs are free: nobody climbs with a tray in both hands."""
        targets = (*self._job.targets, *self._cues.targets)
        notices = []
        holding = [
            ([f"hand.{side}" for side in each.hands], Stretch(f'hold "{each.prop}"', each.start, each.end))
            for each in self._stage.gestures
        ]
        for limbs, span in (*self._busy, *holding):
            kept: list[Target] = []
            for target in targets:
                left = target.without(span.start, span.end) if target.limb in limbs else (target,)
                kept += left
                if left != (target,):
                    until = "on" if span.end == math.inf else f"to {span.end:.1f} s"
                    text = f"{target.limb} lets go of its target from {span.start:.1f} {until}, to {span.gait}"
                    notices.append(Notice(text, Kind.LET_GO, span.start))
            targets = tuple(kept)
        return targets, list(dict.fromkeys(notices))

    def _play(self, times: Reals) -> tuple[list[Motion], list[Stretch]]:
        """Each action's share of the times."""
        parts = []
        stretches = []
        start = self._start
        now = float(times[-1])
        for action in (*self._actions, self._walk):
            since = max(self._reported, start) if start else self._reported
            own = times[(times >= start) & (times < action.end)]
            ends = max(since, 0.0), min(action.end, now)
            stretches += action.stretches(*ends) if isinstance(action, Locomotion) else [Stretch(action.name, *ends)]
            if action.end > now:
                parts.append(action.sample(own, since))
                break
            # One more sample at its very end, so that it reports all of its contacts.
            parts.append(sampled(action.sample(np.append(own, action.end), since), np.arange(len(own))))
            start = action.end
        return parts, stretches

    def _forget(self) -> None:
        while self._actions and self._actions[0].end <= self.time:
            over = self._actions.pop(0)
            self._start = over.end
            self._notices += over.notices
        if not self._actions:
            self._walk.forget(self.time)
