from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine import animate, standard_body
from humans_addon.engine.actions.recorded import Recorded
from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.conversion import as_motion
from humans_addon.engine.analysis.footing import find_footing
from humans_addon.engine.analysis.quality import quality_figures


def with_found_contacts(clip):
    footing = find_footing(clip)
    contacts = (contact for foot in footing.feet for contact in foot.contacts)
    return as_motion(footing.clip, tuple(sorted(contacts, key=lambda contact: contact.start)))


def test_a_clip_of_bare_poses_becomes_a_motion_with_its_contacts_and_its_travel():
    walk = animate(standard_body(), {"fps": 60, "seconds": 6})
    motion = with_found_contacts(replace(Clip.of(walk), contacts=()))
    assert motion.positions == pytest.approx(walk.positions, abs=1e-9)
    assert np.abs(motion.travel - walk.travel).max() < 0.08
    for found, known in zip(motion.contacts, walk.contacts, strict=True):
        assert found.limb == known.limb and found.position == pytest.approx(known.position, abs=0.01)
        assert (found.start, found.end, found.yaw) == pytest.approx((known.start, known.end, known.yaw), abs=0.05)


def test_a_clip_that_plays_in_place_travels_and_can_be_played_as_an_action(walk):
    stick = walk()
    in_place = replace(stick, pelvis=stick.pelvis * [0, 1, 1], contacts=())
    played = Recorded("play", with_found_contacts(Clip.of(in_place))).sample(np.arange(1, 120) / 24, 0.0)
    assert np.ptp(played.pelvis[:, 0]) / np.ptp(played.times) == pytest.approx(0.8, rel=0.01)
    assert len(played.contacts) > 7 and quality_figures(played)["drift_mm"] < 3
