from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from humans_addon.engine.analysis.quality import quality_figures
from humans_addon.engine.animate import animate
from humans_addon.engine.body.standard import standard_body
from humans_addon.engine.errors import HumansError
from humans_addon.engine.job.job import Command, Job
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP, length
from humans_addon.engine.scene.world import World
from humans_addon.engine.style.settings import SETTINGS, Gait
from humans_addon.engine.style.styles import preset_names, style_gait, write_style

BODY = standard_body()
TOUR = Job((Command("walk", at=0.3), Command("turn", by=90, at=3), Command("stop", at=5.5)), seconds=8, fps=60)
# Those of the reach need a target, and the flesh needs Rigify's bones.
ENDS = [
    (name, end)
    for name, setting in SETTINGS.items()
    for end in (setting.low, setting.high)
    if setting.group != "Reach" and name != "flesh_bounce" and end != getattr(Gait(), name)
]


@cache
def toured(style):
    return animate(BODY, replace(TOUR, style=style))


def pitch(motion, joint):
    up = quaternion.rotate(motion.rotations[:, joint], UP)
    return np.degrees(np.arctan2(up[:, 0], up[:, 2]))


def quads(*corners):
    return np.array(corners, float)[:, [[0, 1, 2], [0, 2, 3]]].reshape(-1, 3, 3)


@pytest.mark.parametrize(("name", "value"), ENDS)
def test_each_end_of_a_setting_shows_and_keeps_the_motion_limits(name, value):
    motion = animate(BODY, replace(TOUR, gait={name: value}))
    assert length(motion.positions - toured("neutral").positions).max() > 0.015
    assert quality_figures(motion)["faults"] == []


@pytest.mark.parametrize("style", preset_names())
def test_each_preset_keeps_the_motion_limits(style):
    assert quality_figures(animate(BODY, replace(TOUR, style=style, fps=240)))["faults"] == []


def test_any_two_presets_differ_in_how_they_hold_or_move_the_body():
    def look(style):
        motion = toured(style)
        seen = (motion.positions - motion.travel[:, None])[(motion.times > 1.3) & (motion.times < 3)]
        return np.stack([seen.min(0), seen.max(0)])

    assert set(preset_names()) >= {"neutral", "brisk", "tired", "heavy", "elderly", "sneak", "march", "limp"}
    for one, other in combinations(preset_names(), 2):
        assert length(look(one) - look(other)).max() > 0.12, (one, other)


def landing(style):
    """The left foot's pitch, toes down, and its knee's bend, in degrees."""
    motion = toured(style)
    time = next(each.start for each in motion.contacts if each.limb == "foot.L" and each.start > 1.2)
    frame = round(time * TOUR.fps)
    knee = quaternion.apart(motion.local[frame, BODY.index("shin", "L")], quaternion.IDENTITY)
    return pitch(motion, BODY.index("foot", "L"))[frame], np.degrees(knee)


def test_a_sneak_lands_on_its_toes_and_a_march_on_a_straight_leg():
    assert landing("sneak")[0] > 8
    assert landing("march")[1] < landing("neutral")[1] + 10


def test_styles_blend_by_weight_and_come_back_from_a_file(tmp_path):
    blend = style_gait({"tired": 3, "march": 1})
    assert blend.slouch == pytest.approx(0.75 * style_gait("tired").slouch + 0.25 * style_gait("march").slouch)
    write_style(tmp_path / "mine.json", blend)
    assert style_gait(str(tmp_path / "mine.json")) == blend
    assert style_gait("neutral") == Gait()


def test_a_style_carries_its_own_curves_and_timing_and_leaves_other_styles_alone(tmp_path):
    curves = {"walk": {"head_pitch": [10, 20, 10, 20], "stance": 0.04}, "standing": {"elbow": 40}}
    write_style(path := str(tmp_path / "own.json"), Gait().changed({"curves": curves}))

    def measured(style):
        walk = animate(BODY, Job((Command("walk"),), seconds=6, style=style, moving=True))
        assert quality_figures(walk)["faults"] == []
        first, second = [each for each in walk.contacts if each.limb == "foot.L"][2:4]
        return pitch(walk, BODY.index("head")).mean(), (first.end - first.start) / (second.start - first.start)

    usual = measured("neutral")
    assert np.subtract(measured(path), usual) == pytest.approx((15, 0.04), rel=0.1)
    assert np.subtract(measured({path: 1, "neutral": 1}), usual) == pytest.approx((7.5, 0.02), rel=0.1)
    assert measured("neutral") == usual
    jumps = (animate(BODY, Job((Command("jump"),), style=style)) for style in (path, "neutral"))
    own, peoples = (each.local[each.pelvis[:, 2].argmax(), BODY.index("forearm", "L")] for each in jumps)
    assert np.degrees(quaternion.apart(own, peoples)) == pytest.approx(40, abs=5)


@pytest.mark.parametrize(
    ("curves", "cause"),
    [
        ({"walk": {"nee": 3}}, 'unknown key "nee"'),
        ({"run": {"knee": []}}, "is empty"),
        ({"walk": {"knee": [0, 120]}}, "90"),
        ({"walk": {"stance": [0.01, 0.02]}}, '"stance" of "walk"'),
        ([1], "must be an object"),
    ],
)
def test_bad_curves_are_refused_by_name(curves, cause):
    with pytest.raises(HumansError, match=cause):
        animate(BODY, {"gait": {"curves": curves}})


@pytest.mark.parametrize(("asymmetry", "side"), [(1, 1), (-1, -1)])
def test_a_limp_throws_the_trunk_over_the_spared_leg(asymmetry, side):
    motion = animate(BODY, Job((Command("walk"),), seconds=6, gait={"asymmetry": asymmetry}))
    over = side * (motion.positions[60:, BODY.index("head")] - motion.pelvis[60:])[:, 1]
    assert over.max() > 0.06 and over.min() > -0.03


@pytest.mark.parametrize(("grade", "chest", "head"), [(0.55, 12, 12), (-0.55, 4, 18)])
def test_the_trunk_answers_the_grade(grade, chest, head):
    slope = quads([(-3, -3, -3 * grade), (9, -3, 9 * grade), (9, 3, 9 * grade), (-3, 3, -3 * grade)])
    job = Job((Command("walk"),), seconds=6, gait={"variation": 0})
    motion, level = animate(BODY, job, World(triangles=slope)), animate(BODY, job)
    for joint, more in ((BODY.chain("spine")[-1], chest), (BODY.index("head"), head)):
        assert (pitch(motion, joint) - pitch(level, joint))[90:].mean() == pytest.approx(more, abs=3)


@pytest.mark.parametrize("style", ["neutral", "heavy"])
def test_the_arms_draw_in_for_a_doorway_and_only_there(style):
    floor = [(-3, -3, 0), (9, -3, 0), (9, 3, 0), (-3, 3, 0)]
    jambs = [[(3, y, 0), (3, 9 * y, 0), (3, 9 * y, 2), (3, y, 2)] for y in (-0.33, 0.33)]
    job = Job((Command("walk"),), seconds=6, style=style)
    arms = [BODY.index(segment, side) for segment in ("forearm", "hand", "middle") for side in "LR"]
    door, open_floor = (animate(BODY, job, World(triangles=quads(floor, *walls))) for walls in (jambs, ()))
    widest = [
        np.abs(p[..., 1][np.abs(p[..., 0] - 3) < 0.1]).max()
        for p in (door.positions[:, arms], open_floor.positions[:, arms])
    ]
    assert widest[0] < 0.28 < widest[1]
    assert door.local[:30] == pytest.approx(open_floor.local[:30])
