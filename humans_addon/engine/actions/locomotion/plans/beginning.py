"""The first plan of a walk: as the clip begins, or where another action leaves the body."""

import random
from dataclasses import replace

from ....job.job import Command
from ....maths.plane import ahead, flat
from ....motion import Kind
from ....style.settings import SETTINGS
from ...action import Context, State
from ..build import Build
from ..steps.walker import Walker
from ..travel.survey import Shelf, Terrain
from ..travel.travel import Intent, Travel
from ..units import Clock
from .director import Director
from .orders import Orders
from .plan import Plan

OFF_THE_GROUND = 0.1  # legs: a character that starts further from the ground is told so


def at_the_start(context: Context, beat: tuple[float, float] | None) -> Director:
    body = context.body
    job = context.job
    build = Build.of(body)
    terrain = Terrain(context.ground, build.size)
    take = job.seed if job.take is None else job.take
    lead = {"left": 0, "right": 1, "any": random.Random(f"{job.seed} lead").randrange(2)}.get(job.lead or "")
    walker = Walker(build, terrain, job.seed, beat and (beat[0] / build.tempo, beat[1]), take, lead)
    orders = Orders(build, context.world, body.placement, Clock(0.0, build.tempo))
    command = (job.commands or (Command("stop"),))[0]
    gait = job.settings if command.at and not job.moving else job.settings_after(command, job.settings)
    intent = orders.under_way(command, gait) if job.moving else Intent()
    floor = terrain.start()
    if abs(drop := floor * build.size) > OFF_THE_GROUND * body.leg:
        where = f"{terrain.ground.length_text(abs(drop))} {'above' if drop < 0 else 'below'} the world's ground"
        orders.notice(f"The character stands {where}, so it was put on that", Kind.GENERAL, 0)
    return Director(Plan.first(walker, gait, intent, Travel.steadily(intent, floor)), job, orders)


def after_an_action(context: Context, walker: Walker, state: State) -> Director:
    build = walker.build
    intent = Intent(state.speed / build.tempo, state.heading, state.running)
    place = flat(state.place) / build.size
    floor = float(state.place[2]) / build.size
    travel = Travel.steadily(intent, floor, place, calm=False)
    clock = Clock(state.time, build.tempo)
    orders = Orders(build, context.world, context.body.placement, clock)
    behind = Shelf(place, -ahead(state.heading), floor)  # it has come through the air
    past = replace(walker, terrain=walker.terrain.shelved(behind)) if state.speed else walker
    plan = Plan.first(past, state.gait, intent, travel, state.foot)
    if state.crouch:  # it rises as it would from one style into another
        low = replace(state.gait, crouch=SETTINGS["crouch"].clamped(state.gait.crouch + state.crouch / build.size))
        plan = replace(plan, fading=((low, 0),))
    return Director(plan, context.job, orders, clock.tick(state.busy_until))
