import math

import bpy
import numpy as np
import pytest

from humans_addon.api import Command, HumansError, Job, Target
from humans_addon.blender.rig.character import read_character
from humans_addon.blender.world.objects import read_movements, read_scenery, read_world
from humans_addon.blender.world.paths import read_curves
from humans_addon.engine.errors import JobError
from humans_addon.engine.scene.world import Role


@pytest.fixture
def group(scene):
    collection = bpy.data.collections.new("Set")
    scene.collection.children.link(collection)
    return collection


@pytest.fixture
def read(mannequin):
    character = read_character(mannequin)
    return lambda **fields: read_scenery(Job(**{"world": "Set"} | fields), character)


def add(collection, add_primitive, **settings):
    add_primitive(**settings)
    item = bpy.context.object
    item.users_collection[0].objects.unlink(item)
    collection.objects.link(item)
    return item


def bounds(world):
    corners = world.triangles.reshape(-1, 3)
    return np.round([corners.min(0), corners.max(0)], 4).tolist()


def test_modifiers_parents_and_hidden_nested_collections_count(scene, group, read, snapshot):
    inner = bpy.data.collections.new("Inner")
    group.children.link(inner)
    cube = add(inner, bpy.ops.mesh.primitive_cube_add)
    cube.modifiers.new("Array", "ARRAY").count = 3
    cube.parent = add(scene.collection, bpy.ops.mesh.primitive_cube_add, location=(0, 0, 5))
    cube.parent.scale = (-1, 2, 1)
    cube.hide_viewport = bpy.context.view_layer.layer_collection.children["Set"].exclude = True
    before = snapshot()
    world = read()
    assert len(world.triangles) == 36
    assert bounds(world) == [[-5, -2, 4], [1, 2, 6]]
    assert snapshot() == before


def test_instances_bring_their_meshes_and_holds(group, read):
    kit = bpy.data.collections.new("Kit")
    add(kit, bpy.ops.mesh.primitive_plane_add)
    add(kit, bpy.ops.object.empty_add, location=(0, 0, 1))["grasp"] = "Hand"
    for x in (0, 10):
        instance = add(group, bpy.ops.object.empty_add, location=(x, 0, 0))
        instance.instance_type, instance.instance_collection = "COLLECTION", kit
    world = read()
    assert bounds(world) == [[-1, -1, 0], [11, 1, 0]]
    assert [(hold.point, hold.kind) for hold in world.holds] == [((0, 0, 1), "hand"), ((10, 0, 1), "hand")]


def test_the_character_its_path_and_cutters_are_no_obstacles(group, mannequin, read):
    floor = add(group, bpy.ops.mesh.primitive_cube_add)
    floor.modifiers.new("Cut", "BOOLEAN").object = add(group, bpy.ops.mesh.primitive_cube_add, location=(1, 0, 0))
    floor.modifiers["Cut"].object.scale = (1, 2, 2)
    path = add(group, bpy.ops.curve.primitive_bezier_circle_add, radius=5)
    path.data.bevel_depth = 0.1
    for item in (mannequin, *mannequin.children):
        group.objects.link(item)
    assert bounds(read(commands=(Command("follow", path=path.name),))) == [[-1, -1, -1], [0, 1, 1]]
    assert bounds(read())[1][0] > 5


def test_a_bad_world_is_refused(group, read):
    with pytest.raises(HumansError, match=r"no such collection.*Set"):
        read(world="Sett")
    with pytest.raises(HumansError, match="has no faces"):
        read()
    add(group, bpy.ops.object.empty_add)["grasp"] = "teeth"
    with pytest.raises(HumansError, match="grasp 'teeth'"):
        read()


@pytest.mark.parametrize("kind", ["bezier", "nurbs"])
@pytest.mark.parametrize("dimensions", ["2D", "3D"])
def test_a_bevelled_circle_is_read_as_its_centre_line(group, kind, dimensions, snapshot):
    circle = add(group, getattr(bpy.ops.curve, f"primitive_{kind}_circle_add"), location=(1, 2, 3))
    circle.data.dimensions, circle.data.bevel_depth, circle.data.extrude = dimensions, 0.2, 0.1
    circle.data.fill_mode = "BOTH" if dimensions == "2D" else "FULL"
    circle.scale = (3, 3, 3)
    before = snapshot()
    curve = read_curves({"Path": circle})["Path"]
    radii = np.linalg.norm(curve.points - (1, 2, 3), axis=1)
    assert curve.closed
    assert np.ptp(radii) < 0.1 and 2.3 < radii.mean() < 3.01
    assert np.linalg.norm(np.diff(curve.points, axis=0), axis=1).max() < 0.05
    assert snapshot() == before


def test_the_longest_poly_spline_is_read_in_order(scene):
    data = bpy.data.curves.new("Path", "CURVE")
    data.dimensions = "3D"
    for points in ([(9, 9, 0), (9, 8, 0)], [(0, 0, 0), (2, 0, 0), (2, 2, 1)]):
        spline = data.splines.new("POLY")
        spline.points.add(len(points) - 1)
        spline.points.foreach_set("co", [value for point in points for value in (*point, 1)])
    path = bpy.data.objects.new("Path", data)
    path.rotation_euler.z = math.pi / 2
    scene.collection.objects.link(path)
    curve = read_curves({"Path": path})["Path"]
    assert not curve.closed
    assert curve.points == pytest.approx(np.array([(0, 0, 0), (0, 2, 0), (-2, 2, 1)]), abs=1e-6)


def test_a_followed_object_is_read_to_the_end_of_its_animation(scene, read):
    keyed, riding = (add(scene.collection, bpy.ops.object.empty_add) for _ in range(2))
    for frame, x in ((1, 0), (400, 9)):
        keyed.location.x = x
        keyed.keyframe_insert("location", frame=frame)
    riding.constraints.new("FOLLOW_PATH").target = add(scene.collection, bpy.ops.curve.primitive_nurbs_path_add)
    with bpy.context.temp_override(object=riding):
        bpy.ops.constraint.followpath_path_animate(constraint="Follow Path", frame_start=200, length=100)
    world = read(world=None, commands=tuple(Command("follow", path=item.name) for item in (keyed, riding)))
    assert world.tracks[keyed.name].points[-1] == pytest.approx([9, 0, 0])
    assert world.tracks[riding.name].points[-1] == pytest.approx([2, 0, 0], abs=0.01)
    assert len(world.tracks[riding.name].times) == 300


def test_a_carried_child_of_a_bone_is_read_as_at_rest(scene, mannequin, read, snapshot):
    box = add(scene.collection, bpy.ops.object.empty_add, location=(0.2, 0, 0.3))
    box.parent, box.parent_type, box.parent_bone = mannequin, "BONE", mannequin.data.bones[2].name
    bpy.context.view_layer.update()
    rest = np.array(box.matrix_world.translation)
    mannequin.pose.bones[0].location = (1, 1, 1)
    before = snapshot()
    world = read(world=None, targets=(Target("hand.L", box.name, carry=True),))
    assert world.tracks[box.name].points[0] == pytest.approx(rest, abs=1e-5)
    assert snapshot() == before and mannequin.data.pose_position == "POSE"
    with pytest.raises(HumansError, match="moves with the character"):
        read(world=None, targets=(Target("hand.L", box.name),))


def test_curves_text_and_geometry_nodes_are_ground_too(group, read):
    add(group, bpy.ops.curve.primitive_bezier_circle_add, location=(0, 0, -2)).data.extrude = 0.5
    add(group, bpy.ops.object.text_add, location=(0, 0, 3))
    tree = bpy.data.node_groups.new("Scatter", "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    kinds = "GeometryNodeMeshLine", "GeometryNodeMeshCube", "GeometryNodeInstanceOnPoints", "NodeGroupOutput"
    line, cube, scatter, output = map(tree.nodes.new, kinds)
    line.inputs["Offset"].default_value = (1, 0, 0)
    for source, socket in ((line, scatter.inputs[0]), (cube, scatter.inputs["Instance"]), (scatter, output.inputs[0])):
        tree.links.new(source.outputs[0], socket)
    add(group, bpy.ops.mesh.primitive_plane_add).modifiers.new("Scatter", "NODES").node_group = tree
    assert bounds(read()) == [[-1, -1, -2.5], [9.5, 1, 3]]


@pytest.mark.parametrize("splines", [0, 1])
def test_a_curve_with_no_line_is_refused_as_a_path(scene, read, splines):
    data = bpy.data.curves.new("Dot", "CURVE")
    for _ in range(splines):
        data.splines.new("POLY")
    scene.collection.objects.link(bpy.data.objects.new("Dot", data))
    with pytest.raises(HumansError, match="at least two points"):
        read(world=None, commands=(Command("follow", path="Dot"),))


def test_a_line_of_mesh_edges_is_refused_as_a_path_unless_it_moves(scene, read):
    ring = add(scene.collection, bpy.ops.mesh.primitive_circle_add)
    job = {"world": None, "commands": (Command("follow", path=ring.name),)}
    with pytest.raises(HumansError, match="Convert"):
        read(**job)
    for frame in (1, 10):
        ring.location.x = frame
        ring.keyframe_insert("location", frame=frame)
    assert read(**job).tracks[ring.name].points[-1, 0] == pytest.approx(10)


def test_each_object_comes_with_its_name_its_role_and_its_movement(group, read):
    add(group, bpy.ops.mesh.primitive_plane_add)["humans_role"] = "Obstacle"
    lift = add(group, bpy.ops.mesh.primitive_cube_add)
    for frame, height in ((1, 1), (25, 3)):
        lift.location.z = height
        lift.keyframe_insert("location", frame=frame)
    world = read_movements(read(), 2.0)
    assert {each.name: each.role for each in world.objects} == {"Plane": Role.OBSTACLE, "Cube": Role.DEFAULT}
    assert [world.objects[owner].name for owner in world.owners].count("Plane") == 2
    assert bounds(world)[1][2] == 2 and bounds(world.at(1.5)) == [[-1, -1, 0], [1, 1, 4]]
    lift["humans_role"] = "wall"
    with pytest.raises(JobError, match='"Cube" has the humans_role'):
        read()


def test_reading_a_simulated_object_leaves_the_scene_between_its_frames(scene):
    bpy.ops.mesh.primitive_cube_add()
    bpy.ops.rigidbody.object_add()
    scene.frame_set(3, subframe=0.5)
    read_world({"Cube": bpy.context.object}, 0.2)
    assert scene.frame_current_final == 3.5
