"""The gait state machine. Only its edges change grasps, and an edge from a gait to itself changes one."""

from collections.abc import Callable
from dataclasses import dataclass

from ....navigation.ways import CLIMB, CRAWL, SWING, WALK
from ....solve.stance import Stance
from ..site import Site
from . import changes, climb, crawl, swing, top_out, walk

# The stances that follow one, or none where the recipe fails. Told to wander, it ignores the potential.
Recipe = Callable[[Site, Stance, bool], list[Stance]]


def always(site: Site, stance: Stance) -> bool:
    return True


@dataclass(frozen=True)
class Edge:
    source: str
    target: str
    priority: int  # the highest is tried first
    precondition: Callable[[Site, Stance], bool]
    recipe: Recipe


EDGES = (
    Edge(WALK, WALK, 0, always, walk.stride),
    Edge(WALK, CRAWL, 3, crawl.low_ceiling, crawl.kneel),
    Edge(WALK, CLIMB, 2, climb.holds_in_reach, climb.mount),
    Edge(WALK, SWING, 1, swing.holds_overhead, swing.take_hold),
    Edge(CRAWL, CRAWL, 0, always, crawl.creep),
    Edge(CRAWL, WALK, 4, crawl.headroom, crawl.rise),
    Edge(CLIMB, CLIMB, 0, always, climb.move),
    Edge(CLIMB, WALK, 4, climb.is_at_the_top, top_out.top_out),
    Edge(CLIMB, CRAWL, 5, changes.low_top, changes.crawl_in),
    Edge(CLIMB, SWING, 5, changes.bars_overhead, changes.swing_off),
    Edge(SWING, CLIMB, 5, changes.rungs_ahead, changes.swing_on),
    Edge(SWING, SWING, 0, always, swing.swing),
    Edge(SWING, WALK, 4, swing.footing_below, swing.alight),
)
