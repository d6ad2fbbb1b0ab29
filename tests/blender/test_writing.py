"""Keys come out the same by whichever way they are written."""

import bpy
import numpy as np
import pytest
from pytest import approx

from humans_addon.blender.actions.curves import curves, total_checksum
from humans_addon.blender.actions.writing import Channels, Draft
from humans_addon.blender.scene import LAST_FRAME


@pytest.mark.parametrize(("first", "step"), [(1, 1), (-40, 1), (0.5, 1), (1, 2), (LAST_FRAME - 99, 1)])
def test_every_frame_gets_a_linear_key(scene, first, step):
    frames, values = first + step * np.arange(100.0), np.sin(np.arange(100) / 5)
    action = bpy.data.actions.new("Keys")
    channels = [Channels("", "location", values[:, None])]
    draft = Draft(action, bpy.data.objects.new("Owner", None), channels, frames, np.array([0, 30, -1]))
    list(draft.complete())
    (curve,) = curves(action)
    keys = curve.keyframe_points
    assert np.array([key.co for key in keys]) == approx(np.column_stack([frames, values]), abs=1e-6)
    assert {(key.interpolation, key.handle_left_type) for key in keys} == {("LINEAR", "AUTO_CLAMPED")}
    assert all(key.handle_left.x < key.co.x < key.handle_right.x for key in keys)
    assert curve.evaluate(first + 10.5 * step) == approx(values[10:12].mean(), abs=1e-6)
    assert not curve.sampled_points
    assert total_checksum(action) == draft.checksum
