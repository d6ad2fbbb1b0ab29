import bpy
import numpy as np
import pytest
from PIL import Image
from pytest import approx

from humans_addon import api
from humans_addon.engine.errors import HumansError

WALK = {"seconds": 3, "fps": 24, "commands": [{"at": 0, "do": "walk"}]}


def figure_in(path):
    """Where the sheet shows wood, which is the only thing in it that is more red than green than blue."""
    red, green, blue = np.asarray(Image.open(path).convert("RGB"), int).transpose(2, 0, 1)
    return (red > green + 8) & (green > blue + 15)


def test_the_sheet_frames_any_character_alike_and_changes_nothing(mannequin, tmp_path, snapshot):
    api.write_preview(api.bake(mannequin, WALK), tmp_path / "plain.png", columns=2)
    mannequin.location, mannequin.rotation_euler.z, mannequin.scale = (300, -70, -90), 2.0, (100, 100, 100)
    baked = api.bake(mannequin, WALK)
    bpy.context.view_layer.update()  # a bake leaves that to the next redraw
    before = snapshot()
    api.write_preview(baked, tmp_path / "giant ##.png", columns=2)
    assert snapshot() == before

    plain, giant = figure_in(tmp_path / "plain.png"), figure_in(tmp_path / "giant ##.png")
    assert (plain & giant).sum() > 0.9 * (plain | giant).sum()
    (side_standing, side_walking), (front_standing, _) = tiles = [np.hsplit(row, 2) for row in np.vsplit(plain, 2)]
    assert all(0.7 < tile.any(axis=1).mean() < 0.85 for row in tiles for tile in row)
    assert side_standing.any(axis=0).sum() < min(side_walking.any(axis=0).sum(), front_standing.any(axis=0).sum())


def test_a_rig_without_a_mesh_shows_as_sticks(mannequin, tmp_path):
    bpy.data.objects.remove(mannequin.children[0])
    api.write_preview(api.bake(mannequin, WALK), tmp_path / "sheet.png", start=2, columns=1)
    assert figure_in(tmp_path / "sheet.png").any(axis=1).mean() > 0.6


def test_a_rig_whose_only_mesh_has_no_weights_shows_as_sticks(mannequin, tmp_path):
    mannequin.children[0].vertex_groups.clear()
    mannequin.children[0].data.update()
    api.write_preview(api.bake(mannequin, WALK), tmp_path / "sheet.png", start=3, columns=1)
    assert figure_in(tmp_path / "sheet.png")[:400].any(axis=1).mean() > 0.6


def test_the_world_shows_and_is_cut_away_where_it_would_hide_the_character(scene, mannequin, tmp_path):
    api.write_preview(api.bake(mannequin, WALK), tmp_path / "plain.png", end=0)
    world = bpy.data.collections.new("Set")
    for place, size in (((0, 0, -1), (9, 9, 1)), ((-1.5, 0, 2), (0.1, 9, 2)), ((1.5, 0, 2), (0.1, 9, 2))):
        bpy.ops.mesh.primitive_cube_add(location=place, scale=size)
        world.objects.link(bpy.context.object)
    api.write_preview(api.bake(mannequin, WALK | {"world": "Set"}), tmp_path / "set.png", end=0)
    assert figure_in(tmp_path / "set.png").sum() == approx(figure_in(tmp_path / "plain.png").sum(), rel=0.05)
    sky, wall = (Image.open(tmp_path / name).getpixel((10, 100)) for name in ("plain.png", "set.png"))
    assert wall[0] < sky[0] - 30


def test_a_video_plays_in_real_time_even_from_a_fast_bake(mannequin, tmp_path):
    api.write_preview(api.bake(mannequin, WALK | {"fps": 240}), tmp_path / "walk #.mp4", start=1, end=1.1)
    video = bpy.data.movieclips.load(str(tmp_path / "walk #.mp4"))
    assert (video.frame_duration, video.fps) == approx((4, 30))


@pytest.mark.parametrize("options", [{"start": 9}, {"start": 2, "end": 1}, {"columns": 0}])
def test_a_bad_range_writes_nothing(mannequin, tmp_path, options):
    with pytest.raises(HumansError, match="give a number from"):
        api.write_preview(api.bake(mannequin, WALK), tmp_path / "sheet.png", **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["sheet.png", "walk.mp4"])
def test_a_full_disk_leaves_no_half_preview(mannequin, tmp_path, full_disk, name):
    baked = api.bake(mannequin, WALK)
    with full_disk(), pytest.raises(HumansError, match="free space"):
        api.write_preview(baked, tmp_path / name, end=0)
    assert not list(tmp_path.iterdir())
