from dataclasses import replace

import bpy
import numpy as np
import pytest

from humans_addon.blender.files import open_character
from humans_addon.blender.mannequin import add_mannequin
from humans_addon.blender.rig.character import find_armature, read_character
from humans_addon.engine.body.body import Placement


@pytest.fixture(scope="package", params=["mannequin", "rigify_def_quaternius.glb"])
def body(request):
    """Placed so that its frame is the world's."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if request.param == "mannequin":
        add_mannequin()
    else:
        open_character(request.getfixturevalue("rigs") / request.param)
    return replace(read_character(find_armature()).body, placement=Placement(np.zeros(3), 0.0, 1.0))
