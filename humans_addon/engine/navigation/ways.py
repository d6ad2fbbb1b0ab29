"""The ways of getting about that the graph's links stand for, and the measures of the body that they need."""

from dataclasses import dataclass

WALK = "walk"
STEP_OVER = "step_over"
JUMP = "jump"
DROP = "drop"
VAULT = "vault"
MANTLE = "mantle"
SIDLE = "sidle"
CRAWL = "crawl"
CLIMB = "climb"
SWING = "swing"
EFFORT = {WALK: 1.0, CRAWL: 4.0, CLIMB: 6.0, SWING: 5.0}  # of a metre, in metres of level walking
DUCKING = 1.6  # likewise


@dataclass(frozen=True)
class Heights:
    """Of a body that does more than walk upright, in metres."""

    ducking: float
    crawling: float
    reaching: float  # to its knuckles, with its arms up
