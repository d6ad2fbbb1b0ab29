from dataclasses import replace

import numpy as np
import pytest

from humans_addon.engine import animate, standard_body
from humans_addon.engine.analysis.clip import Clip
from humans_addon.engine.analysis.quality import Scan, quality_figures
from humans_addon.engine.maths import quaternion
from humans_addon.engine.maths.arrays import LEFT, UP
from humans_addon.engine.maths.nnls import nnls
from humans_addon.engine.maths.plane import convex_hull

STAND = animate(standard_body(), {"commands": [{"do": "wait", "seconds": 1}], "idle": "hold"})


def test_the_feet_of_someone_who_stands_bear_one_body_weight():
    weight = Scan(Clip.of(STAND)).weight
    assert sum(weight.forces.values()) == pytest.approx(np.tile(UP, (len(STAND.times), 1)), abs=1e-3)
    assert weight.remainder.max() < 1e-3


def test_hanging_in_the_air_is_wholly_unsupported():
    brief = tuple(replace(contact, end=0.1) for contact in STAND.contacts)
    figures = quality_figures(replace(STAND, contacts=brief))
    assert figures["unsupported"] == pytest.approx(1, abs=0.01)
    assert figures["flight_g"] == pytest.approx([0, 0], abs=0.01)


def test_a_lean_beyond_the_toes_is_unsupported_by_its_moment():
    def unsupported(degrees):
        local = STAND.local.copy()
        local[:, 0] = quaternion.multiply(quaternion.about(LEFT, np.radians(degrees)), local[:, 0])
        return quality_figures(replace(STAND, local=local))["unsupported"]

    assert unsupported(3) < 0.01 < 0.1 < unsupported(25) < unsupported(35)


def test_non_negative_least_squares_meets_its_conditions_of_optimality():
    random = np.random.default_rng(0)
    columns = random.normal(size=(50, 9, 6))
    wanted = random.normal(size=(50, 6))
    weights = nnls(columns, wanted)
    gains = np.einsum("pcr,pr->pc", columns, wanted - np.einsum("pc,pcr->pr", weights, columns))
    assert weights.min() >= 0 and gains.max() < 1e-6 and np.abs(gains * weights).max() < 1e-6


def test_the_support_is_the_convex_hull_of_its_corners():
    assert convex_hull(np.array([0, 2, 1 + 1j, 2 + 2j, 2j, 1])) == [0, 1, 3, 4]
    assert convex_hull(np.array([1j])) == [0]
    assert convex_hull(np.empty(0, complex)) == []
