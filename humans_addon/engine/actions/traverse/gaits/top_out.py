"""From the last holds onto the floor above: straight over its edge, or round the side of a ladder that goes on."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from ....body.body import FEET, HANDS, OUTWARD
from ....maths.arrays import Reals, length
from ....maths.plane import ahead, flat, raised
from ....maths.signals import mix, ramp
from ....navigation.ways import CLIMB, WALK
from ....solve.stance import PALM, PITCH, SWIVEL, TWIST, YAW, Grasp, Stance, Z, hips_at
from ..site import HAND_WIDTH, Site
from .climb import FEET_APART, HAND_RISE, STAIR, edge_ahead, rail_above, with_grasp

# Metres and seconds, on the standard body.
_LOWEST_STEP = 1.05  # below a hip
_LOOKS = (FEET_APART, 0.0), (0.22, 0.0), (0.5, -0.45)  # for a floor: how far aside, and at most how high from the hip
_ONTO = np.array([0.07, 0.2])  # past its edge, where the ball of a foot goes
_LEANING, _UPRIGHT = {PITCH: 0.85}, {PITCH: 0.2}
_STILL_LEANING = {PITCH: 0.4}  # more, halfway through a step that both hands are to leave
_STRAIN = 22.0  # a top-out with more discomfort waits for better footholds
_OFF_A_PALM, _OFF_A_GRIP = 0.5, 9.0  # the discomfort of a hand that lets go
_NO_HANDS = 6.0  # more, where that leaves the body on one foothold alone
_STEP_SECONDS = 0.36, 0.37  # onto the floor: the least, and more for each metre
_MAKING_WAY, _PUSHING_UP = (-0.3, 0.15), (-0.14, 0.25)  # from then: the moves of the hand on its side, and of the other
_TRIED = 3
_LEVEL = 0.15  # the lower foot goes first, or either of two this level
_STEPPING = 0.8
_ROUND = np.array([0.63, 0.7])  # from the middle of a ladder to the foot that steps past it
_BEHIND = 0.3  # the hips, from the rungs, as they pass the rail
_PASSING = 0.9

_LEAST_GAIN = 0.5  # of potential
_JITTER = 3.0  # discomfort
_AVERSE = 2.0, 3.0  # factors on a site's aversion: over an edge, and round a rail
_REACHING, _PASSING_ARM, _RISING = (0.25, -0.75, 0.38), (0.3, -0.8), (0.2, -0.85, 0.3)  # free arms: see `Site.arms`
_ARM_SWING = 0.2
_UNDER_THE_ARM = 0.95  # the tallest rails that the arms go over
_TUCKED = 0.6, -0.5, -0.12  # and how they go between any taller
_SQUEEZING, _ELBOWS_IN = 0.4, -0.5  # radians, on the way between those
_PASSING_HEIGHT, _RISING_HEIGHT = 0.8, (0.94, 0.84)  # shares of the hips' own
_PASSING_PITCH, _RISING_PITCH = 0.35, (0.12, 0.55)  # radians
# From the first foot, where to stand up: straight ahead if it can.
_STANDS = np.append([0.2, 0.3, 0.42], np.outer([0.3, 0.45], np.exp(1j * np.array([0.7, -0.7, 1.4, -1.4]))))
_PAST_THE_RAILS, _LONGEST_STRIDE = 0.25, 0.45
_RISING_BACK = 0.1
_RISING_SECONDS = 0.68, 0.6  # and more for each metre
_STANDING_UP = 0.6
# The shares of the rise between which the hands move, before the body has left them behind; and the rear foot.
_OFF_THE_FLOOR, _OFF_LOW_RAILS, _OFF_TALL_RAILS = (0.3, 1.0), (0.14, 0.72), (0.0, 0.67)
_OFF_THE_RUNG = 0.12, 1.0


def top_out(site: Site, stance: Stance, wander: bool) -> list[Stance]:
    """One foot steps onto the floor, as a hand makes way for it. The body rises over it, and the other steps past."""
    roots = site.roots(stance)
    edge = edge_ahead(site, stance, FEET[0], 0.0, roots[2, 2] - _LOWEST_STEP, roots[2, 2])
    if edge is not None and len(site.holds.over(edge)):
        return _step_round(site, stance, edge)
    lowest = min(stance.grasps[foot].point[2] for foot in FEET)
    leads = [foot for foot in FEET if stance.grasps[foot].point[2] < lowest + _LEVEL]
    options = [option for lead in leads for option in _first_steps(site, stance, lead, roots[lead])]
    steps = site.settled([step for _, step in options])
    strains = [step.discomfort + cost for step, (cost, _) in zip(steps, options, strict=True)]
    for index in np.argsort([strain + site.random.uniform(0, _JITTER) for strain in strains])[:_TRIED]:
        if strains[index] < _STRAIN and site.passable(stance, steps[index]) and (rest := _stand_up(site, steps[index])):
            return [steps[index], *rest]
    return []


def _first_steps(site: Site, stance: Stance, lead: int, hip: Reals) -> Iterator[tuple[float, Stance]]:
    """Each with what it costs beyond its discomfort."""
    rear = stance.grasps[lead ^ 1]
    for sole in _soles(site, stance, lead, hip):
        if site.field.values[sole.node] >= site.field.values[stance.grasps[lead].node] - _LEAST_GAIN:
            continue
        # Only a step like a stair's, or one from the floor, is taken with no hand to hold on.
        easy = sole.point[2] - rear.point[2] < STAIR or rear.node < site.field.first[CLIMB]
        seconds = _STEP_SECONDS[0] + _STEP_SECONDS[1] * float(length(sole.at - stance.grasps[lead].at))
        for freed in ((), (lead - 2,), HANDS)[: 2 + easy]:
            hands = {hand: site.arms(*_REACHING)[hand] for hand in freed}
            wish = _LEANING if freed == HANDS else _UPRIGHT if _is_on_rails(stance) else {}
            timing = {hand: _PUSHING_UP if hand != lead - 2 else _MAKING_WAY for hand in freed}
            step = with_grasp(site, stance, lead, sole)
            step = step.after({lead: sole} | hands, passing=True, wish=wish, seconds=seconds, timing=timing)
            step = replace(step, midway=_STILL_LEANING if freed == HANDS else {})
            costs = (_OFF_A_PALM if stance.grasps[hand].kind == PALM else _OFF_A_GRIP for hand in freed)
            alone = _NO_HANDS * (freed == HANDS and rear.wall is not None)
            yield sum(costs) + alone + _AVERSE[0] * site.aversion(lead, sole), step


def _is_on_rails(stance: Stance) -> bool:
    return all(stance.grasps[hand].bank for hand in HANDS)


def _soles(site: Site, stance: Stance, limb: int, hip: Reals) -> Iterator[Grasp]:
    """Just past the edge of a floor ahead, or else on a lower one to the side."""
    has_floor_ahead = False
    for look, (aside, high) in enumerate(_LOOKS):
        if has_floor_ahead and (look == len(_LOOKS) - 1 or _is_on_rails(stance)):
            break
        if (edge := edge_ahead(site, stance, limb, aside, hip[2] - _LOWEST_STEP, hip[2] + high)) is not None:
            has_floor_ahead = True
            places = flat(edge) + ahead(stance.yaw) * _ONTO[: 1 if look == 1 else 2]
            yield from filter(None, (site.sole(place, edge[2], stance.yaw) for place in places))


def _step_round(site: Site, stance: Stance, edge: Reals) -> list[Stance]:
    """The most comfortable way past either rail, once the feet are near the floor's height."""
    if min(stance.grasps[foot].point[2] for foot in FEET) < edge[2] - STAIR:
        return []
    options = [keys for lead in FEET for keys in _ways_round(site, stance, edge, lead)]
    settled = iter(site.settled([key for keys in options for key in keys]))
    options = [[next(settled) for _ in keys] for keys in options]
    costs = [sum(key.discomfort for key in keys) + _awkwardness(site, keys[-1]) for keys in options]
    for index in np.argsort(costs)[:_TRIED]:
        if costs[index] < np.inf and (rest := _stand_up(site, options[index][-1])):
            return [*options[index], *rest]
    return []


def _awkwardness(site: Site, stance: Stance) -> float:
    return _AVERSE[1] * sum(site.aversion(*pair) for pair in enumerate(stance.grasps)) + site.random.uniform(0, _JITTER)


def _ways_round(site: Site, stance: Stance, edge: Reals, lead: int) -> Iterator[list[Stance]]:
    """One hand takes the far end of a rung. A foot steps past that rail, and the body follows behind the ladder."""
    outer = lead - 2
    inner = outer ^ 1
    forward = ahead(stance.yaw)
    outward = 1j * forward * OUTWARD[lead]
    for aside, hold in product(_ROUND, site.holds.over(edge).tolist()):
        middle = flat(edge) + outward * (flat(site.holds.points[hold] - edge) / outward).real
        places = middle + (aside - np.array([0, 2 * FEET_APART])) * outward + _ONTO[0] * forward
        sole, second = (site.sole(place, edge[2], stance.yaw) for place in places)
        if sole is None or second is None or site.field.values[sole.node] == np.inf:
            continue
        lip = site.holds.lip(hold, stance.yaw)
        grip = site.grip(inner, lip, sole.at, stance.yaw, site.field.first[CLIMB] + hold, HAND_RISE)
        if length(grip.at - stance.grasps[outer].at) < HAND_WIDTH:
            grip = site.grip(inner, lip, grip.at - raised(HAND_WIDTH * outward, 0), stance.yaw, grip.node, HAND_RISE)
        behind = (flat(grip.at - sole.at) / forward).real - _BEHIND
        hips = raised(
            flat(sole.at) + behind * forward - FEET_APART * outward,
            edge[2] + _PASSING_HEIGHT * site.physique.body.hips[2],
        )
        holding = stance.after({inner: grip}, passing=True)
        free = {outer: site.arms(*_PASSING_ARM)[outer]}
        stepping = with_grasp(site, holding, lead, sole).after(free, seconds=_STEPPING, passing=True)
        wish = hips_at(hips) | {YAW: stance.yaw, PITCH: _PASSING_PITCH}
        past = stepping.after({lead ^ 1: second}, wish=wish, seconds=_PASSING, passing=True)
        yield [holding, stepping, replace(past, moved=(lead,))]


def _stand_up(site: Site, stance: Stance) -> list[Stance]:
    lead = stance.moved[0]
    ball = stance.grasps[lead].at
    yaw = stance.grasps[lead].yaw
    physique = site.physique
    middle = flat(ball) - 1j * ahead(yaw) * OUTWARD[lead] * FEET_APART
    rails = [rail_above(site, stance, hand, site.roots(stance)[hand]) for hand in HANDS if stance.grasps[hand].bank]
    tops = [rail[0].top for rail in rails if rail]
    past = [(flat(top - ball) / ahead(yaw)).real + _PAST_THE_RAILS for top in tops[:1]]  # or a swinging arm hits one
    places = middle + ahead(yaw) * np.append(np.clip(past, _STANDS[0].real, _LONGEST_STRIDE), _STANDS)
    stand = next(filter(None, (site.standing(place, ball[2], yaw) for place in places)), None)
    if stand is None or stand.potential == np.inf:
        return []
    stoop = float(ramp(stance.pose[PITCH] / _RISING_PITCH[1]))  # one who has had no need to bend stays upright
    height = ball[2] + mix(*_RISING_HEIGHT, stoop) * physique.body.hips[2]
    low = raised((middle + flat(stand.place)) / 2 - _RISING_BACK * ahead(yaw), float(height))
    climb = low[2] - stance.pose[Z]
    is_tall = any(top[2] > ball[2] + _UNDER_THE_ARM for top in tops)
    changes = {lead ^ 1: stand.grasps[lead ^ 1]} | (
        site.arms(*_TUCKED) if is_tall else site.striding_arms(lead ^ 1, _ARM_SWING * (not tops), *_RISING)
    )
    wish = hips_at(low) | {YAW: yaw, PITCH: float(mix(*_RISING_PITCH, stoop))}
    seconds = _RISING_SECONDS[0] + _RISING_SECONDS[1] * max(climb, 0)
    leaving = _OFF_TALL_RAILS if is_tall else _OFF_LOW_RAILS if tops else _OFF_THE_FLOOR
    shares = dict.fromkeys(HANDS, leaving) | {lead ^ 1: _OFF_THE_RUNG}
    timing = {limb: ((start - 1) * seconds, (end - 1) * seconds) for limb, (start, end) in shares.items()}
    rising = stance.after(changes, wish=wish, seconds=seconds, timing=timing, passing=True, gait=WALK)
    if is_tall:
        turn = OUTWARD[lead] * _SQUEEZING
        rising = replace(
            rising, midway={YAW: turn / 2, TWIST: turn} | {SWIVEL.start + hand: _ELBOWS_IN for hand in HANDS}
        )
    found = site.all_settled([rising])
    return [replace(found[0], gait=CLIMB), replace(stand, seconds=_STANDING_UP)] if found else []
