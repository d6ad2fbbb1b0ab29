from types import SimpleNamespace
from unittest.mock import patch

import pytest

from humans_addon import api
from humans_addon.blender.files import open_empty
from humans_addon.clips import ClipOptions, write_clips
from humans_addon.engine.clips import godot


@pytest.fixture(scope="session")
def godot_set(tmp_path_factory):
    """The mannequin's, with every action: its project folder, its JSON, and the clips as the engine made them."""
    project = tmp_path_factory.mktemp("godot")
    (project / "set").mkdir()
    open_empty()
    options = ClipOptions("jumps crouch_down parkour ladder crawl sit", engine="godot", effort=0.5)
    with patch.object(godot, "files", wraps=godot.files) as files:
        sheet = write_clips(api.add_mannequin(), project / "set/hero.glb", options=options)
    return SimpleNamespace(project=project, sheet=sheet, clips=files.call_args.args[-1])
