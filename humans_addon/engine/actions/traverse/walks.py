"""The walks before and after a crossing. Metres, seconds and radians are for the standard leg."""

import numpy as np

from ...job.job import Command
from ...maths.arrays import Reals, length
from ...maths.lines import arc_lengths
from ...maths.plane import ahead, flat, flattened, raised
from ...solve.stance import Stance
from ..locomotion.action import Locomotion
from .planner import DUCKED
from .playing.ducking import Ducking, passage_along
from .site import Site
from .smoothing import smooth_route

_DUCKED = DUCKED - 0.03  # of the body's height, so that the gait bars no way that the planner has found
_LEAD_IN = 0.9, 2.4  # before a crossing, from where the walk heads straight for it: at the latest, and at the soonest
_IN_LINE = 0.9, 0.5  # and where it is in line with it, if there is room
_SLOWEST_EXIT = 0.55  # with the least room ahead
_HURRYING_OUT = (1.5, 3.0), (1.0, 1.3)  # and with plenty, by the speed at which the body is to go on
_EXIT_ROOM = 0.9, 1.8
_SHARPEST_EXIT = 1.0  # the turn for which it slows; for twice as much it stops


def follow(site: Site, walk: Locomotion, route: Reals, command: Command) -> None:
    """It ducks where it must."""
    passage = passage_along(site, route)
    if passage.depths.any():
        walk.duck(_DUCKED * walk.context.body.height, passage.route[passage.depths > 0])
        earlier = (each for layer in walk.layers if isinstance(layer, Ducking) for each in layer.passages)
        walk.layers = (Ducking((*earlier, passage)),)
    walk.obey(command, passage.route)


def way_in(site: Site, places: Reals, stand: Stance) -> Reals:
    """The route through these places to a crossing. Where there is room, it ends in line with that."""

    def is_clear(start: Reals, end: Reals) -> bool:
        return bool(site.field.standing[site.floors.line(start, end)].all())

    # The search has headed for the obstacle, and may have walked past the place where the crossing starts.
    away = length(places - stand.place)
    near, far = (np.flatnonzero(away > distance).max(initial=0) for distance in _LEAD_IN)
    coming = flat(stand.place - places[far]) / ahead(stand.yaw)
    for distance in np.minimum(_IN_LINE, coming.real / 2):
        behind = stand.place - raised(distance * ahead(stand.yaw), 0)
        if distance > _IN_LINE[-1] / 2 and is_clear(behind, stand.place) and is_clear(places[far], behind):
            return smooth_route(site, np.vstack([places[: far + 1], behind]), stand.place)
    return smooth_route(site, np.vstack([places[: near + 2], stand.place]))


def exit_speed(site: Site, stand: Stance, route: Reals, onward: bool, cruise: float) -> float:
    """At which the body walks out of a crossing, to go on at its `cruise`. Zero if it is to stand, or turn back."""
    places = flattened(route)
    gone = arc_lengths(places)
    line = flat(stand.place) + ahead(stand.yaw) * np.arange(0, _EXIT_ROOM[1], site.floors.grid.cell)
    is_open = site.field.standing[site.floors.find(line, stand.place[2])]
    room = min(np.append(is_open, False).argmin() * site.floors.grid.cell, np.inf if onward else gone[-1])
    turn = abs(np.angle((np.interp(_EXIT_ROOM[1], gone, places) - places[0]) / ahead(stand.yaw)))
    if room < _EXIT_ROOM[0] or turn > 2 * _SHARPEST_EXIT:
        return 0.0
    speeds = _SLOWEST_EXIT, float(np.interp(cruise, *_HURRYING_OUT))
    return float(np.interp(room * (turn < _SHARPEST_EXIT), _EXIT_ROOM, speeds))


def rest_of(route: Reals, place: Reals) -> Reals:
    """For a body that has got as far as this place."""
    passed = int(length(route - place).argmin())
    return np.vstack([place, route[min(passed + 1, len(route) - 1) :]])
