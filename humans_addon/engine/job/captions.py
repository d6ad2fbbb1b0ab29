"""Commands in words, for lists and markers."""

from pathlib import PurePath

from ..style.styles import Style, weights_of
from .job import Command, Place


def caption(command: Command) -> str:
    """A command in a few words, such as "Walk 1.2 m/s for 3 s"."""
    words = [
        command.do.replace("_", " ").title(),
        command.do != "put_down"
        and command.prop is not None
        and f"{'on ' * (command.do == 'sit')}{_named(command.prop)}",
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


def _named(place: Place) -> str:
    return (place or "...") if isinstance(place, str) else "a point"


def _style_names(style: Style) -> str:
    return " + ".join(PurePath(name).stem or "..." for name in weights_of(style))
