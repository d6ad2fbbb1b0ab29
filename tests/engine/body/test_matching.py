import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from humans_addon.engine.body.hierarchy import Hierarchy
from humans_addon.engine.body.mapping import PARTS, families, load_mapping, mapping_data, parse_mapping
from humans_addon.engine.body.matching import match
from humans_addon.engine.errors import RigError

MIXAMO = ("{}UpLeg {}Leg {}Foot", "{}Arm {}ForeArm {}Hand", ("Left", "Right"))
RIGIFY = ("thigh.{} shin.{} foot.{}", "upper_arm.{} forearm.{} hand.{}", "LR")


def rig(trunk, arms_on, limbs=MIXAMO, legs_on=None, spell=str):
    parents = dict(zip(trunk.split(), [None, *trunk.split()], strict=False))
    for side in limbs[2]:
        for limb, parent in zip(limbs[:2], (legs_on or trunk.split()[0], arms_on), strict=True):
            chain = limb.replace("{}", side).split()
            parents |= zip(chain, [parent, *chain], strict=False)
    names = list(parents)
    return Hierarchy(tuple(map(spell, names)), tuple(names.index(p) if p else -1 for p in parents.values()))


def chain(found, segment):
    return " ".join(joint.bone for joint in found.joints if joint.segment == segment)


@pytest.fixture
def mixamo_file(checkout):
    return json.loads((checkout / "rig_mappings/mixamo.json").read_text())


@pytest.mark.parametrize(
    "spell",
    [
        str,
        str.lower,
        str.upper,
        "b_{}_01".format,
        lambda name: name.replace("Left", "left_").replace("Right", "right ").replace("Up", "Up-"),
        *(f"{p}{{}}".format for p in ("mixamorig:", "mixamorig9", "mixamorig_", 'Zoë "1":', "人.")),
    ],
)
def test_mixamo_with_any_prefix_and_case(spell):
    found = match(rig("Hips Spine Spine1 Spine2 Neck Head", "Spine2", spell=spell))
    assert found.mapping.name == "Mixamo"
    assert chain(found, "shin") == f"{spell('LeftLeg')} {spell('RightLeg')}"
    assert found.missing == ("clavicles", "toes", "fingers")


@pytest.mark.parametrize(
    ("hierarchy", "spine", "neck"),
    [
        (rig("Hips Spine Head", "Spine"), "Spine", ""),
        (rig("spine spine.007 spine.003 spine.006", "spine.003", RIGIFY), "spine.007 spine.003", ""),
        (rig("Hips Spine a b Spine2 c Neck d e Head", "Spine2"), "Spine a b Spine2 c", "Neck d e"),
        (rig("Pelvis Spine Spine1 Neck Head", "Neck", legs_on="Spine"), "Spine Spine1", "Neck"),
        (rig("spine spine.001 spine.002 spine.003 spine.004", "spine.002", RIGIFY), "spine.001 spine.002", "spine.003"),
        (
            rig("root hips spine.001 neck head", "spine.001", RIGIFY, "hips", "DEF-{}".format),
            "DEF-spine.001",
            "DEF-neck",
        ),
    ],
)
def test_chains_come_from_the_parents(hierarchy, spine, neck):
    found = match(hierarchy)
    assert (chain(found, "spine"), chain(found, "neck")) == (spine, neck)
    hangs_from = {joint.segment: found.joints[joint.parent].bone for joint in found.joints}
    assert (hangs_from["thigh"], hangs_from["upper_arm"]) == (found.joints[0].bone, spine.split()[-1])


@pytest.mark.parametrize(
    ("fields", "spine", "neck"),
    [
        ({"spine_chain": [], "neck_chain": []}, "Spine Spine2", "Neck"),
        ({"spine_chain": ["b"]}, "Spine b Spine2", "Neck c"),
        ({"spine_chain": ["Spine", "a", "Spine2"], "neck_chain": ["Neck", "c", "Head"]}, "Spine a Spine2", "Neck c"),
    ],
)
def test_chains_by_hand(mixamo_file, fields, spine, neck):
    found = match(rig("Hips Spine a b Spine2 Neck c Head", "Spine2"), parse_mapping(mixamo_file | fields, "own.json"))
    assert (chain(found, "spine"), chain(found, "neck")) == (spine, neck)


@pytest.mark.parametrize(
    ("hierarchy", "message"),
    [
        (
            rig("Hips Spine Head", "Spine", spell=lambda name: "x:" + name.replace("LeftLeg", "?")),
            "no bone 'x:LeftLeg'",
        ),
        (rig("Hips Spine Head", "Spine", ("{}UpLeg {}Foot {}Leg", *MIXAMO[1:])), "do not form a limb"),
        (rig("Head Spine Hips", "Spine"), "is no head"),
        (rig("Hips Spine Head", "Spine", spell=lambda name: name[::-1]), "no known humanoid"),
        (Hierarchy((), ()), "no known humanoid"),
    ],
)
def test_a_rig_that_does_not_fit_is_told_why(hierarchy, message):
    with pytest.raises(RigError, match=message):
        match(hierarchy)


def test_every_family_loads_by_either_name():
    assert {"mixamo", "rigify", "rigify_def", "rigify_metarig", "cmu"} <= set(families())
    for family in families():
        assert load_mapping(load_mapping(family.upper()).name) is load_mapping(family)
    with pytest.raises(RigError, match=r'no rig family.*"mixmo"; did you mean "mixamo"'):
        load_mapping("mixmo")


def test_a_users_file_may_name_one_side(tmp_path, mixamo_file):
    mixamo_file["bones"]["Shin.l"] = "knee"
    (tmp_path / "own.json").write_text(json.dumps(mixamo_file), encoding="utf-16")
    hierarchy = rig("Hips Spine Head", "Spine", spell=lambda name: name.replace("LeftLeg", "knee"))
    assert chain(match(hierarchy, load_mapping(tmp_path / "own.json")), "shin") == "knee RightLeg"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"version": 2, "newer_key": 1}, "version 2"),
        ({"spine_chian": []}, 'did you mean "spine_chain"'),
        ({"bones": {"pelvis": "Hips"}}, "no bone is given for head"),
        ({"bones": {"pelvis": 3}}, '"pelvis" must be a name'),
        ({"bones": []}, "must be an object"),
        ({"sides": ["L"]}, "two words"),
        ({"controls": "other"}, "rigify"),
        ({"neck_chain": ["Nape"]}, "no bone 'Nape'"),
        ({"spine_chain": ["LeftArm"]}, "mapped as both"),
    ],
)
def test_a_bad_mapping_is_told_why(mixamo_file, fields, message):
    with pytest.raises(RigError, match=message):
        match(rig("Hips Spine Head", "Spine"), parse_mapping(mixamo_file | fields, "own.json"))


# By family: the trunk, the bone that the arms hang from, a leg, an arm and the words for the sides.
FAMILIES = {
    "unreal": ("root pelvis spine_01 spine_02 spine_03 spine_04 spine_05 neck_01 neck_02 head", "spine_05",
               "thigh_{} calf_{} foot_{} ball_{}", "clavicle_{} upperarm_{} lowerarm_{} hand_{} index_01_{}", "lr"),
    "vrm": ("Hips Spine Chest Neck Head", "Chest", "{}UpperLeg {}LowerLeg {}Foot {}Toes",
            "{}Shoulder {}UpperArm {}LowerArm {}Hand {}IndexProximal", ("Left", "Right")),
    "vroid": ("Root J_Bip_C_Hips J_Bip_C_Spine J_Bip_C_Chest J_Bip_C_Neck J_Bip_C_Head", "J_Bip_C_Chest",
              "J_Bip_{}_UpperLeg J_Bip_{}_LowerLeg J_Bip_{}_Foot J_Bip_{}_ToeBase",
              "J_Bip_{}_Shoulder J_Bip_{}_UpperArm J_Bip_{}_LowerArm J_Bip_{}_Hand J_Bip_{}_Index1", "LR"),
    "biped": ("Bip01 Bip01_Pelvis Bip01_Spine Bip01_Spine1 Bip01_Neck Bip01_Head", "Bip01_Neck",
              "Bip01_{}_Thigh Bip01_{}_Calf Bip01_{}_Foot Bip01_{}_Toe0",
              "Bip01_{}_Clavicle Bip01_{}_UpperArm Bip01_{}_Forearm Bip01_{}_Hand Bip01_{}_Finger1", "LR"),
    "character_creator": ("CC_Base_BoneRoot CC_Base_Hip CC_Base_Waist CC_Base_Spine02 CC_Base_NeckTwist01 CC_Base_Head",
              "CC_Base_Spine02", "CC_Base_{}_Thigh CC_Base_{}_Calf CC_Base_{}_Foot CC_Base_{}_ToeBase",
              "CC_Base_{}_Clavicle CC_Base_{}_Upperarm CC_Base_{}_Forearm CC_Base_{}_Hand CC_Base_{}_Index1", "LR"),
    "daz": ("hip abdomenLower abdomenUpper chestLower chestUpper neckLower neckUpper head", "chestUpper",
            "{}ThighBend {}ThighTwist {}Shin {}Foot {}Toe",
            "{}Collar {}ShldrBend {}ShldrTwist {}ForearmBend {}ForearmTwist {}Hand {}Carpal1 {}Index1", "lr"),
    "daz_genesis9": ("hip spine1 spine2 spine3 spine4 neck1 neck2 head", "spine4", "{}_thigh {}_shin {}_foot {}_toes",
                     "{}_shoulder {}_upperarm {}_forearm {}_hand {}_indexmetacarpal {}_index1", "lr"),
    "makehuman": ("root spine05 spine04 spine03 spine02 spine01 neck01 neck02 neck03 head", "spine01",
                  "upperleg01.{} lowerleg01.{} foot.{}",
                  "clavicle.{} upperarm01.{} upperarm02.{} lowerarm01.{} lowerarm02.{} wrist.{} finger2-1.{}", "LR"),
    "smpl": ("f_avg_root f_avg_Pelvis f_avg_Spine1 f_avg_Spine3 f_avg_Neck f_avg_Head", "f_avg_Spine3",
             "f_avg_{}_Hip f_avg_{}_Knee f_avg_{}_Ankle f_avg_{}_Foot",
             "f_avg_{}_Collar f_avg_{}_Shoulder f_avg_{}_Elbow f_avg_{}_Wrist", "LR"),
    "smpl_x": ("root pelvis spine1 spine2 spine3 neck head", "spine3", "{}_hip {}_knee {}_ankle {}_foot",
               "{}_collar {}_shoulder {}_elbow {}_wrist {}_index1", ("left", "right")),
    "bvh": ("Hips Chest Chest2 Chest3 Neck Head", "Chest3", "{}Hip {}Knee {}Ankle {}Toe",
            "{}Collar {}Shoulder {}Elbow {}Wrist", ("Left", "Right")),
    "bvh_limbs": ("Hips Chest Neck Head", "Chest", "{}UpLeg {}LowLeg {}Foot", "{}Collar {}UpArm {}LowArm {}Hand",
                  ("Left", "Right")),
}  # fmt: skip


@pytest.mark.parametrize("family", FAMILIES)
def test_each_family_is_told_from_the_others_and_gives_every_bone_a_part(family):
    trunk, chest, *limbs = FAMILIES[family]
    hierarchy = rig(trunk, chest, limbs)
    found = match(hierarchy)
    assert found.mapping is load_mapping(family)
    assert set(hierarchy.names) - {joint.bone for joint in found.joints} <= {hierarchy.names[0]}
    assert "neck" in found.parts
    saved = json.loads(json.dumps(mapping_data("Saved", found.parts)))
    assert match(hierarchy, parse_mapping(saved, "saved.json")).joints == found.joints


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_mapping_opens_however_it_is_saved(checkout, tmp_path, encoding):
    sample = checkout / "tests/samples/mapping-1.json"
    typed = sample.read_text().replace('"version": 1', '"Version": "1"').replace("upper_arm", "Upper Arm")
    (tmp_path / "OWN.JSON").write_text(typed.replace("{side}", "{Side}"), encoding=encoding, newline="\r\n")
    limbs = "upperleg.{} lowerleg.{} foot.{}", "upperarm.{} lowerarm.{} wrist.{} first.{} second.{}", "lr"
    hierarchy = rig("hips waist unused ribs chest nape head", "chest", limbs)
    clean, untidy = (match(hierarchy, load_mapping(path)).parts for path in (sample, tmp_path / "OWN.JSON"))
    assert clean == untidy
    assert (clean["spine"], clean["neck"]) == (("waist", "ribs", "chest"), ("nape",))
    assert (clean["upper_arm.R"], clean["index.L"]) == (("upperarm.r",), ("first.l", "second.l"))
    assert "index.R" not in clean


NAMES = st.sampled_from(["Hips", "Spine", "Head", "LeftLeg", "{side}Arm", "{side}", "", "_", "rigify"]) | st.text(
    max_size=3
)
VALUES = st.recursive(NAMES | st.none() | st.floats() | st.booleans(), lambda inner: st.lists(inner, max_size=3))


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(
    st.dictionaries(
        st.sampled_from(["version", "name", "sides", "controls", "spine_chain", "neck_chain"]), VALUES, max_size=1
    ),
    st.dictionaries(st.sampled_from(PARTS), VALUES, max_size=2),
)
def test_any_damage_to_a_mapping_gives_a_body_or_a_one_line_error(checkout, fields, bones):
    data = json.loads((checkout / "rig_mappings/mixamo.json").read_text()) | fields
    data["bones"] |= bones
    try:
        found = match(rig("Hips Spine Neck Head", "Spine"), parse_mapping(data, "own.json"))
    except RigError as error:
        assert len(str(error).splitlines()) == 1
    else:
        assert all(joint.parent < index for index, joint in enumerate(found.joints))
        assert len({joint.bone for joint in found.joints}) == len(found.joints) >= 15
