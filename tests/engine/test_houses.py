"""Random bodies, styles and settings in random furnished houses, and the tight places that those are made of."""

import pytest

from humans_addon.engine import World, animate, standard_body
from humans_addon.engine.body.skin import with_guessed_skin
from humans_addon.engine.check import check_motion
from humans_addon.engine.job.file import parse_job
from scripts.example_obstacles import Scene
from scripts.random_houses import verdict

BODY = with_guessed_skin(standard_body())
STYLES = ["neutral", "march", "sneak", "heavy"]


def findings(job, scene=None):
    job, world = parse_job(job), scene.world(BODY.placement)[0] if scene else World()
    return [finding.text for finding in check_motion(animate(BODY, job, world), job, world)]


def floor():
    scene = Scene()
    scene.floor((-2, 8), 8)
    return scene


def test_nineteen_of_twenty_houses_are_walked_with_nothing_to_announce():
    verdicts = {seed: verdict(seed) for seed in range(1000, 1020)}
    others = {seed: said for seed, (kind, said) in verdicts.items() if kind != "right"}
    assert len(others) <= 1, others


@pytest.mark.parametrize("style", STYLES)
def test_the_arms_keep_clear_of_a_wall_at_which_the_character_turns_back(style):
    scene = floor()
    scene.box("Wall", (3, 3.1), (-4, 4), (0, 2.5))
    commands = [{"do": "go", "to": [2.7, 0, 0]}, {"do": "go", "to": [0, 0, 0]}]
    assert findings({"style": style, "commands": commands}, scene) == []


def test_a_goal_inside_a_wardrobe_is_not_met_from_the_top_of_a_desk_that_looks_over_it():
    scene = floor()
    scene.box("Wardrobe", (4, 4.6), (-0.55, 0.55), (0, 1.95))
    scene.box("Desk", (3.4, 5.2), (1.5, 3.2), (0, 0.8))
    assert findings({"commands": [{"do": "go", "to": [4.3, 0, 1]}]}, scene) == []


@pytest.mark.parametrize("style", STYLES)
def test_the_arms_keep_clear_of_a_door_frame(style):
    scene = floor()
    for side in ((-4, 0.625), (1.375, 4)):
        scene.box("Wall", (2, 2.12), side, (0, 2.5))
    assert findings({"style": style, "commands": [{"do": "go", "to": [4, -1, 0]}]}, scene) == []


@pytest.mark.parametrize(
    "gait",
    [
        {"crouch": 0.3, "asymmetry": 1, "stride": 1.2, "pace": 1.6},
        {"crouch": 0.2, "stride": 1.2, "pace": 1.6},
        {"arm_spread": -5, "arm_swing": 4, "hip_sway": 2, "elbow_bend": 110},
    ],
)
def test_extreme_settings_are_held_to_what_the_body_can_do(gait):
    commands = [{"do": "walk", "seconds": 3}, {"do": "turn", "by": 90}, {"do": "walk", "direction": 180, "seconds": 2}]
    assert findings({"gait": gait, "commands": commands}) == []
