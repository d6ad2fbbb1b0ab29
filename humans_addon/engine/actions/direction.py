"""What a command means by an Empty or a character."""

from dataclasses import replace

from ..job.job import Command
from ..maths.arrays import length, point_of
from ..maths.plane import ahead, raised
from .locomotion.action import Locomotion

# Metres, on the standard leg.
_COMPANY = 1.0  # that is kept from another character
_ON_THE_MARK = 0.35
_FAR = 1e4  # to a point that stands for a direction


def directed(walk: Locomotion, command: Command) -> Command:
    """Someone who stands on an Empty and is to face it, faces as it does. Nobody walks into someone else."""
    body = walk.context.body
    tracks = walk.context.world.tracks
    other = tracks.get(command.path or command.to) if command.do in ("go", "follow") else None  # type: ignore[arg-type]
    if other and other.is_character and command.near is None:
        command = replace(command, near=_COMPANY * body.size)
    mark = tracks.get(command.face)  # type: ignore[arg-type]
    if mark is None or mark.front is None or command.near:
        return command
    point = walk.where(command.face or "")
    is_on_it = command.do == "turn" and length((point - walk.halt()[0]) * [1, 1, 0]) < _ON_THE_MARK * body.size
    if not is_on_it and command.face != command.to:
        return command
    return replace(command, face=point_of(body.placement.to_world(point) + _FAR * raised(ahead(mark.front), 0.0)))
