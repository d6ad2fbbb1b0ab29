import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]
SHARED = CHECKOUT.parent / "shared"
_ENVIRONMENT = dict(os.environ)


@pytest.fixture(scope="session", autouse=True)
def private_blender_settings(tmp_path_factory):
    """Keeps every Blender that the tests start away from the user's preferences and extensions."""
    os.environ["BLENDER_USER_RESOURCES"] = str(tmp_path_factory.mktemp("blender-settings"))


@pytest.fixture(scope="session")
def checkout():
    return CHECKOUT


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's characters and captures, beside the checkout."""
    if not SHARED.is_dir():
        pytest.skip("needs the shared folder beside the checkout")
    return SHARED


@pytest.fixture(scope="session")
def rigs(shared):
    return shared / "rigs"


@pytest.fixture(scope="session")
def mocap(shared):
    return shared / "mocap"


@pytest.fixture
def scene():
    """An empty scene with factory settings."""
    import bpy

    bpy.ops.wm.read_factory_settings(use_empty=True)
    return bpy.context.scene


@pytest.fixture
def mannequin(scene):
    from humans_addon.blender.mannequin import add_mannequin

    return add_mannequin()


@pytest.fixture(params=["parent", "relative", "child of"])
def prop(mannequin, request):
    """A cube at the mannequin's left hand, attached in each way."""
    import bpy

    hand = mannequin.pose.bones["mixamorig:LeftHand"]
    bpy.ops.mesh.primitive_cube_add(size=0.1, location=hand.head)
    cube, place = bpy.context.object, bpy.context.object.matrix_world.copy()
    cube.name = "Prop"
    if request.param == "child of":
        link = cube.constraints.new("CHILD_OF")
        link.target, link.subtarget = mannequin, hand.name
    else:
        hand.bone.use_relative_parent = request.param == "relative"
        cube.parent, cube.parent_type, cube.parent_bone = mannequin, "BONE", hand.name
        bpy.context.view_layer.update()
        cube.matrix_world = place
    bpy.context.view_layer.update()
    return cube


@pytest.fixture
def from_the_hand():
    """A function that gives the distance from a mesh's middle to a mannequin's left hand."""
    import bpy
    from mathutils import Vector

    def distance(item, armature):
        item = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
        middle = sum((item.matrix_world @ each.co for each in item.data.vertices), Vector()) / len(item.data.vertices)
        return (middle - armature.matrix_world @ armature.pose.bones["mixamorig:LeftHand"].head).length

    return distance


@pytest.fixture
def snapshot():
    """A function that sums up the open file, to show that something left it alone."""
    import bpy

    def take():
        scene, render = bpy.context.scene, bpy.context.scene.render
        kinds = [kind.identifier for kind in bpy.data.bl_rna.properties if kind.type == "COLLECTION"]
        return {
            "file": (bpy.data.filepath, {kind: getattr(bpy.data, kind).keys() for kind in kinds}),
            "scene": (scene.name, scene.frame_start, scene.frame_end, scene.frame_current, scene.camera),
            "render": (render.fps, render.fps_base, render.engine, render.filepath),
            "actions": [(action.name, tuple(action.frame_range)) for action in bpy.data.actions],
            "objects": [(item.select_get(), item.visible_get(), item.matrix_basis.copy()) for item in scene.objects],
            "poses": [bone.matrix_basis.copy() for item in scene.objects if item.pose for bone in item.pose.bones],
        }

    return take


@pytest.fixture
def full_disk():
    """A context in which no file grows past 5 kB."""
    resource = pytest.importorskip("resource")

    @contextmanager
    def limited():
        limits = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, limits[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)

    return limited


@pytest.fixture(scope="session")
def blender():
    """A function that runs the real executable, with its user's settings in a given folder."""
    path = os.environ.get("BLENDER") or shutil.which("blender")
    if not path and (fetch := SHARED / "tools" / "get-blender").exists():
        path = subprocess.run(["bash", fetch], stdout=subprocess.PIPE, text=True, check=False).stdout.strip()
    if not path:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs Blender 4.2 or later, on the PATH or in $BLENDER")

    def run(*arguments, settings, cwd):
        command = [path, *map(str, arguments)]
        # The module exports its own paths as it loads, and those are not the executable's.
        environment = _ENVIRONMENT | {"BLENDER_USER_RESOURCES": str(settings)}
        return subprocess.run(command, capture_output=True, text=True, timeout=300, env=environment, cwd=cwd)

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(CHECKOUT / "tests/engine") or "blender" in item.fixturenames:
            item.add_marker("once")


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main():
    # At exit the 4.2 wheel crashes and the 4.5 wheel hangs once an add-on has been registered.
    status = yield
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(int(status))
