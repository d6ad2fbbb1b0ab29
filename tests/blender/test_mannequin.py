import bpy
import numpy as np
from pytest import approx

from humans_addon.blender.mannequin import add_mannequin
from humans_addon.blender.rig.character import read_character


def points_of(mannequin):
    return np.array([vertex.co for vertex in mannequin.children[0].data.vertices])


def test_it_is_an_adult_with_a_whole_mixamo_rig(mannequin):
    character = read_character(mannequin)
    assert (character.family, character.missing, character.body.notices) == ("Mixamo", (), ())
    assert (character.body.height, character.body.leg) == approx((1.75, 0.87), abs=0.002)


def test_its_soles_are_flat_on_the_floor(mannequin):
    points = points_of(mannequin)
    sole = points[(points[:, 2] == 0) & (points[:, 0] > 0)]
    assert points[:, 2].min() == 0
    assert 0.22 < np.ptp(sole[:, 1]) < 0.27
    assert 0.07 < np.ptp(sole[:, 0]) < 0.1


def test_its_skin_is_closed_outward_and_fully_weighted(mannequin):
    mesh = mannequin.children[0].data
    assert not mesh.validate()
    assert [sum(group.weight for group in vertex.groups) for vertex in mesh.vertices] == approx(
        [1] * len(mesh.vertices)
    )
    assert len(mesh.loops) == 2 * len(mesh.edges)
    volumes = np.array([face.area * face.normal.dot(face.center) / 3 for face in mesh.polygons])
    assert 0.055 < volumes.sum() < 0.085  # as much as an adult; a part turned inside out would subtract


def test_it_is_added_at_the_cursor_in_the_scenes_units_from_any_mode(scene):
    bpy.ops.mesh.primitive_cube_add(enter_editmode=True)
    scene.unit_settings.scale_length, scene.cursor.location = 0.01, (100, 200, 0)
    mannequin = add_mannequin()
    assert bpy.context.selected_objects == [mannequin]
    assert tuple(mannequin.location) == (100, 200, 0)
    assert points_of(mannequin)[:, 2].max() == approx(175)
