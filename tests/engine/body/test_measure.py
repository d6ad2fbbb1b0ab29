from dataclasses import astuple, replace

import numpy as np
import pytest

from humans_addon.engine.body.measure import measure
from humans_addon.engine.body.physique import Physique
from humans_addon.engine.errors import RigError
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP, length

RESTS = {
    "T pose": {"Arm": (90, 0, 0)},
    "A pose with bent elbows": {"Arm": (35, 0, 0), "ForeArm": (0, -28, 0)},
    "arms ahead": {"Arm": (0, -90, 0)},
    "arms turned in, elbows bent": {"Arm": (0, 0, -40), "ForeArm": (0, -45, 0)},
    "palms ahead, wrists dropped": {"Arm": (90, 0, 0), "ForeArm": (0, 0, 80), "Hand": (-20, 0, 0)},
    "curled and spread fingers": {"HandIndex1": (-30, -15, 0), "HandIndex2": (-50, 0, 0), "HandPinky3": (-40, 0, 0)},
    "bent knees": {"UpLeg": (0, -12, 0), "Leg": (0, 25, 0), "Foot": (0, -13, 0)},
    "backward knees": {"UpLeg": (0, 2, 0), "Leg": (0, -4, 0), "Foot": (0, 2, 0)},
    "splayed legs": {"UpLeg": (20, 0, 0)},
    "splayed legs on flat feet": {"UpLeg": (10, 0, 0), "Foot": (-10, 0, 0)},
    "turned-out feet": {"Foot": (0, 0, 25)},
    "pointed feet": {"Foot": (0, 30, 0)},
    "one foot turned in": {"RightFoot": (0, 0, -12)},
    "leaning sideways": {"Hips": (10, 0, 0)},
    "lying on the back": {"Hips": (0, -90, 0)},
    "sitting": {"UpLeg": (0, -85, 0), "Leg": (0, 85, 0)},
    "crouching": {"Hips": (0, 25, 0), "UpLeg": (0, -75, 0), "Leg": (0, 85, 0), "Foot": (0, -35, 0)},
    "in mid-stride": {"LeftUpLeg": (0, -30, 0), "RightUpLeg": (0, 25, 0), "RightLeg": (0, 40, 0)},
    "bowing": {"Hips": (0, 35, 0), "UpLeg": (0, -35, 0)},
    "head on one side": {"Neck": (25, 0, 0)},
    "on tiptoe": {"Foot": (0, 35, 0), "ToeBase": (0, -35, 0)},
    "legs turned out": {"UpLeg": (0, 0, 60)},
}
NEED_SKIN = ("splayed legs on flat feet", "pointed feet", "crouching", "on tiptoe")


def neutral_skin(skeleton, body):
    """Where the body's rotations take the skin: it shows a wrong twist, which the joints do not."""
    joint_of = {skeleton.names.index(joint.bone): index for index, joint in enumerate(body.joints)}
    joints = [joint_of[bone] for bone in skeleton.skin_bones]
    offsets = body.placement.from_world(skeleton.skin) - body.placement.from_world(skeleton.heads[skeleton.skin_bones])
    return body.neutral[joints] + quaternion.rotate(body.straighten[joints], offsets)


def assert_same(body, expected):
    assert body.neutral == pytest.approx(expected.neutral, abs=2e-4)
    for sole, other in zip(body.soles, expected.soles, strict=True):
        assert astuple(sole) == pytest.approx(astuple(other), abs=2e-4)
    assert (body.height, body.leg_gap) == pytest.approx((expected.height, expected.leg_gap), abs=2e-4)


def test_a_neutral_person_is_measured_as_built(person):
    skeleton = person()
    body = measure(skeleton)
    assert body.neutral == pytest.approx(skeleton.heads[[skeleton.names.index(j.bone) for j in body.joints]])
    assert astuple(body.soles[0]) == pytest.approx((0.06, 0.2, 0.04, 0.05, 0))
    assert astuple(body.soles[1]) == pytest.approx(astuple(body.soles[0]))
    assert (body.height, body.leg) == pytest.approx((1.8, 0.87))
    assert 0.1 < body.leg_gap < 0.12
    assert body.notices == ()


@pytest.mark.parametrize("rest", RESTS)
def test_the_rest_pose_changes_nothing(person, rest):
    skeleton = person(RESTS[rest], heading=2.0, origin=(3, -4, 5))
    body, expected = measure(skeleton), measure(person())
    assert_same(body, expected)
    assert body.placement.heading == pytest.approx(2.0)
    misplaced = length(neutral_skin(skeleton, body) - person().skin) > 1e-3
    twisted = {skeleton.names[bone] for bone in skeleton.skin_bones[misplaced]}
    assert twisted == ({"LeftForeArm", "RightForeArm"} if rest.startswith("palms") else set())
    assert twisted or body.arm_spread == pytest.approx(expected.arm_spread, abs=np.radians(1))


@pytest.mark.parametrize("rest", [rest for rest in RESTS if rest not in NEED_SKIN])
def test_the_rest_pose_changes_nothing_without_a_skin(person, rest):
    assert_same(measure(person(RESTS[rest], heading=-1.0, skin=False)), measure(person(skin=False)))


def test_the_body_stands_where_the_skeleton_does(person):
    placement = measure(person({"Arm": (90, 0, 0)}, heading=-2.5, origin=(1, 2, -3))).placement
    assert (*placement.origin, placement.heading, placement.scale) == pytest.approx((1, 2, -3, -2.5, 1))


@pytest.mark.parametrize(
    ("rest", "notice"),
    [
        ("leaning sideways", "leans by 10°"),
        ("sitting", "not standing"),
        ("head on one side", "twisted or bent"),
        ("on tiptoe", "tiptoe"),
    ],
)
def test_a_straightened_pose_is_reported(person, rest, notice):
    (told,) = measure(person(RESTS[rest])).notices
    assert notice in told


def test_a_twisted_trunk_is_squared(person):
    body = measure(person({"Spine": (0, 0, 10), "Spine1": (0, 0, 10), "Spine2": (0, 0, 10)}, heading=1.0))
    assert_same(body, measure(person()))
    assert body.placement.heading == pytest.approx(1.0)


def test_a_bowed_back_is_stood_up(person):
    body = measure(person({"Spine": (0, 12, 0), "Spine1": (0, 12, 0)}))
    x, _, z = body.neutral[body.index("neck")] - body.neutral[body.index("spine")]
    assert abs(np.degrees(np.arctan2(x, z))) < 5
    assert "twisted or bent" in body.notices[0]


@pytest.mark.parametrize(
    ("turn", "told"), [((0, 45, 0), True), ((0, -30, 0), True), ((25, 0, 0), True), ((5, 12, 0), False)]
)
def test_a_bowed_or_tilted_head_is_named(person, turn, told):
    assert any("head looks" in notice for notice in measure(person({"Head": turn})).notices) == told


def test_someone_who_leans_is_stood_upright_over_their_feet(person):
    skeleton = person({"Hips": (0, 25, 0)})
    ankles = skeleton.heads[[skeleton.names.index(f"{side}Foot") for side in ("Left", "Right")]].mean(0)
    assert measure(skeleton).placement.origin[:2] == pytest.approx(ankles[:2])


def test_skin_that_would_be_left_behind_is_reported(person):
    skeleton = person()
    bones = np.where(skeleton.skin_bones == skeleton.names.index("Spine1"), len(skeleton.names), skeleton.skin_bones)
    loose = {"names": (*skeleton.names, "Pack"), "parents": (*skeleton.parents, -1), "skin_bones": bones}
    (told,) = measure(replace(skeleton, heads=np.vstack([skeleton.heads, [-0.2, 0, 1.3]]), **loose)).notices
    assert "'Pack'" in told


def test_a_foot_without_a_toe_is_aimed_by_its_skin(person):
    skeleton = person({"Foot": (0, 0, 20)}, without=["Toe"])
    assert neutral_skin(skeleton, measure(skeleton)) == pytest.approx(person(without=["Toe"]).skin, abs=2e-3)


def test_a_thumb_shows_the_palm_of_a_mitten(person):
    mitten = ["Index", "Ring", "Pinky"]
    turned = measure(person({"Hand": (0, 0, 70)}, without=mitten))
    for side, sign in (("L", 1), ("R", -1)):
        twist = quaternion.twist(turned.straighten[turned.index("hand", side)], UP)
        assert np.degrees(twist) == pytest.approx(-70 * sign, abs=8)


def test_a_rounded_heel_rocks_nearer_the_ankle(person):
    skeleton = person()
    skin = skeleton.skin.copy()
    skin[(skin[:, 0] < -0.055) & (skin[:, 2] < 0.01), 2] = 0.01
    assert measure(replace(skeleton, skin=skin)).soles[0].heel == pytest.approx(0.06 - 0.01 / np.tan(np.radians(18)))


def test_both_soles_reach_the_floor_on_unequal_legs(person):
    skeleton = person()
    lower = np.array([name in ("LeftFoot", "LeftToeBase") for name in skeleton.names])
    heads, skin = (
        skeleton.heads - 0.01 * np.outer(lower, UP),
        skeleton.skin - 0.01 * np.outer(lower[skeleton.skin_bones], UP),
    )
    body = measure(replace(skeleton, heads=heads, skin=skin))
    assert body.neutral[[body.index("foot", side) for side in "LR"], 2] == pytest.approx([0.08, 0.08])


def test_wider_hips_spread_the_arms_just_clear(person):
    skeleton = person()
    skin = skeleton.skin * np.where(skeleton.skin_bones[:, None] == 0, [1, 1.5, 1], 1)
    # The hips reach 0.255 m out at 0.35 m below the shoulder, where the forearm's inside is at 0.15 m.
    assert np.degrees(measure(replace(skeleton, skin=skin)).arm_spread) == pytest.approx(18, abs=1.5)
    assert np.degrees(measure(skeleton).arm_spread) < 6


@pytest.mark.parametrize(
    ("scale", "unit", "height", "expected", "noticed"),
    [(100, 1, None, 1.75, True), (0.01, 1, None, 1.75, True), (100, 0.01, None, 1.8, False),
     (3, 1, None, 5.4, False), (100, 1, 180, 180, False), (1, 1, 1.2, 1.2, False)],
)  # fmt: skip
def test_units(person, scale, unit, height, expected, noticed):
    body = measure(person(scale=scale, metres_per_unit=unit), height=height)
    assert (body.height, body.height * body.placement.scale) == pytest.approx((expected, 1.8 * scale))
    assert any("wrong units" in notice for notice in body.notices) == noticed


def test_a_twist_bone_shows_the_twist_above_it(person):
    skeleton = person(skin=False)
    skeleton = replace(
        skeleton,
        names=(*skeleton.names, "LeftForeArmRoll"),
        parents=(*skeleton.parents, skeleton.names.index("LeftForeArm")),
        heads=np.vstack([skeleton.heads, [0, 0.18, 1.02]]),
    )
    body = measure(skeleton)
    twist = body.joints[body.index("forearm_twist", "L")]
    assert (twist.parent, twist.share) == (body.index("forearm", "L"), pytest.approx(0.6))


def test_a_quadruped_with_human_names_is_refused(person):
    with pytest.raises(RigError, match="animal"):
        measure(person({"Spine": (0, 85, 0), "Arm": (0, -85, 0)}))


def test_swapped_sides_are_refused(person):
    skeleton = person()
    with pytest.raises(RigError, match="left and right are swapped"):
        measure(replace(skeleton, heads=skeleton.heads * [1, -1, 1], skin=skeleton.skin * [1, -1, 1]))


def test_arms_that_are_swapped_alone_are_refused(person):
    skeleton = person()
    arms = np.array([any(part in name for part in ("Shoulder", "Arm", "Hand")) for name in skeleton.names])
    skeleton.heads[arms, 1] *= -1
    with pytest.raises(RigError, match="left arm is on the side of the right leg"):
        measure(skeleton)


def test_a_limb_of_no_length_is_refused(person):
    skeleton = person()
    skeleton.heads[skeleton.names.index("LeftLeg")] = skeleton.heads[skeleton.names.index("LeftFoot")]
    with pytest.raises(RigError, match="'LeftLeg' and 'LeftFoot' start at the same point"):
        measure(skeleton)


def test_a_spine_that_starts_below_the_hips_leaves_the_pelvis_its_colliders(person):
    skeleton = person()
    heads = skeleton.heads.copy()
    heads[skeleton.names.index("Spine"), 2] = 0.93
    low = Physique(measure(replace(skeleton, heads=heads)))
    assert low.colliders.seat == pytest.approx(Physique(measure(skeleton)).colliders.seat)
