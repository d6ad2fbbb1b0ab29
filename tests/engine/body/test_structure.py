"""Finding the body in a skeleton whose names say nothing."""

from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine.body.detect import detect
from humans_addon.engine.errors import RigError

T_POSE, SIDES = {"Arm": (90, 0, 0)}, (("Left", 1), ("Right", -1))


def found_in(skeleton):
    """The parts that are found once every name is gone, under their old names."""
    parts = detect(replace(skeleton, names=tuple(map(str, range(len(skeleton.names)))))).parts
    return {part: tuple(skeleton.names[int(bone)] for bone in bones) for part, bones in parts.items()}


def rebuilt(skeleton, added=(), parents=None):
    """With more bones, as (name, parent, head), each with a speck of skin if the figure has one, and other parents."""
    names = skeleton.names
    parent_of = {
        name: names[parent] if parent >= 0 else None for name, parent in zip(names, skeleton.parents, strict=True)
    }
    parent_of |= {name: parent for name, parent, _ in added} | (parents or {})
    heads = dict(zip(names, skeleton.heads, strict=True)) | {name: head for name, _, head in added}

    def depth(name):
        return 1 + depth(parent_of[name]) if name else 0

    order = sorted(parent_of, key=depth)
    specks = added if len(skeleton.skin) else ()
    owners = [order.index(name) for name in (*np.array(names)[skeleton.skin_bones], *(name for name, *_ in specks))]
    return replace(
        skeleton,
        names=tuple(order),
        parents=tuple(order.index(parent_of[name]) if parent_of[name] else -1 for name in order),
        heads=np.array([heads[name] for name in order], float),
        deforms=np.ones(len(order), bool),
        skin=np.vstack([skeleton.skin, *(head for *_, head in specks)]),
        skin_bones=np.array(owners, int),
    )


def chains(name, parent, *points):
    """A chain on each side, from the left one's points."""
    return [
        (f"{side}{name}{i}", f"{side}{name}{i - 1}" if i else parent and parent.format(side), (x, sign * y, z))
        for side, sign in SIDES
        for i, (x, y, z) in enumerate(points)
    ]


@pytest.mark.parametrize("skin", [True, False])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"turns": T_POSE, "heading": 2.4, "origin": (50, -3, -7), "scale": 100},
        {"turns": {"Arm": (40, 0, 0), "ForeArm": (0, -30, 0), "UpLeg": (15, 0, 0)}, "heading": -1.0},
        {"turns": {"Hips": (10, 0, 0), "LeftArm": (80, 0, 0), "RightUpLeg": (0, -20, 0)}},
        {"turns": T_POSE, "without": ["Thumb", "Index", "Middle", "Ring", "Pinky"]},
        {"turns": T_POSE, "without": ["Thumb"]},
    ],
)
def test_the_shape_gives_what_the_names_do(person, options, skin):
    skeleton = person(skin=skin, **options)
    assert found_in(skeleton) == detect(skeleton).parts


EXTRAS = {
    "a long skirt": chains("Skirt", "Hips", *((0.05, 0.12 + 0.03 * i, 0.97 - 0.2 * i) for i in range(5)))
    + chains("Train", "Hips", *((-0.1 - 0.03 * i, 0.1, 0.97 - 0.2 * i) for i in range(5))),
    "wings": chains("Wing", "Spine2", *((-0.15, 0.08 + 0.45 * i, 1.4 + 0.1 * i) for i in range(4))),
    "plaits": chains("Plait", "Head", *((-0.08, 0.1, 1.75 - 0.22 * i) for i in range(5))),
    "a tail": [(f"Tail{i}", f"Tail{i - 1}" if i else "Hips", (-0.1 - 0.2 * i, 0, 0.95)) for i in range(5)],
    "controls": chains("IK", None, (0, 0.09, 0.08), (0.13, 0.09, 0.02)) + chains("Pole", None, (0.6, 0.09, 0.52)),
    "a face": [
        *chains("Eye", "Head", (0.08, 0.03, 1.7)),
        ("Jaw", "Head", (0.02, 0, 1.63)),
        ("Top", "Head", (0, 0, 1.8)),
    ],
    "heels": chains("Heel", "{}Foot", (-0.05, 0.09, 0.0)),
    "a sword": [("Sword", "RightHand", (0, -0.8, 1.42)), ("Point", "Sword", (0.9, -0.8, 1.42))],
}


@pytest.mark.parametrize("skin", [True, False])
@pytest.mark.parametrize("extra", EXTRAS)
def test_other_bones_are_left_out(person, extra, skin):
    plain = person(T_POSE, skin=skin)
    assert found_in(rebuilt(plain, EXTRAS[extra])) == detect(plain).parts


@pytest.mark.parametrize(
    "parents",
    [
        {"LeftFoot": "Root", "RightFoot": "Root"},
        {"LeftUpLeg": "Spine", "RightUpLeg": "Spine", "LeftShoulder": "Neck", "RightShoulder": "Neck"},
        {"Spine": "Root"},
        {"LeftUpLeg": "LeftHip0", "RightUpLeg": "RightHip0"},
    ],
    ids=["loose feet", "as in a Biped", "loose trunk", "hip bones"],
)
def test_other_parents(person, parents):
    plain = person(T_POSE)
    added = [("Root", None, (0, 0, 0)), *chains("Hip", "Hips", (0, 0, 1.0))]
    assert found_in(rebuilt(plain, added, {"Hips": "Root"} | parents)) == detect(plain).parts


def test_twist_bones_within_and_beside_the_limbs(person):
    plain = person(T_POSE)
    middles = {"UpLeg": (0, 0.09, 0.73), "Leg": (0, 0.09, 0.3), "Arm": (0, 0.32, 1.45), "ForeArm": (0, 0.6, 1.45)}
    added = [bone for name, middle in middles.items() for bone in chains(f"{name}Half", f"{{}}{name}", middle)]
    within = {"Leg": "UpLeg", "Foot": "Leg", "Hand": "ForeArm"}
    parents = {side + bone: f"{side}{above}Half0" for side, _ in SIDES for bone, above in within.items()}
    found = found_in(rebuilt(plain, added, parents))
    assert found.items() > detect(plain).parts.items()
    assert [found[f"{segment}_twist.R"] for segment in ("thigh", "shin", "upper_arm", "forearm")] == [
        (f"Right{name}Half0",) for name in middles
    ]


def test_without_toes_the_skin_or_the_knees_show_the_front(person):
    for skeleton in (
        person(without=["Toe"]),
        person({"UpLeg": (0, -4, 0), "Leg": (0, 8, 0)}, skin=False, without=["Toe"]),
    ):
        assert found_in(skeleton)["thigh.L"] == ("LeftUpLeg",)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"without": ["Arm", "Hand"]}, "no two arms"),
        ({"without": ["Leg", "Foot", "Toe"], "turns": T_POSE}, "two legs"),
        ({"without": ["Right"]}, "not shaped like a person"),
        ({"without": ["Head", "Neck"]}, "no head"),
        ({"without": ["Toe"], "skin": False}, "which way it faces"),
    ],
)
def test_what_is_no_person_is_told_why(person, options, message):
    with pytest.raises(RigError, match=message):
        found_in(person(**options))


def test_a_centaur_is_refused(person):
    hind = chains("Hind", "Croup", *((-1, 0.12, z) for z in (0.95, 0.5, 0.08)))
    with pytest.raises(RigError, match="four legs"):
        found_in(rebuilt(person(T_POSE), [("Croup", "Hips", (-1, 0, 1)), *hind]))


def test_a_known_rig_that_lacks_a_bone_is_told_which(person):
    with pytest.raises(RigError, match="no bone 'LeftFoot'"):
        detect(person(without=["LeftFoot", "LeftToe"]))


def test_a_clavicle_does_not_stand_in_for_a_missing_hand(person):
    parts = detect(person(T_POSE, without=["Hand"])).parts
    assert (parts["upper_arm.L"], parts["forearm.L"], "hand.L" in parts) == (("LeftArm",), ("LeftForeArm",), False)
