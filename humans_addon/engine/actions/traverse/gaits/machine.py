"""The gait state machine. Only its edges change grasps, and an edge from a gait to itself changes one."""

from collections.abc import Callable
from dataclasses import dataclass

from ....navigation.ways import CLIMB, CRAWL, SWING, WALK
from ....solve.stance import Stance
from ..site import Site
from . import changes, climb, crawl, swing, walk

# The stances that follow one, or none where the recipe fails. Told to wander, it ignores the potential.
Recipe = Callable[[Site, Stance, bool], list[Stance]]


def always(site: Site, stance: Stance) -> bool:
    return True


@dataclass(frozen=True)
class GaitChange:
    source: str
    target: str
    priority: int  # the highest is tried first
    precondition: Callable[[Site, Stance], bool]
    recipe: Recipe


EDGES = (
    GaitChange(WALK, WALK, 0, always, walk.stride),
    GaitChange(WALK, CRAWL, 3, crawl.low_ceiling, crawl.kneel),
    GaitChange(WALK, CLIMB, 2, climb.holds_in_reach, climb.mount),
    GaitChange(WALK, SWING, 1, swing.holds_overhead, swing.take_hold),
    GaitChange(CRAWL, CRAWL, 0, always, crawl.creep),
    GaitChange(CRAWL, WALK, 4, crawl.headroom, crawl.rise),
    GaitChange(CLIMB, CLIMB, 0, always, climb.move),
    GaitChange(CLIMB, WALK, 4, climb.is_at_the_top, changes.stand_up),
    GaitChange(CLIMB, CRAWL, 5, changes.low_top, changes.crawl_in),
    GaitChange(CLIMB, SWING, 5, changes.bars_overhead, changes.swing_off),
    GaitChange(SWING, CLIMB, 5, changes.rungs_ahead, changes.swing_on),
    GaitChange(SWING, SWING, 0, always, swing.swing),
    GaitChange(SWING, WALK, 4, swing.footing_below, swing.alight),
)
