"""What comes between a gesture and the next command."""

from ...errors import JobError
from ...job.job import Command
from ...maths.arrays import length
from ..action import Action, Context
from ..locomotion.action import Locomotion
from .seating import get_up
from .taking import carried_now

_STAYING = ("stop", "wait", "stand", "turn")
_AT_HAND = 1.0  # metres, on the standard leg: for a prop this near it stays where it is
_FLOWING = 0.35  # seconds before it would stand, at which it goes on


def leave(walk: Locomotion, command: Command) -> None:
    """The character gets up, and sidles out from between a chair and its table, before it goes anywhere."""
    get_up(walk, command)
    if walk.way_out is None or command.do in _STAYING:
        return
    body = walk.context.body
    if command.prop is None or length(walk.where(command.prop) - walk.halt()[0]) > _AT_HAND * body.size:
        walk.step_up(walk.way_out)
        walk.hold_commands(walk.done - _FLOWING * body.tempo)
        walk.skip_to(walk.done - _FLOWING * body.tempo)
        walk.way_out = None


def check_hands(context: Context, actions: list[Action]) -> None:
    """Nobody climbs a ladder with a cup in one hand."""
    for carry in carried_now(context):
        for action in actions:
            if any(f"hand.{side}" in action.limbs for side in carry.hands):
                raise JobError(
                    f'The character needs its hands to {action.name}, but carries "{carry.prop}"; put that down first'
                )
