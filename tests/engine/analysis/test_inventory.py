"""Rows, chains, the still list and the files, on a stick figure."""

import csv
import io
import json
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
from pytest import approx

from humans_addon.engine.analysis.formats import write_inventory
from humans_addon.engine.analysis.formats.page import html_page
from humans_addon.engine.analysis.formats.text import csv_text, markdown_text, terminal_text
from humans_addon.engine.analysis.inventory import inventory_of
from humans_addon.engine.analysis.people import people_ranges
from humans_addon.engine.analysis.recording import Recording
from humans_addon.engine.body.skeleton import Skeleton
from humans_addon.engine.errors import HumansError
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import UP


def inventory(motion, extras=(), rename=str):
    """Each extra is an unmapped bone: its name, parent, offset, whether it deforms, and how far it swings."""
    body = motion.body
    names, parents = [joint.bone for joint in body.joints], [joint.parent for joint in body.joints]
    rest, deforms = list(body.neutral), [True] * len(names)
    heads, turns = list(motion.positions.swapaxes(0, 1)), list(motion.rotations.swapaxes(0, 1))
    for name, parent_name, offset, deforming, degrees in extras:
        parent, swing = names.index(parent_name), np.radians(degrees) * np.sin(5 * motion.times)
        names.append(name)
        parents.append(parent)
        deforms.append(deforming)
        rest.append(rest[parent] + offset)
        heads.append(heads[parent] + quaternion.rotate(turns[parent], np.array(offset)))
        turns.append(quaternion.multiply(turns[parent], quaternion.about(UP, swing)))
    names, skin = tuple(map(rename, names)), np.zeros((1, 3))
    skeleton = Skeleton(names, tuple(parents), np.array(rest), np.array(deforms), skin, np.zeros(1))
    body = replace(body, joints=tuple(replace(joint, bone=rename(joint.bone)) for joint in body.joints))
    frames, keyed = np.arange(len(motion.times)), dict.fromkeys(names, "keys")
    found = inventory_of(Recording(skeleton, body, 60.0, frames, np.stack(heads, 1), np.stack(turns, 1), keyed))
    return found | {"character": rename("Stick"), "family": "Test", "source": rename("Walk"), "own_walk": False}


def row(found, bone):
    return next(each for each in found["bones"] if each["bone"] == bone)


def test_a_row_has_its_ranges_and_a_verdict(walk):
    found = inventory(walk())
    arm = row(found, "upper_arm.L")
    assert (arm["segment"], arm["side"], arm["moved_by"]) == ("upper arm", "L", "keys")
    assert (arm["flexion"], arm["turn"], arm["tilt"]) == (approx(22.6, abs=0.1), 0, 0)
    assert arm["verdict"] == "too little turn and tilt"
    assert (row(found, "head")["verdict"], row(found, "head")["moved_by"]) == ("still", "nothing")
    for bone in ("clavicle.L", "hand.R", "toe.L"):
        assert row(found, bone)["verdict"] == "not judged"
        assert row(found, bone)["note"]


@pytest.mark.parametrize("count", [1, 2, 3, 6])
def test_a_spine_that_does_not_pair_off_with_the_captures_is_judged_as_a_whole(walk, make_body, count):
    motion = walk(body=make_body(spines=count))
    turn = np.radians(8) / count * np.sin(2 * np.pi * motion.times / 1.2)
    motion.local[:, list(motion.body.chain("spine"))] = quaternion.about(UP, turn)[:, None]
    found = inventory(motion)
    rows = [each for each in (*found["bones"], *found["chains"]) if "spine" in each["bone"] and each["grades"]]
    assert len(rows) == (3 if count == 3 else 1)
    assert sum(each["turn"] for each in rows) == approx(15.8, abs=0.1)
    assert rows[0]["people"] == people_ranges("lower spine" if count == 3 else "whole spine")


@pytest.mark.parametrize(("necks", "bone", "reference"), [(0, "head", "neck and head"), (1, "neck", "whole neck")])
def test_a_short_neck_stands_for_the_captures_longer_one(walk, make_body, necks, bone, reference):
    assert row(inventory(walk(body=make_body(necks=necks))), bone)["people"] == people_ranges(reference)


def test_each_still_bone_has_its_reason_and_each_moving_one_its_row(walk):
    extras = [
        ("HeadTop_End", "head", (0, 0, 0.2), True, 0),
        ("toe_point", "toe.L", (0.05, 0, 0), False, 0),
        ("jaw", "head", (0.05, 0, 0), True, 0),
        ("hair", "head", (-0.1, 0, 0), True, 0),
        ("heel", "foot.L", (-0.05, 0, -0.08), False, 0),
        ("belt", "pelvis", (0.1, 0, 0), True, 0),
        ("stiff", "forearm.L", (0, 0, -0.12), True, 0),
        ("pinky", "hand.L", (0, 0, -0.1), True, 0),
        ("roll", "forearm.R", (0, 0, -0.12), True, 5),
        ("tail", "pelvis", (-0.1, 0, 0), True, 5),
        ("control", "pelvis", (0, 0.3, 0), False, 5),
    ]
    found = inventory(walk(), extras)
    still = {each["bone"]: each["reason"] for each in found["still"]}
    assert [still.get(extra[0]) for extra in extras] == [
        *("tip", "tip", "face", "follows its parent", "helper", "follows its parent", "should move", "should move"),
        *(None, None, None),
    ]
    assert still["spine1"] == "should move"
    assert "thigh.L" not in still
    assert (row(found, "roll")["segment"], row(found, "tail")["turn"]) == ("forearm twist", approx(9.9, abs=0.1))


def changed(motion, kind):
    if kind == "stride":
        return replace(motion, local=motion.local[[0] * len(motion.times)], pelvis=motion.pelvis * [0, 1, 1])
    if kind == "backward":
        return replace(motion, local=motion.local[::-1], pelvis=motion.pelvis[::-1])
    return replace(motion, pelvis=motion.pelvis + 0.15 * motion.times[:, None] * UP)


@pytest.mark.parametrize("kind", ["stride", "backward", "level"])
def test_a_clip_that_is_no_walk_gets_ranges_but_no_verdict(walk, kind):
    found = inventory(changed(walk(), kind))
    assert not found["is_walk"]
    assert kind in found["notices"][0]
    assert {each["verdict"] for each in found["bones"]} == {"not judged"}
    assert (row(found, "thigh.L")["flexion"] > 20) == (kind != "stride")
    for text in (html_page, markdown_text, terminal_text):
        assert "cannot judge" in text(found)


ODD_NAMES = ['<script>alert("x")</script>&amp;', "a|b\n# *c* [d](e) `f`\\", "=1+1", " @SUM(A1)", "-2", "\x1b[2J骨"]


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, sorted(dict(attributes))))

    def handle_data(self, data):
        self.texts.append(data)


@pytest.mark.parametrize("odd", ODD_NAMES)
def test_names_stay_text_in_every_format(walk, odd):
    plain, found = inventory(walk()), inventory(walk(), rename=lambda name: odd + name)
    page = Page(html_page(found))
    assert page.tags == Page(html_page(plain)).tags
    assert f"{odd}thigh.L" in page.texts

    def shape(text):
        bare = [line.replace("\\\\", "") for line in text.split("\n")]
        return [[line.count(mark) - line.count("\\" + mark) for mark in "|*[`<#"] for line in bare]

    assert shape(markdown_text(found)) == shape(markdown_text(plain))
    assert all(line.isprintable() for line in terminal_text(found).split("\n"))
    first = next(csv.DictReader(io.StringIO(csv_text(found), newline="")))
    assert first["bone"] == "'" * (odd.strip()[0] in "=@-") + f"{odd}pelvis"


def test_the_page_needs_nothing_else_and_plots_five_curves(walk):
    text = html_page(inventory(walk()))
    assert not [tag for tag, names in Page(text).tags if tag in ("script", "link") or {"src", "href"} & set(names)]
    assert text.count('<polyline class="clip"') == text.count('<polygon class="margin"') == 5
    assert text.count('<polygon class="line') == 4  # the centre of mass, two feet, and what is unsupported


def test_files_are_written_all_or_none(walk, tmp_path):
    found = inventory(walk())
    with pytest.raises(HumansError, match=r"\.json, \.csv, \.md or \.html"):
        write_inventory(found, tmp_path / "a.json", tmp_path / "a.pdf")
    assert not list(tmp_path.iterdir())
    write_inventory(found, tmp_path / "a.json", tmp_path / "a.CSV")
    assert json.loads((tmp_path / "a.json").read_text(encoding="utf-8")) == found
    with (tmp_path / "a.CSV").open(encoding="utf-8", newline="") as file:
        assert [float(line["flexion"]) for line in csv.DictReader(file)] == [each["flexion"] for each in found["bones"]]
