"""Commands in words, for lists and markers."""

from collections.abc import Sequence
from pathlib import PurePath

from ..style.styles import NEUTRAL, Style, weights_of
from .job import Command, Place

_AND = " and "
_RUNNING = 2.1  # m/s
_USUAL_SPEEDS = {"walk": (0.95, 1.6), "run": (2.5, 4.5)}
_SLIGHT = 40  # degrees, of a turn
_AROUND = 135
_COURSES = (
    "forward",
    "forward and to the left",
    "sideways to the left",
    "backward and to the left",
    "backward",
    "backward and to the right",
    "sideways to the right",
    "forward and to the right",
)
_DEEDS = {
    "wait": "stands still",
    "turn": "turns to face {thing}",
    "follow": "{gait} along a path",
    "go": "{gait} to {thing}",
    "sit": "sits down on {thing}",
    "stand": "stands up",
    "pick_up": "picks up {thing}",
    "put_down": "puts something down",
    "open": "opens {thing} and passes through",
    "play": "does something else",
}


def caption(command: Command) -> str:
    """A command in a few words, such as "Walk 1.2 m/s for 3 s"."""
    has_prop = command.prop is not None and command.do != "put_down"
    words = [
        command.do.replace("_", " ").title(),
        has_prop and f"{'on ' * (command.do == 'sit')}{_named(command.prop or '')}",
        command.action is not None and _named(command.action),
        command.path is not None and _named(command.path),
        command.to is not None and f"{'on' if command.do == 'put_down' else 'to'} {_named(command.to)}",
        bool(command.via) and f"via {', '.join(map(_named, command.via))}",
        command.near is not None and f"within {command.near:.3g} m",
        command.height is not None and f"{command.height:.3g} m high",
        command.arrive is not None and f"by {command.arrive:.4g} s",
        command.speed is not None and f"{command.speed:.3g} m/s",
        command.direction and f"toward {command.direction:.4g}°",
        command.seconds is not None and f"for {command.seconds:.4g} s",
        command.distance is not None and f"for {command.distance:.4g} m",
        command.by is not None and f"{abs(command.by):.5g}° {'left' if command.by >= 0 else 'right'}",
        command.face is not None and f"{'to' if command.do == 'turn' else 'and'} face {_named(command.face)}",
        command.look is not None and f"looking at {_named(command.look)}",
        command.effort is not None and f"at effort {command.effort:.2g}",
        command.style is not None and f"({_style_names(command.style)})",
    ]
    return " ".join(word for word in words if isinstance(word, str) and word)


def sentence(commands: Sequence[Command], style: Style = NEUTRAL) -> str:
    """What a person who obeys them does, as a text-to-motion data set would put it."""
    phrases: list[str] = []
    for before, command in zip((None, *commands), commands, strict=False):
        stands_already = command.do == "stop" and (before is None or before.do in ("stop", "wait", "go", "follow"))
        if not stands_already and [phrase := _phrase(command)] != phrases[-1:]:
            phrases.append(phrase)
    *first, last = phrases or ["stands still"]
    deeds = f"{', '.join(first)}{',' * (len(first) > 1)} then {last}" if first else last
    names = [PurePath(name).stem for name in weights_of(style) if name != NEUTRAL]
    return f"A person {deeds}{f', in a {_AND.join(names)} style' if names else ''}."


def _phrase(command: Command) -> str:
    gait = "runs" if command.do == "run" or (command.speed or 0) > _RUNNING else "walks"
    if command.do in ("walk", "run"):
        verb = f"{command.do}s"
        slow, quick = _USUAL_SPEEDS[command.do]
        speed = slow if command.speed is None else command.speed
        pace = " slowly" * (speed < slow) + " quickly" * (speed > quick)
        return f"{verb} {_COURSES[round(command.direction / 45) % len(_COURSES)]}{pace}"
    if command.do == "turn" and command.face is None:
        angle = command.by or 0.0
        side = "left" if angle >= 0 else "right"
        if abs(angle) > _AROUND:
            return f"turns around to the {side}"
        return f"turns {'slightly ' * (abs(angle) < _SLIGHT)}{side}"
    thing = _named(command.prop or command.to or command.face or "")
    return _DEEDS.get(command.do, command.do.replace("_", " ") + "s").format(gait=gait, thing=thing)


def _named(place: Place) -> str:
    return (place or "...") if isinstance(place, str) else "a point"


def _style_names(style: Style) -> str:
    return " + ".join(PurePath(name).stem or "..." for name in weights_of(style))
