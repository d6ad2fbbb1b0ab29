"""The sketch of each move. Its numbers are key poses: seconds, metres from the obstacle, and radians."""

from collections.abc import Callable
from typing import NamedTuple

from ....navigation.feats import Move
from ....navigation.lane import Section
from ..sketch import Sketch
from . import drop, hang, leap, mantle, step, vault
from .take_off import LastStep


class Technique(NamedTuple):
    take_off: Callable[[Section, float], LastStep]  # for a body that would like to come at that speed
    sketch: Callable[[Sketch, Section, float], None]  # the last argument is how far along a foot may land


TECHNIQUES = {
    Move.STEP: Technique(step.take_off, step.across),
    Move.LEAP: Technique(leap.take_off, leap.across),
    Move.VAULT: Technique(vault.take_off, vault.across),
    Move.MANTLE: Technique(mantle.take_off, mantle.up),
    Move.DROP: Technique(drop.take_off, drop.down),
    Move.HANG: Technique(hang.take_off, hang.down),
}
