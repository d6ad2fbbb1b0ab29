"""The walk, the run, turns, stops and stairs change only on purpose: see `scripts/reference_poses.py`."""

import json

import numpy as np
import pytest

from scripts.reference_poses import COMMANDS, FILE, poses


@pytest.mark.parametrize("name", COMMANDS)
def test_the_motion_is_the_stored_one_to_a_millimetre(name):
    stored, played = json.loads(FILE.read_text())[name], poses(name)
    assert played["feet"] == stored["feet"]
    assert played["landings"] == pytest.approx(stored["landings"], abs=1)
    assert np.abs(np.subtract(played["places"], stored["places"])).max() <= 1
