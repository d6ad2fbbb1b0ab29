"""A clean walk has no fault, and each planted fault is found with its size, limb and frame."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.quality import Scan, quality_figures
from humans_addon.engine.analysis.sole import SoleTrack
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import FORWARD, LEFT, UP
from humans_addon.engine.motion import Contact
from humans_addon.engine.scene.world import World


def faults(figures, name):
    return [fault for fault in figures["faults"] if fault["figure"] == name]


def bump(times, start, end):
    return np.sin(np.pi * np.clip((times - start) / (end - start), 0, 1)) ** 4


def turned(motion, segment, side, axis, degrees):
    local, joint = motion.local.copy(), motion.body.index(segment, side)
    local[:, joint] = quaternion.multiply(local[:, joint], quaternion.about(axis, np.radians(degrees)))
    return replace(motion, local=local)


def unreported(motion):
    return replace(motion, contacts=())


@pytest.mark.parametrize("fps", [24, 60, 240])
def test_a_clean_walk_has_no_fault_and_its_own_gait(walk, fps):
    figures = quality_figures(walk(fps))
    assert figures["faults"] == []
    assert figures["slide_mm"] < 0.01
    assert ("kink" in figures) == (fps == 240)
    assert figures["legs_mm"] == approx(200, abs=0.5)
    assert figures["airborne"] == 0
    assert figures["cadence"] == approx(100, abs=0.2)
    assert figures["stride_m"] == approx(0.96, abs=0.005)
    assert figures["stance_fraction"] == approx(0.625, abs=1 / fps)
    assert min(figures["symmetry"].values()) > 0.97
    json.dumps(figures, allow_nan=False)


def test_a_slide_that_returns_counts_twice_as_slide_and_once_as_drift(walk):
    figures = quality_figures(walk(nudge=lambda t: (0.008 * bump(t, 2.64, 2.82), 0)), first_frame=100)
    (slide,) = faults(figures, "slide_mm")
    assert (slide["limb"], slide["value"]) == ("foot.L", approx(16, abs=0.5))
    assert 100 + 2.64 * 60 < slide["frame"] < 100 + 2.82 * 60
    assert faults(figures, "drift_mm")[0]["value"] == approx(8, abs=0.2)
    assert figures["feet"]["foot.R"]["slide_mm"] < 0.01


@pytest.mark.parametrize(("name", "lift"), [("sink_mm", -0.02), ("hover_mm", 0.02)])
def test_a_foot_below_or_above_the_ground(walk, name, lift):
    (fault,) = faults(quality_figures(walk(nudge=lambda t: (0, lift * bump(t, 2.5, 3.0)))), name)
    assert (fault["limb"], fault["frame"], fault["value"]) == ("foot.L", 165, approx(20, abs=0.1))


def test_a_hand_in_the_ground(walk):
    clip = Clip.of(walk())
    clip.positions[50, clip.body.index("hand", "R"), 2] = -0.05
    (fault,) = faults(Scan(clip).figures(), "sink_mm")
    assert (fault["limb"], fault["frame"], fault["value"]) == ("hand.R", 50, approx(50))


def test_a_flat_foot_that_spins(walk):
    motion = walk(240)
    (fault,) = faults(quality_figures(turned(motion, "foot", "L", UP, 5 * bump(motion.times, 2.6, 2.9))), "twist_deg")
    assert (fault["frame"], fault["value"]) == (660, approx(5, abs=0.1))


@pytest.mark.parametrize(("name", "speed"), [("arrive_mps", -0.2), ("land_mps", 1.2)])
def test_a_foot_that_lands_from_below_or_stamps(walk, name, speed):
    motion = walk(240, nudge=lambda t: (0, speed * np.maximum(2.4 - t, 0) * np.clip((t - 2.1) / 0.2, 0, 1)))
    (fault,) = faults(quality_figures(motion), name)
    assert (fault["limb"], fault["frame"], fault["value"]) == ("foot.L", 576, approx(abs(speed), abs=0.05))


def test_legs_that_cross(walk):
    motion = walk()
    (fault,) = faults(
        quality_figures(turned(motion, "thigh", "R", FORWARD, 20 * bump(motion.times, 2, 3.5))), "legs_mm"
    )
    assert fault["value"] < 20
    assert 2.4 < fault["time"] < 3.1


def test_a_stretched_shin(walk):
    motion = walk()
    stretch = np.ones(motion.local.shape[:2])
    stretch[:, motion.body.index("foot", "R")] += 0.02 * bump(motion.times, 1, 2)
    (fault,) = faults(quality_figures(replace(motion, bone_stretch=stretch)), "stretch_pct")
    assert (fault["limb"], fault["frame"], fault["value"]) == ("shin.R", 90, approx(2))


def test_a_shaken_leg_breaks_the_speed_and_acceleration_limits(walk):
    figures = quality_figures(walk(240, nudge=lambda t: (0, 0.15 * bump(t, 2.1, 2.2))))
    for name in ("knee_dps", "accel.knee", "accel.ankle"):
        assert 2.1 <= faults(figures, name)[0]["time"] <= 2.2


def test_a_corner_is_a_kink_and_a_snap_a_worse_one(walk):
    motion = walk(240)
    corner = quality_figures(turned(motion, "head", "", UP, 400 * np.clip(motion.times - 3, 0, 0.2)))
    snap = quality_figures(turned(motion, "head", "", UP, 40 * (motion.times >= 3)))
    assert 2 < corner["kink"] < 4
    assert 14 < snap["kink"] < 16
    assert faults(snap, "kink")[0]["limb"] == "head"


@pytest.mark.parametrize("fps", [24, 30, 60, 240])
@pytest.mark.parametrize("frames", [slice(48, None), slice(48, 49)], ids=["step", "spike"])
@pytest.mark.parametrize(("segment", "side", "size"), [("head", "", 8), ("upper_arm", "R", 15), ("shin", "L", 30)])
def test_a_jump_is_found_once_at_any_rate(walk, fps, frames, segment, side, size):
    motion = walk(fps)
    degrees = np.zeros(len(motion.times))
    degrees[frames] = size
    (fault,) = faults(quality_figures(turned(motion, segment, side, FORWARD, degrees)), "jump_deg")
    assert (fault["limb"].split(".")[0], fault["frame"], fault["value"]) == (segment, 48, approx(size, rel=0.2))


@pytest.mark.parametrize("frame", [1, 70, 180])
def test_a_jump_of_the_whole_body(walk, frame):
    motion = walk(30)
    motion.pelvis[frame:, 1] += 0.2
    figures = quality_figures(motion)
    assert [(f["frame"], f["value"]) for f in faults(figures, "jump_mm")] == [(frame, approx(200))]
    assert faults(figures, "accel.pelvis")


def test_a_limp_is_uneven(walk):
    symmetry = quality_figures(walk(lag=0.45))["symmetry"]
    assert symmetry["step_time"] == approx(0.45 / 0.55, abs=0.01)
    assert symmetry["step_length"] < 0.9


def test_a_flight_is_airborne(walk):
    motion = walk()
    short = tuple(replace(c, end=min(c.end, c.start + 0.48)) for c in motion.contacts)
    assert quality_figures(replace(motion, contacts=short))["airborne"] == approx(0.18, abs=0.04)


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize(("floor", "skinned"), [(0.0, True), (-0.9, True), (0.04, False)])
def test_contacts_are_detected_on_any_floor_and_in_place(walk, in_place, floor, skinned):
    motion = unreported(walk())
    pelvis = motion.pelvis * [not in_place, 1, 1] + [0, 0, floor]
    scan = Scan(replace(Clip.of(replace(motion, pelvis=pelvis)), skinned=skinned))
    figures = scan.figures()
    assert (scan.footing.in_place, scan.footing.floor) == (in_place, approx(floor))
    assert figures["speed"] == approx(0.8, abs=0.005)
    assert figures["stride_m"] == approx(0.96, abs=0.01)
    assert figures["stance_fraction"] == approx(0.68, abs=0.03)  # slower than half the body, as gait labs count it
    assert figures["sink_mm"] < 1
    assert figures["slide_mm"] < 1


def test_a_character_sunk_throughout_is_not_given_a_lower_floor(walk):
    motion = unreported(walk())
    assert quality_figures(replace(motion, pelvis=motion.pelvis - [0, 0, 0.03]))["sink_mm"] == approx(30, abs=0.5)


def test_feet_that_skate_too_fast_to_seem_planted_still_slide(walk):
    motion = unreported(walk())
    assert quality_figures(replace(motion, pelvis=motion.pelvis * [1.6, 1, 1]))["slide_mm"] > 0.48 * 750


@pytest.mark.parametrize("frames", [36, 37])
def test_one_loop_in_place_has_a_cadence(walk, frames):
    motion = unreported(walk(30, (frames - 1) / 30))
    figures = quality_figures(replace(motion, pelvis=motion.pelvis * [0, 1, 1]))
    assert (figures["cadence"], figures["speed"]) == (approx(100, abs=0.1), approx(0.8, abs=0.01))


@pytest.mark.parametrize("count", [1, 2, 3, 100])
def test_a_standing_clip_of_any_length_has_no_gait_and_no_fault(walk, count):
    motion = walk(30, (count - 1) / 30)
    local, pelvis = np.zeros_like(motion.local) + quaternion.IDENTITY, np.zeros_like(motion.pelvis) + 0.95 * UP
    figures = quality_figures(replace(motion, local=local, pelvis=pelvis, contacts=()))
    assert (figures["cadence"], figures["landings"], figures["faults"]) == (None, 0, [])
    json.dumps(figures, allow_nan=False)


def box(x0, x1, top):
    """An open mesh: the top, and the face toward the walker."""
    corners = np.array([(x0, -1, top - 1), (x0, 1, top - 1), (x0, -1, top), (x0, 1, top), (x1, -1, top), (x1, 1, top)])
    return corners[[[0, 1, 2], [1, 2, 3], [2, 3, 4], [3, 4, 5]]].astype(float)


def test_a_slope_is_judged_against_the_world_and_not_at_all_without_it(walk):
    level, tilt = walk(), quaternion.about(LEFT, -0.35)
    local = level.local.copy()
    local[:, 0] = quaternion.multiply(tilt, local[:, 0])
    contacts = tuple(replace(contact, position=(0, 0, 0.3 * contact.start)) for contact in level.contacts)
    climb = replace(level, pelvis=quaternion.rotate(tilt, level.pelvis), local=local, contacts=contacts)
    assert (quality_figures(climb)["hover_mm"], faults(quality_figures(climb), "sink_mm")) == (None, [])
    for top, sink, hover in ((0, 0, 0), (0.015, 15, 0), (-0.015, 0, 15)):
        figures = quality_figures(climb, world=World(triangles=quaternion.rotate(tilt, box(-5, 9, top))))
        assert (figures["sink_mm"], figures["hover_mm"]) == approx((sink, hover), abs=0.5)
        detected = quality_figures(unreported(climb), world=World(triangles=quaternion.rotate(tilt, box(-5, 9, top))))
        assert detected["sink_mm"] == approx(sink, abs=0.5)


def test_a_toe_at_a_riser_is_as_deep_as_it_went_in_and_a_roof_is_no_ground(walk):
    motion = walk()
    reach = max(SoleTrack(Clip.of(motion), side).outline[..., 0].max() for side in "LR")

    def sink(inside):
        parts = box(-5, 9, 0), box(reach - inside, 9, 0.07), box(-5, 9, 1.9)
        return quality_figures(motion, world=World(triangles=np.concatenate(parts)))["sink_mm"]

    assert sink(-0.01) < 0.5 < sink(0.003) <= 4
    assert sink(0.1) > 10


def test_a_hand_that_leaves_its_hold_is_a_fault(walk):
    motion = walk()
    hold = tuple(motion.positions[60, motion.body.index("hand", "L")])
    (fault,) = faults(
        quality_figures(replace(motion, contacts=(*motion.contacts, Contact("hand.L", 1, 1.1, hold)))), "grasp_mm"
    )
    strayed = np.linalg.norm(motion.positions[66, motion.body.index("hand", "L")] - hold)
    assert (fault["limb"], fault["frame"], fault["value"]) == ("hand.L", 66, approx(1000 * strayed, abs=0.01))
