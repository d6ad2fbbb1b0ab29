"""A gait that settings have made odd is learnt from its poses alone, and comes back."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from humans_addon.engine import HumansError, World, animate, standard_body
from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.analysis.strides import find_strides, joint_curves
from humans_addon.engine.learning import learn
from humans_addon.engine.style.styles import style_gait, write_style

BODY = standard_body(0.8, ankle=0.1, foot=0.245)
GAITS = {
    "walk": (1.0, {"stride": 0.85, "lean": 12, "arm_swing": 2.5, "elbow_bend": 50, "step_height": 0.1}),
    "limp": (0.8, {"asymmetry": 0.7, "arm_carry": 25}),
    "run": (3.0, {"stride": 1.15, "arm_swing": 0.4, "lean": 8, "bounce": 1.3}),
}


def steady(name, gait, body=BODY):
    speed = GAITS[name][0] * body.tempo / BODY.tempo
    command = {"do": "run" if name == "run" else "walk", "speed": speed}
    return animate(body, {"seconds": 4.5, "fps": 60, "moving": True, "gait": gait, "commands": [command]})


@cache
def source(name):
    return steady(name, GAITS[name][1])


def clip_of(motion):
    return replace(Clip.of(motion), contacts=())


@cache
def learnt(name):
    return learn(clip_of(source(name)))


def curves_and_cadence(motion):
    clip = Clip.of(motion)
    strides = find_strides(clip)
    return joint_curves(clip, strides), clip.body.tempo / np.mean([each.end - each.start for each in strides])


@pytest.mark.parametrize("body", [BODY, standard_body(0.8, thigh=0.53, spine=5)])
@pytest.mark.parametrize("name", GAITS)
def test_the_curves_and_the_cadence_come_back(name, body):
    assert learnt(name).speed == pytest.approx(GAITS[name][0], rel=0.02)
    wanted, cadence = curves_and_cadence(source(name))
    played, own_cadence = curves_and_cadence(steady(name, learnt(name).gait.table(), body))
    assert own_cadence == pytest.approx(cadence, rel=0.03)
    for joint in ("thigh", "knee", "upper_arm", "elbow"):
        assert np.sqrt(np.mean((wanted[joint] - played[joint]) ** 2)) < 3, joint


def test_a_limp_stays_uneven_and_a_posture_holds_in_a_stand():
    uneven = quality_figures(source("limp"))["symmetry"]["step_time"]
    played = quality_figures(steady("limp", learnt("limp").gait.table()))
    assert uneven < 0.9
    assert played["symmetry"]["step_time"] == pytest.approx(uneven, abs=0.05)
    gait = learnt("walk").gait
    assert (gait.lean, gait.elbow_bend) == pytest.approx((12, 50), abs=4)


def test_a_clip_on_the_spot_gives_the_same_style():
    motion = source("walk")
    on_the_spot = learn(clip_of(replace(motion, pelvis=motion.pelvis - motion.travel)))
    assert (on_the_spot.speed, on_the_spot.cadence) == pytest.approx(
        (learnt("walk").speed, learnt("walk").cadence), rel=0.03
    )


@pytest.mark.parametrize("name", GAITS)
def test_the_style_starts_turns_climbs_stops_and_blends(name, tmp_path):
    write_style(path := str(tmp_path / "style.json"), learnt(name).gait)
    assert style_gait(path) == learnt(name).gait
    profile = [(-2, 0), *((3 + 0.3 * (i // 2), 0.15 * ((i + 1) // 2)) for i in range(8)), (30, 0.6)]
    rows = np.array([[(x, y, z) for y in (-30, 30)] for x, z in profile], float)
    world = World(
        triangles=np.concatenate(
            [
                np.stack([rows[:-1, 0], rows[1:, 0], rows[1:, 1]], 1),
                np.stack([rows[:-1, 0], rows[1:, 1], rows[:-1, 1]], 1),
            ]
        )
    )
    do = learnt(name).movement
    commands = [
        {"do": do, "distance": 6},
        {"do": "turn", "by": 90},
        {"do": do, "seconds": 1.5, "style": {path: 1, "neutral": 1}},
        {"do": "stop"},
    ]
    motion = animate(BODY, {"style": path, "commands": commands}, world)
    figures = quality_figures(motion, world=world)
    assert motion.travel[-1, 2] == pytest.approx(0.6, abs=0.01)
    assert figures["slide_mm"] < 1
    assert max(figures["sink_mm"], figures["hover_mm"]) < 10


@pytest.mark.parametrize(
    ("commands", "cause"),
    [
        ([], "no walk or run"),
        ([{"do": "jump"}], "no walk or run"),
        ([{"do": "walk", "direction": 180}], "backward or sideways"),
    ],
)
def test_a_clip_with_no_gait_is_refused(commands, cause):
    with pytest.raises(HumansError, match=cause):
        learn(clip_of(animate(BODY, {"seconds": 5, "commands": commands})))
