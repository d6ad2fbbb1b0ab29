"""What the colliders and the optimiser's poses do not show is found on the skin and between those poses, and mended."""

from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine.actions.traverse.planner import find_way, stages, survey
from humans_addon.engine.actions.traverse.playing.check import SOUND, Trouble, worst_flaw
from humans_addon.engine.actions.traverse.playing.hits import MESH, NO_HITS, Probes
from humans_addon.engine.actions.traverse.playing.refine import refine
from humans_addon.engine.actions.traverse.playing.schedule import Schedule
from humans_addon.engine.body.clearance import MOST_SPREAD
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.solve.stance import SIZE, Z
from scripts import example_obstacles as examples

ORDINARY = dict.fromkeys(("walk", "crawl", "climb", "swing"), 1.0)
STILL = np.zeros((2, SIZE))


def site_in(scene, body):
    world, _ = scene.world(body.placement)
    return survey(body, world, np.array([(0, 0, 0), scene.goal], float), 0, lambda: None)


def arm_swing(site, out):
    """A stand, in which the hands go from behind the hips to before them, that far out; and then a step."""
    stand = site.standing(0j, 0.0, 0.0)
    back = stand.after(site.arms(-0.4, -0.8, out))
    forth = back.after(site.arms(0.45, -0.75, out), seconds=1.2)
    step = forth.after({2: site.standing(0.1 + 0j, 0.0, 0.0).grasps[2]}, seconds=0.7)
    return Schedule([back, back.after({}, seconds=0.5), forth, step], ORDINARY)


@pytest.fixture(scope="module")
def site():
    return site_in(examples.tunnel(), with_guessed_skin(standard_body()))


def test_a_hand_goes_round_a_pouch_that_no_collider_covers(site):
    body = site.physique.original
    corners = [(x, 0.27, z) for x in (-0.07, 0.07) for z in (-0.1, 0.12)]
    owners = np.append(body.skin_joints, np.zeros(len(corners), int))
    skin = np.vstack([body.skin, body.hips + corners])
    pouched = replace(body, skin=skin, skin_joints=owners, skin_seconds=owners, skin_shares=np.zeros(len(skin)))
    bulky = site_in(examples.tunnel(), replace(pouched, arm_spread=MOST_SPREAD))
    bulky.physique.colliders = site.physique.colliders
    probes = Probes(bulky)

    def deepest(own):
        hits = probes.hits(replace(refine(own, arm_swing(own, 0.1), STILL, False)[0], site=bulky))
        return hits.depths[hits.others != MESH].max(initial=0)

    assert deepest(bulky) < probes.flesh < deepest(site)


def test_a_jolt_is_too_hasty_at_ordinary_effort_but_not_at_more(site):
    performance, flaw = refine(site, arm_swing(site, 0.3), STILL, False)
    assert flaw.size < SOUND
    poses = performance.poses.copy()
    poses[:, Z] -= 0.25  # where the knees are well bent
    poses[15, Z] -= 0.09
    ordinary, urgent = (worst_flaw(replace(performance, poses=poses), NO_HITS, 1.0, each) for each in (False, True))
    assert ordinary.trouble is Trouble.HASTE and ordinary.time == pytest.approx(performance.times[15], abs=0.05)
    assert urgent.size < SOUND < ordinary.size


@pytest.mark.parametrize("height", [0.7, 0.76, 0.82, 0.88])
def test_a_ceiling_between_the_back_and_the_head_is_crawled_under_at_once(body, height):
    scene = examples.tunnel(height, 0.6)
    search = find_way(site_in(scene, body), np.zeros(3), 0.0, np.array(scene.goal))
    assert len(stages(search.path)[1]) == 1 and not search.walks
