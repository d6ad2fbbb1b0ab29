"""Learns the presets from people, and writes them to `humans_addon/engine/style/presets`.

    python scripts/fit_styles.py FOLDER_OF_BVH_TAKES

Needs bpy and scipy. The takes are looked for anywhere under the folder. Each gives its preset's movement. The posture
is set here, since actors underplay it and their markers bias it.
"""

import sys
from pathlib import Path
from typing import Any, NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import numpy as np

from humans_addon.engine.learning import learn
from humans_addon.engine.maths.arrays import Reals
from humans_addon.engine.style.blend_space import GROUPS
from humans_addon.engine.style.curves import Curves, is_angle
from humans_addon.engine.style.settings import Gait
from humans_addon.engine.style.styles import PRESETS, write_style
from scripts.fitting.files import CREDIT, folder_parser
from scripts.fitting.takes import read_clip


class Recipe(NamedTuple):
    take: str
    description: str
    shares: tuple[float, float, float]  # of the take's departure from people's walk: in the trunk, arms and legs
    settings: str  # names and values by turns
    is_lopsided: bool = False  # otherwise left and right are made alike
    curves: tuple[tuple[str, Any], ...] = ()  # that no take has
    weights: tuple[tuple[str, Any], ...] = ()  # of single curves, beyond their share


TOES_FIRST = [40, 22, 5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 6, 22, 38]
IN_THE_AIR = np.interp(np.arange(24) / 24, [0.45, 0.6, 0.75, 0.92], [0, 1, 1, 0])
RECIPES = {
    "brisk": Recipe(
        "16_21",
        "In a hurry: quick, upright steps and pumping arms",
        (0.7, 0.3, 0.5),
        "pace 1.35 stride 0.97 lean 5 slouch -5 head_pitch -2 bounce 1.15 chest_turn 1.3 arm_swing 2.1 elbow_bend 55 "
        "elbow_swing 28 arm_carry -9 finger_curl 1.9 toe_out 4",
    ),
    "tired": Recipe(
        "82_10",
        "A trudge, bent forward, with dangling arms",
        (1.0, 0.6, 0.5),
        "pace 0.62 stride 0.98 lean 14 slouch 22 head_pitch 20 crouch 0.025 bounce 1.2 hip_sway 1.2 waddle 2.5 "
        "step_width 0.02 toe_out 10 arm_swing 0.8 arm_carry 10 elbow_bend 8 elbow_swing 5 shrug -7 palm_turn 20 "
        "finger_curl 0.8 variation 2.5",
    ),
    "heavy": Recipe(
        "17_08",
        "A big body that rocks from one wide step to the next",
        (0.8, 0.6, 0.5),
        "pace 0.75 stride 0.9 step_width 0.13 toe_out 18 crouch 0.012 lean -7 head_pitch 2 waddle 3 hip_sway 0.8 "
        "chest_turn 1.5 bounce 1.2 arm_swing 1.2 arm_spread 6 elbow_bend 30 palm_turn 45 shrug 4 finger_curl 1.7 "
        "flesh_bounce 1",
    ),
    "elderly": Recipe(
        "137_33",
        "Short, careful steps under a bent back",
        (0.7, 0.6, 0.4),
        "pace 0.48 stride 0.7 step_width 0.04 toe_out 12 crouch 0.04 lean 17 slouch 27 head_pitch -6 bounce 0.5 "
        "hip_sway 0.7 chest_turn 0.6 waddle 1.2 arm_swing 0.55 arm_carry -14 elbow_bend 58 elbow_swing 6 palm_turn 15 "
        "shrug 3 finger_curl 1.3 variation 1.6",
    ),
    "sneak": Recipe(
        "91_13",
        "Low and slow, toes first, with the hands held ready",
        (0.5, 0.5, 0.0),
        "pace 0.5 stride 1.12 crouch 0.13 step_height 0.09 step_width 0.04 lean 22 slouch 8 head_pitch -10 bounce 0.6 "
        "hip_sway 0.7 chest_turn 1.5 arm_swing 0.8 arm_carry 2 arm_spread 2 elbow_bend 92 elbow_swing 10 palm_turn 65 "
        "shrug 10 finger_curl 0.9 variation 1.5",
        curves=(("pitch", TOES_FIRST),),
    ),
    "march": Recipe(
        "91_19",
        "On parade: knees high, chest out and arms swung wide",
        (0.4, 0.4, 0.9),
        "pace 1.05 stride 0.92 lean -3 slouch -10 head_pitch -6 hip_sway 0.7 chest_turn 0.8 arm_swing 2.2 arm_carry 10 "
        "elbow_bend 8 elbow_swing 8 finger_curl 3 toe_out 8 variation 0",
        curves=(("snap", 0.7),),
        weights=(("knee", 0.48 * IN_THE_AIR), ("passing", 0.3), ("arm_spread", 0), ("arm_twist", 0), ("elbow", 0.3)),
    ),
    "limp": Recipe(
        "91_16",
        "Spares the left leg, and lurches over it",
        (0.6, 0.3, 0.3),
        "pace 0.6 asymmetry 1 stride 0.9 step_width 0.04 toe_out 10 lean 3 slouch 8 head_pitch 8 arm_swing 1.2 "
        "elbow_bend 26 shrug 3 finger_curl 1.6 variation 1.5",
    ),
    "sad": Recipe(
        "91_13",
        "Slow, with the head hung and the arms still",
        (0.8, 0.6, 0.5),
        "pace 0.52 stride 1 lean -3 slouch 16 head_pitch 40 bounce 0.7 hip_sway 0.8 arm_swing 0.3 arm_carry 2 "
        "elbow_bend 14 elbow_swing 3 shrug -9 toe_out 0 finger_curl 1.2",
    ),
    "happy": Recipe(
        "82_12",
        "A springy step, with the chin up and the arms flung",
        (1.0, 0.6, 0.6),
        "pace 1.12 stride 1 step_height 0.07 lean -4 slouch -6 head_pitch -16 bounce 1.7 hip_sway 1.5 chest_turn 1.8 "
        "waddle 2.5 arm_swing 2.1 arm_carry 0 arm_spread 11 elbow_bend 16 elbow_swing 55 palm_turn -20 finger_curl 0.4",
    ),
    "proud": Recipe(
        "82_09",
        "Long, unhurried steps, chest out and nose in the air",
        (1.0, 0.6, 0.6),
        "pace 0.78 stride 1.1 lean -8 slouch -15 head_pitch -18 toe_out 15 chest_turn 2.4 arm_swing 0.9 arm_carry -20 "
        "arm_spread 9 elbow_bend 42 finger_curl 2.6 variation 0.5",
    ),
    "drunk": Recipe(
        "137_16",
        "Reels from side to side, with the arms out for balance",
        (1.0, 0.8, 0.5),
        "pace 0.65 stride 0.92 step_width 0.1 toe_out 16 crouch 0.03 lean 2 slouch 12 head_pitch 4 waddle 8 "
        "hip_sway 1.6 arm_swing 1 arm_carry 4 arm_spread 20 elbow_bend 24 finger_curl 0.5 variation 3",
        is_lopsided=True,
        curves=(("head_roll", [10, 14, 6, -10, -14, -6]),),
    ),
    "zombie": Recipe(
        "104_41",
        "Lurches on stiff legs, with the arms held out",
        (1.0, 1.0, 0.6),
        "pace 0.45 stride 1 step_width 0.12 lean 10 slouch 8 head_pitch 4 arm_swing 0.38 arm_carry 60 arm_spread -4 "
        "elbow_bend 30 elbow_swing 4 palm_turn 70 finger_curl 0.9 variation 2",
        is_lopsided=True,
        curves=(("head_roll", 16),),
    ),
}
_LEFT_OUT = ("snap", "interval", "stance")  # a preset keeps people's limits, and its rhythm at every speed
_SAMPLES = {"trunk": 12, "arm": 16, "leg": 24}
_UNSEEN = {True: 0.6, False: 0.002}  # degrees, and metres or seconds


def preset(recipe: Recipe, learnt: Gait) -> Gait:
    curves = {}
    for name, samples in learnt.curves.table()["walk"].items():
        stem, _, side = name.partition(".")
        if stem not in _LEFT_OUT and (recipe.is_lopsided or not side):
            curves[name] = _movement(stem, np.atleast_1d(samples), recipe)
    movement = {name: curve.tolist() if len(curve) > 1 else curve.item() for name, curve in curves.items()}
    parts = movement, recipe.curves
    total = Curves.blend((1.0, Curves.read({"walk": dict(part)}, recipe.take)) for part in parts).table()["walk"]
    shown = {
        name: (np.round(curve, 1 if is_angle(name) else 3) + 0.0).tolist()
        for name, curve in total.items()
        if np.abs(curve).max() > _UNSEEN[is_angle(name)]
    }
    words = recipe.settings.split()
    return Gait().changed(dict(zip(words[::2], map(float, words[1::2]), strict=True)) | {"curves": {"walk": shown}})


def _movement(stem: str, curve: Reals, recipe: Recipe) -> Reals:
    """The recipe's share of a curve. Above the legs, that is without its mean, which is posture."""
    group = "trunk" if stem in (*GROUPS["trunk"], "sway") else "arm" if stem in GROUPS["arm"] else "leg"
    if group != "leg":
        curve = curve - curve.mean()
    if group == "trunk" and not recipe.is_lopsided:
        mirror = -1 if stem.endswith(("roll", "yaw", "sway")) else 1
        curve = (curve + mirror * np.roll(curve, len(curve) // 2)) / 2
    share: Reals = recipe.shares[list(_SAMPLES).index(group)] * np.asarray(dict(recipe.weights).get(stem, 1.0))
    return share * curve[:: max(len(curve) // _SAMPLES[group], 1)]


def write(name: str, learnt: Gait) -> None:
    recipe = RECIPES[name]
    write_style(PRESETS / f"{name}.json", preset(recipe, learnt), recipe.description)


def main() -> None:
    folder = folder_parser(f"{__doc__}\n{CREDIT}").parse_args().folder
    for name, recipe in RECIPES.items():
        learnt = learn(read_clip(min(folder.rglob(f"{recipe.take}*.bvh"))))
        print(f"{name}: {learnt.summary}")
        write(name, learnt.gait)


if __name__ == "__main__":
    main()
