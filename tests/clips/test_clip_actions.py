"""Jumps, obstacles and postures, as the engine makes them for the mannequin."""

import numpy as np
import pytest

from humans_addon.engine.clips.catalogue import ACTIONS
from humans_addon.engine.clips.editing import in_place
from humans_addon.engine.maths import quaternion

pytestmark = pytest.mark.once

FPS = 60


@pytest.fixture(scope="module")
def clips(godot_set):
    assert not godot_set.sheet["notices"]
    return godot_set.clips


@pytest.fixture(scope="module")
def entries(godot_set):
    return {entry["engine_name"]: entry for entry in godot_set.sheet["clips"]}


def velocities(motion):
    return np.diff(motion.positions, axis=0) * FPS


@pytest.mark.parametrize("name", ACTIONS)
def test_each_meets_its_neighbours(clips, name):
    clip = clips[name]
    motion = clip.motion
    leaves, frame = clip.leaves or (name, -1)
    before, after = clips[leaves].motion, clips[clip.joins or name].motion
    assert np.abs(in_place(motion).positions[0] - in_place(before).positions[frame]).max() < 1e-6
    assert np.abs(in_place(motion).positions[-1] - in_place(after).positions[0]).max() < 1e-6
    own = velocities(motion)
    if clip.loop:
        assert np.abs(own[0] - own[-1]).max() <= np.abs(np.diff(own, axis=0)).max() * 1.2
        return
    if not leaves.startswith("fall"):
        assert np.abs(own[0] - velocities(before)[frame]).max() < 0.05
    if not clip.joins.startswith("fall"):
        assert np.abs(own[-1] - velocities(after)[-1]).max() < 0.05


@pytest.mark.parametrize("ending", ["", "_walk_left", "_run_right"])
def test_a_jumps_root_falls_freely_and_its_landing_goes_on_from_there(clips, entries, ending):
    jump, land, entry = clips[f"jump{ending}"].motion, clips[f"land{ending}"].motion, entries[f"jump{ending}"]
    heights = jump.travel[jump.times > entry["take_off"], 2]
    assert np.diff(heights, 2) * FPS**2 == pytest.approx(-9.81, abs=0.01) and heights[-1] == pytest.approx(0)
    assert entry["rise"] == pytest.approx(heights.max(), abs=1e-4) and entry["rise"] > 0.15
    assert max(each.end for each in jump.contacts if each.start < entry["take_off"]) == pytest.approx(entry["take_off"])
    assert np.abs(velocities(jump)[-1, 0] - velocities(land)[0, 0]).max() < 0.5


@pytest.mark.parametrize("name", ["vault", "vault_run_left", "mantle", "ladder_on", "ladder_climb", "ladder_off"])
def test_hands_and_feet_are_on_the_obstacle_that_the_json_gives(entries, name):
    obstacle, contacts = entries[name]["obstacle"], entries[name]["contacts"]
    assert sum(each["limb"].startswith("hand") for each in contacts) >= 1
    for _, y, z in (each["position"] for each in contacts):
        past = z - obstacle["distance"]
        on_top = abs(y - obstacle["height"]) < 0.01 and 0 < past < obstacle["depth"]
        on_the_floor = abs(y) < 0.01 and not 0 < past < obstacle["depth"]
        on_the_face = abs(past) < 0.02 and y < obstacle["height"]
        spacing = obstacle.get("rung_spacing")
        on_the_ladder = spacing and abs(z - obstacle["rung_distance"]) < 0.03
        on_a_rung = on_the_ladder and (abs(y - round(y / spacing) * spacing) < 0.03 or y > obstacle["height"] - spacing)
        assert on_top or on_the_floor or on_the_face or on_a_rung, (y, z)


def test_the_loops_go_straight_and_a_ladders_by_whole_rungs(entries):
    ladder, crawl = entries["ladder_climb"], entries["crawl_forward"]
    assert ladder["travel"] == pytest.approx([0, 2 * ladder["obstacle"]["rung_spacing"], 0], abs=1e-4)
    assert crawl["travel"][:2] == [0, 0] and crawl["travel"][2] > 0.3 and ladder["turn"] == crawl["turn"] == 0
    rise = sum(entries[f"ladder_{part}"]["travel"][1] for part in ("on", "climb", "off"))
    assert rise == pytest.approx(entries["ladder_on"]["obstacle"]["height"], abs=1e-3)
    assert sorted(step["limb"] for step in ladder["footsteps"]) == ["foot.L", "foot.R"]
    assert not entries["sit_idle"]["footsteps"] and not entries["fall"]["contacts"]


@pytest.mark.parametrize("name", ["ladder_on", "ladder_climb", "ladder_off", "crawl_down", "crawl_forward", "crawl_up"])
def test_a_hand_stays_on_its_hold_through_the_joins(clips, name):
    motion = clips[name].motion
    for contact in (each for each in motion.contacts if each.limb.startswith("hand")):
        hand = motion.body.index("hand", contact.limb[-1])
        down = (motion.times >= contact.start) & (motion.times <= contact.end)
        held = quaternion.rotate(
            quaternion.inverse(motion.rotations[down, hand]), contact.position - motion.positions[down, hand]
        )
        assert not down.any() or np.ptp(held, axis=0).max() < 0.005


def test_it_sits_on_the_seat_that_the_json_gives(clips, entries):
    seat = entries["sit_idle"]["obstacle"]
    x, _, z = clips["sit_idle"].motion.pelvis.T
    assert seat["distance"] - seat["depth"] < x.min() and x.max() < seat["distance"] - 0.1
    assert seat["height"] < z.min() and z.max() < seat["height"] + 0.25
