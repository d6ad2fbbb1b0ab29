"""Commands become actions, and the actions one motion.

Locomotion is the action to which every other returns. When a command falls due, its planner gets the locomotion that is
under way, asks it to arrive in the state that it needs, and returns the actions that follow, the last being locomotion
again. Nothing is planned before it is due, so a stream and a bake agree.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from .actions.action import Action, Context, Meter
from .actions.go.plan import plan_go
from .actions.jump.plan import plan_jump
from .actions.locomotion.action import Locomotion
from .body.body import Body
from .job.job import Command, Job, Target
from .job.timeline import CommandQueue
from .maths.arrays import Array
from .maths.signals import ease
from .motion import Contact, Event, Kind, Motion, Notice, Stretch
from .motion.editing import joined, merged, sampled
from .reach import Look, finish
from .reach.aims import span
from .scene.ground import TOUCHING, Ground
from .scene.world import World
from .style.settings import ORDINARY_EFFORT

Planner: TypeAlias = Callable[[Locomotion, Command], tuple[list[Action], Locomotion]]

# Locomotion obeys every other command by itself.
PLANNERS: dict[str, Planner] = {"go": plan_go, "jump": plan_jump}
_ENDING = ("wait", "turn", "follow", "go", "jump")  # the others last until the next command
_GLANCE = 0.55  # seconds in which a look gets to its target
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
        self._job = job  # with its targets cut to when their limbs are free
        queue = CommandQueue(job.commands or ())
        self._context = Context(body, job, world or World(), Ground(world, body), queue, Meter(progress))
        self._walk = Locomotion.first(self._context, beat)
        self._actions: list[Action] = []  # those before the walk that are not over yet
        self._looks: list[Look] = []
        self._effort = job.effort  # the most so far
        self._start = 0.0  # of the first action that is not over
        self._reported = -math.inf  # events up to this time have been handed out
        self._commands: list[Event] = []  # the events of those that have been planned but not reported
        self._down: tuple[Contact, ...] = ()  # the contacts that last beyond what has been reported
        self._notices: list[Notice] = []  # of the actions that are over

    def send(self, command: Command) -> None:
        """Queue a command with a time that is not yet past."""
        self._context.queue.interject(command)

    def outcome(self) -> tuple[float, bool]:
        """Plans all the commands sent so far. Returns when they are done, and whether the character then moves."""
        self._plan_until(math.inf)
        return self._walk.done, self._walk.is_endless

    def sample(self, times: Array) -> Motion:
        """Move on to the last of `times`, which rise from now, and return the poses at all of them."""
        now = float(times[-1])
        self._plan_until(now)
        parts, stretches = self._play(times)
        motion = joined(parts)
        contacts = self._with_objects(merged((*self._down, *motion.contacts)))
        events = [event for event in self._commands if event.time <= now]
        self._commands = [event for event in self._commands if event.time > now]
        notices = [*self._notices, *(notice for action in (*self._actions, self._walk) for notice in action.notices)]
        motion = replace(
            motion,
            contacts=contacts,
            landings=self._with_objects(motion.landings),
            events=tuple(sorted((*events, *motion.events), key=lambda event: event.time)),
            stretches=tuple(stretches),
            notices=tuple(dict.fromkeys(notices)),
            urgent=self._effort > ORDINARY_EFFORT,
        )
        self.time = self._reported = now
        self._down = tuple(contact for contact in contacts if contact.end >= now)
        free = self._freedom(times)
        self._forget()
        looks, self._looks = self._looks, [each for each in self._looks if span(each.target)[1] > now]
        return finish(motion, self._job, self._context.world, free, looks)

    def _freedom(self, times: Array) -> Array:
        """1 well within locomotion, and 0 in the other actions, which need the trunk themselves."""
        free = np.zeros(len(times))
        start = self._start or -math.inf
        for action in (*self._actions, self._walk):
            if isinstance(action, Locomotion):
                free += ease((times - start) / _HANDOVER) * ease((action.end - times) / _HANDOVER)
            start = action.end
        return free

    def _plan_until(self, time: float) -> None:
        while command := self._walk.next_command(time):
            self._commands.append(Event(self._walk.time_of(command), command.do))
            self._effort = max(self._effort, command.effort or 0.0)
            self._look_for(command)
            if planner := PLANNERS.get(command.do):
                actions, self._walk = planner(self._walk, command)
                self._actions += actions
                self._free_limbs()
            else:
                self._walk.obey(command)
            if command.look is not None and command.do in _ENDING:
                self._end_look(self._walk.done)

    def _look_for(self, command: Command) -> None:
        """A look lasts as long as its command, and is held until the next one has taken over."""
        now = self._walk.time_of(command)
        if self._looks and ((end := self._looks[-1].target.end) is None or end > now - 1e-9):
            self._end_look(now + _GLANCE * (command.look is not None))
        if command.look is not None:
            target = Target("head", command.look, now + _GLANCE, fade=_GLANCE)
            self._looks.append(Look(target, self._walk.side_of(command.look)))

    def _end_look(self, end: float) -> None:
        target, shoulder = self._looks[-1]
        self._looks[-1] = Look(replace(target, end=end), shoulder)

    def _free_limbs(self) -> None:
        """Nobody climbs a ladder with a tray in both hands."""
        starts = (self._start, *(action.end for action in self._actions))
        for start, action in zip(starts, self._actions, strict=False):
            targets: list[Target] = []
            for target in self._job.targets:
                left = target.without(start, action.end) if target.limb in action.limbs else (target,)
                targets += left
                if left != (target,):
                    text = (
                        f"{target.limb} lets go of its target from {start:.1f} to {action.end:.1f} s, to {action.name}"
                    )
                    self._notices.append(Notice(text, Kind.LET_GO, start))
            self._job = replace(self._job, targets=tuple(targets))

    def _play(self, times: Array) -> tuple[list[Motion], list[Stretch]]:
        """Each action's share of the times."""
        parts, stretches = [], []
        start, now = self._start, float(times[-1])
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

    def _with_objects(self, contacts: tuple[Contact, ...]) -> tuple[Contact, ...]:
        ground = self._context.ground
        if not ground.solids.objects or all(contact.object for contact in contacts):
            return contacts
        points = np.array([contact.position for contact in contacts])
        touched = ground.solids.objects_at(points, TOUCHING * ground.body.leg)
        return tuple(
            replace(each, object=own.name if own else None) for each, own in zip(contacts, touched, strict=True)
        )

    def _forget(self) -> None:
        while self._actions and self._actions[0].end <= self.time:
            over = self._actions.pop(0)
            self._start = over.end
            self._notices += over.notices
        if not self._actions:
            self._walk.forget(self.time)
